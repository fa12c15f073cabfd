#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/size.hpp"

namespace tsensor {

struct Interval {
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();
  /// Larger integers are not exact as doubles.
  static constexpr double kLargestExact = 0x1p52;

  /// Bounds that are too large to be exact give way.
  Interval loosened() const {
    return {low < -kLargestExact ? -kInfinity : std::min(low, kLargestExact),
            high > kLargestExact ? kInfinity : std::max(high, -kLargestExact)};
  }

  double low = -kInfinity;
  double high = kInfinity;
};

/// What has been assumed about a symbol, or about a polynomial with no constant term.
struct Fact {
  Size subject;
  std::optional<Size> value;
  Interval range;
  /// For a FloorDiv atom: it leaves no remainder.
  bool is_exact = false;
};

/// The facts of one path. A copy is free, and paths that have just parted share all but the latest
/// few, which are all that a branch has to copy and to join.
class Assumptions {
 public:
  explicit operator bool() const { return settled_ || recent_; }
  /// Whether they are copies of each other.
  bool operator==(const Assumptions&) const = default;

  /// Shared only by copies, and 0 while there are no facts.
  std::uint64_t version() const { return version_; }
  const Fact* find(Size subject) const;
  /// Adds or replaces a fact. Past a budget new ones are dropped, which only loses precision.
  void record(const Fact& fact);
  /// Those about polynomials and atoms.
  std::vector<const Fact*> compound_facts() const;
  /// Those that `earlier` lacks, or has otherwise.
  std::vector<Fact> learnt_since(const Assumptions& earlier) const;
  /// The facts that hold on both paths.
  friend Assumptions join(const Assumptions& left, const Assumptions& right);

 private:
  /// Sorted by subject.
  using Facts = std::vector<Fact>;

  Facts all() const;

  /// Null rather than empty. A recent fact replaces a settled one.
  std::shared_ptr<const Facts> settled_;
  std::shared_ptr<Facts> recent_;
  std::uint64_t version_ = 0;
};

}  // namespace tsensor
