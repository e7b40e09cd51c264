#include "base/paths.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace depscan::paths {

bool has_drive_letter(std::string_view path) {
  return path.size() >= 2 && text::is_letter(path[0]) && path[1] == ':';
}

std::string_view root_of(std::string_view path) {
  if (has_drive_letter(path) && path.substr(2, 1) == "/") return path.substr(0, 3);
  return path.substr(0, path.starts_with('/') ? 1 : 0);
}

std::string join(std::string_view folder, std::string_view name) {
  std::string path;
  path.reserve(folder.size() + name.size() + 1);
  path = folder;
  if (!path.empty() && !path.ends_with('/') && !name.empty()) path += '/';
  path += name;
  return path;
}

std::string parent(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return {};
  return std::string(path.substr(0, std::max(slash, root_of(path).size())));
}

std::string_view file_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

std::string_view last_part_of(std::string_view path) {
  const std::string_view name = file_name(path);
  return name.substr(name.rfind('\\') + 1);
}

std::vector<std::string> ancestors(std::string_view path) {
  std::vector<std::string> folders;
  for (std::string folder = parent(path); !folder.empty(); folder = parent(folder)) {
    folders.push_back(folder);
    if (folder == root_of(folder)) break;
  }
  return folders;
}

bool is_within(std::string_view path, std::string_view folder) {
  if (folder.empty() || !path.starts_with(folder)) return false;
  return path.size() == folder.size() || folder.ends_with('/') || path[folder.size()] == '/';
}

std::string_view below(std::string_view path, std::string_view folder) {
  path.remove_prefix(folder.size());
  return path.substr(path.starts_with('/') ? 1 : 0);
}

std::string relative(std::string_view from, std::string_view to) {
  std::string way;
  std::string common(from);
  for (; !is_within(to, common) && common != root_of(common); common = parent(common)) way = join(way, "..");
  return is_within(to, common) ? join(way, below(to, common)) : std::string(to);
}

std::string without_single_dots(std::string_view path) {
  std::string plain(path);
  for (std::size_t at = plain.find("/./"); at != std::string::npos; at = plain.find("/./", at))
    plain.erase(at, 2);
  return plain;
}

std::string shorten(std::string_view path) {
  const std::string_view root = root_of(path);
  std::vector<std::string> kept;
  for (const std::string_view part : text::words(path.substr(root.size()), "/")) {
    if (part == "." || (part == ".." && kept.empty() && !root.empty())) continue;
    if (part == ".." && !kept.empty() && kept.back() != "..") {
      kept.pop_back();
    } else {
      kept.emplace_back(part);
    }
  }
  // The second slash of a network path is part of its name.
  return std::string(path.starts_with("//") ? "//" : root) + text::join(kept, "/");
}

}  // namespace depscan::paths
