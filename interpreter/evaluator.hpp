#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "interpreter/observer.hpp"

namespace tsensor {

class FileSystem;

using SharedSource = std::shared_ptr<const SourceFile>;

/// The expression at `span` of the file at `path` is to be evaluated as `text` instead.
struct Replacement {
  std::string path;
  Span span;
  std::string text;
};

/// The project around the checked file. Its paths are absolute.
struct Project {
  /// Empty if nothing marks one.
  std::string folder;
  /// The folders that it declares to hold its packages.
  std::vector<std::string> roots;
};

/// How the checked script is started.
struct Launch {
  /// Its `sys.argv[1:]`. Without them, nobody has said how it is started.
  std::optional<std::vector<std::string>> arguments;
  /// Its working folder, absolute. Empty for ours.
  std::string folder;
  /// The variables of its environment that are known, by name.
  std::vector<std::pair<std::string, std::string>> variables;
};

/// Where Python keeps what is installed. Its paths are absolute.
struct Installation {
  /// Those of `PYTHONPATH`, which come before the standard library.
  std::vector<std::string> leading_folders;
  /// `site-packages`, then what its `.pth` files add.
  std::vector<std::string> folders;
  /// The packages that editable installs map to a folder or a file, by dotted name.
  std::vector<std::pair<std::string, std::string>> editables;
  /// The Hugging Face cache; empty if there is none.
  std::string hub_cache;
};

struct EvaluatorOptions {
  /// Computes every value, runs every loop in full, and stops at the first failure.
  bool is_dynamic = false;
  /// For `run` and the REPL: random ops draw values, and `print` reaches `on_output`.
  bool is_running = false;
  /// A `.tx` script has the prelude, and any uncaught exception in it is a failure.
  bool is_script = false;
  bool traces = false;
  /// Whether traces must show each step inside the libraries, so that no call can be recalled.
  bool traces_libraries = true;
  /// Where imports are looked up, besides the file's own folder and project.
  std::vector<std::string> search_paths;
  Project project;
  Installation installation;
  Launch launch;
  /// Absolute folders outside the project whose text the program may read.
  std::vector<std::string> data_paths;
  /// It outlives the evaluator. Without one, no source file can be imported.
  FileSystem* files = nullptr;
  std::optional<Replacement> replacement;

  /// Passing a limit, or setting `interrupt`, ends the run with a `limit-exceeded` failure.
  std::size_t memory_limit = SIZE_MAX;
  std::optional<std::chrono::milliseconds> time_limit;
  const std::atomic<bool>* interrupt = nullptr;
};

/// One program's heap and globals. It belongs to the thread that made it, whose stack must hold
/// kStackBytes, and the evaluators of a thread must be destroyed in reverse order.
class Evaluator {
 public:
  static constexpr std::size_t kStackBytes = std::size_t{64} << 20U;

  Evaluator(EvaluatorOptions options, Observer& observer);
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  ~Evaluator();

  /// Runs `file` as the main module. Later files share its globals, as a REPL's entries do.
  /// Returns the value of the last statement if that is an expression, otherwise Unbound.
  Value run(const SharedSource& file);
  /// As `run`, but statically whatever the options say, and every change is undone afterwards.
  Value preview(const SharedSource& file);
  /// `repr(value)`, which may run the program's code; empty if that fails. Comes after a `run`.
  std::optional<std::string> represent(const Value& value);
  /// Lets `action` evaluate more of the first file, under the options' limits. Static mode only.
  void explore(const std::function<void(Interpreter&)>& action);

  /// The main module's variables, in the order they were first set.
  std::vector<std::pair<Name, Value>> globals() const;
  /// For the functions in `python/protocol.hpp`.
  Interpreter& interpreter() { return *interpreter_; }

 private:
  std::unique_ptr<Interpreter> interpreter_;
};

}  // namespace tsensor
