// Which CUDA release a file is for, where its own name does not settle that.
#pragma once

#include "diagnose/cuda_releases.hpp"
#include "diagnose/inquiry.hpp"

namespace depscan {

// By its name, and the toolkit's files beside it.
std::optional<CudaReleases> cuda_release_in_folder(const System& system, const Copy& copy);

// The release of a copy that would load, and is for another release than the process.
std::optional<CudaReleases> other_cuda_release_of(const Inquiry& inquiry, const Copy& copy);

}  // namespace depscan
