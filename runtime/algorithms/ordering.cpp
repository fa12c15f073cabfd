#include "runtime/algorithms/ordering.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>

#include "runtime/kernels/kernels.hpp"
#include "runtime/kernels/parallel.hpp"
#include "runtime/ops/basic.hpp"

namespace tsensor::algorithms {
namespace {

using Keys = std::vector<std::uint64_t>;

constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;

std::uint64_t key_of(double value) {
  if (std::isnan(value)) return UINT64_MAX;
  const auto bits = std::bit_cast<std::uint64_t>(value == 0 ? 0.0 : value);
  return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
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

void sort_entries(std::span<SortEntry> entries) {
  const std::size_t count = entries.size();
  if (count < 2) return;
  std::uint64_t low = UINT64_MAX;
  std::uint64_t high = 0;
  for (const SortEntry& entry : entries) {
    low = std::min(low, entry.key);
    high = std::max(high, entry.key);
  }
  if (low == high) return;
  // The leading bits that vary share a word with the position. Ties in them get another round.
  const int position_bits = static_cast<int>(std::bit_width(count));
  const int ignored =
      std::max(0, static_cast<int>(std::bit_width(high - low)) + position_bits - 63);
  std::vector<std::int64_t> words(2 * count);
  for (std::size_t i = 0; i < count; ++i)
    words[i] = static_cast<std::int64_t>((entries[i].key - low) >> ignored << position_bits | i);
  kernels::active_build().sorts.second(words.data(), &words[count], std::ssize(entries), false);
  const std::vector<SortEntry> unsorted(entries.begin(), entries.end());
  for (std::size_t i = 0; i < count; ++i)
    entries[i] = unsorted[words[i] & ((std::int64_t{1} << position_bits) - 1)];
  for (std::size_t first = 0, last = 1; ignored > 0 && first < count; first = last++) {
    while (last < count && words[last] >> position_bits == words[first] >> position_bits) ++last;
    if (last - first > 1) sort_entries(entries.subspan(first, last - first));
  }
}

bool can_sort_in_place(DType dtype) {
  return dtype == DType::Float32 || dtype == DType::Float64 || dtype == DType::Int32 ||
         dtype == DType::Int64;
}

void sort_rows_in_place(const Tensor& x) {
  if (x.shape.element_count().is(0)) return;
  (item_size(x.dtype) == 4 ? sort_rows<std::int32_t> : sort_rows<std::int64_t>)(x);
}

}  // namespace tsensor::algorithms
