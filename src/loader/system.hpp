// The simulated system: where its files are, and how its paths relate to this machine's.
#pragma once

#include <optional>
#include <string>

#include "files/file_system.hpp"
#include "os/computer.hpp"

namespace depscan {

enum class SystemSource { live, root, none };

struct System {
  OperatingSystem os{};
  SystemSource source{};
  std::string root;            // for Windows, drive C
  std::string working_folder;  // empty when unknown
  const FileSystem* files = nullptr;

  bool is_windows() const { return os == OperatingSystem::windows; }
  // Nothing when this machine does not hold the place: another drive, say.
  std::optional<std::string> to_machine(std::string_view simulated) const;
  std::string to_simulated(const std::string& machine_path) const;
};

}  // namespace depscan
