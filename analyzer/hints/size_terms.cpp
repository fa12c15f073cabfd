#include "analyzer/hints/size_terms.hpp"

#include <algorithm>

namespace tsensor::hints {
namespace {

constexpr int kDeepestTerm = 3;

/// `n`, `config.n_embd` or `config["width"]`.
bool is_named_value(const Node& node) {
  if (node.kind == NodeKind::Attribute) return is_named_value(node[0]);
  if (node.kind == NodeKind::Subscript)
    return node[1].kind == NodeKind::Text && is_named_value(node[0]);
  return node.kind == NodeKind::Variable;
}

}  // namespace

SizeTerms::SizeTerms(const Clues& clues, Place place)
    : clues_(clues), place_(place), function_(function_of(place)) {
  if (function_ != nullptr) gather(*function_->body, true);
  gather(*place.file->top().body, function_ == nullptr);
}

void SizeTerms::gather(const Node& node, bool is_own_scope) {
  // What is set further down has no value yet, and a loop's variable has many.
  const bool is_below = node.span.begin >= place_.node->span.begin;
  if (is_named_value(node)) {
    const bool is_given =
        node.kind == NodeKind::Variable
            ? function_ != nullptr &&
                  std::ranges::count(function_->parameters, node.name, &Parameter::name) > 0
            : !place_.file->text_of(node.span).starts_with("self.");
    const std::span<const Size> values = clues_.provenance.integers_at(&node);
    if ((is_below && !(is_own_scope && is_given)) || (!is_own_scope && values.size() > 1)) return;
    for (const Size value : values)
      terms_.push_back({std::string(place_.file->text_of(node.span)), value});
    return;
  }
  // Nor has the target of the assignment that the place is in.
  if (node.kind == NodeKind::Assign && contains(node.span, place_.node->span))
    return gather(node[0], is_own_scope);
  for (const Node* child : node.children)
    if (child != nullptr) gather(*child, is_own_scope);
}

std::string SizeTerms::name_of(Size size) const {
  const auto found = std::ranges::find_if(terms_, [&](const Term& term) {
    return size.origin() != 0 && is_very_same(term.value, size);
  });
  return found != terms_.end() ? found->text : "";
}

std::vector<std::string> SizeTerms::namesakes_of(Size size) const {
  std::vector<std::string> names;
  std::vector<OriginId> origins;
  for (const Term& term : terms_) {
    const auto is_it = [&](Size other) { return is_very_same(other, term.value); };
    if (!term.value.identical(size) || std::ranges::count(origins, term.value.origin()) > 0 ||
        std::ranges::none_of(clues_.sizes, is_it) || is_batch_size(term.value, clues_.provenance))
      continue;
    origins.push_back(term.value.origin());
    names.push_back(term.text);
  }
  return names;
}

std::string SizeTerms::spell(Size size, int depth) const {
  if (std::string name = name_of(size); !name.empty()) return name;
  const auto chain = [&](const Sizes& parts, std::string_view sign) {
    std::string text;
    for (const Size part : parts) {
      if (part.is(1) && sign == " * ") continue;
      const std::string term = spell(part, depth + 1);
      const bool is_sum = sign == " * " && term.find(" + ") != std::string::npos;
      text += (text.empty() ? "" : std::string(sign)) + (is_sum ? "(" + term + ")" : term);
    }
    return text.empty() ? size.to_string() : text;
  };
  if (depth == kDeepestTerm) return size.to_string();
  const Origin* origin = clues_.provenance.origin_of(size);
  if (origin != nullptr && !origin->outer && origin->inputs.empty() && origin->parts.size() == 2 &&
      origin->place.node->kind == NodeKind::Binary) {
    const Sizes parts{origin->parts[0], origin->parts[1]};
    if (origin->place.node->op == Operator::Multiply) return chain(parts, " * ");
    if (origin->place.node->op == Operator::Add) return chain(parts, " + ");
  }
  if (const Sizes lengths = joined_lengths(clues_, size); !lengths.empty()) {
    const auto is_first = [&](Size length) { return is_very_same(length, lengths[0]); };
    return std::ranges::all_of(lengths, is_first) ? chain({std::ssize(lengths), lengths[0]}, " * ")
                                                  : chain(lengths, " + ");
  }
  return depth == 0 ? chain(flattened_axes(clues_, size), " * ") : size.to_string();
}

Sizes flattened_axes(const Clues& clues, Size size) {
  const Origin* origin = clues.provenance.origin_of(size);
  if (origin != nullptr && origin->inputs.empty()) return {};
  std::vector<const Shape*> shapes;
  const auto add_layers = [&](const std::vector<Transit>& layers) {
    for (const Transit& layer : layers)
      if (layer.output.listed() < layer.input.listed()) shapes.push_back(&layer.input);
  };
  if (origin != nullptr) {
    add_layers(origin->layers);
    if (is_among(called_name(*origin->place.node), "view reshape flatten ravel rearrange"))
      shapes.push_back(&origin->inputs.front());
  } else {
    add_layers(clues.provenance.transits());
    for (const TensorUse& use : clues.tensors) shapes.push_back(&use.tensor->shape);
    for (const Derivation* step : clues.steps)
      if (!step->inputs.empty()) shapes.push_back(&step->inputs.front());
  }
  for (const Shape* shape : shapes) {
    Sizes axes = merged_axes(*shape, size);
    // With no origin to say so, only the whole of a sample is more than a coincidence.
    const bool is_sample = !axes.empty() && std::ssize(axes) == shape->listed() - 1 &&
                           is_very_same(axes.back(), (*shape)[-1]);
    if (!axes.empty() && (origin != nullptr || is_sample)) return axes;
  }
  return {};
}

Sizes joined_lengths(const Clues& clues, Size size) {
  const Origin* origin = clues.provenance.origin_of(size);
  if (origin == nullptr || origin->inputs.size() < 2) return {};
  for (int axis = 0; axis < origin->inputs.front().listed(); ++axis) {
    Sizes lengths;
    Size sum = 0;
    for (const Shape& input : origin->inputs) {
      if (axis >= input.listed()) return {};
      lengths.push_back(input[axis]);
      sum = sum + input[axis];
    }
    if (sum.identical(size)) return lengths;
  }
  return {};
}

}  // namespace tsensor::hints
