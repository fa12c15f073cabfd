#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "runtime/call.hpp"

/// Labels, ids and random integers have no known values, but they have a range that they fill.
///
/// A range outlives neither a write to its tensor nor a test of its values, since what a program
/// selects after a test may lie in a part of the range.
namespace tsensor {

enum class Spread : std::uint8_t {
  /// The run meets both bounds, as it does a dataset's first and last class.
  Reached,
  /// Each element is drawn evenly, so it depends on their number whether a value is met.
  Drawn,
};

/// `value`, a tensor without data or an unknown integer, with that range. Anything else is
/// returned as it is, and so is `value` if the lower bound is not known.
Datum with_range(const Datum& value, Size least, Size most, Spread spread);
/// `batch` with the range of `item`, for a loader that goes through all of the item's source.
Datum with_range_of_epoch(const Datum& batch, const Datum& item);
/// Not known for most values.
IntegerRange range_in(const Datum& value);
/// Gives up the range of `value` and of everything else that came from its source.
void forget_source_of_range(const Datum& value);

/// A value outside `least` to `most`, other than `ignored`, if `x` is practically certain to hold
/// one.
std::optional<Size> stray_value(const Tensor& x, Size least, Size most,
                                std::optional<std::int64_t> ignored = std::nullopt);
/// For indices without data into `axis` of `shape`, which count from the end if `wraps`.
void require_range_within(Call& call, const Tensor& indices, const Shape& shape, int axis,
                          bool wraps);

/// The length of `start:stop` along an axis of `size`, for bounds such as `i` and `i + 256` where
/// the range of `i` keeps the window inside.
std::optional<Size> length_of_window(const Datum& start, const Datum& stop, Size size);

/// Gives `result` the range that it has after the op named `op`, which mostly is none.
void follow_ranges(std::string_view op, std::span<const Datum> arguments, Datum& result);
void join_ranges(Tensor& joined, const Tensor& left, const Tensor& right);

/// The program may filter by this integer in a way that forms no condition on it.
void note_tested_integer(Size integer);
bool has_range(std::int64_t symbol);
/// Numbers that are equal for two tensors with the same bounds if their ranges behave alike.
std::array<double, 7> state_of_range(const Tensor& x);
/// For `Symbols`: a condition was formed on this symbol; all symbols have gone.
void note_tested_symbol(std::int64_t symbol);
void forget_ranged_symbols();

}  // namespace tsensor
