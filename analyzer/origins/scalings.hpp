#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "interpreter/values/classes.hpp"
#include "runtime/shape.hpp"

namespace tsensor {

/// The latest layers whose strides, kernels or scales were chosen outside the source. A size that
/// such a layer leaves as it is has no trace of it, though the layer may be the one to mend.
class Scalings {
 public:
  using IsOuter = std::function<bool(Size)>;

  void record(const Instance& layer, const Shape& input, const Shape& output,
              const IsOuter& is_outer);
  /// The settings that may have set two lengths of this axis apart, the likeliest first.
  std::vector<Size> behind(int axis, Size first, Size second) const;
  /// A setting that only one layer has, while several share another.
  std::optional<Size> odd_one() const;

 private:
  struct Entry {
    Size setting;
    Shape input;
    Shape output;
  };

  std::deque<Entry> entries_;
};

/// The integer that an attribute is, or starts with.
std::optional<Size> leading_integer(const Value& attribute);

}  // namespace tsensor
