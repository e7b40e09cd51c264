#include <csignal>
#include <cstdlib>
#include <system_error>

#include "archive/packed/formats.hpp"
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "base/paths.hpp"
#include "base/shortage.hpp"
#include "cli/bundle/new_folder.hpp"
#include "cli/bundle/patchelf.hpp"
#include "cli/bundle/writer.hpp"
#include "cli/files.hpp"
#include "cli/options.hpp"
#include "cli/output_guard.hpp"
#include "cli/own_window.hpp"
#include "cli/progress_line.hpp"
#include "cli/run/run.hpp"
#include "machines/machines.hpp"
#include "os/tuning.hpp"
#include "report/bundle.hpp"
#include "report/diff.hpp"
#include "report/words.hpp"
#include "scan/context.hpp"
#include "scan/inspect/inspection.hpp"

namespace depscan::cli {
namespace {

void complain(std::string_view message) {
  try {
    os::write(os::Stream::error, "depscan: " + report::inert(message) + "\n");
  } catch (const std::system_error&) {
    return;  // there is nowhere left to say it
  }
}

ReportOptions report_options(const Invocation& invocation) {
  const char* no_color = std::getenv("NO_COLOR");
  const bool terminal = invocation.output_file.empty() && os::is_terminal(os::Stream::output);
  return {
      .all = invocation.all,
      .quiet = invocation.quiet,
      .without_system = invocation.without_system,
      .color = invocation.color == ColorMode::always ||
               (invocation.color == ColorMode::automatic && terminal && (!no_color || *no_color == '\0')),
      .unicode = os::output_encoding() == os::Encoding::utf8,
      .only_ascii = invocation.format == ReportFormat::tree && os::output_encoding() == os::Encoding::other,
      .working_folder = os::absolute_path(".")};
}

std::vector<KnownFinding> load_baseline(const std::string& path) {
  const std::string content = read_text_file("--baseline", path);
  try {
    return read_baseline(content);
  } catch (const RequestError& error) {
    throw RequestError(text::format("--baseline {} {}", path, error.what()));
  }
}

std::string report_for(const Invocation& invocation, const Result& result) {
  const ReportOptions options = report_options(invocation);
  if (invocation.command != Command::why) return render(result, invocation.format, options);
  return invocation.format == ReportFormat::json ? report::why_json(result, invocation.subject)
                                                 : report::why_text(result, invocation.subject, options);
}

// The scan's mappings and graphs are left for the system to reclaim, which is much quicker than undoing each.
[[noreturn]] void scan_and_exit(Invocation& invocation, const OutputGuard& guard) {
  Request& request = invocation.request;
  if (invocation.format == ReportFormat::packages && request.profiles.size() > 1)
    throw RequestError("--format packages is for one system; give --on once");
  if (!invocation.baseline_file.empty()) request.baseline = load_baseline(invocation.baseline_file);
  ProgressLine progress("scanning", "steps");
  if (!invocation.quiet && os::is_terminal(os::Stream::error))
    request.progress = [&](std::size_t done, std::size_t total) { progress.update(done, total); };

  const std::string log =
      invocation.error_file.empty() ? "" : read_excerpts("--from-error", invocation.error_file);
  if (!invocation.error_file.empty())
    request.error_log = {invocation.error_file == "-" ? "" : invocation.error_file, log};
  std::optional<Observation> observation;
  if (invocation.traces) {
    // The scan must see the files as the command left them.
    const DiskFiles before;
    observation = trace(Context(request, this_machine(before)), invocation.traced_command, guard.paths());
    guard.check(*observation);
    request.observation = &*observation;
  }

  request.trusts_packages = invocation.format == ReportFormat::packages;
  request.for_bill = invocation.format == ReportFormat::cyclonedx;
  request.for_snapshot = !invocation.snapshot_file.empty() ||
                         (invocation.leaves_files && !is_a_snapshot(request.targets.front()));
  request.keep_details = request.for_snapshot || invocation.all || invocation.command == Command::why ||
                         invocation.format == ReportFormat::html;
  Scan scan(request);
  Result& result = scan.result();
  if (result.arguments.empty()) result.arguments = invocation.question;  // a snapshot brings its own
  progress.clear();
  const std::string content = report_for(invocation, result);
  guard.check(scan);
  guard.check_report(content);
  if (!invocation.snapshot_file.empty()) deliver_file(invocation.snapshot_file, scan.snapshot());
  deliver(invocation, content);
  // The answer to `why` has as little room for findings as a graph has.
  for (const std::string& line :
       remarks(result, invocation.command == Command::why ? ReportFormat::dot : invocation.format,
               report_options(invocation)))
    complain(line);
  if (invocation.leaves_files)
    deliver(invocation, leave_files(request.targets.front(),
                                    render(result, ReportFormat::html, report_options(invocation)),
                                    request.for_snapshot ? scan.snapshot() : ""));
  std::exit(static_cast<int>(result.exit_code));
}

[[noreturn]] void compare_and_exit(const Invocation& invocation, const OutputGuard& guard) {
  const Request& request = invocation.request;
  std::array<std::optional<Scan>, 2> scans;
  parallel_for(scans.size(), request.jobs,
               [&](std::size_t side) { scans.at(side).emplace(request_for_side(request, side)); });
  Sides sides{};
  for (std::size_t side = 0; side < scans.size(); ++side) {
    Scan& scan = scans.at(side).value();
    guard.check(scan);
    sides.at(side) = &scan.result();
    // A side that was not read whole would seem to have lost files.
    if (!scan.result().errors.empty())
      throw RequestError(
          text::format("in {}, {}", side_names.at(side), report::sentence_of(scan.result().errors.front())));
  }
  const std::vector<Difference> differences = compare(sides, comparison_for(request));
  const std::string content = report::differences(differences, request.targets, shared_error_of(sides),
                                                  invocation.format, report_options(invocation));
  guard.check_report(content);
  deliver(invocation, content);
  std::exit(static_cast<int>(differences.empty() ? ExitCode::passed : ExitCode::findings));
}

bool may_be_written(const Result& result) {
  return result.exit_code == ExitCode::passed || result.exit_code == ExitCode::undecided;
}

ExitCode make_bundle(Invocation& invocation) {
  Request& request = invocation.request;
  const std::string& typed = invocation.bundle_folder;
  if (!invocation.baseline_file.empty()) request.baseline = load_baseline(invocation.baseline_file);
  if (!invocation.is_dry_run) NewFolder::check(typed);
  const std::string path(
      paths::parent(paths::without_single_dots(paths::join(os::absolute_path(typed), "x"))));
  const bundle::Bundler bundler(request, path);
  Result result = bundler.judge_plan();
  std::optional<NewFolder> folder;
  if (may_be_written(result) && !invocation.is_dry_run) {
    const std::string patchelf = find_patchelf(bundler.plan());
    ProgressLine progress("copying", "files");
    if (!invocation.quiet && os::is_terminal(os::Stream::error))
      request.progress = [&](std::size_t done, std::size_t total) { progress.update(done, total); };
    try {
      write_bundle(bundler, patchelf, folder.emplace(path).draft(), request);
      folder->move_into_place();
    } catch (const std::exception& error) {
      progress.clear();
      throw_if_interrupted();
      const auto* of_system = dynamic_cast<const std::system_error*>(&error);
      throw RequestError(
          text::format("cannot write {}: {}", typed, of_system ? of_system->code().message() : error.what()));
    }
    progress.clear();
    result = bundler.judge_folder();
    throw_if_interrupted();
  }
  const bool is_written = folder && may_be_written(result);
  const ReportOptions options = report_options(invocation);
  deliver(invocation, report::bundle_report({bundler.plan(), bundler.files(), result, typed, is_written},
                                            invocation.format, options));
  if (is_written) folder->keep();
  for (const std::string& glob : bundler.plan().unmatched_excludes)
    complain(text::format("--exclude '{}' matched nothing", glob));
  for (const std::string& line : remarks(result, invocation.format, options)) complain(line);
  return result.exit_code;
}

[[noreturn]] void bundle_and_exit(Invocation& invocation) {
  try {
    std::exit(static_cast<int>(make_bundle(invocation)));
  } catch (const Interrupted& interruption) {
    complain("interrupted; nothing was written");
    static_cast<void>(std::signal(interruption.signal, SIG_DFL));
    static_cast<void>(std::raise(interruption.signal));
    std::exit(static_cast<int>(ExitCode::trouble));
  }
}

std::string answer(Invocation& invocation, const OutputGuard& guard) {
  switch (invocation.command) {
    case Command::help: return help_text();
    case Command::version:
      return text::format("depscan {} (readers: mapped{})\narchives: zip, PyInstaller{}{}\n", version(),
                          has_reader(Reader::lief) ? ", lief" : "", formats_of_libarchive(),
                          formats_of_libsquashfs());
    case Command::list_profiles: return report::profiles();
    case Command::explain:
      if (std::string text = report::explanation(invocation.subject); !text.empty()) return text;
      throw RequestError(
          text::format("'{}' is no code, cause, error number or message that depscan knows; `depscan "
                       "explain` lists the first three",
                       invocation.subject));
    case Command::inspect: {
      const Inspection inspection = inspect(invocation.request);
      return invocation.format == ReportFormat::json
                 ? report::inspection_json(inspection)
                 : report::inspection_text(inspection, report_options(invocation));
    }
    case Command::bundle: bundle_and_exit(invocation);
    case Command::diff: compare_and_exit(invocation, guard);
    default: scan_and_exit(invocation, guard);
  }
}

void run_command_line(const std::vector<std::string>& arguments) {
  os::tune_heap();
  on_new_thread(os::move_to_another_processor);
  guard_against_shrinking_files();
  const bool has_own_window = is_started_from_explorer(arguments);
  if (has_own_window) keep_window_open();
  if (has_own_window && arguments.empty())
    throw RequestError(
        "drop a DLL, a program or a folder on depscan.exe, or run depscan --help in a terminal");
  Invocation invocation = parse_arguments(arguments);
  if (!invocation.remark.empty()) complain(invocation.remark);
  const OutputGuard guard(invocation);
  invocation.leaves_files = has_own_window && invocation.command == Command::scan;
  const std::string content = answer(invocation, guard);
  guard.check_report(content);
  deliver(invocation, content);
}

}  // namespace
}  // namespace depscan::cli

int main(int argc, char** argv) {
  using namespace depscan::cli;
  using depscan::ExitCode;
  try {
    run_command_line(depscan::os::start_console(argc, argv));
    return static_cast<int>(ExitCode::passed);
  } catch (const std::bad_alloc& error) {
    complain(depscan::describe_shortage(error));
  } catch (const std::exception& error) {
    complain(error.what());
  }
  return static_cast<int>(ExitCode::trouble);
}
