#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "interpreter/syntax/name.hpp"
#include "interpreter/values/value.hpp"

namespace tsensor {

/// Named values in the order they were first set: attributes, or a module's globals.
class Namespace {
 public:
  struct Entry {
    Name name;
    /// Unbound once deleted.
    Value value;
    /// Set on some of the paths that led here, but not on all.
    bool is_optional = false;
  };

  const Entry* entry(Name name) const {
    return (filter_ & bit_of(name)) != 0 ? search(name) : nullptr;
  }
  const Value* find(Name name) const {
    const Entry* found = entry(name);
    return found != nullptr && found->value.is_bound() ? &found->value : nullptr;
  }
  /// The owner's `will_write` comes first.
  void set(Name name, Value value, bool is_optional = false);
  const std::vector<Entry>& entries() const { return entries_; }

  /// Whether unknown code may have set names that are not listed.
  bool is_open = false;

  /// Another state of a namespace, kept as its difference from the current one, so that a branch
  /// does not pay for each of a module's globals.
  struct Version {
    std::size_t size = 0;
    /// By position. The other entries are the current ones.
    std::map<std::size_t, Entry> differing;
    bool is_open = false;
  };
  /// The current state, which later writes leave as it is.
  std::shared_ptr<Version> save() const;
  /// Makes `version` current, and leaves the current state in it.
  void swap(Version& version);
  /// The current entries that `version` may not share.
  std::vector<Entry> differing_from(const Version& version) const;

 private:
  static std::uint64_t bit_of(Name name) { return std::uint64_t{1} << (name.hash() >> 26U & 63U); }
  const Entry* search(Name name) const {
    if (index_.empty()) {
      for (const Entry& candidate : entries_)
        if (candidate.name == name) return &candidate;
      return nullptr;
    }
    const std::size_t mask = index_.size() - 1;
    for (std::size_t at = name.hash() & mask; index_[at] != 0; at = (at + 1) & mask)
      if (entries_[index_[at] - 1].name == name) return &entries_[index_[at] - 1];
    return nullptr;
  }
  void index_entry(std::uint32_t position);
  /// Comes before the entry at `position` is replaced or removed.
  void keep_for_versions(std::size_t position);
  void remove_last();

  /// A copy of a namespace has none.
  struct Versions {
    Versions() = default;
    Versions(const Versions& /*other*/) noexcept {}
    Versions& operator=(Versions /*other*/) noexcept { return *this; }  // NOLINT: serves moves too
    ~Versions() = default;

    std::vector<std::weak_ptr<Version>> all;
  };

  /// A bit for each name. Most lookups along a class's ancestors miss, and this ends them at once.
  std::uint64_t filter_ = 0;
  std::vector<Entry> entries_;
  /// An open-addressed table of positions plus one; empty while there are few names.
  std::vector<std::uint32_t> index_;
  mutable Versions versions_;
};

/// An object whose mutable state is its attributes.
struct AttributeHolder : Object {
  using Object::Object;

  void set(Name name, Value value) {
    will_write();
    const Value* old = stands_for_many() ? attributes.find(name) : nullptr;
    attributes.set(name, old != nullptr ? join(value, Value(*old)) : std::move(value));
  }
  void swap_state(Object& other) override;
  void join_state(const Object& other, Joiner& joiner) override;
  /// What a name gives where this object does not set it, as a class does for its instances.
  virtual const Value* inherited(Name /*name*/) const { return nullptr; }

  Namespace attributes;

 protected:
  /// Joins the names that `mine` or `theirs` lists.
  void join_attributes(std::span<const Namespace::Entry> mine, const Namespace& theirs,
                       Joiner& joiner);
};

}  // namespace tsensor
