#include "process/system.hpp"

#include "process/platform.hpp"

namespace depscan {

std::optional<std::string> System::locate(const SimulatedPath& path) const {
  return platform->locate(machine, path);
}

SimulatedPath System::spell(const std::string& path) const {
  return platform->spell(machine, path);
}

std::optional<std::string> System::read_text(const SimulatedPath& path) const {
  const std::optional<std::string> located = locate(path);
  return located ? files().read_text(*located) : std::nullopt;
}

std::string System::variable(std::string_view name) const {
  for (auto next = machine.environment.rbegin(); next != machine.environment.rend(); ++next)
    if (platform->same_name(next->name, name)) return next->value;
  return {};
}

}  // namespace depscan
