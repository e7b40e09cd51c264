#pragma once

#include "depscan/scan.hpp"
#include "scan/context.hpp"

namespace depscan {

// `scan` from any machine. A program that is about to exit can keep the context, and spare itself the
// unmapping.
Result scan_with(const Context& context, const Observation* observation = nullptr);

}  // namespace depscan
