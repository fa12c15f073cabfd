#include "analyzer/inspection/repeats.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace tsensor {
namespace {

/// Only so many of the latest and of the first items of a kind are tried, which keeps this linear.
constexpr std::size_t kSourcesTried = 16;

Repeat repeat_from(std::span<const std::size_t> kinds, std::size_t source, std::size_t begin) {
  Repeat repeat{begin, 0, source};
  while (begin + repeat.length < kinds.size() &&
         kinds[source + repeat.length] == kinds[begin + repeat.length])
    ++repeat.length;
  if (repeat.is_adjacent()) repeat.length -= repeat.length % repeat.period();
  return repeat;
}

}  // namespace

std::vector<Repeat> find_repeats(std::span<const std::size_t> kinds, std::size_t shortest_adjacent,
                                 std::size_t shortest_distant) {
  std::vector<Repeat> repeats;
  std::unordered_map<std::size_t, std::vector<std::size_t>> places;
  for (std::size_t at = 0; at < kinds.size();) {
    Repeat best;
    const auto consider = [&](std::size_t source) {
      const Repeat repeat = repeat_from(kinds, source, at);
      const std::size_t shortest = repeat.is_adjacent() ? shortest_adjacent : shortest_distant;
      if (repeat.length >= shortest && repeat.length > best.length) best = repeat;
    };
    const std::vector<std::size_t>& earlier = places[kinds[at]];
    const std::size_t latest = std::min(earlier.size(), kSourcesTried);
    for (std::size_t i = 1; i <= latest; ++i) consider(earlier[earlier.size() - i]);
    for (std::size_t i = 0; i < std::min(earlier.size() - latest, kSourcesTried); ++i)
      consider(earlier[i]);
    if (best.length > 0) repeats.push_back(best);
    for (const std::size_t end = at + std::max<std::size_t>(best.length, 1); at < end; ++at)
      places[kinds[at]].push_back(at);
  }
  return repeats;
}

std::vector<std::size_t> originals_of(std::span<const Repeat> repeats, std::size_t count) {
  std::vector<std::size_t> originals(count);
  std::iota(originals.begin(), originals.end(), 0);
  for (const Repeat& repeat : repeats) {
    for (std::size_t i = 0; i < repeat.length; ++i)
      originals[repeat.begin + i] = originals[repeat.source + i];
  }
  return originals;
}

std::string without_numbers(std::string_view text) {
  std::string rest;
  std::ranges::copy_if(text, std::back_inserter(rest),
                       [](char each) { return each != '_' && (each < '0' || each > '9'); });
  return rest;
}

}  // namespace tsensor
