#include "analyzer/hints/rewriter.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/origins/definitions.hpp"
#include "interpreter/scoped.hpp"

namespace tsensor::hints {
namespace {

Integers axes_in_order(int rank) {
  Integers axes;
  for (int axis = 0; axis < rank; ++axis) axes.push_back(axis);
  return axes;
}

/// The outermost argument that was handed down, unchanged, to become `operand`; or nothing.
Place argument_behind(const Failure& failure, Place operand) {
  Place found;
  for (std::size_t i = failure.called_from.size(); i-- > 0;) {
    if (last_assignment(operand).node != nullptr) break;
    operand = argument_for(operand, failure.called_from[i]);
    if (operand.node == nullptr) break;
    found = operand;
  }
  return found;
}

bool is_unpacked(Place value) {
  const Node* parent = enclosing_node(value);
  return parent != nullptr && parent->kind == NodeKind::Assign &&
         (*parent)[1].kind == NodeKind::Tuple;
}

/// Whether two shapes differ in their numbers of samples at most.
bool has_same_samples(const Shape& left, const Shape& right) {
  Shape other = right;
  if (left.listed() > 1 && other.listed() > 1) other[0] = left[0];
  return is_same_shape(left, other);
}

/// The last expression before the failing statement that gave a tensor of this shape, and the
/// first in an unbroken line of them.
std::vector<Place> makers_of(const Clues& clues, const TensorUse& operand) {
  const Lineage& lineage = clues.provenance.lineage_of(operand.tensor);
  const Place statement = statement_of(clues.failure.place);
  std::vector<Place> makers;
  for (auto step = lineage.empty() ? nullptr : lineage.front();
       step != nullptr && has_same_samples(step->shape, operand.tensor->shape);
       step = step->source.lock()) {
    const Place made = step->place;
    const bool is_here =
        made.file == statement.file && contains(statement.node->span, made.node->span);
    if (!is_here && !is_statement(*made.node) && !is_unpacked(made)) {
      makers.resize(std::min<std::size_t>(makers.size(), 1));
      makers.push_back(made);
    }
    // A layer works on the axes as they are.
    if (step->built_at.node != nullptr) break;
  }
  if (const Place source = data_behind(clues.here(*operand.node)); source.node != operand.node)
    makers.push_back(source);
  return makers;
}

}  // namespace

Rewriter::Rewriter(Proposals& proposals, const TensorUse& operand)
    : proposals_(proposals),
      node_(*operand.node),
      shape_(operand.tensor->shape),
      library_(operand.tensor->library),
      sources_(makers_of(proposals.clues, operand)) {
  const Place argument = argument_behind(proposals.clues.failure, proposals.clues.here(node_));
  if (argument.node != nullptr) sources_.insert(sources_.begin(), argument);
}

void Rewriter::offer(const Spelling& spelling, std::string_view idea) const {
  const std::string own_idea = fmt::format("{} {}", idea, node_.span.begin);
  const auto spelled = [&](Place place) {
    return spelling(std::string(place.text()), atom_at(place));
  };
  const Place failing = proposals_.clues.failure.place;
  {
    const bool is_in_function = !proposals_.clues.failure.called_from.empty();
    const Scoped suits(proposals_.suits_one_caller, is_in_function && idea != "cast");
    proposals_.replace(failing, node_, spelled(proposals_.clues.here(node_)), own_idea);
  }
  const Scoped rank(proposals_.rank, std::max(proposals_.rank, Rank::Earlier));
  for (const Place& source : sources_) {
    const bool is_shared =
        function_of(source) != nullptr && function_of(source) == function_of(failing);
    const Scoped suits(proposals_.suits_one_caller, is_shared && idea != "cast");
    proposals_.add({Rewrite::of(source, spelled(source))}, own_idea);
  }
}

void Rewriter::offer_suffix(std::string_view suffix, std::string_view idea) const {
  offer([&](const std::string& /*text*/,
            const std::string& atom) { return atom + std::string(suffix); },
        idea);
}

void Rewriter::offer_in_place(std::string_view suffix, std::string_view idea) const {
  proposals_.replace(proposals_.clues.failure.place, node_,
                     proposals_.atom_of(node_) + std::string(suffix),
                     fmt::format("{} {}", idea, node_.span.begin));
}

void Rewriter::offer_either(std::string_view function, const std::string& arguments,
                            const std::string& suffix, std::string_view idea) const {
  offer(
      [&](const std::string& text, const std::string& atom) {
        return is_tensorflow() ? fmt::format("tf.{}({}{})", function, text, arguments)
                               : atom + suffix;
      },
      idea);
}

bool Rewriter::may_fit(const Integers& axes) const {
  const std::vector<Clash>& clashes = proposals_.clues.clashes;
  if (!shape_.is_concrete() || clashes.empty()) return true;
  return std::ranges::any_of(clashes, [&](const Clash& clash) {
    for (int axis = 0; axis < shape_.listed(); ++axis) {
      const Size moved = shape_[static_cast<int>(axes[axis])];
      const bool spreads = moved.is(1) && proposals_.clues.has_code("broadcast-mismatch");
      if (shape_[axis].identical(clash.given) && (moved.identical(clash.wanted) || spreads))
        return true;
    }
    return false;
  });
}

void Rewriter::transpose() const {
  if (!may_fit({1, 0})) return;
  if (node_.kind == NodeKind::Attribute && node_.name == std::string_view("T")) {
    return proposals_.replace(proposals_.clues.failure.place, node_, proposals_.atom_of(node_[0]),
                              fmt::format("transpose {}", node_.span.begin));
  }
  offer_either("transpose", "", ".T", "transpose");
}

void Rewriter::permute(const Integers& axes) const {
  if (!may_fit(axes)) return;
  std::string list;
  for (const std::int64_t axis : axes) list += (list.empty() ? "" : ", ") + std::to_string(axis);
  offer_either("transpose", ", [" + list + "]",
               fmt::format(".{}({})", library_ == Library::Torch ? "permute" : "transpose", list),
               "transpose");
}

void Rewriter::swap_axes(int first, int second) const {
  const int rank = shape_.listed();
  Integers axes = axes_in_order(rank);
  std::swap(axes[(first + rank) % rank], axes[(second + rank) % rank]);
  if (is_tensorflow()) return permute(axes);
  const std::string_view method = library_ == Library::Torch ? "transpose" : "swapaxes";
  if (may_fit(axes)) offer_suffix(fmt::format(".{}({}, {})", method, first, second), "transpose");
}

void Rewriter::move_axis(int from, int to) const {
  Integers axes = axes_in_order(shape_.listed());
  axes.erase_at(from);
  axes.insert_at(to, from);
  permute(axes);
}

void Rewriter::add_axes(int at, int count) const {
  const int rank = shape_.listed();
  if (library_ == Library::Torch && count == 1)
    return offer_suffix(fmt::format(".unsqueeze({})", at == rank && rank > 1 ? -1 : at), "add");
  std::string index = at == rank && rank > 1 ? "..., " : "";
  for (int i = 0; i < at && index != "..., "; ++i) index += ":, ";
  for (int i = 0; i < count; ++i) index += i == 0 ? "None" : ", None";
  offer_suffix("[" + index + "]", "add");
}

void Rewriter::lend_axis() const {
  const Place call = proposals_.clues.failure.place;
  const bool is_torch = library_ == Library::Torch;
  proposals_.add(call, {node_.span.begin, call.node->span.end},
                 fmt::format("{}{}{}{}", proposals_.atom_of(node_),
                             is_torch ? ".unsqueeze(-1)" : "[..., None]",
                             call.file->text_of({node_.span.end, call.node->span.end}),
                             is_torch ? ".squeeze(-1)" : "[..., 0]"),
                 fmt::format("add {}", node_.span.begin));
}

void Rewriter::squeeze(int axis) const {
  offer_either("squeeze", fmt::format(", {}", axis), fmt::format(".squeeze({})", axis), "remove");
}

void Rewriter::flatten_samples() const {
  if (library_ == Library::Torch) return offer_suffix(".flatten(1)", "remove");
  offer(
      [&](const std::string& text, const std::string& atom) {
        return is_tensorflow() ? fmt::format("tf.reshape({0}, [len({0}), -1])", text)
                               : fmt::format("{}.reshape(len({}), -1)", atom, text);
      },
      "remove");
}

void Rewriter::take_classes() const { offer_either("argmax", ", -1", ".argmax(-1)", "classes"); }

void Rewriter::cast(DType dtype) const {
  const std::string_view name = name_of(dtype);
  std::string suffix;
  if (library_ == Library::Torch) {
    const std::string_view method = dtype == DType::Float32   ? "float"
                                    : dtype == DType::Float64 ? "double"
                                    : dtype == DType::Int64   ? "long"
                                    : dtype == DType::Bool    ? "bool"
                                                              : "";
    suffix = method.empty() ? fmt::format(".to(torch.{})", name) : fmt::format(".{}()", method);
  } else {
    suffix = dtype == DType::Bool      ? ".astype(bool)"
             : dtype == DType::Int64   ? ".astype(int)"
             : dtype == DType::Float64 ? ".astype(float)"
                                       : fmt::format(".astype(\"{}\")", name);
  }
  offer_either("cast", fmt::format(", tf.{}", name), suffix, "cast");
}

}  // namespace tsensor::hints
