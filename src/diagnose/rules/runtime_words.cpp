// What a runtime has explained itself: a part of it that is absent, and a host's objection to its plug-in.
#include "base/containers.hpp"
#include "base/format.hpp"
#include "diagnose/rules/rules.hpp"

namespace depscan::rules {
namespace {

void describe_absent_part(const Inquiry& inquiry, const Group& group, Draft& draft) {
  const Part& part = inquiry.notes.parts.at(group.first().module);
  draft.message = part.absence;
  if (draft.names.size() > 1) draft.message += text::format(" (and {} more)", draft.names.size() - 1);
  draft.evidence = part.evidence;
  draft.remedies = part.remedies;
}

void describe_objection(const Inquiry& inquiry, const Group& /*group*/, Draft& draft) {
  const Objection& objection = *inquiry.host.objection;
  draft.message = objection.message;
  draft.loader_error = objection.symptom;
  draft.remedies.push_back(objection.remedy);
}

Outlook outlook_of(Objection::Standing standing) {
  switch (standing) {
    case Objection::Standing::only_build: return Outlook::fails;
    case Objection::Standing::perhaps_unused: return Outlook::may_fail;
    case Objection::Standing::spare: break;
  }
  return Outlook::harmless;
}

}  // namespace

std::optional<Explanation> absent_part(const Inquiry& inquiry, const Fault& fault) {
  const Part* part =
      fault.code == Code::missing_library ? value_at(inquiry.notes.parts, fault.module) : nullptr;
  if (!part || part->absence.empty()) return std::nullopt;
  return Explanation{
      .cause = part->cause,
      .words = describe_absent_part,
      .group = GroupKey{.product = part->role},
      .outlook = part->cause == Cause::redistributable ? Outlook::unless_installed : Outlook::as_needed};
}

std::vector<Case> refused_by_host(const Inquiry& inquiry) {
  if (!inquiry.host.objection) return {};
  return {{fault_of(inquiry.graph, Code::unusable_library, inquiry.graph.target),
           {.cause = Cause::other_version,
            .words = describe_objection,
            .outlook = outlook_of(inquiry.host.objection->standing)}}};
}

// A build for another release of its host lacks that one's libraries and symbols too.
std::optional<Explanation> moot_when_refused(const Inquiry& inquiry, const Fault& fault) {
  return inquiry.host.objection && !fault.pass.starts_process ? std::optional(Explanation()) : std::nullopt;
}

}  // namespace depscan::rules
