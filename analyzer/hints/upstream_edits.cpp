#include <algorithm>

#include "analyzer/hints/candidates.hpp"
#include "analyzer/origins/definitions.hpp"
#include "interpreter/scoped.hpp"
#include "runtime/call.hpp"

namespace tsensor::hints {
namespace {

constexpr std::size_t kMostStepsDropped = 2;

/// An op whose result is often taken for another's.
struct Sibling {
  std::string_view written;
  std::string_view meant;
};

constexpr Sibling kSiblings[] = {
    {"fftfreq", "rfftfreq"},    {"rfftfreq", "fftfreq"}, {"stack", "cat"},
    {"stack", "concatenate"},   {"cat", "stack"},        {"concatenate", "stack"},
    {"hstack", "vstack"},       {"vstack", "hstack"},    {"vstack", "column_stack"},
    {"hstack", "column_stack"},
};

/// A keyword that decides what happens at the border of an axis.
struct Border {
  std::string_view callees;
  std::string_view keyword;
  std::string_view value;
};

constexpr std::string_view kConvolutions = "Conv1d Conv2d Conv3d conv1d conv2d conv3d";
constexpr Border kBorders[] = {
    {kConvolutions, "padding", "1"},
    {kConvolutions, "padding", "\"same\""},
    {"ConvTranspose1d ConvTranspose2d ConvTranspose3d", "output_padding", "1"},
    {"ConvTranspose1d ConvTranspose2d ConvTranspose3d", "padding", "1"},
    {"MaxPool1d MaxPool2d AvgPool2d max_pool2d avg_pool2d", "ceil_mode", "True"},
    {"diff", "prepend", "0"},
};

void propose_border(Proposals& proposals, Place call) {
  for (const Border& border : kBorders) {
    if (is_among(called_name(*call.node), border.callees)) {
      proposals.set_keyword(call, border.keyword, border.value);
    }
  }
}

/// `out[-1]` takes the last sample of a batch, where the last step of each was meant.
void propose_other_index_axis(Proposals& proposals, const Derivation& step) {
  const Node& index = (*step.place.node)[1];
  const bool is_last =
      index.op == Operator::Negate || (index.kind == NodeKind::Int && index.integer == 0);
  if (is_last && !step.inputs.empty() && step.inputs.front().listed() == 3) {
    proposals.replace(step.place, index,
                      fmt::format(":, {}", step.place.file->text_of(index.span)));
  }
}

/// A bare `squeeze` or `flatten` takes the batch axis along.
void propose_kept_batch(Proposals& proposals, const Derivation& step) {
  const Node& call = *step.place.node;
  const bool is_torch = proposals.clues.uses(Library::Torch);
  if (step.name == "flatten" && is_torch && step.axis != nullptr &&
      step.axis->kind == NodeKind::Int)
    proposals.replace(step.place, *step.axis, "1", "remove");
  if (step.axis != nullptr || step.inputs.empty() || call.children.size() > 2) return;
  if (step.name == "flatten" && is_torch) proposals.set_keyword(step.place, "start_dim", "1");
  const Shape& input = step.inputs.front();
  for (int axis = input.listed() - 1; step.name == "squeeze" && axis >= 0; --axis) {
    if (input[axis].is(1))
      proposals.set_keyword(step.place, is_torch ? "dim" : "axis", std::to_string(axis));
  }
}

}  // namespace

void propose_earlier_ops(Proposals& proposals) {
  for (const Derivation* step : proposals.clues.steps) {
    const Node& node = *step->place.node;
    if (node.kind == NodeKind::Subscript) propose_other_index_axis(proposals, *step);
    if (node.kind != NodeKind::Call) continue;
    propose_kept_batch(proposals, *step);
    // The new axis may be in the wrong place.
    const auto is_unit = [](const Clash& clash) { return clash.given.is(1); };
    if (step->axis != nullptr && is_among(step->name, "unsqueeze expand_dims") &&
        std::ranges::any_of(proposals.clues.clashes, is_unit))
      proposals.vary_axis(step->place, *step->axis, step->shape.listed());
    const bool is_at_odds = std::ranges::any_of(proposals.clues.tensors, [&](const TensorUse& use) {
      return is_same_shape(use.tensor->shape, step->shape);
    });
    for (const Sibling& sibling : kSiblings) {
      // Only the one name of the two that its library has.
      const bool is_foreign =
          sibling.meant == (proposals.clues.uses(Library::Torch) ? "concatenate" : "cat");
      const Scoped rank(proposals.rank, is_at_odds ? Rank::Likely : Rank::Guess);
      if (called_name(node) == sibling.written && !is_foreign)
        proposals.rename(step->place, sibling.meant);
    }
  }
}

void propose_earlier_axes(Proposals& proposals) {
  for (const Derivation* step : proposals.clues.steps) {
    if (step->axis == nullptr) continue;
    const bool reduces = is_among(step->name, kReductions);
    if (reduces || is_among(step->name, "cat concat concatenate stack unsqueeze expand_dims"))
      proposals.vary_axis(step->place, *step->axis, step->shape.listed() + (reduces ? 1 : 0));
  }
}

void propose_dropped_steps(Proposals& proposals) {
  const Clues& clues = proposals.clues;
  std::size_t count = 0;
  for (const TensorUse& use : clues.tensors) {
    // Its steps are lost if unknown code may have written to it.
    const Place made = definition_of(clues.here(*use.node));
    if (clues.provenance.lineage_of(use.tensor).empty() && called_name(*made.node) == "reshape" &&
        (*made.node)[0].kind == NodeKind::Attribute)
      proposals.add({Rewrite::of(made, atom_at({made.file, &(*made.node)[0][0]}))}, "drop");
  }
  for (const Derivation* step : clues.steps) {
    const Node& node = *step->place.node;
    const bool is_method = node.kind == NodeKind::Call && node[0].kind == NodeKind::Attribute;
    const Node* input = is_method ? &node[0][0] : node.children.empty() ? nullptr : &node[0];
    const bool adds_axis = node.kind == NodeKind::Subscript && !step->inputs.empty() &&
                           step->shape.listed() > step->inputs.front().listed();
    if (input == nullptr || step->inputs.empty() || step->keeps_shape() ||
        (!adds_axis &&
         !is_among(step->name,
                   "reshape view flatten ravel squeeze unsqueeze transpose permute T t")) ||
        clues.provenance.evaluations_of(input) == 0 ||
        (node.kind == NodeKind::Call && !is_method) || ++count > kMostStepsDropped)
      continue;
    const auto had_it = [&](const Clash& clash) {
      const auto is_wanted = [&](Size size) { return size.identical(clash.wanted); };
      return holds(step->shape, clash.given) &&
             std::ranges::any_of(step->inputs.front().sizes, is_wanted);
    };
    const bool is_likely = clues.clashes.empty() || std::ranges::any_of(clues.clashes, had_it);
    const Scoped rank(proposals.rank, is_likely ? Rank::Size : Rank::Guess);
    // A function such as `torch.flatten(x)` has no tensor in front of its dot.
    if (!is_method || node.children.size() == 1 ||
        clues.provenance.tensor_at(node.children[1]) == nullptr)
      proposals.add({Rewrite::of(step->place, atom_at({step->place.file, input}))}, "drop");
  }
}

void propose_borders(Proposals& proposals) {
  for (const auto& [given, wanted] : proposals.clues.clashes) {
    const Origin* origin = proposals.clues.provenance.origin_of(given);
    if (origin == nullptr) continue;
    if (called_name(*origin->place.node) == "irfft") {
      proposals.set_keyword(origin->place, "n", wanted.to_string());
    }
    for (const TensorUse& operand : proposals.clues.tensors) {
      const int axis = axis_holding(operand.tensor->shape, given);
      if (axis < 0) continue;
      for (const Resize& step :
           proposals.clues.provenance.resizes_of(operand.tensor->shape, axis)) {
        // A stride makes a size uneven too, but padding then does not mend it.
        if (step.is_uneven() && less(max(given, wanted), 2 * min(given, wanted)) == Truth::Yes)
          propose_border(proposals, step.built_at.node != nullptr ? step.built_at : step.place);
      }
    }
  }
}

void propose_definitions(Proposals& proposals) {
  if (!proposals.clues.has_code("invalid-type invalid-index uncaught-exception")) return;
  visit_nodes(*proposals.clues.failure.place.node, [&](const Node& node) {
    if (node.kind != NodeKind::Variable || proposals.clues.provenance.tensor_at(&node) != nullptr)
      return;
    const Place value = definition_of({proposals.clues.failure.place.file, &node});
    if (value.node->op == Operator::Divide) proposals.add(value, value.node->mark, "//");
    // These give a pair, of which the first is usually wanted.
    if (is_among(called_name(*value.node), "max min median topk sort")) {
      proposals.replace(value, *value.node, atom_at(value) + ".values");
    }
  });
}

}  // namespace tsensor::hints
