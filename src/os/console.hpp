#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace depscan::os {

enum class Stream { output, error };

// Readies the process for the calls below, and gives its arguments as UTF-8, without the program's name.
std::vector<std::string> start_console(int argc, char** argv);

// Whether the stream is a terminal that understands escape sequences.
bool is_terminal(Stream stream);
bool output_takes_unicode();

// Passes on each piece of a pipe or device; an empty path is standard input. Throws std::system_error.
void read_stream(const std::string& path, const std::function<void(std::string_view)>& take);

// A pipe that its reader has closed is no failure; any other throws std::system_error.
void write(Stream stream, std::string_view utf8);

}  // namespace depscan::os
