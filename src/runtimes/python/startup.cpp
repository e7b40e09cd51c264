// The walk from end to end: the interpreter's surroundings, site.py, the program, and what was left out.
#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "runtimes/python/walk.hpp"

namespace depscan::python {

Walk::Walk(const PythonRun& run, SearchMode search, Events& events)
    : run_(run),
      search_(search),
      events_(events),
      ahead_(events.system(), *run.installation),
      path_(pointer_in<List>(heap_.list({}))) {}

// A path made from __file__ or sys.prefix is depscan's own. A literal one, such as "/opt", is the machine's.
std::optional<std::string> Walk::locate(const Value& path) const {
  if (!text_in(path)) return std::nullopt;
  const std::string text = system().platform->conventions.ignores_letter_case
                               ? text::replace_all(*text_in(path), "\\", "/")
                               : *text_in(path);
  const auto holds_it = [&](const std::string& folder) { return paths::is_within(text, folder); };
  if (std::ranges::any_of(own_folders_, holds_it)) return text;
  return system().locate(SimulatedPath(text));
}

Value Walk::variable(const Value& name, const Value& otherwise) const {
  if (!text_in(name)) return {};
  if (const Value* set = value_at(variables_, system().platform->fold(*text_in(name)))) return *set;
  std::string value = system().variable(*text_in(name));
  // os.environ["PATH"] never raises in a real process, though a profile of a machine may have no PATH.
  return value.empty() && *text_in(name) != "PATH" ? otherwise : Value(std::move(value));
}

void Walk::set_variable(const Value& name, const Value& value, const Frame& frame) {
  const Platform& platform = *system().platform;
  if (!text_in(name)) return;
  if (platform.same_name(*text_in(name), platform.conventions.path_variable) && text_in(value)) {
    const Value before = variable(name, std::string());
    for (const std::string& entry : platform.split_path_variable(*text_in(value)))
      if (const auto folder = locate(entry);
          folder && !(text_in(before) && text::has(*text_in(before), entry)) && heap_.spend(1000))
        events_.apply(AddFolder{*folder, AddFolder::List::path});
  }
  variables_[platform.fold(*text_in(name))] = frame.is_certain() ? value : Value();
}

void Walk::read_path_file(const std::string& file, Frame& frame) {
  const std::string content = text::decode_file(system().files().read_text(file).value_or(""));
  for (const std::string_view line : text::words(content, "\r\n")) {
    if (line.starts_with('#')) continue;
    if (text::starts_with_any(line, {"import ", "import\t"})) {
      // site.py reports what such a line raises, and goes on.
      Frame own{.module = frame.module,
                .importing = frame.importing,
                .scope = &scopes_.emplace_back(),
                .depth = frame.depth + 1,
                .is_guarded = true};
      run_block(path_file_lines_.emplace_back(std::string(line)).lines(), own);
      continue;
    }
    const std::optional<std::string> folder = locate(joined_path(paths::parent(file), text::trim(line)));
    if (folder && system().files().find(*folder).kind != EntryKind::absent)
      add_to_path(paths::shorten(*folder), SIZE_MAX);
  }
}

void Walk::add_to_path(const std::string& folder, std::size_t position) {
  if (folder.empty()) return;
  // With "/" among them, `locate` would take every path for one of depscan's own.
  if (folder != paths::root_of(folder)) add_once(own_folders_, folder);
  heap_.add(*path_, position, folder);
}

void Walk::add_site_folder(const std::string& folder, Frame& frame) {
  if (contains(site_folders_, folder)) return;
  site_folders_.push_back(folder);
  add_to_path(folder, SIZE_MAX);
  for (const std::string& file : system().files().expand(folder, "*.pth"))
    if (!paths::file_name(file).starts_with('.')) read_path_file(file, frame);
}

void Walk::run() {
  for (const std::string& prefix : {python().prefix, python().base_prefix})
    if (prefix != paths::root_of(prefix)) own_folders_.push_back(prefix);
  for (const auto* folders : {&python().first_folders, &python().standard_folders})
    for (const std::string& folder : *folders) add_to_path(folder, SIZE_MAX);

  Module site{.name = "site", .scope = &scopes_.emplace_back(), .is_standard = true};
  Frame starting{.module = &site, .importing = &site, .scope = site.scope, .is_guarded = true};
  running_ = {&site};
  for (const std::string& folder : python().site_folders) add_site_folder(folder, starting);
  for (const char* name : {"sitecustomize", "usercustomize"}) {
    import_module(name, starting);
    starting.raised.reset();
  }

  if (!python().is_isolated && system().variable("PYTHONSAFEPATH").empty())
    add_to_path(run_.script.empty() ? system().machine.working_folder
                                    : paths::parent(system().files().real_path(run_.script)),
                0);
  Module& main = add_module("__main__", {});
  main.is_required = true;
  running_ = {&main};
  if (!run_.script.empty()) {
    main.location = {Location::Kind::source, run_.script};
    execute(main, true, 0);
  }
  for (const std::string& name : run_.imports) {
    Frame frame{.module = &main, .importing = &main, .scope = main.scope};
    const Module* module = import_module(name, frame);
    if (module && name == run_.main_module && !module->location.folders.empty())
      import_module(name + ".__main__", frame);
  }
  describe_gaps();
}

void Walk::describe_gaps() {
  const Platform& platform = *system().platform;
  const auto quoted = [&](const std::string& path) { return platform.quote(system().spell(path).text()); };
  const std::string code = "import " + text::join(run_.imports, ", ");
  const std::string program = run_.script.empty() ? code : std::string(paths::file_name(run_.script));
  const std::string arguments = run_.script.empty() ? "-c " + platform.quote(code) : quoted(run_.script);
  if (!heap_.spend(0)) note_gap(*running_.front(), "its code takes too many steps");
  std::vector<std::string> optional;
  for (const Module& module : all_modules_) {
    const std::string& name = module.name == "__main__" ? program : module.name;
    if (!module.gap.empty() && !module.is_required) optional.push_back(name);
    if (!module.gap.empty() && module.is_required)
      events_.notes().unknowns.push_back(
          {name, text::format("{} could not be followed: {}", name, module.gap),
           "run it where it is installed, and let depscan watch",
           text::format("depscan --trace -- {} {}", quoted(python().executable), arguments)});
  }

  std::vector<std::string> limits;
  const auto say = [&](std::string_view sentence, const std::vector<std::string>& names) {
    if (!names.empty()) limits.push_back(text::replace_all(sentence, "{}", text::list(names)));
  };
  say("what the code of {} loads under a name that it computes", computing_);
  say("what the compiled code of {} imports", compiled_);
  say("what {} would load, which may not be needed and could not be followed", optional);
  if (!limits.empty())
    events_.notes().standing_limits.push_back(text::join(limits, "; ") + "; --trace shows it");
}

}  // namespace depscan::python
