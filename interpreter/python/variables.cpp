#include <algorithm>

#include "interpreter/memo/call_memo.hpp"
#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/control.hpp"
#include "interpreter/paths/observation.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/builtin_types.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/python/magic_effects.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/syntax/targets.hpp"
#include "interpreter/tensors/tensors.hpp"
#include "interpreter/values/joiner.hpp"
#include "interpreter/values/losses.hpp"

namespace tsensor {
namespace {

template <typename SomeFrame>
SomeFrame* frame_of(SomeFrame& frame, Binding binding) {
  SomeFrame* owner = &frame;
  for (int depth = 0; depth < binding.depth && owner != nullptr; ++depth)
    owner = owner->parent.get();
  const bool has_slot =
      owner != nullptr && static_cast<std::size_t>(binding.slot) < owner->slots.size();
  return has_slot ? owner : nullptr;
}

Value load_global(Interpreter& in, Module& module, Name name) {
  if (module.is_model) {
    Value value = model_global(in, module, name);
    if (in.recordings.is_active()) note_model_read(in, value);
    return value;
  }
  if (Value own = own_global(in, module, name); own.is_bound()) return own;
  const Module* owner = module.enclosing ? module.enclosing.get() : &module;
  if (in.options.is_script && owner == in.loaded.main.get()) return prelude_value(in, name);
  return exported_builtin(in, name);
}

bool is_bound_somewhere(const Code& code, const Node& variable) {
  const std::vector<const Node*> bound = bound_variables(*code.file->top().body);
  return variable.binding.slot != Binding::kGlobal ||
         std::any_of(bound.begin(), bound.end(),
                     [&](const Node* each) { return each->name == variable.name; });
}

Value undefined(Activation& act, const Node& variable) {
  Interpreter& in = act.in;
  const Module& module = *act.frame->module;
  const std::string_view name = variable.name.text();
  if (act.is_model) throw PythonError{"NameError", fmt::format("name '{}' is not defined", name)};
  if (Value implied = ipython_builtin(act, variable.name); implied.is_bound()) return implied;
  if (is_entry(act) && variable.binding.slot == Binding::kGlobal) {
    if (Value implied = prelude_value(in, variable.name); implied.is_bound()) return implied;
  }
  // A variable may have been bound on a path that was dropped, or by a turn that is yet to come.
  const bool is_certain =
      is_strict(act) && &module == in.loaded.main.get() && !module.attributes.is_open &&
      module.star_imports.empty() && !name.starts_with("__") &&
      !(in.heap.has_other_paths() && is_bound_somewhere(act.frame->code, variable));
  if (LossTrace* trace = LossTrace::current()) trace->note_used(act.frame->module);
  if (!is_certain) return Value::unknown();
  Raised raised = unplaced_failure("undefined-name", fmt::format("name '{}' is not defined", name),
                                   exception_class(in, "NameError"));
  raised.is_about_tensors = raised.failure->is_operation = false;
  locate(in, *raised.failure, variable);
  if (is_caught(in, raised.type)) throw std::move(raised);
  report(in, *raised.failure);
  return Value::failed();
}

[[noreturn]] void fail_to_unpack(Interpreter& in, const Value& source, const std::string& found,
                                 std::size_t names, bool has_star, bool is_about_tensors) {
  const auto* tuple = source.as<Tuple>();
  const bool is_shape = source.as<OpenShape>() != nullptr || (tuple != nullptr && tuple->shape_of);
  std::string message =
      fmt::format("cannot unpack {} into {}{} names", found, has_star ? "at least " : "", names);
  if (!is_shape && !is_about_tensors) throw PythonError{"ValueError", std::move(message)};
  throw_failure(in, {Fault::UnpackMismatch, std::move(message), std::nullopt, "ValueError"},
                Library::NumPy);
}

/// Unpacking `source` into exactly `count` names teaches its length, where that was not known.
Value learn_length(Interpreter& in, const Value& source, std::int64_t count) {
  if (const auto* open = source.as<OpenShape>()) {
    const Shape shape = open->shape.resolved();
    const bool may_fit = equal(shape.rank(), count) != Truth::No;
    if (!may_fit) fail_to_unpack(in, source, "the shape " + shape.to_string(), count, false, true);
    mark_undecided(in);
    return shape_value(shape.is_open() ? assume_rank(shape, static_cast<int>(count)) : shape,
                       open->library);
  }
  const Tensor* tensor = tensor_of(source);
  if (tensor == nullptr) return source;
  const Size length = tensor_length(in, *tensor);
  if (fits(length, count) == Truth::No)
    fail_to_unpack(in, source, fmt::format("a tensor of shape {}", tensor->shape.resolved()), count,
                   false, true);
  assume_equal(length, count);
  Values rows;
  for (std::int64_t row = 0; row < count; ++row)
    rows.push_back(tensor_item(in, source, Value::integer(row)));
  return Value::tuple(std::move(rows));
}

/// One value for each target, with a list for the starred one.
Values unpack(Interpreter& in, const Value& source, std::size_t count, std::size_t star) {
  const bool has_star = star < count;
  const std::size_t fixed = count - (has_star ? 1 : 0);
  if (const auto* open = source.as<OpenShape>(); open != nullptr && has_star) {
    const Shape shape = assume_min_rank(open->shape.resolved(), static_cast<int>(fixed - star));
    Values values(count);
    for (std::size_t i = 0; i < count; ++i)
      values[i] = Value::integer(i > star ? shape[static_cast<int>(i - count)] : Size::unknown());
    values[star] = collect(in, Value::unknown());
    return values;
  }
  const Value sized =
      has_star ? source : learn_length(in, source, static_cast<std::int64_t>(count));
  if (const auto* tuple = sized.as<Tuple>();
      tuple != nullptr && !has_star && tuple->items.size() == count)
    return tuple->items;
  const Ref<List> list = collect(in, sized);
  Values& items = list->items;
  if ((!list->is_open() && items.size() < fixed) || (!has_star && items.size() > count)) {
    const auto* tuple = source.as<Tuple>();
    const bool has_tensors = std::any_of(
        items.begin(), items.end(), [](const Value& item) { return tensor_of(item) != nullptr; });
    fail_to_unpack(in, source,
                   tuple != nullptr && tuple->shape_of
                       ? "the shape " + builtins::to_repr(in, Value::tuple(items)).text
                       : fmt::format("{} value{}", items.size(), items.size() == 1 ? "" : "s"),
                   fixed, has_star, has_tensors || type_name(in, source) == "ndarray");
  }
  if (!name_of_unknown(in, source).empty() && !has_star) {
    while (items.size() < count) items.push_back(derived_unknown(in, source, ""));
  } else if (list->is_open()) {
    const Value any = has_star ? list->any_element() : list->rest;
    items.resize(std::min(items.size(), std::min(star, count)));
    while (items.size() < count) items.push_back(one_of(any));
    if (has_star) items[star] = builtins::open_list(any);
  } else if (has_star) {
    const auto first = items.begin() + static_cast<std::ptrdiff_t>(star);
    const auto last = items.end() - static_cast<std::ptrdiff_t>(fixed - star);
    Value rest = Value::list(Values(first, last));
    items.insert(items.erase(first, last), std::move(rest));
  }
  return std::move(items);
}

void assign_each(Activation& act, const Node& targets, const Operand& source,
                 const Node& statement) {
  const auto nodes = targets.children;
  const std::size_t star =
      std::find_if(nodes.begin(), nodes.end(),
                   [](const Node* node) { return node->kind == NodeKind::Starred; }) -
      nodes.begin();
  Values values;
  const Value outcome =
      at_site(act, statement, {&source, source.node != nullptr ? 1U : 0U}, Value(), [&] {
        if (source.value.is_failed()) return source.value;
        if (!source.value.has_alternatives()) {
          values = unpack(act.in, source.value, nodes.size(), star);
          return Value::none();
        }
        const Value joined = for_each_alternative(act.in, source.value, [&](const Value& each) {
          return Value::tuple(unpack(act.in, each, nodes.size(), star));
        });
        values = unpack(act.in, joined, nodes.size(), nodes.size());
        return Value::none();
      });
  for (std::size_t i = 0; i < nodes.size(); ++i)
    assign(act, i == star ? (*nodes[i])[0] : *nodes[i],
           {nullptr, outcome.is_none() ? std::move(values[i]) : one_of(outcome)}, statement);
}

void store_item(Activation& act, const Node& statement, const Operand& object, const Operand& index,
                const Operand& source) {
  const Operand operands[] = {object, index, source};
  at_site(act, statement, std::span(operands).first(source.node != nullptr ? 3 : 2), Value(), [&] {
    set_item(act.in, object.value, index.value, source.value);
    return object.value;
  });
}

void store_attribute(Activation& act, const Node& statement, const Value& object, Name name,
                     const Operand& source) {
  at_site(act, statement, {&source, source.node != nullptr ? 1U : 0U}, Value(), [&] {
    set_attribute(act.in, object, name, source.value);
    return Value::none();
  });
}

}  // namespace

Value peek_variable(const Frame& frame, const Node& variable) {
  if (variable.binding.slot != Binding::kGlobal) {
    const Frame* owner = frame_of(frame, variable.binding);
    return owner != nullptr ? owner->slots[variable.binding.slot] : Value();
  }
  const Value* value = frame.module->attributes.find(variable.name);
  return value != nullptr ? *value : Value();
}

Value load_variable(Activation& act, const Node& variable) {
  if (variable.binding.slot != Binding::kGlobal) {
    Frame* owner = frame_of(*act.frame, variable.binding);
    if (owner == nullptr) return Value::unknown();
    if (Recordings& recordings = act.in.recordings; variable.binding.depth > 0 &&
                                                    recordings.is_active() &&
                                                    !Heap::made_since(*owner, recordings.since))
      recordings.note_read(*owner, {}, variable.binding.slot);
    const Value& value = owner->slots[variable.binding.slot];
    if (value.is_bound()) return value.as<LazyImport>() != nullptr ? force(act.in, value) : value;
    if (owner->code.kind != Code::Kind::Class) return undefined(act, variable);
  }
  Value value = load_global(act.in, *act.frame->module, variable.name);
  return value.is_bound() ? value : undefined(act, variable);
}

void store_global(Interpreter& in, Module& module, Name name, Value value) {
  if (!module.is_model) return module.set(name, std::move(value));
  // A model's definitions are made on demand and must never be undone, so it has no undo log.
  if (!in.activation->is_model || in.activation->frame->code.kind != Code::Kind::Module)
    in.heap.note_definition_change();
  if (in.heap.has_other_paths()) value = join(value, model_attribute(in, module, name));
  module.attributes.set(name, std::move(value));
}

void store_variable(Activation& act, const Node& variable, Value value) {
  Interpreter& in = act.in;
  if (in.options.traces && !act.is_library && value.is_bound())
    trace_value(in, {act.frame->code.file, &variable}, value);
  if (variable.binding.slot == Binding::kGlobal)
    return store_global(in, *act.frame->module, variable.name, std::move(value));
  Frame* owner = frame_of(*act.frame, variable.binding);
  if (owner == nullptr) return;
  owner->will_write();
  owner->slots[variable.binding.slot] = std::move(value);
}

void assign(Activation& act, const Node& target, const Operand& source, const Node& statement) {
  switch (target.kind) {
    case NodeKind::Variable:
      return store_variable(act, target, source.value);
    case NodeKind::Attribute:
      return store_attribute(act, statement, evaluate(act, target[0]), target.name, source);
    case NodeKind::Subscript: {
      const Operand object{&target[0], evaluate(act, target[0])};
      return store_item(act, statement, object, {&target[1], evaluate(act, target[1])}, source);
    }
    case NodeKind::Tuple:
    case NodeKind::List:
      return assign_each(act, target, source, statement);
    default:
      return;
  }
}

void execute_augmented(Activation& act, const Node& statement) {
  Interpreter& in = act.in;
  const Node& target = statement[0];
  Operand parts[2];
  Operand sides[2] = {{&target}, {&statement[1]}};
  if (target.kind != NodeKind::Variable) parts[0] = {&target[0], evaluate(act, target[0])};
  if (target.kind == NodeKind::Subscript) {
    parts[1] = {&target[1], evaluate(act, target[1])};
    sides[0].value = at_site(act, target, parts, Value(),
                             [&] { return get_item(in, parts[0].value, parts[1].value); });
  } else {
    sides[0].value = target.kind == NodeKind::Attribute
                         ? read_attribute(act, target, parts[0].value)
                         : evaluate(act, target);
  }
  sides[1].value = evaluate(act, statement[1]);
  const Operand result{&statement[1], at_site(act, statement, sides, Value(), [&] {
                         return for_each_alternative(in, sides[0].value, [&](const Value& each) {
                           // A list that was lost may be what grows here.
                           if (each.is_unknown() && sides[1].value.as<List>() != nullptr)
                             escape(in, each);
                           return binary_in_place(in, statement.op, each, sides[1].value);
                         });
                       })};
  if (target.kind == NodeKind::Subscript)
    return store_item(act, statement, parts[0], parts[1], result);
  if (target.kind == NodeKind::Attribute)
    return store_attribute(act, statement, parts[0].value, target.name, result);
  store_variable(act, target, result.value);
}

void execute_delete(Activation& act, const Node& target) {
  if (target.kind == NodeKind::Variable) return store_variable(act, target, Value());
  if (target.kind == NodeKind::Attribute)
    return delete_attribute(act.in, evaluate(act, target[0]), target.name);
  if (target.kind == NodeKind::Subscript) {
    const Value object = evaluate(act, target[0]);
    return delete_item(act.in, object, evaluate(act, target[1]));
  }
  for (const Node* part : target.children) execute_delete(act, *part);
}

}  // namespace tsensor
