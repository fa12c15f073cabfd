// Edits to how a network is put together: a missing layer, its loss, the shape of its input.
#include <fmt/core.h>

#include <algorithm>

#include "analyzer/hints/rewriter.hpp"
#include "analyzer/origins/definitions.hpp"
#include "interpreter/scoped.hpp"

namespace tsensor::hints {
namespace {

/// Keras's losses that take the same scores, and labels of another form.
constexpr std::pair<std::string_view, std::string_view> kLossesMeant[] = {
    {"categorical_crossentropy", "sparse_categorical_crossentropy"},
    {"sparse_categorical_crossentropy", "categorical_crossentropy"},
    {"binary_crossentropy", "sparse_categorical_crossentropy"},
    {"CategoricalCrossentropy", "SparseCategoricalCrossentropy"},
    {"SparseCategoricalCrossentropy", "CategoricalCrossentropy"},
    {"BinaryCrossentropy", "SparseCategoricalCrossentropy"},
};

/// Proposes a `Flatten` ahead of `layer`, however the network is written.
void propose_flatten_before(Proposals& proposals, Place layer) {
  const std::string_view callee = layer.file->text_of((*layer.node)[0].span);
  const std::string flatten = fmt::format("{}Flatten()", callee.substr(0, callee.rfind('.') + 1));
  const Node* around = enclosing_node(layer);
  if (around == nullptr) return;
  const Node& parent = *around;
  const Place outer{layer.file, &parent};
  if (parent.kind == NodeKind::List || called_name(parent) == "Sequential") {
    proposals.replace(layer, *layer.node, fmt::format("{}, {}", flatten, layer.text()), "remove");
  } else if (called_name(parent) == "add") {
    const Location at = Location::of(outer);
    const std::string indent = at.lines.substr(0, parent.span.begin - at.lines_offset);
    proposals.replace(outer, parent,
                      fmt::format("{}({})\n{}{}", layer.file->text_of(parent[0].span), flatten,
                                  indent, outer.text()),
                      "remove");
  } else if (parent.kind == NodeKind::Call && parent.children.size() == 2 &&
             parent.children[0] == layer.node) {
    proposals.replace(outer, parent[1],
                      fmt::format("{}({})", flatten, layer.file->text_of(parent[1].span)),
                      "remove");
  }
}

/// The tuples that say what a Keras model takes, each with its call.
std::vector<std::pair<Place, Place>> declared_inputs(const Clues& clues) {
  std::vector<std::pair<Place, Place>> found;
  for (const Place call : clues.provenance.calls()) {
    const Node* shape = keyword_argument(*call.node, "input_shape");
    if (shape == nullptr && is_among(called_name(*call.node), "Input InputLayer") &&
        call.node->children.size() > 1)
      shape = &passed_value((*call.node)[1]);
    const Place tuple = shape != nullptr ? definition_of({call.file, shape}) : Place();
    if (shape != nullptr && tuple.node->kind == NodeKind::Tuple) found.emplace_back(call, tuple);
  }
  return found;
}

std::string joined_sizes(std::span<const Size> sizes) {
  std::string text;
  for (const Size size : sizes) text += (text.empty() ? "" : ", ") + size.to_string();
  return text;
}

}  // namespace

void propose_flatten_layer(Proposals& proposals) {
  const Clues& clues = proposals.clues;
  if (clues.layer != nullptr && called_name(*clues.layer->built_at.node) == "Linear") {
    const auto inputs = tensors_in(Value::tuple(clues.failure.layers.back().inputs));
    const Node* container = enclosing_call(clues.layer->built_at);
    if (!inputs.empty() && inputs.front()->shape.listed() > 2 && container != nullptr &&
        called_name(*container) == "Sequential")
      propose_flatten_before(proposals, clues.layer->built_at);
    return;
  }
  // Keras's Dense takes any rank, so the mistake shows only at the loss.
  if (!clues.has_code("rank-mismatch broadcast-mismatch size-mismatch") ||
      clues.uses(Library::Torch) || clues.uses(Library::Jax))
    return;
  const std::vector<Place> layers = clues.calls_named(
      "Dense Conv1D Conv2D Conv3D MaxPooling1D MaxPooling2D MaxPool2D AveragePooling2D Embedding "
      "Flatten GlobalAveragePooling1D GlobalAveragePooling2D GlobalMaxPooling1D LSTM GRU");
  const auto before =
      std::ranges::find_if(layers, [](Place call) { return called_name(*call.node) != "Dense"; });
  const std::string_view name = before != layers.end() ? called_name(*before->node) : "";
  if (before != layers.begin() && !name.starts_with("Global") &&
      !is_among(name, "Flatten LSTM GRU"))
    propose_flatten_before(proposals, *std::prev(before));
}

void propose_other_loss(Proposals& proposals) {
  const Clues& clues = proposals.clues;
  const std::vector<Place> calls = clues.calls_named("compile");
  if (calls.empty() || !(clues.mentions("crossentropy") || clues.mentions("Crossentropy"))) return;
  const Place call = calls.front();
  const auto consider = [&](Place around, const Node& node) {
    for (const auto& [written, meant] : kLossesMeant) {
      if (node.kind == NodeKind::Text && node.text == written) {
        const char quote = call.file->text()[node.span.end - 1];
        proposals.replace(around, node, fmt::format("{0}{1}{0}", quote, meant), "loss");
      } else if (node.kind == NodeKind::Attribute && node.name == written) {
        proposals.add(around, node.mark, std::string(meant), "loss");
      }
    }
  };
  const Node* loss = keyword_argument(*call.node, "loss");
  if (loss == nullptr && call.node->children.size() > 2) loss = call.node->children[2];
  if (loss == nullptr) return;
  const Place value = definition_of({call.file, loss});
  visit_nodes(*value.node,
              [&](const Node& node) { consider(value.node == loss ? call : value, node); });
}

void propose_input_shapes(Proposals& proposals) {
  const Clues& clues = proposals.clues;
  if (clues.uses(Library::Torch) || !clues.has_code("rank-mismatch size-mismatch")) return;
  // A series of plain numbers lacks its axis of features, and so does the shape taken from it.
  for (const Place layer : clues.calls_named("LSTM GRU SimpleRNN Conv1D Conv2D Input")) {
    const Node* given = keyword_argument(
        *layer.node, called_name(*layer.node) == "Input" ? "shape" : "input_shape");
    if (given == nullptr || !clues.has_code("rank-mismatch")) continue;
    visit_nodes(*given, [&](const Node& node) {
      if (node.kind != NodeKind::Variable || clues.provenance.tensor_at(&node) == nullptr) return;
      const Place data = data_behind({layer.file, &node});
      proposals.add({Rewrite::of(data, atom_at(data) + "[..., None]")}, "add");
    });
  }
  const std::vector<std::pair<Place, Place>> inputs = declared_inputs(clues);
  if (inputs.empty()) return;
  const auto [call, tuple] = inputs.front();
  const std::vector<Size> sizes = clues.provenance.latest_integers_in(*tuple.node);
  const Scoped rank(proposals.rank, Rank::Likely);
  if (!clues.tensors.empty() && clues.tensors.front().tensor->library == Library::NumPy) {
    const Shape& data = clues.tensors.front().tensor->shape;
    const Size count = Shape(Sizes(sizes)).element_count();
    const std::span<const Size> all(data.sizes.data(), data.sizes.size());
    const std::span<const Size> sample = all.subspan(all.empty() ? 0 : 1);
    // The same numbers in another order want a transpose, and a reshape would scramble them.
    const bool is_regrouped =
        sample.size() != sizes.size() && Shape(Sizes(sample)).element_count().identical(count);
    if (is_regrouped || (data.element_count().identical(count) && all.size() < sizes.size()))
      Rewriter(proposals, clues.tensors.front())
          .offer_suffix(fmt::format(".reshape(-1, {})", joined_sizes(sizes)), "add");
    proposals.rank = Rank::Guess;
    if (!sample.empty() && data.is_concrete() && clues.mentions("input"))
      proposals.add({Rewrite::of(tuple, fmt::format("({}{})", joined_sizes(sample),
                                                    sample.size() == 1 ? "," : ""))},
                    "input");
  }
  // The batch axis is no part of the shape, and neither is the axis of a one-hot code.
  const auto items = tuple.node->children;
  proposals.rank = Rank::Guess;
  if (items.size() > 1 && clues.has_code("rank-mismatch")) {
    const bool embeds = !clues.calls_named("Embedding").empty();
    const auto kept = embeds ? items.first(items.size() - 1) : items.subspan(1);
    const Span span{kept.front()->span.begin, kept.back()->span.end};
    proposals.add({Rewrite::of(tuple, fmt::format("({}{})", tuple.file->text_of(span),
                                                  kept.size() == 1 ? "," : ""))},
                  "input");
  }
}

}  // namespace tsensor::hints
