#include "runtime/ops/windows.hpp"

#include "runtime/literal.hpp"
#include "runtime/op.hpp"

namespace tsensor::ops {
namespace {

void read_padding(Call& call, const Datum& padding, const Shape& input, Windows& windows) {
  const int rank = static_cast<int>(windows.size());
  if (padding.is(Datum::Kind::Text)) {
    if (padding.text == "valid") return;
    call.require(padding.text == "same", Fault::InvalidArgument,
                 "the padding must be 'valid', 'same' or integers, not '{}'", padding.text);
    for (int i = 0; i < rank; ++i) {
      Window& window = windows[i];
      const Size length = input[i - rank];
      const Size covered = (ceil_div(length, window.stride) - 1) * window.stride + window.extent();
      const Size total = window.stride.is(1) ? window.extent() - 1 : max(covered - length, 0);
      window.before = floor_div(total, 2);
      window.after = total - window.before;
    }
    return;
  }
  if (padding.items.size() == windows.size() && padding.items.front().is_sequence()) {
    for (int i = 0; i < rank; ++i) {
      const Sizes pair = per_axis(call, padding.items[i], 2, "padding of an axis");
      windows[i].before = pair[0];
      windows[i].after = pair[1];
    }
    return;
  }
  const Sizes amounts = per_axis(call, padding, rank, "padding");
  for (int i = 0; i < rank; ++i) {
    call.require(is_less(-1, amounts[i]), Fault::InvalidArgument,
                 "the padding cannot be negative, as {} is", amounts[i]);
    windows[i].before = windows[i].after = amounts[i];
  }
}

Sizes positive_per_axis(Call& call, const Datum& datum, int rank, std::string_view what) {
  const Sizes sizes = per_axis(call, datum, rank, what);
  for (const Size size : sizes)
    call.require(is_less(0, size), Fault::InvalidArgument, "the {} must be positive, not {}", what,
                 size);
  return sizes;
}

}  // namespace

Sizes per_axis(Call& call, const Datum& datum, int rank, std::string_view what) {
  // An unknown argument may be a tuple, so its axes have nothing in common.
  if (datum.is(Datum::Kind::Unknown)) return Shape::of_rank(rank).sizes;
  Shape given;
  read(call, datum, given);
  if (given.is_open()) return Shape::of_rank(rank).sizes;
  if (given.listed() == 1) return Sizes(rank, given[0]);
  call.require(given.listed() == rank, Fault::InvalidArgument,
               "the {} needs one value for each of {} axes, but is {}", what, rank, given);
  return given.sizes;
}

Windows read_windows(Call& call, const Shape& input, const Sizes& sizes, const Datum& stride,
                     const Datum& padding, const Datum& dilation) {
  const int rank = static_cast<int>(sizes.size());
  const Sizes strides = positive_per_axis(call, stride, rank, "stride");
  const Sizes dilations = positive_per_axis(call, dilation, rank, "dilation");
  Windows windows;
  for (int i = 0; i < rank; ++i) {
    call.require(is_less(0, sizes[i]), Fault::InvalidSize,
                 "the kernel size must be positive, not {}", sizes[i]);
    windows.push_back({sizes[i], strides[i], dilations[i]});
  }
  read_padding(call, padding, input, windows);
  return windows;
}

Shape require_images(Call& call, const Shape& shape, int rank, std::string_view operation,
                     bool may_lack_channels) {
  if (rank < 1 || rank > 3) throw CannotTell{};
  static constexpr std::string_view kAxes[] = {"length", "height, width", "depth, height, width"};
  const int listed = shape.listed();
  call.require(listed <= rank + 2 && (shape.is_open() || listed > rank), Fault::RankMismatch,
               "a {}-d {} takes (batch, channels, {}), with or without the batch, but the input is "
               "{}",
               rank, operation, kAxes[rank - 1], shape);
  Shape images =
      listed == rank + 2
          ? call.require_rank(shape, listed, "the input")
          : with_guessed_batch(call, call.require_min_rank(shape, rank + 1, "the input"), rank + 1);
  for (int axis = may_lack_channels ? -rank : -rank - 1; axis < 0; ++axis)
    call.require(!images[axis].is(0), Fault::InvalidSize,
                 "only the batch of a {} may be empty, but the input is {}", operation, images);
  return images;
}

Shape slide(Call& call, const Shape& input, const Windows& windows, bool rounds_up) {
  const int rank = static_cast<int>(windows.size());
  Shape out = input;
  for (int i = 0; i < rank; ++i) {
    const Window& window = windows[i];
    const Size length = input[i - rank];
    const Size padded = length + window.before + window.after;
    const Size slack = padded - window.extent() + (rounds_up ? window.stride - 1 : 0);
    call.require(is_less(-1, slack), Fault::InvalidSize,
                 "a kernel that spans {} does not fit in axis {} of {}, which is {} long with its "
                 "padding",
                 window.extent(), input.is_open() ? i - rank : input.listed() - rank + i, input,
                 padded);
    Size last = floor_div(slack, window.stride);
    if (rounds_up && less_equal(window.stride + window.after, window.extent()) != Truth::Yes)
      last = min(last, floor_div(length + window.before - 1, window.stride));
    const Size count = last + 1;
    out[i - rank] = count.identical(length) ? length : count.with_origin(0);
  }
  return out;
}

algorithms::Sliding sliding_of(const Shape& input, const Windows& windows, const Shape& positions) {
  const auto number = [](Size size) { return size.known().value_or(0); };
  const int rank = static_cast<int>(windows.size());
  algorithms::Sliding sliding;
  for (int i = 0; i < rank; ++i) {
    const Window& window = windows[i];
    sliding.axes[3 - rank + i] = {number(input[i - rank]),    number(window.size),
                                  number(window.stride),      number(window.dilation),
                                  number(window.before),      number(window.after),
                                  number(positions[i - rank])};
  }
  return sliding;
}

bool are_known(const Windows& windows) {
  for (const Window& window : windows)
    for (const Size size :
         {window.size, window.stride, window.dilation, window.before, window.after})
      if (!size.known()) return false;
  return true;
}

std::int64_t count_between(const Shape& shape, int first, int last) {
  std::int64_t count = 1;
  for (int axis = first; axis < last; ++axis) count *= shape[axis].number();
  return count;
}

void require_same_device(Call& call, const Tensor& x, const Tensor& parameter,
                         std::string_view what) {
  const bool is_on_gpu = x.device == Device::Cuda;
  if ((is_on_gpu || x.device == Device::Cpu) &&
      parameter.device == (is_on_gpu ? Device::Cpu : Device::Cuda))
    call.fail(Fault::DeviceMismatch, "the input is on {} but the layer's {} is on {}",
              is_on_gpu ? "cuda" : "cpu", what, is_on_gpu ? "cpu" : "cuda");
}

void doubt_layout(Tensor& out, const Inputs& inputs) {
  for (const Tensor* input : inputs)
    if (!input->exact_strides || !input->strides.empty()) out.exact_strides = false;
}

Tensor scratch(Call& call, const Shape& shape, DType dtype) {
  Tensor tensor{.shape = shape, .dtype = dtype};
  give_storage(call, tensor);
  return tensor;
}

Shape with_guessed_batch(Call& call, const Shape& shape, int rank) {
  Environment& environment = call.environment();
  if (environment.has_batch_axis == Truth::Unknown || !shape.is_open() || shape.listed() > rank)
    return shape;
  const int guess = rank + (environment.has_batch_axis == Truth::Yes ? 1 : 0);
  if (equal(shape.rank(), guess) == Truth::No) return shape;
  environment.has_guessed_batch_axis = true;
  return assume_rank(shape, guess);
}

}  // namespace tsensor::ops
