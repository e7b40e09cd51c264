#include "base/text.hpp"

#include <algorithm>
#include <charconv>

#include "base/format.hpp"
#include "base/unicode.hpp"

namespace depscan::text {
namespace {

char lower_letter(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
}

enum class Syntax { glob, table };

bool last_character_fits(char last, std::string_view text) {
  return last == '*' || last == '?' || last == '#' || last == '^' || text.ends_with(last);
}

bool matches_character(char wanted, char c, Syntax syntax) {
  return wanted == '?' || wanted == c || (wanted == '^' && syntax == Syntax::table && lower_letter(c) != c);
}

// Only the last `*` ever needs to give characters back, so this takes no exponential time.
bool matches(std::string_view pattern, std::string_view text, Syntax syntax) {
  std::size_t in_pattern = 0;
  std::size_t in_text = 0;
  std::size_t after_star = std::string_view::npos;
  std::size_t star_end = 0;
  while (in_text < text.size()) {
    const bool more = in_pattern < pattern.size();
    const char wanted = more ? pattern[in_pattern] : '\0';
    if (wanted == '*') {
      after_star = ++in_pattern;
      star_end = in_text;
    } else if (wanted == '#' && syntax == Syntax::table && is_digit(text[in_text])) {
      while (in_text < text.size() && is_digit(text[in_text])) ++in_text;
      ++in_pattern;
    } else if (more && matches_character(wanted, text[in_text], syntax)) {
      ++in_pattern;
      ++in_text;
    } else if (after_star != std::string_view::npos) {
      in_pattern = after_star;
      in_text = ++star_end;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', in_pattern) == std::string_view::npos;
}

}  // namespace

std::string lower(std::string_view text) {
  if (!is_ascii(text)) return with_small_letters(text);
  std::string result(text);
  std::ranges::transform(result, result.begin(), lower_letter);
  return result;
}

std::string upper(std::string_view text) {
  std::string result(text);
  for (char& c : result)
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
  return result;
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, lower_letter, lower_letter) ||
         (!is_ascii(left) && lower(left) == lower(right));
}

std::size_t find(std::string_view text, std::string_view part, std::size_t start) {
  // std::string_view::find stops at each place that has the first character, which in a binary's constants is
  // far too often. The compiler turns this search of a block for two inner characters into a few vector
  // instructions.
  constexpr std::size_t block = 64;
  const std::size_t first = part.size() / 3;
  const std::size_t second = 2 * part.size() / 3;
  for (; part.size() > 1 && start + block + part.size() <= text.size(); start += block) {
    const std::string_view rest = text.substr(start, block + part.size());
    std::uint8_t pairs = 0;
    for (std::size_t at = 0; at < block; ++at)
      pairs |= static_cast<std::uint8_t>(static_cast<unsigned>(rest[at + first] == part[first]) &
                                         static_cast<unsigned>(rest[at + second] == part[second]));
    if (const std::size_t at = pairs == 0 ? std::string_view::npos : rest.find(part);
        at != std::string_view::npos)
      return start + at;
  }
  return text.find(part, start);
}

bool has(std::string_view text, std::string_view part) {
  return find(text, part) != std::string_view::npos;
}

bool has_word(std::string_view text, std::string_view word) {
  const auto is_edge = [&](std::size_t at) { return at >= text.size() || !is_word_character(text[at]); };
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1))
    if ((at == 0 || is_edge(at - 1)) && is_edge(at + word.size())) return true;
  return false;
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

std::string_view trim(std::string_view text, std::string_view characters) {
  const std::size_t first = text.find_first_not_of(characters);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(characters) - first + 1);
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  while (true) {
    const std::size_t end =
        separators.size() == 1 ? text.find(separators[0]) : text.find_first_of(separators);
    parts.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::vector<std::string_view> words(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts = split(text, separators);
  std::erase(parts, std::string_view());
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string result;
  for (const std::string& part : parts) {
    if (&part != &parts.front()) result += separator;
    result += part;
  }
  return result;
}

bool matches_glob(std::string_view pattern, std::string_view text) {
  return matches(pattern, text, Syntax::glob);
}

bool matches_any_pattern(std::string_view space_separated_patterns, std::string_view text) {
  for (std::string_view rest = space_separated_patterns; !rest.empty();) {
    const std::string_view pattern = rest.substr(0, rest.find(' '));
    if (!pattern.empty() && last_character_fits(pattern.back(), text) &&
        matches(pattern, text, Syntax::table))
      return true;
    rest.remove_prefix(std::min(rest.size(), pattern.size() + 1));
  }
  return false;
}

std::optional<std::uint64_t> to_number(std::string_view text, int base) {
  std::uint64_t number = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, number, base);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return number;
}

std::string count(std::size_t number, std::string_view singular, std::string_view plural) {
  if (number == 1) return text::format("1 {}", singular);
  return plural.empty() ? text::format("{} {}s", number, singular) : text::format("{} {}", number, plural);
}

std::string list(const std::vector<std::string>& items, std::size_t most) {
  if (items.size() < 2) return join(items, "");
  const bool whole = items.size() - 1 <= most;  // "and 1 more" saves nothing
  const std::size_t leading = whole ? items.size() - 1 : most;
  const std::string last = whole ? items.back() : text::format("{} more", items.size() - most);
  return join({items.begin(), items.begin() + static_cast<std::ptrdiff_t>(leading)}, ", ") + " and " + last;
}

}  // namespace depscan::text
