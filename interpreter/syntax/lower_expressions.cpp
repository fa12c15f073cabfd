#include <algorithm>
#include <array>
#include <unordered_set>

#include "interpreter/syntax/lowering.hpp"

namespace tsensor::syntax {
namespace {

/// Makes `node` stand for `other`, keeping its place among its siblings.
void overwrite(Syntax& node, const Syntax& other) {
  node = {other.rule, other.span, other.first, node.next};
}

/// The grammar often ties a star to the first operand (`*a + b`, `*f(x)`) rather than to the whole.
void drop_leading_star(Syntax& syntax) {
  Syntax* star = &syntax;
  while (star->first->span.begin == syntax.span.begin) star = star->first;
  const Syntax operand = *star->first;
  for (Syntax* outer = &syntax; outer != star; outer = outer->first) {
    outer->span.begin = operand.span.begin;
  }
  overwrite(*star, operand);
}

}  // namespace

const Node* Lowering::expression(Syntax& syntax) {
  const Level level(*this, syntax.span);
  const Span span = syntax.span;
  switch (syntax.rule) {
    case Rule::Identifier: {
      const Name name = mangled_name(span);
      const auto types = std::span(type_parameters_).first(context_.type_parameter_count);
      const bool is_type = std::ranges::find(types, name) != types.end();
      return is_type ? make(NodeKind::Opaque, span) : variable(name, span);
    }
    case Rule::None:
      return make(NodeKind::None, span);
    case Rule::Ellipsis:
      return make(NodeKind::Ellipsis, span);
    case Rule::True:
    case Rule::False: {
      Node* node = make(NodeKind::Bool, span);
      node->integer = syntax.is(Rule::True) ? 1 : 0;
      return node;
    }
    case Rule::Integer:
    case Rule::Float: {
      Node* node = make(NodeKind::Int, span);
      if (!read_number(text_of(syntax), *node)) refuse(span, "invalid number");
      return node;
    }
    case Rule::String:
    case Rule::ConcatenatedString:
      return string(syntax);
    case Rule::ParenthesizedExpression:
    case Rule::Type:
      return expression(*syntax.first);
    case Rule::Attribute:
    case Rule::MemberType:
      return with_shell_effect(attribute(syntax));
    case Rule::Subscript:
      return subscript(syntax, syntax.second());
    case Rule::GenericType:
      return subscript(syntax, *syntax.second().first);
    case Rule::Slice:
    case Rule::ConstrainedType:
      return slice(syntax);
    case Rule::Call:
      return with_shell_effect(call(syntax));
    case Rule::Command:
      return command(syntax);
    case Rule::UnaryOperator:
    case Rule::NotOperator:
      return unary(syntax);
    case Rule::BinaryOperator:
    case Rule::UnionType:
      return operation(NodeKind::Binary, *syntax.first, expression(*syntax.first));
    case Rule::ComparisonOperator:
      return comparison(syntax);
    case Rule::BooleanOperator: {
      const bool is_or = tokens_between(syntax.first->span.end, syntax.second().span.begin) == "or";
      return make(is_or ? NodeKind::Or : NodeKind::And, span,
                  {expression(*syntax.first), expression(syntax.second())});
    }
    case Rule::ConditionalExpression:
      return conditional(syntax);
    case Rule::NamedExpression:
      return walrus(syntax);
    case Rule::Tuple:
    case Rule::TuplePattern:
    case Rule::ExpressionList:
    case Rule::PatternList:
      return elements(NodeKind::Tuple, syntax);
    case Rule::List:
    case Rule::ListPattern:
      return elements(NodeKind::List, syntax);
    case Rule::Set:
      return elements(NodeKind::Set, syntax);
    case Rule::Dictionary:
      return dictionary(syntax);
    case Rule::Lambda:
      return lambda(syntax);
    case Rule::ListComprehension:
      return comprehension(NodeKind::ListComprehension, syntax);
    case Rule::SetComprehension:
      return comprehension(NodeKind::SetComprehension, syntax);
    case Rule::DictionaryComprehension:
      return comprehension(NodeKind::DictComprehension, syntax);
    case Rule::GeneratorExpression:
      return comprehension(NodeKind::GeneratorExpression, syntax);
    case Rule::Await:
      return make(NodeKind::Opaque, span, {expression(*syntax.first)});
    case Rule::Yield:
      return opaque_yield(syntax);
    case Rule::ListSplat:
    case Rule::ListSplatPattern:
      refuse(span, "a starred expression cannot stand here");
    default:
      refuse(span, "invalid syntax");
  }
}

const Node* Lowering::optional_expression(Syntax* syntax) {
  return syntax != nullptr ? expression(*syntax) : nullptr;
}

const Node* Lowering::element(Syntax& syntax) {
  const Span span = syntax.span;
  if (file_.text()[span.begin] != '*') return expression(syntax);
  drop_leading_star(syntax);
  return make(NodeKind::Starred, span, {expression(syntax)});
}

const Node* Lowering::elements(NodeKind kind, const Syntax& syntax) {
  Nodes nodes;
  for (Syntax& child : Siblings{syntax.first}) nodes.push_back(element(child));
  return make_from(kind, syntax.span, nodes);
}

const Node* Lowering::operation(NodeKind kind, const Syntax& left, const Node* lowered) {
  Syntax& right = *left.next;
  const Span mark = between(left.span.end, right.span.begin);
  Node* node = make(kind, {left.span.begin, right.span.end}, {lowered, expression(right)});
  node->mark = mark;
  node->op = binary_operator_spelled(file_.text_of(mark));
  if (node->op == Operator::None) refuse(mark, "there is no such operator");
  return node;
}

const Node* Lowering::unary(Syntax& syntax) {
  const Span mark = between(syntax.span.begin, syntax.first->span.begin);
  for (const Operator op : {Operator::Negate, Operator::Not, Operator::Invert, Operator::Plus}) {
    if (spelling_of(op) != file_.text_of(mark)) continue;
    Node* node = make(NodeKind::Unary, syntax.span, {expression(*syntax.first)});
    node->op = op;
    node->mark = mark;
    return node;
  }
  refuse(syntax.span, "a starred expression cannot stand here");
}

const Node* Lowering::comparison(const Syntax& syntax) {
  Nodes links;
  const Node* lowered = expression(*syntax.first);
  for (const Syntax* left = syntax.first; left->next != nullptr; left = left->next) {
    links.push_back(operation(NodeKind::Compare, *left, lowered));
    lowered = links.back()->children[1];
  }
  return links.size() == 1 ? links[0] : make_from(NodeKind::CompareChain, syntax.span, links);
}

const Node* Lowering::conditional(Syntax& syntax) {
  Syntax& then = *syntax.first;
  if (then.is(Rule::NamedExpression)) {
    // The grammar reads `x := a if c else b` as `(x := a) if c else b`.
    Syntax name = *then.first;
    overwrite(then, then.second());
    Syntax value{syntax.rule, {then.span.begin, syntax.span.end}, &then};
    name.next = &value;
    return walrus({Rule::NamedExpression, syntax.span, &name});
  }
  return make(NodeKind::Conditional, syntax.span,
              {expression(*then.next), expression(then), expression(*then.next->next)});
}

const Node* Lowering::walrus(const Syntax& syntax) {
  const Name name = mangled_name(syntax.first->span);
  Scope* owner = context_.scope;
  while (owner->code().kind == Code::Kind::Comprehension) owner = owner->parent();
  owner->bind(name);
  const Node* value = expression(syntax.second());
  if (has_shell_ && is_shell(*value)) shell_names_.push_back(name);
  return make(NodeKind::Walrus, syntax.span, {variable(name, syntax.first->span), value});
}

const Node* Lowering::attribute(const Syntax& syntax) {
  Node* node = make(NodeKind::Attribute, syntax.span, {expression(*syntax.first)});
  node->mark = syntax.second().span;
  node->name = mangled_name(node->mark);
  return node;
}

const Node* Lowering::subscript(const Syntax& syntax, Syntax& first_index) {
  const Node* object = expression(*syntax.first);
  const Span inside = between(first_index.span.begin, syntax.span.end - 1);
  const bool is_tuple = first_index.span.end != inside.end || file_.text()[inside.begin] == '*';
  const Node* index = is_tuple ? elements(NodeKind::Tuple, {Rule::Tuple, inside, &first_index})
                               : expression(first_index);
  return make(NodeKind::Subscript, syntax.span, {object, index});
}

const Node* Lowering::slice(const Syntax& syntax) {
  std::array<const Node*, 3> parts{};
  std::size_t position = 0;
  std::uint32_t from = syntax.span.begin;
  for (Syntax& part : Siblings{syntax.first}) {
    position += std::ranges::count(tokens_between(from, part.span.begin), ':');
    from = part.span.end;
    parts.at(position) = expression(part);
  }
  return make_from(NodeKind::Slice, syntax.span, parts);
}

const Node* Lowering::call(const Syntax& syntax) {
  Nodes nodes;
  nodes.reserve(4);
  nodes.push_back(expression(*syntax.first));
  if (syntax.second().is(Rule::GeneratorExpression)) {
    nodes.push_back(expression(syntax.second()));
  } else {
    add_arguments(syntax.second(), nodes);
  }
  return make_from(NodeKind::Call, syntax.span, nodes);
}

void Lowering::add_arguments(const Syntax& list, Nodes& nodes) {
  std::unordered_set<Name> keywords;
  bool after_keywords = false;
  for (Syntax& argument : Siblings{list.first}) {
    if (argument.is(Rule::KeywordArgument)) {
      Node* node = make(NodeKind::Keyword, argument.span, {expression(argument.second())});
      node->name = plain_name(argument.first->span);
      if (!keywords.insert(node->name).second) refuse(argument.span, "the keyword is repeated");
      nodes.push_back(node);
      after_keywords = true;
    } else if (argument.is(Rule::DictionarySplat)) {
      nodes.push_back(make(NodeKind::DoubleStarred, argument.span, {expression(*argument.first)}));
      after_keywords = true;
    } else {
      nodes.push_back(element(argument));
      if (after_keywords && nodes.back()->kind != NodeKind::Starred) {
        refuse(argument.span, "a positional argument follows a keyword argument");
      }
    }
  }
}

const Node* Lowering::dictionary(const Syntax& syntax) {
  Nodes entries;
  for (const Syntax& entry : Siblings{syntax.first}) {
    const Node* first = expression(*entry.first);
    entries.push_back(entry.is(Rule::Pair)
                          ? make(NodeKind::Pair, entry.span, {first, expression(entry.second())})
                          : make(NodeKind::DoubleStarred, entry.span, {first}));
  }
  return make_from(NodeKind::Dict, syntax.span, entries);
}

const Node* Lowering::target(Syntax& syntax) {
  const Level level(*this, syntax.span);
  switch (syntax.rule) {
    case Rule::Identifier:
      return bound_variable(syntax.span);
    case Rule::Attribute:
      return attribute(syntax);
    case Rule::Subscript:
      return expression(syntax);
    case Rule::ParenthesizedExpression:
    case Rule::AsPatternTarget:
      return target(*syntax.first);
    case Rule::TuplePattern:
      if (syntax.first != nullptr &&
          tokens_between(syntax.first->span.end, syntax.span.end) == ")") {
        return target(*syntax.first);
      }
      break;
    case Rule::Tuple:
    case Rule::ExpressionList:
    case Rule::PatternList:
    case Rule::List:
    case Rule::ListPattern:
      break;
    default:
      refuse(syntax.span, "this cannot be assigned to");
  }
  Nodes parts;
  bool has_star = false;
  for (Syntax& part : Siblings{syntax.first}) {
    const Span span = part.span;
    if (file_.text()[span.begin] != '*') {
      parts.push_back(target(part));
      continue;
    }
    if (has_star) refuse(span, "only one target can have a star");
    has_star = true;
    drop_leading_star(part);
    parts.push_back(make(NodeKind::Starred, span, {target(part)}));
  }
  const bool is_list = syntax.is(Rule::List) || syntax.is(Rule::ListPattern);
  return make_from(is_list ? NodeKind::List : NodeKind::Tuple, syntax.span, parts);
}

}  // namespace tsensor::syntax
