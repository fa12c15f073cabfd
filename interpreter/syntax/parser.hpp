#pragma once

#include <cstdint>
#include <memory_resource>
#include <string>
#include <string_view>
#include <vector>

#include "interpreter/syntax/ipython.hpp"
#include "interpreter/syntax/lines.hpp"

namespace tsensor::syntax {

/// The grammar's named rules, in alphabetical order, then the `_` of a pattern, then what a
/// notebook adds: a command, and runs of statements that are timed or that may raise.
// clang-format off
enum class Rule : std::uint8_t {
  AliasedImport, ArgumentList, AsPattern, AsPatternTarget, AssertStatement, Assignment, Attribute,
  AugmentedAssignment, Await, BinaryOperator, Block, BooleanOperator, BreakStatement, Call,
  CaseClause, CasePattern, ClassDefinition, ClassPattern, ComparisonOperator, ComplexPattern,
  ConcatenatedString, ConditionalExpression, ConstrainedType, ContinueStatement,
  DecoratedDefinition, Decorator, DefaultParameter, DeleteStatement, DictPattern, Dictionary,
  DictionaryComprehension, DictionarySplat, DictionarySplatPattern, DottedName, ElifClause,
  Ellipsis, ElseClause, ExceptClause, ExceptGroupClause, ExpressionList, ExpressionStatement,
  False, FinallyClause, Float, ForInClause, ForStatement, FormatExpression, FormatSpecifier,
  FunctionDefinition, FutureImportStatement, GeneratorExpression, GenericType, GlobalStatement,
  Identifier, IfClause, IfStatement, ImportFromStatement, ImportPrefix, ImportStatement, Integer,
  Interpolation, KeywordArgument, KeywordPattern, KeywordSeparator, Lambda, LambdaParameters,
  List, ListComprehension, ListPattern, ListSplat, ListSplatPattern, MatchStatement, MemberType,
  Module, NamedExpression, None, NonlocalStatement, NotOperator, Pair, Parameters,
  ParenthesizedExpression, ParenthesizedListSplat, PassStatement, PatternList,
  PositionalSeparator, RaiseStatement, RelativeImport, ReturnStatement, Set, SetComprehension,
  Slice, SplatPattern, SplatType, String, Subscript, True, TryStatement, Tuple, TuplePattern,
  Type, TypeAliasStatement, TypeConversion, TypeParameter, TypedDefaultParameter, TypedParameter,
  UnaryOperator, UnionPattern, UnionType, WhileStatement, WildcardImport, WithClause, WithItem,
  WithStatement, Yield, Wildcard, Command, Timed, MayRaise, Other,
};
// clang-format on

/// A node of tree-sitter's tree. Punctuation and keywords are left out: what lies between two nodes
/// is read from the text.
struct Syntax {
  Rule rule = Rule::Other;
  Span span;
  Syntax* first = nullptr;
  Syntax* next = nullptr;

  bool is(Rule other) const { return rule == other; }
  Syntax& second() const { return *first->next; }
  Syntax& last() const {
    Syntax* child = first;
    while (child->next != nullptr) child = child->next;
    return *child;
  }
  Syntax* find(Rule wanted) const {
    Syntax* child = first;
    while (child != nullptr && !child->is(wanted)) child = child->next;
    return child;
  }
};

/// For a loop over a node and those after it.
struct Siblings {
  Syntax* current;

  Siblings begin() const { return *this; }
  static Siblings end() { return {nullptr}; }
  Syntax& operator*() const { return *current; }
  void operator++() { current = current->next; }
  bool operator==(const Siblings&) const = default;
};

struct Parse {
  /// Has no errors. Each omitted statement is an identifier at the start of its span.
  Syntax* module = nullptr;
  /// See Outline. It is that of the text from `start` on.
  std::string stand_in;
  std::uint32_t start = 0;
  /// The bodies that were left out, in order. The Block of each ends in a stub.
  std::vector<Span> deferred;
  /// In order.
  std::vector<Omission> omissions;
  std::vector<Span> comments;
  std::vector<Command> commands;
};

/// Whether any of the text could reach IPython's shell.
inline bool uses_shell(std::string_view text) { return text.find("get_ipython") != text.npos; }

Parse parse(std::string_view text, Novelty novelty, std::pmr::memory_resource& memory);
/// For one of `deferred`, whose statements are then those of the module.
Parse parse_body(std::string_view text, Span body, std::pmr::memory_resource& memory);
/// Moves the parse of a part of a text to where that part starts. Gives its nodes, parents first.
std::vector<Syntax*> move_parse(Parse& part, std::uint32_t start);
/// For a notebook. Each cell is parsed alone, so that a slip in one does not reach the next.
Parse parse_cells(std::string_view text, std::pmr::memory_resource& memory);

}  // namespace tsensor::syntax
