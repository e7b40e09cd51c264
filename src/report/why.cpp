#include "report/why.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "platforms/platforms.hpp"
#include "report/outline.hpp"
#include "report/terminal.hpp"

namespace depscan::report {
namespace {

bool answers_to(const TargetReport& target, const Need& need, const std::string& name) {
  const Platform* platform = platform_for(target.loader);
  std::vector<std::string_view> endings = text::words(platform ? platform->conventions.library_ending : "");
  endings.emplace_back();
  for (const std::string& spelling :
       {fold(platform, need.name), fold(platform, target.modules[need.module].name)}) {
    for (const std::string_view ending : endings)
      if (text::matches_glob(fold(platform, name) + std::string(ending), paths::last_part_of(spelling)))
        return true;
  }
  return false;
}

std::string_view describe_outcome(const Attempt& attempt) {
  switch (attempt.outcome) {
    case Outcome::chosen: return "taken";
    case Outcome::absent:
      return attempt.source == Source::cache || attempt.source == Source::built_in ? "not listed"
                                                                                   : "not there";
    case Outcome::dangling_link: return "passed over: a broken link";
    case Outcome::unreadable: return "passed over: not readable";
    case Outcome::wrong_architecture: return "not taken: another architecture";
    case Outcome::excluded: return "passed over: the importer excludes the default folders";
    case Outcome::unknown: return "unknown: the snapshot does not hold it";
    case Outcome::unusable: break;
  }
  return "unusable, which ends the search";
}

void write_reason(const TargetReport& target, const Reason& reason, const Options& options,
                  std::string& out) {
  const std::string_view how = describe(reason.need->kind);
  out += paint(text::format("{} > {}{}{}", text::join(reason.chain, " > "), reason.need->name,
                            how.empty() ? "" : ", ", how),
               Ink::bold, options) +
         "\n";
  std::size_t number = 0;
  for (const Attempt& attempt : reason.need->attempts) {
    out += text::format("  {:>2}. {:<18}", ++number,
                        attempt.source == Source::built_in ? "built-in table" : describe(attempt.source)) +
           paint(attempt.place, Ink::plain, options) + "  " +
           paint(describe_outcome(attempt), attempt.outcome == Outcome::chosen ? Ink::green : Ink::dim,
                 options) +
           "\n";
  }
  const Module& module = target.modules[reason.need->module];
  const bool broken = module.status == Status::missing || module.status == Status::unusable;
  if (broken || reason.need->attempts.empty())
    out += "  " +
           paint((broken ? "" : "already loaded: ") + whereabouts(target, module),
                 broken ? Ink::red : Ink::dim, options) +
           "\n";
}

}  // namespace

std::vector<Reason> reasons_for(const TargetReport& target, const std::string& name, std::size_t most) {
  std::vector<std::pair<ModuleId, std::size_t>> importers;  // with their depth
  std::vector<ModuleId> parents(target.modules.size());
  std::vector<ModuleId> way;
  for (const Row& row : outline(target, true)) {
    if (row.repeat) continue;
    way.resize(row.depth);
    parents[row.module] = way.empty() ? row.module : way.back();
    way.push_back(row.module);
    importers.emplace_back(row.module, row.depth);
  }
  std::ranges::stable_sort(importers, {}, &std::pair<ModuleId, std::size_t>::second);

  std::vector<Reason> reasons;
  for (const auto& [importer, depth] : importers) {
    for (const Need& need : target.modules[importer].needs) {
      if (reasons.size() >= most || !answers_to(target, need, name)) continue;
      Reason& reason = reasons.emplace_back(Reason{std::vector<std::string>(depth + 1), &need});
      ModuleId id = importer;
      for (auto link = reason.chain.rbegin(); link != reason.chain.rend(); ++link, id = parents[id])
        *link = target.modules[id].name;
    }
  }
  return reasons;
}

std::string why_text(const Result& result, const std::string& name, const Options& options) {
  const std::size_t most = options.all ? SIZE_MAX - 1 : 12;
  std::string out;
  for (const TargetReport& target : result.targets) {
    const std::vector<Reason> reasons = reasons_for(target, name, most + 1);
    for (std::size_t index = 0; index < std::min(reasons.size(), most); ++index)
      write_reason(target, reasons[index], options, out);
    if (reasons.size() > most) out += "and more, which --all shows\n";
  }
  return out.empty() && !result.targets.empty() ? paint("nothing needs " + name, Ink::plain, options) + "\n"
                                                : out;
}

}  // namespace depscan::report
