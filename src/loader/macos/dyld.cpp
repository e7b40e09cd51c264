// From dyld's dyld/JustInTimeLoader.cpp (loadDependents) and dyld/DyldAPIs.cpp (dlopen_from).
#include "loader/macos/dyld.hpp"

#include "base/containers.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "knowledge/macos.hpp"
#include "loader/macos/header_checks.hpp"

namespace depscan {

Dyld::Dyld(std::shared_ptr<const Launch> launch_in)
    : Loader(std::move(launch_in)), release_(macos_release_of(system().machine)) {
  graph_.loader = LoaderKind::dyld;
  graph_.system_is_presumed = system().machine.is_unseen;
  graph_.presumption =
      "macOS' own libraries lie in its shared cache, so they and their symbols are taken as present";
  const Cpu mac = system().machine.processor.of_mac;
  if (graph_.architecture.bits != 64 || (mac == Cpu::x86_64 && graph_.architecture.cpu != mac))
    graph_.unfit_system = Cause::wrong_architecture;
}

Dyld::Stack Dyld::pushed(ModuleId owner, Stack below) {
  if (owner == no_module || !graph_[owner].binary || facts_of(owner).rpaths.empty()) return below;
  stacks_.push_back({owner, below});
  return stacks_.size() - 1;
}

void Dyld::on_mapped(ModuleId id, const Want& /*want*/) {
  LoadedModule& module = graph_.modules[id];
  module.system = id != graph_.target && !system().machine.is_unseen &&
                  knowledge::is_of_macos(system().spell(module.path).text());
  images_.resize(graph_.size());
  images_[id] = {.folder = paths::parent(system().files().real_path(module.entry.path))};
  if (id == graph_.program) program_folder_ = images_[id].folder;
  if (!facts_of(id).install_name.empty()) names_.try_emplace(facts_of(id).install_name, id);
  if (!module.mapped_again) order_.push_back(id);
}

ModuleId Dyld::conclude_with_doubts(Lookup lookup, Load& load) {
  if (!lookup.ended())
    lookup.doubt = lookup.passed_over ? doubt_of_refusal(*lookup.passed_over) : doubt_of_absence(lookup.want);
  return conclude(std::move(lookup), load);
}

ModuleId Dyld::load_dependency(ModuleId importer, std::size_t index, bool is_relied_on, Load& load) {
  const LinkedDylib& dylib = facts_of(importer).dylibs[index];
  Lookup lookup{{.importer = importer,
                 .name = std::string(paths::file_name(dylib.install_name)),
                 .pass = load.pass,
                 .install_name = dylib.install_name}};
  lookup.want.dispensable = dylib.kind == LinkKind::weak && !is_relied_on;
  search(dylib.install_name, {lookup, images_[importer].stack});
  if (lookup.ended()) lookup.want.dispensable = false;
  if (lookup.want.dispensable) {
    lookup.want.kind = NeedKind::weak;
    lookup.want.pass.importance = std::min(load.pass.importance, Importance::optional);
  }
  const ModuleId id = conclude_with_doubts(std::move(lookup), load);
  check_compatibility(dylib, id, load);
  return id;
}

// A file finds all of its own libraries before any of those finds its own. The first chain that descends into
// a file gives it its stack.
void Dyld::load_dependencies(Stack below, Load& load) {
  std::vector<StackEntry> waiting;
  for (auto root = load.mapped.rbegin(); root != load.mapped.rend(); ++root)
    waiting.push_back({*root, *root == graph_.program ? 0 : below});
  while (!waiting.empty()) {
    const auto [id, outer] = waiting.back();
    waiting.pop_back();
    if (graph_[id].presence != Presence::mapped || std::exchange(images_[id].is_resolved, true)) continue;
    images_[id].stack = pushed(id, outer);
    // A weak link does not excuse an import that is not weak.
    std::vector<bool> is_relied_on(facts_of(id).dylibs.size());
    for (const MachOImport& import : facts_of(id).imports)
      if (import.bound_to == BoundTo::library && !import.weak) is_relied_on[import.library] = true;
    std::vector<ModuleId>& dependencies = images_[id].dependencies;
    for (std::size_t index = 0; index < is_relied_on.size(); ++index)
      dependencies.push_back(load_dependency(id, index, is_relied_on[index], load));
    for (auto next = dependencies.rbegin(); next != dependencies.rend(); ++next)
      waiting.push_back({*next, images_[id].stack});
  }
  for (const ModuleId id : load.mapped) {
    check_pages(id, load);
    if (settings().check_symbols && load.pass.binds_symbols) bind(id, load);
  }
}

void Dyld::load_inserted(Load& load) {
  const Want want{.importer = graph_.main_module(), .kind = NeedKind::preload, .pass = load.pass};
  for (const std::string& path : settings().preloads) load_path(path, Source::preload, want, load);
  for (const std::string& written : variables_["DYLD_INSERT_LIBRARIES"]) {
    Lookup lookup{want};
    lookup.want.name = paths::file_name(written);
    lookup.want.install_name = written;
    const Path path = expand(written, no_module);
    if (!try_disk(path, Source::preload, lookup)) try_cache(path, /*is_as_linked=*/true, lookup);
    conclude(std::move(lookup), load);
  }
}

LoadResult Dyld::handle(const Start& start) {
  if (start.role != Start::Role::host) adopt_target(start.path);
  const bool has_program = start.role != Start::Role::stand_in;
  read_variables(has_program ? start.path : "");
  Load load{{.starts_process = has_program}};
  if (has_program) {
    const Want want{.pass = load.pass, .is_program = true};
    load_path(start.path, start.role == Start::Role::host ? Source::host : Source::target, want, load);
    check_program(want, load);
  }
  load_inserted(load);
  load_dependencies(pushed(graph_.program, 0), load);
  return {graph_.main_module(), !load.failed};
}

// The stack is the opened file, the caller and the program. The caller's own loaders are left out.
LoadResult Dyld::handle(const Open& open) {
  const std::string path = paths::join(open.folder, open.name);
  if (open.is_target) adopt_target(path);
  const Stack of_program = pushed(graph_.program, 0);
  const Stack stack = open.opener == graph_.program ? of_program : pushed(open.opener, of_program);
  Load load{open.pass};
  Lookup lookup{want_of(open)};
  if (open.folder.empty()) {
    lookup.want.name = paths::file_name(open.name);
    lookup.want.install_name = open.name;
    search(open.name, {lookup, stack, /*is_dlopen=*/true});
  } else if (open.is_target || !try_cache({system().spell(path).text()}, /*is_as_linked=*/true, lookup)) {
    try_file(path, open.is_target ? Source::target : Source::exact_path, lookup);
  }
  const ModuleId id = conclude_with_doubts(std::move(lookup), load);
  load_dependencies(stack, load);
  // Opening it again without RTLD_LOCAL shows it, and no later call hides it.
  if (id != no_module && graph_[id].presence == Presence::mapped)
    images_[id].is_hidden = open.local && (images_[id].is_hidden || contains(load.mapped, id));
  end(load, open.on_failure);
  return {id, id != no_module && !load.failed};
}

std::vector<ModuleId> Dyld::scope_of_handle(ModuleId library) const {
  std::vector<ModuleId> scope{library};
  for (std::size_t next = 0; next < scope.size(); ++next)
    for (const Need& need : graph_[scope[next]].needs)
      if (need.kind == NeedKind::import && graph_[need.module].binary) add_once(scope, need.module);
  return scope;
}

}  // namespace depscan
