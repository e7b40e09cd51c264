#include "binary/contents.hpp"

#include "base/containers.hpp"
#include "base/text.hpp"
#include "fs/read_error.hpp"

namespace depscan {
namespace {

constexpr std::size_t longest_name = 100;
constexpr std::size_t most_names = 200;

bool is_name_character(char c) {
  return text::is_word_character(c) || c == '.' || c == '-' || c == '+';
}

// The whole string around `dot`, if it consists of a file name's characters. `step` is 2 for UTF-16.
std::string name_around(std::string_view data, std::size_t dot, std::size_t step) {
  const auto belongs = [&](std::size_t at) {
    return at + step <= data.size() && is_name_character(data[at]) && (step == 1 || data[at + 1] == 0);
  };
  std::size_t start = dot;
  while (start >= step && dot - start < longest_name * step && belongs(start - step)) start -= step;
  std::string name;
  std::size_t end = start;
  for (; name.size() < longest_name && belongs(end); end += step) name += data[end];
  const bool whole = (start < step || data[start - step] == 0) && end < data.size() && data[end] == 0;
  return whole ? name : std::string();
}

const LibraryStrings& library_strings_of(const Binary& binary) {
  return std::visit([](const auto& own) -> const LibraryStrings& { return own.library_strings; }, binary.own);
}

void collect_names(std::string_view data, const LibraryStrings& style, std::vector<std::string>& names) {
  for (std::size_t dot = data.find('.');
       dot != std::string_view::npos && dot + 2 < data.size() && names.size() < most_names;
       dot = data.find('.', dot + 1)) {
    const std::size_t step = style.also_utf16 && data[dot + 1] == 0 ? 2 : 1;
    if (style.letters_after_dot.find(data[dot + step]) == std::string_view::npos) continue;
    const std::string name = name_around(data, dot, step);
    if (text::matches_any_pattern(style.patterns, text::lower(name))) add_once(names, name);
  }
}

void collect_paths(std::string_view data, std::vector<std::string>& paths) {
  const auto belongs = [](char c) { return is_name_character(c) || c == '/'; };
  const auto is_end = [&](std::size_t at) { return at >= data.size() || data[at] == 0; };
  for (std::size_t end = data.find("/lib"); end < data.size() && paths.size() < most_names;
       end = data.find("/lib", end)) {
    std::size_t start = end;
    while (start > 0 && belongs(data[start - 1])) --start;
    while (end < data.size() && belongs(data[end])) ++end;
    if (data[start] == '/' && is_end(start - 1) && is_end(end) && end - start <= longest_name)
      add_once(paths, std::string(data.substr(start, end - start)));
  }
}

}  // namespace

std::vector<Section> sections(const Binary& binary, const ByteView& file) {
  return or_empty(
      [&] { return std::visit([&](const auto& own) { return own.sections_in(file); }, binary.own); });
}

std::vector<ByteView> constant_data(const Binary& binary, const ByteView& file) {
  constexpr std::uint64_t window = 2 << 20;
  const std::vector<Section> all = sections(binary, file);
  const Section* constants = first_where(all, [&](const Section& section) {
    return text::matches_any_pattern(library_strings_of(binary).sections, section.name);
  });
  if (!constants) return {};
  const ByteView& data = constants->content;
  if (data.size() <= 2 * window) return {data};
  return {data.part(0, window, "constants"), data.from(data.size() - window, "constants")};
}

const std::vector<std::string>& section_names(const Binary& binary) {
  return binary.section_names.get([&] {
    std::vector<std::string> names;
    for (const Section& section : sections(binary, binary.bytes.view)) names.emplace_back(section.name);
    return names;
  });
}

const std::vector<std::string>& library_names_in_strings(const Binary& binary) {
  return binary.library_names.get([&] {
    std::vector<std::string> names;
    for (const ByteView& data : constant_data(binary, binary.bytes.view))
      collect_names(data.text(), library_strings_of(binary), names);
    return names;
  });
}

const std::vector<std::string>& library_paths_in_strings(const Binary& binary) {
  return binary.library_paths.get([&] {
    std::vector<std::string> paths;
    if (is_program(binary))
      for (const ByteView& data : constant_data(binary, binary.bytes.view)) collect_paths(data.text(), paths);
    return paths;
  });
}

const ManagedFacts& managed_facts(const Binary& binary) {
  return binary.managed_facts.get([&] {
    if (!is_dotnet_assembly(binary) || binary.bytes.view.empty()) return ManagedFacts();
    try {
      return pe::read_metadata(binary.bytes.view);
    } catch (const ReadError&) {
      return ManagedFacts{.damaged = true};
    }
  });
}

std::optional<ByteView> find_in_data(const Binary& binary, const ByteView& file, std::string_view marker,
                                     std::size_t before) {
  for (const Section& section : sections(binary, file)) {
    if (!text::starts_with_any(section.name, {".data", "__data", "__const"}) &&
        !text::matches_any_pattern(library_strings_of(binary).sections, section.name))
      continue;
    const std::string_view data = section.content.text();
    const std::size_t at = text::find(data, marker);
    if (at < data.size() && at >= before) return section.content.from(at - before, "data");
  }
  return std::nullopt;
}

}  // namespace depscan
