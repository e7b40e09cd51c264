// Nearly every symbol comes from a direct dependency, and that answer holds in any process.
#pragma once

#include <span>

#include "loader/linux/installed_libc.hpp"
#include "loader/load_graph.hpp"

namespace depscan {

// A process of fewer files is simulated before a thread would have started.
constexpr std::size_t files_worth_a_thread = 8;

struct LookupRules {
  VersionRule version{};
  bool stops_at_provider = false;  // a versioned symbol is not sought past the library that it names
};

VersionRule version_rule_of(const LoadGraph& graph);
LookupRules lookup_rules_of(const LoadGraph& graph, const InstalledLibc& libc);

// In their order.
std::vector<ElfImport> undefined_in(std::span<const Binary* const> binaries,
                                    std::span<const ElfImport> symbols, LookupRules rules);

// A file and those that it links. It holds nothing of the graph, so another thread may use it as that grows.
class DirectLinks {
 public:
  DirectLinks(const LoadGraph& graph, ModuleId importer, LookupRules rules);

  // The file's strong imports that none of those defines, worked out once in a scan. Throws ReadError.
  const std::vector<ElfImport>& open_imports(const Workspace& workspace) const;
  // Reads all that binding the file and checking its relocations will want. Throws ReadError.
  void read_ahead(const Workspace& workspace) const;

 private:
  std::vector<const Binary*> files_;  // the importer first
  LookupRules rules_;
};

}  // namespace depscan
