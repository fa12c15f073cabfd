#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "interpreter/values/functions.hpp"
#include "runtime/shape.hpp"

/// Where knowledge was first lost.
///
/// Whatever is not known is a symbol, and symbols are numbered as they are made. So no value has to
/// carry its cause: a trace notes, for each stretch of numbers, the loss behind the operands that
/// were being worked on. It only watches, and without one each hook is the test of a pointer.
namespace tsensor {

/// From 1; 0 is none.
using LossId = std::uint32_t;

struct Loss {
  enum class Kind : std::uint8_t {
    /// The subject is a top-level name: one that nothing offers, or one that is there and not read.
    MissingPackage,
    UnreadPackage,
    /// The subject is a path as the program spells it.
    MissingFile,
    WrittenFile,
    /// The subject is the absolute path of what lies outside the readable folders.
    PrivateFile,
    /// The subject is a name on the Hugging Face hub.
    Checkpoint,
    /// The subject is a flag, the name of a positional argument, or empty for all of `sys.argv`.
    Option,
    RequiredOption,
    Variable,
    /// `code` is run on unknown arguments: because nothing calls it, or although something does.
    Uncalled,
    Rerun,
    /// The subject is what `note_unmodelled` or `note_abandoned` was told.
    Unmodelled,
    Abandoned,
    Budget,
    /// Nothing that the expression was given explains what is unknown of its result.
    Result,
  };
  Kind kind = Kind::Result;
  /// In the user's source.
  Place place;
  std::string subject;

  const Code* code = nullptr;
  /// The layer that was built for `code` to run on, if any.
  const Class* layer = nullptr;
  /// What `code` turned out to require of each parameter's shape.
  std::vector<Shape> required;
  /// The loss that this one only follows from, as when an uncalled function calls `code`.
  LossId follows = 0;
};

/// The thread's trace while it lives, which is within the life of one evaluator.
class LossTrace {
 public:
  LossTrace();
  LossTrace(const LossTrace&) = delete;
  LossTrace& operator=(const LossTrace&) = delete;
  ~LossTrace() { current_ = outer_; }

  /// Null unless causes were asked for.
  static LossTrace* current() { return current_; }

  /// What the running expression makes from here on is unknown because of this. Its place is that
  /// expression's, unless another is given.
  void note(Loss::Kind kind, std::string subject, Place place = {});
  /// The running expression works on `value`. A callee counts before its arguments.
  void note_used(const Value& value, bool is_callee = false);
  /// A container or a module may now hold more than it lists.
  void note_opened(const Object& object);
  /// A check that is under way could not be decided.
  void note_undecided();
  /// A path has left the running statement, to be joined with the others later.
  void note_parting();
  /// Code that is not followed can now reach a function, or the object built at an expression.
  void note_escaped(const void* code_or_node);
  void note_called(const Code& code);
  void note_default(std::string option, std::string text);

  LossId loss_of(const Value& value) const { return blame_of(value).loss; }
  /// Why the user's running expression, which gave `result`, is undecided.
  LossId take_undecided(const Value& result);
  /// The loss for which the code at `node` has just been given up, if it has.
  LossId why_abandoned(const Node* node) const {
    return last_noted_.first == node ? last_noted_.second : 0;
  }
  LossId why_escaped(const void* code_or_node) const;
  /// The loss at the start of a chain of `follows`.
  LossId first_of(LossId loss) const;

  const Loss& operator[](LossId loss) const { return losses_[loss - 1]; }
  const std::vector<Loss>& losses() const { return losses_; }
  /// The options that had a default of text, with that text.
  const std::vector<std::pair<std::string, std::string>>& defaults() const { return defaults_; }

 private:
  friend class LossScope;
  friend class BlindRun;

  /// How well a loss explains what comes of a value. Of two operands, the first of the higher
  /// weight is blamed, so `batch.to(device)` is unknown for the reason that `batch` is.
  enum class Weight : std::uint8_t {
    None,
    /// Made by the running expression itself, for no reason that is known yet.
    Own,
    /// A flag or a number that is no size, with a `Result` behind it or with more.
    VagueScalar,
    Scalar,
    VagueSize,
    Size,
    /// A whole value or its rank. It is vague too if it is an option, which is seldom a tensor.
    VagueWhole,
    Whole,
    Noted,
  };
  struct Blame {
    LossId loss = 0;
    Weight weight = Weight::None;

    void take(Blame other) { *this = other.weight > weight ? other : *this; }
  };
  enum class Role : std::uint8_t { User, Installed, Model, Derivation };
  /// A statement, an expression or a join that is under way.
  struct Scope {
    Role role = Role::User;
    bool is_expression = false;
    /// The innermost place in the user's source.
    Place place;
    /// The innermost scope that is the user's, and the innermost one that is not a model's.
    std::size_t user = 0, anchor = 0;
    std::uint64_t started = 0;
    Blame given;
    /// What the models that work for this scope last came upon, and the last loss that they noted.
    Blame recent, noted;
    Blame undecided;
    Blame parted;
  };
  struct Tag {
    /// An object that was made since is another one at the same address.
    std::uint64_t time = 0;
    LossId loss = 0;
  };

  void enter(Role role);
  void enter(const Frame& frame, const Node& node);
  void leave();
  void leave_with(const Value& result);
  void offer(Blame blame);
  /// Gives the symbols that were made since the last call to the loss that is blamed now.
  void settle();
  Blame blamed() const;
  LossId blamed_or_own();
  LossId intern(Loss::Kind kind, const void* site, std::string subject, Place place);

  Blame blame_of(const Value& value, int depth = 0) const;
  Blame blame_of(const Shape& shape) const;
  Blame blame_of(Size size, Weight weight, int depth = 0) const;
  Blame blame_of_object(const Value& value, int depth) const;
  Blame tag_of(const Object& object, Weight weight) const;
  Blame weighed(LossId loss, Weight weight) const;

  static inline thread_local constinit LossTrace* current_ = nullptr;
  LossTrace* outer_;
  /// The first stands for what is outside all code, and is given nothing.
  std::vector<Scope> scopes_;
  /// The last serial number of each stretch of symbols, and its loss.
  std::vector<std::pair<std::int64_t, LossId>> stretches_;
  std::vector<Loss> losses_;
  std::map<std::tuple<Loss::Kind, const void*, std::string>, LossId> index_;
  std::unordered_map<const Object*, Tag> tags_;
  std::unordered_map<const void*, LossId> escapes_;
  std::unordered_map<const Code*, LossId> blind_runs_;
  std::vector<std::pair<std::string, std::string>> defaults_;
  LossId blind_run_ = 0;
  std::pair<const Node*, LossId> last_noted_;
};

/// Tells the trace, if there is one, what the symbols that are made in its scope come from.
class LossScope {
 public:
  /// A statement or an expression of the code that `frame` runs.
  LossScope(const Frame& frame, const Node& node) {
    if (trace_ != nullptr) trace_->enter(frame, node);
  }
  /// The making of a value that stands for these.
  explicit LossScope(const Value& first, const Value& second = {}) {
    if (trace_ != nullptr) derive(first, second);
  }
  LossScope(const LossScope&) = delete;
  LossScope& operator=(const LossScope&) = delete;
  ~LossScope() {
    if (trace_ != nullptr) trace_->leave();
  }

  /// Ends an expression's scope, and hands its value to the scope around it.
  void finish(const Value& result) {
    if (trace_ != nullptr) std::exchange(trace_, nullptr)->leave_with(result);
  }

 private:
  void derive(const Value& first, const Value& second);

  LossTrace* trace_ = LossTrace::current();
};

/// The scope in which the checker itself runs `code`, whose arguments are unknown for that reason,
/// or for the one that let code which is not followed reach it.
class BlindRun {
 public:
  BlindRun(const Code& code, const Class* layer, bool was_called);
  BlindRun(const BlindRun&) = delete;
  BlindRun& operator=(const BlindRun&) = delete;
  ~BlindRun();

  bool is_traced() const { return trace_ != nullptr; }
  /// Only if it is traced.
  void note_required(std::vector<Shape> shapes);

 private:
  LossTrace* trace_ = LossTrace::current();
  LossId outer_ = 0;
};

inline void note_loss(Loss::Kind kind, std::string_view subject, Place place = {}) {
  if (LossTrace* trace = LossTrace::current()) trace->note(kind, std::string(subject), place);
}

inline void note_opened(const Object& object) {
  if (LossTrace* trace = LossTrace::current()) trace->note_opened(object);
}

}  // namespace tsensor
