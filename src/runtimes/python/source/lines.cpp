#include "runtimes/python/source/lines.hpp"

#include <array>

#include "base/text.hpp"

namespace depscan::python {
namespace {

constexpr std::size_t unclosed = std::string_view::npos;
constexpr int deepest_bracket = 200;  // as in CPython's tokenizer

constexpr auto structural = [] {
  std::array<bool, 256> table{};
  for (const char c : std::string_view("\"'#\\\n()[]{}:;")) table.at(static_cast<unsigned char>(c)) = true;
  return table;
}();

constexpr auto in_names = [] {
  std::array<bool, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte)
    table.at(byte) = byte >= 0x80 || text::is_word_character(static_cast<char>(byte));
  return table;
}();

bool opens_block(std::string_view statement) {
  const std::string_view word = first_word(statement);
  if (!is_any(word, {"match", "case"}))
    return is_any(word, {"def", "if", "else", "elif", "class", "for", "try", "except", "finally", "with",
                         "while", "async"});
  // These two are names as well: `match: int = 0`, `case.key = lambda: 0`.
  return !text::has(":=.,", statement.substr(statement.find_first_not_of(" \t", word.size()), 1));
}

// The first of `stops` outside strings and inner brackets, or `unclosed`. `depth` counts the outer brackets.
std::size_t end_of_code(std::string_view text, std::size_t at, std::string_view stops, int depth) {
  while (at < text.size() && depth <= deepest_bracket) {
    const char c = text[at++];
    if (!structural[static_cast<unsigned char>(c)]) continue;
    if (std::ranges::find(stops, c) != stops.end()) return at - 1;
    if (c == ')' || c == ']' || c == '}') break;
    if (c == '"' || c == '\'') at = end_of_string(text, at - 1, depth);
    if (c == '#') at = text.find('\n', at);
    if (c == '\\') ++at;
    if (c != '(' && c != '[' && c != '{') continue;
    at = end_of_code(text, at, ")]}", depth + 1);
    if (at != unclosed) ++at;
  }
  return unclosed;
}

// At a line break, a comment, a semicolon or a header's colon.
std::size_t end_of_statement(std::string_view text, std::size_t start) {
  std::size_t end = end_of_code(text, start, "\n#;:", 0);
  if (end != unclosed && text[end] == ':' && !opens_block(text.substr(start)))
    return end_of_code(text, end, "\n#;", 0);
  while (end != unclosed && text[end] == ':' && text[end + 1] == '=')
    end = end_of_code(text, end + 1, "\n#;:", 0);
  return end;
}

// Whether the quote opens an f-string or a t-string, in whose fields quotes may nest (PEP 701).
bool has_fields(std::string_view text, std::size_t quote) {
  std::size_t start = quote;
  while (start > 0 && text::is_word_character(text[start - 1])) --start;
  return start < quote &&
         is_any(text::lower(text.substr(start, quote - start)), {"f", "t", "rf", "fr", "rt", "tr"});
}

// Returns the first line that is wrongly indented, or null.
const Line* measure_bodies(std::span<Line> lines) {
  std::vector<Line*> open;
  for (Line& line : lines) {
    const std::string_view last = open.empty() ? "" : open.back()->text;
    const bool follows_header = *(last.data() + last.size()) == ':';
    std::uint32_t expected = 0;
    for (; !open.empty() && open.back()->indent >= line.indent; open.pop_back()) {
      open.back()->body_size = static_cast<std::uint32_t>(&line - open.back() - 1);
      expected = open.back()->indent;
    }
    if (follows_header ? open.empty() || open.back() + 1 != &line : line.indent != expected) return &line;
    open.push_back(&line);
  }
  return nullptr;
}

std::vector<Line> logical_lines(std::string_view source) {
  constexpr std::uint32_t tab_width = 8;
  const auto malformed = [](std::string_view place) { return std::vector{Line{place.substr(0, 0)}}; };
  if (source.find('\0') != std::string_view::npos) return malformed(source.substr(source.find('\0')));
  std::vector<Line> lines;
  lines.reserve(source.size() / 64);
  std::uint32_t indent = 0;
  bool starts_line = true;
  for (std::size_t at = 0; at < source.size(); ++at) {
    const char c = source[at];
    if (c == ' ') {
      const std::size_t end = source.find_first_not_of(' ', at);  // the text ends in a line break
      indent += static_cast<std::uint32_t>(end - at) * static_cast<std::uint32_t>(starts_line);
      at = end - 1;
    } else if (c == '\t' || c == ';') {
      if (starts_line) indent += c == '\t' ? tab_width - indent % tab_width : 1;
    } else if (c == '\n' || c == '\f') {
      starts_line = starts_line || c == '\n';
      if (starts_line) indent = 0;
    } else if (c == '#') {
      at = source.find('\n', at) - 1;
    } else if (c == '\\' && source[at + 1] == '\n') {
      starts_line = starts_line && indent == 0;
      ++at;
    } else {
      const std::size_t end = end_of_statement(source, at);
      if (end == unclosed) return malformed(source.substr(at));
      lines.push_back({source.substr(at, end - at), indent});
      starts_line = false;
      const auto colons = static_cast<std::uint32_t>(source[end] == ':');
      indent += colons;  // what follows a header on its line is the body
      at = end + colons - 1;
    }
  }
  lines.push_back({source.substr(source.size() - 1, 0)});  // closes every block
  if (const Line* wrong = measure_bodies(lines)) return malformed(wrong->text);
  lines.pop_back();
  return lines;
}

}  // namespace

Source::Source(std::string text) : text_(std::move(text)) {
  if (!text_.ends_with('\n')) text_ += '\n';
  lines_ = logical_lines(text_);
}

std::string_view first_word(std::string_view text) {
  const auto is_part = [](char c) { return in_names[static_cast<unsigned char>(c)]; };
  return {text.begin(), std::ranges::find_if_not(text, is_part)};
}

std::size_t end_of_string(std::string_view text, std::size_t start, int depth) {
  const bool is_long = text::starts_with_any(text.substr(start), {R"(""")", "'''"});
  const std::string_view quote = text.substr(start, is_long ? 3 : 1);
  const bool is_formatted = has_fields(text, start);
  for (std::size_t at = start + quote.size(), next_quote = 0; at < text.size();) {
    // Docstrings are half of a typical source, so those skip from quote to quote and from escape to escape.
    if (is_long && !is_formatted) {
      if (next_quote < at) next_quote = std::min(text.find(quote.front(), at), text.size() - 1);
      at = std::min(next_quote, text.substr(0, next_quote).find('\\', at));
    }
    const char c = text[at++];
    if (c == quote.front() && text.substr(at - 1).starts_with(quote)) return at - 1 + quote.size();
    if (c == '\n' && !is_long) break;
    if (c == '\\' && !text.substr(at).starts_with('{')) ++at;
    // A field's code ends at its format, which is text again: f"{width:#x}".
    if (c == '{' && is_formatted)
      at = text.substr(at).starts_with('{') ? at + 1 : end_of_code(text, at, ":}", depth + 1);
  }
  return unclosed;
}

}  // namespace depscan::python
