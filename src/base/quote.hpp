// Quoting for the commands that fixes offer. A name from a scanned file must stay one harmless word.
#pragma once

#include <string>
#include <string_view>

namespace depscan::quote {

std::string posix(std::string_view word);
std::string powershell(std::string_view word);
std::string python(std::string_view string);

}  // namespace depscan::quote
