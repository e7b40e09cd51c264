#include "binary/elf_symbols.hpp"

#include <algorithm>

namespace depscan {
namespace {

class ListedSymbols final : public ElfSymbols {
 public:
  ListedSymbols(std::vector<ElfImport> imports, std::vector<ElfExport> exports, std::vector<SymbolUse> uses,
                SpecialRelocations special)
      : imports_(std::move(imports)),
        exports_(std::move(exports)),
        uses_(std::move(uses)),
        special_(std::move(special)) {
    by_hash_.reserve(exports_.size());
    for (const ElfExport& symbol : exports_)
      by_hash_.emplace_back(SymbolQuery(symbol.name).gnu_hash(), static_cast<std::uint32_t>(by_hash_.size()));
    std::ranges::sort(by_hash_);
  }

  std::vector<ElfImport> imports() const override { return imports_; }
  std::vector<ElfExport> exports() const override { return exports_; }
  std::vector<SymbolUse> uses() const override { return uses_; }
  const SpecialRelocations& special_relocations() const override { return special_; }

  bool defines(const SymbolQuery& query) const override {
    auto next = std::ranges::lower_bound(by_hash_, Row(query.gnu_hash(), 0));
    for (; next != by_hash_.end() && next->first == query.gnu_hash(); ++next)
      if (exports_[next->second].name == query.name() && query.accepts(exports_[next->second])) return true;
    return false;
  }

 private:
  using Row = std::pair<std::uint32_t, std::uint32_t>;  // a name's hash, and its position

  std::vector<ElfImport> imports_;
  std::vector<ElfExport> exports_;  // in the file's order, as the mapped reader gives them
  std::vector<Row> by_hash_;
  std::vector<SymbolUse> uses_;
  SpecialRelocations special_;
};

}  // namespace

SymbolQuery::SymbolQuery(std::string_view name, std::string_view version, VersionRule rule)
    : name_(name), version_(version), rule_(rule) {
  for (const char c : name) gnu_hash_ = gnu_hash_ * 33 + static_cast<unsigned char>(c);
}

bool SymbolQuery::accepts(const ElfExport& candidate) const {
  if (rule_ == VersionRule::any) return true;
  if (rule_ == VersionRule::musl) return !candidate.hidden && !candidate.indirect;
  // An importer from before the library had versions gets the oldest one (index 2), or else the default.
  if (version_.empty()) return candidate.version_index <= 2 || !candidate.hidden;
  return candidate.version == version_ || (candidate.version.empty() && !candidate.hidden);
}

std::unique_ptr<ElfSymbols> listed_symbols(std::vector<ElfImport> imports, std::vector<ElfExport> exports,
                                           std::vector<SymbolUse> uses, SpecialRelocations special) {
  return std::make_unique<ListedSymbols>(std::move(imports), std::move(exports), std::move(uses),
                                         std::move(special));
}

}  // namespace depscan
