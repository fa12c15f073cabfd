#include "analyzer/hints/candidates.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/origins/notes.hpp"

namespace tsensor::hints {
namespace {

constexpr std::size_t kMostOperandsEdited = 4;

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
  const bool is_inside = around.file == failure.place.file && !is_statement(*failure.place.node) &&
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
  candidates.push_back({Location::of(file, span), std::move(text), on_one_line(shown),
                        is_last_resort, std::move(idea)});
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
      fmt::format("{}{}{}", file.text_of(second.span), between, file.text_of(first.span)), std::move(idea));
}

bool Proposals::has_code(std::string_view codes) const { return is_among(failure.code, codes); }

std::string Proposals::atom_of(const Node& node) const {
  const bool is_atom = node.kind == NodeKind::Variable || node.kind == NodeKind::Attribute ||
                       node.kind == NodeKind::Subscript || node.kind == NodeKind::Call;
  return is_atom ? text_of(node) : "(" + text_of(node) + ")";
}

std::vector<Candidate> propose(const Failure& failure, const Provenance& provenance) {
  Proposals proposals(failure, provenance);
  if (!proposals.has_code("assertion-failed contract-violation limit-exceeded singular-matrix")) {
    propose_casts(proposals);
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
    propose_transposes(proposals);
    propose_axes(proposals);
    propose_subscripts(proposals);
    propose_layer_sizes(proposals);
    proposals.is_last_resort = true;
    propose_other_axis(proposals);
    propose_literal_sizes(proposals);
    propose_trims(proposals);
  }
  return std::move(proposals.candidates);
}

}  // namespace tsensor::hints
