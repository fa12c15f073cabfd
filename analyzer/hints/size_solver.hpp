#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <utility>

#include "analyzer/hints/candidates.hpp"

namespace tsensor::hints {

/// Works back from the value that a size should have, through the arithmetic and the ops that gave
/// it, and proposes an edit at each place where something was chosen.
class SizeSolver {
 public:
  /// All that it proposes share `idea`.
  SizeSolver(Proposals& proposals, std::string idea)
      : proposals_(proposals), clues_(proposals.clues), idea_(std::move(idea)) {}

  void solve(Size given, Size wanted);
  /// For an input that should have `times / over` as many elements in each sample.
  void rescale(const Shape& input, std::int64_t times, std::int64_t over);
  /// For the sizes that `call` reshapes to, whose product should change in that way.
  void rescale_arguments(Place call, std::int64_t times, std::int64_t over);
  /// Proposes `wanted` for the expression at `place`, which gave `given`.
  void write(Place place, Size given, Size wanted);

 private:
  /// Whether it was passed to the layer that failed.
  bool is_of_layer(const SizeArgument& argument) const;
  void replace(Place place, std::string text);
  void solve_argument(const SizeArgument& argument, Size wanted);
  void solve_origin(const Origin& origin, Size given, Size wanted);
  void solve_product(const Origin& origin, Size given, Size wanted);
  void solve_operand(Place operand, Size given, std::int64_t wanted);
  void solve_op(const Origin& origin, Size given, Size wanted);
  void solve_length(const Shape& shape, int axis, std::int64_t wanted);
  void solve_scale(const Resize& step, std::int64_t wanted);
  void write_with_twins(Place place, Size given, const std::string& text);

  Proposals& proposals_;
  const Clues& clues_;
  std::string idea_;
  /// The origins that have been asked for each value.
  std::set<std::pair<OriginId, std::int64_t>> asked_;
};

}  // namespace tsensor::hints
