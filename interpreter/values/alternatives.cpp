#include "interpreter/values/alternatives.hpp"

#include <algorithm>

#include "interpreter/values/containers.hpp"
#include "interpreter/values/heap.hpp"
#include "interpreter/values/iterator.hpp"
#include "interpreter/values/losses.hpp"
#include "interpreter/values/tensor_object.hpp"

namespace tsensor {
namespace {

bool holds_reference(const Value& value, int depth) {
  if (!value.is(Value::Tag::Object)) return value.has_alternatives();
  switch (value.object()->kind()) {
    case ObjectKind::Str:
    case ObjectKind::Complex:
    case ObjectKind::Range:
    case ObjectKind::Slice:
    case ObjectKind::OpenShape:
    case ObjectKind::Iterator:
      return false;
    case ObjectKind::Tensor:
      return static_cast<bool>(value.as<TensorObject>()->type);
    case ObjectKind::Tuple:
      return depth == 0 || !work::afford(std::ssize(value.as<Tuple>()->items)) ||
             std::ranges::any_of(value.as<Tuple>()->items, [&](const Value& item) {
               return holds_reference(item, depth - 1);
             });
    default:
      return true;
  }
}

/// Joins that are refused lose the same objects again and again.
void drop_repeats(Values& lost) {
  constexpr std::size_t kFew = 4096;
  if (lost.size() < kFew) return;
  FlatSet<std::int64_t> seen;
  // An address is even, and a choice goes by its symbol.
  std::erase_if(lost, [&](const Value& each) {
    const std::int64_t bits = each.size().payload();
    return !seen.insert(each.is_unknown() ? bits * 2 + 1 : bits).second;
  });
  lost.reserve(2 * lost.size());
}

}  // namespace

const Alternatives& every_alternative(const Value& value) {
  return Heap::current().alternatives.at(value.size().payload());
}

Alternatives alternatives_of(const Value& value) {
  if (!value.has_alternatives()) return {{1, value}};
  const Alternatives& all = every_alternative(value);
  Alternatives possible;
  possible.reserve(all.size());
  for (const Alternative& each : all) {
    const Truth holds = decide(each.condition);
    if (holds == Truth::Yes) return {{1, each.value}};
    if (holds == Truth::Unknown) possible.push_back(each);
  }
  // Nothing is left only on a path that cannot be taken.
  return possible.empty() ? all : possible;
}

Value narrowed_unknown(Value value) {
  if (value.is_shifting()) {
    const LossScope scope(value);
    return Value::unknown();
  }
  if (!value.has_alternatives()) return value;
  const Value* only = nullptr;
  int possible = 0;
  for (const Alternative& each : every_alternative(value)) {
    const Truth holds = decide(each.condition);
    if (holds == Truth::Yes) return narrowed(each.value);
    if (holds == Truth::Unknown) only = &each.value, ++possible;
  }
  return possible == 1 ? narrowed(*only) : value;
}

Value choice_of(Alternatives alternatives) {
  if (alternatives.size() == 1) return alternatives[0].value;
  // Beside an Unknown the others tell nothing, and are kept only so that writes reach them.
  constexpr std::size_t kMostWithUnknown = 3;
  const bool has_unknown = std::ranges::any_of(
      alternatives, [](const Alternative& each) { return each.value.is_unknown(); });
  if (alternatives.size() > (has_unknown ? kMostWithUnknown : kMostAlternatives)) {
    for (const Alternative& each : alternatives) lose(each.value);
    return Value::unknown();
  }
  constexpr std::size_t kEntryBytes = 64;
  work::count_kept(kEntryBytes + alternatives.size() * sizeof(Alternative));
  Value choice = Value::with_alternatives();
  Heap::current().alternatives.emplace(choice.size().payload(), std::move(alternatives));
  return choice;
}

void free_conditions(Alternatives& alternatives) {
  // That the flags exclude each other is not recorded, which only makes what follows wider.
  for (Alternative& each : alternatives) each.condition = Size::unknown_flag();
  if (alternatives.size() == 2) alternatives[1].condition = Size(1) - alternatives[0].condition;
}

bool is_reference(const Value& value) {
  constexpr int kDeepestTuple = 3;
  return holds_reference(value, kDeepestTuple);
}

void lose(const Value& value) {
  const Tensor* tensor = tensor_of(value);
  if (is_reference(value) || (tensor != nullptr && tensor->has_data())) {
    Values& lost = Heap::current().lost;
    if (lost.size() == lost.capacity()) drop_repeats(lost);
    lost.push_back(value);
  }
  if (auto* iterator = value.as<Iterator>()) iterator->lose();
}

}  // namespace tsensor
