#include "binary/elf/relocations.hpp"

#include <set>

#include "base/containers.hpp"

namespace depscan::elf {
namespace {

// From each processor's supplement to the System V ABI, as <elf.h> has them.
constexpr auto relocation_types = std::to_array<RelocationTypes>({
    {Cpu::x86_64, 5, {18}, 36, 37, {7, 1, 6, 8, 2, 10, 16, 17, 32, 33, 38}},
    {Cpu::x86, 5, {14, 37}, 41, 42, {7, 1, 6, 8, 2, 35, 36, 38}},
    {Cpu::arm64, 1024, {1030}, 1031, 1032, {1026, 257, 1025, 1027, 258, 1028, 1029}},
    {Cpu::arm, 20, {19}, 13, 160, {22, 2, 21, 23, 1, 17, 18}},
    {Cpu::ppc64, 19, {73}, 0, 248},
    {Cpu::ppc, 19, {73}, 0, 248},
    {Cpu::s390, 9, {56}, 0, 61},
    {Cpu::riscv, 4, {10, 11}, 12, 58},
    {Cpu::loongarch, 4, {10, 11}, 14, 12},
    {Cpu::sparc64, 19, {78, 79}, 0, 249},
});

struct RelocationTable {
  Tag start;
  Tag size;
  bool with_addends;
  std::uint64_t relative_count;  // these come first and name no symbol
};

void read_relocations(const Dynamic& dynamic, const RelocationTable& table, Wanted wanted,
                      std::vector<SymbolReference>& references) {
  const std::uint64_t size = dynamic.value(table.size).value_or(0);
  if (size == 0) return;
  const Layout& layout = dynamic.layout();
  const RelocationTypes& types = relocation_types_of(layout.architecture().cpu);
  const bool elf64 = layout.word_size() == 8;
  const std::uint64_t entry_size = layout.size_of(table.with_addends ? Rel::size_with_addend : Rel::size);
  const ByteView entries = dynamic.table(table.start, "relocation table").part(0, size, "relocation table");
  // Some linkers count the call table as the tail of the main one.
  const std::uint64_t start = dynamic.value(table.start).value_or(0);
  const std::uint64_t calls = dynamic.value(DT_JMPREL).value_or(0);
  const bool is_call_table = table.start == DT_JMPREL;
  const std::uint64_t end = !is_call_table && calls >= start && calls - start < size ? calls - start : size;

  if (wanted == Wanted::all)
    references.reserve(references.size() + end / entry_size -
                       std::min(table.relative_count, end / entry_size));
  std::uint32_t last_plain = 0;  // relocations come in long runs of one type
  for (std::uint64_t index = table.relative_count; index < end / entry_size; ++index) {
    const std::uint64_t info = layout.record(entries, index * entry_size)[Rel::r_info];
    const auto symbol = static_cast<std::uint32_t>(elf64 ? info >> 32 : info >> 8);
    const auto type = static_cast<std::uint32_t>(elf64 ? info : info & 0xFF);
    if (wanted == Wanted::special && (type == last_plain || contains(types.plain, type))) {
      last_plain = type;
      continue;
    }
    if (const auto reference = classify_relocation(types, symbol, type, is_call_table))
      references.push_back(*reference);
  }
}

}  // namespace

const RelocationTypes& relocation_types_of(Cpu cpu) {
  static constexpr RelocationTypes unknown{};
  const auto* row =
      first_where(relocation_types, [&](const RelocationTypes& each) { return each.cpu == cpu; });
  return row ? *row : unknown;
}

std::optional<SymbolReference> classify_relocation(const RelocationTypes& types, std::uint32_t symbol,
                                                   std::uint32_t type, bool in_call_table) {
  if (type == 0) return std::nullopt;
  RelocationKind kind = RelocationKind::plain;
  if (type == types.copy) kind = RelocationKind::copy;
  if (type == types.static_tls[0] || type == types.static_tls[1]) kind = RelocationKind::static_tls;
  if (type == types.tls_descriptor) kind = RelocationKind::tls_descriptor;
  if (type == types.irelative) kind = RelocationKind::irelative;
  if (kind == RelocationKind::plain && types.plain.front() != 0 && !contains(types.plain, type))
    kind = RelocationKind::stray;
  if (symbol == 0 && kind == RelocationKind::plain) return std::nullopt;
  return SymbolReference{symbol, in_call_table ? SymbolUse::call : SymbolUse::load, kind};
}

std::vector<SymbolReference> symbol_references(const Dynamic& dynamic, Wanted wanted) {
  std::vector<SymbolReference> references;
  if (dynamic.layout().architecture().cpu == Cpu::mips) return references;
  const bool calls_have_addends = dynamic.value(DT_PLTREL) == DT_RELA;
  read_relocations(dynamic, {DT_RELA, DT_RELASZ, true, dynamic.value(DT_RELACOUNT).value_or(0)}, wanted,
                   references);
  read_relocations(dynamic, {DT_REL, DT_RELSZ, false, dynamic.value(DT_RELCOUNT).value_or(0)}, wanted,
                   references);
  read_relocations(dynamic, {DT_JMPREL, DT_PLTRELSZ, calls_have_addends, 0}, wanted, references);
  return references;
}

std::vector<SymbolUse> uses_by_symbol(const std::vector<SymbolReference>& references,
                                      std::size_t symbol_count, Cpu cpu) {
  // MIPS binds through its global offset table, without relocations.
  std::vector<SymbolUse> uses(symbol_count, cpu == Cpu::mips ? SymbolUse::load : SymbolUse::none);
  for (const SymbolReference& reference : references)
    if (reference.symbol < symbol_count)
      uses[reference.symbol] = std::max(uses[reference.symbol], reference.use);
  return uses;
}

SpecialRelocations special_relocations_among(const std::vector<SymbolReference>& references,
                                             const std::function<ElfImport(std::uint32_t)>& symbol_at) {
  SpecialRelocations special;
  std::set<std::pair<bool, std::uint32_t>> tls;  // those that cannot do without come first
  for (const SymbolReference& reference : references) {
    special.indirect |= reference.kind == RelocationKind::irelative;
    special.stray |= reference.kind == RelocationKind::stray;
    if (reference.kind == RelocationKind::static_tls || reference.kind == RelocationKind::tls_descriptor)
      tls.emplace(reference.kind == RelocationKind::tls_descriptor, reference.symbol);
  }
  for (const auto& [optional, symbol] : tls)
    special.static_tls.push_back({symbol == 0 ? ElfImport() : symbol_at(symbol), optional});
  return special;
}

}  // namespace depscan::elf
