// The order in which statements run, and what they assign.
#include <utility>

#include "base/containers.hpp"
#include "base/text.hpp"
#include "runtimes/python/walk.hpp"

namespace depscan::python {
namespace {

using Kind = Statement::Kind;

bool starts_with_kind(Block block, Kind kind) {
  return !block.empty() && kind_of(block.front().text) == kind;
}

bool mentions(Block block, std::string_view word) {
  return std::ranges::any_of(block, [&](const Line& line) { return first_word(line.text) == word; });
}

// Any other context manager may be there to swallow a failed import.
bool lets_exceptions_through(const Value& manager) {
  if (const auto* function = pointer_in<const Function>(manager))
    return !mentions(function->definition, "except");
  return std::holds_alternative<Builtin>(manager) && !is_builtin(manager, "contextlib.suppress");
}

}  // namespace

const Statement& Walk::parsed(const Line& line) {
  const auto [known, fresh] = statements_.try_emplace(&line);
  if (fresh) known->second = parse_statement(line.text);
  return known->second;
}

Walk::Flow Walk::run_block(Block block, Frame& frame) {
  Flow flow = Flow::next;
  if (++frame.depth > deepest_block) add_once(gaps_.too_deep, frame.module->name);
  while (flow == Flow::next && !block.empty() && frame.depth <= deepest_block && heap_.spend(1)) {
    flow = run_first(block, frame);
    if (frame.raised) flow = Flow::raised;
  }
  --frame.depth;
  return flow;
}

// Takes the first statement off the block, with all its clauses.
Walk::Flow Walk::run_first(Block& block, Frame& frame) {
  switch (kind_of(block.front().text)) {
    case Kind::if_test: return run_if(block, frame);
    case Kind::for_loop:
    case Kind::while_loop: return run_loop(block, frame);
    case Kind::try_clause: return run_try(block, frame);
    case Kind::with: return run_with(std::exchange(block, rest_of(block)), frame);
    case Kind::decorator:
    case Kind::function:
    case Kind::class_def: define(block, frame); return Flow::next;
    default: break;
  }
  const Line& line = std::exchange(block, rest_of(block)).front();
  if (line.body_size > 0) frame.module->is_open = true;  // `match`, whose cases are not followed
  // A module's own statements mostly run once, and are not worth keeping.
  return frame.calls == 0 && heap_.spend(line.text.size() / 16)
             ? run_simple(parse_statement(line.text), frame)
             : run_simple(parsed(line), frame);
}

Walk::Flow Walk::run_simple(const Statement& statement, Frame& frame) {
  switch (statement.kind) {
    case Kind::expression:
      evaluate(statement.value, frame);
      // A name by itself asks whether it is defined. Python's own do not begin with an underscore.
      if (statement.value.kind == Expr::Kind::name && frame.is_guarded &&
          statement.value.text.starts_with('_') && !frame.module->is_open &&
          !frame.scope->names.contains(statement.value.text))
        frame.raised = Raised{"NameError"};
      ++frame.doubts;
      break;
    case Kind::assign: {
      Value value = evaluate(statement.value, frame);
      if (!statement.name.empty()) {
        const Value before = evaluate(statement.targets.front(), frame);
        const bool in_place = statement.name == "+" && pointer_in<List>(before) && frame.is_certain();
        if (in_place) call_method(before, "extend", {value}, heap_);
        value = in_place ? before : operate(statement.name, before, value, heap_);
      }
      if (is_unknown(value)) ++frame.doubts;
      for (const Expr& target : statement.targets)
        if (!frame.raised) assign(target, value, frame);
      break;
    }
    case Kind::import: run_import(statement, frame); break;
    case Kind::import_from: run_import_from(statement, frame); break;
    case Kind::raise: raise(statement.value, frame); break;
    case Kind::return_value: frame.result = evaluate(statement.value, frame); return Flow::returned;
    case Kind::break_loop: return Flow::broke;
    case Kind::continue_loop: return Flow::continued;
    case Kind::global:
      for (const Alias& each : statement.aliases) add_once(frame.globals, each.name);
      break;
    default: break;
  }
  return Flow::next;
}

void Walk::define(Block& block, Frame& frame) {
  bool is_wrapped = false;
  for (; starts_with_kind(block, Kind::decorator); block = rest_of(block))
    is_wrapped = is_wrapped ||
                 !(text::has(block.front().text, "cache") || text::has(block.front().text, "contextmanager"));
  if (block.empty()) return;
  const Block definition = block.first(1 + block.front().body_size);
  block = rest_of(block);
  const Statement statement = parse_statement(definition.front().text);
  Value value = Object();
  if (statement.kind == Kind::function && !is_wrapped && heap_.spend(1))
    value = &functions_.emplace_back(Function{definition, frame.scope, frame.module});

  // A class's body runs at once, but few of them import anything.
  bool imports = false;
  for (Block body = body_of(definition); definition.front().text.starts_with("class") && !body.empty();
       body = rest_of(body))
    imports = imports || contains(std::array<std::string_view, 3>{"import", "from", "try"},
                                  first_word(body.front().text));
  if (imports) {
    Scope* outer = std::exchange(frame.scope, &scopes_.emplace_back(Scope{.outer = frame.scope}));
    run_block(body_of(definition), frame);
    frame.scope = outer;
  }
  assign({Expr::Kind::name, statement.name}, value, frame);
}

Walk::Flow Walk::run_if(Block& block, Frame& frame) {
  std::vector<Block> clauses{std::exchange(block, rest_of(block))};
  while (starts_with_kind(block, Kind::elif_test) || starts_with_kind(block, Kind::else_clause))
    clauses.push_back(std::exchange(block, rest_of(block)));
  const auto test = [&](Block clause) {
    const Statement& header = parsed(clause.front());
    return header.kind == Kind::else_clause ? std::optional(true) : truth_of(evaluate(header.value, frame));
  };

  auto clause = clauses.begin();
  for (; clause != clauses.end(); ++clause) {
    const std::optional<bool> truth = test(*clause);
    if (frame.raised) return Flow::raised;
    if (truth == true) return run_block(body_of(*clause), frame);
    if (!truth) break;
  }
  const std::size_t mark = doubtful_.size();
  const auto first_unknown = clause;
  for (bool is_settled = false; clause != clauses.end() && !is_settled; ++clause) {
    perhaps(frame, [&] {
      const std::optional<bool> truth = clause == first_unknown ? std::nullopt : test(*clause);
      is_settled = truth == true;
      return truth == false ? Flow::next : run_block(body_of(*clause), frame);
    });
  }
  forget_since(mark);
  return Flow::next;
}

Walk::Flow Walk::run_loop(Block& block, Frame& frame) {
  const Statement& header = parsed(block.front());
  const Block body = body_of(std::exchange(block, rest_of(block)));
  const Block otherwise =
      starts_with_kind(block, Kind::else_clause) ? body_of(std::exchange(block, rest_of(block))) : Block();
  const Value subject = evaluate(header.value, frame);
  const List* known = header.kind == Kind::for_loop ? items_of(subject) : nullptr;
  const bool is_exact = known && known->is_complete;
  Values items = known ? known->items : Values();
  if (!is_exact && truth_of(subject) != false) items.emplace_back();

  const std::size_t mark = doubtful_.size();
  const Frame::Jump jump_before = frame.jump;
  Flow flow = Flow::next;
  for (const Value& item : items) {
    const auto round = [&] {
      if (!header.targets.empty()) assign(header.targets.front(), item, frame);
      return run_block(body, frame);
    };
    if (frame.raised || !heap_.spend(weight_of(item))) break;
    if (!is_exact) perhaps(frame, round);
    if (is_exact) flow = round();
    if (flow == Flow::continued) flow = Flow::next;
    if (flow != Flow::next) break;
  }
  if (flow == Flow::next && !frame.raised) {
    if (is_exact && frame.jump == jump_before) return run_block(otherwise, frame);
    perhaps(frame, [&] { return run_block(otherwise, frame); });
  }
  if (frame.jump == Frame::Jump::in_loop) frame.jump = jump_before;
  if (!is_exact || frame.is_certain()) forget_since(mark);
  return flow == Flow::broke ? Flow::next : flow;
}

Walk::Flow Walk::run_with(Block block, Frame& frame) {
  const Statement& header = parsed(block.front());
  bool swallows = header.value.parts.empty();
  for (std::size_t index = 0; index < header.value.parts.size(); ++index) {
    const Expr& item = header.value.parts[index];
    const bool is_named = item.kind == Expr::Kind::call && item.parts.front().kind != Expr::Kind::call;
    swallows = swallows || !is_named || !lets_exceptions_through(evaluate(item.parts.front(), frame));
    evaluate(item, frame);
    assign(header.targets[index], {}, frame);
  }
  if (frame.raised) return Flow::raised;
  const bool was_guarded = std::exchange(frame.is_guarded, frame.is_guarded || swallows);
  const Flow flow = run_block(body_of(block), frame);
  frame.is_guarded = was_guarded;
  if (flow != Flow::raised || !swallows) return flow;
  frame.raised.reset();
  frame.module->is_open = true;
  return Flow::next;
}

void Walk::perhaps(Frame& frame, const std::function<Flow()>& follow) {
  if (frame.raised) return;
  const bool before = std::exchange(frame.may_not_run, true);
  const std::optional<Raised> caught = frame.last_caught;
  const Flow flow = follow();
  frame.may_not_run = before;
  frame.last_caught = caught;
  if (std::exchange(frame.raised, {})) ++frame.doubts;
  if (flow == Flow::returned) frame.jump = Frame::Jump::out;
  if (flow == Flow::broke || flow == Flow::continued) frame.jump = std::max(frame.jump, Frame::Jump::in_loop);
}

void Walk::assign_attribute(const Expr& target, const Value& value, Frame& frame) {
  auto* owner = pointer_in<Module>(evaluate(target.parts.front(), frame));
  if (owner && owner->name == "sys" && target.text == "path") {
    const List* list = pointer_in<List>(value);
    *path_ = list && frame.is_certain() ? List(*list) : List{list ? list->items : path_->items, false};
  } else if (owner) {
    bind(*owner->scope, target.text, value, frame);
  }
}

void Walk::assign(const Expr& target, const Value& value, Frame& frame) {
  if (target.kind == Expr::Kind::name) {
    bind(contains(frame.globals, target.text) ? *frame.module->scope : *frame.scope, target.text, value,
         frame);
  } else if (target.kind == Expr::Kind::list || target.kind == Expr::Kind::starred) {
    const List* list = pointer_in<List>(value);
    const bool fits = list && list->items.size() == target.parts.size() && target.kind == Expr::Kind::list;
    for (std::size_t index = 0; index < target.parts.size(); ++index)
      assign(target.parts[index], fits ? item_of(value, static_cast<std::int64_t>(index)) : Value(), frame);
  } else if (target.kind == Expr::Kind::attribute) {
    assign_attribute(target, value, frame);
  } else if (target.kind == Expr::Kind::subscript) {
    const Value owner = evaluate(target.parts.front(), frame);
    const Value key = evaluate(target.parts.back(), frame);
    if (is_builtin(owner, "os.environ")) set_variable(key, value, frame);
    if (is_builtin(owner, "sys.modules"))
      call_standard("sys.modules.setdefault", {{key, value}}, *this, frame);
    if (Dict* dict = pointer_in<Dict>(owner)) set_item(*dict, key, value, heap_);
    if (!pointer_in<Dict>(owner) || !frame.is_certain()) let_escape(owner);
  }
}

void Walk::bind(Scope& scope, const std::string& name, Value value, const Frame& frame) {
  heap_.spend(weight_of(value));
  const auto [slot, fresh] = scope.names.try_emplace(name);
  if (!frame.is_relied_on())
    doubtful_.push_back({&scope, name, fresh ? std::nullopt : std::optional(slot->second)});
  slot->second = std::move(value);
}

// Code that uses a module or function which only one branch defines must have taken that branch.
void Walk::forget_since(std::size_t mark) {
  for (; doubtful_.size() > mark; doubtful_.pop_back()) {
    const Doubtful& each = doubtful_.back();
    Value& value = each.scope->names[each.name];
    const bool is_definition = pointer_in<Module>(value) || pointer_in<const Function>(value) ||
                               std::holds_alternative<Builtin>(value);
    if (each.before ? are_equal(*each.before, value) != true : !is_definition) value = Unknown();
  }
}

}  // namespace depscan::python
