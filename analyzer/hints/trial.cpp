#include "analyzer/hints/trial.hpp"

#include <algorithm>
#include <atomic>
#include <unordered_map>

#include "analyzer/inspection/layers.hpp"
#include "analyzer/inspection/operation_view.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/lints/linter.hpp"
#include "analyzer/origins/definitions.hpp"

namespace tsensor::hints {
namespace {

using State = Outcome::OfTarget::State;

/// Parsing a line takes about as long as evaluating this many statements.
constexpr std::int64_t kStepsPerLine = 8;

/// Whether an operation was proved, as far as any edit could bring that about: not where it depends
/// on the data, or on a device or a dtype that is chosen when the program runs.
bool is_settled(const Operation& operation) {
  if (operation.is_proved) return true;
  if (operation.result.is_unknown(Value::Sort::Any)) return false;
  if (operation.wants_data) return true;
  Values values{operation.result};
  for (const Operand& operand : operation.operands) values.push_back(operand.value);
  const auto tensors = tensors_in(Value::tuple(values));
  const auto is_exact = [](const auto& tensor) { return tensor->shape.is_concrete(); };
  const auto is_chosen_later = [](const auto& tensor) {
    return tensor->device == Device::Unknown || tensor->dtype == DType::Unknown;
  };
  return std::ranges::none_of(values, [](const Value& each) { return each.is_unknown(); }) &&
         std::ranges::all_of(tensors, is_exact) && std::ranges::any_of(tensors, is_chosen_later);
}

/// Watches whether the targets get through, and at what cost to the rest of the program.
class Referee final : public Ledger {
 public:
  Referee(const Baseline& baseline, const Edit& edit, std::span<const Target* const> targets)
      : baseline_(baseline), edit_(edit), targets_(targets), standing_(targets.size()) {
    outcome.targets.resize(targets.size());
    longest_.resize(targets.size());
  }

  bool wants_names() const override { return true; }

  void on_failure(const Failure& failure) override {
    if (stop) return;
    const Role* role = failure.place.node != nullptr ? &role_of(failure.place) : nullptr;
    if (role != nullptr && !role->targets.empty()) return refuse(*role);
    if (role == nullptr || role->before == nullptr || !role->before->has_failed) return harm();
    outcome.still_failing.insert({failure.place.file->path(), role->hull});
  }

  /// This is how a failure that is no error shows, such as a TypeError from a new keyword.
  void on_abandoned(Place place, std::string_view reason) override {
    if (stop || place.node == nullptr) return;
    const Role& role = role_of(place);
    const auto says = [&](std::string_view words) { return reason.find(words) != reason.npos; };
    // The program now gets further, where it may meet a limit of ours that is no fault of the edit.
    const bool may_fail = says("this fails") || says("program stops") || says("installed package");
    if ((may_fail || role.is_edited) && (role.before == nullptr || !role.before->was_abandoned))
      blame(role);
  }

  void on_unmodelled(Place place, std::string_view /*what*/) override {
    if (stop || place.node == nullptr) return;
    if (const Role& role = role_of(place); role.before == nullptr && role.is_edited) blame(role);
  }

  void on_operation(const Operation& operation) override {
    const Role& role = role_of(operation.place);
    if (!role.targets.empty()) judge_step(role, operation.place, is_settled(operation));
    if (is_statement(*operation.place.node)) see_pass(role, operation.place, Value::none());
    Ledger::on_operation(operation);
  }

  void on_assertion(Place place, bool is_proved) override {
    const Role& role = role_of(place);
    judge_step(role, place, is_proved);
    see_pass(role, place, Value::none());
    Ledger::on_assertion(place, is_proved);
  }

  void on_value(Place place, const Value& value) override {
    Ledger::on_value(place, value);
    if (!value.is_unknown(Value::Sort::Any) && !value.is_failed())
      see_pass(role_of(place), place, value);
  }

  void on_finish(Evaluator& /*evaluator*/, Report& /*report*/) override {
    if (stop) return;
    visit([&](Place place, const Knowledge& now) {
      if (const Role& role = role_of(place); is_loss(role, now)) losses_.push_back(&role);
    });
  }

  void conclude(const Report& report) {
    // Where the trial was cut short, a target that passed so far might yet have failed.
    if (stop) outcome.does_harm = true;
    for (const Role* role : losses_) blame(*role);
    for (const Diagnostic& found : report.diagnostics) {
      const Location& at = found.location;
      if (found.severity == Severity::Note || found.code == "limit-exceeded") continue;
      const Extent was{at.file, edit_.original_hull(at.file, at.span)};
      const auto alike = baseline_.diagnostics.find(found.code);
      const bool is_new = alike == baseline_.diagnostics.end() || !alike->second.contains(was);
      if (is_new && (found.severity == Severity::Warning || found.code == "syntax-error"))
        blame({.targets = targets_around(was)});
    }
  }

  Outcome outcome;
  /// Set once nothing more can be learnt, to end the evaluation.
  std::atomic<bool> stop = false;

 private:
  /// What a node of the edited program has to do with the trial.
  struct Role {
    /// Where it was before the edit.
    Span hull;
    /// Null if it is new, or was not reached.
    const Knowledge* before = nullptr;
    bool is_edited = false;
    /// Those in whose statements it stands.
    std::vector<std::size_t> targets;
  };

  const Role& role_of(Place place) {
    const auto [entry, is_new] = roles_.try_emplace(place.node);
    Role& role = entry->second;
    if (!is_new) return role;
    const std::string& path = place.file->path();
    role.hull = edit_.original_hull(path, place.node->span);
    role.is_edited = edit_.touches(path, role.hull);
    role.targets = targets_around({path, role.hull});
    if (const std::optional<Span> span = edit_.original(path, place.node->span)) {
      const auto found = baseline_.known.find({path, *span});
      if (found != baseline_.known.end()) role.before = &found->second;
    }
    return role;
  }

  std::vector<std::size_t> targets_around(const Extent& extent) const {
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      const Extent& statement = targets_[i]->statement;
      if (contains(statement.span, extent.span) && statement.file == extent.file)
        found.push_back(i);
    }
    return found;
  }

  void harm() {
    outcome.does_harm = true;
    stop = true;
  }

  void refuse(std::size_t target) {
    if (std::exchange(outcome.targets[target].state, State::Fails) == State::Fails) return;
    if (--standing_ == 0) stop = true;
  }
  void refuse(const Role& role) {
    for (const std::size_t target : role.targets) refuse(target);
  }
  void blame(const Role& role) { role.targets.empty() ? harm() : refuse(role); }

  /// The step that failed must be proved on the turn that it failed, and so must each new one.
  void judge_step(const Role& role, Place place, bool holds) {
    if (holds || stop) return;
    for (const std::size_t target : role.targets) {
      const Span failed = targets_[target]->expression;
      const bool is_due = contains(role.hull, failed)
                              ? same_span(role.hull, failed) || is_statement(*place.node)
                              : role.is_edited && role.before == nullptr;
      if (is_due && operations_at(place.node) == targets_[target]->turn) refuse(target);
    }
  }

  void see_pass(const Role& role, Place place, const Value& value) {
    if (role.targets.empty()) return;
    const std::int64_t turn = turns_[place.node]++;
    const std::uint32_t length = place.node->span.end - place.node->span.begin;
    for (const std::size_t target : role.targets) {
      Outcome::OfTarget& seen = outcome.targets[target];
      if (seen.state == State::Fails || !contains(role.hull, targets_[target]->expression))
        continue;
      seen.state = State::Passes;
      // The statement may run many times, and what counts is the time that it failed.
      if (turn > targets_[target]->turn || length < longest_[target]) continue;
      longest_[target] = length;
      seen.gives = shapes_text(value);
      if (seen.gives == "()") seen.gives = "a scalar";
    }
  }

  bool is_loss(const Role& role, const Knowledge& now) const {
    using Grade = Knowledge::Grade;
    if (role.before == nullptr) return false;
    const Knowledge& before = *role.before;
    if (before.has_failed && now.grade == Grade::Unknown && !role.targets.empty()) return true;
    // An edit may well bring in a size that has only a name.
    const Grade allowed =
        role.is_edited ? std::max(before.grade, Grade::UnknownSize) : before.grade;
    if (now.grade > allowed && now.grade != Grade::NoValue) return true;
    if (before.was_proved && now.operations > 0 && !now.was_proved) return true;
    // The operands of a product have no batch axis, and a launch may choose another batch.
    return before.leading && now.leading && !before.leading->identical(*now.leading) &&
           role.targets.empty() && !edit_.launch;
  }

  const Baseline& baseline_;
  const Edit& edit_;
  std::span<const Target* const> targets_;
  std::size_t standing_;
  std::unordered_map<const Node*, Role> roles_;
  std::unordered_map<const Node*, std::int64_t> turns_;
  /// For each target, the length of the longest expression around it that has given a value.
  std::vector<std::uint32_t> longest_;
  std::vector<const Role*> losses_;
};

}  // namespace

Target Target::of(const Failure& failure, const Ledger& ledger) {
  // A `raise` is mended when the test that led to it no longer holds.
  const Node* test = refusing_test(failure);
  const Place place{failure.place.file, test != nullptr ? test : failure.place.node};
  const Node& statement = *statement_of(place).node;
  const Node* head = statement.kind >= NodeKind::If ? value_of_statement(statement) : nullptr;
  const bool is_in_head = head != nullptr && contains(head->span, place.node->span);
  const bool is_assertion = statement.kind == NodeKind::Assert && !failure.is_operation;
  return {{place.file->path(),
           is_in_head && place.node == failure.place.node ? head->span : statement.span},
          is_assertion ? statement[0].span : place.node->span,
          ledger.operations_at(is_assertion ? &statement : place.node)};
}

Outcome run_trial(const SharedSource& file, CheckOptions options, const Baseline& baseline,
                  const Edit& edit, const Change& replacement,
                  std::span<const Target* const> targets) {
  Referee referee(baseline, edit, targets);
  const std::unique_ptr<Inspector> linter = make_linter();
  options.evaluator.interrupt = &referee.stop;
  Pass pass{.traces_libraries = false, .inspectors = {&referee, linter.get()}};
  if (edit.launch) {
    options.evaluator.launch = *edit.launch;
  } else {
    pass.replacement = {edit.file, replacement.span, replacement.text};
  }
  const Report report = evaluate(file, options, pass);
  referee.conclude(report);
  referee.outcome.work = report.steps + kStepsPerLine * file->line_count();
  return std::move(referee.outcome);
}

}  // namespace tsensor::hints
