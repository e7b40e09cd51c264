#pragma once

#include <mutex>
#include <set>

#include "fs/file_system.hpp"

namespace depscan {

// Notes what a scan has used: the folders that it came upon, and the files that it opened.
class RecordingFiles final : public FileSystemView {
 public:
  using FileSystemView::FileSystemView;

  Entry find(const std::string& path) const override {
    Entry entry = base().find(path);
    if (entry.is_folder()) note(entry);
    return entry;
  }
  const Description* description_of(const Entry& file) const override {
    return base().description_of(note(file));
  }
  bool may_be_read_ahead(const std::string& /*path*/) const override { return false; }
  Bytes read(const Entry& file) const override { return base().read(note(file)); }
  std::string read_start(const Entry& file, std::size_t most) const override {
    return base().read_start(note(file), most);
  }

  std::set<std::string> paths() const {
    const std::lock_guard lock(mutex_);
    return paths_;
  }
  const FileSystem& unrecorded() const { return base(); }

 private:
  const Entry& note(const Entry& entry) const {
    const std::lock_guard lock(mutex_);
    paths_.insert(entry.path);
    return entry;
  }

  mutable std::mutex mutex_;
  mutable std::set<std::string> paths_;
};

}  // namespace depscan
