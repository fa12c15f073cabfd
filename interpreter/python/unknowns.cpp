// What can be done with an Unknown, and what an unknown call may do to everything else.
#include <algorithm>
#include <unordered_set>

#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/syntax/targets.hpp"
#include "interpreter/tensors/tensors.hpp"

namespace tsensor {
namespace {

constexpr std::string_view kShapeFacet = "shape";

/// Calls that only look at their arguments, by a word in their last name.
constexpr std::string_view kHarmlessWords[] = {
    "print",   "log",    "info",   "debug",      "warn",      "error",   "save",
    "dump",    "write",  "plot",   "imshow",     "show",      "scatter", "hist",
    "summary", "format", "assert", "add_scalar", "add_graph", "watch",   "display"};

/// Methods that only PyTorch's tensors have, and those that it shares with other arrays.
constexpr std::string_view kTorchMethods[] = {
    "view",     "view_as",     "permute",   "unsqueeze", "contiguous", "size",
    "dim",      "expand",      "expand_as", "unbind",    "unflatten",  "new_zeros",
    "new_ones", "masked_fill", "new_empty", "narrow",    "numel"};
constexpr std::string_view kCommonTensorMethods[] = {"reshape", "transpose", "flatten",
                                                     "squeeze", "chunk",     "repeat"};

template <std::size_t kCount>
bool is_listed(const std::string_view (&names)[kCount], Name name) {
  return std::find(names, names + kCount, name.text()) != names + kCount;
}

std::pair<std::int64_t, std::string> facet_key(const Value& unknown, std::string question) {
  const Size identity = unknown.size();
  return {identity.payload() * 4 + static_cast<std::int64_t>(identity.kind()), std::move(question)};
}

bool is_harmless(const Node* callee) {
  if (callee == nullptr) return false;
  const std::string_view name = callee->name.text();
  return std::any_of(
      std::begin(kHarmlessWords), std::end(kHarmlessWords),
      [name](std::string_view word) { return name.find(word) != std::string_view::npos; });
}

bool is_container(const Value& value) {
  return value.as<List>() != nullptr || value.as<Dict>() != nullptr;
}

const Effects& effects_of(Interpreter& in, const Code& code) {
  const auto [entry, is_new] = in.effects.try_emplace(&code);
  Effects& effects = entry->second;
  if (!is_new) return effects;
  const auto is_own = [](const Node* node) {
    return node->kind != NodeKind::Variable ||
           (node->binding.depth == 0 && node->binding.slot != Binding::kGlobal);
  };
  effects = {changed_objects(code), bound_variables(*code.body)};
  std::erase_if(effects.changed, is_own);
  std::erase_if(effects.bound, is_own);
  return effects;
}

class Forgetter {
 public:
  explicit Forgetter(Interpreter& in) : in_(in) {}

  void forget(const Value& root) {
    pending_.push_back(root);
    while (!pending_.empty()) {
      const Value value = std::move(pending_.back());
      pending_.pop_back();
      if (!value.is(Value::Tag::Object) || !seen_.insert(value.object()).second) continue;
      kept_.push_back(value);
      visit(value);
    }
  }

 private:
  void visit(const Value& value) {
    if (const Values* items = builtins::items_of(value))
      pending_.insert(pending_.end(), items->begin(), items->end());
    if (const auto* dict = value.as<Dict>())
      for (const Dict::Entry& entry : dict->entries()) pending_.push_back(entry.value);
    forget_container(value);
    if (auto* instance = value.as<Instance>()) forget_attributes(*instance);
    if (const Tensor* tensor = tensor_of(value);
        tensor != nullptr && tensor->storage && dialect_of(tensor->library).is_mutable)
      tensor->storage->forget();
    if (auto* iterator = value.as<Iterator>()) iterator->lose();
    if (const auto* function = value.as<Function>()) forget_effects(*function);
    if (const auto* method = value.as<BoundMethod>()) forget_effects(*method);
  }

  void forget_attributes(Instance& instance) {
    // An enum's members and the like never change.
    if (instance.type->lookup(TSENSOR_NAME("__class_call__")) != nullptr) return;
    instance.will_write();
    instance.attributes.is_open = true;
    pending_.push_back(instance.payload);
    for (const Namespace::Entry& entry : instance.attributes.entries()) {
      pending_.push_back(entry.value);
      if (entry.value.is_bound()) instance.attributes.set(entry.name, Value::unknown());
    }
  }

  /// Unknown code may call a function that it is given, any number of times.
  void forget_effects(const Function& function) {
    if (function.module().is_model) return;
    const Effects& effects = effects_of(in_, function.code);
    if (effects.changed.empty() && effects.bound.empty()) return;
    const Ref<Frame> frame = make<Frame>(function.code, function.parent, function.parent->module);
    for (const Node* holder : effects.changed) forget_container(peek_variable(*frame, *holder));
    Activation act(in_, frame);
    for (const Node* variable : effects.bound) store_variable(act, *variable, Value::unknown());
  }

  void forget_effects(const BoundMethod& method) {
    if (is_container(method.self)) forget_container(method.self);
    auto* self = method.self.as<Instance>();
    if (const auto* function = method.function.as<Function>();
        self != nullptr && function != nullptr && !function->module().is_model)
      forget_changes(*self, function->code);
  }

  Interpreter& in_;
  Values pending_;
  /// Keeps the addresses in `seen_` from being used again.
  Values kept_;
  std::unordered_set<const Object*> seen_;
};

void find_changed_objects(const Node* node, std::vector<const Node*>& found) {
  constexpr std::string_view kChanges[] = {"append", "extend",     "insert", "add",
                                           "update", "setdefault", "pop",    "remove",
                                           "clear",  "popitem",    "sort",   "reverse"};
  if (node == nullptr) return;
  if (node->kind == NodeKind::Attribute && is_listed(kChanges, node->name))
    found.push_back(node->children[0]);
  for (const Node* child : node->children) find_changed_objects(child, found);
}

/// The attributes of a layer's argument are its settings, which stay what they are.
Value setting_of(Interpreter& in, const Value& owner, Name name) {
  const Size identity = owner.size();
  const std::string* label =
      identity.kind() == Size::Kind::Symbol ? in.symbols.name_of(identity.payload()) : nullptr;
  if (label == nullptr) return Value::unknown();
  const std::string path = fmt::format(".{}", name.text());
  const Size setting = facet(in, owner, path, Size::unknown_integer);
  in.symbols.label(setting, *label + path);
  return Value::unknown_as(setting);
}

bool has_tensor(const Arguments& arguments) {
  return std::any_of(arguments.positional.begin(), arguments.positional.end(),
                     [](const Value& value) { return tensor_of(value) != nullptr; });
}

}  // namespace

std::vector<const Node*> changed_objects(const Code& code) {
  std::vector<const Node*> targets;
  collect_targets(*code.body, targets);
  std::vector<const Node*> found;
  for (const Node* target : targets)
    if (target->kind == NodeKind::Subscript) found.push_back(target->children[0]);
  find_changed_objects(code.body, found);
  return found;
}

void forget_changes(Instance& self, const Code& method) {
  const auto is_own = [](const Node& node) {
    return node.kind == NodeKind::Attribute && node[0].kind == NodeKind::Variable &&
           node[0].binding.slot == 0 && node[0].binding.depth == 0;
  };
  std::vector<const Node*> targets;
  collect_targets(*method.body, targets);
  for (const Node* target : targets)
    if (is_own(*target)) self.set(target->name, Value::unknown());
  for (const Node* holder : changed_objects(method))
    if (const Value* value = is_own(*holder) ? self.attributes.find(holder->name) : nullptr)
      forget_container(*value);
}

Size facet(Interpreter& in, const Value& unknown, std::string question, Size (*fresh)()) {
  // Forgetting the answers only loses precision, and keeps a long run's memory flat.
  constexpr std::size_t kMaxFacets = 20'000;
  if (in.facets.size() > kMaxFacets) in.facets.clear();
  const auto [entry, is_new] = in.facets.try_emplace(facet_key(unknown, std::move(question)));
  if (is_new) entry->second = fresh();
  return entry->second;
}

Value with_truth(Interpreter& in, Size condition) {
  Value unknown = Value::unknown();
  in.facets[facet_key(unknown, "bool")] = condition;
  return unknown;
}

Value as_tensor(Interpreter& in, const Value& unknown, Library library) {
  Tensor tensor = Tensor::unknown(library);
  // Where lists are accepted too, the same Unknown may have grown since its last use.
  if (!dialect_of(library).converts_lists ||
      in.facets.contains(facet_key(unknown, std::string(kShapeFacet))))
    tensor.shape =
        Shape(Sizes(), facet(in, unknown, std::string(kShapeFacet), Size::unknown)).resolved();
  return tensor_value(std::move(tensor));
}

Value unknown_attribute(Interpreter& in, const Value& unknown, Name name) {
  if (unknown.is_failed()) return unknown;
  if (name != TSENSOR_NAME("shape") && name != TSENSOR_NAME("ndim"))
    return setting_of(in, unknown, name);
  const Value shape = shape_value(
      Shape(Sizes(), facet(in, unknown, std::string(kShapeFacet), Size::unknown)), Library::NumPy);
  return name == TSENSOR_NAME("shape") ? shape : length(in, shape);
}

Value unknown_item(Interpreter& in, const Value& unknown, const Value& index) {
  const auto known = in.facets.find(facet_key(unknown, std::string(kShapeFacet)));
  const bool has_known_rank = known != in.facets.end() && known->second.known();
  // A data frame has a shape too, but is not indexed by several slices.
  if (!has_known_rank || index.as<Tuple>() == nullptr ||
      sole_library(*in.activation) != Library::Torch)
    return Value::unknown(unknown.sort() == Value::Sort::Float ? Value::Sort::Any : unknown.sort());
  return tensor_item(in, as_tensor(in, unknown, Library::Torch), index);
}

std::optional<Library> sole_library(const Activation& act) {
  const unsigned imported = act.frame->module->imported_libraries;
  const auto bit = [](Library library) { return 1U << static_cast<unsigned>(library); };
  if (imported == bit(Library::Torch)) return Library::Torch;
  if ((imported & bit(Library::Torch)) != 0 && act.frame->code.name == "forward")
    return Library::Torch;
  return std::nullopt;
}

Value unknown_method(Activation& act, const Value& unknown, Name name) {
  if (!unknown.is_unknown(Value::Sort::Any))
    return unknown.is_failed() ? unknown : Value::unknown();
  const bool is_torch_only = sole_library(act) == Library::Torch;
  const bool has_torch =
      (act.frame->module->imported_libraries & (1U << static_cast<unsigned>(Library::Torch))) != 0;
  const bool is_tensor_method = (has_torch && is_listed(kTorchMethods, name)) ||
                                (is_torch_only && is_listed(kCommonTensorMethods, name));
  const Value method =
      is_tensor_method ? tensor_attribute(act.in, as_tensor(act.in, unknown, Library::Torch), name)
                       : Value();
  return method.is_bound() ? method : Value::unknown();
}

void forget_container(const Value& container) {
  if (auto* list = container.as<List>()) list->forget();
  if (auto* dict = container.as<Dict>();
      dict != nullptr && dict->flavor() != Dict::Flavor::FrozenSet)
    dict->reset(true);
}

void forget_receiver(Interpreter& in, const Value& receiver, Name method) {
  const bool may_reshape = (method.text().ends_with('_') && !method.text().starts_with('_')) ||
                           method == "resize" || method == "shape";
  if (receiver.is_unknown()) {
    if (may_reshape) in.facets.erase(facet_key(receiver, std::string(kShapeFacet)));
    in.facets.erase(facet_key(receiver, "bool"));
    // '/' follows '.', so these are the settings.
    in.facets.erase(in.facets.lower_bound(facet_key(receiver, ".")),
                    in.facets.lower_bound(facet_key(receiver, "/")));
  } else if (auto* tensor = receiver.as<TensorObject>()) {
    forget(in, receiver);
    if (!may_reshape) return;
    tensor->will_write();
    tensor->tensor = std::make_shared<const Tensor>(Tensor::unknown(tensor->tensor->library));
  } else if (const auto* instance = receiver.as<Instance>()) {
    // An attribute that holds an Unknown is no method of the object.
    const bool is_missing =
        instance->attributes.find(method) == nullptr && instance->type->lookup(method) == nullptr;
    if (is_missing && instance->type->is_model) forget(in, receiver);
    if (is_missing) forget_container(instance->payload);
  } else {
    forget_container(receiver);
  }
}

void forget(Interpreter& in, const Value& value) {
  if (value.is(Value::Tag::Object)) Forgetter(in).forget(value);
}

Value call_unknown(Interpreter& in, const Value& function, const Arguments& arguments,
                   const Node* callee) {
  mark_undecided(in);
  if (is_harmless(callee)) return Value::unknown();
  Forgetter forgetter(in);
  forgetter.forget(function);
  for (const Value& argument : arguments.positional) forgetter.forget(argument);
  for (const auto& keyword : arguments.keywords) forgetter.forget(keyword.second);
  if (in.site != nullptr && has_tensor(arguments)) in.site->is_operation = true;
  return function.is_failed() ? function : Value::unknown();
}

}  // namespace tsensor
