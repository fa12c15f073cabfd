#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "interpreter/syntax/name.hpp"
#include "interpreter/values/value.hpp"
#include "runtime/work.hpp"

namespace tsensor {

struct Str final : Object {
  static constexpr ObjectKind kKind = ObjectKind::Str;
  explicit Str(std::string text, bool is_bytes = false)
      : Object(kKind), text(std::move(text)), is_bytes(is_bytes) {
    work::count(work::kVisit + std::ssize(this->text) / work::kTextBytesPerUnit);
  }

  Name name() const { return name_.empty() ? name_ = Name(text) : name_; }

  /// UTF-8, unless `is_bytes`.
  const std::string text;
  const bool is_bytes;
  /// `len` of it, once that has been counted.
  mutable std::optional<std::int64_t> length;

 private:
  mutable Name name_;
};

struct Complex final : Object {
  static constexpr ObjectKind kKind = ObjectKind::Complex;
  explicit Complex(std::complex<double> number) : Object(kKind), number(number) {}

  const std::complex<double> number;
};

/// A tuple whose length is not known is Unknown instead.
struct Tuple final : Object {
  static constexpr ObjectKind kKind = ObjectKind::Tuple;
  explicit Tuple(Values items) : Object(kKind), items(std::move(items)) {
    work::count(std::ssize(this->items));
  }

  const Values items;
  /// Set for a tensor's shape, and for what slicing or joining one gives.
  std::optional<Library> shape_of;
};

struct List final : Object {
  static constexpr ObjectKind kKind = ObjectKind::List;
  explicit List(Values items = {}) : Object(kKind), items(std::move(items)) {
    work::count(std::ssize(this->items));
  }

  /// An open list has `items`, then any number of further elements that `rest` describes.
  bool is_open() const { return rest.is_bound(); }
  /// These three call `will_write` themselves.
  void append(Value value);
  /// Appends any number of elements like `element`.
  void append_any(const Value& element);
  void forget();
  /// Describes every element at once; Unbound for an empty list.
  Value any_element() const;

  Ref<Object> snapshot() const override;
  void swap_state(Object& other) override;
  void join_state(const Object& other, Joiner& joiner) override;

  Values items;
  Value rest;
};

/// A dict, or a set whose values are None. Keeps insertion order.
class Dict final : public Object {
 public:
  static constexpr ObjectKind kKind = ObjectKind::Dict;
  enum class Flavor : std::uint8_t { Dict, Set, FrozenSet };
  struct Entry {
    Value key;
    Value value;
    /// In a dict that `lists_all_keys`, whether this one may be absent.
    bool is_optional = false;
  };

  explicit Dict(Flavor flavor = Flavor::Dict) : Object(kKind), flavor_(flavor) {}

  /// Whether `key` is known well enough to be told apart from every other key.
  static bool is_definite(const Value& key);

  Flavor flavor() const { return flavor_; }
  /// An open dict may lack keys that it lists and have others, and its order is unknown. A listed
  /// key, if present, has the listed value.
  bool is_open() const { return open_; }
  /// True of a closed dict, and of one that is open only because paths gave it different keys.
  bool lists_all_keys() const { return !open_ || is_joined_; }
  const std::vector<Entry>& entries() const { return entries_; }
  const Value* find(const Value& key) const;

  /// These four call `will_write` themselves. With a key that is not definite, the first two open
  /// the dict, and `set` also joins the value into every entry.
  void set(const Value& key, Value value);
  bool erase(const Value& key);
  void open();
  /// Empties the dict, and leaves it open or closed.
  void reset(bool open);

  Ref<Object> snapshot() const override;
  void swap_state(Object& other) override;
  void join_state(const Object& other, Joiner& joiner) override;

 private:
  std::size_t position_of(const Value& key) const;
  void rebuild_index();

  Flavor flavor_;
  bool open_ = false;
  bool is_joined_ = false;
  std::vector<Entry> entries_;
  /// An open-addressed table of positions in `entries_`; empty while the dict is small.
  std::vector<std::uint32_t> index_;
};

/// Pays for going over `count` items of `container`. If that cannot be afforded the caller answers
/// Unknown, through which the items can then be reached.
bool can_visit(const Object& container, std::size_t count);

struct Range final : Object {
  static constexpr ObjectKind kKind = ObjectKind::Range;
  Range(Size start, Size stop, Size step) : Object(kKind), start(start), stop(stop), step(step) {}

  Size length() const;

  const Size start, stop, step;
};

struct Slice final : Object {
  static constexpr ObjectKind kKind = ObjectKind::Slice;
  Slice(Value start, Value stop, Value step)
      : Object(kKind), start(std::move(start)), stop(std::move(stop)), step(std::move(step)) {}

  const Value start, stop, step;
};

}  // namespace tsensor
