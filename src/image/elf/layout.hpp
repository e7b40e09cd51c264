// An ELF file as a loader sees it: a header, and segments that place file bytes at addresses. Section headers
// are optional and may lie, so they give only hints (see image/contents.hpp).
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "image/architecture.hpp"
#include "image/elf/spec.hpp"
#include "image/section.hpp"

namespace depscan::elf {

struct Segment {
  SegmentType type{};
  bool executable = false;
  std::uint64_t offset = 0;
  std::uint64_t address = 0;
  std::uint64_t file_size = 0;
  std::uint64_t alignment = 0;
};

std::optional<Architecture> architecture_in_header(const ByteView& file);

// The largest page size under which every loaded segment keeps its offset within a page.
std::uint64_t largest_page_size(std::span<const Segment> segments);

class Layout {
 public:
  // Throws ReadError unless the file is a program or library whose loaded segments are all there.
  explicit Layout(const ByteView& file);

  const ByteView& file() const { return file_; }
  const Architecture& architecture() const { return architecture_; }
  unsigned word_size() const { return architecture_.bits / 8U; }
  std::uint64_t size_of(ClassSize size) const { return size.in(architecture_.bits == 64); }
  Record record(const ByteView& table, std::uint64_t start) const {
    return {table, start, architecture_.bits == 64};
  }
  bool fixed_address() const { return file_[Ehdr::e_type] == ET_EXEC; }
  const std::vector<Segment>& segments() const { return segments_; }
  const Segment* segment(SegmentType type) const;

  // From an address to the end of its segment's bytes.
  ByteView at(std::uint64_t address, const char* what) const;
  std::vector<Section> sections() const;

 private:
  void read_segments();

  ByteView file_;
  Architecture architecture_;
  std::vector<Segment> segments_;
};

}  // namespace depscan::elf
