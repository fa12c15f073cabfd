#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzer/inspection/operation_view.hpp"
#include "analyzer/origins/provenance.hpp"

/// Proposes edits that might mend a failure. Nothing here decides whether one does.
namespace tsensor::hints {

/// When a candidate is worth a trial.
enum class Rank : std::uint8_t {
  Always,
  /// Only while nothing leaves the program clean: it changes what the program computes.
  Fallback,
  /// The same, and it makes nearly anything fit, so it counts only if it leaves the program clean.
  LastResort,
};

/// The text at `location` becomes `replacement`.
struct Candidate {
  Location location;
  std::string replacement;
  /// The expression around the edit as it would then read.
  std::string shown;
  Rank rank = Rank::Always;
  /// Of the candidates that share an idea, only the first that fits is offered.
  std::string idea;
};

/// Gathers the candidates for one failure, likeliest first.
class Proposals {
 public:
  Proposals(const Failure& failure, const Provenance& provenance);

  /// Proposes `text` for `span`, which lies in the expression `around`.
  void add(Place around, Span span, std::string text, std::string idea = {});
  void replace(Place around, const Node& node, std::string text, std::string idea = {}) {
    add(around, node.span, std::move(text), std::move(idea));
  }
  /// Proposes passing `keyword=value` to `call`, in place of any value that it has.
  void set_keyword(Place call, std::string_view keyword, std::string_view value);
  void swap(Place around, const Node& first, const Node& second, std::string idea = {});

  /// Proposes another name for what `call` calls.
  void rename(Place call, std::string_view name);

  /// The last few operations behind each operand.
  std::vector<const Derivation*> near_operations() const;
  /// Each size of the clash, paired with the other.
  std::vector<std::pair<Size, Size>> clashing_sides() const;
  bool has_code(std::string_view codes) const;
  /// The text of a node of the failing expression.
  std::string text_of(const Node& node) const {
    return std::string(failure.place.file->text_of(node.span));
  }
  std::string atom_of(const Node& node) const;

  const Failure& failure;
  const Provenance& provenance;
  const OperandList operands;
  const std::vector<TensorUse> tensors;
  /// Marks what is added from now on.
  Rank rank = Rank::Always;
  std::vector<Candidate> candidates;
};

/// An expression's text, in parentheses unless a dot or a bracket can follow it as it is.
std::string atom_at(Place place);

/// Call it while the failure is being reported.
std::vector<Candidate> propose(const Failure& failure, const Provenance& provenance);

// operand_edits.cpp
void propose_casts(Proposals& proposals);
void propose_transposes(Proposals& proposals);
void propose_axes(Proposals& proposals);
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
/// For a tensor that is used twice in the failing statement, so that mending one use is not enough.
void propose_earlier_axes(Proposals& proposals);
void propose_borders(Proposals& proposals);
void propose_definitions(Proposals& proposals);

// size_edits.cpp
void propose_buffer_sizes(Proposals& proposals);
void propose_layer_sizes(Proposals& proposals);
void propose_reshape_sizes(Proposals& proposals);
void propose_literal_sizes(Proposals& proposals);

}  // namespace tsensor::hints
