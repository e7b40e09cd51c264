#pragma once

#include <string>
#include <string_view>

namespace depscan::knowledge {

// In lower case, and without the hash that a wheel's repair tool put in: auditwheel makes
// libcudnn-0a1b2c3d.so.9 of libcudnn.so.9, and delvewheel puts 32 characters before ".dll".
std::string original_name(std::string_view file_name);

}  // namespace depscan::knowledge
