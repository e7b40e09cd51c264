#include "loader/linux/tokens.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace depscan {
namespace {

// The length of "$NAME" or "${NAME}" at the start of the text, or zero.
std::size_t token_length(std::string_view text, std::string_view name) {
  if (text.starts_with("${") && text.substr(2).starts_with(name) &&
      text.substr(2 + name.size()).starts_with('}'))
    return name.size() + 3;
  if (!text.starts_with('$') || !text.substr(1).starts_with(name)) return 0;
  const std::size_t end = name.size() + 1;
  return end < text.size() && text::is_word_character(text[end]) ? 0 : end;
}

}  // namespace

std::optional<std::string> expand_path(const System& system, std::string_view entry, const Tokens& tokens) {
  constexpr std::size_t longest_path = 4096;
  // The origin may lie outside the root, so a path that starts with it is one that depscan can open already.
  const std::size_t leading = token_length(entry, "ORIGIN");
  std::string path = leading > 0 ? tokens.origin : "";
  for (entry.remove_prefix(leading); !entry.empty() && path.size() < longest_path;) {
    std::size_t length = 0;
    if ((length = token_length(entry, "ORIGIN")) > 0) {
      path += system.spell(tokens.origin).text();
    } else if ((length = token_length(entry, "LIB")) > 0) {
      path += tokens.lib;
    } else if ((length = token_length(entry, "PLATFORM")) > 0) {
      path += tokens.platform;
    } else {
      length = std::min({entry.find('$', 1), entry.size(), longest_path - path.size()});
      path += entry.substr(0, length);
    }
    entry.remove_prefix(length);
  }
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return leading > 0 ? path : system.locate(SimulatedPath(path));
}

}  // namespace depscan
