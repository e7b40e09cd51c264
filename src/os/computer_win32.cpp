#include <array>

#include "os/computer.hpp"
#include "os/disk.hpp"
#include "os/handle_win32.hpp"

namespace depscan::os {
namespace {

constexpr std::wstring_view session_manager = LR"(SYSTEM\CurrentControlSet\Control\Session Manager)";

std::vector<std::string> registered_known_dlls() {
  std::vector<std::string> names;
  HKEY key = nullptr;
  const std::wstring location = std::wstring(session_manager) + L"\\KnownDLLs";
  if (RegOpenKeyExW(HKEY_LOCAL_MACHINE, location.c_str(), 0, KEY_QUERY_VALUE, &key) != ERROR_SUCCESS)
    return names;
  for (DWORD index = 0;; ++index) {
    std::array<wchar_t, MAX_PATH> label{};
    std::array<wchar_t, MAX_PATH + 1> file{};
    DWORD label_size = MAX_PATH;
    DWORD file_size = MAX_PATH * sizeof(wchar_t);
    DWORD type = 0;
    const LSTATUS outcome = RegEnumValueW(key, index, label.data(), &label_size, nullptr, &type,
                                          reinterpret_cast<BYTE*>(file.data()), &file_size);
    if (outcome != ERROR_SUCCESS && outcome != ERROR_MORE_DATA) break;
    if (outcome == ERROR_SUCCESS && type == REG_SZ) names.push_back(text::lower(narrow(file.data())));
  }
  RegCloseKey(key);
  return names;
}

bool safe_search_is_on() {
  DWORD value = 1;
  DWORD size = sizeof value;
  RegGetValueW(HKEY_LOCAL_MACHINE, session_manager.data(), L"SafeDllSearchMode", RRF_RT_REG_DWORD, nullptr,
               &value, &size);
  return value != 0;
}

}  // namespace

OperatingSystem operating_system() {
  return OperatingSystem::windows;
}

std::vector<Variable> environment() {
  std::vector<Variable> variables;
  wchar_t* block = GetEnvironmentStringsW();
  for (std::wstring_view entry = block; !entry.empty(); entry = entry.data() + entry.size() + 1) {
    const std::size_t equals = entry.find(L'=', 1);  // a name may begin with one
    if (equals != std::wstring_view::npos)
      variables.push_back({narrow(entry.substr(0, equals)), narrow(entry.substr(equals + 1))});
  }
  FreeEnvironmentStringsW(block);
  return variables;
}

// A Linux system that is examined from Windows runs on an unknown processor.
Processor processor() {
  return {};
}

Version linux_kernel() {
  return {};
}

// A path without a drive letter is on the current drive.
std::vector<Mount> mounts() {
  return {{"/", absolute_path("/")}, {}};
}

bool needs_sudo() {
  return false;
}

Registry registry() {
  return {.windows_folder = with_slashes(text_from(GetSystemWindowsDirectoryW)),
          .known_dlls = registered_known_dlls(),
          .safe_search = safe_search_is_on()};
}

}  // namespace depscan::os
