#include "cli/run/log_folder_posix.hpp"

#include <array>
#include <csignal>
#include <cstdlib>

#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "os/disk.hpp"

namespace depscan::cli {

LogFolder::LogFolder(Observation& observation) : observation_(observation) {
  const char* named = std::getenv("TMPDIR");
  const std::string top = named && *named != '\0' ? os::absolute_path(named) : "/tmp";
  path_ = paths::join(top, "depscan-XXXXXX");
  if (!::mkdtemp(path_.data()))
    throw std::system_error(errno, std::generic_category(), "cannot make a folder in " + top);
}

LogFolder::~LogFolder() {
  // A process that is still running may add a file in between.
  for (int attempt = 0; attempt < 100 && ::rmdir(path_.c_str()) != 0 && errno == ENOTEMPTY; ++attempt) {
    try {
      for (const FolderItem& item : os::list(path_)) ::unlink(paths::join(path_, item.name).c_str());
    } catch (const std::exception&) {
      return;
    }
  }
}

void LogFolder::read(File& file) {
  constexpr std::size_t most_seen = 64;
  const off_t start = file.position;
  std::array<char, 1 << 16> buffer;  // NOLINT(*-member-init): filled by pread
  // Not to the end, which a busy process would keep moving.
  for (const off_t end = ::lseek(file.descriptor.number(), 0, SEEK_END); file.position < end;) {
    const ssize_t size = ::pread(file.descriptor.number(), buffer.data(), buffer.size(), file.position);
    if (size <= 0) break;
    file.position += size;
    file.log.add({buffer.data(), static_cast<std::size_t>(size)});
  }
  if (file.position == start) return;
  ::fallocate(file.descriptor.number(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, file.position);
  for (const char* link : {"exe", "cwd"})
    if (const auto path = os::link_target(text::format("/proc/{}/{}", file.process_id, link));
        path && observation_.seen_paths.size() < most_seen)
      add_once(observation_.seen_paths, *path);
}

// The latest stay open, since a fork goes on writing to its parent's file.
void LogFolder::retire_ended() {
  constexpr std::size_t most_open = 128;
  for (auto file = files_.begin(); file != files_.end() && files_.size() > most_open;) {
    if (::kill(file->process_id, 0) == 0) {
      ++file;
      continue;
    }
    read(*file);
    file->log.finish(false);
    ::unlink(text::format("{}.{}", file_prefix(), file->process_id).c_str());
    file = files_.erase(file);
  }
}

void LogFolder::read_news() {
  std::vector<int> fresh;
  if (os::status(path_).kind != EntryKind::folder) {
    add_once(observation_.unobserved, "the command removed the folder of the loader's log");
  } else {
    for (const FolderItem& item : os::list(path_))
      if (const auto id = text::to_number(item.name.substr(item.name.find('.') + 1));
          id && *id < INT32_MAX && item.kind == ItemKind::file)
        if (std::ranges::find(files_, static_cast<int>(*id), &File::process_id) == files_.end())
          fresh.push_back(static_cast<int>(*id));
  }
  std::ranges::sort(fresh);
  for (const int id : fresh) {
    try {
      files_.emplace_back(text::format("{}.{}", file_prefix(), id), id, observation_);
    } catch (const std::system_error& error) {
      add_once(observation_.unobserved, "the log of a process could not be read: " + error.code().message());
    }
    retire_ended();
  }
  for (File& file : files_) read(file);
}

void LogFolder::finish(bool was_interrupted) {
  read_news();
  for (File& file : files_) file.log.finish(was_interrupted);
  files_.clear();
}

}  // namespace depscan::cli
