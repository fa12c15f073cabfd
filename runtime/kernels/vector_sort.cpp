// Sorts numbers: splits them by their leading bits until the parts fit a bitonic network on whole
// vectors. Compiled once for each instruction set. Highway's vqsort is no faster, and loading it
// would add 4 ms to every start of the program.
#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

#include "runtime/kernels/kernels.hpp"

namespace tsensor::kernels::TSENSOR_ISA {
namespace {

#if defined(__AVX512F__)
constexpr int kVectorBytes = 64;
#elif defined(__AVX2__)
constexpr int kVectorBytes = 32;
#else
constexpr int kVectorBytes = 16;
#endif

/// The work for each key grows with the square of the logarithm of this.
constexpr int kMostVectors = 128;
constexpr int kMostDigitBits = 10;

template <typename Key>
class Network {
 public:
  static constexpr int kLanes = kVectorBytes / sizeof(Key);
  static constexpr std::int64_t kLongest = std::int64_t{kMostVectors} * kLanes;

  /// Takes from 1 to `kLongest` keys. `out` may be `keys`.
  static void sort(const Key* keys, Key* out, std::int64_t count) {
    Vector vectors[kMostVectors];
    const int used = static_cast<int>((count + kLanes - 1) / kLanes);
    vectors[used - 1] = Vector{} + std::numeric_limits<Key>::max();
    std::memcpy(vectors, keys, count * sizeof(Key));
    for (int i = 0; i < used; ++i) vectors[i] = sort_lanes<kLanes>(vectors[i]);
    for (int half = 1; half < used; half *= 2)
      for (int first = 0; first + half < used; first += 2 * half)
        merge(vectors + first, half, std::min(2 * half, used - first));
    std::memcpy(out, vectors, count * sizeof(Key));
  }

 private:
  using Vector [[gnu::vector_size(kVectorBytes)]] = Key;
  using Lanes = std::make_index_sequence<kLanes>;

  static void order(Vector& low, Vector& high) {
    const Vector a = low;
    const Vector b = high;
    low = a < b ? a : b;
    high = a < b ? b : a;
  }

  /// The lanes of `second` are numbered after those of `first`.
  template <std::size_t... Source>
  static Vector shuffled(Vector first, Vector second) {
#if __has_builtin(__builtin_shufflevector)
    return __builtin_shufflevector(first, second, Source...);
#else
    return __builtin_shuffle(first, second, Vector{Source...});
#endif
  }

  /// Gives lane `i` what lane `i ^ Mask` held.
  template <std::size_t Mask, std::size_t... Lane>
  static Vector exchanged(Vector keys, std::index_sequence<Lane...> /*lanes*/) {
    return shuffled<(Lane ^ Mask)...>(keys, keys);
  }

  /// Orders each pair of lanes `i` and `i ^ Mask`.
  template <std::size_t Mask, std::size_t... Lane>
  static Vector order_lanes(Vector low, std::index_sequence<Lane...> lanes) {
    Vector high = exchanged<Mask>(low, lanes);
    order(low, high);
    return shuffled<(Lane < (Lane ^ Mask) ? Lane : Lane + kLanes)...>(low, high);
  }

  /// Sorts each bitonic run of `Run` lanes.
  template <int Run>
  static Vector settle_lanes(Vector keys) {
    if constexpr (Run > 1) keys = settle_lanes<Run / 2>(order_lanes<Run / 2>(keys, Lanes{}));
    return keys;
  }

  template <int Run>
  static Vector sort_lanes(Vector keys) {
    if constexpr (Run > 1)
      keys = settle_lanes<Run / 2>(order_lanes<Run - 1>(sort_lanes<Run / 2>(keys), Lanes{}));
    return keys;
  }

  /// Merges the sorted runs `[0, half)` and `[half, used)`. Every step sends the larger key to the
  /// later place, so the vectors that are missing from a full `2 * half` need no stand-ins.
  static void merge(Vector* vectors, int half, int used) {
    for (int i = half; i < used; ++i) {
      Vector mirrored = exchanged<kLanes - 1>(vectors[i], Lanes{});
      order(vectors[2 * half - 1 - i], mirrored);
      vectors[i] = exchanged<kLanes - 1>(mirrored, Lanes{});
    }
    for (int gap = half / 2; gap > 0; gap /= 2)
      for (int i = gap; i < used; i = (i + 1) | gap) order(vectors[i - gap], vectors[i]);
    for (int i = 0; i < used; ++i) vectors[i] = settle_lanes<kLanes>(vectors[i]);
  }
};

/// Sorts `keys` into `out`, which is either `keys` or `spare`. Both get overwritten.
template <typename Key>
void sort_keys(Key* keys, Key* spare, Key* out, std::int64_t count) {
  using Bits = std::make_unsigned_t<Key>;
  constexpr std::int64_t kLongest = Network<Key>::kLongest;
  if (count <= kLongest) return Network<Key>::sort(keys, out, count);
  Key low = keys[0];
  Key high = keys[0];
#pragma omp simd reduction(min : low) reduction(max : high)
  for (std::int64_t i = 0; i < count; ++i) {
    low = keys[i] < low ? keys[i] : low;
    high = keys[i] > high ? keys[i] : high;
  }
  if (low == high) return void(std::memmove(out, keys, count * sizeof(Key)));
  // Floats spend their leading bits on an exponent, so this asks for more parts than it needs.
  const int digit_bits = std::min<int>(kMostDigitBits, std::bit_width(Bits(count / kLongest)) + 4);
  const int shift = std::max<int>(std::bit_width(Bits(high) - Bits(low)), digit_bits) - digit_bits;
  const auto digit = [=](Key key) { return (Bits(key) - Bits(low)) >> shift; };
  const Bits parts = digit(high) + 1;
  std::int64_t places[(1 << kMostDigitBits) + 1];
  std::memset(places, 0, (parts + 1) * sizeof(places[0]));
  for (std::int64_t i = 0; i < count; ++i) ++places[digit(keys[i]) + 1];
  for (Bits part = 0; part < parts; ++part) places[part + 1] += places[part];
  for (std::int64_t i = 0; i < count; ++i) spare[places[digit(keys[i])]++] = keys[i];
  // Each place has moved to the end of its part. Short parts share a network with their neighbours.
  std::int64_t first = 0;
  for (Bits part = 0; part < parts; ++part) {
    const std::int64_t end = places[part];
    if (end == first || (part + 1 < parts && places[part + 1] - first <= kLongest / 8)) continue;
    sort_keys(spare + first, keys + first, out + first, end - first);
    first = end;
  }
}

template <typename Key>
void sort(Key* line, Key* spare, std::int64_t count, bool holds_floats) {
  using Float = std::conditional_t<sizeof(Key) == sizeof(float), float, double>;
  constexpr Key kMagnitude = std::numeric_limits<Key>::max();
  constexpr Key kInfinity = std::bit_cast<Key>(std::numeric_limits<Float>::infinity());
  if (!holds_floats) return sort_keys(line, spare, line, count);
    // Flipping a negative float's magnitude orders it as an integer. A NaN loses its sign to go
    // last.
#pragma omp simd
  for (std::int64_t i = 0; i < count; ++i) {
    const Key magnitude = line[i] & kMagnitude;
    line[i] = line[i] < 0 && magnitude <= kInfinity ? ~magnitude : magnitude;
  }
  sort_keys(line, spare, line, count);
#pragma omp simd
  for (std::int64_t i = 0; i < count; ++i) line[i] = line[i] < 0 ? line[i] ^ kMagnitude : line[i];
}

}  // namespace

extern const Sorts kSorts{sort<std::int32_t>, sort<std::int64_t>};

}  // namespace tsensor::kernels::TSENSOR_ISA
