#include "scan/scanner.hpp"

#include <set>

#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "files/disk_files.hpp"
#include "files/zip.hpp"
#include "image/lief/reader.hpp"
#include "image/onnx.hpp"
#include "image/sniff.hpp"
#include "platforms/platforms.hpp"
#include "scan/packages.hpp"

namespace depscan {
namespace {

Outcomes scan_file(const Context& context, const std::string& path) {
  const FileViews& views = context.views();
  const FileSystem& files = views.plain();
  const Entry entry = files.find(path);
  const std::string start = files.read_start(entry, telling_size);
  if (starts_like_zip(start) || (start.starts_with("#!") && is_named_as_archive(path)))
    return scan_zip(context, views, entry, {});
  if (!starts_like_binary(start) && (starts_like_onnx(start) || text::lower(path).ends_with(".onnx")))
    return scan_model(context, files, entry, "");

  const Reading& reading = context.workspace().images.read(files, entry);
  if (!reading.image) throw ReadError(reading.defect->kind, reading.defect->predicate);
  const Image& image = *reading.image;
  if (const std::optional<std::string_view> system = platform_for(image.format())->other_system_of(image))
    throw ReadError(DefectKind::other_kind,
                    text::format("is built for {}; depscan knows the Linux and Windows loaders", *system));
  if (!context.host().empty() &&
      context.workspace().images.image_at(files, context.host())->format() != image.format())
    throw ReadError(DefectKind::other_kind, "is for another operating system than the --host program");
  const Package none;
  if (std::optional<Scenario> run = context.scenario_for_assembly(views, none, path, image))
    return scan_binary(context, views, std::move(*run));
  return scan_program(context, views, context.scenario_for(views, none, path, image), {});
}

bool is_folder(const Context& context, const std::string& typed) {
  return context.views().plain().find(os::absolute_path(typed)).is_folder();
}

Outcomes scan_target(const Context& context, const std::string& typed) {
  // An unset variable must not mean "here".
  if (typed.empty()) return {.errors = {{"\"\"", "is an empty path"}}};
  const std::string path = os::absolute_path(typed);
  const Package folder{.kind = PackageKind::folder, .path = path, .folder = path, .within = path};
  Outcomes outcomes;
  std::string complaint;
  try {
    outcomes = is_folder(context, typed) ? scan_package(context, context.views(), folder, {})
                                         : scan_file(context, path);
    // A mistyped path in a CI step must not pass.
    if (outcomes.scanned.empty() && outcomes.errors.empty())
      complaint = outcomes.skipped.empty() ? "holds no binaries or models"
                                           : "holds no binaries or models but those that were skipped";
  } catch (const ReadError& error) {
    complaint = error.what();
  } catch (const std::bad_alloc&) {
    complaint = "needs more memory to scan than there is";
  }
  if (!complaint.empty()) outcomes.errors.push_back({os::native_path(path), complaint});
  return outcomes;
}

// The machine that was given, unless every binary is for another platform.
MachineReport describe_machine(const Context& context, const std::vector<Scanned>& targets) {
  const Platform* platform = nullptr;
  MachineReport report;
  for (const Scanned& target : targets) {
    const Platform* own = platform_for(target.report.loader);
    if (!platform || own == &context.given_platform()) platform = own;
    if (report.c_library.empty()) report.c_library = target.c_library;
  }
  const System system = context.system_for(context.views(), platform ? *platform : context.given_platform());
  report.system = text::lower(system.platform->conventions.name);
  report.release = system.machine.release;
  for (const std::string_view name : text::words(system.platform->conventions.loader_variables))
    if (std::string value = system.variable(name); !value.empty())
      report.variables.push_back({std::string(name), std::move(value)});
  return report;
}

// Several programs may run into one file.
template <class Entry>
void drop_repeats(std::vector<Entry>& entries) {
  std::set<std::pair<std::string, std::string>> seen;
  std::erase_if(entries, [&](const Entry& entry) { return !seen.emplace(entry.path, entry.reason).second; });
}

}  // namespace

Result scan_with(const Context& context) {
  const Request& request = context.request();
  std::vector<Outcomes> slots(request.targets.size());
  const auto scan_at = [&](std::size_t index) {
    slots[index] = scan_target(context, request.targets[index]);
    context.finish_work();
  };
  // A folder keeps every thread busy by itself.
  std::vector<std::size_t> files;
  context.expect_work(slots.size());
  for (std::size_t index = 0; index < slots.size(); ++index) {
    if (is_folder(context, request.targets[index])) {
      scan_at(index);
    } else {
      files.push_back(index);
    }
  }
  parallel_for(files.size(), request.jobs, [&](std::size_t position) { scan_at(files[position]); });

  Outcomes all;
  for (Outcomes& slot : slots) all.add(std::move(slot));
  for (std::string& path : os::take_shrunken_files())
    all.errors.push_back({std::move(path), "shrank while it was being read, so the report may be wrong"});
  drop_repeats(all.errors);
  drop_repeats(all.skipped);
  Result result{.errors = std::move(all.errors),
                .skipped = std::move(all.skipped),
                .machine = describe_machine(context, all.scanned)};
  for (Scanned& scanned : all.scanned) result.targets.push_back(std::move(scanned.report));
  context.policy().judge(result);
  return result;
}

Result scan(const Request& request) {
  const DiskFiles disk;
  return scan_with(Context(request, this_machine(disk)));
}

void guard_against_shrinking_files() {
  os::guard_mappings();
}

std::string_view version() {
  return DEPSCAN_VERSION;
}

bool has_reader(Reader reader) {
  return reader == Reader::mapped || lief::is_built_in();
}

}  // namespace depscan
