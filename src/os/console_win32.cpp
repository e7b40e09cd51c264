#include "os/console.hpp"
#include "os/handle_win32.hpp"

#include <shellapi.h>
#include <shlobj.h>

#include <array>

namespace depscan::os {
namespace {

HANDLE handle_of(Stream stream) {
  return GetStdHandle(stream == Stream::output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

bool is_console(Stream stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0;
}

// In "C:\My App\bin\", as a shell's completion writes it, the last backslash would escape the quote. What
// follows "--" is another program's business.
std::wstring with_folders_closed(std::wstring line) {
  for (std::size_t open = line.find(L'"'); open != std::wstring::npos;) {
    const std::size_t close = line.find(L'"', open + 1);
    if (close == std::wstring::npos || line.find(L" -- ") < open) break;
    const std::size_t backslashes = close - 1 - line.find_last_not_of(L'\\', close - 1);
    if (backslashes % 2 == 1) {
      const std::wstring path = line.substr(open + 1, close - open - 1 - backslashes);
      const bool ends_word = close + 1 == line.size() || line[close + 1] == L' ';
      const bool is_path = path.find_first_of(L"\\:") != std::wstring::npos ||
                           GetFileAttributesW(path.c_str()) != INVALID_FILE_ATTRIBUTES;
      if (!ends_word || !is_path) break;  // whoever wrote this knows the escapes
      line.insert(close, backslashes, L'\\');
    }
    open = line.find(L'"', line.find(L'"', close) + 1);
  }
  return line;
}

}  // namespace

std::vector<std::string> start_console(int /*argc*/, char** /*argv*/) {
  SetErrorMode(SEM_FAILCRITICALERRORS);  // no dialog for an empty drive on PATH
  int count = 0;
  wchar_t** wide = CommandLineToArgvW(with_folders_closed(GetCommandLineW()).c_str(), &count);
  std::vector<std::string> arguments;
  for (int index = 1; index < count; ++index) arguments.push_back(narrow(wide[index]));
  LocalFree(wide);
  return arguments;
}

bool is_terminal(Stream stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0 &&
         SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

Encoding output_encoding() {
  return is_console(Stream::output) || GetConsoleOutputCP() == CP_UTF8 ? Encoding::utf8 : Encoding::unstated;
}

bool output_vanishes_at_exit() {
  // A script that hides the window could never press a key.
  STARTUPINFOW start{};
  GetStartupInfoW(&start);
  if ((start.dwFlags & STARTF_USESHOWWINDOW) != 0 && start.wShowWindow == SW_HIDE) return false;
  std::array<DWORD, 2> processes{};
  if (is_console(Stream::output)) return GetConsoleProcessList(processes.data(), processes.size()) == 1;
  return GetFileType(handle_of(Stream::output)) == FILE_TYPE_UNKNOWN;
}

void wait_for_key() {
  // Nobody can see a console without a window, unless Wine shows it on a terminal.
  if (!GetConsoleWindow() && !GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version")) return;
  HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
  INPUT_RECORD event{};
  for (DWORD count = 0; ReadConsoleInputW(input, &event, 1, &count) != 0;) {
    // Shift or Ctrl alone may be the start of copying the text.
    const KEY_EVENT_RECORD& key = event.Event.KeyEvent;
    if (event.EventType == KEY_EVENT && key.bKeyDown != 0 && key.uChar.UnicodeChar != 0) return;
  }
}

std::vector<std::string> folders_for_results() {
  std::vector<std::string> folders;
  std::array<wchar_t, MAX_PATH + 1> path{};
  if (SHGetFolderPathW(nullptr, CSIDL_DESKTOPDIRECTORY, nullptr, 0, path.data()) == S_OK)
    folders.push_back(with_slashes(path.data()));
  if (GetTempPathW(path.size(), path.data()) != 0) folders.push_back(with_slashes(path.data()));
  return folders;
}

void read_stream(const std::string& path, const std::function<void(std::string_view)>& take) {
  const Handle opened(path.empty() ? nullptr
                                   : CreateFileW(widen(path).c_str(), GENERIC_READ, FILE_SHARE_READ, nullptr,
                                                 OPEN_EXISTING, 0, nullptr));
  HANDLE stream = path.empty() ? GetStdHandle(STD_INPUT_HANDLE) : opened.get();
  std::string buffer(1 << 16, '\0');
  DWORD size = 0;
  while (ReadFile(stream, buffer.data(), static_cast<DWORD>(buffer.size()), &size, nullptr) != 0) {
    if (size == 0) return;
    take({buffer.data(), size});
  }
  if (GetLastError() != ERROR_BROKEN_PIPE) throw_last_error();
}

void write(Stream stream, std::string_view utf8) {
  if (!handle_of(stream)) return;  // a process without a console
  if (is_console(stream)) {
    const std::wstring wide = widen(utf8);
    DWORD written = 0;
    if (!WriteConsoleW(handle_of(stream), wide.data(), static_cast<DWORD>(wide.size()), &written, nullptr))
      throw_last_error();
    return;
  }
  try {
    write_all(handle_of(stream), utf8);
  } catch (const std::system_error& error) {
    const int code = error.code().value();
    if (code != ERROR_BROKEN_PIPE && code != ERROR_NO_DATA && code != ERROR_PIPE_NOT_CONNECTED) throw;
  }
}

}  // namespace depscan::os
