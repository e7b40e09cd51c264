// From dyld's dyld/Loader.cpp (getLoader, forEachResolvedAtPathVar) and dyld/DyldProcessConfig.cpp
// (forEachPathVariant, forEachDylibFallback).
#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "knowledge/macos.hpp"
#include "loader/macos/dyld.hpp"
#include "loader/macos/install_names.hpp"
#include "loader/platform.hpp"

namespace depscan {
namespace {

constexpr std::string_view library_path = "DYLD_LIBRARY_PATH";
constexpr std::string_view framework_path = "DYLD_FRAMEWORK_PATH";
using knowledge::is_of_macos;

// Homebrew links some formulae nowhere but into opt.
std::vector<std::string> folders_of_managers(const MachOFacts& importer) {
  std::vector<std::string> folders;
  for (const knowledge::MacPrefix& prefix : knowledge::mac_prefixes) {
    folders.push_back(paths::join(prefix.folder, "lib"));
    for (const LinkedDylib& dylib : importer.dylibs)
      if (const std::string formula = knowledge::homebrew_formula_of(dylib.install_name);
          !formula.empty() && prefix.manager == knowledge::homebrew)
        folders.push_back(text::format("{}/opt/{}/lib", prefix.folder, formula));
  }
  return folders;
}

bool ignores_variables(const System& system, const std::string& path, const MachOFacts& program) {
  const std::optional<CodeSignature>& signature = program.signature;
  return program.has_restrict_section || system.files().find(path).set_id ||
         (signature && (signature->restricted || (signature->hardened && !signature->allows_variables))) ||
         (!system.machine.is_unseen &&
          text::matches_any_pattern(knowledge::protected_mac_programs, system.spell(path).text()));
}

}  // namespace

// They are read once, so that setting one from inside the process does nothing.
void Dyld::read_variables(const std::string& program) {
  const Platform& platform = *system().platform;
  const MachOFacts& main = launch().main_binary->macho();
  is_restricted_ = !program.empty() && ignores_variables(system(), program, main);
  if (!is_restricted_) {
    given_folders_ = settings().path_folders;
    for (const std::string_view name : text::words(platform.conventions.loader_variables))
      variables_[std::string(name)] = platform.split_path_variable(system().variable(name));
  }

  for (const std::string& setting : program.empty() ? std::vector<std::string>() : main.environment)
    if (const std::size_t equals = setting.find('=');
        text::matches_glob("DYLD_*_PATH", setting.substr(0, equals)))
      append(variables_[setting.substr(0, equals)], platform.split_path_variable(setting.substr(equals + 1)));
}

// `owner` is the file that holds the path, if one does. What a release finds by a whole path on this
// computer, it would not find on the Mac that it is for.
Dyld::Path Dyld::expand(std::string_view written, ModuleId owner) const {
  if (const auto tail = after_token(written, "@executable_path")) {
    if (program_folder_.empty()) return {};
    return {.place = tail->starts_with("../") ? paths::join(paths::parent(program_folder_), tail->substr(3))
                                              : paths::join(program_folder_, *tail)};
  }
  if (const auto tail = after_token(written, "@loader_path")) {
    const std::string& folder = owner < images_.size() ? images_[owner].folder : program_folder_;
    return folder.empty() ? Path() : Path{.place = paths::join(folder, *tail)};
  }
  if (!written.starts_with('/'))
    return is_restricted_ || written.starts_with('@')
               ? Path()
               : Path{.place = system().locate(SimulatedPath(written))};
  const Machine& machine = system().machine;
  const bool is_of_a_release = owner != no_module && machine.link_root.empty() && !machine.is_recorded &&
                               (machine.profile || system().files().is_packaged(graph_[owner].path));
  if (is_of_a_release || (machine.is_unseen && is_of_macos(written))) return {std::string(written)};
  return {std::string(written), system().locate(SimulatedPath(written))};
}

// From macOS 13, the defaults are only for an importer that was built with an SDK before 14.
std::vector<std::string> Dyld::fallbacks(bool for_framework, ModuleId importer) const {
  const auto* set =
      value_at(variables_, for_framework ? "DYLD_FALLBACK_FRAMEWORK_PATH" : "DYLD_FALLBACK_LIBRARY_PATH");
  if (set && !set->empty()) return *set;
  if (release_ >= Version{13} && importer != no_module && graph_[importer].binary &&
      facts_of(importer).sdk >= Version{14})
    return {};
  std::vector<std::string> folders{for_framework ? "/Library/Frameworks" : "/usr/local/lib",
                                   for_framework ? "/System/Library/Frameworks" : "/usr/lib"};
  if (is_restricted_) folders.erase(folders.begin());
  return folders;
}

bool Dyld::try_loaded(const std::string& name, Lookup& lookup) const {
  const bool is_whole = name.starts_with('/') || name.starts_with("@rpath/");
  if (const ModuleId* loaded = is_whole ? value_at(names_, name) : nullptr) lookup.known = *loaded;
  return lookup.ended();
}

bool Dyld::try_disk(const Path& path, Source source, Lookup& lookup) {
  if (try_loaded(path.absolute, lookup)) return true;
  if (path.place) return try_file(*path.place, source, lookup);
  if (!path.absolute.empty() && !is_of_macos(path.absolute))
    lookup.attempts.push_back({source, path.absolute, Outcome::absent});
  return false;
}

bool Dyld::try_cryptex(const Path& path, Source source, Lookup& lookup) {
  if (path.absolute.empty() || release_ < Version{13} || system().machine.is_unseen) return false;
  return try_disk(expand(std::string(knowledge::cryptex_folder) + path.absolute, no_module), source, lookup);
}

// No list has all of the cache. A path that a linker has recorded is taken to be there, and one that the
// search has put together only if the table has it.
bool Dyld::try_cache(const Path& path, bool is_as_linked, Lookup& lookup) {
  const std::string name = is_of_macos(path.absolute) ? paths::shorten(path.absolute) : "";
  const auto is_dropped = [&](const knowledge::DroppedFromMacOs& row) {
    return text::matches_any_pattern(row.paths, name) && release_ >= Version::find_in(row.release);
  };
  if (!is_of_macos(name) || std::ranges::any_of(knowledge::dropped_from_macos, is_dropped)) return false;
  const bool is_known = knowledge::is_in_shared_cache(name);
  if (!is_known && (!is_as_linked || (path.place && system().files().find(*path.place).is_file())))
    return false;
  if (!is_known && name.starts_with("/usr/lib/")) {
    const Want& want = lookup.want;
    if (want.kind != NeedKind::import) return false;
    if (want.pass.importance == Importance::required && !want.dispensable)
      add_once(graph_.unknowns,
               Unknown{want.name, name + " is not among the libraries that depscan knows macOS to have",
                       "if dyld_info finds that path on a Mac, excuse it with --ignore"});
  }
  presume(lookup.want.name, Source::shared_cache, lookup);
  lookup.attempts.back().place = name;
  return true;
}

bool Dyld::try_folders(const std::vector<std::string>& folders, std::string_view name, Source source,
                       Lookup& lookup) {
  return std::ranges::any_of(folders, [&](const std::string& folder) {
    const std::string written = paths::join(folder, searched_part_of(name));
    if (written == name && source == Source::default_folder) return false;
    const Path path = expand(written, source == Source::default_folder ? lookup.want.importer : no_module);
    if (try_disk(path, source, lookup)) return true;
    if (!try_cache(path, /*is_as_linked=*/false, lookup)) return false;
    const Want& want = lookup.want;
    if (source == Source::dyld_variable && want.kind == NeedKind::import && !is_of_macos(name) &&
        want.pass.importance == Importance::required)
      add_once(
          graph_.unknowns,
          Unknown{
              want.name,
              text::format(
                  "a variable puts macOS' own {} in the place of another build, whose symbols it may lack",
                  want.name),
              text::format("take {} off dyld's variables", folder)});
    return true;
  });
}

bool Dyld::try_rpaths(std::string_view tail, const Search& search) {
  for (Stack next = search.stack; next != 0; next = stacks_[next].below) {
    const ModuleId owner = stacks_[next].owner;
    for (const std::string& entry : facts_of(owner).rpaths) {
      const Path path = expand(paths::join(entry, tail), owner);
      if (try_disk(path, Source::rpath, search.lookup) ||
          try_cache(path, /*is_as_linked=*/false, search.lookup) ||
          try_cryptex(path, Source::rpath, search.lookup))
        return true;
    }
  }
  return false;
}

bool Dyld::try_own_name(const std::string& name, const Search& search) {
  Lookup& lookup = search.lookup;
  if (const auto tail = after_token(name, "@rpath")) return try_rpaths(*tail, search);
  const Path path =
      expand(name, search.is_dlopen && name.starts_with('/') ? no_module : lookup.want.importer);
  if (try_disk(path, Source::exact_path, lookup) || try_cryptex(path, Source::exact_path, lookup) ||
      try_cache(path, /*is_as_linked=*/true, lookup))
    return true;
  if (!path.absolute.empty())
    lookup.attempts.push_back({Source::shared_cache, path.place.value_or(name), Outcome::absent});
  return search.is_dlopen && !text::has(name, "/") &&
         (try_rpaths(name, search) || try_folders({"/usr/lib"}, name, Source::default_folder, lookup));
}

bool Dyld::search_once(const std::string& name, const Search& search) {
  Lookup& lookup = search.lookup;
  const bool is_framework = !framework_part_of(name).empty();
  const bool is_bare = !text::has(name, "/");
  if (try_loaded(search.is_dlopen && is_bare ? "@rpath/" + name : name, lookup)) return true;
  for (const std::string& folder : given_folders_)
    if (try_file(paths::join(folder, paths::file_name(name)), Source::dyld_variable, lookup)) return true;
  if (try_folders(variables_[std::string(is_framework ? framework_path : library_path)], name,
                  Source::dyld_variable, lookup) ||
      try_own_name(name, search))
    return true;
  if (search.is_dlopen && !is_bare && !is_framework && release_ >= Version{13}) return false;
  return try_folders(fallbacks(is_framework, lookup.want.importer), name, Source::default_folder, lookup);
}

void Dyld::search(const std::string& name, const Search& search) {
  Lookup& lookup = search.lookup;
  if (search_once(name, search)) return;
  // A host such as R sets fallbacks, or has loaded what lies in its folders.
  for (const std::string& folder : host().path_folders)
    if (try_file(paths::join(folder, paths::file_name(name)), Source::host, lookup)) return;
  if (!name.starts_with('/') &&
      text::matches_any_pattern(host().presumed_libraries, text::lower(lookup.want.name)))
    return presume(lookup.want.name, Source::host, lookup);
  // The last try is for the real path, as when Homebrew's opt leads into its Cellar.
  const Path path = name.starts_with('/') ? expand(name, lookup.want.importer) : Path();
  const std::string real = path.place ? system().spell(system().files().real_path(*path.place)).text() : name;
  if (real != name && real.starts_with('/')) search_once(real, search);
}

// A library that is scanned without its program may count on that program's folder, or on the LC_RPATH that
// led to the library itself.
std::optional<Unknown> Dyld::doubt_of_absence(const Want& want) const {
  if (graph_.program != no_module || want.kind != NeedKind::import) return std::nullopt;
  const LoadedModule& target = graph_[graph_.target];
  const auto own = after_token(facts_of(graph_.target).install_name, "@rpath");
  const std::string folder(own ? folder_before(target.path, *own).value_or(images_[want.importer].folder)
                               : "");
  const auto tail = after_token(want.install_name, "@rpath");
  const bool lies_with_it = tail && own && !host().opens_target && system().files().has_file(folder, *tail);
  const auto is_from_program = [](const std::string& path) { return path.starts_with("@executable_path"); };
  const bool is_of_program =
      is_from_program(want.install_name) ||
      (tail && std::ranges::any_of(facts_of(want.importer).rpaths, is_from_program) && !host().opens_target);
  if (!lies_with_it && !is_of_program) return std::nullopt;
  return Unknown{
      target.name,
      text::format("where {} finds its libraries depends on the program that loads it", target.name),
      "name that program with --host"};
}

std::vector<Place> Dyld::places(ModuleId importer, Phase /*phase*/) const {
  std::vector<Place> all;
  const auto add = [&](std::string_view written, Source source, ModuleId owner, WhyIgnored ignored = {}) {
    if (const Path path = expand(written, owner); path.place)
      all.push_back({*path.place, source, ignored, owner});
  };
  const Platform& platform = *system().platform;
  for (const std::string& folder : settings().path_folders)
    all.push_back({folder, Source::dyld_variable,
                   is_restricted_ ? WhyIgnored::secure_execution : WhyIgnored::it_is_not});
  for (const std::string_view name : {library_path, framework_path})
    for (const std::string& entry : platform.split_path_variable(system().variable(name)))
      add(entry, Source::dyld_variable, no_module,
          is_restricted_ ? WhyIgnored::secure_execution : WhyIgnored::it_is_not);
  for (const Variable& variable : system().machine.stripped)
    for (const std::string& entry : platform.split_path_variable(variable.value))
      add(entry, Source::dyld_variable, no_module, WhyIgnored::stripped);
  if (importer >= images_.size() || !graph_[importer].binary) return all;
  for (Stack next = images_[importer].stack; next != 0; next = stacks_[next].below)
    for (const std::string& entry : facts_of(stacks_[next].owner).rpaths)
      add(entry, Source::rpath, stacks_[next].owner);
  for (const LinkedDylib& dylib : facts_of(importer).dylibs)
    if (!is_of_macos(dylib.install_name) && text::has(dylib.install_name, "/"))
      add(paths::parent(dylib.install_name), Source::exact_path, importer);
  const std::vector<std::string> searched = fallbacks(/*for_framework=*/false, importer);
  for (const std::string& folder : searched) add(folder, Source::default_folder, importer);
  if (searched.empty()) add("/usr/local/lib", Source::default_folder, importer, WhyIgnored::newer_sdk);
  for (const std::string& folder : folders_of_managers(facts_of(importer)))
    add(folder, Source::none, importer);
  return all;
}

}  // namespace depscan
