#include <algorithm>

#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/observation.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/tensors/gradients.hpp"
#include "interpreter/tensors/keras_tensors.hpp"
#include "interpreter/tensors/look_alikes.hpp"
#include "interpreter/tensors/object_arrays.hpp"
#include "interpreter/tensors/subclasses.hpp"
#include "interpreter/tensors/tensors.hpp"
#include "interpreter/tensors/torch_rules.hpp"
#include "runtime/ops/basic.hpp"

namespace tsensor {
namespace {

/// What the library makes of an argument that has to be a tensor.
Tensor as_argument(Call& call, const Datum& datum) {
  Tensor tensor = call.tensor(datum);
  if (tensor.strength != Strength::PythonScalar) return tensor;
  const Dialect::Promotion promotion = call.dialect().promotion;
  if (promotion == Dialect::Promotion::Torch)
    call.fail(Fault::InvalidType, "expected a tensor, not {}", datum.type_name());
  DType dtype = tensor.dtype;
  if (is_integer(dtype)) dtype = call.default_int();
  if (is_float(dtype)) dtype = call.default_float();
  if (is_complex(dtype)) dtype = complex_of(call.default_float());
  tensor.strength = Strength::Strong;
  tensor = ops::cast(call, tensor, dtype);
  const bool stays_weak = promotion != Dialect::Promotion::NumPy && dtype != DType::Bool;
  tensor.strength = stays_weak ? Strength::Weak : Strength::Strong;
  return tensor;
}

constexpr Op kAsArgument = declare<as_argument>("asarray", "");

Value to_tensor(Interpreter& in, const Value& value, Library library, bool is_optional) {
  if (const Tensor* tensor = tensor_of(value)) {
    if (tensor->library == Library::NumPy && library == Library::TensorFlow) {
      refuse_objects(in, value, library);
      const Datum array = to_datum(in, value);
      return run_op(in, library, *find_op("asarray"), {&array, 1});
    }
    const bool is_foreign = library == Library::Torch && tensor->library == Library::NumPy &&
                            !tensor->shape.is_open() && tensor->shape.listed() > 0;
    if (!is_foreign || in.activation->is_model) return value;
    throw_failure(
        in,
        {Fault::InvalidType, "expected a tensor, not a NumPy array; torch.from_numpy converts it"},
        library);
  }
  if (value.is_unknown(Value::Sort::Any) && !is_optional) return as_tensor(in, value, library);
  const Datum datum = to_datum(in, value);
  if (datum.is(Datum::Kind::Unknown)) {
    // A list of unknown length still has elements of a known shape.
    const auto* list = value.as<List>();
    const Value element = list != nullptr ? list->any_element() : Value::unknown();
    const Tensor* row = tensor_of(element);
    Tensor tensor = Tensor::unknown(library);
    if (row != nullptr && !row->shape.is_open() && !list->items.empty()) {
      tensor.shape = row->shape;
      tensor.shape.sizes.insert_at(0, Size::unknown());
    }
    return tensor_value(std::move(tensor));
  }
  return run_op(in, library, kAsArgument, {&datum, 1});
}

bool is_python_number(const Value& value) {
  return value.is_integer() || value.is(Value::Tag::Float) ||
         value.is_unknown(Value::Sort::Float) || value.as<Complex>() != nullptr;
}

/// A layer passes its caller's arguments on as they are, so unlike other models it may hand over an
/// array or another library object where only a tensor will do.
void require_layer_input(Interpreter& in, const Value& value) {
  const auto refuse = [&in](const std::string& found) {
    throw_failure(in, {Fault::InvalidType, "expected a tensor, not " + found}, Library::Torch);
  };
  const Tensor* tensor = tensor_of(value);
  if (tensor != nullptr && tensor->library == Library::NumPy && !tensor->shape.is_open() &&
      tensor->shape.listed() > 0)
    refuse("a NumPy array; torch.from_numpy converts it");
  const Values* items = builtins::items_of(unwrapped(value));
  if (items != nullptr && !items->empty() && tensor_of(items->front()) != nullptr)
    refuse(fmt::format("a {} whose first item is a tensor of shape {}", type_name(in, value),
                       tensor_of(items->front())->shape));
  const auto* instance = value.as<Instance>();
  if (instance == nullptr || !instance->type->is_model || instance->payload.is_bound() ||
      instance->type->lookup(TSENSOR_NAME("__torch_function__")) != nullptr)
    return;
  refuse("a " + std::string(type_name(in, value)));
}

/// False if the call's result has to be Unknown.
bool convert_argument(Interpreter& in, Value& value, Name annotation, bool is_optional,
                      const Frame& frame) {
  if (value.is_none() && is_optional) return true;
  const auto library = [&] { return frame.module->library.value_or(library_among(frame.slots)); };
  if (annotation == TSENSOR_NAME("Tensor")) {
    if (frame.module->name.starts_with("torch.nn")) require_layer_input(in, value);
    value = to_tensor(in, value, library(), is_optional);
    return tensor_of(value) != nullptr;
  }
  if (annotation == TSENSOR_NAME("Operand")) {
    if (const Tensor* tensor = tensor_of(value)) {
      const bool is_foreign_scalar = tensor->library == Library::NumPy &&
                                     library() == Library::Torch && tensor->shape.rank().is(0);
      if (is_foreign_scalar) {
        value = tensor_scalar(in, *tensor, false);
      } else if (library() == Library::Torch) {
        value = to_tensor(in, value, Library::Torch, is_optional);
      }
    } else if (!is_python_number(unwrapped(value))) {
      value = to_tensor(in, value, library(), is_optional);
    }
    return true;
  }
  if (annotation == TSENSOR_NAME("Tensors") || annotation == TSENSOR_NAME("Parts")) {
    // What only may be a tensor has no known rank.
    if (const Tensor* tensor = tensor_of(value); tensor != nullptr && !tensor->shape.is_open() &&
                                                 frame.module->name == "torch" &&
                                                 !in.activation->is_model)
      throw_failure(in, {Fault::InvalidType, "expected a list or tuple of tensors, not one tensor"},
                    Library::Torch);
    if (value.as<Iterator>() != nullptr && !in.activation->is_model &&
        frame.module->name == "torch")
      throw_failure(in,
                    {Fault::InvalidType,
                     "expected a list or tuple of tensors, not an iterator; put it in list(...)",
                     std::nullopt, "TypeError"},
                    Library::Torch);
    const Ref<List> items = collect(in, value);
    if (items->is_open()) {
      value = items;
      return annotation == TSENSOR_NAME("Parts") && tensor_of(items->any_element()) != nullptr;
    }
    const Library owner = frame.module->library.value_or(library_among(items->items));
    for (Value& item : items->items) item = to_tensor(in, item, owner, false);
    value = items;
    return true;
  }
  if (const Tensor* size = tensor_of(value); size != nullptr && annotation == TSENSOR_NAME("int") &&
                                             frame.module->name == "torch.nn" &&
                                             is_integer(size->dtype) && size->shape.rank().is(0))
    value = tensor_scalar(in, *size, false);
  if (!value.is_unknown() || is_optional) return true;
  if (annotation == TSENSOR_NAME("int")) value = Value::integer(value.size());
  if (annotation == TSENSOR_NAME("bool")) value = Value::condition(truthiness(in, value));
  if (annotation == TSENSOR_NAME("float")) value = Value::unknown(Value::Sort::Float);
  return true;
}

bool has_parameter(const Code& code, std::string_view name) {
  return std::any_of(code.parameters.begin(), code.parameters.end(),
                     [name](const Parameter& each) { return each.name == name; });
}

/// Renames keyword aliases, and takes out `out=`, which it returns.
Value normalise_keywords(const Function& function, Arguments& arguments) {
  Value out;
  const std::optional<Library> library = function.module().library;
  for (auto& [name, value] : arguments.keywords) {
    if (!library || has_parameter(function.code, name.text())) continue;
    if (name == TSENSOR_NAME("out")) out = std::move(value);
    for (const KeywordAlias& alias : dialect_of(*library).aliases)
      if (name == alias.alias && has_parameter(function.code, alias.keyword))
        name = Name(alias.keyword);
  }
  std::erase_if(arguments.keywords, [](const auto& keyword) { return !keyword.second.is_bound(); });
  return out.is_none() ? Value() : out;
}

void write_out(Interpreter& in, const Value& out, const Value& result) {
  const auto* targets = out.as<Tuple>();
  if (targets == nullptr) {
    const Tensor* target = tensor_of(out);
    if (target == nullptr || target->library != Library::Torch || tensor_of(result) == nullptr)
      return write_into(in, out, result);
    call(in, model_member(in, "torch", TSENSOR_NAME("_write_out")), Values{out, result});
    return;
  }
  for (std::size_t i = 0; i < targets->items.size(); ++i)
    write_out(in, targets->items[i],
              tensor_of(result) != nullptr
                  ? result
                  : get_item(in, result, Value::integer(static_cast<std::int64_t>(i))));
}

/// An argument whose class takes over PyTorch's functions, or null.
const Value* find_override(const Values& values, bool looks_inside = true) {
  for (const Value& value : values) {
    const auto* instance = value.as<Instance>();
    if (instance != nullptr &&
        instance->type->lookup(TSENSOR_NAME("__torch_function__")) != nullptr)
      return &value;
    const Values* items = builtins::items_of(value);
    if (const Value* inner =
            items != nullptr && looks_inside ? find_override(*items, false) : nullptr)
      return inner;
  }
  return nullptr;
}

Value call_override(Interpreter& in, Function& function, const Value& owner,
                    const Arguments& arguments, Name hook) {
  return call_special(in, owner, hook,
                      {&function, Value::tuple({type_of(in, owner)}),
                       Value::tuple(arguments.positional), keywords_of(arguments)})
      .value_or(Value::unknown());
}

bool takes_tensors(const Code& code) {
  // `polygamma(n: int, input: Tensor)` has its tensor second.
  const auto first = std::ranges::find_if(code.parameters, [](const Parameter& each) {
    return each.annotation == nullptr || each.annotation->name != TSENSOR_NAME("int");
  });
  if (first == code.parameters.end() || first->annotation == nullptr) return false;
  const Name annotation = first->annotation->name;
  return annotation == TSENSOR_NAME("Tensor") || annotation == TSENSOR_NAME("Operand") ||
         annotation == TSENSOR_NAME("Tensors") || annotation == TSENSOR_NAME("Parts");
}

/// The first argument whose class answers for NumPy's functions, or null.
const Value* find_numpy_override(const Arguments& arguments) {
  const auto overrides = [](const Value& value) {
    const auto* instance = value.as<Instance>();
    return instance != nullptr &&
           (instance->type->lookup(TSENSOR_NAME("__array_function__")) != nullptr ||
            instance->type->lookup(TSENSOR_NAME("__array_ufunc__")) != nullptr);
  };
  for (const Value& value : arguments.positional)
    if (overrides(value)) return &value;
  for (const auto& keyword : arguments.keywords)
    if (overrides(keyword.second)) return &keyword.second;
  return nullptr;
}

/// Most of NumPy's functions hand a PyTorch tensor's work to its methods, or let it wrap the
/// result.
bool may_give_torch_tensor(const Function& function, const Arguments& arguments) {
  constexpr std::string_view kConverting[] = {"array",     "asarray",     "ascontiguousarray",
                                              "copy",      "from_dlpack", "full_like",
                                              "ones_like", "zeros_like"};
  return function.module().name == "numpy" &&
         std::ranges::count(kConverting, function.code.name.text()) == 0 &&
         std::ranges::any_of(arguments.positional, [](const Value& argument) {
           return tensor_of(argument) != nullptr && tensor_of(argument)->library == Library::Torch;
         });
}

/// The other libraries convert NumPy's arrays where their models may pass them on as they are.
void note_conversions(const Function& function, const Arguments& arguments) {
  const std::optional<Library> library = function.module().library;
  if (library == Library::NumPy || library == Library::Torch) return;
  for (const Value& argument : arguments.positional) presume_arrays(argument);
  for (const auto& keyword : arguments.keywords) presume_arrays(keyword.second);
}

Value run_model(Interpreter& in, Function& function, Arguments& arguments) {
  if (function.module().library == Library::Torch && takes_tensors(function.code)) {
    if (const Value* owner = find_override(arguments.positional))
      return call_override(in, function, *owner, arguments, TSENSOR_NAME("__torch_function__"));
    if (in.environment.settings.autocast != Truth::No && !in.activation->is_model &&
        !function.works_in_place)
      return call_under_autocast(in, function, arguments);
  }
  if (const Value* owner =
          function.module().name.starts_with("numpy") ? find_numpy_override(arguments) : nullptr)
    return owner->as<Instance>()->type->is_model
               ? call_override(in, function, *owner, arguments, TSENSOR_NAME("__array_function__"))
               : call_unknown(in, Value::unknown(), arguments);
  const Value out = arguments.keywords.empty() ? Value() : normalise_keywords(function, arguments);
  // A keyword, such as `memory_format` or `out`, may choose another layout.
  const bool follows_layout = !in.activation->is_model && !arguments.positional.empty() &&
                              arguments.keywords.empty() && is_permuted(arguments.positional[0]);
  const Value permuted = follows_layout ? arguments.positional[0] : Value();
  const bool is_library_open =
      !in.activation->is_model && may_give_torch_tensor(function, arguments);
  const Ref<Frame> frame = make<Frame>(function.code, function.parent, function.parent->module);
  const std::optional<std::string> problem = bind_arguments(*frame, function, arguments);
  if (problem)
    note_unmodelled(in, fmt::format("{}.{}, which {}", function.module().name,
                                    function.code.name.text(), *problem));
  // Any of the arguments may be where a NumPy function writes its result.
  if (problem && function.module().library == Library::NumPy) {
    for (const Value& value : frame->slots) forget(in, value);
    for (const Value& value : arguments.positional) forget(in, value);
    for (const auto& keyword : arguments.keywords) forget(in, keyword.second);
  }
  Value result = Value::unknown();
  if (!problem && convert_arguments(in, *frame)) {
    result = enter_function(in, frame);
  } else {
    if (in.site != nullptr) in.site->is_operation = true;
    mark_undecided(in);
  }
  if (is_library_open && tensor_of(result) != nullptr) result = Value::unknown();
  if (function.works_in_place && !arguments.positional.empty()) {
    write_into(in, arguments.positional[0], result);
    return arguments.positional[0];
  }
  if (follows_layout && !out.is_bound())
    return follow_layout(in, function.code.name.text(), permuted, std::move(result));
  if (!out.is_bound()) return result;
  write_out(in, out, result);
  return out.as<TensorObject>() != nullptr ? out : result;
}

}  // namespace

bool convert_arguments(Interpreter& in, Frame& frame) {
  const std::vector<Parameter>& parameters = frame.code.parameters;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Node* annotation = parameters[i].annotation;
    if (annotation == nullptr || parameters[i].kind == Parameter::Kind::RestKeywords) continue;
    const bool is_optional =
        annotation->kind == NodeKind::Binary && (*annotation)[1].kind == NodeKind::None;
    if (is_optional) annotation = annotation->children[0];
    if (annotation->kind != NodeKind::Variable) continue;
    Name name = annotation->name;
    if (parameters[i].kind == Parameter::Kind::Rest) {
      if (name != TSENSOR_NAME("Tensor") && name != TSENSOR_NAME("Tensors")) continue;
      name = TSENSOR_NAME("Tensors");
    }
    if (!convert_argument(in, frame.slots[i], name, is_optional, frame)) return false;
  }
  return true;
}

Value call_model(Interpreter& in, Function& function, Arguments& arguments) {
  if (in.options.traces && function.code.name == TSENSOR_NAME("__getitem__") &&
      !arguments.positional.empty() && arguments[0].as<Instance>() != nullptr &&
      in.activation->is_model) {
    const Value owner = arguments[0];
    Value item = run_model(in, function, arguments);
    trace_sample(in, owner, item);
    return item;
  }
  const bool is_layer =
      function.code.name == TSENSOR_NAME("forward") && function.module().name == "torch.nn";
  if (in.activation->is_model && !is_layer) return run_model(in, function, arguments);
  if (overrides_torch_functions(arguments.positional) &&
      (is_layer || takes_tensors(function.code) || function.module().name == "torch._methods"))
    return call_unknown(in, Value::unknown(), arguments);
  if (!is_layer) {
    if (auto result = call_on_keras_tensors(in, function, arguments)) return *result;
    refuse_foreign_dtype(in, function, arguments);
    refuse_foreign_keyword(in, function, arguments);
    check_gradient_call(in, function, arguments);
    note_conversions(function, arguments);
  }
  Value result = run_model(in, function, arguments);
  if (is_layer) {
    follow_layer_gradient(in, arguments, result);
  } else {
    follow_call_gradient(in, function, arguments, result);
    follow_object_call(function, arguments, result);
  }
  if (!is_layer || (arguments.size() > 1 && tensor_of(arguments[1]) != nullptr &&
                    arguments[1].as<TensorObject>()->type))
    follow_tensor_class(function, arguments, result);
  return result;
}

Value in_place_form(Interpreter& in, Module& module, Name name) {
  const std::string_view text = name.text();
  if (!text.ends_with('_') || text.starts_with('_')) return {};
  const Value plain = model_definition(in, module, Name(text.substr(0, text.size() - 1)));
  if (plain.as<Function>() == nullptr) return {};
  const Ref<Function> form = make<Function>(*plain.as<Function>());
  form->works_in_place = true;
  return form;
}

}  // namespace tsensor
