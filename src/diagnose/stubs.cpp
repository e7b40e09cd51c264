// A stub is small, calls nothing that could reach a GPU, and either says that it is one or fails at once.
#include "diagnose/stubs.hpp"

#include "base/containers.hpp"
#include "base/text.hpp"
#include "image/contents.hpp"
#include "image/elf/layout.hpp"

namespace depscan {
namespace {

constexpr std::uint64_t largest_stub = 2 << 20;

bool only_prints(const Image& image) {
  return std::ranges::all_of(image.elf().symbols->imports(), [](const ElfImport& symbol) {
    return symbol.weak || text::matches_any_pattern(
                              "puts *printf* fputs fwrite putchar stderr stdout __stack_chk_*", symbol.name);
  });
}

// Whether the function is a few instructions that load CUDA_ERROR_STUB_LIBRARY (34), or -1 as before CUDA 11.
bool returns_stub_error(const Image& image, const ByteView& file, std::string_view function) {
  constexpr std::uint64_t longest = 64;
  const std::vector<ElfExport> exports = image.elf().symbols->exports();
  const ElfExport* entry =
      first_where(exports, [&](const ElfExport& symbol) { return symbol.name == function; });
  if (!entry || entry->size > longest) return false;
  const std::string_view code =
      elf::Layout(file).at(entry->address, "code").part(0, entry->size, "code").text();
  using namespace std::string_view_literals;
  switch (image.architecture.cpu) {
    case Cpu::x86_64:
      return text::has(code, "\xB8\x22\0\0\0"sv) || text::has(code, "\xB8\xFF\xFF\xFF\xFF");  // mov eax
    case Cpu::arm64:
      return text::has(code, "\x40\x04\x80\x52") || text::has(code, "\0\0\x80\x12"sv);  // mov w0
    case Cpu::ppc64:
      return text::has(code, "\x22\0\x60\x38"sv) || text::has(code, "\x22\0\x20\x39"sv);  // li r3, li r9
    default: return false;
  }
}

}  // namespace

const knowledge::StubSign* stub_sign_of(const Image& image, const FileSystem& files, const Entry& entry) {
  // A stub needs at most the C library, which spares nearly every file the look-ups.
  if (image.format() != Format::elf || entry.size > largest_stub || image.elf().needs.size() > 1)
    return nullptr;
  const auto* sign = first_where(knowledge::stub_signs, [&](const knowledge::StubSign& row) {
    return exports_name(image, row.entry_point);
  });
  try {
    if (!sign || !only_prints(image)) return nullptr;
    const auto fails_at_once = [&](const ByteView& file) {
      return returns_stub_error(image, file, sign->entry_point) ? "yes" : "";
    };
    const bool is_stub = mentions(image, files, entry, "stub version") ||
                         mentions(image, files, entry, "is a stub library that") ||
                         !hint_of(image, files, entry, "fails at once", fails_at_once).empty();
    return is_stub ? sign : nullptr;
  } catch (const ReadError&) {
    return nullptr;
  }
}

}  // namespace depscan
