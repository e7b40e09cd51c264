// From a file to the members of the archive that it is, whatever its kind.
#pragma once

#include "archive/archive.hpp"
#include "archive/package_records.hpp"
#include "binary/binary_cache.hpp"

namespace depscan {

enum class ArchiveKind { zip, tar, seven_zip, deb, rpm, conda, squashfs };

// kinds.cpp

// Enough of a file for starts_like_archive, since a tar has its magic so far in.
constexpr std::size_t archive_telling_size = 264;

// Whether a file may be an archive, by its name or by its first bytes.
bool is_named_as_archive(std::string_view name);
bool starts_like_archive(std::string_view start);
// Or compressed. The strings in such a file may well read like error messages.
bool is_binary_or_archive(std::string_view start);
// How much of a compressed file shows whether it holds a tar. Zero for a file that is not worth the look.
std::size_t compressed_head_size(std::string_view name, std::string_view start);
// True too if so much of it does not decompress.
bool may_decompress_to_tar(std::string_view head);
// The last two together. Throws ReadError.
bool may_be_compressed_tar(const FileSystem& files, const std::string& path, std::string_view start);
// An .msi, .dmg or the like.
bool is_named_as_unopened_archive(std::string_view name);
bool starts_like_unopened_archive(std::string_view start);
// A jar or NuGet package, which carries builds for many systems for its runtime to pick from.
bool is_named_for_a_runtime(std::string_view name);
bool is_named_as_wheel(std::string_view name);
// By its name or its mark.
bool is_app_image(std::string_view name, std::string_view start);
// Whether the first bytes prove it an archive, or the start of one. Documents and models are zips too, and
// anything may be compressed, so those two need an archive's name as well, or a tar inside.
bool is_surely_archive(std::string_view name, const Bytes& file);

// By content, or else by name, so that a damaged x.whl is still reported as an archive. A program or script
// with a zip appended counts as one.
std::optional<ArchiveKind> archive_kind_of(std::string_view name, const Bytes& file);

// open.cpp: these throw ReadError.

struct OpenArchive {
  ArchiveKind kind{};  // a tar may turn out to be a conda package
  Bytes bytes;         // that the members point into, if they do
  std::vector<Member> members;
  std::vector<std::string> depends;  // the packages that are installed with a .deb or conda package
  DebianControl control;
  std::vector<std::string> required_libraries;  // see Rpm
  std::optional<std::uint64_t> device;          // see KeptArchives
};

OpenArchive open_archive(ArchiveKind kind, Bytes bytes, Reader reader);
// Throws for what a failed download leaves under an archive's name: nothing, zeros or text.
void refuse_failed_download(const ByteView& file);
// Without unpacking the package's files.
DebianControl control_of_deb(const FileSystem& files, const Entry& file, Reader reader);

// member_filter.cpp: which members of a compressed tar to keep in memory as they go by.
struct MemberFilter;
MemberFilter member_filter_for(Reader reader);

}  // namespace depscan
