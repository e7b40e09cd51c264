// Text files in which software describes itself. They are as untrusted as binaries: what is malformed reads
// as absent, and nothing here throws.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/version.hpp"

namespace depscan {

// ini.cpp: the value of a key in a file such as qt.conf or pyvenv.cfg. The section is empty where there are
// none.
std::optional<std::string> ini_value(std::string_view content, std::string_view section,
                                     std::string_view key);

// driver_manifest.cpp: the library that an EGL or Vulkan manifest, or an OpenCL .icd file, names.
std::string library_of_manifest(std::string_view content);

// dotnet_files.cpp

enum class RollForward { disable, patch, minor, major };

struct FrameworkReference {
  std::string name;
  Version version;
  RollForward roll_forward = RollForward::minor;
};

// NAME.runtimeconfig.json
struct RuntimeConfig {
  std::vector<FrameworkReference> frameworks;  // none for a self-contained application
  bool invariant_globalization = false;
  bool has_probing_paths = false;
};

struct DotnetAsset {
  std::string path;  // from the application's folder
  std::string package;
  bool is_native = false;
};

std::optional<RuntimeConfig> read_runtime_config(std::string_view content);
std::optional<RollForward> roll_forward_named(std::string_view name);
// From NAME.deps.json, for a machine that answers to these runtime identifiers, the best first.
std::optional<std::vector<DotnetAsset>> read_dotnet_assets(std::string_view content,
                                                           const std::vector<std::string>& rids);

// package_records.cpp

struct PackageRecord {
  std::vector<std::string> files;
  std::vector<std::string> depends;  // names alone
};

// conda-meta/NAME-VERSION-BUILD.json
PackageRecord read_conda_record(std::string_view content);
// The paths of a dist-info's RECORD, and what its METADATA requires without any extra.
std::vector<std::string> read_wheel_record(std::string_view content);
std::vector<std::string> read_wheel_requirements(std::string_view metadata);

struct DebianPackage {
  std::string name;
  std::string version;
  std::vector<std::vector<std::string>> depends;  // each with its alternatives
  std::vector<std::string> provides;
};

// The installed packages of /var/lib/dpkg/status.
std::vector<DebianPackage> read_dpkg_status(std::string_view content);

}  // namespace depscan
