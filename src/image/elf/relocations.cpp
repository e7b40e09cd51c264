#include "image/elf/relocations.hpp"

namespace depscan::elf {
namespace {

std::optional<std::uint32_t> copy_relocation_type(Cpu cpu) {
  switch (cpu) {
    case Cpu::x86:
    case Cpu::x86_64: return 5;
    case Cpu::arm: return 20;
    case Cpu::arm64: return 1024;
    case Cpu::ppc:
    case Cpu::ppc64:
    case Cpu::sparc64: return 19;
    case Cpu::s390: return 9;
    case Cpu::riscv:
    case Cpu::loongarch: return 4;
    default: return std::nullopt;
  }
}

struct RelocationTable {
  Tag start;
  Tag size;
  bool with_addends;
  std::uint64_t relative_count;  // these come first and name no symbol
};

void read_relocations(const Dynamic& dynamic, const RelocationTable& table,
                      std::vector<SymbolReference>& references) {
  const std::uint64_t size = dynamic.value(table.size).value_or(0);
  if (size == 0) return;
  const Layout& layout = dynamic.layout();
  const bool elf64 = layout.word_size() == 8;
  const std::uint64_t entry_size = layout.size_of(table.with_addends ? Rel::size_with_addend : Rel::size);
  const ByteView entries = dynamic.table(table.start, "relocation table").part(0, size, "relocation table");
  // Some linkers count the call table as the tail of the main one.
  const std::uint64_t start = dynamic.value(table.start).value_or(0);
  const std::uint64_t calls = dynamic.value(DT_JMPREL).value_or(0);
  const bool is_call_table = table.start == DT_JMPREL;
  const std::uint64_t end = !is_call_table && calls >= start && calls - start < size ? calls - start : size;

  for (std::uint64_t index = table.relative_count; index < end / entry_size; ++index) {
    const std::uint64_t info = layout.record(entries, index * entry_size)[Rel::r_info];
    const auto symbol = static_cast<std::uint32_t>(elf64 ? info >> 32 : info >> 8);
    const auto type = static_cast<std::uint32_t>(elf64 ? info : info & 0xFF);
    if (symbol != 0 && type != 0)
      references.push_back(classify_relocation(layout.architecture().cpu, symbol, type, is_call_table));
  }
}

}  // namespace

SymbolReference classify_relocation(Cpu cpu, std::uint32_t symbol, std::uint32_t type, bool in_call_table) {
  return {symbol, in_call_table ? SymbolUse::call : SymbolUse::load, type == copy_relocation_type(cpu)};
}

std::vector<SymbolReference> symbol_references(const Dynamic& dynamic) {
  std::vector<SymbolReference> references;
  if (dynamic.layout().architecture().cpu == Cpu::mips) return references;
  const bool calls_have_addends = dynamic.value(DT_PLTREL) == DT_RELA;
  read_relocations(dynamic, {DT_RELA, DT_RELASZ, true, dynamic.value(DT_RELACOUNT).value_or(0)}, references);
  read_relocations(dynamic, {DT_REL, DT_RELSZ, false, dynamic.value(DT_RELCOUNT).value_or(0)}, references);
  read_relocations(dynamic, {DT_JMPREL, DT_PLTRELSZ, calls_have_addends, 0}, references);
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

}  // namespace depscan::elf
