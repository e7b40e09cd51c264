// CLI11 reads TOML, but knows no line numbers, passes over what it does not understand, and differs between
// releases on quotes. So it gets one statement at a time, with the strings set aside.
#include "cli/config_file.hpp"

#include <sstream>

#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "cli/options.hpp"
#include "cli/text_file.hpp"
#include "depscan/scan.hpp"
#include "os/disk.hpp"

namespace depscan::cli {
namespace {

struct Statement {
  std::size_t line = 0;
  std::string text;  // each string is "@" and its index
  std::vector<std::string> strings;
};

// Only \\ and \" are escapes, so that "C:\new" means what its writer meant.
std::string take_string(std::string_view& line) {
  const char quote = line.front();
  std::string value;
  for (std::size_t at = 1; at < line.size(); ++at) {
    if (line[at] == quote) {
      line.remove_prefix(at + 1);
      return value;
    }
    if (quote == '"' && text::starts_with_any(line.substr(at), {"\\\\", "\\\""})) ++at;
    value += line[at];
  }
  throw RequestError("a string has no closing quote");
}

void add_line(std::string_view line, Statement& statement) {
  while (!line.empty() && line.front() != '#') {
    if (line.front() == '"' || line.front() == '\'') {
      statement.text += text::format("@{}", statement.strings.size());
      statement.strings.push_back(take_string(line));
    } else if (static_cast<unsigned char>(line.front()) >= 0x80) {
      throw RequestError(
          "there is a character outside quotes that is not ASCII; use plain quotes and spaces");
    } else {
      statement.text += line.front();
      line.remove_prefix(1);
    }
  }
  statement.text += ' ';
}

std::string value_of(const Statement& statement, const std::string& word) {
  if (!text::has(word, "@")) return word;
  const std::optional<std::uint64_t> index = text::to_number(std::string_view(word).substr(1));
  if (!index || *index >= statement.strings.size())
    throw RequestError("a comma or a line break is missing between values");
  return statement.strings[*index];
}

std::vector<std::string> options_of(const Statement& statement, const std::string& folder) {
  if (text::trim(statement.text).starts_with('['))
    throw RequestError("depscan's settings have no [sections]");
  std::istringstream stream(statement.text);
  const std::vector<CLI::ConfigItem> items = CLI::ConfigTOML().from_config(stream);
  if (!text::has(statement.text, "=") || items.size() != 1 || text::trim(statement.text).ends_with('='))
    throw RequestError("expected KEY = VALUE");

  const std::string key = text::replace_all(value_of(statement, items.front().name), "_", "-");
  Invocation scratch;
  const std::unique_ptr<CLI::App> app = make_app(scratch);
  const CLI::Option* option = app->get_option_no_throw("--" + key);
  if (!option || key == "config" || key == "help" || key == "version")
    throw RequestError(text::format("there is no setting named '{}'", key));
  const bool is_flag = option->get_items_expected_max() == 0;
  const bool is_path = text::matches_any_pattern("DIR FILE EXE *.json", option->get_option_text());

  if (items.front().inputs.size() > 1 && !text::has(statement.text, "["))
    throw RequestError("several values need [brackets], with a comma between them");
  if (items.front().inputs.size() > 1 && !option->get_description().ends_with("(repeatable)"))
    throw RequestError(text::format("{} takes one value, not a list", key));

  std::vector<std::string> options;
  for (const std::string& word : items.front().inputs) {
    if (word.empty() || word == "{}") continue;  // an empty list, or its last comma
    std::string value = value_of(statement, word);
    if (is_flag && value != "true" && value != "false")
      throw RequestError(text::format("{} takes true or false", key));
    if (is_flag && value == "true") options.push_back("--" + key);
    if (is_path && paths::root_of(text::replace_all(value, "\\", "/")).empty())
      value = paths::join(folder, value);
    if (!is_flag) options.insert(options.end(), {"--" + key, value});
  }
  try {
    parse_with(*app, options);
  } catch (const CLI::ParseError& error) {
    throw RequestError(error.what());
  }
  return options;
}

}  // namespace

std::vector<std::string> options_in_config(const std::string& path) {
  const std::string content = text::replace_all(read_text_file("--config", path), "\r\n", "\n");
  const std::string folder = paths::parent(os::absolute_path(path));
  std::vector<std::string> options;
  Statement statement;
  std::size_t number = 0;
  try {
    for (const std::string_view line : text::split(content, "\r\n")) {
      if (++number; statement.text.empty()) statement.line = number;
      add_line(line, statement);
      if (text::has(statement.text, "[") && !text::has(statement.text, "]")) continue;
      if (!text::trim(statement.text).empty()) append(options, options_of(statement, folder));
      statement = {};
    }
    if (!statement.text.empty()) throw RequestError("a list has no closing ]");
  } catch (const RequestError& error) {
    throw RequestError(text::format("--config {}, line {}: {}", path, statement.line, error.what()));
  }
  return options;
}

}  // namespace depscan::cli
