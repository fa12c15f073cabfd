#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzer/driver.hpp"
#include "analyzer/undecided/stand_ins.hpp"
#include "interpreter/tensors/networks.hpp"

/// What would give back the knowledge that was lost.
namespace tsensor {

/// A remedy that guesses at sizes or options, and so is offered only if it works.
struct TrialRemedy {
  Remedy remedy;
  /// One of these three.
  std::string entry;
  std::optional<Replacement> edit;
  bool is_bare_launch = false;
};

/// One remedy: the best of the attempts, or else the plain one. It outlives the evaluator.
struct Proposal {
  std::vector<TrialRemedy> attempts;
  std::optional<Remedy> plain;
};

/// Where a loss first reaches a tensor that has a name.
struct LostTensor {
  Place use;
  Shape required;
  /// The network that it is given to, if any.
  const Class* network = nullptr;
};

class Proposer {
 public:
  Proposer(const Interpreter& in, const LossTrace& trace, const CheckOptions& options)
      : in_(in), trace_(trace), options_(options) {}

  std::vector<Proposal> for_loss(const Loss& loss, const std::optional<LostTensor>& tensor) const;
  /// For a network that is built and never called.
  std::vector<Proposal> for_idle(const NetworkLog::Network& network, const Shape& required) const;

 private:
  /// The command that checks the file again, with more options and more words for the script.
  std::string command(const std::string& options,
                      const std::optional<std::string>& words = std::nullopt) const;
  std::string required_words(const std::string& except) const;
  std::vector<Proposal> for_package(const std::string& name) const;
  std::vector<Proposal> for_file(const std::string& path) const;
  Proposal for_option(const Loss& loss) const;
  std::vector<Proposal> for_function(const Loss& loss) const;
  Proposal entry(const Drafts& drafts) const;
  std::optional<Proposal> annotation(const LostTensor& tensor) const;

  const Interpreter& in_;
  const LossTrace& trace_;
  const CheckOptions& options_;
};

/// Settles proposals by checking the file again, within one budget for all of them.
class RemedyTrials {
 public:
  RemedyTrials(SharedSource file, CheckOptions options, const Report& report);

  /// `networks` are the names of those that the remedy has to get checked.
  std::optional<Remedy> choose(const Proposal& proposal, const std::vector<std::string>& networks);

 private:
  /// How many operations it leaves undecided; empty if it does not work.
  std::optional<int> attempt(const TrialRemedy& attempt, const std::vector<std::string>& networks);

  SharedSource file_;
  CheckOptions options_;
  const Report& report_;
  std::int64_t steps_left_;
};

}  // namespace tsensor
