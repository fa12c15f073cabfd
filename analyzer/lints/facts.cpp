#include "analyzer/lints/facts.hpp"

#include <algorithm>
#include <cmath>

#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/lints/lint.hpp"
#include "interpreter/values/containers.hpp"

namespace tsensor::lints {
namespace {

constexpr std::string_view kElementwiseFunctions =
    "add subtract sub multiply mul divide div true_divide equal eq not_equal ne isclose allclose "
    "maximum minimum where squared_difference";
constexpr std::string_view kProducts = "matmul mm bmm dot";
constexpr std::string_view kTransposingNames = "T mT H t transpose permute swapaxes swapdims";
/// These keep the shape of a square matrix, and not the meaning of its axes.
constexpr std::string_view kMatrixFunctions =
    "einsum rearrange rot90 moveaxis movedim matrix_transpose inv inverse pinv cov corrcoef "
    "reshape view";
constexpr std::string_view kRounders =
    "round rint around floor ceil trunc fix sign zeros ones zeros_like ones_like eye identity "
    "bernoulli one_hot floor_divide";
/// Whole numbers in, whole numbers out.
constexpr std::string_view kExactFunctions =
    "float double half to type astype cast asarray array tensor as_tensor from_numpy numpy cpu "
    "detach clone copy reshape view flatten ravel squeeze unsqueeze expand_dims transpose permute "
    "abs absolute negative sum prod cumsum max min maximum minimum clip clamp where add subtract "
    "multiply stack concatenate cat full full_like arange repeat tile sort dot matmul";

bool has_new_axis(const Value& index) {
  const auto* tuple = index.as<Tuple>();
  return tuple != nullptr ? std::ranges::any_of(tuple->items, &Value::is_none) : index.is_none();
}

/// The axes that `values` name, counted from the front; nothing if one is not known.
std::optional<Integers> axes_named(std::span<const Value> values, int rank) {
  Integers axes;
  for (const Value& value : values) {
    const Values* items = sequence_items(value);
    for (const Value& item : items != nullptr ? std::span(*items) : std::span(&value, 1)) {
      const std::optional<std::int64_t> axis = item.known_integer();
      if (!axis || *axis >= rank || *axis < -rank) return std::nullopt;
      axes.push_back(*axis < 0 ? *axis + rank : *axis);
    }
  }
  return axes;
}

/// Whether `part` is one row, column or the like of `whole`.
bool is_one_slice_of(const Shape& part, const Shape& whole) {
  if (part.listed() != whole.listed()) return false;
  for (int axis = 0; axis < part.listed(); ++axis) {
    if (part[axis].is(1) && !whole[axis].is(1)) return true;
  }
  return false;
}

/// Works out the facts of one result from those of the operands.
class Inference {
 public:
  Inference(const Step& step, State& state, const Tensor& result)
      : step_(step), state_(state), result_(result) {}

  Facts facts() && {
    facts_.made_at = step_.place();
    facts_.is_whole = is_whole();
    facts_.is_range = step_.name == "arange" && is_integer(result_.dtype);
    facts_.is_composed =
        step_.is_layer() ||
        is_among(step_.name,
                 "eye identity diag diag_embed outer cdist linear einsum tensordot inner");
    facts_.is_padded = is_padded();
    if (!step_.tensors.empty()) follow_operands();
    if (result_.shape.listed() > 0 && result_.shape[0].is(1)) {
      facts_.batch_added_at = adds_batch()            ? step_.place()
                              : step_.tensors.empty() ? Place()
                                                      : of_first().batch_added_at;
    }
    if (is_among(step_.name, "meshgrid ix_ indices") || is_grid_subscript()) {
      set_layout(Layout::Kind::Grid);
    }
    if (std::ssize(facts_.axes) != result_.shape.listed())
      facts_.axes = Axes(result_.shape.listed());
    return std::move(facts_);
  }

 private:
  const Tensor& first() const { return *step_.tensors.front().tensor; }
  const Facts& of(const TensorUse& operand) const { return state_.facts_of(operand.tensor); }
  const Facts& of_first() const { return of(step_.tensors.front()); }
  bool is_grid_subscript() const {
    const Node& node = step_.node();
    return node.kind == NodeKind::Subscript && node[0].name == std::string_view("ogrid");
  }

  void follow_operands() {
    const Node& node = step_.node();
    if (node.kind == NodeKind::Subscript) {
      const Value& index = step_.operation.operands.back().value;
      if (has_new_axis(index)) {
        regroup(Layout::Kind::AddedAxis);
      } else if (has_added_axis() && has_unit_axis()) {
        facts_.layout = of_first().layout;
      }
      if (index.is(Value::Tag::Int) && !of_first().axes.empty()) {
        facts_.axes.assign(of_first().axes.begin() + 1, of_first().axes.end());
      }
    } else if (is_among(step_.name, "unsqueeze expand_dims atleast_2d atleast_3d")) {
      regroup(Layout::Kind::AddedAxis);
    } else if (is_among(step_.name, "rearrange repeat reduce Rearrange") && has_unit_axis()) {
      // The pattern spells out each axis of size 1, and may move the others.
      set_layout(Layout::Kind::AddedAxis);
    } else if (is_among(step_.name, "reshape view unflatten")) {
      regroup(Layout::Kind::Reshaped);
    } else if (is_among(step_.name, kTransposingNames)) {
      transpose();
    } else if (node.op == Operator::MatMul || is_among(step_.name, kProducts)) {
      multiply();
    } else if (is_among(step_.name, kReductions) && step_.operands.axis()) {
      reduce();
    } else if (step_.is_layer()) {
      keep_inner_unit_axis();
    } else if (!is_among(step_.name, kMatrixFunctions) &&
               (step_.tensors.size() == 1 || combines_elements(step_))) {
      broadcast();
    }
  }

  bool has_added_axis() const {
    return of_first().layout && of_first().layout->kind == Layout::Kind::AddedAxis;
  }

  bool has_unit_axis() const {
    return without_unit_axes(result_.shape).listed() < result_.shape.listed();
  }

  /// Whether the result's first axis has size 1 by this step's choice.
  bool adds_batch() const {
    if (step_.tensors.empty()) {
      const auto operands = step_.operation.operands;
      const Values* sizes = operands.empty() ? nullptr : sequence_items(operands[0].value);
      if (operands.empty() || (sizes != nullptr && sizes->empty())) return false;
      const Value& size = sizes != nullptr ? sizes->front() : operands[0].value;
      return size.known_integer() == 1 && !size.is_measured();
    }
    const Shape& source = first().shape;
    return !source.is_open() && (result_.shape.listed() > source.listed() || is_plural(source[0]));
  }

  bool is_padded() const {
    if (step_.name == "pad") return true;
    if (is_among(step_.name, "cat concat concatenate hstack")) {
      const std::vector<TensorUse> parts = step_.operands.tensors(true);
      return parts.size() == 2 && std::ranges::count_if(parts, [&](const TensorUse& part) {
                                    return is_one_slice_of(part.tensor->shape, result_.shape);
                                  }) == 1;
    }
    return !step_.tensors.empty() && of_first().is_padded &&
           (step_.node().kind == NodeKind::Subscript ||
            is_among(step_.name, "reshape view flatten narrow slice contiguous"));
  }

  void set_layout(Layout::Kind kind) {
    Layout layout{kind, step_.place()};
    for (const Operand& operand : step_.operation.operands) {
      const auto* object = operand.value.as<TensorObject>();
      if (object == nullptr) continue;
      layout.source = object->tensor;
      layout.source_shape = object->tensor->shape;
      break;
    }
    facts_.layout = std::make_shared<const Layout>(std::move(layout));
  }

  /// Where only axes of size 1 come or go, the others stay what they were.
  void regroup(Layout::Kind kind) {
    const Facts& source = of_first();
    // A vector that is also turned into a column scales both axes, as in `d[:, None] * A * d`.
    if (source.layout && source.layout->kind == Layout::Kind::Reduced && has_rank(result_, 2)) {
      state_.findings.excuse(kMisalignedReduction, source.layout->place.node);
    }
    set_layout(kind);
    facts_.is_range = source.is_range;
    if (!is_same_shape(without_unit_axes(first().shape), without_unit_axes(result_.shape))) return;
    int from = 0;
    for (const Size size : result_.shape.sizes) {
      while (!size.is(1) && first().shape[from].is(1)) ++from;
      facts_.axes.push_back(size.is(1) ? Axis() : source.axes[from++]);
    }
  }

  void transpose() {
    set_layout(has_added_axis() && has_unit_axis() ? Layout::Kind::AddedAxis
                                                   : Layout::Kind::Transposed);
    const int rank = first().shape.listed();
    Values arguments;
    for (const Operand& operand : step_.operation.operands) {
      if (tensor_of(operand.value) == nullptr) arguments.push_back(operand.value);
    }
    const std::optional<Integers> named = axes_named(arguments, rank);
    facts_.is_composed = true;
    if (!named || first().shape.is_open() || rank < 2) return;
    const Axes& source = of_first().axes;
    const bool swaps = step_.name.starts_with("swap") ||
                       (step_.name == "transpose" && first().library == Library::Torch);
    facts_.axes = source;
    if (swaps && named->size() == 2) {
      std::swap(facts_.axes[(*named)[0]], facts_.axes[(*named)[1]]);
    } else if (step_.name == "mT") {
      std::swap(facts_.axes[rank - 2], facts_.axes[rank - 1]);
    } else if (std::ssize(*named) == rank) {
      for (int axis = 0; axis < rank; ++axis) facts_.axes[axis] = source[(*named)[axis]];
    } else {
      std::ranges::reverse(facts_.axes);
    }
  }

  void multiply() {
    facts_.is_composed = true;
    if (step_.tensors.size() != 2) return;
    const Axes& left = of_first().axes;
    const Axes& right = of(step_.tensors[1]).axes;
    if (left.empty() || right.empty()) return;
    for (const Axis& axis : std::span(left).first(left.size() - 1)) {
      facts_.axes.push_back(axis.relative());
    }
    if (right.size() > 1) facts_.axes.push_back(right.back().relative());
    keep_inner_unit_axis();
  }

  void reduce() {
    const Value axis = step_.operands.axis()->value;
    const std::optional<Integers> dropped = axes_named({&axis, 1}, first().shape.listed());
    if (!dropped || first().shape.is_open()) return;
    const bool keeps = result_.shape.listed() == first().shape.listed();
    set_layout(keeps ? Layout::Kind::KeptAxis : Layout::Kind::Reduced);
    const Axes& source = of_first().axes;
    for (std::size_t i = 0; i < source.size(); ++i) {
      const bool is_dropped = std::ranges::count(*dropped, static_cast<std::int64_t>(i)) > 0;
      if (keeps || !is_dropped) facts_.axes.push_back(is_dropped ? Axis() : source[i]);
    }
  }

  /// A layer's output is a new quantity, but an axis added in the middle still waits for its pair.
  void keep_inner_unit_axis() {
    if (result_.shape.listed() > 2 && result_.shape.listed() == first().shape.listed() &&
        !result_.shape[-1].is(1)) {
      facts_.layout = of_first().layout;
    }
  }

  void broadcast() {
    const auto is_full = [&](const TensorUse& operand) {
      return is_same_shape(operand.tensor->shape, result_.shape);
    };
    const auto full = std::ranges::find_if(step_.tensors, is_full);
    if (full == step_.tensors.end() && step_.tensors.size() == 1) return;
    if (full != step_.tensors.end()) {
      const Facts& source = of(*full);
      facts_.axes = source.axes;
      facts_.layout = source.layout;
      facts_.is_composed = facts_.is_composed || source.is_composed;
      facts_.is_range = source.is_range && is_integer(result_.dtype);
      facts_.is_reworked = source.is_reworked || step_.node().kind == NodeKind::Binary;
    } else {
      facts_.axes = Axes(result_.shape.listed());
      facts_.is_composed = true;
    }
    for (const TensorUse& operand : step_.tensors) {
      const Facts& source = of(operand);
      const Shape& shape = operand.tensor->shape;
      // A column that met one made without intent is not known to be meant as a column any more.
      const bool is_reduced = facts_.layout && facts_.layout->kind == Layout::Kind::Reduced;
      if (is_full(operand) && !source.layout && !is_reduced) facts_.layout = nullptr;
      const int shift = result_.shape.listed() - shape.listed();
      for (int axis = 0; shift >= 0 && axis < shape.listed(); ++axis) {
        if (!shape[axis].is(1) && !step_.is_suspect)
          facts_.axes[axis + shift].join_family(source.axes[axis]);
      }
    }
  }

  bool is_whole() const {
    // Where there are values, a store looks at those.
    if (!is_float(result_.dtype) || result_.has_data()) return false;
    const Node& node = step_.node();
    if (node.op == Operator::FloorDivide) return true;
    if (is_among(step_.name, kRounders)) {
      const bool rounds = step_.name.ends_with("round");
      return !rounds || (step_.operands.after_first_tensor().empty() &&
                         step_.operands.keyword("decimals") == nullptr);
    }
    const bool is_exact = node.kind == NodeKind::Call
                              ? is_among(step_.name, kExactFunctions)
                              : node.op != Operator::Divide && node.op != Operator::Power;
    return is_exact && std::ranges::none_of(step_.operation.operands, [&](const Operand& operand) {
             return operand.value.is_unknown() || may_have_fraction(operand.value, state_);
           });
  }

  const Step& step_;
  State& state_;
  const Tensor& result_;
  Facts facts_;
};

}  // namespace

Axis Axis::relative() const {
  Axis axis;
  join_family(axis);
  return axis;
}

void Axis::join_family(const Axis& other) const {
  std::shared_ptr<Link> taller = root();
  std::shared_ptr<Link> shorter = other.root();
  if (taller == shorter) return;
  if (taller->height < shorter->height) std::swap(taller, shorter);
  taller->height = std::max(taller->height, shorter->height + 1);
  shorter->parent = std::move(taller);
}

const std::shared_ptr<Axis::Link>& Axis::root() const {
  const std::shared_ptr<Link>* link = &link_;
  while ((*link)->parent != nullptr) link = &(*link)->parent;
  return *link;
}

bool combines_elements(const Step& step) {
  const Node& node = step.node();
  if (step.tensors.size() < 2) return false;
  if (node.kind != NodeKind::Call) return node.op != Operator::None && node.op != Operator::MatMul;
  return is_among(step.name, kElementwiseFunctions) ||
         (is_among(step.name, "max min") && step.tensors.front().tensor->library == Library::Torch);
}

bool may_have_fraction(const Value& value, const State& state) {
  if (value.is(Value::Tag::Float)) return value.real() != std::trunc(value.real());
  if (const Values* items = sequence_items(value)) {
    const auto read =
        std::span(*items).first(std::min<std::size_t>(items->size(), kMostElementsRead));
    return std::ranges::any_of(read, [&](const Value& item) {
      // A list may hold itself.
      return sequence_items(item) != nullptr || may_have_fraction(item, state);
    });
  }
  const Tensor* tensor = tensor_of(value);
  if (tensor == nullptr) return value.is_unknown(Value::Sort::Float);
  if (!is_float(tensor->dtype)) return false;
  if (!tensor->has_data()) return !state.facts_of(tensor).is_whole;
  for (std::int64_t i = 0; i < readable_elements(*tensor); ++i) {
    if (tensor->real_at(i) != std::trunc(tensor->real_at(i))) return true;
  }
  return false;
}

void meet_operands(const Step& step, State& state) {
  for (const Operand& operand : step.operation.operands) {
    const auto* object = operand.value.as<TensorObject>();
    if (object == nullptr || state.facts.find(object->tensor.get()) != nullptr) continue;
    state.facts.set(object->tensor, {.axes = Axes(object->tensor->shape.listed())});
  }
}

void record_facts(const Step& step, State& state) {
  for (const auto& result : tensors_in(step.operation.result)) {
    const Facts* known = state.facts.find(result.get());
    if (known == nullptr) {
      state.facts.set(result, Inference(step, state, *result).facts());
    } else if (known->is_whole &&
               (is_statement(step.node()) || called_name(step.node()).ends_with('_'))) {
      // A tensor that was written to keeps its axes, and may now hold anything.
      Facts written = *known;
      written.is_whole = false;
      state.facts.set(result, std::move(written));
    }
  }
}

std::uint64_t digest_of(const Facts& facts) {
  constexpr std::uint64_t kMultiplier = 1'000'003;
  std::uint64_t digest = 0;
  for (const Node* node : {facts.made_at.node, facts.batch_added_at.node,
                           facts.layout ? facts.layout->place.node : nullptr})
    digest = digest * kMultiplier + std::hash<const Node*>()(node);
  for (const bool flag :
       {facts.is_reworked, facts.is_whole, facts.is_range, facts.is_composed, facts.is_padded})
    digest = digest * 2 + (flag ? 1 : 0);
  return digest;
}

void copy_facts(const Tensor& original, const std::shared_ptr<const Tensor>& copy,
                const TensorPairs& inputs, State& state) {
  const Facts* known = state.facts.find(&original);
  if (known == nullptr) return;
  const auto counterpart = [&](const Axis& axis) {
    for (const auto& [then, now] : inputs) {
      if (state.facts.find(now.get()) == nullptr)
        state.facts.set(now, {.axes = Axes(now->shape.listed())});
      const Axes& earlier = state.facts_of(then.get()).axes;
      const Axes& later = state.facts_of(now.get()).axes;
      for (std::size_t i = 0; i < std::min(earlier.size(), later.size()); ++i)
        if (earlier[i].is_related(axis)) return earlier[i] == axis ? later[i] : later[i].relative();
    }
    return axis;
  };
  Facts facts = *known;
  for (Axis& axis : facts.axes) axis = counterpart(axis);
  state.facts.set(copy, std::move(facts));
}

}  // namespace tsensor::lints
