// Where a library might be, off the search path. The walks are bounded by depth and by a count of folders,
// not by a clock, so that the same disk always gives the same report.
#pragma once

#include "runtimes/runtimes.hpp"

namespace depscan {

// Most likely first. None is one of this computer's own library folders, unless this is the machine.
std::vector<std::string> nearby_folders(const Scenario& scenario, const std::string& importer_folder,
                                        const std::vector<Place>& places);

// The folders given with --look-in, and their subfolders.
std::vector<std::string> look_in_folders(const Scenario& scenario);

}  // namespace depscan
