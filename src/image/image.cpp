#include "image/image.hpp"

#include "files/pyinstaller.hpp"
#include "files/read_error.hpp"
#include "files/zip.hpp"
#include "image/contents.hpp"
#include "image/elf/layout.hpp"
#include "image/elf/reader.hpp"
#include "image/lief/reader.hpp"
#include "image/pe/reader.hpp"
#include "image/sniff.hpp"

namespace depscan {
namespace {

bool carries_archive(const ByteView& file) {
  return ends_in_zip(file) || ends_in_pyinstaller_archive(file) || squashfs_of_app_image(file);
}

// A loader's settings are read from its bytes, and so is a C library's release, whatever their names.
bool is_read_again(const Image& image) {
  return image.bytes.owner && image.bytes.view.size() < largest_read_again && image.format() == Format::elf &&
         (own_name(image) == "libc.so.6" || exports_name(image, "_rtld_global") ||
          exports_name(image, "__dls3"));
}

// Takes now whatever would be read lazily, so that an archive's members need not stay in memory.
void let_go_of_bytes(Image& image) {
  section_names(image);
  library_names_in_strings(image);
  managed_facts(image);
  std::visit([&](auto& own) { own.copy_strings_to(image.strings); }, image.own);
  image.may_carry_archive = carries_archive(image.bytes.view);
  image.bytes = {};
}

// Gives a file the zeros that a loader would read past its end. Returns how many may have been other bytes.
std::uint64_t pad_last_page(Bytes& bytes) {
  const std::uint64_t zeros = elf::zeros_past_the_end(bytes.view);
  if (zeros == 0) return 0;
  const auto padded = std::make_shared<std::string>(bytes.view.text());
  padded->append(zeros, '\0');
  bytes = {.view = ByteView(*padded), .owner = padded, .unpacked = true};
  return elf::Layout(bytes.view).has_section_headers() ? zeros : 0;
}

}  // namespace

std::unique_ptr<Image> read_image(Bytes bytes, Reader reader) {
  auto image = std::make_unique<Image>();
  image->bytes = std::move(bytes);
  const Format format = binary_format(image->bytes.view);
  const std::uint64_t lost_bytes = format == Format::elf ? pad_last_page(image->bytes) : 0;
  // The mapped reader goes first even for LIEF: it says what is wrong with a bad file, and keeps it from
  // LIEF.
  switch (format) {
    case Format::elf: elf::read(*image); break;
    case Format::pe: pe::read(*image); break;
    case Format::onnx:
    case Format::text: break;  // no binary
  }
  if (reader == Reader::lief) lief::read(*image);
  if (lost_bytes > 0) std::get<ElfImage>(image->own).lost_bytes = lost_bytes;
  image->packed_by_upx = is_packed_by_upx(image->bytes.view);
  if (image->bytes.unpacked && !is_read_again(*image)) let_go_of_bytes(*image);
  return image;
}

bool is_program(const Image& image) {
  return std::visit([](const auto& own) { return own.is_program(); }, image.own);
}

bool is_statically_linked(const Image& image) {
  return std::visit([](const auto& own) { return own.is_statically_linked(); }, image.own);
}

bool is_dotnet_assembly(const Image& image) {
  const auto* pe = std::get_if<PeImage>(&image.own);
  return pe && pe->managed != ManagedCode::none;
}

std::string_view system_name(const Image& image) {
  return std::visit([](const auto& own) { return own.system_name; }, image.own);
}

std::string architecture_name(const Image& image) {
  return std::visit([&](const auto& own) { return own.spell(image.architecture); }, image.own);
}

std::string_view own_name(const Image& image) {
  return std::visit([](const auto& own) { return own.own_name(); }, image.own);
}

Version file_version(const Image& image) {
  return std::visit([](const auto& own) { return own.stated_version(); }, image.own);
}

std::vector<std::string> needed_names(const Image& image) {
  return std::visit([](const auto& own) { return own.needed_names(); }, image.own);
}

std::vector<ImportedSymbol> imports_from(const Image& image, std::string_view library) {
  try {
    return std::visit([&](const auto& own) { return own.imports_from(library); }, image.own);
  } catch (const ReadError&) {
    return {};
  }
}

bool imports_any(const Image& image, std::string_view patterns) {
  return std::visit([&](const auto& own) { return own.imports_any(patterns); }, image.own);
}

bool exports_name(const Image& image, std::string_view name) {
  return std::visit([&](const auto& own) { return own.exports_name(name); }, image.own);
}

bool satisfies_import(const Image& image, std::string_view name, std::string_view version) {
  return std::visit([&](const auto& own) { return own.satisfies_import(name, version); }, image.own);
}

bool defines_version(const Image& image, std::string_view version) {
  return std::visit([&](const auto& own) { return own.defines_version(version); }, image.own);
}

std::vector<std::string_view> exported_names(const Image& image) {
  try {
    return std::visit([](const auto& own) { return own.exported_names(); }, image.own);
  } catch (const ReadError&) {
    return {};
  }
}

bool exports_clash(const Image& first, const Image& second) {
  try {
    return std::visit([&]<class Own>(const Own& own) { return own.clashes_with(std::get<Own>(second.own)); },
                      first.own);
  } catch (const ReadError&) {
    return false;
  }
}

}  // namespace depscan
