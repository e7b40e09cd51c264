#include "loader/windows/windows_system.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "image/contents.hpp"
#include "knowledge/windows_dlls.hpp"

namespace depscan {
namespace {

std::optional<ApiSetSchema> read_api_sets(const Scenario& scenario, const std::string& folder) {
  const Image* image = scenario.image_at(paths::join(folder, "apisetschema.dll"));
  try {
    for (const Section& section : image ? sections(image->bytes.view) : std::vector<Section>())
      if (section.name == ".apiset") return ApiSetSchema(section.content);
  } catch (const ReadError&) {
    return std::nullopt;  // API sets are then taken as present
  }
  return std::nullopt;
}

void find_system_folder(const Scenario& scenario, Cpu process, WindowsSystem& system) {
  const auto folder = [&](std::string_view name) {
    return scenario.files().find(paths::join(system.windows_folder, name));
  };
  const auto kernel_in = [&](const std::string& path) {
    return scenario.image_at(paths::join(path, "kernel32.dll"));
  };
  system.native_folder = system.system_folder = folder("System32").path;
  const Image* native = kernel_in(system.native_folder);
  if (native && runs_in(*native, process)) return;
  const Entry emulated = folder(process == Cpu::arm ? "SysArm32" : "SysWOW64");
  if ((process == Cpu::x86 || process == Cpu::arm) && emulated.is_folder())
    system.system_folder = emulated.path;
  const Image* kernel = kernel_in(system.system_folder);
  system.unfit = native && !(kernel && runs_in(*kernel, process));
}

std::shared_ptr<const WindowsSystem> read_windows(const Scenario& scenario, Cpu process) {
  auto system = std::make_shared<WindowsSystem>();
  const std::optional<WindowsSettings> live =
      scenario.system.source == SystemSource::live ? os::windows_settings() : std::nullopt;
  if (live) {
    system->windows_folder = live->windows_folder;
    system->safe_search = live->safe_search;
    system->known_dlls.insert(live->known_dlls.begin(), live->known_dlls.end());
  } else if (scenario.system.source == SystemSource::root) {
    system->windows_folder = scenario.files().find(paths::join(scenario.system.root, "Windows")).path;
  }
  // The registry lists neither the DLLs that every process starts with, nor those that known DLLs load.
  for (const std::string_view stem : text::words(knowledge::known_dlls(), " "))
    system->known_dlls.insert(std::string(stem) + ".dll");
  if (system->windows_folder.empty()) return system;

  find_system_folder(scenario, process, *system);
  system->has_files = !system->unfit && scenario.files().find(system->system_folder).is_folder();
  if (system->has_files) system->api_sets = read_api_sets(scenario, system->native_folder);
  return system;
}

}  // namespace

bool runs_in(const Image& image, Cpu process) {
  if (image.format != Format::pe) return false;
  if (image.architecture.cpu == process || image.pe.managed == ManagedCode::any_cpu) return true;
  return process == Cpu::x86_64 && image.architecture.cpu == Cpu::arm64 && image.pe.hybrid;
}

const WindowsSystem& windows_system_for(const Scenario& scenario, Cpu process) {
  return *scenario.workspace->windows_systems.get(process, [&] { return read_windows(scenario, process); });
}

}  // namespace depscan
