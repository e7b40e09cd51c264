#pragma once

#include <span>

#include "depscan/result.hpp"

namespace depscan::report {

// The same finding in every target that has it.
struct SharedFinding {
  const Finding* finding;
  std::vector<const TargetReport*> targets;  // programs first
  std::vector<std::string> target_names;
  std::vector<const Finding*> members;
};

// What matters most comes first.
std::vector<SharedFinding> shared_findings(std::span<const TargetReport> targets);

// A note about a mere guess, which only --all shows.
inline bool is_idle_guess(const Finding& finding) {
  return finding.is_guess && finding.severity == Severity::note;
}

}  // namespace depscan::report
