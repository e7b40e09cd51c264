// The rules and checks, under the names of their files. causes.cpp states their precedence.
#pragma once

#include "base/containers.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "diagnose/phrases.hpp"

namespace depscan::rules {

// Explains one of the loader's faults, or leaves it to the next rule. Its row may limit it to one code.
using Rule = std::optional<Explanation>(const Inquiry& inquiry, const Fault& fault);
// Looks for trouble that the loader does not notice.
using Check = std::vector<Case>(const Inquiry& inquiry);

// The answer that drops a fault, because another finding covers it.
inline std::optional<Explanation> implied_if(bool is_implied) {
  return is_implied ? std::optional(Explanation()) : std::nullopt;
}

// not_bundled.cpp
Rule companion_not_bundled, library_not_bundled, unshared_file;
Check borrowed_by_bundle, merged_program_absent;
// other_version.cpp
Rule product_release, other_version;
// missing_library.cpp
Rule absent_option, missing_library;
// runtime_words.cpp
Rule absent_part, for_another_host, implied_by_refusal, reported_with_host;
Check refused_by_host;
// damaged_package.cpp
Rule removed_from_package, overwritten_file;
Check conda_fallback;
// unmet_requirement.cpp
Rule unmet_requirement;
Check unmet_among_imports;
// other_release.cpp
Rule for_another_framework, for_another_python;
// Each in a file of its name.
Rule required_by_rpm, rocm_part, as_packaged, other_linkage, left_behind;
Rule declared_dependency, unusable_file, cuda_release, not_searched, shadowed, missing_symbol;
Check missing_module, stub_library, old_driver, older_cudnn, mixed_qt, conflicts;

// linux/
// Whether the file's own RUNPATH or RPATH spells this folder from the root. In build_folder.cpp.
bool names_by_absolute_path(const ElfBinary& elf, const std::string& folder);
Rule implied_by_unfit_linux, other_libc;
Rule empty_driver, package_of_profile, outside_policy;
Rule missing_interpreter, linux_driver, linux_package, cxx_abi, too_old;
Rule not_cached, static_tls, noexec_library, refused_stack;
Rule implied_by_stray_libc, stray_part_of_glibc, musl_ifunc, privileged_token;
Rule ldconfig_not_run, not_in_depends;
Check build_folder;
Check unfit_linux, stray_libc, not_executable, not_portable, wheel_tag;
// windows/
Rule lacking_on_clean_windows, missing_assembly, windows_supplier, mingw_runtime, windows_export;
Rule common_controls;
Check unfit_windows, old_runtime, debug_runtime, not_activated;

// macos/
Rule dropped_by_macos, framework_not_searched, replaced_by_upgrade, expected_elsewhere, missing_dylib,
    refused_on_mac;
Check built_for_newer_macos, not_for_other_macs, shadows_part_of_macos;
Remedy dropping_duplicate_rpaths(const std::string& path, const Binary& binary);

// The faults that the rules see. An ELF symbol without a version names no library; where another copy of a
// needed library has it, the fault is restated as that library's.
std::vector<Fault> with_libraries_named(const Inquiry& inquiry);

// Set if the importer searches the folder of another wheel or npm package, such as nvidia/cublas/lib, which
// is not scanned with it.
std::optional<Unknown> another_wheel_for(const Inquiry& inquiry, const Fault& fault);

// Whether the target was only met in a folder, is of a package that is whole, and nothing surely loads it.
bool is_spare_part_of_package(const Inquiry& inquiry);

// Words that a platform's rules share with the general ones.
void describe_lacking_exports(const Inquiry& inquiry, const Group& group, Draft& draft);
void describe_unsearched(const Inquiry& inquiry, const Group& group, Draft& draft);
void describe_unusable(const Inquiry& inquiry, const Group& group, Draft& draft);
void describe_unfit_architecture(const Inquiry& inquiry, Draft& draft);
void describe_unexplained(const Inquiry& inquiry, const Group& group, Draft& draft);

}  // namespace depscan::rules
