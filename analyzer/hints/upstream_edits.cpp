#include <algorithm>

#include "analyzer/hints/candidates.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/origins/definitions.hpp"
#include "runtime/call.hpp"

namespace tsensor::hints {
namespace {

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
  if (step.axis != nullptr || step.inputs.empty() || call.children.size() > 2) return;
  const bool is_torch = proposals.tensors.front().tensor->library == Library::Torch;
  if (step.name == "flatten" && is_torch) proposals.set_keyword(step.place, "start_dim", "1");
  const Shape& input = step.inputs.front();
  for (int axis = input.listed() - 1; step.name == "squeeze" && axis >= 0; --axis) {
    if (input[axis].is(1))
      proposals.set_keyword(step.place, is_torch ? "dim" : "axis", std::to_string(axis));
  }
}

}  // namespace

void propose_earlier_ops(Proposals& proposals) {
  for (const Derivation* step : proposals.near_operations()) {
    const Node& node = *step->place.node;
    if (node.kind == NodeKind::Subscript) propose_other_index_axis(proposals, *step);
    if (node.kind != NodeKind::Call) continue;
    propose_kept_batch(proposals, *step);
    for (const Sibling& sibling : kSiblings) {
      if (called_name(node) == sibling.written) proposals.rename(step->place, sibling.meant);
    }
  }
}

void propose_earlier_axes(Proposals& proposals) {
  if (!proposals.has_code("broadcast-mismatch") || proposals.tensors.size() != 2) return;
  const auto [lower, higher] = std::ranges::minmax(
      proposals.tensors, {}, [](const TensorUse& use) { return use.tensor->shape.listed(); });
  const Shape& shape = lower.tensor->shape;
  std::string index = shape.listed() == 1 ? ":" : "...";
  for (int axis = shape.listed(); axis < higher.tensor->shape.listed(); ++axis) index += ", None";
  for (const auto& step : proposals.provenance.lineage_of(lower.tensor)) {
    if (!index.ends_with("None") || !is_same_shape(step->shape, shape)) return;
    const Place made = step->place;
    if (made.file == proposals.failure.place.file &&
        contains(statement_of(proposals.failure.place).node->span, made.node->span))
      continue;
    if (!is_statement(*made.node))
      proposals.replace(made, *made.node, fmt::format("{}[{}]", atom_at(made), index));
    return;
  }
}

void propose_borders(Proposals& proposals) {
  for (const auto& [given, wanted] : proposals.clashing_sides()) {
    const Origin* origin = proposals.provenance.origin_of(given);
    if (origin == nullptr) continue;
    if (called_name(*origin->place.node) == "irfft") {
      proposals.set_keyword(origin->place, "n", wanted.to_string());
    }
    for (const TensorUse& operand : proposals.tensors) {
      const int axis = axis_holding(operand.tensor->shape, given);
      if (axis < 0) continue;
      for (const Resize& step : proposals.provenance.resizes_of(operand.tensor->shape, axis)) {
        if (step.is_uneven())
          propose_border(proposals, step.built_at.node != nullptr ? step.built_at : step.place);
      }
    }
  }
}

void propose_definitions(Proposals& proposals) {
  if (!proposals.has_code("invalid-type invalid-index uncaught-exception")) return;
  visit_nodes(*proposals.failure.place.node, [&](const Node& node) {
    if (node.kind != NodeKind::Variable || proposals.provenance.tensor_at(&node) != nullptr) return;
    const Place value = definition_of({proposals.failure.place.file, &node});
    if (value.node->op == Operator::Divide) proposals.add(value, value.node->mark, "//");
    // These give a pair, of which the first is usually wanted.
    if (is_among(called_name(*value.node), "max min median topk sort")) {
      proposals.replace(value, *value.node, atom_at(value) + ".values");
    }
  });
}

}  // namespace tsensor::hints
