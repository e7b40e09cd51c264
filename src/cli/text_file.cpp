#include "cli/text_file.hpp"

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "depscan/scan.hpp"
#include "files/disk_files.hpp"
#include "files/read_error.hpp"

namespace depscan::cli {

std::string read_text_file(std::string_view option, const std::string& path) {
  const DiskFiles disk;
  try {
    return text::decode_file(disk.read(disk.find(os::absolute_path(path))).view.text());
  } catch (const ReadError& error) {
    throw RequestError(text::format("{} {} {}", option, path, error.what()));
  }
}

}  // namespace depscan::cli
