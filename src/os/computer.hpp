// The machine that depscan runs on, as far as a loader's choices depend on it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "depscan/request.hpp"

namespace depscan {

enum class OperatingSystem { gnu_linux, windows };

// What glibc asks of an x86-64 processor when it picks subfolders.
struct Processor {
  int x86_64_level = 1;  // 1 to 4, as in "x86-64-v3"
  bool intel = false;
};

struct WindowsSettings {
  std::string windows_folder;
  std::vector<std::string> known_dlls;
  bool safe_search = true;
};

namespace os {

OperatingSystem operating_system();
std::vector<Variable> environment();
Processor processor();
std::optional<WindowsSettings> windows_settings();

}  // namespace os
}  // namespace depscan
