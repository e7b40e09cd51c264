// A machine, with the platform that gives it meaning and the caches of one scan.
#pragma once

#include "loader/machine.hpp"

namespace depscan {

class Platform;

// What the simulations of one scan share, so that no work is done twice. It never changes an answer.
struct Workspace {
  Workspace(const BinaryCache& cache, unsigned job_count) : jobs(job_count), binaries(cache) {}

  unsigned jobs;
  const BinaryCache& binaries;
  OnceByType caches;  // each platform and rule keeps its own
};

struct System {
  const Platform* platform = nullptr;
  const Workspace* workspace = nullptr;
  Machine machine;

  const FileSystem& files() const { return *machine.files; }
  const Reading& read(const Entry& entry) const { return workspace->binaries.read(files(), entry); }
  // Null when the path leads to no binary. Of a universal file, the machine's slice.
  const Binary* binary_at(const std::string& path) const { return binary_of(files().find(path)); }
  const Binary* binary_of(const Entry& entry) const {
    const Binary* whole = entry.is_file() ? read(entry).binary.get() : nullptr;
    return whole ? &slice_for(*whole, machine.slice) : nullptr;
  }

  // Where depscan can open it. Nothing when the machine does not show the place: another drive, say.
  std::optional<std::string> locate(const SimulatedPath& path) const;
  // The path as people on the simulated machine would write it.
  SimulatedPath spell(const std::string& path) const;
  // A small text file of the machine; nothing when it cannot be read.
  std::optional<std::string> read_text(const SimulatedPath& path) const;
  // Empty when it is not set.
  std::string variable(std::string_view name) const;
  // The places in a list such as PATH, where depscan can open them.
  std::vector<std::string> locate_list(std::string_view list) const;
  // The same for paths that have spaces between them and may hold wildcards; only those that exist.
  std::vector<std::string> expand(std::string_view patterns) const;
};

}  // namespace depscan
