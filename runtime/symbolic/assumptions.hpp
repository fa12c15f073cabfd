#pragma once

#include <algorithm>
#include <bitset>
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

/// Facts in the order of their subjects.
class FactTable {
 public:
  explicit FactTable(std::vector<Fact> sorted = {});

  const std::vector<Fact>& facts() const { return facts_; }
  const Fact* find(Size subject) const {
    return filter_[bit_of(subject)] ? search(subject) : nullptr;
  }
  void set(const Fact& fact);

 private:
  static constexpr unsigned kFilterPower = 11;
  static std::size_t bit_of(Size subject) {
    return static_cast<std::uint64_t>(subject.payload()) * 0x9E3779B97F4A7C15U >>
           (64U - kFilterPower);
  }
  const Fact* search(Size subject) const;

  std::vector<Fact> facts_;
  /// Nothing is known of most subjects, and this says so at once.
  std::bitset<std::size_t{1} << kFilterPower> filter_;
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
  const Fact* find(Size subject) const {
    const Fact* recent = recent_ ? recent_->find(subject) : nullptr;
    return recent != nullptr || !settled_ ? recent : settled_->find(subject);
  }
  /// Adds or replaces a fact. Past a budget old ones are dropped, which only loses precision.
  void record(const Fact& fact);
  /// Those about polynomials and atoms.
  std::vector<const Fact*> compound_facts() const;
  /// Those that `earlier` lacks, or has otherwise.
  std::vector<Fact> learnt_since(const Assumptions& earlier) const;
  /// The facts that hold on both paths.
  friend Assumptions join(const Assumptions& left, const Assumptions& right);

 private:
  std::vector<Fact> all() const;

  /// Null rather than empty. A recent fact replaces a settled one.
  std::shared_ptr<const FactTable> settled_;
  std::shared_ptr<FactTable> recent_;
  std::uint64_t version_ = 0;
};

}  // namespace tsensor
