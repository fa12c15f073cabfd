#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

/// Finds what repeats in a sequence, as the turns of a loop and the blocks of a network do.
namespace tsensor {

/// A stretch that is like the one which starts at `source`.
struct Repeat {
  std::size_t begin = 0;
  std::size_t length = 0;
  std::size_t source = 0;

  /// Whether it is whole copies of what stands just before it.
  bool is_adjacent() const { return period() <= length; }
  std::size_t period() const { return begin - source; }
};

/// Numbers descriptions, so that things which are described alike get one number.
class Kinds {
 public:
  std::size_t of(std::string description) {
    return numbers_.try_emplace(std::move(description), numbers_.size()).first->second;
  }

 private:
  std::unordered_map<std::string, std::size_t> numbers_;
};

/// In order and without overlap. They are at least so long, for each of the two sorts.
std::vector<Repeat> find_repeats(std::span<const std::size_t> kinds, std::size_t shortest_adjacent,
                                 std::size_t shortest_distant = SIZE_MAX);
/// For each of `count` items, the one outside all repeats that stands for it.
std::vector<std::size_t> originals_of(std::span<const Repeat> repeats, std::size_t count);
/// `text` without what numbers the members of a series: `h.0` and `h.11` give one result.
std::string without_numbers(std::string_view text);

}  // namespace tsensor
