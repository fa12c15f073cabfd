#include <algorithm>

#include "analyzer/origins/definitions.hpp"
#include "analyzer/origins/note_list.hpp"
#include "runtime/call.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kMostNamesValued = 3;

/// `, where d is 8 and heads is 4`.
std::string values_in(Place arithmetic, const Provenance& provenance) {
  std::vector<std::string> names;
  const Node* outer = nullptr;
  visit_nodes(*arithmetic.node, [&](const Node& node) {
    const std::span<const Size> values = provenance.integers_at(&node);
    if (values.size() != 1 || node.op != Operator::None || node.kind == NodeKind::Int) return;
    if (outer != nullptr && contains(outer->span, node.span)) return;
    outer = &node;
    const std::string source = quoted_source({arithmetic.file, &node});
    if (source == values[0].to_string()) return;
    std::string text = fmt::format("{} is {}", source, values[0]);
    if (std::ranges::find(names, text) == names.end()) names.push_back(std::move(text));
  });
  if (names.size() > kMostNamesValued) return {};
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? ", where " : " and ") + name;
  return text;
}

}  // namespace

std::string describe_product(const NoteList& list, const Shape& maps, Size size, Place place) {
  std::string product;
  for (const Size factor : merged_axes(maps, size)) {
    const std::string text = factor.to_string();
    product +=
        (product.empty() ? "" : " x ") + (text.find(' ') == text.npos ? text : "(" + text + ")");
  }
  return product.empty()
             ? product
             : fmt::format("{} = {}, flattened on {}", size, product, list.where(place));
}

std::string describe_origin(const NoteList& list, const Origin& origin, Size size) {
  const Place place = origin.place;
  const Node& node = *place.node;
  const std::string source = quoted_source(place);
  if (!origin.inputs.empty() && origin.inputs.front().listed() > 0) {
    if (is_among(called_name(node), "flatten view reshape ravel")) {
      if (std::string text = describe_product(list, origin.inputs.front(), size, place);
          !text.empty())
        return text;
    }
    return fmt::format("{} comes from {}, which was given {}", size, list.cited(place),
                       listed(origin.inputs));
  }
  const NodePath path = path_to(place);
  const Place statement = statement_of(place);
  if (node.kind == NodeKind::Variable && node.name == size.to_string() &&
      statement.node->kind == NodeKind::Assign && !contains((*statement.node)[0].span, node.span))
    return fmt::format("{} is set by {}", size, list.cited(statement));
  const std::string name = name_given(*place.file, path);
  if (node.kind == NodeKind::Int) {
    if (!name.empty() && !is_among(name, "size shape")) {
      return fmt::format("{} is {}, set on {}", size, name, list.where(place));
    }
    return fmt::format("{} was chosen on {}, in {}", size, list.where(place),
                       quoted_source({place.file, context_of(path)}));
  }
  if (node.kind == NodeKind::Binary) {
    return fmt::format("{} is {}{} on {}{}", size, name.empty() ? "" : name + " = ", source,
                       list.where(place), values_in(place, list.provenance));
  }
  if (const Node* items = loop_source(place)) {
    return fmt::format("{} comes from an item of {}, in the loop on {}", size,
                       quoted_source({place.file, items}), list.where(place));
  }
  return fmt::format("{} comes from {}", size, list.cited(place));
}

}  // namespace tsensor
