#include <dirent.h>
#include <sys/stat.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "base/paths.hpp"
#include "base/text.hpp"
#include "os/descriptor_posix.hpp"
#include "os/disk.hpp"

namespace depscan::os {
namespace {

struct CloseFolder {
  void operator()(DIR* folder) const { ::closedir(folder); }
};

EntryKind kind_after_failure(const std::string& path) {
  if (errno == ELOOP) return EntryKind::link_loop;
  if (errno == EACCES) return EntryKind::denied;
  return link_target(path) ? EntryKind::dangling_link : EntryKind::absent;
}

ItemKind kind_of(DIR* folder, const dirent& item) {
  unsigned type = item.d_type;
  struct stat facts {};
  if (type == DT_UNKNOWN && ::fstatat(::dirfd(folder), item.d_name, &facts, AT_SYMLINK_NOFOLLOW) == 0)
    type = IFTODT(facts.st_mode);
  switch (type) {
    case DT_REG: return ItemKind::file;
    case DT_DIR: return ItemKind::folder;
    case DT_LNK: return ItemKind::link;
    default: return ItemKind::other;
  }
}

}  // namespace

FileStatus status(const std::string& path) {
  struct stat facts {};
  if (text::has(path, {"\0", 1})) return {};
  if (::stat(path.c_str(), &facts) != 0) return {.kind = kind_after_failure(path)};
  EntryKind kind = EntryKind::special;
  if (S_ISREG(facts.st_mode)) kind = EntryKind::file;
  if (S_ISDIR(facts.st_mode)) kind = EntryKind::folder;
  return {.kind = kind,
          .id = {facts.st_dev, facts.st_ino},
          .size = static_cast<std::uint64_t>(facts.st_size),
          .set_id = (facts.st_mode & (S_ISUID | S_ISGID)) != 0};
}

std::optional<std::string> link_target(const std::string& path) {
  std::array<char, PATH_MAX> buffer;
  const ssize_t length = ::readlink(path.c_str(), buffer.data(), buffer.size());
  if (length < 0) return std::nullopt;
  return std::string(buffer.data(), static_cast<std::size_t>(length));
}

std::vector<FolderItem> list(const std::string& folder) {
  std::vector<FolderItem> items;
  const std::unique_ptr<DIR, CloseFolder> stream(::opendir(folder.c_str()));
  if (!stream) return items;
  while (const dirent* item = ::readdir(stream.get())) {
    const std::string_view name = item->d_name;
    if (name != "." && name != "..") items.push_back({std::string(name), kind_of(stream.get(), *item)});
  }
  return items;
}

std::string read_start(const std::string& path, std::size_t most) {
  const Descriptor file(path);
  std::string content(most, '\0');
  const ssize_t length = ::read(file.number(), content.data(), most);
  if (length < 0) throw_errno();
  content.resize(static_cast<std::size_t>(length));
  return content;
}

void replace_file(const std::string& path, std::string_view content) {
  struct stat earlier {};
  const bool exists = ::stat(path.c_str(), &earlier) == 0;
  std::array<char, PATH_MAX> resolved{};
  if (exists && (!S_ISREG(earlier.st_mode) || ::realpath(path.c_str(), resolved.data()) == nullptr)) {
    write_all(Descriptor(path, O_WRONLY).number(), content);  // a device or pipe cannot be replaced
    return;
  }
  const std::string destination = exists ? resolved.data() : path;
  const std::string draft = destination + ".part" + std::to_string(::getpid());
  const Descriptor file(draft, O_WRONLY | O_CREAT | O_EXCL);
  try {
    write_all(file.number(), content);
    if (exists) ::fchmod(file.number(), earlier.st_mode & 0777);
    if (::fsync(file.number()) != 0 || std::rename(draft.c_str(), destination.c_str()) != 0) throw_errno();
  } catch (const std::system_error&) {
    ::unlink(draft.c_str());
    throw;
  }
}

std::string absolute_path(std::string_view typed) {
  std::array<char, PATH_MAX> working_folder{};
  const bool relative =
      !typed.starts_with('/') && ::getcwd(working_folder.data(), working_folder.size()) != nullptr;
  std::string path = relative ? working_folder.data() : "/";
  for (const std::string_view part : text::words(typed, "/")) {
    if (part == ".") continue;
    const bool plain_parent = part == ".." && paths::file_name(path) != ".." && !link_target(path) &&
                              status(path).kind == EntryKind::folder;
    path = plain_parent ? paths::parent(path) : paths::join(path, part);
  }
  return path;
}

std::string native_path(std::string_view path) {
  return std::string(path);
}

}  // namespace depscan::os
