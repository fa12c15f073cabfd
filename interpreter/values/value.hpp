#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "interpreter/values/object.hpp"
#include "runtime/size.hpp"

namespace tsensor {

enum class DType : std::uint8_t;
enum class Library : std::uint8_t;

/// A Python value that may be partly known.
///
/// An Int holds a Size and a Bool holds a condition, so neither is ever Unknown: an integer that
/// nobody knows is a fresh symbol.
class Value {
 public:
  enum class Tag : std::uint8_t {
    /// An empty slot; programs never hold one.
    Unbound,
    Unknown,
    None,
    Ellipsis,
    NotImplemented,
    Bool,
    Int,
    Float,
    DType,
    Object,
  };
  /// What is known about an Unknown. Failed is the value of an expression that was reported.
  enum class Sort : std::uint8_t { Any, Float, Text, Failed };

  Value() = default;
  Value(Object* object) : tag_(Tag::Object), bits_(std::bit_cast<std::int64_t>(object)) {
    object->retain();
  }
  template <typename T>
  Value(const Ref<T>& object) : Value(static_cast<Object*>(object.get())) {}
  Value(const Value& other) { copy_from(other), retain(); }
  Value(Value&& other) noexcept { copy_from(other), other.tag_ = Tag::Unbound; }
  Value& operator=(Value other) noexcept {
    const Value old(std::move(*this));
    copy_from(other), other.tag_ = Tag::Unbound;
    return *this;
  }
  [[gnu::always_inline]] ~Value() {
    if (tag_ == Tag::Object) object()->release();
  }

  static Value none() { return {Tag::None, 0}; }
  static Value ellipsis() { return {Tag::Ellipsis, 0}; }
  static Value not_implemented() { return {Tag::NotImplemented, 0}; }
  static Value unknown(Sort sort = Sort::Any) { return unknown_as(Size::unknown_integer(), sort); }
  /// An Unknown that is `size` if it turns out to be an integer.
  static Value unknown_as(Size size, Sort sort = Sort::Any) {
    return {Tag::Unknown, size, static_cast<std::uint8_t>(sort)};
  }
  /// An Unknown for which the heap lists what it may be. See alternatives.hpp.
  static Value with_alternatives() {
    Value value = unknown();
    value.marked_ = true;
    return value;
  }
  /// An Unknown for a place that unknown code may write at any time, so that each read is another.
  static Value shifting() {
    Value value = unknown();
    value.detail_ = kShifting;
    return value;
  }
  static Value failed() { return unknown(Sort::Failed); }
  static Value boolean(bool value) { return {Tag::Bool, value ? 1 : 0}; }
  static Value boolean(Truth value) {
    return value == Truth::Unknown ? condition(Size::unknown_flag()) : boolean(value == Truth::Yes);
  }
  static Value condition(Size condition) { return {Tag::Bool, condition}; }
  static Value integer(Size value) { return {Tag::Int, value}; }
  static Value real(double value) { return {Tag::Float, std::bit_cast<std::int64_t>(value)}; }
  static Value string(std::string text);
  static Value tuple(std::vector<Value> items);
  static Value list(std::vector<Value> items);
  static Value dtype(DType dtype, Library library) {
    return {Tag::DType, static_cast<std::int64_t>(dtype), static_cast<std::uint8_t>(library)};
  }

  Tag tag() const { return tag_; }
  bool is(Tag tag) const { return tag_ == tag; }
  bool is_bound() const { return tag_ != Tag::Unbound; }
  bool is_none() const { return tag_ == Tag::None; }
  bool is_unknown() const { return tag_ == Tag::Unknown; }
  bool is_unknown(Sort sort) const { return is_unknown() && this->sort() == sort; }
  bool is_failed() const { return is_unknown(Sort::Failed); }
  /// An Int or a Bool.
  bool is_integer() const { return tag_ == Tag::Int || tag_ == Tag::Bool; }

  Sort sort() const { return static_cast<Sort>(detail_ & ~kShifting); }
  bool is_shifting() const { return is_unknown() && detail_ == kShifting; }
  /// For an Int, a Bool or an Unknown.
  Size size() const { return {size_kind_, bits_, origin_}; }
  /// The number, for an Int or a Bool that is known.
  std::optional<std::int64_t> known_integer() const {
    return is_integer() ? size().known() : std::nullopt;
  }
  double real() const { return std::bit_cast<double>(bits_); }
  DType dtype() const { return static_cast<DType>(bits_); }
  Library dtype_library() const { return static_cast<Library>(detail_); }
  Object* object() const { return std::bit_cast<Object*>(bits_); }
  /// The object if it is a `T`, otherwise null.
  template <typename T>
  T* as() const {
    return tag_ == Tag::Object && object()->kind() == T::kKind ? static_cast<T*>(object())
                                                               : nullptr;
  }

  /// Whether this integer was read from a tensor's shape, or computed from one that was.
  bool is_measured() const { return marked_ && !is_unknown(); }
  void set_measured(bool measured) { marked_ = is_unknown() ? marked_ : measured; }
  bool has_alternatives() const { return marked_ && is_unknown(); }

  /// The same object, or the same immediate value.
  bool identical(const Value& other) const {
    return tag_ == other.tag_ && bits_ == other.bits_ && size_kind_ == other.size_kind_ &&
           detail_ == other.detail_;
  }

 private:
  static constexpr std::uint8_t kShifting = 0x80;

  Value(Tag tag, Size size, std::uint8_t detail = 0)
      : tag_(tag),
        size_kind_(size.kind()),
        detail_(detail),
        origin_(size.origin()),
        bits_(size.payload()) {}
  void copy_from(const Value& other) {
    tag_ = other.tag_;
    size_kind_ = other.size_kind_;
    detail_ = other.detail_;
    marked_ = other.marked_;
    origin_ = other.origin_;
    bits_ = other.bits_;
  }
  void retain() const {
    if (tag_ == Tag::Object) object()->retain();
  }

  Tag tag_ = Tag::Unbound;
  Size::Kind size_kind_ = Size::Kind::Number;
  std::uint8_t detail_ = 0;
  bool marked_ = false;
  OriginId origin_ = 0;
  std::int64_t bits_ = 0;
};

using Values = std::vector<Value>;

/// A value that may be either of the two.
Value join(const Value& left, const Value& right);

}  // namespace tsensor
