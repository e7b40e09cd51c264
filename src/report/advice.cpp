#include "report/advice.hpp"

namespace depscan::report {

Advice advice_on(Code code) {
  switch (code) {
    case Code::missing_library:
      return {
          "No place that the loader searches has the library.",
          "Its package is not installed, another version is, or it lies in a folder that is not searched.",
          "`depscan why NAME TARGET` lists each place tried, and `--look-in DIR` seeks it elsewhere."};
    case Code::unusable_library:
      return {"A file of the right name is there, but the loader cannot use it.",
              "It is for another processor, was cut short, or is no library at all.",
              "`depscan inspect FILE` says what it is. Replace it, or take its folder off the search path."};
    case Code::missing_symbol:
      return {"A function, variable or ordinal is imported, and no loaded library exports it.",
              "An older copy of a library is found first, or a plug-in was built for another version of its "
              "host.",
              "Use versions that were built for each other. `depscan why LIBRARY TARGET` shows why that copy "
              "was taken."};
    case Code::missing_version:
      return {"A library lacks a symbol version, such as GLIBC_2.34, that its importer was linked against.",
              "The file was built on a newer system, or an old libstdc++ is found before the new one.",
              "Use a build that was made on an older system, or update the library. Never replace the "
              "system's glibc."};
    case Code::missing_interpreter:
      return {
          "The loader that a program names, or the interpreter that a script names, cannot be started.",
          "The program is for another C library or processor, or the script has Windows line endings or was "
          "moved.",
          "Install the interpreter, or use a build for this system. The shell blames the program itself."};
    case Code::missing_assembly:
      return {"A Windows manifest is malformed, or names a side-by-side assembly that is not installed.",
              "The Visual C++ 2005 or 2008 runtime is absent, or the file is a debug build.",
              "Install the runtime that the finding names."};
    case Code::stub_library:
      return {"A link-time stub would be loaded in place of the real library. Every call into it fails.",
              "A CUDA toolkit's stubs folder is on LD_LIBRARY_PATH.",
              "Take that folder off the search path."};
    case Code::old_runtime:
      return {"Every import resolves, but a runtime or driver is older than the code that uses it.",
              "An old msvcp140.dll lies beside the program, or the NVIDIA driver predates the CUDA release.",
              "Update it, or remove the old copy that wins."};
    case Code::conflict:
      return {"Two things that must match, or of which there must be one, meet in one process.",
              "Packages from different sources each bring their own copy of a library.",
              "Install the packages from one source. `--import A --import B` tries an order of imports."};
    case Code::not_portable:
      return {"It depends on something that other systems lack or refuse.",
              "The build took a library, or a search path, from the machine that it was made on.",
              "Bundle the library, or mend the build as the finding says."};
    case Code::missing_data:
      return {"A file in which an ONNX model keeps its tensors is absent, unreadable or too short.",
              "The .onnx file was copied or renamed without its data file.",
              "Put the data file beside the model, under the name that the model records."};
    case Code::missing_module:
      return {"A Python module that an import cannot do without has no file.",
              "Its package is in another environment, was built for another Python, or was half removed.",
              "Install it with the Python that the report names, or give the right environment as TARGET."};
    case Code::missing_program:
      return {"The program that a script or a container image starts is not there.",
              "It is not installed or not on PATH; in an image, it was not copied into the last stage of the "
              "build.",
              "Install it or copy it in, or correct the script, ENTRYPOINT or CMD."};
    case Code::undecided:
      return {"Something that the load needs could not be judged, so the verdict is unknown.",
              "A plug-in's host is nowhere, a script could not be followed, or a file was not opened.",
              "Settle it as the finding says. If it does not matter, excuse its name with `--ignore`."};
    case Code::unmet_requirement:
      return {"A package's own record asks for a package, or a version of one, that the machine cannot have.",
              "It was built on another release of the distribution, or needs another source of packages.",
              "Build it for that release, scan it together with that package, or name that with `--with`."};
    case Code::unused_library:
      return {"A release holds a library that none of its programs is known to load.",
              "It is left over from an earlier build, was copied with its whole folder, or is opened by a "
              "computed name.",
              "If no program opens it by name, leave it out of the release."};
    case Code::unexplained: break;
  }
  return {
      "A log or a traced run shows a failure, and no finding accounts for it.",
      "The files are on another machine, a launcher changes the environment, or it has been mended since.",
      "Run depscan where it failed, and with `--trace -- COMMAND` if a scan finds nothing."};
}

Advice advice_on(Cause cause) {
  switch (cause) {
    case Cause::other_version:
      return {
          "Another version is installed.",
          "An upgrade replaced the library, or the build is for another CUDA, Python or Node release.",
          "Install the right one, or a build for the installed one. A renamed or linked file does not work."};
    case Cause::not_searched:
      return {
          "The right file exists where this loader does not look.",
          "Its folder is not on the search path, an environment is not activated, or Python ignores PATH.",
          "Add its folder as the finding's fix says, or move it."};
    case Cause::shadowed:
      return {"A copy that lacks something is found before one that has it.",
              "Another application's folder is on the search path, or an earlier import loaded its own copy.",
              "Change the order, or update the first."};
    case Cause::too_old:
      return {"The only copy is older than its importer needs.", "The file was built on a newer system.",
              "Update it, or use a build made on an older system."};
    case Cause::not_bundled:
      return {"The package or bundle leaves the file out.",
              "The packaging tool cannot see a library that is opened by name.", "Add it when packaging."};
    case Cause::redistributable:
      return {"It comes with a runtime package, such as Visual C++'s or CUDA's, that has its own installer.",
              "The developer's machine has it, and a clean one does not.",
              "Install that package, or ship it with the program."};
    case Cause::debug_runtime:
      return {"It comes only with development tools and may not be shipped.", "A debug build was released.",
              "Use a release build."};
    case Cause::driver:
      return {"It comes with a device driver, and belongs to the machine rather than to the program.",
              "No driver is installed, or a container was started without the device.",
              "Install the driver, or start the container with `--gpus all`. Never copy the file."};
    case Cause::system_feature:
      return {"It is a part or package of the operating system that this installation lacks.",
              "The system is a slim container image, a server edition or an older release.",
              "Install the package or feature that the finding names."};
    case Cause::wrong_architecture:
      return {"The file was built for another processor, or for 32 rather than 64 bits or the reverse.",
              "The wrong download was taken, or a folder of 32-bit files comes first on PATH.",
              "Use the build that matches the program."};
    case Cause::wrong_libc:
      return {"The file was built for glibc and the system uses musl, or the reverse.",
              "A file from Debian or Ubuntu was copied into an Alpine image.",
              "Use a build for this C library, or a base image with the other."};
    case Cause::cxx_abi:
      return {"Importer and library were built with different values of _GLIBCXX_USE_CXX11_ABI.",
              "An extension was compiled against another build of its framework.",
              "Rebuild the importer with the library's value."};
    case Cause::not_a_library:
      return {"The file is something else: empty, text, a Git LFS pointer, a broken link, or unreadable.",
              "A checkout lacks Git LFS, or an archive lost its links.", "Fetch or unpack it again."};
    case Cause::truncated:
      return {"The file ends too early.", "A copy or download was interrupted, or the disk was full.",
              "Copy or download it again."};
    case Cause::badly_built:
      return {"A linker option, or a tool that edited or packed the file, left it in a form that is refused.",
              "strip or patchelf damaged it, or an editor changed a script's line endings.",
              "Mend it as the finding says, or build it again."};
    case Cause::static_tls:
      return {"Its thread-local variables need room that is set aside when a program starts.",
              "It is opened late, after other libraries have used that room up.",
              "Load it at the start, with LD_PRELOAD or an earlier import."};
    case Cause::no_execute:
      return {"The file lacks its execute bit, or lies on a file system that is mounted noexec.",
              "A zip lost the permission, or /tmp is mounted noexec.",
              "Run chmod +x, or move it to another file system."};
    case Cause::wrong_system:
      return {"The package holds a build for another operating system, and none for this one.",
              "node_modules or an environment was copied from another machine.",
              "Install the packages again on this system."};
    case Cause::damaged_package:
      return {"A file that a package installed is gone, or another package has overwritten it.",
              "A clean-up or a virus scanner removed it, or two packages own one file.",
              "Install the package again."};
    case Cause::not_installed:
      return {"The module or interpreter is not installed.",
              "It is installed in another environment, or was never installed.",
              "Install it, or use the environment that has it."};
    case Cause::bad_signature:
      return {"macOS refuses the file's code signature: it is absent, stale, or another team's.",
              "A tool edited the file after it was signed, or the program has the hardened runtime.",
              "Sign it again with codesign, as the last step, and with the program's identity."};
    case Cause::unknown: break;
  }
  return {"Nothing more could be established.",
          "The file lies nowhere that depscan looked, and no table knows its name.",
          "`--look-in DIR` widens the search for an explanation."};
}

}  // namespace depscan::report
