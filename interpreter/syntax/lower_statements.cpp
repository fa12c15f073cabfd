#include <algorithm>
#include <utility>

#include "interpreter/syntax/lowering.hpp"

namespace tsensor::syntax {
namespace {

Syntax& without_parentheses(Syntax& syntax) {
  Syntax* inner = &syntax;
  while (inner->is(Rule::ParenthesizedExpression)) inner = inner->first;
  return *inner;
}

/// Cuts `as name` off an expression and returns the name, if there is one. The grammar ties it to
/// the last operand of a conditional or a lambda.
Syntax* take_alias(Syntax& syntax) {
  Syntax* tail = &syntax;
  while (tail->is(Rule::ConditionalExpression) || tail->is(Rule::Lambda)) tail = &tail->last();
  if (!tail->is(Rule::AsPattern)) return nullptr;
  const Syntax value = *tail->first;
  for (Syntax* outer = &syntax; outer != tail; outer = &outer->last()) {
    outer->span.end = value.span.end;
  }
  *tail = {value.rule, value.span, value.first, tail->next};
  return value.next;
}

bool is_assignment(const Syntax& syntax) {
  return syntax.is(Rule::Assignment) && !syntax.second().is(Rule::Type);
}

}  // namespace

Node* Lowering::block(const Syntax& body) {
  Nodes nodes;
  for (Syntax& syntax : Siblings{body.first}) {
    const std::size_t count = nodes.size();
    const std::size_t problem_count = problems_.size();
    const std::size_t deferred_count = arena_.deferred.size();
    const Span whole = syntax.span;
    try {
      add_statement(syntax, nodes);
    } catch (SyntaxProblem& problem) {
      nodes.resize(count);
      problems_.resize(problem_count);
      while (arena_.deferred.size() > deferred_count) arena_.deferred.pop_back();
      nodes.push_back(skipped(whole, std::move(problem)));
    }
  }
  return make_from(NodeKind::Block, body.span, nodes);
}

const Node* Lowering::clause_block(const Syntax* clause) {
  return clause != nullptr ? block(clause->last()) : nullptr;
}

const Node* Lowering::loop_body(const Syntax& syntax) {
  const Level level(*this, syntax.span);
  context_.in_loop = true;
  return block(*syntax.find(Rule::Block));
}

const Node* Lowering::skipped(Span span, SyntaxProblem problem) {
  problems_.push_back(std::move(problem));
  Nodes names;
  for (const Span name : names_maybe_bound(file_.text(), span))
    names.push_back(bound_variable(name));
  return make_from(NodeKind::Skipped, span, names);
}

void Lowering::add_statement(Syntax& syntax, Nodes& nodes) {
  const Level level(*this, syntax.span);
  const auto after = std::ranges::upper_bound(parse_.omissions, syntax.span.begin, {},
                                              [](const Omission& o) { return o.span.begin; });
  if (after != parse_.omissions.begin() && after[-1].span.begin == syntax.span.begin) {
    return nodes.push_back(skipped(after[-1].span, after[-1].problem));
  }
  switch (syntax.rule) {
    case Rule::PassStatement:
      return;
    case Rule::GlobalStatement:
      for (const Syntax& name : Siblings{syntax.first}) {
        context_.scope->declare_global(mangled_name(name.span));
      }
      return;
    case Rule::NonlocalStatement:
      if (context_.scope->parent() == nullptr)
        refuse(syntax.span, "'nonlocal' is outside a function");
      for (const Syntax& name : Siblings{syntax.first}) {
        context_.scope->declare_nonlocal(mangled_name(name.span));
      }
      return;
    case Rule::ImportStatement:
    case Rule::ImportFromStatement:
    case Rule::FutureImportStatement:
      return add_imports(syntax, nodes);
    default:
      nodes.push_back(statement(syntax));
  }
}

const Node* Lowering::statement(Syntax& syntax) {
  const Span span = syntax.span;
  switch (syntax.rule) {
    case Rule::ExpressionStatement:
      return expression_statement(syntax);
    case Rule::ReturnStatement:
      if (context_.scope->code().kind != Code::Kind::Function) {
        refuse(span, "'return' is outside a function");
      }
      return make(NodeKind::Return, span, {optional_expression(syntax.first)});
    case Rule::DeleteStatement: {
      const Node* targets = target(*syntax.first);
      if (!syntax.first->is(Rule::ExpressionList)) return make(NodeKind::Delete, span, {targets});
      return make_from(NodeKind::Delete, span, targets->children);
    }
    case Rule::RaiseStatement:
      return make(NodeKind::Raise, span, {optional_expression(syntax.first)});
    case Rule::AssertStatement:
      return make(NodeKind::Assert, span,
                  {expression(*syntax.first), optional_expression(syntax.first->next)});
    case Rule::BreakStatement:
    case Rule::ContinueStatement:
      if (!context_.in_loop)
        refuse(span, "'" + std::string(text_of(syntax)) + "' is outside a loop");
      return make(syntax.is(Rule::BreakStatement) ? NodeKind::Break : NodeKind::Continue, span);
    case Rule::IfStatement:
      return conditional_clause(syntax, syntax.second().next, span.end);
    case Rule::WhileStatement:
      return make(NodeKind::While, span,
                  {expression(*syntax.first), loop_body(syntax),
                   clause_block(syntax.find(Rule::ElseClause))});
    case Rule::ForStatement:
      return make(NodeKind::For, span,
                  {target(*syntax.first), expression(syntax.second()), loop_body(syntax),
                   clause_block(syntax.find(Rule::ElseClause))});
    case Rule::WithStatement:
      return with_items(*syntax.first->first, syntax);
    case Rule::TryStatement:
      return try_statement(syntax);
    case Rule::MatchStatement:
      return match_statement(syntax);
    case Rule::FunctionDefinition:
    case Rule::ClassDefinition:
    case Rule::DecoratedDefinition:
      return definition(syntax);
    case Rule::Timed:
      return timed_statements(syntax);
    case Rule::MayRaise:
      return raising_cell(syntax);
    case Rule::TypeAliasStatement: {
      Syntax& alias = *syntax.first->first;
      return make(NodeKind::Assign, span,
                  {make(NodeKind::Opaque, syntax.second().span),
                   target(alias.is(Rule::GenericType) ? *alias.first : alias)});
    }
    default:
      refuse(span, "invalid syntax");
  }
}

const Node* Lowering::expression_statement(Syntax& syntax) {
  Syntax& first = *syntax.first;
  if (first.is(Rule::Assignment)) return assignment(first);
  if (first.is(Rule::AugmentedAssignment)) {
    const Span mark = between(first.first->span.end, first.second().span.begin);
    Node* node = make(NodeKind::AugAssign, first.span,
                      {single_target(*first.first), expression(first.second())});
    node->mark = mark;
    node->op = binary_operator_spelled(file_.text_of({mark.begin, mark.end - 1}));
    return node;
  }
  if (first.span.end != syntax.span.end) {
    return make(NodeKind::Expression, syntax.span, {elements(NodeKind::Tuple, syntax)});
  }
  if (first.is(Rule::NamedExpression)) refuse(first.span, "':=' needs parentheses here");
  if (const Syntax& inner = without_parentheses(first); inner.is(Rule::Yield)) {
    return yield(inner, syntax.span, nullptr);
  }
  return make(NodeKind::Expression, syntax.span, {expression(first)});
}

const Node* Lowering::assignment(Syntax& syntax) {
  if (!is_assignment(syntax)) {
    return make(NodeKind::AnnAssign, syntax.span,
                {single_target(*syntax.first), expression(syntax.second()),
                 optional_expression(syntax.second().next)});
  }
  Nodes nodes{nullptr};
  Syntax* value = &syntax;
  for (; is_assignment(*value); value = &value->second()) nodes.push_back(target(*value->first));
  if (const Syntax& inner = without_parentheses(*value);
      inner.is(Rule::Yield) && nodes.size() == 2) {
    return yield(inner, syntax.span, nodes[1]);
  }
  nodes[0] = expression(*value);
  if (has_shell_ && is_shell(*nodes[0])) shell_names_.push_back(nodes[1]->name);
  return make_from(NodeKind::Assign, syntax.span, nodes);
}

const Node* Lowering::single_target(Syntax& syntax) {
  const Node* node = target(syntax);
  if (node->kind == NodeKind::Tuple || node->kind == NodeKind::List) {
    refuse(syntax.span, "only a single target can stand here");
  }
  return node;
}

/// An `if` or `elif`, and the clauses after it.
const Node* Lowering::conditional_clause(const Syntax& clause, Syntax* rest, std::uint32_t end) {
  const Level level(*this, clause.span);
  const Node* condition = expression(*clause.first);
  const Node* then = block(clause.second());
  const Node* otherwise = nullptr;
  if (rest != nullptr && rest->is(Rule::ElifClause)) {
    const Node* next = conditional_clause(*rest, rest->next, end);
    otherwise = make(NodeKind::Block, next->span, {next});
  } else {
    otherwise = clause_block(rest);
  }
  return make(NodeKind::If, {clause.span.begin, end}, {condition, then, otherwise});
}

/// A manager and those after it.
const Node* Lowering::with_items(Syntax& item, const Syntax& statement) {
  const Level level(*this, item.span);
  Syntax& value = without_parentheses(item.is(Rule::WithItem) ? *item.first : item);
  // The grammar may take `with (a, b):` for one manager that is a tuple.
  if (value.is(Rule::Tuple) && value.first != nullptr && item.next == nullptr) {
    return with_items(*value.first, statement);
  }
  Syntax* alias = take_alias(value);
  const Node* manager = expression(value);
  const Node* name = alias != nullptr ? target(*alias) : nullptr;
  const Node* body = item.next == nullptr ? block(statement.last())
                                          : make(NodeKind::Block, statement.span,
                                                 {with_items(*item.next, statement)});
  return make(NodeKind::With, statement.span, {manager, name, body});
}

const Node* Lowering::try_statement(const Syntax& syntax) {
  Nodes nodes{block(*syntax.first), nullptr, nullptr};
  for (const Syntax& clause : Siblings{syntax.first->next}) {
    if (clause.is(Rule::ElseClause)) {
      nodes[1] = clause_block(&clause);
    } else if (clause.is(Rule::FinallyClause)) {
      nodes[2] = clause_block(&clause);
    } else {
      nodes.push_back(handler(clause));
    }
  }
  return make_from(NodeKind::Try, syntax.span, nodes);
}

const Node* Lowering::handler(const Syntax& clause) {
  Syntax* type = clause.first->is(Rule::Block) ? nullptr : clause.first;
  Syntax* alias = type != nullptr ? take_alias(*type) : nullptr;
  if (type != nullptr && !type->next->is(Rule::Block)) alias = type->next;
  const Node* classes = type != nullptr ? caught_classes(*type, alias != nullptr) : nullptr;
  const Node* name = alias != nullptr ? target(*alias) : nullptr;
  if (name != nullptr && name->kind != NodeKind::Variable) refuse(name->span, "expected a name");
  return make(NodeKind::Handler, clause.span, {classes, name, block(clause.last())});
}

const Node* Lowering::caught_classes(Syntax& syntax, bool has_alias) {
  const auto is_comma = [&](const Syntax& node) {
    return node.is(Rule::BinaryOperator) &&
           file_.text_of(between(node.first->span.end, node.second().span.begin)) == ",";
  };
  if (!is_comma(syntax)) return expression(syntax);
  if (has_alias) refuse(syntax.span, "several exception classes need parentheses before 'as'");
  Nodes classes;
  Syntax* rest = &syntax;
  for (; is_comma(*rest); rest = rest->first) classes.push_back(expression(rest->second()));
  classes.push_back(expression(*rest));
  std::ranges::reverse(classes);
  return make_from(NodeKind::Tuple, syntax.span, classes);
}

std::string_view Lowering::dotted_text(const Syntax& syntax) {
  std::string text(text_of(*syntax.first));
  for (const Syntax& part : Siblings{syntax.first->next}) text.append(".").append(text_of(part));
  return name_spelled(text).text();
}

void Lowering::add_imports(const Syntax& syntax, Nodes& nodes) {
  Syntax* first = syntax.first;
  std::string_view module = "__future__";
  std::int64_t dots = 0;
  if (syntax.is(Rule::ImportFromStatement)) {
    const Syntax* name = first;
    if (first->is(Rule::RelativeImport)) {
      dots = std::ranges::count(text_of(*first->first), '.');
      name = first->find(Rule::DottedName);
    }
    module = name != nullptr ? dotted_text(*name) : "";
    first = first->next;
  }
  for (const Syntax& item : Siblings{first}) {
    const bool has_alias = item.is(Rule::AliasedImport);
    const Syntax& name = has_alias ? *item.first : item;
    Node* node = item.is(Rule::WildcardImport)
                     ? make(NodeKind::ImportAll, syntax.span)
                     : make(NodeKind::ImportFrom, syntax.span,
                            {bound_variable(has_alias ? item.second().span : name.first->span)});
    node->text = module;
    node->integer = dots;
    if (syntax.is(Rule::ImportStatement)) {
      node->kind = NodeKind::Import;
      node->text = dotted_text(name);
      node->integer = has_alias ? 1 : 0;
    } else if (node->kind == NodeKind::ImportFrom) {
      if (name.first->next != nullptr) refuse(name.span, "expected a name without dots");
      node->name = mangled_name(name.span);
    }
    nodes.push_back(node);
  }
}

}  // namespace tsensor::syntax
