#include "runtime/dtype.hpp"

#include <algorithm>
#include <array>

namespace tsensor {
namespace {

struct Description {
  std::string_view name;
  DTypeKind kind;
  std::size_t bytes;
  std::array<std::string_view, 8> other_names;
};

/// In the order of `DType`.
constexpr Description kDTypes[] = {
    {"unknown", DTypeKind::Unknown, 0, {}},
    {"bool", DTypeKind::Bool, 1, {"?", "b1", "bool_"}},
    {"uint8", DTypeKind::Unsigned, 1, {"u1", "B", "ubyte"}},
    {"uint16", DTypeKind::Unsigned, 2, {"u2", "H", "ushort"}},
    {"uint32", DTypeKind::Unsigned, 4, {"u4", "I", "uintc"}},
    {"uint64", DTypeKind::Unsigned, 8, {"u8", "L", "Q", "uint", "uintp", "ulong", "ulonglong"}},
    {"int8", DTypeKind::Signed, 1, {"i1", "b", "byte"}},
    {"int16", DTypeKind::Signed, 2, {"i2", "h", "short"}},
    {"int32", DTypeKind::Signed, 4, {"i4", "i", "intc"}},
    {"int64", DTypeKind::Signed, 8, {"i8", "l", "q", "int", "int_", "intp", "long", "longlong"}},
    {"float16", DTypeKind::Float, 2, {"f2", "e", "half"}},
    {"bfloat16", DTypeKind::Float, 2, {}},
    {"float32", DTypeKind::Float, 4, {"f4", "f", "single"}},
    {"float64", DTypeKind::Float, 8, {"f8", "d", "float", "double"}},
    {"complex32", DTypeKind::Complex, 4, {}},
    {"complex64", DTypeKind::Complex, 8, {"c8", "F", "csingle"}},
    {"complex128", DTypeKind::Complex, 16, {"c16", "D", "complex", "cdouble"}},
    {"string", DTypeKind::String, 8, {"str", "str_", "U", "S", "bytes"}},
    {"key<fry>", DTypeKind::Unknown, 8, {}},
};

const Description& describe(DType dtype) { return kDTypes[static_cast<std::size_t>(dtype)]; }

/// `U10`, `S3`: a string of a fixed width.
bool is_sized_string(std::string_view name) {
  return name.size() > 1 && (name[0] == 'U' || name[0] == 'S') &&
         name.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

}  // namespace

DTypeKind kind_of(DType dtype) { return describe(dtype).kind; }
std::string_view name_of(DType dtype) { return describe(dtype).name; }
std::size_t item_size(DType dtype) { return describe(dtype).bytes; }

std::optional<DType> parse_dtype(std::string_view name) {
  if (name.find_first_of("<>=|") == 0) name.remove_prefix(1);
  if (name.empty()) return std::nullopt;
  if (is_sized_string(name)) return DType::String;
  for (std::size_t i = 1; i < std::size(kDTypes); ++i) {
    const auto& others = kDTypes[i].other_names;
    if (kDTypes[i].name == name || std::find(others.begin(), others.end(), name) != others.end())
      return static_cast<DType>(i);
  }
  return std::nullopt;
}

DType real_part_of(DType dtype) {
  if (dtype == DType::Complex32) return DType::Float16;
  if (dtype == DType::Complex64) return DType::Float32;
  return dtype == DType::Complex128 ? DType::Float64 : dtype;
}

DType complex_of(DType dtype) {
  if (dtype == DType::Unknown || is_complex(dtype)) return dtype;
  if (dtype == DType::Float16) return DType::Complex32;
  return dtype == DType::Float32 || dtype == DType::BFloat16 ? DType::Complex64 : DType::Complex128;
}

}  // namespace tsensor
