#include "interpreter/tensors/jax_tracers.hpp"

#include <algorithm>
#include <utility>

#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/tensors/tensors.hpp"

namespace tsensor {
namespace {

/// The arguments that decide the shape of an op's result.
constexpr std::pair<std::string_view, std::size_t> kShapeArguments[] = {
    {"full", 0},   {"shaped", 0}, {"random", 1}, {"reshape", 1}, {"broadcast_to", 1}, {"arange", 0},
    {"arange", 1}, {"tile", 1},   {"topk", 1},   {"reduce", 2},  {"split", 1},
};

/// NumPy's other functions may hand a tracer back to its own methods.
constexpr std::string_view kConvertingFunctions[] = {
    "array", "asarray", "dot",     "matmul",  "einsum", "outer",       "norm",
    "exp",   "log",     "sqrt",    "square",  "abs",    "sin",         "cos",
    "tanh",  "power",   "maximum", "minimum", "where",  "concatenate", "stack"};

/// The last name of the function that the user's current expression calls.
std::string_view called_name(const Interpreter& in) {
  const Node* node = in.site != nullptr ? in.site->place.node : nullptr;
  return node != nullptr && node->kind == NodeKind::Call ? (*node)[0].name.text() : "";
}

/// Under `jit` and in the bodies of loops even arithmetic on constants is traced.
bool is_staging(Interpreter& in) {
  const Value config = model_member(in, "jax", TSENSOR_NAME("config"));
  return decide(truthiness(in, get_attribute(in, config, TSENSOR_NAME("_stages")))) == Truth::Yes;
}

[[noreturn]] void refuse_tracer(Interpreter& in, std::string_view use, std::string_view exception) {
  throw_failure(in,
                {Fault::TracedValue,
                 fmt::format("an array that JAX is tracing has no value yet, so it cannot {}", use),
                 std::nullopt, exception},
                Library::Jax);
}

bool is_tracing(const Interpreter& in) { return in.environment.settings.jax_tracing == Truth::Yes; }

bool holds_tracer(const Datum& datum) {
  if (!datum.is(Datum::Kind::Tensor)) return std::ranges::any_of(datum.items, holds_tracer);
  return datum.tensor->is_tracer && datum.tensor->library == Library::Jax;
}

void mark(Datum& datum, bool is_tracer) {
  for (Datum& item : datum.items) mark(item, is_tracer);
  if (!datum.is(Datum::Kind::Tensor) || datum.tensor->is_tracer == is_tracer) return;
  Tensor marked = *datum.tensor;
  marked.is_tracer = is_tracer;
  datum = std::move(marked);
}

Value as_tracer(Interpreter& in, Arguments& arguments) {
  if (tensor_of(arguments[0]) == nullptr) return arguments[0];
  const Datum given = to_datum(in, arguments[0]);
  Datum datum = given;
  mark(datum, decide(truthiness(in, arguments[1])) == Truth::Yes);
  // Observers know a tensor by its address, and this one keeps its past.
  if (const Place place = in.options.traces ? user_site(in) : Place(); place.node != nullptr)
    in.observer.on_primitive({place, "asarray", {&given, 1}, datum});
  return from_datum(datum, Library::Jax);
}

Value concrete(Interpreter& in, Arguments& arguments) {
  require_concrete(in, to_datum(in, arguments[0]), to_datum(in, arguments[1]).text);
  return Value::none();
}

Value static_index(Interpreter& in, Arguments& arguments) {
  require_static_index(in, to_datum(in, arguments[0]));
  return Value::none();
}

constexpr NativeFunction kTracerIntrinsics[] = {{"as_tracer", as_tracer},
                                                {"require_static_index", static_index},
                                                {"require_concrete", concrete}};
const NativeFamily kTracersFamily("op", kTracerIntrinsics);

}  // namespace

void require_concrete(Interpreter& in, const Datum& datum, std::string_view use) {
  if (is_tracing(in) && holds_tracer(datum)) refuse_tracer(in, use, "TypeError");
}

void require_static_index(Interpreter& in, const Datum& index) {
  if (!is_tracing(in) || !holds_tracer(index)) return;
  if (index.is(Datum::Kind::Slice)) {
    refuse_tracer(in, "bound a slice; use lax.dynamic_slice", "IndexError");
  } else if (index.is(Datum::Kind::Tensor) && index.tensor->dtype == DType::Bool) {
    refuse_tracer(in, "select as a mask; use jnp.where", "IndexError");
  } else if (index.is(Datum::Kind::Tuple)) {
    for (const Datum& item : index.items) require_static_index(in, item);
  }
}

void follow_tracers(Interpreter& in, const Op& op, std::span<const Datum> arguments,
                    Datum& result) {
  if (!is_tracing(in)) return;
  if (std::ranges::none_of(arguments, holds_tracer)) {
    const bool computes = op.name == "unary" || op.name == "binary" || op.name == "reduce";
    if (computes && is_staging(in)) mark(result, true);
    return;
  }
  if ((op.name == "item" || op.name == "tolist") && op.name == called_name(in))
    refuse_tracer(in, "become a Python number", "TypeError");
  for (const auto& [name, place] : kShapeArguments)
    if (op.name == name && place < arguments.size())
      require_concrete(in, arguments[place], "be a size; make the argument static");
  mark(result, true);
}

void refuse_tracers(Interpreter& in, std::span<const Datum> arguments) {
  if (is_tracing(in) && std::ranges::any_of(arguments, holds_tracer) &&
      std::ranges::count(kConvertingFunctions, called_name(in)) > 0)
    refuse_tracer(in, "be given to NumPy; use jax.numpy", "TypeError");
}

}  // namespace tsensor
