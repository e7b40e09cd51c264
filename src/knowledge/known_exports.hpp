// The names that a library offers, for when there is no file of it to read. A symbol that matches none of
// them cannot come from it, and so can still be checked. See text::matches_any_pattern for the patterns.
#pragma once

#include <array>
#include <string_view>

#include "knowledge/plugin_hosts.hpp"

namespace depscan::knowledge {

struct KnownExports {
  std::string_view libraries;
  std::string_view symbols;
};

// From the dynamic symbol tables of CUDA 13's stubs and of OpenJDK 17, and from the headers of NVIDIA's Video
// Codec SDK and OptiX.
constexpr auto known_exports = std::to_array<KnownExports>({
    {"libcuda.so*", "cu^* cudbg*"},
    {"libnvidia-ml.so*", "nvml*"},
    {"libnvcuvid.so*", "cuvid*"},
    {"libnvidia-encode.so*", "NvEncodeAPI*"},
    {"libnvoptix.so*", "optix* rtGetSymbolTable"},
    {"libjvm.so", "JNI_* JVM_* jio_* gHotSpot* AsyncGetCallTrace numa_error numa_warn"},
    // It loads libjvm.so, so that one's names come with it.
    {"libjava.so",
     "JNU_* JDK_* Java_* GetStringPlatformChars InitializeEncoding getErrorString getLastErrorString JNI_* "
     "JVM_* jio_*"},
    {"libjawt.so", "JAWT_* JNU_* JNI_* JVM_* jio_*"},
    {"libpython#*.so*", python_symbols},
    {"libnode.so*", node_symbols},
});

// Those libraries bring these into the process, and some of their users rely on it.
constexpr auto loaded_by_known_libraries = std::to_array<std::string_view>(
    {"libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1"});

}  // namespace depscan::knowledge
