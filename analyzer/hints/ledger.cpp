#include "analyzer/hints/ledger.hpp"

#include <algorithm>

#include "interpreter/values/tensor_object.hpp"

namespace tsensor::hints {
namespace {

Knowledge::Grade grade_of(const Value& value) {
  using Grade = Knowledge::Grade;
  if (value.is_failed()) return Grade::NoValue;
  if (value.is_unknown())
    return value.is_unknown(Value::Sort::Any) ? Grade::Unknown : Grade::UnknownSize;
  const Tensor* tensor = tensor_of(value);
  if (tensor == nullptr) return Grade::Exact;
  if (tensor->shape.is_open()) return Grade::UnknownRank;
  const auto is_known = [](Size size) { return size.known().has_value(); };
  return std::ranges::all_of(tensor->shape.sizes, is_known) ? Grade::Exact : Grade::UnknownSize;
}

}  // namespace

void add_knowledge(Knowledges& all, const Extent& extent, const Knowledge& more) {
  const auto [entry, is_new] = all.try_emplace(extent, more);
  Knowledge& known = entry->second;
  if (is_new) return;
  // Each node is to be held to no more than was known of it.
  if (more.grade != Knowledge::Grade::NoValue)
    known.grade =
        known.grade == Knowledge::Grade::NoValue ? more.grade : std::max(known.grade, more.grade);
  known.was_proved = known.was_proved || more.was_proved;
  known.has_failed = known.has_failed || more.has_failed;
  known.was_abandoned = known.was_abandoned || more.was_abandoned;
  known.leading.reset();
}

void Ledger::on_failure(const Failure& failure) {
  if (failure.place.node != nullptr) knowledge_at(failure.place).has_failed = true;
}

void Ledger::on_operation(const Operation& operation) {
  Ledger::on_assertion(operation.place, operation.is_proved);
}

void Ledger::on_assertion(Place place, bool is_proved) {
  Knowledge& known = knowledge_at(place);
  ++known.operations;
  known.was_proved = known.was_proved || is_proved;
}

void Ledger::on_abandoned(Place place, std::string_view /*reason*/) {
  if (place.node != nullptr) knowledge_at(place).was_abandoned = true;
}

void Ledger::on_value(Place place, const Value& value) {
  Knowledge& known = knowledge_at(place);
  const Tensor* tensor = known.grade == Knowledge::Grade::NoValue ? tensor_of(value) : nullptr;
  if (tensor != nullptr && !tensor->shape.is_open() && tensor->shape.listed() > 0 &&
      tensor->shape[0].is_number())
    known.leading = tensor->shape[0];
  if (known.grade != Knowledge::Grade::Exact) known.grade = std::min(known.grade, grade_of(value));
}

std::int64_t Ledger::operations_at(const Node* node) const {
  const auto found = entries_.find(node);
  return found != entries_.end() ? found->second.second.operations : 0;
}

void Ledger::visit(const std::function<void(Place, const Knowledge&)>& visitor) const {
  for (const auto& [node, entry] : entries_) visitor({entry.first, node}, entry.second);
}

Knowledge& Ledger::knowledge_at(Place place) {
  auto& entry = entries_[place.node];
  entry.first = place.file;
  return entry.second;
}

}  // namespace tsensor::hints
