#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/control.hpp"
#include "interpreter/paths/observation.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/builtin_types.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/python/magic_effects.hpp"
#include "interpreter/python/mapping_entries.hpp"
#include "interpreter/tensors/tensors.hpp"
#include "interpreter/values/losses.hpp"

namespace tsensor {
namespace {

/// Immediate values cannot fail as tensors do, so they need no Site.
bool needs_site(const Value& value) { return value.is(Value::Tag::Object) || value.is_unknown(); }

Value evaluate_or_none(Activation& act, const Node* node) {
  return node != nullptr ? evaluate(act, *node) : Value::none();
}

Value binary_of_any(Interpreter& in, Operator op, const Value& left, const Value& right) {
  const bool asks_for_none = (op == Operator::Is || op == Operator::IsNot) && right.is_none();
  if (left.has_alternatives() && !asks_for_none)
    return for_each_alternative(
        in, left, [&](const Value& each) { return binary_of_any(in, op, each, right); });
  if (right.has_alternatives())
    return for_each_alternative(in, right,
                                [&](const Value& each) { return binary(in, op, left, each); });
  return binary(in, op, left, right);
}

Value apply_binary(Activation& act, const Node& node, std::span<const Operand, 2> sides) {
  const auto apply = [&] { return binary_of_any(act.in, node.op, sides[0].value, sides[1].value); };
  if (!needs_site(sides[0].value) && !needs_site(sides[1].value)) return act.node = &node, apply();
  return at_site(act, node, sides, Value(), apply);
}

Size truth_at(Activation& act, const Node& node, const Value& value) {
  Interpreter& in = act.in;
  const bool is_tensor = value.as<TensorObject>() != nullptr;
  if (!is_tensor && value.as<Instance>() == nullptr && !value.has_alternatives())
    return truthiness(in, value);
  const Operand operand{&node, value};
  const Value truth = at_site(act, node, {&operand, 1}, Value(), [&] {
    return for_each_alternative(
        in, value, [&](const Value& each) { return Value::condition(truthiness(in, each)); });
  });
  if (truth.is_unknown()) return Size::unknown_flag();
  if (is_tensor && !act.is_model && truth.size().kind() == Size::Kind::Symbol)
    in.guesses.value_tests.insert(truth.size().payload());
  return truth.size();
}

/// `first and second()`, where the second is evaluated only if the first holds.
Size both(Activation& act, const Node& guard, Size first, Action<Size> second) {
  Size other = 0;
  const Flow flow = branch(
      act, first, [&] { return other = second(), Flow::Next; }, [] { return Flow::Next; }, &guard);
  if (flow == Flow::Raise) throw std::exchange(act.in.exceptions.raised, {});
  return first * other;
}

Value evaluate_logical(Activation& act, const Node& node) {
  const bool is_and = node.kind == NodeKind::And;
  const Value left = evaluate(act, node[0]);
  const Size truth = truth_at(act, node[0], left);
  const Size goes_on = is_and ? truth : Size(1) - truth;
  Value right;
  Value result = choose(
      act, goes_on, [&] { return right = evaluate(act, node[1]); }, [&] { return narrowed(left); },
      &node[0]);
  if (decide(goes_on) != Truth::Unknown || !left.is(Value::Tag::Bool) ||
      !right.is(Value::Tag::Bool))
    return result;
  return Value::condition(is_and ? truth * right.size() : truth + goes_on * right.size());
}

Value evaluate_chain(Activation& act, std::span<const Node* const> links, const Value& left) {
  const Node& link = *links[0];
  const Operand sides[] = {{&link[0], left}, {&link[1], evaluate(act, link[1])}};
  Value result = apply_binary(act, link, sides);
  if (links.size() == 1) return result;
  return Value::condition(both(act, link, truth_at(act, link, result), [&] {
    return truth_at(act, *links[1], evaluate_chain(act, links.subspan(1), sides[1].value));
  }));
}

/// Appends a display's items, which leaves the list open after a starred one of unknown length.
void append_items(Activation& act, std::span<const Node* const> nodes, List& list) {
  for (const Node* node : nodes) {
    if (node->kind != NodeKind::Starred) {
      list.append(evaluate(act, *node));
      continue;
    }
    const Ref<List> part = collect_at(act, (*node)[0], evaluate(act, (*node)[0]));
    for (const Value& item : part->items) list.append(item);
    if (part->is_open()) list.append_any(part->rest);
  }
}

Value set_of(const List& list) {
  const Ref<Dict> set = make<Dict>(Dict::Flavor::Set);
  for (const Value& item : list.items) set->set(item, Value::none());
  if (list.is_open()) set->open();
  return set;
}

Value evaluate_dict(Activation& act, const Node& node) {
  const Ref<Dict> dict = make<Dict>();
  for (const Node* item : node.children) {
    const Value first = evaluate(act, (*item)[0]);
    if (item->kind == NodeKind::Pair) {
      dict->set(first, evaluate(act, (*item)[1]));
      continue;
    }
    const Value entries = entries_of_mapping(act, (*item)[0], first);
    const auto* other = unwrapped(entries).as<Dict>();
    if (other == nullptr || other->is_open() || !can_visit(*other, other->entries().size())) {
      dict->reset(true);
      lose(entries);
      continue;
    }
    for (const Dict::Entry& entry : other->entries()) dict->set(entry.key, entry.value);
  }
  return dict;
}

Value evaluate_comprehension(Activation& act, const Node& node) {
  const Ref<Frame> frame = make<Frame>(*node.code, act.frame, act.frame->module);
  frame->slots[0] = evaluate(act, node[0]);
  act.node = &node;
  Value generator = make_generator(frame);
  if (node.kind == NodeKind::GeneratorExpression) return generator;
  const Ref<List> items = run_comprehension(act.in, *generator.as<Iterator>());
  if (node.kind == NodeKind::ListComprehension) return items;
  if (node.kind == NodeKind::SetComprehension) return set_of(*items);
  const Ref<Dict> dict = make<Dict>();
  if (items->is_open()) return lose(items), dict->open(), dict;
  for (const Value& item : items->items)
    if (const auto* pair = item.as<Tuple>()) dict->set(pair->items[0], pair->items[1]);
  return dict;
}

void render(Activation& act, const Node& node, builtins::Rendered& out) {
  Interpreter& in = act.in;
  for (const Node* part : node.children) {
    if (part->kind != NodeKind::FormatField) {
      out.text += part->text;
      continue;
    }
    Value value = evaluate(act, (*part)[0]);
    builtins::Rendered spec;
    if (part->children[1] != nullptr) render(act, (*part)[1], spec);
    if (part->integer != 0) {
      builtins::Rendered converted =
          part->integer == 's' ? builtins::to_str(in, value) : builtins::to_repr(in, value);
      out.is_exact = out.is_exact && converted.is_exact;
      value = Value::string(std::move(converted.text));
    }
    const builtins::Rendered text =
        builtins::format_value(in, value, spec.is_exact ? spec.text : "");
    constexpr std::int64_t kFreeBytes = 4096;
    const auto size = std::ssize(out.text) + std::ssize(text.text);
    const bool is_kept = size <= kFreeBytes || afford(in, size);
    if (is_kept) out.text += text.text;
    out.is_exact = out.is_exact && is_kept && text.is_exact && spec.is_exact;
  }
}

Value evaluate_format_string(Activation& act, const Node& node) {
  builtins::Rendered rendered;
  render(act, node, rendered);
  // A tensor library's strings are its messages, which are worth having with a `?` in them.
  if (act.frame->module->is_tensor_library) return Value::string(std::move(rendered.text));
  return builtins::text_value(act.in, std::move(rendered));
}

Value evaluate_node(Activation& act, const Node& node) {
  Interpreter& in = act.in;
  switch (node.kind) {
    case NodeKind::None:
      return Value::none();
    case NodeKind::Ellipsis:
      return Value::ellipsis();
    case NodeKind::Bool:
      return Value::boolean(node.integer != 0);
    case NodeKind::Int:
      return Value::integer(node.integer);
    case NodeKind::Float:
      return Value::real(node.real);
    case NodeKind::Imaginary:
      return make<Complex>(std::complex(0.0, node.real));
    case NodeKind::Text:
    case NodeKind::Bytes:
      return make<Str>(std::string(node.text), node.kind == NodeKind::Bytes);
    case NodeKind::FormatString:
      return evaluate_format_string(act, node);
    case NodeKind::Variable:
      return narrowed(load_variable(act, node));
    case NodeKind::Attribute:
      return read_attribute(act, node, evaluate(act, node[0]));
    case NodeKind::Subscript: {
      const Operand parts[] = {{&node[0], evaluate(act, node[0])},
                               {&node[1], evaluate(act, node[1])}};
      return at_site(act, node, parts, Value(),
                     [&] { return narrowed(get_item(in, parts[0].value, parts[1].value)); });
    }
    case NodeKind::Slice: {
      Value start = evaluate_or_none(act, node.children[0]);
      Value stop = evaluate_or_none(act, node.children[1]);
      return make<Slice>(std::move(start), std::move(stop),
                         evaluate_or_none(act, node.children[2]));
    }
    case NodeKind::Call:
      return evaluate_call(act, node);
    case NodeKind::Unary: {
      if (node.op == Operator::Not) return Value::condition(test(act, node));
      const Operand operand{&node[0], evaluate(act, node[0])};
      return at_site(act, node, {&operand, 1}, Value(), [&] {
        return for_each_alternative(in, operand.value,
                                    [&](const Value& each) { return unary(in, node.op, each); });
      });
    }
    case NodeKind::Binary:
    case NodeKind::Compare: {
      const Operand sides[] = {{&node[0], evaluate(act, node[0])},
                               {&node[1], evaluate(act, node[1])}};
      return apply_binary(act, node, sides);
    }
    case NodeKind::CompareChain:
      return evaluate_chain(act, node.children, evaluate(act, node[0][0]));
    case NodeKind::And:
    case NodeKind::Or:
      return evaluate_logical(act, node);
    case NodeKind::Conditional:
      return choose(
          act, test(act, node[0]), [&] { return evaluate(act, node[1]); },
          [&] { return evaluate(act, node[2]); }, &node[0]);
    case NodeKind::Walrus: {
      Value value = evaluate(act, node[1]);
      store_variable(act, node[0], value);
      return value;
    }
    case NodeKind::Tuple:
      return evaluate_tuple(act, node.children);
    case NodeKind::List:
    case NodeKind::Set: {
      const Ref<List> list = make<List>();
      append_items(act, node.children, *list);
      return node.kind == NodeKind::List ? Value(list) : set_of(*list);
    }
    case NodeKind::Dict:
      return evaluate_dict(act, node);
    case NodeKind::Magic:
      return evaluate_magic(act, node);
    case NodeKind::Lambda:
      return make_function(act, *node.code);
    case NodeKind::ListComprehension:
    case NodeKind::SetComprehension:
    case NodeKind::DictComprehension:
    case NodeKind::GeneratorExpression:
      return evaluate_comprehension(act, node);
    default:
      for (const Node* operand : node.children) evaluate_or_none(act, operand);
      return Value::unknown();
  }
}

[[gnu::noinline]] Value evaluate_traced(Activation& act, const Node& expression) {
  LossScope scope(*act.frame, expression);
  Value value = evaluate_node(act, expression);
  if (!act.is_library) trace_value(act.in, {act.frame->code.file, &expression}, value);
  scope.finish(value);
  return value;
}

}  // namespace

Value evaluate(Activation& act, const Node& expression) {
  act.in.budget.meter.done += work::kVisit / 2;
  if (act.in.options.traces) return evaluate_traced(act, expression);
  // A function's own variable is common enough to spare it the general dispatch.
  if (const Binding binding = expression.binding;
      expression.kind == NodeKind::Variable && binding.depth == 0 &&
      static_cast<std::size_t>(binding.slot) < act.frame->slots.size()) {
    const Value& value = act.frame->slots[binding.slot];
    if (value.is_bound() && value.as<LazyImport>() == nullptr) return narrowed(value);
  }
  return evaluate_node(act, expression);
}

Size test(Activation& act, const Node& expression, std::vector<Operand>* compared) {
  const auto side = [&](std::size_t index) { return test(act, expression[index]); };
  if (expression.kind == NodeKind::And)
    return both(act, expression[0], side(0), [&] { return side(1); });
  if (expression.kind == NodeKind::Or)
    return Size(1) - both(act, expression[0], Size(1) - side(0), [&] { return Size(1) - side(1); });
  if (expression.kind == NodeKind::Unary && expression.op == Operator::Not)
    return Size(1) - side(0);
  if (expression.kind != NodeKind::Compare || compared == nullptr)
    return truth_at(act, expression, evaluate(act, expression));
  const Operand sides[] = {{&expression[0], evaluate(act, expression[0])},
                           {&expression[1], evaluate(act, expression[1])}};
  compared->assign(std::begin(sides), std::end(sides));
  return truth_at(act, expression, apply_binary(act, expression, sides));
}

Value evaluate_in(Interpreter& in, const Ref<Frame>& frame, const Node& expression) {
  Activation act(in, frame);
  Value value = Value::unknown();
  const Scoped raised(in.exceptions.raised, {});
  guarded(act, [&] { return value = evaluate(act, expression), Flow::Next; });
  return value;
}

Ref<List> collect_at(Activation& act, const Node& node, const Value& iterable) {
  const Operand operand{&node, iterable};
  const Value items =
      at_site(act, node, {&operand, 1}, Value(), [&] { return Value(collect(act.in, iterable)); });
  return items.is_unknown() ? collect(act.in, items) : Ref(items.as<List>());
}

Value evaluate_tuple(Activation& act, std::span<const Node* const> items) {
  Values values;
  values.reserve(items.size());
  // `(*x.shape[:-1], n)` keeps its last sizes though the rank is unknown.
  Value head;
  bool is_known = true;
  for (const Node* node : items) {
    if (node->kind != NodeKind::Starred) {
      values.push_back(evaluate(act, *node));
      continue;
    }
    const Value part = evaluate(act, (*node)[0]);
    if (part.as<OpenShape>() != nullptr) {
      const Value before = Value::tuple(std::exchange(values, {}));
      head = open_shape_binary(
          Operator::Add, head.is_bound() ? open_shape_binary(Operator::Add, head, before) : before,
          part);
      continue;
    }
    const Ref<List> list = collect_at(act, (*node)[0], part);
    values.insert(values.end(), list->items.begin(), list->items.end());
    is_known = is_known && !list->is_open();
    lose(list->rest);
  }
  Value tuple = Value::tuple(std::move(values));
  if (!is_known) return lose(tuple), Value::unknown();
  return head.is_bound() ? open_shape_binary(Operator::Add, head, tuple) : tuple;
}

Value read_attribute(Activation& act, const Node& attribute, const Value& object) {
  const Operand operand{&attribute[0], object};
  Value member = at_site(act, attribute, {&operand, 1}, Value(),
                         [&] { return narrowed(get_attribute(act.in, object, attribute.name)); });
  const auto* module = object.as<Module>();
  if (module == nullptr || !module->is_model || !member.is_unknown(Value::Sort::Any) ||
      member.has_alternatives())
    return member;
  return named_unknown(act.in, fmt::format("{}.{}", module->name, attribute.name.text()));
}

Ref<Function> make_function(Activation& act, const Code& code) {
  Ref<Function> function = make<Function>(code, act.frame);
  function->defaults.reserve(code.parameters.size());
  for (const Parameter& parameter : code.parameters)
    function->defaults.push_back(
        parameter.default_value != nullptr ? evaluate(act, *parameter.default_value) : Value());
  return function;
}

}  // namespace tsensor
