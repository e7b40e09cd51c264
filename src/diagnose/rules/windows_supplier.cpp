// A missing DLL that some installer provides. With no Windows files to look at, the user may well have it.
#include "base/format.hpp"
#include "base/text.hpp"
#include "diagnose/remedies.hpp"
#include "diagnose/rules/rules.hpp"
#include "loader/windows/dll_names.hpp"

namespace depscan::rules {
namespace {

using knowledge::Supplier;

Cause cause_of_supplier(Supplier supplier) {
  switch (supplier) {
    case Supplier::redistributable:
    case Supplier::legacy_directx: return Cause::redistributable;
    case Supplier::driver: return Cause::driver;
    case Supplier::debug_only: return Cause::debug_runtime;
    default: return Cause::system_feature;
  }
}

std::string advice_for(const knowledge::DllGroup& group, std::string_view architecture) {
  switch (group.supplier) {
    case Supplier::redistributable:
      return text::format("install the {} ({}) from its maker", group.product, architecture);
    case Supplier::legacy_directx:
      return text::format("install Microsoft's {}; Windows' own DirectX does not include it", group.product);
    case Supplier::driver: return text::format("install or update {}", group.product);
    case Supplier::debug_only: return "use a release build: no redistributable package holds this runtime";
    case Supplier::optional_feature:
      return text::format("turn on {} in Windows' optional features", group.product);
    default: return "run it on a newer or fuller edition of Windows, or use a build for this one";
  }
}

Remedy remedy_for(const knowledge::DllGroup& group, const Image& importer) {
  std::string architecture = name_of(importer.architecture);
  if (importer.architecture.cpu == Cpu::x86_64) architecture = "x64";
  if (importer.architecture.cpu == Cpu::arm64) architecture = "arm64";
  Remedy remedy{advice_for(group, architecture)};
  if (!group.winget_id.empty())
    remedy.command = text::format("winget install {}.{}", group.winget_id, architecture);
  return remedy;
}

const knowledge::DllGroup* group_of(const LoadGraph& graph, const Fault& fault) {
  static constexpr knowledge::DllGroup newer_windows{Supplier::windows,
                                                     "another version or edition of Windows"};
  // A copy for another architecture is skipped, and the unseen system folder may hold the right one.
  if (fault.code != Code::missing_library && !(fault.passed_over && !graph.has_system_files)) return nullptr;
  return is_api_set_name(fault.name) ? &newer_windows : supplier_of(dll_file_name(fault.name));
}

}  // namespace

void windows_supplier(Diagnosis& diagnosis) {
  if (diagnosis.graph.loader != LoaderKind::windows) return;
  for (const Faults& faults : diagnosis.claim([&](const Fault& fault) {
         const knowledge::DllGroup* group = group_of(diagnosis.graph, fault);
         return group ? std::optional(std::string(group->product)) : std::nullopt;
       })) {
    const Fault& first = faults.front();
    const knowledge::DllGroup& group = *group_of(diagnosis.graph, first);
    Draft& draft = diagnosis.report(faults, cause_of_supplier(group.supplier));
    const bool unseen = !diagnosis.graph.has_system_files && group.supplier != Supplier::debug_only;
    if (unseen) draft.severity = std::min(draft.severity, Severity::warning);
    const bool named =
        group.supplier == Supplier::redistributable || group.supplier == Supplier::legacy_directx;
    draft.message = text::format("{} {} {} from {}{}, which {}", diagnosis.importer_name(first),
                                 verb_of(first), text::list(draft.names), named ? "the " : "", group.product,
                                 unseen ? "must be installed where it runs" : "this system lacks");
    draft.remedies.push_back(remedy_for(group, *diagnosis.graph[first.importer].image));
    if (const std::vector<Copy> copies = diagnosis.copies_of(first);
        !copies.empty() && group.supplier != Supplier::windows) {
      draft.evidence.push_back(
          diagnosis.evidence(copies.front().path, *copies.front().image, "not searched"));
      offer_copy(diagnosis, copies.front(), draft);
    }
  }
}

}  // namespace depscan::rules
