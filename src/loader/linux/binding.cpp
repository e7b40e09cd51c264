#include "loader/linux/binding.hpp"

#include <map>
#include <set>

#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "knowledge/generated_tables.hpp"
#include "knowledge/known_exports.hpp"
#include "knowledge/musl.hpp"
#include "loader/linux/open_imports.hpp"
#include "loader/linux/profile_versions.hpp"
#include "loader/linux/refusals.hpp"

namespace depscan {
namespace {

// The libraries in scope that have no file to look symbols up in.
struct Gaps {
  std::vector<std::string_view> known_symbols;  // patterns
  std::vector<ModuleId> unknown;
};

bool lacks_symbols(const LoadedModule& module) {
  return !module.binary || module.binary->elf().outline == ElfBinary::Outline::without_names;
}

template <class Visit>
void for_each_export_row(std::string_view soname, std::string_view suffix, Visit visit) {
  knowledge::for_each_row(knowledge::generated::library_exports(),
                          std::string(soname.substr(0, soname.find(".so"))).append(suffix), visit);
}

std::vector<std::string_view> known_exports_of(std::string_view soname) {
  std::vector<std::string_view> patterns;
  if (const std::string_view row = knowledge::export_patterns_of(soname); !row.empty())
    patterns.push_back(row);
  for_each_export_row(soname, "", [&](std::string_view row) { patterns.push_back(row); });
  return patterns;
}

Gaps gaps_in(const ElfBinding& binding) {
  Gaps gaps;
  std::vector<std::string_view> known;
  for (const ModuleId id : binding.scope) {
    if (is_known_by_table(binding.graph[id])) {
      known.push_back(paths::file_name(binding.graph[id].name));
    } else if (lacks_symbols(binding.graph[id])) {
      gaps.unknown.push_back(id);
    }
  }
  // An absent libXext would bring libX11 into scope, unless the process has a libX11 already.
  for (std::size_t next = 0; next < known.size(); ++next) {
    append(gaps.known_symbols, known_exports_of(known[next]));
    for_each_export_row(known[next], ":", [&](std::string_view row) {
      for (const std::string_view need : text::words(row))
        if (!binding.names.contains(std::string(need)) && !contains(known, need)) known.push_back(need);
    });
  }
  return gaps;
}

class ImporterCheck {
 public:
  ImporterCheck(const ElfBinding& binding, const Gaps& gaps, ModuleId importer)
      : binding_(binding),
        gaps_(gaps),
        graph_(binding.graph),
        importer_(importer),
        elf_(graph_[importer].binary->elf()),
        rules_(lookup_rules_of(graph_, binding.libc)) {}

  BoundFile run() {
    BoundFile bound;
    try {
      if (rules_.version == VersionRule::glibc) check_versions();
      if (binding_.launch.settings.check_symbols && binding_.pass.binds_symbols)
        bound.unchecked = check_symbols();
    } catch (const ReadError& error) {
      const ModuleId parent = graph_[importer_].parent;
      return {{{.code = Code::unusable_library,
                .importer = parent == no_module ? importer_ : parent,
                .module = importer_,
                .name = graph_[importer_].name,
                .pass = binding_.pass,
                .defect = Defect{error.kind(), error.what()}}}};
    }
    for (auto& [key, fault] : faults_) bound.faults.push_back(std::move(fault));
    return bound;
  }

 private:
  ModuleId provider_of(std::string_view file) const {
    if (file.empty()) return no_module;
    if (const Need* need =
            first_where(graph_[importer_].needs, [&](const Need& edge) { return edge.name == file; }))
      return need->module;
    const ModuleId* loaded = value_at(binding_.names, std::string(file));
    return loaded ? *loaded : no_module;
  }

  Fault& fault_for(Code code, ModuleId provider) {
    const std::string name = provider == no_module ? "" : graph_[provider].name;
    const Fault fresh{
        .code = code, .importer = importer_, .module = provider, .name = name, .pass = binding_.pass};
    const auto [fault, is_new] = faults_.try_emplace({code, provider}, fresh);
    if (is_new && provider == no_module) fault->second.might_define = gaps_.unknown;
    return fault->second;
  }

  SymbolUse use_of(const ElfImport& symbol) {
    if (uses_.empty()) uses_ = elf_.symbols->uses();
    return symbol.index < uses_.size() ? uses_[symbol.index] : SymbolUse::none;
  }

  void check_versions() {
    std::string_view file;
    ModuleId provider = no_module;
    for (const VersionNeed& need : elf_.version_needs) {
      if (std::exchange(file, need.file) != need.file) provider = provider_of(file);
      if (provider == no_module || !graph_[provider].binary) continue;
      const ElfBinary& offered = graph_[provider].binary->elf();
      if (offered.outline != ElfBinary::Outline::none) {
        const std::optional<bool> has_part =
            has_needed_part(binding_.launch.system.machine.profile, *graph_[importer_].binary, need);
        if (!need.weak && !has_part.value_or(offered.defines_version(need.name)))
          fault_for(Code::missing_version, provider).versions.emplace_back(need.name);
        continue;
      }
      const auto definition =
          std::ranges::find(offered.version_definitions, need.name, &VersionDefinition::name);
      if (definition == offered.version_definitions.end()) {
        if (!need.weak || offered.version_definitions.empty())
          fault_for(Code::missing_version, provider).versions.emplace_back(need.name);
      } else if (definition->hash != need.hash && !need.weak) {
        fault_for(Code::unusable_library, need.hash == elf::elf_hash(need.name) ? provider : importer_)
            .defect = refused(
            refusals::version_hash,
            text::format("has version {} under another name's hash, as after editing by hand", need.name));
      }
    }
    for (auto& [key, fault] : faults_)
      if (fault.code == Code::missing_version) describe_missing_versions(fault);
  }

  // A file with no versions at all draws only a warning. But if it has no version table either, and a
  // versioned symbol is then found in it, an assertion stops most releases of the loader.
  void describe_missing_versions(Fault& fault) {
    const ElfFacts& provider = graph_[fault.module].binary->elf();
    bool fatal = !provider.version_definitions.empty();
    for (const ElfImport& symbol : elf_.symbols->imports()) {
      if (!contains(fault.versions, symbol.version) || provider_of(symbol.version_file) != fault.module)
        continue;
      fault.symbols.push_back({std::string(symbol.name), std::string(symbol.version)});
      fatal = fatal || (!provider.has_symbol_versions && use_of(symbol) != SymbolUse::none &&
                        definer_of(graph_, binding_.scope, importer_, symbol) == fault.module &&
                        binding_.libc.has(knowledge::glibc_traits::insists_on_version_table));
    }
    fault.tolerated = !fatal;
  }

  // Whether another fault, or a library that is taken as present, answers for the symbol.
  bool is_accounted_for(const ElfImport& symbol, ModuleId provider) const {
    const auto matches = [&](std::string_view patterns) {
      return text::matches_any_pattern(patterns, symbol.name);
    };
    if (provider == no_module)
      return matches(binding_.launch.host.presumed_symbols) ||
             std::ranges::any_of(gaps_.known_symbols, matches);
    if (!graph_[provider].binary) return true;
    // glibc has checked the version, and there is no more to check it against.
    if (rules_.version == VersionRule::glibc &&
        graph_[provider].binary->elf().outline != ElfBinary::Outline::none)
      return true;
    const Fault* versions = value_at(faults_, std::pair(Code::missing_version, provider));
    return versions && !graph_[provider].binary->elf().version_definitions.empty() &&
           contains(versions->versions, symbol.version);
  }

  bool is_bound(const ElfImport& symbol, ModuleId provider) {
    // Where any definition will do, the file that had the last one is likely to have this one too.
    const bool any_will_do = provider == no_module || !rules_.stops_at_provider;
    if (any_will_do && last_definer_ && !symbol.copied &&
        last_definer_->elf().symbols->defines({symbol.name, symbol.version, rules_.version}))
      return true;
    const ModuleId definer = definer_of(graph_, binding_.scope, importer_, symbol);
    if (definer == no_module)
      return undefined_in(binding_.brought_along, {&symbol, 1}, rules_).empty() ||
             (rules_.version == VersionRule::musl && binding_.libc.version >= Version{1, 2, 4} &&
              text::matches_any_pattern(knowledge::musl_lfs64_names, symbol.name));
    last_definer_ = graph_[definer].binary;
    if (any_will_do) return true;
    return std::ranges::find(binding_.scope, definer) <= std::ranges::find(binding_.scope, provider);
  }

  // Of the libraries whose exports are unknown. Every process has its C library, so all files count as
  // linking it.
  std::vector<ModuleId> linked_gaps() const {
    std::vector<ModuleId> gaps = gaps_.unknown;
    const Scope linked = gaps.empty() ? Scope() : closure_of(graph_, {importer_});
    const std::set<ModuleId> is_linked(linked.begin(), linked.end());
    std::erase_if(gaps, [&](ModuleId id) {
      return !is_linked.contains(id) && !text::matches_any_pattern("libc.so* libc.musl-*", graph_[id].name);
    });
    return gaps;
  }

  UncheckedSymbols check_symbols() {
    std::optional<UncheckedSymbols> unchecked;
    const DirectLinks links(graph_, importer_, rules_);
    for (const ElfImport& symbol : links.open_imports(*binding_.launch.system.workspace)) {
      const ModuleId provider = provider_of(symbol.version_file);
      if (is_accounted_for(symbol, provider) || is_bound(symbol, provider) ||
          use_of(symbol) == SymbolUse::none)
        continue;
      if (provider == no_module) {
        if (!unchecked) unchecked = {.without_file = linked_gaps()};
        if (!unchecked->without_file.empty()) {
          ++unchecked->count;
          continue;
        }
      }
      const bool lazy = rules_.version == VersionRule::glibc && !elf_.binds_now &&
                        use_of(symbol) == SymbolUse::call && !binding_.pass.binds_now &&
                        binding_.launch.system.variable("LD_BIND_NOW").empty();
      fault_for(Code::missing_symbol, provider)
          .symbols.push_back({std::string(symbol.name), std::string(symbol.version), lazy});
    }
    return unchecked.value_or(UncheckedSymbols());
  }

  const ElfBinding& binding_;
  const Gaps& gaps_;
  const LoadGraph& graph_;
  ModuleId importer_;
  const ElfBinary& elf_;
  LookupRules rules_;
  const Binary* last_definer_ = nullptr;
  std::vector<SymbolUse> uses_;
  std::map<std::pair<Code, ModuleId>, Fault> faults_;
};

}  // namespace

Scope closure_of(const LoadGraph& graph, Scope roots) {
  std::vector<bool> seen(graph.size());
  for (const ModuleId root : roots) seen[root] = true;
  for (std::size_t next = 0; next < roots.size(); ++next) {
    for (const Need& need : graph[roots[next]].needs) {
      const bool separate = need.kind == NeedKind::runtime || need.kind == NeedKind::guess;
      const bool dispensable = need.kind == NeedKind::auxiliary || need.kind == NeedKind::preload ||
                               need.kind == NeedKind::interpreter;
      if (separate || seen[need.module] || (dispensable && !graph[need.module].binary)) continue;
      seen[need.module] = true;
      roots.push_back(need.module);
    }
  }
  return roots;
}

bool is_known_by_table(const LoadedModule& module) {
  return lacks_symbols(module) && !known_exports_of(paths::file_name(module.name)).empty();
}

// A copy relocation looks past its own file.
ModuleId definer_of(const LoadGraph& graph, const Scope& scope, ModuleId importer, const ElfImport& symbol) {
  const SymbolQuery query(symbol.name, symbol.version, version_rule_of(graph));
  for (const ModuleId id : scope)
    if (graph[id].binary && !(symbol.copied && id == importer) &&
        graph[id].binary->elf().symbols->defines(query))
      return id;
  return no_module;
}

std::vector<BoundFile> bind_elf(const ElfBinding& binding, const std::vector<ModuleId>& importers) {
  const Gaps gaps = gaps_in(binding);
  const Workspace& workspace = *binding.launch.system.workspace;
  const bool heavy = binding.launch.settings.check_symbols && binding.graph.size() >= files_worth_a_thread;
  std::vector<BoundFile> bound(importers.size());
  parallel_for(importers.size(), heavy ? workspace.jobs : 1, [&](std::size_t index) {
    bound[index] = ImporterCheck(binding, gaps, importers[index]).run();
  });
  return bound;
}

}  // namespace depscan
