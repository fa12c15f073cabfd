#include "analyzer/origins/definitions.hpp"

#include <algorithm>

namespace tsensor {

std::string name_given(const SourceFile& file, const NodePath& path) {
  if (path.size() < 2) return {};
  const Node* node = path.back();
  const Node& parent = *path[path.size() - 2];
  const auto text_of = [&](const Node& target) {
    const bool is_name = target.kind == NodeKind::Variable || target.kind == NodeKind::Attribute;
    return is_name ? quoted_source({&file, &target}) : std::string();
  };
  if (parent.kind == NodeKind::Assign && parent.children[0] == node) return text_of(parent[1]);
  if (parent.kind == NodeKind::AnnAssign && parent.children[2] == node) return text_of(parent[0]);
  if (parent.kind == NodeKind::Keyword) return std::string(parent.name.text());
  if (parent.kind == NodeKind::Pair && parent[0].kind == NodeKind::Text) {
    return std::string(parent[0].text);
  }
  if (parent.code != nullptr) {
    const auto& parameters = parent.code->parameters;
    const auto found = std::ranges::find(parameters, node, &Parameter::default_value);
    return found != parameters.end() ? std::string(found->name.text()) : std::string();
  }
  const Node& outer = *path[path.size() > 2 ? path.size() - 3 : 0];
  if (parent.kind == NodeKind::Tuple && outer.kind == NodeKind::Assign &&
      outer.children[0] == &parent && outer[1].kind == NodeKind::Tuple &&
      outer[1].children.size() == parent.children.size()) {
    return text_of(outer[1][std::ranges::find(parent.children, node) - parent.children.begin()]);
  }
  return {};
}

const Node* context_of(const NodePath& path) {
  for (std::size_t i = path.size() - 1; i-- > 0;) {
    if (path[i]->kind == NodeKind::Call) return path[i];
    if (is_statement(*path[i])) return path[i]->kind < NodeKind::If ? path[i] : path[i + 1];
  }
  return path.back();
}

Place last_assignment(Place variable) {
  Place found;
  const Node& name = *variable.node;
  if (name.kind != NodeKind::Variable) return found;
  const Code* function = function_of(variable);
  const bool is_global = name.binding.slot == Binding::kGlobal;
  const Code& scope = function != nullptr && !is_global ? *function : variable.file->top();
  const auto is_it = [&](const Node* node) {
    return node->kind == NodeKind::Variable && node->name == name.name &&
           node->binding.slot == name.binding.slot;
  };
  visit_statements(*scope.body, [&](const Node& statement) {
    const bool is_loop = statement.kind == NodeKind::For;
    if (!is_loop && statement.kind != NodeKind::Assign) return;
    // A function may well read a global that is set below it.
    const bool is_below = value_of_statement(statement)->span.end > name.span.begin;
    if (is_below && (!is_global || function == nullptr || found.node != nullptr)) return;
    const Node& target = statement[is_loop ? 0 : 1];
    if (is_it(&target) ||
        (target.kind == NodeKind::Tuple && std::ranges::any_of(target.children, is_it))) {
      found = {variable.file, &statement};
    }
  });
  return found;
}

const Node* loop_source(Place place) {
  const Node& statement = *statement_of(place).node;
  const bool is_target =
      statement.kind == NodeKind::For && contains(statement[0].span, place.node->span);
  return is_target ? &statement[1] : nullptr;
}

Place definition_of(Place place) {
  const Node* statement = last_assignment(place).node;
  const bool is_plain = statement != nullptr && statement->kind == NodeKind::Assign &&
                        (*statement)[1].kind == NodeKind::Variable;
  return is_plain ? Place{place.file, statement->children[0]} : place;
}

Place argument_for(Place parameter, Place call) {
  const Node& name = *parameter.node;
  const Code* function = function_of(parameter);
  if (function == nullptr || name.kind != NodeKind::Variable || call.node == nullptr ||
      call.node->kind != NodeKind::Call || name.binding.depth != 0 || name.binding.slot < 0 ||
      name.binding.slot >= std::ssize(function->parameters) ||
      function->parameters[name.binding.slot].name != name.name) {
    return {};
  }
  if (const Node* given = keyword_argument(*call.node, name.name.text())) return {call.file, given};
  const bool is_method = function->parameters.front().name == std::string_view("self");
  const std::size_t position = name.binding.slot + (is_method ? 0 : 1);
  const auto arguments = call.node->children;
  const auto is_plain = [](const Node* node) {
    return node->kind < NodeKind::Keyword || node->kind > NodeKind::DoubleStarred;
  };
  if (position == 0 || position >= arguments.size() ||
      !std::ranges::all_of(arguments.first(position + 1), is_plain))
    return {};
  return {call.file, arguments[position]};
}

Place only_call_of(Place place, const Provenance& provenance) {
  std::string_view name;
  for (const Node* outer : path_to(place)) {
    const bool is_definition =
        outer->kind == NodeKind::FunctionDef || outer->kind == NodeKind::ClassDef;
    if (is_definition && outer->code->name != std::string_view("__init__"))
      name = outer->code->name.text();
  }
  Place found;
  for (const Place& call : provenance.calls()) {
    if (name.empty() || called_name(*call.node) != name) continue;
    if (found.node != nullptr) return {};
    found = call;
  }
  return found;
}

const Node* refusing_test(const Failure& failure) {
  if (failure.is_operation) return nullptr;
  if (failure.code == "assertion-failed") return failure.place.node;
  const NodePath path = path_to(failure.place);
  const auto test = std::ranges::find(path.rbegin(), path.rend(), NodeKind::If, &Node::kind);
  return failure.place.node->kind == NodeKind::Raise && test != path.rend() ? (*test)->children[0]
                                                                            : nullptr;
}

std::vector<FunctionUse> functions_behind(const Failure& failure, const Provenance& provenance) {
  std::vector<FunctionUse> found;
  const Node& call = *failure.place.node;
  if (call.kind != NodeKind::Call) return found;
  const auto consider = [&](const Node& node) {
    const Code* function = provenance.function_at(&node);
    if (function == nullptr || function->body->children.empty()) return;
    const Node& last = *function->body->children.back();
    if (last.kind != NodeKind::Return || value_of_statement(last) == nullptr) return;
    found.push_back({{failure.place.file, &node}, {function->file, value_of_statement(last)}});
  };
  visit_nodes(*definition_of({failure.place.file, &call[0]}).node, [&](const Node& wrapper) {
    if (wrapper.kind == NodeKind::Call && wrapper.children.size() > 1) consider(wrapper[1]);
  });
  for (const Operand& operand : failure.operands) {
    if (operand.node != nullptr) consider(*operand.node);
  }
  return found;
}

}  // namespace tsensor
