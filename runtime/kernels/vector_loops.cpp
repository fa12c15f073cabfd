// Compiled once for each instruction set. The build renames the namespace `Eigen` and sets
// TSENSOR_ISA, so that the linker cannot mix the copies of an inline function.
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <numbers>
#include <type_traits>

#include "runtime/kernels/kernels.hpp"

namespace tsensor::kernels::TSENSOR_ISA {
namespace {

template <typename T>
using Input = Eigen::Map<const Eigen::Array<T, Eigen::Dynamic, 1>>;
template <typename T>
using Output = Eigen::Map<Eigen::Array<T, Eigen::Dynamic, 1>>;

/// Functions that take several passes work on pieces that stay in the first-level cache.
constexpr std::int64_t kPiece = 1024;

/// For what Eigen 3.4 leaves scalar (comparisons, selection) or approximates (sqrt).
template <typename T, typename Function>
void each(const T* left, const T* right, T* out, std::int64_t count, Function function) {
#pragma omp simd
  for (std::int64_t i = 0; i < count; ++i) out[i] = function(left[i], right[i]);
}

/// Eigen clamps the argument, so its exp never reaches 0; masked softmax needs it to.
template <typename T>
void exp_piece(const T* values, T* out, std::int64_t count) {
  constexpr T kSmallest = std::numeric_limits<T>::min();
  Output<T>(out, count) = Input<T>(values, count).exp();
  each(out, out, out, count, [](T y, T) { return y < kSmallest ? T(0) : y; });
}

void tanh_piece(const float* values, float* out, std::int64_t count) {
  Output<float>(out, count) = Input<float>(values, count).tanh();
}

/// Eigen has no vector tanh for doubles. Near 0, where 1 - exp cancels, this uses a convergent of
/// Lambert's continued fraction.
void tanh_piece(const double* values, double* out, std::int64_t count) {
  double decay[kPiece];
  each(values, values, decay, count, [](double x, double) {
    const double magnitude = std::abs(x);
    return magnitude > 20 ? -40 : -2 * magnitude;
  });
  Output<double>(decay, count) = Input<double>(decay, count).exp();
  each(values, decay, out, count, [](double x, double e) {
    const double s = x * x;
    const bool is_small = s < 0.0625;
    const double above = x * (135135 + s * (17325 + s * (378 + s)));
    const double below = 135135 + s * (62370 + s * (3150 + s * 28));
    return (is_small ? above : std::copysign(1 - e, x)) / (is_small ? below : 1 + e);
  });
}

/// The Taylor series of the cosine (from power 0) or of sine over x (from 1), given x squared.
template <int Power>
double alternating_series(double square) {
  constexpr int kHighestPower = 11;
  if constexpr (Power + 2 > kHighestPower) {
    return 1;
  } else {
    return 1 - square * (1.0 / ((Power + 1) * (Power + 2))) * alternating_series<Power + 2>(square);
  }
}

/// The sine of each value plus `Quarters` quarter turns. Doubles leave room for a plain reduction
/// of the argument, and the result is nearly always the nearest float.
template <int Quarters>
void sine_piece(const float* values, float* out, std::int64_t count) {
  constexpr float kLargestReduced = 0x1p20F;
  // The first has so few bits that its multiples are exact.
  constexpr double kQuarterHigh = 0x1.921fb544p0, kQuarterLow = 0x1.0b4611a626331p-34;
  constexpr double kRounder = 0x1.8p52;
  float given[kPiece];
  std::copy_n(values, count, given);
  int far = 0;
#pragma omp simd reduction(| : far)
  for (std::int64_t i = 0; i < count; ++i) {
    far |= std::abs(given[i]) <= kLargestReduced ? 0 : 1;
    const double x = std::abs(given[i]) <= kLargestReduced ? given[i] : 0;
    const double turns = (x * (2 * std::numbers::inv_pi) + kRounder) - kRounder;
    const double rest = x - turns * kQuarterHigh - turns * kQuarterLow;
    const int quadrant = static_cast<int>(turns) + Quarters;
    const auto cosine = static_cast<float>(alternating_series<0>(rest * rest));
    const auto sine = static_cast<float>(rest * alternating_series<1>(rest * rest));
    const float y = (quadrant & 1) != 0 ? cosine : sine;
    out[i] = (quadrant & 2) != 0 ? -y : y;
  }
  for (std::int64_t i = 0; far != 0 && i < count; ++i)
    if (!(std::abs(given[i]) <= kLargestReduced))
      out[i] = Quarters == 0 ? std::sin(given[i]) : std::cos(given[i]);
}

/// NumPy leaves these to the C library too, so the last digits agree.
template <int Quarters>
void sine_piece(const double* values, double* out, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i)
    out[i] = Quarters == 0 ? std::sin(values[i]) : std::cos(values[i]);
}

/// The functions that floats and integers share.
template <typename T>
void map_numbers(Map function, const T* left, const T* right, T* out, std::int64_t count) {
  // Integers are computed unsigned, where overflow wraps.
  using Ring = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                           std::type_identity<T>>::type;
  const auto apply = [&](auto scalar) { each(left, right, out, count, scalar); };
  const auto test = [&](auto holds) { apply([=](T a, T b) { return holds(a, b) ? T(1) : T(0); }); };
  switch (function) {
    case Map::Negative:
      return apply([](Ring a, Ring) { return T(-a); });
    case Map::Square:
      return apply([](Ring a, Ring) { return T(a * a); });
    case Map::Add:
      return apply([](Ring a, Ring b) { return T(a + b); });
    case Map::Subtract:
      return apply([](Ring a, Ring b) { return T(a - b); });
    case Map::Multiply:
      return apply([](Ring a, Ring b) { return T(a * b); });
    case Map::Maximum:
      return apply([](T a, T b) { return a > b || std::isnan(a) ? a : b; });
    case Map::Minimum:
      return apply([](T a, T b) { return a < b || std::isnan(a) ? a : b; });
    case Map::Less:
      return test(std::less());
    case Map::LessEqual:
      return test(std::less_equal());
    case Map::Greater:
      return test(std::greater());
    case Map::GreaterEqual:
      return test(std::greater_equal());
    case Map::Equal:
      return test(std::equal_to());
    case Map::NotEqual:
      return test(std::not_equal_to());
    case Map::LogicalNot:
      return test([](T a, T) { return a == 0; });
    case Map::LogicalAnd:
      return apply([](T a, T b) { return T((a != 0 ? 1 : 0) & (b != 0 ? 1 : 0)); });
    case Map::LogicalOr:
      return apply([](T a, T b) { return T((a != 0 ? 1 : 0) | (b != 0 ? 1 : 0)); });
    default:
      return;
  }
}

template <typename T>
void map_piece(Map function, const T* left, const T* right, T* out, std::int64_t count) {
  const Input<T> x(left, count);
  Output<T> result(out, count);
  const auto apply = [&](auto scalar) { each(left, right, out, count, scalar); };
  switch (function) {
    case Map::Absolute:
      return apply([](T a, T) { return std::abs(a); });
    case Map::Sqrt:
      return apply([](T a, T) { return std::sqrt(a); });
    case Map::Exp:
      return exp_piece(left, out, count);
    case Map::Log:
      result = x.log();
      return;
    case Map::Tanh:
      return tanh_piece(left, out, count);
    case Map::Sigmoid:
      result = (T(1) + (-x).exp()).inverse();
      return;
    case Map::Sin:
      return sine_piece<0>(left, out, count);
    case Map::Cos:
      return sine_piece<1>(left, out, count);
    case Map::Floor:
      return apply([](T a, T) { return std::floor(a); });
    case Map::Ceil:
      return apply([](T a, T) { return std::ceil(a); });
    case Map::Trunc:
      return apply([](T a, T) { return std::trunc(a); });
    case Map::Rint:
      return apply([](T a, T) { return std::nearbyint(a); });
    case Map::IsNan:
      return apply([](T a, T) { return std::isnan(a) ? T(1) : T(0); });
    case Map::Divide:
      return apply(std::divides());
    default:
      return map_numbers(function, left, right, out, count);
  }
}

template <typename T>
void map_integers_as(Map function, const void* first, const void* second, void* result,
                     std::int64_t count) {
  const auto* left = static_cast<const T*>(first);
  const auto* right = function < Map::Add ? left : static_cast<const T*>(second);
  auto* out = static_cast<T*>(result);
  const auto apply = [&](auto scalar) { each(left, right, out, count, scalar); };
  switch (function) {
    case Map::Absolute:
      return apply([](T a, T) {
        return std::is_unsigned_v<T> || a > 0 ? a : T(-std::make_unsigned_t<T>(a));
      });
    case Map::Invert:
      return apply([](T a, T) { return T(~a); });
    case Map::BitAnd:
      return apply(std::bit_and<T>());
    case Map::BitOr:
      return apply(std::bit_or<T>());
    case Map::BitXor:
      return apply(std::bit_xor<T>());
    default:
      return map_numbers(function, left, right, out, count);
  }
}

void map_integers(Map function, std::size_t width, const void* left, const void* right, void* out,
                  std::int64_t count) {
  (width == 1   ? map_integers_as<std::uint8_t>
   : width == 4 ? map_integers_as<std::int32_t>
                : map_integers_as<std::int64_t>)(function, left, right, out, count);
}

template <typename T>
void fold_integers_as(Map function, const void* first, std::int64_t count, void* out) {
  const T* values = static_cast<const T*>(first);
  T best = values[0];
  if (function == Map::Maximum) {
#pragma omp simd reduction(max : best)
    for (std::int64_t i = 0; i < count; ++i) best = values[i] > best ? values[i] : best;
  } else {
#pragma omp simd reduction(min : best)
    for (std::int64_t i = 0; i < count; ++i) best = values[i] < best ? values[i] : best;
  }
  *static_cast<T*>(out) = best;
}

void fold_integers(Map function, std::size_t width, const void* values, std::int64_t count,
                   void* out) {
  (width == 1   ? fold_integers_as<std::uint8_t>
   : width == 4 ? fold_integers_as<std::int32_t>
                : fold_integers_as<std::int64_t>)(function, values, count, out);
}

template <typename T>
void map(Map function, const T* left, const T* right, T* out, std::int64_t count) {
  if (function < Map::Add) right = left;
  for (std::int64_t i = 0; i < count; i += kPiece)
    map_piece(function, left + i, right + i, out + i, std::min(kPiece, count - i));
}

/// Pairwise, so that the rounding error grows with the logarithm of the count.
template <typename T>
T sum(const T* values, std::int64_t count) {
  if (count <= kPiece) return Input<T>(values, count).sum();
  const std::int64_t half = (count / kPiece + 1) / 2 * kPiece;
  return sum(values, half) + sum(values + half, count - half);
}

template <typename T>
T fold(Map function, const T* values, std::int64_t count) {
  if (function == Map::Add) return sum(values, count);
  T best = values[0];
  for (std::int64_t i = 0; i < count; i += kPiece) {
    const Input<T> piece(values + i, std::min(kPiece, count - i));
    // A sum is the quickest test for NaN, but opposite infinities also trip it.
    if (std::isnan(sum(piece.data(), piece.size())) && piece.hasNaN())
      return std::numeric_limits<T>::quiet_NaN();
    best = function == Map::Maximum ? std::max(best, piece.maxCoeff())
                                    : std::min(best, piece.minCoeff());
  }
  return best;
}

template <typename T>
std::int64_t find(const T* values, std::int64_t count, T wanted) {
  constexpr std::int64_t kBlock = 64;
  const auto is_wanted = [=](T value) { return value == wanted || std::isnan(value); };
  std::int64_t first = 0;
  for (; first + kBlock <= count; first += kBlock) {
    int hits = 0;
    for (std::int64_t i = 0; i < kBlock; ++i) hits |= is_wanted(values[first + i]) ? 1 : 0;
    if (hits != 0) break;
  }
  while (first < count && !is_wanted(values[first])) ++first;
  return first;
}

template <typename T>
void softmax(const T* values, T* out, std::int64_t count, bool logarithm) {
  Output<T> result(out, count);
  result = Input<T>(values, count) - Input<T>(values, count).maxCoeff();
  T total = 0;
  for (std::int64_t i = 0; i < count; i += kPiece) {
    T scratch[kPiece];
    T* powers = logarithm ? scratch : out + i;
    const std::int64_t length = std::min(kPiece, count - i);
    exp_piece(out + i, powers, length);
    total += sum(powers, length);
  }
  if (logarithm) {
    result -= std::log(total);
  } else {
    result *= T(1) / total;
  }
}

template <typename T, int Order>
using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Order>;

/// Calls `use` with an Eigen view in the matrix's own storage order.
template <typename T, typename Use>
void with_view(const Matrix<T>& matrix, std::int64_t rows, std::int64_t columns, const Use& use) {
  using Stride = Eigen::OuterStride<>;
  if (matrix.column_stride == 1) {
    use(Eigen::Map<const Dense<T, Eigen::RowMajor>, 0, Stride>(matrix.data, rows, columns,
                                                               Stride(matrix.row_stride)));
  } else {
    use(Eigen::Map<const Dense<T, Eigen::ColMajor>, 0, Stride>(matrix.data, rows, columns,
                                                               Stride(matrix.column_stride)));
  }
}

template <typename T>
void multiply(const Product<T>& product) {
  if (!product.accumulates)
    for (std::int64_t row = 0; row < product.rows; ++row)
      std::fill_n(product.out + row * product.out_row_stride, product.columns, T(0));
  // Eigen would not know that both vectors are contiguous.
  if (product.rows == 1 && product.columns == 1 && product.left.column_stride == 1 &&
      product.right.row_stride == 1) {
    const Input<T> left(product.left.data, product.depth);
    *product.out += (left * Input<T>(product.right.data, product.depth)).sum();
    return;
  }
  Eigen::Map<Dense<T, Eigen::RowMajor>, 0, Eigen::OuterStride<>> out(
      product.out, product.rows, product.columns, Eigen::OuterStride<>(product.out_row_stride));
  with_view(product.left, product.rows, product.depth, [&](const auto& left) {
    with_view(product.right, product.depth, product.columns,
              [&](const auto& right) { out.noalias() += left * right; });
  });
}

template <typename T>
void transpose(const T* values, std::int64_t stride, T* out, std::int64_t out_stride,
               std::int64_t rows, std::int64_t columns) {
  using Packet = typename Eigen::internal::packet_traits<T>::type;
  constexpr int kWidth = Eigen::internal::packet_traits<T>::size;
  const std::int64_t whole_rows = rows / kWidth * kWidth;
  const std::int64_t whole_columns = columns / kWidth * kWidth;
  for (std::int64_t i = 0; i < whole_rows; i += kWidth) {
    for (std::int64_t j = 0; j < whole_columns; j += kWidth) {
      Eigen::internal::PacketBlock<Packet, kWidth> tile;
      for (int k = 0; k < kWidth; ++k)
        tile.packet[k] = Eigen::internal::ploadu<Packet>(values + (j + k) * stride + i);
      Eigen::internal::ptranspose(tile);
      for (int k = 0; k < kWidth; ++k)
        Eigen::internal::pstoreu(out + (i + k) * out_stride + j, tile.packet[k]);
    }
  }
  for (std::int64_t i = 0; i < rows; ++i)
    for (std::int64_t j = i < whole_rows ? whole_columns : 0; j < columns; ++j)
      std::memcpy(out + i * out_stride + j, values + j * stride + i, sizeof(T));
}

template <typename T>
constexpr Loops<T> kLoops{map<T>, fold<T>, find<T>, softmax<T>, multiply<T>, transpose<T>};

}  // namespace

extern const Sorts kSorts;
extern const Build kBuild{TSENSOR_ISA_NAME, kLoops<float>, kLoops<double>,
                          map_integers,     fold_integers, kSorts};

}  // namespace tsensor::kernels::TSENSOR_ISA
