#include "cli/output_guard.hpp"

#include <algorithm>
#include <system_error>

#include "archive/image_layers.hpp"
#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "binary/sniff.hpp"
#include "fs/disk_files.hpp"
#include "fs/read_error.hpp"
#include "knowledge/file_names.hpp"
#include "machines/snapshot/snapshot.hpp"
#include "os/output.hpp"

namespace depscan::cli {
namespace {

// The folder that a file would be written to, and those above it.
std::vector<std::string> folders_around(const std::string& path) {
  const std::string folder = os::folder_written_to(path);
  if (folder.empty()) return {};
  std::vector<std::string> folders{folder};
  append(folders, paths::ancestors(folder));
  return folders;
}

bool is_same_file(const std::string& one, const std::string& other) {
  const FileStatus first = os::status(os::absolute_path(one));
  return (first.kind == EntryKind::file || first.kind == EntryKind::folder) &&
         first.id == os::status(os::absolute_path(other)).id;
}

bool lies_below(const std::string& path, const std::string& top) {
  return std::ranges::any_of(folders_around(path),
                             [&](const std::string& folder) { return is_same_file(folder, top); });
}

// Each word, and each part of one: --input=data.csv, or the line that is given to sh -c.
std::vector<std::string> files_named_by_command(const Invocation& invocation) {
  const std::string& given = invocation.request.working_folder;
  const std::string folder = os::absolute_path(given.empty() ? "." : given);
  std::vector<std::string> files;
  for (const std::string& word : invocation.traced_command) {
    std::vector<std::string_view> parts = text::words(word, " \t\n=;&|<>()@\"'");
    parts.emplace_back(word);
    for (const std::string_view part : parts) append(files, {std::string(part), paths::join(folder, part)});
  }
  return files;
}

// Of any format. A list of files or packages has one word on each line.
bool is_a_report(const std::string& path) {
  const std::string content = text::decode_file(os::read_start(path, 16 << 20));
  return text::starts_with_any(content, {"::", "digraph"}) ||
         text::matches_any_pattern(R"({*"schema_version"* {*sarif* <!*depscan*)", content.substr(0, 400)) ||
         text::matches_any_pattern(
             "*will?load* *will?not?load* *will?fail* *could?not?be?judged* *how?they?load* "
             "*loading?differs*",
             content.substr(content.size() - std::min<std::size_t>(content.size(), 400))) ||
         content.find_first_of(" \t=:[#") == std::string::npos;
}

}  // namespace

OutputGuard::OutputGuard(const Invocation& invocation) : invocation_(invocation) {
  const auto add = [&](Kind kind, const std::string& typed) {
    if (typed.empty()) return;
    const std::string path = os::absolute_path(typed);
    outputs_.push_back({kind, typed, path, os::status(path)});
  };
  add(Kind::snapshot, invocation.snapshot_file);
  add(Kind::report, invocation.output_file);
  check_all();
}

std::vector<std::string> OutputGuard::paths() const {
  std::vector<std::string> all(outputs_.size());
  std::ranges::transform(outputs_, all.begin(), &Output::path);
  return all;
}

void OutputGuard::refuse(const Output& output, std::string_view why) {
  throw RequestError(
      text::format("{} {} {}", output.kind == Kind::report ? "-o" : "--snapshot", output.typed, why));
}

void OutputGuard::check_all() const {
  for (const Output& output : outputs_) {
    check_place(output);
    if (!os::replaces_a_file(output.path)) continue;
    check_names(output);
    check_content(output);
  }
}

void OutputGuard::check_place(const Output& output) const {
  if (output.kind == Kind::report) {
    // A config file comes with a repository, so it may be a stranger's. A new file can harm too:
    // ~/.bash_login.
    const std::string& fence = invocation_.output_fence;
    const bool is_stream =
        text::matches_any_pattern("/dev/null /dev/stdout /dev/stderr //./nul", text::lower(output.path));
    if (!fence.empty() && text::has(os::folder_written_to(output.path) + "/", "/.git/"))
      refuse(output, "is in a .git folder, where a config file may not have it written");
    if (!fence.empty() && !is_stream && !folders_around(output.path).empty() &&
        !lies_below(output.path, fence))
      throw RequestError(text::format(
          "--config {}: its output {} leads outside its folder; to write there, give -o on the command line",
          invocation_.config_file, os::native_path(output.path)));
    return;
  }
  if (output.typed == "-") refuse(output, "names no file");
  if (os::status(output.path).kind == EntryKind::folder) refuse(output, "is a folder");
  const Output& last = outputs_.back();
  const DiskFiles disk;
  if (last.kind == Kind::report && disk.real_path(output.path) == disk.real_path(last.path))
    refuse(output, "is also the -o file");
}

void OutputGuard::check_names(const Output& output) const {
  const auto is_it = [&](const std::string& input) { return is_same_file(input, output.path); };
  if (std::ranges::any_of(invocation_.request.targets, is_it)) refuse(output, "would overwrite a target");
  for (const auto& [option, input] : invocation_.input_files)
    if (is_it(input)) refuse(output, text::format("would overwrite the --{} file", option));
  if ((invocation_.traces || invocation_.error_file == "-") && is_it("/dev/stdin"))
    refuse(output, "would overwrite the file that is standard input");
  if (std::ranges::any_of(files_named_by_command(invocation_), is_it))
    refuse(output, "would overwrite a file that the traced command names");
}

// A snapshot replaces only a snapshot, or an empty file such as mktemp makes. Every report is text, and a
// static library only begins as text.
void OutputGuard::check_content(const Output& output) {
  if (os::is_read_only(output.path)) refuse(output, "would overwrite a read-only file");
  const DiskFiles disk;
  const Entry entry = disk.find(output.path);
  try {
    const std::string start = disk.read_start(entry, 1024);
    if (output.kind == Kind::snapshot) {
      if (!start.empty() && !snapshot::is_snapshot(disk.read(entry).view))
        refuse(output, "would overwrite a file that is no snapshot");
    } else if (!starts_like_text(start) || start.starts_with("!<arch>\n")) {
      refuse(output, "would overwrite a binary, or another file that is not text");
    } else if (start.starts_with("#!") || knowledge::is_named(knowledge::script_names, output.path)) {
      refuse(output, "would overwrite a script or source file");
    }
  } catch (const ReadError&) {
    refuse(output, "would overwrite a file that cannot be read");
  }
}

void OutputGuard::check(const Observation& observation) const {
  check_all();
  for (const Output& output : outputs_) {
    const FileStatus now = os::status(output.path);
    const bool has_changed = now.id != output.before.id || now.size != output.before.size;
    if (os::replaces_a_file(output.path) &&
        (has_changed || contains(observation.opened_outputs, output.path)))
      refuse(output, "would overwrite a file that the traced command has used");
  }
}

// An earlier snapshot in a scanned folder is read as any zip is.
void OutputGuard::check(const Scan& scan) const {
  for (const Output& output : outputs_)
    if (os::replaces_a_file(output.path) && (output.kind == Kind::report || output.before.size == 0) &&
        scan.has_read(output.path))
      refuse(output, "would overwrite a file that the scan has read");
}

// Empty if the file is part of no image, root or stranger's folder. All files lie below a root of "/".
std::string_view OutputGuard::owner_of(const Output& output) const {
  if (!invocation_.output_fence.empty() && !is_a_report(output.path))
    return "the folder whose config file names it as output";
  const std::string& root = invocation_.request.root;
  if (!root.empty() && !is_same_file(root, "/") && lies_below(output.path, root)) return "the --root folder";
  const DiskFiles disk;
  const auto is_image = [&](const std::string& folder) {
    try {
      return holds_container_images(disk, folder);
    } catch (const ReadError&) {
      return false;
    }
  };
  return std::ranges::any_of(folders_around(output.path), is_image) ? "a container image" : "";
}

// Two reports of one format and one target begin alike: with the schema, or with the target's name.
void OutputGuard::check_report(std::string_view report) const {
  constexpr std::size_t compared = 20;
  for (const Output& output : outputs_) {
    if (output.kind != Kind::report || !os::replaces_a_file(output.path)) continue;
    const std::string start = os::read_start(output.path, compared);
    if (start.empty() || start == report.substr(0, compared)) continue;
    if (const std::string_view owner = owner_of(output); !owner.empty())
      refuse(output, text::format("would overwrite a file of {}", owner));
  }
}

}  // namespace depscan::cli
