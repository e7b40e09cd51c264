// --import: an interpreter's process, with all that its code loads.
#include "base/containers.hpp"
#include "base/parallel.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "diagnose/package_database.hpp"
#include "loader/platforms.hpp"
#include "runtimes/config_files.hpp"
#include "runtimes/environments.hpp"
#include "runtimes/python/installation.hpp"
#include "scan/entry/entry.hpp"

namespace depscan {
namespace {

// What keeps Python itself from starting, where its environment is at fault.
std::optional<Case> why_python_stops(const System& system, const std::string& interpreter) {
  const FileSystem& files = system.files();
  const std::string top = paths::parent(paths::parent(interpreter));
  if (const std::optional<std::string> settings = files.read_text(paths::join(top, "pyvenv.cfg"));
      settings && files.link_target(interpreter) && !files.find(interpreter).is_file()) {
    const std::string home = ini_value(*settings, "", "home").value_or("another folder");
    const std::string release =
        Version::find_in(ini_value(*settings, "", "version")
                             .value_or(ini_value(*settings, "", "version_info").value_or("")))
            .first(2)
            .text();
    return stated_case(
        Code::missing_interpreter, Cause::not_installed, "python",
        {.message = text::format(
             "this venv was made with the Python {} in {}, which has been moved, upgraded or removed",
             release, home),
         .loader_error = "No such file or directory",
         .remedies = {{text::format("install Python {} there again, or make the venv anew", release)}}});
  }
  const std::string home = system.variable("PYTHONHOME");
  System without = system;
  without.machine.environment.push_back({"PYTHONHOME", ""});
  const auto starts = [&](const System& on) {
    return or_empty([&]() -> bool { return python::installation_of(on, interpreter).dialect; });
  };
  if (home.empty() || starts(system) || !starts(without)) return std::nullopt;
  return stated_case(Code::missing_module, Cause::shadowed, "encodings",
                     {.message = text::format(
                          "PYTHONHOME points to {}, which has no standard library for this Python", home),
                      .loader_error = "ModuleNotFoundError: No module named 'encodings'",
                      .remedies = {{"unset PYTHONHOME", {action::SetVariable{"PYTHONHOME", ""}}}}});
}

// The diagnosis holds what an import loads to its packages' requirements.
void read_records(const System& system, const std::string& site) {
  database_at(system, Manager::pip, site);
  if (const std::string prefix = conda_prefix_of(system.files(), site); !prefix.empty())
    database_at(system, Manager::conda, prefix);
}

}  // namespace

std::string interpreter_for(const Context& context, const std::string& path) {
  const FileSystem& files = context.files();
  if (!files.find(path).is_folder()) {
    const System system = context.given_system();
    const std::string picked = files.find(path).is_file() && !system.binary_at(path)
                                   ? find_command(system, system.spell(path).text())
                                   : "";
    return picked.empty() ? path : picked;
  }
  for (const Platform* platform : all_platforms())
    if (std::string found = python::interpreter_in(context.system_for(context.views(), *platform), path);
        !found.empty())
      return found;
  throw ReadError(DefectKind::absent,
                  "holds no Python: --import takes an interpreter, or the top folder of its environment");
}

bool is_python_target(const Context& context, const std::string& path) {
  return or_empty([&]() -> bool {
    const std::string interpreter = interpreter_for(context, path);
    const Binary* binary = context.given_system().binary_at(interpreter);
    if (!binary) return false;
    const System system = context.system_for(context.views(), *platform_for(binary->format()));
    return python::installation_of(system, interpreter).dialect;
  });
}

PartialResult scan_python(const Context& context, const std::string& interpreter, const PythonStart& start) {
  const FileViews& views = context.views();
  if (views.plain().lies_in(interpreter, MountKind::machine) && context.machine().is_recorded)
    throw ReadError(DefectKind::unsupported, "is in a snapshot, which holds no Python source to follow");
  if (std::optional<Case> stop = why_python_stops(start.system.value_or(context.given_system()), interpreter))
    return report_text(context, interpreter, {std::move(*stop)}, start.premise);
  System system = context.system_for(views, *platform_for(context.binary_at(interpreter).format()));
  if (start.system && start.system->platform == system.platform) system = *start.system;
  const auto installation =
      std::make_shared<const python::Installation>(python::installation_of(system, interpreter));

  Scenario scenario = context.scenario_for(installation->program, *system.binary_at(installation->program));
  scenario.system = std::move(system);
  scenario.python = {installation, start.script, start.imports, start.main_module};
  scenario.premise = start.premise;
  const WorkAhead ahead(context.request().jobs);
  for (const std::string& site : installation->site_folders)
    if (views.plain().may_be_read_ahead(site))
      ahead.add([site, own = scenario.system] { read_records(own, site); });
  PartialResult results = scan_binary(context, views, std::move(scenario));
  results.scanned.front().report.subject = start.script.empty() ? "import " + text::join(start.imports, ", ")
                                                                : std::string(paths::file_name(start.script));
  return results;
}

}  // namespace depscan
