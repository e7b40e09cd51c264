// Python source as logical lines. This is the only pass over a whole file: a line is parsed when it is run.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace depscan::python {

// One simple statement, or the header of a compound one without its colon.
struct Line {
  std::string_view text;
  std::uint32_t indent = 0;
  std::uint32_t body_size = 0;  // the lines that follow and belong to it, at any depth
};

using Block = std::span<const Line>;

// A text with an unclosed bracket or string, a wrong indent or a zero byte has just one line, an empty one at
// that place, which does not parse. Lines point into the text, so a Source does not move.
class Source {
 public:
  explicit Source(std::string text);
  Source(Source&&) = delete;

  Block lines() const { return lines_; }
  auto number_of(const Line& line) const { return 1 + std::count(text_.data(), line.text.data(), '\n'); }

 private:
  std::string text_;
  std::vector<Line> lines_;
};

// Stands for a character that is not known. A string that holds one has an unknown value.
constexpr char undecoded = '\x7F';
// encoding.cpp: a text for Source. Beyond ASCII, only UTF-8 is decoded. Nothing for UTF-7 and the like.
std::optional<std::string> decoded(std::string bytes);

// The body of a block's first line.
inline Block body_of(Block block) {
  return block.subspan(1, block.front().body_size);
}
// Takes the first line off a block, with its body.
inline Block take_first(Block& block) {
  const Block first = block.first(1 + block.front().body_size);
  block = block.subspan(first.size());
  return first;
}

std::string_view first_word(std::string_view text);
using text::is_any;

// Where the string literal whose opening quote is at `start` ends; npos if it never does.
std::size_t end_of_string(std::string_view text, std::size_t start, int depth = 0);

}  // namespace depscan::python
