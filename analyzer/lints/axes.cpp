#include <algorithm>

#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/lints/lint.hpp"
#include "runtime/call.hpp"

namespace tsensor::lints {
namespace {

/// A matrix this small, with its sizes written out, is regrouped on purpose.
constexpr std::int64_t kToyElements = 24;

/// A size that a reshape was asked for, and the expression that gave it if it has its own.
struct Request {
  const Node* node = nullptr;
  Value value;

  bool is_computed() const { return node != nullptr && node->kind == NodeKind::Binary; }
  bool is_literal() const { return node != nullptr && node->kind == NodeKind::Int; }
};

std::vector<Request> requested_sizes(const Step& step) {
  std::vector<Operand> arguments = step.operands.after_first_tensor();
  if (const Operand* shape = step.operands.keyword("shape")) arguments = {*shape};
  std::vector<Request> requests;
  for (const Operand& argument : arguments) {
    const Values* items = sequence_items(argument.value);
    if (items == nullptr) {
      requests.push_back({argument.node, argument.value});
      continue;
    }
    const Node* node = argument.node;
    const bool is_spelled = node != nullptr && node->children.size() == items->size() &&
                            (node->kind == NodeKind::Tuple || node->kind == NodeKind::List);
    for (std::size_t i = 0; i < items->size(); ++i) {
      requests.push_back({is_spelled ? node->children[i] : nullptr, (*items)[i]});
    }
  }
  return requests;
}

bool is_same(Size left, Size right) { return equal(left, right) == Truth::Yes; }

/// The number of elements in the first 0, 1, 2... axes.
Sizes boundaries_of(const Shape& shape) {
  Sizes boundaries{1};
  for (const Size size : shape.sizes) boundaries.push_back(boundaries.back() * size);
  return boundaries;
}

/// Whether `axis` of the shape with the boundaries `ours` is one or more whole axes of the other.
bool is_whole(const Sizes& ours, int axis, const Sizes& theirs) {
  const auto is_shared = [&](Size boundary) {
    return std::ranges::any_of(theirs, [&](Size other) { return is_same(boundary, other); });
  };
  return is_shared(ours[axis]) && is_shared(ours[axis + 1]);
}

/// The first axis of `shape` with this size, or -1.
int axis_with(const Shape& shape, Size size) {
  const auto* found = std::ranges::find_if(shape.sizes, [&](Size s) { return is_same(s, size); });
  return found == shape.sizes.end() ? -1 : static_cast<int>(found - shape.sizes.begin());
}

/// Whether the two have the same sizes in some order, apart from their axes of size 1.
bool is_permutation(const Shape& from, const Shape& to) {
  const auto plural_sizes = [](const Shape& shape) {
    std::vector<Size> sizes(shape.sizes.begin(), shape.sizes.end());
    std::erase_if(sizes, [](Size size) { return size.is(1); });
    return sizes;
  };
  return std::ranges::is_permutation(plural_sizes(from), plural_sizes(to), is_same);
}

/// Whether an axis of `from` keeps its place in `to`, or is merged whole with its neighbours.
bool survives(const Shape& from, int axis, const Shape& to) {
  const Sizes before = boundaries_of(from);
  const Sizes after = boundaries_of(to);
  if (is_whole(before, axis, after)) return true;
  for (int merged = 0; merged < to.listed(); ++merged) {
    if (!is_whole(after, merged, before)) continue;
    const auto position = [&](Size boundary) {
      return std::ranges::find_if(before, [&](Size b) { return is_same(b, boundary); }) -
             before.begin();
    };
    if (position(after[merged]) <= axis && axis < position(after[merged + 1])) return true;
  }
  return false;
}

std::optional<std::int64_t> softmax_axis(const Step& step) {
  if (const auto* layer = step.operation.callee.as<Instance>()) {
    const Value* axis = layer->attributes.find(Name("dim"));
    return axis != nullptr ? axis->known_integer() : std::nullopt;
  }
  if (const std::optional<Operand> axis = step.operands.axis()) return axis->value.known_integer();
  const bool defaults_to_last = step.tensors.front().tensor->library != Library::Torch;
  return defaults_to_last && step.node().children.size() == 2 ? std::optional(-1) : std::nullopt;
}

}  // namespace

void check_reshape(const Step& step, State& state) {
  if (step.result == nullptr || step.tensors.empty() || !is_among(step.name, "reshape view"))
    return;
  const Shape& from = step.tensors.front().tensor->shape;
  const Shape& to = step.result->shape;
  if (from.listed() < 2 || to.listed() < 2 || from.is_open() || to.is_open()) return;
  const std::vector<Request> requests = requested_sizes(step);
  if (std::ssize(requests) != to.listed() || step.operands.keyword("order") != nullptr) return;
  const std::optional<std::int64_t> count = to.element_count().known();
  if (count == 0 || !to.element_count().is_spelled()) return;
  const auto is_variable = [](const Request& request) {
    return request.node == nullptr ||
           (!request.is_literal() && request.node->op != Operator::Negate);
  };
  if (count && *count <= kToyElements && std::ranges::none_of(requests, is_variable)) return;

  const bool reorders =
      is_permutation(from, to) && std::ranges::none_of(requests, &Request::is_computed);
  for (int axis = 0; axis < to.listed(); ++axis) {
    const Request& request = requests[axis];
    // Otherwise a size may equal one of the input's by chance.
    const bool names_an_axis = reorders || (request.value.is_measured() && !request.is_computed());
    const int source = axis_with(from, to[axis]);
    if (!names_an_axis || source < 0 || !is_plural(to[axis])) continue;
    if (is_whole(boundaries_of(to), axis, boundaries_of(from)) || survives(from, source, to))
      continue;
    Diagnostic* warning = state.findings.warn(
        "scrambling-reshape", step,
        fmt::format("going from {} to {} moves the size {} but not its elements, which scrambles "
                    "the axes",
                    from, to, to[axis]));
    if (warning == nullptr) return;
    const bool is_torch = step.result->library == Library::Torch;
    warning->notes.push_back({fmt::format("{} keeps the elements in order; {} moves axes",
                                          step.name, is_torch ? "permute" : "transpose")});
    return;
  }
}

void check_squeeze(const Step& step, State& state) {
  constexpr std::string_view kCode = "squeezed-batch";
  if (step.name != "squeeze" || step.result == nullptr || step.tensors.empty()) return;
  const Shape& shape = step.tensors.front().tensor->shape;
  if (shape.is_open() || shape.listed() < 2 || step.operands.axis()) return;
  if (state.findings.is_settled(kCode, &step.node())) return;
  State::Squeezes& seen = state.squeezes[&step.node()];
  const bool is_first_single = shape[0].is(1) && !seen.single;
  if (is_first_single) seen.single = shape;
  if (is_plural(shape[0])) seen.larger = shape;
  if (!seen.single) return;

  const bool also_takes_more = seen.larger && seen.larger->listed() == seen.single->listed();
  if (!also_takes_more) {
    // A model takes batches of any size, and here the call has another axis to remove.
    const bool drops_more = shape.listed() - step.result->shape.listed() > 1;
    const Code* function = is_first_single && drops_more ? function_of(step.place()) : nullptr;
    if (function == nullptr || function->name != std::string_view("forward")) return;
  }
  Diagnostic* warning = state.findings.warn(
      kCode, step,
      fmt::format("squeeze() without an axis also drops the batch axis of {}", *seen.single));
  if (also_takes_more) {
    warning->notes.push_back(
        {fmt::format("it is given {} too, and then the first axis stays", *seen.larger)});
  }
  warning->notes.push_back({"name the axis to remove"});
}

void check_softmax(const Step& step, State& state) {
  constexpr std::string_view kCode = "constant-softmax";
  if (step.tensors.empty() || !is_among(step.name, "softmax log_softmax Softmax LogSoftmax"))
    return;
  const Shape& shape = step.tensors.front().tensor->shape;
  const std::optional<std::int64_t> axis = softmax_axis(step);
  if (!axis || *axis < -shape.listed() || *axis >= (shape.is_open() ? 0 : shape.listed())) return;
  const Size size = shape[static_cast<int>(*axis)];
  // Attention has a single key at the first step of decoding, and more at the next.
  if (is_plural(size)) state.findings.excuse(kCode, &step.node());
  const bool is_single_token = shape.listed() > 2 && shape[-1].is(1) && shape[-2].is(1);
  if (!size.is(1) || is_single_token || shape.element_count().is(1)) return;
  const bool is_log = step.name.starts_with("log") || step.name.starts_with("Log");
  state.findings.warn(kCode, step,
                      fmt::format("axis {} of {} has size 1, so every element of the {} is {}",
                                  *axis, shape, step.name, is_log ? 0 : 1));
}

}  // namespace tsensor::lints
