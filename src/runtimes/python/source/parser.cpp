#include "runtimes/python/source/parser.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace depscan::python {
namespace {

using enum Expr::Kind;

constexpr int deepest_nesting = 100;
constexpr int longest_chain = 32;  // of operators, as in a + b + c

enum Precedence { no_operator, either, both, negation, comparison, bitwise, sum, product, sign };

Precedence precedence_of(std::string_view token) {
  // Most tokens are names or closing marks.
  if (token.empty() || token.size() > 3 || token.front() == ')' || token.front() == ',') return no_operator;
  if (token == "or") return either;
  if (token == "and") return both;
  if (is_any(token, {"==", "!=", "<", ">", "<=", ">=", "in", "is", "not"})) return comparison;
  if (is_any(token, {"+", "-"})) return sum;
  if (is_any(token, {"*", "/", "%", "//", "**", "@"})) return product;
  return is_any(token, {"|", "&", "^", "<<", ">>"}) ? bitwise : no_operator;
}

template <class... Parts>
Expr node(Expr::Kind kind, std::string_view text, Parts... parts) {
  Expr made{kind, std::string(text)};
  made.parts.reserve(sizeof...(Parts));
  (made.parts.push_back(std::move(parts)), ...);
  return made;
}

// Escapes by number or name are not decoded. Others, such as \n, do not occur in paths and stay as they are.
Expr literal(std::string_view content, bool raw) {
  const std::size_t start = raw ? content.size() : std::min(content.find('\\'), content.size());
  std::string plain(content.substr(0, start));
  for (std::size_t at = start; at < content.size(); ++at) {
    if (content[at] == '\\') {
      if (content.substr(at + 1, 1).find_first_of("xuUN01234567\n") == 0) return {};
      if (content.substr(at + 1, 1).find_first_of("\\'\"") == 0) ++at;
    }
    plain += content[at];
  }
  return plain.find(undecoded) == std::string::npos ? Expr{string, std::move(plain)} : Expr();
}

std::size_t length_of_operator(std::string_view text) {
  const bool doubled = text.size() > 1 && text[0] == text[1] && text::has("*/<>", text.substr(0, 1));
  const std::size_t length = doubled ? 2 : 1;
  const bool assigns = text.substr(length).starts_with('=') && text::has("+-*/%&|^@<>=!:", text.substr(0, 1));
  return length + (assigns ? 1 : 0);
}

}  // namespace

void Parser::advance() {
  while (!rest_.empty() &&
         (rest_.front() == '#' || rest_.front() == '\\' || static_cast<unsigned char>(rest_.front()) <= ' '))
    rest_.remove_prefix(rest_.front() == '#' ? std::min(rest_.find('\n'), rest_.size()) : 1);
  std::size_t length = first_word(rest_).size();
  if (length <= 2 && length < rest_.size() && (rest_[length] == '"' || rest_[length] == '\'') &&
      rest_.find_first_not_of("rRbBfFtTuU") == length) {
    length = end_of_string(rest_, length);
  } else if (length == 0 && !rest_.empty()) {
    length = length_of_operator(rest_);
  } else if (length > 0 && text::is_digit(rest_.front()) && rest_.substr(length).starts_with('.')) {
    length += 1 + first_word(rest_.substr(length + 1)).size();
  }
  token_ = rest_.substr(0, length);
  rest_.remove_prefix(token_.size());
}

std::string_view Parser::take() {
  const std::string_view taken = token_;
  advance();
  return taken;
}

bool Parser::ends_list() const {
  return at_end() || is_any(token_, {")", "]", "}", "=", "in", "if"});
}

Expr Parser::fail() {
  failed_ = true;
  rest_ = token_ = {};
  return {};
}

template <class Item>
Expr Parser::tuple_of(Item item) {
  Expr first = item();
  if (token_ != ",") return first;
  Expr tuple = node(list, "", std::move(first));
  while (accept(",") && !ends_list()) tuple.parts.push_back(item());
  return tuple;
}

Expr Parser::expressions() {
  return tuple_of([&] { return expression(); });
}

Expr Parser::targets() {
  return tuple_of([&] { return aliased(operation(bitwise)); });
}

Expr Parser::aliased(Expr value) {
  return accept("as") ? node(alias, "", std::move(value), operation(sign)) : std::move(value);
}

Expr Parser::expression() {
  if (++depth_ > deepest_nesting) return fail();
  Expr value;
  if (accept("lambda")) {
    while (!at_end() && !accept(":"))
      if (take() == "=") expression();
    expression();
  } else if (accept("yield")) {
    accept("from");
    if (!ends_list()) expressions();
  } else {
    value = operation(either);
  }
  if (accept(":=")) value = node(named, "", std::move(value), expression());
  if (accept("if")) {
    Expr test = operation(either);
    value = accept("else") ? node(if_exp, "", std::move(value), std::move(test), expression()) : fail();
  }
  --depth_;
  return aliased(std::move(value));
}

Expr Parser::operation(int least_precedence) {
  const int depth = depth_;
  if (++depth_ > deepest_nesting) return fail();
  Expr left;
  if (accept("not")) {
    left = node(unary, "not", operation(negation));
  } else if (const std::string_view symbol = token_; accept("*") || accept("**")) {
    left = node(starred, symbol, operation(bitwise));
  } else if (accept("-") || accept("+") || accept("~") || accept("await")) {
    left = node(unary, symbol, operation(sign));
  } else {
    left = primary();
  }
  for (bool is_comparison = false; precedence_of(token_) >= least_precedence;) {
    const Precedence precedence = precedence_of(token_);
    std::string symbol(take());
    if ((symbol == "not" && token_ == "in") || (symbol == "is" && token_ == "not"))
      symbol.append(" ").append(take());
    Expr right = operation(precedence + 1);
    if (depth_ > depth + longest_chain) {  // the rest is kept flat, so that the tree stays low
      if (left.kind != unknown) left = node(unknown, "", std::move(left));
      left.parts.push_back(std::move(right));
      continue;
    }
    ++depth_;
    if (is_comparison && precedence == comparison) {  // a < b < c
      const Expr& middle = left.text == "and" ? left.parts.back().parts.back() : left.parts.back();
      right = node(binary, symbol, middle.parts.empty() ? middle : Expr(), std::move(right));
      symbol = "and";
    }
    left = node(binary, symbol, std::move(left), std::move(right));
    is_comparison = precedence == comparison;
  }
  depth_ = depth;
  return left;
}

Expr Parser::primary() {
  Expr value = atom();
  while (token_ == "." || token_ == "(" || token_ == "[") {
    if (++depth_ > deepest_nesting) return fail();
    if (const std::string_view mark = take(); mark == ".") {
      value = node(attribute, take(), std::move(value));
    } else if (mark == "(") {
      value = call_of(std::move(value));
    } else {
      value = node(Expr::Kind::subscript, "", std::move(value), tuple_of([&] { return subscript(); }));
      if (!accept("]")) return fail();
    }
  }
  return value;
}

Expr Parser::subscript() {
  const auto bound = [&] {
    return token_ == ":" || token_ == "," || ends_list() ? node(name, "None") : expression();
  };
  Expr lower = bound();
  if (!accept(":")) return lower;
  Expr range = node(slice, "", std::move(lower), bound());
  return accept(":") ? node(unknown, "", std::move(range), bound()) : std::move(range);
}

Expr Parser::call_of(Expr function) {
  Expr made = node(call, "", std::move(function));
  while (!ends_list()) {
    Expr argument = expression();
    if (accept("=")) argument = node(keyword, argument.text, expression());
    made.parts.push_back(comprehension(std::move(argument)));
    if (!accept(",")) break;
  }
  return accept(")") ? std::move(made) : fail();
}

Expr Parser::comprehension(Expr element) {
  accept("async");
  if (!accept("for")) return element;
  Expr made = node(Expr::Kind::comprehension, "", Expr(), targets());
  made.parts.push_back(accept("in") ? operation(either) : fail());
  while (accept("if")) made.parts.push_back(operation(either));
  const bool is_nested = token_ == "for";
  made.parts.front() = ++depth_ > deepest_nesting ? fail() : comprehension(std::move(element));
  --depth_;
  return is_nested ? node(unknown, "", std::move(made)) : std::move(made);
}

Expr Parser::display(std::string_view closing) {
  Expr made = node(closing == "}" && token_ == "}" ? dict : list, "");
  bool has_comma = false;
  bool spreads = false;
  while (!ends_list()) {
    spreads = spreads || token_ == "**";
    made.parts.push_back(expression());
    if (closing == "}" && accept(":")) {
      made.kind = dict;
      made.parts.push_back(expression());
    }
    if (token_ == "for" || token_ == "async") {
      made = made.kind == dict ? node(unknown, "", comprehension(std::move(made)))
                               : comprehension(std::move(made.parts.back()));
      return accept(closing) ? std::move(made) : fail();
    }
    if (!accept(",")) break;
    has_comma = true;
  }
  if (!accept(closing)) return fail();
  if (closing == ")" && made.parts.size() == 1 && !has_comma) return std::move(made.parts.front());
  if (spreads) made.kind = unknown;
  return made;
}

// The literal and the fields of an f-string.
void Parser::add_fields(std::string_view content, bool raw, Expr& joined) const {
  while (!content.empty()) {
    const std::size_t open = std::min(content.find('{'), content.size());
    joined.parts.push_back(literal(content.substr(0, open), raw));
    if (open == content.size()) return;
    Parser field(content.substr(open + 1), depth_ + 1);
    Expr value = field.expression();
    const bool is_plain = !field.failed_ && field.token_ == "}" && !content.substr(open).starts_with("{{");
    joined.parts.push_back(is_plain ? std::move(value) : Expr());
    content = is_plain ? field.rest_ : "";
  }
}

Expr Parser::strings() {
  Expr joined = node(joined_str, "");
  while (is_string()) {
    const std::string_view token = take();
    const std::string_view prefix = first_word(token);
    std::string_view content = token.substr(prefix.size());
    const std::size_t quotes = content.size() >= 6 && content[0] == content[1] ? 3 : 1;
    content = content.substr(quotes, content.size() - std::min(content.size(), 2 * quotes));
    const bool raw = prefix.find_first_of("rR") != std::string_view::npos;
    if (prefix.find_first_of("tT") != std::string_view::npos) joined.kind = unknown;  // a template is no text
    const bool has_fields = prefix.find_first_of("fFtT") != std::string_view::npos;
    has_fields ? add_fields(content, raw, joined) : joined.parts.push_back(literal(content, raw));
  }
  const bool is_plain = joined.kind == joined_str && joined.parts.size() == 1;
  return std::move(is_plain ? joined.parts.front() : joined);
}

Expr Parser::atom() {
  if (is_string()) return strings();
  if (accept("(")) return display(")");
  if (accept("[")) return display("]");
  if (accept("{")) return display("}");
  if (accept(".")) {  // an ellipsis, or .5
    while (token_ == "." || (!at_end() && text::is_digit(token_.front()))) take();
    return {};
  }
  if (first_word(token_).empty()) return fail();
  const Expr::Kind kind = text::is_digit(token_.front()) ? number : name;
  return node(kind, take());
}

}  // namespace depscan::python
