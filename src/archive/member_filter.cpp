#include "archive/open.hpp"
#include "archive/packed/formats.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "binary/sniff.hpp"
#include "knowledge/file_names.hpp"

namespace depscan {
namespace {

static_assert(archive_telling_size >= telling_size);

// The text files that a scan reads. Reading any other costs a second pass over the stream.
constexpr std::string_view names_of_settings =
    "*.conf ld.so.* ld-musl-*.path os-release *.manifest *.config *.cfg *.icd *.pth *.runtimeconfig.json "
    "*.deps.json index.json manifest.json oci-layout control record metadata __init__.py *.onnx info.plist";
constexpr std::string_view places_of_settings =
    "*var/lib/dpkg/status *var/lib/dpkg/info/*.list *conda-meta/*.json *.d/*.json";
// Binaries whose strings a scan searches (see hint_of), so their content is kept.
constexpr std::string_view binaries_with_hints =
    "libqt?core.so* libqt?core*.dylib qtcore qt?core.dll libggml.so* *.node apisetschema.dll libcuda.so* "
    "libnvidia-ml.so*";

MemberFilter::Keep choose(const Member& member, std::string_view start) {
  using Keep = MemberFilter::Keep;
  constexpr std::uint64_t small = 64 << 10;
  constexpr std::uint64_t largest_with_hints = 16 << 20;
  const std::string name = text::lower(paths::file_name(member.name));
  const auto is_named = [&](std::string_view patterns) { return text::matches_any_pattern(patterns, name); };
  if (starts_like_binary(start))
    return member.size < largest_with_hints && is_named(binaries_with_hints) ? Keep::content
                                                                             : Keep::description;
  if (is_named_as_archive(name) || starts_like_archive(start) || member.may_hold_tar == true ||
      start.starts_with("#!") || is_named(names_of_settings) ||
      text::matches_any_pattern(places_of_settings, member.name) || text::has(member.name, "blobs/sha"))
    return Keep::content;
  if (start.starts_with('{') && name.size() >= 64) return Keep::content;  // an image's configuration
  // Starting a container reads /etc/passwd, and its scripts may read any setting.
  if (member.size < small && (member.name.starts_with("etc/") || text::has(member.name, "/etc/")))
    return Keep::content;
  // A file that should be a binary and is none, such as an LFS pointer: the report says what it is.
  const bool should_be_binary = knowledge::is_named_as_binary(name) || member.executable == true;
  if (!should_be_binary) return Keep::start;
  return member.size < small && !text::has(name, ".") ? Keep::content : Keep::description;
}

}  // namespace

MemberFilter member_filter_for(Reader reader) {
  return {choose, [reader](const Member& member, Bytes content) {
            return std::make_shared<const Description>(read_binary(member.name, std::move(content), reader));
          }};
}

}  // namespace depscan
