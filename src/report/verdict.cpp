#include "report/verdict.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "report/shared_findings.hpp"
#include "report/words.hpp"

namespace depscan::report {
namespace {

using Targets = std::span<const TargetReport>;

bool counts_as(Severity severity, const Finding& finding) {
  return finding.severity == severity && finding.suppression == Suppression::none;
}

// On a clean install, a package that has yet to be installed is no surprise.
bool waits_for_packages(const TargetReport& target, const Finding& finding) {
  return counts_as(Severity::warning, finding) && !target.profile.empty() && is_mended_by_packages(finding);
}

enum class Fate { loads, foreign, at_risk, excused, unknown, fails };

Fate fate_of(const TargetReport& target) {
  const auto has = [&](const auto& test) { return std::ranges::any_of(target.findings, test); };
  if (has([](const Finding& each) { return counts_as(Severity::error, each); })) return Fate::fails;
  if (target.verdict != Verdict::loads)
    return target.verdict == Verdict::fails ? Fate::excused : Fate::unknown;
  if (has([&](const Finding& each) {
        return counts_as(Severity::warning, each) && !each.is_guess && !waits_for_packages(target, each);
      }))
    return Fate::at_risk;
  return target.fits_system ? Fate::loads : Fate::foreign;
}

std::string tally(const Result& result, Targets targets, const Summary& summary) {
  const std::vector<SharedFinding> shown = shared_findings(targets);
  std::vector<std::string> parts;
  for (const auto& [severity, number] :
       {std::pair(Severity::error, summary.errors), std::pair(Severity::warning, summary.warnings)}) {
    std::size_t causes = 0;
    for (const SharedFinding& shared : shown) causes += counts_as(severity, *shared.finding) ? 1 : 0;
    if (number > 0)
      parts.push_back(text::count(number, name_of(severity)) +
                      (causes < number ? " from " + text::count(causes, "cause") : ""));
  }
  if (summary.ignored > 0) parts.push_back(text::count(summary.ignored, "ignored finding"));
  // A profile that no target suits is an error too, and has a line of its own.
  if (const auto unread = std::ranges::count_if(
          result.errors, [](const TargetError& each) { return !each.path.starts_with("--on "); });
      unread > 0)
    parts.push_back(text::count(static_cast<std::size_t>(unread), "path") + " not read");
  if (!result.skipped.empty()) parts.push_back(text::count(result.skipped.size(), "path") + " skipped");
  return parts.empty() ? "" : ": " + text::join(parts, ", ");
}

std::string_view how_it_fails(const TargetReport& target) {
  if (target.format == Format::text || !target.subject.empty() || target.statically_linked)
    return "will fail";
  const bool stops_loading = std::ranges::any_of(target.findings, [&](const Finding& finding) {
    const bool after_loading = finding.code == Code::stub_library || finding.code == Code::old_runtime ||
                               finding.code == Code::conflict;
    return finding.severity == Severity::error && !after_loading &&
           target.modules[finding.modules.front()].phase == Phase::load;
  });
  return stops_loading ? "will not load" : "will fail at run time";
}

std::string_view will_load(Targets targets) {
  for (const TargetReport& target : targets)
    for (const Finding& finding : target.findings)
      if (waits_for_packages(target, finding)) return "will load once packages are installed";
  return "will load";
}

std::string outcome_for(const TargetReport& target) {
  const std::string name = short_name(target);
  switch (fate_of(target)) {
    case Fate::fails: return text::format("{} {}", name, how_it_fails(target));
    case Fate::excused: return text::format("{} {}, but its errors are ignored", name, how_it_fails(target));
    case Fate::unknown: return text::format("cannot tell whether {} will load", name);
    case Fate::at_risk: return name + " will load, but may fail later or elsewhere";
    case Fate::foreign: return name + " is for another kind of machine";
    case Fate::loads: break;
  }
  return text::format(
      "{} {}", name,
      target.statically_linked ? "is statically linked, and will load" : will_load({&target, 1}));
}

std::string outcome_for_many(Targets targets, const Summary& summary) {
  const std::string whole =
      summary.binaries == summary.targets
          ? text::count(summary.targets, "file")
          : text::format("{} targets ({} binaries in all)", summary.targets, summary.binaries);
  const std::size_t sound = summary.targets - summary.failing - summary.unknown - summary.at_risk -
                            summary.excused - summary.foreign;
  if (sound == summary.targets) return text::format("all {} {}", whole, will_load(targets));
  std::vector<std::string> clauses;
  const auto add = [&](std::size_t number, std::string_view predicate) {
    if (number == 0) return;
    clauses.push_back(clauses.empty() ? text::format("{} of {} {}", number, whole, predicate)
                                      : text::format("{} {}", number, predicate));
  };
  add(summary.failing, "will fail");
  if (clauses.empty() && summary.unknown > 0) {
    clauses.push_back(text::format("cannot tell whether {} of {} will load", summary.unknown, whole));
  } else {
    add(summary.unknown, "could not be judged");
  }
  add(summary.at_risk, "will load but may fail later or elsewhere");
  if (clauses.empty()) add(sound, will_load(targets));
  add(summary.excused, summary.excused == 1 ? "has only ignored errors" : "have only ignored errors");
  add(summary.foreign,
      text::format("{} for another system, processor or C library", text::is_or_are(summary.foreign)));
  if (clauses.size() > 1) clauses.back().insert(0, "and ");
  return text::join(clauses, ", ");
}

std::string headline(const Result& result, Targets targets, const Summary& summary) {
  if (result.trace && summary.failing + summary.excused == 0 && summary.unknown > 0)
    return text::format("the command {}; cannot tell whether {} will load", result.trace->ending,
                        short_name(*std::ranges::find(targets, Verdict::unknown, &TargetReport::verdict)));
  if (result.trace) return "the command " + result.trace->ending;
  if (targets.empty()) return "nothing was judged";
  const auto is_unexplained = [](const Finding& finding) {
    return finding.code == Code::unexplained && finding.severity == Severity::error;
  };
  if (std::ranges::any_of(targets.front().findings, is_unexplained))
    return "the cause of the error was not found";
  const TargetReport& first = targets.front();
  const bool is_one_file =
      targets.size() == 1 || (targets.size() == 2 && first.is_slice && first.path == targets.back().path);
  if (!is_one_file) return outcome_for_many(targets, summary);
  if (fate_of(first) != fate_of(targets.back()))
    return text::format("as {}, {}", first.architecture, outcome_for(first));
  return outcome_for(first);
}

LastLine verdict_on(const Result& result, const std::string& label, Targets targets) {
  const Summary summary = summary_of(targets);
  const bool is_clean = result.errors.empty() && summary.warnings + summary.ignored == 0 &&
                        summary.foreign < summary.targets && !(result.trace && result.trace->failed);
  const Severity unless_failing = is_clean ? Severity::note : Severity::warning;
  return {label + headline(result, targets, summary) + tally(result, targets, summary),
          summary.failing > 0 ? Severity::error : unless_failing, targets};
}

}  // namespace

Summary summary_of(Targets targets) {
  Summary summary{.targets = targets.size()};
  for (const TargetReport& target : targets) {
    summary.binaries += 1 + target.other_binaries;
    switch (fate_of(target)) {
      case Fate::fails: ++summary.failing; break;
      case Fate::unknown: ++summary.unknown; break;
      case Fate::at_risk: ++summary.at_risk; break;
      case Fate::excused: ++summary.excused; break;
      case Fate::foreign: ++summary.foreign; break;
      case Fate::loads: break;
    }
    for (const Finding& finding : target.findings) {
      if (counts_as(Severity::error, finding)) ++summary.errors;
      if (counts_as(Severity::warning, finding)) ++summary.warnings;
      if (finding.severity != Severity::note && finding.suppression != Suppression::none) ++summary.ignored;
    }
  }
  return summary;
}

std::vector<LastLine> last_lines(const Result& result) {
  std::vector<LastLine> all;
  if (result.profiles.empty()) all.push_back(verdict_on(result, "", result.targets));
  for (const std::string& profile : result.profiles) {
    const auto first = std::ranges::find(result.targets, profile, &TargetReport::profile);
    const auto end = std::find_if(first, result.targets.end(),
                                  [&](const TargetReport& target) { return target.profile != profile; });
    all.push_back(verdict_on(result, profile + ": ", {first, end}));
  }
  return all;
}

}  // namespace depscan::report
