// What each code and cause means, for `depscan explain`.
#pragma once

#include "depscan/result.hpp"

namespace depscan::report {

struct Advice {
  std::string_view meaning;
  std::string_view usual_causes;
  std::string_view next_step;
};

Advice advice_on(Code code);
Advice advice_on(Cause cause);

}  // namespace depscan::report
