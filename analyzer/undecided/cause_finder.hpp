#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "analyzer/driver.hpp"
#include "analyzer/undecided/remedies.hpp"

namespace tsensor {

/// Traces each undecided site, and each network that never ran on known shapes, to its cause.
class CauseFinder final : public Inspector {
 public:
  explicit CauseFinder(const CheckOptions& options) : options_(options) {}

  bool wants_traces() const override { return true; }
  void on_start(const SharedSource& file) override;
  void on_operation(const Operation& operation) override;
  void on_assertion(Place place, bool is_proved) override;
  void on_abandoned(Place place, std::string_view reason) override;
  void on_finish(Evaluator& evaluator, Report& report) override;

  /// Gives remedies to the causes in `report`, once the evaluations are over.
  void add_remedies(const SharedSource& file, Report& report) const;

 private:
  struct Site {
    const SourceFile* file = nullptr;
    LossId loss = 0;
  };
  /// All that one loss blocks.
  struct Blocked {
    RootCause cause;
    std::optional<LostTensor> tensor;
  };

  void note_lost_tensor(const Operation& operation, LossId loss);
  void add_networks(const Proposer& proposer, std::map<LossId, Blocked>& blocked, Report& report);
  LossId why_never_called(const NetworkLog::Network& network) const;

  const CheckOptions& options_;
  std::optional<LossTrace> trace_;
  std::unordered_map<const Node*, Site> sites_;
  std::map<LossId, LostTensor> tensors_;
  /// By the key of the cause.
  std::map<std::string, std::vector<Proposal>> proposals_;
};

}  // namespace tsensor
