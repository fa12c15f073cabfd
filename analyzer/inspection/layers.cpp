#include "analyzer/inspection/layers.hpp"

#include <functional>
#include <unordered_set>

#include "analyzer/inspection/operation_view.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "interpreter/scoped.hpp"
#include "interpreter/values/containers.hpp"
#include "interpreter/values/tensor_object.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kMostObjectsSearched = 100'000;
constexpr std::size_t kMostItemsShown = 4;
constexpr int kDeepestShown = 2;

/// An object that a search has reached, through the member `name` of the one at `holder`.
struct Reached {
  const Value* value;
  std::size_t holder;
  std::string_view name;
  /// For an item of a list or a tuple, which has no name.
  std::size_t position = 0;
};

std::string dotted_name(const std::vector<Reached>& reached, std::size_t index) {
  if (index == 0) return {};
  const Reached& step = reached[index];
  std::string head = dotted_name(reached, step.holder);
  // A container's private store of its members is no part of their names.
  if (step.name.starts_with('_')) return head;
  return (head.empty() ? "" : head + ".") +
         (step.name.empty() ? std::to_string(step.position) : std::string(step.name));
}

/// Visits the objects that `root` holds, nearest first, until `visit` returns true. It is given a
/// way to spell the object's name, which few need.
void search(const Value& root,
            const std::function<bool(const Value&, Action<std::string>)>& visit) {
  std::vector<Reached> reached{{&root, 0, {}}};
  std::unordered_set<const Object*> seen{root.object()};
  bool is_found = false;
  for (std::size_t i = 0; i < reached.size() && i < kMostObjectsSearched && !is_found; ++i) {
    const auto add = [&](const Value& member, std::string_view name, std::size_t position) {
      if (is_found || !member.is(Value::Tag::Object) || member.as<Str>() != nullptr ||
          !seen.insert(member.object()).second)
        return;
      reached.push_back({&member, i, name, position});
      is_found = visit(member, [&] { return dotted_name(reached, reached.size() - 1); });
    };
    const Value& value = *reached[i].value;
    if (const auto* instance = value.as<Instance>()) {
      for (const auto& entry : instance->attributes.entries())
        add(entry.value, entry.name.text(), 0);
    }
    if (const auto* dict = unwrapped(value).as<Dict>()) {
      for (const Dict::Entry& entry : dict->entries()) {
        if (const auto* key = entry.key.as<Str>()) add(entry.value, key->text, 0);
      }
    } else if (const Values* items = sequence_items(value)) {
      for (std::size_t k = 0; k < items->size(); ++k) add((*items)[k], {}, k);
    }
  }
}

std::string shapes_within(const Value& value, int depth) {
  if (const Tensor* tensor = tensor_of(value)) return tensor->shape.resolved().to_string();
  const Values* items = depth < kDeepestShown ? sequence_items(value) : nullptr;
  if (items == nullptr || tensors_in(value).empty()) return {};
  std::string text;
  for (std::size_t i = 0; i < std::min(items->size(), kMostItemsShown); ++i) {
    const std::string item = shapes_within((*items)[i], depth + 1);
    text += (i == 0 ? "" : ", ") + (item.empty() ? "_" : item);
  }
  if (items->size() > kMostItemsShown) text += ", ... " + std::to_string(items->size()) + " in all";
  return "[" + text + "]";
}

/// The name of `child`, if it comes after the sublayer that `parent` called last. Most do, and
/// searching from the start for each would take a long `Sequential` quadratic time.
std::optional<std::string_view> next_called(LayerStack::Entry& parent, const Value& child) {
  const auto* instance = parent.call.layer.as<Instance>();
  if (instance == nullptr) return std::nullopt;
  const auto& members = instance->attributes.entries();
  for (std::size_t i = parent.last_called; i < members.size(); ++i) {
    if (!members[i].value.identical(child) || members[i].name.text().starts_with('_')) continue;
    parent.last_called = i;
    return members[i].name.text();
  }
  return std::nullopt;
}

/// What the program calls `layer` in `call`, which is `layer(x)` or `layer.fit(x)`.
std::optional<std::string> name_in_call(const Node& call, const Value& layer) {
  const auto* instance = layer.as<Instance>();
  const Node& callee = call[0];
  const bool is_method = instance != nullptr && callee.kind == NodeKind::Attribute &&
                         instance->type->lookup(callee.name) != nullptr;
  // Keras's Sequential calls each layer that it is given.
  if (!is_method && is_among(callee.name.text(), "Sequential add build")) return std::nullopt;
  const Node& named = is_method ? callee[0] : callee;
  if (named.kind != NodeKind::Variable && named.kind != NodeKind::Attribute) return std::nullopt;
  return std::string(named.name.text());
}

}  // namespace

std::string class_name(const Value& layer) {
  const auto* instance = layer.as<Instance>();
  return instance != nullptr ? std::string(instance->type->name.text()) : std::string();
}

std::optional<std::string> name_within(const Value& parent, const Value& child) {
  std::optional<std::string> found;
  search(parent, [&](const Value& value, Action<std::string> name) {
    if (value.identical(child)) found = name();
    return found.has_value();
  });
  return found == "" ? std::nullopt : found;
}

Value last_layer_of(const Value& layer) {
  const auto* container = layer.as<Instance>();
  if (container == nullptr || !container->type->is_model || class_name(layer) != "Sequential")
    return layer;
  Value last = layer;
  for (const auto& entry : container->attributes.entries()) {
    if (entry.value.as<Instance>() != nullptr) last = entry.value;
  }
  return last;
}

const Value* member_of(const Value& object, Name name) {
  const AttributeHolder* holder = object.as<Instance>();
  if (holder == nullptr) holder = object.as<TensorObject>();
  if (holder == nullptr) return nullptr;
  const Value* own = holder->attributes.find(name);
  return own != nullptr ? own : holder->inherited(name);
}

std::optional<std::string> given_name(const Value& layer) {
  static const Name kName("name");
  const Value* name = member_of(layer, kName);
  if (name == nullptr || name->as<Str>() == nullptr) return std::nullopt;
  return name->as<Str>()->text;
}

bool only_wraps(const Value& layer) {
  static const Name kWraps("__wraps__");
  return member_of(layer, kWraps) != nullptr;
}

bool is_parameter(const Value& value) {
  const auto* object = value.as<TensorObject>();
  if (object == nullptr || !object->type) return false;
  for (std::size_t i = 0; i <= object->type->ancestors.size(); ++i) {
    const Class& type = object->type->in_order(i);
    if (type.is_model && is_among(type.name.text(), "Parameter Variable")) return true;
  }
  return false;
}

std::string outermost_name(Place place, const Value& layer) {
  const bool is_named = place.node != nullptr && !called_name(*place.node).empty();
  return (is_named ? name_in_call(*place.node, layer) : std::nullopt).value_or(class_name(layer));
}

std::vector<NamedTensor> parameters_of(const Value& layer) {
  std::vector<NamedTensor> parameters;
  search(layer, [&](const Value& value, Action<std::string> name) {
    if (is_parameter(value)) parameters.push_back({name(), value.as<TensorObject>()->tensor});
    return false;
  });
  return parameters;
}

std::string shapes_text(const Value& value) { return shapes_within(value, 0); }

std::string shapes_text(const Values& values) {
  std::string text;
  for (const Value& value : values) {
    const std::string shapes = shapes_text(value);
    if (!shapes.empty()) text += (text.empty() ? "" : ", ") + shapes;
  }
  return text;
}

const LayerStack::Entry& LayerStack::enter(Place place, const LayerCall& call) {
  if (const auto name = entries_.empty() ? std::nullopt : next_called(entries_.back(), call.layer))
    return entries_.emplace_back(
        Entry{place, call, entries_.back().path + "." + std::string(*name)});
  std::string path = entries_.empty() ? outermost_name(place, call.layer) : entries_.back().path;
  if (!entries_.empty()) {
    const Value& parent = entries_.back().call.layer;
    const std::optional<std::string> name = name_within(parent, call.layer);
    if (name || !only_wraps(parent))
      path += "." + name.value_or(given_name(call.layer).value_or(class_name(call.layer)));
  }
  return entries_.emplace_back(Entry{place, call, std::move(path)});
}

}  // namespace tsensor
