#include "os/tuning.hpp"

namespace depscan::os {

// Windows has none of these.
void tune_heap() {}
void move_to_another_processor(std::thread& /*thread*/) {}
void make_files_private_to_thread() {}

}  // namespace depscan::os
