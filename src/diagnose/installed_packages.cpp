#include "diagnose/installed_packages.hpp"

#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "diagnose/library_name.hpp"
#include "knowledge/hashed_names.hpp"
#include "knowledge/package_managers.hpp"
#include "runtimes/environments.hpp"

namespace depscan {
namespace {

struct Replacements {
  OnceMap<const InstalledPackage*, const InstalledPackage*> by_package;
};

struct NeighbouringSites {
  OnceMap<std::pair<Manager, std::string>, std::vector<const PackageDatabase*>, PairHash> by_home;
};

// Where else Python finds packages, beside those of this site-packages or conda prefix.
const std::vector<const PackageDatabase*>& sites_beside(const System& system,
                                                        const InstalledPackage& package) {
  return system.workspace->caches.get<NeighbouringSites>().by_home.get(
      {package.manager, key_of_home(system, package.home)}, [&] {
        std::vector<const PackageDatabase*> all;
        for (const std::string& site : package.manager == Manager::pip
                                           ? sites_seen_with(system, package.home)
                                           : site_folders_in(system.files(), package.home))
          all.push_back(&database_at(system, Manager::pip, site));
        return all;
      });
}

// conda's history names the tool that made each change, and a dist-info names its installer.
knowledge::PackageManager tool_of(const FileSystem& files, const InstalledPackage& package) {
  using enum knowledge::PackageManager;
  if (package.manager == Manager::dpkg) return dpkg;
  if (package.manager == Manager::pip) {
    const std::string folder = package.lists.empty() ? "" : paths::parent(package.lists.front());
    return text::trim(files.read_text(paths::join(folder, "INSTALLER")).value_or("")) == "uv" ? uv : pip;
  }
  constexpr std::string_view mark = "# cmd: ";
  const std::string history = files.read_text(paths::join(package.home, "conda-meta/history")).value_or("");
  const std::size_t at = std::min(history.rfind(mark), history.size());
  const std::string_view line = std::string_view(history).substr(at, history.find('\n', at) - at);
  const std::string_view program = paths::last_part_of(line.substr(0, line.find(' ', mark.size())));
  if (text::has(program, "micromamba")) return micromamba;
  return text::has(program, "mamba") ? mamba : conda;
}

Remedy remedy_by(const System& system, const InstalledPackage& beside, std::string words,
                 action::Install::Mode mode, std::vector<std::string> names) {
  if (!system.platform->can_name(system.spell(beside.home))) words += ", with its environment activated";
  return {std::move(words), {package_action(system, beside, mode, std::move(names))}};
}

std::string wanted_by(const Requirement& requirement) {
  return text::join({requirement.name, requirement.versions,
                     requirement.build.empty() ? "" : "in a build " + requirement.build},
                    " ");
}

// Most of an environment's packages ask the same of libgcc and zlib.
struct CondaAnswers {
  OnceMap<std::pair<const InstalledPackage*, std::string>, bool, PairHash> by_question;
};

bool admits(const System& system, const InstalledPackage& asker, const Requirement& requirement,
            const InstalledPackage& installed) {
  switch (asker.manager) {
    case Manager::pip: return python_admits(requirement.versions, installed.version);
    case Manager::conda:
      return system.workspace->caches.get<CondaAnswers>().by_question.get(
          {&installed, requirement.versions + " " + requirement.build}, [&] {
            return conda_admits(requirement, installed.version,
                                installed.manager == Manager::conda ? installed.build : requirement.build);
          });
    case Manager::dpkg: break;
  }
  return true;
}

}  // namespace

std::string key_of_home(const System& system, const std::string& home) {
  std::string key = home;
  for (const char* name : {"PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE", "HOME", "APPDATA"})
    key.append("\n").append(system.variable(name));
  return key;
}

std::vector<RecordedFile> recorded_files(const System& system, const std::string& near, std::string_view name,
                                         Records records) {
  const auto in = [&](Manager manager, const std::string& home) {
    return database_at(system, manager, home).files_named(system.files(), name);
  };
  std::vector<RecordedFile> found;
  const std::string prefix = conda_prefix_of(system.files(), near);
  if (!prefix.empty()) found = in(Manager::conda, prefix);
  std::erase_if(found, [&](const RecordedFile& file) {
    return package_location_of(file.path) && replacement_of(system, *file.package);
  });
  for (const std::string& site : site_folders_for(system, near)) append(found, in(Manager::pip, site));
  const std::optional<std::string> root = system.locate(SimulatedPath("/"));
  if (found.empty() && records == Records::all && root &&
      system.files().has_folder(*root, "var/lib/dpkg/info"))
    found = in(Manager::dpkg, *root);
  return found;
}

std::vector<const InstalledPackage*> owners_of(const System& system, const std::string& path) {
  const FileSystem& files = system.files();
  const bool may_be_dpkgs =
      text::starts_with_any(system.spell(path).text(), {"/usr/", "/lib", "/bin/", "/sbin/", "/opt/"});
  if (!may_be_dpkgs && !package_location_of(path) && conda_prefix_of(files, path).empty()) return {};
  std::vector<const InstalledPackage*> owners;
  for (const RecordedFile& file : recorded_files(system, path, paths::file_name(path),
                                                 may_be_dpkgs ? Records::all : Records::of_environment))
    if (files.find(paths::parent(file.path)).id == files.find(paths::parent(path)).id &&
        (owners.empty() || owners.front()->manager == file.package->manager))
      add_once(owners, file.package);
  return owners;
}

const InstalledPackage* owner_of(const System& system, const std::string& path) {
  const std::vector<const InstalledPackage*> owners = owners_of(system, path);
  return owners.empty() ? nullptr : owners.front();
}

bool names_alike(const std::string& package, const std::string& library) {
  const auto core_of = [](std::string_view name) {
    const std::string letters = letters_of(name);
    const std::size_t start = letters.starts_with("lib") ? 3 : 0;
    return letters.substr(start, letters.find_last_not_of("0123456789") + 1 - start);
  };
  const std::string family = parse_library_name(knowledge::original_name(library)).family;
  const std::string wanted = core_of(family.empty() ? library : family);
  const std::string offered = core_of(package);
  return offered == wanted || offered == wanted + "lib" ||
         (wanted.size() > 2 && text::has(offered, wanted)) ||
         (offered.size() > 2 && wanted.starts_with(offered));
}

// pip removes the dist-info that conda installed, and leaves conda's own record as it is.
const InstalledPackage* replacement_of(const System& system, const InstalledPackage& package) {
  if (package.manager != Manager::conda) return nullptr;
  return system.workspace->caches.get<Replacements>().by_package.get(
      &package, [&]() -> const InstalledPackage* {
        for (const std::string& path : files_of(system.files(), package)) {
          const std::string info = paths::parent(path);
          const std::string site = paths::parent(info);
          if (!info.ends_with(".dist-info") || !site.ends_with("-packages")) continue;
          if (system.files().find(info).is_folder()) return nullptr;
          const std::string_view name = paths::file_name(info);
          return database_at(system, Manager::pip, site).package_named(name.substr(0, name.find('-')));
        }
        return nullptr;
      });
}

std::string Unmet::text() const {
  const std::string wanted = text::replace_all(text::trim(wanted_by(*requirement)), "  ", " ");
  if (!installed) return text::format("{} needs {}, which is not installed", asker->release(), wanted);
  const std::string build =
      requirement->build.empty() || installed->build.empty() ? "" : " (" + installed->build + ")";
  return text::format("{} needs {}, but {} {}{} is installed{}", asker->release(), wanted, requirement->name,
                      installed->version, build, installed->manager == asker->manager ? "" : ", by pip");
}

const InstalledPackage* installed_for(const System& system, const InstalledPackage& asker,
                                      const Requirement& requirement) {
  const InstalledPackage* found =
      database_at(system, asker.manager, asker.home).package_named(requirement.name);
  if (asker.manager == Manager::pip && !found)
    for (const PackageDatabase* site : sites_beside(system, asker))
      if (!found) found = site->package_named(requirement.name);
  if (asker.manager != Manager::conda || !found) return found;
  // Its list of files is read only if Python has a package of its name in another version.
  for (const PackageDatabase* site : sites_beside(system, asker))
    if (const InstalledPackage* other = site->package_named(found->name);
        other && other->version != found->version && replacement_of(system, *found))
      return other;
  return found;
}

std::vector<Unmet> unmet_of(const System& system, const InstalledPackage& package) {
  std::vector<Unmet> unmet;
  for (const Requirement& requirement : package.requirements) {
    // Virtual packages stand for the machine, and conda adds pip to what Python depends on.
    if (requirement.name.starts_with("__") || requirement.name == "pip") continue;
    const InstalledPackage* installed = installed_for(system, package, requirement);
    if (installed ? !admits(system, package, requirement, *installed) : !requirement.is_constraint)
      unmet.push_back({&package, &requirement, installed});
  }
  return unmet;
}

std::optional<Unmet> absent_dependency_for(const System& system, const InstalledPackage& package,
                                           const std::string& library) {
  std::vector<Unmet> absent = unmet_of(system, package);
  std::erase_if(absent, [](const Unmet& each) { return each.installed; });
  for (const Unmet& each : absent)
    if (names_alike(each.requirement->name, library)) return each;
  // A lone one is the likely source, but most that a wheel asks for are pure Python.
  return package.manager != Manager::pip && absent.size() == 1 ? std::optional(absent.front()) : std::nullopt;
}

action::Install package_action(const System& system, const InstalledPackage& beside,
                               action::Install::Mode mode, std::vector<std::string> names) {
  action::Install install{tool_of(system.files(), beside), std::move(names), mode};
  if (beside.manager == Manager::pip) install.environment = python_of_site(system.files(), beside.home);
  if (beside.manager == Manager::conda) install.environment = beside.home;
  // The URL of a private channel may hold a token.
  for (const std::string_view part : text::words(beside.channel, "/"))
    if (text::matches_any_pattern(knowledge::public_conda_channels, part)) install.channel = part;
  return install;
}

Remedy install_remedy(const System& system, const std::vector<Unmet>& unmet) {
  std::vector<std::string> names;
  std::vector<std::string> arguments;
  bool is_overwritten = false;
  for (const Unmet& each : unmet) {
    add_once(names, each.requirement->name);
    add_once(arguments, each.asker->manager == Manager::conda
                            ? conda_argument(*each.requirement)
                            : each.requirement->name + each.requirement->versions);
    is_overwritten = is_overwritten || (each.installed && each.installed->manager != each.asker->manager);
  }
  const InstalledPackage& asker = *unmet.front().asker;
  const bool has_bounds = names != arguments;
  // conda believes that its own is still there.
  Remedy remedy = remedy_by(
      system, asker,
      text::format("install {}{}", text::list(names), has_bounds ? " as " + asker.name + " asks" : ""),
      is_overwritten ? action::Install::Mode::reinstall : action::Install::Mode::install,
      std::move(arguments));
  for (const Unmet& each : unmet)
    if (each.installed && each.installed->manager != each.asker->manager)
      remedy.actions.insert(
          remedy.actions.begin(),
          package_action(system, *each.installed, action::Install::Mode::remove, {each.installed->name}));
  return remedy;
}

Remedy reinstall_remedy(const System& system, const std::vector<const InstalledPackage*>& packages) {
  std::vector<std::string> names;
  std::vector<std::string> arguments;
  for (const InstalledPackage* package : packages) {
    names.push_back(package->name);
    switch (package->manager) {
      case Manager::pip: arguments.push_back(package->name + "==" + package->version); break;
      case Manager::conda:
        arguments.push_back(conda_argument({package->name, package->version, package->build}));
        break;
      case Manager::dpkg: arguments.push_back(package->name); break;
    }
  }
  return remedy_by(system, *packages.front(), "reinstall " + text::list(names),
                   action::Install::Mode::reinstall, std::move(arguments));
}

Remedy update_remedy(const System& system, const InstalledPackage& package) {
  return remedy_by(system, package, "update " + package.name, action::Install::Mode::update, {package.name});
}

}  // namespace depscan
