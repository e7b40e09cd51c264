// Where a library might be, off the search path. The walks are bounded by depth and by a count of folders,
// not by a clock, so that the same disk always gives the same report.
#pragma once

#include "diagnose/region.hpp"
#include "runtimes/runtimes.hpp"

namespace depscan {

using Regions = std::vector<const Region*>;

// One folder by itself.
const Region& region_of(const Scenario& scenario, const std::string& folder);

// Most likely first. None has one of this computer's own library folders, unless this is the machine.
Regions nearby_regions(const Scenario& scenario, const std::string& importer_folder,
                       const std::vector<Place>& places);

// The folders given with --look-in, and their subfolders.
Regions look_in_regions(const Scenario& scenario);

}  // namespace depscan
