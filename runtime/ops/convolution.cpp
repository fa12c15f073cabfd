// The products inside layers: linear maps, convolutions, and the unfolding that they rest on.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/kernels/kernels.hpp"
#include "runtime/kernels/parallel.hpp"
#include "runtime/op.hpp"
#include "runtime/ops/arithmetic.hpp"
#include "runtime/ops/windows.hpp"

namespace tsensor::ops {
namespace {

using algorithms::Sliding;

/// How many elements of unfolded windows one product takes, so that they stay in the cache.
constexpr std::int64_t kColumnElements = 1 << 18;

Inputs inputs_of(const Tensor& x, const Tensor& weight, const std::optional<Tensor>& bias) {
  Inputs inputs{&x, &weight};
  if (bias) inputs.add(*bias);
  return inputs;
}

/// The dtype of the product. A failure names the parameters, which a layer's caller does not see.
DType layer_dtype(Call& call, const Tensor& x, const Tensor& weight,
                  const std::optional<Tensor>& bias) {
  require_same_device(call, x, weight, "weight");
  try {
    return product_dtype(call, inputs_of(x, weight, bias));
  } catch (const OpFailure& failure) {
    const bool is_bias = bias && x.dtype == weight.dtype;
    call.fail(failure.fault, "the input is {} but the {} is {}", x.dtype,
              is_bias ? "bias" : "weight", is_bias ? bias->dtype : weight.dtype);
  }
}

/// Sets every element of channel `c` of each image to `bias[c]`, or to 0.
template <typename T>
void start_from_bias(Call& call, const std::optional<Tensor>& bias, DType dtype,
                     std::int64_t images, std::int64_t channels, std::int64_t positions, T* out) {
  const Tensor plain = bias ? packed(call, *bias, dtype) : Tensor();
  for (std::int64_t i = 0; i < images * channels; ++i)
    std::fill_n(out + i * positions, positions, bias ? plain.data<T>()[i % channels] : T());
}

Tensor linear(Call& call, const Tensor& x, const Tensor& weight,
              const std::optional<Tensor>& bias) {
  Shape shape = call.require_min_rank(x.shape, 1, "the input of a linear layer");
  const Shape matrix = call.require_rank(weight.shape, 2, "the weight of a linear layer");
  call.require_equal(shape[-1], matrix[1], Fault::InnerSizeMismatch,
                     "the input {} has {} features, but the weight {} takes {}", shape, shape[-1],
                     matrix, matrix[1]);
  shape[-1] = matrix[0];
  if (bias) {
    const Shape offsets = call.require_rank(bias->shape, 1, "the bias of a linear layer");
    call.require_equal(offsets[0], matrix[0], Fault::SizeMismatch,
                       "the bias has {} elements, but the weight {} gives {} features", offsets[0],
                       matrix, matrix[0]);
  }
  const Inputs inputs = inputs_of(x, weight, bias);
  Tensor out = call.shaped(shape, layer_dtype(call, x, weight, bias), inputs);
  out.exact_strides = true;
  compute_real(call, out, inputs, [&]<typename T>(T* values, DType dtype) {
    const Tensor left = packed(call, x, dtype);
    const Tensor right = packed(call, weight, dtype);
    const std::int64_t rows = count_between(shape, 0, shape.listed() - 1);
    const std::int64_t columns = matrix[0].number();
    const std::int64_t depth = matrix[1].number();
    start_from_bias(call, bias, dtype, rows, columns, 1, values);
    if (depth == 0) return;
    kernels::gemm(kernels::Product<T>{rows,
                                      columns,
                                      depth,
                                      {left.data<T>(), depth},
                                      {right.data<T>(), 1, depth},
                                      values,
                                      columns,
                                      true});
  });
  return out;
}

/// The checked operands of a convolution, transposed or not.
struct Operands {
  Shape input;
  Shape filters;
  Windows windows;
  int channel_axis;

  Operands(Call& call, const Tensor& x, const Tensor& weight, int rank, Size groups,
           const Datum& stride, const Datum& padding, const Datum& dilation)
      : input(require_images(call, x.shape, rank, "convolution", true)),
        filters(call.require_rank(weight.shape, rank + 2, "the weight of this convolution")),
        channel_axis(-rank - 1) {
    call.require(is_less(0, groups), Fault::InvalidArgument,
                 "the number of groups must be positive, not {}", groups);
    call.require(!filters[0].is(0), Fault::InvalidSize, "the weight {} has no filters", filters);
    call.require_equal(floor_mod(filters[0], groups), 0, Fault::UnevenSplit,
                       "the first axis of the weight {} does not divide into {} groups", filters,
                       groups);
    const Sizes kernel(std::span(filters.sizes).subspan(2));
    windows = read_windows(call, input, kernel, stride, padding, dilation);
  }

  void require_channels(Call& call, Size taken, Size given,
                        const std::optional<Tensor>& bias) const {
    call.require_equal(input[channel_axis], taken, Fault::SizeMismatch,
                       "the input {} has {} channels, but the weight {} takes {}", input,
                       input[channel_axis], filters, taken);
    if (!bias) return;
    const Shape offsets = call.require_rank(bias->shape, 1, "the bias of a convolution");
    call.require_equal(offsets[0], given, Fault::SizeMismatch,
                       "the bias has {} elements, but the weight {} gives {} channels", offsets[0],
                       filters, given);
  }

  std::int64_t batch() const { return count_between(input, 0, input.listed() + channel_axis); }
};

/// Keeps the size's origin in the common case of one group.
Size times_groups(Size size, Size groups) { return groups.is(1) ? size : size * groups; }

/// Adds the convolution of one group's images with its filters to `out`, in some rows of positions.
template <typename T>
void convolve_rows(const Sliding& sliding, const T* images, std::int64_t channels, const T* filters,
                   std::int64_t filter_count, std::int64_t first_row, std::int64_t last_row, T* out,
                   std::vector<T>& columns) {
  const std::int64_t first = first_row * sliding.row_length();
  const std::int64_t width = (last_row - first_row) * sliding.row_length();
  const std::int64_t depth = channels * sliding.taps();
  if (channels == 1 && filter_count == 1) {
    // A product with one row would spend all its time on unfolding.
    for (std::int64_t tap = 0; tap < depth; ++tap) {
      const auto add_run = [=, step = sliding.step(), factor = filters[tap]](Sliding::Run run) {
        const T* __restrict from = images + run.source;
        T* __restrict to = out + first + run.position;
        for (std::int64_t i = 0; i < run.count; ++i) to[i] += factor * from[i * step];
      };
      sliding.for_each_run(tap, first_row, last_row, add_run);
    }
    return;
  }
  kernels::Matrix<T> windows{images + first, sliding.image_size()};
  if (!sliding.is_pointwise()) {
    columns.resize(depth * width);
    sliding.to_columns(images, channels, first_row, last_row, columns.data());
    windows = {columns.data(), width};
  }
  kernels::gemm(kernels::Product<T>{filter_count,
                                    width,
                                    depth,
                                    {filters, depth},
                                    windows,
                                    out + first,
                                    sliding.positions(),
                                    true});
}

Tensor convolution(Call& call, const Tensor& x, const Tensor& weight,
                   const std::optional<Tensor>& bias, std::int64_t rank, const Datum& stride,
                   const Datum& padding, const Datum& dilation, Size groups) {
  const Operands operands(call, x, weight, rank, groups, stride, padding, dilation);
  const Shape& filters = operands.filters;
  operands.require_channels(call, times_groups(filters[1], groups), filters[0], bias);
  Shape shape = slide(call, operands.input, operands.windows);
  shape[operands.channel_axis] = filters[1].is(0) ? filters[1] : filters[0];
  const Inputs inputs = inputs_of(x, weight, bias);
  Tensor out = call.shaped(shape, layer_dtype(call, x, weight, bias), inputs);
  if (rank > 1) doubt_layout(out, {&x, &weight});
  if (!are_known(operands.windows) || !groups.known()) return out;

  compute_real(call, out, inputs, [&]<typename T>(T* values, DType dtype) {
    const Tensor images = packed(call, x, dtype);
    const Tensor weights = packed(call, weight, dtype);
    const Sliding sliding = sliding_of(operands.input, operands.windows, shape);
    const std::int64_t group_count = groups.known().value_or(1);
    const std::int64_t channels = filters[1].number();
    const std::int64_t filter_count = filters[0].number() / group_count;
    const std::int64_t depth = channels * sliding.taps();
    start_from_bias(call, bias, dtype, operands.batch(), filters[0].number(), sliding.positions(),
                    values);
    const std::int64_t band = kColumnElements / (depth * sliding.row_length()) + 1;
    const std::int64_t bands = (sliding.rows() + band - 1) / band;
    const auto run_bands = [&](std::int64_t begin, std::int64_t end) {
      std::vector<T> columns;
      for (std::int64_t task = begin; task < end; ++task) {
        const std::int64_t group = task / bands;
        const std::int64_t first_row = task % bands * band;
        convolve_rows(sliding, images.data<T>() + group * channels * sliding.image_size(), channels,
                      weights.data<T>() + group % group_count * filter_count * depth, filter_count,
                      first_row, std::min(first_row + band, sliding.rows()),
                      values + group * filter_count * sliding.positions(), columns);
      }
    };
    kernels::parallel_for(operands.batch() * group_count * bands,
                          kernels::grain_for(depth * sliding.positions() / bands), run_bands);
  });
  return out;
}

Tensor transposed_convolution(Call& call, const Tensor& x, const Tensor& weight,
                              const std::optional<Tensor>& bias, std::int64_t rank,
                              const Datum& stride, const Datum& padding, const Datum& dilation,
                              Size groups, const Datum& output_padding) {
  const Operands operands(call, x, weight, rank, groups, stride, padding, dilation);
  const Shape& filters = operands.filters;
  Shape shape = operands.input;
  shape[operands.channel_axis] = times_groups(filters[1], groups);
  operands.require_channels(call, filters[0], shape[operands.channel_axis], bias);
  const Sizes extra = per_axis(call, output_padding, rank, "output padding");
  for (int i = 0; i < rank; ++i) {
    const Window& window = operands.windows[i];
    call.require(is_less(-1, extra[i]) * is_less(extra[i], max(window.stride, window.dilation)),
                 Fault::InvalidArgument,
                 "the output padding {} must be from 0 to less than the stride {} or the dilation",
                 extra[i], window.stride);
    Size& length = shape[i - rank];
    length =
        ((length - 1) * window.stride + window.extent() + extra[i] - window.before - window.after)
            .with_origin(0);
    call.require(is_less(-1, length), Fault::InvalidSize,
                 "a padding of {} leaves nothing of the input {}", window.before, operands.input);
  }
  const Inputs inputs = inputs_of(x, weight, bias);
  Tensor out = call.shaped(shape, layer_dtype(call, x, weight, bias), inputs);
  if (rank > 1) doubt_layout(out, {&x, &weight});

  compute_real(call, out, inputs, [&]<typename T>(T* values, DType dtype) {
    const Tensor images = packed(call, x, dtype);
    const Tensor weights = packed(call, weight, dtype);
    // Each element of the input stands for one position of a window over the output.
    const Sliding sliding = sliding_of(shape.resolved(), operands.windows, operands.input);
    const std::int64_t group_count = groups.known().value_or(1);
    const std::int64_t depth = filters[0].number() / group_count;
    const std::int64_t channels = filters[1].number();
    const std::int64_t rows = channels * sliding.taps();
    const std::int64_t width = sliding.positions();
    start_from_bias(call, bias, dtype, operands.batch(), channels * group_count,
                    sliding.image_size(), values);
    const Tensor columns = scratch(call, {rows, width}, dtype);
    for (std::int64_t group = 0; group < operands.batch() * group_count; ++group) {
      kernels::gemm(
          kernels::Product<T>{rows,
                              width,
                              depth,
                              {weights.data<T>() + group % group_count * depth * rows, 1, rows},
                              {images.data<T>() + group * depth * width, width},
                              columns.data<T>(),
                              width});
      sliding.add_columns(columns.data<T>(), channels,
                          values + group * channels * sliding.image_size());
    }
  });
  return out;
}

Tensor unfold_windows(Call& call, const Tensor& x, const Datum& kernel, const Datum& stride,
                      const Datum& padding, const Datum& dilation) {
  const Shape input = require_images(call, x.shape, 2, "unfolding");
  const Sizes sizes = per_axis(call, kernel, 2, "kernel size");
  const Windows windows = read_windows(call, input, sizes, stride, padding, dilation);
  const Shape positions = slide(call, input, windows);
  Shape shape = input;
  shape.sizes.pop_back();
  shape[-2] = input[-3] * sizes[0] * sizes[1];
  shape[-1] = positions[-2] * positions[-1];
  Tensor out = call.shaped(shape, x.dtype, {&x});
  if (!are_known(windows)) return out;
  compute_real(call, out, {&x}, [&]<typename T>(T* values, DType dtype) {
    const Sliding sliding = sliding_of(input, windows, positions);
    sliding.to_columns(packed(call, x, dtype).data<T>(),
                       count_between(input, 0, input.listed() - 2), 0, sliding.rows(), values);
  });
  return out;
}

Tensor fold_windows(Call& call, const Tensor& x, const Datum& image, const Datum& kernel,
                    const Datum& stride, const Datum& padding, const Datum& dilation) {
  const Shape input = call.require_min_rank(x.shape, 2, "the windows to fold");
  call.require(input.listed() <= 3, Fault::RankMismatch,
               "the windows to fold must have 2 or 3 axes, but are {}", input);
  const Sizes lengths = per_axis(call, image, 2, "output size");
  const Sizes sizes = per_axis(call, kernel, 2, "kernel size");
  Shape shape = input;
  shape[-1] = lengths[0];
  shape.sizes.push_back(lengths[1]);
  const Windows windows = read_windows(call, shape, sizes, stride, padding, dilation);
  const Size taps = sizes[0] * sizes[1];
  call.require_equal(floor_mod(input[-2], taps), 0, Fault::UnevenSplit,
                     "the {} rows of {} do not divide by the {} elements of the kernel", input[-2],
                     input, taps);
  shape[-3] = floor_div(input[-2], taps);
  const Shape positions = slide(call, shape, windows);
  call.require_equal(input[-1], positions[-2] * positions[-1], Fault::SizeMismatch,
                     "the input {} holds {} windows, but {} x {} of them fit in the output", input,
                     input[-1], positions[-2], positions[-1]);
  Tensor out = call.shaped(shape, x.dtype, {&x});
  if (!are_known(windows)) return out;
  compute_real(call, out, {&x}, [&]<typename T>(T* values, DType dtype) {
    const Sliding sliding = sliding_of(shape, windows, positions);
    const std::int64_t channels = count_between(shape, 0, shape.listed() - 2);
    std::fill_n(values, channels * sliding.image_size(), T());
    sliding.add_columns(packed(call, x, dtype).data<T>(), channels, values);
  });
  return out;
}

void guess_batch(Call& call, const Tensor& x, std::int64_t rank) {
  const Shape shape = x.shape.resolved();
  if (!shape.is_open() || shape.listed() > rank + 1) return;
  if (shape.listed() > rank) {
    call.require_rank(shape, shape.listed(), "the input");
  } else {
    with_guessed_batch(call, call.require_min_rank(shape, rank, "the input"), rank);
  }
}

constexpr Op kConvolutionOps[] = {
    declare<guess_batch>("guess_batch",
                         "guess_batch(x, rank): settles an unknown rank, for a layer that takes "
                         "`rank` axes with or without a batch before them."),
    declare<linear>("linear",
                    "linear(x, weight, bias): x @ weight.T + bias, for a matrix and a "
                    "vector or None."),
    declare<convolution>("convolution",
                         "convolution(x, weight, bias, rank, stride, padding, dilation, groups): "
                         "correlates channels-first images with (out, in / groups, kernel...) "
                         "filters. The padding is integers, pairs, 'valid' or 'same'."),
    declare<transposed_convolution>(
        "transposed_convolution",
        "transposed_convolution(x, weight, bias, rank, stride, padding, dilation, groups, "
        "output_padding): the adjoint of a convolution, with (in, out / groups, kernel...) "
        "filters."),
    declare<unfold_windows>("unfold_windows",
                            "unfold_windows(x, kernel, stride, padding, dilation): each window of "
                            "an image as a column."),
    declare<fold_windows>("fold_windows",
                          "fold_windows(x, image_size, kernel, stride, padding, dilation): adds "
                          "such columns up into an image."),
};
const OpFamily kConvolutionFamily(kConvolutionOps);

}  // namespace
}  // namespace tsensor::ops
