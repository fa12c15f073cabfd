#include "interpreter/values/functions.hpp"

#include <algorithm>

#include "interpreter/values/joiner.hpp"
#include "runtime/work.hpp"

namespace tsensor {

Ref<Object> Module::snapshot() const {
  const Ref<Module> copy = make<Module>(std::string());
  copy->version_ = attributes.save();
  copy->stage = stage;
  return copy;
}

void Module::swap_state(Object& other) {
  attributes.swap(*static_cast<Module&>(other).version_);
  std::swap(stage, static_cast<Module&>(other).stage);
}

void Module::join_state(const Object& other, Joiner& joiner) {
  const auto& theirs = static_cast<const Module&>(other);
  // A module that only one path has run can only be used on that path.
  if (stage == Stage::Fresh && theirs.stage != Stage::Fresh) {
    Namespace::Version taken = *theirs.version_;
    attributes.swap(taken);
  } else if (stage == Stage::Fresh || theirs.stage != Stage::Fresh) {
    // A join asks whether anything else holds a value, so neither side's are copied.
    Namespace::Version& version = *theirs.version_;
    std::vector<Namespace::Entry> names = attributes.differing_from(version);
    for (Namespace::Entry& entry : names) entry.value = Value();
    Namespace lent;
    lent.is_open = version.is_open;
    for (auto& [position, entry] : version.differing)
      lent.set(entry.name, std::move(entry.value), entry.is_optional);
    join_attributes(names, lent, joiner);
    for (auto& [position, entry] : version.differing)
      if (const Namespace::Entry* own = lent.entry(entry.name)) entry.value = own->value;
  }
  stage = std::max(stage, theirs.stage);
}

Ref<Object> Function::snapshot() const { return make<Function>(*this); }
Ref<Object> Frame::snapshot() const {
  work::count(std::ssize(slots));
  return make<Frame>(*this);
}

void Frame::swap_state(Object& other) { std::swap(slots, static_cast<Frame&>(other).slots); }

void Frame::join_state(const Object& other, Joiner& joiner) {
  const Values& theirs = static_cast<const Frame&>(other).slots;
  for (std::size_t slot = 0; slot < slots.size(); ++slot)
    if (!slots[slot].identical(theirs[slot])) slots[slot] = joiner.join(slots[slot], theirs[slot]);
}

}  // namespace tsensor
