#include "cli/repl/session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analyzer/advice.hpp"
#include "analyzer/inspection/layers.hpp"
#include "analyzer/inspection/operation_view.hpp"
#include "analyzer/lints/linter.hpp"
#include "cli/catalogue.hpp"
#include "cli/explain/summary_views.hpp"
#include "cli/explain/views.hpp"
#include "cli/output/text.hpp"
#include "cli/project/encoding.hpp"
#include "cli/project/writing.hpp"
#include "cli/repl/completion.hpp"
#include "cli/repl/relevance.hpp"
#include "cli/strings.hpp"
#include "interpreter/interpreter.hpp"
#include "interpreter/syntax/cells.hpp"
#include "interpreter/values/functions.hpp"
#include "interpreter/values/tensor_object.hpp"
#include "runtime/printing.hpp"

namespace tsensor {
namespace {

constexpr std::int64_t kMostValuesShown = 100;
constexpr std::size_t kMostItemsShown = 20;
constexpr int kWidestVariable = 70;
/// Imports are looked up beside the first file, and this one is in the current folder.
constexpr const char* kFileName = "<repl>";

std::string describe_tensor(const Tensor& tensor, bool with_values) {
  std::string text = TensorSummary::of(tensor).text();
  if (!with_values || !tensor.has_data()) return text;
  if (tensor.shape.element_count().number() > kMostValuesShown) return text;
  return text + "\n" + to_str(tensor);
}

/// A tensor variable, as it was before an entry.
struct Shown {
  Value value;
  std::shared_ptr<const Tensor> tensor;
  /// Only for a shape with named sizes, which the entry may settle.
  std::string text;

  bool still_holds(const Value& now) const {
    if (!now.identical(value)) return false;
    if (text.empty() && tensor.get() == tensor_of(now)) return true;
    return describe_tensor(*tensor_of(now), false) ==
           (text.empty() ? describe_tensor(*tensor, false) : text);
  }
};

/// A variable keeps its place among these.
const std::vector<Namespace::Entry>& variables_of(Evaluator& evaluator) {
  return evaluator.interpreter().loaded.main->attributes.entries();
}

std::vector<Shown> tensors_among(const std::vector<Namespace::Entry>& variables) {
  std::vector<Shown> tensors(variables.size());
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const auto* object = variables[i].value.as<TensorObject>();
    if (object == nullptr) continue;
    tensors[i].value = variables[i].value;
    tensors[i].tensor = object->tensor;
    if (!object->tensor->shape.is_concrete())
      tensors[i].text = describe_tensor(*object->tensor, false);
  }
  return tensors;
}

/// The statements of an entry that ran to their end. Later entries may rely on them.
SharedSource part_before_failure(const SourceFile& entry, const Report& report) {
  std::uint32_t end = 0;
  const auto error = std::ranges::find(report.diagnostics, Severity::Error, &Diagnostic::severity);
  if (error != report.diagnostics.end()) {
    const Location& at = error->called_from.empty() ? error->location : error->called_from.front();
    for (const Node* statement : entry.top().body->children) {
      if (at.file == entry.path() && statement->span.end <= at.span.begin)
        end = statement->span.end;
    }
  }
  return std::make_shared<SourceFile>(entry.path(), entry.text().substr(0, end));
}

void print(std::string_view text) {
  for (const std::string_view line : split(text, '\n')) write(stdout, printable(line) + "\n");
}

}  // namespace

Session::Session(Workspace& workspace, const std::atomic<bool>& interrupt)
    : workspace_(workspace),
      start_(std::make_shared<SourceFile>(kFileName, "")),
      replay_(workspace.options_for(kFileName)),
      options_(replay_.evaluator),
      linter_(make_linter()),
      collector_({&printer_, linter_.get(), &recorder_, &layers_}, true) {
  options_.is_dynamic = options_.is_running = options_.is_script = true;
  options_.interrupt = replay_.evaluator.interrupt = &interrupt;
  reset("");
}

std::span<const Session::Directive> Session::directives() {
  static constexpr auto kTable = std::to_array<Directive>({
      {":vars", "", "Lists the variables", &Session::list_variables},
      {":shape", "EXPR", "Gives a shape without computing or changing anything",
       &Session::show_shape},
      {":explain", "EXPR", "Shows the shape of each part of an expression", &Session::explain},
      {":summary", "[EXPR]", "Lists the layers of a model, or those that a call runs",
       &Session::summarise},
      {":load", "FILE", "Runs a file in this session", &Session::load},
      {":save", "FILE", "Writes the statements that worked to a new script", &Session::save},
      {":reset", "", "Forgets all variables", &Session::reset},
      {":help", "[OP]", "Shows this list, or describes an op", &Session::help},
      {":quit", "", "Leaves, as Ctrl-D does", &Session::quit},
  });
  return kTable;
}

void Session::submit(const std::string& entry) {
  const std::string_view text = trimmed(entry);
  try {
    if (text.starts_with(':')) {
      run_directive(text);
    } else if (text == "exit" || text == "exit()" || text == "quit" || text == "quit()") {
      quit("");
    } else if (text == "help" || (text.starts_with("help(") && text.ends_with(')'))) {
      help(text == "help" ? "" : std::string(text.substr(5, text.size() - 6)));
    } else {
      run_source(parse(entry));
    }
  } catch (const std::exception& error) {
    has_failed_ = true;
    write_error(error.what());
  }
  std::fflush(stdout);
}

std::vector<std::string> Session::completions(std::string_view line) {
  const std::string_view start = trailing_name(line);
  const std::string_view before = line.substr(0, line.size() - start.size());
  std::set<std::string> names;
  if (before == ":") {
    for (const Directive& directive : directives()) names.emplace(directive.name.substr(1));
  } else if (line.starts_with(":load ") || line.starts_with(":save ")) {
    names = file_names(line.substr(line.find(' ') + 1));
  } else if (before.ends_with('.')) {
    const std::string object(trailing_expression(before.substr(0, before.size() - 1)));
    names =
        attribute_names(evaluator_->preview(std::make_shared<SourceFile>("<completion>", object)));
    take_report();
  } else {
    names = global_names(*evaluator_);
  }
  std::erase_if(names, [&](const std::string& name) {
    return !name.starts_with(start) || (start.empty() && name.starts_with('_'));
  });
  return {names.begin(), names.end()};
}

void Session::run_directive(std::string_view line) {
  const std::string_view name = line.substr(0, line.find_first_of(" \t"));
  const std::string operand(trimmed(line.substr(name.size())));
  std::vector<std::string_view> names;
  for (const Directive& directive : directives()) {
    names.push_back(directive.name);
    if (directive.name != name && !(name == ":q" && directive.name == ":quit")) continue;
    if (operand.empty() != directive.operand.empty() && !directive.operand.starts_with('[')) {
      throw UsageError(fmt::format("usage: {} {}", directive.name, directive.operand));
    }
    return (this->*directive.run)(operand);
  }
  throw UsageError(unknown_word("command", name, names));
}

void Session::run_source(const SharedSource& source) {
  if (!show({.diagnostics = syntax_diagnostics(*source)})) return;
  const std::vector<Shown> before = tensors_among(variables_of(*evaluator_));
  linter_->on_start(source);
  const Value result = evaluator_->run(source);
  const Report report = take_report();
  const bool has_worked = conclude(source, result, report);
  replay_.entries.push_back(has_worked ? source : part_before_failure(*source, report));
  if (!has_worked) return;
  // An entry can also settle a named size of a tensor that it does not assign.
  const std::vector<Namespace::Entry>& variables = variables_of(*evaluator_);
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const Tensor* tensor = tensor_of(variables[i].value);
    if (tensor == nullptr || (i < before.size() && before[i].still_holds(variables[i].value)))
      continue;
    const std::string_view name = variables[i].name.text();
    if (name != kLastResult && !name.starts_with("__"))
      print(fmt::format("{}: {}", name, describe_tensor(*tensor, false)));
  }
  if (!result.is_bound() || result.is_none()) return;
  print(describe(result, true));
  if (!source->cells.empty()) return;
  evaluator_->interpreter().loaded.main->set(Name(kLastResult), result);
  last_result_.note_result(replay_.entries);
}

SharedSource Session::parse(const std::string& text) {
  SharedSource source = parse_source(fmt::format("<input {}>", ++entries_), text);
  last_result_.note_reads(*source, replay_.entries);
  return source;
}

Report Session::take_report() {
  Report report = collector_.take_report();
  linter_->on_finish(*evaluator_, report);
  return report;
}

bool Session::conclude(const SharedSource& source, const Value& result, Report report) {
  if (*options_.interrupt && report.has_errors()) {
    write(stderr, "\nInterrupted.\n");
    return false;
  }
  for (const Diagnostic& diagnostic : report.diagnostics) {
    if (diagnostic.code != "unmodelled" || !result.is_unknown()) continue;
    write(stderr, fmt::format("note: {}\n", printable(diagnostic.message)));
  }
  workspace_.finish(report);
  if (report.diagnostics.empty()) return true;
  CheckOptions replay = replay_;
  replay.entries = entries_behind(source, replay_.entries);
  // A hint must not be blamed for the warnings of earlier entries.
  const std::size_t own = report.diagnostics.size();
  report.diagnostics.insert(report.diagnostics.end(), warnings_.begin(), warnings_.end());
  advise(start_, replay, report);
  report.diagnostics.resize(own);
  std::ranges::copy_if(report.diagnostics, std::back_inserter(warnings_),
                       [](const Diagnostic& each) { return each.severity == Severity::Warning; });
  return show(report);
}

bool Session::show(const Report& report) {
  for (const Diagnostic& diagnostic : report.diagnostics) {
    write(stderr, render_diagnostic(diagnostic, Palette::of(stderr)));
  }
  has_failed_ = has_failed_ || report.has_errors();
  return !report.has_errors();
}

std::string Session::describe(const Value& value, bool with_values) {
  if (const Tensor* tensor = tensor_of(value)) return describe_tensor(*tensor, with_values);
  if (value.is_unknown()) return "unknown";
  if (const Values* items = sequence_items(value);
      items != nullptr && !shapes_text(value).empty()) {
    // A copy, since an item's `__repr__` may change the list.
    return with_values ? describe_items(Values(*items)) : shapes_text(value);
  }
  const std::optional<std::string> text = evaluator_->represent(value);
  // What a `__repr__` runs into is no part of the next entry's report.
  take_report();
  return text.value_or("<an object whose repr failed>");
}

std::string Session::describe_items(const Values& items) {
  std::vector<std::string> rows;
  for (const Value& item : items) {
    if (rows.size() == kMostItemsShown) {
      rows.push_back(fmt::format("... and {} more", items.size() - kMostItemsShown));
      break;
    }
    rows.push_back(
        fmt::format("[{}]: {}", rows.size(), describe(item, tensor_of(item) != nullptr)));
  }
  return joined(rows, "\n");
}

void Session::list_variables(const std::string& /*operand*/) {
  for (const auto& [name, value] : evaluator_->globals()) {
    if (name == kLastResult || name.text().starts_with("__") || value.as<LazyImport>() != nullptr)
      continue;
    std::string text = describe(value, false);
    const std::size_t end = std::min<std::size_t>(text.find('\n'), kWidestVariable);
    if (end < text.size()) text = text.substr(0, std::min(text.rfind(' ', end), end)) + " ...";
    print(fmt::format("{}: {}", name.text(), text));
  }
}

void Session::show_shape(const std::string& expression) {
  const SharedSource source = parse(expression);
  if (!show({.diagnostics = syntax_diagnostics(*source)})) return;
  const Value result = evaluator_->preview(source);
  if (!conclude(source, result, take_report())) return;
  if (!result.is_bound()) throw UsageError(":shape takes an expression, not a statement");
  print(describe(result, false));
}

void Session::explain(const std::string& expression) {
  const SharedSource source = parse(expression);
  if (!show({.diagnostics = syntax_diagnostics(*source)})) return;
  recorder_ = {};
  recorder_.on_start(source);
  const Scoped traces(evaluator_->interpreter().options.traces, true);
  const Value result = evaluator_->preview(source);
  const std::vector<ExplainedStatement> statements = recorder_.statements();
  recorder_ = {};
  write(stdout, render_trees(*source, statements, Palette::of(stdout)));
  if (conclude(source, result, take_report()) && statements.empty())
    print("No tensor of known shape takes part.");
}

void Session::summarise(const std::string& expression) {
  const SharedSource source = parse(expression);
  if (!show({.diagnostics = syntax_diagnostics(*source)})) return;
  Interpreter& in = evaluator_->interpreter();
  Value result;
  Report report;
  {
    const Scoped traces(in.options.traces, true);
    layers_.start_expression();
    result = evaluator_->preview(source);
    report = take_report();
    layers_.add_layer(result, expression.find('(') == std::string::npos ? expression : "");
    for (const auto& [name, value] : evaluator_->globals()) {
      if (expression.empty() && name != kLastResult)
        layers_.add_layer(value, std::string(name.text()));
    }
    // A model that declares its inputs is now called on them, which must compute nothing either.
    const Scoped is_dynamic(in.environment.computes_all, false);
    const Scoped is_running(in.options.is_running, false);
    layers_.on_finish(*evaluator_, report);
    take_report();
  }
  if (!layers_.summary().rows.empty() || !report.has_errors())
    write(stdout, render_summary_table(layers_.summary(), {}, Palette::of(stdout)));
  conclude(source, result, std::move(report));
}

void Session::load(const std::string& path) {
  const SharedSource source = workspace_.sources.open(path);
  last_result_.note_reads(*source, replay_.entries);
  run_source(source);
}

void Session::save(const std::string& path) {
  if (!is_missing(path) && !saved_paths_.contains(path)) {
    throw UsageError(fmt::format("{} exists already; choose another name", path));
  }
  std::string script;
  for (const SharedSource& entry : replay_.entries) {
    script += entry->cells.empty() ? entry->text() : syntax::plain_python(entry->text());
    if (!script.empty() && !script.ends_with('\n')) script += '\n';
  }
  // A loaded file has been decoded, so its coding line no longer holds.
  if (!declared_encoding(script).empty()) script.insert(0, "# coding: utf-8\n");
  write_atomically(path, script);
  saved_paths_.insert(path);
  print(fmt::format("Saved {} to {}.", counted(std::ranges::count(script, '\n'), "line"), path));
}

void Session::reset(const std::string& /*operand*/) {
  evaluator_.emplace(options_, collector_);
  evaluator_->run(start_);
  replay_.entries.clear();
  last_result_ = {};
  warnings_.clear();
  saved_paths_.clear();
}

void Session::help(const std::string& topic) {
  if (!topic.empty()) return write(stdout, describe_op(topic, Palette::of(stdout)));
  print(R"(Type Python. np, torch, nn, F, jnp, tf and NumPy's functions are bound already.)");
  print(R"(x: Float[Tensor, "B T 64"] declares a tensor with named sizes and no values.)");
  print("_ is the last result.");
  for (const Directive& directive : directives()) {
    print(fmt::format("  {:<17}{}", fmt::format("{} {}", directive.name, directive.operand),
                      directive.help));
  }
}

void Session::quit(const std::string& /*operand*/) { has_quit_ = true; }

}  // namespace tsensor
