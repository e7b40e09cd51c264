// The one interface through which a scan sees files. Implementations may be used from several threads.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fs/byte_view.hpp"
#include "os/disk.hpp"

namespace depscan {

struct Entry : FileStatus {
  // Names the same file on this machine, which the path that was asked for need not do: it may have had
  // the wrong letter case, or have gone through an absolute link inside another root.
  std::string path;

  bool is_file() const { return kind == EntryKind::file; }
  bool is_folder() const { return kind == EntryKind::folder; }
};

struct Bytes {
  ByteView view;
  std::shared_ptr<const void> owner;
  bool unpacked = false;                 // occupies memory, unlike a mapping: let go of it soon
  const os::Mapping* mapping = nullptr;  // that the view lies in, if any

  static Bytes in_memory(std::string content) {
    const auto owner = std::make_shared<const std::string>(std::move(content));
    return {.view = ByteView(*owner), .owner = owner, .unpacked = true};
  }
};

struct Ownership {
  std::uint64_t uid = 0;
  std::uint64_t gid = 0;
  std::uint32_t mode = 0;
};

// See binary/binary_cache.hpp.
class Description;

enum class MountKind {
  package,  // to be installed or unpacked somewhere
  machine,  // the files of a whole system, in their places
  profile,  // the same, made up from tables
};

// An archive that is shown as a folder.
struct ArchiveMount {
  std::string archive;
  std::string folder;
  MountKind kind{};
};

class FileSystem {
 public:
  FileSystem() = default;
  FileSystem(const FileSystem&) = delete;
  FileSystem& operator=(const FileSystem&) = delete;
  virtual ~FileSystem() = default;

  virtual Entry find(const std::string& path) const = 0;
  virtual std::optional<std::string> link_target(const std::string& path) const = 0;
  // Sorted by name; empty when the path is no readable folder.
  virtual const std::vector<FolderItem>& list(const std::string& folder) const = 0;
  // Why a folder's list is empty, if that is because it cannot be read: "Permission denied".
  virtual std::optional<std::string> listing_error(const std::string& /*folder*/) const {
    return std::nullopt;
  }
  // The innermost archive that the path lies in, or null.
  virtual const ArchiveMount* archive_of(const std::string& /*path*/) const { return nullptr; }
  // Where a member of an archive is stored, if it is shown where it would be installed. Otherwise the path.
  virtual std::string stored_path(const std::string& path) const { return path; }
  virtual MountOptions mount_options(const Entry& /*entry*/) const { return {}; }
  // See os::grants_capabilities.
  virtual bool grants_capabilities(const Entry& /*program*/) const { return false; }
  // Only for the members of a tar.
  virtual std::optional<Ownership> ownership_of(const Entry& /*entry*/) const { return std::nullopt; }
  // Null for a file that has to be read.
  virtual const Description* description_of(const Entry& /*file*/) const { return nullptr; }
  // Files that lie in one compressed stream are quickest to read in this order. Zero for any other.
  virtual std::size_t position_in_stream(const Entry& /*file*/) const { return 0; }
  // For a compressed file that lies in such a stream: what was seen of it as it went by.
  virtual std::optional<bool> may_hold_tar(const Entry& /*file*/) const { return std::nullopt; }
  // False if "absent" may only mean that a snapshot did not record the path's folder.
  virtual bool shows(const std::string& /*path*/) const { return true; }

  // False where it matters what is read: a snapshot is to hold it, or it costs a pass over an archive.
  virtual bool may_be_read_ahead(const std::string& path) const { return !archive_of(path); }

  // The package that is shown as installed, if any. A cache of folders must have it in its key.
  virtual std::string_view overlay() const { return {}; }
  // The path without links, "." and "..".
  virtual std::string real_path(const std::string& path) const;

  // These throw ReadError.
  virtual Bytes read(const Entry& file) const = 0;
  virtual std::string read_start(const Entry& file, std::size_t most) const = 0;
  // Reads the first bytes of a folder's regular files by name, to tell their kinds. Quicker than read_start.
  using Peek = std::function<std::string(const std::string&)>;
  virtual Peek peek_in(const std::string& folder, std::size_t most) const;

  bool is_top_of_archive(const std::string& folder) const {
    const ArchiveMount* mount = archive_of(folder);
    return mount && mount->folder == folder;
  }
  // In a wheel, .deb or the like. Its installed path is unknown, so no variable or command can name it.
  bool is_packaged(const std::string& path) const { return lies_in(path, MountKind::package); }
  bool lies_in(const std::string& path, MountKind kind) const {
    const ArchiveMount* mount = archive_of(path);
    return mount && mount->kind == kind;
  }
  // The path as people write it on this computer. A member of an archive is "ARCHIVE!/inner/path".
  std::string native_path(const std::string& path) const;
  bool has_file(const std::string& folder, std::string_view name) const;
  bool has_folder(const std::string& folder, std::string_view name) const;
  // The start of a small text file, or nothing when it cannot be read.
  std::optional<std::string> read_text(const std::string& path, std::uint64_t most = 1 << 20) const;
  // The paths that exist for a pattern whose parts may hold wildcards.
  std::vector<std::string> expand(const std::string& folder, std::string_view pattern) const;
};

// Passes every call on; a base for file systems that change only some.
class FileSystemView : public FileSystem {
 public:
  explicit FileSystemView(const FileSystem& base) : base_(base) {}

  Entry find(const std::string& path) const override { return base_.find(path); }
  std::optional<std::string> link_target(const std::string& path) const override {
    return base_.link_target(path);
  }
  const std::vector<FolderItem>& list(const std::string& folder) const override { return base_.list(folder); }
  std::optional<std::string> listing_error(const std::string& folder) const override {
    return base_.listing_error(folder);
  }
  const ArchiveMount* archive_of(const std::string& path) const override { return base_.archive_of(path); }
  std::string stored_path(const std::string& path) const override { return base_.stored_path(path); }
  MountOptions mount_options(const Entry& entry) const override { return base_.mount_options(entry); }
  bool grants_capabilities(const Entry& program) const override { return base_.grants_capabilities(program); }
  std::optional<Ownership> ownership_of(const Entry& entry) const override {
    return base_.ownership_of(entry);
  }
  const Description* description_of(const Entry& file) const override { return base_.description_of(file); }
  std::size_t position_in_stream(const Entry& file) const override { return base_.position_in_stream(file); }
  std::optional<bool> may_hold_tar(const Entry& file) const override { return base_.may_hold_tar(file); }
  bool shows(const std::string& path) const override { return base_.shows(path); }
  bool may_be_read_ahead(const std::string& path) const override {
    return !archive_of(path) && base_.may_be_read_ahead(path);
  }
  Peek peek_in(const std::string& folder, std::size_t most) const override {
    return base_.peek_in(folder, most);
  }
  std::string_view overlay() const override { return base_.overlay(); }
  Bytes read(const Entry& file) const override { return base_.read(file); }
  std::string read_start(const Entry& file, std::size_t most) const override {
    return base_.read_start(file, most);
  }

 protected:
  const FileSystem& base() const { return base_; }

 private:
  const FileSystem& base_;
};

const std::vector<FolderItem>& no_items();

// Throws the ReadError that says why an entry is no regular file.
void require_file(const Entry& entry);

}  // namespace depscan
