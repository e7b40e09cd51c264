#pragma once

#include "image/image.hpp"

namespace depscan::elf {

// Fills the image from its bytes. Throws ReadError.
void read(Image& image);

}  // namespace depscan::elf
