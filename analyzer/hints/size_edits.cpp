#include <algorithm>

#include "analyzer/hints/candidates.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/origins/notes.hpp"
#include "runtime/call.hpp"

namespace tsensor::hints {
namespace {

/// `size` as someone would write it: as the axes that were flattened, if it came about that way.
std::string spelled(const Proposals& proposals, Size size) {
  const Origin* origin = proposals.provenance.origin_of(size);
  std::string product;
  if (origin != nullptr && !origin->inputs.empty()) {
    for (const Size factor : merged_axes(origin->inputs.front(), size)) {
      if (!factor.is(1)) product += (product.empty() ? "" : " * ") + factor.to_string();
    }
  }
  return product.empty() ? size.to_string() : product;
}

const Node& value_of(const Node& argument) {
  return argument.kind == NodeKind::Keyword ? argument[0] : argument;
}

/// The sizes that a call is given, one by one or as a tuple.
std::span<const Node* const> sizes_of(const Node& call) {
  for (const Node* argument : call.children.subspan(1)) {
    if (argument->kind == NodeKind::Tuple || argument->kind == NodeKind::List)
      return argument->children;
  }
  return call.children.subspan(1);
}

/// A variable or an attribute, in the function around `place`, that holds this very size.
std::string name_for(const Proposals& proposals, Place place, Size size) {
  const Code* function = function_of(place);
  std::string name;
  visit_nodes(*(function != nullptr ? function : &place.file->top())->body, [&](const Node& node) {
    if (!name.empty() || (node.kind != NodeKind::Variable && node.kind != NodeKind::Attribute))
      return;
    const auto is_it = [&](Size value) {
      return value.identical(size) && value.origin() == size.origin();
    };
    if (std::ranges::any_of(proposals.provenance.integers_at(&node), is_it))
      name = place.file->text_of(node.span);
  });
  // Making a layer or a matrix square lets too much through.
  const auto is_given = [&](const Node* other) { return place.file->text_of(other->span) == name; };
  return std::ranges::any_of(sizes_of(*place.node), is_given) ? "" : name;
}

std::string one_more(Place size) {
  return size.node->kind == NodeKind::Int ? std::to_string(size.node->integer + 1)
                                          : fmt::format("{} + 1", size.text());
}

/// Proposes `wanted` for each argument of `call` that was `given`.
void propose_argument(Proposals& proposals, Place call, Size given, Size wanted) {
  if (call.node == nullptr || call.node->kind != NodeKind::Call) return;
  for (const Node* argument : call.node->children.subspan(1)) {
    const Node& node = value_of(*argument);
    const std::span<const Size> values = proposals.provenance.integers_at(&node);
    if (std::ranges::none_of(values, [&](Size value) { return value.identical(given); })) continue;
    const std::string name = name_for(proposals, call, wanted);
    if (!name.empty()) proposals.replace(call, node, name, "layer");
    // One number cannot stand for an argument that differs from layer to layer.
    if (values.size() > 1) continue;
    const bool is_name = node.kind == NodeKind::Variable || node.kind == NodeKind::Attribute;
    // Both directions of a recurrent layer, or two tensors joined.
    const bool is_double = is_name && equal(wanted, given * 2) == Truth::Yes;
    proposals.replace(call, node,
                      is_double ? fmt::format("2 * {}", call.file->text_of(node.span))
                                : spelled(proposals, wanted),
                      "layer");
  }
}

/// Whether a new tensor is handed straight on, as a stand-in for data is.
bool stands_for_data(Place call) {
  const Node& parent = *enclosing_node(call);
  return parent.kind == NodeKind::Return ||
         (parent.kind == NodeKind::Call && function_of(call) == nullptr);
}

/// A convolution's maps go into a linear layer of the same `Sequential`.
void propose_flatten_layer(Proposals& proposals, Place built) {
  const Node* container = enclosing_call(built);
  const auto inputs = tensors_in(Value::tuple(proposals.failure.layers.back().inputs));
  if (container == nullptr || called_name(*container) != "Sequential" ||
      called_name(*built.node) != "Linear" || inputs.empty() ||
      inputs.front()->shape.listed() < 3) {
    return;
  }
  const std::string_view text = built.text();
  proposals.replace(built, *built.node,
                    fmt::format("{}Flatten(), {}", text.substr(0, text.find("Linear")), text));
}

/// A table that is one entry too short for an index or a class.
void propose_longer_table(Proposals& proposals) {
  const auto lengthen = [&](Place built, std::size_t argument) {
    if (built.node == nullptr || built.node->children.size() <= argument) return;
    const Node& size = value_of(*built.node->children[argument]);
    proposals.replace(built, size, one_more({built.file, &size}), "layer");
  };
  if (const Instance* layer = failing_layer(proposals.failure)) {
    if (called_name(*layer->built_at.node) == "Embedding") return lengthen(layer->built_at, 1);
  }
  for (const Derivation* step : proposals.near_operations()) {
    if (step->name == "Linear") return lengthen(step->built_at, 2);
  }
}

}  // namespace

void propose_buffer_sizes(Proposals& proposals) {
  for (const auto& [given, wanted] : proposals.clashing_sides()) {
    for (const Derivation* step : proposals.near_operations()) {
      const int axis = axis_holding(step->shape, given);
      // Random numbers at the top of a script stand for data, whose sizes are given.
      const bool is_buffer = is_among(step->name, "zeros ones empty full");
      const bool is_chosen =
          (is_buffer || is_among(step->name, "randn rand")) && function_of(step->place) != nullptr;
      if (axis < 0 || !is_chosen || std::ssize(sizes_of(*step->place.node)) < step->shape.listed())
        continue;
      const Node& size = *sizes_of(*step->place.node)[axis];
      if (const std::string name = name_for(proposals, step->place, wanted); !name.empty()) {
        proposals.replace(step->place, size, name, "number");
      }
      if (size.kind == NodeKind::Int && is_buffer && !stands_for_data(step->place)) {
        proposals.replace(step->place, size, spelled(proposals, wanted), "number");
      } else if (size.kind != NodeKind::Int && equal(given + 1, wanted) == Truth::Yes) {
        proposals.replace(step->place, size, one_more({step->place.file, &size}), "number");
      }
    }
  }
}

void propose_layer_sizes(Proposals& proposals) {
  if (proposals.has_code("index-out-of-range")) return propose_longer_table(proposals);
  if (const Instance* layer = failing_layer(proposals.failure)) {
    const Place built = layer->built_at;
    propose_flatten_layer(proposals, built);
    const auto arguments = built.node->children;
    const auto is_size = [&](std::size_t index) {
      return index < arguments.size() &&
             !proposals.provenance.integers_at(arguments[index]).empty();
    };
    if (built.node->kind == NodeKind::Call && is_size(1) && is_size(2)) {
      proposals.swap(built, *arguments[1], *arguments[2], "layer");
    }
    for (const auto& [given, wanted] : proposals.clashing_sides()) {
      propose_argument(proposals, built, given, wanted);
    }
  }
  for (const auto& [given, wanted] : proposals.clashing_sides()) {
    for (const Derivation* step : proposals.near_operations()) {
      if (holds(step->shape, given)) propose_argument(proposals, step->built_at, given, wanted);
    }
  }
}

void propose_reshape_sizes(Proposals& proposals) {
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
  for (const auto& [given, wanted] : proposals.clashing_sides()) {
    const Origin* origin = proposals.provenance.origin_of(given);
    if (origin == nullptr || !origin->inputs.empty() || origin->place.node->kind != NodeKind::Int)
      continue;
    // The sizes of the data are given; those of models and buffers are the program's to choose.
    const Node* call = enclosing_call(origin->place);
    const std::string_view name = call != nullptr ? called_name(*call) : "";
    const bool is_class = !name.empty() && name[0] >= 'A' && name[0] <= 'Z';
    const Code* function = function_of(origin->place);
    const bool is_in_constructor =
        function != nullptr && function->name == std::string_view("__init__");
    const bool is_buffer =
        is_among(name, "zeros ones empty eye") && !stands_for_data({origin->place.file, call});
    if (call == nullptr || !(is_class || is_in_constructor || is_buffer || name == "one_hot"))
      continue;
    proposals.replace({origin->place.file, call}, *origin->place.node, spelled(proposals, wanted),
                      "number");
  }
}

}  // namespace tsensor::hints
