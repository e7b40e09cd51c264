// What a scan did not check. Every format says it, so that exit code 0 never hides any.
#pragma once

#include "report/report.hpp"

namespace depscan::report {

struct Gap {
  std::string_view label;  // "unchecked", "skipped"
  std::string text;
};

// A few of each kind and a count of the rest, unless `all`.
std::vector<Gap> gaps_of(const Result& result, bool all);
// The same for what was assumed, each sentence with the targets that it covers.
std::vector<Gap> assumptions_of(const Result& result, bool all);

}  // namespace depscan::report
