#include <algorithm>

#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/lints/lint.hpp"
#include "interpreter/values/containers.hpp"
#include "runtime/call.hpp"

namespace tsensor::lints {
namespace {

constexpr std::string_view kClampedIndex = "clamped-index";

/// JAX's `x.at[index]`.
struct Places {
  const Tensor* array = nullptr;
  Value index;
};

Places places_in(const Step& step) {
  if (step.node().kind != NodeKind::Call || step.operation.operands.empty()) return {};
  const auto* helper = step.operation.operands.front().value.as<Instance>();
  if (helper == nullptr || !helper->type->is_model) return {};
  static const Name kArray("array");
  static const Name kIndex("index");
  const Value* array = helper->attributes.find(kArray);
  const Value* index = helper->attributes.find(kIndex);
  return array != nullptr && index != nullptr ? Places{tensor_of(*array), *index} : Places{};
}

struct Store {
  TensorUse target;
  const Operand* value = nullptr;
};

Store store_in(const Step& step) {
  const std::span<const Operand> operands = step.operation.operands;
  if (operands.size() < 2) return {};
  if (step.node().kind != NodeKind::Call) {
    const TensorUse target{operands.front().node, tensor_of(operands.front().value)};
    return operands.size() == 3 ? Store{target, &operands[2]} : Store{};
  }
  if (const Tensor* array = places_in(step).array) {
    const bool writes = is_among(step.name, "set add subtract multiply min max");
    return writes ? Store{{nullptr, array}, &operands[1]} : Store{};
  }
  if (step.tensors.empty() || step.operands.keyword("dtype") != nullptr) return {};
  const TensorUse& target = step.tensors.front();
  if (step.name == "pad") return {target, step.operands.keyword("constant_values")};
  const std::vector<Operand> arguments = step.operands.after_first_tensor();
  const std::size_t position =
      is_among(step.name, "fill full_like fill_diagonal copy")                  ? 0
      : is_among(step.name, "masked_fill put putmask place insert at new_full") ? 1
                                                                                : SIZE_MAX;
  if (position >= arguments.size()) return {};
  return {target, &*std::ranges::find(operands, arguments[position].node, &Operand::node)};
}

/// Pixels are clipped or scaled to their range and stored as bytes, fractions and all.
bool is_quantized(const Store& store, const State& state) {
  constexpr double kBrightest = 255;
  const Node* made = state.facts_of(tensor_of(store.value->value)).made_at.node;
  if (store.target.tensor->dtype != DType::UInt8 || made == nullptr) return false;
  const auto is_brightest = [](const Node* side) {
    return static_cast<double>(side->integer) == kBrightest || side->real == kBrightest;
  };
  return is_among(called_name(*made), "clip clamp") ||
         (made->op == Operator::Multiply && std::ranges::any_of(made->children, is_brightest));
}

/// Both arms of a `where` are computed, so one may read past the end where it is not chosen.
bool is_guarded(Place read) {
  return std::ranges::any_of(path_to(read), [](const Node* outer) {
    return is_among(called_name(*outer), "where select cond");
  });
}

/// An element of `index` that lies outside an axis of this size.
std::optional<std::int64_t> stray_index(const Value& index, std::int64_t size) {
  const auto is_outside = [&](std::int64_t at) { return at >= size || at < -size; };
  if (const std::optional<std::int64_t> at = index.known_integer()) {
    return is_outside(*at) ? at : std::nullopt;
  }
  const Tensor* tensor = tensor_of(index);
  for (std::int64_t i = 0; tensor != nullptr && i < readable_elements(*tensor); ++i) {
    if (is_outside(tensor->integer_at(i))) return tensor->integer_at(i);
  }
  return std::nullopt;
}

bool takes_one_axis(const Value& index) {
  const Tensor* tensor = tensor_of(index);
  return tensor != nullptr ? is_integer(tensor->dtype)
                           : index.is(Value::Tag::Int) || index.as<Slice>() != nullptr;
}

void check_axis(const Step& step, const Tensor& array, int axis, const Value& index,
                std::string_view outcome, State& state) {
  const std::optional<std::int64_t> size = array.shape[axis].known();
  const std::optional<std::int64_t> stray = size ? stray_index(index, *size) : std::nullopt;
  if (!size || !stray || state.findings.is_settled(kClampedIndex, &step.node())) return;
  if (is_guarded(step.place())) return state.findings.excuse(kClampedIndex, &step.node());
  state.findings.warn(
      kClampedIndex, step,
      fmt::format("index {} is out of range for axis {} of size {}; JAX {} and raises nothing",
                  *stray, axis, *size, outcome));
}

void check_subscript(const Step& step, const Tensor& array, const Value& index,
                     std::string_view outcome, State& state) {
  const auto* tuple = index.as<Tuple>();
  const auto items = tuple != nullptr ? std::span(tuple->items) : std::span(&index, 1);
  int axis = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (items[i].is_none()) continue;
    if (items[i].is(Value::Tag::Ellipsis)) {
      const auto rest = items.subspan(i + 1);
      const auto taken = std::ranges::count_if(rest, takes_one_axis);
      if (taken + std::ranges::count_if(rest, &Value::is_none) != std::ssize(rest)) return;
      axis = array.shape.listed() - static_cast<int>(taken);
      continue;
    }
    if (!takes_one_axis(items[i]) || axis < 0 || axis >= array.shape.listed()) return;
    check_axis(step, array, axis++, items[i], outcome, state);
  }
}

void check_take(const Step& step, const Tensor& array, State& state) {
  const std::vector<Operand> arguments = step.operands.after_first_tensor();
  const Operand* given = arguments.size() > 1 ? &arguments[1] : step.operands.keyword("axis");
  const int rank = array.shape.listed();
  const std::int64_t axis = given != nullptr ? given->value.known_integer().value_or(rank) : 0;
  if (arguments.empty() || (given == nullptr && rank > 1) || axis < -rank || axis >= rank) return;
  check_axis(step, array, static_cast<int>((axis + rank) % rank), arguments[0].value,
             "gives a filler such as NaN", state);
}

void check_dynamic_slice(const Step& step, const Tensor& array, State& state) {
  const std::vector<Operand> arguments = step.operands.after_first_tensor();
  const Values* starts = arguments.empty() ? nullptr : sequence_items(arguments[0].value);
  if (starts == nullptr || step.result == nullptr || std::ssize(*starts) != array.shape.listed() ||
      step.result->shape.listed() != array.shape.listed()) {
    return;
  }
  for (int axis = 0; axis < array.shape.listed(); ++axis) {
    const std::optional<std::int64_t> start = (*starts)[axis].known_integer();
    const Size length = step.result->shape[axis];
    if (!start || less(array.shape[axis], length + *start) != Truth::Yes) continue;
    state.findings.warn(kClampedIndex, step,
                        fmt::format("{} elements from index {} run past axis {} of size {}; JAX "
                                    "moves the start back and raises nothing",
                                    length, *start, axis, array.shape[axis]));
  }
}

}  // namespace

void check_truncating_store(const Step& step, State& state) {
  const Store store = store_in(step);
  const Tensor* target = store.target.tensor;
  if (target == nullptr || store.value == nullptr || !is_integer(target->dtype)) return;
  const bool is_nested = sequence_items(store.value->value) != nullptr &&
                         std::ranges::any_of(*sequence_items(store.value->value), sequence_items);
  if (is_nested || !may_have_fraction(store.value->value, state) || is_quantized(store, state))
    return;
  Diagnostic* warning = state.findings.warn(
      "truncating-store", step,
      fmt::format("floats are stored into an array of {}, which cuts off their fractions",
                  target->dtype));
  if (warning == nullptr) return;
  if (store.target.node != nullptr) note_maker(*warning, step, store.target, state);
  warning->notes.push_back({"give the array a float dtype, or round and cast the values first"});
}

void check_clamped_index(const Step& step, State& state) {
  const std::span<const Operand> operands = step.operation.operands;
  const Places places = places_in(step);
  const Tensor* array = places.array;
  if (array == nullptr && !operands.empty()) array = tensor_of(operands.front().value);
  if (array == nullptr || array->library != Library::Jax || array->shape.is_open()) return;
  if (step.operands.keyword("mode") != nullptr || step.operands.keyword("fill_value") != nullptr)
    return;
  constexpr std::string_view kReads = "reads the nearest element";
  if (places.array != nullptr) {
    check_subscript(step, *array, places.index,
                    step.name == "get" ? kReads : "drops such an update", state);
  } else if (step.node().kind == NodeKind::Subscript && operands.size() == 2) {
    check_subscript(step, *array, operands[1].value, kReads, state);
  } else if (is_among(step.name, "take take_along_axis")) {
    check_take(step, *array, state);
  } else if (step.name == "dynamic_slice") {
    check_dynamic_slice(step, *array, state);
  }
}

}  // namespace tsensor::lints
