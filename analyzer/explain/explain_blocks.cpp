#include "analyzer/explain/explain_blocks.hpp"

#include <utility>

#include "analyzer/inspection/source_tree.hpp"

namespace tsensor {

ExplainBlocks::ExplainBlocks(const SourceFile& file, Listener listener)
    : listener_(std::move(listener)) {
  visit_statements(*file.top().body, [&](const Node& block) {
    if (block.kind != NodeKind::With || called_name(block[0]) != "explain") return;
    visit_statements(block[2], [&](const Node& statement) {
      if (const Node* value = value_of_statement(statement)) waiting_[value] = &statement;
    });
  });
}

void ExplainBlocks::on_value(Place place, const Value& value) {
  if (waiting_.empty()) return;
  ShapeRecorder::on_value(place, value);
  const auto found = waiting_.find(place.node);
  if (found == waiting_.end()) return;
  if (const std::optional<ExplainedStatement> explained = explain(*found->second)) {
    listener_(*explained);
  }
  waiting_.erase(found);
}

}  // namespace tsensor
