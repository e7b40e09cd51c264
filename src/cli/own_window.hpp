// A file that is dropped on depscan.exe gets a window that closes with the process. What is there to read has
// to be kept, and saved too.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace depscan::cli {

// Explorer passes paths and nothing else. Whoever gives an option is a script, and must not be kept waiting.
bool is_started_from_explorer(const std::vector<std::string>& arguments);
// Has the process wait for a key before it ends, however it does.
void keep_window_open();

// A snapshot cannot be made of one.
bool is_a_snapshot(const std::string& path);
// Saves both under new names, and returns the words that say where. `snapshot` may be empty.
std::string leave_files(const std::string& target, std::string_view page, std::string_view snapshot);

}  // namespace depscan::cli
