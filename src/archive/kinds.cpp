#include "archive/open.hpp"
#include "archive/packed/formats.hpp"
#include "archive/rpm.hpp"
#include "archive/zip.hpp"
#include "binary/sniff.hpp"
#include "knowledge/file_names.hpp"

namespace depscan {
namespace {

struct NamedKind {
  ArchiveKind kind;
  std::string_view patterns;
};

constexpr auto named_kinds = std::to_array<NamedKind>({
    {ArchiveKind::zip, "*.whl *.zip *.jar *.nupkg *.pyz"},
    {ArchiveKind::tar,
     "*.tar *.tar.gz *.tgz *.tar.bz2 *.tbz2 *.tbz *.tar.xz *.txz *.tar.zst *.tar.zstd *.tzst"},
    {ArchiveKind::seven_zip, "*.7z"},
    {ArchiveKind::deb, "*.deb"},
    {ArchiveKind::rpm, "*.rpm"},
    {ArchiveKind::conda, "*.conda"},
    {ArchiveKind::squashfs, "*.squashfs *.appimage"},
});

// The first part of an archive that was split.
constexpr std::string_view volume_names = "*.7z.# *.zip.# *.z01 *.tar.# *.tar.*.# *.tar*.part* *.tar*.aa";

std::optional<ArchiveKind> kind_by_name(std::string_view name) {
  for (const NamedKind& row : named_kinds)
    if (knowledge::is_named(row.patterns, name)) return row.kind;
  return std::nullopt;
}

std::optional<ArchiveKind> kind_by_magic(std::string_view start) {
  if (starts_like_zip(start)) return ArchiveKind::zip;
  if (start.starts_with("!<arch>\ndebian-binary")) return ArchiveKind::deb;
  if (start.starts_with(rpm_magic)) return ArchiveKind::rpm;
  if (start.starts_with("7z\xBC\xAF\x27\x1C")) return ArchiveKind::seven_zip;
  if (starts_like_tar(start)) return ArchiveKind::tar;
  return start.starts_with(squashfs_magic) ? std::optional(ArchiveKind::squashfs) : std::nullopt;
}

// Nothing if its start does not decompress.
std::optional<bool> decompresses_to_tar(const Bytes& file) {
  return or_empty(
      [&] { return std::optional(starts_like_tar(decompressed_start(file, archive_telling_size))); });
}

}  // namespace

bool is_named_as_archive(std::string_view name) {
  return kind_by_name(name).has_value();
}

bool starts_like_archive(std::string_view start) {
  return kind_by_magic(start).has_value();
}

bool is_binary_or_archive(std::string_view start) {
  // Text may start with "MZ" or "BZh" too.
  return (starts_like_binary(start) || starts_like_archive(start) ||
          stream_compression_of(start) != StreamCompression::none) &&
         !starts_like_text(start.substr(0, archive_telling_size));
}

std::size_t compressed_head_size(std::string_view name, std::string_view start) {
  const StreamCompression compression = stream_compression_of(start);
  // A system has thousands of compressed kernel modules.
  if (compression == StreamCompression::none || knowledge::is_named("*.ko.*", name)) return 0;
  // Only gzip gives its first bytes before a whole block has come.
  if (compression == StreamCompression::gzip) return 4 << 10;
  return compression == StreamCompression::bzip2 ? 1 << 20 : 256 << 10;
}

bool may_decompress_to_tar(std::string_view head) {
  return decompresses_to_tar({.view = ByteView(head)}).value_or(true);
}

bool may_be_compressed_tar(const FileSystem& files, const std::string& path, std::string_view start) {
  const std::size_t head = compressed_head_size(path, start);
  if (head == 0) return false;
  const Entry file = files.find(path);
  if (const std::optional<bool> seen = files.may_hold_tar(file)) return *seen;
  return may_decompress_to_tar(files.read_start(file, std::min<std::uint64_t>(file.size, head)));
}

bool is_named_as_unopened_archive(std::string_view name) {
  return knowledge::is_named("*.7z.001 *.zip.001", name) ||
         knowledge::is_named(
             "*.rar *.cab *.msi *.snap *.tar.lz *.tar.lz4 *.tar.lzma *.msp *.msu *.wim *.dmg *.iso *.flatpak",
             name);
}

// RAR, a cabinet, the xar of a macOS installer, and DwarFS.
bool starts_like_unopened_archive(std::string_view start) {
  return text::starts_with_any(start, {"Rar!\x1A\x07", {"MSCF\0\0\0\0", 8}, {"xar!\0", 5}, "DWARFS\x02"});
}

bool is_named_for_a_runtime(std::string_view name) {
  return knowledge::is_named("*.jar *.war *.nupkg", name);
}

bool is_named_as_wheel(std::string_view name) {
  return knowledge::is_named("*.whl", name);
}

bool is_app_image(std::string_view name, std::string_view start) {
  return app_image_type(start) != 0 || knowledge::is_named("*.appimage", name);
}

bool is_surely_archive(std::string_view name, const Bytes& file) {
  const std::string_view start = file.view.text().substr(0, archive_telling_size);
  if (stream_compression_of(start) != StreamCompression::none)
    return is_named_as_archive(name) || decompresses_to_tar(file) == true;
  if (starts_like_zip(start)) return is_named_as_archive(name);
  return starts_like_archive(start) || app_image_type(start) != 0;
}

std::optional<ArchiveKind> archive_kind_of(std::string_view name, const Bytes& file) {
  const std::string_view start = file.view.text().substr(0, archive_telling_size);
  const std::optional<ArchiveKind> named = kind_by_name(name);
  if (starts_like_binary(start)) {
    if (is_app_image(name, start) || payload_of_app_image(file.view)) return ArchiveKind::squashfs;
    return ends_in_zip(file.view) ? std::optional(ArchiveKind::zip) : std::nullopt;
  }
  if (knowledge::is_named(volume_names, name)) return std::nullopt;
  if (starts_like_zip(start) && named == ArchiveKind::conda) return named;
  if (const std::optional<ArchiveKind> kind = kind_by_magic(start)) return kind;
  // What does not decompress is opened as a tar, which names the damage.
  if (stream_compression_of(start) != StreamCompression::none)
    return decompresses_to_tar(file) == false ? named : ArchiveKind::tar;
  return ends_in_zip(file.view) ? ArchiveKind::zip : named;
}

}  // namespace depscan
