#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/diagnostic.hpp"
#include "interpreter/evaluator.hpp"

namespace tsensor::hints {

/// The file of a hint that changes a launch. Its text is the words to replace, if there are any.
inline constexpr std::string_view kCommandLine = "<command line>";

/// The text at `span` becomes `text`.
struct Change {
  Span span;
  std::string text;
};

/// Changes to one file, in order and apart; or another launch.
struct Edit {
  std::string file;
  std::vector<Change> changes;
  std::optional<Launch> launch;

  /// The one change that has the effect of them all. `text` is the file's.
  Change merged(std::string_view text) const;
  /// Where a span of the edited text was; empty if it starts or ends within new text.
  std::optional<Span> original(const std::string& path, Span span) const;
  /// As `original`, but such an end moves out to that of its change.
  Span original_hull(const std::string& path, Span span) const;
  /// Whether a span of the original text shares any of it with a change.
  bool touches(const std::string& path, Span span) const;
};

/// How likely an edit is to be the one that a person would make. Likeliest first.
enum class Rank : std::uint8_t {
  /// It takes back what someone chose for this one launch.
  Launch,
  /// It keeps the program's sizes.
  Likely,
  /// It does the same, further back.
  Earlier,
  /// It makes one size agree with another.
  Size,
  /// It is offered only where nothing better is.
  Guess,
};

/// An edit that might mend one failure.
struct Candidate {
  Edit edit;
  /// What is offered if it does, with the message as far as it is known before the trial.
  Hint hint;
  Rank rank = Rank::Likely;
  /// Of the candidates that share an idea, only the first that fits is offered.
  std::string idea;
  /// Whether the message quotes the failing expression itself.
  bool is_in_place = false;
  /// Whether it can change nothing but what the failing statement gives.
  bool is_contained = false;
  /// Whether it changes what a function does for all its callers, to suit these operands.
  bool suits_one_caller = false;
};

}  // namespace tsensor::hints
