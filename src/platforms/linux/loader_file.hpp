// What the file at a loader's path gives away about itself. It is read, never run.
#pragma once

#include "platforms/linux/installed_libc.hpp"

namespace depscan {

// Paths are as the machine spells them.
struct CompiledIn {
  Version version;  // stated from 2.33 on
  std::vector<std::string> folders;
  std::string cache = "/etc/ld.so.cache";
  std::string preload_list = "/etc/ld.so.preload";
};

bool is_glibc_itself(const Image& image);
bool is_musl_itself(const Image& image);
StandIn stand_in_of(const Image& image);

// As the banner of a loader or a libc.so.6 states it.
Version release_of_glibc(const Image& file);
CompiledIn compiled_into_glibc(const Image& loader);
Version version_of_musl(const Image& loader);

// See knowledge::GlibcTrait. Nothing for a loader from a table.
std::optional<bool> has_trace(const Image& loader, std::string_view trace);

// Gives a C library from a table the answers that its bytes would.
void state_in(const Image& outline, std::string_view release, const std::vector<std::string>& folders);

}  // namespace depscan
