// Reductions, running totals and softmax.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <string>

#include "runtime/kernels/around_axis.hpp"
#include "runtime/kernels/elements.hpp"
#include "runtime/kernels/parallel.hpp"
#include "runtime/literal.hpp"
#include "runtime/op.hpp"
#include "runtime/ops/arithmetic.hpp"
#include "runtime/ops/basic.hpp"
#include "runtime/ops/functions.hpp"
#include "runtime/promotion.hpp"

namespace tsensor::ops {
namespace {

using kernels::AroundAxis;
using kernels::grain_for;
using kernels::Map;
using kernels::parallel_for;
using kernels::with_axis_last;

/// A binary function whose elements may be combined in any order.
struct Fold {
  std::string_view name;
  std::string_view function;
  /// The result for no elements.
  std::optional<double> identity;
};

constexpr Fold kFolds[] = {
    {"sum", "add", 0},
    {"prod", "multiply", 1},
    {"max", "maximum", std::nullopt},
    {"min", "minimum", std::nullopt},
    {"any", "logical_or", 0},
    {"all", "logical_and", 1},
    {"logsumexp", "logaddexp", -HUGE_VAL},
    {"", "logical_xor", 0},
    {"", "bitwise_or", 0},
    {"", "bitwise_xor", 0},
    {"", "bitwise_and", -1},
    {"", "gcd", 0},
    {"", "hypot", 0},
};

const Fold* find_fold(std::string_view name) {
  for (const Fold& fold : kFolds)
    if (fold.name == name || fold.function == name) return &fold;
  return nullptr;
}

/// Sums and products of small integers are widened.
DType total_dtype(const Call& call, DType dtype) {
  const Dialect::Promotion rules = call.dialect().promotion;
  if (rules == Dialect::Promotion::ExactMatch || (dtype != DType::Bool && !is_integer(dtype)))
    return dtype;
  const bool stays_unsigned =
      kind_of(dtype) == DTypeKind::Unsigned && rules != Dialect::Promotion::Torch;
  return call.canonical(stays_unsigned ? DType::UInt64 : DType::Int64);
}

DType fold_dtype(Call& call, const Function& function, const Tensor& x) {
  if (x.dtype == DType::String) throw CannotTell{};
  if (function.name.starts_with("logical_")) return DType::Bool;
  const DType dtype = call.promote({&x});
  if (function.name == "add" || function.name == "multiply") return total_dtype(call, dtype);
  if (function.name == "logaddexp") return inexact_dtype(call, dtype);
  return operand_dtype(call, function, dtype);
}

/// What reducing some axes does to a shape.
struct Reduction {
  Shape out;
  /// The reduced axes that are listed, ascending.
  Integers positions;
  bool reduces_empty_axis = false;
};

Reduction plan(Call& call, Shape shape, const std::optional<Integers>& axes, bool keep_axes) {
  Reduction reduction;
  // Listed axes before this one may or may not be among those counted from the front.
  std::int64_t certain_from = 0;
  if (!axes) {
    for (int axis = 0; axis < shape.listed(); ++axis) reduction.positions.push_back(axis);
  } else if (shape.is_open() || shape.listed() > 0 || axes->size() != 1 ||
             call.dialect().library != Library::NumPy || ((*axes)[0] != 0 && (*axes)[0] != -1)) {
    for (const std::int64_t axis : *axes) call.axis(shape, axis);
    for (const std::int64_t axis : *axes) {
      const std::optional<int> position = call.axis(shape, axis);
      if (position) reduction.positions.push_back(*position);
      if (!position) certain_from = std::max(certain_from, axis + 1);
    }
  }
  Integers& positions = reduction.positions;
  std::sort(positions.begin(), positions.end());
  if (const auto* twice = std::adjacent_find(positions.begin(), positions.end());
      twice != positions.end())
    call.fail(Fault::InvalidArgument, "axis {} of {} is named twice", *twice, shape);
  if (shape.listed() == 0) positions.clear();
  const bool run_changes = shape.is_open() && (!axes || certain_from > 0);
  reduction.out.run = !run_changes ? shape.run : !axes && !keep_axes ? Size(0) : Size::unknown();
  for (int axis = 0; axis < shape.listed(); ++axis) {
    const bool is_reduced = std::binary_search(positions.begin(), positions.end(), axis);
    if (is_reduced && shape[axis].is(0)) reduction.reduces_empty_axis = true;
    if (axis >= certain_from && (keep_axes || !is_reduced))
      reduction.out.sizes.push_back(is_reduced ? Size(1) : shape[axis]);
  }
  return reduction;
}

/// Where `axis` lay before a transposition moved it, if moving it back makes `x` row-major.
std::optional<std::pair<Tensor, int>> untransposed(const Tensor& x, int axis) {
  Tensor view = x;
  view.shape.sizes.erase_at(axis);
  view.strides.erase_at(axis);
  int place = 0;
  while (place < view.shape.listed() && view.strides[place].number() > x.strides[axis].number())
    ++place;
  view.shape.sizes.insert_at(place, x.shape[axis]);
  view.strides.insert_at(place, x.strides[axis]);
  if (view.is_contiguous() != Truth::Yes) return std::nullopt;
  return std::pair(view, place);
}

/// A row-major copy or view of `x` in which the reduced axes are adjacent.
std::pair<Tensor, AroundAxis> gather_axes(Call& call, const Tensor& x, const Integers& positions,
                                          DType dtype) {
  const auto count = static_cast<int>(positions.size());
  if (count == 1 && !x.strides.empty())
    if (const auto found = untransposed(x, static_cast<int>(positions[0])))
      return {packed(call, found->first, dtype), AroundAxis(found->first.shape, found->second)};
  if (count == 0 || positions.back() - positions[0] + 1 == count)
    return {packed(call, x, dtype), AroundAxis(x.shape, count == 0 ? 0 : positions[0], count)};
  Integers order;
  for (int axis = 0; axis < x.shape.listed(); ++axis)
    if (!std::binary_search(positions.begin(), positions.end(), axis)) order.push_back(axis);
  order.append(positions);
  const Tensor moved = packed(call, permute(call, x, order), dtype);
  return {moved, AroundAxis(moved.shape, x.shape.listed() - count, count)};
}

/// Where a kernel that computes in `dtype` can write the values of `out`.
Tensor workspace_for(Call& call, const Tensor& out, DType dtype) {
  if (out.dtype == dtype) return out;
  Tensor wide{.shape = out.shape, .dtype = dtype};
  give_storage(call, wide);
  return wide;
}

void deliver(const Tensor& workspace, const Tensor& out) {
  if (workspace.storage != out.storage) copy_elements(workspace, out);
}

template <typename T>
void fold_vector(Map function, const std::byte* line, std::int64_t length, std::byte* out) {
  constexpr std::int64_t kMostParts = 16;
  const auto* values = reinterpret_cast<const T*>(line);
  const auto fold = kernels::loops<T>().fold;
  // The parts do not depend on the number of threads, so neither does the rounding.
  const std::int64_t parts = std::clamp<std::int64_t>(length / grain_for(0), 1, kMostParts);
  T totals[kMostParts];
  parallel_for(parts, 1, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t part = begin; part < end; ++part) {
      const std::int64_t first = length * part / parts;
      totals[part] = fold(function, values + first, length * (part + 1) / parts - first);
    }
  });
  *reinterpret_cast<T*>(out) = parts == 1 ? totals[0] : fold(function, totals, parts);
}

/// Presents contiguous elements, a band at a time, in the dtype that a function works in.
class Band {
 public:
  static constexpr std::int64_t kLength = 1024;

  explicit Band(const BoundFunction& function) : dtype_(function.working_dtype()) {}

  const std::byte* read(const kernels::Line& line, std::int64_t count) {
    return line.dtype == dtype_ ? line.data : copy(line, count);
  }
  std::byte* copy(const kernels::Line& line, std::int64_t count) {
    kernels::convert(line, {buffer_, dtype_}, count);
    return buffer_;
  }

 private:
  DType dtype_;
  alignas(64) std::byte buffer_[kLength * sizeof(std::complex<double>)];
};

void fold_line(const BoundFunction& function, bool in_any_order, const kernels::Line& line,
               std::int64_t length, std::byte* out) {
  const Map vector = function.vector();
  const DType dtype = function.working_dtype();
  if (is_float(dtype) && (vector == Map::Add || vector == Map::Maximum || vector == Map::Minimum))
    return (dtype == DType::Float32 ? fold_vector<float> : fold_vector<double>)(vector, line.data,
                                                                                length, out);
  const std::size_t width = item_size(dtype);
  const bool is_packed = line.dtype == dtype || (line.dtype == DType::Bool && width == 1);
  // Booleans are 0 or 1, so any of them is their maximum.
  const bool are_flags = line.dtype == DType::Bool;
  const Map extreme = are_flags && vector == Map::LogicalOr    ? Map::Maximum
                      : are_flags && vector == Map::LogicalAnd ? Map::Minimum
                                                               : vector;
  if (is_packed && (extreme == Map::Maximum || extreme == Map::Minimum))
    return kernels::active_build().fold_integers(extreme, width, line.data, length, out);
  // Short lines of floats are rounded in the libraries' order.
  constexpr std::int64_t kLongestInOrder = 128;
  const bool uses_lanes = in_any_order && (is_integer(dtype) || length > kLongestInOrder);
  std::int64_t count = uses_lanes ? std::min(length, Band::kLength) : 1;
  Band totals(function);
  Band next(function);
  std::byte* lanes = totals.copy(line, count);
  for (std::int64_t i = count; i < length; i += count) {
    const std::int64_t taken = std::min(count, length - i);
    function(lanes, next.read(line.from(i), taken), lanes, taken);
  }
  for (; count > 1; count -= count / 2)
    function(lanes, lanes + (count - count / 2) * width, lanes, count / 2);
  std::memcpy(out, lanes, width);
}

/// Combines the rows of each `length` x `inner` block: into one row, or into a row for each prefix.
void fold_rows(const BoundFunction& function, const Tensor& x, const AroundAxis& axes,
               const Tensor& out, bool keeps_prefixes) {
  constexpr std::int64_t kBand = Band::kLength;
  const std::size_t width = item_size(out.dtype);
  const std::int64_t bands = (axes.inner + kBand - 1) / kBand;
  const std::size_t row_bytes = axes.inner * width;
  const auto fold_bands = [&](std::int64_t begin, std::int64_t end) {
    Band staged(function);
    for (std::int64_t band = begin; band < end; ++band) {
      const std::int64_t block = band / bands;
      const std::int64_t column = band % bands * kBand;
      const std::int64_t count = std::min(kBand, axes.inner - column);
      const kernels::Line row =
          kernels::Line{x.data(), x.dtype}.from(block * axes.length * axes.inner + column);
      std::byte* total =
          out.data() + block * (keeps_prefixes ? axes.length : 1) * row_bytes + column * width;
      kernels::convert(row, {total, out.dtype}, count);
      for (std::int64_t i = 1; i < axes.length; ++i) {
        std::byte* next = keeps_prefixes ? total + row_bytes : total;
        function(total, staged.read(row.from(i * axes.inner), count), next, count);
        total = next;
      }
    }
  };
  parallel_for(axes.outer * bands, grain_for(axes.length * std::min(kBand, axes.inner)),
               fold_bands);
}

void require_elements(const Call& call, std::string_view name, const Tensor& x,
                      const Reduction& reduction) {
  if (reduction.reduces_empty_axis)
    call.fail(Fault::InvalidSize, "cannot take the {} over an empty axis of {}", name, x.shape);
}

Tensor fold_axes(Call& call, std::string_view name, const Tensor& x, const Reduction& reduction,
                 std::optional<DType> given = std::nullopt) {
  const Fold* fold = find_fold(name);
  const Function& function = binary_function(fold != nullptr ? fold->function : name);
  const DType dtype = given ? *given : fold_dtype(call, function, x);
  std::optional<double> identity = fold != nullptr ? fold->identity : std::nullopt;
  if (!identity && call.dialect().library != Library::TensorFlow)
    require_elements(call, name, x, reduction);
  Tensor out = call.shaped(reduction.out, dtype, {&x});
  if (!x.has_data() || (reduction.reduces_empty_axis && !identity)) return out;
  // A sum of booleans would wrap in a byte.
  const BoundFunction bound(function, dtype, dtype != DType::Bool || function.name != "add");
  if (bound.working_dtype() == DType::Unknown || !call.allocate(out, {&x})) return out;
  if (identity && reduction.reduces_empty_axis) {
    kernels::convert({reinterpret_cast<std::byte*>(&*identity), DType::Float64, 0},
                     {out.data(), dtype}, out.shape.element_count().number());
    return out;
  }
  const DType working = bound.working_dtype();
  const Tensor source = dtype == DType::Bool ? packed(call, x, dtype) : x;
  // Integers are widened on the way, with no copy of the whole.
  const auto gathered =
      gather_axes(call, source, reduction.positions, is_integer(working) ? source.dtype : working);
  const Tensor& values = gathered.first;
  const AroundAxis& axes = gathered.second;
  const Tensor totals = workspace_for(call, out, working);
  if (axes.inner == 1) {
    const kernels::Line all{values.data(), values.dtype};
    parallel_for(axes.outer, grain_for(axes.length), [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t line = begin; line < end; ++line)
        fold_line(bound, fold != nullptr, all.from(line * axes.length), axes.length,
                  totals.data() + line * item_size(working));
    });
  } else {
    fold_rows(bound, values, axes, totals, false);
  }
  deliver(totals, out);
  return out;
}

Tensor mean(Call& call, const Tensor& x, const Reduction& reduction) {
  if (x.dtype == DType::String) throw CannotTell{};
  DType dtype = call.promote({&x});
  if (call.dialect().library == Library::Torch && (dtype == DType::Bool || is_integer(dtype)))
    call.fail(Fault::DtypeMismatch, "mean is not defined for {}", dtype);
  if (call.dialect().promotion != Dialect::Promotion::ExactMatch)
    dtype = operand_dtype(call, binary_function("divide"), dtype);
  if (!x.has_data() || dtype == DType::Unknown) return call.shaped(reduction.out, dtype, {&x});
  double count = 1;
  for (const std::int64_t axis : reduction.positions) count *= x.shape[axis].number();
  const Tensor total = fold_axes(call, "sum", x, reduction, kernels::compute_dtype(dtype));
  Call exact(dialect_of(Library::NumPy), call.environment());
  Tensor out = cast(call, binary(exact, "divide", total, python_scalar(call, count)), dtype);
  out.library = total.library;
  out.device = total.device;
  return out;
}

template <typename T>
void find_extremes(const Tensor& x, const AroundAxis& axes, bool largest, std::int64_t* out) {
  constexpr std::int64_t kLeastVectorSearch = 128;
  const BoundFunction better(binary_function(largest ? "maximum" : "minimum"), x.dtype, true);
  const auto search = [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      T* line = x.data<T>() + i / axes.inner * axes.length * axes.inner + i % axes.inner;
      if (axes.inner == 1 && axes.length >= kLeastVectorSearch) {
        T extreme{};
        fold_line(better, true, kernels::line_at(line, x.dtype), axes.length,
                  reinterpret_cast<std::byte*>(&extreme));
        if constexpr (std::is_floating_point_v<T>) {
          out[i] = kernels::loops<T>().find(line, axes.length, extreme);
        } else {
          out[i] = std::find(line, line + axes.length, extreme) - line;
        }
        continue;
      }
      T best = line[0];
      out[i] = 0;
      // The first NaN wins.
      for (std::int64_t k = 1; k < axes.length && !std::isnan(best); ++k) {
        const T value = line[k * axes.inner];
        if (largest ? value <= best : value >= best) continue;
        best = value;
        out[i] = k;
      }
    }
  };
  parallel_for(axes.outer * axes.inner, grain_for(axes.length), search);
}

Tensor position_of_extreme(Call& call, std::string_view name, const Tensor& x,
                           const Reduction& reduction) {
  require_elements(call, name, x, reduction);
  Tensor out = call.shaped(reduction.out, call.canonical(DType::Int64), {&x});
  if (kind_of(x.dtype) >= DTypeKind::Complex || !call.allocate(out, {&x})) return out;
  const auto [values, axes] =
      gather_axes(call, x, reduction.positions,
                  x.dtype == DType::Int32 ? x.dtype : kernels::compute_dtype(x.dtype));
  const Tensor positions = workspace_for(call, out, DType::Int64);
  const auto find = values.dtype == DType::Float32   ? find_extremes<float>
                    : values.dtype == DType::Float64 ? find_extremes<double>
                    : values.dtype == DType::Int32   ? find_extremes<std::int32_t>
                    : values.dtype == DType::Int64   ? find_extremes<std::int64_t>
                                                     : find_extremes<std::uint64_t>;
  find(values, axes, name == "argmax", positions.data<std::int64_t>());
  deliver(positions, out);
  return out;
}

Tensor apply_reduction(Call& call, std::string_view name, const Tensor& x,
                       const Reduction& reduction) {
  if (name.starts_with("argm")) return position_of_extreme(call, name, x, reduction);
  return name == "mean" ? mean(call, x, reduction) : fold_axes(call, name, x, reduction);
}

bool is_unknown(const Datum& axis) {
  if (axis.is_sequence()) return std::any_of(axis.items.begin(), axis.items.end(), is_unknown);
  return axis.is(Datum::Kind::Unknown) || (axis.is(Datum::Kind::Int) && !axis.integer.known());
}

Tensor reduce_op(Call& call, const std::string& name, const Tensor& x, const Datum& axes,
                 bool keep_axes) {
  if (!is_unknown(axes)) {
    std::optional<Integers> numbers;
    read(call, axes, numbers);
    return reduce(call, name, x, numbers, keep_axes);
  }
  call.leave_undecided();
  const int removed = keep_axes ? 0 : axes.is_sequence() ? static_cast<int>(axes.items.size()) : 1;
  const bool knows_rank = !x.shape.is_open() && (keep_axes || !axes.is(Datum::Kind::Unknown));
  const Shape shape = knows_rank ? Shape::of_rank(x.shape.listed() - removed) : Shape::unknown();
  return apply_reduction(call, name, call.shaped(x.shape, x.dtype, {&x}), {shape});
}

/// The position of `axis` for an op that keeps the shape, which may yet be a scalar's.
int kept_axis(Call& call, Shape& shape, std::int64_t axis) {
  const bool may_be_scalar = call.dialect().scalars_have_an_axis && shape.listed() == 0;
  return may_be_scalar && (axis == 0 || axis == -1) ? 0 : call.axis(shape, axis).value_or(0);
}

/// The running sums of contiguous lines, where `fold_rows` would make a call for each element.
template <typename T>
void add_up_lines(const Tensor& x, const AroundAxis& axes, const Tensor& out) {
  parallel_for(axes.outer, grain_for(axes.length), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t first = begin * axes.length; first < end * axes.length; first += axes.length)
      std::partial_sum(x.data<T>() + first, x.data<T>() + first + axes.length,
                       out.data<T>() + first);
  });
}

Tensor cumulative(Call& call, const std::string& name, const Tensor& x, std::int64_t axis) {
  const Fold* fold = find_fold(name);
  const Function& function = binary_function(fold != nullptr ? fold->function : name);
  Shape shape = x.shape;
  const int position = kept_axis(call, shape, axis);
  DType dtype = fold_dtype(call, function, x);
  // JAX widens the running totals of booleans alone.
  if (call.dialect().library == Library::Jax && is_integer(dtype) && is_integer(x.dtype))
    dtype = call.canonical(x.dtype);
  Tensor out = call.shaped(shape, dtype, {&x});
  const BoundFunction bound(function, dtype);
  if (bound.working_dtype() == DType::Unknown || !call.allocate(out, {&x})) return out;
  if (shape.element_count().is(0)) return out;
  const Tensor totals = workspace_for(call, out, bound.working_dtype());
  const Tensor values =
      packed(call, dtype == DType::Bool ? packed(call, x, dtype) : x, totals.dtype);
  const AroundAxis axes(shape, position);
  if (function.name == "add" && axes.inner == 1 && !is_complex(dtype)) {
    (totals.dtype == DType::Float32   ? add_up_lines<float>
     : totals.dtype == DType::Float64 ? add_up_lines<double>
                                      : add_up_lines<std::uint64_t>)(values, axes, totals);
  } else {
    fold_rows(bound, values, axes, totals, true);
  }
  deliver(totals, out);
  return out;
}

template <typename T>
void softmax_rows(const Tensor& x, const Tensor& out, bool logarithm) {
  const std::int64_t length = AroundAxis(x.shape, x.shape.listed() - 1).length;
  const std::int64_t rows = x.shape.element_count().number() / length;
  parallel_for(rows, grain_for(4 * length), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row)
      kernels::loops<T>().softmax(x.data<T>() + row * length, out.data<T>() + row * length, length,
                                  logarithm);
  });
}

constexpr Op kReductionsOps[] = {
    declare<reduce_op>(
        "reduce",
        "reduce(name, x, axes=None, keepdims=False): sum, prod, mean, max, min, any, "
        "all, argmax, argmin, logsumexp, or a fold with a binary function."),
    declare<cumulative>(
        "cumulative",
        "cumulative(name, x, axis): the running sum, prod, max or min, or the running "
        "fold with a binary function."),
    declare<softmax>("softmax", "softmax(x, axis, log=False): exponentials that sum to 1."),
};
const OpFamily kReductionsFamily(kReductionsOps);

}  // namespace

Tensor reduce(Call& call, std::string_view name, const Tensor& x,
              const std::optional<Integers>& axes, bool keep_axes) {
  return apply_reduction(call, name, x, plan(call, x.shape, axes, keep_axes));
}

Tensor softmax(Call& call, const Tensor& x, std::int64_t axis, bool logarithm) {
  Shape shape = x.shape;
  const int position = kept_axis(call, shape, axis);
  const Library library = call.dialect().library;
  if ((library == Library::Torch || library == Library::TensorFlow) && x.dtype != DType::Unknown &&
      !is_float(x.dtype) && !shape.element_count().is(0))
    call.fail(Fault::DtypeMismatch, "softmax is not defined for {}", x.dtype);
  Tensor out = call.shaped(shape, inexact_dtype(call, call.promote({&x})), {&x});
  if (!is_float(out.dtype) || !call.allocate(out, {&x}) || shape.element_count().is(0)) return out;
  const Tensor values =
      packed(call, with_axis_last(x, position), kernels::compute_dtype(out.dtype));
  const Tensor target = with_axis_last(out, position);
  Tensor rows = out;
  if (values.dtype != out.dtype || !target.strides.empty()) {
    rows = {.shape = values.shape, .dtype = values.dtype};
    give_storage(call, rows);
  }
  (rows.dtype == DType::Float32 ? softmax_rows<float> : softmax_rows<double>)(values, rows,
                                                                              logarithm);
  deliver(rows, target);
  return out;
}

}  // namespace tsensor::ops
