#pragma once

#include <gtest/gtest.h>

#include "memory_files.hpp"

namespace depscan {

// The paths of what tests/build_samples.py made of one kind.
inline std::vector<std::string> samples(const std::string& kind) {
  std::vector<std::string> paths = DiskFiles().expand(SAMPLES, kind + "/*");
  EXPECT_FALSE(paths.empty()) << "no samples of " << kind << "; scripts/test builds them";
  return paths;
}

}  // namespace depscan
