#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

/// The inner loops, which are built once for each instruction set.
namespace tsensor::kernels {

/// A matrix in memory. One of the two strides is 1.
template <typename T>
struct Matrix {
  const T* data;
  std::int64_t row_stride;
  std::int64_t column_stride = 1;
};

/// `out = left @ right`, where `left` is rows x depth and `right` is depth x columns.
template <typename T>
struct Product {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;
  Matrix<T> left;
  Matrix<T> right;
  T* out;
  std::int64_t out_row_stride;
  /// Whether to add to what `out` holds.
  bool accumulates = false;
};

/// The elementwise functions that have a vector loop. Tests give 0 or 1. Those from Add on
/// take two arguments.
enum class Map : std::uint8_t {
  None,
  Negative,
  Absolute,
  Square,
  Sqrt,
  Exp,
  Log,
  Tanh,
  Sigmoid,
  Sin,
  Cos,
  Floor,
  Ceil,
  Trunc,
  Rint,
  IsNan,
  LogicalNot,
  Invert,
  Add,
  Subtract,
  Multiply,
  Divide,
  Maximum,
  Minimum,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  LogicalAnd,
  LogicalOr,
  BitAnd,
  BitOr,
  BitXor,
};

inline bool takes_integers(Map function) {
  return (function >= Map::Negative && function <= Map::Square) ||
         (function >= Map::LogicalNot && function != Map::Divide);
}

/// Loops over contiguous elements, on the calling thread. An output may be one of the inputs.
template <typename T>
struct Loops {
  /// A function of one argument ignores `right`.
  void (*map)(Map function, const T* left, const T* right, T* out, std::int64_t count);
  /// Takes Add, Maximum or Minimum, and at least one element.
  T (*fold)(Map function, const T* values, std::int64_t count);
  /// The position of the first element that equals `wanted` or is NaN; `count` if there is none.
  std::int64_t (*find)(const T* values, std::int64_t count, T wanted);
  void (*softmax)(const T* values, T* out, std::int64_t count, bool logarithm);
  void (*multiply)(const Product<T>& product);
  /// `out[i * out_stride + j] = values[j * stride + i]`. Moves bits, so it serves integers too.
  void (*transpose)(const T* values, std::int64_t stride, T* out, std::int64_t out_stride,
                    std::int64_t rows, std::int64_t columns);
};

/// Sorts at least one integer, or the floats that have these bits, with NaN last. `spare` has room
/// for as many.
template <typename Key>
using Sort = void (*)(Key* line, Key* spare, std::int64_t count, bool holds_floats);
using Sorts = std::pair<Sort<std::int32_t>, Sort<std::int64_t>>;

struct Build {
  const char* name;
  Loops<float> single;
  Loops<double> twice;
  /// As `Loops::map`, for uint8, int32 or int64, by their `width` in bytes. Overflow wraps.
  void (*map_integers)(Map function, std::size_t width, const void* left, const void* right,
                       void* out, std::int64_t count);
  /// As `Loops::fold`, for those integers and Maximum or Minimum.
  void (*fold_integers)(Map function, std::size_t width, const void* values, std::int64_t count,
                        void* out);
  const Sorts& sorts;

  template <typename T>
  const Loops<T>& loops() const {
    if constexpr (std::is_same_v<T, float>) {
      return single;
    } else {
      return twice;
    }
  }
};

/// The builds that this processor can run, slowest first.
std::span<const Build* const> available_builds();
/// The one that `TSENSOR_KERNELS` names, or else the fastest.
const Build& active_build();

template <typename T>
const Loops<T>& loops() {
  return active_build().loops<T>();
}

/// Computes a product, on several threads if it is large.
void gemm(const Product<float>& product);
void gemm(const Product<double>& product);

}  // namespace tsensor::kernels
