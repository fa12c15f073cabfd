#include "interpreter/paths/observation.hpp"

#include <algorithm>

#include "interpreter/paths/sites.hpp"

namespace tsensor {
namespace {

/// Enough for what a recurrent layer gives, `(output, (h, c))`, and for a split.
constexpr int kDeepestTuple = 2;
constexpr std::size_t kMostItemsMarked = 64;

/// A tokenizer gives its tensors in a `UserDict`, and a network may give them in a kind of dict.
const Dict* named_results(const Value& value) {
  const auto* batch = value.as<Instance>();
  if (batch == nullptr) return nullptr;
  const Value* data =
      batch->type->is_model ? batch->attributes.find(TSENSOR_NAME("data")) : nullptr;
  const auto* named = (data != nullptr ? *data : batch->payload).as<Dict>();
  return named != nullptr && named->entries().size() <= kMostItemsMarked ? named : nullptr;
}

void mark_tensors(Interpreter& in, Place place, std::span<const Operand> operands,
                  const Value& value, int depth) {
  if (auto* object = value.as<TensorObject>()) {
    // `model.parameters()` did not choose the sizes of what it lists.
    const bool is_listed = depth > 0 || place.node->kind == NodeKind::Variable;
    if (is_listed && object->type && object->type->name == "Parameter") return;
    std::shared_ptr<Tensor> marked;
    for (int axis = 0; axis < object->tensor->shape.listed(); ++axis) {
      const Size size = object->tensor->shape[axis];
      const OriginId origin =
          size.origin() == 0 ? in.observer.origin_for(place, size, operands) : 0;
      if (origin == 0) continue;
      if (marked == nullptr) marked = std::make_shared<Tensor>(*object->tensor);
      marked->shape[axis] = size.with_origin(origin);
    }
    if (marked == nullptr) return;
    // Observers know a tensor by its address, so they are told that the copy is the same one.
    Datum before = Datum::of_kind(Datum::Kind::Tensor);
    Datum after = before;
    before.tensor = object->tensor;
    after.tensor = marked;
    in.observer.on_primitive({place, "asarray", {&before, 1}, after});
    // No program can see an origin, so this is no write for the undo log.
    object->tensor = std::move(marked);
    return;
  }
  if (const Dict* named = depth == 0 && !operands.empty() ? named_results(value) : nullptr) {
    for (const Dict::Entry& entry : named->entries())
      mark_tensors(in, place, operands, entry.value, kDeepestTuple);
  }
  const auto* tuple = unwrapped(value).as<Tuple>();
  const auto* list = value.as<List>();
  if (depth == kDeepestTuple || (tuple == nullptr && list == nullptr)) return;
  const Values& items = tuple != nullptr ? tuple->items : list->items;
  for (const Value& item : std::span(items).first(std::min(items.size(), kMostItemsMarked))) {
    mark_tensors(in, place, operands, item, depth + 1);
  }
}

}  // namespace

void mark_origins(Interpreter& in, Place place, std::span<const Operand> operands, Value& value) {
  if (!value.is(Value::Tag::Int)) return mark_tensors(in, place, operands, value, 0);
  if (value.size().origin() != 0) return;
  const bool is_measured = value.is_measured();
  value = Value::integer(value.size().with_origin(in.observer.origin_for(place, value.size(), {})));
  value.set_measured(is_measured);
}

void trace_value(Interpreter& in, Place place, Value& value) {
  // A module is muted while it is imported, but its constants are where sizes are chosen.
  if (in.muted == 0 || place.node->kind == NodeKind::Int) mark_origins(in, place, {}, value);
  if (in.muted == 0) in.observer.on_value(place, value);
}

void trace_sample(Interpreter& in, const Value& dataset, Value& sample) {
  const auto* source = dataset.as<Instance>();
  const auto is_dataset = [](const Ref<Class>& type) { return type->name == "Dataset"; };
  if (in.muted == 0 && source != nullptr && source->built_at.node != nullptr &&
      source->built_at.node->kind == NodeKind::Call &&
      std::ranges::any_of(source->type->ancestors, is_dataset))
    mark_tensors(in, source->built_at, {}, sample, 0);
}

Value trace_layer_call(Interpreter& in, const LayerCall& layer, Action<Value> action) {
  const Place place = user_place(in);
  if (in.muted > 0 || place.file == nullptr) return action();
  in.observer.on_layer_entered(place, layer);
  Value result;
  try {
    result = action();
  } catch (...) {
    in.observer.on_layer_left({});
    throw;
  }
  in.observer.on_layer_left(result);
  return result;
}

}  // namespace tsensor
