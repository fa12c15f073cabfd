#pragma once

#include <functional>
#include <unordered_map>

#include "analyzer/explain/shape_recorder.hpp"

namespace tsensor {

/// Hands on each statement inside `with tsensor.explain():` when it first computes a tensor.
class ExplainBlocks final : public ShapeRecorder {
 public:
  using Listener = std::function<void(const ExplainedStatement&)>;

  ExplainBlocks(const SourceFile& file, Listener listener);

  bool wants_traces() const override { return !waiting_.empty(); }
  void on_value(Place place, const Value& value) override;

 private:
  /// The statements that have not been handed on, by the expression that each computes.
  std::unordered_map<const Node*, const Node*> waiting_;
  Listener listener_;
};

}  // namespace tsensor
