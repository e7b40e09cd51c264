#include <array>

#include "base/format.hpp"
#include "report/report.hpp"

namespace depscan::report {
namespace {

std::string_view meaning_of(Code code) {
  switch (code) {
    case Code::missing_library:
      return "No place that the loader searches has the library. `depscan why NAME` lists each place tried.";
    case Code::unusable_library: return "A file of the right name is there, but the loader cannot use it.";
    case Code::missing_symbol:
      return "A function, variable or ordinal is imported, and no loaded library exports it.";
    case Code::missing_version:
      return "A library lacks a symbol version, such as GLIBC_2.34, that its importer was linked against.";
    case Code::missing_interpreter:
      return "The loader that a Linux program names is absent. The shell then says that the program itself "
             "is.";
    case Code::missing_assembly:
      return "A Windows manifest is malformed, or names a side-by-side assembly that is not installed.";
    case Code::stub_library:
      return "A link-time stub would be loaded in place of the real library. Every call into it fails.";
    case Code::old_runtime:
      return "Every import resolves, but a runtime or driver is older than the code that uses it.";
    case Code::conflict:
      return "Two things that must match, or of which there must be one, meet in one process.";
    case Code::not_portable: return "It depends on something that other systems lack or refuse.";
    case Code::missing_module:
    case Code::unexplained:
    case Code::missing_data: break;
  }
  return "A file in which an ONNX model keeps its tensors is absent, unreadable or too short.";
}

std::string_view meaning_of(Cause cause) {
  switch (cause) {
    case Cause::other_version:
      return "Another version is installed. Install the right one; a renamed or linked file does not work.";
    case Cause::not_searched:
      return "The right file exists where this loader does not look. Add its folder, or move it.";
    case Cause::shadowed:
      return "A copy that lacks something is found before one that has it. Change the order, or update the "
             "first.";
    case Cause::too_old:
      return "The only copy is older than its importer needs. Update it, or use a build made on an older "
             "system.";
    case Cause::not_bundled: return "The package or bundle leaves the file out. Add it when packaging.";
    case Cause::redistributable:
      return "It comes with a runtime package, such as Visual C++'s or CUDA's, that has its own installer.";
    case Cause::debug_runtime:
      return "It comes only with development tools and may not be shipped. Use a release build.";
    case Cause::driver:
      return "It comes with a device driver, and belongs to the machine rather than to the program.";
    case Cause::system_feature:
      return "It is a part or package of the operating system that this installation lacks.";
    case Cause::wrong_architecture:
      return "The file was built for another processor, or for 32 rather than 64 bits or the reverse.";
    case Cause::wrong_libc: return "The file was built for glibc and the system uses musl, or the reverse.";
    case Cause::cxx_abi:
      return "Importer and library were built with different values of _GLIBCXX_USE_CXX11_ABI.";
    case Cause::not_a_library:
      return "The file is something else: empty, text, a Git LFS pointer, a broken link, or unreadable.";
    case Cause::truncated: return "The file ends too early, usually after an interrupted copy or download.";
    case Cause::badly_built:
      return "A linker option, or a tool that edited or packed the file, left it in a form that this loader "
             "refuses.";
    case Cause::static_tls:
      return "Its thread-local variables need room that is set aside when a program starts. Load it at the "
             "start.";
    case Cause::no_execute:
      return "The file lacks its execute bit, or lies on a file system that is mounted noexec.";
    case Cause::wrong_system:
      return "The package holds a build for another operating system, and none for this one.";
    case Cause::damaged_package:
      return "A file that a package installed is gone, or another package has overwritten it. Install it "
             "again.";
    case Cause::not_installed:
    case Cause::unknown: break;
  }
  return "Nothing more could be established. `--look-in DIR` widens the search for an explanation.";
}

template <auto Last>
std::string meanings(std::string_view heading, std::string_view word) {
  std::string out = word.empty() ? text::format("{}\n", heading) : "";
  for (int index = 0; index <= static_cast<int>(Last); ++index) {
    const auto value = static_cast<decltype(Last)>(index);
    if (word.empty()) out += text::format("  {:<21}{}\n", name_of(value), meaning_of(value));
    if (word == name_of(value)) out += text::format("{}: {}\n", word, meaning_of(value));
  }
  return out;
}

}  // namespace

std::string explanation(std::string_view word) {
  return meanings<Code::missing_data>("A finding's code says what goes wrong:", word) +
         meanings<Cause::damaged_package>("\nIts cause says why:", word);
}

}  // namespace depscan::report
