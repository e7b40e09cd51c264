#include "scan/policy.hpp"

#include "base/containers.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "platforms/platforms.hpp"

namespace depscan {
namespace {

// Where a target lies, spelt so that reports from any machine compare.
class Whereabouts {
 public:
  Whereabouts(const Platform* platform, const std::string& path, const std::string& within)
      : parts_(parts_of(platform, path)) {
    const std::vector<std::string> above = parts_of(platform, within);
    const bool inside = !within.empty() && above.size() < parts_.size() &&
                        std::equal(above.begin(), above.end(), parts_.begin());
    own_parts_ = inside ? parts_.size() - above.size() : 1;
  }

  // How many of the last parts of two paths are the same.
  std::size_t likeness_to(const Whereabouts& other) const {
    const auto differs =
        std::mismatch(parts_.rbegin(), parts_.rend(), other.parts_.rbegin(), other.parts_.rend());
    return static_cast<std::size_t>(differs.first - parts_.rbegin());
  }

  // The folders above what was scanned differ from one checkout to the next; all below it must agree.
  bool could_be(const Whereabouts& other) const {
    return likeness_to(other) >=
           std::min(std::max(own_parts_, other.own_parts_), std::min(parts_.size(), other.parts_.size()));
  }

 private:
  static std::vector<std::string> parts_of(const Platform* platform, const std::string& path) {
    std::vector<std::string> parts;
    // A report marks an archive with a closing "!", but not where it is what was scanned.
    for (const std::string_view part : text::words(path, "/\\")) {
      const std::string_view name = part.substr(0, part.find_last_not_of('!') + 1);
      parts.push_back(platform ? platform->fold(name) : std::string(name));
    }
    return parts;
  }

  std::vector<std::string> parts_;
  std::size_t own_parts_;
};

bool fails(FailOn threshold, const Finding& finding) {
  if (threshold == FailOn::never || finding.suppression != Suppression::none) return false;
  return finding.severity >= (threshold == FailOn::warning ? Severity::warning : Severity::error);
}

bool excuses_something(const std::string& glob, const TargetReport& target) {
  const Excuses excuses(platform_for(target.format), {});
  for (const Finding& finding : target.findings)
    for (const std::string& name : finding.names)
      if (excuses.matches(glob, name)) return true;
  return false;
}

}  // namespace

Policy::Policy(const Request& request, const FileSystem& files) : request_(request), files_(files) {
  for (const KnownFinding& known : request.baseline)
    baseline_[text::lower(paths::last_part_of(known.target))].push_back(&known);
}

Excuses Policy::excuses_for(Format format, const std::string& path, const std::string& within) const {
  const Platform* platform = platform_for(format);
  Excuses excuses(platform, request_.ignore);
  const std::vector<const KnownFinding*>* namesakes =
      value_at(baseline_, text::lower(paths::last_part_of(path)));
  if (!namesakes) return excuses;

  // "gpu" and "cpu" may both have been named, or a file of each. An entry belongs to the one it is most like.
  const Whereabouts own(platform, path, within);
  const std::string inner(paths::is_within(path, within) ? paths::below(path, within)
                                                         : paths::file_name(path));
  std::vector<Whereabouts> rivals;
  for (const std::string& named : request_.targets) {
    const std::string other = os::absolute_path(named);
    const std::string file = paths::file_name(other) == inner ? other : paths::join(other, inner);
    if (files_.find(file).is_file()) rivals.emplace_back(platform, file, "");
  }
  std::multimap<std::size_t, const KnownFinding*, std::greater<>> by_likeness;
  for (const KnownFinding* known : *namesakes) {
    const Whereabouts then(platform, known->target, known->within);
    const std::size_t likeness = own.likeness_to(then);
    const auto is_more_like = [&](const Whereabouts& rival) { return rival.likeness_to(then) > likeness; };
    if (own.could_be(then) && std::ranges::none_of(rivals, is_more_like))
      by_likeness.emplace(likeness, known);
  }
  for (const auto& [likeness, known] : by_likeness)
    if (likeness == by_likeness.begin()->first) excuses.add_known(*known);
  return excuses;
}

void Policy::judge(Result& result) const {
  result.ok = result.errors.empty();
  for (TargetReport& target : result.targets) {
    for (const Finding& finding : target.findings) target.ok = target.ok && !fails(request_.fail_on, finding);
    result.ok = result.ok && target.ok;
  }
  for (const std::string& glob : request_.ignore)
    if (std::ranges::none_of(result.targets,
                             [&](const TargetReport& target) { return excuses_something(glob, target); }))
      add_once(result.unmatched_ignores, glob);
}

}  // namespace depscan
