#pragma once

#include <optional>

#include "base/version.hpp"

namespace depscan {

// A span of CUDA releases. A file's number is often not its toolkit's, so one name may allow several.
struct CudaReleases {
  Version first;
  Version last;

  bool overlaps(const CudaReleases& other) const { return first <= other.last && other.first <= last; }
  // "CUDA 9.0", "CUDA 12", "CUDA 10.1 to 11".
  std::string text() const;
};

// Nothing for a name that is no toolkit library's.
std::optional<CudaReleases> cuda_releases_of(std::string_view file_name);

// What all the toolkit libraries among the names allow. A name that fits none of the earlier ones is left
// out.
std::optional<CudaReleases> cuda_releases_of_all(const std::vector<std::string>& file_names);

}  // namespace depscan
