// Resizing images. Every method is separable, so the axes are resampled one after another.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "runtime/op.hpp"
#include "runtime/ops/windows.hpp"

namespace tsensor::ops {
namespace {

enum class Method : std::uint8_t { Nearest, NearestCentre, Linear, Cubic };

struct Tap {
  std::int64_t source;
  double weight;
};

/// Where the elements of a resized axis come from.
struct Mapping {
  Method method;
  bool aligns_corners;
  bool antialiases;
  std::int64_t length;
  /// The distance between two new elements, measured in old ones.
  double step;

  std::vector<Tap> taps(std::int64_t position) const {
    if (method == Method::Nearest || method == Method::NearestCentre) {
      // Single precision decides the ties as the libraries do.
      const float place = static_cast<float>(position) + (method == Method::Nearest ? 0 : 0.5F);
      return {{clamped(static_cast<std::int64_t>(place * static_cast<float>(step))), 1}};
    }
    const double centre = (static_cast<double>(position) + 0.5) * step - 0.5;
    if (antialiases) return widened_taps(centre);
    double place = aligns_corners ? static_cast<double>(position) * step : centre;
    if (method == Method::Linear) place = std::max(place, 0.0);
    const auto base = static_cast<std::int64_t>(std::floor(place));
    std::vector<Tap> found;
    for (std::int64_t at = base + 1 - radius(); at <= base + radius(); ++at)
      found.push_back({clamped(at), filter(static_cast<double>(at) - place, -0.75)});
    return found;
  }

 private:
  int radius() const { return method == Method::Cubic ? 2 : 1; }
  std::int64_t clamped(std::int64_t at) const {
    return std::clamp<std::int64_t>(at, 0, length - 1);
  }

  /// A tent, or Keys' cubic with the given slope at distance 1.
  double filter(double offset, double slope) const {
    const double distance = std::abs(offset);
    if (distance >= radius()) return 0;
    if (method == Method::Linear) return 1 - distance;
    if (distance < 1) return ((slope + 2) * distance - (slope + 3)) * distance * distance + 1;
    return (((distance - 5) * distance + 8) * distance - 4) * slope;
  }

  /// The filter stretched over all the elements that are merged, and normalised at the edges.
  std::vector<Tap> widened_taps(double centre) const {
    const double stretch = std::max(step, 1.0);
    const double reach = radius() * stretch;
    std::vector<Tap> found;
    double total = 0;
    const std::int64_t last = clamped(static_cast<std::int64_t>(centre + reach));
    for (auto at = clamped(static_cast<std::int64_t>(centre - reach)); at <= last; ++at) {
      found.push_back({at, filter((static_cast<double>(at) - centre) / stretch, -0.5)});
      total += found.back().weight;
    }
    for (Tap& tap : found) tap.weight /= total;
    return found;
  }
};

template <typename T>
void resample_axis(const T* from, const Mapping& mapping, std::int64_t outer, std::int64_t count,
                   std::int64_t inner, T* to) {
  std::vector<std::vector<Tap>> taps(count);
  for (std::int64_t position = 0; position < count; ++position)
    taps[position] = mapping.taps(position);
  std::fill_n(to, outer * count * inner, T());
  for (std::int64_t line = 0; line < outer; ++line, from += mapping.length * inner) {
    for (const std::vector<Tap>& sources : taps) {
      for (const Tap& tap : sources)
        for (std::int64_t i = 0; i < inner; ++i)
          to[i] += static_cast<T>(tap.weight) * from[tap.source * inner + i];
      to += inner;
    }
  }
}

Method method_named(Call& call, const std::string& name) {
  if (name == "nearest") return Method::Nearest;
  if (name == "nearest-exact") return Method::NearestCentre;
  if (name == "linear") return Method::Linear;
  if (name == "cubic") return Method::Cubic;
  call.fail(Fault::InvalidArgument, "'{}' is not a way to interpolate", name);
}

/// `factors` is None, or holds the factor that each axis is taken to grow by, where that is not the
/// ratio of the sizes.
Tensor resample(Call& call, const Tensor& x, const Sizes& sizes, const Datum& factors,
                const std::string& name, Size aligns_corners, Size antialiases) {
  const Method method = method_named(call, name);
  const int rank = static_cast<int>(sizes.size());
  const Shape input = require_images(call, x.shape, rank, "interpolation");
  Shape shape = input;
  for (int i = 0; i < rank; ++i) {
    call.require(is_less(0, sizes[i]), Fault::InvalidSize, "cannot resize {} to {}", input,
                 Shape(sizes));
    shape[i - rank] = sizes[i];
  }
  Tensor out = call.shaped(shape, x.dtype, {&x});
  if (rank > 1) doubt_layout(out, {&x});
  if (!aligns_corners.known() || !antialiases.known()) return out;

  compute_real(call, out, {&x}, [&]<typename T>(T* values, DType dtype) {
    Tensor current = packed(call, x, dtype);
    for (int axis = input.listed() - 1, i = rank - 1; i >= 0; --axis, --i) {
      const std::int64_t length = input[axis].number();
      const std::int64_t count = out.shape[axis].number();
      double step = static_cast<double>(length) / static_cast<double>(count);
      if (!aligns_corners.is(0)) {
        step = count > 1 ? static_cast<double>(length - 1) / static_cast<double>(count - 1) : 0;
      } else if (factors.items.size() == sizes.size()) {
        read(call, factors.items[i], step);
        step = 1 / step;
      }
      Shape resized = current.shape;
      resized[axis] = count;
      const Tensor next = i == 0 ? Tensor() : scratch(call, resized, dtype);
      resample_axis(current.data<T>(),
                    Mapping{method, !aligns_corners.is(0), !antialiases.is(0), length, step},
                    count_between(resized, 0, axis), count,
                    count_between(resized, axis + 1, resized.listed()),
                    i == 0 ? values : next.data<T>());
      current = next;
    }
  });
  return out;
}

constexpr Op kResamplingOps[] = {
    declare<resample>("resample",
                      "resample(x, sizes, factors, method, aligns_corners, antialiases): resizes "
                      "channels-first images by 'nearest', 'nearest-exact', 'linear' or 'cubic'."),
};
const OpFamily kResamplingFamily(kResamplingOps);

}  // namespace
}  // namespace tsensor::ops
