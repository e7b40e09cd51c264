#pragma once

#include "report/shared_findings.hpp"
#include "report/words.hpp"

namespace depscan::report {

// One labelled line under a finding's message.
struct Detail {
  std::string_view label;  // empty when it continues the one before
  std::string text;
  bool is_command = false;
};

// `of_many`: say which targets it affects.
std::vector<Detail> details_of(const SharedFinding& shared, bool of_many, const Options& options);

}  // namespace depscan::report
