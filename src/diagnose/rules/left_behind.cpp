// On a clean install: the library lies on this machine, outside what is shipped. No search path helps there.
#include "diagnose/rules/rules.hpp"

namespace depscan::rules {
namespace {

bool is_left_behind(const Inquiry& inquiry, const Fault& fault, const Copy& copy) {
  if (inquiry.files.archive_of(copy.path)) return false;
  if (inquiry.package.kind != PackageKind::none)
    return !paths::is_within(inquiry.files.real_path(copy.place.folder),
                             inquiry.files.real_path(inquiry.package.folder));
  // What will be shipped with a lone file is unknown, but a folder that it names from the root is the
  // build's.
  const Binary* importer = inquiry.graph[fault.importer].binary;
  return importer && importer->format() == Format::elf &&
         names_by_absolute_path(importer->elf(), copy.place.folder);
}

void describe_left_behind(const Inquiry& inquiry, const Group& group, Draft& draft) {
  for (const Case& each : group.cases)
    draft.evidence.push_back(evidence_of(inquiry, each.explanation.copies.front(), "only on this machine"));
  draft.say("{}, which {} not shipped with it", who_needs_what(inquiry, group),
            text::is_or_are(draft.names.size()));
  draft.advise("ship {} with it", text::list(draft.names));
}

}  // namespace

std::optional<Explanation> left_behind(const Inquiry& inquiry, const Fault& fault) {
  if (!inquiry.profile) return std::nullopt;
  std::vector<Copy> copies = inquiry.copies_of(fault);
  const auto is_outside = [&](const Copy& copy) { return is_left_behind(inquiry, fault, copy); };
  if (copies.empty() || !std::ranges::all_of(copies, is_outside)) return std::nullopt;
  const GroupKey key{.place = copies.front().place.folder};
  return Explanation{Cause::not_bundled, describe_left_behind, key, Impact::as_needed, std::move(copies)};
}

}  // namespace depscan::rules
