#include "report/words.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "platforms/platforms.hpp"
#include "report/packages.hpp"

namespace depscan::report {
namespace {

std::string_view folder_part_of(std::string_view path) {
  return path.substr(0, path.size() - paths::last_part_of(path).size());
}

std::string tally(const Result& result, std::span<const TargetReport> targets) {
  const std::vector<SharedFinding> findings = shared_findings(targets);
  const auto count = [&](auto test) {
    return static_cast<std::size_t>(
        std::ranges::count_if(findings, [&](const SharedFinding& shared) { return test(*shared.finding); }));
  };
  std::vector<std::string> parts;
  for (const Severity severity : {Severity::error, Severity::warning}) {
    const std::size_t number = count([&](const Finding& finding) {
      return finding.severity == severity && finding.suppression == Suppression::none;
    });
    if (number > 0) parts.push_back(text::count(number, name_of(severity)));
  }
  const std::size_t excused = count([](const Finding& finding) {
    return finding.severity != Severity::note && finding.suppression != Suppression::none;
  });
  if (excused > 0) parts.push_back(text::count(excused, "ignored finding"));
  if (!result.errors.empty())
    parts.push_back(text::format("{} not read", text::count(result.errors.size(), "path")));
  if (!result.skipped.empty())
    parts.push_back(text::format("{} skipped", text::count(result.skipped.size(), "path")));
  return parts.empty() ? "" : ": " + text::join(parts, ", ");
}

bool has_error(const TargetReport& target) {
  return std::ranges::any_of(target.findings,
                             [](const Finding& finding) { return finding.severity == Severity::error; });
}

std::string_view outcome_for(const TargetReport& target) {
  if (target.format == Format::text) return has_error(target) ? "will fail" : "was not followed to a program";
  if (!target.subject.empty() && !target.statically_linked)
    return has_error(target) ? "will fail" : "will load";
  if (target.statically_linked) return "is statically linked, and needs no library";
  if (!has_error(target)) return target.fits_system ? "will load" : "is for another kind of machine";
  const bool stops_loading = std::ranges::any_of(target.findings, [&](const Finding& finding) {
    const bool after_loading = finding.code == Code::stub_library || finding.code == Code::old_runtime ||
                               finding.code == Code::conflict;
    return finding.severity == Severity::error && !after_loading &&
           target.modules[finding.modules.front()].phase == Phase::load;
  });
  return stops_loading ? "will not load" : "will fail at run time";
}

std::string_view once_installed(std::span<const TargetReport> targets) {
  const bool waits = !targets.front().profile.empty() && std::ranges::none_of(targets, has_error) &&
                     !command_to_install(targets).empty();
  return waits ? " once packages are installed" : "";
}

std::string verdict_on(const Result& result, std::span<const TargetReport> targets) {
  const std::string findings = tally(result, targets);
  const auto is_unexplained = [](const Finding& finding) {
    return finding.code == Code::unexplained && finding.severity == Severity::error;
  };
  const bool has_errors = std::ranges::any_of(targets, has_error);
  if (result.trace)
    return text::format(
        "the command {}{}{}", result.trace->ending,
        has_errors || !result.trace->failed ? "" : ", and no failed load was seen to cause that", findings);
  if (!targets.empty() && std::ranges::any_of(targets.front().findings, is_unexplained))
    return "the cause of the error was not found" + findings;
  if (targets.size() == 1)
    return text::format("{} {}{}{}", short_name(targets.front()), outcome_for(targets.front()),
                        once_installed(targets), findings);
  if (targets.empty()) return "nothing was judged" + findings;
  const auto failing = std::ranges::count_if(targets, has_error);
  const auto total = std::ssize(targets);
  if (failing > 0) return text::format("{} of {} files will fail{}", failing, total, findings);
  const auto fitting = std::ranges::count(targets, true, &TargetReport::fits_system);
  if (fitting == total)
    return text::format("all {} files will load{}{}", total, once_installed(targets), findings);
  return text::format("{} of {} files will load, and {} {} for another processor or C library{}", fitting,
                      total, total - fitting, text::is_or_are(static_cast<std::size_t>(total - fitting)),
                      findings);
}

// Equal for the findings of several targets that one thing causes.
std::string key_of_cause(const TargetReport& target, const Finding& finding) {
  std::string subject = text::lower(text::join(finding.names, "\n"));
  // One library that lacks things is one cause, whichever of them each target happens to need.
  const bool lacks_exports = finding.code == Code::missing_symbol || finding.code == Code::missing_version;
  if (lacks_exports && finding.chain.size() > 1 && finding.modules.front() != 0)
    subject = target.modules[finding.modules.front()].path;
  // So is a supplier, a release or a package.
  const bool is_supplied = finding.code == Code::missing_library &&
                           (finding.cause == Cause::redistributable || finding.cause == Cause::driver);
  if ((is_supplied || finding.cause == Cause::damaged_package) && !finding.fixes.empty())
    subject = sentence_of(finding.fixes.front());
  return text::format("{} {} {} {} {} {}", target.profile, name_of(finding.code), name_of(finding.cause),
                      name_of(finding.severity), name_of(finding.suppression), subject);
}

}  // namespace

std::string inert(std::string_view raw) {
  std::string safe = text::replace_all(text::printable(raw), "##[", "##\\x5b");
  if (text::trim(safe).starts_with("::")) safe.replace(safe.find(':'), 1, "\\x3a");
  return safe;
}

std::string platform_of(const TargetReport& target) {
  const Platform* platform = platform_for(target.loader);
  if (!platform) return target.format == Format::text ? "text" : "ONNX model";
  const std::string_view loader = target.statically_linked ? "static" : name_of(target.loader);
  const std::string words = text::format(
      "{} {}", target.profile.empty() ? platform->conventions.name : target.profile, target.architecture);
  return text::equal_ignoring_case(loader, platform->conventions.name)
             ? words
             : text::format("{}, {}", words, loader);
}

std::string short_name(const TargetReport& target) {
  if (!target.subject.empty()) return target.subject;
  if (target.within.empty() || !target.path.starts_with(target.within))
    return std::string(paths::last_part_of(target.path));
  std::string_view inside = std::string_view(target.path).substr(target.within.size());
  if (!target.archive.empty() && inside.starts_with('!')) inside.remove_prefix(1);
  return std::string(inside.substr(std::min(inside.size(), inside.find_first_not_of("/\\"))));
}

std::vector<std::string> distinct_names(std::span<const TargetReport> targets) {
  std::vector<std::string> names;
  std::unordered_map<std::string, std::string_view> common_starts;
  for (const TargetReport& target : targets) {
    names.push_back(short_name(target));
    std::string_view& start = common_starts.try_emplace(names.back(), target.path).first->second;
    start = start.substr(
        0, static_cast<std::size_t>(std::ranges::mismatch(start, target.path).in1 - start.begin()));
  }
  for (std::size_t index = 0; index < names.size(); ++index)
    if (const std::string_view start = common_starts.at(names[index]); start != targets[index].path)
      names[index] = targets[index].path.substr(start.find_last_of("/\\") + 1);
  return names;
}

std::string annotated_file(const TargetReport& target, const Options& options) {
  const bool windows_spelling = paths::has_drive_letter(target.path);
  const std::string& file = target.archive.empty() ? target.path : target.archive;
  const std::string path = windows_spelling ? text::replace_all(file, "\\", "/") : file;
  return paths::is_within(path, options.working_folder)
             ? std::string(paths::below(path, options.working_folder))
             : path;
}

std::string_view describe(Source source) {
  switch (source) {
    case Source::rpath: return "RPATH";
    case Source::runpath: return "RUNPATH";
    case Source::ld_library_path: return "LD_LIBRARY_PATH";
    case Source::cache: return "ld.so.cache";
    case Source::default_folder: return "default folder";
    case Source::exact_path: return "exact path";
    case Source::api_set: return "API set";
    case Source::side_by_side: return "manifest";
    case Source::known_dll: return "KnownDLLs";
    case Source::redirection: return ".local folder";
    case Source::program_folder: return "program's folder";
    case Source::own_folder: return "own folder";
    case Source::dll_folder: return "added folder";
    case Source::system_folder: return "system folder";
    case Source::windows_folder: return "Windows folder";
    case Source::working_folder: return "working folder";
    case Source::path: return "PATH";
    case Source::built_in: return "system, by the built-in table";
    default: return name_of(source);
  }
}

std::string whereabouts(const TargetReport& target, const Module& module) {
  switch (module.status) {
    case Status::missing: return "MISSING";
    case Status::unusable: return "UNUSABLE " + module.path;
    case Status::assumed:
      if (module.found_by == Source::none) return "not known";
      return module.found_by == Source::host ? "from the host" : "from the system";
    case Status::found: break;
  }
  if (!module.system && module.found_by != Source::target &&
      folder_part_of(module.path) == folder_part_of(target.path))
    return "beside " + target.modules.front().name;
  if (module.member == module.name) return "bundled";
  // An import opens hundreds, and all below one folder.
  if (const std::size_t site = module.path.rfind("-packages");
      !target.subject.empty() && module.found_by == Source::exact_path && site != std::string::npos)
    return "in " + std::string(folder_part_of(
                       std::string_view(module.path).substr(module.path.find_first_of("/\\", site) + 1)));
  return text::format("{} ({})", module.member.empty() ? module.path : module.member,
                      describe(module.found_by));
}

std::string sentence_of(const Fix& fix) {
  return fix.command.empty() ? fix.text : fix.text + ": " + fix.command;
}

std::vector<Verdict> verdicts(const Result& result) {
  std::vector<Verdict> all;
  const auto add = [&](const std::string& label, std::span<const TargetReport> targets) {
    all.push_back({label + verdict_on(result, targets), targets});
  };
  if (result.profiles.empty()) add("", result.targets);
  for (const std::string& profile : result.profiles) {
    const auto first = std::ranges::find(result.targets, profile, &TargetReport::profile);
    add(profile + ": ", {first, std::find_if(first, result.targets.end(), [&](const TargetReport& target) {
                           return target.profile != profile;
                         })});
  }
  return all;
}

std::string verdict(const Result& result) {
  std::vector<std::string> lines;
  for (Verdict& each : verdicts(result)) lines.push_back(std::move(each.text));
  return text::join(lines, "; ");
}

std::vector<SharedFinding> shared_findings(std::span<const TargetReport> targets) {
  std::vector<SharedFinding> shared;
  std::unordered_map<std::string, std::size_t> positions;
  const std::vector<std::string> names = distinct_names(targets);
  for (std::size_t index = 0; index < targets.size(); ++index) {
    const TargetReport& target = targets[index];
    for (const Finding& finding : target.findings) {
      const std::string key =
          targets.size() == 1 ? std::to_string(shared.size()) : key_of_cause(target, finding);
      const auto [position, fresh] = positions.try_emplace(key, shared.size());
      if (fresh) shared.push_back({&finding});
      SharedFinding& same = shared[position->second];
      same.members.push_back(&finding);
      if (!same.targets.empty() && same.targets.back() == &target) continue;
      same.targets.push_back(&target);
      same.target_names.push_back(names[index]);
    }
  }
  std::ranges::stable_sort(shared, std::greater(),
                           [](const SharedFinding& each) { return each.finding->severity; });
  return shared;
}

}  // namespace depscan::report
