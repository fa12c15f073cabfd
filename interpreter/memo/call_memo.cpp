#include "interpreter/memo/call_memo.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "interpreter/memo/outcome.hpp"
#include "interpreter/paths/alike_items.hpp"
#include "interpreter/paths/totals.hpp"
#include "interpreter/tensors/gradients.hpp"
#include "interpreter/tensors/networks.hpp"

template <>
struct std::hash<tsensor::OuterRead> {
  std::size_t operator()(const tsensor::OuterRead& read) const {
    return std::hash<const void*>()(read.holder.get()) + read.name.hash() * 31 + read.slot;
  }
};

namespace tsensor {

/// The calls of one function on one class of object, or those of one class.
struct CallHistory {
  std::int64_t most_steps = -1;
  /// The frame whose variables the function saw. Each closure has another.
  Ref<Frame> closure;
  /// All that they have read, in the order that it was found.
  std::vector<OuterRead> reads;
  FlatSet<OuterRead> read_set;
  /// Grows whenever they change, which a call may do to its own callers' history.
  std::uint64_t revision = 0;
  /// The length of the last fingerprint.
  std::size_t words = 0;
  /// Calls that keep missing are looked up ever more seldom.
  int misses = 0;
  int calls_to_skip = 0;
};

/// A function's code and the class of its receiver.
using HistoryKey = std::pair<const void*, const void*>;
struct HistoryHash {
  std::size_t operator()(const HistoryKey& key) const {
    return SpreadHash<const void*>()(key.first) + std::hash<const void*>()(key.second);
  }
};

class CallMemo {
 public:
  HiddenState hidden;
  std::unordered_map<HistoryKey, CallHistory, HistoryHash> histories;
  std::map<Fingerprint::Key, std::unique_ptr<Outcome>> outcomes;
  std::size_t objects = 0;
  /// The layer whose call has just been missed, so that its `forward` would be too.
  const Instance* missed = nullptr;
};

namespace {

/// A shorter call costs as much to look up.
constexpr std::int64_t kLeastRecalledSteps = 10;
constexpr std::size_t kFingerprintWordsPerStep = 48;
constexpr std::size_t kMostOuterReads = 400;
constexpr int kFreeMisses = 6;
constexpr int kLongestSkipPower = 7;
/// For all outcomes together. Past it they are dropped.
constexpr std::size_t kMostKeptObjects = 100'000;

bool recalls_calls(const Interpreter& in, bool is_library) {
  const bool is_traced = in.options.traces && (in.options.traces_libraries || !is_library);
  return !is_traced && !in.is_dynamic() && !in.options.is_running && in.activation != nullptr;
}

CallMemo& memo_of(Interpreter& in) {
  if (!in.memo) in.memo = std::make_shared<CallMemo>();
  return *in.memo;
}

/// What a call can tell of the evaluation around it, and must leave as it is.
std::array<std::uint64_t, 4> surroundings_of(const Interpreter& in) {
  const auto& [default_float, default_device, x64, tracing, autocast, autocast_dtype, grad] =
      in.environment.settings;
  std::uint64_t settings = 0;
  for (const auto setting : {int(default_float), int(default_device), int(x64), int(tracing),
                             int(autocast), int(autocast_dtype), int(grad)})
    settings = settings << 8U | static_cast<std::uint64_t>(setting);
  std::uint64_t flags = 0;
  for (const bool flag :
       {in.environment.writes_data, in.muted > 0, in.counts.failures > 0,
        in.budget.step_limit < in.budget.promising_limit, in.exceptions.catchers.empty(),
        in.loaded.main->stage == Module::Stage::Done, in.guesses.is_open(Guess::Kind::Handler),
        in.gradient_doubts.has_unseen_switch, records_gradients(in)})
    flags = flags * 2 + (flag ? 1 : 0);
  return {settings, flags, in.heap.definition_changes(), in.gradient_doubts.with_own_mode.size()};
}

/// A library tells its own calls from the user's, and looks at the user's expression.
void add_caller(const Interpreter& in, Fingerprint& seen) {
  const Activation* act = in.activation;
  seen.add_address(act->frame->module.get());
  while (act->is_model && act->caller != nullptr) act = act->caller;
  seen.add_word(act->frame->module->imported_libraries * 2 + (act->is_library ? 1 : 0));
  const Node* node = in.site != nullptr ? in.site->place.node : nullptr;
  seen.add_word(node == nullptr ? 0 : node->kind == NodeKind::AugAssign ? 1 : 2);
  seen.add_address(in.environment.settings.jax_tracing != Truth::No ? node : nullptr);
}

/// Watches one call for what it reads and changes.
class Recording {
 public:
  Recording(Interpreter& in, CallHistory& history)
      : in_(in),
        history_(history),
        start_{in.heap.tick(), in.symbols.serial(), in.symbols.assumptions},
        tallies_(Tallies::of(in)),
        surroundings_(surroundings_of(in)),
        traces_(traces_of(in)),
        depth_(in.recordings.open++),
        first_read_(in.recordings.reads.size()),
        outer_since_(std::exchange(in.recordings.since, start_.time)),
        outer_written_(std::exchange(in.heap.oldest_written, UINT64_MAX)),
        site_(in.site) {
    if (site_ == nullptr) return;
    outer_site_ = *site_;
    site_->is_operation = site_->is_undecided = site_->wants_data = false;
  }
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() {
    Recordings& recordings = in_.recordings;
    recordings.open = depth_;
    recordings.spoilt = std::min(recordings.spoilt, depth_);
    recordings.since = outer_since_;
    in_.heap.oldest_written = std::min(in_.heap.oldest_written, outer_written_);
    if (!recordings.is_active()) recordings.reads.clear();
    if (site_ != nullptr) site_->take_outcome(outer_site_);
  }

  /// After the call has returned: whether it had no effect.
  bool finish() {
    tallies_ = Tallies::of(in_).since(tallies_);
    history_.most_steps = std::max(history_.most_steps, tallies_.steps);
    const bool is_pure = in_.recordings.is_active() && in_.heap.oldest_written >= start_.time &&
                         tallies_.counts.failures == 0 && !in_.budget.is_spent() &&
                         traces_of(in_) == traces_ && surroundings_of(in_) == surroundings_;
    if (is_pure) learn_reads();
    return is_pure;
  }

  std::unique_ptr<Outcome> keep(Fingerprint& seen, const Value& result) {
    if (!seen.has_same_data()) return nullptr;
    std::unique_ptr<Outcome> outcome = Outcome::keep(in_, seen, start_, result, tallies_);
    if (outcome && site_ != nullptr) outcome->site.take_outcome(*site_);
    return outcome;
  }

 private:
  /// These grow through effects that no object shows.
  static std::array<std::size_t, 4> traces_of(const Interpreter& in) {
    return {in.heap.lost.size(), in.guesses.held.size(), in.finalizable.size(),
            static_cast<std::size_t>(alike_items_given())};
  }

  void learn_reads() {
    for (const OuterRead& read : std::span(in_.recordings.reads).subspan(first_read_)) {
      const bool is_own =
          read.holder->kind() == ObjectKind::Frame && Heap::made_since(*read.holder, start_.time);
      if (is_own || !history_.read_set.insert(read).second) continue;
      history_.reads.push_back(read);
      ++history_.revision;
    }
    // The outer calls need each of them only once.
    in_.recordings.reads.resize(first_read_);
    std::ranges::copy(history_.reads, std::back_inserter(in_.recordings.reads));
  }

  Interpreter& in_;
  CallHistory& history_;
  Outcome::Start start_;
  Tallies tallies_;
  std::array<std::uint64_t, 4> surroundings_;
  std::array<std::size_t, 4> traces_;
  std::size_t depth_;
  std::size_t first_read_;
  std::uint64_t outer_since_;
  std::uint64_t outer_written_;
  Site* site_;
  Site outer_site_;
};

void note_miss(CallHistory& history) {
  if (++history.misses > kFreeMisses)
    history.calls_to_skip = 1 << std::min(history.misses - kFreeMisses, kLongestSkipPower);
}

Value recall(Interpreter& in, const Outcome& outcome, const Fingerprint& seen,
             CallHistory& history) {
  history.misses = 0;
  if (in.site != nullptr) in.site->take_outcome(outcome.site);
  if (in.recordings.is_active())
    for (const OuterRead& read : history.reads)
      in.recordings.note_read(*read.holder, read.name, read.slot);
  // The call's steps pay for the copy, but the next weighing must know of it.
  const auto made = static_cast<std::int64_t>(outcome.objects()) * 2 * work::kVisit;
  in.budget.meter.done += made;
  in.budget.meter.charged += made;
  return outcome.recall(in, seen);
}

Value look_up_call(Interpreter& in, const Value& callee, bool is_library, CallHistory& history,
                   const Arguments& arguments, Action<Value> run) {
  CallMemo& memo = *in.memo;
  in.heap.watch_definitions();
  Fingerprint seen(in, memo.hidden,
                   static_cast<std::size_t>(history.most_steps) * kFingerprintWordsPerStep,
                   history.words);
  for (const std::uint64_t word : surroundings_of(in)) seen.add_word(word);
  if (is_library) add_caller(in, seen);
  seen.add_argument(callee);
  seen.add_word(arguments.size() * 4 + (arguments.more_positional ? 2 : 0) +
                (arguments.more_keywords ? 1 : 0));
  for (const Value& value : arguments.positional) seen.add_argument(value);
  seen.add_word(arguments.keywords.size());
  for (const auto& [name, value] : arguments.keywords) {
    seen.add_word(name.hash());
    seen.add_argument(value);
  }
  for (const OuterRead& read : history.reads) seen.add_read(read);
  const std::optional<Fingerprint::Key> key = seen.finish();
  history.words = seen.words();
  if (const auto found = key ? memo.outcomes.find(*key) : memo.outcomes.end();
      found != memo.outcomes.end())
    return recall(in, *found->second, seen, history);

  note_miss(history);
  const Scoped missed(memo.missed, receiver_of(arguments));
  const std::uint64_t revision = history.revision;
  Recording recording(in, history);
  Value result = run();
  if (!recording.finish() || !key || history.revision != revision) return result;
  if (std::unique_ptr<Outcome> outcome = recording.keep(seen, result)) {
    if ((memo.objects += outcome->objects() + 1) > kMostKeptObjects) {
      memo.outcomes.clear();
      memo.objects = 0;
    }
    memo.outcomes[*key] = std::move(outcome);
  }
  return result;
}

Value run_with_history(Interpreter& in, const Value& callee, bool is_library, CallHistory& history,
                       const Arguments& arguments, Action<Value> run) {
  if (history.most_steps < 0) {
    // The first call shows what the next one's fingerprint has to cover.
    history.most_steps = 0;
    Recording recording(in, history);
    Value result = run();
    recording.finish();
    return result;
  }
  // Looking up a call on large values takes a share of its time, which the file may no longer have.
  const bool is_beyond_budget =
      in.budget.steps > budget::kProgramSteps && is_overdrawn(in, history.most_steps);
  if (history.most_steps >= kLeastRecalledSteps && history.reads.size() <= kMostOuterReads &&
      !is_beyond_budget && --history.calls_to_skip < 0) {
    history.calls_to_skip = 0;
    return look_up_call(in, callee, is_library, history, arguments, run);
  }
  const std::int64_t start = in.budget.steps;
  Value result = run();
  history.most_steps = std::max(history.most_steps, in.budget.steps - start);
  return result;
}

}  // namespace

Value call_or_recall(Interpreter& in, Function& function, const Arguments& arguments,
                     Action<Value> run) {
  const bool is_library = function.module().is_model || function.module().is_installed;
  if (!recalls_calls(in, is_library) || function.code.is_generator) return run();
  const std::int64_t start = in.budget.steps;
  Value result;
  const Instance* self = receiver_of(arguments);
  if ((function.most_steps >= 0 && function.most_steps < kLeastRecalledSteps) ||
      (self != nullptr && self == memo_of(in).missed &&
       function.code.name == entry_name(*self->type))) {
    result = run();
  } else {
    CallHistory& history =
        memo_of(in).histories[{&function.code, self != nullptr ? self->type.get() : nullptr}];
    if (function.parent->code.kind == Code::Kind::Function &&
        history.closure.get() != function.parent.get()) {
      history.closure = function.parent;
      ++history.revision;
      history.reads.clear();
      history.read_set.clear();
    }
    result = run_with_history(in, &function, is_library, history, arguments, run);
  }
  function.most_steps = std::max(function.most_steps, in.budget.steps - start);
  return result;
}

Value instantiate_or_recall(Interpreter& in, Class& type, const Arguments& arguments,
                            Action<Value> run) {
  if (!recalls_calls(in, type.is_model)) return run();
  return run_with_history(in, &type, true, memo_of(in).histories[{nullptr, &type}], arguments, run);
}

void note_model_read(Interpreter& in, const Value& value) {
  if (!in.memo->hidden.is_in(value)) return;
  if (value.is(Value::Tag::Object)) return in.recordings.note_read(*value.object(), {});
  in.recordings.spoil();
}

}  // namespace tsensor
