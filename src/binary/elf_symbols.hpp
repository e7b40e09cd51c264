#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace depscan {

// When the loader looks a symbol up: never (no relocation names it), at the first call, or while loading.
enum class SymbolUse : std::uint8_t { none, call, load };

struct ElfImport {
  std::string_view name;
  std::string_view version;
  std::string_view version_file;
  std::uint32_t index = 0;
  bool weak = false;
  bool copied = false;  // a program's own copy of a library's variable

  bool operator==(const ElfImport&) const = default;
};

struct ElfExport {
  std::string_view name;
  std::string_view version;  // empty when it has none
  std::uint16_t version_index = 0;
  bool hidden = false;  // name@VERSION rather than the default, name@@VERSION
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  bool indirect = false;  // STT_GNU_IFUNC

  bool operator==(const ElfExport&) const = default;
};

// A relocation that needs a variable in static TLS, at a fixed offset from the thread pointer.
struct StaticTlsUse {
  ElfImport symbol;       // without a name for one of the file's own
  bool optional = false;  // a TLS descriptor, which makes do without

  bool operator==(const StaticTlsUse&) const = default;
};

// The relocations that a loader may be unable to carry out, whatever symbols there are.
struct SpecialRelocations {
  std::vector<StaticTlsUse> static_tls;
  bool indirect = false;  // IRELATIVE
  bool stray = false;     // a type that no loader applies

  bool operator==(const SpecialRelocations&) const = default;
};

enum class VersionRule { glibc, musl, any };

class SymbolQuery {
 public:
  SymbolQuery(std::string_view name, std::string_view version, VersionRule rule);
  explicit SymbolQuery(std::string_view name) : SymbolQuery(name, {}, VersionRule::any) {}

  std::string_view name() const { return name_; }
  std::uint32_t gnu_hash() const { return gnu_hash_; }
  // Whether the loader would bind to this export of the same name.
  bool accepts(const ElfExport& candidate) const;

 private:
  std::string_view name_;
  std::string_view version_;
  VersionRule rule_;
  std::uint32_t gnu_hash_ = 5381;
};

// A dynamic symbol table. The lists are read on request and may throw ReadError; look-ups never throw.
class ElfSymbols {
 public:
  virtual ~ElfSymbols() = default;

  virtual std::vector<ElfImport> imports() const = 0;
  virtual std::vector<ElfExport> exports() const = 0;
  // Indexed by ElfImport::index. This reads every relocation.
  virtual std::vector<SymbolUse> uses() const = 0;
  // So does this, once.
  virtual const SpecialRelocations& special_relocations() const = 0;
  virtual bool defines(const SymbolQuery& query) const = 0;
};

// A table over lists that were read elsewhere. Their strings must outlive it.
std::unique_ptr<ElfSymbols> listed_symbols(std::vector<ElfImport> imports, std::vector<ElfExport> exports,
                                           std::vector<SymbolUse> uses, SpecialRelocations special = {});

}  // namespace depscan
