#include "runtime/ops/selection.hpp"

#include <algorithm>
#include <span>

#include "runtime/integer_ranges.hpp"
#include "runtime/literal.hpp"
#include "runtime/ops/basic.hpp"
#include "runtime/ops/structure.hpp"

namespace tsensor::ops {
namespace {

using Kind = Datum::Kind;

/// One entry of an index.
struct Item {
  enum class Form : std::uint8_t { Integer, Slice, NewAxis, Ellipsis, Array, Mask, Unknown };

  Form form;
  const Datum* datum;
  Size integer;
  std::shared_ptr<const Tensor> array;

  int axes_used() const {
    if (form == Form::Mask) return array->shape.listed();
    return form == Form::NewAxis || form == Form::Ellipsis ? 0 : 1;
  }
  bool is_advanced() const { return form == Form::Array || form == Form::Mask; }
  bool is_whole_axis() const {
    return form == Form::Slice &&
           std::ranges::all_of(datum->items, [](const Datum& part) { return part.is(Kind::None); });
  }
};
using Form = Item::Form;
using Items = std::vector<Item>;

Size scalar_integer(Call& call, const Tensor& scalar) {
  if (scalar.has_data()) return scalar.integer_at(0);
  call.wants_data();
  return Size::unknown_integer();
}

Item array_item(Call& call, const Datum& datum, const Tensor& array) {
  const Library library = call.dialect().library;
  Item item{Form::Array, &datum, 0, std::make_shared<const Tensor>(array)};
  const bool is_scalar = is_scalar_shape(array.shape);
  if (array.dtype == DType::Bool ||
      (array.dtype == DType::UInt8 && array.library == Library::Torch)) {
    item.form = array.shape.is_open() ? Form::Unknown : Form::Mask;
  } else if (array.dtype == DType::Unknown) {
    // A vector uses one axis whether it is a mask or not.
    if (array.shape.is_open() || array.shape.listed() != 1) item.form = Form::Unknown;
    Tensor indices = unplaced_view(array, Shape::of_rank(1));
    item.array = std::make_shared<const Tensor>(std::move(indices));
  } else if (array.dtype == DType::String && library == Library::NumPy) {
    // These may name the fields of records, or the columns of a table.
    throw CannotTell{};
  } else if (!is_integer(array.dtype)) {
    // Python sequences are converted to indices rather than refused.
    const bool is_converted =
        datum.is_sequence() && (array.shape.element_count().is(0) || library == Library::Torch);
    if (!is_converted)
      call.fail(Fault::InvalidIndex, "an index must hold integers or booleans, not {}",
                array.dtype);
    item.array = std::make_shared<const Tensor>(cast(call, array, DType::Int64));
  } else if (is_scalar) {
    item = {Form::Integer, &datum, scalar_integer(call, array), nullptr};
  }
  return item;
}

bool holds_unknown(const Datum& datum) {
  return datum.is(Kind::Unknown) ||
         (datum.is_sequence() && std::ranges::any_of(datum.items, holds_unknown));
}

Item item_of(Call& call, const Datum& datum) {
  switch (datum.kind) {
    case Kind::Int:
      return {Form::Integer, &datum, datum.integer, nullptr};
    case Kind::Slice:
      return {Form::Slice, &datum, 0, nullptr};
    case Kind::None:
      return {Form::NewAxis, &datum, 0, nullptr};
    case Kind::Ellipsis:
      return {Form::Ellipsis, &datum, 0, nullptr};
    case Kind::Bool:
    case Kind::List:
    case Kind::Tuple:
      if (holds_unknown(datum)) return {Form::Unknown, &datum, 0, nullptr};
      return array_item(call, datum, from_literal(call, datum, std::nullopt));
    case Kind::Tensor:
      return array_item(call, datum, call.tensor(datum));
    case Kind::Float:
    case Kind::UnknownFloat:
    case Kind::Complex:
      call.fail(Fault::InvalidIndex, "an index must be an integer, not a {}", datum.type_name());
    case Kind::Text:
      // NumPy's structured arrays are indexed by the names of their fields.
      if (call.dialect().library == Library::NumPy) throw CannotTell{};
      call.fail(Fault::InvalidIndex, "a string cannot index a tensor");
    default:
      return {Form::Unknown, &datum, 0, nullptr};
  }
}

/// PyTorch reads a short list as a tuple unless it is all numbers.
bool stands_for_tuple(Call& call, const Datum& index) {
  if (index.is(Kind::Tuple)) return true;
  if (!index.is(Kind::List)) return false;
  if (call.dialect().library == Library::Jax)
    call.fail(Fault::InvalidType, "a list cannot index a JAX array; make it an array or a tuple");
  constexpr std::size_t kLongestTuple = 31;
  if (call.dialect().library == Library::TensorFlow) return true;
  return call.dialect().library == Library::Torch && index.items.size() <= kLongestTuple &&
         std::ranges::any_of(index.items, [](const Datum& item) {
           return item.is_sequence() || item.is(Kind::Tensor) || item.is(Kind::Slice) ||
                  item.is(Kind::None) || item.is(Kind::Ellipsis);
         });
}

std::optional<Size> slice_bound(Call& call, const Datum& bound) {
  if (bound.is(Kind::None)) return std::nullopt;
  if (bound.is(Kind::Int) || bound.is(Kind::Bool)) return bound.integer;
  const bool is_tensor = bound.is(Kind::Tensor);
  if (bound.is(Kind::Float) || bound.is(Kind::UnknownFloat) || bound.is(Kind::Text) ||
      (is_tensor && is_float(bound.tensor->dtype)))
    call.fail(Fault::InvalidType, "a slice's bounds must be integers, not {}",
              is_tensor ? std::string(name_of(bound.tensor->dtype)) : bound.type_name());
  if (is_tensor && bound.tensor->shape.element_count().is(1))
    return scalar_integer(call, *bound.tensor);
  // It may be None too, so what is learned of it as an integer need not hold.
  return Size::unknown_integer();
}

struct Stretch {
  Size start;
  Size length;
  Size step;
};

/// The elements from `start` to `stop`, which count from the end if negative. Bounds are clamped
/// only where it matters, so that `x[1:]` and `x[:-1]` get the same formula.
Stretch forward_stretch(Size size, Size start, Size stop) {
  const Truth starts_back = less(start, 0);
  const Truth stops_back = less(stop, 0);
  if (starts_back == Truth::Unknown || stops_back == Truth::Unknown)
    return {Size::unknown(), Size::unknown(), 1};
  const Size first = starts_back == Truth::Yes ? max(size + start, 0) : start;
  if (starts_back == Truth::Yes && stop.identical(size)) return {first, min(-start, size), 1};
  const Size end = stops_back == Truth::Yes ? size + stop : min(stop, size);
  return {first, max(end - first, 0), 1};
}

Stretch stretch_of(Call& call, const Datum& slice, Size size) {
  if (slice.items[2].is(Kind::None))
    if (const std::optional<Size> length = length_of_window(slice.items[0], slice.items[1], size))
      return {.start = Size::unknown(), .length = *length, .step = 1};
  const std::optional<Size> start = slice_bound(call, slice.items[0]);
  const std::optional<Size> stop = slice_bound(call, slice.items[1]);
  const Size step = slice_bound(call, slice.items[2]).value_or(1);
  if (step.is(0)) call.fail(Fault::InvalidArgument, "a slice's step cannot be 0");
  const Truth backwards = less(step, 0);
  if (backwards == Truth::Unknown) return {Size::unknown(), Size::unknown(), step};
  if (backwards == Truth::No) {
    const Stretch all = forward_stretch(size, start.value_or(0), stop.value_or(size));
    return {all.start, step.is(1) ? all.length : floor_div(all.length - 1, step) + 1, step};
  }
  if (call.dialect().library == Library::Torch)
    call.fail(Fault::InvalidArgument, "a slice's step must be positive, not {}; flip reverses",
              step);
  // Position p of the reversed axis is position -1 - p of this one.
  const Stretch all =
      forward_stretch(size, start ? Size(-1) - *start : Size(0), stop ? Size(-1) - *stop : size);
  return {size - 1 - all.start, floor_div(all.length - 1, -step) + 1, step};
}

/// Applies the items of an index in order to the listed axes of a tensor.
class Selector {
 public:
  Selector(Call& call, const Tensor& x, const Shape& listed, Access access)
      : call_(call), x_(x), source_(x, listed), access_(access) {
    layout_.shape.run = listed.run;
  }

  Selection apply(std::span<const Item> items, int axes_used) {
    // PyTorch applies integers first. Elsewhere they join the arrays, if there are any.
    const bool integers_join =
        call_.dialect().library != Library::Torch && std::ranges::any_of(items, &Item::is_advanced);
    bool follows_array = false;
    for (const Item& item : items) {
      const bool is_array = item.is_advanced() || (integers_join && item.form == Form::Integer);
      if (is_array && !follows_array) place_ = ++array_groups_ == 1 ? plain_axes() : 0;
      const int before = layout_.shape.listed();
      take(item, source_.shape.listed() - axes_used);
      const bool adds_axes = layout_.shape.listed() != before;
      if (is_array || adds_axes || integers_join) follows_array = is_array;
    }
    keep_axes(source_.shape.listed() - axis_);
    result_.view = view_of(x_, layout_);
    result_.shape = result_.view.shape;
    if (!pickers_.empty()) pick();
    return result_;
  }

 private:
  /// An array, and the axes of the view that it indexes.
  struct Picker {
    const Item* item;
    int first_axis;
    int source_axis;
    Shape shape;
    std::vector<std::int64_t> offsets;
    bool has_offsets = false;
  };

  int plain_axes() const { return layout_.shape.listed(); }
  int axis_name(int axis) const {
    return source_.shape.is_open() ? axis - source_.shape.listed() : axis;
  }

  void keep_axes(int count) {
    for (int i = 0; i < count; ++i, ++axis_)
      layout_.add(source_.shape[axis_], source_.strides[axis_]);
  }

  void take(const Item& item, int ellipsis_axes) {
    if (item.form == Form::Ellipsis) return keep_axes(ellipsis_axes);
    if (item.form == Form::NewAxis) {
      const bool is_last = axis_ == source_.shape.listed();
      return layout_.add(1, is_last ? Size(1) : source_.shape[axis_] * source_.strides[axis_]);
    }
    if (item.is_advanced()) {
      pickers_.push_back({&item, layout_.shape.listed(), axis_});
      if (item.axes_used() == 0) layout_.add(1, 1);
      return keep_axes(item.axes_used());
    }
    if (item.is_whole_axis()) return keep_axes(1);
    const Size stride = source_.strides[axis_];
    if (item.form == Form::Integer) {
      if (source_.shape[axis_].is(0)) fail_range(item.integer, axis_);
      layout_.offset = layout_.offset + checked(item.integer, axis_, result_.is_dropped) * stride;
    } else {
      const Stretch stretch = stretch_of(call_, *item.datum, source_.shape[axis_]);
      layout_.offset = layout_.offset + stretch.start * stride;
      layout_.add(stretch.length, stretch.length.is(1) ? stride : stretch.step * stride);
    }
    ++axis_;
  }

  [[noreturn]] void fail_range(Size index, int axis) const {
    const Size size = source_.shape[axis];
    throw OpFailure{Fault::IndexOutOfRange,
                    fmt::format("index {} is out of range for axis {} of {}, which has size {}",
                                index, axis_name(axis), source_.shape, size),
                    std::pair(index, size)};
  }

  /// `index` as a position from the start of the axis.
  Size checked(Size index, int axis, bool& is_past_end) {
    const Size size = source_.shape[axis];
    const Size position = index + is_less(index, 0) * size;
    if (call_.dialect().clamps_indices && (!size.is(0) || access_ == Access::Write)) {
      const Size clamped = max(min(position, size - 1), 0);
      is_past_end = is_past_end || equal(clamped, position) == Truth::No || size.is(0);
      return clamped;
    }
    for (const Size is_within : {is_less(index, size), is_less(-size - 1, index)}) {
      if (decide(is_within) == Truth::No) fail_range(index, axis);
      if (decide(is_within) == Truth::Unknown) call_.leave_undecided();
    }
    return position;
  }

  void read_mask(Picker& picker) {
    const Tensor& mask = *picker.item->array;
    for (int i = 0; i < mask.shape.listed(); ++i) {
      if (mask.shape[i].is(0) && call_.dialect().library != Library::Torch) continue;
      const int axis = picker.source_axis + i;
      call_.require_equal(mask.shape[i], source_.shape[axis], Fault::InvalidIndex,
                          "a mask of shape {} does not fit {}: it has {} entries for axis {}, "
                          "which has size {}",
                          mask.shape, source_.shape, mask.shape[i], axis_name(axis),
                          source_.shape[axis]);
    }
    if (!mask.has_data()) {
      call_.wants_data();
      const Size most = mask.shape.element_count();
      picker.shape = {most.is(0) ? Size(0) : most.is(1) ? Size::unknown_flag() : Size::unknown()};
      return;
    }
    const Tensor plain = packed(call_, mask, DType::Bool);
    const bool* flags = plain.data<bool>();
    const std::int64_t count = mask.shape.element_count().number();
    picker.shape = {std::count(flags, flags + count, true)};
    picker.has_offsets = result_.view.has_data();
    if (!picker.has_offsets) return;
    picker.offsets = element_offsets(Layout(result_.view), picker.first_axis,
                                     picker.first_axis + mask.shape.listed());
    std::size_t kept = 0;
    for (std::int64_t i = 0; i < count; kept += flags[i++] ? 1 : 0)
      picker.offsets[kept] = picker.offsets[i];
    picker.offsets.resize(kept);
  }

  void read_indices(Picker& picker, const Shape& picked) {
    const Tensor& indices = *picker.item->array;
    const Size size = source_.shape[picker.source_axis];
    if (picked.element_count().is(0)) {
      picker.has_offsets = true;
      return;
    }
    if (!indices.has_data() || !size.is_number()) {
      if (!call_.dialect().clamps_indices)
        require_range_within(call_, indices, source_.shape, picker.source_axis, true);
      return;
    }
    picker.has_offsets = result_.view.has_data();
    const std::int64_t stride =
        picker.has_offsets ? layout_.strides[picker.first_axis].number() : 0;
    picker.offsets = integers_of(call_, indices);
    for (std::int64_t& index : picker.offsets) {
      bool is_past_end = false;
      if (index < 0 || index >= size.number())
        index = checked(index, picker.source_axis, is_past_end).known().value_or(0);
      index = is_past_end && access_ == Access::Write ? Addresses::kDropped : index * stride;
    }
  }

  Shape picked_shape() {
    Shape picked;
    for (Picker& picker : pickers_) {
      if (picker.item->form == Form::Mask) {
        read_mask(picker);
      } else {
        picker.shape = picker.item->array->shape;
      }
      try {
        picked =
            &picker == &pickers_.front() ? picker.shape : call_.broadcast(picked, picker.shape);
      } catch (OpFailure& failure) {
        failure.message = fmt::format("index arrays of shapes {} and {} do not broadcast together",
                                      picked, picker.shape);
        if (call_.dialect().library != Library::Jax) failure.exception = "IndexError";
        throw;
      }
    }
    return picked;
  }

  void pick() {
    const Shape picked = picked_shape();
    for (Picker& picker : pickers_)
      if (picker.item->form == Form::Array) read_indices(picker, picked);
    Layout rest = layout_;
    for (auto picker = pickers_.rbegin(); picker != pickers_.rend(); ++picker)
      for (int i = std::max(picker->item->axes_used(), 1); i > 0; --i)
        rest.erase(picker->first_axis);

    Shape shape({}, rest.shape.run);
    const std::span<const Size> sizes = rest.shape.sizes;
    if (rest.shape.is_open() && array_groups_ > 1) {
      shape = Shape::unknown();
    } else if (picked.is_open()) {
      shape = place_ == 0 && !rest.shape.is_open() ? picked : tail_after(picked, 0);
    } else {
      shape.sizes.append(sizes.first(place_));
      shape.sizes.append(picked.sizes);
    }
    shape.sizes.append(sizes.subspan(place_));
    result_.shape = shape.resolved();
    result_.is_advanced = true;
    const bool is_wanted = call_.environment().computes_all ||
                           less(Environment::kStaticElements, shape.element_count()) == Truth::No;
    if (is_wanted && result_.view.has_data() && result_.shape.is_concrete() &&
        std::ranges::all_of(pickers_, &Picker::has_offsets))
      locate(rest, picked.resolved());
  }

  void locate(const Layout& rest, const Shape& picked) {
    // The tables can be as large as the result, so they count against the same limit.
    Tensor budget = call_.shaped(picked, DType::Int64, {});
    if (!call_.allocate(budget, {})) return;
    const bool is_alone = pickers_.size() == 1;
    Addresses addresses{element_offsets(rest, 0, place_),
                        is_alone ? std::move(pickers_[0].offsets)
                                 : std::vector<std::int64_t>(picked.element_count().number()),
                        element_offsets(rest, place_, rest.shape.listed())};
    for (const Picker& picker : pickers_) {
      if (is_alone || addresses.picked.empty()) break;
      Tensor offsets = index_vector(picker.offsets, x_.library);
      offsets.shape = picker.shape;
      const std::vector<std::int64_t> spread = integers_of(call_, stretched(offsets, picked));
      for (std::size_t i = 0; i < spread.size(); ++i) {
        std::int64_t& sum = addresses.picked[i];
        const bool is_dropped = sum == Addresses::kDropped || spread[i] == Addresses::kDropped;
        sum = is_dropped ? Addresses::kDropped : sum + spread[i];
      }
    }
    result_.addresses = std::move(addresses);
  }

  Call& call_;
  const Tensor& x_;
  const Layout source_;
  const Access access_;
  /// The next axis of the source.
  int axis_ = 0;
  Layout layout_;
  std::vector<Picker> pickers_;
  /// The arrays' axes stand where the arrays do if those are side by side, and otherwise first.
  int array_groups_ = 0;
  int place_ = 0;
  Selection result_;
};

int axes_used_by(std::span<const Item> items) {
  int used = 0;
  for (const Item& item : items) used += item.axes_used();
  return used;
}

Selection unplaced(const Tensor& x, const Shape& shape) {
  return {.view = unplaced_view(x, shape), .shape = shape};
}

/// Items before the ellipsis meet axes that are not listed, so only those after it can be applied.
Selection select_open(Call& call, const Tensor& x, std::span<const Item> items, Access access) {
  const int used = axes_used_by(items);
  Shape shape = call.require_min_rank(x.shape, used, "the indexed tensor");
  const auto ellipsis = std::ranges::find(items, Form::Ellipsis, &Item::form);
  std::span<const Item> front(items.begin(), ellipsis);
  const std::span<const Item> back(ellipsis, items.end());
  while (!front.empty() && front.back().is_whole_axis()) front = front.first(front.size() - 1);
  if (front.empty()) return Selector(call, x, shape, access).apply(back, axes_used_by(back));

  call.leave_undecided();
  if (std::ranges::any_of(back, &Item::is_advanced)) return unplaced(x, Shape::unknown());
  const Tensor rest = unplaced_view(x, tail_after(shape, axes_used_by(front)));
  return Selector(call, rest, rest.shape, access).apply(back, axes_used_by(back));
}

}  // namespace

Selection select(Call& call, const Tensor& x, const Datum& index, Access access) {
  Items items;
  if (stands_for_tuple(call, index)) {
    items.reserve(index.items.size());
    for (const Datum& datum : index.items) items.push_back(item_of(call, datum));
  } else {
    items.push_back(item_of(call, index));
  }
  if (std::ranges::count(items, Form::Unknown, &Item::form) != 0) {
    call.leave_undecided();
    return unplaced(x, Shape::unknown());
  }
  if (std::ranges::count(items, Form::Ellipsis, &Item::form) > 1) {
    if (call.dialect().library == Library::Torch) throw CannotTell{};
    call.fail(Fault::InvalidIndex, "an index can have only one ellipsis");
  }
  if (x.shape.is_open()) return select_open(call, x, items, access);

  const int used = axes_used_by(items);
  const int rank = x.shape.listed();
  if (used > rank)
    call.fail(Fault::InvalidIndex, "too many indices for {}: it has {} {}, but {} {} indexed",
              x.shape, rank, rank == 1 ? "axis" : "axes", used, used == 1 ? "is" : "are");
  Selection selection = Selector(call, x, x.shape, access).apply(items, used);
  selection.is_element =
      used == rank && std::ranges::count(items, Form::Integer, &Item::form) == std::ssize(items);
  return selection;
}

}  // namespace tsensor::ops
