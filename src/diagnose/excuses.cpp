#include "diagnose/excuses.hpp"

#include "base/containers.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "diagnose/steps.hpp"

namespace depscan {
namespace {

// The part of a fault of symbols or versions that has this excuse.
Case part_of(const Case& whole, const Excuses& excuses, Suppression suppression) {
  Case part = whole;
  part.suppression = suppression;
  const auto differs = [&](const std::string& name) {
    return excuses.of(whole.fault.code, whole.severity, name) != suppression;
  };
  const bool of_versions = whole.fault.code == Code::missing_version;
  std::erase_if(part.fault.versions, differs);
  std::erase_if(part.fault.symbols, [&](const MissingSymbol& symbol) {
    return differs(of_versions ? symbol.version : symbol.name);
  });
  return part;
}

// A conflict is about a pair. It is gone when the user waves either party through, and known when both are.
Suppression excuse_of_pair(const std::vector<Suppression>& parties) {
  if (contains(parties, Suppression::ignored)) return Suppression::ignored;
  return contains(parties, Suppression::none) ? Suppression::none : Suppression::baseline;
}

}  // namespace

// The baseline may come from another folder or machine, so of an absolute path only the last part counts.
std::pair<Code, std::string> Excuses::baseline_key(Code code, std::string_view name) const {
  if (code == Code::missing_symbol) return {code, std::string(name)};
  const std::string path = text::replace_all(name, "\\", "/");
  return {code, fold(platform_, paths::root_of(path).empty() ? path : paths::file_name(path))};
}

void Excuses::add_known(const KnownFinding& known) {
  for (const std::string& name : known.names) {
    Severity& worst = known_[baseline_key(known.code, name)];
    worst = std::max(worst, known.severity);
  }
}

bool Excuses::matches(const std::string& glob, const std::string& name) const {
  return text::matches_glob(fold(platform_, glob), fold(platform_, name));
}

Suppression Excuses::of(Code code, Severity severity, const std::string& name) const {
  if (std::ranges::any_of(ignore_, [&](const std::string& glob) { return matches(glob, name); }))
    return Suppression::ignored;
  const Severity* before = known_.empty() ? nullptr : value_at(known_, baseline_key(code, name));
  return before && *before >= severity ? Suppression::baseline : Suppression::none;
}

std::vector<Case> excuse(const Inquiry& inquiry, const Excuses& excuses, std::vector<Case> cases) {
  std::vector<Case> marked;
  for (Case& each : cases) {
    std::vector<Suppression> kinds;
    for (const std::string& name : names_at_fault(inquiry.graph, each.fault))
      add_once(kinds, excuses.of(each.fault.code, each.severity, name));
    if (kinds.size() == 1 || each.fault.rival != no_module) {
      each.suppression = kinds.size() == 1 ? kinds.front() : excuse_of_pair(kinds);
      marked.push_back(std::move(each));
    } else {
      for (const Suppression kind : kinds) marked.push_back(part_of(each, excuses, kind));
    }
  }
  return marked;
}

}  // namespace depscan
