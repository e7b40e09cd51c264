#include "base/symbol_versions.hpp"

#include "base/containers.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace depscan {
namespace {

Version number_of(std::string_view version) {
  return Version::find_in(version.substr(series_of(version).size()));
}

}  // namespace

std::string_view series_of(std::string_view version) {
  for (std::size_t at = 1; at < version.size(); ++at)
    if (version[at - 1] == '_' && text::is_digit(version[at]))
      return version.starts_with("GLIBC_ABI_") ? version : version.substr(0, at);
  return version;
}

bool reaches(std::span<const std::string_view> newest_versions, std::string_view version) {
  const std::string_view* newest = first_where(
      newest_versions, [&](std::string_view own) { return series_of(own) == series_of(version); });
  return newest ? number_of(version) <= number_of(*newest) : !version.starts_with("GLIBC_ABI_");
}

}  // namespace depscan
