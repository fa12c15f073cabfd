// Sorting, searching and counting. Every order is stable and puts NaN last.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "runtime/algorithms/ordering.hpp"
#include "runtime/kernels/around_axis.hpp"
#include "runtime/kernels/parallel.hpp"
#include "runtime/literal.hpp"
#include "runtime/op.hpp"
#include "runtime/ops/basic.hpp"

namespace tsensor::ops {
namespace {

using kernels::AroundAxis;
using kernels::with_axis_last;
using Positions = std::vector<std::int64_t>;

bool is_scalar(const Shape& shape) { return !shape.is_open() && shape.listed() == 0; }

Tensor integer_result(Call& call, const Shape& shape, const Inputs& inputs,
                      const Positions& values) {
  return call.result(shape, call.default_int(), inputs, [&](Tensor& out) {
    if (out.dtype == DType::Int64) {
      std::copy(values.begin(), values.end(), out.data<std::int64_t>());
    } else {
      std::copy(values.begin(), values.end(), out.data<std::int32_t>());
    }
  });
}

/// For each line along `axis`, the positions of its first `kept` elements in sorted order.
Positions sorted_positions(Call& call, const Tensor& x, const AroundAxis& axes, std::int64_t kept,
                           bool descending) {
  Positions positions(axes.outer * kept * axes.inner);
  if (positions.empty()) return positions;
  const std::vector<std::uint64_t> keys = algorithms::order_keys(call, {&x}, x.dtype);
  const std::uint64_t flip = descending ? UINT64_MAX : 0;
  const auto sort_lines = [&](std::int64_t begin, std::int64_t end) {
    const bool is_in_place = axes.inner == 1 && kept == axes.length;
    const bool reads_in_place = axes.inner == 1 && !descending;
    std::vector<std::uint64_t> line(reads_in_place ? 0 : axes.length);
    Storage scratch((is_in_place ? 1 : 2) * axes.length * sizeof(std::int64_t));
    auto* const spare = reinterpret_cast<std::int64_t*>(scratch.bytes());
    for (; begin < end; ++begin) {
      const std::int64_t outer = begin / axes.inner;
      const std::int64_t inner = begin % axes.inner;
      const std::uint64_t* own = &keys[outer * axes.length * axes.inner + inner];
      for (std::int64_t i = 0; i < std::ssize(line); ++i) line[i] = own[i * axes.inner] ^ flip;
      std::int64_t* order = is_in_place ? &positions[outer * kept] : spare + axes.length;
      algorithms::sort_positions(reads_in_place ? own : line.data(), {order, order + axes.length},
                                 spare);
      for (std::int64_t i = 0; !is_in_place && i < kept; ++i)
        positions[(outer * kept + i) * axes.inner + inner] = order[i];
    }
  };
  kernels::parallel_for(axes.outer * axes.inner, kernels::grain_for(8 * axes.length), sort_lines);
  return positions;
}

/// Fills `out`, which has `kept` elements along the axis, with the elements of `x` that
/// `position_of(flat index in out, index along the axis)` names.
template <typename PositionOf>
void pick(Call& call, const Tensor& x, const AroundAxis& axes, std::int64_t kept, Tensor& out,
          const PositionOf& position_of) {
  if (kept == 0 || axes.inner == 0) return;
  const Tensor plain = packed(call, x, x.dtype);
  const std::size_t width = item_size(x.dtype);
  const std::byte* from = plain.data();
  std::byte* to = out.data();
  std::int64_t flat = 0;
  for (std::int64_t outer = 0; outer < axes.outer; ++outer) {
    for (std::int64_t i = 0; i < kept; ++i) {
      for (std::int64_t inner = 0; inner < axes.inner; ++inner, ++flat) {
        const std::int64_t row = outer * axes.length + position_of(flat, i);
        std::memcpy(to + flat * width, from + (row * axes.inner + inner) * width, width);
      }
    }
  }
}

enum class Wanted : std::uint8_t { Values, Indices, Both };

/// The values and indices of the first `count` elements in sorted order, or of all of them.
Tensors ordered(Call& call, const Tensor& x, std::int64_t axis, bool descending,
                std::optional<Size> count, Wanted wanted) {
  Shape shape = x.shape;
  const std::optional<int> position = call.axis(shape, axis);
  if (count) {
    const Size length = is_scalar(shape) ? Size(1) : position ? shape[*position] : Size::unknown();
    call.require(is_less(-1, *count), Fault::InvalidSize, "cannot take the top {} elements",
                 *count);
    call.require(is_less(*count, length + 1), Fault::InvalidSize,
                 "cannot take the top {} of the {} elements along axis {} of {}", *count, length,
                 axis, shape);
    if (!is_scalar(shape)) {
      if (position) {
        shape[*position] = *count;
      } else {
        shape = Shape::unknown();
      }
    }
  }
  Tensor values = call.shaped(shape, x.dtype, {&x});
  Positions positions;
  if (shape.is_concrete() && call.allocate(values, {&x})) {
    const AroundAxis axes(x.shape, position.value_or(0));
    const std::int64_t kept = AroundAxis(shape, position.value_or(0)).length;
    positions = sorted_positions(call, x, axes, kept, descending);
    if (wanted != Wanted::Indices)
      pick(call, x, axes, kept, values,
           [&](std::int64_t flat, std::int64_t) { return positions[flat]; });
  }
  if (wanted == Wanted::Values) return {values};
  const Tensor indices = integer_result(call, shape, {&values}, positions);
  if (wanted == Wanted::Indices) return {indices};
  return {values, indices};
}

Tensor sort(Call& call, const Tensor& x, std::int64_t axis, std::optional<bool> descending) {
  if (!x.has_data() || is_scalar(x.shape) || !algorithms::can_sort_in_place(x.dtype))
    return ordered(call, x, axis, descending.value_or(false), {}, Wanted::Values).front();
  Shape shape = x.shape;
  const int position = call.axis(shape, axis).value_or(0);
  return call.result(shape, x.dtype, {&x}, [&](Tensor& out) {
    Tensor target = with_axis_last(out, position);
    if (descending.value_or(false) && !shape.element_count().is(0)) {
      target.strides = target.all_strides();
      target.offset += (target.shape[-1].number() - 1) * target.strides.back().number();
      target.strides.back() = -target.strides.back().number();
    }
    Tensor rows = target;
    if (!target.strides.empty()) {
      rows = {.shape = target.shape, .dtype = x.dtype};
      give_storage(call, rows);
    }
    copy_elements(with_axis_last(x, position), rows);
    algorithms::sort_rows_in_place(rows);
    if (rows.storage != out.storage) copy_elements(rows, target);
  });
}

Tensor argsort(Call& call, const Tensor& x, std::int64_t axis, std::optional<bool> descending) {
  return ordered(call, x, axis, descending.value_or(false), {}, Wanted::Indices).front();
}

Tensors topk(Call& call, const Tensor& x, std::optional<Size> count, std::int64_t axis,
             bool largest) {
  return ordered(call, x, axis, largest, count, Wanted::Both);
}

/// A dtype in which the elements of both can be compared.
DType comparison_dtype(DType left, DType right) {
  if (left == right) return left;
  if (is_complex(left) || is_complex(right)) return DType::Complex128;
  return is_float(left) || is_float(right) ? DType::Float64 : DType::Int64;
}

Tensor searchsorted(Call& call, const Tensor& sorted, const Tensor& values, bool right) {
  const Shape table = call.require_min_rank(sorted.shape, 1, "the sorted sequence");
  Shape shape = values.shape;
  if (!table.is_open() && table.listed() > 1) {
    shape = call.require_rank(shape, table.listed(), "the values to search for");
    for (int i = 0; i + 1 < table.listed(); ++i)
      shape[i] = call.require_equal(table[i], shape[i], Fault::SizeMismatch,
                                    "cannot search {} for {}: leading sizes {} and {} differ",
                                    table, shape, table[i], shape[i]);
  }
  if ((sorted.dtype == DType::String) != (values.dtype == DType::String)) throw CannotTell{};
  const Tensor needles = values.strength == Strength::PythonScalar && is_float(sorted.dtype) &&
                                 call.dialect().promotion != Dialect::Promotion::NumPy
                             ? cast(call, values, sorted.dtype)
                             : values;
  const Inputs inputs{&sorted, &needles};
  Positions places;
  if (sorted.has_data() && needles.has_data()) {
    const std::vector<std::uint64_t> keys =
        algorithms::order_keys(call, inputs, comparison_dtype(sorted.dtype, needles.dtype));
    const std::int64_t length = table[-1].number();
    const std::int64_t start = table.element_count().number();
    places.resize(shape.element_count().number());
    const std::size_t per_row = table.listed() > 1 ? shape[-1].number() : places.size();
    for (std::size_t i = 0; i < places.size(); ++i) {
      const std::uint64_t* row = keys.data() + i / per_row * length;
      places[i] = (right ? std::upper_bound(row, row + length, keys[start + i])
                         : std::lower_bound(row, row + length, keys[start + i])) -
                  row;
    }
  }
  return integer_result(call, shape, inputs, places);
}

/// The slices along an axis, gathered into groups of equal ones.
struct Groups {
  Positions first;
  Positions inverse;
  Positions counts;
};

/// The keys of a tensor's elements, which compare whole slices along one axis.
class SliceKeys {
 public:
  SliceKeys(Call& call, const Tensor& x, const AroundAxis& axes)
      : keys_(algorithms::order_keys(call, {&x}, x.dtype)), axes_(axes) {}

  bool less(std::int64_t left, std::int64_t right) const {
    for (std::int64_t outer = 0; outer < axes_.outer; ++outer) {
      for (std::int64_t inner = 0; inner < axes_.inner; ++inner) {
        const std::uint64_t* line = keys_.data() + outer * axes_.length * axes_.inner + inner;
        if (line[left * axes_.inner] != line[right * axes_.inner])
          return line[left * axes_.inner] < line[right * axes_.inner];
      }
    }
    return false;
  }
  void sort(Positions& slices) const {
    if (axes_.outer * axes_.inner == 1)
      return algorithms::sort_positions(keys_.data(), slices, Positions(slices.size()).data());
    std::ranges::stable_sort(slices, [&](std::int64_t a, std::int64_t b) { return less(a, b); });
  }
  bool holds_largest_key(std::int64_t slice) const {
    for (std::int64_t outer = 0; outer < axes_.outer; ++outer)
      for (std::int64_t inner = 0; inner < axes_.inner; ++inner)
        if (keys_[(outer * axes_.length + slice) * axes_.inner + inner] == UINT64_MAX) return true;
    return false;
  }

 private:
  std::vector<std::uint64_t> keys_;
  AroundAxis axes_;
};

Groups in_order_of_appearance(const Groups& groups) {
  Groups result;
  Positions renamed(groups.first.size(), -1);
  result.inverse.reserve(groups.inverse.size());
  for (const std::int64_t group : groups.inverse) {
    if (renamed[group] < 0) {
      renamed[group] = static_cast<std::int64_t>(result.first.size());
      result.first.push_back(groups.first[group]);
      result.counts.push_back(groups.counts[group]);
    }
    result.inverse.push_back(renamed[group]);
  }
  return result;
}

Groups group_slices(Call& call, const Tensor& x, const AroundAxis& axes, const std::string& order,
                    bool equal_nan) {
  const SliceKeys keys(call, x, axes);
  Positions visited(axes.length);
  std::iota(visited.begin(), visited.end(), 0);
  if (order != "consecutive") keys.sort(visited);
  Groups groups;
  groups.inverse.resize(axes.length);
  for (const std::int64_t slice : visited) {
    if (groups.first.empty() || keys.less(groups.first.back(), slice) ||
        keys.less(slice, groups.first.back()) ||
        (!equal_nan && is_float(x.dtype) && keys.holds_largest_key(slice))) {
      groups.first.push_back(slice);
      groups.counts.push_back(0);
    }
    ++groups.counts.back();
    groups.inverse[slice] = static_cast<std::int64_t>(groups.first.size()) - 1;
  }
  return order == "first" ? in_order_of_appearance(groups) : groups;
}

Tensors unique(Call& call, const Tensor& input, std::optional<std::int64_t> axis,
               const std::string& order, std::optional<bool> equal_nan) {
  const Tensor x =
      axis && !is_scalar(input.shape) ? input : reshape(call, input, {input.shape.element_count()});
  Shape shape = x.shape;
  const std::optional<int> position = call.axis(shape, axis.value_or(0));
  const Size length = position ? shape[*position] : Size::unknown();
  Groups groups;
  Size count = length;
  if (x.has_data() && position) {
    groups = group_slices(call, x, {x.shape, *position}, order, equal_nan.value_or(true));
    count = static_cast<std::int64_t>(groups.first.size());
  } else if (less(length, 2) != Truth::Yes) {
    call.wants_data();
    count = Size::unknown();
  }
  if (position) {
    shape[*position] = count;
  } else {
    shape = Shape::unknown();
  }
  const Tensor values = call.result(shape, x.dtype, {&x}, [&](Tensor& out) {
    pick(call, x, {x.shape, *position}, count.number(), out,
         [&](std::int64_t, std::int64_t group) { return groups.first[group]; });
  });
  return {values, integer_result(call, {count}, {&x}, groups.first),
          integer_result(call, axis ? Shape{length} : input.shape, {&x}, groups.inverse),
          integer_result(call, {count}, {&x}, groups.counts)};
}

Tensor bincount(Call& call, const Tensor& x, const std::optional<Tensor>& weights, Size shortest) {
  const Shape shape = call.require_rank(x.shape, 1, "the values to count");
  if (!shape[0].is(0) && (is_float(x.dtype) || is_complex(x.dtype)))
    call.fail(Fault::DtypeMismatch, "only integers can be counted into bins, not {}", x.dtype);
  call.require(is_less(-1, shortest), Fault::InvalidArgument,
               "minlength must not be negative, but is {}", shortest);
  Inputs inputs{&x};
  if (weights) {
    const Shape given = call.require_rank(weights->shape, 1, "the weights");
    call.require_equal(shape[0], given[0], Fault::SizeMismatch,
                       "there are {} values but {} weights", shape[0], given[0]);
    inputs.add(*weights);
  }
  Size bins = shortest;
  Positions values;
  if (x.has_data()) {
    const Tensor plain = packed(call, x, DType::Int64);
    values.assign(plain.data<std::int64_t>(), plain.data<std::int64_t>() + shape[0].number());
    if (!values.empty()) {
      const auto [low, high] = std::minmax_element(values.begin(), values.end());
      if (*low < 0) call.fail(Fault::InvalidArgument, "cannot count the negative value {}", *low);
      bins = max(bins, Size(*high) + 1);
    }
  } else if (!shape[0].is(0)) {
    call.wants_data();
    bins = shortest + Size::unknown();
  }
  const Tensor totals = call.result({bins}, DType::Float64, inputs, [&](Tensor& out) {
    auto* total = out.data<double>();
    std::fill_n(total, out.shape[0].number(), 0.0);
    std::int64_t i = 0;
    for (const std::int64_t value : values) total[value] += weights ? weights->real_at(i++) : 1;
  });
  return cast(call, totals, weights ? call.canonical(DType::Float64) : call.default_int());
}

constexpr Op kSortingOps[] = {
    declare<sort>("sort", "sort(x, axis, descending=False): the elements in order along an axis."),
    declare<argsort>("argsort", "argsort(x, axis, descending=False): the indices that sort."),
    declare<topk>("topk",
                  "topk(x, k, axis, largest): the values and indices of the first k elements in "
                  "sorted order, or of all of them if k is None."),
    declare<searchsorted>("searchsorted",
                          "searchsorted(sorted, values, right): where each value would be "
                          "inserted. Leading axes of `sorted` are a batch."),
    declare<unique>("unique",
                    "unique(x, axis, order, equal_nan=True): the distinct elements (axis None) or "
                    "slices, their first indices, the inverse and the counts. The order is "
                    "'sorted', 'first' (as first seen) or 'consecutive' (only runs are merged)."),
    declare<bincount>("bincount",
                      "bincount(x, weights, minlength): how often each integer occurs, or the "
                      "float64 sum of its weights."),
};
const OpFamily kSortingFamily(kSortingOps);

}  // namespace
}  // namespace tsensor::ops
