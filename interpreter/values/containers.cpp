#include "interpreter/values/containers.hpp"

#include <algorithm>

#include "interpreter/values/joiner.hpp"
#include "interpreter/values/losses.hpp"

namespace tsensor {

Value Value::string(std::string text) { return make<Str>(std::move(text)); }
Value Value::tuple(Values items) { return make<Tuple>(std::move(items)); }
Value Value::list(Values items) { return make<List>(std::move(items)); }

bool can_visit(const Object& container, std::size_t count) {
  if (count == 0 || work::afford(static_cast<std::int64_t>(count) * work::kVisit / 2)) return true;
  lose(const_cast<Object*>(&container));
  return false;
}

void List::append(Value value) {
  if (is_open() || stands_for_many()) return append_any(value);
  will_write();
  work::count(2);
  items.push_back(std::move(value));
}

void List::append_any(const Value& element) {
  will_write();
  if (!is_open()) note_opened(*this);
  rest = join(rest, element);
}

void List::forget() {
  will_write();
  for (const Value& item : items) lose(item);
  lose(rest);
  items.clear();
  rest = Value::unknown();
}

Value List::any_element() const {
  if (!can_visit(*this, items.size())) return Value::unknown();
  Values candidates = items;
  if (is_open()) candidates.push_back(rest);
  return candidates.empty() ? Value() : one_of(join_all(candidates));
}

Ref<Object> List::snapshot() const {
  work::count(std::ssize(items));
  return make<List>(*this);
}

void List::swap_state(Object& other) {
  auto& list = static_cast<List&>(other);
  std::swap(items, list.items);
  std::swap(rest, list.rest);
}

void List::join_state(const Object& other, Joiner& joiner) {
  const auto& theirs = static_cast<const List&>(other);
  const std::size_t common = std::min(items.size(), theirs.items.size());
  if (common > 0 && !work::afford(static_cast<std::int64_t>(common) * 2)) {
    std::ranges::for_each(theirs.items, lose);
    lose(theirs.rest);
    joiner.widened = true;
    return forget();
  }
  for (std::size_t i = 0; i < common; ++i) items[i] = joiner.join(items[i], theirs.items[i]);
  const Values& longer = items.size() > common ? items : theirs.items;
  Values extra(longer.begin() + static_cast<std::ptrdiff_t>(common), longer.end());
  if (is_open() && !extra.empty()) extra.push_back(rest);
  if (joiner.doubts_extras && !extra.empty()) extra.push_back(Value::unknown());
  if (!extra.empty() && !is_open() && !theirs.is_open()) note_opened(*this);
  if (!extra.empty()) rest = join_all(extra);
  items.resize(common);
  joiner.widened = joiner.widened || theirs.items.size() > common;
  rest = joiner.join_elements(rest, theirs.rest);
}

Ref<Object> Dict::snapshot() const {
  work::count(std::ssize(entries_) * work::kVisit / 2);
  return make<Dict>(*this);
}

void Dict::swap_state(Object& other) {
  auto& dict = static_cast<Dict&>(other);
  std::swap(open_, dict.open_);
  std::swap(is_joined_, dict.is_joined_);
  std::swap(entries_, dict.entries_);
  std::swap(index_, dict.index_);
}

void Dict::join_state(const Object& other, Joiner& joiner) {
  const auto& theirs = static_cast<const Dict&>(other);
  if (!theirs.entries_.empty() && !work::afford(std::ssize(theirs.entries_) * work::kVisit)) {
    for (const Entry& entry : theirs.entries_) lose(entry.value);
    joiner.widened = true;
    return reset(true);
  }
  const bool was_open = open_;
  const bool lists_all = lists_all_keys() && theirs.lists_all_keys();
  const std::size_t own_count = entries_.size();
  std::size_t shared = 0;
  for (Entry& entry : entries_) {
    const Value* value = theirs.find(entry.key);
    shared += value != nullptr ? 1 : 0;
    // An open dict may hold anything under a key that it does not list.
    if (value != nullptr || theirs.open_)
      entry.value = joiner.join(entry.value, value != nullptr ? *value : Value::unknown());
  }
  const bool same_keys = shared == entries_.size() && shared == theirs.entries_.size();
  for (const Entry& entry : theirs.entries_)
    if (!same_keys && find(entry.key) == nullptr)
      set(entry.key, was_open ? join(Value::unknown(), entry.value) : entry.value);
  if (!was_open && !theirs.open_ && !same_keys) note_opened(*this);
  open_ = was_open || theirs.open_ || !same_keys;
  is_joined_ = open_ && lists_all;
  joiner.widened = joiner.widened || open_ != theirs.open_ || is_joined_ != theirs.is_joined_;
  for (std::size_t i = 0; is_joined_ && i < entries_.size(); ++i) {
    const std::size_t position = theirs.position_of(entries_[i].key);
    const bool is_listed = position < theirs.entries_.size();
    const bool was_optional = is_listed && theirs.entries_[position].is_optional;
    entries_[i].is_optional =
        entries_[i].is_optional || i >= own_count || !is_listed || was_optional;
    joiner.widened = joiner.widened || entries_[i].is_optional != was_optional;
  }
}

Size Range::length() const {
  const Truth descends = less(step, 0);
  if (descends == Truth::Unknown) return Size::unknown();
  return descends == Truth::Yes ? max(ceil_div(start - stop, -step), 0)
                                : max(ceil_div(stop - start, step), 0);
}

}  // namespace tsensor
