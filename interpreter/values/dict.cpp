// The hash table behind dicts and sets.
#include <algorithm>
#include <bit>
#include <cmath>

#include "interpreter/values/alternatives.hpp"
#include "interpreter/values/containers.hpp"
#include "interpreter/values/heap.hpp"
#include "interpreter/values/losses.hpp"
#include "interpreter/values/native.hpp"
#include "interpreter/values/tensor_object.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kLinearSearchSize = 8;
constexpr std::size_t kMissing = SIZE_MAX;
/// Tuples may share their parts, so a key of modest memory can be exponentially long.
constexpr int kMaxKeyParts = 4096;

Value canonical_real(double number) {
  const bool is_whole = std::abs(number) < 0x1p63 && number == std::floor(number);
  return is_whole ? Value::integer(static_cast<std::int64_t>(number)) : Value::real(number);
}

/// One spelling for the keys that Python takes as equal: `1`, `1.0`, `True`, `np.int64(1)`.
Value canonical(const Value& wrapped) {
  const Value& key = unwrapped(wrapped);
  if (const auto number = key.known_integer()) return Value::integer(*number);
  if (key.is(Value::Tag::Float)) return canonical_real(key.real());
  const Tensor* tensor = tensor_of(key);
  if (tensor == nullptr || tensor->library == Library::Torch) return key;
  if (tensor->has_data() && tensor->shape.listed() == 0) {
    if (is_float(tensor->dtype)) return canonical_real(tensor->real_at(0));
    if (tensor->dtype == DType::String) return Value::string(tensor->text_at(0));
    if (!is_complex(tensor->dtype)) return Value::integer(tensor->integer_at(0));
  }
  return Value::unknown();
}

bool has_own_equality(const Instance& instance) {
  static const Name equality("__eq__");
  const Value* method = instance.type->lookup(equality);
  return instance.type->has_unknown_base || (method != nullptr && method->as<Native>() == nullptr);
}

bool is_definite_within(const Value& given, int& parts) {
  const Value key = canonical(given);
  if (--parts < 0 || key.is_unknown()) return false;
  if (key.is_integer()) return key.size().is_number();
  if (!key.is(Value::Tag::Object)) return true;
  switch (key.object()->kind()) {
    case ObjectKind::Tuple:
      return std::ranges::all_of(key.as<Tuple>()->items, [&](const Value& item) {
        return is_definite_within(item, parts);
      });
    case ObjectKind::Dict:
      return std::ranges::all_of(
                 key.as<Dict>()->entries(),
                 [&](const Dict::Entry& entry) { return is_definite_within(entry.key, parts); }) &&
             !key.as<Dict>()->is_open();
    case ObjectKind::Instance:
      return !has_own_equality(*key.as<Instance>());
    case ObjectKind::Str:
    case ObjectKind::Tensor:
    case ObjectKind::Function:
    case ObjectKind::Native:
    case ObjectKind::Class:
    case ObjectKind::Module:
      return true;
    default:
      return false;
  }
}

std::size_t mix(std::size_t hash) {
  hash *= 0x9E3779B97F4A7C15ULL;
  return hash ^ (hash >> 32U);
}

std::size_t hash_of(const Value& given) {
  work::count(work::kVisit / 2);
  if (const auto* text = given.as<Str>()) {
    work::count(std::ssize(text->text) / work::kTextBytesPerUnit / 4);
    return std::hash<std::string>()(text->text);
  }
  const Value key = canonical(given);
  if (key.as<Str>() != nullptr) return hash_of(key);
  std::size_t hash = 0;
  if (const auto* tuple = key.as<Tuple>()) {
    for (const Value& item : tuple->items) hash = mix(hash + hash_of(item) + 1);
  } else if (const auto* set = key.as<Dict>()) {
    for (const Dict::Entry& entry : set->entries()) hash += hash_of(entry.key);
  } else if (key.as<Native>() == nullptr) {
    hash = mix(static_cast<std::size_t>(key.size().payload()));
  }
  return hash;
}

bool is_same_key(const Value& first, const Value& second) {
  if (first.identical(second)) return true;
  const Value left = canonical(first);
  const Value right = canonical(second);
  if (left.tag() != right.tag()) return false;
  if (left.is(Value::Tag::DType)) return left.dtype() == right.dtype();
  if (!left.is(Value::Tag::Object) || left.object()->kind() != right.object()->kind())
    return left.identical(right);
  if (const auto* text = left.as<Str>())
    return text->text == right.as<Str>()->text && text->is_bytes == right.as<Str>()->is_bytes;
  if (const auto* tuple = left.as<Tuple>())
    return std::ranges::equal(tuple->items, right.as<Tuple>()->items, is_same_key);
  if (const auto* native = left.as<Native>())
    return native->function == right.as<Native>()->function && native->op == right.as<Native>()->op;
  if (const auto* set = left.as<Dict>()) {
    const Dict& other = *right.as<Dict>();
    return set->entries().size() == other.entries().size() &&
           std::ranges::all_of(set->entries(), [&](const Dict::Entry& entry) {
             return other.find(entry.key) != nullptr;
           });
  }
  return left.identical(right);
}

/// A key that outlasts the assumptions that made it definite.
Value pinned(const Value& key) {
  if (key.is_integer() && !key.size().is_number()) return canonical(key);
  const auto* tuple = key.as<Tuple>();
  if (tuple == nullptr) return key;
  Values items;
  for (const Value& item : tuple->items) items.push_back(pinned(item));
  const bool is_same = std::ranges::equal(
      items, tuple->items, [](const Value& a, const Value& b) { return a.identical(b); });
  return is_same ? key : Value::tuple(std::move(items));
}

/// The slot that holds `wanted`, along the probe sequence of `key`.
std::uint32_t& slot_holding(std::vector<std::uint32_t>& index, const Value& key,
                            std::size_t wanted) {
  std::size_t slot = hash_of(key) & (index.size() - 1);
  while (index[slot] != wanted && index[slot] != 0) slot = (slot + 1) & (index.size() - 1);
  return index[slot];
}

}  // namespace

bool Dict::is_definite(const Value& key) {
  int parts = kMaxKeyParts;
  return key.as<Str>() != nullptr || is_definite_within(key, parts);
}

std::size_t Dict::position_of(const Value& key) const {
  if (index_.empty()) {
    for (std::size_t i = 0; i < entries_.size(); ++i)
      if (is_same_key(entries_[i].key, key)) return i;
    return kMissing;
  }
  const std::size_t mask = index_.size() - 1;
  for (std::size_t slot = hash_of(key) & mask; index_[slot] != 0; slot = (slot + 1) & mask)
    if (is_same_key(entries_[index_[slot] - 1].key, key)) return index_[slot] - 1;
  return kMissing;
}

void Dict::rebuild_index() {
  index_.clear();
  if (entries_.size() <= kLinearSearchSize) return;
  index_.resize(std::bit_ceil(entries_.size() * 3));
  for (std::size_t i = 0; i < entries_.size(); ++i)
    slot_holding(index_, entries_[i].key, 0) = i + 1;
}

const Value* Dict::find(const Value& key) const {
  const std::size_t position = is_definite(key) ? position_of(key) : kMissing;
  return position != kMissing ? &entries_[position].value : nullptr;
}

void Dict::set(const Value& key, Value value) {
  will_write();
  if (!is_definite(key)) {
    open();
    lose(value);
    if (!can_visit(*this, entries_.size())) return reset(true);
    for (Entry& entry : entries_) entry.value = join(entry.value, value);
    return;
  }
  if (const std::size_t position = position_of(key); position != kMissing) {
    Value& held = entries_[position].value;
    held = stands_for_many() ? join(value, Value(held)) : std::move(value);
    if (!stands_for_many()) entries_[position].is_optional = false;
    return;
  }
  if (stands_for_many()) open();
  Heap::current().note_filled(*this);
  work::count(work::kVisit / 2);
  entries_.push_back({pinned(key), std::move(value)});
  if (entries_.size() * 2 > index_.size()) return rebuild_index();
  slot_holding(index_, entries_.back().key, 0) = entries_.size();
}

bool Dict::erase(const Value& key) {
  if (!is_definite(key)) {
    open();
    return false;
  }
  const std::size_t position = position_of(key);
  if (position == kMissing) return false;
  if (position + 1 < entries_.size() && !can_visit(*this, entries_.size())) return open(), true;
  will_write();
  is_joined_ = false;
  // No probe sequence passes through the slot of the newest entry.
  const bool is_newest = position + 1 == entries_.size();
  if (is_newest && !index_.empty()) slot_holding(index_, key, position + 1) = 0;
  entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(position));
  if (!is_newest) rebuild_index();
  return true;
}

void Dict::open() {
  will_write();
  note_opened(*this);
  open_ = true;
  is_joined_ = false;
}

void Dict::reset(bool open) {
  will_write();
  if (open) note_opened(*this);
  open_ = open;
  is_joined_ = false;
  for (std::size_t i = 0; open && i < entries_.size(); ++i) lose(entries_[i].value);
  entries_.clear();
  index_.clear();
}

}  // namespace tsensor
