#include "knowledge/hashed_names.hpp"

#include "base/text.hpp"

namespace depscan::knowledge {

std::string original_name(std::string_view file_name) {
  std::string name = text::lower(file_name);
  // A wheel that is repaired twice has two.
  for (std::size_t dash = name.find('-'); dash != std::string::npos;) {
    const std::size_t end = name.find_first_not_of("0123456789abcdef", dash + 1);
    const bool is_hash = end != std::string::npos && (name[end] == '.' || name[end] == '-') &&
                         end - dash - 1 == (name.ends_with(".dll") ? 32 : 8);
    if (is_hash) name.erase(dash, end - dash);
    dash = name.find('-', is_hash ? dash : dash + 1);
  }
  return name;
}

}  // namespace depscan::knowledge
