#include <LIEF/logging.hpp>

#include "image/lief/lief_formats.hpp"

namespace depscan::lief {
namespace {

void silence_logging() {
  static std::once_flag once;
  std::call_once(once, [] { LIEF::logging::disable(); });
}

}  // namespace

bool is_built_in() {
  return true;
}

// A format that LIEF is not asked about keeps what the mapped reader found.
void read(Image& image) {
  silence_logging();
  if (image.format() == Format::elf) read_elf(image);
  if (image.format() == Format::pe) read_pe(image);
}

Provenance provenance(const Image& image) {
  silence_logging();
  if (image.format() == Format::elf) return elf_provenance(image);
  return image.format() == Format::pe ? pe_provenance(image) : Provenance();
}

}  // namespace depscan::lief
