#include "interpreter/paths/limits.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "interpreter/tensors/jax_tracers.hpp"
#include "interpreter/tensors/object_arrays.hpp"
#include "interpreter/tensors/tensors.hpp"
#include "runtime/integer_ranges.hpp"
#include "runtime/op_exceptions.hpp"

namespace tsensor {
namespace {

/// A list that holds itself has no end.
constexpr int kMaxNesting = kMaxRank + 2;

/// Lists may share their parts, so a small heap can hold a huge array.
constexpr std::int64_t kMaxStaticItems = 1 << 20;
constexpr std::int64_t kMaxDynamicItems = 1 << 23;

struct Nesting {
  Nesting inner() const { return {level + 1, items_left}; }

  int level;
  std::int64_t& items_left;
};

Datum other(std::string name) {
  Datum datum = Datum::of_kind(Datum::Kind::Other);
  datum.text = std::move(name);
  return datum;
}

Datum convert(Interpreter& in, const Value& value, Nesting depth);

Datum convert_all(Interpreter& in, Datum::Kind kind, const Values& items, Nesting depth) {
  depth.items_left =
      work::afford(std::ssize(items) * work::kVisit) ? depth.items_left - std::ssize(items) : -1;
  if (depth.items_left < 0 && in.is_dynamic())
    throw LimitExceeded{"a nested list has too many elements"};
  if (depth.items_left < 0) return Datum::unknown();
  work::count(std::ssize(items) * work::kVisit);
  Datum datum = Datum::of_kind(kind);
  datum.items.reserve(items.size());
  for (const Value& item : items) datum.items.push_back(convert(in, item, depth.inner()));
  return datum;
}

/// Python's number types stand for dtypes.
Datum convert_class(const Class& type) {
  constexpr std::pair<std::string_view, DType> kDTypes[] = {{"bool", DType::Bool},
                                                            {"int", DType::Int64},
                                                            {"float", DType::Float64},
                                                            {"complex", DType::Complex128},
                                                            {"str", DType::String}};
  for (const auto& [name, dtype] : kDTypes)
    if (type.is_builtin && type.name == name) return dtype;
  return type.is_builtin && type.name == "object" ? other("type") : Datum::unknown();
}

/// What NumPy gets from an object's `__array__`, unless the object takes NumPy's functions over.
/// A model's class, such as a frame, converts for the other libraries too.
std::optional<Value> own_array(Interpreter& in, const Value& object) {
  const Class& type = *object.as<Instance>()->type;
  if (type.is_model && in.activation->frame->module->name == "torch")
    call_special(in, object, TSENSOR_NAME("__refuse_torch__"));
  if (!type.is_model) {
    if (type.has_unknown_base || in.activation->frame->module->name != "numpy") return std::nullopt;
    for (const Name hook : {TSENSOR_NAME("__array_function__"), TSENSOR_NAME("__array_ufunc__"),
                            TSENSOR_NAME("__array_wrap__"), TSENSOR_NAME("__array_interface__")})
      if (type.lookup(hook) != nullptr) return std::nullopt;
  }
  const std::optional<Value> array = call_special(in, object, TSENSOR_NAME("__array__"));
  return array && tensor_of(*array) != nullptr ? array : std::nullopt;
}

/// The array that stands for a model's list whose length is a symbol. NumPy and PyTorch agree on
/// its dtype.
std::optional<Value> own_literal(Interpreter& in, const Value& object) {
  const std::optional<Library> reader = in.activation->frame->module->library;
  if (!object.as<Instance>()->type->is_model ||
      (reader != Library::NumPy && reader != Library::Torch))
    return std::nullopt;
  return call_special(in, object, TSENSOR_NAME("__literal__"));
}

Datum convert_object(Interpreter& in, const Value& value, Nesting depth) {
  switch (value.object()->kind()) {
    case ObjectKind::Tensor: {
      Datum datum = Datum::of_kind(Datum::Kind::Tensor);
      datum.tensor = value.as<TensorObject>()->tensor;
      return datum;
    }
    case ObjectKind::Str:
      return Datum::string(value.as<Str>()->text);
    case ObjectKind::Complex: {
      Datum datum = Datum::of_kind(Datum::Kind::Complex);
      datum.number = value.as<Complex>()->number;
      return datum;
    }
    case ObjectKind::Tuple:
      return convert_all(in, Datum::Kind::Tuple, value.as<Tuple>()->items, depth);
    case ObjectKind::Range:
    case ObjectKind::List: {
      const Ref<List> list =
          value.as<List>() != nullptr ? Ref(value.as<List>()) : collect(in, value);
      return list->is_open() ? Datum::unknown()
                             : convert_all(in, Datum::Kind::List, list->items, depth);
    }
    case ObjectKind::Slice: {
      const Slice& slice = *value.as<Slice>();
      return convert_all(in, Datum::Kind::Slice, {slice.start, slice.stop, slice.step}, depth);
    }
    case ObjectKind::OpenShape:
      return value.as<OpenShape>()->shape.resolved();
    case ObjectKind::Instance:
      if (!value.as<Instance>()->type->is_model &&
          value.as<Instance>()->type->lookup(TSENSOR_NAME("__array__")) == nullptr)
        if (const auto index = call_special(in, value, TSENSOR_NAME("__index__")))
          return convert(in, *index, depth.inner());
      if (const auto array = own_array(in, value)) return convert(in, *array, depth.inner());
      if (const auto array = own_literal(in, value)) return convert(in, *array, depth.inner());
      if (value.as<Instance>()->type->lookup(TSENSOR_NAME("__compound_dtype__")) != nullptr)
        return other("dtype");
      return unwrapped(value).identical(value) ? Datum::unknown()
                                               : convert(in, unwrapped(value), depth.inner());
    case ObjectKind::Class:
      return convert_class(*value.as<Class>());
    case ObjectKind::Dict:
      return other(type_name(in, value));
    default:
      return Datum::unknown();
  }
}

Datum convert(Interpreter& in, const Value& value, Nesting depth) {
  switch (value.tag()) {
    case Value::Tag::None:
      return {};
    case Value::Tag::Ellipsis:
      return Datum::of_kind(Datum::Kind::Ellipsis);
    case Value::Tag::Int:
      return value.size();
    case Value::Tag::Float:
      return Datum::real(value.real());
    case Value::Tag::DType:
      return value.dtype();
    case Value::Tag::Object:
      return depth.level < kMaxNesting ? convert_object(in, value, depth) : Datum::unknown();
    case Value::Tag::Bool:
    case Value::Tag::Unknown: {
      if (value.is_unknown(Value::Sort::Float)) return Datum::of_kind(Datum::Kind::UnknownFloat);
      Datum datum = Datum::of_kind(value.is_unknown() ? Datum::Kind::Unknown : Datum::Kind::Bool);
      datum.integer = value.size();
      return datum;
    }
    default:
      return Datum::unknown();
  }
}

std::optional<Library> first_library(const Values& values, int depth) {
  for (const Value& value : values) {
    if (const Tensor* tensor = tensor_of(value)) return tensor->library;
    const Values* items = builtins::items_of(value);
    if (items != nullptr && depth > 0)
      if (const auto library = first_library(*items, depth - 1)) return library;
  }
  return std::nullopt;
}

/// The likeliest library of a tensor that the user's code passes, going by what it imports.
Library imported_library(const Interpreter& in) {
  const Activation* act = in.activation;
  while (act->is_model && act->caller != nullptr) act = act->caller;
  for (const Library library : {Library::Torch, Library::Jax, Library::TensorFlow, Library::NumPy})
    if ((act->frame->module->imported_libraries & (1U << static_cast<unsigned>(library))) != 0)
      return library;
  return Library::Torch;
}

}  // namespace

Datum to_datum(Interpreter& in, const Value& value) {
  std::int64_t items_left = in.is_dynamic() ? kMaxDynamicItems : kMaxStaticItems;
  Datum datum = convert(in, value, {0, items_left});
  return items_left >= 0 ? std::move(datum) : Datum::unknown();
}

Value from_datum(const Datum& datum, Library library) {
  switch (datum.kind) {
    case Datum::Kind::None:
      return Value::none();
    case Datum::Kind::Ellipsis:
      return Value::ellipsis();
    case Datum::Kind::Bool:
      return Value::condition(datum.integer);
    case Datum::Kind::Int:
      return Value::integer(datum.integer);
    case Datum::Kind::Float:
      return Value::real(datum.number.real());
    case Datum::Kind::UnknownFloat:
      return Value::unknown(Value::Sort::Float);
    case Datum::Kind::Complex:
      return make<Complex>(datum.number);
    case Datum::Kind::Text:
      return Value::string(datum.text);
    case Datum::Kind::DType:
      return Value::dtype(datum.dtype, library);
    case Datum::Kind::Tensor:
      return make<TensorObject>(datum.tensor);
    case Datum::Kind::OpenShape:
      return shape_value(datum.tensor->shape, library);
    case Datum::Kind::List:
    case Datum::Kind::Tuple:
    case Datum::Kind::Slice: {
      Values items;
      items.reserve(datum.items.size());
      for (const Datum& item : datum.items) items.push_back(from_datum(item, library));
      if (datum.is(Datum::Kind::Slice)) return make<Slice>(items[0], items[1], items[2]);
      return datum.is(Datum::Kind::List) ? Value::list(std::move(items))
                                         : Value::tuple(std::move(items));
    }
    default:
      return Value::unknown();
  }
}

Value run_op(Interpreter& in, Library library, const Op& op, std::span<const Datum> arguments) {
  Call call(dialect_of(library), in.environment);
  Datum result;
  work::count(4 * work::kVisit);
  if (in.budget.deadline || !in.is_dynamic()) check_duration(in, op, arguments);
  try {
    result = op.run(call, arguments);
  } catch (OpFailure& failure) {
    if (failure.exception.empty())
      failure.exception = exception_of_op(library, op.name, failure.fault, arguments);
    throw_failure(in, failure, library);
  } catch (const CannotTell&) {
    call.leave_undecided();
    result = Datum::unknown();
  }
  follow_ranges(op.name, arguments, result);
  if (library == Library::Jax) follow_tracers(in, op, arguments, result);
  if (library == Library::NumPy) refuse_tracers(in, arguments);
  if (call.is_undecided()) mark_undecided(in);
  if (in.site != nullptr) {
    in.site->is_operation = true;
    in.site->wants_data = in.site->wants_data || call.wanted_data();
  }
  if (in.options.traces && in.muted == 0) {
    // The end of a `with` block runs ops at no site.
    const Place place = user_site(in);
    if (place.node != nullptr) in.observer.on_primitive({place, op.name, arguments, result});
  }
  return from_datum(result, library);
}

Value call_op(Interpreter& in, const Op& op, const Arguments& arguments) {
  std::vector<Datum> data;
  data.reserve(arguments.size());
  for (const Value& argument : arguments.positional) data.push_back(to_datum(in, argument));
  const Library library = calling_library(in, arguments.positional);
  if (arguments.size() != 0 && (op.name == "asarray" || op.name == "literal"))
    refuse_objects(in, arguments[0], library);
  return run_op(in, library, op, data);
}

Library calling_library(const Interpreter& in, const Values& arguments) {
  const std::optional<Library> own = in.activation->frame->module->library;
  if (own) return *own;
  const bool is_unknown =
      !arguments.empty() && (arguments[0].is_unknown(Value::Sort::Any) || arguments[0].is_failed());
  return first_library(arguments, 1).value_or(is_unknown ? imported_library(in) : Library::NumPy);
}

Library library_among(const Values& values) {
  return first_library(values, 1).value_or(Library::NumPy);
}

}  // namespace tsensor
