#pragma once

#include <unordered_map>

#include "image/image_cache.hpp"

namespace depscan {

struct LinuxSystem;
struct WindowsSystem;

// What the simulations of one scan share, so that no work is done twice. It never changes an answer.
struct Workspace {
  Workspace(Reader reader, unsigned job_count) : jobs(job_count), images(reader) {}

  unsigned jobs;

  ImageCache images;
  OnceMap<std::string, std::shared_ptr<const LinuxSystem>> linux_systems;
  OnceMap<Cpu, std::shared_ptr<const WindowsSystem>> windows_systems;
  // By an importer and its direct dependencies: the imports that those do not define.
  OnceMap<std::string, std::vector<ElfImport>> open_imports;
  // By an import list and the DLL that answers it: the symbols that it lacks or forwards.
  OnceMap<std::pair<const PeImport*, const Image*>, std::vector<PeSymbol>, PairHash> indirect_imports;
  // By folder: the names of its libraries, under their families.
  OnceMap<std::string, std::unordered_map<std::string, std::vector<std::string>>> library_families;
};

}  // namespace depscan
