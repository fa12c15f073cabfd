#include "tests/support/script.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ostream>

#include "cli/output/text.hpp"
#include "cli/project/workspace.hpp"
#include "cli/strings.hpp"
#include "interpreter/values/tensor_object.hpp"
#include "tests/support/slips.hpp"

namespace tsensor::testing {
namespace {

struct ExpectedDiagnostic {
  int line = 0;
  Severity severity = Severity::Error;
  std::string code;
};

struct Expectations {
  std::vector<std::string> modes;
  std::vector<ExpectedDiagnostic> diagnostics;
  /// By line: `[4, 8]`, perhaps followed by a dtype.
  std::map<int, std::string> shapes;

  void read(int line, std::string_view key, std::string_view value) {
    if (key == "shape" && value.starts_with('[')) shapes[line] = value;
    const std::optional<Severity> severity = parse_severity(key);
    for (const std::string_view item : split(value, ',')) {
      const std::string word(trimmed(item));
      if (key == "modes") modes.push_back(word);
      if (severity && word.find(' ') == word.npos) diagnostics.push_back({line, *severity, word});
    }
  }
};

Expectations expectations_of(const SourceFile& script) {
  Expectations expected;
  for (const Span comment : script.comments()) {
    for (const std::string_view part : split(script.text_of(comment), '#')) {
      const std::size_t colon = part.find(':');
      if (colon == std::string_view::npos) continue;
      expected.read(script.position_of(comment.begin).line, trimmed(part.substr(0, colon)),
                    trimmed(part.substr(colon + 1)));
    }
  }
  return expected;
}

/// The node whose value a `# shape:` comment on this statement describes, if any.
const Node* subject_of(const Node& node) {
  switch (node.kind) {
    case NodeKind::Assign:
    case NodeKind::Expression:
    case NodeKind::Return:
    case NodeKind::AugAssign:
    case NodeKind::AnnAssign:
      return node.children.empty() ? nullptr : node.children.front();
    default:
      return nullptr;
  }
}

/// Keeps the last value that each commented statement gave, and the assertions left unproved.
class Witness final : public Inspector {
 public:
  Witness(const SourceFile& script, const Expectations& expected)
      : script_(script), expected_(expected) {
    if (!expected.shapes.empty()) find_subjects(*script.top().body);
  }

  bool wants_traces() const override { return !subjects_.empty(); }
  void on_value(Place place, const Value& value) override {
    const auto subject = subjects_.find(place.node);
    if (subject == subjects_.end()) return;
    std::optional<TensorSummary>& seen = shapes[subject->second];
    seen.reset();
    if (const Tensor* tensor = tensor_of(value)) seen = TensorSummary::of(*tensor);
    if (value.is_unknown()) seen = TensorSummary{.axes = {{std::nullopt, "..."}}};
  }
  void on_assertion(Place place, bool is_proved) override {
    if (!is_proved && place.file == &script_) unproved.insert(place.line());
  }

  /// Empty for a value that is not a tensor.
  std::map<int, std::optional<TensorSummary>> shapes;
  std::set<int> unproved;

 private:
  void find_subjects(const Node& node) {
    if (const Node* subject = subject_of(node)) {
      const auto shape = expected_.shapes.lower_bound(script_.position_of(node.span.begin).line);
      if (shape != expected_.shapes.end() &&
          shape->first <= script_.position_of(node.span.end).line) {
        subjects_[subject] = shape->first;
      }
      return;
    }
    if (node.code != nullptr) find_subjects(*node.code->body);
    for (const Node* child : node.children) {
      if (child != nullptr) find_subjects(*child);
    }
  }

  const SourceFile& script_;
  const Expectations& expected_;
  std::map<const Node*, int> subjects_;
};

std::string spelled(const std::optional<TensorSummary>& tensor) {
  if (!tensor) return "a value that is not a tensor";
  std::vector<std::string> sizes;
  for (const TensorSummary::Axis& axis : tensor->axes) sizes.push_back(axis.text);
  return fmt::format("[{}] {}", joined(sizes, ", "),
                     tensor->dtype == DType::Unknown ? "?" : name_of(tensor->dtype));
}

/// With values, what is unknown statically may be known, so `?` and `...` then match anything.
bool matches(std::string_view wanted, const TensorSummary& tensor, bool has_values) {
  const std::size_t close = wanted.rfind(']');
  const std::string_view dtype = trimmed(wanted.substr(close + 1));
  const bool is_dtype_right = dtype == "?" ? has_values || tensor.dtype == DType::Unknown
                                           : dtype.empty() || dtype == name_of(tensor.dtype);
  const std::string list = replaced(wanted.substr(1, close - 1), " ", "");
  std::vector<std::string_view> sizes;
  if (!list.empty()) sizes = split(list, ',');
  std::span<const TensorSummary::Axis> axes = tensor.axes;
  if (has_values && !sizes.empty() && sizes.front() == "..." && axes.size() + 1 >= sizes.size()) {
    sizes.erase(sizes.begin());
    axes = axes.last(sizes.size());
  }
  return is_dtype_right && std::ranges::equal(sizes, axes, [&](auto size, const auto& axis) {
           return (has_values && size == "?") || size == replaced(axis.text, " ", "");
         });
}

Report report_on(const SharedSource& script, const Expectations& expected, const std::string& mode,
                 const Inspectors& inspectors) {
  Workspace::Options options{.is_isolated = true};
  options.overrides.mode = mode == "run" ? Mode::Dynamic : parse_mode(mode);
  options.overrides.memory_limit = parse_memory("2G");
  for (const ExpectedDiagnostic& wanted : expected.diagnostics) {
    options.overrides.extend_select.insert(wanted.code);
  }
  Workspace workspace(options);
  workspace.sources.pin(script);
  const auto evaluate = mode == "run" ? run : check;
  Report report =
      evaluate(workspace.open(script->path()), workspace.options_for(script->path()), inspectors);
  workspace.finish(report);
  return report;
}

class Trial {
 public:
  Trial(const SharedSource& script, const Expectations& expected, const std::string& mode)
      : script_(*script),
        expected_(expected),
        mode_(mode),
        witness_(*script, expected),
        report_(report_on(script, expected, mode, {&witness_, &slips_})) {}

  void judge() const {
    judge_diagnostics();
    judge_shapes();
    if (!has_values()) return;
    for (const int line : witness_.unproved) fail(line, "this assertion was not proved");
  }

 private:
  bool has_values() const { return mode_ == "dynamic" || mode_ == "run"; }
  bool ended_early() const { return has_values() && report_.has_errors(); }

  void fail(int line, const std::string& message) const {
    ADD_FAIL_CHECK_AT(script_.path().c_str(), line, mode_, ": ", message);
  }

  /// A diagnostic in an imported file is expected at the script's call.
  const Location& place_of(const Diagnostic& diagnostic) const {
    const bool is_elsewhere = diagnostic.location.file != script_.path();
    return is_elsewhere && !diagnostic.called_from.empty() ? diagnostic.called_from.front()
                                                           : diagnostic.location;
  }

  void judge_diagnostics() const {
    std::set<const ExpectedDiagnostic*> met;
    for (const Diagnostic& found : report_.diagnostics) {
      const Location& at = place_of(found);
      const auto wanted = std::ranges::find_if(expected_.diagnostics, [&](const auto& candidate) {
        return !met.contains(&candidate) && candidate.code == found.code &&
               candidate.severity == found.severity && at.begin.line <= candidate.line &&
               candidate.line <= at.end.line;
      });
      if (wanted != expected_.diagnostics.end()) {
        met.insert(&*wanted);
      } else if (found.severity != Severity::Note) {
        fail(at.begin.line, "unexpected " + render_diagnostic(found, {}));
      }
    }
    for (const ExpectedDiagnostic& wanted : expected_.diagnostics) {
      if (met.contains(&wanted) || ended_early()) continue;
      fail(wanted.line, fmt::format("missing {}[{}]", name_of(wanted.severity), wanted.code));
    }
  }

  void judge_shapes() const {
    for (const auto& [line, wanted] : expected_.shapes) {
      const auto seen = witness_.shapes.find(line);
      if (seen == witness_.shapes.end()) {
        // A static run reaches every statement, and a dynamic one only those on its path.
        const bool is_off_path = has_values() && script_.line(line).starts_with(' ');
        if (!ended_early() && !is_off_path) fail(line, "this statement gave no value");
      } else if (!seen->second || !matches(wanted, *seen->second, has_values())) {
        fail(line, fmt::format("expected {}, found {}", wanted, spelled(seen->second)));
      }
    }
  }

  const SourceFile& script_;
  const Expectations& expected_;
  std::string mode_;
  Witness witness_;
  SlipDetector slips_;
  Report report_;
};

}  // namespace

void check_script(const SharedSource& script, const std::vector<std::string>& default_modes) {
  const Expectations expected = expectations_of(*script);
  for (const std::string& mode : expected.modes.empty() ? default_modes : expected.modes) {
    CHECK_NOTHROW(Trial(script, expected, mode).judge());
  }
}

std::string wording_of(const SharedSource& script) {
  const Expectations expected = expectations_of(*script);
  const std::string mode = expected.modes.empty() ? "auto" : expected.modes.front();
  return render_diagnostics(report_on(script, expected, mode, {}), {});
}

}  // namespace tsensor::testing
