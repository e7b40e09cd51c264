#include "platforms/windows/side_by_side.hpp"

#include <unordered_set>

#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"

namespace depscan {
namespace {

// One byte past the limit, so that a manifest that is too large is not taken for one that is cut short.
std::optional<std::string> manifest_in_file(const System& system, const std::string& path) {
  return system.files().read_text(path, largest_manifest + 1);
}

// Id 1 is for a program, whose manifest may also be a file beside it; id 2 is for a DLL.
std::optional<std::string> manifest_text(const System& system, const LoadedModule& module) {
  const PeFacts& pe = module.image->pe();
  for (const EmbeddedManifest& manifest : pe.manifests)
    if (manifest.id == 2 || (manifest.id == 1 && !pe.is_dll)) return manifest.xml;
  return pe.is_dll ? std::nullopt : manifest_in_file(system, module.opened_as + ".manifest");
}

std::string_view store_architecture(Cpu cpu) {
  if (cpu == Cpu::x86_64) return "amd64";
  return cpu == Cpu::arm64 ? "arm64" : "x86";
}

// WinSxS folders are named ARCH_NAME_TOKEN_VERSION_LANGUAGE_HASH. Publisher policy picks the newest of a
// series.
bool add_shared_assembly(const System& system, const InstalledWindows& windows, const LoadedModule& module,
                         const AssemblyIdentity& assembly, ActivationContext& context) {
  if (!windows.folders) return false;
  const std::string store = system.files().find(paths::join(windows.folders->windows, "WinSxS")).path;
  const std::string prefix = text::lower(text::format(
      "{}_{}_{}_", store_architecture(module.image->architecture.cpu), assembly.name, assembly.token));
  std::string best;
  Version newest;
  for (const FolderItem& item : system.files().list(store)) {
    if (!text::equal_ignoring_case(std::string_view(item.name).substr(0, prefix.size()), prefix)) continue;
    const Version version = Version::find_in(std::string_view(item.name).substr(prefix.size())).first(4);
    if (version.first(2) != Version::find_in(assembly.version).first(2) || version < newest) continue;
    newest = version;
    best = paths::join(store, item.name);
  }
  if (best.empty()) return false;
  for (const FolderItem& item : system.files().list(best))
    context.files.try_emplace(text::lower(item.name), paths::join(best, item.name));
  return true;
}

std::optional<std::string> assembly_manifest(const System& system, const std::string& path) {
  if (!path.ends_with(".dll")) return manifest_in_file(system, path);
  const Image* image = system.image_at(path);
  const EmbeddedManifest* manifest =
      image && image->format() == Format::pe
          ? first_where(image->pe().manifests, [](const auto& each) { return each.id == 1; })
          : nullptr;
  return manifest ? std::optional(manifest->xml) : std::nullopt;
}

// Returns the assembly's own dependencies, or nothing when it is not there.
std::optional<std::vector<AssemblyIdentity>> add_private_assembly(const System& system,
                                                                  const std::string& home,
                                                                  const std::string& name,
                                                                  ActivationContext& context) {
  for (const std::string& folder : {home, paths::join(home, name)}) {
    for (const char* ending : {".dll", ".manifest"}) {
      const std::optional<std::string> xml = assembly_manifest(system, paths::join(folder, name + ending));
      if (!xml) continue;
      Manifest manifest = read_manifest(*xml);
      for (const std::string& file : manifest.files)
        context.files.try_emplace(text::lower(file), paths::join(folder, file));
      return std::move(manifest.dependencies);
    }
  }
  return std::nullopt;
}

void add_assemblies(const System& system, const InstalledWindows& windows, const LoadedModule& module,
                    std::vector<AssemblyIdentity> wanted, ActivationContext& context) {
  std::unordered_set<std::string> seen;
  for (std::size_t next = 0; next < wanted.size(); ++next) {
    const AssemblyIdentity assembly = wanted[next];
    const std::string name = text::lower(assembly.name);
    if (name.empty() || !seen.insert(name).second ||
        add_shared_assembly(system, windows, module, assembly, context))
      continue;
    if (name.starts_with("microsoft.windows.")) {  // part of every Windows
      if (name.ends_with(".common-controls") && !windows.folders) context.files.try_emplace("comctl32.dll");
    } else if (auto more =
                   add_private_assembly(system, paths::parent(module.opened_as), assembly.name, context)) {
      append(wanted, std::move(*more));
    } else if (!assembly.optional) {
      context.missing.push_back(assembly);
      // The missing assembly is the one fault, so its files do not count again.
      for (const std::string& file : visual_cpp_assembly_files(name)) context.files.try_emplace(file);
    }
  }
}

}  // namespace

std::vector<std::string> visual_cpp_assembly_files(std::string_view assembly) {
  const std::string name = text::lower(assembly);
  if (!text::matches_any_pattern("microsoft.vc80.* microsoft.vc90.*", name)) return {};
  const std::string number = name.substr(12, 2);
  const std::string debug = text::has(name, ".debug") ? "d.dll" : ".dll";
  if (name.ends_with("crt"))
    return {"msvcr" + number + debug, "msvcp" + number + debug, "msvcm" + number + debug};
  if (name.ends_with("openmp")) return {(number == "80" ? "vcomp" : "vcomp90") + debug};
  if (name.ends_with("atl")) return {"atl" + number + debug};
  return {"mfc" + number + debug, "mfc" + number + "u" + debug};
}

std::optional<ActivationContext> activation_context(const System& system, const InstalledWindows& windows,
                                                    const LoadedModule& module) {
  const std::optional<std::string> xml = manifest_text(system, module);
  if (!xml) return std::nullopt;
  ActivationContext context;
  try {
    add_assemblies(system, windows, module, read_manifest(*xml).dependencies, context);
  } catch (const ReadError& error) {
    context.defect = {error.kind(), error.what()};
  }
  return context;
}

}  // namespace depscan
