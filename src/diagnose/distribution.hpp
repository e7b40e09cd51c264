// The packages of a Linux machine's distribution that would bring what is missing.
#pragma once

#include "diagnose/inquiry.hpp"

namespace depscan {

// Empty when the distribution is not known to have one. A machine that does not say what it is, is taken for
// Debian, or for Alpine under musl.
std::string package_for(const Inquiry& inquiry, const Fault& fault);

// Adds the command that installs those for the faults, if there are any.
void offer_packages(const Inquiry& inquiry, std::span<const Fault> faults, Draft& draft);

}  // namespace depscan
