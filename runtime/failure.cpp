#include "runtime/failure.hpp"

#include <cstddef>

namespace tsensor {
namespace {

/// In the order of `Fault`.
constexpr std::string_view kCodes[] = {
    "broadcast-mismatch",  "inner-size-mismatch", "size-mismatch",   "rank-mismatch",
    "axis-out-of-range",   "index-out-of-range",  "invalid-index",   "reshape-mismatch",
    "non-contiguous-view", "uneven-split",        "store-mismatch",  "invalid-size",
    "ragged-literal",      "dtype-mismatch",      "device-mismatch", "invalid-type",
    "invalid-argument",    "ambiguous-truth",     "singular-matrix", "assertion-failed",
    "unpack-mismatch",     "contract-violation",  "traced-value",
};
static_assert(std::size(kCodes) == static_cast<std::size_t>(Fault::TracedValue) + 1);

}  // namespace

std::string_view code_of(Fault fault) { return kCodes[static_cast<std::size_t>(fault)]; }

std::optional<Fault> parse_fault(std::string_view code) {
  for (std::size_t i = 0; i < std::size(kCodes); ++i)
    if (kCodes[i] == code) return static_cast<Fault>(i);
  return std::nullopt;
}

}  // namespace tsensor
