// Python imports only the extensions whose names carry its own version, or none (PEP 3149).
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "runtimes/runtimes.hpp"

namespace depscan::runtimes {
namespace {

// 3.11 for "a.cpython-311-x86_64-linux-gnu.so" and "a.cp311-win_amd64.pyd"; otherwise empty.
Version tagged_version(std::string_view file_name) {
  const std::vector<std::string_view> parts = text::split(file_name, ".");
  if (parts.size() != 3 || !text::matches_any_pattern("cpython-3#* cp3#*", parts[1])) return {};
  return {3, Version::find_in(parts[1].substr(parts[1].find('3') + 1))[0]};
}

}  // namespace

std::optional<Objection> python_objection(const Scenario& scenario, const Version& interpreter) {
  const std::string_view name = paths::file_name(scenario.target);
  const Version own = tagged_version(name);
  if (own.empty() || interpreter.size() < 2 || own == interpreter.first(2)) return std::nullopt;

  const std::string module(name.substr(0, name.find('.')));
  auto standing = Objection::Standing::only_build;
  for (const std::string& path : scenario.files().expand(paths::parent(scenario.target), module + ".*")) {
    const std::string_view other = paths::file_name(path);
    const Version version = tagged_version(other);
    if (version == interpreter.first(2) ||
        text::matches_any_pattern(".abi3.so .so .pyd", other.substr(module.size())))
      standing = Objection::Standing::spare;
    // A package that has builds for several Pythons, or the module's source, can do without.
    if (version != own && (!version.empty() || other.ends_with(".py")))
      standing = std::max(standing, Objection::Standing::perhaps_unused);
  }
  return Objection{standing,
                   text::format("{} was built for Python {}, so Python {} will not import it", name,
                                own.text(), interpreter.first(2).text()),
                   text::format("ModuleNotFoundError: No module named '{}'", module),
                   {text::format("reinstall or rebuild its package with Python {}, or run it with Python {}",
                                 interpreter.first(2).text(), own.text())}};
}

}  // namespace depscan::runtimes
