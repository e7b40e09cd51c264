#include "platforms/linux/installed_libc.hpp"

#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "image/contents.hpp"
#include "knowledge/linux_machines.hpp"

namespace depscan {
namespace {

struct InstalledLibcs {
  OnceMap<std::string, std::shared_ptr<const InstalledLibc>> by_process_kind;
};

knowledge::LinuxMachine conventions_of(const Architecture& architecture) {
  const std::string name = name_of(architecture);
  const auto* found =
      first_where(knowledge::linux_machines, [&](const auto& row) { return row.architecture == name; });
  return found ? *found : knowledge::LinuxMachine{.glibc_loader = "/lib/ld.so.1"};
}

SimulatedPath usual_loader(LoaderKind kind, const knowledge::LinuxMachine& machine) {
  return kind == LoaderKind::musl ? SimulatedPath(text::format("/lib/ld-musl-{}.so.1", machine.musl_name))
                                  : SimulatedPath(machine.glibc_loader);
}

bool is_musl_itself(const Image& image) {
  return image.elf().needs.empty() && exports_name(image, "__dls3");
}

const Image* elf_at(const System& system, const SimulatedPath& path) {
  const std::optional<std::string> located = system.locate(path);
  const Image* image = located ? system.image_at(*located) : nullptr;
  return image && image->format() == Format::elf ? image : nullptr;
}

const Image* elf_at(const System& system, const SimulatedPath& path, const Architecture& architecture) {
  const Image* image = elf_at(system, path);
  return image && image->architecture == architecture ? image : nullptr;
}

// The default folders are compiled in as one run of strings that begin and end with a slash.
std::vector<std::string> compiled_folders(std::string_view constants) {
  std::vector<std::string> folders;
  for (std::size_t end = constants.find({"/\0", 2}); end != std::string_view::npos && folders.empty();
       end = constants.find({"/\0", 2}, end + 1)) {
    const std::size_t before = constants.rfind('\0', end);
    std::string_view rest = constants.substr(before + 1);
    rest.remove_prefix(rest.find('/'));  // other constants may run up to the first one
    while (true) {
      const std::string_view folder = text::until_nul(rest);
      if (!folder.starts_with('/') || !folder.ends_with('/') || !text::has(folder, "/lib")) break;
      folders.emplace_back(folder.substr(0, folder.size() - 1));
      rest.remove_prefix(std::min(rest.size(), folder.size() + 1));
    }
  }
  return folders;
}

// Loaders before 2.33 state no version. The newest symbol version of the C library is then the best guide.
Version version_of_libc(const System& system, const std::vector<std::string>& folders,
                        const Architecture& architecture) {
  Version newest;
  for (const std::string& folder : folders) {
    const Image* libc = elf_at(system, SimulatedPath(folder + "/libc.so.6"), architecture);
    if (!libc) continue;
    for (const VersionDefinition& definition : libc->elf().version_definitions)
      if (definition.name.starts_with("GLIBC_2"))
        newest = std::max(newest, Version::find_in(definition.name));
    break;
  }
  return newest;
}

void read_cache(const System& system, std::string_view constants, ByteOrder order, InstalledLibc& libc) {
  std::string path = "/etc/ld.so.cache";
  if (const std::size_t at = constants.find({"/ld.so.cache\0", 13}); at != std::string_view::npos)
    path = std::string(constants.substr(0, at).substr(constants.rfind('\0', at) + 1)) + "/ld.so.cache";
  const std::optional<std::string> located = system.locate(SimulatedPath(path));
  const Entry file = located ? system.files().find(*located) : Entry();
  libc.cache.emplace();
  try {
    if (file.is_file()) libc.cache_file = system.files().read(file);
  } catch (const ReadError&) {
    return;  // the loader does without it too
  }
  libc.cache.emplace(libc.cache_file.view.in_order(order));
}

// These two return the default folders, as the machine spells them.
std::vector<std::string> read_glibc(const System& system, const Image* loader,
                                    const Architecture& architecture, InstalledLibc& libc) {
  const std::vector<ByteView> data =
      loader ? constant_data(*loader, loader->bytes.view) : std::vector<ByteView>();
  std::string_view constants = loader ? loader->bytes.view.text() : std::string_view();
  if (!data.empty()) constants = data.front().text();

  const knowledge::LinuxMachine machine = conventions_of(architecture);
  std::vector<std::string> folders = compiled_folders(constants);
  if (folders.empty()) {
    folders = {text::format("/lib/{}", machine.triplet), text::format("/usr/lib/{}", machine.triplet)};
    folders.insert(folders.end(), {"/lib64", "/usr/lib64", "/lib", "/usr/lib"});
  }
  libc.lib_token = folders.front().substr(folders.front().find("/lib") + 1);

  const std::size_t banner = constants.find("release version ");
  libc.version = banner != std::string_view::npos ? Version::find_in(constants.substr(banner, 32))
                                                  : version_of_libc(system, folders, architecture);
  libc.hardware = hardware_for(architecture, libc.version, system.machine.processor);
  libc.cache_flags = machine.cache_flags;
  read_cache(system, constants, architecture.order, libc);

  const std::string preloads = system.read_text(SimulatedPath("/etc/ld.so.preload")).value_or("");
  for (const std::string_view line : text::words(preloads, "\n"))
    for (const std::string_view name : text::words(line.substr(0, line.find('#')), " \t:"))
      libc.preloads.emplace_back(name);
  return folders;
}

// The path file lies under the prefix that the loader itself is installed in.
std::vector<std::string> read_musl(const System& system, const Architecture& architecture,
                                   const InstalledLibc& libc) {
  const SimulatedPath file(
      paths::join(paths::parent(paths::parent(libc.loader.text())),
                  text::format("etc/ld-musl-{}.path", conventions_of(architecture).musl_name)));
  const std::string list = system.read_text(file).value_or("/lib:/usr/local/lib:/usr/lib");
  const std::vector<std::string_view> folders = text::words(list, ":\n");
  return {folders.begin(), folders.end()};
}

std::optional<Cause> why_no_loader(const System& system, LoaderKind kind, const Architecture& architecture) {
  const LoaderKind other = kind == LoaderKind::musl ? LoaderKind::glibc : LoaderKind::musl;
  if (elf_at(system, usual_loader(other, conventions_of(architecture)), architecture))
    return Cause::wrong_libc;
  for (const knowledge::LinuxMachine& machine : knowledge::linux_machines) {
    for (const LoaderKind each : {LoaderKind::glibc, LoaderKind::musl}) {
      const Image* image = elf_at(system, usual_loader(each, machine));
      if (image && image->architecture != architecture) return Cause::wrong_architecture;
    }
  }
  return std::nullopt;
}

std::shared_ptr<const InstalledLibc> read_libc(const System& system, const Image& image,
                                               std::optional<LoaderKind> wanted) {
  const Architecture& architecture = image.architecture;
  const auto usual = [&](LoaderKind kind) { return usual_loader(kind, conventions_of(architecture)); };
  const auto exists = [&](LoaderKind kind) { return elf_at(system, usual(kind), architecture) != nullptr; };
  auto libc = std::make_shared<InstalledLibc>();
  libc->kind = wanted.value_or(!exists(LoaderKind::glibc) && exists(LoaderKind::musl) ? LoaderKind::musl
                                                                                      : LoaderKind::glibc);
  libc->loader = SimulatedPath(is_program(image) ? image.elf().interpreter : "");
  if (!elf_at(system, libc->loader, architecture)) libc->loader = usual(libc->kind);

  const Image* loader = elf_at(system, libc->loader, architecture);
  libc->present = loader != nullptr;
  if (!loader) libc->unfit = why_no_loader(system, libc->kind, architecture);
  if (loader && is_musl_itself(*loader)) libc->kind = LoaderKind::musl;
  const std::vector<std::string> folders = libc->kind == LoaderKind::musl
                                               ? read_musl(system, architecture, *libc)
                                               : read_glibc(system, loader, architecture, *libc);
  libc->loader_is_presumed = !system.locate(SimulatedPath("/"));
  if (libc->loader_is_presumed || libc->unfit) {
    libc->presumed_libraries = knowledge::base_linux_libraries;
    libc->cache.reset();
    return libc;
  }
  for (const std::string& folder : folders)
    if (const std::optional<std::string> located = system.locate(SimulatedPath(folder)))
      libc->default_folders.push_back(*located);
  return libc;
}

void read_configuration(const System& system, const std::string& file, std::vector<std::string>& seen,
                        std::vector<std::string>& folders) {
  constexpr std::size_t most_files = 256;
  if (seen.size() >= most_files || contains(seen, file)) return;
  seen.push_back(file);
  const auto locate = [&](std::string_view path) { return system.locate(SimulatedPath(path)).value_or(""); };
  const std::string content = system.files().read_text(file).value_or("");
  for (const std::string_view raw : text::words(content, "\n")) {
    const std::string_view line = text::trim(raw.substr(0, raw.find('#')));
    if (line.starts_with('/')) add_once(folders, locate(line.substr(0, line.find_last_not_of('/') + 1)));
    if (!line.starts_with("include")) continue;
    for (const std::string_view pattern : text::words(line.substr(7))) {
      const std::string start = pattern.starts_with('/') ? locate("/") : paths::parent(file);
      for (const std::string& included : system.files().expand(start, pattern))
        read_configuration(system, included, seen, folders);
    }
  }
}

}  // namespace

std::optional<LoaderKind> libc_of(const Image& image) {
  const ElfImage& elf = image.elf();
  if (elf.is_program() && text::has(elf.interpreter, "ld-musl")) return LoaderKind::musl;
  for (const ElfNeed& need : elf.needs) {
    if (need.name == "libc.so" || need.name.starts_with("libc.musl-")) return LoaderKind::musl;
    if (need.name == "libc.so.6") return LoaderKind::glibc;
  }
  if (elf.is_program() && text::has(elf.interpreter, "ld-linux")) return LoaderKind::glibc;
  if (is_musl_itself(image)) return LoaderKind::musl;
  return std::nullopt;
}

const InstalledLibc& installed_libc_for(const System& system, const Image& image) {
  const std::optional<LoaderKind> wanted = libc_of(image);
  const std::string key =
      text::format("{} {} {}", name_of(image.architecture), wanted ? name_of(*wanted) : "",
                   is_program(image) ? image.elf().interpreter : "");
  return *system.workspace->caches.get<InstalledLibcs>().by_process_kind.get(
      key, [&] { return read_libc(system, image, wanted); });
}

std::vector<std::string> configured_folders(const System& system) {
  std::vector<std::string> seen;
  std::vector<std::string> folders;
  if (const std::optional<std::string> file = system.locate(SimulatedPath("/etc/ld.so.conf")))
    read_configuration(system, *file, seen, folders);
  return folders;
}

}  // namespace depscan
