// The import statements, as importlib carries them out.
#include <utility>

#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "knowledge/python.hpp"
#include "runtimes/python/walk.hpp"

namespace depscan::python {
namespace {

bool is_package(const Module& module) {
  return module.scope->names.contains("__path__");
}

// "..b" in the package "a.x" is "a.b". Empty when it leads above the top.
std::string absolute_name(std::string_view name, std::string_view package) {
  if (!name.starts_with('.')) return std::string(name);
  for (name.remove_prefix(1); name.starts_with('.'); name.remove_prefix(1)) {
    if (!text::has(package, ".")) return {};
    package = package.substr(0, package.rfind('.'));
  }
  return name.empty() || package.empty() ? std::string(package) : text::format("{}.{}", package, name);
}

// A method, which is not followed, may install it, as pkg_resources.extern's does.
bool has_own_finder(const Module& package) {
  return package.source && std::ranges::any_of(package.source->lines(), [](const Line& line) {
           return text::has(line.text, "sys.meta_path.append(") ||
                  text::has(line.text, "sys.meta_path.insert(");
         });
}

std::string package_of(const Module& module) {
  return absolute_name(is_package(module) ? "." : "..", module.name);
}

}  // namespace

// From 3.15, an import at the top of a module waits for its first use if __lazy_modules__ names it (PEP 810).
bool Walk::is_lazy(const std::string& name, const Frame& frame) const {
  const Value* listed = value_at(frame.module->scope->names, "__lazy_modules__");
  const List* list = listed ? pointer_in<List>(*listed) : nullptr;
  const auto is_it = [&](const Value& item) { return text_in(item) && *text_in(item) == name; };
  return python().version >= Version{3, 15} && frame.scope == frame.module->scope && frame.is_relied_on() &&
         list && std::ranges::any_of(list->items, is_it);
}

void Walk::run_import(const Statement& statement, Frame& frame) {
  for (const Alias& alias : statement.aliases) {
    if (is_lazy(alias.name, frame)) {
      perhaps(frame, [&] { import_module(alias.name, frame); });
      bind(alias.as_name.empty() ? std::string(top_level_of(alias.name)) : alias.as_name, Value(), frame);
      continue;
    }
    Module* module = import_module(alias.name, frame);
    if (frame.raised) return;
    const std::string top(top_level_of(alias.name));
    if (alias.as_name.empty()) bind(top, imported(top), frame);
    if (!alias.as_name.empty()) bind(alias.as_name, module ? Value(module) : Value(), frame);
  }
}

void Walk::run_import_from(const Statement& statement, Frame& frame) {
  if (statement.name == "__future__") return;
  const std::string name = absolute_name(statement.name, package_of(*frame.module));
  if (is_lazy(name, frame) && std::ranges::count(statement.aliases, "*", &Alias::name) == 0)
    return perhaps(frame, [&] { run_import_from(statement, frame); });
  Module* from = import_module(name, frame);
  for (const Alias& alias : statement.aliases) {
    if (frame.raised) return;
    if (alias.name == "*") {
      if (from) import_all(*from, frame);
      frame.module->is_open = frame.module->is_open || !from || from->is_open;
    } else if (const Value value = from ? import_member(*from, alias.name, frame) : Value(); !frame.raised) {
      bind(alias.as_name.empty() ? alias.name : alias.as_name, value, frame);
    }
  }
}

void Walk::import_all(Module& from, Frame& frame) {
  const Value* all = value_at(from.scope->names, "__all__");
  const List* listed = all ? pointer_in<List>(*all) : nullptr;
  for (const Value& name : listed ? Values(listed->items) : Values()) {
    const std::string* text = text_in(name);
    if (!text || frame.raised) continue;
    const bool is_there = from.scope->names.contains(*text) ||
                          (is_package(from) && find(*text, &from).kind != Location::Kind::nowhere);
    bind(*frame.scope, *text, is_there ? import_member(from, *text, frame) : Value(), frame);
  }
  if ((listed && listed->is_complete) || from.scope == frame.scope) return;
  if (all) frame.module->is_open = true;
  for (const auto& [name, value] : from.scope->names)
    if (!name.starts_with('_') && !(all && frame.scope->names.contains(name)))
      bind(*frame.scope, name, value, frame);
}

Value Walk::import_member(Module& from, const std::string& name, Frame& frame) {
  const std::string full = text::format("{}.{}", from.name, name);
  const auto absence = [&](bool is_suspicion) {
    return Raised{"ImportError", AbsentModule{full, frame.module->name, route_to(full), folders_of(&from),
                                              true, is_suspicion}};
  };
  if (Module** child = value_at(modules_, full);
      child && (*child)->state != Module::State::failed && !(*child)->is_required &&
      (!from.scope->names.contains(name) || is_unknown(from.scope->names[name]) ||
       pointer_in<Module>(from.scope->names[name]) == *child))
    return import_child(full, &from, frame) ? Value(*child) : Value();
  if (from.scope->names.contains(name)) return attribute_of(&from, name, frame);
  if (is_package(from) && (modules_.contains(full) || find(full, &from).kind != Location::Kind::nowhere)) {
    Module* child = import_child(full, &from, frame);
    return child ? Value(child) : Value();
  }
  // In `from package import name`, the name is surely a missing submodule only if the package's source never
  // mentions it, and cannot define it unseen.
  const bool is_closed = is_package(from) && !from.is_open && !from.scope->names.contains("__getattr__") &&
                         !may_have_hidden_modules(&from);
  const auto mentions_it = [&](const Line& line) {
    return kind_of(line.text) != Statement::Kind::pass && !line.text.starts_with("__all__") &&
           text::has_word(line.text, name);
  };
  if (is_closed &&
      (&from == frame.module || !from.source || std::ranges::none_of(from.source->lines(), mentions_it))) {
    fail(absence(false), frame);
    return {};
  }
  if (is_package(from) && from.state == Module::State::running && frame.is_required()) report(absence(true));
  ++frame.doubts;
  return attribute_of(&from, name, frame);
}

Module* Walk::import_module(const std::string& name, Frame& frame) {
  if (!is_module_name(name)) return nullptr;
  Module* module = nullptr;
  for (std::size_t end = 0; end != std::string::npos;) {
    end = name.find('.', end + 1);
    module = import_child(name.substr(0, end), module, frame);
    if (!module) return nullptr;
  }
  return module;
}

Module* Walk::import_child(const std::string& name, Module* parent, Frame& frame) {
  Module* const* known = value_at(modules_, name);
  Module* module = known ? *known : nullptr;
  if (!module && (is_built_in(name) || text::matches_any_pattern(knowledge::python_startup_modules, name))) {
    module = &add_module(name, {});
    module->is_standard = true;
  } else if (!module) {
    Location location = find(name, parent);
    if (location.kind == Location::Kind::nowhere) {
      miss(name, parent, frame);
      return nullptr;
    }
    module = &add_module(name, std::move(location));
    execute(*module, frame.is_required(), frame.depth);
  } else if (module->state == Module::State::failed && frame.is_required()) {
    execute(*module, true, frame.depth);
  }

  if (module->state == Module::State::failed) {
    frame.raised = module->failure;
    return nullptr;
  }
  if (module->location.kind == Location::Kind::bytecode) ++frame.doubts;
  if (parent && (!known || !parent->scope->names.contains(std::string(last_name_of(name)))))
    parent->scope->names[std::string(last_name_of(name))] = module;
  if (frame.is_required()) {
    rely_on(*module);
  } else if (frame.is_relied_on()) {
    frame.importing->essential_modules.push_back(module);
  }
  return module;
}

std::vector<std::string> Walk::folders_of(const Module* parent) const {
  const Value* own = parent ? value_at(parent->scope->names, "__path__") : nullptr;
  const List* list = parent ? (own ? pointer_in<List>(*own) : nullptr) : path_;
  std::vector<std::string> folders;
  for (const Value& entry : list ? list->items : Values())
    if (std::optional<std::string> folder = locate(entry)) folders.push_back(std::move(*folder));
  return parent && !list ? parent->location.folders : folders;
}

Location Walk::find(const std::string& name, const Module* parent) const {
  Location found = find_module(system(), python(), folders_of(parent), last_name_of(name));
  const std::string* editable = found.file.empty() ? value_at(editable_, name) : nullptr;
  return editable ? find_module(system(), python(), {paths::parent(*editable)}, paths::file_name(*editable))
                  : found;
}

bool Walk::is_built_in(const std::string& name) const {
  if (text::has(name, ".")) return false;
  const auto has_it = [&](const knowledge::PythonCoreModules& row) {
    return python().version[1] >= row.since && text::matches_any_pattern(row.names, name);
  };
  if (std::ranges::any_of(knowledge::python_core_modules, has_it) ||
      text::matches_any_pattern(python().dialect->built_in_modules, name))
    return true;
  const std::string init = "PyInit_" + name;
  for (const LoadedModule& module : events_.graph().modules) {
    if (!module.pass.starts_process) break;
    if (module.binary && exports_name(*module.binary, init)) return true;
  }
  return false;
}

bool Walk::may_have_hidden_modules(const Module* parent) const {
  const Value* own = parent ? value_at(parent->scope->names, "__path__") : nullptr;
  const List* list = own ? pointer_in<List>(*own) : path_;
  const auto is_vague = [](const Value& entry) { return !text_in(entry); };
  if (!list || !list->is_complete || std::ranges::any_of(list->items, is_vague) || has_unknown_hook_)
    return true;
  if (!parent) return false;
  const bool is_plain = own && (parent->location.kind == Location::Kind::source ||
                                parent->location.kind == Location::Kind::namespace_package);
  return !is_plain || contains(hooked_packages_, top_level_of(parent->name)) || has_own_finder(*parent);
}

void Walk::miss(const std::string& name, const Module* parent, Frame& frame) {
  // A module can make its own submodules, as six makes six.moves. setuptools' hook supplies distutils.
  const bool is_made = parent ? (!is_package(*parent) && (!parent->source || parent->is_standard)) ||
                                    contains(hooked_packages_, top_level_of(name)) || has_own_finder(*parent)
                              : name == "distutils" && contains(hooked_packages_, "_distutils_hack");
  // A Python without a folder of extensions has them linked in, and need not export their names.
  const bool is_hidden_built_in = !parent && frame.module->is_standard &&
                                  !system().files().find(python().standard_folders.back()).is_folder();
  AbsentModule absent{name, frame.module->name, route_to(name), folders_of(parent)};
  if (is_made || is_hidden_built_in || may_have_hidden_modules(parent)) {
    ++frame.doubts;
    absent.is_suspicion = true;
    if (frame.is_required() && parent) report({"", absent});
    if (frame.is_relied_on() && !is_made && !is_hidden_built_in)
      note_gap(*frame.importing, "no file was found for " + name + ", but a hook or sys.path may supply it");
    // `try: import winreg` and the like ask for a module of another system or release.
    if (!parent && !is_made && frame.is_guarded) frame.raised = Raised{"ModuleNotFoundError"};
    return;
  }
  fail({"ModuleNotFoundError", std::move(absent)}, frame);
}

Module& Walk::add_module(const std::string& name, Location location) {
  Module& module = all_modules_.emplace_back(Module{name, std::move(location), &scopes_.emplace_back()});
  const std::string& file = module.location.file;
  const auto holds_file = [&](const std::string& folder) { return paths::is_within(file, folder); };
  module.is_standard =
      std::ranges::any_of(python().standard_folders, holds_file) && !text::has(file, "-packages/");
  modules_[name] = &module;
  return module;
}

void Walk::execute(Module& module, bool is_required, int depth) {
  const Location& location = module.location;
  auto& names = module.scope->names;
  // What a script does under `if __name__ == "__main__"` depends on its arguments, so it only may run.
  const bool is_main = module.name == "__main__" || module.name == run_.main_module + ".__main__" ||
                       (module.name == run_.main_module && location.folders.empty());
  names["__name__"] = is_main ? Value() : module.name;
  if (!location.folders.empty()) names["__path__"] = heap_.texts(location.folders);
  if (!location.file.empty()) names["__file__"] = location.file;
  names["__package__"] = package_of(module);
  module.state = Module::State::running;
  module.is_required = is_required;
  running_.push_back(&module);
  absent_library_.clear();
  Frame frame{.module = &module, .importing = &module, .scope = module.scope, .depth = depth + 1};
  const std::size_t mark = doubtful_.size();

  ahead_.begin(location);
  if (location.kind == Location::Kind::source) module.source = source_of(system(), location.file);
  module.is_open = !module.source && location.kind != Location::Kind::namespace_package;
  if (location.kind == Location::Kind::extension) {
    load_extension(location.file, module.name, frame);
    if (!frame.raised) follow_c_imports(module, frame);
  } else if (!module.source && !location.file.empty()) {
    guess_imports(module, frame);
  }
  if (frame.depth > deepest_block) note_gap(module, too_deep);
  // Where the failure is an error, the walk goes on as if it were mended, so that one scan shows every fault.
  for (Block rest = module.source ? module.source->lines() : Block();
       !rest.empty() && !frame.raised && frame.depth <= deepest_block && heap_.spend(1);) {
    run_first(rest, frame);
    if (frame.raised && is_required) report(*std::exchange(frame.raised, {}));
  }
  if (!frame.raised) load_known_files(module, frame);

  doubtful_.resize(std::min(mark, doubtful_.size()));
  running_.pop_back();
  absent_library_.clear();
  module.failure = std::move(frame.raised);
  module.state = module.failure ? Module::State::failed : Module::State::imported;
}

void Walk::rely_on(Module& module) {
  for (std::vector<Module*> waiting{&module}; !waiting.empty();) {
    Module& next = *waiting.back();
    waiting.pop_back();
    if (next.state == Module::State::imported) next.is_required = true;
    for (const ModuleId id : std::exchange(next.essential_libraries, {})) events_.apply(RelyOn{id});
    append(waiting, std::exchange(next.essential_modules, {}));
  }
}

// The packages on the way, and then the name itself.
std::vector<std::string> Walk::route_to(std::string_view name) const {
  std::vector<std::string> route;
  for (const Module* module : running_)
    if (module->name != "__main__") add_once(route, top_level_of(module->name));
  add_once(route, top_level_of(name));
  if (text::has(name, ".")) route.emplace_back(last_name_of(name));
  return route;
}

Value Walk::import_by_name(const Value& name, const Value& package, Frame& frame) {
  const std::string* text = text_in(name);
  const std::string full = text ? absolute_name(*text, text_in(package) ? *text_in(package) : "") : "";
  if (full.empty()) {
    ++frame.doubts;
    frame.module->is_open = true;
    if (frame.is_required() && !frame.module->is_standard)
      add_once(computing_, top_level_of(frame.module->name));
  }
  Module* module = import_module(full, frame);
  return module ? Value(module) : Value();
}

Value Walk::can_import(const Value& name) {
  const std::string* text = text_in(name);
  if (!text || text::has(*text, ".") || !is_module_name(*text)) return {};
  if (is_built_in(*text) || find(*text, nullptr).kind != Location::Kind::nowhere) return Object();
  return may_have_hidden_modules(nullptr) ? Value() : None();
}

Value Walk::imported(const Value& name) {
  Module* const* module = text_in(name) ? value_at(modules_, *text_in(name)) : nullptr;
  return module ? Value(*module) : Value();
}

void Walk::add_alias(const Value& name, const Value& module, const Frame& frame) {
  const std::string* text = text_in(name);
  if (!text) {
    add_once(hooked_packages_, top_level_of(frame.importing->name));
    add_once(hooked_packages_, top_level_of(frame.module->name));
    return;
  }
  if (Module* const* known = value_at(modules_, *text)) {
    (*known)->is_open = true;
  } else if (auto* same = pointer_in<Module>(module)) {
    modules_[*text] = same;
    add_once(hooked_packages_, top_level_of(same->name));
  } else {
    add_module(*text, {});
  }
}

void Walk::add_import_hook(const Frame& frame) {
  const std::string_view package = top_level_of(frame.module->name);
  // setuptools' finder for an editable install lists its packages and their folders in MAPPING.
  const Value* mapping =
      package.starts_with("__editable__") ? value_at(frame.module->scope->names, "MAPPING") : nullptr;
  if (const Dict* dict = mapping ? pointer_in<Dict>(*mapping) : nullptr) {
    for (std::size_t at = 0; at < dict->values.size(); ++at)
      if (const auto folder = locate(dict->values[at]); folder && text_in(dict->keys.items[at]))
        editable_[*text_in(dict->keys.items[at])] = *folder;
    return;
  }
  add_once(hooked_packages_, package);
  // A hook that a .pth file or sitecustomize installs may supply any module, not just its own package's.
  if (running_.front()->name == "site" &&
      !text::matches_any_pattern(knowledge::python_harmless_hooks, package))
    has_unknown_hook_ = true;
}

}  // namespace depscan::python
