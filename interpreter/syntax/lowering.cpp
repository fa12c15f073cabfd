#include "interpreter/syntax/lowering.hpp"

#include <algorithm>
#include <utility>

namespace tsensor::syntax {
namespace {

/// Bounds the recursion of lowering, and of whatever walks its result.
constexpr int kMaxTreeDepth = 1000;

}  // namespace

Lowering::Level::Level(Lowering& lowering, Span span)
    : context_(lowering.context_), saved_(lowering.context_) {
  lowering.descend(span);
}

void Lowering::descend(Span span) {
  if (context_.depth >= kMaxTreeDepth) refuse(span, "the code is nested too deeply");
  ++context_.depth;
}

const Code& Lowering::lower_module() {
  has_shell_ = uses_shell(file_.text());
  const Code& code = enter(Code::Kind::Module, Name(), {});
  lower_body(*parse_.module);
  for (Scope& scope : scopes_) scope.resolve();
  return code;
}

const Node* Lowering::lower_deferred(const DeferredBody& body) {
  // Other threads may be reading the real Code. Of the scopes around it, only a class's name
  // counts.
  Code module, owner{.kind = Code::Kind::Class, .name = body.class_name};
  Code function{.kind = Code::Kind::Function};
  for (Code* code : {&module, &owner, &function})
    context_.scope = &scopes_.emplace_front(*code, context_.scope);
  context_.depth = body.depth;
  for (const Parameter& parameter : body.code->parameters) context_.scope->bind(parameter.name);
  lower_body(*parse_.module);
  for (Scope& scope : scopes_) scope.resolve();
  body.code->slots = std::move(function.slots);
  return function.body;
}

void Lowering::refuse(Span span, std::string message) {
  throw SyntaxProblem{span, std::move(message)};
}

Span Lowering::between(std::uint32_t begin, std::uint32_t end) const {
  while (begin < end && stand_in_at(begin) == ' ') ++begin;
  while (begin < end && stand_in_at(end - 1) == ' ') --end;
  return {begin, end};
}

std::string_view Lowering::tokens_between(std::uint32_t begin, std::uint32_t end) const {
  const Span span = between(begin, end);
  return std::string_view(parse_.stand_in).substr(span.begin - parse_.start, span.end - span.begin);
}

Node* Lowering::make(NodeKind kind, Span span, std::initializer_list<const Node*> children) {
  return make_from(kind, span, children);
}

Node* Lowering::make_from(NodeKind kind, Span span, std::span<const Node* const> children) {
  Node* node = arena_.make_node();
  node->kind = kind;
  node->span = span;
  const std::span<const Node*> copy = arena_.make_children(children.size());
  std::ranges::copy(children, copy.begin());
  node->children = copy;
  return node;
}

Name Lowering::plain_name(Span identifier) const {
  const std::string_view text = file_.text_of(identifier);
  if (is_reserved_word(text)) refuse(identifier, "'" + std::string(text) + "' cannot stand here");
  return name_spelled(text);
}

Name Lowering::mangled_name(Span identifier) const {
  const Name name = plain_name(identifier);
  const std::string_view text = name.text();
  if (!text.starts_with("__") || text.ends_with("__")) return name;
  const std::string_view owner = context_.scope->class_name().text();
  const std::size_t first_letter = owner.find_first_not_of('_');
  if (first_letter == std::string_view::npos) return name;
  return Name(std::string("_").append(owner.substr(first_letter)).append(text));
}

Node* Lowering::variable(Name name, Span span) {
  Node* node = make(NodeKind::Variable, span);
  node->name = name;
  context_.scope->use(*node);
  return node;
}

Node* Lowering::bound_variable(Span identifier) {
  const Name name = mangled_name(identifier);
  context_.scope->bind(name);
  return variable(name, identifier);
}

Code& Lowering::enter(Code::Kind kind, Name name, Span header) {
  Code& code = arena_.codes.emplace_front();
  code.kind = kind;
  code.name = name;
  code.file = &file_;
  code.header = header;
  context_.scope = &scopes_.emplace_front(code, context_.scope);
  context_.in_loop = false;
  return code;
}

}  // namespace tsensor::syntax
