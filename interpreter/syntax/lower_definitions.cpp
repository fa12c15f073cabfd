#include <algorithm>
#include <utility>

#include "interpreter/syntax/lowering.hpp"

namespace tsensor::syntax {
namespace {

/// The identifier that a parameter or type parameter begins with, past any stars.
Syntax& leading_name(Syntax& syntax) {
  Syntax* name = &syntax;
  while (name->first != nullptr) name = name->first;
  return *name;
}

}  // namespace

const Node* Lowering::definition(Syntax& syntax) {
  const bool is_decorated = syntax.is(Rule::DecoratedDefinition);
  const Syntax& defined = is_decorated ? syntax.last() : syntax;
  const bool is_class = defined.is(Rule::ClassDefinition);
  Nodes children{bound_variable(defined.first->span)};
  if (is_class) children.push_back(nullptr);
  for (const Syntax* decorator = syntax.first; decorator->is(Rule::Decorator);
       decorator = decorator->next) {
    children.push_back(expression(*decorator->first));
  }

  const Level level(*this, syntax.span);
  if (const Syntax* generic = defined.find(Rule::TypeParameter)) {
    type_parameters_.resize(context_.type_parameter_count);
    for (Syntax& type : Siblings{generic->first}) {
      type_parameters_.push_back(mangled_name(leading_name(type).span));
    }
    context_.type_parameter_count = type_parameters_.size();
  }
  return is_class ? class_definition(defined, children) : function(defined, children);
}

const Node* Lowering::function(const Syntax& syntax, Nodes& children) {
  std::vector<Parameter> lowered = parameters(syntax.find(Rule::Parameters));
  const Node* result = optional_expression(syntax.find(Rule::Type));
  const Span name = syntax.first->span;
  Code& code = enter(Code::Kind::Function, plain_name(name), {syntax.span.begin, name.end});
  code.result_annotation = result;
  code.is_opaque = text_of(syntax).starts_with("async");
  bind_parameters(std::move(lowered));
  const auto deferred = std::ranges::lower_bound(parse_.deferred, syntax.span.end, {}, &Span::end);
  if (deferred != parse_.deferred.end() && deferred->end == syntax.span.end) {
    defer_body(syntax.last(), *deferred);
  } else {
    lower_body(syntax.last());
  }
  Node* node = make_from(NodeKind::FunctionDef, syntax.span, children);
  node->code = &code;
  return node;
}

const Node* Lowering::class_definition(const Syntax& syntax, Nodes& children) {
  const Span name = syntax.first->span;
  const Syntax* list = syntax.find(Rule::ArgumentList);
  Nodes bases;
  if (list != nullptr) add_arguments(*list, bases);
  children[1] = make_from(NodeKind::Tuple, list != nullptr ? list->span : name, bases);
  const Code& code = enter(Code::Kind::Class, plain_name(name), {syntax.span.begin, name.end});
  lower_body(syntax.last());
  Node* node = make_from(NodeKind::ClassDef, syntax.span, children);
  node->code = &code;
  return node;
}

const Node* Lowering::lambda(const Syntax& syntax) {
  static const Name kName("<lambda>");
  constexpr std::uint32_t kKeywordLength = 6;
  std::vector<Parameter> lowered = parameters(syntax.find(Rule::LambdaParameters));
  Code& code =
      enter(Code::Kind::Function, kName, {syntax.span.begin, syntax.span.begin + kKeywordLength});
  bind_parameters(std::move(lowered));
  const Node* result = expression(syntax.last());
  code.body = make(NodeKind::Block, result->span, {make(NodeKind::Return, result->span, {result})});
  Node* node = make(NodeKind::Lambda, syntax.span);
  node->code = &code;
  return node;
}

std::vector<Parameter> Lowering::parameters(const Syntax* list) {
  using Kind = Parameter::Kind;
  std::vector<Parameter> lowered;
  bool after_star = false;
  for (Syntax& syntax : Siblings{list != nullptr ? list->first : nullptr}) {
    const Parameter* last = lowered.empty() ? nullptr : &lowered.back();
    if (last != nullptr && last->kind == Kind::RestKeywords) {
      refuse(syntax.span, "no parameter can follow the one with **");
    }
    if (syntax.is(Rule::PositionalSeparator)) {
      if (after_star || last == nullptr || lowered[0].kind == Kind::PositionalOnly) {
        refuse(syntax.span, "/ cannot stand here");
      }
      for (Parameter& earlier : lowered) earlier.kind = Kind::PositionalOnly;
      continue;
    }
    if (syntax.is(Rule::KeywordSeparator)) {
      if (after_star || syntax.next == nullptr) refuse(syntax.span, "* cannot stand here");
      after_star = true;
      continue;
    }
    Parameter next = parameter(syntax);
    if (next.kind == Kind::Rest) {
      if (after_star) refuse(syntax.span, "* cannot stand here");
      after_star = true;
    } else if (next.kind == Kind::Either && after_star) {
      next.kind = Kind::KeywordOnly;
    } else if (next.kind == Kind::Either && next.default_value == nullptr && last != nullptr &&
               last->default_value != nullptr) {
      refuse(syntax.span, "a parameter without a default follows one with a default");
    }
    lowered.push_back(next);
  }
  return lowered;
}

Parameter Lowering::parameter(Syntax& syntax) {
  const Syntax& name = leading_name(syntax);
  const std::string_view stars = tokens_between(syntax.span.begin, name.span.begin);
  if (!name.is(Rule::Identifier) || stars.find('(') != std::string_view::npos) {
    refuse(syntax.span, "a parameter must be a name");
  }
  Parameter lowered{.name = mangled_name(name.span), .span = name.span};
  if (stars == "*") lowered.kind = Parameter::Kind::Rest;
  if (stars == "**") lowered.kind = Parameter::Kind::RestKeywords;
  if (Syntax* type = syntax.find(Rule::Type)) {
    const Node* annotation = element(*type);
    lowered.annotation = annotation->kind == NodeKind::Starred
                             ? make(NodeKind::Opaque, annotation->span)
                             : annotation;
  }
  if (syntax.is(Rule::DefaultParameter) || syntax.is(Rule::TypedDefaultParameter)) {
    lowered.default_value = expression(syntax.last());
  }
  return lowered;
}

void Lowering::bind_parameters(std::vector<Parameter> parameters) {
  Code& code = context_.scope->code();
  for (const Parameter& each : parameters) {
    const std::size_t slot = code.slots.size();
    context_.scope->bind(each.name);
    if (code.slots.size() == slot) refuse(each.span, "the parameter is repeated");
  }
  code.parameters = std::move(parameters);
}

void Lowering::lower_body(const Syntax& syntax) {
  Code& code = context_.scope->code();
  Node* body = block(syntax);
  code.body = body;
  if (body->children.empty()) return;
  const Node& first = (*body)[0];
  if (first.kind == NodeKind::Expression && first[0].kind == NodeKind::Text &&
      first.span.begin == syntax.first->span.begin) {
    code.docstring = first[0].text;
    // A lone string may be an entry at the prompt, which shows its value.
    if (code.kind == Code::Kind::Module && body->children.size() == 1) return;
    body->children = body->children.subspan(1);
  }
}

void Lowering::defer_body(const Syntax& stub, Span span) {
  if (stub.first->next != nullptr) {
    // This is only for the docstring.
    const std::size_t problem_count = problems_.size();
    stub.first->next = nullptr;
    lower_body(stub);
    problems_.resize(problem_count);
  }
  Scope& scope = *context_.scope;
  scope.code().body.defer(arena_.deferred.emplace_back(
      DeferredBody{&arena_, &scope.code(), span, scope.class_name(), context_.depth}));
}

const Node* Lowering::comprehension(NodeKind kind, const Syntax& syntax) {
  static const Name kName("<comprehension>");
  static const Name kIterable(".0");
  const Node* iterable = expression(syntax.second().second());
  Code& code = enter(Code::Kind::Comprehension, kName, syntax.span);
  code.is_generator = true;
  bind_parameters({{kIterable, Parameter::Kind::PositionalOnly, iterable->span}});
  code.body =
      comprehension_clause(&syntax.second(), *syntax.first, variable(kIterable, iterable->span));
  Node* node = make(kind, syntax.span, {iterable});
  node->code = &code;
  return node;
}

/// A Block of this clause and those after it. The first clause is given its `iterable`.
const Node* Lowering::comprehension_clause(Syntax* clause, Syntax& result, const Node* iterable) {
  const Level level(*this, result.span);
  const Node* node = nullptr;
  if (clause == nullptr) {
    const Node* value =
        result.is(Rule::Pair) ? elements(NodeKind::Tuple, result) : expression(result);
    node = make(NodeKind::Yield, result.span, {value, nullptr});
  } else if (clause->is(Rule::IfClause)) {
    node = make(
        NodeKind::If, clause->span,
        {expression(*clause->first), comprehension_clause(clause->next, result, nullptr), nullptr});
  } else {
    if (clause->second().span.end != clause->span.end) {
      refuse(clause->span, "a comprehension or its iterable needs parentheses here");
    }
    node =
        make(NodeKind::For, clause->span,
             {target(*clause->first), iterable != nullptr ? iterable : expression(clause->second()),
              comprehension_clause(clause->next, result, nullptr), nullptr});
  }
  return make(NodeKind::Block, node->span, {node});
}

const Node* Lowering::yield(const Syntax& syntax, Span statement, const Node* target) {
  constexpr std::uint32_t kKeywordLength = 5;
  Code& code = context_.scope->code();
  if (code.kind != Code::Kind::Function) refuse(syntax.span, "'yield' is outside a function");
  code.is_generator = true;
  const bool is_from =
      syntax.first != nullptr &&
      !tokens_between(syntax.span.begin + kKeywordLength, syntax.first->span.begin).empty();
  return make(is_from ? NodeKind::YieldFrom : NodeKind::Yield, statement,
              {optional_expression(syntax.first), target});
}

const Node* Lowering::opaque_yield(const Syntax& syntax) {
  const Node* value = yield(syntax, syntax.span, nullptr)->children[0];
  context_.scope->code().is_opaque = true;
  return make_from(NodeKind::Opaque, syntax.span, {&value, value != nullptr ? 1U : 0U});
}

}  // namespace tsensor::syntax
