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
  Value(Object* object)
      : head_(static_cast<std::uint8_t>(Tag::Object)), bits_(std::bit_cast<std::int64_t>(object)) {
    object->retain();
  }
  template <typename T>
  Value(const Ref<T>& object) : Value(static_cast<Object*>(object.get())) {}
  [[gnu::always_inline]] Value(const Value& other) : head_(other.head_), bits_(other.bits_) {
    if (is(Tag::Object)) object()->retain();
  }
  [[gnu::always_inline]] Value(Value&& other) noexcept
      : head_(std::exchange(other.head_, 0)), bits_(other.bits_) {}
  [[gnu::always_inline]] Value& operator=(Value other) noexcept {
    const Value old(std::move(*this));
    head_ = std::exchange(other.head_, 0);
    bits_ = other.bits_;
    return *this;
  }
  [[gnu::always_inline]] ~Value() {
    if (is(Tag::Object)) object()->release();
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
    value.head_ |= kMark;
    return value;
  }
  /// An Unknown for a place that unknown code may write at any time, so that each read is another.
  static Value shifting() {
    Value value = unknown();
    value.head_ |= std::uint64_t{kShifting} << kDetailShift;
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

  Tag tag() const { return static_cast<Tag>(byte_at(0)); }
  bool is(Tag tag) const { return this->tag() == tag; }
  bool is_bound() const { return tag() != Tag::Unbound; }
  bool is_none() const { return tag() == Tag::None; }
  bool is_unknown() const { return tag() == Tag::Unknown; }
  bool is_unknown(Sort sort) const { return is_unknown() && this->sort() == sort; }
  bool is_failed() const { return is_unknown(Sort::Failed); }
  /// An Int or a Bool.
  bool is_integer() const { return tag() == Tag::Int || tag() == Tag::Bool; }

  Sort sort() const { return static_cast<Sort>(detail() & ~kShifting); }
  bool is_shifting() const { return is_unknown() && detail() == kShifting; }
  /// For an Int, a Bool or an Unknown.
  Size size() const {
    return {static_cast<Size::Kind>(byte_at(kKindShift)), bits_,
            static_cast<OriginId>(head_ >> kOriginShift)};
  }
  /// The number, for an Int or a Bool that is known.
  std::optional<std::int64_t> known_integer() const {
    return is_integer() ? size().known() : std::nullopt;
  }
  double real() const { return std::bit_cast<double>(bits_); }
  DType dtype() const { return static_cast<DType>(bits_); }
  Library dtype_library() const { return static_cast<Library>(detail()); }
  Object* object() const { return std::bit_cast<Object*>(bits_); }
  /// The object if it is a `T`, otherwise null.
  template <typename T>
  T* as() const {
    return tag() == Tag::Object && object()->kind() == T::kKind ? static_cast<T*>(object())
                                                                : nullptr;
  }

  /// Whether this integer was read from a tensor's shape, or computed from one that was.
  bool is_measured() const { return (head_ & kMark) != 0 && !is_unknown(); }
  void set_measured(bool measured) {
    if (!is_unknown()) head_ = measured ? head_ | kMark : head_ & ~kMark;
  }
  bool has_alternatives() const { return (head_ & kMark) != 0 && is_unknown(); }

  /// The same object, or the same immediate value.
  bool identical(const Value& other) const {
    return bits_ == other.bits_ && ((head_ ^ other.head_) & (kMark - 1)) == 0;
  }

 private:
  static constexpr std::uint8_t kShifting = 0x80;

  static constexpr unsigned kKindShift = 8;
  static constexpr unsigned kDetailShift = 16;
  static constexpr std::uint64_t kMark = 1U << 24U;
  static constexpr unsigned kOriginShift = 32;

  Value(Tag tag, Size size, std::uint8_t detail = 0)
      : head_(static_cast<std::uint64_t>(tag) |
              static_cast<std::uint64_t>(size.kind()) << kKindShift |
              std::uint64_t{detail} << kDetailShift | std::uint64_t{size.origin()} << kOriginShift),
        bits_(size.payload()) {}
  std::uint8_t byte_at(unsigned shift) const { return static_cast<std::uint8_t>(head_ >> shift); }
  std::uint8_t detail() const { return byte_at(kDetailShift); }

  /// The tag, the size's kind, a detail, the mark and the size's origin. It is one word for the
  /// reason that a Size's is.
  std::uint64_t head_ = 0;
  std::int64_t bits_ = 0;
};

using Values = std::vector<Value>;

/// A value that may be either of the two.
Value join(const Value& left, const Value& right);

}  // namespace tsensor
