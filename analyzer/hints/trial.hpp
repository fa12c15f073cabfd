#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "analyzer/hints/edit.hpp"
#include "analyzer/hints/ledger.hpp"

namespace tsensor::hints {

/// The failure that an edit is meant to mend.
struct Target {
  Extent statement;
  Span expression;
  /// How often it had been carried out before it failed.
  std::int64_t turn = 0;

  /// `ledger` is that of the evaluation in which `failure` is being reported.
  static Target of(const Failure& failure, const Ledger& ledger);
};

/// The program as it stands.
struct Baseline {
  /// Here `leading` is set only for a batch.
  Knowledges known;
  /// By code.
  std::map<std::string, std::set<Extent>> diagnostics;
};

struct Outcome {
  struct OfTarget {
    /// `Unclear` is for one that the trial did not get to.
    enum class State : std::uint8_t { Unclear, Passes, Fails };
    State state = State::Unclear;
    /// The shapes that the statement then gives, if it gives tensors.
    std::string gives;
  };
  std::vector<OfTarget> targets;
  /// Whether anything else fails, warns or is less known that did not or was not before.
  bool does_harm = false;
  /// The expressions that fail as they did before.
  std::set<Extent> still_failing;
  /// The statements that were evaluated, and their like in parsing.
  std::int64_t work = 0;
};

/// Evaluates `file` statically with `edit` made. `replacement` is its changes as one.
Outcome run_trial(const SharedSource& file, CheckOptions options, const Baseline& baseline,
                  const Edit& edit, const Change& replacement,
                  std::span<const Target* const> targets);

}  // namespace tsensor::hints
