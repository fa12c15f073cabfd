#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "analyzer/driver.hpp"
#include "analyzer/inspection/layers.hpp"
#include "analyzer/inspection/tensor_map.hpp"
#include "analyzer/origins/launch_words.hpp"
#include "analyzer/origins/scalings.hpp"

namespace tsensor {

/// One tensor's way through an op or a layer.
struct Transit {
  Place place;
  /// Where the layer was built, if it is one.
  Place built_at;
  Shape input;
  Shape output;
  /// The layer's class.
  std::string name;
  /// Its stride, scale or kernel: whichever does most to the lengths of its input.
  std::optional<Size> setting;
};

/// The expression that chose a size.
struct Origin {
  Place place;
  /// The size, and the shapes of the tensors that it was computed from. Both are left out for an
  /// expression that has given many different sizes.
  std::optional<Size> size;
  std::vector<Shape> inputs;
  /// The innermost layers that the expression ran.
  std::vector<Transit> layers;
  /// The integers that the expression was given.
  std::vector<Size> parts;
  /// Set if the expression only read the size from a flag or a file.
  std::shared_ptr<const OuterPlace> outer;
};

/// A step that changed the size of an axis.
struct Resize {
  Place place;
  Place built_at;
  Size before;
  Size after;
  /// As in a Transit; both are empty for an op.
  std::string name;
  std::optional<Size> setting;

  /// Whether it did more than scale the axis, as a convolution without padding does.
  bool is_uneven() const;
};

/// An operation that gave a tensor.
struct Derivation {
  Place place;
  /// The library's name for what was called.
  std::string name;
  /// Where the layer that was called was built, if one was.
  Place built_at;
  Shape shape;
  std::vector<Shape> inputs;
  DType dtype = DType::Unknown;
  /// Whether the first tensor operand had this dtype already.
  bool inherits_dtype = false;
  const Node* axis = nullptr;
  /// The operation that gave its first tensor operand, while that is still remembered.
  std::weak_ptr<const Derivation> source;

  /// Whether one of its inputs had the shape of its result.
  bool keeps_shape() const;
};

/// The operations behind a tensor, nearest first.
using Lineage = std::vector<std::shared_ptr<const Derivation>>;

/// The way of a call through a layer.
struct Passage {
  LayerStack::Entry entry;
  /// The last sublayers that returned: their classes, and the shapes that they gave.
  std::vector<std::pair<std::string, std::vector<Shape>>> steps;
  bool has_more_steps = false;
  bool has_sublayers = false;
};

/// Follows an evaluation to learn where its sizes and tensors come from. What it keeps is bounded
/// by the size of the source and the number of live tensors.
class Provenance : public Inspector {
 public:
  explicit Provenance(const Launch& launch) : words_(launch) {}

  bool wants_traces() const override { return true; }
  bool wants_names() const override { return true; }
  void on_operation(const Operation& operation) override;
  void on_primitive(const Primitive& primitive) override;
  void on_value(Place place, const Value& value) override;
  void on_layer_entered(Place place, const LayerCall& call) override;
  void on_layer_left(const Value& result) override;
  OriginId origin_for(Place place, Size size, std::span<const Operand> operands) override;
  OriginId origin_outside(Place place, Size size, const OuterPlace& source) override;
  void on_finish(Evaluator& evaluator, Report& report) override;

  const Origin* origin_of(Size size) const;
  const Lineage& lineage_of(const Tensor* tensor) const;
  /// The steps that brought an axis to its size, earliest first.
  /// `layers` are those that gave the shape, if the size has no origin since it never left them.
  std::vector<Resize> resizes_of(const Shape& shape, int axis,
                                 std::span<const Transit> layers = {}) const;
  /// The tensor that an expression gave last, if it is still alive.
  std::shared_ptr<const Tensor> tensor_at(const Node* node) const;
  /// The function of the user's that an expression gave last, or null.
  const Code* function_at(const Node* node) const;
  /// How often an expression has given a value.
  std::int64_t evaluations_of(const Node* node) const;
  /// The first few different integers that an expression gave.
  std::span<const Size> integers_at(const Node* node) const;
  /// What the outermost parts of an expression that give integers gave last.
  std::vector<Size> latest_integers_in(const Node& node) const;
  /// The calls that were evaluated, in the order of their first evaluation.
  const std::vector<Place>& calls() const { return calls_; }
  /// The innermost layers that the latest call of a layer in the source has run.
  const std::vector<Transit>& transits() const { return transits_; }
  /// The last few layers that changed a shape, whatever called them. The latest comes last.
  const std::deque<Transit>& recent_transits() const { return recent_transits_; }
  const Scalings& scalings() const { return scalings_; }
  /// The layers whose calls are under way.
  const std::vector<Passage>& open_layers() const { return open_; }
  /// The call of `layer` that the current exception has left, or null.
  const Passage* abandoned(const Value& layer) const;

 private:
  struct Record {
    std::vector<OriginId> origins;
    std::vector<Size> integers;
    std::optional<Size> latest_integer;
    std::weak_ptr<const Tensor> tensor;
    const Code* function = nullptr;
    std::int64_t evaluations = 0;
  };
  struct Past {
    Lineage lineage;
    /// Made inside a library, so that the lineage is only that of what it was made from.
    bool is_borrowed = false;
  };

  std::vector<Origin> origins_;
  /// By path, line and label.
  std::map<std::tuple<std::string, int, std::string>, std::vector<OriginId>> outer_origins_;
  std::unordered_map<const Node*, Record> records_;
  std::vector<Place> calls_;
  TensorMap<Past> pasts_;
  std::vector<Transit> transits_;
  std::deque<Transit> recent_transits_;
  LayerStack stack_;
  LaunchWords words_;
  Scalings scalings_;
  std::vector<Passage> open_;
  std::vector<Passage> abandoned_;
};

/// The last axis of `shape` that has this very size, from the same origin; or -1.
int axis_holding(const Shape& shape, Size size);
inline bool holds(const Shape& shape, Size size) { return axis_holding(shape, size) >= 0; }
/// Whether an axis holds the product of several of `input`'s, because of `layer`.
bool flattens_to(const Transit& layer, Size size);
/// The last or first axes of `input`, two or more, whose product is `size`; or none.
Sizes merged_axes(const Shape& input, Size size);

}  // namespace tsensor
