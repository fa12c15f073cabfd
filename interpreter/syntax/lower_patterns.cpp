#include <algorithm>

#include "interpreter/syntax/lowering.hpp"

namespace tsensor::syntax {
namespace {

/// The keyword pattern inside an argument of a class pattern. The grammar reads `k=p as x` as
/// `(k=p) as x`.
Syntax* keyword_in(Syntax& argument) {
  Syntax* inner = &argument;
  while (inner->is(Rule::CasePattern) || inner->is(Rule::AsPattern)) inner = inner->first;
  return inner->is(Rule::KeywordPattern) ? inner : nullptr;
}

}  // namespace

const Node* Lowering::match_statement(const Syntax& syntax) {
  const Syntax& cases = syntax.last();
  Nodes subjects;
  for (Syntax* subject = syntax.first; subject != &cases; subject = subject->next) {
    subjects.push_back(element(*subject));
  }
  const bool is_tuple = file_.text()[between(syntax.first->span.end, cases.span.end).begin] == ',';
  const Span span{subjects.front()->span.begin, subjects.back()->span.end};
  if (!is_tuple && subjects[0]->kind == NodeKind::Starred) refuse(span, "invalid syntax");
  Nodes nodes{is_tuple ? make_from(NodeKind::Tuple, span, subjects) : subjects[0]};
  for (const Syntax& clause : Siblings{cases.first}) nodes.push_back(case_clause(clause));
  // Each case nests within the one before it, as `elif` does.
  constexpr std::size_t kMaxCases = 1000;
  if (nodes.size() > kMaxCases + 1) refuse(span, "the match has too many cases");
  return make_from(NodeKind::Match, syntax.span, nodes);
}

const Node* Lowering::case_clause(const Syntax& clause) {
  const Syntax* guard = clause.find(Rule::IfClause);
  const bool is_sequence =
      file_.text()[between(clause.first->span.end, clause.span.end).begin] == ',';
  return make(
      NodeKind::Case, clause.span,
      {is_sequence ? sequence_pattern(clause.first->span, clause.first) : pattern(*clause.first),
       guard != nullptr ? expression(*guard->first) : nullptr, block(clause.last())});
}

const Node* Lowering::pattern(Syntax& syntax) {
  const Level level(*this, syntax.span);
  const Span span = syntax.span;
  switch (syntax.rule) {
    case Rule::CasePattern:
      return pattern(*syntax.first);
    case Rule::Wildcard:
      return make(NodeKind::CapturePattern, span, {nullptr, nullptr});
    case Rule::AsPattern:
      return make(NodeKind::CapturePattern, span,
                  {pattern(*syntax.first), bound_variable(syntax.second().span)});
    case Rule::DottedName:
      if (syntax.first->next != nullptr) break;
      return make(NodeKind::CapturePattern, span, {nullptr, bound_variable(span)});
    case Rule::UnionPattern: {
      Nodes choices;
      for (Syntax& choice : Siblings{syntax.first}) choices.push_back(pattern(choice));
      return make_from(NodeKind::OrPattern, span, choices);
    }
    case Rule::TuplePattern:
      if (syntax.first != nullptr && tokens_between(syntax.first->span.end, span.end) == ")") {
        return pattern(*syntax.first);
      }
      [[fallthrough]];
    case Rule::ListPattern:
      return sequence_pattern(span, syntax.first);
    case Rule::DictPattern:
      return mapping_pattern(syntax);
    case Rule::ClassPattern:
      return class_pattern(syntax);
    default:
      break;
  }
  const Node* value = pattern_value(syntax);
  return make(NodeKind::ValuePattern, value->span, {value});
}

const Node* Lowering::sequence_pattern(Span span, Syntax* first) {
  Nodes parts;
  bool has_star = false;
  for (Syntax* part = first; part != nullptr && part->is(Rule::CasePattern); part = part->next) {
    span.end = std::max(span.end, part->span.end);
    if (!part->first->is(Rule::SplatPattern)) {
      parts.push_back(pattern(*part));
      continue;
    }
    if (has_star) refuse(part->span, "only one pattern can have a star");
    has_star = true;
    const Syntax& name = *part->first->first;
    parts.push_back(make(NodeKind::StarPattern, part->span,
                         {name.is(Rule::Wildcard) ? nullptr : bound_variable(name.span)}));
  }
  return make_from(NodeKind::SequencePattern, span, parts);
}

const Node* Lowering::mapping_pattern(const Syntax& syntax) {
  Nodes nodes{nullptr};
  for (Syntax* key = syntax.first; key != nullptr; key = key->next) {
    if (key->is(Rule::SplatPattern)) {
      nodes[0] = bound_variable(key->first->span);
      continue;
    }
    Syntax& value = *key->next;
    nodes.push_back(make(NodeKind::Pair, {key->span.begin, value.span.end},
                         {pattern_value(*key), pattern(value)}));
    key = &value;
  }
  return make_from(NodeKind::MappingPattern, syntax.span, nodes);
}

const Node* Lowering::class_pattern(const Syntax& syntax) {
  Nodes nodes{pattern_value(*syntax.first)};
  for (Syntax& argument : Siblings{syntax.first->next}) {
    Syntax* keyword = keyword_in(argument);
    if (keyword == nullptr) {
      nodes.push_back(pattern(argument));
      continue;
    }
    const Name name = plain_name(keyword->first->span);
    *keyword = {Rule::CasePattern, keyword->span, &keyword->second(), keyword->next};
    Node* node = make(NodeKind::Keyword, argument.span, {pattern(argument)});
    node->name = name;
    nodes.push_back(node);
  }
  return make_from(NodeKind::ClassPattern, syntax.span, nodes);
}

const Node* Lowering::pattern_value(Syntax& syntax) {
  if (syntax.is(Rule::DottedName)) {
    const Level level(*this, syntax.span);
    const Node* value = expression(*syntax.first);
    for (const Syntax& part : Siblings{syntax.first->next}) {
      descend(syntax.span);
      Node* member = make(NodeKind::Attribute, {syntax.span.begin, part.span.end}, {value});
      member->name = mangled_name(part.span);
      member->mark = part.span;
      value = member;
    }
    return value;
  }
  if (syntax.is(Rule::ComplexPattern)) {
    return operation(NodeKind::Binary, *syntax.first, pattern_value(*syntax.first));
  }
  // A number's sign is not part of its node.
  Span signed_span{syntax.span.begin - 1, syntax.span.end};
  while (stand_in_at(signed_span.begin) == ' ') --signed_span.begin;
  if (file_.text()[signed_span.begin] != '-') return expression(syntax);
  Syntax negated{Rule::UnaryOperator, signed_span, &syntax};
  return unary(negated);
}

}  // namespace tsensor::syntax
