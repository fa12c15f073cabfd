#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "interpreter/syntax/name.hpp"
#include "interpreter/values/value.hpp"

namespace tsensor {

/// Something that a call depends on besides its arguments: a module's variable, a slot of an outer
/// frame, or an object that a model keeps.
struct OuterRead {
  Ref<Object> holder;
  /// Empty, unless `holder` is a module.
  Name name;
  std::int32_t slot = 0;

  bool operator==(const OuterRead& other) const {
    return holder.get() == other.holder.get() && name == other.name && slot == other.slot;
  }
};

/// What the evaluator tells of the running calls whose outcome may be kept. See call_memo.hpp.
struct Recordings {
  bool is_active() const { return open > spoilt; }
  /// For whatever has an effect, or depends on something, that the memo does not keep track of.
  void spoil() { spoilt = open; }
  void note_read(Object& holder, Name name, std::int32_t slot = 0) {
    constexpr std::size_t kMostReads = 1U << 16U;
    reads.push_back({&holder, name, slot});
    if (reads.size() > kMostReads) spoil();
  }

  /// How many are running, and how many of those, from the outermost on, are not to be kept.
  std::size_t open = 0;
  std::size_t spoilt = 0;
  /// When the innermost began.
  std::uint64_t since = 0;
  std::vector<OuterRead> reads;
};

}  // namespace tsensor
