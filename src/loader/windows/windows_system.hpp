// One description of Windows for the loader, whether it comes from this machine, a root, or nowhere.
#pragma once

#include <unordered_set>

#include "loader/scenario.hpp"
#include "loader/windows/api_sets.hpp"

namespace depscan {

struct WindowsSystem {
  bool has_files = false;  // if not, the built-in table stands in for the system folder
  bool unfit = false;      // there are files, but none for this architecture
  std::string windows_folder;
  std::string native_folder;  // System32
  std::string system_folder;  // what System32 means to this process
  std::unordered_set<std::string> known_dlls;
  bool safe_search = true;
  std::optional<ApiSetSchema> api_sets;
};

const WindowsSystem& windows_system_for(const Scenario& scenario, Cpu process);

// An x64 process also loads ARM64EC and ARM64X files, and any process a .NET assembly for any processor.
bool runs_in(const Image& image, Cpu process);

}  // namespace depscan
