#include "analyzer/cause.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/inspection/operation_view.hpp"
#include "interpreter/values/tensor_object.hpp"

namespace tsensor {
namespace {

/// A message about a list of a thousand tensors would bury the one that is different.
constexpr std::size_t kMostElementsNamed = 8;
constexpr int kDeepestListNamed = 2;

/// The length of the string literal that `text` starts with.
std::size_t literal_length(std::string_view text) {
  const bool is_triple = text.starts_with(std::string(3, text.front()));
  const std::string_view quote = text.substr(0, is_triple ? 3 : 1);
  for (std::size_t i = quote.size(); i < text.size(); ++i) {
    if (text.substr(i).starts_with(quote)) return i + quote.size();
    if (text[i] == '\\') ++i;
  }
  return text.size();
}

bool spells_out(const Node& node, const Values& items) {
  const auto is_starred = [](const Node* child) { return child->kind == NodeKind::Starred; };
  return (node.kind == NodeKind::List || node.kind == NodeKind::Tuple) &&
         node.children.size() == items.size() && std::ranges::none_of(node.children, is_starred);
}

class OperandFinder {
 public:
  explicit OperandFinder(const SourceFile& file) : file_(file) {}

  void add(const Node& node, const Value& value, int depth = 0) {
    const Values* items = sequence_items(value);
    if (items != nullptr && spells_out(node, *items)) {
      for (std::size_t i = 0; i < items->size(); ++i) add(node[i], (*items)[i], depth + 1);
      return;
    }
    const Node& named = node.kind == NodeKind::Starred && items != nullptr ? node[0] : node;
    add_named(std::string(file_.text_of(named.span)), node.span, value, depth);
  }

  std::vector<TensorOperand> found;

 private:
  void add_named(const std::string& text, Span span, const Value& value, int depth) {
    if (const Tensor* tensor = tensor_of(value)) {
      found.push_back({text, span, TensorSummary::of(*tensor)});
      return;
    }
    const Values* items = sequence_items(value);
    if (items == nullptr || depth >= kDeepestListNamed) return;
    const std::size_t first = found.size();
    for (std::size_t i = 0; i < items->size(); ++i) {
      const Value& item = (*items)[i];
      if (!item.is(Value::Tag::Object)) continue;
      const std::size_t before = found.size();
      add_named(fmt::format("{}[{}]", text, i), span, item, depth + 1);
      if (items->size() > kMostElementsNamed) drop_repeats(first, before);
    }
  }

  /// Drops the operands from `start` on whose shape and dtype are among those from `first` on.
  void drop_repeats(std::size_t first, std::size_t start) {
    const auto known = std::span(found).subspan(first, start - first);
    const auto is_repeat = [&](const TensorOperand& added) {
      return known.size() >= kMostElementsNamed ||
             std::ranges::any_of(known, [&](const TensorOperand& other) {
               return other.tensor.dtype == added.tensor.dtype &&
                      other.tensor.shape_text() == added.tensor.shape_text();
             });
    };
    found.erase(std::remove_if(found.begin() + start, found.end(), is_repeat), found.end());
  }

  const SourceFile& file_;
};

bool is_operator(const Node& node) {
  return node.kind == NodeKind::Binary || node.kind == NodeKind::Unary ||
         node.kind == NodeKind::Compare || node.kind == NodeKind::AugAssign;
}

/// Rules count in the plural, since a size may be a symbol. This mends the count of one.
std::string with_singulars(std::string message) {
  constexpr std::string_view kNouns[] = {"channel",  "column", "element", "feature",
                                         "position", "row",    "value",   "weight"};
  for (const std::string_view verb : {"has", "gives", "take", "takes", "and"}) {
    for (const std::string_view noun : kNouns) {
      const std::string plural = fmt::format(" {} 1 {}s", verb, noun);
      if (const std::size_t at = message.find(plural); at != std::string::npos) {
        message.erase(at + plural.size() - 1, 1);
      }
    }
  }
  return message;
}

}  // namespace

Span mark_of(const Node& node) {
  if (is_operator(node) || node.kind == NodeKind::Attribute) return node.mark;
  if (node.kind == NodeKind::Call) {
    return node[0].kind == NodeKind::Attribute ? node[0].mark : node[0].span;
  }
  return {};
}

std::string compact_source(std::string_view text) {
  std::string out;
  bool after_gap = false;
  bool after_break = false;
  while (!text.empty()) {
    const char next = text.front();
    std::size_t length = 1;
    if (next == '#') {
      length = std::min(text.find('\n'), text.size());
    } else if (next == ' ' || next == '\t' || next == '\n' || next == '\\') {
      after_gap = true;
      after_break = after_break || next == '\n';
    } else {
      const bool closes = std::string_view(")]}").find(next) != std::string_view::npos;
      const bool opened = !out.empty() && std::string_view("([{,").find(out.back()) != out.npos;
      if (after_gap && !out.empty() && !opened && !closes && !(after_break && next == '.')) {
        out += ' ';
      }
      if (next == '"' || next == '\'') length = literal_length(text);
      for (const char kept : text.substr(0, length)) out += kept == '\n' ? ' ' : kept;
      after_gap = after_break = false;
    }
    text.remove_prefix(length);
  }
  return out;
}

std::vector<TensorOperand> tensor_operands(Place place, std::span<const Operand> operands) {
  OperandFinder finder(*place.file);
  for (const Operand& operand : operands) {
    if (operand.node != nullptr) finder.add(*operand.node, operand.value);
  }
  return std::move(finder.found);
}

std::string cause_line(Place place, std::span<const TensorOperand> operands) {
  const Node& node = *place.node;
  const bool names_operator = is_operator(node) && !operands.empty();
  const bool is_call = node.kind == NodeKind::Call;
  std::string line = "Cause: ";
  line += names_operator ? std::string(spelling_of(node.op)) : compact_source(place.text());
  if (names_operator && node.kind == NodeKind::AugAssign) line += '=';
  std::string_view lead = is_call ? " tensor arg" : " on tensor operand";
  for (const TensorOperand& operand : operands) {
    line += fmt::format("{} {} w/shape {}", lead, compact_source(operand.text),
                        operand.tensor.shape_text());
    lead = is_call ? ", arg" : " and operand";
  }
  return line;
}

Diagnostic diagnose(const Failure& failure) {
  Diagnostic diagnostic{.code = failure.code,
                        .location = Location::of(failure.place),
                        .message = failure.message,
                        .mark = mark_of(*failure.place.node),
                        .operands = tensor_operands(failure.place, failure.operands)};
  if (failure.is_operation) {
    diagnostic.message = with_singulars(failure.message);
    diagnostic.cause = cause_line(failure.place, diagnostic.operands);
  }
  for (const Place& call : failure.called_from) {
    diagnostic.called_from.push_back(Location::of(call));
  }
  return diagnostic;
}

}  // namespace tsensor
