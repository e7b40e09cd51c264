// Settings of the whole process that make a scan quicker. They are for the program, never for the library.
#pragma once

namespace depscan::os {

void tune_heap();

// For a thread that shares no open file with another. Opening files then takes no lock or count that the
// other threads want too.
void make_files_private_to_thread();

}  // namespace depscan::os
