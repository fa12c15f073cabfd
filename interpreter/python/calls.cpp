#include <algorithm>

#include "interpreter/files/skipped_writes.hpp"
#include "interpreter/memo/call_memo.hpp"
#include "interpreter/paths/budget.hpp"
#include "interpreter/paths/control.hpp"
#include "interpreter/paths/limits.hpp"
#include "interpreter/paths/observation.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/paths/totals.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/python/mapping_entries.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/tensors/contracts.hpp"
#include "interpreter/tensors/look_alikes.hpp"
#include "interpreter/tensors/networks.hpp"
#include "interpreter/tensors/tensors.hpp"

namespace tsensor {
namespace {

/// A model binds a keyword that is Unknown as it would one that is perhaps not given.
bool takes_optional_keywords(const Value& callee) {
  const auto* method = callee.as<BoundMethod>();
  const auto* function = (method != nullptr ? method->function : callee).as<Function>();
  if (function != nullptr) return function->module().is_tensor_library;
  const auto* body =
      callee.as<Class>() != nullptr ? callee.as<Class>()->frame.as<Frame>() : nullptr;
  return body != nullptr && body->module->is_tensor_library;
}

void add_keywords(const Value& mapping, const Value& callee, Arguments& arguments) {
  const auto* dict = unwrapped(mapping).as<Dict>();
  if (dict == nullptr || !dict->lists_all_keys()) {
    arguments.more_keywords = true;
    if (dict != nullptr)
      for (const Dict::Entry& entry : dict->entries()) lose(entry.value);
    return mapping.has_alternatives() ? lose(mapping) : void();
  }
  for (const Dict::Entry& entry : dict->entries()) {
    const auto* key = entry.key.as<Str>();
    if (entry.is_optional) lose(entry.value);
    if (key == nullptr || (entry.is_optional && !takes_optional_keywords(callee))) {
      arguments.more_keywords = true;
    } else {
      arguments.keywords.emplace_back(key->name(),
                                      entry.is_optional ? Value::unknown() : entry.value);
    }
  }
}

/// Whether `callee` takes sizes one by one or as one shape, which a model says by `*sizes`.
bool takes_sizes(const Value& callee) {
  const auto* method = callee.as<BoundMethod>();
  const auto* function = (method != nullptr ? method->function : callee).as<Function>();
  if (function == nullptr || !function->module().is_tensor_library) return false;
  const std::size_t first = method != nullptr ? 1 : 0;
  return first < function->code.parameters.size() &&
         function->code.parameters[first].kind == Parameter::Kind::Rest &&
         function->code.parameters[first].name == TSENSOR_NAME("sizes");
}

void evaluate_arguments(Activation& act, const Node& call, const Value& callee,
                        Arguments& arguments, std::vector<Operand>& operands) {
  // The arguments as one shape, if they start with `*shape` of unknown rank.
  Value shape_tail;
  for (const Node* node : call.children.subspan(1)) {
    const bool is_wrapped = node->kind == NodeKind::Keyword || node->kind == NodeKind::Starred ||
                            node->kind == NodeKind::DoubleStarred;
    const Node& expression = is_wrapped ? (*node)[0] : *node;
    Value value = evaluate(act, expression);
    if (!act.is_model) operands.push_back({&expression, value});
    if (node->kind == NodeKind::Keyword) {
      arguments.keywords.emplace_back(node->name, std::move(value));
    } else if (node->kind == NodeKind::DoubleStarred) {
      add_keywords(entries_of_mapping(act, expression, value), callee, arguments);
    } else if (node->kind == NodeKind::Starred) {
      const Ref<List> items = collect_at(act, expression, value);
      const bool is_first = arguments.positional.empty() && !arguments.more_positional;
      shape_tail = value.as<OpenShape>() != nullptr && is_first ? value : Value();
      if (!arguments.more_positional)
        arguments.positional.insert(arguments.positional.end(), items->items.begin(),
                                    items->items.end());
      lose(items->rest);
      arguments.more_positional = arguments.more_positional || items->is_open();
    } else if (!arguments.more_positional) {
      arguments.positional.push_back(std::move(value));
    } else if (shape_tail.is_bound()) {
      shape_tail = open_shape_binary(Operator::Add, shape_tail, Value::tuple({value}));
    } else {
      lose(value);
    }
  }
  if (shape_tail.is_bound() && arguments.more_positional && takes_sizes(callee)) {
    arguments.positional = {shape_tail};
    arguments.more_positional = false;
  }
}

/// The first argument with alternatives that `callee` has to tell apart, or null. Other functions
/// pass such a value on, or fork where they use it.
Value* argument_to_split(const Value& callee, Arguments& arguments) {
  const auto* native = callee.as<Native>();
  const auto* function = callee.as<Function>();
  if (function != nullptr ? !function->module().is_model : native == nullptr) return nullptr;
  const auto is_converted = [&](std::size_t index) {
    const std::vector<Parameter>& parameters = function->code.parameters;
    return index < parameters.size() && parameters[index].annotation != nullptr;
  };
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!arguments.positional[i].has_alternatives()) continue;
    if (function != nullptr
            ? is_converted(i)
            : native->op != nullptr ||
                  (i == 0 && NativeFamily::find("op", native->function->name) != native->function))
      return &arguments.positional[i];
  }
  for (auto& [name, value] : arguments.keywords) {
    if (function == nullptr || !value.has_alternatives()) continue;
    const std::vector<Parameter>& parameters = function->code.parameters;
    if (is_converted(std::ranges::find(parameters, name, &Parameter::name) - parameters.begin()))
      return &value;
  }
  return nullptr;
}

/// A trainer or a logger uses the layers that it is given, where a function may be there to rebuild
/// them.
bool is_method_of_unknown_object(const Interpreter& in, const Value& receiver,
                                 const Value& callee) {
  if (!receiver.is_bound() || receiver.as<Module>() != nullptr || !callee.is_unknown() ||
      callee.has_alternatives())
    return false;
  const std::string_view name = name_of_unknown(in, callee);
  return name.empty() || name.find("()") != std::string_view::npos;
}

bool is_from_library(const Value& callee) {
  const auto* method = callee.as<BoundMethod>();
  const auto* function = (method != nullptr ? method->function : callee).as<Function>();
  return function != nullptr ? function->module().is_model
                             : callee.as<Class>() != nullptr && callee.as<Class>()->is_model;
}

Value call_native(Interpreter& in, const Native& native, Arguments& arguments) {
  if (arguments.more_positional || arguments.more_keywords)
    return call_unknown(in, Value::unknown(), arguments);
  if (native.op != nullptr) return call_op(in, *native.op, arguments);
  if (native.is_method && !native.keeps_receiver && !arguments.positional.empty()) {
    arguments.positional[0] = unwrapped(arguments.positional[0]);
    if (arguments.positional[0].is_unknown()) return call_unknown(in, Value::unknown(), arguments);
  }
  try {
    return native.function->run(in, arguments);
  } catch (const OpFailure& failure) {
    throw_failure(in, failure, calling_library(in, arguments.positional));
  } catch (const CannotTell&) {
    mark_undecided(in);
    return Value::unknown();
  }
}

/// What a model's `op.NAME` is, once that has been looked up; otherwise null. The models call
/// these all the time.
const Value* known_primitive(const Activation& act, const Node& target) {
  if (!act.is_model || target.kind != NodeKind::Attribute || target[0].name != TSENSOR_NAME("op") ||
      target[0].kind != NodeKind::Variable || target[0].binding.slot != Binding::kGlobal)
    return nullptr;
  const Value* primitives = act.frame->module->outer_names.find(target[0].name);
  const Value* found =
      primitives != nullptr ? primitives->as<Module>()->attributes.find(target.name) : nullptr;
  return found != nullptr && found->as<Native>() != nullptr ? found : nullptr;
}

Value call_instance(Interpreter& in, const Value& callee, Arguments arguments) {
  const Value method = special_method(in, callee, TSENSOR_NAME("__call__"));
  if (!method.is_bound()) return call_unknown(in, Value::unknown(), arguments);
  // An object with a name of its own, such as a ufunc, stands for a function and is no layer.
  const auto* instance = callee.as<Instance>();
  if (instance != nullptr && instance->attributes.find(TSENSOR_NAME("__name__")) != nullptr)
    return call(in, method, std::move(arguments));
  LayerCall layer{callee, arguments.positional};
  for (const auto& keyword : arguments.keywords) layer.inputs.push_back(keyword.second);
  const auto run = [&] { return call(in, method, std::move(arguments)); };
  LayerRun running(in, callee, layer.inputs);
  try {
    Value result = in.options.traces ? trace_layer_call(in, layer, run) : run();
    running.finish();
    return result;
  } catch (Raised& raised) {
    if (raised.failure && raised.failure->place.file == nullptr)
      raised.failure->layers.insert(raised.failure->layers.begin(), std::move(layer));
    throw;
  }
}

/// Whether running `code` once more would go on without end, as far as can be known.
bool recurses_blindly(const Interpreter& in, const Function& function, const Arguments& arguments) {
  if (!in.heap.has_other_paths()) return false;
  // A call in both arms of each of many nested branches doubles the work with every level.
  constexpr std::size_t kManyPaths = 12;
  if (in.heap.other_paths() > kManyPaths && in.budget.steps > budget::kLoopSteps &&
      !function.module().is_model)
    return true;
  int allowed = budget::kUnknownRecursion * (function.module().is_model ? 2 : 1);
  // A pass through a tree of layers ends where the tree does.
  const bool is_walk = function.module().is_model &&
                       (function.code.name == TSENSOR_NAME("__call__") ||
                        function.code.name == TSENSOR_NAME("forward")) &&
                       receiver_of(arguments) != nullptr;
  for (const Activation* act = in.activation; act != nullptr && allowed > 0; act = act->caller)
    if (&act->frame->code == &function.code && act->is_branched() &&
        (!is_walk || act->frame->slots[0].identical(arguments[0])))
      --allowed;
  return allowed == 0;
}

bool is_too_deep(const Interpreter& in) {
  const auto used = in.stack_base - static_cast<const char*>(__builtin_frame_address(0));
  return in.call_depth >= budget::kCallDepth * (in.activation->is_model ? 2 : 1) ||
         used > static_cast<std::ptrdiff_t>(Evaluator::kStackBytes / 4 * 3);
}

std::optional<std::string> bind_keywords(Frame& frame, Arguments& arguments, Dict* rest) {
  const std::vector<Parameter>& parameters = frame.code.parameters;
  for (auto& [name, value] : arguments.keywords) {
    const auto found =
        std::find_if(parameters.begin(), parameters.end(), [&name = name](const Parameter& each) {
          return each.name == name && (each.kind == Parameter::Kind::Either ||
                                       each.kind == Parameter::Kind::KeywordOnly);
        });
    if (found == parameters.end()) {
      if (rest == nullptr)
        return fmt::format("got an unexpected keyword argument '{}'", name.text());
      rest->set(Value::string(std::string(name.text())), value);
      continue;
    }
    Value& slot = frame.slots[found - parameters.begin()];
    if (slot.is_bound()) return fmt::format("got multiple values for argument '{}'", name.text());
    slot = value;
  }
  return std::nullopt;
}

/// The libraries take any sequence for sizes or data, and their models take lists.
void convert_sequences(Interpreter& in, Arguments& arguments) {
  const auto convert = [&in](Value& value) {
    const auto* instance = value.as<Instance>();
    if (instance == nullptr || !instance->type->is_model) return;
    if (auto list = call_special(in, value, TSENSOR_NAME("__as_list__"))) value = std::move(*list);
  };
  std::ranges::for_each(arguments.positional, convert);
  for (auto& keyword : arguments.keywords) convert(keyword.second);
}

Value run_function(Interpreter& in, Function& function, Arguments& arguments) {
  const Module& module = function.module();
  if (module.is_tensor_library) {
    if (in.activation != nullptr && !in.activation->frame->module->is_tensor_library &&
        function.code.name != TSENSOR_NAME("__setattr__"))
      convert_sequences(in, arguments);
    return call_model(in, function, arguments);
  }
  const Ref<Frame> frame = make<Frame>(function.code, function.parent, function.parent->module);
  if (const auto problem = bind_arguments(*frame, function, arguments)) {
    if (!module.is_model)
      throw PythonError{"TypeError", fmt::format("{}() {}", function.code.name.text(), *problem)};
    note_unmodelled(in, fmt::format("{}, which {}", function.code.name.text(), *problem));
    return call_unknown(in, Value::unknown(), arguments);
  }
  if (module.is_model)
    return convert_arguments(in, *frame) ? enter_function(in, frame) : Value::unknown();
  if (module.is_installed) return enter_function(in, frame);
  if (in.muted == 0 && !in.guesses.is_open(Guess::Kind::Handler))
    in.coverage.called.insert(&function.code);
  return enter_function(in, frame, check_arguments(in, *frame));
}

}  // namespace

std::optional<std::string> bind_arguments(Frame& frame, const Function& function,
                                          Arguments& arguments) {
  const std::vector<Parameter>& parameters = function.code.parameters;
  auto next = arguments.positional.begin();
  const auto end = arguments.positional.end();
  Ref<Dict> rest;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Parameter::Kind kind = parameters[i].kind;
    if (kind <= Parameter::Kind::Either && next != end) {
      frame.slots[i] = *next++;
    } else if (kind == Parameter::Kind::Rest) {
      frame.slots[i] =
          arguments.more_positional ? Value::unknown() : Value::tuple(Values(next, end));
      for (; arguments.more_positional && next != end; ++next) lose(*next);
      next = end;
    } else if (kind == Parameter::Kind::RestKeywords) {
      frame.slots[i] = rest = make<Dict>();
      if (arguments.more_keywords) rest->open();
    }
  }
  if (next != end)
    return fmt::format("takes {} positional arguments but {} were given",
                       next - arguments.positional.begin(), arguments.size());
  if (auto problem = bind_keywords(frame, arguments, rest.get())) return problem;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (frame.slots[i].is_bound()) continue;
    const Parameter::Kind kind = parameters[i].kind;
    const bool may_be_given = (arguments.more_positional && kind <= Parameter::Kind::Either) ||
                              (arguments.more_keywords && kind != Parameter::Kind::PositionalOnly);
    frame.slots[i] = may_be_given ? Value::unknown() : function.defaults[i];
    if (!frame.slots[i].is_bound())
      return fmt::format("is missing the argument '{}'", parameters[i].name.text());
  }
  return std::nullopt;
}

Value evaluate_call(Activation& act, const Node& node) {
  Interpreter& in = act.in;
  const Node& target = node[0];
  std::vector<Operand> operands;
  Arguments arguments;
  arguments.positional.reserve(node.children.size());
  if (const Value* known = known_primitive(act, target)) {
    const Value primitive = *known;
    evaluate_arguments(act, node, primitive, arguments, operands);
    return at_site(act, node, operands, primitive,
                   [&] { return narrowed(call(in, primitive, std::move(arguments))); });
  }
  if (!act.is_model) operands.reserve(node.children.size());
  Value receiver;
  Value callee;
  if (target.kind == NodeKind::Attribute) {
    receiver = evaluate(act, target[0]);
    callee = receiver.is_unknown() && !receiver.has_alternatives()
                 ? unknown_method(act, receiver, target.name)
                 : read_attribute(act, target, receiver);
    if (!act.is_model && receiver.as<Module>() == nullptr)
      operands.push_back({&target[0], receiver});
  } else {
    callee = evaluate(act, target);
  }
  evaluate_arguments(act, node, callee, arguments, operands);
  return at_site(act, node, operands, callee, [&] {
    refuse_called_attribute(in, receiver, target.name);
    if (callee.is_unknown()) note_unmodelled_write(in, target);
    if (receiver.is_bound() && callee.is_unknown() && !is_harmless(in, callee)) {
      const auto is_unknown = [](const Alternative& each) { return each.value.is_unknown(); };
      if (std::ranges::any_of(alternatives_of(callee), is_unknown))
        for (const Alternative& each : alternatives_of(receiver))
          forget_receiver(in, each.value, target.name);
    }
    if (is_method_of_unknown_object(in, receiver, callee))
      return call_unknown(in, callee, arguments, Reach::Given);
    Value result = narrowed(call(in, callee, std::move(arguments)));
    if (result.is_unknown(Value::Sort::Any) && !result.has_alternatives() &&
        is_from_library(callee)) {
      Values given;
      for (const Operand& operand : operands) given.push_back(operand.value);
      escape_callbacks(in, given);
    }
    return result;
  });
}

Value call(Interpreter& in, const Value& callee, Values positional) {
  return call(in, callee, Arguments{std::move(positional)});
}

Value call(Interpreter& in, const Value& callee, Arguments arguments) {
  check_stack(in);
  if (const auto* method = callee.as<BoundMethod>()) {
    arguments.positional.insert(arguments.positional.begin(), method->self);
    return call(in, method->function, std::move(arguments));
  }
  if (callee.is(Value::Tag::DType)) {
    const Value convert = dtype_attribute(in, callee, TSENSOR_NAME("__call__"));
    return call(in, convert, std::move(arguments));
  }
  if (callee.has_alternatives())
    return for_each_alternative(in, callee,
                                [&](const Value& each) { return call(in, each, arguments); });
  if (callee.is_unknown()) return call_unknown(in, callee, arguments);
  if (Value* argument = argument_to_split(callee, arguments))
    return for_each_alternative(in, Value(*argument), [&](const Value& each) {
      *argument = each;
      return call(in, callee, arguments);
    });
  if (auto* function = callee.as<Function>())
    return call_function(in, *function, std::move(arguments));
  if (const auto* native = callee.as<Native>()) return call_native(in, *native, arguments);
  if (auto* type = callee.as<Class>()) return instantiate(in, type, std::move(arguments));
  if (const auto* descriptor = callee.as<Descriptor>())
    return call(in, descriptor->function, std::move(arguments));
  if (callee.as<Instance>() != nullptr) return call_instance(in, callee, std::move(arguments));
  if (callee.as<Module>() != nullptr || callee.as<TensorObject>() != nullptr)
    return call_unknown(in, Value::unknown(), arguments);
  throw PythonError{"TypeError", fmt::format("'{}' object is not callable", type_name(in, callee))};
}

Value call_function(Interpreter& in, Function& function, Arguments&& arguments) {
  if (in.activation != nullptr && is_too_deep(in)) {
    if (!in.is_dynamic() || in.heap.has_other_paths())
      return skip_call(in, function, arguments, "calls nest too deeply");
    std::string message = fmt::format("calls nest more than {} deep", budget::kCallDepth);
    if (!in.activation->is_model && is_caught(in, exception_class(in, "RecursionError")))
      throw PythonError{"RecursionError", std::move(message)};
    throw LimitExceeded{std::move(message)};
  }
  if (function.code.is_opaque)
    return skip_call(in, function, arguments, "it is async, or yields inside an expression");
  if (function.module().is_model ? is_overdrawn(in) : in.budget.is_spent())
    return skip_call(in, function, arguments, spent_budget(in));
  if (recurses_blindly(in, function, arguments))
    return skip_call(in, function, arguments, "it calls itself to an unknown depth");
  const bool is_within_model =
      function.module().is_model && in.activation != nullptr && in.activation->is_model;
  const bool is_within_package = function.module().is_installed && in.activation != nullptr &&
                                 in.activation->is_library && !has_layer_first(arguments);
  const auto run = [&] {
    return call_or_recall(in, function, arguments,
                          [&] { return run_function(in, function, arguments); });
  };
  if (in.budget.promising_limit == 0 || is_within_model || is_within_package) return run();
  return call_patiently(in, function, arguments, run);
}

Value enter_function(Interpreter& in, const Ref<Frame>& frame,
                     std::unique_ptr<SizeNames> size_names) {
  if (LossTrace* trace = LossTrace::current()) trace->note_called(frame->code);
  if (frame->code.is_generator) return make_generator(frame);
  std::optional<LayerRun> running;
  if (!frame->module->is_model && !frame->module->is_installed) running.emplace(in, *frame);
  Activation act(in, frame);
  act.size_names = std::move(size_names);
  Value result = run_body(act);
  if (running) running->finish();
  return result;
}

}  // namespace tsensor
