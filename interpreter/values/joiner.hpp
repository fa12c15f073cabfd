#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>

#include "interpreter/values/alternatives.hpp"

namespace tsensor {

struct Tensor;

/// Joins the values of the current path ("mine") with another path's ("theirs"). Different objects
/// become alternatives, unless no program could tell that they were made one.
class Joiner {
 public:
  /// Objects made since `parted_at` belong to one path alone. `is_mine` is the condition that tells
  /// the paths apart, where there is one.
  explicit Joiner(std::uint64_t parted_at, std::optional<Size> is_mine = std::nullopt)
      : parted_at_(parted_at), is_mine_(is_mine) {}

  Value join(const Value& mine, const Value& theirs);
  /// As `join`, for values that each describe many elements.
  Value join_elements(const Value& mine, const Value& theirs);

  /// For a loop's fixed point, where theirs is the state before a turn: when the search began.
  /// Later symbols stand for any value, and a later object takes in those of its kind that follow.
  struct Widening {
    std::int64_t serial = INT64_MAX;
    std::uint64_t time = UINT64_MAX;
  } since;
  /// Whether the paths differ by which object a value was taken to be. An element that only one of
  /// them gives a list may then be in it on no real path, so nothing is claimed of it.
  bool doubts_extras = false;
  /// In place of `is_mine`, which is then worked out only if it is needed.
  std::optional<Size> is_theirs;
  /// Makes whatever still differs Unknown.
  bool gives_up = false;
  /// Whether some result says less than theirs did.
  bool widened = false;
  /// Whether an Unknown of theirs became another, so that what was learnt of it no longer holds.
  bool has_replaced_unknown = false;

  Size join_size(Size mine, Size theirs);
  /// Notes whether `joined` says less than `theirs`.
  void compare(const Tensor& joined, const Tensor& theirs);

 private:
  bool is_widening() const { return since.serial != INT64_MAX; }
  Size is_mine();
  Value give_up(const Value& mine, const Value& theirs);
  Value offer_both(const Value& mine, const Value& theirs);
  /// These give Unbound where one plain value cannot stand for both.
  Value unite(const Value& mine, const Value& theirs);
  Value unite_objects(const Value& mine, const Value& theirs);
  Value unite_mutable(const Value& mine, const Value& theirs);
  Value absorb(const Value& survivor, const Value& mine, const Value& theirs, bool is_many);
  bool covers(Size theirs, Size mine) const;

  std::uint64_t parted_at_;
  std::optional<Size> is_mine_;
  int depth_ = 0;
  bool is_within_many_ = false;
  struct Union {
    /// Kept so that its address is not used again.
    Value part;
    Value whole;
  };
  std::unordered_map<const Object*, Union> unions_;
};

/// A value that may be any of `values`, of which there is at least one.
Value join_all(std::span<const Value> values);
/// The same where each has a condition, as the results of the arms of a branch have.
Value join_all(const Alternatives& cases);

/// One of the many values that `summary` describes. Its unknowns are new, since what is learned of
/// one element says nothing of the next.
Value one_of(const Value& summary);

}  // namespace tsensor
