#include "diagnose/surroundings.hpp"

#include <unordered_set>

#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "diagnose/library_name.hpp"
#include "diagnose/nearby_folders.hpp"
#include "knowledge/nvidia.hpp"
#include "runtimes/cuda_stubs.hpp"

namespace depscan {
namespace {

// No copy of the driver's library works on a running machine whose kernel lacks the driver.
bool is_driver_without_module(const Scenario& scenario, const std::string& name) {
  const System& system = scenario.system;
  const knowledge::NvidiaOnSystem* nvidia = row_for(scenario, knowledge::nvidia_systems);
  return nvidia && name == nvidia->cuda_driver && !nvidia->kernel_module_report.empty() &&
         system.machine.link_root.empty() && !system.read_text(SimulatedPath(nvidia->kernel_module_report));
}

// Listing these would take longer than all the rest of a scan.
void drop_folders_of_system(const FileSystem& files, std::vector<Place>& places) {
  std::vector<FileId> of_system;
  for (const Place& place : places)
    if (place.source == Source::default_folder) of_system.push_back(files.find(place.folder).id);
  std::erase_if(places, [&](const Place& place) { return contains(of_system, files.find(place.folder).id); });
}

}  // namespace

std::string_view Copy::name() const {
  return paths::file_name(path);
}

const Surroundings::Area& Surroundings::area_of(const std::string& name, ModuleId importer,
                                                Phase phase) const {
  if (importer == no_module) importer = process_.graph().target;
  std::vector<Place> places = process_.places(importer, phase);
  if (is_driver_without_module(scenario_, name)) drop_folders_of_system(scenario_.files(), places);
  const std::string home = paths::parent(process_.graph()[importer].path);
  std::string key = home;
  for (const Place& place : places)
    key += text::format("\n{} {}", place.folder, static_cast<int>(place.ignored));
  return areas_.get(key, [&] {
    const Regions nearby = nearby_regions(scenario_, home, places);
    // Of two mentions of one folder, the one that is searched counts.
    std::stable_partition(places.begin(), places.end(), std::mem_fn(&Place::is_searched));
    Area area;
    for (Place& place : places) area.push_back({&region_of(scenario_, place.folder), std::move(place)});
    for (const Region* region : nearby) area.push_back({region});
    return area;
  });
}

Surroundings::Area Surroundings::look_in_area() const {
  Area area;
  for (const Region* region : look_in_regions(scenario_)) area.push_back({region});
  return area;
}

void Surroundings::collect(const Area& area, const std::string& name, std::vector<Copy>& found) const {
  constexpr std::size_t most_copies = 64;
  const FileSystem& files = scenario_.files();
  const std::string file = scenario_.platform().file_name_for(name);
  std::unordered_map<FileId, std::string_view, FileIdHash> first_spellings;
  for (const auto& [region, place] : area) {
    for (const auto& [path, folder, folder_id] : region->relatives_of(files, file)) {
      if (found.size() == most_copies) return;
      if (first_spellings.try_emplace(folder_id, folder).first->second != folder) continue;
      const Entry entry = files.find(path);
      const Binary* binary = scenario_.system.binary_of(entry);
      if (!binary || !process_.could_load(*binary) || is_program(*binary) ||
          stub_sign_of(*binary, files, entry))
        continue;
      // Skip the linker's libfoo.so where libfoo.so.1 lies beside it.
      const std::string_view member = paths::file_name(path);
      const std::string_view soname = own_name(*binary);
      if (member != name && (member.ends_with(".so") || member.ends_with(".dylib")) && member != soname &&
          files.has_file(folder, soname))
        continue;
      if (std::ranges::find(found, path, &Copy::path) != found.end()) continue;
      found.push_back({path, binary, place});
      found.back().place.folder = folder;
    }
  }
}

std::vector<Copy> Surroundings::relatives(const std::string& name, ModuleId importer, Phase phase) const {
  std::vector<Copy> found;
  collect(area_of(name, importer, phase), name, found);
  collect(look_in_area(), name, found);
  return found;
}

std::vector<Copy> Surroundings::keep_exact(std::vector<Copy> relatives, const std::string& name) const {
  std::unordered_set<const Binary*> seen;
  const std::string file = scenario_.platform().file_name_for(name);
  std::erase_if(relatives, [&](const Copy& copy) {
    return !scenario_.platform().same_name(copy.name(), file) || !seen.insert(copy.binary).second;
  });
  return relatives;
}

std::vector<Copy> Surroundings::copies(const std::string& name, ModuleId importer, Phase phase) const {
  return keep_exact(relatives(name, importer, phase), name);
}

std::vector<Copy> Surroundings::copies_in_look_in(const std::string& name) const {
  std::vector<Copy> found;
  collect(look_in_area(), name, found);
  return keep_exact(std::move(found), name);
}

std::string Surroundings::copy_for_other_processor(const std::string& name, ModuleId importer,
                                                   Phase phase) const {
  const std::string file = scenario_.platform().file_name_for(name);
  for (const Part& part : area_of(name, importer, phase))
    for (const Region::Library& each : part.region->relatives_of(scenario_.files(), file))
      if (const Binary* binary = scenario_.platform().same_name(paths::file_name(each.path), file)
                                     ? scenario_.system.binary_at(each.path)
                                     : nullptr;
          binary && binary->format() == scenario_.binary->format() &&
          binary->architecture != process_.graph().architecture)
        return each.path;
  return {};
}

bool Surroundings::look_in_holds(const std::string& name) const {
  const auto holds_it = [&](const std::string& folder) {
    return std::ranges::binary_search(scenario_.files().list(folder), name, {}, &FolderItem::name);
  };
  return std::ranges::any_of(look_in_regions(scenario_), [&](const Region* region) {
    return std::ranges::any_of(region->folders(), holds_it);
  });
}

std::string Surroundings::describe_version(const std::string& path, const Binary& binary) const {
  if (const Version stated = file_version(binary); !stated.empty()) return "version " + stated.text();
  const std::string name(paths::file_name(scenario_.files().real_path(path)));
  const Version version = parse_library_name(name).version;
  // The name may have zeros that a number would lose: libcuda.so.575.57.08.
  const std::string_view ending = std::string_view(name).substr(std::min(name.size(), name.rfind(".so.")));
  if (text::matches_any_pattern(".so.#.# .so.#.#.#", ending) && Version::find_in(ending) == version)
    return text::format("version {}", ending.substr(4));
  return version.empty() ? "" : "version " + version.text();
}

}  // namespace depscan
