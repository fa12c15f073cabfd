#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "runtime/tensor.hpp"

namespace tsensor {

/// An argument or result of an op.
struct Datum {
  enum class Kind : std::uint8_t {
    /// Could be anything; `integer` is what it is if it turns out to be an integer.
    Unknown,
    None,
    Ellipsis,
    /// `integer` is 0, 1 or a condition.
    Bool,
    Int,
    Float,
    /// A real number whose value is not known.
    UnknownFloat,
    Complex,
    Text,
    DType,
    Tensor,
    /// `items`. A Python `range` arrives as a List.
    List,
    Tuple,
    /// The sizes of `tensor`, as `x.shape` gives them when the rank is unknown. A shape of known
    /// rank is a Tuple.
    OpenShape,
    /// `items` holds start, stop and step.
    Slice,
    /// Certainly none of the above; `text` names its type.
    Other,
  };

  Kind kind = Kind::None;
  DType dtype = DType::Unknown;
  Size integer;
  std::complex<double> number;
  std::string text;
  std::shared_ptr<const Tensor> tensor;
  std::vector<Datum> items;

  Datum() = default;
  Datum(Tensor value);
  Datum(Size value) : kind(Kind::Int), integer(value) {}
  Datum(DType value) : kind(value == DType::Unknown ? Kind::Unknown : Kind::DType), dtype(value) {
    if (kind == Kind::Unknown) integer = Size::unknown_integer();
  }
  Datum(Truth value);
  /// A tuple of tensors.
  Datum(const Tensors& values);
  /// A tuple of sizes, or an OpenShape.
  Datum(const Shape& shape);
  Datum(const Datum&);
  Datum(Datum&&) noexcept;
  Datum& operator=(const Datum&);
  Datum& operator=(Datum&&) noexcept;
  ~Datum();

  static Datum unknown();
  static Datum of_kind(Kind kind);
  static Datum boolean(bool value) { return truth_of(value); }
  static Datum real(double value);
  static Datum string(std::string value);
  static Datum tuple(std::vector<Datum> items);
  static Datum list(std::vector<Datum> items);
  static Datum slice(Datum start, Datum stop, Datum step);

  bool is(Kind other) const { return kind == other; }
  bool is_sequence() const { return kind == Kind::List || kind == Kind::Tuple; }
  /// `str`, `float`, `list`: how a message calls this kind of value.
  std::string type_name() const;
};

}  // namespace tsensor
