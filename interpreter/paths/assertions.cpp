#include "interpreter/paths/assertions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include "interpreter/python/builtins/builtin_types.hpp"
#include "interpreter/values/containers.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kLongestCondition = 80;
constexpr std::size_t kMostValuesStated = 4;
constexpr std::size_t kMostItemsStated = 8;

/// Reads again what a condition has read, without running any of the program's code. What cannot be
/// read in that way is Unbound.
class ConditionReader {
 public:
  explicit ConditionReader(const Frame& frame) : frame_(frame) {}

  Value read(const Node& node) const {
    switch (node.kind) {
      case NodeKind::Int:
        return Value::integer(node.integer);
      case NodeKind::Text:
        return Value::string(std::string(node.text));
      case NodeKind::Unary: {
        const Value operand = node.op == Operator::Negate ? read(node[0]) : Value();
        return operand.is(Value::Tag::Int) ? Value::integer(-operand.size()) : Value();
      }
      case NodeKind::Variable:
        return variable(node);
      case NodeKind::Attribute:
        return attribute(read(node[0]), node.name);
      case NodeKind::Subscript:
        return item(read(node[0]), read(node[1]));
      case NodeKind::Call:
        return measure(node);
      default:
        return {};
    }
  }

 private:
  static Value found(const Value* value) { return value != nullptr ? *value : Value(); }

  static const Values* items_in(const Value& value) {
    if (const auto* tuple = value.as<Tuple>()) return &tuple->items;
    const auto* list = value.as<List>();
    return list != nullptr && !list->is_open() ? &list->items : nullptr;
  }

  Value variable(const Node& node) const {
    if (node.binding.slot == Binding::kGlobal)
      return found(frame_.module->attributes.find(node.name));
    const Frame* owner = &frame_;
    for (int depth = 0; depth < node.binding.depth && owner != nullptr; ++depth)
      owner = owner->parent.get();
    const bool has_slot = owner != nullptr && node.binding.slot < std::ssize(owner->slots);
    return has_slot ? owner->slots[node.binding.slot] : Value();
  }

  static Value attribute(const Value& owner, Name name) {
    if (const Tensor* tensor = tensor_of(owner)) {
      const Shape shape = tensor->shape.resolved();
      if (name == "shape") return shape_value(shape, tensor->library);
      return name == "ndim" && !shape.is_open() ? Value::integer(shape.listed()) : Value();
    }
    if (const auto* type = owner.as<Class>()) return found(type->lookup(name));
    if (const auto* module = owner.as<Module>()) return found(module->attributes.find(name));
    const auto* instance = owner.as<Instance>();
    if (instance == nullptr) return {};
    const Value* inherited = instance->type->lookup(name);
    if (inherited != nullptr && is_bound_when_read(*inherited)) return {};
    const Value* own = instance->attributes.find(name);
    return found(own != nullptr ? own : inherited);
  }

  static Value item(const Value& owner, const Value& index) {
    if (const auto* dict = owner.as<Dict>())
      return index.is_bound() && Dict::is_definite(index) ? found(dict->find(index)) : Value();
    const Values* items = items_in(owner);
    const std::optional<std::int64_t> at = index.known_integer();
    if (items == nullptr || !at || *at < -std::ssize(*items) || *at >= std::ssize(*items))
      return {};
    return (*items)[*at < 0 ? *at + std::ssize(*items) : *at];
  }

  /// `len(x)`, `x.size(1)` and `x.dim()`.
  Value measure(const Node& call) const {
    const Node& callee = call[0];
    const std::size_t count = call.children.size() - 1;
    if (callee.kind == NodeKind::Variable && callee.name == "len" && count == 1 &&
        !variable(callee).is_bound()) {
      const Value whole = read(call[1]);
      if (const Values* items = items_in(whole)) return Value::integer(std::ssize(*items));
      if (tensor_of(whole) == nullptr) return {};
      return item(attribute(whole, TSENSOR_NAME("shape")), Value::integer(0));
    }
    const Value owner = callee.kind == NodeKind::Attribute ? read(callee[0]) : Value();
    if (tensor_of(owner) == nullptr) return {};
    if (callee.name == "dim") return attribute(owner, TSENSOR_NAME("ndim"));
    if (callee.name != "size") return {};
    const Value shape = attribute(owner, TSENSOR_NAME("shape"));
    return count == 0 ? shape : item(shape, read(call[1]));
  }

  const Frame& frame_;
};

bool is_worth_stating(const Value& value) {
  const auto is_plain = [](const Value& each) {
    return each.is_integer() || each.is_none() || each.is(Value::Tag::Float) ||
           each.is(Value::Tag::DType) || each.as<Str>() != nullptr;
  };
  const auto* tuple = value.as<Tuple>();
  const auto* list = value.as<List>();
  if (tuple == nullptr && list == nullptr) return is_plain(value);
  const Values& items = tuple != nullptr ? tuple->items : list->items;
  return items.size() <= kMostItemsStated && std::ranges::all_of(items, is_plain);
}

/// Whether the value of `node` follows from those of its children, in plain sight.
bool combines_children(const Node& node) {
  return (node.kind >= NodeKind::Unary && node.kind <= NodeKind::Or) ||
         node.kind == NodeKind::Tuple || node.kind == NodeKind::List;
}

bool is_written_out(const Node& node) {
  if (!combines_children(node)) return node.kind <= NodeKind::Bytes;
  return std::ranges::all_of(node.children, [](const Node* each) { return is_written_out(*each); });
}

/// The values in a false condition, each as `heads is 8`.
class StatedValues {
 public:
  explicit StatedValues(Activation& act) : act_(act), reader_(*act.frame) {}

  std::string source_of(const Node& node) const {
    std::string text;
    for (const char each : act_.frame->code.file->text_of(node.span)) {
      const bool is_gap = std::isspace(static_cast<unsigned char>(each)) != 0;
      if (!is_gap || !text.ends_with(' ')) text += is_gap ? ' ' : each;
    }
    return text;
  }

  void add(const Node& node, const Value& value) {
    const std::string source = source_of(node);
    if (is_written_out(node) || std::ranges::count(stated_, source) > 0) return;
    stated_.push_back(source);
    // A shape is shown as in other messages, whatever its library.
    const auto* tuple = value.as<Tuple>();
    const std::string shown =
        builtins::to_repr(act_.in, tuple != nullptr ? Value::tuple(tuple->items) : value).text;
    if (shown != source) pending_.push_back(fmt::format("{} is {}", source, shown));
  }

  void add_parts_of(const Node& node) {
    if (combines_children(node)) {
      for (const Node* part : node.children) add_parts_of(*part);
    } else if (const Value value = reader_.read(node); is_worth_stating(value)) {
      if (pending_.size() < kMostValuesStated) add(node, value);
    } else if (node.kind == NodeKind::Call) {
      for (const Node* argument : node.children.subspan(1)) add_parts_of(*argument);
    }
  }

  /// Those that were added since the last call.
  std::string take() {
    std::string text;
    for (const std::string& each : pending_)
      text += (text.empty() ? "" : &each == &pending_.back() ? " and " : ", ") + each;
    pending_.clear();
    return text;
  }

 private:
  Activation& act_;
  ConditionReader reader_;
  std::vector<std::string> stated_;
  std::vector<std::string> pending_;
};

std::optional<std::pair<Size, Size>> sizes_apart(const Value& left, const Value& right) {
  if (left.is(Value::Tag::Int) && right.is(Value::Tag::Int))
    return std::pair(left.size(), right.size());
  const auto* first = left.as<Tuple>();
  const auto* second = right.as<Tuple>();
  if (first == nullptr || second == nullptr || first->items.size() != second->items.size())
    return std::nullopt;
  for (std::size_t i = 0; i < first->items.size(); ++i) {
    const Value& mine = first->items[i];
    const Value& theirs = second->items[i];
    if (mine.is(Value::Tag::Int) && theirs.is(Value::Tag::Int) &&
        equal(mine.size(), theirs.size()) == Truth::No)
      return std::pair(mine.size(), theirs.size());
  }
  return std::nullopt;
}

}  // namespace

FalseAssertion describe_false_assertion(Activation& act, const Node& condition,
                                        std::span<const Operand> sides) {
  FalseAssertion found{.message = "the assertion fails"};
  if (act.is_model && sides.empty()) return found;
  StatedValues values(act);
  const std::string source = values.source_of(condition);
  if (source.size() <= kLongestCondition && source.find('#') == std::string::npos)
    found.message = fmt::format("the assertion {} fails", source);
  for (const Operand& side : sides) values.add(*side.node, side.value);
  const std::string compared = values.take();
  values.add_parts_of(condition);
  const std::string parts = values.take();
  if (!compared.empty()) found.message += ": " + compared;
  if (!parts.empty()) found.message += (compared.empty() ? ": " : ", where ") + parts;

  if (sides.size() != 2) return found;
  const ConditionReader reader(*act.frame);
  const Node& left = *sides[0].node;
  found.clash = left.kind == NodeKind::Binary && left.op == Operator::Modulo
                    ? sizes_apart(reader.read(left[0]), reader.read(left[1]))
                    : sizes_apart(sides[0].value, sides[1].value);
  return found;
}

}  // namespace tsensor
