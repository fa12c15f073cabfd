#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analyzer/driver.hpp"
#include "analyzer/hints/candidates.hpp"

namespace tsensor::hints {

/// A stretch of a file.
struct Extent {
  std::string file;
  Span span;
};

/// The failure that an edit is meant to mend.
struct Target {
  Extent statement;
  Span expression;
  /// How often it had been evaluated before it failed.
  std::int64_t turn = 0;
};

struct Outcome {
  /// Best first. `Unproved` is clean, but the operation that failed is now only undecided.
  enum class Grade : std::uint8_t { Clean, Unproved, WarnsElsewhere, FailsLater, Fails };
  Grade grade = Grade::Fails;
  /// The shapes that the statement then gives, if it gives tensors.
  std::string gives;
  /// For `WarnsElsewhere` and `FailsLater`, as `Location::line_name` gives it.
  std::string line;
};

/// Evaluates a program statically with one edit made to its text.
class Trials {
 public:
  /// `known` has the statements that fail or draw a warning as the program stands.
  Trials(const SharedSource& file, const CheckOptions& options, std::vector<Extent> known)
      : file_(file), options_(options), known_(std::move(known)) {}

  Outcome run(const Target& target, const Candidate& edit);
  /// The statements that the trials so far have evaluated, and the lines that they have parsed.
  std::int64_t work() const { return work_; }

 private:
  const SharedSource& file_;
  const CheckOptions& options_;
  std::vector<Extent> known_;
  std::int64_t work_ = 0;
};

}  // namespace tsensor::hints
