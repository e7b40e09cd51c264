// What was named, whatever its kind.
#include "base/format.hpp"
#include "base/text.hpp"
#include "files/zip.hpp"
#include "image/onnx.hpp"
#include "image/sniff.hpp"
#include "platforms/platforms.hpp"
#include "scan/packages.hpp"

namespace depscan {
namespace {

Outcomes scan_file(const Context& context, const std::string& path) {
  const FileViews& views = context.views();
  const FileSystem& files = views.plain();
  const Entry entry = files.find(path);
  const std::string start = files.read_start(entry, telling_size);
  if (starts_like_zip(start) || (start.starts_with("#!") && is_named_as_archive(path)))
    return scan_zip(context, views, entry, {});
  if (!starts_like_binary(start) && (starts_like_onnx(start) || text::lower(path).ends_with(".onnx")))
    return scan_model(context, files, entry, "");

  const Reading& reading = context.workspace().images.read(files, entry);
  if (!reading.image) throw ReadError(reading.defect->kind, reading.defect->predicate);
  const Image& image = *reading.image;
  if (const std::optional<std::string_view> system = platform_for(image.format())->other_system_of(image))
    throw ReadError(DefectKind::other_kind,
                    text::format("is built for {}; depscan knows the Linux and Windows loaders", *system));
  if (!context.host().empty() &&
      context.workspace().images.image_at(files, context.host())->format() != image.format())
    throw ReadError(DefectKind::other_kind, "is for another operating system than the --host program");
  const Package none;
  if (std::optional<Scenario> run = context.scenario_for_assembly(views, none, path, image))
    return scan_binary(context, views, std::move(*run));
  return scan_program(context, views, context.scenario_for(views, none, path, image), {});
}

}  // namespace

Outcomes or_error(const std::string& path, const std::function<Outcomes()>& scan) {
  try {
    return scan();
  } catch (const ReadError& error) {
    return {.errors = {{os::native_path(path), error.what()}}};
  } catch (const std::bad_alloc&) {
    return {.errors = {{os::native_path(path), "needs more memory to scan than there is"}}};
  }
}

Outcomes scan_target(const Context& context, const std::string& path) {
  const Package folder{.kind = PackageKind::folder, .path = path, .folder = path, .within = path};
  Outcomes outcomes = or_error(path, [&] {
    return context.views().plain().find(path).is_folder() ? scan_package(context, context.views(), folder, {})
                                                          : scan_file(context, path);
  });
  // A mistyped path in a CI step must not pass.
  if (outcomes.scanned.empty() && outcomes.errors.empty())
    outcomes.errors.push_back(
        {os::native_path(path), outcomes.skipped.empty()
                                    ? "holds no binaries or models"
                                    : "holds no binaries or models but those that were skipped"});
  return outcomes;
}

}  // namespace depscan
