// Small string helpers. Letter case is folded as Windows does, and raised for ASCII only.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace depscan::text {

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
constexpr bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
constexpr bool is_word_character(char c) {
  return is_digit(c) || is_letter(c) || c == '_';
}
// Most words differ in their length or first character, which spares a call of memcmp.
constexpr bool is_any(std::string_view word, std::initializer_list<std::string_view> words) {
  for (const std::string_view each : words)
    if (each.size() == word.size() && (word.empty() || each.front() == word.front()) && each == word)
      return true;
  return false;
}

std::string lower(std::string_view text);
std::string upper(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);
// As std::string_view::find, and quicker in a long text.
std::size_t find(std::string_view text, std::string_view part, std::size_t start = 0);
bool has(std::string_view text, std::string_view part);
// Not as a part of a longer name.
bool has_word(std::string_view text, std::string_view word);
bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes);
std::string_view trim(std::string_view text, std::string_view characters = " \t\r\n");
// The text before its first zero byte, or all of it.
constexpr std::string_view until_nul(std::string_view text) {
  return text.substr(0, text.find('\0'));
}
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// Splits at any of the separators. `split` keeps empty parts and `words` drops them.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
std::vector<std::string_view> words(std::string_view text, std::string_view separators = " \t\r\n");
std::string join(const std::vector<std::string>& parts, std::string_view separator);

// `*` matches any run of characters and `?` one. In the patterns of tables, `#` matches a run of digits
// and `^` a capital letter.
bool matches_glob(std::string_view pattern, std::string_view text);
bool matches_any_pattern(std::string_view space_separated_patterns, std::string_view text);

// The number that is the whole of the text.
std::optional<std::uint64_t> to_number(std::string_view text, int base = 10);

// "1 error", "2 errors".
std::string count(std::size_t number, std::string_view singular, std::string_view plural = {});
constexpr std::string_view is_or_are(std::size_t number) {
  return number == 1 ? "is" : "are";
}
constexpr std::string_view was_or_were(std::size_t number) {
  return number == 1 ? "was" : "were";
}
// "a", "a and b", "a, b, c and 4 more".
std::string list(const std::vector<std::string>& items, std::size_t most = 3);

}  // namespace depscan::text
