#include "runtime/algorithms/ordering.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>

#include "runtime/ops/basic.hpp"

namespace tsensor::algorithms {
namespace {

using Keys = std::vector<std::uint64_t>;

constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;
constexpr std::size_t kSmallestRadixSort = 512;
constexpr int kDigitBits = 11;
constexpr int kDigitsPerRound = 3;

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
  if (entries.size() < kSmallestRadixSort) {
    std::sort(entries.begin(), entries.end(), [](const SortEntry& left, const SortEntry& right) {
      return left.key != right.key ? left.key < right.key : left.index < right.index;
    });
    return;
  }
  std::uint64_t low = UINT64_MAX;
  std::uint64_t high = 0;
  for (const SortEntry& entry : entries) {
    low = std::min(low, entry.key);
    high = std::max(high, entry.key);
  }
  // A radix sort on the leading bits that vary settles nearly everything; ties get another round.
  const int bits = static_cast<int>(std::bit_width(high - low));
  const int ignored = std::max(0, bits - kDigitBits * kDigitsPerRound);
  std::vector<SortEntry> scratch(entries.size());
  std::span<SortEntry> from = entries;
  std::span<SortEntry> to = scratch;
  for (int shift = ignored; shift < bits; shift += kDigitBits) {
    std::array<std::size_t, std::size_t{1} << kDigitBits> starts{};
    const auto digit = [&](const SortEntry& entry) {
      return ((entry.key - low) >> shift) % starts.size();
    };
    for (const SortEntry& entry : from) ++starts[digit(entry)];
    std::size_t total = 0;
    for (std::size_t& start : starts) {
      const std::size_t count = std::exchange(start, total);
      total += count;
    }
    for (const SortEntry& entry : from) to[starts[digit(entry)]++] = entry;
    std::swap(from, to);
  }
  if (from.data() != entries.data()) std::copy(from.begin(), from.end(), entries.begin());
  if (ignored == 0) return;
  for (std::size_t first = 0, last = 1; first < entries.size(); first = last++) {
    const std::uint64_t prefix = (entries[first].key - low) >> ignored;
    while (last < entries.size() && (entries[last].key - low) >> ignored == prefix) ++last;
    if (last - first > 1) sort_entries(entries.subspan(first, last - first));
  }
}

}  // namespace tsensor::algorithms
