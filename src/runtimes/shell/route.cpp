#include "runtimes/shell/route.hpp"

#include <set>

#include "base/paths.hpp"
#include "fs/read_error.hpp"
#include "knowledge/plugin_hosts.hpp"
#include "loader/platform.hpp"
#include "runtimes/shell/accounts.hpp"
#include "runtimes/shell/arguments.hpp"

namespace depscan::shell {
namespace {

// A fraction of a second.
constexpr std::size_t most_work = 600'000;
constexpr int deepest = 24;
constexpr int most_shebangs = 5;  // the kernel's limit

void doubt(Step& step, Doubt reason, const std::string& about = {}) {
  if (step.doubt != Doubt::none) return;
  step.doubt = reason;
  step.doubted = about;
}

bool is_within_any(const std::string& path, const std::vector<std::string>& tops) {
  return std::ranges::any_of(tops, [&](const std::string& top) { return paths::is_within(path, top); });
}

class Follower {
 public:
  explicit Follower(const Site& site) : site_(site) {}

  Route follow_first(Step step, const std::optional<std::string>& user) && {
    if (user && !become(*user, step.start)) {
      step.obstacle = Obstacle::absent_user;
      step.lacking = *user;
      return {{std::move(step)}};
    }
    if (user && step.start.variable("HOME").empty())
      step.start.variables.push_back({"HOME", step.start.user->home});
    follow(std::move(step), 0);
    return std::move(route_);
  }

 private:
  const System& system() const { return site_.system(); }

  void note(GapKind kind, Line line, std::string name = {}) {
    constexpr std::size_t most_gaps = 20;
    if (route_.gaps.size() < most_gaps) add_once(route_.gaps, Gap{kind, std::move(line), std::move(name)});
  }

  bool become(const std::string& name, Start& start) const {
    start.user = is_known(name) ? find_account(system(), name) : std::nullopt;
    start.files = start.user && start.user->uid != 0
                      ? std::make_shared<const UserFiles>(system().files(), *start.user, touched_)
                      : nullptr;
    return start.user.has_value();
  }

  void follow(Step step, int depth) {
    const std::size_t cost = 200 + step.start.variables.size() + touched_.size() + written_.size();
    work_ -= std::min(work_, cost);
    if (work_ == 0 || depth > deepest) return note(GapKind::too_long, {step.line.script});
    const std::string word = step.start.words.front();
    if (!is_known(word)) return note(GapKind::computed_program, step.line);
    const Program program = site_.find_program(word, step.start);
    step.path = program.path;
    weigh(step, program);
    if (program.is_absent()) return stop(std::move(step), Obstacle::absent);
    if (program.is_unseen && !knowledge::runs_its_arguments(paths::file_name(word))) {
      if (!is_known(step.start.variable("PATH")) && step.is_main && !is_path(word))
        note(GapKind::computed_program, step.line);
      return note_changes(step);
    }
    follow_file(std::move(step), depth, 0);
  }

  void stop(Step step, Obstacle obstacle) {
    step.obstacle = obstacle;
    route_.steps.push_back(std::move(step));
  }

  // What has run before may have made the program or its libraries.
  void weigh(Step& step, const Program& program) const {
    for (const Variable& variable : step.start.variables)
      if (!is_known(variable.value) && variable.name != "PATH" && variable.name != "HOME" &&
          (text::matches_any_pattern(system().platform->conventions.loader_variables, variable.name) ||
           text::matches_any_pattern(knowledge::runtime_variables, variable.name)))
        doubt(step, Doubt::variable, variable.name);
    if (!installer_.empty()) doubt(step, Doubt::changed_files, installer_);
    const std::string& word = step.start.words.front();
    const std::string path =
        program.path.empty() ? site_.locate(word, step.start.folder).value_or("") : program.path;
    const bool is_sound = system().binary_at(path) && system().files().find(path).executable != false;
    const auto is_named_so = [&](const std::string& each) {
      return paths::file_name(each) == paths::file_name(word) || (!is_path(word) && each.ends_with("bin"));
    };
    if (!is_sound &&
        (is_within_any(paths::shorten(path), written_) || std::ranges::any_of(written_, is_named_so)))
      doubt(step, Doubt::changed_files, "an earlier command");
  }

  void note_changes(const Step& step) {
    const std::string name(paths::file_name(step.start.words.front()));
    const knowledge::Changer* changer = knowledge::changer_for(step.start.words);
    if (changer && changer->changes == knowledge::Changes::anything) installer_ = name;
    for (const std::string& word : std::span(step.start.words).subspan(1)) {
      if (changer && text::matches_any_pattern(
                         "*.so *.so.* */lib */lib/ */lib64* *-linux-gnu* / /usr /usr/local /opt", word))
        installer_ = name;
      const std::optional<std::string> path =
          word.starts_with('-') ? std::nullopt : site_.locate(word, step.start.folder);
      if (path) (changer ? written_ : touched_).push_back(paths::shorten(*path));
      if (path && changer) touched_.push_back(written_.back());
    }
  }

  void follow_file(Step step, int depth, int shebangs) {
    if (shebangs > most_shebangs)
      throw ReadError(DefectKind::corrupt, "leads from script to script without end");
    const FileSystem& files = site_.files_of(step.start);
    const Entry entry = files.find(step.path);
    if (entry.is_folder()) return stop(std::move(step), Obstacle::folder);
    if (entry.kind == EntryKind::denied) return stop(std::move(step), Obstacle::denied);
    if (step.path.empty() || system().binary_at(step.path)) return follow_program(std::move(step), depth);
    if (text::matches_any_pattern("*.bat *.cmd", text::lower(step.path)))
      return follow_calls(read_batch_calls(site_, {step.start, step.path}), step, depth, Doubt::batch_file);
    const std::string start = files.read_text(step.path, 4096).value_or("");
    if (start.starts_with("\xef\xbb\xbf#!")) return stop(std::move(step), Obstacle::byte_order_mark);
    if (const std::optional<Shebang> shebang = read_shebang(start))
      return follow_shebang(std::move(step), *shebang, depth, shebangs);
    // What is wrong with a file that is no text is for its scan to say.
    if (entry.size > 0 && system().read(entry).defect->kind != DefectKind::text)
      return route_.steps.push_back(std::move(step));
    if (step.starter == Starter::runtime) return stop(std::move(step), Obstacle::no_shebang);
    // It depends on a wrapper's C library whether it has a shell run the file.
    if (step.starter == Starter::wrapper) note(GapKind::no_shebang, {step.path});
    Script script{.start = step.start, .path = step.path, .processor = unknown()};
    script.start.words.front() = name_for_script(step);
    follow_script(std::move(script), step, depth);
  }

  std::string name_for_script(const Step& step) const {
    return is_path(step.start.words.front()) ? step.start.words.front() : site_.spell(step.path);
  }

  void follow_shebang(Step step, const Shebang& shebang, int depth, int shebangs) {
    Step next = step;
    const Conventions& conventions = system().platform->conventions;
    if (text::matches_any_pattern(conventions.protected_programs,
                                  shebang.env.empty() ? shebang.interpreter : shebang.env))
      std::erase_if(next.start.variables, [&](const Variable& each) {
        return text::matches_any_pattern(conventions.fragile_variables, each.name);
      });
    append(next.start.variables, shebang.variables);
    const bool is_bare = shebang.env.empty() && !text::has(shebang.interpreter, "/");
    const Program interpreter = site_.find_program((is_bare ? "./" : "") + shebang.interpreter, next.start);
    const bool lacks_env = system().machine.is_container && !shebang.env.empty() &&
                           site_.find_program(shebang.env, next.start).is_absent();
    if (lacks_env || interpreter.is_absent() || system().files().find(interpreter.path).is_folder() ||
        shebang.interpreter.ends_with('\r')) {
      step.lacking = lacks_env ? shebang.env : shebang.interpreter;
      return stop(std::move(step), Obstacle::absent_interpreter);
    }
    if (site_.files_of(step.start).find(step.path).executable == false)
      return stop(std::move(step), Obstacle::not_executable);
    std::vector<std::string>& words = next.start.words;
    words.front() = name_for_script(step);
    words.insert(words.begin(), shebang.arguments.begin(), shebang.arguments.end());
    words.insert(words.begin(), shebang.interpreter);
    next.path = interpreter.path;
    const std::string_view name = paths::file_name(shebang.interpreter);
    // A distribution's own tool, such as `which` or `adduser`, is trusted once its interpreter loads.
    if (!step.is_main && site_.is_system_tool(step.path)) {
      words.resize(1);
    } else if (is_listed(knowledge::supervisors, paths::file_name(step.path))) {
      note(GapKind::supervisor, step.line, std::string(paths::file_name(step.path)));
    } else if (!knowledge::runs_its_arguments(name) &&
               (interpreter.is_unseen || system().binary_at(interpreter.path))) {
      note(GapKind::other_language, {step.path}, std::string(name));
    }
    follow_file(std::move(next), depth + 1, shebangs + 1);
    note_changes(step);
  }

  static bool is_listed(std::string_view names, std::string_view name) {
    return text::matches_any_pattern(names, name);
  }

  void follow_program(Step step, int depth) {
    const std::string name(paths::file_name(step.start.words.front()));
    const std::size_t index = route_.steps.size();
    if (!step.path.empty()) route_.steps.push_back(step);
    const std::vector<std::string>& words = step.start.words;
    if (is_listed(knowledge::supervisors, name) ||
        (is_listed(knowledge::environment_runners, name) && contains(words, "run")))
      note(GapKind::supervisor, step.line, name);
    const std::size_t before = route_.steps.size();
    if (const knowledge::Wrapper* wrapper = knowledge::wrapper_named(name)) {
      follow_wrapper(*wrapper, step, depth);
    } else if (is_listed(knowledge::shell_names, name)) {
      follow_shell(step, depth);
    } else {
      if (is_listed(knowledge::python_names, name)) check_python_script(step);
      note_changes(step);
    }
    if (!step.path.empty()) route_.steps[index].passes_on = route_.steps.size() > before;
  }

  void follow_wrapper(const knowledge::Wrapper& wrapper, Step step, int depth) {
    const std::string name(paths::file_name(step.start.words.front()));
    Wrapped wrapped = unwrap(wrapper, std::move(step.start));
    step.start = std::move(wrapped.start);
    if (step.start.words.empty()) return;
    // Only an image has all of its users in a file.
    if (wrapped.user && !become(*wrapped.user, step.start) && is_known(*wrapped.user) && installer_.empty() &&
        system().machine.is_container && system().read_text(SimulatedPath("/etc/passwd")))
      note(GapKind::unknown_user, step.line, *wrapped.user);
    step.starter = Starter::wrapper;
    if (name != "busybox") return follow(std::move(step), depth + 1);
    // Its applets need no file of their own.
    if (is_known(step.start.words.front()) && depth < deepest) follow_program(std::move(step), depth + 1);
  }

  void follow_shell(const Step& step, int depth) {
    const std::string real =
        step.path.empty() ? step.start.words.front() : system().files().real_path(step.path);
    const std::string_view name = paths::file_name(real);
    const Dialect other = name == "dash" ? Dialect::dash : Dialect::other;
    std::optional<Script> script = script_of_shell(step.start, name == "bash" ? Dialect::bash : other);
    if (!script) return;
    if (!is_known(script->text + script->path + script->prelude))
      return note(GapKind::computed_code, step.line);
    const Binary* binary = system().binary_at(step.path);
    script->processor = binary && binary->architecture.bits == 64 ? name_of(binary->architecture) : unknown();
    const bool is_text = script->path.empty();
    if (!is_text) script->path = find_script(step, script->path);
    if (is_text || !script->path.empty()) follow_script(std::move(*script), step, depth);
  }

  // The file that an interpreter is to read; empty, and noted, when there is none.
  std::string find_script(Step step, const std::string& name) {
    const std::optional<std::string> path = site_.locate(name, step.start.folder);
    const Entry entry = path ? site_.files_of(step.start).find(*path) : Entry();
    if (entry.is_file()) return *path;
    step.start.words = {is_path(name) ? name : "./" + name};
    step.path = entry.kind == EntryKind::absent ? "" : *path;
    step.starter = Starter::wrapper;
    weigh(step, {});
    if (!path) {
      note(GapKind::computed_code, step.line);
    } else {
      stop(std::move(step), entry.kind == EntryKind::denied ? Obstacle::denied : Obstacle::absent);
    }
    return {};
  }

  void check_python_script(const Step& step) {
    const std::vector<std::string>& words = step.start.words;
    const auto operand = std::find_if(words.begin() + 1, words.end(), [](const std::string& word) {
      return word == "-c" || !word.starts_with('-');
    });
    if (operand == words.end()) return;
    if (!is_known(*operand)) return note(GapKind::computed_program, step.line);
    if (operand->ends_with(".py")) find_script(step, *operand);
  }

  void follow_script(Script script, const Step& step, int depth) {
    // `exec gosu app "$0" "$@"` comes back to a script that is being followed.
    std::string key = text::join(script.start.words, "\n").append(script.path).append(script.text);
    key += script.start.user ? std::to_string(script.start.user->uid) : "";
    if (!running_.insert(key).second) return;
    script.is_main = step.is_main;
    follow_calls(read_calls(site_, script, work_), step, depth, Doubt::branch);
    running_.erase(key);
  }

  void follow_calls(Calls calls, const Step& outer, int depth, Doubt unless_certain) {
    const auto own_line = [&](const Line& line) { return line.script.empty() ? outer.line : line; };
    for (const Gap& gap : calls.gaps)
      if (gap.kind != GapKind::stops || outer.is_main || outer.doubt == Doubt::none)
        note(gap.kind, own_line(gap.line), gap.name);
    for (Call& call : calls.calls) {
      for (const std::string& path : call.written) add_once(written_, path);
      const std::string path = site_.find_program(call.start.words.front(), call.start).path;
      const bool is_own = !path.empty() && !site_.is_system_tool(path) && !call.is_handled;
      Step step{.start = std::move(call.start),
                .line = own_line(call.line),
                .starter = Starter::shell,
                .doubt = outer.doubt,
                .doubted = outer.doubted,
                .is_main = outer.is_main && (call.is_last || is_own)};
      if (call.follows_gap) doubt(step, Doubt::gap);
      if (!call.is_certain) doubt(step, unless_certain);
      follow(std::move(step), depth + 1);
    }
  }

  const Site& site_;
  Route route_;
  std::size_t work_ = most_work;
  std::set<std::string> running_;
  std::vector<std::string> touched_;  // paths that any program was given
  std::vector<std::string> written_;
  std::string installer_;  // a program that may have changed any library
};

}  // namespace

Route follow(const Site& site, Start start, Starter starter, const std::optional<std::string>& user) {
  return Follower(site).follow_first({.start = std::move(start), .starter = starter}, user);
}

}  // namespace depscan::shell
