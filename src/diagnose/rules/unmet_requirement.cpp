// A package's own record asks for another version or build of a package than is installed.
#include <set>

#include "diagnose/installed_packages.hpp"
#include "diagnose/rules/rules.hpp"
#include "knowledge/package_set.hpp"
#include "runtimes/environments.hpp"

namespace depscan::rules {
namespace {

using PackageList = std::vector<const InstalledPackage*>;

const InstalledPackage* environments_owner_of(const Inquiry& inquiry, const std::string& path) {
  if (!package_location_of(path) && conda_prefix_of(inquiry.files, path).empty()) return nullptr;
  const InstalledPackage* owner = owner_of(inquiry.system, path);
  return owner && owner->manager != Manager::dpkg ? owner : nullptr;
}

struct UnmetInEnvironments {
  OnceMap<std::pair<Manager, std::string>, std::vector<Unmet>, PairHash> by_home;
};

const std::vector<Unmet>& all_unmet_in(const System& system, Manager manager, const std::string& home) {
  return system.workspace->caches.get<UnmetInEnvironments>().by_home.get(
      {manager, key_of_home(system, home)}, [&] {
        std::vector<Unmet> all;
        for (const InstalledPackage& package : database_at(system, manager, home).packages())
          append(all, unmet_of(system, package));
        return all;
      });
}

// A wheel's requirement is met by conda's package too, which is then known under two records.
bool is_among(const PackageList& packages, const InstalledPackage* package) {
  return package && std::ranges::any_of(packages, [&](const InstalledPackage* each) {
           return each == package ||
                  (each->version == package->version && letters_of(each->name) == letters_of(package->name));
         });
}

// The packages whose files should have had what the importer lacks, the likeliest first.
std::vector<PackageList> suppliers_for(const Inquiry& inquiry, const Fault& fault) {
  const auto owners = [&](const auto& paths) {
    PackageList found;
    for (const std::string& path : paths)
      if (const InstalledPackage* owner = environments_owner_of(inquiry, path)) add_once(found, owner);
    return found;
  };
  std::vector<std::string> suspects;
  std::vector<std::string> linked;
  if (fault.code == Code::missing_library)
    for (const Copy& copy : inquiry.relatives_of(fault)) suspects.push_back(copy.path);
  for (const ModuleId id : suspects_of(inquiry, fault)) {
    const LoadedModule& library = inquiry.graph[id];
    suspects.push_back(library.path);
    // The system's libssl.so.3 has stood in, since the environment has only libssl.so.1.1.
    for (const Copy& copy :
         library.system ? inquiry.surroundings.relatives(library.name, fault.importer, fault.pass.phase)
                        : std::vector<Copy>())
      suspects.push_back(copy.path);
  }
  if (is_unplaced_symbol(fault)) {
    for (const Need& need : inquiry.graph[fault.importer].needs)
      if (inquiry.graph[need.module].binary) linked.push_back(inquiry.graph[need.module].path);
    linked.push_back(inquiry.graph[inquiry.graph.main_module()].path);
  }
  return {owners(suspects), owners(linked)};
}

// Whether the package is named as if it had the library that is missing, or that the system's stands in for.
bool is_named_for(const Inquiry& inquiry, const Unmet& unmet, const Fault& fault) {
  const auto is_its_stand_in = [&](ModuleId id) {
    return inquiry.graph[id].system && names_alike(unmet.requirement->name, inquiry.graph[id].name);
  };
  return fault.code == Code::missing_library
             ? names_alike(unmet.requirement->name, fault.name)
             : std::ranges::any_of(suspects_of(inquiry, fault), is_its_stand_in);
}

std::vector<Unmet> nearest_unmet(const Inquiry& inquiry, const Fault& fault) {
  const InstalledPackage* owner = environments_owner_of(inquiry, inquiry.graph[fault.importer].path);
  if (!owner) return {};
  const std::vector<Unmet>& all = all_unmet_in(inquiry.system, owner->manager, owner->home);
  if (all.empty()) return {};
  const auto those = [&](const auto& is_chosen) {
    std::vector<Unmet> chosen;
    std::ranges::copy_if(all, std::back_inserter(chosen), is_chosen);
    return chosen;
  };
  const std::vector<PackageList> tiers = suppliers_for(inquiry, fault);
  for (const PackageList& suppliers : tiers) {
    // What the importer's package asks of the supplier, and then what the supplier asks of it.
    for (const std::vector<Unmet>& found :
         {those(
              [&](const Unmet& each) { return each.asker == owner && is_among(suppliers, each.installed); }),
          those(
              [&](const Unmet& each) { return each.installed == owner && is_among(suppliers, each.asker); })})
      if (!found.empty()) return found;
  }
  std::vector<Unmet> alike =
      those([&](const Unmet& each) { return each.asker == owner && is_named_for(inquiry, each, fault); });
  if (!alike.empty()) return alike;
  if (fault.code == Code::missing_library) {
    if (const auto absent = absent_dependency_for(inquiry.system, *owner, fault.name);
        absent && tiers.front().empty() && !knowledge::is_of_a_desktop(fault.name) &&
        inquiry.platform.origin_of(fault.name) == Platform::Origin::application)
      return {*absent};
  }
  // The system's libcrypto has stood in for that of openssl, whose name does not show it.
  for (const ModuleId id : suspects_of(inquiry, fault))
    if (const auto absent = absent_dependency_for(inquiry.system, *owner, inquiry.graph[id].name);
        absent && inquiry.graph[id].system && !is_part_of_glibc(inquiry.graph[id].name))
      return {*absent};
  // It depends on a metapackage, such as zlib, which asks for the supplier in turn.
  return those([&](const Unmet& each) {
    const bool is_dependency =
        std::ranges::count(owner->requirements, each.asker->name, &Requirement::name) > 0;
    const bool is_named = !each.installed && is_named_for(inquiry, each, fault);
    return is_named || (is_dependency && is_among(tiers.front(), each.installed));
  });
}

// An old libssh2 asks for an old OpenSSL. If others ask for a newer libssh2, that is the one to replace.
std::vector<Unmet> unmet_behind(const Inquiry& inquiry, const Fault& fault) {
  std::vector<Unmet> nearest = nearest_unmet(inquiry, fault);
  if (nearest.empty() || !nearest.front().installed) return nearest;
  const InstalledPackage& asker = *nearest.front().asker;
  for (const Unmet& each : all_unmet_in(inquiry.system, asker.manager, asker.home))
    if (each.installed == &asker && each.asker != nearest.front().installed) return {each};
  return nearest;
}

void describe_unmet(const Inquiry& inquiry, const Group& group, Draft& draft) {
  const std::vector<Unmet> unmet = unmet_behind(inquiry, group.first());
  draft.say("{}, so {} does not load", unmet.front().text(), inquiry.importer_name(group));
  draft.message_has_names = false;
  draft.topic = unmet.front().requirement->name;
  for (const ModuleId id : suspects_of(inquiry, group.first()))
    if (!inquiry.graph[id].system) draft.evidence.push_back(evidence_of(inquiry, id, ""));
  draft.remedies.push_back(install_remedy(inquiry.system, unmet));
  if (const InstalledPackage* installed = unmet.front().installed)
    draft.advise("keep {}, and install a {} that goes with it", installed->release(),
                 unmet.front().asker->name);
}

// The first file of the package that the process has loaded, or no_module.
ModuleId loaded_file_of(const Inquiry& inquiry, const InstalledPackage& package) {
  const LoadGraph& graph = inquiry.graph;
  std::map<std::string_view, std::vector<ModuleId>> loaded;
  for (ModuleId id = 0; id < graph.size(); ++id)
    if (graph[id].binary && graph[id].presence == Presence::mapped)
      loaded[paths::file_name(graph[id].path)].push_back(id);
  for (const std::string& path : files_of(inquiry.files, package))
    if (const std::vector<ModuleId>* namesakes = value_at(loaded, paths::file_name(path)))
      for (const ModuleId id : *namesakes)
        if (inquiry.files.find(path).id == graph[id].entry.id) return id;
  return no_module;
}

std::vector<Unmet> unmet_in_python(const Inquiry& inquiry) {
  std::vector<Unmet> all;
  std::vector<std::string> sites;
  for (const auto& [id, route] : inquiry.notes.routes)
    if (const std::optional<PackageLocation> location = package_location_of(inquiry.graph[id].path))
      add_once(sites, location->environment);
  std::vector<std::string> prefixes;
  for (const std::string& site : sites) {
    append(all, std::vector(all_unmet_in(inquiry.system, Manager::pip, site)));
    if (const std::string prefix = conda_prefix_of(inquiry.files, site); !prefix.empty())
      add_once(prefixes, prefix);
  }
  for (const std::string& prefix : prefixes)
    append(all, std::vector(all_unmet_in(inquiry.system, Manager::conda, prefix)));
  std::erase_if(all, [](const Unmet& each) { return !each.installed; });
  return all;
}

}  // namespace

std::optional<Explanation> unmet_requirement(const Inquiry& inquiry, const Fault& fault) {
  if ((fault.code != Code::missing_library && !lacks_exports(fault)) || is_absent_option(fault) ||
      inquiry.platform.origin_of(fault.name) == Platform::Origin::driver)
    return std::nullopt;
  const std::vector<Unmet> unmet = unmet_behind(inquiry, fault);
  if (unmet.empty()) return std::nullopt;
  return Explanation{unmet.front().installed ? Cause::other_version : Cause::not_installed, describe_unmet,
                     GroupKey{.product = unmet.front().requirement->name}};
}

// Compiled packages share structures that no symbol shows, as an extension for NumPy 1 does with NumPy 2.
std::vector<Case> unmet_among_imports(const Inquiry& inquiry) {
  std::vector<Case> cases;
  std::set<std::string> blamed;
  for (const Fault& fault : inquiry.scenario.python ? inquiry.graph.faults : std::vector<Fault>())
    if (fault.pass.importance == Importance::required && unmet_requirement(inquiry, fault))
      for (const Unmet& each : unmet_behind(inquiry, fault)) blamed.insert(each.requirement->name);
  for (const Unmet& unmet : inquiry.scenario.python ? unmet_in_python(inquiry) : std::vector<Unmet>()) {
    const ModuleId id =
        blamed.contains(unmet.requirement->name) ? no_module : loaded_file_of(inquiry, *unmet.asker);
    if (id == no_module) continue;
    // conda's recipe overrides what the package's own metadata asks, and a distribution's does too.
    const InstalledPackage* owner = owner_of(inquiry.system, inquiry.graph[id].path);
    if (owner != unmet.asker || loaded_file_of(inquiry, *unmet.installed) == no_module) continue;
    const auto words = [unmet](const Inquiry& asked, const Group& /*group*/, Draft& draft) {
      draft.say("{}; both are compiled, so the import may fail or crash", unmet.text());
      draft.topic = unmet.requirement->name;
      draft.remedies.push_back(install_remedy(asked.system, {unmet}));
    };
    Case& found = cases.emplace_back(
        case_of(inquiry.graph, Code::unmet_requirement, id, Cause::other_version, words, Impact::may_fail));
    found.fault.name = unmet.requirement->name;
    found.explanation.group = GroupKey{.product = unmet.requirement->name};
  }
  return cases;
}

}  // namespace depscan::rules
