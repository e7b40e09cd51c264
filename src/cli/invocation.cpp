#include "cli/invocation.hpp"

#include "base/containers.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "cli/config_file.hpp"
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

void take_words(std::vector<std::string> words, Invocation& invocation) {
  const std::map<std::string, Command> commands{
      {"why", Command::why}, {"inspect", Command::inspect}, {"explain", Command::explain}};
  if (!words.empty() && commands.contains(words.front())) invocation.command = commands.at(take_first(words));
  const Command command = invocation.command;
  if (command == Command::why && words.size() < 2) throw RequestError("usage: depscan why NAME TARGET");
  if (command == Command::inspect && words.size() != 1) throw RequestError("usage: depscan inspect FILE");
  if (command == Command::explain && words.size() > 1) throw RequestError("usage: depscan explain [CODE]");
  if (command == Command::scan && words.empty())
    throw RequestError("name a file or folder to scan; --help lists the options");
  if (command != Command::scan && invocation.format != OutputFormat::tree &&
      (invocation.format != OutputFormat::json || command == Command::explain))
    throw RequestError("this command does not have that --format");
  if ((command == Command::why || command == Command::explain) && !words.empty())
    invocation.subject = take_first(words);
  for (const std::string& word : words) append(invocation.request.targets, expand_wildcards(word));
}

// Whatever follows "--" is a target, even if it looks like an option or a command.
Invocation parse_once(std::vector<std::string> options, const std::vector<std::string>& literal_targets) {
  Invocation invocation;
  const std::unique_ptr<CLI::App> app = make_app(invocation);
  std::ranges::replace(options, std::string("--json"), std::string("--format=json"));
  try {
    parse_with(*app, options);
  } catch (const CLI::CallForHelp&) {
    return {.command = Command::help, .subject = app->help()};
  } catch (const CLI::ParseError& error) {
    throw RequestError(error.what());
  }
  std::vector<std::string> words = app->remaining();
  if (const std::string* unknown =
          first_where(words, [](const std::string& word) { return word.starts_with('-'); }))
    throw RequestError("unknown option " + *unknown + "; --help lists the options");
  for (const std::string& target : literal_targets)
    words.push_back(target.empty() ? target : os::absolute_path(target));
  if (invocation.command != Command::version) take_words(std::move(words), invocation);
  return invocation;
}

}  // namespace

Invocation parse_arguments(const std::vector<std::string>& arguments) {
  const auto end_of_options = std::ranges::find(arguments, "--");
  const std::vector<std::string> options(arguments.begin(), end_of_options);
  const std::vector<std::string> literal_targets(
      end_of_options == arguments.end() ? end_of_options : end_of_options + 1, arguments.end());
  Invocation invocation = parse_once(options, literal_targets);
  if (invocation.config_file.empty()) return invocation;
  std::vector<std::string> combined = options_in_config(invocation.config_file);
  append(combined, options);
  return parse_once(std::move(combined), literal_targets);
}

}  // namespace depscan::cli
