// Namespaces, and the attributes of tensors.
#include "interpreter/values/containers.hpp"
#include "interpreter/values/joiner.hpp"
#include "interpreter/values/tensor_object.hpp"

namespace tsensor {

void Namespace::index_entry(std::uint32_t position) {
  const std::size_t mask = index_.size() - 1;
  std::size_t at = entries_[position].name.hash() & mask;
  while (index_[at] != 0) at = (at + 1) & mask;
  index_[at] = position + 1;
}

void Namespace::set(Name name, Value value, bool is_optional) {
  if (const Entry* found = entry(name)) {
    if (!versions_.all.empty()) keep_for_versions(found - entries_.data());
    entries_[found - entries_.data()] = {name, std::move(value), is_optional};
    return;
  }
  constexpr std::size_t kUnindexedNames = 8;
  if (entries_.empty()) entries_.reserve(kUnindexedNames / 2);
  entries_.push_back({name, std::move(value), is_optional});
  filter_ |= bit_of(name);
  if (entries_.size() <= kUnindexedNames && index_.empty()) return;
  if (2 * entries_.size() <= index_.size()) return index_entry(entries_.size() - 1);
  index_.assign(std::bit_ceil(4 * entries_.size()), 0);
  for (std::uint32_t position = 0; position < entries_.size(); ++position) index_entry(position);
}

void Namespace::keep_for_versions(std::size_t position) {
  std::erase_if(versions_.all, [&](const std::weak_ptr<Version>& each) {
    const std::shared_ptr<Version> version = each.lock();
    if (version && position < version->size)
      version->differing.try_emplace(position, entries_[position]);
    return !version;
  });
}

void Namespace::remove_last() {
  keep_for_versions(entries_.size() - 1);
  if (!index_.empty()) {
    // No probe sequence passes through the slot of the newest entry.
    const std::size_t mask = index_.size() - 1;
    std::size_t at = entries_.back().name.hash() & mask;
    while (index_[at] != entries_.size()) at = (at + 1) & mask;
    index_[at] = 0;
  }
  entries_.pop_back();
}

std::shared_ptr<Namespace::Version> Namespace::save() const {
  auto version = std::make_shared<Version>(Version{entries_.size(), {}, is_open});
  std::erase_if(versions_.all, [](const std::weak_ptr<Version>& each) { return each.expired(); });
  versions_.all.push_back(version);
  return version;
}

void Namespace::swap(Version& version) {
  // The writes below then leave in `version` what they replace.
  Version wanted = std::exchange(version, {entries_.size(), {}, is_open});
  is_open = wanted.is_open;
  const auto is_renamed = [&](const auto& each) {
    return each.first < entries_.size() && entries_[each.first].name != each.second.name;
  };
  const auto renamed = std::find_if(wanted.differing.begin(), wanted.differing.end(), is_renamed);
  const std::size_t shared = renamed != wanted.differing.end() ? renamed->first : wanted.size;
  while (entries_.size() > shared) remove_last();
  for (auto& [position, entry] : wanted.differing)
    set(entry.name, std::move(entry.value), entry.is_optional);
  work::count(std::ssize(version.differing) * work::kVisit);
}

std::vector<Namespace::Entry> Namespace::differing_from(const Version& version) const {
  std::vector<Entry> found;
  for (const auto& [position, entry] : version.differing)
    if (position < entries_.size()) found.push_back(entries_[position]);
  for (std::size_t position = version.size; position < entries_.size(); ++position)
    found.push_back(entries_[position]);
  return found;
}

void AttributeHolder::swap_state(Object& other) {
  std::swap(attributes, static_cast<AttributeHolder&>(other).attributes);
}

void AttributeHolder::join_state(const Object& other, Joiner& joiner) {
  join_attributes(attributes.entries(), static_cast<const AttributeHolder&>(other).attributes,
                  joiner);
}

void AttributeHolder::join_attributes(std::span<const Namespace::Entry> mine,
                                      const Namespace& theirs, Joiner& joiner) {
  work::count(std::ssize(mine) * 2);
  const auto fallback = [this](const Namespace& names, Name name) {
    if (names.is_open) return Value::unknown();
    const Value* value = inherited(name);
    // A method is bound to an instance when it is read, so it cannot be joined in now.
    const bool is_plain =
        value != nullptr && (kind() == ObjectKind::Class || !is_bound_when_read(*value));
    return is_plain ? *value : Value();
  };
  const auto join_entry = [&](Name name) {
    const Value* my_value = attributes.find(name);
    const Value* their_value = theirs.find(name);
    const bool in_both = my_value != nullptr && their_value != nullptr;
    const bool is_optional =
        !in_both || attributes.entry(name)->is_optional || theirs.entry(name)->is_optional;
    if (in_both) return attributes.set(name, joiner.join(*my_value, *their_value), is_optional);
    if (my_value == nullptr && their_value == nullptr) return;
    attributes.set(name,
                   my_value != nullptr ? joiner.join(*my_value, fallback(theirs, name))
                                       : joiner.join(fallback(attributes, name), *their_value),
                   is_optional);
  };
  for (const Namespace::Entry& entry : mine) join_entry(entry.name);
  for (const Namespace::Entry& entry : theirs.entries())
    if (attributes.entry(entry.name) == nullptr) join_entry(entry.name);
  attributes.is_open = attributes.is_open || theirs.is_open;
}

Ref<Object> TensorObject::snapshot() const { return make<TensorObject>(*this); }

void TensorObject::swap_state(Object& other) {
  AttributeHolder::swap_state(other);
  std::swap(tensor, static_cast<TensorObject&>(other).tensor);
}

void TensorObject::join_state(const Object& other, Joiner& joiner) {
  AttributeHolder::join_state(other, joiner);
  const auto& theirs = static_cast<const TensorObject&>(other);
  const bool is_same_class = type.get() == theirs.type.get();
  if (!is_same_class) type = nullptr;
  if (tensor == theirs.tensor && is_same_class) return;
  Tensor joined = join(*tensor, *theirs.tensor);
  joined.is_presumed = joined.is_presumed || !is_same_class;
  tensor = std::make_shared<const Tensor>(std::move(joined));
  joiner.compare(*tensor, *theirs.tensor);
}

Value tensor_value(Tensor tensor) {
  return make<TensorObject>(std::make_shared<const Tensor>(std::move(tensor)));
}

Value shape_value(const Shape& shape, Library library) {
  const Shape resolved = shape.resolved();
  if (resolved.is_open()) return make<OpenShape>(resolved, library);
  Values sizes;
  sizes.reserve(resolved.sizes.size());
  for (const Size size : resolved.sizes)
    sizes.emplace_back(Value::integer(size)).set_measured(true);
  const Ref<Tuple> tuple = make<Tuple>(std::move(sizes));
  tuple->shape_of = library;
  return tuple;
}

}  // namespace tsensor
