#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/call.hpp"

namespace tsensor::ops {

/// Where the elements that an advanced index names lie: element (i, j, k) of the result is at
/// `before[i] + picked[j] + after[k]` from the view's first element.
struct Addresses {
  /// In `picked`, an index past the end that the dialect skips when storing.
  static constexpr std::int64_t kDropped = INT64_MIN;

  std::vector<std::int64_t> before;
  std::vector<std::int64_t> picked;
  std::vector<std::int64_t> after;
};

/// What an index names in a tensor.
struct Selection {
  /// The tensor after the integers, slices and new axes; the result itself if the index is basic.
  Tensor view;
  Shape shape;
  bool is_advanced = false;
  /// Whether the index is all integers, one for each axis.
  bool is_element = false;
  /// Whether the dialect skips a store here, since an integer is past the end.
  bool is_dropped = false;
  /// Present for an advanced index if it and the tensor have data, and the mode wants values.
  std::optional<Addresses> addresses;
};

enum class Access : std::uint8_t { Read, Write };

/// Checks `index` against `x`.
Selection select(Call& call, const Tensor& x, const Datum& index, Access access);

}  // namespace tsensor::ops
