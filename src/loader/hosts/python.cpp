#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "knowledge/plugin_hosts.hpp"
#include "loader/hosts/hosts.hpp"

namespace depscan::hosts {
namespace {

// From the name of the DLL that a file imports: python311.dll is 3.11, and python3.dll just 3.
Version imported_python(const Image& image) {
  Version version;
  for (const PeImport& import : image.pe.imports) {
    if (!text::matches_any_pattern("python#.dll python#t.dll python#_d.dll", text::lower(import.dll)))
      continue;
    const std::string digits = Version::find_in(import.dll).text();
    version = std::max(version, Version::find_in(digits.substr(0, 1) + "." + digits.substr(1)));
  }
  return version;
}

bool is_for_python(const Scenario& scenario) {
  const std::string path = text::lower(scenario.target);
  if (!scenario.settings.host.empty())
    return text::lower(paths::file_name(scenario.settings.host)).starts_with("python") ||
           path.ends_with(".pyd");
  if (scenario.package->kind == PackageKind::wheel || text::has(path, "/site-packages/") ||
      text::has(path, "/dist-packages/"))
    return true;
  if (scenario.system.is_windows())
    return path.ends_with(".pyd") || !imported_python(*scenario.image).empty();
  return text::matches_any_pattern("*.cpython-*.so *.abi3.so", path) ||
         imports_symbol(*scenario.image, knowledge::python_symbols);
}

// A venv's python.exe only starts the one that pyvenv.cfg names.
std::string base_of_venv(const Scenario& scenario, const std::string& prefix) {
  const std::string settings = scenario.files().read_text(paths::join(prefix, "pyvenv.cfg")).value_or("");
  for (const std::string_view line : text::words(settings, "\r\n")) {
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos || text::trim(line.substr(0, equals)) != "home") continue;
    if (const auto home = scenario.system.to_machine(text::trim(line.substr(equals + 1))))
      return paths::join(*home, "python.exe");
  }
  return {};
}

// The files that would be the interpreter if `folder` were part of an installation that holds the target.
std::vector<std::string> interpreters_at(const Scenario& scenario, const std::string& folder) {
  const std::string name(paths::file_name(folder));
  if (scenario.system.is_windows())
    return {base_of_venv(scenario, folder), paths::join(folder, "python.exe")};
  if (!text::matches_any_pattern("python# python#.# python#.#t", name)) return {};
  const std::string bin = paths::join(paths::parent(paths::parent(folder)), "bin");
  return {paths::join(bin, name), paths::join(bin, "python3"), paths::join(bin, "python")};
}

std::string find_interpreter(const Scenario& scenario) {
  if (const std::string& named = scenario.settings.host; !named.empty()) {
    const std::string base =
        scenario.system.is_windows() ? base_of_venv(scenario, paths::parent(paths::parent(named))) : "";
    return is_host_for_target(scenario, base) ? base : named;
  }
  if (scenario.package->kind == PackageKind::wheel) return {};
  for (const std::string& folder : paths::ancestors(scenario.target)) {
    for (const std::string& program : interpreters_at(scenario, folder))
      if (is_host_for_target(scenario, program)) return scenario.files().find(program).path;
  }
  return {};
}

void set_windows_search(const Scenario& scenario, Host& host) {
  Version version = host.program.empty() ? Version() : imported_python(*scenario.image_at(host.program));
  if (version.empty()) {  // no interpreter, or only a launcher
    version = imported_python(*scenario.image);
    host.supplied_libraries = knowledge::python_dlls;
  }
  const bool old = version.size() == 2 && version < Version{3, 8};
  host.search = old ? SearchMode::altered : SearchMode::default_dirs;
  host.assumption =
      text::format("loaded by Python {}", version.size() == 2 ? version.text() : "3.8 or later");
  host.added_folders = conda_folders(scenario, host.program.empty() ? scenario.target : host.program);
}

}  // namespace

std::optional<Host> python(const Scenario& scenario) {
  if (!is_for_python(scenario)) return std::nullopt;
  Host host{
      .kind = HostKind::python, .program = find_interpreter(scenario), .assumption = "loaded by Python"};
  if (scenario.system.is_windows()) set_windows_search(scenario, host);
  if (host.program.empty()) {
    host.supplied_symbols = knowledge::python_symbols;
    host.assumption += ", whose own exports are taken as present";
  } else {
    host.assumption += text::format(" ({})", os::native_path(host.program));
  }
  add_package_folders(scenario, host);
  return host;
}

}  // namespace depscan::hosts
