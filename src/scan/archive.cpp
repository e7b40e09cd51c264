// Archives of every kind: those named as targets, and those found in a folder or another archive.
#include "archive/archive_files.hpp"
#include "archive/unpacked_tree.hpp"
#include "archive/zip.hpp"
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "binary/sniff.hpp"
#include "fs/installed_files.hpp"
#include "knowledge/file_names.hpp"
#include "loader/platforms.hpp"
#include "machines/machines.hpp"
#include "scan/discover/companions.hpp"
#include "scan/discover/wheel_tags.hpp"
#include "scan/entry/entry.hpp"
#include "scan/packages.hpp"

namespace depscan {
namespace {

// A jar or a zip of sources has thousands of members, and nearly all are spared the unpacking by their names.
bool may_be_native_code(const Member& member) {
  const std::string name = text::lower(paths::file_name(member.name));
  if (text::matches_any_pattern("*.class *.sig *.java *.py *.pyc *.js *.html *.xml *.properties *.txt *.png",
                                name))
    return false;
  if (is_named_as_binary(name) || is_named_as_archive(name) || is_named_as_unopened_archive(name) ||
      name.ends_with(".onnx"))
    return true;
  try {
    const std::string start = unpack(member, archive_telling_size);
    if (const std::size_t head = compressed_head_size(name, start); head > 0)
      return may_decompress_to_tar(unpack(member, head));
    return starts_like_binary(start) || starts_like_archive(start) || is_lfs_pointer(start);
  } catch (const ReadError&) {
    return true;
  }
}

bool is_wheel(const std::string& path, const OpenArchive& archive) {
  return archive.kind == ArchiveKind::zip &&
         (is_named_as_wheel(path) || std::ranges::any_of(archive.members, [](const Member& member) {
            return member.name.ends_with(".dist-info/WHEEL") && std::ranges::count(member.name, '/') == 1;
          }));
}

PackageKind package_kind_of(const std::string& path, const OpenArchive& archive) {
  switch (archive.kind) {
    case ArchiveKind::tar:
    case ArchiveKind::seven_zip: return PackageKind::tar;
    case ArchiveKind::rpm: return PackageKind::rpm;
    case ArchiveKind::deb: return PackageKind::deb;
    case ArchiveKind::conda: return PackageKind::conda;
    case ArchiveKind::squashfs: return PackageKind::app_image;
    case ArchiveKind::zip: break;
  }
  return is_wheel(path, archive) ? PackageKind::wheel : PackageKind::zip;
}

// unzip and pip stop at any bad member. A binary is checked when it is read, and has a finding of its own.
void check_other_members(const std::vector<Member>& members, unsigned jobs) {
  parallel_for(members.size(), jobs, [&](std::size_t index) {
    const Member& member = members[index];
    if (!is_named_as_binary(member.name) && member.executable != true && !has_its_crc(member) &&
        !starts_like_binary(or_empty([&] { return unpack(member, telling_size); })))
      throw ReadError(
          DefectKind::bad_checksum,
          text::format("is damaged: {} does not have the checksum (CRC) that it states", member.name));
  });
}

PartialResult scan_app_image(const Context& context, const FileSystem& files, Package package,
                             const Nesting& nesting) {
  const FileViews views = context.views_of(files);
  Launchers app_run = read_app_run(context, views, package);
  package.library_folders = std::move(app_run.library_folders);
  app_run.results.add(scan_package(context, views, package, nesting));
  return std::move(app_run.results);
}

// Laid over the machine's root, so that RUNPATHs and the default folders lead to its files.
PartialResult scan_rpm(const Context& context, const FileSystem& files, Package package,
                       const Nesting& nesting) {
  package.library_folders = library_folders_of_rpm(files, package.folder);
  const System system = context.system_for(context.views(), platform_for(OperatingSystem::gnu_linux));
  const std::optional<std::string> root = system.locate(SimulatedPath("/"));
  if (!root) return scan_package(context, context.views_of(files), package, nesting);
  const InstalledFiles installed(files, *root, package.folder);
  return scan_package(context, context.views_of(installed), package, nesting);
}

// A wheel for another processor or C library was never meant for this computer. It is judged where its tag
// has it installed.
PartialResult scan_wheel(const Context& context, const FileSystem& files, const Package& package,
                         const Nesting& nesting) {
  PartialResult results = scan_package(context, context.views_of(files), package, nesting);
  const auto is_foreign = [](const Scanned& each) { return !each.report.fits_system; };
  const auto is_native = [&](const Scanned& each) { return !each.c_library.empty() && !is_foreign(each); };
  Request request = context.request();
  if (!package.promise.policy || !request.root.empty() || !request.profiles.empty() ||
      std::ranges::none_of(results.scanned, is_foreign) || std::ranges::any_of(results.scanned, is_native))
    return results;
  request.profiles = {std::string(package.promise.policy->name)};
  request.progress = nullptr;
  Machine here = context.machine();
  here.files = &files;
  const Context promised(request, given_machine(request, here));
  results = scan_package(promised, promised.views(), package, nesting);
  results.detach(std::nullopt);
  return results;
}

PartialResult scan_open_archive(const Context& context, const FileViews& views, const TaggedPath& file,
                                OpenArchive archive, const Nesting& nesting, bool is_optional) {
  const Nesting deeper = nesting.within(archive.members);
  if (archive.kind == ArchiveKind::zip && !is_optional)
    context.archives().check_once(archive,
                                  [&] { check_other_members(archive.members, context.request().jobs); });
  const std::string_view name = paths::file_name(file.path);
  Package package{.kind = package_kind_of(file.path, archive),
                  .path = file.path,
                  .within = file.path,
                  .depends = std::move(archive.depends),
                  .required_libraries = std::move(archive.required_libraries),
                  .is_optional = is_optional};
  const std::string site =
      package.kind == PackageKind::wheel ? lay_out_as_installed(name, archive.members) : "";
  if (package.kind == PackageKind::deb || package.kind == PackageKind::rpm)
    make_links_relative(archive.members);
  const ArchiveFiles files(views.unconfined(), file.path, std::move(archive.bytes),
                           std::move(archive.members), MountKind::package, archive.device);
  if (holds_container_images(files, files.folder()))
    return scan_images(context, {files, files.folder(), file.path, file.tag}, views.unconfined());
  require_untagged(file.tag);

  package.folder = files.folder();
  package.site_packages = paths::shorten(paths::join(files.folder(), site));
  if (package.kind == PackageKind::wheel) {
    package.promise = promise_of_tags(name);
    package.oldest_macos = tags_of_wheel(name).oldest_macos;
  }
  if (package.kind == PackageKind::app_image)
    return scan_app_image(context, files, std::move(package), deeper);
  if (package.kind == PackageKind::rpm) return scan_rpm(context, files, std::move(package), deeper);
  Launchers launchers;
  if (package.kind == PackageKind::tar || (package.kind == PackageKind::zip && !is_optional))
    launchers = read_launchers(context, files, package);
  package.library_folders = std::move(launchers.library_folders);
  // `npm pack` puts everything in package/.
  package.is_of_npm = package.kind == PackageKind::tar && files.list(files.folder()).size() == 1 &&
                      files.has_file(files.folder(), "package/package.json");
  if (package.is_of_npm) package.folder += "/package";
  const Installation installation(context, files,
                                  nesting.companions ? *nesting.companions : named_companions(context),
                                  package, archive.control);
  if (package.kind == PackageKind::deb)
    return scan_deb(context, installation, std::move(package), views.plain().find(file.path), deeper);
  if (package.kind == PackageKind::wheel) return scan_wheel(context, installation.files(), package, deeper);
  PartialResult results = scan_package(context, context.views_of(installation.files()), package, deeper);
  // The scripts of an archive of source code start what is yet to be built.
  if (!results.scanned.empty() && !nesting.is_data) results.add(std::move(launchers.results));
  return results;
}

// An archive or a folder of images that was met, and not named.
class InnerArchive {
 public:
  InnerArchive(const Context& context, const FileViews& views, const Entry& entry, const Package& outer,
               const Nesting& nesting)
      : context_(context), views_(views), entry_(entry), outer_(outer), nesting_(nesting) {
    nesting_.is_data = nesting.is_data || outer.is_optional ||
                       (paths::is_within(entry.path, outer.folder) &&
                        knowledge::is_test_data(paths::below(entry.path, outer.folder)));
    is_at_top_ = !nesting_.is_data && lies_at_top(entry.path, outer, nesting);
  }

  PartialResult scan(Bytes bytes) {
    const std::string& path = entry_.path;
    if (!bytes.owner) bytes = views_.plain().read(entry_);
    const std::optional<ArchiveKind> kind = archive_kind_of(path, bytes);
    if (!kind) {
      refuse_failed_download(bytes.view);
      return {};
    }
    // What appimagetool puts before the files: runtime-x86_64.
    const std::optional<ByteView> payload = payload_of_app_image(bytes.view);
    if (payload && payload->empty() && text::matches_any_pattern("*runtime*", paths::file_name(path)) &&
        !is_named_as_archive(path))
      return {};
    const bool is_program = starts_like_binary(bytes.view.text());
    is_sure_ = is_surely_archive(path, bytes);
    is_app_image_ = is_program && kind == ArchiveKind::squashfs;
    // A zip near the end of a program may only be one of its resources.
    if (is_program && kind == ArchiveKind::zip) is_at_top_ = false;

    OpenArchive archive = context_.archives().open(views_.plain(), path, *kind, std::move(bytes));
    if (kind == ArchiveKind::zip && !is_named_as_wheel(path)) {
      if (std::ranges::none_of(archive.members, may_be_native_code)) return {};
      if (!is_at_top_ && !text::lower(path).ends_with(".zip") && !is_named_for_a_runtime(path) &&
          starts_like_zip(archive.bytes.view.text()))
        return skip("may hold native code, which is judged only if the archive is named as a target");
    }
    return scan_open_archive(context_, views_, {path}, std::move(archive), nesting_,
                             is_named_for_a_runtime(path));
  }

  PartialResult scan_as_images() {
    is_sure_ = true;
    return scan_images(context_, {views_.plain(), entry_.path, entry_.path}, views_.unconfined());
  }

  // What could not be opened is an error if it is damaged, and unknown if it may be the release.
  PartialResult guarded(const std::function<PartialResult()>& open) const {
    const std::string path = views_.plain().native_path(entry_.path);
    try {
      return open();
    } catch (const ReadError& error) {
      if (is_error(error.kind())) return {.errors = {{path, error.what()}}};
      PartialResult results = skip(error.what());
      if (is_at_top_ || is_package())
        results.add(report_unopened(context_, views_.plain(), entry_, error.what(), outer_.within));
      return results;
    } catch (const std::bad_alloc& error) {
      return cut_short_by(error, path);
    }
  }

 private:
  PartialResult skip(std::string reason) const {
    return {.skipped = {{views_.plain().native_path(entry_.path), std::move(reason)}}};
  }

  bool is_package() const {
    return is_app_image_ ||
           text::matches_any_pattern("*.whl *.deb *.conda *.appimage", text::lower(entry_.path)) ||
           (!nesting_.is_data && text::lower(entry_.path).ends_with(".rpm"));
  }

  bool is_error(DefectKind defect) const {
    if (defect == DefectKind::unsupported) return false;
    if (is_package() || defect == DefectKind::unreadable || defect == DefectKind::bad_checksum) return true;
    switch (defect) {
      case DefectKind::empty:
      case DefectKind::web_page:
      case DefectKind::lfs_pointer: return !nesting_.is_data;
      case DefectKind::truncated: return is_at_top_ || !nesting_.is_data;
      case DefectKind::corrupt: return is_at_top_ || (is_sure_ && !nesting_.is_data);
      case DefectKind::text: return is_at_top_;
      default: return false;
    }
  }

  const Context& context_;
  const FileViews& views_;
  const Entry& entry_;
  const Package& outer_;
  Nesting nesting_;
  bool is_at_top_ = false;
  bool is_sure_ = false;  // that it is an archive: PyTorch's model.pth.tar is none
  bool is_app_image_ = false;
};

}  // namespace

Nesting Nesting::within(const std::vector<Member>& members) const {
  Nesting deeper{depth + 1, totals ? totals : std::make_shared<Totals>(), home, is_data};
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

PartialResult scan_archive(const Context& context, const FileViews& views, ArchiveFile file,
                           const Nesting& nesting) {
  return scan_open_archive(
      context, views, {file.entry.path, file.tag},
      context.archives().open(views.plain(), file.entry.path, file.kind, std::move(file.bytes)), nesting,
      /*is_optional=*/false);
}

PartialResult scan_inner_archive(const Context& context, const FileViews& views, const Entry& archive,
                                 const Package& outer, const Nesting& nesting, Bytes bytes) {
  InnerArchive inner(context, views, archive, outer, nesting);
  return inner.guarded([&] { return inner.scan(std::move(bytes)); });
}

PartialResult scan_inner_images(const Context& context, const FileViews& views, const Entry& folder,
                                const Package& outer, const Nesting& nesting) {
  InnerArchive inner(context, views, folder, outer, nesting);
  return inner.guarded([&] { return inner.scan_as_images(); });
}

bool lies_at_top(const std::string& path, const Package& package, const Nesting& nesting) {
  if (package.kind == PackageKind::none) return true;
  return nesting.depth <= (package.kind == PackageKind::folder ? 0 : 1) &&
         paths::parent(path) == paths::shorten(package.folder);
}

}  // namespace depscan
