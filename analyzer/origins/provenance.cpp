#include "analyzer/origins/provenance.hpp"

#include <algorithm>

#include "analyzer/inspection/operation_view.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kMostSizesPerNode = 16;
constexpr std::size_t kLongestLineage = 16;
constexpr std::size_t kMostStepsShown = 6;

std::optional<Shape> first_shape(std::span<const Operand> operands) {
  for (const Operand& operand : operands) {
    const auto tensors = tensors_in(operand.value);
    if (!tensors.empty()) return tensors.front()->shape;
  }
  return std::nullopt;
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
    if (lineages_.find(result.get()) != nullptr) continue;
    Lineage lineage{std::make_shared<const Derivation>(
        Derivation{.place = operation.place,
                   .name = std::string(library_name(operation)),
                   .built_at = layer != nullptr ? layer->built_at : Place(),
                   .shape = result->shape,
                   .dtype = result->dtype,
                   .inherits_dtype = !inputs.empty() && inputs.front()->dtype == result->dtype,
                   .axis = axis ? axis->node : nullptr})};
    lineage.insert(lineage.end(), ancestors.begin(), ancestors.end());
    lineages_.set(result, std::move(lineage));
  }
}

void Provenance::on_value(Place place, const Value& value) {
  if (value.is(Value::Tag::Int)) {
    std::vector<Size>& integers = records_[place.node].integers;
    const auto is_same = [&](Size other) { return other.identical(value.size()); };
    if (integers.size() < kMostSizesPerNode && std::ranges::none_of(integers, is_same)) {
      integers.push_back(value.size());
    }
  } else if (place.node->kind == NodeKind::Call) {
    if (!std::exchange(records_[place.node].is_listed, true)) calls_.push_back(place);
  }
}

void Provenance::on_layer_entered(Place place, const LayerCall& call) {
  abandoned_.clear();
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
  const std::string shapes = shapes_text(result);
  if (open_.empty() || shapes.empty() || shapes == shapes_text(left.entry.call.inputs)) return;
  Passage& parent = open_.back();
  parent.steps.push_back(class_name(left.entry.call.layer) + " " + shapes);
  if (parent.steps.size() > kMostStepsShown) {
    parent.steps.erase(parent.steps.begin());
    parent.has_more_steps = true;
  }
}

OriginId Provenance::origin_for(Place place, Size size, std::span<const Operand> operands) {
  std::vector<OriginId>& known = records_[place.node].origins;
  for (const OriginId id : known) {
    const std::optional<Size>& given = origins_[id - 1].size;
    if (!given || given->identical(size)) return id;
  }
  origins_.push_back(known.size() < kMostSizesPerNode ? Origin{place, size, first_shape(operands)}
                                                      : Origin{place});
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
  const Lineage* lineage = lineages_.find(tensor);
  return lineage != nullptr ? *lineage : kNone;
}

std::span<const Size> Provenance::integers_at(const Node* node) const {
  const auto found = records_.find(node);
  return found != records_.end() ? std::span(found->second.integers) : std::span<const Size>();
}

const Passage* Provenance::abandoned(const Value& layer) const {
  const auto found = std::ranges::find_if(abandoned_, [&](const Passage& passage) {
    return passage.entry.call.layer.identical(layer);
  });
  return found != abandoned_.end() ? &*found : nullptr;
}

bool holds(const Shape& shape, Size size) {
  return std::ranges::any_of(
      shape.sizes, [&](Size own) { return own.identical(size) && own.origin() == size.origin(); });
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
