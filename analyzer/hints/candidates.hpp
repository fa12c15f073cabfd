#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analyzer/hints/clues.hpp"
#include "analyzer/hints/edit.hpp"

/// Proposes edits that might mend a failure. Nothing here decides whether one does.
namespace tsensor::hints {

/// New text for part of `around`, the expression that a message quotes.
struct Rewrite {
  Place around;
  Change change;

  /// For the whole of `place`, quoted with the call or the assignment that it stands in.
  static Rewrite of(Place place, std::string text);
};

/// Gathers the candidates for one failure, likeliest first.
class Proposals {
 public:
  Proposals(const Clues& clues, const EvaluatorOptions& options) : clues(clues), options(options) {}

  /// Proposes these together. They lie in one file.
  void add(std::vector<Rewrite> rewrites, std::string idea = {});
  /// Proposes `text` for `span`, which lies in the expression `around`.
  void add(Place around, Span span, std::string text, std::string idea = {}) {
    add({{around, {span, std::move(text)}}}, std::move(idea));
  }
  void replace(Place around, const Node& node, std::string text, std::string idea = {}) {
    add(around, node.span, std::move(text), std::move(idea));
  }
  /// Proposes an edit outside the source, unless it has been proposed.
  void add_candidate(Candidate candidate);
  /// Proposes passing `keyword=value` to `call`, in place of any value that it has.
  void set_keyword(Place call, std::string_view keyword, std::string_view value);
  void swap(Place around, const Node& first, const Node& second, std::string idea = {});
  /// Proposes each other axis of `rank` for one that `call` is given as a number.
  void vary_axis(Place call, const Node& axis, int rank);
  /// Proposes another name for what `call` calls.
  void rename(Place call, std::string_view name);

  /// The text of a node of the failing expression.
  std::string text_of(const Node& node) const { return std::string(clues.here(node).text()); }
  std::string atom_of(const Node& node) const;

  const Clues& clues;
  const EvaluatorOptions& options;
  /// These two mark what is added from now on.
  Rank rank = Rank::Likely;
  bool suits_one_caller = false;
  std::vector<Candidate> candidates;
};

/// An expression's text, in parentheses unless a dot or a bracket can follow it as it is.
std::string atom_at(Place place);

/// Call it while the failure is being reported.
std::vector<Candidate> propose(const Failure& failure, const Provenance& provenance,
                               const EvaluatorOptions& options);

// operand_edits.cpp
void propose_casts(Proposals& proposals);
void propose_devices(Proposals& proposals);
void propose_transposes(Proposals& proposals);
void propose_axes(Proposals& proposals);
void propose_selections(Proposals& proposals);
void propose_spreads(Proposals& proposals);
void propose_trims(Proposals& proposals);

// call_edits.cpp
void propose_other_ops(Proposals& proposals);
void propose_keywords(Proposals& proposals);
void propose_other_axis(Proposals& proposals);
void propose_subscripts(Proposals& proposals);
void propose_transformations(Proposals& proposals);

// upstream_edits.cpp
void propose_earlier_ops(Proposals& proposals);
void propose_earlier_axes(Proposals& proposals);
void propose_dropped_steps(Proposals& proposals);
void propose_borders(Proposals& proposals);
void propose_definitions(Proposals& proposals);

// network_edits.cpp
void propose_flatten_layer(Proposals& proposals);
void propose_other_loss(Proposals& proposals);
void propose_input_shapes(Proposals& proposals);

// data_edits.cpp
void propose_picture_steps(Proposals& proposals);
void propose_table_steps(Proposals& proposals);
void propose_unpackings(Proposals& proposals);

// size_edits.cpp
void propose_reshape_sizes(Proposals& proposals);
void propose_sizes(Proposals& proposals);

// choice_edits.cpp
/// For the flag or the line of a file that chose `given`.
void propose_choice(Proposals& proposals, const Origin& origin, Size given, Size wanted);
void propose_other_flags(Proposals& proposals);

}  // namespace tsensor::hints
