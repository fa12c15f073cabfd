#include <algorithm>

#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/lints/lint.hpp"
#include "interpreter/values/containers.hpp"
#include "runtime/call.hpp"

namespace tsensor::lints {
namespace {

constexpr std::string_view kOuterBroadcast = "outer-broadcast";
constexpr std::string_view kMisaligned = "misaligned-reduction";

constexpr std::string_view kBinaryFunctions =
    "add subtract sub multiply mul divide div true_divide equal eq not_equal ne isclose maximum "
    "minimum where squared_difference";
constexpr std::string_view kElementwiseLosses =
    "mse_loss l1_loss smooth_l1_loss huber_loss kl_div poisson_nll_loss hinge_embedding_loss "
    "soft_margin_loss MSELoss L1Loss SmoothL1Loss HuberLoss KLDivLoss PoissonNLLLoss "
    "HingeEmbeddingLoss SoftMarginLoss";

bool combines_elements(const Step& step) {
  const Node& node = step.node();
  if (step.result == nullptr || step.tensors.size() < 2) return false;
  if (node.kind == NodeKind::Call) return is_among(step.name, kBinaryFunctions);
  return node.op != Operator::None && node.op != Operator::MatMul;
}

bool has_new_axis(const Value& index) {
  const auto* tuple = index.as<Tuple>();
  return tuple != nullptr ? std::ranges::any_of(tuple->items, &Value::is_none) : index.is_none();
}

/// The axes of `source` that a reduction over `axes` leaves, or nothing if they are not known.
std::optional<Integers> remaining_axes(const Shape& source, const Value& axes) {
  const Values* items = sequence_items(axes);
  std::vector<bool> is_dropped(source.listed());
  for (const Value& item : items != nullptr ? std::span(*items) : std::span(&axes, 1)) {
    const std::optional<std::int64_t> axis = item.known_integer();
    if (!axis || *axis >= source.listed() || *axis < -source.listed()) return std::nullopt;
    is_dropped[*axis < 0 ? *axis + source.listed() : *axis] = true;
  }
  Integers remaining;
  for (int axis = 0; axis < source.listed(); ++axis) {
    if (!is_dropped[axis]) remaining.push_back(axis);
  }
  return remaining;
}

std::optional<History> history_made_by(const Step& step, const Tensor& result) {
  const Shape& source = step.tensors.front().tensor->shape;
  History history{History::Kind::AddedAxis, step.place()};
  if (step.node().kind == NodeKind::Subscript) {
    if (!has_new_axis(step.operation.operands.back().value)) return std::nullopt;
  } else if (is_among(step.name, "reshape view")) {
    history.kind = History::Kind::Reshaped;
  } else if (is_among(step.name, kReductions)) {
    const std::optional<Operand> axis = step.operands.axis();
    const auto remaining = axis ? remaining_axes(source, axis->value) : std::nullopt;
    if (!remaining || source.is_open()) return std::nullopt;
    const bool drops = has_rank(result, static_cast<int>(remaining->size()));
    history.kind = drops ? History::Kind::Reduced : History::Kind::KeptAxis;
    history.remaining = *remaining;
    history.source_shape = source;
  } else if (!is_among(step.name, "unsqueeze expand_dims")) {
    return std::nullopt;
  }
  for (const Operand& operand : step.operation.operands) {
    if (operand.node != step.tensors.front().node) continue;
    if (const auto* object = operand.value.as<TensorObject>()) history.source = object->tensor;
  }
  return history;
}

/// Whether the column was made in order to be paired with every element of `flat`.
bool is_deliberate(const Step& step, const Tensor& column, const Tensor& flat, const State& state) {
  const History* made = state.history_of(&column);
  if (made == nullptr) return false;
  if (made->kind == History::Kind::AddedAxis) return true;
  if (made->kind == History::Kind::KeptAxis) {
    // Squared norms are summed this way to get the distances between all pairs.
    const History* other = state.history_of(&flat);
    return other != nullptr && other->kind == History::Kind::Reduced &&
           called_name(*other->place.node) == called_name(*made->place.node);
  }
  return made->source.lock().get() == &flat || step.node().op == Operator::Multiply ||
         (made->place.file == step.place().file &&
          contains(step.node().span, made->place.node->span));
}

/// Whether broadcasting lines the reduction's result up with other axes than it came from.
bool is_misaligned(const History& reduction, const Tensor& other) {
  const Shape& source = reduction.source_shape;
  if (!is_same_shape(source, other.shape)) return false;
  const int shift = source.listed() - static_cast<int>(reduction.remaining.size());
  for (int i = 0; i + shift < source.listed(); ++i) {
    const auto axis = static_cast<int>(reduction.remaining[i]);
    if (axis != i + shift && is_plural(source[axis]) &&
        equal(source[axis], source[i + shift]) == Truth::Yes) {
      return true;
    }
  }
  return false;
}

}  // namespace

void record_history(const Step& step, State& state) {
  if (step.tensors.empty()) return;
  for (const auto& result : tensors_in(step.operation.result)) {
    if (std::optional<History> made = history_made_by(step, *result)) {
      // A vector that is also turned into a column scales both axes, as in `d[:, None] * A * d`.
      const History* source = state.history_of(step.tensors.front().tensor);
      if (source != nullptr && source->kind == History::Kind::Reduced && has_rank(*result, 2) &&
          made->kind <= History::Kind::Reshaped) {
        state.findings.excuse(kMisaligned, source->place.node);
      }
      state.histories.set(result, std::make_shared<const History>(std::move(*made)));
      continue;
    }
    if (step.node().op == Operator::MatMul) continue;
    if (step.tensors.size() > 1 && !combines_elements(step)) continue;
    for (const TensorUse& operand : step.tensors) {
      const auto* history = state.histories.find(operand.tensor);
      if (history == nullptr || !is_same_shape(operand.tensor->shape, result->shape)) continue;
      // A layer's output is a new quantity, even where it has the shape of the input.
      if (step.operation.callee.as<Instance>() == nullptr) state.histories.set(result, *history);
      break;
    }
  }
}

void check_outer_broadcast(const Step& step, State& state) {
  if (!combines_elements(step) || !has_rank(*step.result, 2)) return;
  const Size count = step.result->shape[0];
  if (!is_plural(count) || equal(count, step.result->shape[1]) != Truth::Yes) return;
  const TensorUse* column = nullptr;
  const TensorUse* flat = nullptr;
  for (const TensorUse& operand : step.tensors) {
    const Shape& shape = operand.tensor->shape;
    if (is_same_shape(shape, step.result->shape)) return;
    if (is_same_shape(shape, {count, 1})) column = &operand;
    if (is_same_shape(shape, {count})) flat = &operand;
  }
  if (column == nullptr || flat == nullptr) return;
  if (is_deliberate(step, *column->tensor, *flat->tensor, state)) return;
  Diagnostic* warning = state.findings.warn(
      kOuterBroadcast, step,
      fmt::format("a column {} and a flat vector {} broadcast to {}, which pairs every element "
                  "with every other",
                  column->tensor->shape, flat->tensor->shape, step.result->shape));
  if (warning == nullptr) return;
  warning->notes.push_back(
      {fmt::format("to pair them one to one, flatten {}; to keep all pairs, give {} a leading axis",
                   step.text_of(column->node), step.text_of(flat->node))});
}

void check_loss_target(const Step& step, State& state) {
  if (step.tensors.size() < 2 || !is_among(step.name, kElementwiseLosses)) return;
  const Shape& input = step.tensors[0].tensor->shape;
  const Shape& target = step.tensors[1].tensor->shape;
  if (input.is_open() || target.is_open() || target.element_count().is(1)) return;
  bool is_repeated = false;
  for (int axis = -1; axis >= -std::max(input.listed(), target.listed()); --axis) {
    const Size ours = -axis <= input.listed() ? input[axis] : Size(1);
    const Size theirs = -axis <= target.listed() ? target[axis] : Size(1);
    is_repeated |= (ours.is(1) && is_plural(theirs)) || (theirs.is(1) && is_plural(ours));
  }
  if (!is_repeated) return;
  state.findings.warn("loss-broadcast", step,
                      fmt::format("the shapes {} and {} differ, so {} broadcasts them and compares "
                                  "elements that do not belong together",
                                  input, target, step.name));
}

void check_reduction_alignment(const Step& step, State& state) {
  if (!combines_elements(step) || step.tensors.size() != 2) return;
  for (const int side : {0, 1}) {
    const TensorUse& reduced = step.tensors[side];
    const History* history = state.history_of(reduced.tensor);
    if (history == nullptr || history->kind != History::Kind::Reduced) continue;
    if (!is_misaligned(*history, *step.tensors[1 - side].tensor)) continue;
    Diagnostic* warning = state.findings.warn(
        kMisaligned, step,
        fmt::format("{} lines up with the last axes of {}, not with those it came from; it fits "
                    "only because their sizes are equal",
                    reduced.tensor->shape, history->source_shape));
    if (warning == nullptr) return;
    const bool is_torch = reduced.tensor->library == Library::Torch;
    warning->notes.push_back({fmt::format("{} on {} drops the axis that {}=True would keep",
                                          quoted_source(history->place),
                                          line_text(history->place, step.place().file->path()),
                                          is_torch ? "keepdim" : "keepdims"),
                              Location::of(history->place)});
    state.findings.tie(*warning, history->place.node);
  }
}

}  // namespace tsensor::lints
