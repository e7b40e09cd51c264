#include "drivers.hpp"

#include "archive/archive_files.hpp"
#include "archive/image_layers.hpp"
#include "archive/open.hpp"
#include "archive/package_records.hpp"
#include "archive/pyinstaller.hpp"
#include "archive/zip.hpp"
#include "archive/zip_writer.hpp"
#include "base/format.hpp"
#include "base/quote.hpp"
#include "base/text.hpp"
#include "binary/contents.hpp"
#include "binary/demangle.hpp"
#include "binary/dlopen_note.hpp"
#include "binary/manifest.hpp"
#include "binary/node_module.hpp"
#include "binary/onnx.hpp"
#include "loader/linux/ld_cache.hpp"
#include "loader/platforms.hpp"
#include "loader/windows/api_sets.hpp"
#include "logs/glibc_log.hpp"
#include "memory_files.hpp"
#include "report/report.hpp"
#include "runtimes/config_files.hpp"
#include "runtimes/dotnet/json_files.hpp"
#include "runtimes/python/source/lines.hpp"
#include "runtimes/python/source/parser.hpp"
#include "runtimes/scripts/dockerfile.hpp"
#include "runtimes/scripts/scripts.hpp"
#include "runtimes/shell/route.hpp"
#include "scan/run.hpp"

namespace depscan::drive {
namespace {

template <class Parse>
std::string complaint_of(Parse parse) {
  try {
    parse();
    return {};
  } catch (const ReadError& error) {
    return error.what();
  }
}

// It has the source as a module, a script and a .pth file.
class PythonMachine {
 public:
  explicit PythonMachine(std::string_view source) {
    for (const char* path :
         {"lib/python3.11/site-packages/tool/__init__.py", "lib/python3.11/site-packages/a.pth", "bin/tool"})
      files_.add_file(paths::join("/", path), std::string(source));
    files_.add_file("/bin/tool.sh", "#!/bin/sh\n" + std::string(source));
    for (const char* name : {"os", "glob", "pathlib", "ctypes/__init__", "ctypes/util", "importlib/__init__",
                             "site-packages/tool/part"})
      files_.add_file(text::format("/lib/python3.11/{}.py", name), "");
    static const std::string program = content_of(SAMPLES "/elf/program");
    for (const char* path : {"/bin/python3.11", "/bin/sh", "/lib/python3.11/site-packages/tool/native.so"})
      files_.add_file(path, program);
  }

  Machine machine() const { return files_.machine(); }

 private:
  MemoryFiles files_;
};

Observation failed_run_that_logged(std::string_view bytes) {
  Observation observation{
      .command = "/bin/python3.11", .failed = true, .error_output = messages::read_log(bytes)};
  GlibcLog log(observation, {.program = "/bin/python3.11", .working_folder = "/"});
  log.add(bytes);
  log.finish(GlibcLog::End::own);
  observation.weigh();
  return observation;
}

// Marked as unpacked, the image reads every lazy table at once.
std::string binary(std::string_view bytes) {
  return complaint_of([&] {
    const std::unique_ptr<const Binary> binary =
        parse_binary({.view = ByteView(bytes), .owner = std::make_shared<int>()}, Reader::mapped);
    for (const std::string_view name : exported_names(*binary)) {
      exports_name(*binary, name);
      demangle(name);
    }
    exports_name(*binary, "absent");
    managed_facts(*binary);
    node_module_version(*binary, MemoryFiles(), {});
    satisfies_import(*binary, "#9", "");
    if (const auto* elf = std::get_if<ElfBinary>(&binary->own)) declared_loads(*elf);
    parse_binary({.view = ByteView(bytes), .unpacked = true}, Reader::mapped);
  });
}

void read_members(std::vector<Member> members) {
  for (const Member& member : members)
    if (member.kind == MemberKind::file || member.link.empty()) unpack(member, 1 << 20);
  const MemoryFiles nothing;
  const ArchiveFiles files(nothing, "/archive", {}, std::move(members));
  for (const std::string& path : files.expand(files.folder(), "*/*")) files.find(path);
}

std::vector<std::pair<std::string, std::string_view>> files_in(std::string_view bytes) {
  constexpr std::string_view separator = "\n--file--\n";
  std::vector<std::pair<std::string, std::string_view>> files;
  while (!bytes.empty()) {
    const std::string_view file = bytes.substr(0, bytes.find(separator));
    const std::string_view name = file.substr(0, std::min<std::size_t>(file.find('\n'), 100));
    files.emplace_back(name, file.substr(std::min(file.size(), name.size() + 1)));
    bytes.remove_prefix(std::min(bytes.size(), file.size() + separator.size()));
  }
  return files;
}

std::string report_in_every_format(const Result& result) {
  for (const auto format : {report::tree, report::list, report::json, report::sarif, report::github,
                            report::dot, report::html, report::packages})
    format(result, {.all = result.targets.size() % 2 == 0});
  report::why_text(result, "*", {});
  return result.errors.empty() ? "" : result.errors.front().reason;
}

}  // namespace

std::string elf(std::string_view bytes) {
  return binary(bytes);
}

std::string pe(std::string_view bytes) {
  return binary(bytes);
}

std::string macho(std::string_view bytes) {
  return binary(bytes);
}

std::string ld_cache(std::string_view bytes) {
  const LdCache cache{ByteView(bytes)};
  return cache.find("liba.so.1").empty() || cache.find("libb10.so.2").empty() ? "lacks an entry" : "";
}

std::string api_sets(std::string_view bytes) {
  return complaint_of(
      [&] { ApiSetSchema(api_set_lines(ByteView(bytes))).host_of("api-ms-a-l1-1-0.dll", "a.dll"); });
}

std::string manifest(std::string_view bytes) {
  return complaint_of([&] { read_manifest(bytes); });
}

std::string zip(std::string_view bytes) {
  return complaint_of([&] { read_members(read_zip(ByteView(bytes))); });
}

std::string pyinstaller(std::string_view bytes) {
  return complaint_of([&] {
    if (auto archive = read_pyinstaller_archive(ByteView(bytes))) read_members(std::move(archive->members));
  });
}

std::string onnx(std::string_view bytes) {
  return complaint_of([&] { read_onnx_external_data(ByteView(bytes)); });
}

// Each requirement is tried on the first line as a version.
std::size_t count_admitted(std::string_view bytes) {
  const std::string_view version = bytes.substr(0, std::min<std::size_t>(bytes.find('\n'), 40));
  std::size_t count = 0;
  for (const Requirement& each : read_conda_record(bytes).requirements)
    count += static_cast<std::size_t>(conda_admits(each, version, version)) + conda_argument(each).size();
  for (const Requirement& each : read_wheel_requirements(bytes, {{"python_version", "3.11"}}))
    count += 1 + static_cast<std::size_t>(python_admits(each.versions, version));
  return count;
}

std::string records(std::string_view bytes) {
  const bool any =
      ini_value(bytes, "Paths", "Prefix").has_value() + !library_of_manifest(bytes).empty() +
          read_runtime_config(bytes).has_value() + read_dotnet_assets(bytes, {"linux-x64"}).has_value() +
          read_conda_files(bytes).size() + count_admitted(bytes) + read_wheel_record(bytes).size() +
          read_dpkg_status(bytes).size() + read_debian_control(bytes, bytes, bytes).depends.size() +
          read_npm_name(bytes).size() + read_npm_programs(bytes).size() + read_npm_options(bytes).size() +
          read_appended_entry_point(bytes).has_value() >
      0;
  return any ? "" : "says nothing";
}

std::string scan(std::string_view bytes) {
  MemoryFiles files;
  files.add_folder("/scanned");
  for (const auto& [name, content] : files_in(bytes))
    files.add_file("/scanned" + paths::shorten("/x/../" + name), std::string(content));
  const Request request{.targets = {"/scanned"}, .root = "/scanned", .ignore = {"*a*"}, .jobs = 1};
  return report_in_every_format(Run(request, files.machine()).result());
}

std::string archive(std::string_view bytes) {
  MemoryFiles files;
  files.add_file("/archive.conda", std::string(bytes));
  return complaint_of([&] {
    const Entry entry = files.find("/archive.conda");
    const ArchiveKind kind = archive_kind_of(starts_like_zip(bytes) ? entry.path : "a.tar", files.read(entry))
                                 .value_or(ArchiveKind::tar);
    OpenArchive opened = open_archive(kind, files.read(entry), Reader::mapped);
    const std::vector<Member> members = opened.members;
    const ArchiveFiles mounted(files, entry.path, std::move(opened.bytes), std::move(opened.members));
    if (holds_container_images(mounted, mounted.folder()))
      read_members(members_of_image(mounted, container_images_in(mounted, mounted.folder()).front(),
                                    Reader::mapped, 1));
    read_members(members);
  });
}

std::string snapshot(std::string_view bytes) {
  std::vector<DeflatedFile> members;
  for (const auto& [name, content] : files_in(bytes)) members.push_back(DeflatedFile::of(name, content));
  MemoryFiles files;
  files.add_file("/snapshot.zip", write_zip(members));
  try {
    Request request{.targets = {"/snapshot.zip"}, .jobs = 1};
    report_in_every_format(Run(request, files.machine()).result());
    request.environment = {{"A", "1"}};
    return report_in_every_format(Run(request, files.machine()).result());
  } catch (const RequestError& error) {
    return error.what();
  }
}

std::string python(std::string_view bytes) {
  const PythonMachine python(bytes);
  Request request{.jobs = 1, .imports = {"tool"}};
  std::string complaint;
  for (const char* command : {"/bin/python3.11", "/bin/tool", "/bin/tool.sh"}) {
    request.command = command;
    const Result result = Run(request, python.machine()).result();
    if (complaint.empty() && !result.errors.empty()) complaint = result.errors.front().reason;
  }
  return complaint;
}

std::string shell(std::string_view bytes) {
  MemoryFiles files;
  for (const char* path : {"/app/AppRun", "/app/a.bat", "/etc/passwd"})
    files.add_file(path, std::string(bytes));
  const BinaryCache binaries(Reader::mapped);
  const Workspace workspace(binaries, 1);
  const depscan::shell::Site site({&platform_for(OperatingSystem::gnu_linux), &workspace, files.machine()},
                                  "/app");
  const std::string folder = site.spell("/app");
  return complaint_of([&] {
    depscan::shell::follow(site, {.words = {"bash", "AppRun", "-a"}, .folder = folder},
                           depscan::shell::Starter::shell, "0");
    depscan::shell::follow(site, {.words = {"./a.bat"}, .folder = folder}, depscan::shell::Starter::shell);
  });
}

std::string logs(std::string_view bytes) {
  const Observation observation = failed_run_that_logged(bytes);
  const PythonMachine python("import gone");
  report::json(Run({.jobs = 1, .observation = &observation}, python.machine()).result(), {});
  report::explanation(bytes);
  return observation.error_output.complaints.empty() ? "says nothing" : "";
}

std::string texts(std::string_view bytes) {
  failed_run_that_logged(bytes);
  read_shebang(bytes);
  read_dockerfile(bytes);
  for (const std::string_view word : text::words(bytes)) demangle("?" + std::string(word));
  for (const auto quoted : {quote::posix, quote::posix_in_ascii, quote::powershell, quote::windows})
    quoted(bytes);
  const depscan::python::Source source(depscan::python::decoded(std::string(bytes)).value_or(""));
  const depscan::python::Block lines = source.lines();
  for (const depscan::python::Line& line : lines) {
    depscan::python::parse_statement(line);
    depscan::python::parameters_of(line.text);
  }
  return lines.empty() ? "says nothing" : "";
}

}  // namespace depscan::drive
