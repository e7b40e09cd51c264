#pragma once

#include <string>

#include "cli/invocation.hpp"

namespace depscan::cli {

// Applies a TOML file's settings. Throws RequestError, which gives the line and the cause.
void apply_config_file(const std::string& path, Invocation& invocation);

}  // namespace depscan::cli
