#include "image/image_cache.hpp"

#include "base/containers.hpp"
#include "image/elf/layout.hpp"

namespace depscan {

Reading ImageCache::read_anew(const FileSystem& files, const Entry& entry) const {
  if (const auto* image = described_ && entry.is_file() ? value_at(*described_, entry.id) : nullptr)
    return {.image = *image, .architecture = (*image)->architecture};

  // Unpacking and LIEF copy a file whole. One large copy at a time keeps memory independent of --jobs.
  constexpr std::uint64_t large = 64 << 20;
  std::unique_lock turn(large_file_, std::defer_lock);
  if (entry.size > large) turn.lock();

  Reading reading;
  try {
    Bytes bytes = files.read(entry);
    reading.architecture = elf::architecture_in_header(bytes.view);
    reading.image = read_image(std::move(bytes), reader_);
  } catch (const ReadError& error) {
    reading.defect = {error.kind(), error.what()};
  }
  return reading;
}

const Reading& ImageCache::read(const FileSystem& files, const Entry& entry) const {
  const auto compute = [&] { return read_anew(files, entry); };
  return entry.is_file() ? files_.get(entry.id, compute) : other_entries_.get(entry.kind, compute);
}

Bytes bytes_of(const Image& image, const FileSystem& files, const Entry& entry) {
  try {
    return image.bytes.owner ? image.bytes : files.read(entry);
  } catch (const ReadError&) {
    return {};
  }
}

}  // namespace depscan
