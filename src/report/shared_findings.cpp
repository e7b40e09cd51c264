#include "report/shared_findings.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "base/format.hpp"
#include "base/text.hpp"
#include "report/words.hpp"

namespace depscan::report {
namespace {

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
  return text::format("{} {} {} {} {} {} {}", target.profile, finding.is_guess ? "guess" : "",
                      name_of(finding.code), name_of(finding.cause), name_of(finding.severity),
                      name_of(finding.suppression), subject);
}

// A library that no program loads may be unused, and a finding without a cause is the likeliest to be of no
// use. The findings of one target keep the order of their rules.
auto weight_of(const SharedFinding& shared, bool of_many) {
  const Finding& finding = *shared.finding;
  const TargetReport& target = *shared.targets.front();
  return std::tuple(finding.suppression == Suppression::none, finding.severity, !finding.explains.empty(),
                    !finding.is_guess, of_many && target.is_program,
                    of_many && finding.cause != Cause::unknown, shared.targets.size());
}

}  // namespace

std::vector<SharedFinding> shared_findings(std::span<const TargetReport> targets) {
  std::vector<SharedFinding> shared;
  if (std::ranges::all_of(targets, [](const TargetReport& target) { return target.findings.empty(); }))
    return shared;
  std::vector<std::size_t> order(targets.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_partition(order.begin(), order.end(),
                        [&](std::size_t index) { return targets[index].is_program; });

  std::unordered_map<std::string, std::size_t> positions;
  const std::vector<std::string> names = distinct_names(targets);
  for (const std::size_t index : order) {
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
                           [&](const SharedFinding& each) { return weight_of(each, targets.size() > 1); });
  return shared;
}

}  // namespace depscan::report
