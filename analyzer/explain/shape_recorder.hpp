#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "analyzer/driver.hpp"
#include "analyzer/explain/explanation.hpp"

namespace tsensor {

/// Records the shapes of one file's expressions, up to the first failure.
class ShapeRecorder : public Inspector {
 public:
  bool wants_traces() const override { return true; }
  bool wants_names() const override { return true; }
  void on_start(const SharedSource& file) override;
  void on_value(Place place, const Value& value) override;
  void on_operation(const Operation& operation) override;
  void on_diagnostic(const Failure& failure, Diagnostic& diagnostic) override;
  /// Sizes are told apart by their origins, to find the axes that clash.
  OriginId origin_for(Place, Size, std::span<const Operand>) override { return ++last_origin_; }

  /// Null if nothing was evaluated.
  const SharedSource& file() const { return file_; }
  /// The statements that involve tensors, in the order of the source.
  std::vector<ExplainedStatement> statements() const;
  std::optional<ExplainedStatement> explain(const Node& statement) const;

 private:
  struct Record {
    Observed all;
    Observed latest;
    /// The evaluation that it belongs to; a later one knows more.
    int pass = 0;
    /// Saves spelling out the same shape on each turn of a loop.
    std::optional<std::pair<Shape, DType>> last_tensor;
    std::vector<int> clashing_axes;
    bool is_parameter = false;
  };

  std::optional<ShapeTree> tree_of(const Node& node, bool only_latest) const;
  void add_targets(const Node& target, const Node* value, ExplainedStatement& statement) const;
  void find_clashing_axes(const Failure& failure);

  SharedSource file_;
  std::unordered_map<const Node*, Record> records_;
  const Node* failed_ = nullptr;
  std::optional<InnerFailure> inner_failure_;
  bool has_stopped_ = false;
  int pass_ = 0;
  OriginId last_origin_ = 0;
};

}  // namespace tsensor
