// Attributes, operators and subscripts of tensors.
#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/tensors/gradients.hpp"
#include "interpreter/tensors/jax_tracers.hpp"
#include "interpreter/tensors/look_alikes.hpp"
#include "interpreter/tensors/object_arrays.hpp"
#include "interpreter/tensors/subclasses.hpp"
#include "interpreter/tensors/tensors.hpp"
#include "interpreter/tensors/torch_rules.hpp"
#include "runtime/ops/basic.hpp"

namespace tsensor {
namespace {

/// NumPy's names, for the operators from Add to GreaterEqual.
constexpr std::string_view kBinaryNames[] = {
    "",      "add",       "subtract",    "multiply",   "divide",      "floor_divide", "remainder",
    "power", "matmul",    "bitwise_and", "bitwise_or", "bitwise_xor", "left_shift",   "right_shift",
    "equal", "not_equal", "less",        "less_equal", "greater",     "greater_equal"};

/// Python's names for the same.
constexpr std::string_view kOperatorStems[] = {
    "",   "add", "sub",    "mul",    "truediv", "floordiv", "mod", "pow", "matmul", "and",
    "or", "xor", "lshift", "rshift", "eq",      "ne",       "lt",  "le",  "gt",     "ge"};

const Op& op_named(std::string_view name) { return *find_op(name); }

/// A NumPy scalar may be a string or any object, with a length and items of its own.
bool may_be_sequence(const Tensor& x) {
  return x.library == Library::NumPy && x.shape.rank().is(0) &&
         (x.dtype == DType::Unknown || x.dtype == DType::String);
}

Size first_size(Call& call, const Tensor& x) {
  if (may_be_sequence(x)) {
    call.leave_undecided();
    return Size::unknown();
  }
  if (x.shape.rank().is(0))
    throw OpFailure{Fault::RankMismatch, "a tensor of shape () has no length", std::nullopt,
                    "TypeError"};
  if (!x.shape.is_open()) return x.shape[0];
  call.leave_undecided();
  return Size::unknown();
}

void require_one_element(Call& call, const Tensor& x) {
  const Size count = x.shape.element_count();
  // NumPy still takes an empty array for false.
  call.require(
      x.library == Library::NumPy ? is_less(count, 2) : is_equal(count, 1), Fault::AmbiguousTruth,
      "the truth of a tensor of shape {} is ambiguous; reduce it with any() or all()", x.shape);
}

constexpr Op kIndex = declare<ops::index>("index", "");
constexpr Op kStore = declare<ops::store>("store", "");
constexpr Op kLength = declare<first_size>("length", "");
constexpr Op kTruth = declare<require_one_element>("truth", "");

Module* methods_of(Interpreter& in, Library library) {
  Ref<Module>& module = in.loaded.method_modules[static_cast<std::size_t>(library)];
  if (!module) module = model_module(in, dialect_of(library).method_module);
  return module.get();
}

/// NumPy gives way to any other library's tensor.
Library leading_library(const Value& left, const Value& right) {
  const Tensor* first = tensor_of(left);
  const Tensor* second = tensor_of(right);
  if (first == nullptr) return second->library;
  return first->library == Library::NumPy && second != nullptr ? second->library : first->library;
}

Datum operand_datum(Interpreter& in, const Value& value, Library library) {
  if (value.is_unknown(Value::Sort::Any)) return to_datum(in, as_tensor(in, value, library));
  const Tensor* tensor = tensor_of(value);
  if (tensor == nullptr || tensor->library == library || library == Library::Jax)
    return to_datum(in, value);
  if (tensor->shape.rank().is(0)) return to_datum(in, tensor_scalar(in, *tensor, false));
  // The libraries convert each other's arrays by rules of their own.
  Tensor foreign = *tensor;
  foreign.library = library;
  if (library == Library::Torch)
    foreign = {.shape = tensor->shape, .library = library, .device = Device::Unknown};
  if (library == Library::TensorFlow) foreign.strength = Strength::Weak;
  return foreign;
}

bool is_array_like(const Value& value) {
  return !value.is_none() && value.as<Str>() == nullptr && value.as<Dict>() == nullptr &&
         !value.is(Value::Tag::Ellipsis) && value.as<Slice>() == nullptr &&
         !value.is(Value::Tag::DType) && !value.is_unknown(Value::Sort::Text);
}

/// What a program has added to the class of PyTorch's tensors, or replaced there.
Value patched_member(Interpreter& in, const Value& tensor, Name name) {
  if (in.activation->is_model || tensor_of(tensor)->library != Library::Torch ||
      name.text().starts_with('_'))
    return {};
  const Value* type = array_module(in, Library::Torch).attributes.find(TSENSOR_NAME("Tensor"));
  const auto* owner = type != nullptr ? type->as<Class>() : nullptr;
  const Value* member = owner != nullptr ? owner->attributes.find(name) : nullptr;
  return member != nullptr ? *member : Value();
}

void check_torch_assignment(Interpreter& in, const Value& tensor, Name name, const Value& value) {
  if (name == "data") refuse_other_than_torch(in, value, ".data");
  if (name == "requires_grad") check_gradient_switch(in, *tensor.as<TensorObject>());
  if ((name != "shape" && name != "dtype" && name != "device") || !is_plain_tensor(tensor)) return;
  throw_failure(in,
                {Fault::InvalidType,
                 fmt::format("the .{} of a PyTorch tensor cannot be assigned; write x = x.{}({})",
                             name.text(), name == "shape" ? "reshape" : "to", name.text()),
                 std::nullopt, "AttributeError"},
                Library::Torch);
}

/// What a program's subclass makes of an operator; empty if it leaves that to the library.
std::optional<Value> overridden_binary(Interpreter& in, Operator op, const Value& left,
                                       const Value& right) {
  const auto method = [op](std::string_view prefix) {
    const std::string_view stem = kOperatorStems[static_cast<std::size_t>(op)];
    return Name(fmt::format("__{}{}__", prefix, stem));
  };
  const bool is_in_place = in.site != nullptr && in.site->place.node->kind == NodeKind::AugAssign;
  std::optional<Value> result;
  if (is_in_place) result = call_tensor_override(in, left, method("i"), {right});
  if (!result) result = call_tensor_override(in, left, method(""), {right});
  if (!result) result = call_tensor_override(in, right, method("r"), {left});
  if (!result && overrides_torch_functions({left, right})) {
    mark_undecided(in);
    return Value::unknown();
  }
  return result;
}

Value library_binary(Interpreter& in, Operator op, const Value& left, const Value& right) {
  static const Op& binary = op_named("binary");
  static const Op& matmul = op_named("matmul");
  const Library library = leading_library(left, right);
  const Value& other = tensor_of(left) != nullptr ? right : left;
  const Tensor& tensor = *tensor_of(tensor_of(left) != nullptr ? left : right);
  const bool is_equality = op == Operator::Equal || op == Operator::NotEqual;
  const bool is_sequence = other.as<List>() != nullptr || other.as<Tuple>() != nullptr;
  if (is_equality && library != Library::NumPy &&
      (!is_array_like(other) || (is_sequence && library != Library::TensorFlow)))
    return Value::boolean(op == Operator::NotEqual);
  // An array may hold strings or any objects, and NumPy's `*` may meet a sparse matrix or a list.
  const bool is_open_ended =
      library == Library::NumPy &&
      ((!is_array_like(other) &&
        (is_equality || tensor.dtype == DType::Unknown || tensor.dtype == DType::String)) ||
       (other.is_unknown(Value::Sort::Any) &&
        (op == Operator::Multiply || op == Operator::Modulo)));
  if (is_open_ended || other.as<Instance>() != nullptr) {
    if (in.site != nullptr) in.site->is_operation = true;
    mark_undecided(in);
    return Value::unknown();
  }
  if (library == Library::TensorFlow && !in.activation->is_model)
    return call(in, model_member(in, "tensorflow", TSENSOR_NAME("_operate")),
                {Value::string(std::string(spelling_of(op))), left, right});
  const Datum arguments[] = {Datum::string(std::string(kBinaryNames[static_cast<std::size_t>(op)])),
                             operand_datum(in, left, library), operand_datum(in, right, library)};
  if (op == Operator::MatMul) {
    Value product = run_op(in, library, matmul, std::span(arguments).subspan(1));
    const Tensor* second = tensor_of(right);
    if (library != Library::Torch || second == nullptr || second->library != Library::NumPy)
      return product;
    // NumPy computes this one, and promotes where PyTorch would not.
    const Datum widened[] = {to_datum(in, product), Datum::unknown()};
    return run_op(in, library, op_named("cast"), widened);
  }
  Value result = run_op(in, library, binary, arguments);
  const Value& first = tensor_of(left) != nullptr ? left : right;
  if (!is_permuted(first) || in.activation->is_model || op == Operator::Power) return result;
  return follow_layout(in, "operator", first, std::move(result));
}

/// A long `range` among the indices, as in `scores[range(n), labels]`, is read as an array at once.
Datum index_datum(Interpreter& in, const Tensor& tensor, const Value& index) {
  constexpr std::int64_t kShortest = 256;
  const auto* tuple = index.as<Tuple>();
  const auto is_range = [](const Value& item) { return item.as<Range>() != nullptr; };
  if (tuple == nullptr || std::ranges::none_of(tuple->items, is_range) ||
      (tensor.library != Library::NumPy && tensor.library != Library::Torch))
    return to_datum(in, index);
  Values items = tuple->items;
  for (Value& item : items) {
    const auto* range = item.as<Range>();
    if (range == nullptr || !range->start.is_number() || !range->step.is_number()) continue;
    const std::int64_t count = range->length().known().value_or(0);
    if (count < kShortest || count > budget::kContainerSize || !work::afford(count)) continue;
    Tensor positions{.shape = Shape({count}),
                     .dtype = DType::Int64,
                     .library = tensor.library,
                     .storage = std::make_shared<Storage>(count * sizeof(std::int64_t))};
    std::ranges::generate_n(positions.data<std::int64_t>(), count,
                            [start = range->start.number(), step = range->step.number(),
                             turn = std::int64_t{0}]() mutable { return start + step * turn++; });
    item = tensor_value(std::move(positions));
  }
  return to_datum(in, Value::tuple(std::move(items)));
}

Value library_item(Interpreter& in, const Value& tensor, const Value& index) {
  // A string picks a field of a structured array, whose dtype is not modelled.
  if (index.as<Str>() != nullptr && tensor_of(tensor)->dtype == DType::Unknown)
    return Value::unknown();
  if (tensor_of(tensor)->library == Library::TensorFlow && !in.activation->is_model &&
      !index.is_integer())
    return call(in, model_member(in, "tensorflow", TSENSOR_NAME("_subscript")), {tensor, index});
  const Datum arguments[] = {to_datum(in, tensor), index_datum(in, *tensor_of(tensor), index)};
  if (in.activation->is_model) return run_op(in, tensor_of(tensor)->library, kIndex, arguments);
  if (may_be_sequence(*tensor_of(tensor)) && (index.is_integer() || index.as<Slice>() != nullptr))
    return Value::unknown();
  require_static_index(in, arguments[1]);
  Value item = run_op(in, tensor_of(tensor)->library, kIndex, arguments);
  const Tensor* element = tensor_of(item);
  const bool is_text =
      element != nullptr && may_be_sequence(*element) && element->dtype == DType::String;
  return is_text ? tensor_scalar(in, *element, false) : item;
}

/// Only the first releases of NumPy 2 take an array with axes for a number.
void refuse_boxed_number(Interpreter& in, const Tensor& tensor, const char* exception) {
  if (tensor.library != Library::NumPy || tensor.shape.listed() == 0 ||
      !tensor.shape.element_count().is(1) || in.activation->is_model)
    return;
  call(in, model_member(in, "numpy", TSENSOR_NAME("_refuse_boxed_number")),
       Values{Value::string(fmt::format("{}", tensor.shape)), Value::string(exception)});
}

bool selects_number(const Tensor& array, const Value& index) {
  const auto* tuple = index.as<Tuple>();
  const std::span<const Value> parts =
      tuple != nullptr ? std::span(tuple->items) : std::span(&index, 1);
  return array.library == Library::NumPy && array.dtype != DType::Bool &&
         array.shape.rank().is(std::ssize(parts)) &&
         std::ranges::all_of(parts, [](const Value& part) { return part.is(Value::Tag::Int); });
}

}  // namespace

Value tensor_method(Interpreter& in, Library library, Name name) {
  Module* methods = methods_of(in, library);
  if (methods == nullptr) return {};
  // A module of methods may import what it needs, which is no attribute of a tensor.
  Value method = model_definition(in, *methods, name);
  if (method.is_bound()) return method.as<Module>() == nullptr ? method : Value();
  if (!dialect_of(library).functions_are_methods) return {};
  Module& functions = array_module(in, library);
  method = model_definition(in, functions, name);
  if (!method.is_bound()) method = in_place_form(in, *methods, name);
  if (!method.is_bound()) method = in_place_form(in, functions, name);
  return method.as<Function>() != nullptr ? method : Value();
}

Value tensor_attribute(Interpreter& in, const Value& value, Name name) {
  const TensorObject& object = *value.as<TensorObject>();
  const Tensor& tensor = *object.tensor;
  if (name == TSENSOR_NAME("shape") && tensor.library == Library::TensorFlow &&
      !in.activation->is_model && !tensor.shape.is_concrete())
    return call(in, model_member(in, "tensorflow", TSENSOR_NAME("_static_shape")), Values{value});
  if (name == TSENSOR_NAME("shape")) return shape_value(tensor.shape, tensor.library);
  if (name == TSENSOR_NAME("ndim")) return length(in, shape_value(tensor.shape, tensor.library));
  if (name == TSENSOR_NAME("dtype"))
    return tensor.dtype == DType::Unknown ? Value::unknown()
                                          : Value::dtype(tensor.dtype, tensor.library);
  if (name == TSENSOR_NAME("__class__")) return type_of(in, value);
  if (name == TSENSOR_NAME("requires_grad") && in.gradient_doubts.has_unseen_switch)
    return Value::boolean(Truth::Unknown);
  const Value* inherited = object.inherited(name);
  if (const Value* own = object.attributes.find(name))
    return object.attributes.entry(name)->is_optional && inherited == nullptr ? Value::unknown()
                                                                              : *own;
  if (inherited != nullptr && inherited->as<Native>() == nullptr)
    return bind_member(in, *inherited, value, object.type);
  if (const Value patched = patched_member(in, value, name); patched.is_bound())
    return bind_member(in, patched, value, Value::unknown());
  const Value method = tensor_method(in, tensor.library, name);
  return method.is_bound() ? bind_member(in, method, value, Value::unknown()) : Value();
}

void set_tensor_attribute(Interpreter& in, const Value& value, Name name, Value replacement) {
  TensorObject& object = *value.as<TensorObject>();
  const Library library = object.tensor->library;
  if (library == Library::Torch && !in.activation->is_model)
    check_torch_assignment(in, value, name, replacement);
  const Value member = tensor_method(in, library, name);
  if (const auto* property = member.as<Descriptor>();
      property != nullptr && property->setter.is_bound()) {
    call(in, property->setter, {value, std::move(replacement)});
    return;
  }
  if (name == "real" || name == "imag" || name == "flat") return forget(in, value);
  if (name == "shape")
    replacement = call(in, get_attribute(in, value, TSENSOR_NAME("reshape")), Values{replacement});
  if (name != "shape" && name != "data" && name != "dtype" && name != "strides")
    return object.set(name, std::move(replacement));
  object.will_write();
  const auto* other = replacement.as<TensorObject>();
  object.tensor =
      other != nullptr ? other->tensor : std::make_shared<const Tensor>(Tensor::unknown(library));
}

Value dtype_attribute(Interpreter& in, const Value& dtype, Name name) {
  std::string owner(dialect_of(dtype.dtype_library()).method_module);
  const Ref<Module> module =
      model_module(in, owner.replace(owner.rfind('.'), std::string::npos, "._dtype"));
  const Value member = module ? model_definition(in, *module, name) : Value();
  if (member.is_bound()) return bind_member(in, member, dtype, Value::unknown());
  return name == "__call__" ? Value::unknown() : Value();
}

Value tensor_unary(Interpreter& in, Operator op, const Value& operand) {
  static const Op& unary = op_named("unary");
  const Name method = op == Operator::Negate ? TSENSOR_NAME("__neg__")
                      : op == Operator::Plus ? TSENSOR_NAME("__pos__")
                                             : TSENSOR_NAME("__invert__");
  if (auto result = call_tensor_override(in, operand, method)) return *result;
  const Datum arguments[] = {Datum::string(op == Operator::Negate ? "negative"
                                           : op == Operator::Plus ? "positive"
                                                                  : "invert"),
                             to_datum(in, operand)};
  Value result = run_op(in, tensor_of(operand)->library, unary, arguments);
  if (in.activation->is_model) return result;
  if (op == Operator::Negate) follow_gradient(in, operand, operand, result);
  inherit_tensor_class(operand, result);
  return result;
}

Value tensor_binary(Interpreter& in, Operator op, const Value& left, const Value& right) {
  if (in.activation->is_model) return library_binary(in, op, left, right);
  if (own_tensor_class(left) != nullptr || own_tensor_class(right) != nullptr)
    if (auto result = overridden_binary(in, op, left, right)) return *result;
  Value result = library_binary(in, op, left, right);
  if (op < Operator::BitAnd && op != Operator::FloorDivide)
    follow_gradient(in, left, right, result);
  inherit_tensor_class(left, result);
  inherit_tensor_class(right, result);
  return result;
}

void write_into(Interpreter& in, const Value& target, const Value& result) {
  static const Op& write_back = op_named("write_back");
  const Tensor* tensor = tensor_of(target);
  if (tensor == nullptr || result.identical(target)) return;
  if (tensor_of(result) == nullptr) return forget(in, target);
  if (!in.activation->is_model && in.site != nullptr &&
      in.site->place.node->kind == NodeKind::AugAssign) {
    check_overwrite(in, target, true);
    follow_gradient(in, result, result, target);
  }
  const Datum arguments[] = {to_datum(in, target), to_datum(in, result)};
  run_op(in, tensor->library, write_back, arguments);
}

Value tensor_item(Interpreter& in, const Value& tensor, const Value& index) {
  if (!in.activation->is_model && own_tensor_class(tensor) != nullptr) {
    if (auto item = call_tensor_override(in, tensor, TSENSOR_NAME("__getitem__"), {index}))
      return *item;
    if (overrides_torch_functions({tensor})) return Value::unknown();
  }
  Value item = library_item(in, tensor, index);
  follow_object_item(tensor, index, item);
  if (in.activation->is_model) return item;
  follow_item_gradient(in, tensor, index, item);
  inherit_tensor_class(tensor, item);
  return item;
}

void set_tensor_item(Interpreter& in, const Value& tensor, const Value& index, const Value& value) {
  if (tensor_of(tensor)->library == Library::Torch && !in.activation->is_model) {
    if (call_tensor_override(in, tensor, TSENSOR_NAME("__setitem__"), {index, value})) return;
    if (tensor_of(value) != nullptr && equal(tensor_of(value)->shape.rank(), 0) == Truth::No)
      refuse_other_than_torch(in, value, "a store into a tensor");
    check_overwrite(in, tensor, false);
  }
  const bool may_hold_objects =
      tensor_of(tensor)->dtype == DType::Unknown && tensor_of(tensor)->library == Library::NumPy;
  if (may_hold_objects && (index.as<Str>() != nullptr || tensor_of(value) == nullptr)) return;
  if (tensor_of(value) != nullptr && selects_number(*tensor_of(tensor), index))
    refuse_boxed_number(in, *tensor_of(value), "ValueError");
  const Datum arguments[] = {to_datum(in, tensor), index_datum(in, *tensor_of(tensor), index),
                             to_datum(in, value)};
  if (run_op(in, tensor_of(tensor)->library, kStore, arguments).is_unknown()) forget(in, tensor);
}

Size tensor_length(Interpreter& in, const Tensor& tensor) {
  if (!tensor.shape.is_open() && tensor.shape.listed() > 0) return tensor.shape[0].resolved();
  const Datum argument = tensor;
  return run_op(in, tensor.library, kLength, {&argument, 1}).size();
}

Value tensor_scalar(Interpreter& in, const Tensor& tensor, bool for_truth) {
  static const Op& item = op_named("item");
  const Datum argument = tensor;
  if (!in.activation->is_model)
    require_concrete(
        in, argument,
        for_truth ? "decide a branch; use jnp.where or lax.cond" : "become a Python number");
  if (for_truth) {
    run_op(in, tensor.library, kTruth, {&argument, 1});
    if (!tensor.has_data()) {
      if (in.site != nullptr) in.site->wants_data = true;
      return Value::boolean(Truth::Unknown);
    }
    if (tensor.shape.element_count().is(0)) return Value::boolean(false);
  }
  if (!for_truth) refuse_boxed_number(in, tensor, "TypeError");
  // `float(x)` fails with another class of exception than `x.item()`.
  Op number = item;
  number.name = "number";
  return run_op(in, tensor.library, tensor.shape.element_count().is(1) ? item : number,
                {&argument, 1});
}

}  // namespace tsensor
