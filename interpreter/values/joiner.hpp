#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "interpreter/values/value.hpp"

namespace tsensor {

struct Tensor;

/// Joins the values of the current path ("mine") with another path's ("theirs").
class Joiner {
 public:
  /// Objects made since `parted_at` belong to one path alone, and so may be merged.
  explicit Joiner(std::uint64_t parted_at) : parted_at_(parted_at) {}
  Joiner(const Joiner&) = delete;
  Joiner& operator=(const Joiner&) = delete;
  /// Opens the lists and dicts that a merged value may alias, since writes to it will miss them.
  ~Joiner();

  Value join(const Value& mine, const Value& theirs);

  /// For a loop's fixed point, where theirs is the state before a turn. Symbols made after this
  /// serial number stand for any value.
  std::int64_t widened_since = INT64_MAX;
  /// Makes whatever still differs Unknown.
  bool gives_up = false;
  /// Whether some result says less than theirs did.
  bool widened = false;

  Size join_size(Size mine, Size theirs);
  /// Notes whether `joined` says less than `theirs`.
  void compare(const Tensor& joined, const Tensor& theirs);

 private:
  Value join_different(const Value& mine, const Value& theirs);
  Value join_objects(const Value& mine, const Value& theirs);
  Value merge(const Value& mine, const Value& theirs);
  bool is_private(const Value& value) const;
  void lose(const Value& value);
  bool covers(Size theirs, Size mine) const;

  std::uint64_t parted_at_;
  int depth_ = 0;
  std::map<std::pair<const Object*, const Object*>, Value> merged_;
  Values kept_;
  Values lost_;
};

/// One of the many values that `summary` describes. Its unknowns are new, since what is learned of
/// one element says nothing of the next.
Value one_of(const Value& summary);

}  // namespace tsensor
