#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "interpreter/evaluator.hpp"
#include "interpreter/modules/loaded_modules.hpp"
#include "interpreter/paths/guesses.hpp"
#include "interpreter/python/protocol.hpp"
#include "interpreter/values/functions.hpp"
#include "interpreter/values/heap.hpp"
#include "interpreter/values/tensor_object.hpp"

/// The evaluator's state. Its logic is in the free functions of the folders beside this file.
namespace tsensor {

/// Static mode's budgets. A step is one statement, a model's included. Running out widens to
/// Unknown.
namespace budget {
/// A loop with more turns than this runs only its first few, a fixed point, and its last.
inline constexpr std::int64_t kFullLoopTurns = 1024;
inline constexpr std::int64_t kFirstTurns = 16;
inline constexpr std::int64_t kLoopSteps = 150'000;
inline constexpr int kFixedPointRounds = 4;
/// For the main module. Those for other code are in paths/budget.hpp.
inline constexpr std::int64_t kProgramSteps = 3'000'000;
/// Elements or bytes in one container.
inline constexpr std::int64_t kContainerSize = 100'000;
/// Calls of a function from within its own unknown branches.
inline constexpr int kUnknownRecursion = 2;
/// In dynamic mode this one is a limit, as in Python.
inline constexpr int kCallDepth = 1000;
}  // namespace budget

/// How a statement ended.
enum class Flow : std::uint8_t { Next, Break, Continue, Return, Yield, Raise };

/// An exception on its way up. Between statements it is Flow::Raise; out of a call it is thrown.
struct Raised {
  Ref<Class> type;
  /// Made when a handler first needs it.
  Value exception;
  /// What to report if nothing catches it. An op's failure has no place until it reaches a Site.
  std::shared_ptr<Failure> failure;
  /// Whether it is worth reporting in a Python file, where only tensor problems are.
  bool is_about_tensors = false;
  /// Whether it was raised under a condition that is not known to hold.
  bool is_conditional = false;
  /// Whether it is a slip in a library model, rather than the library's behaviour.
  bool is_model_fault = false;
  /// For a path that was abandoned without an exception: whether a model did so.
  bool left_a_library = false;
};

/// Thrown to end a dynamic run after its failure has been reported.
struct Halt {};

/// The paths that have left by `return`, `break` or `continue` while another one went on.
struct Exit {
  std::unique_ptr<World> world;
  Value value;
};

struct LoopExits {
  Exit broken;
  Exit continued;
};

/// Where a suspended statement goes on. A generator keeps one for each statement around its yield.
struct Cursor {
  std::int64_t position = 0;
  Value held;
};

struct Suspension {
  /// Innermost first.
  std::vector<Cursor> cursors;
  /// What `send` or `throw` delivers to the yield.
  Value sent;
  Value thrown;
  /// Once a yield is met on an uncertain path the generator runs on, and joins what it yields here.
  bool is_draining = false;
  Value summary;
};

/// The sizes that the names in shape annotations stand for.
struct SizeNames {
  std::map<std::string, Size, std::less<>> sizes;
  std::map<std::string, Shape, std::less<>> runs;
};

struct Site;

/// One running Code.
struct Activation {
  Activation(Interpreter& in, Ref<Frame> frame);
  Activation(const Activation&) = delete;
  Activation& operator=(const Activation&) = delete;
  ~Activation();

  Place place() const { return {frame->code.file, node}; }
  /// Whether the current path is one of several that this activation has yet to join.
  bool is_branched() const { return open_branches > 0 || parked_exits > 0; }

  Interpreter& in;
  const Ref<Frame> frame;
  Activation* const caller;
  Site* const outer_site;
  const bool is_model;
  /// What is being evaluated.
  const Node* node;
  /// The operand of the `return` or `yield` that is on its way out.
  Value result;
  Exit returned;
  LoopExits* loop = nullptr;
  int open_branches = 0;
  /// How many of those are arms of a condition, rather than turns of a loop.
  int open_conditions = 0;
  int parked_exits = 0;
  /// Whether the last `if` tested a tensor's shape.
  bool guard_is_about_shapes = false;
  /// Whether a path of this model was dropped through a slip, so that its result is not to be
  /// trusted.
  bool has_slipped = false;
  Suspension* suspension = nullptr;
  bool is_resuming = false;
  std::unique_ptr<SizeNames> size_names;
};

/// An expression in the user's source that library code is working for.
struct Site {
  Place place;
  std::span<const Operand> operands;
  bool is_operation = false;
  bool is_undecided = false;
  bool wants_data = false;
};

/// A `try` or `with` block that is running, and may catch a failure.
struct Catcher {
  Activation* activation = nullptr;
  /// One of these: the Try statement, or the classes that a context manager swallows.
  const Node* statement = nullptr;
  Value classes;
};

struct ContractCache;

/// What a function may change outside its own variables.
struct Effects {
  /// Variables whose containers it changes, and variables that it binds.
  std::vector<const Node*> changed;
  std::vector<const Node*> bound;
};

struct Budget {
  bool is_spent() const { return steps > step_limit; }

  std::int64_t steps = 0;
  /// Those taken on other budgets, which `steps` does not count.
  std::int64_t other_steps = 0;
  std::int64_t step_limit = INT64_MAX;
  /// The limit for work on layers and known shapes; 0 in dynamic mode.
  std::int64_t promising_limit = 0;
  /// The steps that each function has taken without giving either.
  std::unordered_map<const Code*, std::int64_t> wasted_steps;
  std::optional<std::chrono::steady_clock::time_point> deadline;
  std::int64_t work_until_weighing = 0;
  std::size_t tensor_bytes_at_weighing = 0;
};

class Interpreter {
 public:
  Interpreter(EvaluatorOptions options, Observer& observer);
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;
  ~Interpreter();

  bool is_dynamic() const { return environment.computes_all; }
  /// Notes that something happened which may have raised an exception.
  void note_uncertainty() { ++uncertainties; }

  EvaluatorOptions options;
  Observer& observer;
  Environment environment;
  /// They outlive the heap, whose objects point into them.
  std::vector<SharedSource> sources;
  Symbols symbols;
  Heap heap;

  LoadedModules loaded;
  Budget budget;

  Activation* activation = nullptr;
  int call_depth = 0;
  const char* stack_base = nullptr;
  Site* site = nullptr;
  std::vector<Catcher> catchers;
  Raised raised;
  /// Where a limit was passed.
  Place unwound_from;
  /// The exceptions whose handlers are running, for a bare `raise`.
  std::vector<Raised> handled;

  std::int64_t uncertainties = 0;
  std::int64_t dropped_paths = 0;
  std::int64_t failures = 0;
  /// Counts comparisons that involve a tensor's shape.
  std::int64_t shape_tests = 0;
  /// Above 0 in code whose failures are not the checked file's to report.
  int muted = 0;
  int settling_loops = 0;
  /// Until a loop's state has settled, a failure on a path within its body may be an artefact of
  /// the first turn's state meeting a later turn's condition. Those past this many paths wait.
  std::size_t trusted_paths = SIZE_MAX;
  std::int64_t deferred_failures = 0;
  Doubts doubts;

  /// What has been asked about each Unknown, so that asking again gives the same symbol.
  std::map<std::pair<std::int64_t, std::string>, Size> facets;

  std::unordered_set<const Code*> called;
  /// The classes that the main module has defined.
  std::vector<Ref<Class>> classes;
  std::unordered_set<const Code*> defined_classes;
  std::unordered_map<const Module*, SizeNames> module_size_names;
  std::shared_ptr<ContractCache> contracts;
  std::unordered_map<const Code*, Effects> effects;
};

/// Sets a variable for the length of a scope.
template <typename T>
class Scoped {
 public:
  Scoped(T& variable, T value)
      : variable_(variable), old_(std::exchange(variable, std::move(value))) {}
  Scoped(const Scoped&) = delete;
  Scoped& operator=(const Scoped&) = delete;
  ~Scoped() { variable_ = std::move(old_); }

 private:
  T& variable_;
  T old_;
};

/// A reference to a callable, which costs no allocation and no template instance.
template <typename Result>
class Action {
 public:
  template <typename Callable>
  Action(const Callable& callable)
      : callable_(&callable), invoke_([](const void* erased) -> Result {
          return (*static_cast<const Callable*>(erased))();
        }) {}
  Result operator()() const { return invoke_(callable_); }

 private:
  const void* callable_;
  Result (*invoke_)(const void*);
};

/// The Name for a string literal, interned once.
#define TSENSOR_NAME(text)                   \
  ([]() -> ::tsensor::Name {                 \
    static const ::tsensor::Name name(text); \
    return name;                             \
  }())

}  // namespace tsensor
