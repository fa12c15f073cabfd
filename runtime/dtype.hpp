#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tsensor {

enum class DType : std::uint8_t {
  Unknown,
  Bool,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Int8,
  Int16,
  Int32,
  Int64,
  Float16,
  BFloat16,
  Float32,
  Float64,
  Complex32,
  Complex64,
  Complex128,
  String,
};

/// Ordered as promotion orders them.
enum class DTypeKind : std::uint8_t { Unknown, Bool, Unsigned, Signed, Float, Complex, String };

DTypeKind kind_of(DType dtype);
/// NumPy's name, with `bfloat16` and `string`.
std::string_view name_of(DType dtype);
/// Reads those names and NumPy's short ones (`f4`, `<i8`, `double`).
std::optional<DType> parse_dtype(std::string_view name);
std::size_t item_size(DType dtype);
/// The dtype of a complex number's parts; any other dtype is returned as it is.
DType real_part_of(DType dtype);
/// The complex dtype whose parts hold `dtype`.
DType complex_of(DType dtype);

inline bool is_integer(DType dtype) { return dtype >= DType::UInt8 && dtype <= DType::Int64; }
inline bool is_float(DType dtype) { return dtype >= DType::Float16 && dtype <= DType::Float64; }
inline bool is_complex(DType dtype) {
  return dtype >= DType::Complex32 && dtype <= DType::Complex128;
}

}  // namespace tsensor
