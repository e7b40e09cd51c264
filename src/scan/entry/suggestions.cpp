// A TARGET that is no binary is often a command, a module or a log.
#include "archive/open.hpp"
#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "runtimes/python/finder.hpp"
#include "scan/entry/entry.hpp"

namespace depscan {
namespace {

bool is_importable(const System& system, const std::string& name) {
  const std::string interpreter = default_python(system);
  if (interpreter.empty() ||
      !std::ranges::all_of(name, [](char c) { return text::is_word_character(c) || c == '.'; }))
    return false;
  const python::Installation python = python::installation_of(system, interpreter);
  std::vector<std::string> folders = python.first_folders;
  append(folders, python.standard_folders);
  append(folders, python.site_folders);
  for (const std::string_view part : text::split(name, ".")) {
    python::Location found = python::find_module(system, python, folders, part);
    if (part.empty() || found.kind == python::Location::Kind::nowhere) return false;
    folders = std::move(found.folders);
  }
  return true;
}

}  // namespace

std::string suggest_way_in(const Context& context, const std::string& typed) {
  const System system = context.given_system();
  const std::string path = os::absolute_path(typed);
  const auto use = [&](std::string_view purpose, std::string_view option, const std::string& value) {
    return text::format("; {}, use --{} {}", purpose, option, system.platform->quote(value));
  };
  if (const std::optional<std::string> content = system.files().read_text(path)) {
    if (content->starts_with("#!") || text::matches_any_pattern("*.bat *.cmd", text::lower(typed)))
      return use("for what this script starts", "command", is_path(typed) ? typed : "./" + typed);
    return is_binary_or_archive(*content) || messages::read_log(*content).complaints.empty()
               ? ""
               : use("for the error in it", "from-error", typed);
  }
  if (system.files().find(path).kind != EntryKind::absent) return "";
  std::string suggestion;
  if (!find_command(system, typed).empty())
    suggestion += use("for the command of that name", "command", typed);
  if (or_empty([&] { return is_importable(system, typed); }))
    suggestion += use("for the Python module", "import", typed);
  if (text::has(typed, " ") && !messages::read_log(typed).complaints.empty())
    suggestion += "; for an error message, use `depscan explain` or --from-error";
  return suggestion;
}

}  // namespace depscan
