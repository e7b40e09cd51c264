#pragma once

#include "report/report.hpp"

namespace depscan::report {

// One module's need of the name that was asked about.
struct Reason {
  std::vector<std::string> chain;  // the shortest, down to the importer
  const Need* need = nullptr;
};

// "RUNPATH", "not there".
std::string_view describe_place(const Attempt& attempt);
std::string_view describe_outcome(const Attempt& attempt);

// At most `most` of them, the shortest chains first. `name` may be a glob.
std::vector<Reason> reasons_for(const TargetReport& target, const std::string& name,
                                std::size_t most = SIZE_MAX);

}  // namespace depscan::report
