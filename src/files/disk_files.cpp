#include "files/disk_files.hpp"

#include <system_error>

#include "files/read_error.hpp"

namespace depscan {
namespace {

template <class Read>
auto reading(const Entry& file, Read read) {
  require_file(file);
  try {
    return read();
  } catch (const std::system_error& error) {
    throw ReadError(DefectKind::unreadable, "cannot be read: " + error.code().message());
  }
}

}  // namespace

Entry DiskFiles::find(const std::string& path) const {
  return {statuses_.get(path, [&] { return os::status(path); }), path};
}

std::optional<std::string> DiskFiles::link_target(const std::string& path) const {
  return links_.get(path, [&] { return os::link_target(path); });
}

const std::vector<FolderItem>& DiskFiles::list(const std::string& folder) const {
  const Entry entry = find(folder);
  if (!entry.is_folder()) return no_items();
  return listings_.get(entry.id, [&] {
    std::vector<FolderItem> items = os::list(folder);
    std::ranges::sort(items, {}, &FolderItem::name);
    return items;
  });
}

std::string DiskFiles::real_path(const std::string& path) const {
  return real_paths_.get(path, [&] { return FileSystem::real_path(path); });
}

Bytes DiskFiles::read(const Entry& file) const {
  return reading(file, [&] {
    const auto mapping = std::make_shared<const os::Mapping>(file.path);
    return Bytes{.view = ByteView(mapping->bytes()), .owner = mapping, .mapping = mapping.get()};
  });
}

std::string DiskFiles::read_start(const Entry& file, std::size_t most) const {
  return reading(file, [&] { return os::read_start(file.path, most); });
}

// Most files of a folder are of no interest, so they are spared the status call.
std::string DiskFiles::peek(const std::string& path, std::size_t most) const {
  try {
    return os::read_start(path, most);
  } catch (const std::system_error&) {
    return {};
  }
}

}  // namespace depscan
