#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/collector.hpp"
#include "analyzer/explain/shape_recorder.hpp"
#include "analyzer/summary/layer_recorder.hpp"
#include "cli/commands/shared.hpp"
#include "cli/repl/last_result.hpp"

namespace tsensor {

/// One conversation at the prompt: its variables, and the entries that made them.
class Session {
 public:
  Session(Workspace& workspace, const std::atomic<bool>& interrupt);

  /// Runs a statement or a `:command`, and prints what comes of it.
  void submit(const std::string& entry);
  /// The ways to finish the name or attribute that `line` ends with, each given whole.
  std::vector<std::string> completions(std::string_view line);

  bool has_quit() const { return has_quit_; }
  bool has_failed() const { return has_failed_; }

 private:
  struct Directive {
    std::string_view name;
    std::string_view operand;
    std::string_view help;
    void (Session::*run)(const std::string& operand);
  };
  static std::span<const Directive> directives();

  void run_directive(std::string_view line);
  void run_source(const SharedSource& source);
  SharedSource parse(const std::string& text);
  Report take_report();
  /// Shows what evaluating `source` found. This and `show` return whether it was no error.
  bool conclude(const SharedSource& source, const Value& result, Report report);
  bool show(const Report& report);
  std::string describe(const Value& value, bool with_values);
  std::string describe_items(const Values& items);

  void list_variables(const std::string& operand);
  void show_shape(const std::string& expression);
  void explain(const std::string& expression);
  void summarise(const std::string& expression);
  void load(const std::string& path);
  void save(const std::string& path);
  void reset(const std::string& operand);
  void help(const std::string& topic);
  void quit(const std::string& operand);

  Workspace& workspace_;
  /// The empty file whose globals the entries share.
  SharedSource start_;
  /// Has the statements that ran without an error. Notes and hints come from going over them again.
  CheckOptions replay_;
  EvaluatorOptions options_;
  OutputPrinter printer_;
  std::unique_ptr<Inspector> linter_;
  ShapeRecorder recorder_;
  LayerRecorder layers_;
  Collector collector_;
  std::optional<Evaluator> evaluator_;
  LastResult last_result_;
  std::vector<Diagnostic> warnings_;
  std::set<std::string> saved_paths_;
  int entries_ = 0;
  bool has_quit_ = false;
  bool has_failed_ = false;
};

}  // namespace tsensor
