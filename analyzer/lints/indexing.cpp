#include <algorithm>
#include <cmath>

#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/lints/lint.hpp"
#include "interpreter/values/containers.hpp"
#include "runtime/call.hpp"

namespace tsensor::lints {
namespace {

/// Only this many elements of a tensor are read, so that a lint never costs more than the op.
constexpr std::int64_t kMostElementsRead = 1024;
constexpr std::string_view kWholeNumberFunctions =
    "round rint around floor ceil trunc fix sign clip clamp zeros ones zeros_like ones_like eye";

std::int64_t readable_elements(const Tensor& tensor) {
  return tensor.has_data() ? std::min(tensor.shape.element_count().number(), kMostElementsRead) : 0;
}

bool may_have_fraction(const Value& value) {
  if (value.is(Value::Tag::Float)) return value.real() != std::trunc(value.real());
  const Tensor* tensor = tensor_of(value);
  if (tensor == nullptr) return value.is_unknown(Value::Sort::Float);
  if (!is_float(tensor->dtype)) return false;
  for (std::int64_t i = 0; i < readable_elements(*tensor); ++i) {
    if (tensor->real_at(i) != std::trunc(tensor->real_at(i))) return true;
  }
  return !tensor->has_data();
}

/// The array behind `x.at` or `x.at[i]`.
const Tensor* array_behind(const Value& value) {
  const auto* helper = value.as<Instance>();
  if (helper == nullptr || !helper->type->is_model) return nullptr;
  for (const Namespace::Entry& entry : helper->attributes.entries()) {
    const Tensor* tensor = tensor_of(entry.value);
    if (tensor != nullptr) return tensor->library == Library::Jax ? tensor : nullptr;
  }
  return nullptr;
}

struct Store {
  const Tensor* target = nullptr;
  const Operand* value = nullptr;
};

Store store_in(const Step& step) {
  const std::span<const Operand> operands = step.operation.operands;
  if (operands.size() < 2) return {};
  const Tensor* first = tensor_of(operands.front().value);
  if (step.node().kind != NodeKind::Call) {
    return operands.size() == 3 ? Store{first, &operands[2]} : Store{};
  }
  if (step.name == "full_like" && step.operands.keyword("dtype") != nullptr) return {};
  if (is_among(step.name, "fill fill_ full_like fill_diagonal")) return {first, &operands[1]};
  if (is_among(step.name, "set add")) return {array_behind(operands.front().value), &operands[1]};
  return {};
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

/// Whether `x.at[i]` is followed by a call that says what to do with an index out of range.
bool chooses_mode(Place subscript) {
  const NodePath path = path_to(subscript);
  if (path.size() < 3) return false;
  const Node& call = *path[path.size() - 3];
  return keyword_argument(call, "mode") != nullptr ||
         keyword_argument(call, "fill_value") != nullptr;
}

}  // namespace

void check_truncating_store(const Step& step, State& state) {
  const auto [target, value] = store_in(step);
  if (target == nullptr || !is_integer(target->dtype) || value->node == nullptr) return;
  if (is_among(called_name(*value->node), kWholeNumberFunctions)) return;
  if (value->node->op == Operator::FloorDivide || !may_have_fraction(value->value)) return;
  Diagnostic* warning = state.findings.warn(
      "truncating-store", step,
      fmt::format("floats are stored into an array of {}, which cuts off their fractions",
                  target->dtype));
  if (warning == nullptr) return;
  warning->notes.push_back({"give the array a float dtype, or round and cast the values first"});
}

void check_clamped_index(const Step& step, State& state) {
  constexpr std::string_view kCode = "clamped-index";
  const std::span<const Operand> operands = step.operation.operands;
  if (step.node().kind != NodeKind::Subscript || operands.size() != 2) return;
  const Tensor* direct = tensor_of(operands[0].value);
  const Tensor* array = direct != nullptr ? direct : array_behind(operands[0].value);
  if (array == nullptr || array->library != Library::Jax || array->shape.is_open()) return;
  const auto* tuple = operands[1].value.as<Tuple>();
  const auto items = tuple != nullptr ? std::span(tuple->items) : std::span(&operands[1].value, 1);
  int axis = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (items[i].is_none()) continue;
    if (items[i].is(Value::Tag::Ellipsis)) {
      const auto rest = items.subspan(i + 1);
      const auto taken = std::ranges::count_if(rest, takes_one_axis);
      if (taken + std::ranges::count_if(rest, &Value::is_none) != std::ssize(rest)) return;
      axis = array->shape.listed() - static_cast<int>(taken);
      continue;
    }
    if (!takes_one_axis(items[i]) || axis < 0 || axis >= array->shape.listed()) return;
    const std::optional<std::int64_t> size = array->shape[axis].known();
    const std::optional<std::int64_t> stray = size ? stray_index(items[i], *size) : std::nullopt;
    if (size && stray && !state.findings.is_settled(kCode, &step.node())) {
      if (direct == nullptr && chooses_mode(step.place())) {
        return state.findings.excuse(kCode, &step.node());
      }
      state.findings.warn(
          kCode, step,
          fmt::format("index {} is out of range for axis {} of size {}; JAX {} and raises nothing",
                      *stray, axis, *size,
                      direct != nullptr ? "reads the nearest element" : "drops such an update"));
    }
    ++axis;
  }
}

}  // namespace tsensor::lints
