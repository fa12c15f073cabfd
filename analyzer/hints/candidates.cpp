#include "analyzer/hints/candidates.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/origins/notes.hpp"

namespace tsensor::hints {
namespace {

constexpr std::size_t kMostOperandsEdited = 4;
/// How far back among the operations behind an operand an edit is looked for.
constexpr std::size_t kNearOperations = 8;

std::vector<TensorUse> editable_tensors(const Failure& failure) {
  std::vector<TensorUse> tensors = OperandList(failure.place, failure.operands).tensors(true);
  std::erase_if(tensors, [&](const TensorUse& use) {
    return use.node->kind == NodeKind::Starred || use.tensor->library == Library::Mil ||
           !contains(failure.place.node->span, use.node->span);
  });
  tensors.resize(std::min(tensors.size(), kMostOperandsEdited));
  return tensors;
}

}  // namespace

Proposals::Proposals(const Failure& failure, const Provenance& provenance)
    : failure(failure),
      provenance(provenance),
      operands(failure.place, failure.operands),
      tensors(editable_tensors(failure)) {}

void Proposals::add(Place around, Span span, std::string text, std::string idea) {
  const SourceFile& file = *around.file;
  if (is_installed(file) || file.text_of(span) == text) return;
  const bool is_inside = around.file == failure.place.file &&
                         failure.place.node->kind < NodeKind::If &&
                         contains(failure.place.node->span, around.node->span);
  const Span whole = (is_inside ? failure.place : around).node->span;
  if (!contains(whole, span)) return;
  const bool is_known = std::ranges::any_of(candidates, [&](const Candidate& other) {
    return other.replacement == text && same_span(other.location.span, span) &&
           other.location.file == file.path();
  });
  if (is_known) return;
  const std::string shown = fmt::format("{}{}{}", file.text_of({whole.begin, span.begin}), text,
                                        file.text_of({span.end, whole.end}));
  candidates.push_back(
      {Location::of(file, span), std::move(text), on_one_line(shown), rank, std::move(idea)});
}

void Proposals::set_keyword(Place call, std::string_view keyword, std::string_view value) {
  const Node& node = *call.node;
  if (node.kind != NodeKind::Call) return;
  const std::string idea(keyword);
  if (const Node* given = keyword_argument(node, keyword)) {
    return replace(call, *given, std::string(value), idea);
  }
  // The edit takes in the closing parenthesis, so that its range is never empty.
  std::string_view head = call.text().substr(0, call.text().size() - 1);
  head = head.substr(0, head.find_last_not_of(" \t\n") + 1);
  const std::string_view separator = head.ends_with('(') ? "" : head.ends_with(',') ? " " : ", ";
  add(call, {node.span.begin + static_cast<std::uint32_t>(head.size()), node.span.end},
      fmt::format("{}{}={})", separator, keyword, value), idea);
}

void Proposals::swap(Place around, const Node& first, const Node& second, std::string idea) {
  const SourceFile& file = *around.file;
  if (first.span.end > second.span.begin) return;
  const std::string_view between = file.text_of({first.span.end, second.span.begin});
  if (between.find_first_of("()") != between.npos) return;
  add(around, {first.span.begin, second.span.end},
      fmt::format("{}{}{}", file.text_of(second.span), between, file.text_of(first.span)),
      std::move(idea));
}

void Proposals::rename(Place call, std::string_view name) {
  const Node& callee = (*call.node)[0];
  add(call, callee.kind == NodeKind::Attribute ? callee.mark : callee.span, std::string(name),
      "op");
}

std::vector<const Derivation*> Proposals::near_operations() const {
  std::vector<const Derivation*> found;
  for (const TensorUse& operand : tensors) {
    const Lineage& lineage = provenance.lineage_of(operand.tensor);
    for (const auto& step : std::span(lineage).first(std::min(lineage.size(), kNearOperations))) {
      found.push_back(step.get());
    }
  }
  return found;
}

std::vector<std::pair<Size, Size>> Proposals::clashing_sides() const {
  const auto& clash = failure.clash;
  if (!clash || !clash->first.known() || !clash->second.known()) return {};
  return {*clash, {clash->second, clash->first}};
}

bool Proposals::has_code(std::string_view codes) const { return is_among(failure.code, codes); }

std::string Proposals::atom_of(const Node& node) const {
  return atom_at({failure.place.file, &node});
}

std::string atom_at(Place place) {
  const NodeKind kind = place.node->kind;
  const bool is_atom = kind == NodeKind::Variable || kind == NodeKind::Attribute ||
                       kind == NodeKind::Subscript || kind == NodeKind::Call;
  return is_atom ? std::string(place.text()) : fmt::format("({})", place.text());
}

std::vector<Candidate> propose(const Failure& failure, const Provenance& provenance) {
  Proposals proposals(failure, provenance);
  if (!proposals.has_code("assertion-failed contract-violation limit-exceeded singular-matrix")) {
    propose_definitions(proposals);
    propose_casts(proposals);
    propose_transformations(proposals);
    propose_keywords(proposals);
    propose_other_ops(proposals);
  }
  const bool is_about_shapes =
      !is_about_dtypes(failure) &&
      proposals.has_code(
          "broadcast-mismatch inner-size-mismatch size-mismatch rank-mismatch axis-out-of-range "
          "invalid-index reshape-mismatch store-mismatch invalid-size invalid-argument "
          "index-out-of-range");
  if (is_about_shapes) {
    propose_reshape_sizes(proposals);
    propose_earlier_ops(proposals);
    propose_borders(proposals);
    // Where a tensor of lower rank is broadcast, the axes that it lacks are the usual trouble.
    const bool lacks_axes = proposals.has_code("broadcast-mismatch");
    if (lacks_axes) propose_axes(proposals);
    propose_transposes(proposals);
    if (!lacks_axes) propose_axes(proposals);
    propose_subscripts(proposals);
    propose_spreads(proposals);
    proposals.rank = Rank::Fallback;
    propose_earlier_axes(proposals);
    propose_buffer_sizes(proposals);
    propose_layer_sizes(proposals);
    proposals.rank = Rank::LastResort;
    propose_other_axis(proposals);
    propose_literal_sizes(proposals);
    propose_trims(proposals);
  }
  std::ranges::stable_sort(proposals.candidates, {}, &Candidate::rank);
  return std::move(proposals.candidates);
}

}  // namespace tsensor::hints
