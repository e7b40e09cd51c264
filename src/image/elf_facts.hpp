// What a loader reads from an ELF file, whichever reader supplied it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "depscan/result.hpp"
#include "image/elf/spec.hpp"

namespace depscan {

struct ElfNeed {
  std::string name;
  NeedKind kind{};  // import, filter or auxiliary

  bool operator==(const ElfNeed&) const = default;
};

struct VersionNeed {
  std::string_view file;
  std::string_view name;
  std::uint16_t index = 0;
  bool weak = false;

  bool operator==(const VersionNeed&) const = default;
};

struct VersionDefinition {
  std::string_view name;
  std::uint16_t index = 0;
  bool base = false;  // names the file itself

  bool operator==(const VersionDefinition&) const = default;
};

struct ElfFacts {
  bool fixed_address = false;  // ET_EXEC
  bool dynamic = false;
  std::uint8_t os_abi = 0;
  std::string interpreter;
  std::string soname;
  std::vector<ElfNeed> needs;
  std::optional<std::string> rpath;
  std::optional<std::string> runpath;

  bool pie = false;
  bool has_debug_entry = false;  // only programs have DT_DEBUG
  bool binds_now = false;
  bool no_default_folders = false;
  bool no_dlopen = false;
  std::optional<bool> executable_stack;  // unset without PT_GNU_STACK
  std::uint64_t page_size = 0;           // the largest that its segments can be mapped with

  bool has_symbol_versions = false;
  std::vector<VersionNeed> version_needs;
  std::vector<VersionDefinition> version_definitions;

  std::vector<std::string> dlopen_notes;  // JSON, from .note.dlopen

  bool has_foreign_abi() const { return os_abi != elf::ELFOSABI_SYSV && os_abi != elf::ELFOSABI_GNU; }
  bool operator==(const ElfFacts&) const = default;
};

}  // namespace depscan
