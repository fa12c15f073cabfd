#include "analyzer/hints/search.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace tsensor::hints {
namespace {

constexpr std::size_t kMostHints = 3;
/// The budget counts trials and evaluated statements, so that the hints do not depend on how fast
/// the machine is. A large program gets two trials, and the very largest one.
constexpr int kLargeProgramTrials = 2;
constexpr int kMostTrials = 40;
constexpr std::int64_t kMostWork = 1'200'000;
/// What may have been spent, and tried for an error, when a further hint is still looked for.
constexpr std::int64_t kMostWorkForOthers = 150'000;
constexpr int kMostTrialsForOthers = 3;

/// The search for one problem's hints.
struct Quest {
  Problem problem;
  std::vector<Hint> offered;
  std::set<std::string> ideas;
  /// The first edit that mends this error but not all its relatives.
  std::optional<Hint> partial;
  /// The quests that have a candidate in common with this one, and so perhaps their cause.
  std::set<const Quest*> relatives;
  /// That of the last hint. What is less likely is not offered beside it.
  Rank rank = Rank::Guess;
  int trials_since_offer = 0;
};

/// A quest and its candidate, for one trial.
struct Attempt {
  Quest* quest;
  Candidate candidate;
};

using EditKey = std::tuple<std::uint32_t, std::string, std::string, std::string>;

EditKey key_of_edit(const Candidate& candidate) {
  const Location& at = candidate.hint.location;
  return {at.span.begin, candidate.hint.replacement, at.file, std::string(at.text())};
}

Hint completed_hint(const Candidate& candidate, const std::string& gives) {
  Hint hint = candidate.hint;
  if (candidate.is_in_place) {
    hint.message += gives.empty() ? " fits" : " fits, and the statement then gives " + gives;
  } else {
    hint.message += gives.empty() ? ", the statement passes" : ", the statement gives " + gives;
  }
  return hint;
}

class HintSearch {
 public:
  HintSearch(const SharedSource& file, const CheckOptions& options, const Baseline& baseline,
             std::vector<Problem> problems)
      : file_(file), options_(options), baseline_(baseline) {
    for (Problem& problem : problems) quests_.push_back({std::move(problem)});
    find_relatives();
  }

  std::vector<std::vector<Hint>> run() {
    while (has_budget() && try_round()) {
    }
    std::vector<std::vector<Hint>> hints;
    for (Quest& quest : quests_) {
      if (quest.offered.empty() && quest.partial) quest.offered.push_back(*quest.partial);
      hints.push_back(std::move(quest.offered));
    }
    return hints;
  }

 private:
  /// An edit that several errors ask for goes first.
  void find_relatives() {
    std::map<EditKey, std::vector<Quest*>> askers;
    for (Quest& quest : quests_)
      for (const Candidate& each : quest.problem.candidates)
        askers[key_of_edit(each)].push_back(&quest);
    for (Quest& quest : quests_) {
      std::vector<Candidate>& candidates = quest.problem.candidates;
      for (const Candidate& each : candidates)
        for (const Quest* other : askers[key_of_edit(each)])
          if (other != &quest) quest.relatives.insert(other);
      std::stable_partition(candidates.begin(), candidates.end(), [&](const Candidate& each) {
        return each.rank != Rank::Guess && askers[key_of_edit(each)].size() > 1;
      });
    }
  }

  bool has_budget() const {
    const std::atomic<bool>* interrupt = options_.evaluator.interrupt;
    if (interrupt != nullptr && *interrupt) return false;
    return trials_ < (work_ < kMostWork       ? kMostTrials
                      : work_ < 2 * kMostWork ? kLargeProgramTrials
                                              : 0);
  }

  /// The next candidate that is worth a trial, or null.
  const Candidate* next_of(Quest& quest) const {
    std::vector<Candidate>& candidates = quest.problem.candidates;
    if (!quest.offered.empty()) {
      const bool is_done = quest.offered.size() >= kMostHints || work_ > kMostWorkForOthers ||
                           quest.trials_since_offer >= kMostTrialsForOthers;
      std::erase_if(candidates, [&](const Candidate& each) {
        return is_done || each.rank > std::min(quest.rank, Rank::Size) ||
               quest.ideas.contains(each.idea);
      });
    }
    return candidates.empty() ? nullptr : &candidates.front();
  }

  static Attempt take(Quest& quest, std::vector<Candidate>::iterator candidate) {
    Attempt attempt{&quest, std::move(*candidate)};
    quest.problem.candidates.erase(candidate);
    quest.trials_since_offer += quest.offered.empty() ? 0 : 1;
    return attempt;
  }

  /// One trial for all the edits that cannot affect each other, and one for the first other edit.
  /// Errors without a hint come first. Returns whether there was anything to try.
  bool try_round() {
    const bool all_have_one = std::ranges::all_of(
        quests_, [&](Quest& quest) { return !quest.offered.empty() || next_of(quest) == nullptr; });
    std::vector<Attempt> together;
    std::set<Extent> statements;
    Quest* alone = nullptr;
    for (Quest& quest : quests_) {
      const Candidate* next = all_have_one || quest.offered.empty() ? next_of(quest) : nullptr;
      if (next == nullptr) continue;
      if (!next->is_contained || !quest.relatives.empty() || next->edit.file != file_->path()) {
        if (alone == nullptr) alone = &quest;
      } else if (statements.insert(quest.problem.target.statement).second) {
        together.push_back(take(quest, quest.problem.candidates.begin()));
      }
    }
    if (!together.empty()) try_together(together);
    if (alone != nullptr && has_budget()) try_for_all_askers(*alone);
    return !together.empty() || alone != nullptr;
  }

  void try_for_all_askers(Quest& first) {
    const EditKey key = key_of_edit(first.problem.candidates.front());
    std::vector<Attempt> attempts;
    for (Quest& quest : quests_) {
      if (&quest != &first && !first.relatives.contains(&quest)) continue;
      const auto same = std::ranges::find(quest.problem.candidates, key, key_of_edit);
      if (same != quest.problem.candidates.end()) attempts.push_back(take(quest, same));
    }
    const Candidate& shared = attempts.front().candidate;
    settle(attempts, shared.edit, {shared.hint.location.span, shared.hint.replacement});
  }

  /// Where the outcome cannot be laid at one edit's door, each half is tried again.
  void try_together(std::span<Attempt> attempts) {
    if (attempts.empty() || !has_budget()) return;
    Edit edit{.file = file_->path()};
    for (const Attempt& attempt : attempts)
      for (const Change& change : attempt.candidate.edit.changes) edit.changes.push_back(change);
    std::ranges::sort(edit.changes, {}, [](const Change& each) { return each.span.begin; });
    const auto overlap = [](const Change& a, const Change& b) { return a.span.end > b.span.begin; };
    std::vector<Attempt> open(attempts.begin(), attempts.end());
    if (std::ranges::adjacent_find(edit.changes, overlap) == edit.changes.end())
      open = settle(attempts, edit, edit.merged(file_->text()));
    if (attempts.size() == 1) return;
    const std::size_t half = open.size() < attempts.size() ? 0 : open.size() / 2;
    try_together(std::span(open).first(half));
    try_together(std::span(open).subspan(half));
  }

  /// Runs a trial, and returns the attempts that it neither bore out nor ruled out.
  std::vector<Attempt> settle(std::span<Attempt> attempts, const Edit& edit,
                              const Change& replacement) {
    using State = Outcome::OfTarget::State;
    std::vector<const Target*> targets;
    for (const Attempt& attempt : attempts) targets.push_back(&attempt.quest->problem.target);
    Outcome outcome = run_trial(file_, options_, baseline_, edit, replacement, targets);
    ++trials_;
    work_ += outcome.work;
    for (std::size_t i = 0; i < attempts.size(); ++i)
      if (outcome.targets[i].state != State::Passes)
        outcome.still_failing.insert(attempts[i].quest->problem.failure);
    std::vector<Attempt> open;
    for (std::size_t i = 0; i < attempts.size(); ++i) {
      const auto& [state, gives] = outcome.targets[i];
      if (state == State::Passes && !outcome.does_harm) {
        offer(attempts[i], gives, outcome.still_failing);
      } else if (state != State::Fails) {
        open.push_back(attempts[i]);
      }
    }
    return open;
  }

  static void offer(const Attempt& attempt, const std::string& gives,
                    const std::set<Extent>& still_failing) {
    Quest& quest = *attempt.quest;
    bool is_partial = false;
    for (const Quest* relative : quest.relatives) {
      if (!still_failing.contains(relative->problem.failure)) continue;
      // The same mistake shows again a little further on.
      if (relative->problem.message == quest.problem.message) return;
      is_partial = true;
    }
    Hint hint = completed_hint(attempt.candidate, gives);
    if (is_partial) {
      if (!quest.partial) quest.partial = std::move(hint);
    } else if (quest.offered.size() < kMostHints &&
               (attempt.candidate.idea.empty() ||
                quest.ideas.insert(attempt.candidate.idea).second)) {
      quest.offered.push_back(std::move(hint));
      quest.rank = attempt.candidate.rank;
    }
  }

  const SharedSource& file_;
  const CheckOptions& options_;
  const Baseline& baseline_;
  std::vector<Quest> quests_;
  int trials_ = 0;
  std::int64_t work_ = 0;
};

}  // namespace

std::vector<std::vector<Hint>> find_hints(const SharedSource& file, const CheckOptions& options,
                                          const Baseline& baseline, std::vector<Problem> problems) {
  return HintSearch(file, options, baseline, std::move(problems)).run();
}

}  // namespace tsensor::hints
