#include "runtime/algorithms/ordering.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <string>
#include <utility>

#include "runtime/kernels/kernels.hpp"
#include "runtime/kernels/parallel.hpp"
#include "runtime/ops/basic.hpp"
#include "runtime/work.hpp"

namespace tsensor::algorithms {
namespace {

using Keys = std::vector<std::uint64_t>;

constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;

std::uint64_t key_of(double value) {
  if (std::isnan(value)) return UINT64_MAX;
  const auto bits = std::bit_cast<std::uint64_t>(value == 0 ? 0.0 : value);
  return bits ^ (-(bits >> 63U) | kSignBit);
}

/// Each item's place among the distinct ones, for values that do not fit in a key.
template <typename T>
Keys ranks_of(const std::vector<T>& items) {
  std::vector<T> sorted = items;
  std::sort(sorted.begin(), sorted.end());
  Keys ranks;
  ranks.reserve(items.size());
  for (const T& item : items)
    ranks.push_back(std::lower_bound(sorted.begin(), sorted.end(), item) - sorted.begin());
  return ranks;
}

/// The leading bits that vary among the keys share a word with the position. Ties in them get
/// another round.
void refine_order(const std::uint64_t* keys, std::span<std::int64_t> words, std::int64_t* spare,
                  int position_bits) {
  std::uint64_t low = UINT64_MAX;
  std::uint64_t high = 0;
  for (const std::int64_t position : words) {
    low = std::min(low, keys[position]);
    high = std::max(high, keys[position]);
  }
  if (low >= high) return;
  const int ignored =
      std::max(0, static_cast<int>(std::bit_width(high - low)) + position_bits - 63);
  for (std::int64_t& word : words)
    word |= static_cast<std::int64_t>((keys[word] - low) >> ignored << position_bits);
  kernels::active_build().sorts.second(words.data(), spare, std::ssize(words), false);
  const std::int64_t mask = (std::int64_t{1} << position_bits) - 1;
  for (std::size_t first = 0, last = 0; first < words.size(); first = last) {
    const std::int64_t leading = words[first] & ~mask;
    while (last < words.size() && (words[last] & ~mask) == leading) words[last++] &= mask;
    if (ignored > 0 && last - first > 1)
      refine_order(keys, words.subspan(first, last - first), spare, position_bits);
  }
}

template <typename Key>
void sort_rows(const Tensor& x) {
  const auto sort = std::get<kernels::Sort<Key>>(kernels::active_build().sorts);
  const std::int64_t length = x.shape[-1].number();
  const auto sort_some = [&](std::int64_t begin, std::int64_t end) {
    Storage spare(length * sizeof(Key));
    for (std::int64_t row = begin; row < end; ++row)
      sort(x.data<Key>() + row * length, reinterpret_cast<Key*>(spare.bytes()), length,
           is_float(x.dtype));
  };
  kernels::parallel_for(x.shape.element_count().number() / length, kernels::grain_for(4 * length),
                        sort_some);
}

}  // namespace

Keys order_keys(Call& call, const Inputs& tensors, DType dtype) {
  Keys keys;
  for (const Tensor* tensor : tensors)
    work::count(tensor->shape.element_count().number() * work::kVisit / 2);
  std::vector<std::pair<std::uint64_t, std::uint64_t>> pairs;
  std::vector<std::string> texts;
  for (const Tensor* tensor : tensors) {
    const std::int64_t count = tensor->shape.element_count().number();
    const auto append = [&](DType stored, const auto& key_at) {
      const Tensor plain = ops::packed(call, *tensor, stored);
      const std::byte* bytes = plain.data();
      const std::size_t start = keys.size();
      keys.resize(start + count);
      for (std::int64_t i = 0; i < count; ++i) keys[start + i] = key_at(bytes, i);
    };
    if (dtype == DType::String) {
      for (std::int64_t i = 0; i < count; ++i) texts.push_back(tensor->text_at(i));
    } else if (is_complex(dtype)) {
      for (std::int64_t i = 0; i < count; ++i)
        pairs.emplace_back(key_of(tensor->complex_at(i).real()),
                           key_of(tensor->complex_at(i).imag()));
    } else if (dtype == DType::Float64) {
      append(dtype, [](const std::byte* bytes, std::int64_t i) {
        return key_of(reinterpret_cast<const double*>(bytes)[i]);
      });
    } else if (is_float(dtype)) {
      append(DType::Float32, [](const std::byte* bytes, std::int64_t i) {
        return key_of(reinterpret_cast<const float*>(bytes)[i]);
      });
    } else {
      const std::uint64_t bias = dtype == DType::UInt64 ? 0 : kSignBit;
      append(bias == 0 ? dtype : DType::Int64, [bias](const std::byte* bytes, std::int64_t i) {
        return reinterpret_cast<const std::uint64_t*>(bytes)[i] ^ bias;
      });
    }
  }
  if (dtype == DType::String) return ranks_of(texts);
  if (is_complex(dtype)) return ranks_of(pairs);
  return keys;
}

void sort_positions(const std::uint64_t* keys, std::span<std::int64_t> positions,
                    std::int64_t* spare) {
  std::iota(positions.begin(), positions.end(), 0);
  refine_order(keys, positions, spare, static_cast<int>(std::bit_width(positions.size())));
}

bool can_sort_in_place(DType dtype) {
  return dtype == DType::Float32 || dtype == DType::Float64 || dtype == DType::Int32 ||
         dtype == DType::Int64;
}

void sort_rows_in_place(const Tensor& x) {
  if (x.shape.element_count().is(0)) return;
  work::count(x.shape.element_count().number() * 2);
  (item_size(x.dtype) == 4 ? sort_rows<std::int32_t> : sort_rows<std::int64_t>)(x);
}

}  // namespace tsensor::algorithms
