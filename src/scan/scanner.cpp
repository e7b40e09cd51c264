#include "scan/scanner.hpp"

#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "files/zip.hpp"
#include "image/contents.hpp"
#include "image/lief/reader.hpp"
#include "image/onnx.hpp"
#include "image/sniff.hpp"
#include "scan/packages.hpp"
#include "scan/policy.hpp"

namespace depscan {
namespace {

struct Outcomes {
  std::vector<Scanned> scanned;
  std::vector<TargetError> errors;
};

template <class Scan>
void attempt(const std::string& path, Outcomes& outcomes, Scan scan) {
  try {
    append(outcomes.scanned, scan());
  } catch (const ReadError& error) {
    outcomes.errors.push_back({path, error.what()});
  } catch (const std::bad_alloc&) {
    outcomes.errors.push_back({path, "needs more memory to scan than there is"});
  }
}

std::vector<Scanned> scan_file(const Context& context, const std::string& path) {
  const FileSystem& files = context.views().plain();
  const Entry entry = files.find(path);
  const std::string start = files.read_start(entry, 8);
  if (starts_like_zip(start)) return scan_zip(context, entry);
  if (!starts_like_binary(start) && (starts_like_onnx(start) || text::lower(path).ends_with(".onnx")))
    return {scan_model(files, entry)};

  const Reading& reading = context.workspace().images.read(files, entry);
  if (!reading.image) throw ReadError(reading.defect->kind, reading.defect->predicate);
  if (const std::optional<std::string_view> system = foreign_system_of(*reading.image))
    throw ReadError(DefectKind::other_kind,
                    text::format("is built for {}; depscan knows the Linux and Windows loaders", *system));
  if (!context.host().empty() &&
      context.workspace().images.image_at(files, context.host())->format != reading.image->format)
    throw ReadError(DefectKind::other_kind, "is for another operating system than the --host program");
  return scan_program(context, context.views(), Package(), path, *reading.image);
}

void scan_folder(const Context& context, const std::string& path, Outcomes& outcomes) {
  const Inventory inventory = take_inventory(context, context.views().plain(), path);
  attempt(path, outcomes, [&] {
    return scan_package(context, context.views(), {.kind = PackageKind::folder, .path = path, .folder = path},
                        inventory);
  });
  for (const Entry& wheel : inventory.wheels)
    attempt(wheel.path, outcomes, [&] { return scan_zip(context, wheel); });
}

Outcomes scan_target(const Context& context, const std::string& typed) {
  Outcomes outcomes;
  if (typed.empty())
    return {.errors = {{"\"\"", "is an empty path"}}};  // an unset variable must not mean "here"
  const std::string path = os::absolute_path(typed);
  if (context.views().plain().find(path).is_folder()) {
    scan_folder(context, path, outcomes);
  } else {
    attempt(path, outcomes, [&] { return scan_file(context, path); });
  }
  // A mistyped path in a CI step must not pass.
  if (outcomes.scanned.empty() && outcomes.errors.empty())
    outcomes.errors.push_back({path, "holds no binaries or models"});
  return outcomes;
}

void spell_paths_natively(Result& result) {
  const auto respell = [](std::string& path) { path = os::native_path(path); };
  for (TargetError& error : result.errors) respell(error.path);
  for (TargetReport& target : result.targets) {
    respell(target.path);
    respell(target.within);
    for (Finding& finding : target.findings)
      for (Evidence& evidence : finding.evidence) respell(evidence.path);
    for (Module& module : target.modules) {
      respell(module.path);
      for (Need& need : module.needs)
        for (Attempt& attempt : need.attempts) respell(attempt.place);
    }
  }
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
    if (context.views().plain().find(os::absolute_path(request.targets[index])).is_folder()) {
      scan_at(index);
    } else {
      files.push_back(index);
    }
  }
  parallel_for(files.size(), request.jobs, [&](std::size_t position) { scan_at(files[position]); });

  Result result;
  for (Outcomes& slot : slots) {
    for (Scanned& scanned : slot.scanned) result.targets.push_back(std::move(scanned.report));
    append(result.errors, std::move(slot.errors));
  }
  for (std::string& path : os::take_shrunken_files())
    result.errors.push_back({std::move(path), "shrank while it was being read, so the report may be wrong"});
  if (os::operating_system() == OperatingSystem::windows) spell_paths_natively(result);
  apply_policy(request, result);
  return result;
}

Result scan(const Request& request) {
  const DiskFiles disk;
  return scan_with(Context(request, disk));
}

std::string_view version() {
  return DEPSCAN_VERSION;
}

bool has_reader(Reader reader) {
  return reader == Reader::mapped || lief::is_built_in();
}

}  // namespace depscan
