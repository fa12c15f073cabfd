#include "runtime/algorithms/ordering.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <string>
#include <utility>

#include "runtime/kernels/kernels.hpp"
#include "runtime/kernels/parallel.hpp"
#include "runtime/ops/basic.hpp"

namespace tsensor::algorithms {
namespace {

using Keys = std::vector<std::uint64_t>;

constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;
constexpr std::size_t kSmallestRadixSort = 64;
constexpr int kMostDigitBits = 11;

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

void insertion_sort(std::span<SortEntry> entries) {
  for (std::size_t next = 1; next < entries.size(); ++next) {
    const SortEntry entry = entries[next];
    std::size_t place = next;
    for (; place > 0 && entry.key < entries[place - 1].key; --place)
      entries[place] = entries[place - 1];
    entries[place] = entry;
  }
}

/// Stable. Sorting on the leading bits that vary settles nearly everything, and ties get another
/// round.
void radix_sort(std::span<SortEntry> entries, std::span<SortEntry> scratch) {
  if (entries.size() < kSmallestRadixSort) return insertion_sort(entries);
  std::uint64_t low = UINT64_MAX;
  std::uint64_t high = 0;
  for (const SortEntry& entry : entries) {
    low = std::min(low, entry.key);
    high = std::max(high, entry.key);
  }
  // Floats spend their leading bits on an exponent that tells few of them apart.
  const int bits = static_cast<int>(std::bit_width(high - low));
  const int wanted =
      std::min(bits, static_cast<int>(std::bit_width(entries.size())) + kMostDigitBits);
  if (wanted == 0) return;
  const int passes = (wanted + kMostDigitBits - 1) / kMostDigitBits;
  const int digit_bits = (wanted + passes - 1) / passes;
  const int ignored = std::max(0, bits - digit_bits * passes);
  const std::size_t digits = std::size_t{1} << digit_bits;
  std::span<SortEntry> from = entries;
  std::span<SortEntry> to = scratch.first(entries.size());
  std::array<std::size_t, std::size_t{1} << kMostDigitBits> starts;
  for (int shift = ignored; shift < bits; shift += digit_bits) {
    const auto digit = [=](const SortEntry& entry) {
      return ((entry.key - low) >> shift) & (digits - 1);
    };
    std::fill_n(starts.begin(), digits, 0);
    for (const SortEntry& entry : from) ++starts[digit(entry)];
    std::exclusive_scan(starts.begin(), starts.begin() + digits, starts.begin(), std::size_t{0});
    for (const SortEntry& entry : from) to[starts[digit(entry)]++] = entry;
    std::swap(from, to);
  }
  if (from.data() != entries.data()) std::copy(from.begin(), from.end(), entries.begin());
  if (ignored == 0) return;
  for (std::size_t first = 0, last = 1; first < entries.size(); first = last++) {
    const std::uint64_t prefix = (entries[first].key - low) >> ignored;
    while (last < entries.size() && (entries[last].key - low) >> ignored == prefix) ++last;
    if (last - first > 1) radix_sort(entries.subspan(first, last - first), scratch);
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
  std::vector<SortEntry> scratch(entries.size());
  radix_sort(entries, scratch);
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
