#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "diagnose/distribution.hpp"
#include "diagnose/installed_packages.hpp"
#include "diagnose/steps.hpp"
#include "runtimes/environments.hpp"

namespace depscan {
namespace {

// Whether the suspect is a party to the fault, or brought one into the process.
bool is_behind(const LoadGraph& graph, ModuleId suspect, const Fault& fault) {
  for (ModuleId id : {fault.importer, fault.module, fault.rival})
    for (; id != no_module; id = id == graph.main_module() ? no_module : graph[id].parent)
      if (id == suspect) return true;
  return false;
}

void add_role(const Inquiry& inquiry, const Group& group, Draft& draft) {
  const ModuleId id = inquiry.part_of(group.first());
  if (id == no_module) return;
  const Part& part = inquiry.notes.parts.at(id);
  if (group.explanation().is_in_runtimes_words) {
    draft.loader_error = part.symptom;
    return;
  }
  draft.message += text::format("; {} is {}", paths::file_name(inquiry.graph[id].name), part.role);
  if (!part.symptom.empty() && group.cases.front().met_by_loader && group.first().need != NeedKind::delay)
    draft.loader_error = text::format("{} ({})", part.symptom, draft.loader_error);
}

void blame_preload(const Inquiry& inquiry, const Group& group, Draft& draft) {
  const LoadGraph& graph = inquiry.graph;
  const std::string variable(inquiry.platform.conventions.preload_variable);
  const std::string value = variable.empty() ? "" : inquiry.system.variable(variable);
  const std::vector<std::string_view> entries = text::words(value, " :");
  const Need* preload = first_where(graph[graph.main_module()].needs, [&](const Need& need) {
    return need.kind == NeedKind::preload && contains(entries, need.name) &&
           is_behind(graph, need.module, group.first());
  });
  if (!preload) return;
  std::vector<std::string> others(entries.begin(), entries.end());
  std::erase(others, preload->name);
  const std::string after = text::join(others, ":");
  draft.message.insert(0, text::format("with {} on {}, ", paths::file_name(preload->name), variable));
  draft.remedies.insert(draft.remedies.begin(), {text::format("take {} out of {}", preload->name, variable),
                                                 {action::SetVariable{variable, after}}});
}

// A variable that leads a runtime to the plug-ins of another installation.
void blame_plug_in_path(const Inquiry& inquiry, const Fault& fault, Draft& draft) {
  const std::string& path = inquiry.graph[fault.importer].path;
  const auto is_of_a_snap = [&](const std::string& each) {
    return inquiry.spelt(each).starts_with("/snap/");
  };
  for (const std::string_view name :
       text::words(lacks_exports(fault) ? knowledge::plug_in_path_variables : ""))
    for (const std::string& folder : inquiry.system.locate_list(inquiry.system.variable(name)))
      if (paths::is_within(path, folder) || (is_of_a_snap(path) && is_of_a_snap(folder))) {
        draft.message.insert(0, text::format("with {} set, ", name));
        draft.remedies.insert(draft.remedies.begin(),
                              {text::format("unset {}, which leads to {}", name, inquiry.spelt(folder))});
        return;
      }
}

void name_owners(const Inquiry& inquiry, Draft& draft) {
  for (Evidence& evidence : draft.evidence) {
    if (!inquiry.system.binary_at(evidence.path)) continue;
    if (const InstalledPackage* owner = owner_of(inquiry.system, evidence.path))
      evidence.note += text::format("{}from {}", evidence.note.empty() ? "" : ", ", owner->text());
  }
}

void name_wanting_package(const Inquiry& inquiry, const Fault& fault, Draft& draft) {
  const std::string& importer = inquiry.graph[fault.importer].path;
  const InstalledPackage* owner = owner_of(inquiry.system, importer);
  if (!owner) return;
  draft.evidence.push_back({importer, "which needs it, and is from " + owner->text()});
  const std::optional<Unmet> unmet = fault.code == Code::missing_library && owner->manager == Manager::dpkg
                                         ? absent_dependency_for(inquiry.system, *owner, fault.name)
                                         : std::nullopt;
  if (!unmet) return;
  draft.message += "; " + unmet->text();
  const auto installs_it = [&](const Remedy& remedy) {
    return contains(remedy.packages, unmet->requirement->name);
  };
  if (std::ranges::none_of(draft.remedies, installs_it))
    draft.remedies.insert(draft.remedies.begin(), install_remedy(inquiry.system, {*unmet}));
}

// An extension that links torch's libraries finds them once torch has loaded them.
void offer_import_first(const Inquiry& inquiry, const Fault& fault, Draft& draft) {
  const std::optional<PackageLocation> own = package_location_of(inquiry.graph[fault.importer].path);
  for (const Evidence& evidence : draft.evidence) {
    const std::optional<PackageLocation> other = package_location_of(evidence.path);
    if (!other || other->kind != PackageLocation::Kind::python || (own && own->package == other->package))
      continue;
    draft.remedies.insert(draft.remedies.begin(), {text::format("import {} first", other->package),
                                                   {action::ImportFirst{other->package}}});
    return;
  }
}

// Where pip or conda installed the file that is too old, offers the command that updates it.
void offer_update(const Inquiry& inquiry, const Fault& fault, Draft& draft) {
  if (fault.module == no_module || (draft.cause != Cause::too_old && draft.cause != Cause::shadowed)) return;
  const InstalledPackage* owner = owner_of(inquiry.system, inquiry.graph[fault.module].path);
  if (!owner || owner->manager == Manager::dpkg) return;
  // It comes after "take FOLDER off PATH", and before the workarounds, such as a preload.
  const auto drops_an_entry = [](const Remedy& remedy) {
    return !remedy.actions.empty() && std::holds_alternative<action::SetVariable>(remedy.actions.front());
  };
  draft.remedies.insert(std::ranges::find_if_not(draft.remedies, drops_an_entry),
                        update_remedy(inquiry.system, *owner));
}

// For a program that a clean install lacks a library for. A driver or a part of the system cannot be shipped.
void offer_bundle(const Inquiry& inquiry, const Fault& fault, Draft& draft) {
  using enum PackageKind;
  const std::string& program = inquiry.scenario.target;
  const bool is_left_out = draft.code == Code::missing_library ||
                           (draft.code == Code::not_portable && draft.cause == Cause::not_bundled);
  if (!inquiry.profile || !is_left_out || inquiry.scenario.settings.checks_bundle ||
      !is_program(*inquiry.scenario.binary) || inquiry.scenario.python ||
      !contains(std::array{none, folder, tar, zip, app_image}, inquiry.package.kind) ||
      !inquiry.platform.why_never_shipped(fault.name, inquiry.graph[fault.module]).empty() ||
      (inquiry.platform.origin_of(fault.name) == Platform::Origin::system &&
       !inquiry.platform.conventions.has_distributions))
    return;
  const std::string options = text::format("--for {0} -o for-{0}", inquiry.profile->name);
  if (inquiry.files.is_packaged(program))
    return draft.advise("make the release with: depscan bundle PROGRAM {}", options);
  draft.offer("copy the program with all that it needs; --look-in names where libraries lie",
              to_run(text::format("depscan bundle {} {}",
                                  inquiry.platform.quote(inquiry.files.native_path(program)), options)));
}

}  // namespace

void add_circumstances(const Inquiry& inquiry, const Group& group, Draft& draft) {
  const Fault& fault = group.first();
  add_role(inquiry, group, draft);
  blame_preload(inquiry, group, draft);
  blame_plug_in_path(inquiry, fault, draft);
  // A release that has the library itself needs no package.
  const bool is_shipped = !group.copies().empty() && draft.cause == Cause::not_searched &&
                          inquiry.files.is_packaged(group.copies().front().path);
  if ((draft.cause == Cause::other_version || draft.cause == Cause::not_searched) && !is_shipped)
    offer_packages(inquiry, group.faults, draft);
  if (inquiry.scenario.python && (draft.cause == Cause::not_searched || draft.cause == Cause::unknown))
    offer_import_first(inquiry, fault, draft);
  if (draft.code == Code::unusable_library && draft.cause != Cause::other_version &&
      draft.cause != Cause::no_execute)
    if (std::optional<Remedy> anew = npm_remedy_for(inquiry.system, inquiry.graph[fault.module].path))
      draft.remedies.insert(draft.remedies.begin(), std::move(*anew));
  // The message on a damaged package names it already, and a driver is in no package.
  if (draft.cause == Cause::damaged_package || draft.cause == Cause::driver) return;
  offer_bundle(inquiry, fault, draft);
  name_owners(inquiry, draft);
  if (fault.importer != fault.module) name_wanting_package(inquiry, fault, draft);
  offer_update(inquiry, fault, draft);
  const std::optional<FoundHost>& found = inquiry.scenario.found_host;
  if (found && found->known && draft.code == Code::missing_library && draft.cause == Cause::other_version &&
      fault.importer == inquiry.graph.target)
    draft.remedies.insert(draft.remedies.begin(),
                          {text::format("rebuild or reinstall {}, so that it takes the installed version",
                                        inquiry.importer_name(fault)),
                           to_run(found->known->rebuild)});
}

}  // namespace depscan
