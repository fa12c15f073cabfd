#include "analyzer/summary/multiply_adds.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "analyzer/inspection/source_tree.hpp"
#include "interpreter/tensors/work_notes.hpp"

namespace tsensor {
namespace {

/// Empty unless `datum` is a tensor of known rank.
std::optional<Shape> ranked_shape(const Datum& datum) {
  if (!datum.is(Datum::Kind::Tensor)) return std::nullopt;
  const Shape shape = datum.tensor->shape.resolved();
  return shape.is_open() ? std::nullopt : std::optional(shape);
}

/// The size for each letter of an operand. The axes of `...` count down from -1, last first.
using LetterSizes = std::map<int, Size>;

LetterSizes letter_sizes(std::string_view term, const Shape& shape) {
  std::vector<int> letters;
  for (const char letter : term) {
    if (letter != '.' && letter != ' ') letters.push_back(static_cast<unsigned char>(letter));
  }
  const std::string_view head = term.substr(0, term.find('.'));
  const auto dots = std::ssize(head) - std::ranges::count(head, ' ');
  for (int run = -1; std::ssize(letters) < shape.listed(); --run)
    letters.insert(letters.begin() + dots, run);
  LetterSizes sizes;
  for (int axis = 0; axis < shape.listed(); ++axis) sizes[letters[axis]] = shape[axis];
  return sizes;
}

/// Contracts operands in pairs, in the order that takes the least effort, as the libraries do.
class Contraction {
 public:
  struct Plan {
    /// Elements visited, where a size that is not a number counts as a typical one.
    double effort = 0;
    Size multiply_adds = 0;
  };

  explicit Contraction(std::string_view equation) : equation_(equation) {}

  Plan best(const std::vector<LetterSizes>& operands) const {
    std::optional<Plan> chosen;
    // There are too many orders to try for more.
    const std::size_t tried = operands.size() <= kMostOperandsOrdered ? operands.size() : 2;
    for (std::size_t second = 1; second < tried; ++second) {
      for (std::size_t first = 0; first < second; ++first) {
        const Plan plan = starting_with(operands, first, second);
        if (!chosen || plan.effort < chosen->effort) chosen = plan;
      }
    }
    return chosen.value_or(Plan());
  }

 private:
  static constexpr std::size_t kMostOperandsOrdered = 5;
  static constexpr std::int64_t kTypicalSize = 64;

  bool is_in_result(int letter) const {
    const std::size_t arrow = equation_.find("->");
    const auto text = static_cast<char>(letter);
    if (arrow == equation_.npos) return letter < 0 || std::ranges::count(equation_, text) == 1;
    return equation_.find(letter < 0 ? '.' : text, arrow) != equation_.npos;
  }

  /// A step that sums over no shared letter is elementwise, and has no multiply-adds.
  Plan starting_with(std::vector<LetterSizes> operands, std::size_t first,
                     std::size_t second) const {
    const LetterSizes left = std::move(operands[first]);
    LetterSizes kept = std::move(operands[second]);
    operands.erase(operands.begin() + static_cast<std::ptrdiff_t>(second));
    operands[first].clear();
    const auto is_needed = [&](int letter) {
      return is_in_result(letter) || std::ranges::any_of(operands, [&](const LetterSizes& each) {
               return each.contains(letter);
             });
    };
    std::optional<Size> summed;
    for (const auto& [letter, size] : left) {
      const auto [shared, is_new] = kept.try_emplace(letter, size);
      if (shared->second.is(1)) shared->second = size;
      if (!is_new && !is_needed(letter)) summed = summed.value_or(1) * shared->second;
    }
    Plan step{1, summed.value_or(0)};
    for (const auto& entry : kept)
      step.effort *= static_cast<double>(entry.second.known().value_or(kTypicalSize));
    std::erase_if(kept, [&](const auto& entry) { return !is_needed(entry.first); });
    for (const auto& entry : kept) step.multiply_adds = step.multiply_adds * entry.second;
    operands[first] = std::move(kept);
    const Plan rest = best(operands);
    return {step.effort + rest.effort, step.multiply_adds + rest.multiply_adds};
  }

  std::string_view equation_;
};

Amount einsum_cost(std::string_view equation, std::span<const Datum> operands) {
  std::string_view terms = equation.substr(0, equation.find("->"));
  std::vector<LetterSizes> sizes;
  for (const Datum& operand : operands) {
    const std::optional<Shape> shape = ranked_shape(operand);
    if (!shape) return Amount::unknown();
    sizes.push_back(letter_sizes(terms.substr(0, terms.find(',')), *shape));
    terms.remove_prefix(std::min(terms.find(','), terms.size() - 1) + 1);
  }
  return {Contraction(equation).best(sizes).multiply_adds};
}

/// How many products each element of a `tensordot` sums; empty if the axes are not known.
std::optional<Size> tensordot_depth(const Shape& left, const Datum& axes) {
  const bool is_count = !axes.is_sequence();
  const Datum& own = is_count || axes.items.empty() ? axes : axes.items.front();
  Size depth = 1;
  for (const Datum& item : own.is_sequence() ? std::span(own.items) : std::span(&own, 1)) {
    const auto number = item.is(Datum::Kind::Int) ? item.integer.known() : std::nullopt;
    if (!number || *number < -left.listed() || *number >= left.listed() + (is_count ? 1 : 0))
      return std::nullopt;
    if (!is_count) depth = depth * left[static_cast<int>(*number)];
    for (int back = 1; is_count && back <= *number; ++back) depth = depth * left[-back];
  }
  return depth;
}

}  // namespace

std::optional<Amount> multiply_adds_of(const Primitive& primitive) {
  const std::string_view op = primitive.name;
  const std::span<const Datum> given = primitive.arguments;
  if (op == work_note::kCost) return Amount{given[0].integer};
  if (op == work_note::kUnseen) return Amount::unknown();
  if (op == "einsum") {
    const bool is_known = given[0].is(Datum::Kind::Text) && given[1].is_sequence() &&
                          primitive.result.is(Datum::Kind::Tensor);
    return is_known ? einsum_cost(given[0].text, given[1].items) : Amount::unknown();
  }
  if (!is_among(op, "matmul linear tensordot convolution transposed_convolution"))
    return std::nullopt;
  const std::optional<Shape> left = ranked_shape(given[0]);
  const std::optional<Shape> right = ranked_shape(given[1]);
  const std::optional<Shape> result = ranked_shape(primitive.result);
  if (!left || !right || !result) return Amount::unknown();
  if (op == "tensordot") {
    const std::optional<Size> depth = tensordot_depth(*left, given[2]);
    return depth ? Amount{result->element_count() * *depth} : Amount::unknown();
  }
  if (right->listed() == 0) return Amount::unknown();
  if (op == "matmul")
    return Amount{result->element_count() * (*right)[right->listed() > 1 ? -2 : -1]};
  // One element meets a whole row of the weight: of the output, or of the input if it is spread.
  Size cost = (op == "transposed_convolution" ? left : result)->element_count();
  for (int axis = 1; axis < right->listed(); ++axis) cost = cost * (*right)[axis];
  return Amount{cost};
}

}  // namespace tsensor
