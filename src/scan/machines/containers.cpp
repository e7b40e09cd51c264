#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "files/archive_files.hpp"
#include "platforms/platforms.hpp"
#include "scan/machines/machines.hpp"
#include "scan/scanner.hpp"

namespace depscan {
namespace {

// As Docker, which takes the image for the machine that it runs on.
#if defined(__aarch64__)
constexpr Architecture own_architecture{Cpu::arm64, 64};
#else
constexpr Architecture own_architecture{Cpu::x86_64, 64};
#endif

std::vector<std::string> names_of(const std::vector<ContainerImage>& images) {
  std::vector<std::string> names;
  for (const ContainerImage& image : images) add_once(names, image.name());
  return names;
}

Outcomes scan_image(const Context& context, const ImageFile& file, const ContainerImage& image,
                    const FileSystem& beside) {
  std::vector<std::string> words = image.config.entry_point;
  append(words, image.config.command);
  if (!context.request().command.empty()) words = {context.request().command};
  if (words.empty() || words.front().empty())
    throw ReadError(DefectKind::other_kind,
                    "is an image without ENTRYPOINT or CMD; name a program or folder in it with --command");

  Request request = context.request();
  request.root = file.path;
  request.command = words.front();
  request.targets.clear();
  request.progress = nullptr;
  request.error_log.reset();
  Machine machine = machine_of_image(file, image, request, beside);
  machine.processor = context.machine().processor;
  machine.linux_kernel = context.machine().linux_kernel;
  const Context inside(request, Context::Given{std::move(machine)});
  Outcomes outcomes = scan_command_line(inside, file.path, std::move(words));
  const MachineReport described = describe_machine(inside, outcomes.scanned);
  // The rest of each points into files that are about to go.
  for (Scanned& scanned : outcomes.scanned)
    scanned = {.report = std::move(scanned.report), .path = std::move(scanned.path), .machine = described};
  return outcomes;
}

}  // namespace

std::vector<ContainerImage> chosen_images(const ImageFile& file, const Request& request,
                                          const std::string& wanted_platform) {
  const std::vector<ContainerImage> all = container_images_in(file.files, file.folder);
  std::vector<ContainerImage> images = all;
  std::erase_if(images, [&](const ContainerImage& image) {
    return (!file.tag.empty() && !image.has_tag(file.tag)) ||
           (!request.platform.empty() && !image.is_for(request.platform));
  });
  if (images.empty())
    throw ReadError(DefectKind::absent,
                    text::format("has no such image, only {}", text::list(names_of(all), 6)));
  for (const std::string& platform :
       {wanted_platform, container_platform_of(own_architecture), std::string("linux")}) {
    const ContainerImage* first =
        first_where(images, [&](const ContainerImage& image) { return image.is_for(platform); });
    if (!first) continue;
    std::erase_if(images, [chosen = first->config.platform](const ContainerImage& image) {
      return image.config.platform != chosen;
    });
    break;
  }
  return images;
}

Machine machine_of_image(const ImageFile& file, const ContainerImage& image, const Request& request,
                         const FileSystem& beside) {
  const auto mounted = std::make_shared<const ArchiveFiles>(
      beside, file.path, Bytes(), members_of_image(file.files, image, request.reader, request.jobs),
      MountKind::machine);
  Machine machine = *platform_for(OperatingSystem::gnu_linux).machine_in(*mounted, mounted->folder());
  machine.owner = mounted;
  machine.is_container = true;
  machine.environment = image.config.environment;
  machine.working_folder =
      paths::join(mounted->folder(), text::trim(paths::shorten("/" + image.config.working_folder), "/"));
  machine.assumption = text::format("it runs in a container of {}, with nothing mounted", image.name());
  return machine;
}

Outcomes scan_images(const Context& context, const ImageFile& file, const FileSystem& beside) {
  if (context.machine().profile)
    throw ReadError(DefectKind::other_kind,
                    "is a container image, which is a machine of its own; leave out --on");
  const std::vector<ContainerImage> images = chosen_images(file, context.request(), "");
  const std::string path = beside.native_path(file.path);
  Outcomes outcomes;
  for (const ContainerImage& image : images) {
    try {
      outcomes.add(scan_image(context, file, image, beside));
    } catch (const ReadError& error) {
      if (images.size() == 1) throw;
      outcomes.errors.push_back({image.tags.empty() ? path : path + ":" + image.tags.front(), error.what()});
    }
  }
  if (!context.request().platform.empty()) return outcomes;
  for (const ContainerImage& image : container_images_in(file.files, file.folder))
    if (image.config.platform != images.front().config.platform &&
        (file.tag.empty() || image.has_tag(file.tag)))
      outcomes.skipped.push_back({path, text::format("also has an image for {0}, which --platform {0} checks",
                                                     image.config.platform)});
  return outcomes;
}

}  // namespace depscan
