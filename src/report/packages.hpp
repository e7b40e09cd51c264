// The distribution's packages that the findings ask for.
#pragma once

#include <span>

#include "report/report.hpp"

namespace depscan::report {

bool is_mended_by_packages(const Finding& finding);
// One command for all of them; empty when there are none.
std::string command_to_install(std::span<const TargetReport> targets);

}  // namespace depscan::report
