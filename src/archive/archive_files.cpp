#include "archive/archive_files.hpp"

#include <atomic>

#include "base/containers.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "fs/links.hpp"
#include "fs/read_error.hpp"

namespace depscan {

std::uint64_t unused_device_number() {
  static std::atomic<std::uint64_t> next = UINT64_MAX;
  return next--;
}

ArchiveFiles::ArchiveFiles(const FileSystem& files, const std::string& archive_path, Bytes archive,
                           std::vector<Member> members, MountKind kind, std::optional<std::uint64_t> device)
    : FileSystemView(files),
      mount_{archive_path, archive_path + "!", kind},
      device_(device ? *device : unused_device_number()),
      archive_(std::move(archive)),
      members_(std::move(members)) {
  nodes_[mount_.folder].number = members_.size();
  std::vector<std::string> places;
  for (const Member& member : members_) {
    // Shortening an absolute path keeps a name such as "../x" inside the archive.
    const std::string inside =
        paths::shorten("/" + std::string(text::trim(member.installed_as.value_or(member.name), "/")));
    places.push_back(inside == "/" ? "" : mount_.folder + inside);
    if (inside != "/")
      add(member.kind == MemberKind::folder ? places.back() : paths::parent(places.back()), nullptr);
  }
  // Of two members with one name, unpacking leaves the last.
  for (std::size_t left = members_.size(); left > 0; --left) {
    const Member& member = members_[left - 1];
    if (places[left - 1].empty()) continue;
    add(places[left - 1], &member);
    if (Node& node = nodes_[places[left - 1]]; !node.ownership) node.ownership = member.ownership;
    // Some tools write a folder as an empty file.
    if (!nodes_[places[left - 1]].member && member.kind == MemberKind::file && member.size > 0)
      throw_corrupt(member.name + " is both a file and a folder in it");
  }
  for (auto& [path, node] : nodes_) std::ranges::sort(node.items, {}, &FolderItem::name);
}

bool ArchiveFiles::holds(const std::string& path) const {
  return paths::is_within(path, mount_.folder);
}

const ArchiveMount* ArchiveFiles::archive_of(const std::string& path) const {
  return holds(path) ? &mount_ : base().archive_of(path);
}

std::string ArchiveFiles::stored_path(const std::string& path) const {
  if (!holds(path)) return base().stored_path(path);
  const Node* node = follow(path);
  const bool moved = node && node->member && node->member->installed_as;
  return base().stored_path(mount_.archive) +
         (moved ? "!/" + node->member->name : path.substr(mount_.archive.size()));
}

MountOptions ArchiveFiles::mount_options(const Entry& entry) const {
  return is_member(entry) ? MountOptions() : base().mount_options(entry);
}

bool ArchiveFiles::grants_capabilities(const Entry& program) const {
  if (!is_member(program)) return base().grants_capabilities(program);
  return program.is_file() && members_.at(program.id.index).grants_capabilities;
}

std::optional<Ownership> ArchiveFiles::ownership_of(const Entry& entry) const {
  if (!is_member(entry)) return base().ownership_of(entry);
  if (entry.is_file()) return members_.at(entry.id.index).ownership;
  const Node* folder = follow(entry.path);
  return folder ? folder->ownership : std::nullopt;
}

std::size_t ArchiveFiles::position_in_stream(const Entry& file) const {
  if (!is_member(file)) return base().position_in_stream(file);
  const Member* member = file.is_file() ? &members_.at(file.id.index) : nullptr;
  return member && member->source ? member->index_in_source + 1 : 0;
}

std::optional<bool> ArchiveFiles::may_hold_tar(const Entry& file) const {
  if (!is_member(file)) return base().may_hold_tar(file);
  return file.is_file() ? members_.at(file.id.index).may_hold_tar : std::nullopt;
}

const Description* ArchiveFiles::description_of(const Entry& file) const {
  if (!is_member(file)) return base().description_of(file);
  const Member& member = members_.at(file.id.index);
  return member.copy_of && !member.description ? base().description_of(*member.copy_of)
                                               : member.description.get();
}

std::optional<std::string> ArchiveFiles::listing_error(const std::string& folder) const {
  return holds(folder) ? std::nullopt : base().listing_error(folder);
}

FileSystem::Peek ArchiveFiles::peek_in(const std::string& folder, std::size_t most) const {
  if (!holds(folder)) return base().peek_in(folder, most);
  return [this, folder, most](const std::string& name) {
    const Entry file = find(paths::join(folder, name));
    require_file(file);
    const Member& member = members_.at(file.id.index);
    if (!member.source) return read_start(file, most);
    return member.source->peek(member.index_in_source, std::min<std::uint64_t>(member.size, most));
  };
}

void ArchiveFiles::add(const std::string& path, const Member* member) {
  if (nodes_.contains(path)) return;
  const std::string parent = paths::parent(path);
  add(parent, nullptr);
  ItemKind kind = ItemKind::folder;
  if (member) kind = member->kind == MemberKind::link ? ItemKind::link : ItemKind::file;
  if (member && member->kind == MemberKind::special) kind = ItemKind::other;
  nodes_[parent].items.push_back({std::string(paths::file_name(path)), kind});
  const std::uint64_t number =
      member ? static_cast<std::uint64_t>(member - members_.data()) : members_.size() + nodes_.size();
  nodes_[path] = {.member = member, .number = number};
  if (member && member->inode != 0) by_inode_[member->inode].push_back(number);
}

const ArchiveFiles::Node* ArchiveFiles::follow(const std::string& path) const {
  const Node* node = value_at(nodes_, path);
  if (node && !node->is_link()) return node;
  const FollowedPath followed = follow_links(*this, path, mount_.folder);
  return followed.loops || followed.dead_end || followed.confined ? nullptr : value_at(nodes_, followed.path);
}

Entry ArchiveFiles::find(const std::string& path) const {
  if (!holds(path)) return base().find(path);
  const Node* node = follow(path);
  if (!node) return {{.kind = link_target(path) ? EntryKind::dangling_link : EntryKind::absent}, path};
  if (!node->member) return {{.kind = EntryKind::folder, .id = {device_, node->number}}, path};
  const Member& member = *node->member;
  const std::vector<std::uint64_t>* same = value_at(by_inode_, member.inode);
  return {{.kind = member.kind == MemberKind::special ? EntryKind::special : EntryKind::file,
           .id = {device_, same ? same->front() : node->number},
           .size = member.size,
           .set_id = member.set_id,
           .executable = member.executable,
           .hard_linked = same && same->size() > 1},
          path};
}

std::optional<std::string> ArchiveFiles::link_target(const std::string& path) const {
  if (!holds(path)) return base().link_target(path);
  const Node* node = value_at(nodes_, path);
  if (!node || !node->is_link()) return std::nullopt;
  if (!node->member->link.empty()) return node->member->link;
  return std::string(text::until_nul(unpack(*node->member, 4096)));  // PyInstaller stores a closing zero
}

const std::vector<FolderItem>& ArchiveFiles::list(const std::string& folder) const {
  if (!holds(folder)) return base().list(folder);
  const Node* node = follow(folder);
  return node ? node->items : no_items();
}

Bytes ArchiveFiles::read(const Entry& file) const {
  if (!is_member(file)) return base().read(file);
  require_file(file);
  const Member& member = members_.at(file.id.index);
  if (member.copy_of) return base().read(*member.copy_of);
  Bytes bytes{.view = ByteView(member.stored.text()),
              .owner = member.borrowed ? member.borrowed : archive_.owner,
              .unpacked = archive_.unpacked,
              .mapping = member.borrowed ? member.mapping : archive_.mapping};
  if (member.compression != Compression::none || member.source)
    bytes = Bytes::in_memory(unpack(member, member.size));
  check_content(member, bytes.view);
  // Otherwise the whole archive would end up resident.
  if (archive_.mapping && !member.borrowed && !member.stored.empty())
    archive_.mapping->release(member.stored.text());
  return bytes;
}

std::string ArchiveFiles::read_start(const Entry& file, std::size_t most) const {
  if (!is_member(file)) return base().read_start(file, most);
  require_file(file);
  const Member& member = members_.at(file.id.index);
  return member.copy_of ? base().read_start(*member.copy_of, most) : unpack(member, most);
}

}  // namespace depscan
