#include "cli/lsp/scheduler.hpp"

#include <algorithm>
#include <functional>

#include "cli/project/files.hpp"

namespace tsensor::lsp {

void Scheduler::State::cancel() {
  if (attempt) attempt->is_cancelled = true;
  attempt = nullptr;
  changes_since_start.clear();
}

void Scheduler::invalidate(const Task& task) {
  State& state = states_[task];
  if (state.turn == 0) state.turn = ++turns_;
  state.cancel();
  state.is_current = state.is_urgent = false;
  state.is_due = task.purpose == Purpose::Diagnostics;
}

void Scheduler::hurry(const Task& task) {
  State& state = states_[task];
  if (state.is_current || state.is_urgent) return;
  state.is_due = state.is_urgent = true;
  state.turn = ++turns_;
  make_room();
}

void Scheduler::remove(const Task& task) {
  states_[task].cancel();
  states_.erase(task);
}

bool Scheduler::is_current(const Task& task) const {
  const auto found = states_.find(task);
  return found != states_.end() && found->second.is_current;
}

std::vector<Task> Scheduler::tasks() const {
  std::vector<Task> all;
  all.reserve(states_.size());
  for (const auto& entry : states_) all.push_back(entry.first);
  return all;
}

std::vector<Task> Scheduler::note(const FileChange& change) {
  std::vector<Task> touched;
  for (auto& [task, state] : states_) {
    if (state.attempt) state.changes_since_start.push_back(change);
    if (state.dependencies.are_touched_by(change)) touched.push_back(task);
  }
  return touched;
}

std::shared_ptr<const Attempt> Scheduler::start_next() {
  std::size_t running = 0;
  std::size_t in_background = 0;
  std::vector<FileChange> in_hand;
  for (const auto& [task, state] : states_) {
    if (state.attempt) ++running;
    if (state.attempt && !state.is_urgent) ++in_background;
    if (state.is_urgent && task.purpose == Purpose::Diagnostics)
      in_hand.push_back({absolute_path(task.name), Aspect::Source});
  }
  if (running >= kMostRunning) return nullptr;
  std::pair<const Task, State>* best = nullptr;
  for (auto& entry : states_) {
    const State& state = entry.second;
    if (!state.is_due || state.attempt) continue;
    if (best != nullptr && state.priority() < best->second.priority()) continue;
    // Importers follow the file that is being typed in, since the next key would cancel them.
    if (state.is_urgent ||
        (in_background < kMostInBackground && !state.dependencies.are_touched_by(in_hand)))
      best = &entry;
  }
  if (best == nullptr) return nullptr;
  State& state = best->second;
  state.attempt = std::make_shared<Attempt>();
  state.attempt->task = best->first;
  return state.attempt;
}

bool Scheduler::finish(const Attempt& attempt, Dependencies dependencies) {
  if (attempt.is_cancelled) return false;
  State& state = states_.at(attempt.task);
  state.dependencies = std::move(dependencies);
  state.is_current = !state.dependencies.are_touched_by(state.changes_since_start);
  if (state.is_current) state.is_due = state.is_urgent = false;
  state.attempt = nullptr;
  state.changes_since_start.clear();
  return state.is_current;
}

void Scheduler::make_room() {
  std::vector<State*> rivals;
  for (auto& [task, state] : states_) {
    if (state.attempt || state.is_urgent) rivals.push_back(&state);
  }
  std::ranges::sort(rivals, std::greater(), &State::priority);
  for (std::size_t rank = kMostRunning; rank < rivals.size(); ++rank) rivals[rank]->cancel();
}

}  // namespace tsensor::lsp
