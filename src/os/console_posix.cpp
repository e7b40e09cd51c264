#include <csignal>
#include <cstdlib>
#include <optional>

#include "base/text.hpp"
#include "os/console.hpp"
#include "os/descriptor_posix.hpp"

namespace depscan::os {
namespace {

int number_of(Stream stream) {
  return stream == Stream::output ? STDOUT_FILENO : STDERR_FILENO;
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

}  // namespace

std::vector<std::string> start_console(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return {argv + std::min(argc, 1), argv + argc};
}

bool is_terminal(Stream stream) {
  return ::isatty(number_of(stream)) == 1 && variable("TERM") != "dumb";
}

Encoding output_encoding() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const std::string locale = text::lower(variable(name));
    if (text::has(locale, "utf-8") || text::has(locale, "utf8")) return Encoding::utf8;
    if (!locale.empty()) return locale == "c" || locale == "posix" ? Encoding::unstated : Encoding::other;
  }
  return Encoding::unstated;
}

// File managers here do not start a program for a file that is dropped on it.
bool output_vanishes_at_exit() {
  return false;
}

void wait_for_key() {}

std::vector<std::string> folders_for_results() {
  return {};
}

void read_stream(const std::string& path, const std::function<void(std::string_view)>& take) {
  std::optional<Descriptor> opened;
  const int number = path.empty() ? STDIN_FILENO : opened.emplace(path, O_RDONLY).number();
  std::string buffer(1 << 16, '\0');
  for (ssize_t size = 0; (size = ::read(number, buffer.data(), buffer.size())) != 0;) {
    if (size < 0 && errno != EINTR) throw_errno();
    if (size > 0) take({buffer.data(), static_cast<std::size_t>(size)});
  }
}

void write(Stream stream, std::string_view utf8) {
  try {
    write_all(number_of(stream), utf8);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::broken_pipe) throw;
  }
}

}  // namespace depscan::os
