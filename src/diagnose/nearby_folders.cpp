#include "diagnose/nearby_folders.hpp"

#include "base/containers.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "knowledge/nvidia.hpp"
#include "runtimes/environments.hpp"
#include "runtimes/program_search.hpp"

namespace depscan {
namespace {

// Breadth first, so that a limit cuts off the deepest folders.
std::vector<std::string> subfolders(const FileSystem& files, const std::string& top, int depth,
                                    std::size_t most) {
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

// cuda-10.0/lib64 suggests cuda-9.2/lib64.
void add_other_versions(const Scenario& scenario, const std::string& folder,
                        std::vector<std::string>& folders) {
  const std::string installation = paths::parent(folder);
  const std::string_view name = paths::file_name(installation);
  if (name.find_first_of("0123456789") == std::string_view::npos ||
      scenario.files().is_top_of_archive(installation))
    return;
  for (const FolderItem& item : scenario.files().list(paths::parent(installation)))
    if (item.kind != ItemKind::file && without_numbers(item.name) == without_numbers(name) &&
        !without_numbers(name).empty())
      folders.push_back(
          paths::join(paths::join(paths::parent(installation), item.name), paths::file_name(folder)));
}

void add_neighbourhood(const Scenario& scenario, const std::string& folder,
                       std::vector<std::string>& folders) {
  constexpr std::size_t most_each = 200;
  if (is_common_ground(scenario.system, folder) || !scenario.files().find(folder).is_folder()) return;
  append(folders, subfolders(scenario.files(), folder, 2, most_each));
  if (!scenario.files().is_top_of_archive(folder) &&
      !is_common_ground(scenario.system, paths::parent(folder)))
    append(folders, subfolders(scenario.files(), paths::parent(folder), 1, most_each));
  add_other_versions(scenario, folder, folders);
}

template <class Patterns>
std::vector<std::string> expand_each(const FileSystem& files, const std::string& folder,
                                     const Patterns& patterns) {
  std::vector<std::string> matches;
  for (const std::string_view pattern : patterns) append(matches, files.expand(folder, pattern));
  return matches;
}

void add_installations(const Scenario& scenario, const std::string& importer_folder,
                       std::vector<std::string>& folders) {
  const FileSystem& files = scenario.files();
  std::vector<std::string> prefixes;
  std::vector<std::string> sites = site_folders_for(scenario.system, scenario.target);
  if (sites.empty()) sites = site_folders_for(scenario.system, importer_folder + "/");
  if (std::string prefix = conda_prefix_of(files, scenario.target); !prefix.empty())
    prefixes.push_back(std::move(prefix));
  for (const Variable& variable : scenario.system.machine.environment) {
    if (!text::matches_any_pattern(knowledge::prefix_variables, variable.name)) continue;
    if (const std::optional<std::string> prefix = scenario.system.locate(SimulatedPath(variable.value)))
      prefixes.push_back(*prefix);
  }
  for (const std::string& prefix : prefixes) {
    append(folders, expand_each(files, prefix, knowledge::folders_in_prefix));
    append(sites, expand_each(files, prefix, knowledge::site_packages_in_prefix));
  }
  for (const std::string& site : sites)
    append(folders, expand_each(files, site, knowledge::folders_in_site_packages));

  const knowledge::NvidiaOnSystem* nvidia = row_for(scenario, knowledge::nvidia_systems);
  if (const auto top = nvidia ? scenario.system.locate(SimulatedPath(nvidia->system_root)) : std::nullopt)
    append(folders, expand_each(files, *top, nvidia->toolkit_folders));
}

// A target may lie outside the machine's files, among libraries that the machine will not have.
bool belongs_to_another_machine(const Machine& machine, const std::string& folder) {
  if (machine.foreign_folders.empty() || std::ranges::any_of(machine.mounts, [&](const Mount& mount) {
        return paths::is_within(folder, mount.folder);
      }))
    return false;
  return text::matches_any_pattern(machine.foreign_folders, text::lower(machine.files->real_path(folder)));
}

}  // namespace

std::vector<std::string> nearby_folders(const Scenario& scenario, const std::string& importer_folder,
                                        const std::vector<Place>& places) {
  constexpr std::size_t most_nearby = 2000;
  const FileSystem& files = scenario.files();
  std::vector<std::string> folders{importer_folder, paths::parent(scenario.target)};
  add_neighbourhood(scenario, importer_folder, folders);
  add_neighbourhood(scenario, paths::parent(scenario.target), folders);
  for (const Place& place : places) {
    if (folders.size() > most_nearby) break;
    if (place.source == Source::default_folder) {
      // /lib is often a link to /usr/lib, and one listing will do.
      if (const std::string folder = files.real_path(place.folder); !contains(folders, folder))
        append(folders, subfolders(files, folder, 1, 200));
    } else if (place.source != Source::cache && !place.folder.empty()) {
      add_neighbourhood(scenario, files.real_path(place.folder), folders);
    }
  }
  if (scenario.package->kind == PackageKind::wheel)
    append(folders, subfolders(files, scenario.package->site_packages, 6, most_nearby));
  if (scenario.package->kind != PackageKind::none)
    append(folders, subfolders(files, scenario.package->folder, 6, most_nearby));
  add_installations(scenario, importer_folder, folders);
  std::erase_if(folders, [&](const std::string& folder) {
    return belongs_to_another_machine(scenario.system.machine, folder);
  });
  return folders;
}

std::vector<std::string> look_in_folders(const Scenario& scenario) {
  std::vector<std::string> folders;
  for (const std::string& top : scenario.settings.look_in)
    append(folders, subfolders(scenario.files(), top, 10, 20'000));
  return folders;
}

}  // namespace depscan
