#include "analyzer/summary/layer_use.hpp"

#include <algorithm>
#include <iterator>
#include <unordered_map>
#include <utility>

#include "analyzer/inspection/layers.hpp"
#include "analyzer/inspection/operation_view.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "interpreter/interpreter.hpp"
#include "interpreter/values/alternatives.hpp"

namespace tsensor {
namespace {

constexpr int kDeepestPassed = 3;
constexpr std::size_t kMostPassed = 1024;
constexpr int kDeepestMember = 200;
/// The attributes in which the models list a layer's members.
constexpr std::string_view kMemberStores =
    "_module_names _parameter_names _unnumbered _items _chain";

void gather_passed(const Value& given, const std::string& key, int depth,
                   std::vector<PassedTensor>& found) {
  if (depth > kDeepestPassed || found.size() >= kMostPassed) return;
  const Value value = given.has_alternatives() ? narrowed(given) : given;
  const auto* record = depth == 0 && !is_library_layer(value) ? value.as<Instance>() : nullptr;
  const auto* dict = unwrapped(value).as<Dict>();
  if (const Tensor* tensor = tensor_of(value)) {
    found.push_back({key, tensor->shape.resolved(), tensor->dtype});
  } else if (value.is_unknown(Value::Sort::Any)) {
    found.push_back({key, Shape::unknown()});
  } else if (const Values* items = sequence_items(value)) {
    const std::size_t first = found.size();
    for (const Value& item : *items)
      gather_passed(item, found.size() == first ? key : "", depth + 1, found);
    if (const auto* list = unwrapped(value).as<List>())
      gather_passed(list->rest, "", depth + 1, found);
  } else if (dict != nullptr && (record == nullptr || !dict->entries().empty())) {
    for (const Dict::Entry& entry : dict->entries()) {
      const auto* text = entry.key.as<Str>();
      gather_passed(entry.value, text != nullptr ? text->text : "", depth + 1, found);
    }
  } else if (record != nullptr) {
    for (const Namespace::Entry& entry : record->attributes.entries()) {
      if (!entry.name.text().starts_with('_'))
        gather_passed(entry.value, std::string(entry.name.text()), depth + 1, found);
    }
  }
}

/// Yes where there is no such attribute.
Truth flag_of(const Value& object, Name name) {
  const Value* flag = member_of(object, name);
  if (flag == nullptr || flag->as<Descriptor>() != nullptr) return Truth::Yes;
  return flag->is_integer() ? decide(flag->size()) : Truth::Unknown;
}

Truth both_hold(Truth left, Truth right) {
  return left == Truth::No || right == Truth::Yes ? left : right;
}

bool keeps_weights_as(const Value& layer, std::string_view way) {
  const Value* text = member_of(layer, TSENSOR_NAME("__weights__"));
  return text != nullptr && text->as<Str>() != nullptr && text->as<Str>()->text == way;
}

/// The array in an `nnx.Param`, or null.
const Value* boxed_parameter(const Value& value) {
  const auto* box = value.as<Instance>();
  for (std::size_t i = 0; box != nullptr && i <= box->type->ancestors.size(); ++i) {
    const Class& type = box->type->in_order(i);
    if (type.is_model && type.name == "Param") return member_of(value, TSENSOR_NAME("value"));
  }
  return nullptr;
}

bool is_registered(const Value& module, Name registry, std::string_view name) {
  const Value* names = member_of(module, registry);
  const Values* items = names != nullptr ? sequence_items(*names) : nullptr;
  return items != nullptr && std::ranges::any_of(*items, [&](const Value& each) {
           return each.as<Str>() != nullptr && each.as<Str>()->text == name;
         });
}

bool is_sublayer(const Value& value) {
  const auto* instance = value.as<Instance>();
  return is_library_layer(value) || (instance != nullptr && !instance->type->is_model &&
                                     instance->type->lookup(TSENSOR_NAME("__call__")) != nullptr);
}

class MemberSorter {
 public:
  explicit MemberSorter(LayerUse& use) : use_(use), seen_{use.layer.object()} {
    for (std::size_t i = 0; i < use.parts.size(); ++i)
      calls_[use.parts[i].layer.object()].push_back(i);
  }

  void run() { add_attributes(use_, "", 0); }

 private:
  /// Where a member was found.
  struct Slot {
    LayerUse& holder;
    /// From the holder, and from the layer that is being completed. Empty if it goes by no name.
    std::string name;
    std::string path;
    int depth;
    /// Whether the library lists it among the holder's weights, whatever is known of its class.
    bool is_listed = false;

    Slot inner(const std::string& key) const {
      // The items of PyTorch's lists are named by their positions, and those of Keras's are not.
      if (name == "_items")
        return {holder, key, path.substr(0, path.size() - name.size()) + key, depth + 1};
      if (name.empty() || name.starts_with('_')) return {holder, "", "", depth + 1, is_listed};
      return {holder, name + "." + key, path + "." + key, depth + 1};
    }
  };

  void add_attributes(LayerUse& holder, const std::string& prefix, int depth) {
    const Value& layer = holder.layer;
    const Instance& instance = *layer.as<Instance>();
    const bool is_noted = keeps_weights_as(layer, "noted");
    const bool has_registry = member_of(layer, TSENSOR_NAME("__registry__")) != nullptr;
    bool may_hold_more = is_noted;
    for (const Namespace::Entry& entry : instance.attributes.entries()) {
      const Value value = entry.value.has_alternatives() ? narrowed(entry.value) : entry.value;
      const std::string_view name = entry.name.text();
      if ((!value.is_unknown() && !value.is(Value::Tag::Object)) || (is_noted && name == "parent"))
        continue;
      const bool is_weight =
          name == "_added_weights" || is_registered(layer, TSENSOR_NAME("_parameter_names"), name);
      const bool is_store = name.starts_with('_') && is_among(name, kMemberStores);
      if (value.is_unknown(Value::Sort::Any) || value.is_failed()) {
        may_hold_more = true;
        if (is_weight || is_store || is_registered(layer, TSENSOR_NAME("_module_names"), name))
          holder.lists_all_weights = false;
      }
      const auto* list = value.as<List>();
      if (is_store && list != nullptr && list->is_open()) holder.lists_all_weights = false;
      // PyTorch does not look into the program's own containers.
      if (!has_registry || is_store ||
          (sequence_items(value) == nullptr && value.as<Dict>() == nullptr))
        add(value, {holder, std::string(name), prefix + std::string(name), depth, is_weight});
    }
    // If an Unknown member were a layer, a call would have lost track in it.
    const bool has_returned = holder.outcome == LayerUse::Outcome::Returned;
    const bool is_followed = has_returned && holder.work.multiply_adds.is_exact;
    const bool is_unbuilt = member_of(layer, TSENSOR_NAME("_added_weights")) != nullptr &&
                            flag_of(layer, TSENSOR_NAME("built")) != Truth::Yes && !has_returned;
    const bool is_idle = is_noted && holder.outcome == LayerUse::Outcome::NotCalled;
    if ((may_hold_more && !is_followed && !is_idle) || is_unbuilt || instance.attributes.is_open ||
        instance.type->has_unknown_base ||
        member_of(layer, TSENSOR_NAME("__sketched__")) != nullptr)
      holder.lists_all_weights = false;
  }

  void add(const Value& value, const Slot& slot) {
    if (value.has_alternatives()) return add_alternatives(value, slot);
    if (value.is_unknown() && slot.is_listed) slot.holder.lists_all_weights = false;
    if (!value.is(Value::Tag::Object) || value.as<Str>() != nullptr) return;
    if (slot.depth > kDeepestMember) slot.holder.lists_all_weights = false;
    if (slot.depth > kDeepestMember || add_weight(value, slot)) return;
    if (name_calls(value, slot) || !seen_.insert(value.object()).second) return;
    if (is_sublayer(value)) return add_sublayer(value, slot);
    if (const auto* dict = unwrapped(value).as<Dict>()) {
      for (const Dict::Entry& entry : dict->entries()) {
        if (const auto* key = entry.key.as<Str>()) add(entry.value, slot.inner(key->text));
      }
    } else if (const Values* items = sequence_items(value)) {
      for (std::size_t i = 0; i < items->size(); ++i)
        add((*items)[i], slot.inner(std::to_string(i)));
      const auto* list = unwrapped(value).as<List>();
      if (list != nullptr && list->is_open()) add_alternatives(list->rest, slot.inner("?"));
    }
  }

  /// For a member that may be there or not.
  void add_alternatives(const Value& value, const Slot& slot) {
    for (const Alternative& each : alternatives_of(value)) {
      name_calls(each.value, slot);
      if (is_sublayer(each.value) || is_parameter(each.value))
        slot.holder.lists_all_weights = false;
    }
  }

  static bool add_weight(const Value& value, const Slot& slot) {
    LayerUse& holder = slot.holder;
    const Value* boxed = boxed_parameter(value);
    const Tensor* tensor = tensor_of(boxed != nullptr ? *boxed : value);
    if (tensor == nullptr) {
      if (boxed != nullptr) holder.lists_all_weights = false;
      return boxed != nullptr;
    }
    if (boxed != nullptr || slot.is_listed || is_parameter(value) ||
        (is_float(tensor->dtype) && keeps_weights_as(holder.layer, "arrays"))) {
      const Truth own =
          flag_of(value, tensor->library == Library::Torch ? TSENSOR_NAME("requires_grad")
                                                           : TSENSOR_NAME("trainable"));
      const Truth is_trained = both_hold(own, flag_of(holder.layer, TSENSOR_NAME("_trainable")));
      holder.weights.push_back({value, "", tensor->shape.resolved(), tensor->dtype, !is_trained});
    }
    return true;
  }

  /// False if `value` is no layer that was called.
  bool name_calls(const Value& value, const Slot& slot) {
    const auto found = value.as<Instance>() != nullptr ? calls_.find(value.object()) : calls_.end();
    if (found == calls_.end()) return false;
    ++calls_met_;
    for (const std::size_t index : found->second) {
      if (use_.parts[index].name.empty()) use_.parts[index].name = slot.path;
    }
    return true;
  }

  void add_sublayer(const Value& value, const Slot& slot) {
    LayerUse part{.layer = value, .name = slot.name};
    const std::size_t met = calls_met_;
    add_attributes(part, slot.path.empty() ? "" : slot.path + ".", slot.depth + 1);
    if (calls_met_ == met) {
      const bool is_listing =
          use_.outcome == LayerUse::Outcome::NotCalled && is_library_layer(value);
      if (is_listing || part.has_weights()) slot.holder.parts.push_back(std::move(part));
      return;
    }
    // It is a container of layers that were called, and these take its place.
    std::ranges::move(part.weights, std::back_inserter(slot.holder.weights));
    slot.holder.lists_all_weights &= part.lists_all_weights;
    for (LayerUse& inner : part.parts) {
      if (!slot.name.empty() && !inner.name.empty()) inner.name = slot.name + "." + inner.name;
      slot.holder.parts.push_back(std::move(inner));
    }
  }

  LayerUse& use_;
  std::unordered_set<const Object*> seen_;
  /// The parts of `use_` that are calls of each layer.
  std::unordered_map<const Object*, std::vector<std::size_t>> calls_;
  std::size_t calls_met_ = 0;
};

}  // namespace

std::vector<PassedTensor> passed_tensors(const Value& value) {
  std::vector<PassedTensor> found;
  gather_passed(value, "", 0, found);
  return found;
}

bool LayerUse::has_weights() const {
  return !weights.empty() || !lists_all_weights ||
         std::ranges::any_of(parts, &LayerUse::has_weights);
}

void LayerUse::list_layers(std::unordered_set<const Object*>& layers, bool only_called) const {
  if (!only_called || outcome != Outcome::NotCalled) layers.insert(layer.object());
  for (const LayerUse& part : parts) part.list_layers(layers, only_called);
}

bool is_library_layer(const Value& value) {
  const auto* instance = value.as<Instance>();
  return instance != nullptr && instance->type->lookup(TSENSOR_NAME("__entry__")) != nullptr;
}

void add_members(LayerUse& use) { MemberSorter(use).run(); }

}  // namespace tsensor
