#pragma once

#include <atomic>

#include "archive/open.hpp"
#include "base/once.hpp"

namespace depscan {

// The archives on disk that a request has opened, for when it judges them on several machines.
class KeptArchives {
 public:
  // It keeps those that come first, until their members have `room` bytes together.
  KeptArchives(Reader reader, std::uint64_t room) : reader_(reader), room_(room) {}

  // The members of one that is kept have the same FileIds each time. Throws ReadError.
  OpenArchive open(const FileSystem& files, const std::string& path, ArchiveKind kind, Bytes bytes) const;
  // Calls `check`, unless it has passed for this opening of the archive before.
  void check_once(const OpenArchive& archive, const std::function<void()>& check) const;

 private:
  Reader reader_;
  std::uint64_t room_;
  mutable std::atomic<std::uint64_t> used_ = 0;
  OnceMap<std::string, std::optional<OpenArchive>> by_path_;
  OnceMap<std::uint64_t, bool> checked_;
};

}  // namespace depscan
