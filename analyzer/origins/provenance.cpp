#include "analyzer/origins/provenance.hpp"

#include <algorithm>

#include "analyzer/inspection/operation_view.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "interpreter/launch/choices.hpp"
#include "interpreter/values/containers.hpp"
#include "interpreter/values/functions.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kMostSizesPerNode = 16;
constexpr std::size_t kLongestLineage = 16;
constexpr std::size_t kMostStepsShown = 6;
constexpr std::size_t kMostInputsKept = 3;
constexpr std::size_t kMostResizes = 24;
constexpr std::size_t kMostOuterPlaces = 100'000;

std::vector<Shape> shapes_of(std::span<const Operand> operands) {
  std::vector<Shape> shapes;
  for (const Operand& operand : operands) {
    for (const auto& tensor : tensors_in(operand.value)) {
      if (shapes.size() < kMostInputsKept) shapes.push_back(tensor->shape);
    }
  }
  return shapes;
}

/// Takes one from each in turn, and each expression once.
Lineage interleaved(const std::vector<const Lineage*>& sources) {
  Lineage merged;
  for (std::size_t depth = 0; depth < kLongestLineage; ++depth) {
    for (const Lineage* source : sources) {
      if (depth >= source->size() || merged.size() + 1 >= kLongestLineage) continue;
      const auto& step = (*source)[depth];
      const auto is_same = [&](const auto& other) { return other->place.node == step->place.node; };
      if (std::ranges::none_of(merged, is_same)) merged.push_back(step);
    }
  }
  return merged;
}

/// A stride other than 1 scales a length, and without one a kernel crops it.
std::optional<Size> resizing_setting(const Instance& layer) {
  for (const std::string_view name : {"stride", "strides", "_given_scale", "kernel_size"}) {
    const Value* value = layer.attributes.find(Name(name));
    const std::optional<Size> size = value != nullptr ? leading_integer(*value) : std::nullopt;
    if (size && !size->is(1)) return size;
  }
  return std::nullopt;
}

}  // namespace

void Provenance::on_operation(const Operation& operation) {
  const auto results = tensors_in(operation.result);
  if (results.empty()) return;
  std::vector<const Lineage*> sources;
  std::vector<const Tensor*> inputs;
  for (const Operand& operand : operation.operands) {
    for (const auto& tensor : tensors_in(operand.value)) {
      inputs.push_back(tensor.get());
      sources.push_back(&lineage_of(tensor.get()));
    }
  }
  const Lineage ancestors = interleaved(sources);
  const auto* layer = operation.callee.as<Instance>();
  const std::optional<Operand> axis = OperandList(operation.place, operation.operands).axis();
  for (const auto& result : results) {
    // A tensor that was only handed on, by a model's `forward` or by `x.to(...)`, keeps its past.
    const Past* past = pasts_.find(result.get());
    if (past != nullptr && !past->is_borrowed) continue;
    Lineage lineage{std::make_shared<const Derivation>(Derivation{
        .place = operation.place,
        .name = std::string(library_name(operation)),
        .built_at = layer != nullptr ? layer->built_at : Place(),
        .shape = result->shape,
        .inputs = shapes_of(operation.operands),
        .dtype = result->dtype,
        .inherits_dtype = !inputs.empty() && inputs.front()->dtype == result->dtype,
        .axis = axis ? axis->node : nullptr,
        .source = sources.empty() || sources[0]->empty() ? nullptr : sources[0]->front()})};
    const Lineage& earlier = inputs.empty() && past != nullptr ? past->lineage : ancestors;
    lineage.insert(lineage.end(), earlier.begin(),
                   earlier.begin() + std::min(earlier.size(), kLongestLineage - 1));
    pasts_.set(result, {std::move(lineage)});
  }
}

void Provenance::on_primitive(const Primitive& primitive) {
  // This is how the batches of a loader and the slices of a scan get the past of their data.
  const auto inputs = tensors_in(primitive.arguments);
  const Past* source = inputs.empty() ? nullptr : pasts_.find(inputs.front().get());
  if (source == nullptr) return;
  const Lineage lineage = source->lineage;
  for (const auto& result : tensors_in({&primitive.result, 1})) {
    if (pasts_.find(result.get()) == nullptr) pasts_.set(result, {lineage, true});
  }
}

void Provenance::on_value(Place place, const Value& value) {
  Record& record = records_[place.node];
  const bool is_first = record.evaluations++ == 0;
  if (value.is(Value::Tag::Int)) {
    record.latest_integer = value.size();
    std::vector<Size>& integers = record.integers;
    const auto is_same = [&](Size other) { return other.identical(value.size()); };
    if (integers.size() < kMostSizesPerNode && std::ranges::none_of(integers, is_same)) {
      integers.push_back(value.size());
    }
    return;
  }
  if (const auto* text = value.as<Str>()) words_.see(text->text);
  if (const auto* object = value.as<TensorObject>()) record.tensor = object->tensor;
  if (const auto* function = value.as<Function>();
      function != nullptr && !function->module().is_model) {
    record.function = &function->code;
  }
  if (place.node->kind == NodeKind::Call && is_first) {
    calls_.push_back(place);
  }
}

void Provenance::on_layer_entered(Place place, const LayerCall& call) {
  abandoned_.clear();
  if (open_.empty() || open_.back().entry.place.node != place.node) transits_.clear();
  if (!open_.empty()) open_.back().has_sublayers = true;
  open_.push_back({stack_.enter(place, call)});
}

void Provenance::on_layer_left(const Value& result) {
  stack_.leave();
  Passage left = std::move(open_.back());
  open_.pop_back();
  if (!result.is_bound()) {
    abandoned_.push_back(std::move(left));
    return;
  }
  const auto inputs = tensors_in(Value::tuple(left.entry.call.inputs));
  const auto outputs = tensors_in(result);
  const auto* layer = left.entry.call.layer.as<Instance>();
  // An input of which nothing is known has no axes to follow.
  const Shape input = inputs.empty() ? Shape() : inputs[0]->shape;
  if (!left.has_sublayers && layer != nullptr && !outputs.empty() &&
      !is_same_shape(input, outputs[0]->shape)) {
    recent_transits_.push_back({left.entry.place, layer->built_at, input, outputs[0]->shape,
                                class_name(left.entry.call.layer), resizing_setting(*layer)});
    if (transits_.size() < kMostResizes) transits_.push_back(recent_transits_.back());
    if (recent_transits_.size() > kMostResizes) recent_transits_.pop_front();
  }
  if (layer != nullptr && !inputs.empty() && !outputs.empty() && !outer_origins_.empty()) {
    scalings_.record(*layer, inputs[0]->shape, outputs[0]->shape, [this](Size size) {
      const Origin* origin = origin_of(size);
      return origin != nullptr && origin->outer;
    });
  }
  const Operand given{.value = Value::tuple(left.entry.call.inputs)};
  const Operand made{.value = result};
  std::vector<Shape> shapes = shapes_of({&made, 1});
  if (open_.empty() || shapes.empty() ||
      std::ranges::equal(shapes, shapes_of({&given, 1}), is_same_shape))
    return;
  Passage& parent = open_.back();
  parent.steps.emplace_back(class_name(left.entry.call.layer), std::move(shapes));
  if (parent.steps.size() > kMostStepsShown) {
    parent.steps.erase(parent.steps.begin());
    parent.has_more_steps = true;
  }
}

OriginId Provenance::origin_for(Place place, Size size, std::span<const Operand> operands) {
  if (const std::optional<std::string> label = words_.source_of(place, size))
    return origin_outside(place, size, {.label = *label});
  std::vector<OriginId>& known = records_[place.node].origins;
  for (const OriginId id : known) {
    const std::optional<Size>& given = origins_[id - 1].size;
    if (!given || given->identical(size)) return id;
  }
  Origin& origin = origins_.emplace_back(Origin{place});
  if (known.size() < kMostSizesPerNode) {
    origin.size = size;
    origin.inputs = shapes_of(operands);
    origin.parts = latest_integers_in(*place.node);
    if (!transits_.empty() && transits_.back().place.node == place.node) origin.layers = transits_;
  }
  return known.emplace_back(static_cast<OriginId>(origins_.size()));
}

OriginId Provenance::origin_outside(Place place, Size size, const OuterPlace& source) {
  const Origin* written = origin_of(size);
  const bool is_default = source.path.empty() && source.label.starts_with(kDefaultLabel);
  // A default that a file gave is mended there.
  if (outer_origins_.size() >= kMostOuterPlaces ||
      (is_default && written != nullptr && written->outer))
    return 0;
  std::vector<OriginId>& known = outer_origins_[{source.path, source.line, source.label}];
  for (const OriginId id : known) {
    const std::optional<Size>& given = origins_[id - 1].size;
    if (given && given->identical(size)) return id;
  }
  if (known.size() >= kMostSizesPerNode) return 0;
  origins_.push_back({.place = is_default && written != nullptr ? written->place : place,
                      .size = size,
                      .outer = std::make_shared<const OuterPlace>(source)});
  return known.emplace_back(static_cast<OriginId>(origins_.size()));
}

void Provenance::on_finish(Evaluator& /*evaluator*/, Report& /*report*/) { abandoned_.clear(); }

const Origin* Provenance::origin_of(Size size) const {
  const OriginId id = size.origin();
  if (id == 0 || id > origins_.size()) return nullptr;
  const Origin& origin = origins_[id - 1];
  return !origin.size || equal(*origin.size, size) != Truth::No ? &origin : nullptr;
}

const Lineage& Provenance::lineage_of(const Tensor* tensor) const {
  static const Lineage kNone;
  const Past* past = pasts_.find(tensor);
  return past != nullptr ? past->lineage : kNone;
}

bool Derivation::keeps_shape() const {
  return std::ranges::any_of(inputs,
                             [&](const Shape& input) { return is_same_shape(input, shape); });
}

bool Resize::is_uneven() const { return !floor_mod(max(before, after), min(before, after)).is(0); }

std::vector<Resize> Provenance::resizes_of(const Shape& shape, int axis,
                                           std::span<const Transit> layers) const {
  std::vector<Resize> steps;
  const auto has_axis = [&](const Shape& other) { return other.listed() == shape.listed(); };
  const auto add_layers = [&](std::span<const Transit> transits) {
    for (std::size_t i = transits.size(); i-- > 0;) {
      const Transit& layer = transits[i];
      if (!has_axis(layer.input) || !has_axis(layer.output)) break;
      if (equal(layer.input[axis], layer.output[axis]) == Truth::Yes) continue;
      steps.push_back({layer.place, layer.built_at, layer.input[axis], layer.output[axis],
                       layer.name, layer.setting});
    }
  };
  if (shape[axis].origin() == 0) add_layers(layers);
  for (Size size = steps.empty() ? shape[axis] : steps.back().before;
       steps.size() < kMostResizes;) {
    const Origin* origin = origin_of(size);
    if (origin == nullptr || origin->inputs.empty() || !has_axis(origin->inputs.front())) break;
    const Size before = origin->inputs.front()[axis];
    add_layers(origin->layers);
    if (origin->layers.empty() && equal(before, size) != Truth::Yes) {
      steps.push_back({origin->place, {}, before, size});
    }
    // Origins are numbered in the order they arise, so this also ends a cycle.
    if (before.origin() >= size.origin()) break;
    size = before;
  }
  std::ranges::reverse(steps);
  return steps;
}

std::shared_ptr<const Tensor> Provenance::tensor_at(const Node* node) const {
  const auto found = records_.find(node);
  return found != records_.end() ? found->second.tensor.lock() : nullptr;
}

const Code* Provenance::function_at(const Node* node) const {
  const auto found = records_.find(node);
  return found != records_.end() ? found->second.function : nullptr;
}

std::int64_t Provenance::evaluations_of(const Node* node) const {
  const auto found = records_.find(node);
  return found != records_.end() ? found->second.evaluations : 0;
}

std::span<const Size> Provenance::integers_at(const Node* node) const {
  const auto found = records_.find(node);
  return found != records_.end() ? std::span(found->second.integers) : std::span<const Size>();
}

std::vector<Size> Provenance::latest_integers_in(const Node& node) const {
  std::vector<Size> integers;
  for (const Node* child : node.children) {
    if (child == nullptr || integers.size() >= kMostSizesPerNode) continue;
    if (child->kind == NodeKind::Keyword &&
        is_among(child->name.text(), "seed random_state num_workers verbose"))
      continue;
    const auto found = records_.find(child);
    const std::optional<Size> own =
        found != records_.end() ? found->second.latest_integer : std::nullopt;
    for (const Size size : own ? std::vector{*own} : latest_integers_in(*child))
      integers.push_back(size);
  }
  return integers;
}

const Passage* Provenance::abandoned(const Value& layer) const {
  const auto found = std::ranges::find_if(abandoned_, [&](const Passage& passage) {
    return passage.entry.call.layer.identical(layer);
  });
  return found != abandoned_.end() ? &*found : nullptr;
}

int axis_holding(const Shape& shape, Size size) {
  int axis = shape.listed() - 1;
  while (axis >= 0 && !(shape[axis].identical(size) && shape[axis].origin() == size.origin()))
    --axis;
  return axis;
}

bool flattens_to(const Transit& layer, Size size) {
  return layer.output.listed() < layer.input.listed() && !merged_axes(layer.input, size).empty();
}

Sizes merged_axes(const Shape& input, Size size) {
  const std::span<const Size> sizes(input.sizes.data(), input.sizes.size());
  for (std::size_t count = sizes.size(); count > 1; --count) {
    for (const std::span<const Size> run : {sizes.last(count), sizes.first(count)}) {
      if (equal(Shape(Sizes(run)).element_count(), size) == Truth::Yes) return Sizes(run);
    }
  }
  return {};
}

}  // namespace tsensor
