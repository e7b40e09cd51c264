// What macOS has without a file, what its releases refuse, and where Macs get their other libraries.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace depscan::knowledge {

// The names in the shared cache start so.
constexpr bool is_of_macos(std::string_view path) {
  return path.starts_with("/usr/lib/") || path.starts_with("/System/");
}
// Where macOS 13 and later looks for each path again.
constexpr std::string_view cryptex_folder = "/System/Volumes/Preboot/Cryptexes/OS";

// Whether the shared cache is known to have a library of this path.
bool is_in_shared_cache(std::string_view path);
// The same by the library's name alone.
bool is_named_as_part_of_macos(std::string_view name);

// From the release notes of each.
struct DroppedFromMacOs {
  std::string_view paths;
  std::string_view release;  // the first without it
  std::string_view advice;
};
constexpr auto dropped_from_macos = std::to_array<DroppedFromMacOs>({
    {"/System/Library/Frameworks/Python.framework/* /usr/lib/libpython*.dylib", "12.3",
     "use a build for Python 3, with a Python of its own"},
    {"/System/Library/Frameworks/QuickTime.framework/*", "10.15", "use a build without QuickTime"},
});

// Libraries whose absence has one usual cause, by public reports.
struct UsualAbsence {
  std::string_view paths, cause, advice;
};
constexpr auto usual_absences = std::to_array<UsualAbsence>({
    {"@executable_path/../.Python @executable_path/../Python3",
     "the Python that its environment was made with has been upgraded or removed",
     "make the environment again"},
    {"*/libcuda.*dylib */libcudart.*dylib */libcudnn*.dylib */libcublas*.dylib */libcurand*.dylib "
     "*/libcufft*.dylib */libcusparse*.dylib */libcusolver*.dylib",
     "that release of CUDA is not installed, or its folder is not searched", "use its build for the CPU"},
    {"/Library/Frameworks/R.framework/Versions/#*", "it was built for another release of R than is installed",
     "install its package again, in this R"},
    {"/Library/Frameworks/Python.framework/Versions/#*",
     "it was built for a release of python.org's Python that is not installed",
     "install that release, or build it again with the Python that you have"},
    {"@rpath/libswift*.dylib", "this macOS is older than that part of Swift's runtime, and it is not shipped",
     "update macOS, or use a build that has the runtime with it"},
    {"@rpath/libstd-*.dylib @rpath/librust*.dylib",
     "that is part of the Rust toolchain that built it, which is not searched or has been updated",
     "start it with rustup run TOOLCHAIN, or build it again"},
});

// Null for any other.
const UsualAbsence* usual_absence_of(std::string_view install_name);

// libSystem loads these itself, so a flat look-up finds their symbols in any process.
constexpr std::string_view libraries_of_every_mac_process =
    "libSystem* libobjc* libc++.1.dylib libc++abi.dylib";
// C++'s and Objective-C's runtimes. By its name in C.
bool is_symbol_of_mac_runtimes(std::string_view name);
// POSIX's names, as glibc has them, and Darwin's own families.
bool may_be_symbol_of_libsystem(std::string_view name);

// From dyld's mach_o/Policy.cpp, at 1284.13 and 1323.3: the least SDK of a file to which each check applies.
// macOS 15.4 checks only libraries.
enum class HeaderFlaw { duplicate_rpath, duplicate_dylib, no_uuid, no_dylib };
struct StrictCheck {
  HeaderFlaw flaw{};
  std::string_view in_15_4, in_26, of_programs_in_26;
};
constexpr auto strict_checks = std::to_array<StrictCheck>({
    {HeaderFlaw::duplicate_rpath, "15.4", "26", "26"},
    {HeaderFlaw::duplicate_dylib, "15", "26", "26"},
    {HeaderFlaw::no_uuid, "12", "12", "26"},
    {HeaderFlaw::no_dylib, "15.4", "15.4", "15.4"},
});

// System Integrity Protection takes dyld's variables away from these programs, and so from all that they
// start.
constexpr std::string_view protected_mac_programs =
    "/bin/* /sbin/* /usr/bin/* /usr/sbin/* /usr/libexec/* /System/*";

// macOS' frameworks import from libraries of these names, and DYLD_LIBRARY_PATH overrides by the name alone.
// From reports of ImageIO's, Accelerate's and libcups' missing symbols.
struct ShadowedOnMac {
  std::string_view name;
  std::string_view apples_symbol;  // that other builds lack
};
constexpr auto shadowed_on_mac = std::to_array<ShadowedOnMac>({
    {"libiconv.2.dylib", "iconv"},
    {"libJPEG.dylib", "_cg_jpeg_resync_to_restart"},
    {"libPng.dylib", "_cg_png_create_info_struct"},
    {"libTIFF.dylib", "_cg_TIFFClientOpen"},
    {"libGIF.dylib", "_cg_DGifCloseFile"},
    {"libBLAS.dylib", "ATLU_DestroyThreadMemory"},
});

// pip, conda-build and others build here, and remove the folder afterwards.
constexpr std::string_view temporary_mac_paths =
    "/private/var/folders/* /var/folders/* /private/tmp/* /tmp/* */conda-bld/*";
constexpr std::string_view advice_for_lost_builds =
    "use a prebuilt release, or build it so that the library is installed too and asked for there";

// A linker for macOS leaves a symbol flat where it was given no library that has it.
constexpr std::string_view advice_for_unlinked =
    "use another release, or build it from source with that library installed for the same processor";

// From each one's installation guide. Other software installs into /usr/local too.
struct MacPrefix {
  std::string_view folder;
  std::string_view manager;
  std::string_view own_paths;  // patterns for those that only this manager makes
};
constexpr std::string_view homebrew = "Homebrew";
constexpr auto mac_prefixes = std::to_array<MacPrefix>({
    {"/opt/homebrew", homebrew, "/opt/homebrew/*"},
    {"/usr/local", homebrew, "/usr/local/opt/* /usr/local/Cellar/*"},
    {"/opt/local", "MacPorts", "/opt/local/*"},
    {"/opt/X11", "XQuartz", "/opt/X11/*"},
    {"/opt/R", "R's tools for macOS", "/opt/R/*"},
    {"/opt/gfortran", "R's tools for macOS", "/opt/gfortran/* /usr/local/gfortran/*"},
});
// Null for a path that is no manager's own.
const MacPrefix* mac_prefix_of(std::string_view path);
// By its place, as in /opt/homebrew/opt/libomp/lib, or else by a well-known name. Empty when neither tells.
std::string homebrew_formula_of(std::string_view path);

}  // namespace depscan::knowledge
