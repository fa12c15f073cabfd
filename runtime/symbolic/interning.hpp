#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tsensor {

/// Finds the position of an item that is stored elsewhere, by its hash. Every comparison of unknown
/// sizes interns something, so this is one flat array rather than a node for each item.
class InternIndex {
 public:
  static std::uint64_t mix(std::uint64_t hash, std::int64_t word) {
    hash = (hash ^ static_cast<std::uint64_t>(word)) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 32U);
  }

  std::uint32_t size() const { return size_; }

  /// The position for which `matches` holds; failing that, the next one, which is then taken.
  template <typename Matches>
  std::uint32_t find_or_add(std::uint64_t full_hash, const Matches& matches) {
    if (size_ >= slots_.size() / 2) grow();
    const auto hash = static_cast<std::uint32_t>(full_hash);
    for (std::size_t at = hash;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.successor == 0) {
        slot = {hash, ++size_};
        return size_ - 1;
      }
      if (slot.hash == hash && matches(slot.successor - 1)) return slot.successor - 1;
    }
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    /// The position plus one; 0 in a free slot.
    std::uint32_t successor = 0;
  };

  void grow() {
    constexpr std::size_t kFirstSize = 64;
    std::vector<Slot> larger(slots_.empty() ? kFirstSize : slots_.size() * 4);
    for (const Slot slot : slots_) {
      if (slot.successor == 0) continue;
      std::size_t at = slot.hash;
      while (larger[at & (larger.size() - 1)].successor != 0) ++at;
      larger[at & (larger.size() - 1)] = slot;
    }
    slots_.swap(larger);
  }

  std::vector<Slot> slots_;
  std::uint32_t size_ = 0;
};

}  // namespace tsensor
