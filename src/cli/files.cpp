#include "cli/files.hpp"

#include <system_error>

#include "archive/open.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "fs/read_error.hpp"
#include "logs/excerpts.hpp"
#include "os/console.hpp"
#include "os/output.hpp"

namespace depscan::cli {

std::string read_text_file(std::string_view option, const std::string& path) {
  const DiskFiles disk;
  try {
    return text::decode_file(disk.read(disk.find(os::absolute_path(path))).view.text());
  } catch (const ReadError& error) {
    throw RequestError(text::format("{} {} {}", option, path, error.what()));
  }
}

std::string read_excerpts(std::string_view option, const std::string& path) {
  const DiskFiles disk;
  try {
    const Entry entry = path == "-" ? Entry() : disk.find(os::absolute_path(path));
    // This throws the usual words for a folder, or a file that is absent.
    if (path != "-" && entry.kind != EntryKind::special &&
        is_binary_or_archive(disk.read_start(entry, archive_telling_size)))
      throw ReadError(DefectKind::other_kind,
                      "is a binary or an archive, not a log; name it as a TARGET, or unpack the log in it");
    messages::Excerpts excerpts;
    os::read_stream(entry.path, [&](std::string_view piece) { excerpts.add(piece); });
    return std::move(excerpts).finish();
  } catch (const ReadError& error) {
    throw RequestError(text::format("{} {} {}", option, path, error.what()));
  } catch (const std::system_error& error) {
    throw RequestError(text::format("{} {} cannot be read: {}", option, path, error.code().message()));
  }
}

void deliver_file(const std::string& path, std::string_view content) {
  try {
    os::write_output(os::absolute_path(path), content);
  } catch (const std::system_error& error) {
    throw RequestError(text::format("cannot write {}: {}", path, error.code().message()));
  }
}

void deliver(const Invocation& invocation, std::string_view content) {
  const std::string& file = invocation.output_file;
  try {
    if (file.empty()) {
      os::write(os::Stream::output, content);
    } else {
      os::write_output(os::absolute_path(file), content);
    }
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::broken_pipe) return;
    throw RequestError(
        text::format("cannot write {}: {}", file.empty() ? "the report" : file, error.code().message()));
  }
}

}  // namespace depscan::cli
