#include "loader/linux/linux_system.hpp"

#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "image/contents.hpp"
#include "knowledge/linux_machines.hpp"

namespace depscan {
namespace {

knowledge::LinuxMachine conventions_of(const Architecture& architecture) {
  const std::string name = name_of(architecture);
  const auto* found =
      first_where(knowledge::linux_machines, [&](const auto& row) { return row.architecture == name; });
  return found ? *found : knowledge::LinuxMachine{.glibc_loader = "/lib/ld.so.1"};
}

std::string usual_loader(LoaderKind libc, const Architecture& architecture) {
  const knowledge::LinuxMachine machine = conventions_of(architecture);
  return libc == LoaderKind::musl ? text::format("/lib/ld-musl-{}.so.1", machine.musl_name)
                                  : std::string(machine.glibc_loader);
}

bool is_musl_itself(const Image& image) {
  return image.elf.needs.empty() && exports_name(image, "__dls3");
}

const Image* loader_image(const Scenario& scenario, const std::string& loader,
                          const Architecture& architecture) {
  const std::optional<std::string> path = scenario.system.to_machine(loader);
  const Image* image = path ? scenario.image_at(*path) : nullptr;
  return image && image->format == Format::elf && image->architecture == architecture ? image : nullptr;
}

std::string text_of(const System& system, const std::string& simulated) {
  const std::optional<std::string> path = system.to_machine(simulated);
  return path ? system.files->read_text(*path).value_or("") : "";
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
Version version_of_libc(const Scenario& scenario, const LinuxSystem& system,
                        const Architecture& architecture) {
  Version newest;
  for (const std::string& folder : system.default_folders) {
    const Image* libc = loader_image(scenario, folder + "/libc.so.6", architecture);
    if (!libc) continue;
    for (const VersionDefinition& definition : libc->elf.version_definitions)
      if (definition.name.starts_with("GLIBC_2"))
        newest = std::max(newest, Version::find_in(definition.name));
    break;
  }
  return newest;
}

void read_cache(const System& simulated, const std::string& cache_path, ByteOrder order,
                LinuxSystem& system) {
  const std::optional<std::string> path = simulated.to_machine(cache_path);
  const Entry file = path ? simulated.files->find(*path) : Entry();
  try {
    if (file.is_file()) system.cache_file = simulated.files->read(file);
  } catch (const ReadError&) {
    return;  // the loader does without it too
  }
  system.cache = LdCache(system.cache_file.view.in_order(order));
}

void read_glibc(const Scenario& scenario, const Image* loader, const Architecture& architecture,
                LinuxSystem& system) {
  const std::vector<ByteView> data = loader ? constant_data(loader->bytes.view) : std::vector<ByteView>();
  std::string_view constants = loader ? loader->bytes.view.text() : std::string_view();
  if (!data.empty()) constants = data.front().text();

  const knowledge::LinuxMachine machine = conventions_of(architecture);
  system.default_folders = compiled_folders(constants);
  if (system.default_folders.empty())
    system.default_folders = {text::format("/lib/{}", machine.triplet),
                              text::format("/usr/lib/{}", machine.triplet),
                              "/lib64",
                              "/usr/lib64",
                              "/lib",
                              "/usr/lib"};
  const std::string& first = system.default_folders.front();
  system.lib_token = first.substr(first.find("/lib") + 1);

  const std::size_t banner = constants.find("release version ");
  system.version = banner != std::string_view::npos ? Version::find_in(constants.substr(banner, 32))
                                                    : version_of_libc(scenario, system, architecture);
  system.hardware = hardware_for(architecture, system.version, os::processor());
  system.cache_flags = machine.cache_flags;

  std::string cache_path = "/etc/ld.so.cache";
  if (const std::size_t at = constants.find({"/ld.so.cache\0", 13}); at != std::string_view::npos)
    cache_path = std::string(constants.substr(0, at).substr(constants.rfind('\0', at) + 1)) + "/ld.so.cache";
  read_cache(scenario.system, cache_path, architecture.order, system);

  const std::string preloads = text_of(scenario.system, "/etc/ld.so.preload");
  for (const std::string_view line : text::words(preloads, "\n"))
    for (const std::string_view name : text::words(line.substr(0, line.find('#')), " \t:"))
      system.preloads.emplace_back(name);
}

// The path file lies under the prefix that the loader itself is installed in.
void read_musl(const Scenario& scenario, const Architecture& architecture, LinuxSystem& system) {
  const std::string file =
      paths::join(paths::parent(paths::parent(system.loader)),
                  text::format("etc/ld-musl-{}.path", conventions_of(architecture).musl_name));
  const std::optional<std::string> path = scenario.system.to_machine(file);
  const std::string folders =
      (path ? scenario.files().read_text(*path) : std::nullopt).value_or("/lib:/usr/local/lib:/usr/lib");
  for (const std::string_view folder : text::words(folders, ":\n"))
    system.default_folders.emplace_back(folder);
}

std::optional<Cause> why_no_loader(const Scenario& scenario, LoaderKind libc,
                                   const Architecture& architecture) {
  const LoaderKind other = libc == LoaderKind::musl ? LoaderKind::glibc : LoaderKind::musl;
  if (loader_image(scenario, usual_loader(other, architecture), architecture)) return Cause::wrong_libc;
  for (const knowledge::LinuxMachine& machine : knowledge::linux_machines) {
    for (const std::string& loader :
         {std::string(machine.glibc_loader), text::format("/lib/ld-musl-{}.so.1", machine.musl_name)}) {
      const std::optional<std::string> path = scenario.system.to_machine(loader);
      const Image* image = path ? scenario.image_at(*path) : nullptr;
      if (image && image->architecture != architecture) return Cause::wrong_architecture;
    }
  }
  return std::nullopt;
}

std::shared_ptr<const LinuxSystem> read_system(const Scenario& scenario, const Image& image,
                                               std::optional<LoaderKind> wanted) {
  const Architecture& architecture = image.architecture;
  const auto exists = [&](LoaderKind libc) {
    return loader_image(scenario, usual_loader(libc, architecture), architecture) != nullptr;
  };
  auto system = std::make_shared<LinuxSystem>();
  system->libc = wanted.value_or(!exists(LoaderKind::glibc) && exists(LoaderKind::musl) ? LoaderKind::musl
                                                                                        : LoaderKind::glibc);
  system->loader = is_program(image) ? image.elf.interpreter : "";
  if (!loader_image(scenario, system->loader, architecture))
    system->loader = usual_loader(system->libc, architecture);

  const Image* loader = loader_image(scenario, system->loader, architecture);
  system->present = loader != nullptr;
  if (!loader) system->unfit = why_no_loader(scenario, system->libc, architecture);
  if (loader && is_musl_itself(*loader)) system->libc = LoaderKind::musl;
  if (system->libc == LoaderKind::musl) {
    read_musl(scenario, architecture, *system);
  } else {
    read_glibc(scenario, loader, architecture, *system);
  }
  return system;
}

void read_configuration(const System& system, const std::string& file, std::vector<std::string>& seen,
                        std::vector<std::string>& folders) {
  constexpr std::size_t most_files = 256;
  if (seen.size() >= most_files || contains(seen, file)) return;
  seen.push_back(file);
  const std::string content = system.files->read_text(file).value_or("");
  for (const std::string_view raw : text::words(content, "\n")) {
    const std::string_view line = text::trim(raw.substr(0, raw.find('#')));
    if (line.starts_with('/'))
      add_once(folders, system.to_machine(line.substr(0, line.find_last_not_of('/') + 1)).value_or(""));
    if (!line.starts_with("include")) continue;
    for (const std::string_view pattern : text::words(line.substr(7))) {
      const std::string start =
          pattern.starts_with('/') ? system.to_machine("/").value_or("") : paths::parent(file);
      for (const std::string& included : system.files->expand(start, pattern))
        read_configuration(system, included, seen, folders);
    }
  }
}

}  // namespace

std::optional<LoaderKind> libc_of(const Image& image) {
  if (is_program(image) && text::has(image.elf.interpreter, "ld-musl")) return LoaderKind::musl;
  for (const ElfNeed& need : image.elf.needs) {
    if (need.name == "libc.so" || need.name.starts_with("libc.musl-")) return LoaderKind::musl;
    if (need.name == "libc.so.6") return LoaderKind::glibc;
  }
  if (is_program(image) && text::has(image.elf.interpreter, "ld-linux")) return LoaderKind::glibc;
  if (is_musl_itself(image)) return LoaderKind::musl;
  return std::nullopt;
}

const LinuxSystem& linux_system_for(const Scenario& scenario, const Image& image) {
  const std::optional<LoaderKind> wanted = libc_of(image);
  const std::string key =
      text::format("{} {} {}", name_of(image.architecture), wanted ? name_of(*wanted) : "",
                   is_program(image) ? image.elf.interpreter : "");
  return *scenario.workspace->linux_systems.get(key, [&] { return read_system(scenario, image, wanted); });
}

std::vector<std::string> configured_folders(const System& system) {
  std::vector<std::string> seen;
  std::vector<std::string> folders;
  if (const std::optional<std::string> file = system.to_machine("/etc/ld.so.conf"))
    read_configuration(system, *file, seen, folders);
  return folders;
}

}  // namespace depscan
