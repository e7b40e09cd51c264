// What a Linux machine's loader was built to do, read from its files rather than from how depscan was built.
#pragma once

#include "platforms/linux/hardware.hpp"
#include "platforms/linux/ld_cache.hpp"
#include "process/system.hpp"

namespace depscan {

struct InstalledLibc {
  LoaderKind kind = LoaderKind::glibc;
  SimulatedPath loader{""};  // the one whose settings these are
  bool present = false;      // whether that file is there, and for this architecture
  std::optional<Cause> unfit;
  Version version;
  std::vector<std::string> default_folders;

  // Where the machine shows no files for this kind of process, these patterns stand in for the default
  // folders, the cache and perhaps the loader.
  std::string_view presumed_libraries;
  bool loader_is_presumed = false;

  std::string lib_token;  // the rest is for glibc
  Hardware hardware;
  Bytes cache_file;
  std::optional<LdCache> cache;
  std::uint32_t cache_flags = 0;  // zero when unknown
  std::vector<std::string> preloads;
  OnceMap<std::string, std::vector<std::string>> existing_subfolders;
  Once<std::vector<std::string>> configured;  // see configured_folders; read only after a fault
};

// The C library that a file was linked against, if it shows.
std::optional<LoaderKind> libc_of(const Image& image);

// For a process that starts from `image`, or that loads it if it is a library.
const InstalledLibc& installed_libc_for(const System& system, const Image& image);

// The folders of ld.so.conf and the files that it includes.
std::vector<std::string> configured_folders(const System& system);

}  // namespace depscan
