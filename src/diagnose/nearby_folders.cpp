#include "diagnose/nearby_folders.hpp"

#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "knowledge/nvidia.hpp"
#include "runtimes/environments.hpp"
#include "runtimes/hosts/program_search.hpp"

namespace depscan {
namespace {

using Folders = std::vector<std::string>;

struct KnownRegions {
  BusyOnceMap<std::string, std::unique_ptr<const Region>> by_key;
};

// The key has all that the folders depend on, besides the machine.
const Region& region_for(const Scenario& scenario, const std::string& key,
                         const std::function<Folders()>& folders) {
  return *scenario.system.workspace->caches.get<KnownRegions>().by_key.get(
      text::format("{}\n{}\n{}", key, scenario.files().overlay(), scenario.platform().conventions.name),
      [&] { return std::make_unique<const Region>(folders()); });
}

// Breadth first, so that a limit cuts off the deepest folders.
Folders subfolders(const FileSystem& files, const std::string& top, int depth, std::size_t most) {
  std::vector<std::string> found{top};
  for (std::size_t level_start = 0; depth-- > 0;) {
    const std::size_t level_end = found.size();
    for (std::size_t index = level_start; index < level_end && found.size() < most; ++index) {
      for (const FolderItem& item : files.list(found[index]))
        if (item.kind == ItemKind::folder && found.size() < most &&
            !text::matches_any_pattern("__pycache__ .git include share", item.name))
          found.push_back(paths::join(found[index], item.name));
    }
    level_start = level_end;
  }
  return found;
}

std::string without_numbers(std::string_view name) {
  return text::lower(name.substr(0, name.find_first_of("0123456789")));
}

template <class Patterns>
std::vector<std::string> expand_each(const FileSystem& files, const std::string& folder,
                                     const Patterns& patterns) {
  std::vector<std::string> matches;
  for (const std::string_view pattern : patterns) append(matches, files.expand(folder, pattern));
  return matches;
}

// With --root or --on, a target in this computer's /usr/lib lies among libraries that the machine lacks.
bool belongs_to_another_machine(const Machine& machine, const std::string& folder) {
  if (machine.foreign_folders.empty() || std::ranges::any_of(machine.mounts, [&](const Mount& mount) {
        return paths::is_within(folder, mount.folder);
      }))
    return false;
  return text::matches_any_pattern(machine.foreign_folders, text::lower(machine.files->real_path(folder)));
}

class Neighbourhood {
 public:
  explicit Neighbourhood(const Scenario& scenario) : scenario_(scenario), files_(scenario.files()) {}

  std::size_t folder_count() const { return folder_count_; }

  // Idle threads list the new folders first: that is most of the work, and the file system keeps the lists.
  Regions take() && {
    const unsigned jobs = scenario_.system.workspace->jobs;
    std::vector<const std::string*> folders;
    for (const Region* region : has_idle_threads(jobs) ? fresh_ : Regions())
      for (const std::string& folder : region->folders()) folders.push_back(&folder);
    parallel_for(folders.size(), jobs, [&](std::size_t index) { files_.list(*folders[index]); });
    return std::move(regions_);
  }

  void add_below(const std::string& top, int depth, std::size_t most) {
    add(text::format("below {} {} {}", top, depth, most),
        [&] { return subfolders(files_, top, depth, most); });
  }

  void add_around(const std::string& folder) {
    constexpr std::size_t most_each = 200;
    if (is_common_ground(scenario_.system, folder) || !files_.find(folder).is_folder()) return;
    add_below(folder, 2, most_each);
    if (scenario_.settings.keeps_to_own_folders) return;
    if (!files_.is_top_of_archive(folder) && !is_common_ground(scenario_.system, paths::parent(folder)))
      add_below(paths::parent(folder), 1, most_each);
    add_other_versions(folder);
  }

  void add_installations(const std::string& importer_folder) {
    const System& system = scenario_.system;
    Folders sites = site_folders_for(system, scenario_.target);
    if (sites.empty()) sites = site_folders_for(system, importer_folder + "/");
    for (const std::string& prefix : prefixes()) {
      add("prefix " + prefix, [&] { return expand_each(files_, prefix, knowledge::folders_in_prefix); });
      append(sites, expand_each(files_, prefix, knowledge::site_packages_in_prefix));
    }
    for (const std::string& site : sites)
      add("site " + site, [&] { return expand_each(files_, site, knowledge::folders_in_site_packages); });
    const knowledge::NvidiaOnSystem* nvidia = row_for(scenario_, knowledge::nvidia_systems);
    if (const auto top = nvidia ? system.locate(SimulatedPath(nvidia->system_root)) : std::nullopt)
      add("toolkits " + *top, [&] { return expand_each(files_, *top, nvidia->toolkit_folders); });
  }

 private:
  void add(const std::string& key, const std::function<Folders()>& find) {
    bool is_fresh = false;
    const Region* region = &region_for(scenario_, key, [&] {
      is_fresh = true;
      Folders folders = find();
      std::erase_if(folders, [&](const std::string& folder) {
        return belongs_to_another_machine(scenario_.system.machine, folder);
      });
      return folders;
    });
    if (contains(regions_, region)) return;
    regions_.push_back(region);
    if (is_fresh) fresh_.push_back(region);
    folder_count_ += region->folders().size();
  }

  // cuda-10.0/lib64 suggests cuda-9.2/lib64.
  void add_other_versions(const std::string& folder) {
    const std::string installation = paths::parent(folder);
    const std::string_view name = paths::file_name(installation);
    const std::string stem = without_numbers(name);
    if (stem.empty() || name.find_first_of("0123456789") == std::string_view::npos ||
        files_.is_top_of_archive(installation))
      return;
    const std::string above = paths::parent(installation);
    add(text::format("versions {}/{}/{}", above, stem, paths::file_name(folder)), [&] {
      Folders folders;
      for (const FolderItem& item : files_.list(above))
        if (item.kind != ItemKind::file && without_numbers(item.name) == stem)
          folders.push_back(paths::join(paths::join(above, item.name), paths::file_name(folder)));
      return folders;
    });
  }

  Folders prefixes() const {
    Folders all;
    if (std::string prefix = conda_prefix_of(files_, scenario_.target); !prefix.empty())
      all.push_back(std::move(prefix));
    for (const Variable& variable : scenario_.system.machine.environment) {
      if (!text::matches_any_pattern(knowledge::prefix_variables, variable.name)) continue;
      if (const std::optional<std::string> prefix = scenario_.system.locate(SimulatedPath(variable.value)))
        all.push_back(*prefix);
    }
    return all;
  }

  const Scenario& scenario_;
  const FileSystem& files_;
  Regions regions_;
  Regions fresh_;  // that no earlier target had
  std::size_t folder_count_ = 0;
};

}  // namespace

const Region& region_of(const Scenario& scenario, const std::string& folder) {
  return region_for(scenario, "only " + folder, [&] { return Folders{folder}; });
}

Regions nearby_regions(const Scenario& scenario, const std::string& importer_folder,
                       const std::vector<Place>& places) {
  constexpr std::size_t most_nearby = 2000;
  const FileSystem& files = scenario.files();
  Neighbourhood nearby(scenario);
  const std::array homes{importer_folder, paths::parent(scenario.target)};
  for (const std::string& home : homes) nearby.add_below(home, 0, 1);
  for (const std::string& home : homes) nearby.add_around(home);
  for (const Place& place : places) {
    if (nearby.folder_count() > most_nearby) break;
    // /lib is often a link to /usr/lib, and one listing will do.
    if (place.source == Source::default_folder) {
      nearby.add_below(files.real_path(place.folder), 1, 200);
    } else if (place.source != Source::cache && !place.folder.empty()) {
      nearby.add_around(files.real_path(place.folder));
    }
  }
  const Package& package = *scenario.package;
  if (package.kind == PackageKind::wheel) nearby.add_below(package.site_packages, 6, most_nearby);
  if (package.kind != PackageKind::none) nearby.add_below(package.folder, 6, most_nearby);
  nearby.add_installations(importer_folder);
  return std::move(nearby).take();
}

Regions look_in_regions(const Scenario& scenario) {
  Regions regions;
  for (const std::string& top : scenario.settings.look_in)
    regions.push_back(&region_for(scenario, "look in " + top,
                                  [&] { return subfolders(scenario.files(), top, 10, 20'000); }));
  return regions;
}

}  // namespace depscan
