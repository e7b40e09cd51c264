// The values of expressions, and the calls among them.
#include <utility>

#include "base/containers.hpp"
#include "base/text.hpp"
#include "runtimes/python/walk.hpp"

namespace depscan::python {
namespace {

constexpr int deepest_call = 8;
// Packages call some functions thousands of times, to register operators and the like.
constexpr int most_calls = 32;

Value number_in(std::string_view digits) {
  const bool is_hex = text::starts_with_any(digits, {"0x", "0X"});
  const std::optional<std::uint64_t> number =
      text::to_number(digits.substr(is_hex ? 2 : 0), is_hex ? 16 : 10);
  return number && *number <= INT64_MAX / 2 ? Value(static_cast<std::int64_t>(*number)) : Value();
}

bool yields(const Line& line) {
  return first_word(line.text) == "yield" || text::has(line.text, "= yield") ||
         text::has(line.text, "(yield");
}

bool is_generator(const Function& function) {
  if (!function.is_generator) function.is_generator = std::ranges::any_of(function.definition, yields);
  return *function.is_generator;
}

// The ways to load a library that belong to an object: cffi's, and ctypes' loaders and kernel32.
std::optional<LoadFlags> flags_of_loading_method(std::string_view name, const Arguments& arguments) {
  if (name == "dlopen" || name == "LoadLibrary")
    return LoadFlags{.global = truth_of(arguments.at(1, "flags")) == true};
  if (name == "LoadLibraryW" || name == "LoadLibraryA") return LoadFlags{.search = SearchMode::standard};
  if (name.starts_with("LoadLibraryEx"))
    return LoadFlags{.search = are_equal(arguments.at(2), std::int64_t{8}) == true
                                   ? SearchMode::altered
                                   : SearchMode::default_dirs};
  return std::nullopt;
}

}  // namespace

Value Arguments::at(std::size_t position, std::string_view name) const {
  if (position < plain.size()) return plain[position];
  return named.contains(name) ? named.find(name)->second : None();
}

Value Walk::evaluate(const Expr& expr, Frame& frame) {
  if (++nesting_ > deepest_block) note_gap(*frame.importing, too_deep);
  const bool goes_on = !frame.raised && nesting_ <= deepest_block && heap_.spend(1);
  Value value = goes_on ? evaluate_kind(expr, frame) : Value();
  --nesting_;
  return value;
}

Value Walk::evaluate_kind(const Expr& expr, Frame& frame) {
  using enum Expr::Kind;
  switch (expr.kind) {
    case name:
      for (const Scope* scope = frame.scope; scope; scope = scope->outer)
        if (const Value* value = value_at(scope->names, expr.text)) return *value;
      return standard_value(expr.text, *this);
    case string: return heap_.text(expr.text);
    case number: return number_in(expr.text);
    case attribute: return attribute_of(evaluate(expr.parts.front(), frame), expr.text, frame);
    case Expr::Kind::call: return evaluate_call(expr, frame);
    case subscript: return evaluate_subscript(expr, frame);
    case joined_str:
    case list:
    case dict: return evaluate_display(expr, frame);
    case comprehension: return evaluate_comprehension(expr, frame);
    case unary:
    case binary: return evaluate_operation(expr, frame);
    case if_exp:
      if (const std::optional<bool> truth = truth_of(evaluate(expr.parts[1], frame)))
        return evaluate(expr.parts[*truth ? 0 : 2], frame);
      for (const std::size_t branch : {0U, 2U}) perhaps(frame, [&] { evaluate(expr.parts[branch], frame); });
      return {};
    case named: {
      Value value = evaluate(expr.parts.back(), frame);
      assign(expr.parts.front(), value, frame);
      return value;
    }
    default:
      for (const Expr& part : expr.parts) evaluate(part, frame);
      return {};
  }
}

Value Walk::attribute_of(const Value& owner, const std::string& name, Frame& frame) {
  if (const auto* builtin = std::get_if<Builtin>(&owner))
    return builtin->name.size() < 100 ? standard_value(builtin->name + "." + name, *this) : Value();
  if (const auto* path = std::get_if<Path>(&owner)) return attribute_of_path(*path, name, *this);
  // The only tuple with names that matters is sys.version_info.
  if (pointer_in<List>(owner) && (name == "major" || name == "minor"))
    return item_of(owner, boolean(name == "minor"));
  auto* module = pointer_in<Module>(owner);
  if (!module) return {};
  if (module->name == "sys" && name == "path") return path_;
  if (module->is_standard && is_modelled(module->name))
    return standard_value(module->name + "." + name, *this);
  if (const Value* value = value_at(module->scope->names, name)) return *value;
  // A package may import its parts on first use, in a __getattr__ of its own (PEP 562).
  const Value* hook = value_at(module->scope->names, "__getattr__");
  const Function* function = hook ? pointer_in<const Function>(*hook) : nullptr;
  if (!function || module->state != Module::State::imported) return {};
  if (module->is_open && find(module->name + "." + name, module).kind == Location::Kind::nowhere) return {};
  function->calls = 0;
  Value value = call(*function, {{name}}, frame);
  if (frame.raised && frame.raised->type == "AttributeError") frame.raised.reset();
  if (!frame.raised && frame.is_certain()) module->scope->names.try_emplace(name, value);
  return value;
}

Value Walk::evaluate_operation(const Expr& expr, Frame& frame) {
  Value left = evaluate(expr.parts.front(), frame);
  const std::optional<bool> truth = truth_of(left);
  if (expr.kind == Expr::Kind::unary) {
    if (expr.text == "not") return truth ? boolean(!*truth) : Value();
    return expr.text == "-" ? operate("-", std::int64_t{0}, left, heap_) : Value();
  }
  if (expr.text != "and" && expr.text != "or") {
    Value right = evaluate(expr.parts.back(), frame);
    if (is_builtin(right, "os.environ") && expr.text.ends_with("in"))
      return operate(expr.text == "in" ? "is not" : "is", variable(left, None()), None(), heap_);
    return operate(expr.text, left, right, heap_);
  }
  const bool decisive = expr.text == "or";
  if (truth) return truth == decisive ? left : evaluate(expr.parts.back(), frame);
  Value right;
  perhaps(frame, [&] { right = evaluate(expr.parts.back(), frame); });
  if (truth_of(right) != decisive) return {};
  return decisive ? Value(Object()) : boolean(false);
}

Value Walk::evaluate_display(const Expr& expr, Frame& frame) {
  List made;
  made.items.reserve(expr.parts.size());
  for (const Expr& part : expr.parts) {
    Value value = evaluate(part.kind == Expr::Kind::starred ? part.parts.front() : part, frame);
    if (part.kind == Expr::Kind::starred) {
      call_method(&made, "extend", {value}, heap_);
    } else {
      heap_.add(made, SIZE_MAX, expr.kind == Expr::Kind::joined_str ? as_text(value) : std::move(value));
    }
  }
  if (expr.kind == Expr::Kind::joined_str) return call_method(std::string(), "join", {&made}, heap_);
  if (expr.kind == Expr::Kind::list) return heap_.list(std::move(made.items), made.is_complete);
  Dict* dict = heap_.dict();
  for (std::size_t at = 0; at + 1 < made.items.size(); at += 2)
    set_item(*dict, made.items[at], made.items[at + 1], heap_);
  if (!made.is_complete) let_escape(dict);
  return dict;
}

Value Walk::evaluate_subscript(const Expr& expr, Frame& frame) {
  const Value owner = evaluate(expr.parts.front(), frame);
  const Expr& index = expr.parts.back();
  if (index.kind == Expr::Kind::slice) {
    const Value lower = evaluate(index.parts.front(), frame);
    return slice_of(owner, lower, evaluate(index.parts.back(), frame), heap_);
  }
  const Value key = evaluate(index, frame);
  if (is_builtin(owner, "sys.modules")) return imported(key);
  if (!is_builtin(owner, "os.environ")) return item_of(owner, key);
  Value value = variable(key, None());
  if (!std::holds_alternative<None>(value)) return value;
  if (frame.is_guarded) frame.raised = Raised{"KeyError"};
  return {};
}

Value Walk::evaluate_comprehension(const Expr& expr, Frame& frame) {
  const List* source = items_of(evaluate(expr.parts[2], frame));
  if (!source) return {};
  List made{.is_complete = source->is_complete};
  Scope* outer = std::exchange(frame.scope, &scopes_.emplace_back(Scope{.outer = frame.scope}));
  for (const Value& item : Values(source->items)) {
    assign(expr.parts[1], item, frame);
    std::optional<bool> is_kept = true;
    for (const Expr& test : std::span(expr.parts).subspan(3))
      if (is_kept == true) is_kept = truth_of(evaluate(test, frame));
    const auto add = [&] { heap_.add(made, SIZE_MAX, evaluate(expr.parts.front(), frame)); };
    if (is_kept == false) continue;
    const bool is_sure = is_kept == true && source->is_complete;
    is_sure ? add() : perhaps(frame, add);
    made.is_complete = made.is_complete && is_sure;
  }
  frame.scope = outer;
  return heap_.list(std::move(made.items), made.is_complete);
}

Arguments Walk::evaluate_arguments(const Expr& expr, Frame& frame) {
  Arguments arguments;
  arguments.plain.reserve(expr.parts.size() - 1);
  for (const Expr& part : std::span(expr.parts).subspan(1)) {
    if (part.kind == Expr::Kind::keyword) {
      arguments.named[part.text] = evaluate(part.parts.front(), frame);
    } else if (part.kind == Expr::Kind::starred) {
      const List* spread = pointer_in<List>(evaluate(part.parts.front(), frame));
      arguments.are_placed = arguments.are_placed && spread && spread->is_complete;
      append(arguments.plain, spread && spread->is_complete ? spread->items : Values(1));
    } else {
      arguments.plain.push_back(evaluate(part, frame));
    }
  }
  return arguments;
}

Value Walk::evaluate_call(const Expr& expr, Frame& frame) {
  const Expr& callee = expr.parts.front();
  const bool is_dotted = callee.kind == Expr::Kind::attribute;
  const Value owner = evaluate(is_dotted ? callee.parts.front() : callee, frame);
  const Value function = is_dotted ? attribute_of(owner, callee.text, frame) : owner;

  const Arguments arguments = evaluate_arguments(expr, frame);
  if (frame.raised) return {};

  if (const auto* own = pointer_in<const Function>(function); own && arguments.are_placed)
    return call(*own, arguments, frame);
  if (const auto* builtin = std::get_if<Builtin>(&function))
    if (std::optional<Value> result = call_standard(builtin->name, arguments, *this, frame)) return *result;
  if (const auto* path = std::get_if<Path>(&owner); path && is_dotted)
    return call_path_method(*path, callee.text, arguments, *this);
  if (const std::optional<LoadFlags> flags =
          is_dotted ? flags_of_loading_method(callee.text, arguments) : std::nullopt) {
    // kernel32's own functions return null, and raise nothing.
    const bool was_guarded = std::exchange(frame.is_guarded, frame.is_guarded || flags->search);
    Value handle = open_library(arguments.at(0), *flags, frame);
    frame.is_guarded = was_guarded;
    return flags->search && std::exchange(frame.raised, {}) ? Value() : handle;
  }
  Value result = call_method(is_dotted ? owner : Value(), callee.text, arguments.plain, heap_);
  if (is_unknown(result) && !pointer_in<List>(owner)) ++frame.doubts;
  if (is_unknown(result) && !frame.is_certain() && is_dotted) let_escape(owner);
  return result;
}

Value Walk::call(const Function& function, const Arguments& arguments, Frame& frame) {
  const Block code = function.definition;
  heap_.spend(std::string_view(code.front().text.data(), code.back().text.data()).size() / 256);
  const bool is_foreign_standard = function.module->is_standard && function.module != frame.module;
  // The limits give way to a first call, and to a call that must run of a function that imports or loads.
  const bool is_spent = ++function.calls > (frame.calls >= deepest_call ? 1 : most_calls);
  if (is_foreign_standard || (is_spent && !(frame.is_relied_on() && mentions_loading(code))) ||
      is_generator(function)) {
    std::ranges::for_each(arguments.plain, let_escape);
    // It may assign the names that it declares global, as pandas' config_prefix does.
    for (const Line& line : code)
      if (line.text.starts_with("global "))
        for (const Alias& each : parse_statement(line).aliases)
          function.module->scope->names[each.name] = Unknown();
    ++frame.doubts;
    return {};
  }
  Frame inner{.module = function.module,
              .importing = frame.importing,
              .scope = &scopes_.emplace_back(Scope{.outer = function.closure}),
              .depth = frame.depth + 8,  // a call takes more of the stack than a block
              .calls = frame.calls + 1,
              .may_not_run = !frame.is_certain(),
              .is_guarded = frame.is_guarded,
              .last_caught = frame.last_caught};
  std::size_t position = 0;
  if (!function.parameters) function.parameters = parameters_of(code.front().text);
  for (const Expr& parameter : *function.parameters) {
    Value value;
    if (parameter.kind == Expr::Kind::starred) {
      position = SIZE_MAX;
    } else if (position < arguments.plain.size() || arguments.named.contains(parameter.text)) {
      value = arguments.at(position, parameter.text);
    } else if (parameter.kind == Expr::Kind::keyword && parameter.parts.front().kind != Expr::Kind::call) {
      value = evaluate(parameter.parts.front(), inner);
    }
    if (position != SIZE_MAX) ++position;
    inner.scope->names[parameter.text] = std::move(value);
  }

  const std::size_t mark = doubtful_.size();
  run_block(body_of(code), inner);
  frame.doubts += inner.doubts;
  if (inner.jump == Frame::Jump::none) {
    frame.raised = std::move(inner.raised);
    frame.last_caught = std::move(inner.last_caught);
    return inner.result;
  }
  forget_since(mark);
  ++frame.doubts;
  return {};
}

}  // namespace depscan::python
