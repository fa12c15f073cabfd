#include <algorithm>

#include "analyzer/hints/candidates.hpp"
#include "analyzer/origins/definitions.hpp"
#include "analyzer/origins/notes.hpp"
#include "runtime/call.hpp"

namespace tsensor::hints {
namespace {

constexpr std::size_t kMostCallsPerSwitch = 2;
constexpr std::size_t kMostArgumentsMapped = 4;

/// An op that is often written for another.
struct Confusion {
  std::string_view written;
  std::string_view meant;
  std::string_view codes;
};

constexpr std::string_view kProductCodes = "rank-mismatch inner-size-mismatch";
constexpr Confusion kConfusions[] = {
    {"view", "reshape", "non-contiguous-view"},
    {"split", "array_split", "uneven-split"},
    {"mm bmm dot mv", "matmul", kProductCodes},
    {"matmul", "linalg.matvec", "rank-mismatch"},
    {"stack", "cat", "size-mismatch"},
    {"stack", "concatenate", "size-mismatch"},
    {"stack", "concat", "size-mismatch"},
    {"cat concat concatenate", "stack", "rank-mismatch axis-out-of-range invalid-argument"},
    {"concatenate hstack", "column_stack", "rank-mismatch"},
    {"concatenate", "vstack", "rank-mismatch"},
    {"hstack", "vstack", "size-mismatch"},
    {"vstack", "hstack", "size-mismatch"},
    {"solve", "lstsq", "size-mismatch"},
    {"inv", "pinv", "size-mismatch"},
    {"item", "tolist", "size-mismatch invalid-size invalid-argument"},
    {"sparse_softmax_cross_entropy_with_logits", "softmax_cross_entropy_with_logits",
     "rank-mismatch size-mismatch dtype-mismatch"},
    {"softmax_cross_entropy_with_logits", "sparse_softmax_cross_entropy_with_logits",
     "rank-mismatch size-mismatch broadcast-mismatch"},
};

/// A keyword whose default is a common surprise, and which takes effect far from its call.
struct Switch {
  /// When it may be the cause.
  enum class Sign : std::uint8_t {
    /// The call is among the steps behind an operand.
    Step,
    /// The same, in PyTorch.
    TorchStep,
    /// A rank is wrong, outside PyTorch.
    KerasRank,
    /// The failing expression has passed before, on a batch that was not the last.
    LastBatch,
    /// The call gives tensors, and what fails is in a pretrained model.
    Tokens,
  };
  std::string_view callees;
  std::string_view keyword;
  std::string_view value;
  Sign sign = Sign::Step;
};

constexpr Switch kSwitches[] = {
    {"LSTM GRU RNN MultiheadAttention Transformer TransformerEncoderLayer TransformerDecoderLayer",
     "batch_first", "True", Switch::Sign::TorchStep},
    {"LSTM GRU SimpleRNN", "return_sequences", "True", Switch::Sign::KerasRank},
    {"LSTM GRU SimpleRNN", "return_sequences", "False", Switch::Sign::KerasRank},
    {"DataLoader", "drop_last", "True", Switch::Sign::LastBatch},
    {"batch", "drop_remainder", "True", Switch::Sign::LastBatch},
    {"", "truncation", "True", Switch::Sign::Tokens},
    {"", "padding", "True", Switch::Sign::Tokens},
    {"svd", "full_matrices", "False"},
    {"meshgrid", "indexing", "\"ij\""},
    {"cov corrcoef", "rowvar", "False"},
    {"convolve correlate", "mode", "\"same\""},
    {"pad_sequence pad_packed_sequence", "batch_first", "True"},
};

/// The calls that may have wanted the keyword of `each`, the latest first.
std::vector<Place> calls_for(const Switch& each, const Clues& clues) {
  using Sign = Switch::Sign;
  std::vector<Place> calls;
  if (each.sign == Sign::Tokens) {
    std::ranges::copy_if(clues.provenance.calls(), std::back_inserter(calls), [&](Place call) {
      return keyword_argument(*call.node, "return_tensors") != nullptr &&
             (!clues.failure.inside.empty() || call.node == clues.failure.place.node);
    });
  } else if (each.sign == Sign::KerasRank
                 ? clues.has_code("rank-mismatch broadcast-mismatch") && !clues.uses(Library::Torch)
             : each.sign == Sign::LastBatch
                 ? clues.provenance.evaluations_of(clues.failure.place.node) > 0
             : each.sign == Sign::TorchStep
                 ? clues.uses(Library::Torch) && !clues.has_code("rank-mismatch")
                 : true) {
    calls = clues.calls_named(each.callees);
  }
  std::erase_if(calls, [&](Place call) {
    const Node* given = keyword_argument(*call.node, each.keyword);
    // False is the default of most, and leaving it out says the same.
    return given != nullptr ? call.file->text_of(given->span) == each.value
                            : each.keyword == "return_sequences" && each.value == "False";
  });
  calls.resize(std::min(calls.size(), kMostCallsPerSwitch));
  return calls;
}

void propose_operator(Proposals& proposals) {
  const Place place = proposals.clues.failure.place;
  const Node& node = *place.node;
  if (node.kind == NodeKind::AugAssign && node[0].kind == NodeKind::Variable) {
    proposals.replace(
        place, node,
        fmt::format(
            "{0} = {0} {1} {2}", proposals.text_of(node[0]), spelling_of(node.op),
            node[1].children.empty() ? proposals.text_of(node[1]) : proposals.atom_of(node[1])));
  }
  const bool is_store = node.kind == NodeKind::Assign && node[1].kind == NodeKind::Subscript;
  if (is_store && !proposals.clues.tensors.empty() &&
      proposals.clues.tensors[0].tensor->library == Library::Jax) {
    proposals.replace(place, node,
                      fmt::format("{0} = {0}.at[{1}].set({2})", proposals.text_of(node[1][0]),
                                  proposals.text_of(node[1][1]), proposals.text_of(node[0])));
  }
  if (node.kind != NodeKind::Binary) return;
  if (node.op == Operator::Multiply) proposals.add(place, node.mark, "@");
  if (node.op == Operator::MatMul && proposals.clues.has_code(kProductCodes)) {
    const auto& sides = proposals.clues.tensors;
    if (sides.size() == 2 && sides[0].tensor->shape.listed() == 1 &&
        sides[1].tensor->shape.listed() == 1 && sides[0].tensor->library == Library::NumPy) {
      proposals.replace(
          place, node,
          fmt::format("{}[:, None] * {}", proposals.atom_of(node[0]), proposals.atom_of(node[1])));
    }
    proposals.swap(place, node[0], node[1]);
  }
}

/// `x[rows, columns]` pairs its two lists up, where all their combinations were meant.
void propose_outer_index(Proposals& proposals) {
  const Place place = proposals.clues.failure.place;
  const Node& node = *place.node;
  if (node.kind != NodeKind::Subscript || proposals.clues.tensors.empty()) return;
  const Node& index = node[1];
  const auto is_slice = [](const Node* item) { return item->kind == NodeKind::Slice; };
  if (index.kind != NodeKind::Tuple || index.children.size() != 2) return;
  if (std::ranges::any_of(index.children, is_slice)) return;
  proposals.replace(place, node,
                    fmt::format("{}[{}][:, {}]", proposals.atom_of(node[0]),
                                proposals.text_of(index[0]), proposals.text_of(index[1])));
}

/// `a and b` asks for the truth of a whole tensor.
void propose_elementwise_logic(Proposals& proposals) {
  const Place place = proposals.clues.failure.place;
  const Node* parent = enclosing_node(place);
  const bool is_logic =
      parent != nullptr && (parent->kind == NodeKind::And || parent->kind == NodeKind::Or);
  if (is_logic) {
    proposals.replace(
        {place.file, parent}, *parent,
        fmt::format("{} {} {}", proposals.atom_of((*parent)[0]),
                    parent->kind == NodeKind::And ? '&' : '|', proposals.atom_of((*parent)[1])));
  } else if (parent != nullptr && value_of_statement(*parent) == place.node) {
    for (const std::string_view method : {".any()", ".all()"}) {
      proposals.replace(place, *place.node, proposals.atom_of(*place.node) + std::string(method));
    }
  }
}

/// A parameter that decides a shape or a branch must not be traced.
void propose_static_arguments(Proposals& proposals) {
  const Place failing = proposals.clues.failure.place;
  const Code* function = function_of(failing);
  if (function == nullptr) return;
  for (const Place expression : assignments_behind(proposals.clues.failure)) {
    visit_nodes(*expression.node, [&](const Node& node) {
      const bool is_parameter =
          node.kind == NodeKind::Variable &&
          std::ranges::count(function->parameters, node.name, &Parameter::name) > 0;
      // An array cannot be static.
      if (!is_parameter || proposals.clues.failure.called_from.empty()) return;
      const Place given =
          argument_for({failing.file, &node}, proposals.clues.failure.called_from.back());
      if (given.node == nullptr || (proposals.clues.provenance.integers_at(given.node).empty() &&
                                    given.node->kind != NodeKind::Bool))
        return;
      const std::string name = fmt::format("\"{}\"", node.name.text());
      for (const Place call : proposals.clues.calls_named("jit"))
        proposals.set_keyword(call, "static_argnames", name);
    });
  }
}

}  // namespace

void propose_other_ops(Proposals& proposals) {
  const Place place = proposals.clues.failure.place;
  const Node& node = *place.node;
  if (proposals.clues.has_code("ambiguous-truth")) return propose_elementwise_logic(proposals);
  if (!is_about_dtypes(proposals.clues.failure) &&
      !proposals.clues.has_code("index-out-of-range")) {
    propose_outer_index(proposals);
  }
  propose_operator(proposals);
  for (const Confusion& confusion : kConfusions) {
    if (!is_among(called_name(node), confusion.written) ||
        !proposals.clues.has_code(confusion.codes)) {
      continue;
    }
    proposals.rename(place, confusion.meant);
  }
}

void propose_keywords(Proposals& proposals) {
  if (is_about_dtypes(proposals.clues.failure)) return;
  for (const Derivation* step : proposals.clues.steps) {
    if (step->axis == nullptr || !is_among(step->name, kReductions) ||
        !proposals.clues.has_code("broadcast-mismatch rank-mismatch size-mismatch "
                                  "inner-size-mismatch store-mismatch axis-out-of-range"))
      continue;
    const Node& call = *step->place.node;
    const bool is_torch =
        proposals.clues.uses(Library::Torch) && keyword_argument(call, "keepdims") == nullptr;
    const std::string_view keyword = is_torch ? "keepdim" : "keepdims";
    const Node* given = keyword_argument(call, keyword);
    proposals.set_keyword(step->place, keyword,
                          given != nullptr && given->integer != 0 ? "False" : "True");
  }
  const Clues& clues = proposals.clues;
  for (const Switch& each : kSwitches)
    for (const Place call : calls_for(each, clues))
      proposals.set_keyword(call, each.keyword, each.value);
  // Without its top, a pretrained network of Keras's gives maps.
  for (const Place call : clues.provenance.calls())
    if (keyword_argument(*call.node, "include_top") != nullptr && clues.has_code("rank-mismatch"))
      proposals.set_keyword(call, "pooling", "\"avg\"");
}

void propose_transformations(Proposals& proposals) {
  const Place place = proposals.clues.failure.place;
  if (proposals.clues.has_code("traced-value")) propose_static_arguments(proposals);
  if (place.node->kind != NodeKind::Call) return;
  const std::size_t count = place.node->children.size() - 1;
  // Equinox's layers take one sample.
  if (proposals.clues.mentions("vmap") && proposals.clues.layer != nullptr) {
    const std::string mapped = fmt::format("jax.vmap({})", proposals.text_of((*place.node)[0]));
    proposals.replace(place, (*place.node)[0], mapped, "vmap");
    proposals.replace(place, (*place.node)[0], fmt::format("jax.vmap({})", mapped), "vmap");
  }
  const Place wrapper = definition_of({place.file, place.node->children[0]});
  visit_nodes(*wrapper.node, [&](const Node& node) {
    const Place call{place.file, &node};
    if (called_name(node) == "vmap" && count > 1 && node.children.size() < 4) {
      // The arguments that all samples share usually come first, or else last.
      for (std::size_t shared = 0; shared < std::min(count, kMostArgumentsMapped); ++shared) {
        std::string axes;
        for (std::size_t i = 0; i < count; ++i)
          axes += std::string(i == 0 ? "" : ", ") + (i == shared ? "None" : "0");
        if (node.children.size() == 2 || node[2].kind == NodeKind::Keyword) {
          proposals.set_keyword(call, "in_axes", "(" + axes + ")");
        } else {
          proposals.replace(call, node[2], "(" + axes + ")", "in_axes");
        }
      }
    }
    if (!is_among(called_name(node), "grad value_and_grad") ||
        is_about_dtypes(proposals.clues.failure))
      return;
    proposals.set_keyword(call, "has_aux", "True");
    for (const auto& [name, result] :
         functions_behind(proposals.clues.failure, proposals.clues.provenance)) {
      if (result.node->kind == NodeKind::Tuple) continue;
      proposals.replace(result, *result.node, atom_at(result) + ".mean()");
    }
  });
}

void propose_other_axis(Proposals& proposals) {
  const Place place = proposals.clues.failure.place;
  std::vector<std::shared_ptr<const Tensor>> tensors;
  for (const Operand& operand : proposals.clues.failure.operands)
    if (tensors.empty()) tensors = tensors_in(operand.value);
  if (tensors.empty()) return;
  const std::string_view name = called_name(*place.node);
  const int rank =
      tensors.front()->shape.listed() + (is_among(name, "stack unsqueeze expand_dims") ? 1 : 0);
  const bool joins = is_among(name, "cat concat concatenate append");
  std::optional<Operand> axis = proposals.clues.operands.axis();
  // Of several axes, the one that is out of range.
  for (const Operand& operand : proposals.clues.operands.after_first_tensor()) {
    const std::int64_t number = operand.value.known_integer().value_or(0);
    if (is_among(name, "transpose permute swapaxes") && (number >= rank || number < -rank))
      axis = operand;
  }
  if (axis &&
      (joins || proposals.clues.has_code("axis-out-of-range") || is_among(name, "split squeeze"))) {
    proposals.vary_axis(place, *axis->node, rank);
  } else if (joins) {
    const bool is_torch = tensors.front()->library == Library::Torch;
    for (int other = rank - 1; other > 0; --other) {
      proposals.set_keyword(place, is_torch ? "dim" : "axis", std::to_string(other));
    }
  }
}

void propose_subscripts(Proposals& proposals) {
  const Place place = proposals.clues.failure.place;
  const Node& call = *place.node;
  if (called_name(call) != "einsum" || call.children.size() < 3 || call[1].kind != NodeKind::Text)
    return;
  const std::string equation = proposals.text_of(call[1]);
  const std::size_t arrow = std::min(equation.find("->"), equation.size());
  const auto is_label = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  for (std::size_t at = equation.find_first_of("\"'"); at + 1 < arrow; ++at) {
    if (!is_label(equation[at]) || !is_label(equation[at + 1])) continue;
    std::string swapped = equation;
    std::swap(swapped[at], swapped[at + 1]);
    proposals.replace(place, call[1], swapped, "subscripts");
    // The label that keeps its axis follows it in the result.
    for (const std::size_t kept : {at, at + 1}) {
      const std::size_t found = equation.find(equation[kept], arrow);
      const std::size_t other = kept == at ? found + 1 : found - 1;
      if (found == equation.npos || other >= equation.size() || !is_label(equation[other]))
        continue;
      std::string both = swapped;
      std::swap(both[found], both[other]);
      proposals.replace(place, call[1], both, "subscripts");
    }
  }
}

}  // namespace tsensor::hints
