#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace tsensor::algorithms {

/// A window moving over a row-major image. There are always three axes; those not used are 1 long.
struct Sliding {
  struct Axis {
    std::int64_t length = 1;
    std::int64_t size = 1;
    std::int64_t stride = 1;
    std::int64_t dilation = 1;
    std::int64_t before = 0;
    std::int64_t after = 0;
    std::int64_t positions = 1;

    /// Where element `tap` of the window at `position` lies. Outside the image is padding.
    std::int64_t source(std::int64_t position, std::int64_t tap) const {
      return position * stride + tap * dilation - before;
    }
    bool holds(std::int64_t index) const { return index >= 0 && index < length; }
  };

  /// Consecutive positions at which one element of the window lies inside the image. From one to
  /// the next, `source` advances by `step()`.
  struct Run {
    std::int64_t position;
    std::int64_t source;
    std::int64_t count;
  };

  std::array<Axis, 3> axes;

  std::int64_t image_size() const { return axes[0].length * axes[1].length * axes[2].length; }
  std::int64_t taps() const { return axes[0].size * axes[1].size * axes[2].size; }
  /// Positions are grouped in rows along the last axis.
  std::int64_t rows() const { return axes[0].positions * axes[1].positions; }
  std::int64_t row_length() const { return axes[2].positions; }
  std::int64_t positions() const { return rows() * row_length(); }
  std::int64_t step() const { return axes[2].stride; }
  /// Whether the windows are just the elements of the image.
  bool is_pointwise() const {
    return std::all_of(axes.begin(), axes.end(), [](const Axis& axis) {
      return axis.size == 1 && axis.stride == 1 && axis.before == 0 && axis.after == 0;
    });
  }

  /// Visits the runs of one element of the window in rows `[first_row, last_row)`. Positions count
  /// from the start of `first_row`.
  template <typename Visit>
  void for_each_run(std::int64_t tap, std::int64_t first_row, std::int64_t last_row,
                    const Visit& visit) const {
    const auto& [depth, height, width] = axes;
    const std::int64_t origin = width.source(0, tap % width.size);
    const auto positions_before = [&](std::int64_t index) {
      return std::clamp<std::int64_t>((index - origin + step() - 1) / step(), 0, row_length());
    };
    const std::int64_t first = positions_before(0);
    const std::int64_t count = positions_before(axes[2].length) - first;
    if (count <= 0) return;
    const std::int64_t depth_tap = tap / width.size / height.size;
    const std::int64_t height_tap = tap / width.size % height.size;
    std::int64_t layer = first_row / height.positions;
    std::int64_t line = first_row % height.positions;
    for (std::int64_t row = 0; row < last_row - first_row; ++row) {
      const std::int64_t z = depth.source(layer, depth_tap);
      const std::int64_t y = height.source(line, height_tap);
      if (depth.holds(z) && height.holds(y))
        visit(Run{row * row_length() + first,
                  (z * height.length + y) * width.length + origin + first * step(), count});
      if (++line == height.positions) line = 0, ++layer;
    }
  }

  /// Copies the windows of `channels` images into a matrix with a row for each channel and element
  /// of the window, and a column for each position in rows `[first_row, last_row)`.
  template <typename T>
  void to_columns(const T* images, std::int64_t channels, std::int64_t first_row,
                  std::int64_t last_row, T* columns) const {
    const std::int64_t width = (last_row - first_row) * row_length();
    for (std::int64_t channel = 0; channel < channels; ++channel, images += image_size()) {
      for (std::int64_t tap = 0; tap < taps(); ++tap, columns += width) {
        std::fill_n(columns, width, T());
        for_each_run(tap, first_row, last_row, [&, step = step()](Run run) {
          const T* from = images + run.source;
          T* to = columns + run.position;
          if (step == 1) {
            std::copy_n(from, run.count, to);
          } else {
            for (std::int64_t i = 0; i < run.count; ++i) to[i] = from[i * step];
          }
        });
      }
    }
  }

  /// Adds each entry of such a matrix, with all the rows of positions, to its place in the images.
  template <typename T>
  void add_columns(const T* columns, std::int64_t channels, T* images) const {
    for (std::int64_t channel = 0; channel < channels; ++channel, images += image_size()) {
      for (std::int64_t tap = 0; tap < taps(); ++tap, columns += positions()) {
        for_each_run(tap, 0, rows(), [&, step = step()](Run run) {
          for (std::int64_t i = 0; i < run.count; ++i)
            images[run.source + i * step] += columns[run.position + i];
        });
      }
    }
  }
};

}  // namespace tsensor::algorithms
