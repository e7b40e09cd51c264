#include "platforms/windows/installed_windows.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "image/contents.hpp"
#include "knowledge/windows_dlls.hpp"

namespace depscan {
namespace {

struct WindowsInstallations {
  OnceMap<Cpu, InstalledWindows> by_process;
};

std::optional<ApiSetSchema> read_api_sets(const System& system, const std::string& folder) {
  const Image* image = system.image_at(paths::join(folder, "apisetschema.dll"));
  try {
    for (const Section& section : image ? sections(*image, image->bytes.view) : std::vector<Section>())
      if (section.name == ".apiset") return ApiSetSchema(section.content);
  } catch (const ReadError&) {
    return std::nullopt;  // API sets are then taken as present
  }
  return std::nullopt;
}

void find_folders(const System& system, Cpu process, InstalledWindows& windows) {
  const std::string& top = system.machine.registry.windows_folder;
  const auto folder = [&](std::string_view name) { return system.files().find(paths::join(top, name)); };
  const auto kernel_in = [&](const Entry& place) {
    return system.image_at(paths::join(place.path, "kernel32.dll"));
  };
  const auto serves = [&](const Entry& place) {
    return kernel_in(place) && runs_in(*kernel_in(place), process);
  };

  const Entry system32 = folder("System32");
  Entry own = system32;
  if (!serves(system32) && (process == Cpu::x86 || process == Cpu::arm)) {
    if (Entry emulated = folder(process == Cpu::arm ? "SysArm32" : "SysWOW64"); emulated.is_folder())
      own = std::move(emulated);
  }
  windows.unfit = kernel_in(system32) && !serves(own);
  if (!windows.unfit && own.is_folder()) windows.folders = {top, system32.path, own.path};
}

InstalledWindows read_windows(const System& system, Cpu process) {
  const Registry& registry = system.machine.registry;
  InstalledWindows windows{.known_dlls = {registry.known_dlls.begin(), registry.known_dlls.end()}};
  // The registry lists neither the DLLs that every process starts with, nor those that known DLLs load.
  for (const std::string_view stem : text::words(knowledge::known_dlls(), " "))
    windows.known_dlls.insert(std::string(stem) + ".dll");
  if (!registry.windows_folder.empty()) find_folders(system, process, windows);
  if (windows.folders) windows.api_sets = read_api_sets(system, windows.folders->system32);
  return windows;
}

}  // namespace

bool runs_in(const Image& image, Cpu process) {
  if (image.format() != Format::pe) return false;
  if (image.architecture.cpu == process || image.pe().managed == ManagedCode::any_cpu) return true;
  return process == Cpu::x86_64 && image.architecture.cpu == Cpu::arm64 && image.pe().hybrid;
}

const InstalledWindows& installed_windows_for(const System& system, Cpu process) {
  return system.workspace->caches.get<WindowsInstallations>().by_process.get(
      process, [&] { return read_windows(system, process); });
}

}  // namespace depscan
