// Every build of the vector loops that this processor can run, against plain arithmetic.
#include "runtime/kernels/kernels.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <ostream>
#include <random>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "runtime/kernels/elements.hpp"
#include "runtime/kernels/parallel.hpp"

namespace tsensor::kernels {
namespace {

/// Not a multiple of any vector width, and longer than a piece.
constexpr std::int64_t kCount = 2503;

template <typename T>
std::vector<T> wave(std::int64_t count, double scale) {
  std::vector<T> values;
  values.reserve(count);
  for (std::int64_t i = 0; i < count; ++i)
    values.push_back(scale * std::pow(std::sin(i + scale), 3));
  return values;
}

template <typename T>
bool is_close(T found, double exact, double units = 8) {
  const auto wanted = static_cast<T>(exact);
  if (!std::isfinite(wanted)) return found == wanted || (std::isnan(found) && std::isnan(wanted));
  const double allowed = units * std::numeric_limits<T>::epsilon() * std::abs(wanted);
  return std::abs(found - wanted) <= allowed + std::numeric_limits<T>::min();
}

struct Reference {
  Map function;
  double (*exact)(double, double);
};

constexpr Reference kReferences[] = {
    {Map::Negative, [](double a, double) { return -a; }},
    {Map::Absolute, [](double a, double) { return std::abs(a); }},
    {Map::Square, [](double a, double) { return a * a; }},
    {Map::Sqrt, [](double a, double) { return std::sqrt(a); }},
    {Map::Exp, [](double a, double) { return std::exp(a); }},
    {Map::Log, [](double a, double) { return std::log(a); }},
    {Map::Tanh, [](double a, double) { return std::tanh(a); }},
    {Map::Sigmoid, [](double a, double) { return 1 / (1 + std::exp(-a)); }},
    {Map::Sin, [](double a, double) { return std::sin(a); }},
    {Map::Cos, [](double a, double) { return std::cos(a); }},
    {Map::Floor, [](double a, double) { return std::floor(a); }},
    {Map::Ceil, [](double a, double) { return std::ceil(a); }},
    {Map::Trunc, [](double a, double) { return std::trunc(a); }},
    {Map::Rint, [](double a, double) { return std::nearbyint(a); }},
    {Map::IsNan, [](double a, double) -> double { return std::isnan(a); }},
    {Map::LogicalNot, [](double a, double) -> double { return a == 0; }},
    {Map::LogicalAnd, [](double a, double b) -> double { return a != 0 && b != 0; }},
    {Map::LogicalOr, [](double a, double b) -> double { return a != 0 || b != 0; }},
    {Map::Add, [](double a, double b) { return a + b; }},
    {Map::Subtract, [](double a, double b) { return a - b; }},
    {Map::Multiply, [](double a, double b) { return a * b; }},
    {Map::Divide, [](double a, double b) { return a / b; }},
    {Map::Maximum, [](double a, double b) { return std::isnan(b) ? b : std::max(a, b); }},
    {Map::Minimum, [](double a, double b) { return std::isnan(b) ? b : std::min(a, b); }},
    {Map::Less, [](double a, double b) -> double { return a < b; }},
    {Map::LessEqual, [](double a, double b) -> double { return a <= b; }},
    {Map::Greater, [](double a, double b) -> double { return a > b; }},
    {Map::GreaterEqual, [](double a, double b) -> double { return a >= b; }},
    {Map::Equal, [](double a, double b) -> double { return a == b; }},
    {Map::NotEqual, [](double a, double b) -> double { return a != b; }},
};

TEST_CASE_TEMPLATE("elementwise loops are accurate, special values included", T, float, double) {
  std::vector<T> left = wave<T>(kCount, 30);
  std::vector<T> right = wave<T>(kCount, 3);
  const T special[] = {0, INFINITY, -INFINITY, NAN, 1000, -1000, 1};
  for (std::size_t i = 0; i < 49; ++i) {
    left[i] = special[i / 7];
    right[i] = special[i % 7];
  }
  std::vector<T> out(kCount);
  for (const Build* build : available_builds()) {
    for (const Reference& reference : kReferences) {
      build->loops<T>().map(reference.function, left.data(), right.data(), out.data(), kCount);
      std::int64_t i = 0;
      while (i < kCount && is_close(out[i], reference.exact(left[i], right[i]))) ++i;
      CHECK_MESSAGE(i == kCount, std::string_view(build->name), " function ",
                    static_cast<int>(reference.function), " of ", left[i % kCount], " gave ",
                    out[i % kCount]);
    }
  }
}

TEST_CASE("sines are accurate near multiples of pi, and far from 0") {
  std::vector<float> angles(kCount);
  for (std::int64_t i = 0; i < kCount; ++i) angles[i] = std::pow(i, 2) * std::numbers::pi / 2;
  std::vector<float> out(kCount);
  for (const Build* build : available_builds()) {
    build->single.map(Map::Sin, angles.data(), nullptr, out.data(), kCount);
    CHECK(std::ranges::equal(out, angles,
                             [](float y, double x) { return is_close(y, std::sin(x), 1); }));
    build->single.map(Map::Cos, angles.data(), nullptr, out.data(), kCount);
    CHECK(std::ranges::equal(out, angles,
                             [](float y, double x) { return is_close(y, std::cos(x), 1); }));
  }
}

TEST_CASE_TEMPLATE("loops over integers wrap", T, std::uint8_t, std::int32_t, std::int64_t) {
  using Wide = std::uint64_t;
  const std::pair<Map, T (*)(T, T)> references[] = {
      {Map::Negative, [](T a, T) { return T(-Wide(a)); }},
      {Map::Absolute, [](T a, T) { return std::is_unsigned_v<T> || a > 0 ? a : T(-Wide(a)); }},
      {Map::Invert, [](T a, T) { return T(~a); }},
      {Map::Subtract, [](T a, T b) { return T(Wide(a) - Wide(b)); }},
      {Map::Multiply, [](T a, T b) { return T(Wide(a) * Wide(b)); }},
      {Map::Minimum, [](T a, T b) { return std::min(a, b); }},
      {Map::Less, [](T a, T b) { return T(a < b); }},
      {Map::BitXor, [](T a, T b) { return T(a ^ b); }},
  };
  std::vector<T> values(kCount + 1), out(kCount);
  for (Wide i = 0; i < values.size(); ++i) values[i] = T(i * 0x9E3779B97F4A7C15U);
  values[1] = std::numeric_limits<T>::min();
  for (const Build* build : available_builds()) {
    for (const auto& [function, exact] : references) {
      build->map_integers(function, sizeof(T), values.data(), &values[1], out.data(), kCount);
      std::int64_t i = 0;
      while (i < kCount && out[i] == exact(values[i], values[i + 1])) ++i;
      CHECK(i == kCount);
    }
  }
}

TEST_CASE_TEMPLATE("folds are accurate and pass NaN on", T, float, double) {
  for (const Build* build : available_builds()) {
    const auto fold = build->loops<T>().fold;
    const std::vector<T> tenths(1 << 20, T(0.1));
    CHECK(is_close(fold(Map::Add, tenths.data(), 1 << 20), 0.1 * (1 << 20), 32));
    std::vector<T> values = wave<T>(kCount, 5);
    CHECK(fold(Map::Minimum, values.data(), kCount) == std::ranges::min(values));
    values[1] = -INFINITY;
    values[2] = INFINITY;
    CHECK(fold(Map::Maximum, values.data(), kCount) == INFINITY);
    CHECK(build->loops<T>().find(values.data(), kCount, values.back()) == kCount - 1);
    values[kCount / 2] = NAN;
    CHECK(build->loops<T>().find(values.data(), kCount, values.back()) == kCount / 2);
    CHECK(std::isnan(fold(Map::Maximum, values.data(), kCount)));
  }
}

TEST_CASE_TEMPLATE("softmax gives masked elements exactly 0", T, float, double) {
  for (const Build* build : available_builds()) {
    std::vector<T> values(kCount, 500);
    values[3] = -INFINITY;
    std::vector<T> out(kCount);
    build->loops<T>().softmax(values.data(), out.data(), kCount, false);
    CHECK(out[3] == 0);
    CHECK(is_close(out.back(), 1.0 / (kCount - 1)));
    build->loops<T>().softmax(values.data(), out.data(), kCount, true);
    CHECK(is_close(out.back(), -std::log(kCount - 1)));
  }
}

template <typename T>
double largest_error(const Product<T>& product, int times) {
  double largest = 0;
  for (std::int64_t i = 0; i < product.rows; ++i) {
    for (std::int64_t j = 0; j < product.columns; ++j) {
      double sum = 0;
      for (std::int64_t k = 0; k < product.depth; ++k)
        sum += product.left.data[i * product.left.row_stride + k * product.left.column_stride] *
               product.right.data[k * product.right.row_stride + j * product.right.column_stride];
      const double error = std::abs(product.out[i * product.out_row_stride + j] - times * sum);
      if (!(error <= largest)) largest = std::isnan(error) ? HUGE_VAL : error;
    }
  }
  return largest;
}

TEST_CASE_TEMPLATE("products are right in every storage order", T, float, double) {
  const std::int64_t sizes[][3] = {{1, 1, 9}, {1, 20, 7}, {20, 1, 7},
                                   {3, 2, 0}, {2, 3, 4},  {37, 53, 300}};
  for (const auto& [rows, columns, depth] : sizes) {
    const std::vector<T> left = wave<T>(rows * depth, 1);
    const std::vector<T> right = wave<T>(depth * columns, 2);
    for (int order = 0; order < 4; ++order) {
      for (const Build* build : available_builds()) {
        std::vector<T> out(rows * (columns + 1), NAN);
        Product<T> product{
            rows,       columns,    depth, {left.data(), depth}, {right.data(), columns},
            out.data(), columns + 1};
        if (order % 2 == 1) product.left = {left.data(), 1, rows};
        if (order / 2 == 1) product.right = {right.data(), 1, depth};
        build->loops<T>().multiply(product);
        CHECK(largest_error(product, 1) < 1e-3);
        product.accumulates = true;
        gemm(product);
        CHECK(largest_error(product, 2) < 1e-3);
        CHECK(std::isnan(out.back()));
      }
    }
  }
}

TEST_CASE_TEMPLATE("transposing covers the ragged edges", T, float, double) {
  const std::vector<T> values = wave<T>(19 * 21, 1);
  for (const Build* build : available_builds()) {
    std::vector<T> out(values.size());
    build->loops<T>().transpose(values.data(), 19, out.data(), 21, 19, 21);
    std::size_t i = 0;
    while (i < out.size() && out[i] == values[i % 21 * 19 + i / 21]) ++i;
    CHECK(i == out.size());
  }
}

TEST_CASE_TEMPLATE("sorting agrees with std::sort at every length and spread", Key, std::int32_t,
                   std::int64_t) {
  for (const Build* build : available_builds()) {
    for (const std::int64_t count : {1, 2, 15, 17, 100, 129, 777, 1024, 1025, 20'000}) {
      for (const int unused_bits : {0, 13, 8 * int{sizeof(Key)} - 2}) {
        std::mt19937_64 random(count);
        std::vector<Key> keys(count);
        std::ranges::generate(keys, [&] { return static_cast<Key>(random()) >> unused_bits; });
        std::vector<Key> expected = keys;
        std::ranges::sort(expected);
        std::vector<Key> spare(count);
        std::get<Sort<Key>>(build->sorts)(keys.data(), spare.data(), count, false);
        CHECK_MESSAGE((keys == expected), std::string_view(build->name), " ", count);
      }
    }
  }
}

TEST_CASE("sorting floats keeps both zeros and puts either NaN last") {
  const auto bits = [](std::vector<float> values) {
    std::vector<std::int32_t> keys(values.size());
    std::ranges::transform(values, keys.begin(), std::bit_cast<std::int32_t, float>);
    return keys;
  };
  for (const Build* build : available_builds()) {
    std::vector keys = bits({-NAN, 0.0F, INFINITY, -2, NAN, -0.0F, 1, -INFINITY, -3});
    std::vector spare = keys;
    build->sorts.first(keys.data(), spare.data(), std::ssize(keys), true);
    CHECK((keys == bits({-INFINITY, -3, -2, -0.0F, 0.0F, 1, INFINITY, NAN, NAN})));
  }
}

TEST_CASE("every 16-bit float survives a trip through double") {
  for (const DType dtype : {DType::Float16, DType::BFloat16}) {
    int changed = 0;
    for (int pattern = 0; pattern <= UINT16_MAX; ++pattern) {
      auto bits = static_cast<std::uint16_t>(pattern);
      double value = 0;
      convert(line_at(&bits, dtype), line_at(&value, DType::Float64), 1);
      convert(line_at(&value, DType::Float64), line_at(&bits, dtype), 1);
      if (bits != pattern && !std::isnan(value)) ++changed;
    }
    CHECK(changed == 0);
  }
}

TEST_CASE("parallel_for visits each item once, nests, and passes exceptions on") {
  std::vector<std::atomic<int>> visits(100 * 100);
  parallel_for(100, 1, [&](std::int64_t first_row, std::int64_t last_row) {
    for (std::int64_t row = first_row; row < last_row; ++row)
      parallel_for(100, 1, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t i = begin; i < end; ++i) ++visits[row * 100 + i];
      });
  });
  CHECK(std::ranges::all_of(visits, [](const std::atomic<int>& count) { return count == 1; }));
  const auto fail_last = [](std::int64_t, std::int64_t end) {
    if (end == 100) throw std::length_error("last");
  };
  CHECK_THROWS_AS(parallel_for(100, 1, fail_last), std::length_error);
}

}  // namespace
}  // namespace tsensor::kernels
