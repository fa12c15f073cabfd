#include "analyzer/inspection/source_tree.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/diagnostic.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kLongestQuote = 72;

/// Stops at the first child for which `visit` is true.
template <typename Visit>
bool any_child(const Node& node, const Visit& visit) {
  const auto visits = [&](const Node* child) { return child != nullptr && visit(*child); };
  if (std::ranges::any_of(node.children, visits)) return true;
  if (node.code == nullptr) return false;
  for (const Parameter& parameter : node.code->parameters) {
    if (visits(parameter.default_value)) return true;
  }
  return visits(node.code->body);
}

/// With `trusts_spans`, it looks only into the nodes whose text holds the target's.
bool extend_path(const Node& node, const Node* target, bool trusts_spans, NodePath& path) {
  constexpr std::size_t kMostChildrenScanned = 16;
  path.push_back(&node);
  if (&node == target) return true;
  const auto leads_there = [&](const Node& child) {
    const bool may_hold = child.kind == NodeKind::Block || contains(child.span, target->span);
    return (!trusts_spans || may_hold) && extend_path(child, target, trusts_spans, path);
  };
  if (trusts_spans && node.children.size() > kMostChildrenScanned) {
    const auto next = std::ranges::partition_point(node.children, [&](const Node* child) {
      return child == nullptr || child->span.begin <= target->span.begin;
    });
    const Node* child = next != node.children.begin() ? *std::prev(next) : nullptr;
    if (child != nullptr && leads_there(*child)) return true;
  } else if (any_child(node, leads_there)) {
    return true;
  }
  path.pop_back();
  return false;
}

bool is_continuation_byte(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

}  // namespace

void visit_nodes(const Node& node, const std::function<void(const Node&)>& visit) {
  visit(node);
  any_child(node, [&](const Node& child) {
    visit_nodes(child, visit);
    return false;
  });
}

void visit_statements(const Node& block, const std::function<void(const Node&)>& visit) {
  any_child(block, [&](const Node& child) {
    if (is_statement(child)) visit(child);
    if (child.kind >= NodeKind::Block) visit_statements(child, visit);
    return false;
  });
}

NodePath path_to(Place place) {
  NodePath path;
  // Lowering moves a few nodes out of their parents' text, as it does decorators.
  for (const bool trusts_spans : {true, false})
    if (extend_path(*place.file->top().body, place.node, trusts_spans, path)) return path;
  return {place.node};
}

const Node* enclosing_node(Place place) {
  const NodePath path = path_to(place);
  return path.size() > 1 ? path[path.size() - 2] : nullptr;
}

const Node* enclosing_call(Place place) {
  const Node* call = nullptr;
  for (const Node* node : path_to(place)) {
    if (is_statement(*node)) call = nullptr;
    if (node->kind == NodeKind::Call && node != place.node) call = node;
  }
  return call;
}

Place statement_of(Place place) {
  const Node* statement = place.node;
  for (const Node* node : path_to(place)) {
    if (is_statement(*node)) {
      statement = node;
    } else if (node->code != nullptr) {
      break;
    }
  }
  return {place.file, statement};
}

const Code* function_of(Place place) {
  const Code* function = nullptr;
  for (const Node* node : path_to(place)) {
    if (node->kind == NodeKind::FunctionDef) function = node->code;
  }
  return function;
}

bool is_statement(const Node& node) {
  return node.kind > NodeKind::Block && node.kind <= NodeKind::Skipped;
}

const Node* value_of_statement(const Node& statement) {
  switch (statement.kind) {
    case NodeKind::Expression:
    case NodeKind::Assign:
    case NodeKind::Return:
    case NodeKind::Yield:
    case NodeKind::Assert:
    case NodeKind::If:
    case NodeKind::While:
    case NodeKind::With:
      return statement.children.empty() ? nullptr : statement.children[0];
    case NodeKind::AugAssign:
    case NodeKind::For:
      return statement.children[1];
    case NodeKind::AnnAssign:
      return statement.children[2];
    default:
      return nullptr;
  }
}

std::string_view called_name(const Node& node) {
  if (node.kind != NodeKind::Call) return {};
  const bool is_named = node[0].kind == NodeKind::Attribute || node[0].kind == NodeKind::Variable;
  return is_named ? node[0].name.text() : std::string_view();
}

const Node* keyword_argument(const Node& call, std::string_view keyword) {
  if (call.kind != NodeKind::Call) return nullptr;
  for (const Node* argument : call.children) {
    if (argument->kind == NodeKind::Keyword && argument->name == keyword) return &(*argument)[0];
  }
  return nullptr;
}

bool is_among(std::string_view name, std::string_view names) {
  if (name.empty()) return false;
  for (std::size_t at = names.find(name); at != names.npos; at = names.find(name, at + 1)) {
    const std::size_t end = at + name.size();
    if ((at == 0 || names[at - 1] == ' ') && (end == names.size() || names[end] == ' '))
      return true;
  }
  return false;
}

std::string on_one_line(std::string_view source) {
  std::string text;
  for (std::size_t at = 0; at < source.size();) {
    const std::size_t end = std::min(source.find('\n', at), source.size());
    std::string_view line = source.substr(at, end - at);
    if (at > 0) line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    if (end < source.size()) {
      // A `#` that no quote follows is not in a string.
      const std::size_t last_quote = line.find_last_of("'\"");
      line = line.substr(0, line.find('#', last_quote == line.npos ? 0 : last_quote));
      line = line.substr(0, line.find_last_not_of(" \t\r\\") + 1);
    }
    const bool closes = line.find_first_of(")]}") == 0;
    if (closes && text.ends_with(',')) text.pop_back();
    const bool is_open =
        text.empty() || text.ends_with('(') || text.ends_with('[') || text.ends_with('{');
    if (!is_open && !closes && !line.empty() && !line.starts_with('.')) text += ' ';
    text += line;
    at = end + 1;
  }
  return text;
}

std::string quoted_source(Place place) {
  std::string text = on_one_line(place.text());
  if (text.size() <= kLongestQuote) return text;
  std::size_t head = kLongestQuote * 2 / 3;
  std::size_t tail = text.size() - kLongestQuote / 3;
  // Between words if there is a gap nearby.
  if (const std::size_t gap = text.rfind(' ', head); gap != text.npos && gap > head / 2) head = gap;
  if (const std::size_t gap = text.find(' ', tail - 1); gap != text.npos) tail = gap + 1;
  while (head > 0 && is_continuation_byte(text[head])) --head;
  while (tail < text.size() && is_continuation_byte(text[tail])) ++tail;
  return text.substr(0, head) + " ... " + text.substr(tail);
}

std::string line_text(Place place, const std::string& seen_from) {
  const std::string& path = place.file->path();
  const std::string line = Location::of(place).line_name();
  return path == seen_from ? line : fmt::format("{} of {}", line, path.substr(path.rfind('/') + 1));
}

}  // namespace tsensor
