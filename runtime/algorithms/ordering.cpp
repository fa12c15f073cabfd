#include "runtime/algorithms/ordering.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <memory>
#include <numeric>
#include <string>
#include <utility>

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

std::uint64_t radix_key(const SortEntry& entry) { return entry.key; }
std::uint64_t radix_key(std::uint64_t key) { return key; }

template <typename Entry>
void insertion_sort(std::span<Entry> entries) {
  for (std::size_t next = 1; next < entries.size(); ++next) {
    const Entry entry = entries[next];
    std::size_t place = next;
    for (; place > 0 && radix_key(entry) < radix_key(entries[place - 1]); --place)
      entries[place] = entries[place - 1];
    entries[place] = entry;
  }
}

/// Stable. Sorting on the leading bits that vary settles nearly everything, and ties get another
/// round.
template <typename Entry>
void radix_sort(std::span<Entry> entries, std::span<Entry> scratch) {
  if (entries.size() < kSmallestRadixSort) return insertion_sort(entries);
  std::uint64_t low = UINT64_MAX;
  std::uint64_t high = 0;
  for (const Entry& entry : entries) {
    low = std::min(low, radix_key(entry));
    high = std::max(high, radix_key(entry));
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
  std::span<Entry> from = entries;
  std::span<Entry> to = scratch.first(entries.size());
  std::array<std::size_t, std::size_t{1} << kMostDigitBits> starts;
  for (int shift = ignored; shift < bits; shift += digit_bits) {
    const auto digit = [=](const Entry& entry) {
      return ((radix_key(entry) - low) >> shift) & (digits - 1);
    };
    std::fill_n(starts.begin(), digits, 0);
    for (const Entry& entry : from) ++starts[digit(entry)];
    std::exclusive_scan(starts.begin(), starts.begin() + digits, starts.begin(), std::size_t{0});
    for (const Entry& entry : from) to[starts[digit(entry)]++] = entry;
    std::swap(from, to);
  }
  if (from.data() != entries.data()) std::copy(from.begin(), from.end(), entries.begin());
  if (ignored == 0) return;
  for (std::size_t first = 0, last = 1; first < entries.size(); first = last++) {
    const std::uint64_t prefix = (radix_key(entries[first]) - low) >> ignored;
    while (last < entries.size() && (radix_key(entries[last]) - low) >> ignored == prefix) ++last;
    if (last - first > 1) radix_sort(entries.subspan(first, last - first), scratch);
  }
}

/// Turns each number into a key of the same width, sorts the keys and turns them back.
template <typename T, typename Key>
void sort_rows(const Tensor& x) {
  constexpr Key kSign = Key{1} << (8 * sizeof(Key) - 1);
  const auto flip = [](bool is_negative) {
    return std::is_floating_point_v<T> ? kSign | -Key{is_negative} : kSign;
  };
  const std::int64_t length = x.shape[-1].number();
  const auto sort_some = [&](std::int64_t begin, std::int64_t end) {
    const auto memory = std::make_unique_for_overwrite<Key[]>(2 * length);
    const std::span<Key> keys(memory.get(), length);
    for (T* row = x.data<T>() + begin * length; begin < end; ++begin, row += length) {
      for (std::int64_t i = 0; i < length; ++i) {
        const auto bits = std::bit_cast<Key>(row[i]);
        keys[i] = std::isnan(row[i]) ? ~Key{0} : bits ^ flip(bits >= kSign);
      }
      radix_sort<Key>(keys, {memory.get() + length, keys.size()});
      for (std::int64_t i = 0; i < length; ++i)
        row[i] = std::bit_cast<T>(keys[i] ^ flip(keys[i] < kSign));
    }
  };
  kernels::parallel_for(x.shape.element_count().number() / length, kernels::grain_for(8 * length),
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
  radix_sort<SortEntry>(entries, scratch);
}

bool can_sort_in_place(DType dtype) {
  return dtype == DType::Float32 || dtype == DType::Float64 || dtype == DType::Int32 ||
         dtype == DType::Int64;
}

void sort_rows_in_place(const Tensor& x) {
  if (x.shape.element_count().is(0)) return;
  if (x.dtype == DType::Float32) return sort_rows<float, std::uint32_t>(x);
  if (x.dtype == DType::Float64) return sort_rows<double, std::uint64_t>(x);
  if (x.dtype == DType::Int32) return sort_rows<std::int32_t, std::uint32_t>(x);
  sort_rows<std::int64_t, std::uint64_t>(x);
}

}  // namespace tsensor::algorithms
