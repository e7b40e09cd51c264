#include "archive/kept_archives.hpp"

#include "archive/archive_files.hpp"

namespace depscan {

OpenArchive KeptArchives::open(const FileSystem& files, const std::string& path, ArchiveKind kind,
                               Bytes bytes) const {
  if (room_ > 0 && !files.archive_of(path)) {
    const std::optional<OpenArchive>& kept = by_path_.get(path, [&]() -> std::optional<OpenArchive> {
      if (used_ >= room_) return std::nullopt;
      OpenArchive archive = open_archive(kind, bytes, reader_);
      archive.device = unused_device_number();
      for (const Member& member : archive.members) used_ += member.size;
      return archive;
    });
    if (kept) return *kept;
  }
  return open_archive(kind, std::move(bytes), reader_);
}

void KeptArchives::check_once(const OpenArchive& archive, const std::function<void()>& check) const {
  if (!archive.device) return check();
  checked_.get(*archive.device, [&] {
    check();
    return true;
  });
}

}  // namespace depscan
