// Following each thing that a value may be.
#include <algorithm>

#include "interpreter/paths/control.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/paths/totals.hpp"
#include "interpreter/values/joiner.hpp"

namespace tsensor {
namespace {

/// Each value with alternatives among a call's arguments multiplies the work.
constexpr std::size_t kMostNestedChoices = 6;

class AlternativePaths {
 public:
  AlternativePaths(Interpreter& in, const std::function<Value(const Value&)>& action)
      : in_(in), act_(*in.activation), action_(action) {}

  /// Follows each from the current state, which it leaves as it was.
  void follow(const Alternatives& alternatives) {
    const Scoped open(act_.open_branches, act_.open_branches + 1);
    const Node* node = act_.node;
    for (const Alternative& each : alternatives) {
      auto before = std::make_unique<World>();
      const std::size_t held = in_.guesses.held.size();
      assume(each.condition, true);
      Value result;
      const Flow flow = guarded(act_, [&] { return result = action_(each.value), Flow::Next; });
      act_.node = node;
      charge_visits(in_, before->size() + (finished_ ? finished_->size() : 0));
      keep_common(in_.guesses.held_since(held, Guess::Kind::Alternative),
                  &each == alternatives.data());
      if (flow == Flow::Raise) {
        if (!act_.is_model) keep_for_handlers(in_);
        raised_.push_back(std::exchange(in_.exceptions.raised, {}));
        before->swap();
        continue;
      }
      results_.push_back({each.condition, std::move(result)});
      if (finished_) {
        Joiner joiner(finished_->start(), each.condition);
        joiner.doubts_extras = true;
        finished_->merge(joiner);
      }
      finished_.reset();
      before->swap();
      finished_ = std::move(before);
    }
  }

  /// Whether a failure that was held back is one whichever the value is.
  bool has_certain_failure() const {
    return !common_failures_.empty() ||
           (results_.empty() && std::ranges::any_of(raised_, &Raised::failed_as_alternative));
  }

  /// Goes on with the paths that did not raise.
  Value finish() {
    const bool has_slip = std::ranges::any_of(raised_, &Raised::is_model_fault);
    if (results_.empty()) {
      const auto telling = std::ranges::find_if(raised_, &Raised::is_about_tensors);
      Raised raised = telling != raised_.end() && !has_slip ? *telling : raised_.front();
      raised.is_conditional = std::ranges::any_of(raised_, [&](const Raised& other) {
        return other.is_conditional || (other.is_model_fault && !raised.is_model_fault);
      });
      raised.failed_as_alternative = std::ranges::any_of(raised_, &Raised::failed_as_alternative);
      throw std::move(raised);
    }
    finished_->swap();
    finished_.reset();
    if (!raised_.empty()) {
      act_.has_slipped = act_.has_slipped || (has_slip && act_.is_library);
      ++in_.counts.dropped_paths;
      if (const auto failed = std::ranges::find_if(raised_, &Raised::is_about_tensors);
          failed != raised_.end() && failed->failure)
        note_abandoned(
            in_, "this fails for one of the objects that it may use: " + failed->failure->message);
      mark_undecided(in_);
    }
    return join_all(results_);
  }

 private:
  void keep_common(const std::vector<const Node*>& failures, bool is_first) {
    if (is_first) common_failures_ = failures;
    std::erase_if(common_failures_,
                  [&](const Node* node) { return std::ranges::count(failures, node) == 0; });
  }

  Interpreter& in_;
  Activation& act_;
  const std::function<Value(const Value&)>& action_;
  std::unique_ptr<World> finished_;
  Alternatives results_;
  std::vector<Raised> raised_;
  std::vector<const Node*> common_failures_;
};

}  // namespace

Value for_each_alternative(Interpreter& in, const Value& value,
                           const std::function<Value(const Value&)>& action) {
  const Alternatives alternatives = alternatives_of(value);
  if (alternatives.size() == 1) return action(alternatives[0].value);
  const auto nesting = static_cast<std::size_t>(
      std::ranges::count(in.guesses.open, Guess::Kind::Alternative, &Guess::kind));
  if (in.activation == nullptr || nesting >= kMostNestedChoices || is_overdrawn(in)) {
    lose(value);
    return action(Value::unknown());
  }
  {
    AlternativePaths tentative(in, action);
    {
      const Guessing guessing(in.guesses, {Guess::Kind::Alternative, user_place(in)});
      tentative.follow(alternatives);
    }
    if (nesting > 0 || !tentative.has_certain_failure()) return tentative.finish();
  }
  AlternativePaths certain(in, action);
  certain.follow(alternatives);
  return certain.finish();
}

}  // namespace tsensor
