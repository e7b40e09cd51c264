// A file that is dropped on depscan.exe gets a window that closes with the process, so depscan waits for a
// key, and saves the report too.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace depscan::cli {

// Explorer passes only paths. A caller that gives an option may be a script, and must not be kept waiting.
bool is_started_from_explorer(const std::vector<std::string>& arguments);
// Has the process wait for a key before it ends, however it does.
void keep_window_open();

// Saves both under new names, and returns the words that say where. `snapshot` may be empty.
std::string leave_files(const std::string& target, std::string_view page, std::string_view snapshot);

}  // namespace depscan::cli
