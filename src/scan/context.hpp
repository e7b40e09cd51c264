// A checked request, and what all of its targets share.
#pragma once

#include "archive/kept_archives.hpp"
#include "diagnose/baseline.hpp"
#include "fs/case_folding_files.hpp"
#include "fs/rooted_files.hpp"
#include "runtimes/simulation.hpp"

namespace depscan {

// One set of files, with whatever archives are mounted in it, as each platform would see it.
class FileViews {
 public:
  // See Machine::link_root.
  FileViews(const FileSystem& files, const std::string& link_root);

  // For finding targets, before their platform is known.
  const FileSystem& plain() const { return rooted_ ? *rooted_ : files_; }
  // For mounting an archive on.
  const FileSystem& unconfined() const { return files_; }
  const FileSystem& as_seen_by(const Platform& platform) const;

  // Kept here, since a process must not outlive the files that it was started on.
  StartedHosts started_hosts;

 private:
  const FileSystem& files_;
  std::optional<RootedFiles> rooted_;
  CaseFoldingFiles folded_;
};

// What has been read for a request, whichever machine it is judged on.
struct Readings {
  explicit Readings(const Request& request);

  BinaryCache binaries;
  KeptArchives archives;
};

class Context {
 public:
  // The machine's files are those whose paths the request names. Throws RequestError.
  Context(const Request& request, Machine machine, std::shared_ptr<const Readings> earlier = nullptr);

  const Request& request() const { return request_; }
  const Workspace& workspace() const { return workspace_; }
  const KeptArchives& archives() const { return readings_->archives; }
  const Policy& policy() const { return policy_; }
  const FileViews& views() const { return views_; }
  const FileSystem& files() const { return views_.plain(); }
  // The views of a file system that shows an archive too.
  FileViews views_of(const FileSystem& mounted) const { return {mounted, given_.link_root}; }
  const Settings& settings() const { return settings_; }
  const Machine& machine() const { return given_; }
  // The program that --host names, or null.
  const Binary* host() const { return settings_.host.empty() ? nullptr : &binary_at(settings_.host); }
  // Throws ReadError, which says what the file is if it is no binary.
  const Binary& binary_at(const std::string& path) const;

  // The given machine if it is of this platform, and otherwise one of which nothing can be seen.
  System system_for(const FileViews& views, const Platform& platform) const;
  const Platform& given_platform() const;
  System given_system() const { return system_for(views_, given_platform()); }
  Scenario scenario_for(const FileViews& views, const Package& package, const std::string& path,
                        const Binary& binary) const;
  // The same for a file that is in no package.
  Scenario scenario_for(const std::string& path, const Binary& binary) const {
    return scenario_for(views_, no_package_, path, binary);
  }
  const Package& no_package() const { return no_package_; }

  // For a .NET application that is named by its assembly, which is a Windows file wherever it runs.
  std::optional<Scenario> scenario_for_assembly(const FileViews& views, const Package& package,
                                                const std::string& path, const Binary& binary) const;

  // Counts work for Request::progress.
  void expect_work(std::size_t items) const { count_work(0, items); }
  void finish_work() const { count_work(1, 0); }

 private:
  void check_files() const;
  void count_work(std::size_t done, std::size_t expected) const;

  const Request& request_;
  std::shared_ptr<const Readings> readings_;
  Workspace workspace_;
  Machine given_;
  FileViews views_;
  Policy policy_;
  Settings settings_;
  std::string working_folder_;
  Package no_package_;

  mutable std::mutex progress_mutex_;
  mutable std::size_t done_ = 0;
  mutable std::size_t expected_ = 0;
};

}  // namespace depscan
