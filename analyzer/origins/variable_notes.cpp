// Notes that follow a variable back through the source, where no op is known to have made it.
#include <algorithm>

#include "analyzer/origins/definitions.hpp"
#include "analyzer/origins/note_list.hpp"
#include "runtime/call.hpp"

namespace tsensor {
namespace {

/// A list that starts empty gets its items where it is appended to, usually in a loop.
void note_appends(NoteList& list, Strand strand, Place variable) {
  for (const Place& call : list.provenance.calls()) {
    const Node& callee = (*call.node)[0];
    if (called_name(*call.node) != "append" || callee.kind != NodeKind::Attribute ||
        call.file != variable.file || callee[0].name != variable.node->name ||
        function_of(call) != function_of(variable)) {
      continue;
    }
    Place site = call;
    for (const Node* outer : path_to(call)) {
      if (outer->kind == NodeKind::For) site.node = outer->children[1];
    }
    return list.add(
        strand, site,
        fmt::format("{} is filled {} {}", variable.node->name.text(),
                    site.node == call.node ? "by" : "in the loop over", list.cited(site)));
  }
}

/// The argument that a target is a part of, in `a1, a2, b1, b2 = split(a, b)`; or null.
const Node* argument_split_into(const Node& assignment, Name target) {
  const Node& call = assignment[0];
  const auto targets = assignment[1].children;
  if (call.kind != NodeKind::Call || assignment[1].kind != NodeKind::Tuple) return nullptr;
  const auto is_positional = [](const Node* node) { return node->kind != NodeKind::Keyword; };
  const auto count = std::ranges::count_if(call.children.subspan(1), is_positional);
  if (count == 0 || std::ssize(targets) != 2 * count) return nullptr;
  return call.children[1 + (std::ranges::find(targets, target, &Node::name) - targets.begin()) / 2];
}

}  // namespace

void note_definition(NoteList& list, Strand strand, Place variable) {
  const Place value = definition_of(variable);
  if (value.node == variable.node) return;
  list.add_news(strand, value,
                fmt::format("{} is set to {}", variable.node->name.text(), list.cited(value)));
}

void note_assignment(NoteList& list, Strand strand, Place variable) {
  const Place assignment = last_assignment(variable);
  if (assignment.node == nullptr) return;
  const Node& statement = *assignment.node;
  const Place value{assignment.file, value_of_statement(statement)};
  const std::string_view name = variable.node->name.text();
  if (statement.kind == NodeKind::For) {
    if (!list.is_noted({assignment.file, &statement[0]}))
      list.add_news(strand, value,
                    fmt::format("{} comes from the loop over {}", name, list.cited(value)));
    return note_definition(list, Strand::Further, value);
  }
  if (value.node->kind == NodeKind::List && value.node->children.empty())
    return note_appends(list, strand, variable);
  const bool is_plain = statement[1].kind == NodeKind::Variable;
  list.add_news(
      strand, is_plain ? assignment : value,
      fmt::format("{} {} {}", name, is_plain ? "is set to" : "comes from", list.cited(value)));
  if (const Node* whole = argument_split_into(statement, variable.node->name))
    note_definition(list, strand, {assignment.file, whole});
}

void note_passing(NoteList& list, Strand strand, Place parameter) {
  if (last_assignment(parameter).node != nullptr) return;
  const std::vector<Place>& calls = list.failure.called_from;
  const std::string_view name = parameter.node->name.text();
  if (calls.empty()) return;
  const Place argument = argument_for(parameter, calls.back());
  if (argument.node == nullptr) return;
  // A library between the two, as in `model.fit(x)`, passes what it likes.
  const auto given = list.provenance.tensor_at(argument.node);
  const auto taken = list.provenance.tensor_at(parameter.node);
  if (called_name(*calls.back().node) != function_of(parameter)->name.text() &&
      (given == nullptr || taken == nullptr || !is_same_shape(given->shape, taken->shape)))
    return;
  // The call shows what made the argument, unless that has a name.
  note_assignment(list, strand, argument);
  list.add_news(strand, calls.back(),
                fmt::format("{} is passed in by {}", name, list.cited(calls.back())));
}

}  // namespace tsensor
