// Follows Python code as it would run, without running it, and yields what it loads.
//
// A statement is certain, or it merely may run: under a test whose outcome is unknown, both branches are
// followed, and what they assign is unknown afterwards. A failure is an error only where every step towards
// it is certain and no handler swallows it. Elsewhere it is raised as in Python, so that fallbacks are
// followed. A required module that cannot be followed makes the verdict unknown.
#pragma once

#include <functional>
#include <unordered_map>

#include "runtimes/python/finder.hpp"
#include "runtimes/python/read_ahead.hpp"
#include "runtimes/python/source/syntax.hpp"
#include "runtimes/python/values.hpp"
#include "runtimes/runtimes.hpp"

namespace depscan::python {

struct Scope {
  std::unordered_map<std::string, Value> names;
  Scope* outer = nullptr;
};

struct FailedOpen {
  Open call;
  std::vector<std::string> route;
  Part part;
};

// An exception on its way up. It has no cause unless a failed load or import led to it.
struct Raised {
  std::string type;
  std::variant<std::monostate, FailedOpen, AbsentModule> cause;
};

struct Module {
  enum class State { running, imported, failed };

  std::string name;
  Location location;
  Scope* scope = nullptr;
  const Source* source = nullptr;
  std::string gap;  // the first reason why it could not be followed; empty if there is none
  State state = State::imported;
  bool is_standard = false;
  bool is_open = true;  // it may have names that the walk has not seen
  bool is_required = false;
  std::optional<Raised> failure;
  // What becomes required once this module is.
  std::vector<Module*> essential_modules;
  std::vector<ModuleId> essential_libraries;
};

struct Function {
  Block definition;
  Scope* closure = nullptr;
  Module* module = nullptr;
  mutable int calls = 0;
  // These are worked out when first wanted.
  mutable std::optional<bool> is_generator;
  mutable std::optional<std::vector<Expr>> parameters;
};

// One module's or function's body, while it is followed.
struct Frame {
  // How far an uncertain `break`, `continue` or `return` may have jumped.
  enum class Jump { none, in_loop, out };

  Module* module = nullptr;     // whose code it is
  Module* importing = nullptr;  // whose import it is part of
  Scope* scope = nullptr;
  int depth = 0;
  int calls = 0;
  bool may_not_run = false;
  bool is_guarded = false;  // by a handler that may swallow a failure
  Jump jump{};
  std::size_t doubts = 0;  // counts the steps that may have raised unseen
  std::optional<Raised> raised;
  std::optional<Raised> last_caught;
  std::optional<Raised> handled;  // by the handler that is running
  Value result = None();
  std::vector<std::string> globals;

  bool is_certain() const { return !may_not_run && jump == Jump::none; }
  bool is_relied_on() const { return is_certain() && !is_guarded; }
  bool is_required() const { return is_relied_on() && importing->is_required; }
};

struct Arguments {
  Values plain;
  std::map<std::string, Value, std::less<>> named;
  bool are_placed = true;  // false after a `*rest` of unknown length

  // None when it is not given.
  Value at(std::size_t position, std::string_view name = {}) const;
};

constexpr std::int64_t rtld_lazy = 1, rtld_now = 2, rtld_global = 0x100;  // from <dlfcn.h>

// How a library is to be opened through ctypes or cffi.
struct LoadFlags {
  bool global = false;
  std::optional<SearchMode> search;  // Python's own when unset
};

class Walk {
 public:
  Walk(const PythonRun& run, SearchMode search, Events& events);

  // startup.cpp: site.py's work, the script, and each import.
  void run();

  // What the standard library's functions (library.cpp) work with.
  Heap& heap() { return heap_; }
  const System& system() const { return events_.system(); }
  const Installation& python() const { return *run_.installation; }
  const Architecture& architecture() const { return events_.graph().architecture; }
  // Nothing unless the value is a path that leads somewhere on the machine.
  std::optional<std::string> locate(const Value& path) const;
  Value variable(const Value& name, const Value& otherwise) const;
  void set_variable(const Value& name, const Value& value, const Frame& frame);
  void add_site_folder(const std::string& folder, Frame& frame);

  // imports.cpp
  Value import_by_name(const Value& name, const Value& package, Frame& frame);
  Value can_import(const Value& name);
  Value imported(const Value& name);
  // An entry of sys.modules that the code makes itself.
  void add_alias(const Value& name, const Value& module, const Frame& frame);
  void add_import_hook(const Frame& frame);

  // loads.cpp
  Value open_library(const Value& name, const LoadFlags& flags, Frame& frame);
  Value find_library(const Value& name, Frame& frame);
  void add_dll_folder(const Value& folder, const Frame& frame);
  // Code may test for a library with os.path.exists, and raise before any load.
  void note_probe(const std::string& path, bool is_there);
  void set_dlopen_flags(const Value& flags);

 private:
  // Python's own limit of recursion comes at about this depth.
  static constexpr int deepest_block = 400;
  static constexpr const char* too_deep = "its blocks, calls or imports are nested too deeply";

  enum class Flow { next, broke, continued, returned, raised };

  // statements.cpp
  // A line that does not parse is a gap in its module. The second keeps its result.
  Statement parse(const Line& line, const Frame& frame);
  const Statement& parsed(const Line& line, const Frame& frame);
  Flow run_block(Block block, Frame& frame);
  Flow run_first(Block& block, Frame& frame);
  Flow run_simple(const Statement& statement, Frame& frame);
  void define(Block& block, Frame& frame);
  // Of an `if` or a `match`: the first clause that passes the test.
  Flow run_clauses(const std::vector<Block>& clauses, const Value& subject, Frame& frame);
  std::optional<bool> passes(const Statement& clause, const Value& subject, Frame& frame);
  std::optional<bool> matches(const Expr& pattern, const Value& subject, Frame& frame);
  std::optional<bool> parts_match(const Expr& pattern, const Value& subject, Frame& frame);
  Flow run_loop(Block& block, Frame& frame);
  Flow run_with(Block block, Frame& frame);
  // Follows code that may not run. Nothing that it raises gets out.
  static void perhaps(Frame& frame, const std::function<void()>& follow);
  Flow perhaps(Block block, Frame& frame);
  void assign(const Expr& target, const Value& value, Frame& frame);
  void bind(const std::string& name, const Value& value, const Frame& frame);
  void bind(Scope& scope, const std::string& name, Value value, const Frame& frame);
  void forget_since(std::size_t mark);

  // exceptions.cpp
  Flow run_try(Block& block, Frame& frame);
  Flow run_handler(const std::vector<Block>& handlers, Frame& frame);
  void raise(const Expr& exception, Frame& frame);
  // Reports it if the import cannot do without, and otherwise raises it.
  void fail(Raised raised, Frame& frame);
  void report(const Raised& raised);

  // expressions.cpp
  Value evaluate(const Expr& expr, Frame& frame);
  Value evaluate_kind(const Expr& expr, Frame& frame);
  Value evaluate_operation(const Expr& expr, Frame& frame);
  Value evaluate_display(const Expr& expr, Frame& frame);
  Value evaluate_subscript(const Expr& expr, Frame& frame);
  Value evaluate_comprehension(const Expr& expr, Frame& frame);
  Arguments evaluate_arguments(const Expr& expr, Frame& frame);
  Value evaluate_call(const Expr& expr, Frame& frame);
  Value attribute_of(const Value& owner, const std::string& name, Frame& frame);
  Value call(const Function& function, const Arguments& arguments, Frame& frame);

  // imports.cpp
  bool is_lazy(const std::string& name, const Frame& frame) const;
  void run_import(const Statement& statement, Frame& frame);
  void run_import_from(const Statement& statement, Frame& frame);
  void import_all(Module& from, Frame& frame);
  Value import_member(Module& from, const std::string& name, Frame& frame);
  // Null when it fails, or cannot be followed.
  Module* import_module(const std::string& name, Frame& frame);
  Module* import_child(const std::string& name, Module* parent, Frame& frame);
  Location find(const std::string& name, const Module* parent) const;
  std::vector<std::string> folders_of(const Module* parent) const;
  bool is_built_in(const std::string& name) const;
  bool may_have_hidden_modules(const Module* parent) const;
  void miss(const std::string& name, const Module* parent, Frame& frame);
  Module& add_module(const std::string& name, Location location);
  void execute(Module& module, bool is_required, int depth);
  void rely_on(Module& module);
  std::vector<std::string> route_to(std::string_view name) const;

  // loads.cpp
  void open(FailedOpen attempt, std::string_view exception, Frame& frame);
  void load_extension(const std::string& file, const std::string& name, Frame& frame);
  void follow_c_imports(const Module& extension, Frame& frame);
  void load_known_files(const Module& module, Frame& frame);
  void guess_imports(Module& module, Frame& frame);
  FailedOpen sought(Open call, std::string_view verb, const Frame& frame) const;
  void note_computed(const Frame& frame);

  // startup.cpp
  void read_path_file(const std::string& file, Frame& frame);
  void add_to_path(const std::string& folder, std::size_t position);
  void describe_gaps();

  const PythonRun& run_;
  SearchMode search_;
  Events& events_;
  SourcesAhead ahead_;
  Heap heap_;
  int nesting_ = 0;  // of the expressions that are being evaluated, in all frames
  std::deque<Scope> scopes_;
  std::deque<Module> all_modules_;
  std::deque<Function> functions_;
  std::unordered_map<const Line*, Statement> statements_;
  std::deque<Source> path_file_lines_;
  std::vector<std::string> own_folders_;  // paths below these are depscan's own, not the machine's

  // The state of the interpreter.
  std::unordered_map<std::string, Module*> modules_;  // sys.modules
  List* path_;                                        // sys.path
  std::vector<std::string> site_folders_;
  std::vector<Module*> running_;
  std::map<std::string, Value> variables_;       // those that the code has set
  std::map<std::string, std::string> editable_;  // where an editable install's finder has each package
  std::vector<std::string> hooked_packages_;     // which add to sys.modules or sys.meta_path
  bool has_unknown_hook_ = false;
  bool opens_globally_ = false;
  bool opens_lazily_ = false;
  ModuleId ctypes_ = no_module;  // the caller of its dlopen

  std::string absent_library_;  // a library that the running module has tested for and not found

  // Assignments that may not have happened, with the value that each replaced.
  struct Doubtful {
    Scope* scope;
    std::string name;
    std::optional<Value> before;
  };
  std::vector<Doubtful> doubtful_;

  // The limits of every scan: the packages that compute names, and those whose compiled code imports.
  std::vector<std::string> computing_, compiled_;
};

// library.cpp: a constant of the standard library, or else its name.
Value standard_value(std::string_view name, Walk& walk);
// Whether the walk knows this module's names without reading it.
bool is_modelled(std::string_view module);
// Nothing for a function of which nothing is known.
std::optional<Value> call_standard(std::string_view name, const Arguments& arguments, Walk& walk,
                                   Frame& frame);

// path_library.cpp: os.path, pathlib and glob.
std::optional<Value> call_on_paths(std::string_view name, const Arguments& arguments, Walk& walk);
Value attribute_of_path(const Path& path, std::string_view name, Walk& walk);
Value call_path_method(const Path& path, std::string_view name, const Arguments& arguments, Walk& walk);

// Whether the code has a word that imports or loads, outside its docstrings.
bool mentions_loading(Block block);

inline void note_gap(Module& module, std::string reason) {
  if (module.gap.empty()) module.gap = std::move(reason);
  module.is_open = true;
}
inline std::string_view top_level_of(std::string_view module) {
  return module.substr(0, module.find('.'));
}
inline std::string_view last_name_of(std::string_view module) {
  return module.substr(module.rfind('.') + 1);
}

}  // namespace depscan::python
