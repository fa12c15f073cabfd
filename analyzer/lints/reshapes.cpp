#include <algorithm>

#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/lints/lint.hpp"
#include "runtime/call.hpp"

namespace tsensor::lints {
namespace {

/// A matrix this small, with its sizes written out, is regrouped on purpose.
constexpr std::int64_t kToyElements = 24;
/// Narrower rows are coordinates or channels, which are more often stacked the wrong way round.
constexpr std::int64_t kNarrowestRow = 8;

/// A size that a reshape was asked for, and the expression that gave it if it has its own.
struct Request {
  const Node* node = nullptr;
  Value value;

  bool is_computed() const { return node != nullptr && node->kind == NodeKind::Binary; }
  bool is_literal() const { return node != nullptr && node->kind == NodeKind::Int; }
};

std::vector<Request> requested_sizes(const Step& step) {
  if (step.name.ends_with("_as")) return std::vector<Request>(step.result->shape.listed());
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
  return std::ranges::is_permutation(without_unit_axes(from).sizes, without_unit_axes(to).sizes,
                                     is_same);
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

/// Whether splitting and merging neighbouring axes could lead from one shape to the other.
bool is_regrouping(const Shape& from, const Shape& to) {
  for (const Size ours : boundaries_of(from)) {
    for (const Size theirs : boundaries_of(to)) {
      const auto a = ours.known();
      const auto b = theirs.known();
      if (!a || !b || *a == 0 || *b == 0) return true;
      if (*a % *b != 0 && *b % *a != 0) return false;
    }
  }
  return true;
}

/// Whether `(B, T, H * D)` becomes `(B, H, T, D)`.
bool splits_heads_in_place(const Shape& from, const Shape& to) {
  return from.listed() == 3 && to.listed() == 4 && is_same(from[0], to[0]) &&
         is_same(from[1], to[2]) && is_plural(to[1]) && is_plural(to[3]);
}

/// `(64, 128)` to `(-1, 64)` cuts each row in two, and only by chance gives the sizes reversed.
bool cuts_rows(const Shape& from, std::span<const Request> requests) {
  const std::optional<std::int64_t> width = requests.back().value.known_integer();
  return requests.front().value.known_integer() == -1 && !requests.back().value.is_measured() &&
         width >= kNarrowestRow && floor_mod(from[-1], *width).is(0);
}

/// The two shapes without the sizes that they both start or end with.
std::pair<Shape, Shape> changed_sizes(Shape from, Shape to) {
  for (const bool at_end : {false, true}) {
    const auto edge = [at_end](const Shape& shape) { return at_end ? shape.listed() - 1 : 0; };
    while (from.listed() > 0 && to.listed() > 0 && is_same(from[edge(from)], to[edge(to)])) {
      from.sizes.erase_at(edge(from));
      to.sizes.erase_at(edge(to));
    }
  }
  return {std::move(from), std::move(to)};
}

bool undoes_a_reshape(const Shape& from, const Shape& to, const State& state) {
  const auto change = changed_sizes(from, to);
  return std::ranges::any_of(state.regrouped, [&](const auto& earlier) {
    return is_same_shape(earlier.second.first, change.second) &&
           is_same_shape(earlier.second.second, change.first);
  });
}

/// Rows are shifted against each other by adding or cutting off a few elements, and then reshaping.
bool skews_rows(const Facts& input, std::span<const Request> requests) {
  const auto is_offset = [](const Request& request) {
    return request.is_computed() &&
           (request.node->op == Operator::Add || request.node->op == Operator::Subtract);
  };
  const bool is_sliced =
      input.made_at.node != nullptr && input.made_at.node->kind == NodeKind::Subscript;
  return input.is_padded || (is_sliced && std::ranges::any_of(requests, is_offset));
}

/// What makes a reshape look like a transpose; empty if nothing does.
std::string sign_of_scrambling(const Shape& from, const Shape& to,
                               std::span<const Request> requests) {
  const bool reorders =
      (is_permutation(from, to) && std::ranges::none_of(requests, &Request::is_computed) &&
       !cuts_rows(from, requests)) ||
      splits_heads_in_place(from, to) || (from.listed() > 2 && !is_regrouping(from, to));
  for (int axis = 0; axis < to.listed(); ++axis) {
    const Request& request = requests[axis];
    // Otherwise a size may equal one of the input's by chance.
    const bool names_an_axis = reorders || (request.value.is_measured() && !request.is_computed());
    const int source = axis_with(from, to[axis]);
    if (!names_an_axis || source < 0 || !is_plural(to[axis])) continue;
    if (is_whole(boundaries_of(to), axis, boundaries_of(from)) || survives(from, source, to))
      continue;
    return fmt::format("moves the size {} but not its elements", to[axis]);
  }
  // Images are cut into patches this way, with the permutation between two reshapes left out.
  const auto is_measured = [](const Request& request) { return request.value.is_measured(); };
  const bool cuts_across = from.listed() > 2 && to.listed() > 2 &&
                           std::ranges::all_of(requests, is_measured) && !is_regrouping(from, to);
  return cuts_across ? "cuts across the sizes that it was computed from" : "";
}

}  // namespace

void check_reshape(const Step& step, State& state) {
  if (step.result == nullptr || step.tensors.empty() ||
      !is_among(step.name, "reshape view reshape_as view_as"))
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
  if (skews_rows(state.facts_of(step.tensors.front().tensor), requests)) return;

  const std::string sign = sign_of_scrambling(from, to, requests);
  if (sign.empty()) {
    state.regrouped.insert_or_assign(&step.node(), changed_sizes(from, to));
    return;
  }
  if (undoes_a_reshape(from, to, state)) return;
  Diagnostic* warning = state.findings.warn(
      "scrambling-reshape", step,
      fmt::format("going from {} to {} {}, which scrambles the axes", from, to, sign));
  if (warning == nullptr) return;
  warning->notes.push_back(
      {fmt::format("{} keeps the elements in order; {} moves axes", step.name,
                   step.result->library == Library::Torch ? "permute" : "transpose")});
}

}  // namespace tsensor::lints
