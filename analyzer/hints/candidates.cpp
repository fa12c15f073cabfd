#include "analyzer/hints/candidates.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/origins/definitions.hpp"
#include "analyzer/origins/notes.hpp"

namespace tsensor::hints {
namespace {

constexpr std::size_t kMostCandidates = 40;
constexpr std::size_t kLongestExpressionShown = 120;

/// `around` as it reads with the changes in it made. Of a long one, only the line that changes.
std::string as_rewritten(Place around, const std::vector<Change>& changes) {
  const std::string& text = around.file->text();
  Edit edit;
  std::ranges::copy_if(changes, std::back_inserter(edit.changes),
                       [&](const Change& each) { return contains(around.node->span, each.span); });
  const auto [span, replacement] = edit.merged(text);
  Span whole = around.node->span;
  if (whole.end - whole.begin > kLongestExpressionShown) {
    whole.begin = std::max<std::uint32_t>(whole.begin, text.rfind('\n', span.begin) + 1);
    whole.end = std::min<std::size_t>(whole.end, text.find('\n', span.end));
  }
  std::string shown =
      on_one_line(fmt::format("{}{}{}", around.file->text_of({whole.begin, span.begin}),
                              replacement, around.file->text_of({span.end, whole.end})));
  shown.erase(0, shown.find_first_not_of(" \t"));
  if (shown.ends_with(',')) shown.pop_back();
  // A parameter's default has nothing around it but its name.
  const bool is_bare = same_span(span, around.node->span) && around.node->kind == NodeKind::Int;
  const std::string name = is_bare ? name_given(*around.file, path_to(around)) : "";
  return name.empty() ? shown : name + "=" + shown;
}

void propose_shape_edits(Proposals& proposals) {
  const Clues& clues = proposals.clues;
  propose_reshape_sizes(proposals);
  propose_earlier_ops(proposals);
  propose_borders(proposals);
  propose_picture_steps(proposals);
  propose_table_steps(proposals);
  propose_other_loss(proposals);
  propose_flatten_layer(proposals);
  propose_input_shapes(proposals);
  propose_selections(proposals);
  // Where a tensor of lower rank is broadcast, the axes that it lacks are the usual trouble.
  const bool lacks_axes = clues.has_code("broadcast-mismatch");
  if (lacks_axes) propose_axes(proposals);
  propose_transposes(proposals);
  if (!lacks_axes) propose_axes(proposals);

  propose_subscripts(proposals);
  propose_spreads(proposals);
  if (!clues.has_code("axis-out-of-range")) propose_other_axis(proposals);
  proposals.rank = Rank::Size;
  propose_dropped_steps(proposals);
  propose_sizes(proposals);

  proposals.rank = Rank::Guess;
  propose_earlier_axes(proposals);
  propose_trims(proposals);
}

}  // namespace

Rewrite Rewrite::of(Place place, std::string text) {
  const NodePath path = path_to(place);
  const Node* around = context_of(path);
  // The call that a method is called on is not in its context.
  if (around->kind == NodeKind::Call && contains((*around)[0].span, place.node->span))
    around = statement_of(place).node->kind < NodeKind::If ? statement_of(place).node : around;
  return {{place.file, around}, {place.node->span, std::move(text)}};
}

void Proposals::add(std::vector<Rewrite> rewrites, std::string idea) {
  const Place failing = clues.failure.place;
  const SourceFile& file = *rewrites.front().around.file;
  std::ranges::sort(rewrites, {}, [](const Rewrite& each) { return each.change.span.begin; });
  const auto is_within = [&](Place outer, Span span) {
    return outer.file == &file && outer.node->kind < NodeKind::If &&
           contains(outer.node->span, span);
  };
  Candidate candidate{.edit = {.file = file.path()},
                      .rank = rank,
                      .idea = std::move(idea),
                      .is_in_place = true,
                      .is_contained = true,
                      .suits_one_caller = suits_one_caller};
  std::vector<Change>& changes = candidate.edit.changes;
  std::vector<Place> quoted;
  for (auto& [around, change] : rewrites) {
    if (around.file != &file || !contains(around.node->span, change.span) ||
        (!changes.empty() && changes.back().span.end > change.span.begin))
      return;
    const bool is_in_place = is_within(failing, change.span);
    candidate.is_in_place &= is_in_place;
    candidate.is_contained &=
        is_in_place || (clues.layer != nullptr && is_within(clues.layer->built_at, change.span));
    if (is_in_place) around = failing;
    if (quoted.empty() || quoted.back().node != around.node) quoted.push_back(around);
    changes.push_back(std::move(change));
  }
  Hint& hint = candidate.hint;
  auto [span, text] = candidate.edit.merged(file.text());
  // The cells of a notebook are edited one at a time.
  if (file.text_of(span) == text ||
      Location::of(quoted.front()).cell != Location::of(quoted.back()).cell)
    return;
  hint.location = Location::of(file, span);
  hint.replacement = std::move(text);
  for (const Place& around : quoted) {
    const std::string shown = as_rewritten(around, changes);
    const Node first{.span = std::ranges::find_if(changes, [&](const Change& each) {
                               return contains(around.node->span, each.span);
                             })->span};
    hint.message += candidate.is_in_place
                        ? shown
                        : fmt::format("{} {} on {}", hint.message.empty() ? "with" : " and", shown,
                                      line_text({&file, &first}, failing.file->path()));
  }
  add_candidate(std::move(candidate));
}

void Proposals::add_candidate(Candidate candidate) {
  const auto same = std::ranges::find_if(candidates, [&](const Candidate& other) {
    const Location& at = other.hint.location;
    return other.hint.replacement == candidate.hint.replacement &&
           same_span(at.span, candidate.hint.location.span) && at.file == candidate.edit.file &&
           at.text() == candidate.hint.location.text();
  });
  if (same == candidates.end()) return candidates.push_back(std::move(candidate));
  if (same->rank <= candidate.rank) return;
  candidates.erase(same);
  candidates.push_back(std::move(candidate));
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

void Proposals::vary_axis(Place call, const Node& axis, int rank) {
  const bool is_from_end = axis.op == Operator::Negate;
  if (axis.kind != NodeKind::Int && !is_from_end) return;
  for (int other = rank - 1; other >= 0; --other)
    replace(call, axis, std::to_string(is_from_end ? other - rank : other), "axis");
}

void Proposals::rename(Place call, std::string_view name) {
  const Node& callee = (*call.node)[0];
  add(call, callee.kind == NodeKind::Attribute ? callee.mark : callee.span, std::string(name),
      "op");
}

std::string Proposals::atom_of(const Node& node) const { return atom_at(clues.here(node)); }

std::string atom_at(Place place) {
  const NodeKind kind = place.node->kind;
  const bool is_atom = kind == NodeKind::Variable || kind == NodeKind::Attribute ||
                       kind == NodeKind::Subscript || kind == NodeKind::Call;
  return is_atom ? std::string(place.text()) : fmt::format("({})", place.text());
}

std::vector<Candidate> propose(const Failure& failure, const Provenance& provenance,
                               const EvaluatorOptions& options) {
  const Clues clues(failure, provenance);
  if (clues.has_code("limit-exceeded singular-matrix")) return {};
  Proposals proposals(clues, options);
  if (!clues.has_code("assertion-failed contract-violation")) {
    if (clues.has_code("axis-out-of-range")) propose_other_axis(proposals);
    propose_definitions(proposals);
    propose_unpackings(proposals);
    propose_casts(proposals);
    propose_devices(proposals);
    propose_transformations(proposals);
    propose_keywords(proposals);
    propose_other_ops(proposals);
  }
  if (!is_about_dtypes(failure) &&
      clues.has_code(
          "broadcast-mismatch inner-size-mismatch size-mismatch rank-mismatch invalid-index "
          "axis-out-of-range reshape-mismatch store-mismatch invalid-size invalid-argument "
          "index-out-of-range unpack-mismatch")) {
    propose_shape_edits(proposals);
  } else if (clues.has_code(
                 "assertion-failed contract-violation uneven-split uncaught-exception")) {
    proposals.rank = Rank::Size;
    propose_sizes(proposals);
  }
  if (!is_about_dtypes(failure)) propose_other_flags(proposals);
  std::vector<Candidate>& candidates = proposals.candidates;
  // An assertion says what was meant, so it is not the thing to change.
  if (refusing_test(failure) != nullptr)
    std::erase_if(candidates, [](const Candidate& each) { return each.is_in_place; });
  std::ranges::stable_sort(candidates, {}, &Candidate::rank);
  candidates.resize(std::min(candidates.size(), kMostCandidates));
  return std::move(candidates);
}

}  // namespace tsensor::hints
