#include <algorithm>

#include "analyzer/inspection/layers.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/lints/lint.hpp"
#include "runtime/call.hpp"

namespace tsensor::lints {
namespace {

constexpr std::string_view kSqueezedBatch = "squeezed-batch";
constexpr std::string_view kConstantSoftmax = "constant-softmax";
constexpr std::string_view kSoftmaxes = "softmax log_softmax softmin Softmax LogSoftmax Softmin";

/// Whether `single` has size 1 on the axis where `larger` has its batch.
bool is_batch_of_one(const Shape& single, const Shape& larger) {
  if (single.listed() != larger.listed()) return false;
  // A recurrent layer's state has its batch on the second axis.
  const int axis = larger.listed() > 2 && single[0].is(1) && larger[0].is(1) ? 1 : 0;
  return single[axis].is(1) && is_plural(larger[axis]);
}

/// Whether `place` is in `function`, or in a function that it calls by name.
bool is_under(Place place, const Code& function) {
  const Code* home = place.node != nullptr ? function_of(place) : nullptr;
  bool is_called = home == &function;
  if (home == nullptr || is_called) return is_called;
  visit_nodes(*function.body, [&](const Node& node) {
    is_called = is_called || called_name(node) == home->name.text();
  });
  return is_called;
}

/// Whether the first axis counts matches, or what takes the result does the same with it as
/// without.
bool is_harmless_squeeze(const Step& step, const State& state) {
  const Place source = state.facts_of(step.tensors.front().tensor).made_at;
  if (source.node != nullptr && is_among(called_name(*source.node), "nonzero argwhere where"))
    return true;
  // A store broadcasts its value.
  const Node& statement = *statement_of(step.place()).node;
  if (statement.kind == NodeKind::Assign && &statement[0] == &step.node())
    return statement[1].kind == NodeKind::Subscript;
  const Node* next = enclosing_call(step.place());
  if (next == nullptr) return false;
  const bool is_method =
      (*next)[0].kind == NodeKind::Attribute && (*next)[0].children[0] == &step.node();
  const std::size_t first_other = is_method ? 1 : 2;
  if (!is_method && (next->children.size() < 2 || next->children[1] != &step.node())) return false;
  return is_among(called_name(*next), "view reshape") ||
         (next->children.size() == first_other &&
          is_among(called_name(*next),
                   "numel nelement item flatten ravel atleast_1d sum mean any all"));
}

/// Whether code that is written for batches of any size loses the batch along with another axis.
bool loses_callers_batch(const Step& step, const State& state) {
  const Tensor& input = *step.tensors.front().tensor;
  if (!input.shape[0].is(1) || input.shape.listed() - step.result->shape.listed() < 2) return false;
  const Code* function = function_of(step.place());
  const Facts& facts = state.facts_of(&input);
  const auto is_here = [&](Place place) {
    return place.node != nullptr && function_of(place) == function;
  };
  if (function == nullptr || is_under(facts.batch_added_at, *function)) return false;
  if (is_among(function->name.text(), "forward __call__ call")) return true;
  // Elsewhere a number is often wanted from a 1 x 1 product, or a picture from a given tensor.
  return is_here(facts.made_at) && step.result->shape.listed() > 0 && !input.shape[1].is(1);
}

/// A softmax, or a loss that starts with one.
struct Softmax {
  std::string name;
  const Shape& shape;
  std::optional<std::int64_t> axis;
  /// For one at the end of a `Sequential`.
  Place built_at;
};

std::optional<std::int64_t> implicit_torch_axis(const Shape& shape) {
  if (shape.is_open()) return std::nullopt;
  return shape.listed() <= 1 || shape.listed() == 3 ? 0 : 1;
}

std::optional<Softmax> softmax_in(const Step& step) {
  const Tensor& input = *step.tensors.front().tensor;
  const std::string name(step.name);
  if (is_among(name, "cross_entropy CrossEntropyLoss") && input.shape.listed() > 1) {
    return Softmax{name, input.shape, 1};
  }
  if (step.is_layer() && step.result != nullptr) {
    const Value layer = last_layer_of(step.operation.callee);
    const Instance& last = *layer.as<Instance>();
    static const Name kDim("dim");
    const Value* axis = last.attributes.find(kDim);
    if (!last.type->is_model || !is_among(class_name(layer), kSoftmaxes) || axis == nullptr) {
      return std::nullopt;
    }
    const Shape& shape = step.result->shape;
    return Softmax{class_name(layer), shape,
                   axis->is_none() ? implicit_torch_axis(shape) : axis->known_integer(),
                   last.built_at};
  }
  if (!is_among(name, kSoftmaxes)) return std::nullopt;
  if (const std::optional<Operand> axis = step.operands.axis()) {
    return Softmax{name, input.shape, axis->value.known_integer()};
  }
  if (step.node().children.size() != 2) return std::nullopt;
  return Softmax{name, input.shape,
                 input.library == Library::Torch ? implicit_torch_axis(input.shape) : -1};
}

/// A softmax that is written out ends in `e / e.sum(axis, keepdims=True)`.
void check_normalization(const Step& step, State& state) {
  if (step.node().op != Operator::Divide || step.tensors.size() != 2) return;
  const Tensor& terms = *step.tensors[0].tensor;
  const Facts& total = state.facts_of(step.tensors[1].tensor);
  const Layout* made = total.layout.get();
  if (made == nullptr || made->kind != Layout::Kind::KeptAxis || total.is_reworked) return;
  const Place source = state.facts_of(&terms).made_at;
  if (source.node == nullptr || called_name(*source.node) != "exp" ||
      !is_among(called_name(*made->place.node), "sum reduce_sum") ||
      !is_same_shape(made->source_shape, terms.shape)) {
    return;
  }
  if (!is_same_shape(terms.shape, step.tensors[1].tensor->shape)) {
    return state.findings.excuse(kConstantSoftmax, &step.node());
  }
  if (terms.shape.element_count().is(1)) return;
  state.findings.warn(kConstantSoftmax, step,
                      fmt::format("the sum runs over an axis of size 1 in {}, so every element of "
                                  "this softmax is 1",
                                  terms.shape));
}

}  // namespace

void check_squeeze(const Step& step, State& state) {
  if (step.name != "squeeze" || step.result == nullptr || step.tensors.empty()) return;
  const Shape& shape = step.tensors.front().tensor->shape;
  if (shape.is_open() || shape.listed() < 2 || step.operands.axis()) return;
  const auto [entry, is_first] = state.squeezed.try_emplace(&step.node(), shape);
  const Shape& earlier = entry->second;
  const bool was_single = is_batch_of_one(earlier, shape);
  const bool sees_both = was_single || is_batch_of_one(shape, earlier);
  if (!sees_both && !(is_first && loses_callers_batch(step, state))) return;
  if (state.findings.is_settled(kSqueezedBatch, &step.node())) return;
  if (is_harmless_squeeze(step, state)) return state.findings.excuse(kSqueezedBatch, &step.node());
  Diagnostic* warning =
      state.findings.warn(kSqueezedBatch, step,
                          fmt::format("squeeze() without an axis also drops the batch axis of {}",
                                      was_single ? earlier : shape));
  if (sees_both) {
    warning->notes.push_back({fmt::format("it is given {} too, and then that axis stays",
                                          was_single ? shape : earlier)});
  }
  warning->notes.push_back({"name the axis to remove"});
}

void check_softmax(const Step& step, State& state) {
  if (step.tensors.empty()) return;
  check_normalization(step, state);
  const std::optional<Softmax> softmax = softmax_in(step);
  if (!softmax) return;
  const auto& [name, shape, axis, built_at] = *softmax;
  if (!axis || *axis < -shape.listed() || *axis >= (shape.is_open() ? 0 : shape.listed())) return;
  const Size size = shape[static_cast<int>(*axis)];
  // Attention has a single key at the first step of decoding, and more at the next.
  if (is_plural(size)) state.findings.excuse(kConstantSoftmax, &step.node());
  const bool is_single_token = shape.listed() > 2 && shape[-1].is(1) && shape[-2].is(1) &&
                               (*axis == -1 || *axis == shape.listed() - 1);
  if (!size.is(1) || is_single_token || shape.element_count().is(1)) return;
  const std::string outcome =
      !is_among(name, kSoftmaxes)
          ? "there is one class and the loss is always 0"
          : fmt::format("every element of the {} is {}", name, name.find("og") == 1 ? 0 : 1);
  Diagnostic* warning =
      state.findings.warn(kConstantSoftmax, step,
                          fmt::format("axis {} of {} has size 1, so {}", *axis, shape, outcome));
  if (warning == nullptr || built_at.node == nullptr) return;
  warning->notes.push_back(
      {fmt::format("it is {}, built on {}", quoted_source(built_at), step.line_of(built_at)),
       Location::of(built_at)});
}

}  // namespace tsensor::lints
