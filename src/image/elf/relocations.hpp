#pragma once

#include "image/elf/dynamic.hpp"
#include "image/elf_symbols.hpp"

namespace depscan::elf {

struct SymbolReference {
  std::uint32_t symbol = 0;
  SymbolUse use{};
  bool copy = false;
};

// Shared by both readers. `in_call_table` is for the relocations of DT_JMPREL.
SymbolReference classify_relocation(Cpu cpu, std::uint32_t symbol, std::uint32_t type, bool in_call_table);

// Every relocation that names a symbol.
std::vector<SymbolReference> symbol_references(const Dynamic& dynamic);

std::vector<SymbolUse> uses_by_symbol(const std::vector<SymbolReference>& references,
                                      std::size_t symbol_count, Cpu cpu);

}  // namespace depscan::elf
