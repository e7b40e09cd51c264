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

// `unstated`: nothing says how the bytes will be read, as in the C locale or a pipe on Windows.
enum class Encoding { utf8, unstated, other };
Encoding output_encoding();

// Whether the output will be gone once the process ends, as when Explorer has started it.
bool output_vanishes_at_exit();
// Returns at once when there is no keyboard to wait for.
void wait_for_key();
// Where to leave files for a person who has named no place, the best first.
std::vector<std::string> folders_for_results();

// Passes on each piece of a pipe or device; an empty path is standard input. Throws std::system_error.
void read_stream(const std::string& path, const std::function<void(std::string_view)>& take);

// A pipe that its reader has closed is no failure; any other throws std::system_error.
void write(Stream stream, std::string_view utf8);

}  // namespace depscan::os
