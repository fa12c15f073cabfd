#include "analyzer/hints/edit.hpp"

#include <algorithm>

namespace tsensor::hints {
namespace {

/// The original offsets that an offset of the edited text lies between.
Span offset_before(const std::vector<Change>& changes, std::uint32_t offset) {
  std::int64_t growth = 0;
  for (const Change& change : changes) {
    const std::int64_t begin = change.span.begin + growth;
    if (offset <= begin) break;
    if (offset < begin + std::ssize(change.text)) return change.span;
    growth += std::ssize(change.text) - (change.span.end - change.span.begin);
  }
  const auto moved = static_cast<std::uint32_t>(offset - growth);
  return {moved, moved};
}

}  // namespace

Change Edit::merged(std::string_view text) const {
  Change whole{{changes.front().span.begin, changes.front().span.begin}, ""};
  for (const Change& change : changes) {
    if (change.span.begin > whole.span.end)
      whole.text += text.substr(whole.span.end, change.span.begin - whole.span.end);
    whole.text += change.text;
    whole.span.end = change.span.end;
  }
  return whole;
}

std::optional<Span> Edit::original(const std::string& path, Span span) const {
  if (path != file) return span;
  const Span begin = offset_before(changes, span.begin);
  const Span end = offset_before(changes, span.end);
  if (begin.begin != begin.end || end.begin != end.end) return std::nullopt;
  return Span{begin.begin, end.end};
}

Span Edit::original_hull(const std::string& path, Span span) const {
  if (path != file) return span;
  return {offset_before(changes, span.begin).begin, offset_before(changes, span.end).end};
}

bool Edit::touches(const std::string& path, Span span) const {
  return path == file && std::ranges::any_of(changes, [&](const Change& change) {
           return change.span.begin < span.end && span.begin < change.span.end;
         });
}

}  // namespace tsensor::hints
