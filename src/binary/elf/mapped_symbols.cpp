#include "binary/elf/reader.hpp"

#include "base/once.hpp"
#include "binary/elf/relocations.hpp"
#include "binary/elf/symbol_record.hpp"
#include "fs/read_error.hpp"

namespace depscan::elf {
namespace {

// DT_GNU_HASH: a Bloom filter, then buckets that point into a list of hashes which runs parallel to the tail
// of the symbol table. The low bit of a hash ends its bucket.
struct GnuHash {
  std::uint32_t first_symbol = 0;
  std::uint32_t shift = 0;
  ByteView filter;
  ByteView buckets;
  ByteView hashes;
};

GnuHash read_gnu_hash(const ByteView& table, std::uint64_t word) {
  if (table.empty()) return {};
  const ByteView filter = table.part(16, table.u32(8) * word, "hash table");
  const ByteView buckets = table.part(16 + filter.size(), std::uint64_t{4} * table.u32(0), "hash table");
  if (filter.empty() || buckets.empty()) return {};
  return {table.u32(4), table.u32(12) % 32, filter, buckets,
          table.from(16 + filter.size() + buckets.size(), "hash table")};
}

class MappedSymbols final : public ElfSymbols {
 public:
  MappedSymbols(Dynamic dynamic, const ElfFacts& facts, bool is_program)
      : dynamic_(std::move(dynamic)),
        word_(dynamic_.layout().word_size()),
        entry_size_(dynamic_.layout().size_of(Sym::size)),
        may_copy_(is_program),
        table_(dynamic_.table(DT_SYMTAB, "symbol table")),
        versions_(dynamic_.table(DT_VERSYM, "symbol version table")),
        gnu_(read_gnu_hash(dynamic_.table(DT_GNU_HASH, "hash table"), word_)),
        classic_(dynamic_.table(DT_HASH, "hash table")),
        names_(facts) {}

  std::vector<ElfImport> imports() const override {
    const std::vector<std::uint32_t>& indexes = import_indexes_.get([&] { return indexes_of_imports(); });
    std::vector<ElfImport> found;
    found.reserve(indexes.size());
    Budget budget(dynamic_.layout().file());
    for (const std::uint32_t index : indexes) {
      const SymbolRecord entry = record(index);
      if (entry.is_global())
        found.push_back(names_.make_import(budget.spend_on(name(index)), entry, version(index), index));
    }
    return found;
  }

  std::vector<ElfExport> exports() const override {
    std::vector<ElfExport> found;
    Budget budget(dynamic_.layout().file());
    for (std::uint32_t index = 1, total = count(); index < total; ++index) {
      const SymbolRecord entry = record(index);
      if (entry.is_export())
        found.push_back(names_.make_export(budget.spend_on(name(index)), entry, version(index)));
    }
    return found;
  }

  std::vector<SymbolUse> uses() const override {
    return uses_by_symbol(symbol_references(dynamic_), count(), cpu());
  }

  const SpecialRelocations& special_relocations() const override {
    return special_.get([&] {
      Budget budget(dynamic_.layout().file());
      return special_relocations_among(
          symbol_references(dynamic_, Wanted::special), [&](std::uint32_t index) {
            return names_.make_reference(budget.spend_on(name(index)), record(index), version(index), index);
          });
    });
  }

  bool defines(const SymbolQuery& query) const override {
    return or_empty([&] { return gnu_.buckets.empty() ? in_classic_table(query) : in_gnu_table(query); });
  }

 private:
  Cpu cpu() const { return dynamic_.layout().architecture().cpu; }
  Record symbol(std::uint64_t index) const { return dynamic_.layout().record(table_, index * entry_size_); }
  std::string_view name(std::uint64_t index) const {
    return dynamic_.strings().c_string(symbol(index)[Sym::st_name]);
  }
  std::uint16_t version(std::uint64_t index) const {
    return versions_.empty() ? 0 : versions_.u16(2 * index);
  }

  SymbolRecord record(std::uint64_t index) const {
    const Record entry = symbol(index);
    return {entry[Sym::st_info], entry[Sym::st_other], entry[Sym::st_shndx], entry[Sym::st_value],
            entry[Sym::st_size]};
  }

  // The entries of DT_HASH are 4 bytes wide, except on two 64-bit machines.
  std::uint64_t classic(std::uint64_t index) const {
    const unsigned width = cpu() == Cpu::s390 || cpu() == Cpu::alpha ? word_ : 4;
    return classic_.word(index * width, width);
  }

  // Nothing states the table's length. It ends with the last hash chain, or else with the last symbol used.
  std::uint64_t stated_count() const {
    if (!classic_.empty()) return classic(1);
    if (cpu() == Cpu::mips) return dynamic_.value(DT_MIPS_SYMTABNO).value_or(0);
    std::uint64_t last = 0;
    for (std::uint64_t at = 0; at < gnu_.buckets.size(); at += 4)
      last = std::max<std::uint64_t>(last, gnu_.buckets.u32(at));
    if (last != 0) {
      while ((gnu_.hashes.u32(4 * (last - gnu_.first_symbol)) & 1) == 0) ++last;
      return last + 1;
    }
    for (const SymbolReference& reference : symbol_references(dynamic_))
      last = std::max<std::uint64_t>(last, reference.symbol);
    return std::max<std::uint64_t>(last + 1, gnu_.first_symbol);
  }

  std::uint32_t count() const {
    if (table_.empty()) return 0;
    const std::uint64_t total = stated_count();
    if (total > table_.size() / entry_size_ || total > UINT32_MAX)
      throw_corrupt("its symbol table is out of bounds");
    return static_cast<std::uint32_t>(total);
  }

  std::vector<std::uint32_t> indexes_of_imports() const {
    const std::uint32_t total = count();
    std::vector<std::uint32_t> indexes;
    for (std::uint32_t index = 1; index < total; ++index)
      if (symbol(index)[Sym::st_shndx] == SHN_UNDEF) indexes.push_back(index);
    if (!may_copy_) return indexes;
    for (const SymbolReference& reference : symbol_references(dynamic_, Wanted::special))
      if (reference.kind == RelocationKind::copy && reference.symbol > 0 && reference.symbol < total)
        indexes.push_back(reference.symbol);
    std::ranges::sort(indexes);
    indexes.erase(std::unique(indexes.begin(), indexes.end()), indexes.end());
    return indexes;
  }

  bool matches(std::uint64_t index, const SymbolQuery& query) const {
    if (!dynamic_.strings().has_c_string(symbol(index)[Sym::st_name], query.name())) return false;
    const SymbolRecord entry = record(index);
    return entry.is_export() && query.accepts(names_.make_export(query.name(), entry, version(index)));
  }

  bool passes_filter(std::uint32_t hash) const {
    const unsigned bit_mask = 8 * word_ - 1;
    // The filter's length is a power of two.
    const std::uint64_t bits =
        gnu_.filter.word((hash / 8) & (gnu_.filter.size() - 1) & ~std::uint64_t{word_ - 1}, word_);
    return ((bits >> (hash & bit_mask)) & (bits >> ((hash >> gnu_.shift) & bit_mask)) & 1) != 0;
  }

  std::uint64_t first_in_bucket(std::uint32_t hash) const {
    return gnu_.buckets.u32(std::uint64_t{4} * (hash % static_cast<std::uint32_t>(gnu_.buckets.size() / 4)));
  }

  bool in_gnu_table(const SymbolQuery& query) const {
    const std::uint32_t hash = query.gnu_hash();
    std::uint64_t index = passes_filter(hash) ? first_in_bucket(hash) : 0;
    for (std::uint32_t stored = 0; index != 0 && (stored & 1) == 0; ++index) {
      stored = gnu_.hashes.u32(4 * (index - gnu_.first_symbol));
      if ((stored | 1) == (hash | 1) && matches(index, query)) return true;
    }
    return false;
  }

  bool in_classic_table(const SymbolQuery& query) const {
    const std::uint64_t buckets = classic_.empty() ? 0 : classic(0);
    if (buckets == 0) return false;
    std::uint64_t index = classic(2 + elf_hash(query.name()) % buckets);
    // A chain may loop.
    for (std::uint64_t left = table_.size() / entry_size_; index != 0 && left > 0; --left) {
      if (matches(index, query)) return true;
      index = classic(2 + buckets + index);
    }
    return false;
  }

  Dynamic dynamic_;
  unsigned word_;
  std::uint64_t entry_size_;
  bool may_copy_;
  ByteView table_;
  ByteView versions_;
  GnuHash gnu_;
  ByteView classic_;
  VersionNames names_;
  Once<std::vector<std::uint32_t>> import_indexes_;
  Once<SpecialRelocations> special_;
};

}  // namespace

std::unique_ptr<ElfSymbols> mapped_symbols(Dynamic dynamic, const ElfFacts& facts, bool is_program) {
  return std::make_unique<MappedSymbols>(std::move(dynamic), facts, is_program);
}

}  // namespace depscan::elf
