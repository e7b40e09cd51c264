// Wheels and other zips, whether they were named or met on the way.
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "files/archive_files.hpp"
#include "files/zip.hpp"
#include "image/sniff.hpp"
#include "scan/packages.hpp"
#include "scan/wheel.hpp"

namespace depscan {
namespace {

bool is_named_as_wheel(std::string_view path) {
  return text::lower(paths::file_name(path)).ends_with(".whl");
}

// A jar or a zip of sources has thousands of members, and nearly all are spared the unpacking by their names.
bool may_be_native_code(const Member& member) {
  const std::string name = text::lower(paths::file_name(member.name));
  if (text::matches_any_pattern("*.class *.sig *.java *.py *.pyc *.js *.html *.xml *.properties *.txt *.png",
                                name))
    return false;
  if (is_named_as_binary(name) || is_named_as_archive(name) || name.ends_with(".onnx")) return true;
  try {
    const std::string start = unpack(member, telling_size);
    return starts_like_binary(start) || starts_like_mach_o(start) || starts_like_zip(start) ||
           is_lfs_pointer(start);
  } catch (const ReadError&) {
    return true;
  }
}

std::vector<Member> members_of(const ByteView& zip) {
  // Only a script may come before a zip. Other text is a failed download or an LFS pointer.
  if (!zip.text().starts_with("#!") && starts_like_text(zip.text().substr(0, telling_size)))
    binary_format(zip);  // throws, in the usual words
  return read_zip(zip);
}

bool may_hold_native_code(const FileSystem& files, const Entry& archive) {
  const Bytes bytes = files.read(archive);
  return std::ranges::any_of(members_of(bytes.view), may_be_native_code);
}

}  // namespace

Nesting Nesting::within(const std::vector<Member>& members) const {
  Nesting deeper{depth + 1, totals ? totals : std::make_shared<Totals>(), home};
  if (deeper.depth > archive_limits::nesting)
    throw_past_limit(text::format("it lies within {} other archives", depth));
  if ((deeper.totals->members += members.size()) > archive_limits::members)
    throw_past_limit(
        text::format("with the archives around it, it has more than {} members", archive_limits::members));
  for (const Member& member : members)
    if ((deeper.totals->size += member.size) > archive_limits::total_size)
      throw_past_limit(text::format("with the archives around it, it unpacks to more than {} GiB",
                                    archive_limits::total_size >> 30));
  return deeper;
}

Outcomes scan_zip(const Context& context, const FileViews& views, const Entry& zip, const Nesting& nesting,
                  bool is_optional) {
  Bytes bytes = views.plain().read(zip);
  std::vector<Member> members = members_of(bytes.view);
  const Nesting deeper = nesting.within(members);
  const bool wheel =
      is_named_as_wheel(zip.path) || std::ranges::any_of(members, [](const Member& member) {
        return member.name.ends_with(".dist-info/WHEEL") && std::ranges::count(member.name, '/') == 1;
      });
  const std::string site = wheel ? lay_out_as_installed(paths::file_name(zip.path), members) : "";
  const ArchiveFiles files(views.unconfined(), zip.path, std::move(bytes), std::move(members));
  const Package package{.kind = wheel ? PackageKind::wheel : PackageKind::zip,
                        .path = zip.path,
                        .folder = files.folder(),
                        .within = zip.path,
                        .site_packages = paths::shorten(paths::join(files.folder(), site)),
                        .promised_glibc = wheel ? glibc_of_tags(paths::file_name(zip.path)) : Version(),
                        .is_optional = is_optional};
  return scan_package(context, context.views_of(files), package, deeper);
}

Outcomes scan_inner_archive(const Context& context, const FileViews& views, const Entry& archive,
                            const Nesting& nesting) {
  const std::string path = views.plain().native_path(archive.path);
  const bool wheel = is_named_as_wheel(archive.path);
  try {
    if (!wheel && !may_hold_native_code(views.plain(), archive)) return {};
    if (wheel || text::lower(archive.path).ends_with(".zip"))
      return scan_zip(context, views, archive, nesting);
    if (is_named_for_a_runtime(archive.path))
      return scan_zip(context, views, archive, nesting, /*is_optional=*/true);
    return {.skipped = {
                {path, "may hold native code, which is judged only if the archive is named as a target"}}};
  } catch (const ReadError& error) {
    // A bad wheel is a failed build, but any other bad zip is as likely some test's data.
    if (wheel || error.kind() == DefectKind::unreadable || error.kind() == DefectKind::bad_checksum)
      return {.errors = {{path, error.what()}}};
    return {.skipped = {{path, error.what()}}};
  } catch (const std::bad_alloc&) {
    return {.errors = {{path, "needs more memory to scan than there is"}}};
  }
}

}  // namespace depscan
