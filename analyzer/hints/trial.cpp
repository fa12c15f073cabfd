#include "analyzer/hints/trial.hpp"

#include <algorithm>
#include <atomic>
#include <unordered_map>

#include "analyzer/inspection/layers.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/lints/linter.hpp"
#include "interpreter/values/tensor_object.hpp"

namespace tsensor::hints {
namespace {

/// Parsing a line takes about as long as evaluating this many statements.
constexpr std::int64_t kStepsPerLine = 4;

/// Watches whether the target statement gets through.
class Referee final : public Inspector {
 public:
  Referee(const Target& target, const Candidate& edit, const std::vector<Extent>& known)
      : target_(target), edit_(edit), known_(known) {}

  bool wants_traces() const override { return true; }

  void on_failure(const Failure& failure) override {
    if (failure.place.node == nullptr || stop) return;
    const std::string& path = failure.place.file->path();
    const Span span = original(path, failure.place.node->span);
    const bool is_new = !is_known(path, span);
    const bool is_in_edit = path == edit_.location.file && contains(span, edit_.location.span);
    if (is_target(path, span) || (is_new && (!has_passed_ || is_in_edit))) {
      stop = true;
    } else if (is_new && later_failure_.empty()) {
      later_failure_ = Location::of(failure.place).line_name();
    }
  }

  void on_operation(const Operation& operation) override {
    const std::string& path = operation.place.file->path();
    const Span span = original(path, operation.place.node->span);
    // No edit could settle what depends on the data.
    if (!operation.is_proved && !operation.wants_data && is_target(path, span) &&
        same_span(span, target_.expression)) {
      is_unproved_ = true;
    }
    if (is_statement(*operation.place.node)) on_value(operation.place, Value::none());
  }

  void on_value(Place place, const Value& value) override {
    const std::string& path = place.file->path();
    const Span span = original(path, place.node->span);
    // An edit that leads to an unknown result has only blinded the checker.
    const bool is_edited = path == edit_.location.file && contains(span, edit_.location.span);
    const std::uint32_t length = place.node->span.end - place.node->span.begin;
    const bool is_callee =
        place.node->kind == NodeKind::Attribute || place.node->kind == NodeKind::Variable;
    if (is_edited && !is_callee) {
      std::uint32_t& shortest = value.is_unknown() ? shortest_unknown_ : shortest_known_;
      shortest = std::min(shortest, length);
    }
    if (!is_target(path, span)) return;
    const bool is_whole = contains(span, target_.expression) ||
                          (is_rewritten() && span.end == target_.expression.end);
    if (!is_whole || value.is_unknown()) return;
    has_passed_ = true;
    // The statement may run many times, and what counts is the time that it failed.
    if (turns_[place.node]++ > target_.turn || length < longest_) return;
    longest_ = length;
    gives_ = shapes_text(value);
    if (gives_ == "()") gives_ = "a scalar";
  }

  Outcome outcome(const Report& report) const {
    if (stop || !has_passed_) return {};
    if (shortest_unknown_ < shortest_known_) return {};
    std::string warned_line;
    for (const Diagnostic& found : report.diagnostics) {
      const Location& at = found.location;
      const Span span = original(at.file, at.span);
      if (found.severity != Severity::Warning || found.code == "syntax-error") continue;
      if (is_target(at.file, span)) return {};
      if (!is_known(at.file, span)) warned_line = at.line_name();
    }
    if (!later_failure_.empty()) return {Outcome::Grade::FailsLater, gives_, later_failure_};
    if (!warned_line.empty()) return {Outcome::Grade::WarnsElsewhere, gives_, warned_line};
    return {is_unproved_ ? Outcome::Grade::Unproved : Outcome::Grade::Clean, gives_};
  }

  /// Set once the edit has failed, to end the evaluation.
  std::atomic<bool> stop = false;

 private:
  /// Where a span of the edited text was before the edit.
  Span original(const std::string& path, Span span) const {
    if (path != edit_.location.file) return span;
    const Span old = edit_.location.span;
    const auto end = static_cast<std::uint32_t>(old.begin + edit_.replacement.size());
    const auto moved = [&](std::uint32_t offset) {
      return offset <= old.begin ? offset : offset >= end ? offset - end + old.end : old.begin + 1;
    };
    return {moved(span.begin), moved(span.end)};
  }

  /// Whether the edit replaces the whole statement, which then need be no operation itself.
  bool is_rewritten() const { return same_span(edit_.location.span, target_.statement.span); }

  bool is_target(const std::string& path, Span span) const {
    return contains(target_.statement.span, span) && path == target_.statement.file;
  }

  bool is_known(const std::string& path, Span span) const {
    return std::ranges::any_of(
        known_, [&](const Extent& each) { return contains(each.span, span) && each.file == path; });
  }

  const Target& target_;
  const Candidate& edit_;
  const std::vector<Extent>& known_;
  bool has_passed_ = false;
  bool is_unproved_ = false;
  std::string later_failure_;
  /// The lengths of the shortest expressions around the edit that gave Unknown, and anything else.
  std::uint32_t shortest_unknown_ = UINT32_MAX;
  std::uint32_t shortest_known_ = UINT32_MAX;
  std::unordered_map<const Node*, std::int64_t> turns_;
  std::uint32_t longest_ = 0;
  std::string gives_;
};

}  // namespace

Outcome Trials::run(const Target& target, const Candidate& edit) {
  Referee referee(target, edit, known_);
  const std::unique_ptr<Inspector> linter = make_linter();
  CheckOptions options = options_;
  options.evaluator.interrupt = &referee.stop;
  const Replacement replacement{edit.location.file, edit.location.span, edit.replacement};
  const Report report = evaluate(
      file_, options, {.replacement = replacement, .inspectors = {&referee, linter.get()}});
  work_ += report.steps + kStepsPerLine * file_->line_count();
  return referee.outcome(report);
}

}  // namespace tsensor::hints
