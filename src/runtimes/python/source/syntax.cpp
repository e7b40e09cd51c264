#include "runtimes/python/source/syntax.hpp"

#include <array>

#include "base/text.hpp"
#include "runtimes/python/source/parser.hpp"

namespace depscan::python {
namespace {

using Kind = Statement::Kind;

// A long literal without a call in it imports nothing, and is not worth parsing.
bool is_table_of_data(std::string_view line) {
  const auto is_call = [](char left, char right) { return right == '(' && text::is_word_character(left); };
  return line.size() > 8192 && std::ranges::adjacent_find(line, is_call) == line.end();
}

std::string dotted_name(Parser& parser) {
  std::string name;
  while (parser.peek() == "." || ((name.empty() || name.ends_with('.')) &&
                                  !first_word(parser.peek()).empty() && parser.peek() != "import"))
    name += parser.take();
  return name;
}

std::vector<Alias> aliases(Parser& parser) {
  std::vector<Alias> all;
  parser.accept("(");
  do {
    Alias& alias = all.emplace_back(Alias{parser.accept("*") ? "*" : dotted_name(parser)});
    if (parser.accept("as")) alias.as_name = parser.take();
    if (alias.name.empty()) parser.fail();
  } while (parser.accept(",") && parser.peek() != ")");
  parser.accept(")");
  return all;
}

void parse_assignment(Parser& parser, std::string_view line, Statement& statement) {
  // `type Pair[T] = ...` assigns too, but evaluates nothing.
  const bool is_type = first_word(line) == "type" && !first_word(text::trim(line.substr(4))).empty();
  const bool skips_value = is_type || is_table_of_data(line);
  if (is_type) parser.take();
  statement.value = is_type ? Expr{Expr::Kind::name, std::string(parser.take())} : parser.expressions();
  if (is_type) parser = Parser("=");
  if (parser.accept(":")) {
    parser.expression();
    if (parser.peek() != "=") statement.kind = Kind::pass;
  }
  while (parser.peek().ends_with('=')) {
    const std::string_view symbol = parser.take();
    statement.kind = Kind::assign;
    statement.name = symbol.substr(0, symbol.size() - 1);
    statement.targets.push_back(std::move(statement.value));
    if (skips_value) parser = Parser("...");
    statement.value = parser.expressions();
  }
}

}  // namespace

Kind kind_of(std::string_view line) {
  using enum Statement::Kind;
  // clang-format off
  static constexpr auto keywords = std::to_array<std::pair<std::string_view, Kind>>({
      {"import", import}, {"from", import_from}, {"def", function}, {"class", class_def}, {"with", with},
      {"if", if_test}, {"elif", elif_test}, {"else", else_clause}, {"for", for_loop}, {"while", while_loop},
      {"try", try_clause}, {"except", except_clause}, {"finally", finally_clause}, {"raise", raise},
      {"return", return_value}, {"break", break_loop}, {"continue", continue_loop}, {"assert", assertion},
      {"global", global}, {"nonlocal", global}, {"pass", pass}, {"del", pass},
      {"async", class_def}});  // a coroutine is as opaque as a class
  // clang-format on
  if (line.starts_with("lazy import ") || line.starts_with("lazy from "))
    return class_def;  // nor does this run
  if (line.starts_with('@')) return Kind::decorator;
  if (line.starts_with(R"(""")") && end_of_string(line, 0) == line.size()) return Kind::pass;
  const std::string_view word = first_word(line);
  for (const auto& [keyword, kind] : keywords)
    if (line.starts_with(keyword.front()) && word == keyword) return kind;
  return expression;
}

Statement parse_statement(const Line& line) {
  Statement statement{line.text.empty() ? Kind::invalid : kind_of(line.text)};
  // `match` and `case` are keywords only before a block.
  if (statement.kind == Kind::expression && line.body_size > 0)
    statement.kind = line.text.starts_with("match") ? Kind::match : Kind::case_clause;
  Parser parser(line.text);
  if (statement.kind != Kind::expression) parser.take();
  switch (statement.kind) {
    case Kind::pass:
    case Kind::decorator: return statement;
    case Kind::class_def: parser.accept("def"); [[fallthrough]];
    case Kind::function: statement.name = parser.peek(); return statement;
    case Kind::assertion: statement.value = parser.expression(); return statement;
    case Kind::expression: parse_assignment(parser, line.text, statement); break;
    case Kind::import_from:
      statement.name = dotted_name(parser);
      parser.accept("import");
      [[fallthrough]];
    case Kind::import:
    case Kind::global: statement.aliases = aliases(parser); break;
    case Kind::for_loop:
    case Kind::case_clause:
      statement.targets.push_back(parser.targets());
      statement.value =
          parser.accept("in") || parser.accept("if") ? parser.expressions() : Expr{Expr::Kind::name, "True"};
      break;
    case Kind::except_clause: parser.accept("*"); [[fallthrough]];
    default:
      statement.value = parser.at_end() ? Expr{Expr::Kind::name, "None"} : parser.expressions();
      if (statement.kind == Kind::raise && parser.accept("from")) parser.expression();
  }
  return parser.has_failed() || !parser.at_end() ? Statement{Kind::invalid} : std::move(statement);
}

std::vector<Expr> parameters_of(std::string_view header) {
  Parser parser(header);
  // Type parameters may hold brackets of their own: `def f[T: (int, str)](x)`.
  for (int depth = 0; !parser.at_end() && (depth > 0 || !parser.accept("(")); parser.take())
    depth += static_cast<int>(parser.peek() == "[") - static_cast<int>(parser.peek() == "]");
  std::vector<Expr> parameters;
  while (!parser.at_end() && parser.peek() != ")") {
    const bool is_starred = parser.accept("*") || parser.accept("**");
    Expr parameter{is_starred ? Expr::Kind::starred : Expr::Kind::name,
                   std::string(first_word(parser.peek()))};
    if (parser.peek() != ",") parser.take();
    if (parser.accept(":")) parser.expression();
    if (parser.accept("=")) parameter = {Expr::Kind::keyword, parameter.text, {parser.expression()}};
    if (is_starred || !parameter.text.empty()) parameters.push_back(std::move(parameter));
    if (!parser.accept(",")) break;
  }
  return parameters;
}

}  // namespace depscan::python
