#include <algorithm>

#include "analyzer/hints/rewriter.hpp"
#include "analyzer/origins/notes.hpp"
#include "interpreter/scoped.hpp"
#include "runtime/call.hpp"

namespace tsensor::hints {
namespace {

/// Whether the operand is written to, indexed or reshaped, so that changing it misses the point.
bool is_subject(const Proposals& proposals, const TensorUse& operand) {
  const Node& node = *proposals.clues.failure.place.node;
  if (operand.node != proposals.clues.failure.operands.front().node) return false;
  if (node.kind == NodeKind::Call) {
    return called_name(node).ends_with('_') || is_among(called_name(node), "view reshape");
  }
  return node.kind == NodeKind::Subscript || is_statement(node);
}

/// The operands whose shapes may be changed, those of lower rank first.
std::vector<TensorUse> reshapable(const Proposals& proposals) {
  std::vector<TensorUse> found = proposals.clues.tensors;
  if (proposals.clues.has_code("index-out-of-range axis-out-of-range invalid-size")) return {};
  std::erase_if(found, [&](const TensorUse& operand) {
    return operand.tensor->shape.is_open() || is_subject(proposals, operand);
  });
  std::ranges::stable_sort(found, {},
                           [](const TensorUse& use) { return use.tensor->shape.listed(); });
  return found;
}

int highest_rank(const Proposals& proposals) {
  int rank = 0;
  for (const TensorUse& use : proposals.clues.tensors)
    rank = std::max(rank, use.tensor->shape.listed());
  return rank;
}

/// Where a size or an index was divided with `/`, which gives a float.
void propose_floor_division(Proposals& proposals) {
  const Place place = proposals.clues.failure.place;
  visit_nodes(*place.node, [&](const Node& node) {
    if (node.op == Operator::Divide) proposals.add(place, node.mark, "//");
  });
  for (const Operand& operand : proposals.clues.failure.operands) {
    if (operand.node == nullptr || !operand.value.is(Value::Tag::Float)) continue;
    proposals.replace(place, *operand.node,
                      fmt::format("int({})", proposals.text_of(*operand.node)));
  }
}

/// Whether the first axis of `operand` runs over samples, and so has to stay where it is.
bool leads_with_batch(const Clues& clues, const TensorUse& operand) {
  const Shape& shape = operand.tensor->shape;
  const Node& node = *clues.failure.place.node;
  // A product may well sum over the samples, or compare each with each.
  if (shape.listed() == 2 &&
      (node.op == Operator::MatMul || is_among(called_name(node), "matmul mm dot")))
    return false;
  const bool is_picture = shape.listed() == 3 && clues.mentions("channel") &&
                          clues.layer != nullptr &&
                          !called_name(*clues.layer->built_at.node).ends_with("1d");
  return shape.listed() > 0 &&
         (is_batch_size(shape[0], clues.provenance) ||
          (!clues.failure.layers.empty() && !is_picture) || shape.listed() > 3);
}

/// Whether the failing expression compares the scores of a model with their labels.
bool is_loss(const Clues& clues) {
  return clues.failure.place.node->kind == NodeKind::Call && clues.tensors.size() == 2 &&
         !is_among(called_name(*clues.failure.place.node),
                   "cat concat concatenate stack hstack vstack");
}

/// Where the network that the failure is in was built; or nothing.
Place outermost_layer(const Clues& clues) {
  const std::vector<Passage>& open = clues.provenance.open_layers();
  const Instance* network = open.empty() ? nullptr : open.front().entry.call.layer.as<Instance>();
  if (network == nullptr && !clues.failure.layers.empty())
    network = clues.failure.layers.front().layer.as<Instance>();
  return network != nullptr ? network->built_at : Place();
}

/// Labels often have the wrong rank and the wrong dtype at once.
void propose_recast_labels(Proposals& proposals) {
  const Clues& clues = proposals.clues;
  if (!is_loss(clues) || !clues.uses(Library::Torch)) return;
  const Scoped rank(proposals.rank, Rank::Guess);
  const Tensor& labels = *clues.tensors[1].tensor;
  const Shape& scores = clues.tensors[0].tensor->shape;
  const Rewriter rewriter(proposals, clues.tensors[1]);
  if (labels.shape.listed() == 1 && scores.listed() == 2 && scores[1].is(1))
    rewriter.offer_suffix(".float().unsqueeze(1)", "cast");
  if (labels.shape.listed() == 2 && labels.shape[1].is(1) && is_float(labels.dtype))
    rewriter.offer_suffix(".squeeze(1).long()", "cast");
}

}  // namespace

void propose_devices(Proposals& proposals) {
  const Clues& clues = proposals.clues;
  for (const TensorUse& operand : clues.tensors) {
    const bool is_on_host = operand.tensor->device == Device::Cpu;
    // These two are for what is handed to NumPy.
    for (const std::string_view suffix : {".detach()", ".cpu()", ".detach().cpu()"})
      if (clues.mentions("detach") || clues.mentions("cpu()"))
        Rewriter(proposals, operand).offer_in_place(suffix, "move");
    if (!clues.has_code("device-mismatch") || is_subject(proposals, operand)) continue;
    const Rewriter rewriter(proposals, operand);
    for (const TensorUse& other : clues.tensors) {
      if (other.tensor->device != Device::Cpu && other.tensor->device != operand.tensor->device)
        rewriter.offer_in_place(fmt::format(".to({}.device)", proposals.atom_of(*other.node)),
                                "move");
    }
    if (clues.tensors.size() > 1) continue;
    // One operand meets a layer's weights, so one of the two has not been moved as the other was.
    for (const Place call : clues.calls_named("to cuda")) {
      if (call.node->children.size() > 2 || (*call.node)[0].kind != NodeKind::Attribute) continue;
      const std::string suffix =
          fmt::format(".{}", call.file->text_of({(*call.node)[0].mark.begin, call.node->span.end}));
      const Place built = outermost_layer(clues);
      if (is_on_host) {
        rewriter.offer_suffix(suffix, "cast");
      } else if (built.node != nullptr) {
        proposals.add({Rewrite::of(built, std::string(built.text()) + suffix)}, "move");
      }
      break;
    }
    if (is_on_host) rewriter.offer_suffix(".cuda()", "cast");
  }
}

void propose_casts(Proposals& proposals) {
  if (proposals.clues.has_code("invalid-type invalid-index uncaught-exception")) {
    propose_floor_division(proposals);
  }
  for (const TensorUse& operand : proposals.clues.tensors) {
    if (is_subject(proposals, operand)) continue;
    const Rewriter rewriter(proposals, operand);
    if (!is_about_dtypes(proposals.clues.failure)) {
      // A pretrained model picks its loss by the dtype of the labels.
      const Scoped rank(proposals.rank, Rank::Guess);
      if (!proposals.clues.failure.inside.empty() && is_integer(operand.tensor->dtype) &&
          keyword_argument(*proposals.clues.failure.place.node, "labels") == operand.node)
        rewriter.cast(DType::Float32);
      continue;
    }
    const DType own = operand.tensor->dtype;
    const Library library = operand.tensor->library;
    // Casting to another operand's dtype is offered only where it keeps the fractions.
    for (const TensorUse& other : proposals.clues.tensors) {
      const DType theirs = other.tensor->dtype;
      if (theirs != own && theirs != DType::Unknown && kind_of(theirs) >= kind_of(own)) {
        rewriter.cast(theirs);
      }
    }
    const bool is_numpy_like = library == Library::NumPy || library == Library::Jax;
    for (const DType dtype : {is_numpy_like ? DType::Float64 : DType::Float32,
                              library == Library::TensorFlow ? DType::Int32 : DType::Int64,
                              DType::Bool, DType::UInt8}) {
      // A cast that loses fractions is only for what is refused for having them.
      const Scoped rank(proposals.rank,
                        is_float(own) && !is_float(dtype) ? Rank::Size : Rank::Likely);
      const bool is_rare = dtype == DType::Bool || dtype == DType::UInt8;
      if (dtype != own && (!is_rare || proposals.clues.mentions(name_of(dtype))))
        rewriter.cast(dtype);
    }
  }
  propose_recast_labels(proposals);
}

void propose_transposes(Proposals& proposals) {
  if (proposals.clues.has_code("rank-mismatch unpack-mismatch")) return;
  for (const TensorUse& operand : reshapable(proposals)) {
    const Rewriter rewriter(proposals, operand);
    const int rank = operand.tensor->shape.listed();
    const int first = leads_with_batch(proposals.clues, operand) ? 1 : 0;
    if (rank - first < 2) continue;
    if (rank == 2) {
      rewriter.transpose();
      continue;
    }
    rank == 3 ? rewriter.swap_axes(1, 2) : rewriter.swap_axes(-2, -1);
    if (rank - first < 3) continue;
    // Channels first for channels last, and the reverse.
    rewriter.move_axis(rank - 1, first);
    rewriter.move_axis(first, rank - 1);
    rewriter.swap_axes(first, first + 1);
  }
}

void propose_axes(Proposals& proposals) {
  const Clues& clues = proposals.clues;
  const int highest = highest_rank(proposals);
  const std::string_view name = called_name(*clues.failure.place.node);
  const bool broadcasts = clues.has_code("broadcast-mismatch") && clues.tensors.size() > 1;
  const bool is_about_rank =
      !clues.has_code("inner-size-mismatch size-mismatch") || clues.clashes.empty();
  // Whether `shape` has some size where it should have this one.
  const auto wants = [&](const Shape& shape, Size size) {
    return std::ranges::any_of(clues.clashes, [&](const Clash& each) {
      const auto is_given = [&](Size own) { return own.identical(each.given); };
      return each.wanted.identical(size) && std::ranges::any_of(shape.sizes, is_given);
    });
  };
  const std::vector<TensorUse> operands = reshapable(proposals);
  for (const TensorUse& operand : operands) {
    const Shape& shape = operand.tensor->shape;
    for (int axis = shape.listed() - 1; axis >= 0; --axis)
      if (shape[axis].is(1) &&
          (is_about_rank || axis == shape.listed() - 1 || clues.tensors.size() > 1) &&
          (!broadcasts || axis > 0) && !is_batch_size(shape[axis], clues.provenance))
        Rewriter(proposals, operand).squeeze(axis);
  }
  for (const TensorUse& operand : operands) {
    const Rewriter rewriter(proposals, operand);
    const Shape& shape = operand.tensor->shape;
    const int rank = shape.listed();
    if (rank > 2 && clues.has_code("inner-size-mismatch rank-mismatch size-mismatch") &&
        (is_about_rank || !shape.is_concrete() ||
         wants(shape, floor_div(shape.element_count(), shape[0]))))
      rewriter.flatten_samples();
    // With enough new axes anything broadcasts, so they only ever make up for a lower rank.
    const int missing = highest - rank;
    // Nor do the scores of a classifier want another axis.
    const bool outranks = is_loss(clues) && operand.node == clues.tensors.front().node &&
                          clues.failure.message.starts_with("the scores") && rank > 1;
    const bool is_labels =
        is_among(name, "fit evaluate") && operand.node != clues.tensors.front().node;
    // Of a layer's several inputs, the masks and states are fitted to the sequence.
    const bool is_sequence = clues.tensors.size() > 2 && !clues.failure.layers.empty() &&
                             !is_among(name, "fit evaluate") &&
                             operand.tensor == clues.tensors.front().tensor;
    if ((is_labels && rank > 1) || is_sequence) continue;
    if ((missing > 0 && !is_labels) ||
        (!broadcasts && !outranks && (is_about_rank || wants(shape, 1) || rank == 1))) {
      if (rank == 1 && clues.mentions("matrix") && operand.tensor->library == Library::NumPy) {
        rewriter.offer_suffix(".reshape(-1, 1)", "add");
        rewriter.offer_suffix(".reshape(1, -1)", "add");
        continue;
      }
      // A layer that is given one sample lacks the batch axis.
      const bool may_lead = rank == 0 || !is_batch_size(shape[0], clues.provenance);
      const bool is_sample = clues.tensors.size() == 1 && !clues.failure.layers.empty() &&
                             !is_among(name, "fit evaluate");
      if (may_lead && is_sample && !wants(shape, 1)) rewriter.add_axes(0, 1);
      rewriter.add_axes(rank, 1);
      if (is_among(name, "gather take_along_axis take_along_dim solve bmm mm matmul"))
        rewriter.lend_axis();
      for (int at = rank - 1; at >= (may_lead ? 0 : 1); --at) rewriter.add_axes(at, 1);
    }
    for (int at = rank; at > 0 && missing > 1 && !is_labels; --at) rewriter.add_axes(at, missing);
    if (missing == 3 && rank == 1 && !is_labels) rewriter.offer_suffix("[:, None, None]", "add");
    // In a layer, each sample may be meant to meet the whole of a weight.
    if (broadcasts && highest == 2 && rank == 2 && !clues.provenance.open_layers().empty() &&
        operand.node == clues.tensors[0].node && clues.tensors[1].tensor->shape.listed() == 2 &&
        shape[1].identical(clues.tensors[1].tensor->shape[0])) {
      const Scoped guess(proposals.rank, Rank::Guess);
      rewriter.add_axes(rank, 1);
    }
  }
}

void propose_selections(Proposals& proposals) {
  const Clues& clues = proposals.clues;
  if (clues.tensors.size() != 2) return;
  const Node& node = *clues.failure.place.node;
  for (const int side : {0, 1}) {
    const TensorUse& own = clues.tensors[side];
    const Shape& shape = own.tensor->shape;
    const Tensor& other = *clues.tensors[1 - side].tensor;
    if (is_subject(proposals, own) || shape.listed() < 2 || shape[-1].is(1)) continue;
    const Rewriter rewriter(proposals, own);
    const auto is_one_hot = [](const auto& step) { return is_among(step->name, "one_hot eye"); };
    const bool outranks =
        shape.listed() == other.shape.listed() + 1 && other.shape[0].identical(shape[0]);
    // Of two scores, a binary measure takes that of the positive class.
    if (outranks && is_loss(clues) && shape.listed() == 2 && shape[1].is(2) &&
        is_float(own.tensor->dtype) &&
        (clues.mentions("one score") || called_name(node).starts_with("roc_")))
      rewriter.offer_suffix("[:, 1]", "classes");
    const bool compares = outranks && !is_float(other.dtype) &&
                          (node.kind == NodeKind::Compare || called_name(node) == "eq" ||
                           (is_loss(clues) && own.tensor->library == Library::NumPy &&
                            !clues.has_code("broadcast-mismatch")));
    if (compares || (is_loss(clues) &&
                     std::ranges::any_of(clues.provenance.lineage_of(own.tensor), is_one_hot)))
      rewriter.take_classes();
    // The same samples, flat on one side alone.
    if (shape.listed() == 2 && other.shape.listed() > 2 && other.shape[0].identical(shape[0]) &&
        other.shape.element_count().identical(shape.element_count()) &&
        clues.has_code("broadcast-mismatch"))
      rewriter.offer_in_place(
          fmt::format(".reshape({}.shape)", proposals.atom_of(*clues.tensors[1 - side].node)),
          "add");
    // A sequence is classified by its last step.
    const auto is_recurrent = [](const auto& step) { return is_among(step->name, "LSTM GRU RNN"); };
    if (is_loss(clues) && side == 0 && shape.listed() == 3 && other.shape.listed() < 3 &&
        std::ranges::any_of(clues.provenance.lineage_of(own.tensor), is_recurrent))
      rewriter.offer_suffix("[:, -1]", "last");
  }
}

void propose_spreads(Proposals& proposals) {
  // A pretrained network takes a grey picture as three equal channels.
  if (const Clues& clues = proposals.clues;
      !clues.failure.inside.empty() && !clues.tensors.empty()) {
    const Tensor& input = *clues.tensors.front().tensor;
    if (input.shape.listed() == 4 && input.shape[1].is(1) && clues.states(3))
      Rewriter(proposals, clues.tensors.front()).offer_suffix(".repeat(1, 3, 1, 1)", "expand");
  }
  if (proposals.clues.tensors.size() != 2) return;
  const std::string_view called = called_name(*proposals.clues.failure.place.node);
  for (const auto& [given, wanted] : proposals.clues.clashes) {
    for (const int side : {0, 1}) {
      const TensorUse& own = proposals.clues.tensors[side];
      const TensorUse& other = proposals.clues.tensors[1 - side];
      const int axis = axis_holding(own.tensor->shape, given);
      const int theirs = axis_holding(other.tensor->shape, wanted);
      if (axis < 0 || theirs < 0 || is_subject(proposals, own) ||
          other.node->kind != NodeKind::Variable)
        continue;
      const std::string other_name = proposals.text_of(*other.node);
      if (given.is(1) && own.tensor->library == Library::Torch && is_among(called, "cat concat")) {
        // Joining does not broadcast.
        std::string sizes;
        for (int i = 0; i < std::min(own.tensor->shape.listed(), other.tensor->shape.listed());
             ++i) {
          const std::optional<Operand> joined = proposals.clues.operands.axis();
          const std::int64_t along = joined ? joined->value.known_integer().value_or(0) : 0;
          const bool spreads =
              own.tensor->shape[i].is(1) && i != along && i != along + own.tensor->shape.listed();
          sizes +=
              (i == 0 ? "" : ", ") + (spreads ? fmt::format("{}.size({})", other_name, i) : "-1");
        }
        Rewriter(proposals, own).offer_in_place(".expand(" + sizes + ")", "expand");
      } else if (own.node->kind == NodeKind::Attribute && less(wanted, given) == Truth::Yes &&
                 axis + 1 < own.tensor->shape.listed() &&
                 proposals.clues.has_code("broadcast-mismatch")) {
        // A model's table of positions, or its mask, is made for the longest input.
        std::string index;
        for (int i = 0; i < axis; ++i) index += ":, ";
        Rewriter(proposals, own)
            .offer_in_place(fmt::format("[{}:{}.shape[{}]]", index, other_name, theirs), "trim");
      }
    }
  }
}

void propose_trims(Proposals& proposals) {
  if (!proposals.clues.failure.clash) return;
  const std::optional<std::int64_t> first = proposals.clues.failure.clash->first.known();
  const std::optional<std::int64_t> second = proposals.clues.failure.clash->second.known();
  if (!first || !second) return;
  const std::int64_t longer = std::max(*first, *second);
  const std::int64_t excess = longer - std::min(*first, *second);
  // Differences and interior points fall short by one or two; among few elements that is chance.
  if (excess > 2 || longer < 4 * excess + 2) return;
  for (const TensorUse& operand : reshapable(proposals)) {
    std::string lead;
    for (const Size size : operand.tensor->shape.sizes) {
      if (size.is(longer) && !(lead.empty() && leads_with_batch(proposals.clues, operand)) &&
          proposals.clues.failure.layers.empty()) {
        Rewriter(proposals, operand)
            .offer_in_place(fmt::format("[{}{}]", lead, excess == 1 ? ":-1" : "1:-1"), "trim");
      }
      lead += ":, ";
    }
  }
}

}  // namespace tsensor::hints
