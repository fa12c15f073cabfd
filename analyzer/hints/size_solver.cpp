#include "analyzer/hints/size_solver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analyzer/hints/size_terms.hpp"
#include "analyzer/origins/definitions.hpp"
#include "interpreter/scoped.hpp"

namespace tsensor::hints {
namespace {

constexpr std::size_t kMostSizesSolved = 24;
constexpr std::int64_t kLargestMultiple = 8;
constexpr std::int64_t kLargestScale = 16;

/// `size * times / over`, if that is a whole number; otherwise 0.
std::int64_t scaled(Size size, std::int64_t times, std::int64_t over) {
  const std::int64_t product = (size * times).known().value_or(0);
  return over > 0 && product % over == 0 ? product / over : 0;
}

bool is_constant(const Node& node) {
  return node.kind == NodeKind::Int ||
         (node.kind == NodeKind::Binary && is_constant(node[0]) && is_constant(node[1]));
}

/// A factor of a product, as it is written.
struct Factor {
  Place place;
  Size value;
};

void gather_factors(const Origin& product, const Provenance& provenance,
                    std::vector<Factor>& factors) {
  for (const std::size_t side : {0, 1}) {
    const Node& node = (*product.place.node)[side];
    const Origin* inner = provenance.origin_of(product.parts[side]);
    if (inner != nullptr && inner->place.node == &node && node.op == Operator::Multiply &&
        inner->parts.size() == 2) {
      gather_factors(*inner, provenance, factors);
    } else {
      factors.push_back({{product.place.file, &node}, product.parts[side]});
    }
  }
}

/// Whether `place` is a size of made-up data, which the program has to take as it comes.
bool sizes_data(Place place) {
  const Node* call = enclosing_call(place);
  if (call == nullptr) return false;
  const std::string_view name = called_name(*call);
  const NodeKind taker = enclosing_node({place.file, call})->kind;
  const bool is_at_top = function_of(place) == nullptr;
  if (is_among(name, "rand randn randint random normal uniform")) return is_at_top;
  return is_among(name, "zeros ones empty full") &&
         (taker == NodeKind::Return || (taker == NodeKind::Call && is_at_top));
}

/// The shape of `tensor`, an expression in `call`. One that is gone was most likely its input.
Shape shape_measured(const Clues& clues, const Node& tensor, Place call) {
  if (const auto alive = clues.provenance.tensor_at(&tensor)) return alive->shape;
  for (const Derivation* step : clues.steps)
    if (step->place.node == call.node && !step->inputs.empty()) return step->inputs.front();
  return {};
}

/// Whether the function around `place`, or its class, is called from several places.
bool has_many_callers(Place place, const Provenance& provenance) {
  return function_of(place) != nullptr && only_call_of(place, provenance).node == nullptr;
}

}  // namespace

void SizeSolver::solve(Size given, Size wanted) {
  if (!given.is_number() || !wanted.is_number() || given.identical(wanted) || wanted.number() < 1 ||
      asked_.size() >= kMostSizesSolved || !asked_.emplace(given.origin(), wanted.number()).second)
    return;
  const Origin* origin = clues_.provenance.origin_of(given);
  std::vector<SizeArgument> arguments;
  std::ranges::copy_if(
      clues_.arguments, std::back_inserter(arguments), [&](const SizeArgument& each) {
        // A layer of Keras or Flax works its sizes out, and they then have no origin of their own.
        return is_very_same(each.value, given) ||
               (is_of_layer(each) && origin == nullptr && each.value.identical(given));
      });
  for (const SizeArgument& argument : arguments) solve_argument(argument, wanted);
  if (is_batch_size(given, clues_.provenance)) return;
  if (origin != nullptr) solve_origin(*origin, given, wanted);
  for (const SizeArgument& argument : arguments) {
    if (origin == nullptr) solve(argument.value, wanted);
    if (argument.place.node == (origin != nullptr ? origin->place.node : nullptr)) continue;
    solve_operand(argument.place, given, wanted.number());
    // The name may stand for other things too, and so have to keep its value.
    const Scoped rank(proposals_.rank, Rank::Guess);
    const bool is_own =
        origin == nullptr || (!origin->outer && origin->place.file == argument.place.file);
    if (is_own && is_of_layer(argument) && !has_many_callers(argument.place, clues_.provenance))
      write(argument.place, given, wanted);
  }
}

/// The argument may name the wrong thing: another variable, another axis, one direction of two.
void SizeSolver::solve_argument(const SizeArgument& argument, Size wanted) {
  const Place place = argument.place;
  const Node& node = *place.node;
  const bool is_size_call = called_name(node) == "size" && node.children.size() == 2;
  const bool is_shape_item =
      node.kind == NodeKind::Subscript && node[0].kind == NodeKind::Attribute;
  if ((is_size_call || is_shape_item) && node[0].kind == NodeKind::Attribute) {
    const Shape measured = shape_measured(clues_, node[0][0], argument.call);
    for (int axis = 0; axis < measured.listed(); ++axis)
      if (measured[axis].identical(wanted))
        proposals_.replace(argument.call, node[1], std::to_string(axis), idea_);
    return;
  }
  if (is_constant(node) && sizes_data(place)) return;
  const bool is_layers = is_of_layer(argument);
  if (is_layers && is_batch_size(wanted, clues_.provenance)) return;
  if (is_batch_size(argument.value, clues_.provenance)) {
    // The last batch may be short.
    for (const TensorUse& use : clues_.tensors) {
      const Shape& shape = use.tensor->shape;
      if (use.node->kind == NodeKind::Variable && shape.listed() > 0 && shape[0].identical(wanted))
        replace(place, fmt::format("{}.shape[0]", proposals_.text_of(*use.node)));
    }
    return;
  }
  if (std::string name = SizeTerms(clues_, place).name_of(wanted); !name.empty())
    replace(place, std::move(name));
  const bool is_name = node.kind == NodeKind::Variable || node.kind == NodeKind::Attribute;
  const std::int64_t multiple = scaled(wanted, 1, argument.value.number());
  const Origin* source = clues_.provenance.origin_of(wanted);
  if (!is_name || multiple < 2 || multiple > kLargestMultiple || source == nullptr) return;
  const auto is_from_it = [&](const SizeArgument& other) {
    return other.call.node != argument.call.node && is_very_same(other.value, argument.value);
  };
  if (std::ranges::any_of(clues_.arguments, is_from_it) && is_layers)
    replace(place, fmt::format("{} * {}", multiple, place.text()));
}

void SizeSolver::solve_origin(const Origin& origin, Size given, Size wanted) {
  const Node& node = *origin.place.node;
  if (origin.outer) return propose_choice(proposals_, origin, given, wanted);
  if (!origin.inputs.empty()) return solve_op(origin, given, wanted);
  if (node.kind == NodeKind::Int) return write(origin.place, given, wanted);
  if (node.kind != NodeKind::Binary || origin.parts.size() != 2) return;
  if (node.op == Operator::Multiply) return solve_product(origin, given, wanted);
  const Size left = origin.parts[0];
  const Size right = origin.parts[1];
  const auto solve_side = [&](std::size_t side, Size value) {
    if (!value.is_number()) return;
    solve_operand({origin.place.file, &node[side]}, origin.parts[side], value.number());
    solve(origin.parts[side], value);
  };
  if (node.op == Operator::Add || node.op == Operator::Subtract) {
    const Size excess = wanted - given;
    const Size other = node.op == Operator::Add ? right + excess : right - excess;
    if (other.is(0)) replace(origin.place, std::string(origin.place.file->text_of(node[0].span)));
    solve_side(1, other);
    solve_side(0, left + excess);
  } else if (node.op == Operator::FloorDivide) {
    solve_side(1, scaled(left, 1, wanted.number()));
    solve_side(0, wanted * right);
  }
  const Scoped rank(proposals_.rank, Rank::Guess);
  write(origin.place, given, wanted);
}

void SizeSolver::solve_product(const Origin& origin, Size given, Size wanted) {
  std::vector<Factor> factors;
  gather_factors(origin, clues_.provenance, factors);
  const Sizes axes = flattened_axes(clues_, wanted);
  const auto meant = [&](const Factor& factor) {
    return scaled(factor.value, wanted.number(), given.number());
  };
  // One factor is wrong if the others are the axes that were flattened.
  for (const Factor& factor : factors) {
    const auto is_axis = [&](const Factor& each) {
      const Size value = &each == &factor ? meant(factor) : each.value;
      return std::ranges::any_of(axes, [&](Size axis) { return axis.identical(value); });
    };
    if (std::ranges::all_of(factors, is_axis)) solve(factor.value, meant(factor));
  }
  for (const Factor& factor : factors) solve_operand(factor.place, factor.value, meant(factor));
  const Sizes lengths = joined_lengths(clues_, wanted);
  if (!axes.empty() || !lengths.empty() || is_constant(*origin.place.node))
    write(origin.place, given, wanted);
  // A coefficient is likelier to be wrong than a size that has a name.
  std::stable_partition(factors.begin(), factors.end(),
                        [](const Factor& each) { return each.place.node->kind == NodeKind::Int; });
  for (const Factor& factor : factors) {
    if (meant(factor) == 1 && factors.size() == 2) {
      const Factor& other = factors[&factor == factors.data() ? 1 : 0];
      replace(origin.place, std::string(other.place.text()));
    }
    solve(factor.value, meant(factor));
  }
  write(origin.place, given, wanted);
}

/// A name may have been written for another that the failure involves.
void SizeSolver::solve_operand(Place operand, Size given, std::int64_t wanted) {
  const NodeKind kind = operand.node->kind;
  if ((kind != NodeKind::Variable && kind != NodeKind::Attribute) || wanted < 1 ||
      is_batch_size(given, clues_.provenance))
    return;
  for (std::string& name : SizeTerms(clues_, operand).namesakes_of(wanted))
    replace(operand, std::move(name));
}

void SizeSolver::solve_op(const Origin& origin, Size given, Size wanted) {
  const Shape& input = origin.inputs.front();
  const Place op = origin.place;
  if (is_among(called_name(*op.node), "view reshape"))
    rescale_arguments(op, given.number(), wanted.number());
  const Scoped rank(proposals_.rank, Rank::Guess);
  for (const Size length : joined_lengths(clues_, given)) solve(length, length + wanted - given);
  const auto flattens = [&](const Transit& layer) {
    return layer.output.listed() < layer.input.listed();
  };
  if (const auto layer = std::ranges::find_if(origin.layers, flattens);
      layer != origin.layers.end())
    rescale(layer->input, wanted.number(), given.number());
  if (is_among(called_name(*op.node), "view reshape") || !merged_axes(input, given).empty())
    return rescale(input, wanted.number(), given.number());
  for (const Derivation* step : clues_.steps) {
    const int axis = step->place.node == op.node ? axis_holding(step->shape, given) : -1;
    if (axis >= 0) solve_length(step->shape, axis, wanted.number());
  }
  // The bounds of a slice or a range.
  visit_nodes(*op.node, [&](const Node& node) {
    if (node.kind != NodeKind::Slice && !is_among(called_name(node), "range arange")) return;
    const Node* stop = node.kind == NodeKind::Slice ? node.children[1] : node.children.back();
    const std::span<const Size> values = clues_.provenance.integers_at(stop);
    if (values.size() == 1 && values[0].known().value_or(0) > 0)
      solve(values[0], values[0] + wanted - given);
  });
}

void SizeSolver::rescale(const Shape& input, std::int64_t times, std::int64_t over) {
  const int rank = input.listed();
  // The height and the width of a square map change together.
  for (int axis = rank - 1; axis >= 2; --axis) {
    if (!input[axis].identical(input[axis - 1])) continue;
    const std::int64_t area = scaled(input[axis] * input[axis], times, over);
    const auto side = std::llround(std::sqrt(static_cast<double>(area)));
    if (side > 0 && side * side == area) solve_length(input, axis, side);
  }
  for (int axis = rank - 1; axis >= std::min(rank - 1, 1) && axis >= 0; --axis)
    if (const std::int64_t length = scaled(input[axis], times, over))
      solve_length(input, axis, length);
}

void SizeSolver::rescale_arguments(Place call, std::int64_t times, std::int64_t over) {
  for (std::size_t i = clues_.arguments.size(); i-- > 0;) {
    const SizeArgument& argument = clues_.arguments[i];
    if (argument.call.node == call.node) solve(argument.value, scaled(argument.value, times, over));
  }
}

/// Undoes the convolutions and poolings that led to an axis, as far as their strides can be told.
void SizeSolver::solve_length(const Shape& shape, int axis, std::int64_t wanted) {
  const std::vector<Resize> steps = clues_.provenance.resizes_of(shape, axis);
  if (steps.empty() || shape.listed() < 3) return solve(shape[axis], wanted);
  std::vector<std::pair<const Resize*, std::int64_t>> settings;
  for (std::size_t i = steps.size(); i-- > 0;) {
    const Resize& step = steps[i];
    const std::int64_t before = step.before.known().value_or(0);
    const std::int64_t after = step.after.known().value_or(0);
    if (before < 1 || after < 1 || wanted < 1) break;
    if (wanted != after) settings.emplace_back(&step, wanted);
    const std::int64_t stride = std::max<std::int64_t>((2 * (before - 1) + after) / (2 * after), 1);
    wanted = after >= 2 * before ? scaled(before, wanted, after)
                                 : (Size(wanted - after) * stride + before).known().value_or(0);
  }
  if (settings.size() == steps.size()) solve(steps.front().before, wanted);
  const Scoped rank(proposals_.rank, Rank::Guess);
  for (const auto& [step, length] : settings) solve_scale(*step, length);
}

/// A step may have had the wrong stride or scale to give `wanted`.
void SizeSolver::solve_scale(const Resize& step, std::int64_t wanted) {
  const std::int64_t before = step.before.known().value_or(0);
  const std::int64_t after = step.after.known().value_or(0);
  const Node* call = (step.built_at.node != nullptr ? step.built_at : step.place).node;
  for (const SizeArgument& setting : clues_.arguments) {
    const std::int64_t value = setting.value.known().value_or(0);
    if (setting.call.node != call || value < 2 || value > kLargestScale) continue;
    if (std::abs(before / value - after) <= 1) solve(setting.value, (before + wanted / 2) / wanted);
    if (after / value == before) solve(setting.value, scaled(wanted, 1, before));
  }
}

void SizeSolver::write(Place place, Size given, Size wanted) {
  const std::string text = SizeTerms(clues_, place).spell(wanted);
  // A batch may be of any size, so its size is never written down.
  if (is_batch_size(wanted, clues_.provenance) && text == wanted.to_string()) return;
  const Node* parent = enclosing_node(place);
  const bool is_part = parent != nullptr && parent->kind == NodeKind::Binary;
  const Scoped rank(proposals_.rank, sizes_data(place) ? Rank::Guess : proposals_.rank);
  const Sizes lengths = joined_lengths(clues_, wanted);
  if (!is_part && !is_constant(*place.node) && lengths.size() == 2 && lengths[0].identical(given))
    replace(place,
            fmt::format("{} + {}", place.text(), SizeTerms(clues_, place).spell(lengths[1])));
  write_with_twins(place, given,
                   is_part && text.find(' ') != std::string::npos ? wanted.to_string() : text);
}

/// A side of a square is written twice, and so is the width of a `view` and of the layer after it.
void SizeSolver::write_with_twins(Place place, Size given, const std::string& text) {
  const Scoped suits(proposals_.suits_one_caller,
                     proposals_.suits_one_caller || has_many_callers(place, clues_.provenance));
  const Rewrite own = Rewrite::of(place, text);
  const auto propose_with = [&](const Node& twin, Place call) {
    const std::span<const Size> values = clues_.provenance.integers_at(&twin);
    if (&twin != place.node && call.file == place.file && is_constant(twin) && values.size() == 1 &&
        values[0].identical(given))
      proposals_.add({own, Rewrite::of({call.file, &twin}, text)}, idea_);
  };
  const Node* parent = enclosing_node(place);
  const bool is_in_shape =
      parent != nullptr &&
      (parent->kind == NodeKind::Tuple || parent->kind == NodeKind::List || sizes_data(place));
  if (!is_in_shape) proposals_.add({own}, idea_);
  if (is_in_shape) {
    for (std::size_t i = 1; i < parent->children.size(); ++i) {
      if (parent->children[i] == place.node) propose_with((*parent)[i - 1], place);
      if (parent->children[i - 1] == place.node) propose_with((*parent)[i], place);
    }
    proposals_.add({own}, idea_);
    if (parent->children.size() == 2 && is_constant((*parent)[0]) && is_constant((*parent)[1]))
      proposals_.add({Rewrite::of({place.file, &(*parent)[0]}, text),
                      Rewrite::of({place.file, &(*parent)[1]}, text)},
                     idea_);
  }
  if (!is_among(called_name(*own.around.node), "view reshape")) return;
  const Scoped rank(proposals_.rank, Rank::Guess);
  for (const Place call : clues_.calls_named("Linear"))
    if (call.node->children.size() > 1) propose_with(passed_value((*call.node)[1]), call);
}

bool SizeSolver::is_of_layer(const SizeArgument& argument) const {
  return clues_.layer != nullptr && argument.call.node == clues_.layer->built_at.node;
}

void SizeSolver::replace(Place place, std::string text) {
  proposals_.add({Rewrite::of(place, std::move(text))}, idea_);
}

}  // namespace tsensor::hints
