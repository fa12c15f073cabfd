#include "runtime/shape.hpp"

#include <algorithm>

#include "runtime/symbolic/symbols.hpp"

// A run is `r - k`: the first axes of a run of `r`, whose last `k` are listed already. Axis sizes
// taken from a run are named by `r` and their position, so all shapes that share it agree on them.
namespace tsensor {
namespace {

/// Lists the last `count` axes of the run.
Shape peel(const Shape& shape, int count) {
  if (count <= 0) return shape;
  const Affine run = affine_form(shape.run);
  Shape peeled({}, shape.run - count);
  for (int axis = count - 1; axis >= 0; --axis)
    peeled.sizes.push_back(
        Symbols::current().intern(Atom{Atom::Kind::RunAxis, run.body, axis - run.constant}));
  peeled.sizes.append(shape.sizes);
  return peeled;
}

}  // namespace

Shape Shape::unknown() { return Shape({}, Size::unknown()); }

Shape Shape::of_rank(int rank) {
  Shape shape;
  for (int axis = 0; axis < rank; ++axis) shape.sizes.push_back(Size::unknown());
  return shape;
}

Shape Shape::of(std::span<const std::int64_t> numbers) {
  Shape shape;
  for (const std::int64_t number : numbers) shape.sizes.push_back(number);
  return shape;
}

bool Shape::is_concrete() const {
  return !is_open() &&
         std::all_of(sizes.begin(), sizes.end(), [](Size size) { return size.is_number(); });
}

Integers Shape::numbers() const {
  Integers numbers;
  for (const Size size : sizes) numbers.push_back(size.number());
  return numbers;
}

Size Shape::element_count() const {
  Size count = is_open() ? Symbols::current().intern(Atom{Atom::Kind::RunCount, run, 0}) : 1;
  for (const Size size : sizes) count = count * size;
  return count;
}

Shape Shape::resolved() const {
  Shape shape = *this;
  if (is_open()) {
    const Interval rank = range_of(run.resolved());
    shape = peel(shape, static_cast<int>(std::clamp<double>(rank.low, 0, kMaxRank)));
    if (rank.low >= rank.high) shape.run = 0;
  }
  for (Size& size : shape.sizes) size = size.resolved();
  return shape;
}

std::string Shape::to_string() const {
  const Shape shape = resolved();
  std::string text = shape.is_open() ? "(..." : "(";
  for (const Size size : shape.sizes) text += (text.size() > 1 ? ", " : "") + size.to_string();
  return text + (shape.listed() == 1 && !shape.is_open() ? ",)" : ")");
}

Shape assume_rank(const Shape& shape, int rank) {
  if (!shape.is_open()) return shape;
  assume_equal(shape.rank(), rank);
  return Shape(peel(shape, rank - shape.listed()).sizes).resolved();
}

Shape assume_min_rank(const Shape& shape, int rank) {
  if (!shape.is_open() || shape.listed() >= rank) return shape;
  assume(is_less(shape.rank(), rank), false);
  return peel(shape, rank - shape.listed()).resolved();
}

Size is_equal(const Shape& left, const Shape& right) {
  Shape first = left.resolved();
  Shape second = right.resolved();
  if (first.listed() < second.listed()) std::swap(first, second);
  if (!second.is_open() && first.listed() != second.listed()) return 0;
  Size condition = is_equal(first.rank(), second.rank());
  second = peel(second, first.listed() - second.listed());
  for (int axis = 0; axis < first.listed(); ++axis)
    condition = condition * is_equal(first[axis], second[axis]);
  const bool runs_may_differ =
      first.is_open() && second.is_open() && !first.run.identical(second.run);
  return runs_may_differ ? condition * Size::unknown_flag() : condition;
}

Shape join(const Shape& left, const Shape& right) {
  const Shape first = left.resolved();
  const Shape second = right.resolved();
  const bool same_rank = first.run.identical(second.run) && first.listed() == second.listed();
  Shape joined({}, same_rank ? first.run : Size::unknown());
  for (int axis = -std::min(first.listed(), second.listed()); axis < 0; ++axis) {
    const bool agrees = first[axis].identical(second[axis]);
    joined.sizes.push_back(agrees ? first[axis] : Size::unknown());
  }
  return joined;
}

}  // namespace tsensor
