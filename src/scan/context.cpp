#include "scan/context.hpp"

#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "depscan/scan.hpp"
#include "knowledge/nvidia.hpp"

namespace depscan {
namespace {

std::string absolute_or_empty(const std::string& path) {
  return path.empty() ? path : os::absolute_path(path);
}

std::vector<std::string> all_absolute(std::vector<std::string> paths) {
  for (std::string& path : paths) path = os::absolute_path(path);
  return paths;
}

// A Wine prefix stands for its drive_c.
std::string root_folder(const FileSystem& files, const std::string& named) {
  std::string root = absolute_or_empty(named);
  if (root.empty()) return root;
  if (!files.find(root).is_folder()) throw RequestError(text::format("--root {}: no such folder", named));
  const std::string drive = paths::join(root, "drive_c");
  return files.find(drive).is_folder() ? drive : root;
}

bool holds_windows(const FileSystem& files, const std::string& root) {
  return !root.empty() && CaseFoldingFiles(files).find(paths::join(root, "Windows/System32")).is_folder();
}

// Every scenario copies these, so only those that a loader or a rule asks about are kept.
std::vector<Variable> variables_that_matter() {
  std::vector<Variable> variables = os::environment();
  std::erase_if(variables, [](const Variable& variable) {
    return !variable.name.starts_with("LD_") && !text::equal_ignoring_case(variable.name, "PATH") &&
           !text::matches_any_pattern(knowledge::prefix_variables, variable.name);
  });
  return variables;
}

}  // namespace

FileViews::FileViews(const FileSystem& files, const std::string& linux_root) : files_(files), folded_(files) {
  if (!linux_root.empty()) rooted_.emplace(files, linux_root);
}

const FileSystem& FileViews::as_seen_by(OperatingSystem os) const {
  return os == OperatingSystem::windows ? static_cast<const FileSystem&>(folded_) : plain();
}

Context::Context(const Request& request, const FileSystem& files)
    : request_(request),
      workspace_(request.reader, request.jobs),
      root_(root_folder(files, request.root)),
      linux_root_(holds_windows(files, root_) ? "" : root_),
      views_(files, linux_root_),
      settings_{.environment = request.environment,
                .path_folders = all_absolute(request.path_folders),
                .host = absolute_or_empty(request.host),
                .preloads = all_absolute(request.preloads),
                .search = request.search,
                .dll_folders = all_absolute(request.dll_folders),
                .required = request.required,
                .look_in = all_absolute(request.look_in),
                .check_symbols = request.check_symbols},
      working_folder_(absolute_or_empty(request.working_folder)) {
  if (!has_reader(request.reader)) throw RequestError("--reader lief: this build has no LIEF");
  if (!request.clean_environment) inherited_ = variables_that_matter();
  check_files();
}

void Context::check_files() const {
  const FileSystem& files = views_.plain();
  const auto image_of = [&](std::string_view option, const std::string& path) -> const Image& {
    const Reading& reading = workspace_.images.read(files, files.find(path));
    if (!reading.image)
      throw RequestError(text::format("{} {} {}", option, os::native_path(path), reading.defect->predicate));
    return *reading.image;
  };
  for (const std::string& path : settings_.preloads) image_of("--preload", path);
  if (!settings_.host.empty()) {
    const Image& host = image_of("--host", settings_.host);
    if (!is_program(host) || is_statically_linked(host))
      throw RequestError(
          text::format("--host {} is not a dynamically linked program", os::native_path(settings_.host)));
  }
  // A folder on a search path may well be absent, but these would be mistakes.
  const auto require_folder = [&](std::string_view option, const std::string& path) {
    if (!files.find(path).is_folder())
      throw RequestError(text::format("{} {}: no such folder", option, os::native_path(path)));
  };
  for (const std::string& path : settings_.look_in) require_folder("--look-in", path);
  if (!working_folder_.empty()) require_folder("--cwd", working_folder_);
}

Scenario Context::scenario_for(const FileViews& views, const Package& package, const std::string& path,
                               const Image& image) const {
  const OperatingSystem os =
      image.format == Format::pe ? OperatingSystem::windows : OperatingSystem::gnu_linux;
  Scenario scenario{
      .workspace = &workspace_, .package = &package, .settings = settings_, .target = path, .image = &image};
  System& system = scenario.system;
  system = {.os = os,
            .source = SystemSource::none,
            .working_folder = working_folder_,
            .files = &views.as_seen_by(os)};
  if (!root_.empty() && system.is_windows() == linux_root_.empty()) {
    system.source = SystemSource::root;
    system.root = root_;
    if (system.working_folder.empty() && !system.is_windows()) system.working_folder = root_;
  } else if (root_.empty() && os == os::operating_system()) {
    system.source = SystemSource::live;
    if (system.working_folder.empty()) system.working_folder = os::absolute_path(".");
    scenario.settings.environment.insert(scenario.settings.environment.begin(), inherited_.begin(),
                                         inherited_.end());
  }
  // A program is its own host, and files for the other system cannot take part.
  const auto is_foreign = [&](const std::string& file) {
    return workspace_.images.image_at(views.plain(), file)->format != image.format;
  };
  if (!settings_.host.empty() && (is_program(image) || is_foreign(settings_.host)))
    scenario.settings.host.clear();
  std::erase_if(scenario.settings.preloads, is_foreign);
  return scenario;
}

void Context::count_work(std::size_t done, std::size_t expected) const {
  if (!request_.progress) return;
  const std::lock_guard lock(progress_mutex_);
  done_ += done;
  expected_ += expected;
  request_.progress(done_, expected_);
}

}  // namespace depscan
