#include <algorithm>
#include <ranges>

#include "analyzer/hints/candidates.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/origins/notes.hpp"
#include "runtime/call.hpp"

namespace tsensor::hints {
namespace {

/// How far back among the operations behind an operand an edit is looked for.
constexpr std::size_t kNearOperations = 6;
constexpr std::size_t kMostCallsPerSwitch = 2;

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
  std::string_view callees;
  std::string_view keyword;
  std::string_view value;
};

constexpr Switch kSwitches[] = {
    {"LSTM GRU RNN MultiheadAttention Transformer TransformerEncoderLayer TransformerDecoderLayer",
     "batch_first", "True"},
    {"DataLoader", "drop_last", "True"},
    {"batch", "drop_remainder", "True"},
    {"svd", "full_matrices", "False"},
    {"meshgrid", "indexing", "\"ij\""},
    {"cov corrcoef", "rowvar", "False"},
    {"convolve correlate", "mode", "\"same\""},
    {"pad_sequence pad_packed_sequence", "batch_first", "True"},
};

/// The same, for a layer or function whose result is off by a border.
constexpr Switch kBorderSwitches[] = {
    {"Conv1d Conv2d Conv3d conv1d conv2d conv3d", "padding", "\"same\""},
    {"Conv1d Conv2d Conv3d conv1d conv2d conv3d", "padding", "1"},
    {"ConvTranspose1d ConvTranspose2d ConvTranspose3d", "output_padding", "1"},
    {"MaxPool1d MaxPool2d AvgPool2d max_pool2d avg_pool2d", "ceil_mode", "True"},
    {"diff", "prepend", "0"},
};

std::vector<const Derivation*> near_operations(const Proposals& proposals) {
  std::vector<const Derivation*> found;
  for (const TensorUse& operand : proposals.tensors) {
    const Lineage& lineage = proposals.provenance.lineage_of(operand.tensor);
    for (const auto& step : lineage | std::views::take(kNearOperations))
      found.push_back(step.get());
  }
  return found;
}

/// Each size of the clash, paired with the other.
std::vector<std::pair<Size, Size>> clashing_sides(const Proposals& proposals) {
  const auto& clash = proposals.failure.clash;
  if (!clash || !clash->first.known() || !clash->second.known()) return {};
  return {*clash, {clash->second, clash->first}};
}

/// `size` as someone would write it: as the axes that were flattened, if it came about that way.
std::string spelled(const Proposals& proposals, Size size) {
  const Origin* origin = proposals.provenance.origin_of(size);
  std::string product;
  if (origin != nullptr && origin->input) {
    for (const Size factor : merged_axes(*origin->input, size)) {
      if (!factor.is(1)) product += (product.empty() ? "" : " * ") + factor.to_string();
    }
  }
  return product.empty() ? size.to_string() : product;
}

const Node& value_of(const Node& argument) {
  return argument.kind == NodeKind::Keyword ? argument[0] : argument;
}

/// Proposes `wanted` for each argument of `call` that was `given`.
void propose_argument(Proposals& proposals, Place call, Size given, Size wanted) {
  if (call.node == nullptr || call.node->kind != NodeKind::Call) return;
  for (const Node* argument : call.node->children.subspan(1)) {
    const Node& node = value_of(*argument);
    const std::span<const Size> values = proposals.provenance.integers_at(&node);
    if (std::ranges::none_of(values, [&](Size value) { return value.identical(given); })) continue;
    const bool is_name = node.kind == NodeKind::Variable || node.kind == NodeKind::Attribute;
    // Both directions of a recurrent layer, or two tensors joined.
    const bool is_double = is_name && equal(wanted, given * 2) == Truth::Yes;
    proposals.replace(call, node,
                      is_double ? fmt::format("2 * {}", call.file->text_of(node.span))
                                : spelled(proposals, wanted), "layer");
  }
}

void propose_operator(Proposals& proposals) {
  const Place place = proposals.failure.place;
  const Node& node = *place.node;
  if (node.kind == NodeKind::AugAssign && node[0].kind == NodeKind::Variable) {
    proposals.replace(place, node,
                      fmt::format("{0} = {0} {1} {2}", proposals.text_of(node[0]),
                                  spelling_of(node.op), proposals.atom_of(node[1])));
  }
  if (node.kind != NodeKind::Binary) return;
  if (node.op == Operator::Multiply) proposals.add(place, node.mark, "@");
  if (node.op == Operator::MatMul && proposals.has_code(kProductCodes)) {
    proposals.swap(place, node[0], node[1]);
  }
}

/// `x[rows, columns]` pairs its two lists up, where all their combinations were meant.
void propose_outer_index(Proposals& proposals) {
  const Place place = proposals.failure.place;
  const Node& node = *place.node;
  if (node.kind != NodeKind::Subscript || proposals.tensors.empty()) return;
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
  const Place place = proposals.failure.place;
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

}  // namespace

void propose_other_ops(Proposals& proposals) {
  const Place place = proposals.failure.place;
  const Node& node = *place.node;
  if (proposals.has_code("ambiguous-truth")) return propose_elementwise_logic(proposals);
  if (!is_about_dtypes(proposals.failure) && !proposals.has_code("index-out-of-range")) {
    propose_outer_index(proposals);
  }
  propose_operator(proposals);
  for (const Confusion& confusion : kConfusions) {
    if (!is_among(called_name(node), confusion.written) || !proposals.has_code(confusion.codes)) {
      continue;
    }
    proposals.add(place, node[0].kind == NodeKind::Attribute ? node[0].mark : node[0].span,
                  std::string(confusion.meant), "op");
  }
}

void propose_keywords(Proposals& proposals) {
  if (is_about_dtypes(proposals.failure)) return;
  const std::vector<const Derivation*> operations = near_operations(proposals);
  for (const Derivation* step : operations) {
    if (step->axis == nullptr || !is_among(step->name, kReductions)) continue;
    const Node& call = *step->place.node;
    const bool is_torch = proposals.tensors.front().tensor->library == Library::Torch &&
                          keyword_argument(call, "keepdims") == nullptr;
    const std::string_view keyword = is_torch ? "keepdim" : "keepdims";
    const Node* given = keyword_argument(call, keyword);
    proposals.set_keyword(step->place, keyword,
                          given != nullptr && given->integer != 0 ? "False" : "True");
  }
  for (const Switch& each : kSwitches) {
    std::size_t count = 0;
    for (const Place& call : proposals.provenance.calls() | std::views::reverse) {
      if (!is_among(called_name(*call.node), each.callees) || ++count > kMostCallsPerSwitch)
        continue;
      proposals.set_keyword(call, each.keyword, each.value);
    }
  }
  for (const auto& [given, wanted] : clashing_sides(proposals)) {
    const Origin* origin = proposals.provenance.origin_of(given);
    if (origin == nullptr || less(given, wanted) != Truth::Yes) continue;
    const auto made = std::ranges::find_if(
        operations, [&](const Derivation* step) { return step->place.node == origin->place.node; });
    const bool is_layer = made != operations.end() && (*made)->built_at.node != nullptr;
    const Place call = is_layer ? (*made)->built_at : origin->place;
    const std::string_view name = called_name(*call.node);
    if (name == "irfft") proposals.set_keyword(call, "n", wanted.to_string());
    for (const Switch& each : kBorderSwitches) {
      if (is_among(name, each.callees)) proposals.set_keyword(call, each.keyword, each.value);
    }
  }
}

void propose_other_axis(Proposals& proposals) {
  const auto propose_for = [&](Place call, const Node& axis, int rank) {
    if (axis.kind != NodeKind::Int && axis.op != Operator::Negate) return;
    for (int other = rank - 1; other >= 0; --other) {
      proposals.replace(call, axis, std::to_string(other), "axis");
    }
  };
  if (proposals.tensors.empty()) return;
  const Place place = proposals.failure.place;
  const int rank = proposals.tensors.front().tensor->shape.listed();
  const std::string_view name = called_name(*place.node);
  const bool joins = is_among(name, "cat concat concatenate append");
  const std::optional<Operand> axis = proposals.operands.axis();
  if (axis &&
      (joins || proposals.has_code("axis-out-of-range") || is_among(name, "split squeeze"))) {
    propose_for(place, *axis->node, rank);
  } else if (joins) {
    const bool is_torch = proposals.tensors.front().tensor->library == Library::Torch;
    for (int other = rank - 1; other > 0; --other) {
      proposals.set_keyword(place, is_torch ? "dim" : "axis", std::to_string(other));
    }
  }
  for (const Derivation* step : near_operations(proposals)) {
    if (step->axis == nullptr) continue;
    const bool reduces = is_among(step->name, kReductions);
    if (reduces || is_among(step->name, "cat concat concatenate stack unsqueeze expand_dims")) {
      propose_for(step->place, *step->axis, step->shape.listed() + (reduces ? 1 : 0));
    }
  }
}

void propose_subscripts(Proposals& proposals) {
  const Place place = proposals.failure.place;
  const Node& call = *place.node;
  if (called_name(call) != "einsum" || call.children.size() < 3 || call[1].kind != NodeKind::Text) return;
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
      if (found == equation.npos || other >= equation.size() || !is_label(equation[other])) continue;
      std::string both = swapped;
      std::swap(both[found], both[other]);
      proposals.replace(place, call[1], both, "subscripts");
    }
  }
}

void propose_layer_sizes(Proposals& proposals) {
  if (const Instance* layer = failing_layer(proposals.failure)) {
    const Place built = layer->built_at;
    const auto arguments = built.node->children;
    const auto is_size = [&](std::size_t index) {
      return index < arguments.size() &&
             !proposals.provenance.integers_at(arguments[index]).empty();
    };
    if (built.node->kind == NodeKind::Call && is_size(1) && is_size(2)) {
      proposals.swap(built, *arguments[1], *arguments[2], "layer");
    }
    for (const auto& [given, wanted] : clashing_sides(proposals)) {
      propose_argument(proposals, built, given, wanted);
    }
  }
  for (const auto& [given, wanted] : clashing_sides(proposals)) {
    for (const Derivation* step : near_operations(proposals)) {
      if (holds(step->shape, given)) propose_argument(proposals, step->built_at, given, wanted);
    }
  }
}

void propose_reshape_sizes(Proposals& proposals) {
  const auto sizes_of = [](const Node& call) {
    const Node* last = call.children.back();
    const bool is_packed = last->kind == NodeKind::Tuple || last->kind == NodeKind::List;
    return is_packed ? last->children : call.children.subspan(1);
  };
  const auto is_inferred = [](const Node* size) { return size->op == Operator::Negate; };
  const Place place = proposals.failure.place;
  if (proposals.has_code("reshape-mismatch") &&
      is_among(called_name(*place.node), "view reshape") && !proposals.tensors.empty()) {
    const auto sizes = sizes_of(*place.node);
    const Shape& shape = proposals.tensors.front().tensor->shape;
    if (sizes.size() == 2 && is_inferred(sizes[0]) && shape.is_concrete() && shape.listed() > 2) {
      std::string product = shape[1].to_string();
      for (int axis = 2; axis < shape.listed(); ++axis) product += " * " + shape[axis].to_string();
      proposals.replace(place, *sizes[1], product, "size");
    }
    // A size that the input has already is the least likely to be the wrong one.
    for (const bool is_new : {true, false}) {
      for (const Node* size : sizes) {
        const std::span<const Size> values = proposals.provenance.integers_at(size);
        const auto is_given = [&](Size own) { return own.identical(values.back()); };
        if (values.empty() || std::ranges::any_of(shape.sizes, is_given) == is_new) continue;
        proposals.replace(place, *size, "-1", "size");
      }
    }
  }
}

void propose_literal_sizes(Proposals& proposals) {
  for (const auto& [given, wanted] : clashing_sides(proposals)) {
    const Origin* origin = proposals.provenance.origin_of(given);
    if (origin == nullptr || origin->input || origin->place.node->kind != NodeKind::Int) continue;
    // The sizes of the data are given; those of models and buffers are the program's to choose.
    const Node* call = enclosing_call(origin->place);
    const std::string_view name = call != nullptr ? called_name(*call) : "";
    const bool is_class = !name.empty() && name[0] >= 'A' && name[0] <= 'Z';
    const Code* function = function_of(origin->place);
    const bool is_in_constructor = function != nullptr && function->name == std::string_view("__init__");
    if (call == nullptr || !(is_class || is_in_constructor || is_among(name, "zeros ones empty eye"))) {
      continue;
    }
    proposals.replace({origin->place.file, call}, *origin->place.node, spelled(proposals, wanted), "number");
  }
}

}  // namespace tsensor::hints
