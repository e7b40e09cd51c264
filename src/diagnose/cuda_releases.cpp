#include "diagnose/cuda_releases.hpp"

#include "base/containers.hpp"
#include "base/text.hpp"
#include "diagnose/library_name.hpp"
#include "knowledge/hashed_names.hpp"
#include "knowledge/nvidia.hpp"

namespace depscan {

std::string CudaReleases::text() const {
  constexpr std::uint32_t end_of_series = 99;
  const bool open_ended = last[1] == end_of_series;
  const std::string from = (open_ended && first[1] == 0 ? first.first(1) : first).text();
  const std::string to = (open_ended ? last.first(1) : last).text();
  if (from == to) return "CUDA " + from;
  return "CUDA " + from + " to " + (open_ended ? to + ".x" : to);
}

std::optional<CudaReleases> cuda_releases_of(std::string_view file_name) {
  if (!text::starts_with_any(text::lower(file_name.substr(0, 5)), {"libcu", "libn", "cu", "np", "nv"}))
    return std::nullopt;
  const LibraryName name = parse_library_name(knowledge::original_name(file_name));
  std::string_view stem = name.family;
  if (stem.starts_with("lib")) stem.remove_prefix(3);
  if (stem.ends_with("64")) stem.remove_suffix(2);
  // Windows writes 9.0 as 90 and 10.1 as 101.
  const Version version =
      name.version[0] >= 70 ? Version{name.version[0] / 10, name.version[0] % 10} : name.version;
  const auto* row = first_where(knowledge::cuda_numbers, [&](const knowledge::CudaNumber& candidate) {
    return text::matches_any_pattern(candidate.libraries, stem) &&
           text::matches_any_pattern(candidate.numbers, version.text());
  });
  if (!row) return std::nullopt;
  return CudaReleases{Version::find_in(row->first), Version::find_in(row->last)};
}

std::optional<CudaReleases> cuda_releases_of_all(const std::vector<std::string>& file_names) {
  std::optional<CudaReleases> all;
  for (const std::string& name : file_names) {
    const std::optional<CudaReleases> own = cuda_releases_of(name);
    if (!own) continue;
    const CudaReleases both =
        all ? CudaReleases{std::max(all->first, own->first), std::min(all->last, own->last)} : *own;
    if (both.first <= both.last) all = both;
  }
  return all;
}

}  // namespace depscan
