#include "scan/context.hpp"

#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "depscan/scan.hpp"
#include "knowledge/nvidia.hpp"
#include "knowledge/plugin_hosts.hpp"
#include "loader/platforms.hpp"
#include "runtimes/python/finder.hpp"
#include "scan/slices.hpp"

namespace depscan {
namespace {

constexpr std::uint64_t room_for_archives = 512 << 20;

std::string absolute_or_empty(const std::string& path) {
  return path.empty() ? path : os::absolute_path(path);
}

std::vector<std::string> all_absolute(std::vector<std::string> paths) {
  for (std::string& path : paths) path = os::absolute_path(path);
  return paths;
}

// Every scenario copies the environment, so only what a loader or a rule asks about is kept.
Machine with_wanted_variables(const Request& request, Machine machine) {
  // A script may read any variable.
  const bool follows_scripts = !request.command.empty() || !request.imports.empty() || request.error_log;
  const Platform& platform = platform_for(machine.os);
  const std::string of_loader = platform.fold(platform.conventions.loader_variables);
  const auto matters = [&](const std::string& name) {
    return text::matches_any_pattern(of_loader, platform.fold(name)) ||
           text::matches_any_pattern(knowledge::prefix_variables, name) ||
           text::matches_any_pattern(knowledge::runtime_variables, name) ||
           text::matches_any_pattern(knowledge::temporary_folder_variables, name);
  };
  std::erase_if(machine.environment, [&](const Variable& variable) {
    return request.clean_environment || !(follows_scripts || matters(variable.name));
  });
  return machine;
}

}  // namespace

FileViews::FileViews(const FileSystem& files, const std::string& link_root)
    : files_(files),
      rooted_(link_root.empty() ? std::nullopt : std::optional<RootedFiles>(std::in_place, files, link_root)),
      folded_(plain()) {}

const FileSystem& FileViews::as_seen_by(const Platform& platform) const {
  return platform.conventions.ignores_letter_case ? static_cast<const FileSystem&>(folded_) : plain();
}

Readings::Readings(const Request& request)
    : binaries(request.reader),
      archives(request.reader, request.profiles.size() > 1 ? room_for_archives : 0) {}

Context::Context(const Request& request, Machine machine, std::shared_ptr<const Readings> earlier)
    : request_(request),
      readings_(earlier ? std::move(earlier) : std::make_shared<const Readings>(request)),
      workspace_(readings_->binaries, request.jobs),
      given_(with_wanted_variables(request, std::move(machine))),
      views_(*given_.files, given_.link_root),
      policy_(request, views_.plain()),
      settings_{.path_folders = all_absolute(request.path_folders),
                .host = absolute_or_empty(request.host),
                .preloads = all_absolute(request.preloads),
                .search = request.search,
                .dll_folders = all_absolute(request.dll_folders),
                .required = request.required,
                .look_in = all_absolute(request.look_in),
                .check_symbols = request.check_symbols,
                .trusts_packages = request.trusts_packages,
                .clean_environment = request.clean_environment,
                .checks_bundle = request.checks_bundle,
                .keeps_to_own_folders = request.for_comparison == Comparison::releases},
      working_folder_(absolute_or_empty(request.working_folder)) {
  if (!has_reader(request.reader)) throw RequestError("--reader lief: this build has no LIEF");
  check_files();
  if (const Cpu mac = processor_of_mac(request.platform); mac != Cpu::unknown) given_.processor.of_mac = mac;
  for (const std::string& name : request.imports)
    if (!python::is_module_name(name))
      throw RequestError(
          text::format("--import: '{}' is no module's name, such as numpy or scipy.linalg", name));
  if (given_.release.empty()) given_.release = given_platform().read_release(given_system());
}

const Binary& Context::binary_at(const std::string& path) const {
  const Reading& reading = workspace_.binaries.read(files(), files().find(path));
  if (!reading.binary) throw ReadError(reading.defect->kind, reading.defect->predicate);
  return *reading.binary;
}

void Context::check_files() const {
  const auto binary_of = [&](std::string_view option, const std::string& path) -> const Binary& {
    try {
      return binary_at(path);
    } catch (const ReadError& error) {
      throw RequestError(text::format("{} {} {}", option, os::native_path(path), error.what()));
    }
  };
  for (const std::string& path : settings_.preloads) binary_of("--preload", path);
  if (!settings_.host.empty()) {
    const Binary& host = binary_of("--host", settings_.host);
    if (!is_program(host) || is_statically_linked(host))
      throw RequestError(
          text::format("--host {} is not a dynamically linked program", os::native_path(settings_.host)));
  }
  // A folder on a search path may well be absent, but these would be mistakes.
  const auto require_folder = [&](std::string_view option, const std::string& path) {
    if (!files().find(path).is_folder())
      throw RequestError(text::format("{} {}: no such folder", option, os::native_path(path)));
  };
  for (const std::string& path : settings_.look_in) require_folder("--look-in", path);
  if (!working_folder_.empty()) require_folder("--cwd", working_folder_);
}

const Platform& Context::given_platform() const {
  return platform_for(given_.os);
}

System Context::system_for(const FileViews& views, const Platform& platform) const {
  Machine machine = given_.os == platform.conventions.os ? given_ : platform.unseen_machine();
  machine.files = &views.as_seen_by(platform);
  machine.processor = given_.processor;
  append(machine.environment, request_.environment);
  if (!working_folder_.empty()) machine.working_folder = working_folder_;
  return {&platform, &workspace_, std::move(machine)};
}

Scenario Context::scenario_for(const FileViews& views, const Package& package, const std::string& path,
                               const Binary& binary) const {
  Scenario scenario{system_for(views, *platform_for(binary.format())), settings_, &package, path, &binary};
  append(scenario.settings.path_folders, package.library_folders);
  if (package.with && scenario.platform().conventions.has_distributions)
    scenario.system.machine.packages = package.with;
  if (package.ldconfig != Ldconfig::not_run)
    scenario.system.machine.folders_to_cache = package.listed_folders;
  // A program is its own host, and files for another system cannot take part.
  const auto is_foreign = [&](const std::string& file) {
    return workspace_.binaries.binary_at(views.plain(), file)->format() != binary.format();
  };
  if (!settings_.host.empty() && (is_program(binary) || is_foreign(settings_.host)))
    scenario.settings.host.clear();
  std::erase_if(scenario.settings.preloads, is_foreign);
  return scenario;
}

std::optional<Scenario> Context::scenario_for_assembly(const FileViews& views, const Package& package,
                                                       const std::string& path, const Binary& binary) const {
  using runtimes::LauncherPlace;
  if (!is_dotnet_assembly(binary)) return std::nullopt;
  std::vector<std::pair<const Platform*, LauncherPlace>> choices{
      {&given_platform(), LauncherPlace::with_application}};
  for (const Platform* platform : all_platforms())
    add_once(choices, std::pair(platform, LauncherPlace::with_application));
  choices.emplace_back(&given_platform(), LauncherPlace::on_machine);
  for (const auto& [platform, place] : choices) {
    const System system = system_for(views, *platform);
    const std::string launcher = runtimes::dotnet_launcher(system, path, place);
    if (launcher.empty()) continue;
    Scenario scenario = scenario_for(views, package, launcher, *system.binary_at(launcher));
    scenario.assembly = path;
    return scenario;
  }
  return std::nullopt;
}

void Context::count_work(std::size_t done, std::size_t expected) const {
  if (!request_.progress) return;
  const std::lock_guard lock(progress_mutex_);
  done_ += done;
  expected_ += expected;
  request_.progress(done_, expected_);
}

}  // namespace depscan
