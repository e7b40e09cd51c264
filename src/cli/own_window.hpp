// A file that is dropped on depscan.exe gets a window that closes with the process. What is there to read has
// to be kept, and saved too.
#pragma once

#include "cli/invocation.hpp"

namespace depscan::cli {

// Explorer passes paths and nothing else. Whoever gives an option is a script, and must not be kept waiting.
bool is_started_from_explorer(const std::vector<std::string>& arguments);
// Has the process wait for a key before it ends, however it does.
void keep_window_open();

// Chooses new files for the HTML page and a snapshot.
void choose_files_to_leave(Invocation& invocation);
std::string describe_files_left(const Invocation& invocation);

}  // namespace depscan::cli
