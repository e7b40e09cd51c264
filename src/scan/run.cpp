#include "scan/run.hpp"

#include <unordered_set>

#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "loader/platforms.hpp"
#include "machines/machines.hpp"
#include "machines/snapshot/snapshot.hpp"
#include "scan/stored_fixes.hpp"

namespace depscan {
namespace {

// Whether an option changes the process, so that a snapshot's stored findings no longer answer the request.
bool changes_the_process(const Request& request) {
  return !request.path_folders.empty() || !request.environment.empty() || request.clean_environment ||
         !request.working_folder.empty() || !request.host.empty() || !request.preloads.empty() ||
         request.search != SearchMode::automatic || !request.dll_folders.empty() ||
         !request.required.empty() || !request.look_in.empty() || !request.check_symbols ||
         !request.exclude.empty() || !request.command.empty();
}

// Leaves out the targets that are for another system than the profile's, and says so.
void keep_to_profile(const knowledge::Profile& profile, const Request& request, PartialResult& result) {
  const bool had_targets = !result.scanned.empty();
  std::erase_if(result.scanned, [&](const Scanned& scanned) {
    const TargetReport& target = scanned.report;
    const Platform* platform = platform_for(target.loader);
    if (!platform || platform->conventions.os == profile.os) return false;
    const auto suits = [&](const std::string& name) {
      return knowledge::profile_named(name)->os == platform->conventions.os;
    };
    if (std::ranges::any_of(request.profiles, suits)) return true;
    const std::string reason =
        text::format("is for {}, and --on names no such system", platform->conventions.name);
    if (target.within.empty()) {
      result.errors.push_back({target.path, reason});
    } else {
      result.skipped.push_back({target.path, reason});
    }
    return true;
  });
  // A gate that has checked nothing must not pass.
  if (had_targets && result.has_judged_nothing())
    result.errors.push_back({text::format("--on {}:", profile.name),
                             text::format("no target is for {}", platform_for(profile.os).conventions.name)});
  for (Scanned& target : result.scanned) target.report.profile = profile.name;
}

// Of the stored targets alone, with no excuses.
Resimulation simulate_again(const snapshot::Stored& stored, const std::string& path, const Request& asked,
                            const Machine& here) {
  Resimulation again{.snapshot = path};
  if (!has_fixes(stored.result)) return again;
  Request request{.root = path, .reader = asked.reader, .jobs = asked.jobs, .keep_details = false};
  try {
    Machine machine = snapshot::machine_of(stored, *here.files, path);
    snapshot::add_stored_request(stored, machine, request);
    const Context context(request, std::move(machine));
    again.result = result_of(scan_on(context), context.policy());
    again.is_whole = stored.request.is_whole && snapshot::unheld_files(context.machine()).empty();
  } catch (const RequestError&) {
    return again;  // it lacks a file that its request names
  }
  return again;
}

Result judge_stored(Result stored, const Policy& policy) {
  std::unordered_set<std::string> files;
  for (const TargetReport& target : stored.targets)
    for (const Module& module : target.modules) files.insert(module.path);
  const auto has_file = [&](const std::string& path) { return files.contains(path); };
  for (TargetReport& target : std::exchange(stored.targets, {})) {
    const Excuses excuses = policy.excuses_for(target.format, target.path, target.within, has_file);
    policy.add(with_excuses(std::move(target), excuses), excuses, stored);
  }
  policy.conclude(stored);
  return stored;
}

}  // namespace

Run::Run(const Request& request, const Machine& here, std::vector<StatedCase> stated)
    : stated_(std::move(stated)) {
  if (request.profiles.empty() && !request.with.empty())
    throw RequestError("--with goes with --on: it names a package that the clean install has too");
  if (!request.profiles.empty()) {
    run_on_profiles(request, here);
  } else if (request.targets.size() != 1 || !replay(request, here)) {
    finish(scan_given(request, here));
  }
}

MachineScan Run::scan_given(Request request, const Machine& here) {
  Machine machine = given_machine(request, here);
  if (machine.is_recorded) snapshot::resolve_paths(machine, snapshot::Preference::this_machine, request);
  if (request.for_snapshot) {
    if (machine.is_recorded) throw RequestError("--snapshot: the machine is itself a snapshot");
    machine.files = &recording_.emplace(*machine.files);
  }
  return scan_machine(std::move(request), std::move(machine));
}

// `unknowns` hold for every target.
MachineScan Run::scan_machine(Request request, Machine machine, std::vector<Unknown> unknowns) {
  const Context& context =
      contexts_.emplace_back(requests_.emplace_back(std::move(request)), std::move(machine), readings_);
  MachineScan scan = scan_on(context);
  const std::vector<std::string> unheld = snapshot::unheld_files(context.machine());
  if (!unheld.empty())
    unknowns.push_back(
        {"snapshot",
         text::format("the snapshot does not hold the contents of {}, which may change what is loaded",
                      text::list(unheld)),
         "scan on the machine itself"});
  std::vector<StatedCase> stated = stated_;
  for (const Unknown& unknown : unknowns) stated.push_back({.found = undecided_case(unknown)});
  for (const StatedCase& each : stated) {
    const auto is_meant = [&](const Scanned& target) { return paths::file_name(target.path) == each.target; };
    const bool is_for_all = std::ranges::none_of(scan.scanned, is_meant);
    for (Scanned& target : scan.scanned)
      if (is_for_all || is_meant(target)) target.diagnosis.add({each.found}, context.given_system());
  }
  return scan;
}

void Run::run_on_profiles(const Request& request, const Machine& here) {
  if (request.for_snapshot || request.observation)
    throw RequestError("--on does not go with --snapshot or --trace");
  for (const std::string& name : request.profiles) profile_called(name);
  readings_ = std::make_shared<const Readings>(request);
  MachineScan all;
  std::vector<std::string> done;
  for (const std::string& name : request.profiles) {
    const knowledge::Profile& profile = profile_called(name);
    if (contains(done, profile.name)) continue;
    Request one = request;
    one.profiles = {name};
    MachineScan scan = scan_given(std::move(one), here);
    keep_to_profile(profile, request, scan);
    if (done.empty()) all.machine = scan.machine;
    done.emplace_back(profile.name);
    all.add(std::move(scan));
  }
  finish(std::move(all));
  result_.profiles = std::move(done);
}

bool Run::replay(const Request& request, const Machine& here) {
  const std::string path = os::absolute_path(request.targets.front());
  std::optional<snapshot::Stored> stored;
  try {
    stored = snapshot::read_if_snapshot(*here.files, path);
  } catch (const ReadError& error) {
    throw RequestError(text::format("{} {}", os::native_path(path), error.what()));
  }
  if (!stored) return false;
  if (request.for_snapshot || !request.root.empty() || !request.imports.empty() || request.error_log)
    throw RequestError("a snapshot as TARGET does not go with --root, --snapshot, --import or --from-error");
  if (!changes_the_process(request)) {
    check_stored_fixes(simulate_again(*stored, path, request, here), stored->result);
    result_ = judge_stored(std::move(stored->result), Policy(request, *here.files));
    return true;
  }

  Machine machine = snapshot::machine_of(*stored, *here.files, path);
  Request again = request;
  again.root = path;
  again.targets.clear();
  snapshot::resolve_paths(machine, snapshot::Preference::snapshot, again);
  snapshot::add_stored_request(*stored, machine, again);
  if (again.targets.empty() && again.command.empty())
    throw RequestError(text::format("{} holds its targets only as findings, which cannot be simulated again",
                                    os::native_path(path)));
  std::vector<Unknown> unknowns;
  if (!stored->request.is_whole)
    unknowns.push_back({"snapshot",
                        "only the binaries of the stored scan were simulated again, without its scripts, "
                        "archives, log or traced run",
                        "try the change on the machine itself"});
  finish(scan_machine(std::move(again), std::move(machine), std::move(unknowns)));
  return true;
}

std::string Run::snapshot() const {
  if (!recording_) throw RequestError("a snapshot takes Request::for_snapshot");
  const Context& context = contexts_.back();
  return snapshot::write(snapshot::capture({context.given_system(), context.settings(), context.request(),
                                            *recording_, result_, context.request().observation != nullptr}),
                         context.request().jobs);
}

}  // namespace depscan
