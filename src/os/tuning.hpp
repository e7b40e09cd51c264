// Settings of the whole process that make a scan quicker. They are for the program, never for the library.
#pragma once

#include <thread>

namespace depscan::os {

void tune_heap();

// A new thread may be queued behind its creator for milliseconds, which is all of a small scan.
void move_to_another_processor(std::thread& thread);

}  // namespace depscan::os
