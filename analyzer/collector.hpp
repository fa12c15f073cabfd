#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "analyzer/driver.hpp"

namespace tsensor {

/// Gathers an evaluation into a report, and passes each event on to the inspectors.
class Collector final : public Observer {
 public:
  /// With `lists_undecided`, the report has a note wherever the evaluation lost track.
  Collector(Inspectors inspectors, bool lists_undecided)
      : inspectors_(std::move(inspectors)), lists_undecided_(lists_undecided) {}

  std::optional<Guess> judge(const Failure& failure) override;
  void on_abandoned(Place place, std::string_view reason) override;
  void on_failure(const Failure& failure) override;
  std::string exception_message(const Failure& failure) override;
  void on_operation(const Operation& operation) override;
  void on_assertion(Place place, bool is_proved) override;
  void on_unmodelled(Place place, std::string_view what) override;
  void on_output(std::string_view text) override;
  void on_skipped_write(Place place) override;
  std::uint64_t digest_of(const Tensor& input) override;
  void on_copied(const TensorPairs& copies, const TensorPairs& inputs) override;
  void on_value(Place place, const Value& value) override;
  void on_primitive(const Primitive& primitive) override;
  void on_layer_entered(Place place, const LayerCall& call) override;
  void on_layer_left(const Value& result) override;
  OriginId origin_for(Place place, Size size, std::span<const Operand> operands) override;
  OriginId origin_outside(Place place, Size size, const OuterPlace& source) override;

  bool has_failed() const { return !failed_.empty(); }
  /// What has been seen since the last call. The evaluator must still be alive.
  Report take_report();

 private:
  struct Site {
    const SourceFile* file = nullptr;
    bool is_proved = true;
  };

  struct PendingNote {
    std::string_view code;
    Place place;
    std::string message;
  };

  /// Returns whether this is the first time that the expression was left undecided.
  bool count(Place place, bool is_proved);

  Inspectors inspectors_;
  bool lists_undecided_;
  Report report_;
  std::unordered_map<const Node*, Site> sites_;
  /// Why each undecided site is so, where these are listed.
  std::unordered_map<const Node*, std::string> reasons_;
  std::set<const Node*> failed_;
  std::set<const Node*> unmodelled_;
  std::vector<PendingNote> notes_;
};

}  // namespace tsensor
