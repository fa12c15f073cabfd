#include "analyzer/inspection/operation_view.hpp"

#include <algorithm>

#include "analyzer/inspection/source_tree.hpp"
#include "interpreter/values/containers.hpp"
#include "interpreter/values/functions.hpp"
#include "interpreter/values/tensor_object.hpp"

namespace tsensor {
namespace {

/// A list may contain itself, or a million tensors.
constexpr int kDeepestList = 3;
constexpr std::size_t kMostItemsRead = 64;

void gather_tensors(const Value& value, int depth,
                    std::vector<std::shared_ptr<const Tensor>>& found) {
  if (const auto* object = value.as<TensorObject>()) {
    found.push_back(object->tensor);
  } else if (const Values* items = sequence_items(value); items != nullptr && depth > 0) {
    for (const Value& item : std::span(*items).first(std::min(items->size(), kMostItemsRead))) {
      if (found.size() < kMostItemsRead) gather_tensors(item, depth - 1, found);
    }
  }
}

std::string_view own_name(const Value& callee) {
  static const Name kName("__name__");
  const auto* instance = callee.as<Instance>();
  const Value* name = instance != nullptr ? instance->attributes.find(kName) : nullptr;
  const auto* text = name != nullptr ? name->as<Str>() : nullptr;
  return text != nullptr ? std::string_view(text->text) : std::string_view();
}

}  // namespace

bool is_same_shape(const Shape& left, const Shape& right) {
  const auto is_same = [](Size a, Size b) { return a.resolved().identical(b.resolved()); };
  return is_same(left.run, right.run) && std::ranges::equal(left.sizes, right.sizes, is_same);
}

const Values* sequence_items(const Value& value) {
  if (const auto* list = unwrapped(value).as<List>()) return &list->items;
  if (const auto* tuple = unwrapped(value).as<Tuple>()) return &tuple->items;
  return nullptr;
}

std::vector<std::shared_ptr<const Tensor>> tensors_in(const Value& value) {
  std::vector<std::shared_ptr<const Tensor>> found;
  gather_tensors(value, kDeepestList, found);
  return found;
}

std::vector<std::shared_ptr<const Tensor>> tensors_in(std::span<const Datum> data) {
  std::vector<std::shared_ptr<const Tensor>> found;
  for (const Datum& datum : data) {
    if (datum.is(Datum::Kind::Tensor)) found.push_back(datum.tensor);
    for (auto& tensor : tensors_in(datum.items)) found.push_back(std::move(tensor));
  }
  return found;
}

bool is_layer(const Value& callee) {
  return callee.as<Instance>() != nullptr && own_name(callee).empty();
}

std::string_view library_name(const Operation& operation) {
  const Node& node = *operation.place.node;
  if (node.kind == NodeKind::Attribute) return node.name.text();
  const auto* method = operation.callee.as<BoundMethod>();
  const Value& callee = method != nullptr ? method->function : operation.callee;
  if (const auto* function = callee.as<Function>()) {
    if (!function->module().is_model) return {};
    // A family of functions is made by one factory, and shares the name of its inner function.
    const bool is_made = function->parent->code.kind == Code::Kind::Function;
    const std::string_view name = is_made ? called_name(node) : function->code.name.text();
    return name.ends_with('_') && name != "ix_" ? name.substr(0, name.size() - 1) : name;
  }
  const auto* instance = callee.as<Instance>();
  const Class* type = instance != nullptr ? instance->type.get() : callee.as<Class>();
  if (type == nullptr || !type->is_model) return {};
  return own_name(callee).empty() ? type->name.text() : own_name(callee);
}

std::vector<TensorUse> OperandList::tensors(bool in_lists) const {
  std::vector<TensorUse> found;
  for (const Operand& operand : operands_) {
    if (operand.node == nullptr) continue;
    if (const Tensor* tensor = tensor_of(operand.value)) found.push_back({operand.node, tensor});
    const Values* items = in_lists ? sequence_items(operand.value) : nullptr;
    const Node& node = *operand.node;
    if (items == nullptr || items->size() != node.children.size()) continue;
    if (node.kind != NodeKind::List && node.kind != NodeKind::Tuple) continue;
    for (std::size_t i = 0; i < items->size(); ++i) {
      if (const Tensor* tensor = tensor_of((*items)[i])) found.push_back({&node[i], tensor});
    }
  }
  return found;
}

const Operand* OperandList::keyword(std::string_view name) const {
  const Node* node = keyword_argument(*place_.node, name);
  const auto found = std::ranges::find(operands_, node, &Operand::node);
  return node != nullptr && found != operands_.end() ? &*found : nullptr;
}

std::vector<Operand> OperandList::after_first_tensor() const {
  std::vector<Operand> found;
  bool has_passed = false;
  for (const Operand& operand : operands_) {
    if (has_passed && !is_keyword(operand)) found.push_back(operand);
    has_passed = has_passed || !tensors_in(operand.value).empty();
  }
  return found;
}

std::optional<Operand> OperandList::axis() const {
  for (const std::string_view name : {"axis", "dim"}) {
    if (const Operand* operand = keyword(name)) return *operand;
  }
  std::vector<Operand> arguments = after_first_tensor();
  // These take an order or a fraction before the axis.
  if (!arguments.empty() &&
      is_among(called_name(*place_.node), "norm vector_norm percentile quantile")) {
    arguments.erase(arguments.begin());
  }
  for (const Operand& operand : arguments) {
    if (operand.value.is(Value::Tag::Int) || sequence_items(operand.value) != nullptr) {
      return operand;
    }
  }
  return std::nullopt;
}

bool OperandList::is_keyword(const Operand& operand) const {
  return std::ranges::any_of(place_.node->children, [&](const Node* argument) {
    return argument != nullptr && argument->kind == NodeKind::Keyword &&
           argument->children[0] == operand.node;
  });
}

}  // namespace tsensor
