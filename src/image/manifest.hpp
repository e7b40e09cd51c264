#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace depscan {

struct AssemblyIdentity {
  std::string name;
  std::string version;
  std::string token;
  bool optional = false;
};

// A side-by-side manifest: of a program, a DLL or an assembly.
struct Manifest {
  std::vector<AssemblyIdentity> dependencies;
  std::vector<std::string> files;
};

constexpr std::size_t largest_manifest = 8 << 20;

// Throws ReadError when the XML is malformed or past the limits.
Manifest read_manifest(std::string_view bytes);

}  // namespace depscan
