// The machines that a request can ask about, other than this one.
#pragma once

#include "archives/container.hpp"
#include "scan/packages.hpp"

namespace depscan {

// given.cpp

// By --root, or by the one profile of --on; otherwise `here`. Throws RequestError.
Machine given_machine(const Request& request, const Machine& here);

// IMAGE:TAG, taken apart where the whole is no file and IMAGE is.
struct TaggedPath {
  std::string path;
  std::string tag;
};
TaggedPath without_tag(const FileSystem& files, const std::string& path);
// For what has turned out to be no image. Throws ReadError.
void require_untagged(const std::string& tag);

// containers.cpp: these throw ReadError.

// An archive or folder of images.
struct ImageFile {
  const FileSystem& files;  // that show `folder`
  std::string folder;
  std::string path;  // where a container's files are shown
  std::string tag;   // empty for any
};

// Those for the platform of --platform, or else for the wanted one, or else for the first.
std::vector<ContainerImage> chosen_images(const ImageFile& file, const Request& request,
                                          const std::string& wanted_platform);
// `beside` has the files of the targets, and `file.files` must outlive the machine.
Machine machine_of_image(const ImageFile& file, const ContainerImage& image, const Request& request,
                         const FileSystem& beside);
// Judges what each image starts, on the image itself.
Outcomes scan_images(const Context& context, const ImageFile& file, const FileSystem& beside);

// entry_point.cpp: a command with its arguments, and what it goes on to start.
Outcomes scan_command_line(const Context& context, const std::string& image, std::vector<std::string> words);

// profiles.cpp

// Throws RequestError.
const knowledge::Profile& profile_called(const std::string& name);
// Leaves out what is for another system than the profile's, and says so.
void keep_to_profile(const knowledge::Profile& profile, const Request& request, Result& result);

}  // namespace depscan
