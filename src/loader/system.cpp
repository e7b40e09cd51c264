#include "loader/system.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"

namespace depscan {
namespace {

// A Wine prefix keeps a link for each drive beside drive_c.
std::optional<std::string> drive_folder(const System& system, std::string_view letter) {
  const std::string drive = text::lower(letter) + ":";
  if (drive == "c:") return system.root;
  const std::string link = paths::join(paths::parent(system.root), "dosdevices/" + drive);
  if (!system.files->find(link).is_folder()) return std::nullopt;
  return system.files->real_path(link);
}

std::optional<std::string> from_working_folder(const System& system, std::string_view relative) {
  if (system.working_folder.empty()) return std::nullopt;
  return paths::join(system.working_folder, relative);
}

std::optional<std::string> windows_to_machine(const System& system, std::string_view simulated) {
  const std::string path = paths::shorten(text::replace_all(simulated, "\\", "/"));
  if (paths::root_of(path).empty()) {
    const std::optional<std::string> joined = from_working_folder(system, path);
    return joined ? std::optional(paths::shorten(*joined)) : std::nullopt;
  }
  if (system.source == SystemSource::live) return os::absolute_path(path);
  if (!paths::has_drive_letter(path))
    return system.root.empty() ? path : paths::join(system.root, path.substr(1));
  const std::optional<std::string> drive =
      system.root.empty() ? std::nullopt : drive_folder(system, path.substr(0, 1));
  return drive ? std::optional(paths::join(*drive, path.substr(3))) : std::nullopt;
}

}  // namespace

std::optional<std::string> System::to_machine(std::string_view simulated) const {
  if (is_windows()) return windows_to_machine(*this, simulated);
  if (!simulated.starts_with('/')) return from_working_folder(*this, simulated);
  if (source == SystemSource::none) return std::nullopt;
  return root.empty() ? std::string(simulated) : paths::join(root, simulated.substr(1));
}

std::string System::to_simulated(const std::string& machine_path) const {
  const bool inside = paths::is_within(machine_path, root);
  if (!is_windows()) return inside ? "/" + std::string(paths::below(machine_path, root)) : machine_path;
  if (inside) return "C:\\" + text::replace_all(paths::below(machine_path, root), "/", "\\");
  if (!root.empty() && drive_folder(*this, "z") == "/")
    return "Z:" + text::replace_all(machine_path, "/", "\\");
  return os::native_path(machine_path);
}

}  // namespace depscan
