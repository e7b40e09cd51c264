#pragma once

#include <unordered_map>

#include "archive/archive.hpp"

namespace depscan {

// A device number for an archive's FileIds. It counts down from the top, far from real devices.
std::uint64_t unused_device_number();

// Shows an archive's members as a folder named "ARCHIVE!", beside all other files. Of two members with
// one name the last counts, as it does when they are unpacked.
class ArchiveFiles : public FileSystemView {
 public:
  // `archive` owns the bytes that the members point into.
  ArchiveFiles(const FileSystem& files, const std::string& archive_path, Bytes archive,
               std::vector<Member> members, MountKind kind = MountKind::package,
               std::optional<std::uint64_t> device = {});

  const std::string& folder() const { return mount_.folder; }

  Entry find(const std::string& path) const override;
  std::optional<std::string> link_target(const std::string& path) const override;
  const std::vector<FolderItem>& list(const std::string& folder) const override;
  std::optional<std::string> listing_error(const std::string& folder) const override;
  const ArchiveMount* archive_of(const std::string& path) const override;
  std::string stored_path(const std::string& path) const override;
  MountOptions mount_options(const Entry& entry) const override;
  bool grants_capabilities(const Entry& program) const override;
  std::optional<Ownership> ownership_of(const Entry& entry) const override;
  const Description* description_of(const Entry& file) const override;
  std::size_t position_in_stream(const Entry& file) const override;
  std::optional<bool> may_hold_tar(const Entry& file) const override;
  Peek peek_in(const std::string& folder, std::size_t most) const override;
  // A member that fails its checksum is damaged.
  Bytes read(const Entry& file) const override;
  std::string read_start(const Entry& file, std::size_t most) const override;

 private:
  struct Node {
    const Member* member = nullptr;  // null for a folder
    std::vector<FolderItem> items;
    std::uint64_t number = 0;
    std::optional<Ownership> ownership;

    bool is_link() const { return member && member->kind == MemberKind::link; }
  };

  void add(const std::string& path, const Member* member);
  // The node that a path leads to, or null.
  const Node* follow(const std::string& path) const;
  bool is_member(const Entry& entry) const { return entry.id.device == device_; }
  bool holds(const std::string& path) const;

  ArchiveMount mount_;
  std::uint64_t device_;
  Bytes archive_;
  std::vector<Member> members_;
  std::unordered_map<std::string, Node> nodes_;
  std::unordered_map<std::uint64_t, std::vector<std::uint64_t>> by_inode_;  // the members' numbers
};

}  // namespace depscan
