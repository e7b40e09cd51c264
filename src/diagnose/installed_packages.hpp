// Which package a file belongs to, what it asks for and has not got, and the commands of its manager.
#pragma once

#include "diagnose/package_database.hpp"

namespace depscan {

// For a cache of what a site-packages or conda prefix sees: one script may start Pythons that see different
// sites.
std::string key_of_home(const System& system, const std::string& home);

// The system's own database is large, and slow to read.
enum class Records { all, of_environment };

// The binaries of this name, there or not, in the databases that answer for a path. A name that ends in a dot
// stands for any ending.
std::vector<RecordedFile> recorded_files(const System& system, const std::string& near, std::string_view name,
                                         Records records = Records::all);
// Several only where packages of one database claim one file.
std::vector<const InstalledPackage*> owners_of(const System& system, const std::string& path);
// The first of those, or null.
const InstalledPackage* owner_of(const System& system, const std::string& path);
// The package that pip has put in the place of one of conda's, or null.
const InstalledPackage* replacement_of(const System& system, const InstalledPackage& package);
// Whether a package is named as if it held the library or module: zlib for libz.so.1, libpng for
// libpng16.so.16.
bool names_alike(const std::string& package, const std::string& library);

struct Unmet {
  const InstalledPackage* asker = nullptr;
  const Requirement* requirement = nullptr;
  const InstalledPackage* installed = nullptr;  // null if none of that name is

  // "maps 1.4 needs shapes >=3.14, but 3.12.1 is installed".
  std::string text() const;
};

// What meets the requirement, or stands in its place; null if there is no package of that name.
const InstalledPackage* installed_for(const System& system, const InstalledPackage& asker,
                                      const Requirement& requirement);
std::vector<Unmet> unmet_of(const System& system, const InstalledPackage& package);
// The dependency that is not installed and would have brought this library, as far as names tell.
std::optional<Unmet> absent_dependency_for(const System& system, const InstalledPackage& package,
                                           const std::string& library);

// With the manager of `beside`, in its environment.
action::Install package_action(const System& system, const InstalledPackage& beside,
                               action::Install::Mode mode, std::vector<std::string> names);
// These are all of one manager.
Remedy install_remedy(const System& system, const std::vector<Unmet>& unmet);
Remedy reinstall_remedy(const System& system, const std::vector<const InstalledPackage*>& packages);
Remedy update_remedy(const System& system, const InstalledPackage& package);

}  // namespace depscan
