#include "cli/repl/last_result.hpp"

#include <fmt/core.h>

#include <string>

#include "analyzer/inspection/source_tree.hpp"
#include "cli/project/sources.hpp"

namespace tsensor {
namespace {

bool names_last_result(const Node& code) {
  bool is_named = false;
  visit_nodes(code, [&](const Node& node) {
    is_named = is_named || (node.kind == NodeKind::Variable && node.name == kLastResult &&
                            node.binding.slot == Binding::kGlobal);
  });
  return is_named;
}

}  // namespace

void LastResult::note_result(std::vector<SharedSource>& entries) {
  giver_ = entries.size() - 1;
  if (is_read_by_function_) spell_out(entries);
}

void LastResult::note_reads(const SourceFile& source, std::vector<SharedSource>& entries) {
  if (!names_last_result(*source.top().body)) return;
  spell_out(entries);
  visit_nodes(*source.top().body, [&](const Node& node) {
    if (node.code != nullptr && names_last_result(*node.code->body)) is_read_by_function_ = true;
  });
}

void LastResult::spell_out(std::vector<SharedSource>& entries) {
  if (!giver_) return;
  SharedSource& entry = entries[*giver_];
  giver_.reset();
  std::string text = entry->text();
  text.insert(entry->top().body->children.back()->span.begin, fmt::format("{} = ", kLastResult));
  entry = parse_source(entry->path(), text);
}

}  // namespace tsensor
