#include "analyzer/origins/wording.hpp"

#include <iterator>

#include "analyzer/origins/notes.hpp"
#include "runtime/call.hpp"
#include "runtime/symbolic/symbols.hpp"

namespace tsensor {
namespace {

/// `T is at most 512`, if that is what keeps `size` from being `other`, and was learned on the way.
std::string learned_bound(Size size, Size other) {
  size = size.resolved();
  if (size.is_number() || size.to_string().starts_with("≥")) return {};
  const Interval own = range_of(size);
  const Interval theirs = range_of(other.resolved());
  if (own.high < theirs.low) return fmt::format("{} is at most {:.0f}", size, own.high);
  if (own.low > theirs.high) return fmt::format("{} is at least {:.0f}", size, own.low);
  return {};
}

/// What the headline must add for the two sizes to be seen to differ; mostly nothing.
std::string reason_apart(Size left, Size right) {
  if ((left - right).known()) return {};
  const std::string first = learned_bound(left, right);
  const std::string second = learned_bound(right, left);
  if (!first.empty() || !second.empty())
    return first + (first.empty() || second.empty() ? "" : " and ") + second;
  const Interval gap = range_of((left - right).resolved());
  if (left.known() || right.known() || (gap.low <= 0 && gap.high >= 0)) return {};
  return fmt::format("{} is {} than {}", left, gap.low > 0 ? "more" : "less", right);
}

}  // namespace

std::string headline_of(const Failure& failure, const Diagnostic& diagnostic) {
  std::string message = diagnostic.message;
  if (failure.clash) {
    const std::string reason = reason_apart(failure.clash->first, failure.clash->second);
    if (!reason.empty()) message += fmt::format(" (here {})", reason);
  }
  if (!failure.inside.empty() && failure.layers.size() > 1)
    message = fmt::format("in {}, {}", layer_name(failure, failure.layers.size() - 1), message);
  return message;
}

Wording word_failure(const Failure& failure, const Diagnostic& diagnostic,
                     const Provenance& provenance, FileSystem* files) {
  return {headline_of(failure, diagnostic), diagnostic.cause, diagnostic.operands,
          trace_failure(failure, provenance, files)};
}

void reword(Diagnostic& error, Wording& wording, bool keeps_headline) {
  if (!keeps_headline) {
    error.message = wording.message;
    error.cause = wording.cause;
    error.operands = wording.operands;
  }
  error.notes.insert(error.notes.begin(), std::make_move_iterator(wording.notes.begin()),
                     std::make_move_iterator(wording.notes.end()));
  wording.notes.clear();
}

}  // namespace tsensor
