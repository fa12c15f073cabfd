#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "analyzer/hints/size_solver.hpp"
#include "analyzer/hints/size_terms.hpp"
#include "analyzer/origins/definitions.hpp"
#include "interpreter/scoped.hpp"

namespace tsensor::hints {
namespace {

constexpr std::int64_t kFarthestDivisor = 64;
constexpr std::size_t kMostStatedSizes = 3;

bool is_inferred(const Node* size) { return size->op == Operator::Negate; }

/// The elements in each sample of `shape`, if it has samples.
Size sample_size(const Shape& shape) {
  return Shape(Sizes(std::span(shape.sizes.data(), shape.sizes.size()).subspan(1))).element_count();
}

/// For a reshape that fails: the sizes that it is given may be wrong, or those of its input.
void solve_reshape(Proposals& proposals) {
  const Clues& clues = proposals.clues;
  if (clues.tensors.empty() || clues.tensors.front().tensor->shape.listed() == 0) return;
  const Shape& input = clues.tensors.front().tensor->shape;
  const Place call = clues.layer != nullptr ? clues.layer->built_at : clues.failure.place;
  Size target = 1;
  bool has_batch = clues.layer == nullptr;
  for (const SizeArgument& argument : clues.arguments) {
    if (argument.call.node != call.node) continue;
    if (argument.value.is(-1)) has_batch = false;
    if (!argument.value.is(-1)) target = target * argument.value;
  }
  const std::int64_t wanted = target.known().value_or(0);
  const std::int64_t given =
      (has_batch ? input.element_count() : sample_size(input)).known().value_or(0);
  if (wanted < 1 || given < 1) return;
  SizeSolver(proposals, "input").rescale(input, wanted, given);
  SizeSolver(proposals, "size").rescale_arguments(call, given, wanted);
}

/// The divisor of `number` that is nearest to `size`, other than 1; or 0.
std::int64_t nearest_divisor(std::int64_t number, std::int64_t size) {
  for (std::int64_t distance = 1; distance <= kFarthestDivisor; ++distance)
    for (const std::int64_t other : {size - distance, size + distance})
      if (other > 1 && number % other == 0) return other;
  return 0;
}

void solve_division(Proposals& proposals, Size dividend, Size divisor) {
  const std::int64_t number = dividend.known().value_or(0);
  const std::int64_t parts = divisor.known().value_or(0);
  if (parts < 2 || parts > INT32_MAX || number <= parts || number % parts == 0) return;
  SizeSolver(proposals, "divisor").solve(divisor, nearest_divisor(number, parts));
  SizeSolver solver(proposals, "dividend");
  // Widths are halved and doubled, so an even one is the safer.
  const std::int64_t step = std::lcm(parts, std::int64_t{2});
  const Size below = number / step * step;
  const bool rounds_up = 2 * (number % step) >= step;
  solver.solve(dividend, rounds_up ? below + step : below);
  solver.solve(dividend, rounds_up ? below : below + step);
}

void solve_divisions(Proposals& proposals) {
  const Clues& clues = proposals.clues;
  if (const Node* test = refusing_test(clues.failure)) {
    return visit_nodes(*test, [&](const Node& node) {
      const std::vector<Size> sides = clues.provenance.latest_integers_in(node);
      if (node.op == Operator::Modulo && sides.size() == 2)
        solve_division(proposals, sides[0], sides[1]);
    });
  }
  if (clues.has_code("uneven-split") || clues.mentions("divi") || clues.mentions("multiple of")) {
    for (const Size dividend : clues.sizes)
      for (const Size divisor : clues.sizes)
        if (clues.states(dividend) && clues.states(divisor))
          solve_division(proposals, dividend, divisor);
  }
  // `width // heads` drops a remainder, which a reshape then misses.
  for (const SizeArgument& argument : clues.arguments) {
    const Origin* origin = clues.provenance.origin_of(argument.value);
    if (clues.has_code("reshape-mismatch") && origin != nullptr && origin->parts.size() == 2 &&
        origin->place.node->op == Operator::FloorDivide &&
        argument.call.node == clues.failure.place.node)
      solve_division(proposals, origin->parts[0], origin->parts[1]);
  }
}

/// A table of embeddings, or a layer of scores, that is too short for an index or a class.
void solve_short_table(Proposals& proposals) {
  const Clues& clues = proposals.clues;
  const std::int64_t largest = clues.numbers.empty() ? 0 : std::ranges::max(clues.numbers);
  for (const SizeArgument& size : clues.arguments) {
    const bool is_table = is_among(called_name(*size.call.node),
                                   "Embedding Embed Linear Dense one_hot to_categorical");
    if (!is_table || !clues.states(size.value) || size.value.number() > largest) continue;
    if (size.value.is(largest) && size.place.node->kind != NodeKind::Int)
      proposals.replace(size.call, *size.place.node, fmt::format("{} + 1", size.place.text()),
                        "table");
    SizeSolver(proposals, "table").solve(size.value, Size(largest) + 1);
  }
}

/// Where no two sizes are known to clash, one that the message states may be meant to be another.
void solve_stated_sizes(Proposals& proposals) {
  const Clues& clues = proposals.clues;
  const Scoped rank(proposals.rank, Rank::Guess);
  std::vector<std::int64_t> numbers = clues.numbers;
  if (is_among(called_name(*clues.failure.place.node), "item float int")) numbers = {1};
  if (numbers.size() > kMostStatedSizes) numbers = {numbers.back(), numbers.front()};
  SizeSolver solver(proposals, "size");
  std::size_t count = 0;
  for (const Size size : clues.sizes) {
    if (!clues.states(size) || size.origin() == 0 || ++count > 2 * kMostStatedSizes) continue;
    const bool is_first = size.is(clues.numbers.front());
    for (const std::int64_t number : numbers)
      if (is_first || number == clues.numbers.front() || numbers.size() == 1)
        solver.solve(size, number);
  }
}

/// `Linear(out, in)` for `Linear(in, out)`.
void propose_swapped_sizes(Proposals& proposals) {
  const Clues& clues = proposals.clues;
  if (clues.layer == nullptr || clues.arguments.size() < 2) return;
  const SizeArgument& first = clues.arguments[0];
  const SizeArgument& second = clues.arguments[1];
  const auto is_swapped = [&](const Clash& clash) {
    return first.value.identical(clash.given) && second.value.identical(clash.wanted);
  };
  // The same size in both places is no sign of a swap if the layer before chose it.
  if (first.call.node == clues.layer->built_at.node && second.call.node == first.call.node &&
      std::ranges::any_of(clues.clashes, is_swapped))
    proposals.swap(first.call, *first.place.node, *second.place.node, "size 0");
}

}  // namespace

void propose_reshape_sizes(Proposals& proposals) {
  const Clues& clues = proposals.clues;
  const Place place = clues.failure.place;
  if (!is_among(called_name(*place.node), "view reshape expand") || clues.tensors.empty()) return;
  const auto sizes = sizes_passed(*place.node);
  visit_nodes(*place.node, [&](const Node& size) {
    if (clues.has_code("invalid-size") && is_inferred(&size) && size[0].integer > 1)
      proposals.replace(place, size, "-1", "size");
  });
  const Shape& shape = clues.tensors.front().tensor->shape;
  if (!clues.has_code("reshape-mismatch") || shape.is_open() || shape.listed() == 0) return;
  if (sizes.size() == 2 && shape.listed() > 2 && sample_size(shape).is_number()) {
    const std::span<const Size> width = clues.provenance.integers_at(sizes[1]);
    const Scoped rank(proposals.rank, Rank::Size);
    if (!width.empty() && !is_inferred(sizes[1]))
      SizeSolver(proposals, "size").solve(width.back(), sample_size(shape));
  }
  if (std::ranges::any_of(sizes, is_inferred)) return;
  // A size that the input has already is the least likely to be the wrong one.
  for (const bool is_new : {true, false}) {
    for (const Node* size : sizes) {
      const std::span<const Size> values = clues.provenance.integers_at(size);
      const auto is_given = [&](Size own) { return own.identical(values.back()); };
      if (values.empty() || std::ranges::any_of(shape.sizes, is_given) == is_new) continue;
      // A size with a name is more likely to have the wrong value than to be out of place.
      const bool is_batch = size == sizes[0] && is_batch_size(values.back(), clues.provenance);
      const Scoped rank(proposals.rank, (size->kind == NodeKind::Int || is_batch) && is_new
                                            ? Rank::Likely
                                            : Rank::Guess);
      if (size != sizes[0] || is_new || shape.listed() == 1)
        proposals.replace(place, *size, "-1", "size");
    }
  }
}

void propose_sizes(Proposals& proposals) {
  const Clues& clues = proposals.clues;
  if (clues.has_code("index-out-of-range")) return solve_short_table(proposals);
  solve_divisions(proposals);
  if (clues.has_code("reshape-mismatch")) return solve_reshape(proposals);
  propose_swapped_sizes(proposals);
  for (std::size_t side = 0; side < clues.clashes.size(); ++side) {
    const auto& [given, wanted] = clues.clashes[side];
    SizeSolver(proposals, fmt::format("size {}", side)).solve(given, wanted);
  }
  if (clues.clashes.empty() && clues.has_code("size-mismatch invalid-size inner-size-mismatch"))
    solve_stated_sizes(proposals);
}

}  // namespace tsensor::hints
