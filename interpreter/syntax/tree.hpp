#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "interpreter/syntax/name.hpp"

namespace tsensor {

/// Byte offsets into a file's text; the end is exclusive. As in Python's `ast`, a span leaves out
/// the parentheses around an expression, except a tuple's or a generator expression's.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

enum class Operator : std::uint8_t {
  None,
  // Binary.
  Add,
  Subtract,
  Multiply,
  Divide,
  FloorDivide,
  Modulo,
  Power,
  MatMul,
  BitAnd,
  BitOr,
  BitXor,
  ShiftLeft,
  ShiftRight,
  // Comparisons.
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Is,
  IsNot,
  In,
  NotIn,
  // Unary.
  Negate,
  Plus,
  Invert,
  Not,
};

/// `+`, `not in`.
std::string_view spelling_of(Operator op);

/// Each comment gives the node's fields, then its children in brackets; `?` marks one that may be
/// null. A target is a Variable, Attribute, Subscript, Starred, or a Tuple or List of targets.
enum class NodeKind : std::uint8_t {
  // Expressions.
  None,
  Ellipsis,
  Bool,           // integer
  Int,            // integer
  Float,          // real
  Imaginary,      // real
  Text,           // text, unescaped, with adjacent literals joined
  Bytes,          // text
  FormatString,   // [Text or FormatField...]
  FormatField,    // integer: 0, 'r', 's' or 'a' [value, spec: FormatString?]
  Variable,       // name, binding
  Attribute,      // name, mark: the name [object]
  Subscript,      // [object, index]; `x[a, b]` has a Tuple for its index
  Slice,          // [start?, stop?, step?]
  Call,           // [callee, arguments...], each an expression, Starred, Keyword or DoubleStarred
  Keyword,        // name [value]
  Starred,        // [value]
  DoubleStarred,  // [value]
  Unary,          // op, mark: the operator [operand]
  Binary,         // op, mark: the operator [left, right]
  Compare,        // op, mark: the operator [left, right]
  CompareChain,   // [Compare...], where each one's left is the same node as the last one's right
  And,            // [left, right]
  Or,             // [left, right]
  Conditional,    // [condition, then, otherwise]
  Walrus,         // [Variable, value]
  Tuple,          // [expression or Starred...]; so are List and Set
  List,
  Set,
  Dict,    // [Pair or DoubleStarred...]
  Pair,    // [key, value]
  Lambda,  // code, whose body is one Return, or the statements under `%timeit`
  // code [outermost iterable]. The code is a generator function of that iterable, made of For, If
  // and Yield; for a dict it yields two-element Tuples.
  ListComprehension,
  SetComprehension,
  DictComprehension,
  GeneratorExpression,
  // [operands...]: evaluated for their effects, and the result is Unknown. For `await`, integers
  // past 64 bits, t-strings, and a yield that is not a whole statement or the whole right side of
  // one.
  Opaque,
  // integer: MagicReach flags [bound: Tuple, mentioned: Tuple, operand?]. An IPython command that
  // is
  // not followed. The tuples hold Variables, which are not evaluated; the result is Unknown.
  Magic,

  // Statements. `pass`, `global`, `nonlocal` and docstrings leave no node; async forms are lowered
  // as plain ones.
  Block,       // [statements...]
  Expression,  // [value]
  Assign,      // [value, targets...]
  AugAssign,   // op, mark: the operator [target, value]
  AnnAssign,   // [target, annotation, value?]
  Delete,      // [targets...]
  Return,      // [value?]
  Yield,       // [value?, target?]
  YieldFrom,   // [iterable, target?]
  Raise,       // [exception?]
  Assert,      // [condition, message?]
  Break,
  Continue,
  If,           // [condition, Block, Block?]; `elif` is an If alone in the second Block
  While,        // [condition, Block, else: Block?]
  For,          // [target, iterable, Block, else: Block?]
  With,         // [manager, target?, Block]; several managers nest
  Try,          // [Block, else: Block?, finally: Block?, Handler...]
  Handler,      // [type?, Variable?, Block]
  FunctionDef,  // code [Variable, decorators...]
  ClassDef,     // code [Variable, bases: Tuple, which may hold Keywords, decorators...]
  // One node for each name that an import statement binds, in the enclosing Block.
  Import,      // text: the dotted name, integer: 1 with `as` [Variable]
  ImportFrom,  // text: the module, integer: leading dots, name: the member [Variable]
  ImportAll,   // text: the module, integer: leading dots
  Match,       // [subject, Case...]
  Case,        // [pattern, guard?, Block]
  Skipped,     // [Variable...]: text that did not parse, and the names that it may bind

  // Patterns.
  ValuePattern,     // [expression]
  CapturePattern,   // [pattern?, Variable?]: `_`, `x`, or `pattern as x`
  OrPattern,        // [patterns...]
  SequencePattern,  // [pattern or StarPattern...]
  StarPattern,      // [Variable?]
  MappingPattern,   // [rest: Variable?, Pair of key and pattern...]
  ClassPattern,     // [class, pattern or Keyword of a pattern...]
};

/// Where a variable lives. Each function, lambda, comprehension and class body has a frame.
struct Binding {
  static constexpr std::int32_t kGlobal = -1;
  /// The slot in the frame, or kGlobal for a name of the module's or a builtin.
  std::int32_t slot = kGlobal;
  /// How many frames outwards. Class frames count, though code nested in them never sees their
  /// slots.
  std::int32_t depth = 0;
};

struct Code;

struct Node {
  NodeKind kind = NodeKind::None;
  Operator op = Operator::None;
  Span span;
  Span mark;
  Binding binding;
  /// Private names (`__x`) inside a class are mangled as Python does.
  Name name;
  std::int64_t integer = 0;
  double real = 0;
  std::string_view text;
  const Code* code = nullptr;
  std::span<const Node* const> children;

  const Node& operator[](std::size_t index) const { return *children[index]; }
};

struct Parameter {
  enum class Kind : std::uint8_t { PositionalOnly, Either, Rest, KeywordOnly, RestKeywords };
  Name name;
  Kind kind = Kind::Either;
  Span span;
  /// Both are resolved in the scope around the function.
  const Node* default_value = nullptr;
  const Node* annotation = nullptr;
};

class SourceFile;
struct DeferredBody;
struct Summary;

/// Stands for a pointer to a Block, which may be lowered only when it is first asked for.
class Body {
 public:
  Body& operator=(const Node* block) {
    block_.store(block, std::memory_order_release);
    return *this;
  }
  void defer(DeferredBody& deferred) {
    block_ = nullptr;
    deferred_ = &deferred;
  }
  const DeferredBody* deferred() const { return deferred_; }

  const Node* get() const {
    const Node* block = block_.load(std::memory_order_acquire);
    return block != nullptr ? block : lower();
  }
  operator const Node*() const { return get(); }
  const Node* operator->() const { return get(); }
  const Node& operator*() const { return *get(); }

 private:
  const Node* lower() const;

  std::atomic<const Node*> block_ = nullptr;
  DeferredBody* deferred_ = nullptr;
};

/// The body of a module, class, function, lambda or comprehension.
struct Code {
  enum class Kind : std::uint8_t { Module, Class, Function, Comprehension };
  Kind kind = Kind::Module;
  Name name;
  const SourceFile* file = nullptr;
  /// From `def` or `class` to the end of the name.
  Span header;
  /// Parameter `i` lives in slot `i`.
  std::vector<Parameter> parameters;
  const Node* result_annotation = nullptr;
  /// The name of each slot. A module has none. Read it only after `body` or `slot_count`.
  std::vector<Name> slots;
  Body body;
  std::string_view docstring;
  bool is_generator = false;
  /// `async def`, or a generator with a yield that was lowered to Opaque. Calling it gives Unknown.
  bool is_opaque = false;
  /// For `summary_of`.
  mutable std::once_flag summarising;
  mutable std::shared_ptr<const Summary> summary;

  std::size_t slot_count() const {
    body.get();
    return slots.size();
  }
};

}  // namespace tsensor
