#include <algorithm>

#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/lints/lint.hpp"
#include "runtime/call.hpp"

namespace tsensor::lints {
namespace {

constexpr std::string_view kOuterBroadcast = "outer-broadcast";
/// An axis that was added this few lines above its use was added for that use.
constexpr int kNearLines = 6;

constexpr std::string_view kElementwiseLosses =
    "mse_loss l1_loss smooth_l1_loss huber_loss kl_div poisson_nll_loss hinge_embedding_loss "
    "soft_margin_loss gaussian_nll_loss MSELoss L1Loss SmoothL1Loss HuberLoss KLDivLoss "
    "PoissonNLLLoss HingeEmbeddingLoss SoftMarginLoss GaussianNLLLoss";

/// The size of an axis counted from the end, as broadcasting sees it.
Size broadcast_size(const Shape& shape, int axis) {
  return -axis <= shape.listed() ? shape[axis] : Size(1);
}

/// Whether broadcasting repeats `shape` along an axis of `other`.
bool is_stretched(const Shape& shape, const Shape& other) {
  for (int axis = -1; axis >= -other.listed(); --axis) {
    if (broadcast_size(shape, axis).is(1) && is_plural(other[axis])) return true;
  }
  return false;
}

/// Two operands with the same elements, which an axis of size 1 sets at right angles.
struct Crossing {
  const TensorUse& column;
  const TensorUse& flat;
};

std::optional<Crossing> crossing_in(const Step& step) {
  for (const TensorUse& column : step.tensors) {
    for (const TensorUse& flat : step.tensors) {
      const Shape& upright = column.tensor->shape;
      const Shape& lying = flat.tensor->shape;
      if (upright.is_open() || lying.is_open() || upright.listed() < lying.listed()) continue;
      if (!is_stretched(upright, lying) || !is_stretched(lying, upright)) continue;
      if (is_same_shape(without_unit_axes(upright), without_unit_axes(lying))) {
        return Crossing{column, flat};
      }
    }
  }
  return std::nullopt;
}

bool is_operation(const Step& step, Operator op, std::string_view names) {
  return step.node().op == op || is_among(step.name, names);
}

bool is_near(Place above, Place use) {
  return above.file == use.file && above.line() <= use.line() &&
         use.line() - above.line() <= kNearLines && function_of(above) == function_of(use);
}

/// Whether the two were laid out in order to pair each element with every other.
bool is_deliberate(const Step& step, const Crossing& pair, const State& state) {
  const Facts& column = state.facts_of(pair.column.tensor);
  const Facts& flat = state.facts_of(pair.flat.tensor);
  const bool multiplies = is_operation(step, Operator::Multiply, "mul multiply");
  const bool adds = is_operation(step, Operator::Add, "add");
  const bool subtracts = is_operation(step, Operator::Subtract, "sub subtract");
  // The corners of the overlaps between all boxes, and masks from positions.
  if (is_among(step.name, "max min maximum minimum")) return true;
  // `ones((n, 1)) * row` and `zeros((n, 1)) + row` repeat the row.
  if (pair.column.node != nullptr &&
      called_name(*pair.column.node) == (multiplies ? "ones" : "zeros") && (multiplies || adds)) {
    return true;
  }
  if (flat.is_range && is_integer(pair.column.tensor->dtype)) return true;
  if (flat.layout && flat.layout->kind < Layout::Kind::KeptAxis &&
      pair.flat.tensor->shape.listed() > 1 && pair.flat.tensor->shape[0].is(1)) {
    return true;
  }
  if (pair.column.tensor->shape.listed() == pair.flat.tensor->shape.listed()) {
    return column.layout || flat.layout || !subtracts;
  }
  if (!column.layout) return false;

  const Layout& made = *column.layout;
  if (made.kind == Layout::Kind::Grid) return true;
  if (made.kind == Layout::Kind::KeptAxis) {
    // Norms are combined this way to get the distances or the cosines between all pairs.
    return (adds || multiplies) && flat.layout && flat.layout->kind == Layout::Kind::Reduced &&
           called_name(*flat.layout->place.node) == called_name(*made.place.node);
  }
  if (made.kind == Layout::Kind::Transposed) return pair.flat.tensor->shape.listed() > 1;
  const bool is_inline = made.place.file == step.place().file &&
                         contains(statement_of(step.place()).node->span, made.place.node->span);
  if (is_inline || made.source.lock().get() == pair.flat.tensor) return true;
  // A column that has been through a formula is data, and what it meets was meant to match it.
  if (column.is_reworked && (adds || subtracts)) return false;
  if (made.kind == Layout::Kind::Reshaped && (!multiplies || column.is_reworked)) return false;
  return is_near(made.place, step.place()) || pair.flat.tensor->shape.listed() > 1;
}

/// Whether broadcasting lines a reduction's result up with other axes than it came from.
bool is_misaligned(const Step& step, const TensorUse& reduced, const TensorUse& whole,
                   const State& state) {
  const Facts& ours = state.facts_of(reduced.tensor);
  const Facts& theirs = state.facts_of(whole.tensor);
  const Shape& shape = whole.tensor->shape;
  const int shift = shape.listed() - reduced.tensor->shape.listed();
  if (shift <= 0 || shape.is_open()) return false;
  bool is_linked = false;
  for (int i = 0; i + shift < shape.listed(); ++i) {
    const Axis& axis = ours.axes[i];
    const Axis& met = theirs.axes[i + shift];
    const Size size = reduced.tensor->shape[i];
    const auto is_kin = [&](const Axis& other) { return other.is_related(axis); };
    const bool has_kin = std::ranges::any_of(theirs.axes, is_kin);
    is_linked = is_linked || has_kin;
    if (!is_plural(size) || equal(size, shape[i + shift]) != Truth::Yes || met == axis) continue;
    if (std::ranges::count(theirs.axes, axis) > 0 || (has_kin && !is_kin(met))) return true;
  }
  // With nothing to link them, two tables of one shape are taken to be laid out alike.
  const std::shared_ptr<const Tensor> source = ours.layout->source.lock();
  return !is_linked && !theirs.is_composed && shape.listed() == 2 && source != nullptr &&
         is_operation(step, Operator::Divide, "div divide") && is_plural(shape[0]) &&
         is_same_shape(source->shape, {shape[1], shape[1]}) &&
         is_same_shape(source->shape, shape) &&
         state.facts_of(source.get()).axes[0] == ours.axes[0];
}

}  // namespace

void check_outer_broadcast(const Step& step, State& state) {
  if (!combines_elements(step)) return;
  const std::optional<Crossing> pair = crossing_in(step);
  if (!pair || state.findings.is_settled(kOuterBroadcast, &step.node())) return;
  const Shape& column = pair->column.tensor->shape;
  const Shape& flat = pair->flat.tensor->shape;
  Shape both = column;
  for (int axis = -1; axis >= -flat.listed(); --axis) {
    if (both[axis].is(1)) both[axis] = flat[axis];
  }
  const auto is_full = [&](const TensorUse& use) { return is_same_shape(use.tensor->shape, both); };
  if (std::ranges::any_of(step.tensors, is_full) || is_deliberate(step, *pair, state)) {
    return state.findings.excuse(kOuterBroadcast, &step.node());
  }
  const std::string operands = flat.listed() == 1
                                   ? fmt::format("a column {} and a flat vector {}", column, flat)
                                   : fmt::format("{} and {}", column, flat);
  Diagnostic* warning = state.findings.warn(
      kOuterBroadcast, step,
      fmt::format("{} broadcast to {}, which pairs every element with every other", operands,
                  both));
  note_maker(*warning, step, pair->column, state);
  warning->notes.push_back(
      {flat.listed() == 1
           ? fmt::format(
                 "to pair them one to one, flatten {}; to keep all pairs, give {} a leading axis",
                 step.text_of(pair->column.node), step.text_of(pair->flat.node))
           : "to pair them one to one, give both the same shape"});
}

void check_loss_target(const Step& step, State& state) {
  if (step.tensors.size() < 2 || !is_among(step.name, kElementwiseLosses)) return;
  const Shape& input = step.tensors[0].tensor->shape;
  const Shape& target = step.tensors[1].tensor->shape;
  if (input.is_open() || target.is_open() || target.element_count().is(1)) return;
  if (!is_stretched(input, target) && !is_stretched(target, input)) return;
  const auto has_added_axis = [&](const TensorUse& operand) {
    const Layout* made = state.facts_of(operand.tensor).layout.get();
    return made != nullptr && made->kind == Layout::Kind::AddedAxis;
  };
  // A table of costs for all pairs, as matching needs.
  if (is_stretched(input, target) && is_stretched(target, input) &&
      has_added_axis(step.tensors[0]) && has_added_axis(step.tensors[1])) {
    return;
  }
  Diagnostic* warning = state.findings.warn(
      "loss-broadcast", step,
      fmt::format("the shapes {} and {} differ, so {} broadcasts them and compares elements that "
                  "do not belong together",
                  input, target, step.name));
  if (warning == nullptr) return;
  for (const int side : {0, 1}) note_maker(*warning, step, step.tensors[side], state);
}

void check_reduction_alignment(const Step& step, State& state) {
  if (!combines_elements(step) || step.tensors.size() != 2) return;
  for (const int side : {0, 1}) {
    const TensorUse& reduced = step.tensors[side];
    const TensorUse& whole = step.tensors[1 - side];
    const Layout* made = state.facts_of(reduced.tensor).layout.get();
    if (made == nullptr || made->kind != Layout::Kind::Reduced) continue;
    if (!is_misaligned(step, reduced, whole, state)) continue;
    step.is_suspect = true;
    Diagnostic* warning = state.findings.warn(
        kMisalignedReduction, step,
        fmt::format("{} lines up with the end of {}, not with the {} that it came from; it fits "
                    "only because the sizes are equal",
                    reduced.tensor->shape, whole.tensor->shape,
                    reduced.tensor->shape.listed() == 1 ? "axis" : "axes"));
    if (warning == nullptr) return;
    const bool is_torch = reduced.tensor->library == Library::Torch;
    warning->notes.push_back(
        {fmt::format("{} on {} drops the axis that {}=True would keep", quoted_source(made->place),
                     step.line_of(made->place), is_torch ? "keepdim" : "keepdims"),
         Location::of(made->place)});
    state.findings.tie(*warning, made->place.node);
  }
}

}  // namespace tsensor::lints
