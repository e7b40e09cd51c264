#include "loader/linux/elf_loader.hpp"

#include <unordered_set>

#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "knowledge/known_exports.hpp"
#include "knowledge/package_set.hpp"
#include "knowledge/platform_words.hpp"
#include "knowledge/runtimes.hpp"
#include "loader/linux/open_imports.hpp"

namespace depscan {
namespace {

Pass at_most(Importance importance, Pass pass) {
  pass.importance = std::min(pass.importance, importance);
  return pass;
}

// Whether the file lies under the program's prefix: /opt/app/lib/ld.so for /opt/app/bin/app.
bool is_shipped_with(const LoadedModule& program, const LoadedModule& file) {
  const std::string top = paths::parent(paths::parent(program.path));
  return top != "/" && paths::is_within(file.path, top);
}

// A static program needs no loader, so the machine's processor is known by its platform or its shell.
bool has_processor_for(const System& system, const Binary& program) {
  const std::vector<std::string_view> platform = text::words(system.machine.platform, "/");
  const std::optional<std::string> path = system.locate(SimulatedPath("/bin/sh"));
  const Binary* shell = path && !system.machine.profile ? system.binary_at(*path) : nullptr;
  std::string own = shell ? name_of(shell->architecture) : "";
  if (platform.size() > 1) own = platform[1];
  const knowledge::NamedProcessor* processor = knowledge::processor_named(own);
  return !processor || text::matches_any_pattern(processor->architectures, name_of(program.architecture));
}

bool has_faults(const std::vector<BoundFile>& bound) {
  return std::ranges::any_of(bound, [](const BoundFile& file) { return !file.faults.empty(); });
}

}  // namespace

ElfLoader::ElfLoader(std::shared_ptr<const Launch> launch_in, const InstalledLibc& libc)
    : Loader(std::move(launch_in)), libc_(libc) {
  graph_.loader = libc.kind;
  graph_.libc_version = libc.version;
  if (is_statically_linked(*launch().main_binary)) {
    if (!has_processor_for(launch().system, *launch().main_binary))
      graph_.unfit_system = Cause::wrong_architecture;
    return;
  }
  if (libc.binary) graph_.c_library = text::trim(std::string(name_of(libc.kind)) + " " + libc.version.text());
  graph_.unfit_system = libc.unfit;
  graph_.system_is_presumed = !libc.presumed_libraries.empty();
  if (graph_.system_is_presumed)
    graph_.presumption =
        "there are no Linux files for it to look at, so the C and C++ runtimes are taken as present";
  if (libc.stand_in.kind == StandIn::Kind::gcompat)
    graph_.assumptions.emplace_back("it runs on musl through gcompat, which offers only a part of glibc");
  if (libc.stand_in.kind != StandIn::Kind::unknown) return;
  const std::string name(paths::file_name(libc.loader.text()));
  const std::string sentence =
      libc.loader.text() + " is neither glibc's loader nor musl's, and may have other rules";
  // The ABI binds whatever has the standard name to the standard rules.
  if (text::matches_any_pattern("ld-linux* ld64.so.* ld-musl-*", name)) {
    graph_.unchecked.push_back(sentence);
  } else {
    graph_.unknowns.push_back({name, sentence, "run it under depscan --trace"});
  }
}

bool ElfLoader::could_load(const Binary& binary) const {
  return binary.format() == Format::elf && binary.architecture == graph_.architecture &&
         (libc_of(binary).value_or(graph_.loader) == graph_.loader ||
          libc_.stand_in.kind == StandIn::Kind::gcompat);
}

ModuleId ElfLoader::supplier_of(ModuleId importer, std::string_view symbol) const {
  if (importer >= links_.size() || !links_[importer].scope) return no_module;
  for (const ElfImport& import : graph_[importer].binary->elf().symbols->imports())
    if (import.name == symbol) return definer_of(graph_, *links_[importer].scope, importer, import);
  return no_module;
}

std::string ElfLoader::origin_of(ModuleId id) const {
  // The kernel gives the program's real path; a library is known by the path that it was opened under.
  const std::string& path = graph_[id].opened_as;
  return paths::parent(id == graph_.program ? system().files().real_path(path) : path);
}

std::optional<Defect> ElfLoader::basic_defect(const Reading& reading) const {
  if (reading.binary && reading.binary->format() != Format::elf)
    return Defect{DefectKind::other_kind,
                  text::format("is a {} file, not an ELF library", system_name(*reading.binary))};
  if (reading.architecture && *reading.architecture != graph_.architecture)
    return wrong_architecture(name_of(*reading.architecture));
  return reading.defect;
}

bool ElfLoader::is_mapped_by_kernel(const Want& want) const {
  return want.is_program || (want.kind == NeedKind::interpreter && graph_.program != no_module);
}

bool ElfLoader::is_dlopen(const Pass& pass) const {
  return !pass.starts_process && (pass.phase != Phase::load || host().opens_target);
}

bool ElfLoader::is_part_of_start(ModuleId id) const {
  return graph_[id].pass.starts_process ||
         (graph_.program == no_module &&
          text::matches_any_pattern(knowledge::glibc_libraries, graph_[id].name));
}

Privilege ElfLoader::privilege_of(const Entry& program) const {
  const FileSystem& files = system().files();
  if (files.mount_options(program).nosuid) return Privilege::none;
  if (program.set_id) return Privilege::set_id;
  return files.grants_capabilities(program) ? Privilege::capabilities : Privilege::none;
}

void ElfLoader::on_mapped(ModuleId id, const Want& want) {
  ModuleId above = want.importer;
  if (want.kind == NeedKind::preload) above = no_module;  // a preload is in no loading chain
  if (want.kind == NeedKind::runtime || want.kind == NeedKind::guess) above = chain_for_dlopen();
  links_.resize(graph_.size());
  links_[id] = {};
  if (above != no_module)
    links_[id].inherits_from = links_[above].folders.empty() ? links_[above].inherits_from : above;

  LoadedModule& module = graph_.modules[id];
  if (want.is_program) graph_.privilege = privilege_of(module.entry);
  const bool by_system_rule = module.found_by == Source::cache || module.found_by == Source::default_folder ||
                              (module.parent != no_module && graph_[module.parent].system);
  const bool lies_in_system = text::starts_with_any(system().spell(module.path).text(), {"/lib", "/usr/lib"});
  const bool is_systems_loader = module.found_by == Source::interpreter &&
                                 (lies_in_system || !is_shipped_with(graph_[graph_.main_module()], module));
  module.system = is_systems_loader || system().files().lies_in(module.path, MountKind::profile) ||
                  (by_system_rule && lies_in_system);
  register_module(id);
}

ModuleId ElfLoader::load_loader(const std::string& name, Load& load) {
  Lookup lookup{{graph_.main_module(), name, NeedKind::interpreter, load.pass}};
  if (const std::optional<std::string> path = system().locate(SimulatedPath(name)))
    try_file(*path, Source::interpreter, lookup);
  if (libc_.loader_is_presumed) presume(name, Source::built_in, lookup);
  const ModuleId id = conclude(std::move(lookup), load);
  if (graph_[id].status == Status::found) names_.try_emplace(name, id);
  return id;
}

void ElfLoader::load_interpreter(Load& load) {
  const bool of_program = graph_.program != no_module;
  interpreter_ =
      load_loader(of_program ? graph_[graph_.program].binary->elf().interpreter : libc_.loader.text(), load);
  if (libc_.stand_in.kind != StandIn::Kind::gcompat) return;
  if (of_program) interpreter_ = load_loader(libc_.loader.text(), load);
  resolve({graph_.main_module(), libc_.stand_in.preload, NeedKind::preload, load.pass}, load);
}

void ElfLoader::load_preloads(Load& load) {
  const ModuleId user = graph_.main_module();
  for (const std::string& path : settings().preloads)
    load_path(path, Source::preload, {.importer = user, .kind = NeedKind::preload, .pass = load.pass}, load);
  // The loader goes on without a preload of the variable's that it cannot load.
  for (const std::string& name : preload_names())
    resolve({.importer = user,
             .name = name,
             .kind = NeedKind::preload,
             .pass = at_most(Importance::expected, load.pass),
             .dispensable = true},
            load);
}

// A distribution's packages are for its own C library.
void ElfLoader::presume_packaged(Lookup& lookup) {
  const knowledge::PackageSet* packages = system().machine.packages.get();
  if (!packages || !packages->supplies(lookup.want.name)) return;
  const knowledge::PackageManager manager = packages->distribution().manager;
  if (manager == knowledge::PackageManager::none ||
      (manager == knowledge::PackageManager::apk) == (graph_.loader == LoaderKind::musl))
    presume(lookup.want.name, Source::built_in, lookup);
}

// Takes the NVIDIA driver as present: an image or a wheel may not ship it.
void ElfLoader::presume_driver(Lookup& lookup) {
  const Machine& machine = system().machine;
  const knowledge::LinuxProfile* profile = knowledge::as_linux(machine.profile);
  if (!(machine.is_container || (profile && profile->is_policy())) ||
      !text::matches_any_pattern(knowledge::linux_driver_libraries, lookup.want.name))
    return;
  presume(lookup.want.name, Source::built_in, lookup);
  add_once(graph_.assumptions,
           machine.is_container ? "the container's runtime brings the NVIDIA driver (docker run --gpus all)"
                                : "the NVIDIA driver is installed");
}

ModuleId ElfLoader::resolve(Want want, Load& load) {
  const std::string name = want.name;
  Lookup lookup{std::move(want)};
  if (const ModuleId* loaded = value_at(names_, name)) {
    lookup.known = *loaded;
  } else {
    search(lookup);
  }
  if (lookup.by_hardware)
    add_once(graph_.assumptions,
             "it runs on a processor like this machine's, which decides among builds in hwcaps folders");
  if (!lookup.ended() && text::matches_any_pattern(libc_.presumed_libraries, name))
    presume(name, Source::built_in, lookup);
  if (!lookup.ended() && (text::matches_any_pattern(host().presumed_libraries, name) ||
                          (!text::matches_any_pattern(knowledge::glibc_libraries, name) &&
                           text::matches_any_pattern(host().linked_libraries, name))))
    presume(name, Source::host, lookup);
  if (!lookup.ended()) presume_packaged(lookup);
  if (!lookup.ended() && !lookup.want.is_probe) presume_driver(lookup);
  const ModuleId id = conclude(std::move(lookup), load);
  if (id != no_module && graph_[id].binary) note_name(name, id);
  return id;
}

// Opening files is most of a small scan. These searches only fill the caches for the real ones.
void ElfLoader::read_ahead(std::span<const ModuleId> importers) const {
  if (!has_idle_threads(system().workspace->jobs) ||
      !system().files().may_be_read_ahead(graph_[importers.front()].path))
    return;
  std::vector<Want> wants;
  std::unordered_set<std::string_view> seen;
  for (const ModuleId id : importers)
    for (const ElfNeed& need : graph_[id].binary->elf().needs)
      if (need.kind == NeedKind::import && !names_.contains(need.name) && seen.insert(need.name).second)
        wants.push_back({.importer = id, .name = need.name});
  if (wants.size() < 2 || graph_.size() + wants.size() < files_worth_a_thread) return;
  parallel_for(wants.size(), system().workspace->jobs, [&](std::size_t index) {
    Lookup lookup{wants[index]};
    search(lookup);
  });
}

// A file's symbols can be looked up as soon as its own needs are met, while the rest is still being sought.
void ElfLoader::bind_ahead(ModuleId importer, const Pass& pass, const WorkAhead& ahead) const {
  if (!settings().check_symbols || !pass.binds_symbols || graph_.size() < files_worth_a_thread) return;
  ahead.add([links = DirectLinks(graph_, importer, lookup_rules_of(graph_, libc_)),
             workspace = system().workspace] { links.read_ahead(*workspace); });
}

void ElfLoader::load_dependencies(Load& load, const WorkAhead& ahead) {
  for (std::size_t next = 0, level_end = 0; next < load.mapped.size(); ++next) {
    if (next == level_end) {
      read_ahead(std::span(load.mapped).subspan(next));
      level_end = load.mapped.size();
    }
    const ModuleId id = load.mapped[next];
    const std::vector<ElfNeed>& needs = graph_[id].binary->elf().needs;
    graph_.modules[id].needs.reserve(graph_[id].needs.size() + needs.size());
    for (const ElfNeed& need : needs) {
      if (need.kind != NeedKind::import && graph_.loader == LoaderKind::musl) continue;
      const bool auxiliary = need.kind == NeedKind::auxiliary;
      const std::size_t mapped_before = load.mapped.size();
      resolve({.importer = id,
               .name = need.name,
               .kind = need.kind,
               .pass = auxiliary ? at_most(Importance::optional, load.pass) : load.pass,
               .dispensable = auxiliary},
              load);
      // A filter's real library comes next, ahead of whatever else is waiting.
      if (need.kind != NeedKind::import && load.mapped.size() > mapped_before)
        std::rotate(load.mapped.begin() + static_cast<std::ptrdiff_t>(next + 1), load.mapped.end() - 1,
                    load.mapped.end());
    }
    if (ahead.is_wanted()) bind_ahead(id, load.pass, ahead);
  }
}

std::vector<const Binary*> ElfLoader::brought_along(const Scope& scope) const {
  std::vector<std::string_view> names = text::words(host().linked_libraries);
  if (std::ranges::any_of(scope, [&](ModuleId id) { return is_known_by_table(graph_[id]); }))
    names.insert(names.end(), knowledge::loaded_by_known_libraries.begin(),
                 knowledge::loaded_by_known_libraries.end());
  std::vector<const Binary*> binaries;
  for (const std::string_view name : names) {
    Lookup lookup{{.name = std::string(name)}};
    search(lookup);
    if (lookup.taken && !lookup.taken->defect) binaries.push_back(lookup.taken->binary);
  }
  return binaries;
}

Scope ElfLoader::link(const Scope& roots, Load& load) {
  const WorkAhead ahead(system().workspace->jobs);
  load_dependencies(load, ahead);
  std::erase_if(global_scope_, [&](ModuleId id) { return graph_[id].presence == Presence::rolled_back; });
  Scope scope = global_scope_;
  append(scope, closure_of(graph_, roots));
  const auto bind = [&](std::span<const Binary* const> more) {
    return bind_elf({launch(), libc_, graph_, names_, scope, more, load.pass}, load.mapped);
  };
  std::vector<BoundFile> bound = bind({});
  // Whichever program loads a library has the C library loaded, whether or not the library names it.
  if (has_faults(bound) && graph_.program == no_module && libc_.binary &&
      graph_.loader == LoaderKind::glibc && !names_.contains("libc.so.6")) {
    Load by_program{load.pass};
    const ModuleId libc = resolve({.name = "libc.so.6", .pass = load.pass}, by_program);
    if (!by_program.mapped.empty()) link({libc}, by_program);
    global_scope_.push_back(libc);
    scope.push_back(libc);
    bound = bind({});
  }
  if (const std::vector<const Binary*> more =
          has_faults(bound) ? brought_along(scope) : std::vector<const Binary*>();
      !more.empty())
    bound = bind(more);

  const auto shared = std::make_shared<const Scope>(scope);
  for (std::size_t index = 0; index < bound.size(); ++index) {
    const ModuleId id = load.mapped[index];
    links_[id].scope = shared;
    for (Fault& fault : bound[index].faults) record(std::move(fault), load);
    if (bound[index].unchecked.count > 0) graph_.unchecked_symbols[id] = std::move(bound[index].unchecked);
  }
  check_files(scope, load);
  return scope;
}

LoadResult ElfLoader::handle(const Start& start) {
  Load load{{.starts_process = true}};
  if (start.role != Start::Role::host) adopt_target(start.path);
  links_.resize(graph_.size());
  if (start.role != Start::Role::stand_in)
    load_path(start.path, start.role == Start::Role::host ? Source::host : Source::target,
              {.pass = load.pass, .is_program = true}, load);
  if (is_statically_linked(*launch().main_binary)) {
    for (const ModuleId id : load.mapped) check_static_program(id, load);
    return {graph_.main_module(), !load.failed};
  }

  library_path_ = host().path_folders;
  append(library_path_, settings().path_folders);
  append(library_path_, read_library_path());
  load_interpreter(load);
  load_preloads(load);
  global_scope_ = link(graph_.program == no_module ? Scope(load.mapped) : Scope{graph_.program}, load);
  if (is_secure())
    graph_.assumptions.push_back(text::format(
        "it {} taken as run by another user, so LD_LIBRARY_PATH does not count",
        graph_.privilege == Privilege::set_id ? "is set-id and" : "has file capabilities, and is"));
  return {graph_.main_module(), !load.failed};
}

LoadResult ElfLoader::handle(const Open& open) {
  Load load{open.pass};
  const Want want = want_of(open);
  const std::string path = paths::join(open.folder, open.name);
  if (open.is_target) adopt_target(path);
  links_.resize(graph_.size());
  // dlopen by path finds a loaded file by its identity, never by its SONAME.
  const ModuleId id = open.folder.empty()
                          ? resolve(want, load)
                          : load_path(path, open.is_target ? Source::target : Source::exact_path, want, load);
  if (id == no_module) return {};
  if (graph_[id].presence == Presence::mapped && (open.global || !load.mapped.empty())) {
    Scope scope = link({id}, load);
    if (open.global && (!load.failed || open.on_failure == OnFailure::carry_on))
      global_scope_ = std::move(scope);
  }
  end(load, open.on_failure);
  return {id, !load.failed};
}

}  // namespace depscan
