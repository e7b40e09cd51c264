// Which releases of Node an add-on is for. One that uses Node-API alone is for all of them.
#pragma once

#include <optional>

#include "image/image.hpp"

namespace depscan {

// The NODE_MODULE_VERSION that an add-on registers itself for, if it shows one. `read` gives its bytes.
std::optional<std::uint32_t> node_module_version(const Image& add_on, const std::function<Bytes()>& read);

}  // namespace depscan
