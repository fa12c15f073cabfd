// Pooling: the maximum or the mean of each window, whether it slides or is sized to fit.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "runtime/op.hpp"
#include "runtime/ops/windows.hpp"

namespace tsensor::ops {
namespace {

/// The part of one window that lies inside the image, along one axis.
struct Reach {
  std::int64_t begin = 0;
  std::int64_t end = 1;
  std::int64_t step = 1;
  /// What a mean divides by.
  std::int64_t count = 1;
};

/// The windows of a pooling over three axes; those not used have one window of one element.
struct Regions {
  std::array<std::vector<Reach>, 3> reaches{{{Reach()}, {Reach()}, {Reach()}}};
  std::array<std::int64_t, 3> lengths{1, 1, 1};
  std::int64_t images = 1;

  Regions(const Shape& input, int rank) : images(count_between(input, 0, input.listed() - rank)) {
    for (int i = -rank; i < 0; ++i) {
      lengths[3 + i] = input[i].number();
      reaches[3 + i].clear();
    }
  }

  /// Calls `reduce(image, count, elements)` for each window in row-major order, where
  /// `elements(visit)` visits the window's offsets in the image.
  template <typename T, typename Reduce>
  void for_each(const T* image, const Reduce& reduce) const {
    for (std::int64_t n = 0; n < images; ++n, image += lengths[0] * lengths[1] * lengths[2])
      for (const Reach& depth : reaches[0])
        for (const Reach& height : reaches[1])
          for (const Reach& width : reaches[2])
            reduce(image, depth.count * height.count * width.count, [&](const auto& visit) {
              for (std::int64_t z = depth.begin; z < depth.end; z += depth.step)
                for (std::int64_t y = height.begin; y < height.end; y += height.step)
                  for (std::int64_t x = width.begin; x < width.end; x += width.step)
                    visit((z * lengths[1] + y) * lengths[2] + x);
            });
  }
};

Regions sliding_regions(const Shape& input, const Windows& windows, const Shape& positions,
                        bool counts_padding) {
  const int rank = static_cast<int>(windows.size());
  const algorithms::Sliding sliding = sliding_of(input, windows, positions);
  Regions regions(input, rank);
  for (int i = 3 - rank; i < 3; ++i) {
    const algorithms::Sliding::Axis& axis = sliding.axes[i];
    for (std::int64_t position = 0; position < axis.positions; ++position) {
      const std::int64_t start = axis.source(position, 0);
      const std::int64_t stop = axis.source(position, axis.size - 1) + 1;
      Reach reach{start, std::min(stop, axis.length), axis.dilation};
      if (start < 0) reach.begin += (axis.dilation - 1 - start) / axis.dilation * axis.dilation;
      reach.count = counts_padding ? std::min(stop, axis.length + axis.after) - start
                                   : reach.end - reach.begin;
      regions.reaches[i].push_back(reach);
    }
  }
  return regions;
}

Regions adaptive_regions(const Shape& input, int rank, const Shape& out) {
  Regions regions(input, rank);
  for (int i = -rank; i < 0; ++i) {
    const std::int64_t length = input[i].number();
    const std::int64_t count = out[i].number();
    for (std::int64_t position = 0; position < count; ++position) {
      const std::int64_t begin = position * length / count;
      const std::int64_t end = ((position + 1) * length + count - 1) / count;
      regions.reaches[3 + i].push_back({begin, end, 1, end - begin});
    }
  }
  return regions;
}

/// `regions` is called only if the values are computed, and is null if the windows are not known.
using RegionSource = std::function<Regions()>;

Tensors maxima(Call& call, const Tensor& x, const Shape& shape, const RegionSource& regions,
               bool wants_indices) {
  Tensor values = call.shaped(shape, x.dtype, {&x});
  doubt_layout(values, {&x});
  Tensor indices = values;
  indices.dtype = DType::Int64;
  if (regions) {
    compute_real(call, values, {&x}, [&]<typename T>(T* out, DType dtype) {
      const bool has_indices = wants_indices && call.allocate(indices, {&x});
      std::int64_t* where = has_indices ? indices.data<std::int64_t>() : nullptr;
      const Tensor plain = packed(call, x, dtype);
      regions().for_each(plain.data<T>(), [&](const T* image, std::int64_t, const auto& elements) {
        T best = -std::numeric_limits<T>::infinity();
        std::int64_t found = -1;
        elements([&](std::int64_t at) {
          if (found < 0 || image[at] > best || std::isnan(image[at])) best = image[found = at];
        });
        *out++ = best;
        if (where != nullptr) *where++ = found;
      });
    });
  }
  return wants_indices ? Tensors{values, indices} : Tensors{values};
}

Tensor means(Call& call, const Tensor& x, const Shape& shape, const RegionSource& regions,
             std::optional<std::int64_t> divisor) {
  Tensor values = call.shaped(shape, x.dtype, {&x});
  doubt_layout(values, {&x});
  if (!regions) return values;
  compute_real(call, values, {&x}, [&]<typename T>(T* out, DType dtype) {
    const Tensor plain = packed(call, x, dtype);
    regions().for_each(
        plain.data<T>(), [&](const T* image, std::int64_t count, const auto& elements) {
          double sum = 0;
          elements([&](std::int64_t at) { sum += image[at]; });
          *out++ = static_cast<T>(sum / static_cast<double>(divisor.value_or(count)));
        });
  });
  return values;
}

/// A stride that is None or empty is the kernel size.
Windows pooling_windows(Call& call, const Shape& input, int rank, const Datum& kernel,
                        const Datum& stride, const Datum& padding, const Datum& dilation) {
  const Sizes sizes = per_axis(call, kernel, rank, "kernel size");
  const bool has_stride =
      !stride.is(Datum::Kind::None) && !(stride.is_sequence() && stride.items.empty());
  const Windows windows = read_windows(
      call, input, sizes, has_stride ? stride : Datum(Shape(sizes)), padding, dilation);
  // The limit is PyTorch's, whose padding is the same on both sides and never given in pairs.
  const bool is_limited = !padding.is(Datum::Kind::Text) && !padding.is(Datum::Kind::Unknown) &&
                          (padding.items.empty() || !padding.items.front().is_sequence());
  if (!is_limited) return windows;
  for (const Window& window : windows)
    call.require(is_less(window.before * 2, window.size + 1), Fault::InvalidArgument,
                 "a padding of {} is more than half of the kernel size {}", window.before,
                 window.size);
  return windows;
}

Datum one_or_two(const Tensors& results) {
  return results.size() == 1 ? Datum(results.front()) : Datum(results);
}

Datum max_pool(Call& call, const Tensor& x, std::int64_t rank, const Datum& kernel,
               const Datum& stride, const Datum& padding, const Datum& dilation, bool rounds_up,
               bool wants_indices) {
  const Shape input = require_images(call, x.shape, rank, "pooling");
  const Windows windows = pooling_windows(call, input, rank, kernel, stride, padding, dilation);
  const Shape shape = slide(call, input, windows, rounds_up);
  RegionSource regions;
  if (are_known(windows)) regions = [&] { return sliding_regions(input, windows, shape, false); };
  return one_or_two(maxima(call, x, shape, regions, wants_indices));
}

Tensor average_pool(Call& call, const Tensor& x, std::int64_t rank, const Datum& kernel,
                    const Datum& stride, const Datum& padding, bool rounds_up, Size counts_padding,
                    std::optional<Size> divisor) {
  const Shape input = require_images(call, x.shape, rank, "pooling");
  const Windows windows = pooling_windows(call, input, rank, kernel, stride, padding, Size(1));
  const Shape shape = slide(call, input, windows, rounds_up);
  call.require(!divisor || !divisor->is(0), Fault::InvalidArgument, "the divisor cannot be 0");
  RegionSource regions;
  if (are_known(windows) && counts_padding.known() && (!divisor || divisor->known()))
    regions = [&] { return sliding_regions(input, windows, shape, !counts_padding.is(0)); };
  return means(call, x, shape, regions, divisor ? divisor->known() : std::nullopt);
}

/// `input` with the spatial sizes asked for, where None keeps a size.
Shape adapted(Call& call, const Shape& input, int rank, Datum sizes) {
  if (sizes.is_sequence()) {
    call.require(static_cast<int>(sizes.items.size()) == rank, Fault::InvalidArgument,
                 "the output size needs one value for each of {} axes, but has {}", rank,
                 sizes.items.size());
    for (int i = 0; i < rank; ++i)
      if (sizes.items[i].is(Datum::Kind::None)) sizes.items[i] = input[i - rank];
  }
  const Sizes wanted = per_axis(call, sizes, rank, "output size");
  Shape shape = input;
  for (int i = 0; i < rank; ++i) {
    call.require(is_less(-1, wanted[i]), Fault::InvalidSize,
                 "the output size cannot be negative, as {} is", wanted[i]);
    shape[i - rank] = wanted[i];
  }
  return shape;
}

Datum adaptive_max_pool(Call& call, const Tensor& x, std::int64_t rank, const Datum& sizes,
                        bool wants_indices) {
  const Shape input = require_images(call, x.shape, rank, "pooling");
  const Shape shape = adapted(call, input, rank, sizes);
  return one_or_two(maxima(
      call, x, shape, [&] { return adaptive_regions(input, rank, shape); }, wants_indices));
}

Tensor adaptive_average_pool(Call& call, const Tensor& x, std::int64_t rank, const Datum& sizes) {
  const Shape input = require_images(call, x.shape, rank, "pooling", true);
  const Shape shape = adapted(call, input, rank, sizes);
  return means(call, x, shape, [&] { return adaptive_regions(input, rank, shape); }, {});
}

constexpr Op kPoolingOps[] = {
    declare<max_pool>(
        "max_pool",
        "max_pool(x, rank, kernel, stride, padding, dilation, rounds_up, wants_indices): the "
        "largest element of each window, and its offset in the image."),
    declare<average_pool>(
        "average_pool",
        "average_pool(x, rank, kernel, stride, padding, rounds_up, counts_padding, divisor): "
        "the mean of each window."),
    declare<adaptive_max_pool>("adaptive_max_pool",
                               "adaptive_max_pool(x, rank, sizes, wants_indices): the maxima of "
                               "windows that give these sizes."),
    declare<adaptive_average_pool>(
        "adaptive_average_pool",
        "adaptive_average_pool(x, rank, sizes): the means of windows that give these sizes."),
};
const OpFamily kPoolingFamily(kPoolingOps);

}  // namespace
}  // namespace tsensor::ops
