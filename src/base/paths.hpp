// Paths are UTF-8 strings with forward slashes on every system ("C:/Windows"). Nothing here looks at a disk,
// and only `shorten` removes "..": after a symbolic link, that would name another folder.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace depscan::paths {

// "/", "C:/", or nothing for a relative path.
std::string_view root_of(std::string_view path);
bool has_drive_letter(std::string_view path);

std::string join(std::string_view folder, std::string_view name);
std::string parent(std::string_view path);
std::string_view file_name(std::string_view path);
// The same for a path out of a report, which may be spelt with backslashes.
std::string_view last_part_of(std::string_view path);
// The folders above a path, nearest first.
std::vector<std::string> ancestors(std::string_view path);
bool is_within(std::string_view path, std::string_view folder);
// What follows `folder` in a path that is within it, without a leading slash.
std::string_view below(std::string_view path, std::string_view folder);
// The way from one absolute folder to another, with "..".
std::string relative(std::string_view from, std::string_view to);

// Removes each "." part, which is safe everywhere.
std::string without_single_dots(std::string_view path);
// Removes "." and ".." by spelling alone, as Windows does.
std::string shorten(std::string_view path);

}  // namespace depscan::paths
