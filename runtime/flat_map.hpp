#pragma once

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <cstddef>
#include <cstdint>
#include <functional>

/// Hash tables without an allocation for each entry. Inserting moves the other entries.
namespace tsensor {

/// The tables take a hash's low bits, in which addresses and symbols hardly differ.
template <typename Key>
struct SpreadHash {
  std::size_t operator()(const Key& key) const {
    return static_cast<std::size_t>(std::hash<Key>()(key) * 0x9E3779B97F4A7C15ULL >> 32U);
  }
};

template <typename Key, typename T>
using FlatMap = tsl::robin_map<Key, T, SpreadHash<Key>>;
template <typename Key>
using FlatSet = tsl::robin_set<Key, SpreadHash<Key>>;

}  // namespace tsensor
