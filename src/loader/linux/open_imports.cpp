#include "loader/linux/open_imports.hpp"

#include <map>

#include "base/containers.hpp"

namespace depscan {
namespace {

struct OpenImports {
  BusyOnceMap<std::string, std::vector<ElfImport>> by_files;
};

void erase_defined(const Binary& binary, std::vector<const SymbolQuery*>& queries) {
  const ElfSymbols& symbols = *binary.elf().symbols;
  std::erase_if(queries, [&](const SymbolQuery* query) { return symbols.defines(*query); });
}

}  // namespace

VersionRule version_rule_of(const LoadGraph& graph) {
  return graph.loader == LoaderKind::musl ? VersionRule::musl : VersionRule::glibc;
}

LookupRules lookup_rules_of(const LoadGraph& graph, const InstalledLibc& libc) {
  const VersionRule rule = version_rule_of(graph);
  return {rule, rule == VersionRule::glibc && libc.has(knowledge::glibc_traits::stops_at_named_library)};
}

std::vector<ElfImport> undefined_in(std::span<const Binary* const> binaries,
                                    std::span<const ElfImport> symbols, LookupRules rules) {
  std::vector<SymbolQuery> queries;
  queries.reserve(symbols.size());
  // By the place of the file's name, which is quicker to compare than its letters.
  std::map<const char*, std::vector<const SymbolQuery*>> by_version_file;
  for (const ElfImport& symbol : symbols)
    by_version_file[symbol.version_file.empty() ? nullptr : symbol.version_file.data()].push_back(
        &queries.emplace_back(symbol.name, symbol.version, rules.version));
  const auto symbol_of = [&](const SymbolQuery* query) -> const ElfImport& {
    return symbols[static_cast<std::size_t>(query - queries.data())];
  };
  std::vector<const SymbolQuery*> open;
  for (auto& [place, group] : by_version_file) {
    const std::string_view file = symbol_of(group.front()).version_file;
    const auto* named =
        first_where(binaries, [&](const Binary* binary) { return binary->elf().soname == file; });
    if (!file.empty() && named) erase_defined(**named, group);
    if (file.empty() || !rules.stops_at_provider)
      for (const Binary* binary : binaries) erase_defined(*binary, group);
    append(open, std::move(group));
  }
  std::ranges::sort(open);
  std::vector<ElfImport> undefined;
  undefined.reserve(open.size());
  for (const SymbolQuery* query : open) undefined.push_back(symbol_of(query));
  return undefined;
}

DirectLinks::DirectLinks(const LoadGraph& graph, ModuleId importer, LookupRules rules)
    : files_{graph[importer].binary}, rules_(rules) {
  for (const Need& need : graph[importer].needs)
    if (need.kind == NeedKind::import && graph[need.module].binary)
      files_.push_back(graph[need.module].binary);
}

const std::vector<ElfImport>& DirectLinks::open_imports(const Workspace& workspace) const {
  std::string key(reinterpret_cast<const char*>(files_.data()), files_.size() * sizeof(void*));
  key += {static_cast<char>(rules_.version), static_cast<char>(rules_.stops_at_provider)};
  return workspace.caches.get<OpenImports>().by_files.get(key, [&] {
    std::vector<ElfImport> strong = files_.front()->elf().symbols->imports();
    std::erase_if(strong, [](const ElfImport& symbol) { return symbol.weak; });
    return undefined_in(std::span(files_).subspan(1), strong, rules_);
  });
}

void DirectLinks::read_ahead(const Workspace& workspace) const {
  open_imports(workspace);
  files_.front()->elf().symbols->special_relocations();
}

}  // namespace depscan
