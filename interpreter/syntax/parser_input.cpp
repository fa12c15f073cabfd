#include "interpreter/syntax/parser_input.hpp"

#include <algorithm>

namespace tsensor::syntax {
namespace {

void find_batches(std::string_view stand_in, Span line, std::vector<Batch>& batches) {
  struct Bracket {
    std::uint32_t opener = 0;
    bool is_display = false;
    /// Where a batch could begin; 0 until after the next comma.
    std::uint32_t start = 0;
  };
  std::vector<Bracket> open;
  char before = '=';
  for (std::uint32_t at = line.begin; at < line.end; ++at) {
    const char c = stand_in[at];
    if (c == '(' || c == '[' || c == '{') {
      const bool ends_operand = is_word_character(before) || before == ')' || before == ']' ||
                                before == '}' || before == '"' || before == '\'';
      open.push_back(
          {at, c == '{' || !ends_operand || stand_in.substr(0, at).ends_with("return ")});
    } else if ((c == ')' || c == ']' || c == '}') && !open.empty()) {
      open.pop_back();
    } else if (c == ',' && !open.empty() && open.back().is_display) {
      Bracket& bracket = open.back();
      if (bracket.start != 0 && at - bracket.start >= kBatchBytes) {
        batches.push_back({bracket.opener, {bracket.start, at + 1}});
        for (Bracket& each : open) each.start = 0;
      }
      if (bracket.start == 0) bracket.start = at + 1;
    }
    if (c != ' ') before = c;
  }
}

}  // namespace

void ParserInput::add(Span span) {
  constexpr std::uint32_t kShortestCut = 8;
  for (std::uint32_t at = span.begin; at < span.end;) {
    const std::uint32_t run = at++;
    const char filler = stand_in_[run];
    if (filler != ' ' && filler != 'x') continue;
    while (at < span.end && stand_in_[at] == filler) ++at;
    if (at - run < kShortestCut) continue;
    // Its first and last characters stay, for the tokens that begin or end with them.
    add(stand_in_.substr(span.begin, run + 1 - span.begin), span.begin);
    span.begin = at - 1;
  }
  add(stand_in_.substr(span.begin, span.end - span.begin), span.begin);
}

void ParserInput::add(std::string_view text, std::uint32_t offset) {
  const auto begin = static_cast<std::uint32_t>(text_.size());
  const Piece last = pieces_.back();
  if (offset - last.original != begin - last.begin) pieces_.push_back({begin, offset});
  text_ += text;
}

Span ParserInput::original(std::uint32_t begin, std::uint32_t end) {
  const auto goes_past = [&](std::size_t piece, std::uint32_t offset) {
    return piece + 1 < pieces_.size() && pieces_[piece + 1].begin <= offset;
  };
  while (goes_past(current_, begin)) ++current_;
  const Piece first = pieces_[current_];
  const Piece last = end > begin && goes_past(current_, end - 1)
                         ? std::ranges::upper_bound(pieces_, end - 1, {}, &Piece::begin)[-1]
                         : first;
  return {begin - first.begin + first.original, end - last.begin + last.original};
}

std::vector<Batch> batches_in(std::string_view stand_in, const std::vector<Line>& lines) {
  std::vector<Batch> batches;
  for (const Line& line : lines) {
    if (line.span.end - line.span.begin > 2 * kBatchBytes)
      find_batches(stand_in, line.span, batches);
  }
  return batches;
}

}  // namespace tsensor::syntax
