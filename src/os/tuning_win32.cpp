#include "os/tuning.hpp"

namespace depscan::os {

// Windows has neither setting.
void tune_heap() {}
void make_files_private_to_thread() {}

}  // namespace depscan::os
