#include "cli/lsp/shape_index.hpp"

#include <algorithm>

#include "analyzer/inspection/source_tree.hpp"
#include "cli/strings.hpp"
#include "interpreter/values/tensor_object.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kMostShapesKept = 3;
/// Later turns of a loop seldom bring a new shape, and describing each would slow the check.
constexpr int kMostVisits = 32;

}  // namespace

void ShapeIndex::on_value(Place place, const Value& value) {
  const Tensor* tensor = tensor_of(value);
  if (tensor == nullptr || place.file != file_.get()) return;
  Seen& seen = seen_[place.node];
  if (++seen.times > kMostVisits || seen.tensors.size() > kMostShapesKept) return;
  TensorSummary summary = TensorSummary::of(*tensor);
  if (!summary.is_shape_unknown() && std::ranges::count(seen.tensors, summary) == 0) {
    seen.tensors.push_back(std::move(summary));
  }
}

std::optional<ShapeIndex::Entry> ShapeIndex::at(std::uint32_t offset) const {
  const Node* best = nullptr;
  for (const auto& [node, seen] : seen_) {
    if (seen.tensors.empty() || offset < node->span.begin || offset >= node->span.end) continue;
    if (best == nullptr || contains(best->span, node->span)) best = node;
  }
  if (best == nullptr) return std::nullopt;
  return Entry{best->span, text_of(seen_.at(best), true)};
}

std::vector<ShapeIndex::Entry> ShapeIndex::targets() const {
  std::vector<Entry> entries;
  visit_nodes(*file_->top().body, [&](const Node& node) {
    if (node.kind == NodeKind::For) add_target(node[0], entries);
    if (node.kind != NodeKind::Assign) return;
    for (const Node* target : node.children.subspan(1)) add_target(*target, entries);
    const auto value = seen_.find(node.children.front());
    if (node[1].kind == NodeKind::Attribute && !seen_.contains(&node[1]) && value != seen_.end()) {
      entries.push_back({node[1].span, text_of(value->second, false)});
    }
  });
  std::erase_if(entries, [](const Entry& entry) { return entry.text.empty(); });
  return entries;
}

std::string ShapeIndex::text_of(const Seen& seen, bool with_dtypes) {
  std::vector<std::string> texts;
  for (const TensorSummary& tensor : seen.tensors) {
    std::string text = with_dtypes ? tensor.text() : tensor.shape_text();
    if (texts.size() == kMostShapesKept) text = "...";
    if (std::ranges::count(texts, text) == 0) texts.push_back(std::move(text));
  }
  return joined(texts, " | ");
}

void ShapeIndex::add_target(const Node& target, std::vector<Entry>& entries) const {
  if (target.kind == NodeKind::Tuple || target.kind == NodeKind::List) {
    for (const Node* element : target.children) add_target(*element, entries);
  } else if (const auto found = seen_.find(&target); found != seen_.end()) {
    entries.push_back({target.span, text_of(found->second, false)});
  }
}

}  // namespace tsensor
