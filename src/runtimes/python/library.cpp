// The built-ins and the parts of the standard library that decide what gets imported and loaded.
#include "base/containers.hpp"
#include "base/text.hpp"
#include "runtimes/python/walk.hpp"

namespace depscan::python {
namespace {

struct Call {
  const Arguments& arguments;
  Walk& walk;
  Frame& frame;

  Value operator[](std::size_t position) const { return arguments.at(position); }
  Value at(std::size_t position, std::string_view name) const { return arguments.at(position, name); }
};

// Whether the attribute exists, where packages ask that to tell systems and builds apart.
std::optional<bool> has_attribute(const Value& owner, const Value& name, const Walk& walk) {
  const Module* module = pointer_in<Module>(owner);
  if (!module || !text_in(name)) return std::nullopt;
  const std::string full = module->name + "." + *text_in(name);
  const bool on_windows = walk.python().dialect->os_name == "nt";
  if (full == "os.add_dll_directory") return on_windows && walk.python().version >= Version{3, 8};
  if (text::matches_any_pattern("ctypes.windll ctypes.WinDLL sys.getwindowsversion", full)) return on_windows;
  if (text::matches_any_pattern("sys.?etdlopenflags os.RTLD_* os.fork", full)) return !on_windows;
  if (text::matches_any_pattern(
          "sys.frozen sys._MEIPASS sys.pypy_* sys.gettotalrefcount sys.getandroidapilevel", full))
    return false;
  const Value* value = value_at(module->scope->names, *text_in(name));
  return value && !is_unknown(*value) ? std::optional(true) : std::nullopt;
}

Value get_attribute(Call call) {
  const std::optional<bool> exists = has_attribute(call[0], call[1], call.walk);
  if (exists == false) return call[2];
  auto* module = pointer_in<Module>(call[0]);
  const Value name = call[1];
  if (!module || !text_in(name)) return {};
  if (module->is_standard && is_modelled(module->name))
    return standard_value(module->name + "." + *text_in(name), call.walk);
  return exists ? module->scope->names.at(*text_in(name)) : Value();
}

Value open_with_ctypes(Call call) {
  const Value winmode = call.at(SIZE_MAX, "winmode");
  const Value mode = call.at(1, "mode");
  LoadFlags flags{.global = truth_of(operate("&", mode, rtld_global, call.walk.heap())) == true};
  if (truth_of(winmode) == false && !std::holds_alternative<None>(winmode))
    flags.search = SearchMode::standard;
  if (are_equal(winmode, std::int64_t{8}) == true) flags.search = SearchMode::altered;
  return call.walk.open_library(call.at(0, "name"), flags, call.frame);
}

Value import_with_dunder(Call call) {
  const Value name = call[0];
  const Value level = call.at(4, "level");
  if (truth_of(level) != false) return call.walk.import_by_name({}, {}, call.frame);
  Value module = call.walk.import_by_name(name, {}, call.frame);
  const bool gives_top = text_in(name) && truth_of(call.at(3, "fromlist")) == false;
  return gives_top ? call.walk.imported(std::string(top_level_of(*text_in(name)))) : module;
}

Value copy_of_list(Call call) {
  const List* list = items_of(call[0]);
  if (call.arguments.plain.empty()) return call.walk.heap().list({});
  return list ? call.walk.heap().list(list->items, list->is_complete) : Value();
}

Value length_of(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return std::ssize(*text);
  const List* list = items_of(value);
  return list && list->is_complete ? Value(std::ssize(list->items)) : Value();
}

Value any_or_all(const List* list, bool decisive) {
  if (!list || !list->is_complete) return {};
  std::optional<bool> answer = !decisive;
  for (const Value& item : list->items) {
    if (truth_of(item) == decisive) return boolean(decisive);
    if (!truth_of(item)) answer.reset();
  }
  return boolean(answer);
}

Value open_namespace(Call call) {
  call.frame.module->is_open = call.frame.importing->is_open = true;
  if (auto* module = pointer_in<Module>(call[0])) module->is_open = true;
  return {};
}

Value give_up(Call call) {
  call.frame.raised = call.frame.last_caught.value_or(Raised());
  call.frame.raised->type = "SystemExit";
  return {};
}

// These change the interpreter, and return nothing of use. False for any other function.
bool call_for_effect(std::string_view name, Call call) {
  Walk& walk = call.walk;
  if (name == "os.add_dll_directory") {
    walk.add_dll_folder(call[0], call.frame);
  } else if (name == "sys.setdlopenflags") {
    walk.set_dlopen_flags(call[0]);
  } else if (is_any(name, {"sys.meta_path.append", "sys.meta_path.insert", "sys.path_hooks.append",
                           "sys.path_hooks.insert"})) {
    walk.add_import_hook(call.frame);
  } else if (name == "sys.modules.setdefault" || name == "sys.modules.update") {
    walk.add_alias(call[0], call[1], call.frame);
  } else if (name == "os.environ.setdefault") {
    walk.set_variable(call[0], walk.variable(call[0], call[1]), call.frame);
  } else if (name == "site.addsitedir") {
    if (const std::optional<std::string> folder = walk.locate(call[0]))
      walk.add_site_folder(*folder, call.frame);
  } else {
    return false;
  }
  return true;
}

std::optional<Value> call_built_in(std::string_view name, Call call) {
  if (name == "__import__") return import_with_dunder(call);
  if (name == "hasattr") return boolean(has_attribute(call[0], call[1], call.walk));
  if (name == "getattr") return get_attribute(call);
  if (is_any(name, {"globals", "locals", "vars", "exec", "setattr"})) return open_namespace(call);
  if (is_any(name, {"str", "os.fspath", "os.fsdecode", "os.fsencode"})) return as_text(call[0]);
  if (name == "bool") return boolean(truth_of(call[0]));
  if (is_any(name, {"list", "tuple", "sorted", "set", "frozenset"})) return copy_of_list(call);
  if (name == "len") return length_of(call[0]);
  if (name == "any" || name == "all") return any_or_all(items_of(call[0]), name == "any");
  if (is_any(name, {"isinstance", "print", "repr"})) return Value();  // these change no list
  return call_on_paths(name, call.arguments, call.walk);
}

}  // namespace

bool is_modelled(std::string_view module) {
  return is_any(module, {"sys", "os", "os.path", "ctypes", "ctypes.util", "importlib", "importlib.util",
                         "pathlib", "glob", "platform", "site", "typing", "contextlib", "warnings"});
}

Value standard_value(std::string_view name, Walk& walk) {
  if (name == "None") return None();
  if (is_any(name, {"False", "typing.TYPE_CHECKING", "sys.frozen", "os.RTLD_LOCAL", "ctypes.RTLD_LOCAL",
                    "ctypes.DEFAULT_MODE"}))
    return std::int64_t{0};
  if (name == "True") return std::int64_t{1};
  if (name == "os.RTLD_LAZY") return rtld_lazy;
  if (name == "os.RTLD_NOW") return rtld_now;
  if (name == "os.RTLD_GLOBAL" || name == "ctypes.RTLD_GLOBAL") return rtld_global;
  const Installation& python = walk.python();
  if (name == "sys.platform") return std::string(python.dialect->sys_platform);
  if (name == "sys.version_info")
    return walk.heap().list({std::int64_t{python.version[0]}, std::int64_t{python.version[1]}, {}, {}, {}});
  if (name == "sys.prefix" || name == "sys.exec_prefix") return python.prefix;
  if (name == "sys.base_prefix" || name == "sys.base_exec_prefix") return python.base_prefix;
  if (name == "sys.executable") return python.executable;
  if (name == "sys.implementation.name") return std::string("cpython");
  if (name == "os.name") return std::string(python.dialect->os_name);
  if (name == "site.USER_SITE") return python.user_site;
  const std::string_view member = name.starts_with("os.") ? last_name_of(name) : "";
  if (member == "sep") return std::string("/");  // as the walk spells paths on any system
  if (member == "pathsep") return std::string(1, walk.system().platform->conventions.list_separator);
  if (member == "pardir") return std::string("..");
  if (member == "curdir") return std::string(".");
  return Builtin{std::string(name)};
}

std::optional<Value> call_standard(std::string_view name, const Arguments& arguments, Walk& walk,
                                   Frame& frame) {
  const Call call{arguments, walk, frame};
  const Dialect& dialect = *walk.python().dialect;
  const Architecture& machine = walk.architecture();
  if (is_any(name, {"ctypes.CDLL", "ctypes.PyDLL", "ctypes.WinDLL", "ctypes.OleDLL"}))
    return open_with_ctypes(call);
  if (name == "ctypes.util.find_library") return walk.find_library(call[0], frame);
  if (name == "importlib.import_module")
    return walk.import_by_name(call.at(0, "name"), call.at(1, "package"), frame);
  if (name == "importlib.util.find_spec") return walk.can_import(call[0]);
  if (name == "site.getsitepackages") return walk.heap().texts(walk.python().site_folders);
  if (name == "os.getenv" || name == "os.environ.get") return walk.variable(call[0], call.at(1, "default"));
  if (name == "sys.getdlopenflags") return rtld_now;
  if (name == "sys.exit") return give_up(call);
  if (name == "platform.system") return std::string(dialect.platform_system);
  if (name == "platform.machine" && machine.cpu == Cpu::x86_64) return std::string(dialect.x86_64);
  if (name == "platform.python_implementation") return std::string("CPython");
  if (name == "platform.architecture") return walk.heap().list({std::to_string(machine.bits) + "bit", {}});
  return call_for_effect(name, call) ? Value(Object()) : call_built_in(name, call);
}

}  // namespace depscan::python
