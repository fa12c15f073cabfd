#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "interpreter/syntax/source_file.hpp"
#include "runtime/tensor.hpp"

/// What a shape does not say about a tensor, and what tells a slip from the same shapes on purpose.
namespace tsensor::lints {

/// An axis, followed through the ops that keep or move it. Axes that run over the same things, such
/// as the rows of `a` and of `a @ b`, form a family.
class Axis {
 public:
  /// A new axis, in a family of its own.
  Axis() : link_(std::make_shared<Link>()) {}

  /// A new axis in this one's family.
  Axis relative() const;
  void join_family(const Axis& other) const;
  bool is_related(const Axis& other) const { return root() == other.root(); }
  bool operator==(const Axis&) const = default;

 private:
  struct Link {
    std::shared_ptr<Link> parent;
    int height = 0;
  };
  const std::shared_ptr<Link>& root() const;

  std::shared_ptr<Link> link_;
};

using Axes = std::vector<Axis>;

/// The op that gave a tensor its layout. It passes through the ops that keep the shape.
struct Layout {
  enum class Kind : std::uint8_t {
    /// `x[:, None]`, `unsqueeze`, `expand_dims`.
    AddedAxis,
    Reshaped,
    Transposed,
    /// A sparse `meshgrid` and its kin.
    Grid,
    /// A reduction with `keepdims`.
    KeptAxis,
    /// A reduction that dropped its axes.
    Reduced,
  };
  Kind kind;
  Place place;
  /// What the op was applied to.
  std::weak_ptr<const Tensor> source;
  Shape source_shape;
};

struct Facts {
  /// The op that gave the tensor; empty if none was seen.
  Place made_at;
  /// One for each listed axis.
  Axes axes;
  std::shared_ptr<const Layout> layout;
  /// Where the first axis was added, while it has size 1.
  Place batch_added_at;
  /// Whether it was computed with since it got its layout.
  bool is_reworked = false;
  /// Whether its elements are known to have no fractions.
  bool is_whole = false;
  /// Whether it holds the integers of an `arange`, perhaps shifted or scaled.
  bool is_range = false;
  /// Whether its axes were put together by a matrix product or along a diagonal.
  bool is_composed = false;
  /// Whether it was padded and since then only reshaped and sliced, which is how rows are skewed.
  bool is_padded = false;
};

}  // namespace tsensor::lints
