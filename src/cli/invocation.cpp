#include "cli/invocation.hpp"

#include <CLI/CLI.hpp>

#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "cli/options.hpp"
#include "depscan/scan.hpp"
#include "os/computer.hpp"
#include "os/disk.hpp"

namespace depscan::cli {
namespace {

// On Windows the shell leaves wildcards to the program.
std::vector<std::string> expand_wildcards(const std::string& word) {
  if (os::operating_system() != OperatingSystem::windows || word.empty()) return {word};
  const std::string path = os::absolute_path(word);
  if (path.find_first_of("*?") == std::string::npos) return {word};
  std::vector<std::string> matches;
  for (const std::string& folder : expand_wildcards(paths::parent(path))) {
    for (const FolderItem& item : os::list(folder))
      if (text::matches_glob(text::lower(paths::file_name(path)), text::lower(item.name)))
        matches.push_back(paths::join(folder, item.name));
  }
  std::ranges::sort(matches);
  return matches.empty() ? std::vector{word} : matches;
}

std::string take_first(std::vector<std::string>& words) {
  std::string first = words.front();
  words.erase(words.begin());
  return first;
}

void take_sides(std::vector<std::string> words, Invocation& invocation) {
  invocation.command = Command::diff;
  if (words.size() != 2) throw RequestError("usage: depscan diff [OPTIONS] A B");
  if (!contains(std::array{ReportFormat::tree, ReportFormat::json, ReportFormat::github}, invocation.format))
    throw RequestError("this command does not have that --format");
  if (!invocation.snapshot_file.empty() || !invocation.error_file.empty() ||
      !invocation.baseline_file.empty())
    throw RequestError("diff does not go with --snapshot, --from-error or --baseline");
  invocation.request.targets = std::move(words);
}

void take_bundle(const std::vector<std::string>& words, Invocation& invocation) {
  invocation.command = Command::bundle;
  Request& request = invocation.request;
  const auto require = [](bool is_given, std::string_view what) {
    if (!is_given)
      throw RequestError(text::format(
          "bundle needs {}; usage: depscan bundle [OPTIONS] TARGET... --for PROFILE -o DIR", what));
  };
  require(!words.empty() || !request.command.empty(), "a TARGET or --command");
  require(!invocation.bundle_for.empty(), "--for, with scratch or a profile of `depscan --on list`");
  require(!invocation.output_file.empty(), "-o, with the folder to write");
  if (!invocation.output_fence.empty())
    throw RequestError("a config file cannot name a bundle's folder; give -o on the command line");
  if (invocation.format != ReportFormat::tree && invocation.format != ReportFormat::json)
    throw RequestError("this command does not have that --format");
  if (!invocation.snapshot_file.empty() || !invocation.error_file.empty() || !request.imports.empty() ||
      !request.profiles.empty() || !request.check_symbols)
    throw RequestError("bundle does not go with --on, --import, --from-error, --snapshot or --no-symbols");
  invocation.bundle_folder = std::exchange(invocation.output_file, "");
  for (const std::string& name : invocation.bundle_for) add_once(request.profiles, name);
  for (const std::string& word : words) append(request.targets, expand_wildcards(word));
}

void take_words(std::vector<std::string> words, Invocation& invocation) {
  // Without --for, it may be a file of that name.
  if (!words.empty() && words.front() == "bundle" &&
      (!invocation.bundle_for.empty() || os::status(os::absolute_path("bundle")).kind == EntryKind::absent))
    return take_bundle({words.begin() + 1, words.end()}, invocation);
  if (!invocation.bundle_for.empty() || invocation.is_dry_run)
    throw RequestError("--for and --dry-run go with `depscan bundle`; a scan takes --on");
  const std::map<std::string, Command> commands{
      {"why", Command::why}, {"inspect", Command::inspect}, {"explain", Command::explain}};
  if (!words.empty() && commands.contains(words.front())) invocation.command = commands.at(take_first(words));
  // Alone, it may be a file of that name.
  if (!words.empty() && invocation.command == Command::scan && words.front() == "diff" &&
      (words.size() > 1 || os::status(os::absolute_path("diff")).kind == EntryKind::absent)) {
    take_first(words);
    return take_sides(std::move(words), invocation);
  }
  const Command command = invocation.command;
  const Request& request = invocation.request;
  const bool needs_target = request.command.empty() && request.imports.empty() &&
                            invocation.error_file.empty() && !invocation.traces;
  if (command == Command::why && words.size() < (needs_target ? 2 : 1))
    throw RequestError("usage: depscan why NAME TARGET");
  if (command == Command::inspect && words.size() != 1) throw RequestError("usage: depscan inspect FILE");
  if (command == Command::explain) words = {text::join(words, " ")};
  if (command == Command::scan && words.empty() && needs_target)
    throw RequestError("name a file or folder to scan; --help lists the options");
  if (command != Command::scan && invocation.format != ReportFormat::tree &&
      (invocation.format != ReportFormat::json || command == Command::explain))
    throw RequestError("this command does not have that --format");
  if (!invocation.snapshot_file.empty() && (command == Command::inspect || command == Command::explain))
    throw RequestError("--snapshot goes with a scan");
  if ((command == Command::why || command == Command::explain) && !words.empty())
    invocation.subject = take_first(words);
  for (const std::string& word : words) append(invocation.request.targets, expand_wildcards(word));
}

// --trace runs the command on this machine, so no option may name another machine or program.
void check_trace(const Invocation& invocation) {
  const Request& request = invocation.request;
  const bool scans = invocation.command == Command::scan || invocation.command == Command::why;
  if (invocation.traced_command.empty() || !request.targets.empty() || !scans)
    throw RequestError("usage: depscan [OPTIONS] --trace -- COMMAND...");
  if (!request.root.empty() || !request.profiles.empty() || !request.command.empty() ||
      !request.imports.empty() || !invocation.error_file.empty() || !request.host.empty())
    throw RequestError("--trace does not go with --root, --on, --host, --command, --import or --from-error");
}

struct CommandLine {
  std::vector<std::pair<const Option*, std::string>> options;  // in the order given
  std::vector<std::string> words;
};

// CLI11 would take the next argument for the value that "--root=" lacks.
std::vector<std::string> with_empty_values_apart(const std::vector<std::string>& arguments) {
  std::vector<std::string> apart;
  for (const std::string& argument : arguments) {
    const bool lacks_value = argument.starts_with("--") && argument.ends_with('=') &&
                             option_named(argument.substr(2, argument.size() - 3));
    if (lacks_value) apart.push_back(argument.substr(0, argument.size() - 1));
    apart.push_back(lacks_value ? "" : argument);
  }
  return apart;
}

// It may only be a value that looks so.
bool may_name(std::string_view argument, const Option& option) {
  if (argument.starts_with("--")) return argument.substr(2).starts_with(option.name);
  return argument.starts_with('-') && option.letter != '\0';
}

CommandLine split_command_line(const std::vector<std::string>& arguments) {
  CLI::App app;
  app.set_help_flag();
  app.allow_windows_style_options(false);  // "/tmp/a.dll" is a path
  app.allow_extras();
  std::map<const CLI::Option*, const Option*> rows;
  for (const Option& option : all_options()) {
    // CLI11 compares each option that it is told of with all the earlier ones.
    if (std::ranges::none_of(arguments, [&](const std::string& each) { return may_name(each, option); }))
      continue;
    const std::string names =
        (option.letter != '\0' ? std::string{'-', option.letter, ','} : "") + "--" + std::string(option.name);
    CLI::Option* parsed = option.kind == ValueKind::none ? app.add_flag(names) : app.add_option(names);
    rows[parsed->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)] = &option;
  }
  try {
    std::vector<std::string> reversed = with_empty_values_apart(arguments);
    std::ranges::reverse(reversed);  // as CLI11 wants them
    app.parse(reversed);
  } catch (const CLI::ParseError& error) {
    throw RequestError(error.what());
  }

  CommandLine line{.words = app.remaining()};
  std::map<const CLI::Option*, std::size_t> taken;
  for (const CLI::Option* parsed : app.parse_order()) {
    const Option* option = rows.at(parsed);
    const std::string& value = parsed->results().at(taken[parsed]++);
    const bool turned_off =
        option->kind == ValueKind::none && CLI::detail::to_flag_value(value) <= 0;  // --all=false
    if (!turned_off) line.options.emplace_back(option, value);
  }
  return line;
}

// The value of --env may be a secret, and so may any arguments that --command was given.
std::string without_secrets(const Option& option, const std::string& value) {
  if (option.name == "env") return value.substr(0, value.find('=')) + "=...";
  const std::size_t space = option.name == "command" ? value.find_first_of(" \t\n=") : std::string::npos;
  return space == std::string::npos ? value : value.substr(0, space) + " ...";
}

// The arguments as reports repeat them, without those of a traced command.
std::vector<std::string> question_of(const CommandLine& line,
                                     const std::vector<std::string>& traced_command) {
  std::vector<std::string> words = line.words;
  for (const auto& [option, value] : line.options) {
    if (option->heading == Heading::output) continue;
    words.push_back("--" + std::string(option->name));
    if (option->kind != ValueKind::none) words.push_back(without_secrets(*option, value));
  }
  if (!traced_command.empty()) append(words, {"--", traced_command.front()});
  if (traced_command.size() > 1) words.emplace_back("...");
  return words;
}

}  // namespace

Invocation parse_arguments(const std::vector<std::string>& arguments) {
  if (!arguments.empty() && (arguments.front() == "/?" || arguments.front() == "-?"))
    return {.command = Command::help};
  const auto end_of_options = std::ranges::find(arguments, "--");
  CommandLine line = split_command_line({arguments.begin(), end_of_options});
  const auto with_options = [&](Invocation invocation) {
    for (const auto& [option, value] : line.options) apply_option(*option, value, invocation);
    return invocation;
  };
  Invocation invocation = with_options({});
  if (invocation.command == Command::help) return {.command = Command::help};
  // The command line comes last, so that it overrides the file's single values and adds to its lists.
  if (!invocation.config_file.empty()) {
    Invocation configured;
    apply_config_file(invocation.config_file, configured);
    invocation = with_options(std::move(configured));
  }
  const bool is_message = !line.words.empty() && line.words.front() == "explain";
  for (const std::string& word : line.words)
    if (word.starts_with('-') && !is_message)
      throw RequestError("unknown option " + word + "; --help lists the options");
  // Whatever follows "--" is a target or the command to trace, even if it looks like an option.
  for (const std::string& word :
       std::span(end_of_options, arguments.end()).subspan(end_of_options == arguments.end() ? 0 : 1)) {
    if (invocation.traces) {
      invocation.traced_command.push_back(word);
    } else {
      line.words.push_back(word.empty() || is_message ? word : os::absolute_path(word));
    }
  }
  if (invocation.command == Command::version || invocation.command == Command::list_profiles)
    return invocation;
  invocation.question = question_of(line, invocation.traced_command);
  take_words(std::move(line.words), invocation);
  if (invocation.traces) check_trace(invocation);
  return invocation;
}

}  // namespace depscan::cli
