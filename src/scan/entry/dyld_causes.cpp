// dyld gives its reasons, so its message often shows the cause even where the files are on another machine.
#include "base/containers.hpp"
#include "base/paths.hpp"
#include "base/quote.hpp"
#include "base/text.hpp"
#include "binary/demangle.hpp"
#include "knowledge/macos.hpp"
#include "knowledge/plugin_hosts.hpp"
#include "knowledge/troubles.hpp"
#include "runtimes/environments.hpp"
#include "scan/entry/leads.hpp"

namespace depscan {
namespace {

constexpr const char* advice_for_old_macs =
    "update macOS; or use an older release of the software, or a build with a lower MACOSX_DEPLOYMENT_TARGET";

class DyldMessage {
 public:
  explicit DyldMessage(const messages::Complaint& complaint)
      : complaint_(complaint),
        details_(complaint.dyld),
        path_(complaint.library.empty() ? complaint.subject() : complaint.library),
        name_(paths::file_name(path_)),
        importer_(complaint.file.empty() ? "the program" : paths::file_name(complaint.file)) {
    if (!details_.refused.empty()) path_ = details_.refused;
  }

  std::optional<Case> cause() {
    using namespace knowledge::troubles;
    const knowledge::Trouble* trouble = complaint_.trouble;
    if (trouble == &openmp_twice) return stated(Code::conflict, blame_openmp());
    if (name_.empty() && trouble == &other_architecture)
      name_ = details_.have.empty() ? "the program" : "a library";
    if (trouble == &unbound_call) return stated(Code::missing_symbol, blame_unbound_call());
    if (name_.empty()) return std::nullopt;
    if (trouble == &other_architecture) return stated(Code::unusable_library, blame_processor());
    if (trouble == &signature_refused) return stated(Code::unusable_library, blame_signature());
    if (trouble == &header_refused) return stated(Code::unusable_library, blame_header());
    if (trouble == &file_damaged) return stated(Code::unusable_library, blame_content());
    if (trouble == &symbol_absent) return stated(Code::missing_symbol, blame_symbol());
    return trouble == &library_absent ? stated(Code::missing_library, blame_absence()) : std::nullopt;
  }

 private:
  std::optional<Case> stated(Code code, Cause cause) {
    if (wording_.message.empty()) return std::nullopt;
    return stated_case(code, cause, name_, std::move(wording_));
  }

  bool says(std::string_view words) const { return text::has(details_.reason, words); }

  // A path that is not whole could pass for an option.
  static std::vector<Action> on_file(std::string_view command, const std::string& path) {
    return path.starts_with('/') ? to_run(text::replace_all(command, "{}", quote::posix(path)))
                                 : std::vector<Action>();
  }

  void offer_brew(std::string words, action::Install::Mode mode, const std::string& formula) {
    wording_.offer(std::move(words), {action::Install{knowledge::PackageManager::brew, {formula}, mode}});
  }

  void offer_rebuild() {
    const bool is_of_homebrew = knowledge::mac_prefix_of(complaint_.file) &&
                                text::matches_any_pattern("*/Cellar/* */opt/*/*/*", complaint_.file) &&
                                !package_location_of(complaint_.file);
    if (const std::string formula = is_of_homebrew ? knowledge::homebrew_formula_of(complaint_.file) : "";
        !formula.empty())
      return offer_brew("get the " + formula + " that goes with what is installed",
                        action::Install::Mode::reinstall, formula);
    wording_.advise("build {} again on this Mac, or install it anew from its source", importer_);
  }

  Cause blame_processor() {
    if (complaint_.library.empty() && complaint_.file.empty() && details_.have.empty()) {
      wording_.say(
          "{} is built for another processor: for Intel on a Mac without Rosetta, or for Apple silicon on an "
          "Intel Mac",
          name_);
      wording_.advise("use its build for this Mac's processor");
      wording_.offer("on Apple silicon, install Rosetta", to_run("softwareupdate --install-rosetta"));
      return Cause::wrong_architecture;
    }
    if (details_.have.empty()) {
      wording_.say("{} is built for another processor than the program that loads it", name_);
      wording_.advise(
          "on Apple silicon, use a newer release of what brings it, since old ones are for Intel alone");
      wording_.advise("install it again with that program; `file` shows the processor of each");
      return Cause::wrong_architecture;
    }
    wording_.say("{} is built for {}, but the process is {}", name_, details_.have, details_.need);
    // Rosetta does not offer x86_64h.
    if (text::has(details_.need, "x86_64h")) {
      wording_.advise("this is an Intel Mac: use a release that was packaged for x86_64, or a universal one");
    } else if (details_.need.starts_with("x86_64")) {
      wording_.advise(
          "on Apple silicon, its program or terminal runs under Rosetta: start an arm64 build, with arch "
          "-arm64");
    }
    if (path_.starts_with("/usr/local/") && details_.need.starts_with("arm64"))
      wording_.advise("it is from Homebrew for Intel: install it with the one in /opt/homebrew");
    const std::optional<PackageLocation> package = package_location_of(path_);
    if (package && package->kind == PackageLocation::Kind::node)
      wording_.offer("build it again, with the Node that loads it", to_run("npm rebuild"));
    if (package && package->kind == PackageLocation::Kind::python)
      wording_.advise(
          "install the package of {} again with the Python that loads it, with pip's --force-reinstall "
          "--no-cache-dir",
          package->package);
    if (!package) wording_.advise("use the {} build of {}", details_.need, name_);
    if (details_.need.starts_with("arm64"))
      wording_.advise(
          "if its release has no build for arm64, use a newer one, or run the program under Rosetta");
    return Cause::wrong_architecture;
  }

  Cause blame_unbound_call() {
    name_ = "a function";
    wording_.say(
        "an add-on calls a function that nothing defines: it was built for another build of its host, or "
        "without a library");
    wording_.advise(
        "build it again, with the headers of the host that loads it; depscan ADD-ON --host PROGRAM names the "
        "function");
    return Cause::other_version;
  }

  Cause blame_openmp() {
    name_ = "OpenMP";
    wording_.say(
        "two packages have each loaded their own OpenMP runtime, often one from pip and one from conda or "
        "Homebrew");
    wording_.advise(
        "install them from one source, so that they share one; depscan --import MODULE names the two");
    wording_.offer("at the risk of wrong results, let both run", to_run("export KMP_DUPLICATE_LIB_OK=TRUE"));
    return Cause::unknown;
  }

  Cause blame_signature() {
    if (says("system policy")) {
      wording_.say("{} was downloaded and is not notarised, so macOS keeps it in quarantine", name_);
      wording_.offer("if you trust it, take it out of quarantine",
                     on_file("xattr -d com.apple.quarantine {}", path_));
    } else if (says("Team ID") || says("Library Validation")) {
      wording_.say(
          "{} is not signed by the team of the program that loads it, which has the hardened runtime", name_);
      wording_.advise(
          "sign it with that program's identity; or sign both ad hoc, without the hardened runtime");
      wording_.advise("give the program the entitlement com.apple.security.cs.disable-library-validation");
    } else {
      wording_.say(
          "{} {}", name_,
          says("missing")
              ? "has no code signature"
              : "has a signature that this macOS refuses, as when a file is edited after it is signed");
      wording_.offer("sign it again", on_file("codesign --force --sign - {}", path_));
    }
    return Cause::bad_signature;
  }

  Cause blame_header() {
    if (says("Incompatible library version")) {
      wording_.say("the {} that is found is older than the one that {} was linked to", name_, importer_);
      wording_.advise("update it, or take the older copy's folder off DYLD_LIBRARY_PATH");
      return Cause::too_old;
    }
    if (says("is unknown") || says("unknown required")) {
      wording_.say("{} was built for a newer macOS, in a form that this one cannot read", name_);
      wording_.offer(advice_for_old_macs);
      return Cause::too_old;
    }
    if (says("unsafe use")) {
      wording_.say(
          "{} asks for {} by a relative path, which a protected program such as macOS' own Python refuses",
          importer_, name_);
      wording_.advise(
          "give it the whole path with install_name_tool -change, or use a program from outside /usr/bin");
      return Cause::not_searched;
    }
    if (says("incompatible platform")) {
      wording_.say("{} is built for another of Apple's platforms than the process", name_);
      wording_.advise("use its build for the program's platform");
      return Cause::wrong_system;
    }
    if (!says("duplicate") && !says("missing LC_")) return Cause::unknown;
    std::string_view flaw = says("LC_UUID") ? "has no LC_UUID" : "does not link even libSystem";
    if (says("duplicate")) flaw = says("LC_RPATH") ? "has an LC_RPATH twice" : "links a library twice";
    wording_.say("{} {}, which newer releases of macOS refuse", name_, flaw);
    wording_.advise("update the package that it comes with, or link it again");
    if (const std::vector<std::string_view> parts = text::split(details_.reason, "'");
        says("LC_RPATH") && parts.size() > 2)
      wording_.offer(
          "take the second entry out",
          on_file(text::format("install_name_tool -delete_rpath {} {{}} && codesign --force --sign - {{}}",
                               quote::posix(text::replace_all(parts[1], "{}", ""))),
                  path_));
    return Cause::badly_built;
  }

  Cause blame_content() {
    if (says("0x7F 0x45 0x4C 0x46") || says("0x4D 0x5A")) {
      wording_.say("{} is built for {}, not for macOS", name_, says("0x4D 0x5A") ? "Windows" : "Linux");
      wording_.advise("install or build it again, on the Mac");
      return Cause::wrong_system;
    }
    if (says("truncated") || says("malformed")) {
      wording_.say("{} is damaged: a copy was cut short, or a tool has edited it badly", name_);
      wording_.advise("install it again");
      return Cause::not_a_library;
    }
    wording_.say(
        "{} is no Mach-O library: it is built for Linux or Windows, compiled but not linked, or a broken "
        "download",
        name_);
    wording_.advise("install or build it again, on the Mac");
    return Cause::not_a_library;
  }

  Cause blame_symbol() {
    const std::string symbol = demangle(name_);
    const std::string& library = details_.expected_in;
    using knowledge::is_of_macos;
    if (is_of_macos(complaint_.file) && !is_of_macos(library) && library.starts_with('/')) {
      wording_.say("the {} in {} has taken the place of macOS' own, and lacks the {} that {} needs",
                   paths::file_name(library), paths::parent(library), symbol, importer_);
      wording_.advise("take that folder off DYLD_LIBRARY_PATH; DYLD_FALLBACK_LIBRARY_PATH does no such harm");
      return Cause::shadowed;
    }
    if (is_of_macos(library) && name_.starts_with("libiconv")) {
      wording_.say("{} was built for GNU's libiconv, but gets macOS' own, whose functions have other names",
                   importer_);
      wording_.advise("if GNU's is installed, take /usr/lib off DYLD_LIBRARY_PATH; if not, install it");
      wording_.advise("build {} again, with the iconv.h of macOS", importer_);
      return Cause::other_version;
    }
    if (!details_.built_for.empty() || is_of_macos(library)) {
      wording_.say(
          "{} was built for {}, and this one lacks {}", importer_,
          details_.built_for.empty() ? "another macOS, probably a newer one" : "macOS " + details_.built_for,
          symbol);
      wording_.offer(advice_for_old_macs);
      return Cause::too_old;
    }
    if (library.starts_with('/')) {
      wording_.say("{} needs {}, which the {} in {} lacks: that is another version than it was built for",
                   importer_, symbol, paths::file_name(library), paths::parent(library));
      offer_rebuild();
      wording_.advise("install the version of {} that it was built for", paths::file_name(library));
      return Cause::other_version;
    }
    return blame_flat_symbol(symbol);
  }

  Cause blame_flat_symbol(const std::string& symbol) {
    const bool is_pythons = text::matches_any_pattern(knowledge::python_symbols, name_);
    if (is_pythons || text::matches_any_pattern("napi_* node_* _ZN2v8* _ZNK2v8* _ZN4node*", name_)) {
      const char* host = is_pythons ? "Python" : "Node";
      wording_.say("{} was built for another release of {}: this one lacks {}", importer_, host, symbol);
      wording_.advise("install or build its package again, with the {} that loads it", host);
      return Cause::other_version;
    }
    wording_.say("{} was built without the library that defines {}, and nothing that is loaded has it",
                 importer_, symbol);
    wording_.offer(std::string(knowledge::advice_for_unlinked));
    wording_.advise("if the program that loads it should export that, use another build of the program");
    return Cause::badly_built;
  }

  Cause blame_absence() {
    const std::string* tried = first_where(details_.tried, [](const std::string& each) {
      return text::has(each, "/opt/") && knowledge::mac_prefix_of(each) && !package_location_of(each);
    });
    const std::string& path =
        path_.starts_with('@') && tried &&
                knowledge::homebrew_formula_of(*tried) == knowledge::homebrew_formula_of(name_)
            ? *tried
            : path_;
    const std::string formula = knowledge::homebrew_formula_of(path);
    const knowledge::MacPrefix* prefix = knowledge::mac_prefix_of(path);
    for (const knowledge::DroppedFromMacOs& row : knowledge::dropped_from_macos) {
      if (!text::matches_any_pattern(row.paths, path)) continue;
      wording_.say("{} needs {}, which was part of macOS until {}", importer_, name_, row.release);
      wording_.offer(std::string(row.advice));
      return Cause::system_feature;
    }
    if (const knowledge::UsualAbsence* row = knowledge::usual_absence_of(path)) {
      wording_.say("{} needs {}, but {}", importer_, name_, row->cause);
      wording_.offer(std::string(row->advice));
      return Cause::not_installed;
    }
    if (text::matches_any_pattern("lib*.so lib*.so.#*", name_) && !details_.is_linked) {
      wording_.say("{} is opened by its name on Linux; on macOS a library's name ends in .dylib", name_);
      wording_.advise("have it open {}.dylib", name_.substr(0, name_.find(".so")));
      return Cause::wrong_system;
    }
    if (path.starts_with('/') && text::has(complaint_.file, ".app/") && !text::has(path, ".app/") &&
        !knowledge::is_of_macos(path))
      return blame_release(path, formula);
    if (prefix || (!formula.empty() && !path.starts_with('@')))
      return blame_manager(prefix ? prefix->manager : knowledge::homebrew, formula);
    if (details_.has_no_rpaths) {
      wording_.say("{} asks for {} by @rpath, but has no LC_RPATH", importer_, name_);
      wording_.advise(
          "give it the library's folder with install_name_tool -add_rpath, or link it with -rpath");
      wording_.advise("if its package should have brought the library, use another release of that");
      return Cause::not_searched;
    }
    if (!path.starts_with('/') && details_.is_linked) return blame_search(formula);
    if (!path.starts_with('/')) {
      wording_.say("{} is opened without a whole path, and no folder that is searched has it", name_);
      wording_.advise("install it, and open it by its path or put its folder on DYLD_FALLBACK_LIBRARY_PATH");
      return Cause::not_searched;
    }
    if (!details_.is_linked) {
      wording_.say("{} is opened in {}, where it was never built or installed", name_, paths::parent(path));
      wording_.advise("build or install it there, or correct the path");
      return Cause::not_installed;
    }
    if (knowledge::is_of_macos(path)) {
      wording_.say("{} needs {} as a part of macOS, and this release has none", importer_, name_);
      wording_.advise("use a build of it for this macOS");
      return Cause::too_old;
    }
    if (text::matches_any_pattern(knowledge::temporary_mac_paths, path)) {
      wording_.say("{} asks for {} in a temporary folder of its build, which is gone", importer_, name_);
      wording_.offer(std::string(knowledge::advice_for_lost_builds));
      return Cause::not_bundled;
    }
    wording_.say("{} asks for {} in {}, the folder that had it when the file was built", importer_, name_,
                 paths::parent(path));
    offer_rebuild();
    wording_.advise("ship it, and give the new place with install_name_tool -change");
    return Cause::not_bundled;
  }

  Cause blame_release(const std::string& path, const std::string& formula) {
    wording_.say("{} was released still asking for {} in {}, a folder of the machine that built it",
                 importer_, name_, paths::parent(path));
    wording_.advise("ship it in the application, and give the new place with install_name_tool -change");
    if (!formula.empty())
      offer_brew("until then, install " + formula, action::Install::Mode::install, formula);
    return Cause::not_bundled;
  }

  // The name counts from the importer, its LC_RPATHs or the working folder.
  Cause blame_search(const std::string& formula) {
    const std::string& file = complaint_.file;
    if (!path_.starts_with('@')) {
      wording_.say("{} asks for {} without a whole path, so dyld looks only from the working folder",
                   importer_, name_);
      wording_.advise(
          "give it the whole path with install_name_tool -change, or put the folder on DYLD_LIBRARY_PATH");
      return Cause::not_searched;
    }
    if (text::matches_any_pattern("*conda* *miniforge* *mamba* */envs/*", text::lower(file)) &&
        path_.starts_with("@rpath")) {
      wording_.say("{} needs {}, and its conda environment has another version of that package, or none",
                   importer_, name_);
      wording_.advise("install the version that has it, with all packages from one channel");
      return Cause::other_version;
    }
    if (text::has(file, ".app/") || !path_.starts_with("@rpath")) {
      wording_.say("{} expects {} to be shipped with it, as {}, and it is not there", importer_, name_,
                   path_);
      wording_.advise("ship it there; or if it lies elsewhere, correct the path with install_name_tool");
      return Cause::not_bundled;
    }
    wording_.say("{} asks for {} by @rpath, and none of its LC_RPATHs leads to a folder that has it",
                 importer_, name_);
    wording_.advise("if {} was copied or released without it, ship it too", importer_);
    wording_.advise(
        "if it is installed, add its folder with install_name_tool -add_rpath, or to DYLD_LIBRARY_PATH");
    if (formula.empty()) wording_.advise("install the version that {} was built for", importer_);
    if (!formula.empty()) offer_brew("install " + formula, action::Install::Mode::install, formula);
    return Cause::not_searched;
  }

  // A name with a version may be of one that an upgrade has removed.
  Cause blame_manager(std::string_view manager, const std::string& formula) {
    const bool has_version = details_.is_linked &&
                             !Version::find_in(name_.substr(std::min(name_.find('.'), name_.size()))).empty();
    const bool was_upgraded = has_version && text::has(complaint_.file, "/Cellar/");
    const std::string source =
        formula.empty() ? std::string(manager) : text::format("{}'s {}", manager, formula);
    if (was_upgraded) {
      wording_.say("{} needs {} of {}, which an upgrade has replaced with another version, or removed",
                   importer_, name_, source);
      offer_rebuild();
    } else {
      wording_.say("{} needs {} of {}, which is not installed{}", importer_, name_, source,
                   has_version ? ", or has been upgraded to another version" : " where it looks");
    }
    if (formula.empty()) wording_.advise("install the part of {} that has it", manager);
    if (!formula.empty()) offer_brew("install " + formula, action::Install::Mode::install, formula);
    if (has_version && !was_upgraded) offer_rebuild();
    if (!details_.is_linked)
      wording_.offer("if it is installed, have dyld look there",
                     to_run("export DYLD_FALLBACK_LIBRARY_PATH=\"$(brew --prefix)/lib\""));
    return was_upgraded ? Cause::other_version : Cause::not_installed;
  }

  const messages::Complaint& complaint_;
  const messages::DyldDetails& details_;
  std::string path_;
  std::string name_;  // of the library or symbol at fault
  std::string importer_;
  Wording wording_;
};

}  // namespace

PartialResult blame_by_dyld(const Context& context, const messages::Complaint& complaint) {
  std::optional<Case> found =
      complaint.system == OperatingSystem::macos ? DyldMessage(complaint).cause() : std::nullopt;
  if (!found) return {};
  std::string file =
      complaint.file.empty() && complaint.symbol.empty() ? complaint.subject() : complaint.file;
  if (file.empty()) file = "the program";
  PartialResult results = report_text(context, std::string(paths::file_name(file)), {std::move(*found)});
  results.first()->report.assumptions.emplace_back(
      "the message alone shows this; a scan on the Mac itself can check it");
  return results;
}

}  // namespace depscan
