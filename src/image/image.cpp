#include "image/image.hpp"

#include "files/read_error.hpp"
#include "image/contents.hpp"
#include "image/elf/reader.hpp"
#include "image/lief/reader.hpp"
#include "image/pe/reader.hpp"
#include "image/sniff.hpp"

namespace depscan {
namespace {

void copy_elf_strings(Image& image) {
  for (VersionNeed& need : image.elf.version_needs) {
    need.file = image.keep(need.file);
    need.name = image.keep(need.name);
  }
  for (VersionDefinition& definition : image.elf.version_definitions)
    definition.name = image.keep(definition.name);
  std::vector<ElfImport> imports = image.symbols->imports();
  for (ElfImport& symbol : imports)
    for (std::string_view* string : {&symbol.name, &symbol.version, &symbol.version_file})
      *string = image.keep(*string);
  std::vector<ElfExport> exports = image.symbols->exports();
  for (ElfExport& symbol : exports)
    for (std::string_view* string : {&symbol.name, &symbol.version}) *string = image.keep(*string);
  image.symbols = listed_symbols(std::move(imports), std::move(exports), image.symbols->uses());
}

void copy_pe_strings(Image& image) {
  for (PeImport& import : image.pe.imports)
    for (PeSymbol& symbol : import.symbols) symbol.name = image.keep(symbol.name);
  std::vector<PeExport> exports = image.exports->all();
  for (PeExport& symbol : exports)
    for (std::string_view* string : {&symbol.name, &symbol.forwarder}) *string = image.keep(*string);
  image.exports = listed_exports(std::move(exports));
}

// Takes now whatever would be read lazily, so that an archive's members need not stay in memory.
void let_go_of_bytes(Image& image) {
  section_names(image);
  library_names_in_strings(image);
  if (image.format == Format::elf) {
    copy_elf_strings(image);
  } else {
    copy_pe_strings(image);
  }
  image.bytes = {};
}

}  // namespace

std::unique_ptr<Image> read_image(Bytes bytes, Reader reader) {
  auto image = std::make_unique<Image>();
  image->bytes = std::move(bytes);
  image->format = binary_format(image->bytes.view);
  // The mapped reader goes first even for LIEF: it says what is wrong with a bad file, and keeps it from
  // LIEF.
  if (image->format == Format::elf) {
    elf::read(*image);
  } else {
    pe::read(*image);
  }
  if (reader == Reader::lief) lief::read(*image);
  if (image->bytes.unpacked) let_go_of_bytes(*image);
  return image;
}

bool is_program(const Image& image) {
  if (image.format == Format::pe) return !image.pe.is_dll;
  // An interpreter alone proves nothing: the C library has one too.
  return image.elf.fixed_address || image.elf.pie ||
         (!image.elf.interpreter.empty() && image.elf.has_debug_entry);
}

bool is_statically_linked(const Image& image) {
  return image.format == Format::elf && is_program(image) && image.elf.interpreter.empty();
}

std::string architecture_name(const Image& image) {
  if (image.format == Format::elf) return name_of(image.architecture);
  if (image.pe.managed == ManagedCode::any_cpu) return "anycpu";
  if (image.architecture.cpu == Cpu::arm64) return image.pe.hybrid ? "arm64x" : "arm64";
  return image.pe.hybrid ? "arm64ec" : name_of(image.architecture);
}

Version oldest_glibc(const Image& image) {
  Version oldest;
  for (const VersionNeed& need : image.elf.version_needs) {
    if (need.name.starts_with("GLIBC_2") && !need.weak)
      oldest = std::max(oldest, Version::find_in(need.name));
    if (need.name == "GLIBC_ABI_DT_RELR") oldest = std::max(oldest, Version{2, 36});
  }
  return oldest;
}

std::vector<std::string> needed_names(const Image& image) {
  std::vector<std::string> names;
  for (const ElfNeed& need : image.elf.needs) names.push_back(need.name);
  for (const PeImport& import : image.pe.imports)
    if (!import.delayed) names.push_back(import.dll);
  return names;
}

bool exports_name(const Image& image, std::string_view name) {
  if (image.format == Format::elf) return image.symbols->defines(SymbolQuery(name));
  return image.exports->find({.name = name}).has_value();
}

std::vector<std::string_view> exported_names(const Image& image) {
  std::vector<std::string_view> names;
  try {
    if (image.format == Format::elf) {
      for (const ElfExport& symbol : image.symbols->exports()) names.push_back(symbol.name);
    } else {
      for (const PeExport& symbol : image.exports->all())
        if (!symbol.name.empty()) names.push_back(symbol.name);
    }
  } catch (const ReadError&) {
    return {};
  }
  return names;
}

}  // namespace depscan
