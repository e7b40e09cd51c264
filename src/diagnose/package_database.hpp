// What one conda prefix, site-packages or dpkg has on record. It is read when it is first asked, and kept for
// the scan. The lists of files are large, and are read only on demand.
#pragma once

#include <deque>

#include "loader/platform.hpp"
#include "requirements/requirement.hpp"

namespace depscan {

enum class Manager { pip, conda, dpkg };

struct InstalledPackage {
  Manager manager{};
  std::string name;
  std::string version;
  std::string home;  // the site-packages or the prefix
  std::string build;
  std::string channel;
  std::vector<std::string> lists;  // the records that list its files
  std::vector<Requirement> requirements;
  std::vector<std::string> provides;

  // "the conda package zlib 1.3".
  std::string text() const;
  // "zlib 1.3".
  std::string release() const { return name + " " + version; }
};

struct RecordedFile {
  const InstalledPackage* package = nullptr;
  std::string path;
};

class PackageDatabase {
 public:
  PackageDatabase(const System& system, Manager manager, const std::string& home);

  const std::deque<InstalledPackage>& packages() const { return packages_; }
  // By its own name or one that it provides. Null if it is not installed.
  const InstalledPackage* package_named(std::string_view name) const;
  // There or not. A name that ends in a dot stands for any ending.
  std::vector<RecordedFile> files_named(const FileSystem& files, std::string_view name) const;

 private:
  void read_site(const System& system, const std::string& site);
  void read_conda(const FileSystem& files, const std::string& prefix);
  void read_dpkg(const FileSystem& files, const std::string& root);
  std::string key_of(std::string_view name) const;
  // Their positions, in order.
  std::vector<std::uint32_t> packages_that_may_have(const FileSystem& files, std::string_view name) const;

  Manager manager_;
  std::deque<InstalledPackage> packages_;
  std::unordered_map<std::string, const InstalledPackage*> by_name_;
  mutable std::atomic<std::size_t> questions_ = 0;
  OnceMap<std::string, std::vector<std::uint32_t>> by_name_of_file_;
  // Pairs of a name's hash and a package's position, sorted.
  Once<std::vector<std::pair<std::uint32_t, std::uint32_t>>> by_stem_;
  OnceMap<std::uint32_t, std::unordered_map<std::uint32_t, std::vector<std::string>>> files_by_package_;
};

const PackageDatabase& database_at(const System& system, Manager manager, const std::string& home);

// Only those that a load can be about: what may be a binary, the __init__.py of a top-level package, and the
// METADATA of a dist-info.
std::vector<std::string> files_of(const FileSystem& files, const InstalledPackage& package);
bool has_lost_a_binary(const FileSystem& files, const InstalledPackage& package);

// The interpreter that a site-packages belongs to; empty when there is none.
std::string python_of_site(const FileSystem& files, const std::string& site);
// In lower case and without its punctuation.
std::string letters_of(std::string_view name);

}  // namespace depscan
