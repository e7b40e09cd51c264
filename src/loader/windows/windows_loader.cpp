#include "loader/windows/windows_loader.hpp"

#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"

namespace depscan {
namespace {

// A .NET program for any processor runs as the system's own kind of process.
Cpu process_machine(const Scenario& scenario, const Host& host) {
  const Image& image = main_image(scenario, host);
  if (image.pe.managed != ManagedCode::any_cpu) return image.architecture.cpu;
  for (const Cpu machine : {Cpu::x86_64, Cpu::arm64})
    if (!windows_system_for(scenario, machine).unfit) return machine;
  return Cpu::x86;
}

}  // namespace

WindowsLoader::WindowsLoader(const Scenario& scenario, Host host)
    : Loader(scenario, std::move(host)),
      system_(windows_system_for(scenario, process_machine(scenario, host_))) {
  graph_.loader = LoaderKind::windows;
  graph_.architecture.cpu = process_machine(scenario, host_);
  graph_.has_system_files = system_.has_files;
  if (system_.unfit) graph_.unfit_system = Cause::wrong_architecture;
  if (!system_.has_files)
    graph_.assumptions.emplace_back(
        "there are no Windows files to look at, so system DLLs are taken as present");
  if (scenario.image->pe.managed != ManagedCode::none)
    graph_.assumptions.emplace_back(
        "it is a .NET assembly, whose references and P/Invoke targets are not followed");
}

std::optional<Defect> WindowsLoader::defect_of(const Reading& reading) const {
  if (!reading.image) return reading.defect;
  if (reading.image->format != Format::pe)
    return Defect{DefectKind::other_kind, "is a Linux file, not a DLL"};
  if (!can_load(*reading.image)) return wrong_architecture(architecture_name(*reading.image));
  return std::nullopt;
}

void WindowsLoader::begin_pass(const Pass& pass, SearchMode mode, const std::string& own_folder) {
  pass_ = pass;
  order_ = std::make_shared<const std::vector<Place>>(
      search_order(scenario_, host_, system_, flags_of(mode), own_folder));
}

void WindowsLoader::on_loaded(ModuleId id) {
  LoadedModule& module = graph_.modules[id];
  if (pass_.starts_process && graph_.program == no_module) graph_.program = id;
  module.system = id != target_id && system_.has_files &&
                  paths::is_within(text::lower(module.path), text::lower(system_.windows_folder));
  // Only a manifest leads to a side-by-side DLL, so its bare name stays free.
  if (module.found_by != Source::side_by_side)
    names_.try_emplace(text::lower(paths::file_name(module.opened_as)), id);

  links_.resize(graph_.size());
  Links& links = links_[id];
  links.known = module.found_by == Source::known_dll;
  links.order = order_;
  if (const std::uint16_t flags = module.image->pe.dependent_load_flags;
      (flags & load_flags::any_search) != 0)
    links.order = std::make_shared<const std::vector<Place>>(
        search_order(scenario_, host_, system_, flags, paths::parent(module.opened_as)));
  if (module.parent != no_module) links.context = links_[module.parent].context;
  // An EXE that is loaded as a library is mapped without its imports.
  if (module.image->pe.is_dll || id == graph_.program) loaded_.push_back(id);
}

void WindowsLoader::activate_manifest(ModuleId id) {
  std::optional<ActivationContext> context = activation_context(scenario_, system_, graph_[id]);
  if (!context) {
    // Redirection is off for a program with a manifest.
    const Entry local =
        id == graph_.program ? scenario_.files().find(graph_[id].opened_as + ".local") : Entry();
    if (local.is_folder()) local_folder_ = local.path;
    return;
  }
  if (context->defect) add_fault(Code::missing_assembly, id, id, graph_[id].name).defect = context->defect;
  for (const AssemblyIdentity& assembly : context->missing) {
    Lookup lookup;
    if (system_.has_files)
      lookup.attempts.push_back(
          {Source::side_by_side, paths::join(system_.windows_folder, "WinSxS"), Outcome::absent});
    lookup.attempts.push_back(
        {Source::side_by_side, paths::join(paths::parent(graph_[id].path), assembly.name), Outcome::absent});
    settle(id, assembly.name, NeedKind::assembly, std::move(lookup));
  }
  links_[id].context = std::make_shared<const ActivationContext>(std::move(*context));
}

void WindowsLoader::load_imports() {
  for (; walked_ < loaded_.size(); ++walked_) {
    const ModuleId id = loaded_[walked_];
    activate_manifest(id);
    if (graph_[id].image->pe.managed == ManagedCode::any_cpu)
      continue;  // its one import only serves old systems
    for (const PeImport& import : graph_[id].image->pe.imports)
      if (!import.delayed) bind(id, resolve(id, import.dll, NeedKind::import), import);
  }
}

// By the time of a delay-load, the flags of the call that loaded the module are gone.
void WindowsLoader::load_delayed() {
  for (; delays_walked_ < loaded_.size(); ++delays_walked_) {
    const ModuleId id = loaded_[delays_walked_];
    if (graph_[id].system || graph_[id].image->pe.wine_builtin) continue;
    for (const PeImport& import : graph_[id].image->pe.imports) {
      if (!import.delayed) continue;
      const Pass& own = graph_[id].pass;
      begin_pass({std::max(own.phase, Phase::delay), std::min(own.importance, Importance::expected)},
                 SearchMode::standard, {});
      bind(id, resolve(id, import.dll, NeedKind::delay), import);
      load_imports();
    }
  }
}

ModuleId WindowsLoader::load_file(ModuleId opener, const std::string& path, Source source, NeedKind kind,
                                  SearchMode mode, const Pass& pass) {
  begin_pass(pass, mode, paths::parent(path));
  const ModuleId id = settle_file(opener, path, source, kind);
  load_imports();
  return id;
}

void WindowsLoader::start() {
  const bool plug_in = !is_program(*scenario_.image);
  links_.resize(1);
  if (!plug_in || !host_.program.empty())
    load_file(no_module, plug_in ? host_.program : scenario_.target, plug_in ? Source::host : Source::target,
              NeedKind::import, SearchMode::standard, {.starts_process = true});
  for (const std::string& path : scenario_.settings.preloads)
    load_file(graph_.main_module(), path, Source::preload, NeedKind::preload, SearchMode::altered, {});
  if (plug_in)
    load_file(graph_.program, scenario_.target, Source::target, NeedKind::runtime, host_.search, {});
  load_delayed();
}

ModuleId WindowsLoader::open(const Opening& opening) {
  ModuleId id = no_module;
  if (opening.folder.empty()) {
    begin_pass(opening.pass, opening.search, {});
    id = resolve(opening.opener, opening.name, opening.kind);
    load_imports();
  } else {
    id = load_file(opening.opener, paths::join(opening.folder, opening.name), Source::exact_path,
                   opening.kind, opening.search, opening.pass);
  }
  load_delayed();
  return id;
}

std::vector<Place> WindowsLoader::places(ModuleId importer, Phase phase) const {
  const bool own_imports =
      importer < links_.size() && links_[importer].order && graph_[importer].phase == phase;
  return own_imports ? *links_[importer].order : search_order(scenario_, host_, system_, 0, {});
}

}  // namespace depscan
