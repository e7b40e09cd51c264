#include "os/console.hpp"
#include "os/handle_win32.hpp"

#include <shellapi.h>

namespace depscan::os {
namespace {

HANDLE handle_of(Stream stream) {
  return GetStdHandle(stream == Stream::output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

bool is_console(Stream stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0;
}

}  // namespace

std::vector<std::string> start_console(int /*argc*/, char** /*argv*/) {
  SetErrorMode(SEM_FAILCRITICALERRORS);  // no dialog for an empty drive on PATH
  int count = 0;
  wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &count);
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

bool output_takes_unicode() {
  return is_console(Stream::output) || GetConsoleOutputCP() == CP_UTF8;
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
