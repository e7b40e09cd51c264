// ELF symbol versions, such as GLIBCXX_3.4.30.
#pragma once

#include <span>
#include <string_view>

namespace depscan {

// "GLIBCXX_". A version without a number, and each of glibc's markers, is a series of its own.
std::string_view series_of(std::string_view version);

// Whether a library whose newest versions these are has this one. Of an unknown series it is taken to.
bool reaches(std::span<const std::string_view> newest_versions, std::string_view version);

}  // namespace depscan
