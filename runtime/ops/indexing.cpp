// Reading and writing the elements that an index names.
#include <algorithm>
#include <cstring>
#include <string>
#include <unordered_map>

#include "runtime/literal.hpp"
#include "runtime/op.hpp"
#include "runtime/ops/basic.hpp"
#include "runtime/ops/selection.hpp"
#include "runtime/ops/structure.hpp"

namespace tsensor::ops {
namespace {

/// One number is moved without a call.
void copy_bytes(std::byte* to, const std::byte* from, std::size_t count) {
  if (count == sizeof(double)) return void(std::memcpy(to, from, sizeof(double)));
  if (count == sizeof(float)) return void(std::memcpy(to, from, sizeof(float)));
  std::memcpy(to, from, count);
}

/// Copies between the addressed elements of `view` and the row-major `plain`.
void transfer(const Tensor& view, const Addresses& addresses, const Tensor& plain, Access access) {
  const auto width = static_cast<std::int64_t>(item_size(view.dtype));
  const auto count = static_cast<std::int64_t>(addresses.after.size());
  std::int64_t run = 0;
  while (run < count && addresses.after[run] == run) ++run;
  if (run < count) run = 1;
  std::byte* const first = view.data();
  std::byte* next = plain.data();
  for (const std::int64_t before : addresses.before) {
    for (const std::int64_t picked : addresses.picked) {
      for (std::int64_t k = 0; k < count; k += run, next += run * width) {
        if (picked == Addresses::kDropped) continue;
        std::byte* const place = first + (before + picked + addresses.after[k]) * width;
        copy_bytes(access == Access::Read ? next : place, access == Access::Read ? place : next,
                   run * width);
      }
    }
  }
}

Tensor gathered(Call& call, const Tensor& view, const Addresses& addresses, const Shape& shape) {
  return call.result(shape, view.dtype, {&view},
                     [&](Tensor& out) { transfer(view, addresses, out, Access::Read); });
}

bool can_write(Call& call, const Tensor& target, const Tensor& value) {
  return call.environment().writes_data && target.has_data() && value.has_data() &&
         (target.dtype == DType::String) == (value.dtype == DType::String);
}

/// Fills a view with `value`, which is known to broadcast to it.
void assign(Call& call, const Tensor& target, const Tensor& value) {
  if (target.shape.element_count().is(0)) return;
  if (!can_write(call, target, value)) return forget_data(target);
  const Tensor source = value.storage == target.storage ? copy_of(call, value) : value;
  if (!source.has_data()) return forget_data(target);
  const bool is_alike = source.shape.listed() == target.shape.listed() &&
                        source.shape.element_count().is(target.shape.element_count().number());
  copy_elements(is_alike ? source : stretched(source, target.shape), target);
}

/// An element that is named n times is combined in each of the first n rounds, so that no round
/// writes twice to one place.
std::vector<std::vector<std::int64_t>> rounds_of(const std::vector<std::int64_t>& picked) {
  std::vector<std::vector<std::int64_t>> rounds;
  std::unordered_map<std::int64_t, std::size_t> times_named;
  for (std::int64_t i = 0; i < std::ssize(picked); ++i) {
    if (picked[i] == Addresses::kDropped) continue;
    const std::size_t round = times_named[picked[i]]++;
    if (round == rounds.size()) rounds.emplace_back();
    rounds[round].push_back(i);
  }
  return rounds;
}

void accumulate(Call& call, const Tensor& view, const Addresses& addresses, const Tensor& values,
                std::string_view combine) {
  const std::int64_t outer = std::ssize(addresses.before);
  const std::int64_t inner = std::ssize(addresses.after);
  Layout rows;
  rows.add(outer, std::ssize(addresses.picked) * inner);
  rows.add(inner, 1);
  Addresses from{element_offsets(rows, 0, 1), {}, element_offsets(rows, 1, 2)};
  Addresses to = addresses;
  for (const std::vector<std::int64_t>& round : rounds_of(addresses.picked)) {
    from.picked.clear();
    to.picked.clear();
    for (const std::int64_t i : round) {
      from.picked.push_back(i * inner);
      to.picked.push_back(addresses.picked[i]);
    }
    const Shape shape = {outer * std::ssize(round) * inner};
    const Tensor combined =
        binary(call, combine, gathered(call, view, to, shape), gathered(call, values, from, shape));
    if (!combined.has_data()) return forget_data(view);
    transfer(view, to, packed(call, combined, view.dtype), Access::Write);
  }
}

/// `value` without the leading axes of size 1 that the target lacks.
Tensor trimmed(Call& call, const Tensor& value, const Shape& target) {
  const int extra = value.shape.listed() - target.listed();
  if (extra <= 0 || target.is_open() || !call.dialect().is_mutable) return value;
  Layout layout(value);
  for (int i = 0; i < extra; ++i) {
    call.require_equal(value.shape[i], 1, Fault::StoreMismatch,
                       "cannot store {} into {}, which has fewer axes", value.shape, target);
    layout.erase(0);
  }
  return view_of(value, layout);
}

void write(Call& call, const Selection& selection, const Tensor& given, std::string_view combine) {
  const Tensor& view = selection.view;
  // JAX does not look at the value when there is nowhere to put it.
  if (view.library == Library::Jax && selection.shape.element_count().is(0)) return;
  const Tensor value = trimmed(call, given, selection.shape);
  require_broadcastable(call, value.shape, selection.shape, Fault::StoreMismatch, "store", "into");
  if (selection.is_dropped || selection.shape.element_count().is(0)) return;
  if (!selection.is_advanced)
    return assign(call, view, combine.empty() ? value : binary(call, combine, view, value));
  if (!selection.addresses || !can_write(call, view, value)) return forget_data(view);
  const Tensor values = copy_of(call, stretched(value, selection.shape));
  if (!values.has_data()) return forget_data(view);
  if (!combine.empty()) return accumulate(call, view, *selection.addresses, values, combine);
  transfer(view, *selection.addresses, packed(call, values, view.dtype), Access::Write);
}

void require_torch_value(Call& call, const Tensor& x, const Selection& selection,
                         const Datum& value) {
  if (value.is_sequence())
    call.fail(Fault::InvalidType, "cannot store a {} into a tensor; make it a tensor first",
              value.type_name());
  if (!value.is(Datum::Kind::Tensor) || !selection.is_advanced) return;
  const Tensor& source = *value.tensor;
  if (source.library == Library::Torch && source.dtype != x.dtype &&
      source.dtype != DType::Unknown && x.dtype != DType::Unknown &&
      equal(source.shape.element_count(), 1) == Truth::No)
    call.fail(Fault::DtypeMismatch, "cannot store {} into {} through an index tensor", source.dtype,
              x.dtype);
}

/// NumPy drops a value's leading axes of size 1 for any index but these two.
void require_numpy_value(Call& call, const Tensor& x, const Datum& index,
                         const Selection& selection, const Shape& value, bool is_array) {
  if (selection.is_element && value.listed() > 0 && x.dtype != DType::Bool) {
    if (!is_array || equal(value.element_count(), 1) == Truth::No)
      call.fail(Fault::StoreMismatch, "cannot store {} into one element of {}", value, x.shape);
    // The first releases of NumPy 2 take an array of one element for a number.
    call.leave_undecided();
  }
  const bool is_whole_mask = index.is(Datum::Kind::Tensor) && index.tensor->dtype == DType::Bool &&
                             equal(index.tensor->shape.rank(), x.shape.rank()) == Truth::Yes;
  if (is_whole_mask && value.listed() > 1)
    call.fail(Fault::StoreMismatch,
              "cannot store {} through a mask of all of {}, which takes a number or a vector",
              value, x.shape);
}

/// Whether a result of dtype `from` may be written into `to` without being asked to convert.
bool casts_quietly(const Dialect& dialect, DType from, DType to) {
  if (from == DType::Unknown || to == DType::Unknown) return true;
  if (dialect.promotion == Dialect::Promotion::Torch && is_integer(from) && is_integer(to))
    return true;
  return kind_of(from) <= kind_of(to);
}

void store_op(Call& call, const Tensor& x, const Datum& index, const Datum& value,
              const Datum& combine) {
  try {
    std::optional<std::string> name;
    read(call, combine, name);
    combine_into(call, x, index, call.tensor(value), name.value_or(""));
  } catch (const CannotTell&) {
    forget_data(x);
    throw;
  }
}

void forget_values(Call& /*call*/, const Tensor& x) { forget_data(x); }

constexpr Op kIndexingOps[] = {
    declare<index_along>("index_along",
                         "index_along(x, axis, item): x indexed by an integer, a slice or an array "
                         "at one axis."),
    declare<store_op>("store",
                      "store(x, index, value, combine=None): x[index] = value, even for an "
                      "immutable x. A binary op combines each named element with its value."),
    declare<write_back>("write_back",
                        "write_back(target, result): fills target, as an in-place op does."),
    declare<forget_values>("forget_values",
                           "forget_values(x): gives up the values of x and of all its views."),
};
const OpFamily kIndexingFamily(kIndexingOps);

}  // namespace

Tensor index(Call& call, const Tensor& x, const Datum& index) {
  Selection selection = select(call, x, index, Access::Read);
  // NumPy gives a scalar, which later stores to the array leave alone.
  if (selection.is_element && x.library == Library::NumPy) return copy_of(call, selection.view);
  if (!selection.is_advanced) return std::move(selection.view);
  Tensor result = selection.addresses
                      ? gathered(call, selection.view, *selection.addresses, selection.shape)
                      : call.shaped(selection.shape, x.dtype, {&x});
  result.exact_strides = x.exact_strides && x.strides.empty() && x.library == Library::Torch;
  return result;
}

Tensor index_along(Call& call, const Tensor& x, std::int64_t axis, const Datum& item) {
  Shape shape = call.require_min_rank(x.shape, 1, "the indexed tensor");
  call.axis(shape, axis);
  if (axis >= kMaxRank) throw CannotTell{};
  std::vector<Datum> items(axis < 0 ? -axis : axis + 1, Datum::slice({}, {}, {}));
  (axis < 0 ? items.front() : items.back()) = item;
  if (axis < 0) items.insert(items.begin(), Datum::of_kind(Datum::Kind::Ellipsis));
  return index(call, x, Datum::tuple(std::move(items)));
}

void combine_into(Call& call, const Tensor& x, const Datum& index, const Tensor& value,
                  std::string_view combine) {
  write(call, select(call, x, index, Access::Write), value, combine);
}

void store(Call& call, const Tensor& x, const Datum& index, const Datum& value) {
  if (!call.dialect().is_mutable)
    call.fail(Fault::InvalidType, "cannot store into this {} tensor, which is immutable{}", x.shape,
              x.library == Library::Jax ? "; x.at[i].set(v) gives an updated copy" : "");
  try {
    const Selection selection = select(call, x, index, Access::Write);
    if (call.dialect().library == Library::Torch) require_torch_value(call, x, selection, value);
    // An array whose dtype is not known may hold objects, and so take anything as one element.
    if (x.dtype == DType::Unknown && x.library == Library::NumPy && selection.is_element) return;
    const Tensor stored =
        value.is(Datum::Kind::Tensor) ? call.tensor(value) : from_literal(call, value, x.dtype);
    if (x.library == Library::NumPy)
      require_numpy_value(call, x, index, selection, stored.shape, value.is(Datum::Kind::Tensor));
    write(call, selection, stored, {});
  } catch (const CannotTell&) {
    forget_data(x);
    throw;
  }
}

void write_back(Call& call, const Tensor& target, const Tensor& result) {
  require_broadcastable(call, result.shape, target.shape, Fault::StoreMismatch,
                        "write a result of shape", "in place into");
  if (!casts_quietly(call.dialect(), result.dtype, target.dtype))
    call.fail(Fault::DtypeMismatch, "cannot write a {} result in place into {}", result.dtype,
              target.dtype);
  assign(call, target, result);
}

}  // namespace tsensor::ops
