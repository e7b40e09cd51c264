// Where Python code reaches the loader: extension modules, ctypes, and the folders that it adds.
#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "binary/contents.hpp"
#include "knowledge/python.hpp"
#include "runtimes/python/walk.hpp"

namespace depscan::python {
namespace {

// The strings among a binary's constants that begin with "package.".
std::vector<std::string> module_names_in(const std::vector<ByteView>& constants, std::string_view package) {
  constexpr std::size_t most = 256;
  const std::string start = text::format("{}.", package);
  std::vector<std::string> names;
  for (const ByteView& part : constants) {
    const std::string_view data = part.text();
    for (std::size_t at = text::find(data, start); at != std::string_view::npos && names.size() < most;
         at = text::find(data, start, at + 1))
      if (at == 0 || data[at - 1] == 0) add_once(names, text::until_nul(data.substr(at, 200)));
  }
  return names;
}

}  // namespace

void Walk::open(FailedOpen attempt, std::string_view exception, Frame& frame) {
  if (frame.is_required()) attempt.call.on_failure = OnFailure::carry_on;
  attempt.call.pass.importance = frame.is_required() ? Importance::required : Importance::expected;
  // Code may try several names for one library, so a name that has no file is no finding by itself.
  attempt.call.is_probe = !frame.is_required();
  const LoadResult result = events_.attempt(attempt.call, attempt.part);
  if (result.module != no_module) {
    std::vector<std::string>& route = events_.notes().routes[result.module];
    if (route.empty() || (frame.is_required() && !result.succeeded)) route = attempt.route;
    if (frame.is_required()) events_.apply(RelyOn{result.module});
    if (frame.is_relied_on() && result.succeeded)
      frame.importing->essential_libraries.push_back(result.module);
    if (attempt.call.name.starts_with("_ctypes.") && events_.is_loaded(result.module))
      ctypes_ = result.module;
  }
  attempt.call.is_probe = false;
  if (!result.succeeded && !frame.is_required())
    frame.raised = Raised{std::string(exception), std::move(attempt)};
}

void Walk::load_extension(const std::string& file, const std::string& name, Frame& frame) {
  Open call = by_path(file, Importance::expected, events_.graph().program);
  call.search = search_;
  call.global = opens_globally_;
  call.pass.binds_now = !opens_lazily_;
  open({call, route_to(name)}, "ImportError", frame);
}

// Only its strings hint at what an extension imports: the messages of known C headers, and names of modules.
void Walk::follow_c_imports(const Module& extension, Frame& frame) {
  const Entry file = system().files().find(extension.location.file);
  const Binary* binary = system().binary_of(file);
  if (!binary || extension.is_standard || !imports_any(*binary, "PyImport_Import*")) return;
  add_once(compiled_, top_level_of(extension.name));
  const Bytes bytes = bytes_of(*binary, system().files(), file);
  const std::vector<ByteView> constants = constant_data(*binary, bytes.view);

  const auto has = [&](std::string_view marker) {
    return std::ranges::any_of(constants,
                               [&](const ByteView& part) { return text::has(part.text(), marker); });
  };
  using Certainty = knowledge::PythonCImport::Certainty;
  for (const knowledge::PythonCImport& row : knowledge::python_c_imports) {
    const std::string module(row.module);
    if (top_level_of(extension.name) == module || !has(row.marker)) continue;
    if (row.certainty == Certainty::if_named && !has('\0' + module + '\0')) continue;
    if (row.certainty != Certainty::if_installed || truth_of(can_import(module)) == true)
      import_module(module, frame);
  }
  // Cython imports the modules whose C functions it calls as it starts.
  const bool is_certain = has(knowledge::cython_function_import);
  for (const std::string& name : module_names_in(constants, top_level_of(extension.name))) {
    const Module* package = pointer_in<Module>(imported(name.substr(0, name.rfind('.'))));
    if (!package || frame.raised || name == extension.name ||
        find(name, package).kind != Location::Kind::extension)
      continue;
    const auto import_it = [&] { import_module(name, frame); };
    is_certain ? import_it() : perhaps(frame, import_it);
  }
}

void Walk::load_known_files(const Module& module, Frame& frame) {
  const auto* row = first_where(
      knowledge::python_loads, [&](const knowledge::PythonLoad& each) { return each.module == module.name; });
  if (!row || module.location.kind != Location::Kind::source) return;
  const std::string folder = paths::parent(module.location.file);
  if (frame.is_required() && text::has(row->*python().dialect->known_files, module.name + ".")) {
    std::vector<std::string> folders = system().files().expand(folder, "python-3*");
    folders.push_back(folder);
    if (find_module(system(), python(), folders, module.name).kind != Location::Kind::extension)
      report({"ImportError",
              AbsentModule{module.name, module.name, route_to(module.name), folders, false, true}});
  }
  for (const std::string_view pattern : text::words(row->*python().dialect->known_files)) {
    for (const std::string& file : text::has(pattern, "*") ? system().files().expand(folder, pattern)
                                                           : std::vector{paths::join(folder, pattern)}) {
      if (frame.raised) return;
      if (!paths::file_name(file).starts_with(module.name + ".")) {
        open_library(file, {}, frame);
      } else if (find_module(system(), python(), {paths::parent(file)}, module.name).file == file) {
        load_extension(file, module.name, frame);
      }
    }
  }
}

// A module that cannot be read probably imports the extensions in its folder, or its namesake: ssl and _ssl.
void Walk::guess_imports(Module& module, Frame& frame) {
  if (module.location.kind == Location::Kind::source)
    note_gap(module, "its source is unreadable, over 16 MiB, or in an encoding that depscan does not know");
  // Windows' embeddable Python has its standard library as bytecode, which is taken to work.
  if (!module.is_standard) note_gap(module, "there is no source for it, only bytecode");
  const auto guess = [&](const std::string& name, const Module* parent) {
    if (find(name, parent).kind == Location::Kind::extension)
      perhaps(frame, [&] { import_module(name, frame); });
  };
  if (!text::has(module.name, ".")) guess("_" + module.name, nullptr);
  for (const std::string& folder : module.location.folders)
    for (const FolderItem& item : system().files().list(folder))
      guess(text::format("{}.{}", module.name, top_level_of(item.name)), &module);
}

FailedOpen Walk::sought(Open call, std::string_view verb, const Frame& frame) const {
  std::vector<std::string> route = route_to(top_level_of(frame.module->name));
  std::erase(route, "__main__");
  route.push_back(call.name);
  const std::string role = text::format("{} by the code of {}", verb, frame.module->name);
  return {std::move(call), std::move(route), {.role = role}};
}

// The code opens a library or adds a folder by an unknown name, so it may supply what is not found.
void Walk::note_computed(const Frame& frame) {
  if (frame.module->is_standard) return;
  add_once(computing_, top_level_of(frame.module->name));
  const Module* top = pointer_in<Module>(imported(std::string(top_level_of(frame.module->name))));
  if (top && !top->location.folders.empty())
    add_once(events_.notes().self_preparing_packages, top->location.folders.front());
}

Value Walk::open_library(const Value& name, const LoadFlags& flags, Frame& frame) {
  const std::string* text = text_in(name);
  if (std::holds_alternative<None>(name)) return Object();  // the program itself
  const bool is_path = text && text->find_first_of("/\\") != std::string::npos;
  const std::optional<std::string> path = is_path ? locate(name) : std::nullopt;
  if (!text || text->empty() || (is_path && !path)) {
    note_computed(frame);
    ++frame.doubts;
    return {};
  }
  Open call = path ? by_path(*path, Importance::expected) : Open{.name = *text};
  if (path) call.name = system().platform->file_name_for(call.name);
  call.opener = ctypes_ == no_module || path ? events_.graph().program : ctypes_;
  call.search = flags.search.value_or(search_ == SearchMode::default_dirs ? search_ : SearchMode::standard);
  call.global = flags.global;
  call.local = !flags.global;
  call.pass.binds_now = true;
  open(sought(call, "opened", frame), "OSError", frame);
  return Object();
}

// ctypes.util.find_library asks ldconfig and the linker on Linux, looks along PATH on Windows, and repeats
// dyld's old search on macOS.
Value Walk::find_library(const Value& name, Frame& frame) {
  const std::string* stem = text_in(name);
  if (!stem || stem->find_first_of("*?") != std::string::npos) return {};
  // Code tries the names of other systems in turn, and ldconfig lists none with a folder.
  if (stem->find_first_of("/\\") != std::string::npos)
    return system().platform->conventions.has_drive_letters ? Value() : Value(None());
  if (events_.graph().loader == LoaderKind::dyld)
    for (const std::string& own :
         {system().platform->library_file(*stem), text::format("{0}.framework/{0}", *stem)})
      if (system().platform->origin_of(own) == Platform::Origin::system) return own;
  std::vector<std::string> folders{paths::join(python().base_prefix, "lib"),
                                   paths::join(python().base_prefix, "Library/bin")};
  for (const Place& place : events_.process().places(events_.graph().program, Phase::runtime))
    if (place.source != depscan::Source::none || events_.graph().loader != LoaderKind::dyld)
      folders.push_back(place.folder);
  append(folders, system().expand("/usr/local/lib"));
  for (const std::string& folder : folders) {
    for (const std::string_view pattern : text::words(python().dialect->library_names))
      for (const std::string& file : system().files().expand(folder, text::replace_all(pattern, "{}", *stem)))
        if (const Binary* binary = system().binary_at(file);
            binary && binary->architecture == events_.graph().architecture)
          return own_name(*binary).empty() || paths::is_within(file, python().base_prefix) ||
                         binary->format() == Format::macho
                     ? file
                     : std::string(own_name(*binary));
  }
  if (events_.graph().system_is_presumed) return {};
  const std::string_view pattern = text::words(python().dialect->library_names).front();
  const Open wanted{.opener = events_.graph().program, .name = text::replace_all(pattern, "{}", *stem)};
  frame.last_caught = Raised{"OSError", sought(wanted, "sought", frame)};
  return None();
}

void Walk::add_dll_folder(const Value& folder, const Frame& frame) {
  if (const std::optional<std::string> located = locate(folder)) {
    if (heap_.spend(1000)) events_.apply(AddFolder{*located, AddFolder::List::dll_folders});
  } else {
    note_computed(frame);
  }
}

void Walk::note_probe(const std::string& path, bool is_there) {
  if (!text::matches_any_pattern("*.so *.so.#* *.dll *.dylib", path)) return;
  if (absent_library_.empty() || system().files().find(paths::parent(path)).is_folder())
    absent_library_ = paths::shorten(path);
  if (is_there) absent_library_.clear();
}

void Walk::set_dlopen_flags(const Value& flags) {
  const auto* bits = std::get_if<std::int64_t>(&flags);
  // Unknown flags are taken to hold RTLD_GLOBAL, the usual reason to set any.
  opens_globally_ = !bits || (*bits & rtld_global) != 0;
  opens_lazily_ = bits && (*bits & rtld_lazy) != 0;
}

}  // namespace depscan::python
