#include <csignal>
#include <cstdlib>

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

bool output_takes_unicode() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const std::string locale = text::lower(variable(name));
    if (!locale.empty()) return text::has(locale, "utf-8") || text::has(locale, "utf8");
  }
  return false;
}

void write(Stream stream, std::string_view utf8) {
  try {
    write_all(number_of(stream), utf8);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::broken_pipe) throw;
  }
}

}  // namespace depscan::os
