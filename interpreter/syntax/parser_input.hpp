#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "interpreter/syntax/lines.hpp"

namespace tsensor::syntax {

/// The text that tree-sitter reads: pieces of the stand-in, with its long runs of filler cut short.
/// A character takes tree-sitter far longer than it takes us, blank or not.
class ParserInput {
 public:
  explicit ParserInput(std::string_view stand_in) : stand_in_(stand_in) {}

  /// Pieces come in the order of the stand-in.
  void add(Span span);
  /// `text` goes in the place of whatever stands at `offset`.
  void add(std::string_view text, std::uint32_t offset);

  const std::string& text() const { return text_; }
  /// Where a range of `text` is in the stand-in. No range begins before the last one asked for.
  Span original(std::uint32_t begin, std::uint32_t end);

 private:
  struct Piece {
    std::uint32_t begin = 0;
    std::uint32_t original = 0;
  };

  std::string_view stand_in_;
  std::string text_;
  std::vector<Piece> pieces_{Piece{}};
  std::size_t current_ = 0;
};

/// Whole elements of a long list, tuple, set or dict. They are parsed apart from it, since
/// tree-sitter's tree takes hundreds of bytes for each element.
struct Batch {
  /// Where the display's opening bracket is.
  std::uint32_t opener = 0;
  /// From just after one comma to just after another.
  Span span;
};

inline constexpr std::uint32_t kBatchBytes = 4096;

/// In order. They are a guess, which parsing confirms or refutes.
std::vector<Batch> batches_in(std::string_view stand_in, const std::vector<Line>& lines);

}  // namespace tsensor::syntax
