// Edits to how data is read and prepared: pictures, tables, and calls that give several things.
#include <fmt/core.h>

#include <algorithm>

#include "analyzer/hints/candidates.hpp"
#include "analyzer/origins/definitions.hpp"
#include "interpreter/scoped.hpp"
#include "interpreter/values/classes.hpp"

namespace tsensor::hints {
namespace {

constexpr std::size_t kMostPictureCalls = 2;

std::vector<Place> last_picture_calls(const Clues& clues, std::string_view names) {
  std::vector<Place> calls = clues.calls_named(names);
  calls.resize(std::min(calls.size(), kMostPictureCalls));
  return calls;
}

/// A grey picture has one mean and one deviation.
void propose_single_channel(Proposals& proposals, Place call) {
  std::vector<Rewrite> rewrites;
  for (const Node* argument : call.node->children.subspan(1)) {
    const Node& values = passed_value(*argument);
    const bool is_tuple = values.kind == NodeKind::Tuple;
    if ((!is_tuple && values.kind != NodeKind::List) || values.children.size() < 2) continue;
    const std::string_view first = call.file->text_of(values[0].span);
    rewrites.push_back(
        {call, {values.span, is_tuple ? fmt::format("({},)", first) : fmt::format("[{}]", first)}});
  }
  if (!rewrites.empty()) proposals.add(std::move(rewrites), "channels");
}

/// The assignment whose right side is `value`, if it has one target; otherwise null.
const Node* assignment_of(Place value) {
  const Node* parent = enclosing_node(value);
  const bool is_plain = parent != nullptr && parent->kind == NodeKind::Assign &&
                        parent->children.size() == 2 && parent->children[0] == value.node;
  return is_plain ? parent : nullptr;
}

}  // namespace

void propose_picture_steps(Proposals& proposals) {
  const Clues& clues = proposals.clues;
  const auto wants = [&](std::int64_t given, std::int64_t wanted) {
    return clues.states(given) && clues.states(wanted) && clues.mentions("channel");
  };
  const bool stacks = clues.mentions("cannot stack");
  if (wants(1, 3) || wants(4, 3) || stacks) {
    for (const Place call : last_picture_calls(clues, "open"))
      if (call.text().find("Image.open") != std::string_view::npos)
        for (const std::string_view mode : {"RGB", "L"})
          if (mode == "RGB" || !stacks)
            proposals.add({Rewrite::of(call, fmt::format("{}.convert(\"{}\")", call.text(), mode))},
                          "channels");
  }
  if (clues.layer != nullptr && wants(1, 3) &&
      called_name(*clues.layer->built_at.node) == "Normalize")
    propose_single_channel(proposals, clues.layer->built_at);
  // One number scales the shorter side, and leaves the other to the picture.
  for (const Place call : last_picture_calls(clues, "Resize")) {
    if (call.node->children.size() < 2 || !(stacks || !clues.clashes.empty())) continue;
    const Node& size = passed_value((*call.node)[1]);
    const Scoped rank(proposals.rank, stacks ? Rank::Likely : Rank::Guess);
    const std::string_view text = call.file->text_of(size.span);
    const std::string& source = call.file->text();
    const bool is_bracketed = std::string_view(source).substr(0, size.span.begin).ends_with("((");
    if (!clues.provenance.integers_at(&size).empty())
      proposals.replace(
          call, size,
          is_bracketed ? fmt::format("{0}, {0}", text) : fmt::format("({0}, {0})", text), "square");
  }
}

void propose_table_steps(Proposals& proposals) {
  const Clues& clues = proposals.clues;
  const Place failing = clues.failure.place;
  if (failing.node->kind != NodeKind::Call || clues.uses(Library::Torch)) return;
  const bool wants_matrix = clues.has_code("rank-mismatch") && clues.mentions("matrix");
  if (wants_matrix && failing.node->children.size() > 1) {
    // One sample is a matrix of one row.
    const Node& first = passed_value((*failing.node)[1]);
    const bool is_list = std::ranges::any_of(clues.failure.operands, [&](const Operand& each) {
      return each.node == &first && sequence_items(each.value) != nullptr;
    });
    if (is_list) proposals.replace(failing, first, "[" + proposals.text_of(first) + "]", "matrix");
  }
  for (const Place expression : assignments_behind(clues.failure)) {
    visit_nodes(*expression.node, [&](const Node& node) {
      const Place place{expression.file, &node};
      if (wants_matrix && node.kind == NodeKind::Subscript && node[1].kind == NodeKind::Text) {
        const Place label{place.file, &node[1]};
        proposals.add({Rewrite::of(label, fmt::format("[{}]", label.text()))}, "matrix");
      }
      const std::string_view name = called_name(node);
      // Fitting again finds other words or categories, and so other columns.
      if (name == "fit_transform" && clues.has_code("size-mismatch inner-size-mismatch") &&
          clues.calls_named(name).back().node != &node)
        proposals.rename(place, "transform");
      const Node* statement = name == "train_test_split" ? assignment_of(place) : nullptr;
      if (statement != nullptr && (*statement)[1].children.size() == 4 &&
          clues.has_code("size-mismatch rank-mismatch"))
        proposals.swap({place.file, statement}, (*statement)[1][1], (*statement)[1][2], "order");
      // Without it, pandas and NumPy stack rows.
      const bool joins = is_among(name, "concat concatenate") && node.children.size() == 2;
      if (joins && &node != failing.node && clues.has_code("size-mismatch"))
        proposals.set_keyword(place, "axis", "1");
    });
  }
}

void propose_unpackings(Proposals& proposals) {
  const Clues& clues = proposals.clues;
  if (!clues.has_code(
          "invalid-type invalid-argument ragged-literal uncaught-exception invalid-index"))
    return;
  const auto unpack = [&](Place value) {
    const Node* statement = assignment_of(value);
    if (statement == nullptr || (*statement)[1].kind != NodeKind::Variable) return;
    const Place target{value.file, &(*statement)[1]};
    proposals.replace({value.file, statement}, *target.node, fmt::format("{}, _", target.text()),
                      "unpack");
  };
  // Gymnasium's `reset` gives an observation and a dict.
  if (clues.mentions("dict") || clues.mentions("tuple"))
    for (const Place call : clues.calls_named("reset")) unpack(call);
  for (const Operand& operand : clues.failure.operands) {
    if (operand.node == nullptr || operand.node->kind == NodeKind::Tuple) continue;
    const auto take = [&](std::string_view suffix) {
      proposals.replace(clues.failure.place, *operand.node,
                        proposals.atom_of(*operand.node) + std::string(suffix), "unpack");
    };
    // A recurrent layer gives its state too, and a pretrained model a record.
    if (const auto* record = operand.value.as<Instance>()) {
      for (const std::string_view field : {"logits", "last_hidden_state"})
        if (const Value* held = record->attributes.find(Name(field));
            held != nullptr && !held->is_none())
          take(fmt::format(".{}", field));
    } else if (const Values* items = sequence_items(operand.value);
               items != nullptr && items->size() == 2 && tensor_of(items->front()) != nullptr) {
      unpack(definition_of(clues.here(*operand.node)));
      const Scoped suits(proposals.suits_one_caller, true);
      take("[0]");
    }
  }
}

}  // namespace tsensor::hints
