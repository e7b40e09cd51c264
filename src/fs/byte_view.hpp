// The only way to the bytes of an untrusted file. Every read is checked, and a read out of bounds throws a
// ReadError that names the structure.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "base/architecture.hpp"

namespace depscan {

// Where a number lies in one of a format's structures. `start + field` is that of a structure in a table.
template <class Number>
struct Field {
  std::uint64_t offset = 0;

  constexpr std::uint64_t end() const { return offset + sizeof(Number); }
  friend constexpr Field operator+(std::uint64_t start, Field field) { return {start + field.offset}; }
};

class ByteView {
 public:
  ByteView() = default;
  explicit ByteView(std::span<const std::uint8_t> bytes) : data_(bytes.data()), size_(bytes.size()) {}
  explicit ByteView(std::string_view bytes)
      : data_(reinterpret_cast<const std::uint8_t*>(bytes.data())), size_(bytes.size()) {}

  std::uint64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool holds(std::uint64_t offset, std::uint64_t length) const {
    return offset <= size_ && length <= size_ - offset;
  }

  ByteView in_order(ByteOrder order) const {
    ByteView view = *this;
    view.order_ = order;
    return view;
  }

  // `what` names the part in messages: "symbol table".
  ByteView part(std::uint64_t offset, std::uint64_t length, const char* what) const {
    if (!holds(offset, length)) fail(what);
    ByteView view = *this;
    view.data_ += offset;
    view.size_ = length;
    view.what_ = what;
    return view;
  }
  ByteView from(std::uint64_t offset, const char* what) const {
    return part(offset, size_ - std::min(offset, size_), what);
  }

  template <class Number>
  Number operator[](Field<Number> field) const {
    return number<Number>(field.offset);
  }
  std::uint16_t u16(std::uint64_t offset) const { return number<std::uint16_t>(offset); }
  std::uint32_t u32(std::uint64_t offset) const { return number<std::uint32_t>(offset); }
  std::uint64_t u64(std::uint64_t offset) const { return number<std::uint64_t>(offset); }
  // A number of 4 or 8 bytes.
  std::uint64_t word(std::uint64_t offset, unsigned width) const {
    return width == 8 ? u64(offset) : u32(offset);
  }

  std::string_view text() const {
    return {reinterpret_cast<const char*>(data_), static_cast<std::size_t>(size_)};
  }
  std::string_view c_string(std::uint64_t offset) const;
  // Compares without looking for the end of the stored string first.
  bool has_c_string(std::uint64_t offset, std::string_view wanted) const {
    return holds(offset, wanted.size() + 1) && data_[offset + wanted.size()] == 0 &&
           text().substr(offset, wanted.size()) == wanted;
  }
  std::string utf16(std::uint64_t offset, std::uint64_t byte_length) const;

 private:
  template <class Number>
  [[gnu::always_inline]] Number number(std::uint64_t offset) const {
    if (!holds(offset, sizeof(Number))) fail(what_);
    Number value = 0;
    std::memcpy(&value, data_ + offset, sizeof value);
    return order_ == native_order ? value : reversed(value);
  }

  template <class Number>
  [[gnu::cold, gnu::noinline]] static Number reversed(Number value) {
    auto* bytes = reinterpret_cast<std::uint8_t*>(&value);
    std::reverse(bytes, bytes + sizeof value);
    return value;
  }

  [[noreturn]] void fail(const char* what) const;

  static constexpr ByteOrder native_order =
      std::endian::native == std::endian::big ? ByteOrder::big : ByteOrder::little;

  const std::uint8_t* data_ = nullptr;
  std::uint64_t size_ = 0;
  const char* what_ = nullptr;  // null for the whole file
  ByteOrder order_ = ByteOrder::little;
};

// std::partition_point for a table that is read by index: the first index for which `is_before` is false.
std::uint64_t partition_index(std::uint64_t count, const auto& is_before) {
  std::uint64_t low = 0;
  for (std::uint64_t high = count; low < high;) {
    const std::uint64_t middle = (low + high) / 2;
    if (is_before(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// Entries of a hostile file can all point at one long string or table. A budget in proportion to the file's
// size keeps the work of reading them linear.
class Budget {
 public:
  explicit Budget(const ByteView& file) : left_(4 * file.size() + 4096) {}

  void spend(std::uint64_t bytes);
  std::string_view spend_on(std::string_view string) {
    spend(string.size() + 1);
    return string;
  }

 private:
  std::uint64_t left_;
};

}  // namespace depscan
