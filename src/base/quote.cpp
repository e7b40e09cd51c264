#include "base/quote.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace depscan::quote {

std::string posix(std::string_view word) {
  const auto plain = [](char c) { return text::is_word_character(c) || text::has("/.-+:,@", {&c, 1}); };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
  return "'" + text::replace_all(word, "'", R"('\'')") + "'";
}

std::string powershell(std::string_view word) {
  std::string quoted(word);
  // PowerShell takes typographic quotes for plain ones.
  for (const std::string_view mark : {"'", "\xE2\x80\x98", "\xE2\x80\x99", "\xE2\x80\x9A", "\xE2\x80\x9B"})
    quoted = text::replace_all(quoted, mark, std::string(mark).append(mark));
  return "'" + quoted + "'";
}

std::string python(std::string_view string) {
  return '"' +
         text::replace_all(text::replace_all(text::replace_all(string, "\\", "\\\\"), "\"", "\\\""), "\n",
                           "\\n") +
         '"';
}

}  // namespace depscan::quote
