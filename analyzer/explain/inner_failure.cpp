#include "analyzer/explain/inner_failure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analyzer/inspection/layers.hpp"
#include "analyzer/inspection/operation_view.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/origins/provenance.hpp"
#include "interpreter/values/tensor_object.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kMostInnerOperands = 4;

Observed observe_tensor(const Tensor& tensor) {
  TensorSummary summary = TensorSummary::of(tensor);
  if (summary.is_shape_unknown()) return {};
  std::string text = summary.shape_text();
  if (summary.dtype != DType::Unknown) text += " " + std::string(name_of(summary.dtype));
  return {{std::move(text)}, std::move(summary)};
}

/// The only axis of that size, or -1. A size that a library has computed has no origin to go by.
int only_axis_of(const Shape& shape, Size size) {
  const auto is_same = [&](Size each) { return each.resolved().identical(size.resolved()); };
  if (std::ranges::count_if(shape.sizes, is_same) != 1) return -1;
  return static_cast<int>(std::ranges::find_if(shape.sizes, is_same) - shape.sizes.begin());
}

std::vector<NamedTensor> tensors_at_layer(const LayerCall& call) {
  std::vector<NamedTensor> tensors;
  const auto inputs = tensors_in(Value::tuple(call.inputs));
  for (std::size_t i = 0; i < std::min(inputs.size(), kMostInnerOperands); ++i)
    tensors.push_back({inputs.size() == 1 ? "input" : fmt::format("input{}", i + 1), inputs[i]});
  // A layer's first weight is the one that meets its input.
  if (std::vector<NamedTensor> weights = parameters_of(call.layer); !weights.empty()) {
    if (weights.front().name.find_first_not_of("0123456789") == std::string::npos)
      weights.front().name = "weight";
    tensors.push_back(std::move(weights.front()));
  }
  return tensors;
}

}  // namespace

Observed observe(const Value& value) {
  if (const Tensor* tensor = tensor_of(value)) return observe_tensor(*tensor);
  std::string shapes = shapes_text(value);
  return shapes.empty() ? Observed() : Observed{{std::move(shapes)}};
}

std::vector<std::vector<int>> clashing_axes_in(const Failure& failure,
                                               std::span<const Tensor* const> tensors) {
  std::vector<std::vector<int>> axes(tensors.size());
  if (!failure.clash) return axes;
  const auto mark = [&](Size size, int (*find)(const Shape&, Size)) {
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      const Shape& shape = tensors[i]->shape;
      const int axis = axes[i].empty() ? find(shape, size) : -1;
      if (axis < 0) continue;
      axes[i].push_back(axis + (shape.is_open() ? 1 : 0));
      return true;
    }
    return false;
  };
  for (const Size size : {failure.clash->first, failure.clash->second}) {
    if (!mark(size, axis_holding) && !failure.layers.empty()) mark(size, only_axis_of);
  }
  return axes;
}

std::optional<InnerFailure> inner_failure_of(const Failure& failure, const SourceFile& file) {
  InnerFailure inner;
  std::vector<NamedTensor> tensors;
  if (!failure.layers.empty()) {
    LayerStack stack;
    for (const LayerCall& call : failure.layers)
      inner.title = stack.enter(failure.place, call).path;
    const std::string type = class_name(failure.layers.back().layer);
    if (inner.title != type) inner.title += " (" + type + ")";
    tensors = tensors_at_layer(failure.layers.back());
  } else if (failure.place.file != &file && failure.place.node != nullptr) {
    inner.title = quoted_source(failure.place);
    for (const Operand& operand : failure.operands) {
      const auto* object = operand.value.as<TensorObject>();
      if (object != nullptr && operand.node != nullptr && tensors.size() < kMostInnerOperands)
        tensors.push_back({quoted_source({failure.place.file, operand.node}), object->tensor});
    }
  }
  if (tensors.empty()) return std::nullopt;
  if (failure.place.file != &file) inner.title += " on " + line_text(failure.place, file.path());
  std::vector<const Tensor*> plain;
  plain.reserve(tensors.size());
  for (const NamedTensor& each : tensors) plain.push_back(each.tensor.get());
  std::vector<std::vector<int>> axes = clashing_axes_in(failure, plain);
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    ShapeTree tree{.text = tensors[i].name,
                   .observed = observe_tensor(*plain[i]),
                   .clashing_axes = std::move(axes[i])};
    if (!tree.observed.empty()) inner.operands.push_back(std::move(tree));
  }
  return inner;
}

}  // namespace tsensor
