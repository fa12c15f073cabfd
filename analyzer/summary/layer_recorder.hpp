#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "analyzer/driver.hpp"
#include "analyzer/summary/model_summary.hpp"
#include "analyzer/summary/networks.hpp"

namespace tsensor {

/// Records the calls of layers and the work in each, up to the first failure. It needs a static
/// evaluation, and does nothing outside `on_start` and `on_finish`.
class LayerRecorder final : public Inspector {
 public:
  bool wants_traces() const override { return true; }
  bool wants_names() const override { return true; }
  void on_start(const SharedSource& file) override;
  void on_failure(const Failure& failure) override;
  void on_value(Place place, const Value& value) override;
  void on_operation(const Operation& operation) override;
  void on_primitive(const Primitive& primitive) override;
  void on_layer_entered(Place place, const LayerCall& call) override;
  void on_layer_left(const Value& result) override;
  void on_finish(Evaluator& evaluator, Report& report) override;

  /// In place of `on_start`, for one expression: the variables that it reads are not listed.
  void start_expression();
  /// Lists `layer` under `name` even if nothing calls it.
  void add_layer(const Value& layer, std::string name);
  const ModelSummary& summary() const { return summary_; }

 private:
  /// The program, a call of a layer that is under way, or a repetition, which has no layer.
  struct Open {
    LayerUse use;
    Values inputs;
    Ref<WorkTally> tally = make<WorkTally>();
  };

  bool is_outside_layers() const;
  void add_part(LayerUse use);
  void leave_repetition();

  std::vector<Open> open_;
  Networks networks_;
  /// The latest outermost call, if it raised. A library's failure is reported only afterwards.
  std::optional<LayerUse> raised_;
  bool lists_variables_ = false;
  bool has_stopped_ = false;
  ModelSummary summary_;
};

}  // namespace tsensor
