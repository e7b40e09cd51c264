// A release that loads only because its RUNPATH still leads to a folder of the machine that built it.
#include "diagnose/rules/rules.hpp"

namespace depscan::rules {
namespace {

// CMake, Ninja, Meson, autoconf and Cargo each leave one of these at the top of a build.
constexpr std::string_view marks_of_a_build = "CMakeCache.txt build.ninja config.status CACHEDIR.TAG";
// Where software is installed for good, so that other machines may have the same path.
constexpr std::string_view lasting_places =
    "/lib* /usr/* /opt/* /nix/store/* /gnu/store/* /snap/* /home/linuxbrew/*";

// The top of the build that holds the library and not the target. Empty when there is none.
std::string build_that_holds(const Inquiry& inquiry, const std::string& library) {
  const std::string target = inquiry.files.real_path(inquiry.scenario.target);
  for (const std::string& folder : paths::ancestors(inquiry.files.real_path(library))) {
    if (paths::is_within(target, folder)) break;
    for (const std::string_view mark : text::words(marks_of_a_build))
      if (inquiry.files.has_file(folder, mark)) return folder;
  }
  return {};
}

// An RPATH is inherited, so the entry may be that of any file up the chain.
bool is_reached_by_absolute_path(const Inquiry& inquiry, const LoadedModule& library) {
  if (library.found_by == Source::exact_path) return library.name.starts_with('/');
  const std::string folder = paths::shorten(paths::parent(library.opened_as));
  for (ModuleId id = library.parent; id != no_module; id = inquiry.graph[id].parent)
    if (names_by_absolute_path(inquiry.graph[id].binary->elf(), folder)) return true;
  return false;
}

// Whether the search would go on to another copy, as with the RUNPATH /build/lib:$ORIGIN/../lib.
bool has_fallback(const Inquiry& inquiry, const LoadedModule& library) {
  if (library.found_by == Source::exact_path) return false;
  const std::string folder = paths::shorten(paths::parent(library.opened_as));
  for (const Place& place : inquiry.process.places(library.parent, library.phase)) {
    const std::string path = paths::join(place.folder, library.name);
    if ((place.is_searched() || place.ignored == WhyIgnored::not_in_cache) &&
        paths::shorten(place.folder) != folder && inquiry.system.binary_at(path) &&
        build_that_holds(inquiry, path).empty())
      return true;
  }
  return false;
}

bool is_shipped(const Inquiry& inquiry, ModuleId id) {
  const std::string& path = inquiry.graph[id].path;
  return id == inquiry.graph.target ||
         (inquiry.package.kind != PackageKind::none && paths::is_within(path, inquiry.package.folder));
}

void describe_build_folder(const Inquiry& inquiry, const Group& group, Draft& draft) {
  const LoadedModule& library = inquiry.module_at_fault(group);
  const std::string folder = inquiry.spelt(paths::parent(library.path));
  draft.say("{}, which {} found only through the path {} of this machine", who_needs_what(inquiry, group),
            text::is_or_are(draft.names.size()), folder);
  draft.evidence.push_back(evidence_of(inquiry, group.first().module));
  if (!is_shipped(inquiry, group.first().module)) draft.advise("ship {} with it", text::list(draft.names));
  draft.advise(
      "link it with a RUNPATH that starts from $ORIGIN; with CMake, set CMAKE_INSTALL_RPATH and ship what "
      "`cmake --install` makes");
}

}  // namespace

bool names_by_absolute_path(const ElfBinary& elf, const std::string& folder) {
  const std::string list = elf.runpath.value_or(elf.rpath.value_or(""));
  return std::ranges::any_of(text::words(list, ":"), [&](std::string_view entry) {
    return entry.starts_with('/') && paths::shorten(entry) == folder;
  });
}

std::vector<Case> build_folder(const Inquiry& inquiry) {
  const LoadGraph& graph = inquiry.graph;
  const Machine& machine = inquiry.system.machine;
  std::vector<Case> cases;
  // On the machine that --root names, a path is where the files are meant to be.
  const bool is_for_this_machine =
      !inquiry.scenario.settings.clean_environment && !inquiry.files.is_packaged(inquiry.scenario.target);
  if (!inquiry.profile && (is_for_this_machine || !machine.link_root.empty() || machine.is_recorded))
    return cases;
  for (ModuleId id = 0; id < graph.size(); ++id) {
    const LoadedModule& library = graph[id];
    const bool is_by_path = library.found_by == Source::rpath || library.found_by == Source::runpath ||
                            (library.found_by == Source::exact_path && library.phase == Phase::load);
    if (!is_by_path || !library.binary || library.parent == no_module ||
        !is_shipped(inquiry, library.parent) || library.pass.importance == Importance::guess ||
        inquiry.files.archive_of(library.path))
      continue;
    const bool is_of_a_build = !build_that_holds(inquiry, library.path).empty();
    const bool is_suspect = inquiry.package.kind != PackageKind::none &&
                            !text::matches_any_pattern(lasting_places, library.path) &&
                            is_reached_by_absolute_path(inquiry, library);
    if ((!is_of_a_build && !is_suspect) || has_fallback(inquiry, library)) continue;
    const std::string folder = paths::parent(library.path);
    Case& found =
        cases.emplace_back(Case{{Code::not_portable, library.parent, id, library.name, library.pass},
                                {Cause::not_bundled, describe_build_folder, GroupKey{.place = folder}}});
    if (!is_of_a_build)
      found.explanation.unless = {
          inquiry.target_name(),
          text::format("nothing shows that other machines have {}", inquiry.spelt(folder)),
          "judge it on a clean install with --on, or on the machine that it is for with --root"};
  }
  return cases;
}

}  // namespace depscan::rules
