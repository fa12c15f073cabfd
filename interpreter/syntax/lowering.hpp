#pragma once

#include <forward_list>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "interpreter/syntax/arena.hpp"
#include "interpreter/syntax/literals.hpp"
#include "interpreter/syntax/parser.hpp"
#include "interpreter/syntax/scope.hpp"
#include "interpreter/syntax/source_file.hpp"

namespace tsensor::syntax {

/// Turns tree-sitter's tree into Nodes. What the grammar accepts and Python does not is thrown as a
/// SyntaxProblem, which the enclosing statement catches.
class Lowering {
 public:
  Lowering(const SourceFile& file, const Parse& parse, SourceFile::Arena& arena,
           std::vector<SyntaxProblem>& problems)
      : file_(file), parse_(parse), arena_(arena), problems_(problems) {}

  const Code& lower_module();
  /// For the parse of that body alone. Gives the Block, and sets the slots of its Code.
  const Node* lower_deferred(const DeferredBody& body);

 private:
  using Nodes = std::vector<const Node*>;

  /// What nested code changes for a while.
  struct Context {
    Scope* scope = nullptr;
    int depth = 0;
    bool in_loop = false;
    /// How many of `type_parameters_` are in scope.
    std::size_t type_parameter_count = 0;
  };

  /// Counts one level of nesting, and puts the context back at its end.
  class Level {
   public:
    Level(Lowering& lowering, Span span);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { context_ = saved_; }

   private:
    Context& context_;
    Context saved_;
  };

  // lowering.cpp
  [[noreturn]] static void refuse(Span span, std::string message);
  /// Counts one more level of nesting until the end of the Level.
  void descend(Span span);
  std::string_view text_of(const Syntax& syntax) const { return file_.text_of(syntax.span); }
  char stand_in_at(std::uint32_t offset) const { return parse_.stand_in[offset - parse_.start]; }
  /// The tokens between two offsets, without the blanks and comments around them.
  Span between(std::uint32_t begin, std::uint32_t end) const;
  std::string_view tokens_between(std::uint32_t begin, std::uint32_t end) const;
  Node* make(NodeKind kind, Span span, std::initializer_list<const Node*> children = {});
  Node* make_from(NodeKind kind, Span span, std::span<const Node* const> children);
  Name plain_name(Span identifier) const;
  Name mangled_name(Span identifier) const;
  Node* variable(Name name, Span span);
  Node* bound_variable(Span identifier);
  /// Makes a new Code the current one until the end of the Level.
  Code& enter(Code::Kind kind, Name name, Span header);

  // lower_expressions.cpp
  const Node* expression(Syntax& syntax);
  const Node* optional_expression(Syntax* syntax);
  /// An expression, or one with a star.
  const Node* element(Syntax& syntax);
  const Node* elements(NodeKind kind, const Syntax& syntax);
  /// `left`, which is `lowered` already, with the operator and operand that follow it.
  const Node* operation(NodeKind kind, const Syntax& left, const Node* lowered);
  const Node* unary(Syntax& syntax);
  const Node* comparison(const Syntax& syntax);
  const Node* conditional(Syntax& syntax);
  const Node* walrus(const Syntax& syntax);
  const Node* attribute(const Syntax& syntax);
  const Node* subscript(const Syntax& syntax, Syntax& first_index);
  const Node* slice(const Syntax& syntax);
  const Node* call(const Syntax& syntax);
  void add_arguments(const Syntax& list, Nodes& nodes);
  const Node* dictionary(const Syntax& syntax);
  const Node* target(Syntax& syntax);

  // lower_strings.cpp
  struct Pieces;
  const Node* string(Syntax& syntax);
  void add_pieces(Span inside, Syntax* fields, const StringOpening& opening, Pieces& pieces);
  void add_field(const Syntax& field, const StringOpening& opening, Pieces& pieces);
  void end_text(Pieces& pieces);

  // lower_definitions.cpp
  const Node* definition(Syntax& syntax);
  const Node* function(const Syntax& syntax, Nodes& children);
  const Node* class_definition(const Syntax& syntax, Nodes& children);
  const Node* lambda(const Syntax& syntax);
  std::vector<Parameter> parameters(const Syntax* list);
  Parameter parameter(Syntax& syntax);
  void bind_parameters(std::vector<Parameter> parameters);
  void lower_body(const Syntax& syntax);
  /// `stub` stands for the body at `span`.
  void defer_body(const Syntax& stub, Span span);
  const Node* comprehension(NodeKind kind, const Syntax& syntax);
  const Node* comprehension_clause(Syntax* clause, Syntax& result, const Node* iterable);
  const Node* yield(const Syntax& syntax, Span statement, const Node* target);
  const Node* opaque_yield(const Syntax& syntax);

  // lower_statements.cpp
  Node* block(const Syntax& syntax);
  const Node* clause_block(const Syntax* clause);
  const Node* loop_body(const Syntax& syntax);
  const Node* skipped(Span span, SyntaxProblem problem);
  void add_statement(Syntax& syntax, Nodes& nodes);
  const Node* statement(Syntax& syntax);
  const Node* expression_statement(Syntax& syntax);
  const Node* assignment(Syntax& syntax);
  const Node* single_target(Syntax& syntax);
  const Node* conditional_clause(const Syntax& clause, Syntax* rest, std::uint32_t end);
  const Node* with_items(Syntax& item, const Syntax& statement);
  const Node* try_statement(const Syntax& syntax);
  const Node* handler(const Syntax& clause);
  const Node* caught_classes(Syntax& syntax, bool has_alias);
  std::string_view dotted_text(const Syntax& syntax);
  void add_imports(const Syntax& syntax, Nodes& nodes);

  // lower_patterns.cpp
  const Node* match_statement(const Syntax& syntax);
  const Node* case_clause(const Syntax& clause);
  const Node* pattern(Syntax& syntax);
  const Node* sequence_pattern(Span span, Syntax* first);
  const Node* mapping_pattern(const Syntax& syntax);
  const Node* class_pattern(const Syntax& syntax);
  const Node* pattern_value(Syntax& syntax);

  // lower_magics.cpp
  const Node* magic(const MagicEffect& effect, Span span, const Node* operand = nullptr);
  const Node* command(const Syntax& syntax);
  const Node* timed_statements(const Syntax& syntax);
  const Node* raising_cell(const Syntax& syntax);
  bool is_shell(const Node& node) const;
  /// `node`, with what it does to the variables if it is a call or an attribute of IPython's shell.
  const Node* with_shell_effect(const Node* node);

  const SourceFile& file_;
  const Parse& parse_;
  SourceFile::Arena& arena_;
  std::vector<SyntaxProblem>& problems_;
  bool has_shell_ = false;
  /// The variables that have been assigned `get_ipython()`.
  std::vector<Name> shell_names_;
  std::forward_list<Scope> scopes_;
  Context context_;
  /// The `T` of `def f[T]` and `class C[T]`, which is Opaque wherever it is used.
  std::vector<Name> type_parameters_;
};

}  // namespace tsensor::syntax
