#pragma once

#include <string>

#include "base/version.hpp"

namespace depscan {

// A library's file name, taken apart: libssl.so.1.1 is "libssl" 1.1, and avcodec-58.dll is "avcodec" 58.
struct LibraryName {
  std::string family;  // lower case; empty when the name is no library's
  Version version;
};

LibraryName parse_library_name(std::string_view file_name);

// A quick test that every name with a family passes.
bool may_name_a_library(std::string_view file_name);

}  // namespace depscan
