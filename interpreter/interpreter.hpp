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
#include "interpreter/memo/recordings.hpp"
#include "interpreter/modules/loaded_modules.hpp"
#include "interpreter/paths/budget.hpp"
#include "interpreter/paths/escape.hpp"
#include "interpreter/paths/forgetting.hpp"
#include "interpreter/paths/guesses.hpp"
#include "interpreter/python/protocol.hpp"
#include "interpreter/scoped.hpp"
#include "interpreter/syntax/summary.hpp"
#include "interpreter/values/functions.hpp"
#include "interpreter/values/heap.hpp"
#include "interpreter/values/tensor_object.hpp"

/// The evaluator's state. Its logic is in the free functions of the folders beside this file.
namespace tsensor {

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
  /// Or whether it failed as one alternative of several, which is an error if the others fail too.
  bool failed_as_alternative = false;
};

/// Thrown to end a dynamic run after its failure has been reported.
struct Halt {};

/// The paths that have left by `return`, `break` or `continue` while another one went on.
struct Exit {
  std::unique_ptr<World> world;
  Value value;
};

struct LoopExits {
  const Node* statement = nullptr;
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
class UncertainRaises;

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
  /// A model's or an installed package's, whose failures are placed at the user's call.
  const bool is_library;
  /// What is being evaluated.
  const Node* node;
  /// The operand of the `return` or `yield` that is on its way out.
  Value result;
  Exit returned;
  LoopExits* loop = nullptr;
  int open_branches = 0;
  int parked_exits = 0;
  /// The undecided conditions and loops that the current path has come through.
  std::vector<Guard> guards;
  /// Whether the last `if` tested a tensor's shape or a size.
  bool guard_is_about_shapes = false;
  /// How many `if` statements are around the current one.
  int open_ifs = 0;
  /// Where a method that several libraries have was first taken for PyTorch's.
  const Node* guessed_tensor = nullptr;
  /// Whether a path of this model was dropped through a slip, so that its result is not to be
  /// trusted.
  bool has_slipped = false;
  Suspension* suspension = nullptr;
  bool is_resuming = false;
  std::unique_ptr<SizeNames> size_names;
};

/// An expression in the user's source that library code is working for.
struct Site {
  /// For work that `part` stood for, and that was done for this expression.
  void take_outcome(const Site& part) {
    is_operation |= part.is_operation;
    is_undecided |= part.is_undecided;
    wants_data |= part.wants_data;
  }

  Place place;
  std::span<const Operand> operands;
  bool is_operation = false;
  bool is_undecided = false;
  bool wants_data = false;
  std::int64_t first_step = 0;
};

/// A `try` or `with` block that is running, and may catch a failure.
struct Catcher {
  Activation* activation = nullptr;
  /// One of these: the Try statement, or the classes that a context manager swallows.
  const Node* statement = nullptr;
  Value classes;
  /// Where the states in which it may be reached are kept, if they are.
  UncertainRaises* raises = nullptr;
  /// The interpreter's count of them when the block began.
  std::int64_t uncertainties = 0;
};

class CallMemo;
struct ContractCache;

/// What is being raised and what may catch it.
struct Exceptions {
  std::vector<Catcher> catchers;
  Raised raised;
  /// The exceptions whose handlers are running, for a bare `raise`.
  std::vector<Raised> handled;
  /// Where a limit was passed.
  Place unwound_from;
};

/// Events that a construct asks about by comparing their counts before and after its parts.
struct Counts {
  /// Things that may have raised.
  std::int64_t uncertainties = 0;
  std::int64_t dropped_paths = 0;
  std::int64_t failures = 0;
  /// Comparisons that involve a tensor's shape.
  std::int64_t shape_tests = 0;
  /// Raising paths that were offered to the handlers around them.
  std::int64_t paths_for_handlers = 0;
};

/// What is worked out from source text once, and never changes.
struct SyntaxFacts {
  /// A bit for each Library that a file makes use of.
  std::unordered_map<const SourceFile*, unsigned> used_libraries;
  std::shared_ptr<ContractCache> contracts;
  /// For `TurnValues`: by loop, and by the code around it.
  std::unordered_map<const Node*, std::vector<const Node*>> turn_variables;
  std::unordered_map<const Code*, std::optional<FlatSet<Name>>> captured_names;
};

/// What has and has not been evaluated, for whoever looks for more to check.
struct Coverage {
  std::unordered_set<const Code*> called;
  /// Functions with a call that ran out of steps, or failed under a guess.
  std::unordered_set<const Code*> unfinished;
  /// Functions that have been run on unknown arguments.
  std::unordered_set<const Code*> explored;
  /// Functions that have entered a block which expects a failure.
  std::unordered_set<const Code*> expecting;
  /// Functions and classes with a decorator which says that they may fail.
  std::unordered_set<const Code*> excused;
  /// The classes that the main module has defined.
  std::vector<Ref<Class>> classes;
  std::unordered_set<const Code*> defined_classes;
};

/// What has been learned about Unknowns, which are told apart by their symbols.
struct UnknownFacts {
  /// The answer to each question, so that asking again gives the same symbol.
  struct Facet {
    std::string question;
    Size answer;
  };
  FlatMap<std::int64_t, std::vector<Facet>> facets;
  std::size_t facet_count = 0;
  /// The dotted name of what an import did not find, and of what is read from it.
  FlatMap<std::int64_t, std::shared_ptr<const std::string>> names;
  /// For the result of a call that was told which exceptions to expect, their classes.
  std::unordered_map<std::int64_t, Value> expected;
};

/// What keeps it from being certain that PyTorch's tensors get gradients, on any path.
struct GradientDoubts {
  /// The functions that a decorator such as `torch.no_grad` has been applied to.
  std::unordered_set<const Code*> with_own_mode;
  /// Whether `requires_grad` has been set on an Unknown, which may be any tensor.
  bool has_unseen_switch = false;
};

/// What has come of the way in which the script is started, on any path.
struct LaunchState {
  /// Whether the run may have ended well already, or have gone a way that was not followed.
  bool may_have_ended = false;
  /// Whether an option has had its default.
  bool has_taken_defaults = false;
  /// Makes each default Unknown, to learn what rests on them.
  bool hides_defaults = false;
};

class Interpreter {
 public:
  Interpreter(EvaluatorOptions options, Observer& observer);
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;
  ~Interpreter();

  bool is_dynamic() const { return environment.computes_all; }
  /// Notes that something happened which may have raised an exception.
  void note_uncertainty() { ++counts.uncertainties; }

  EvaluatorOptions options;
  Observer& observer;
  Environment environment;
  /// They outlive the heap, whose objects point into them.
  std::vector<SharedSource> sources;
  Symbols symbols;
  Heap heap;

  SyntaxFacts syntax_facts;
  LoadedModules loaded;
  Budget budget;

  Activation* activation = nullptr;
  int call_depth = 0;
  const char* stack_base = nullptr;
  Site* site = nullptr;
  Exceptions exceptions;
  /// Objects that run code when the program drops them.
  Values finalizable;

  Counts counts;
  /// Above 0 in code whose failures are not the checked file's to report.
  int muted = 0;
  Guesses guesses;
  Escapes escapes;
  UnknownFacts unknowns;
  Coverage coverage;
  std::unordered_map<const Module*, SizeNames> module_size_names;
  GradientDoubts gradient_doubts;
  LaunchState launch;
  Recordings recordings;
  std::shared_ptr<CallMemo> memo;
};

/// The Name for a string literal, interned once.
#define TSENSOR_NAME(text)                   \
  ([]() -> ::tsensor::Name {                 \
    static const ::tsensor::Name name(text); \
    return name;                             \
  }())

}  // namespace tsensor
