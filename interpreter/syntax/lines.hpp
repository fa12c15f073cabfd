#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "interpreter/syntax/source_file.hpp"

namespace tsensor::syntax {

/// What a logical line begins with.
enum class Head : std::uint8_t {
  Simple,
  If,
  Elif,
  Else,
  Loop,
  Try,
  Except,
  Finally,
  With,
  Definition,
  Decorator,
  Match,
  Case,
};

/// One or more physical lines, joined by brackets or backslashes.
struct Line {
  /// From the first token to the end of the last.
  Span span;
  /// The number of blanks before the first token.
  std::uint32_t indent = 0;
  Head head = Head::Simple;
  /// Ends in a colon.
  bool opens_block = false;
  std::optional<SyntaxProblem> problem;

  // The rest is set by `arrange_lines`.
  std::uint32_t depth = 0;
  /// The index of the first line of its statement: of the `if` for an `else`.
  std::uint32_t statement = 0;

  /// Whether it is read as a lone `_`, in the place of a body that ends where it does.
  bool is_stub = false;
};

/// A text in logical lines, with the stand-in that tree-sitter reads in its place.
///
/// The grammar strays from CPython's, and the stand-in steers round that without moving any token:
/// comments, the text of strings and the line ends inside a logical line are blanked; Python 2's
/// keywords and soft keywords used as names are disguised; `&` and `^`, whose precedence the
/// grammar has the wrong way round, trade places; and a star that it would refuse becomes a plus.
/// What is newer than the grammar is disguised too: a t-string becomes an f-string, the commas of
/// `except A, B:` become bars, and the default of a type parameter is blanked.
struct Outline {
  std::string stand_in;
  std::vector<Line> lines;
  std::vector<Span> comments;
};

Outline scan_lines(std::string_view text);

/// Groups lines into statements and blocks, and finds the faults of indentation and of clause
/// order, which the grammar lets through. With `is_body`, the first line sets the margin.
void arrange_lines(std::string_view text, Outline& outline, bool is_body = false);

/// A file's lines, less the bodies that can be lowered later.
struct Skeleton {
  std::vector<Line> lines;
  /// In order.
  std::vector<Span> bodies;
};

/// For an arranged outline that has no problems.
Skeleton skeleton_of(const Outline& outline);

/// A statement that was taken out of the stand-in.
struct Omission {
  Span span;
  SyntaxProblem problem;
};

/// Replaces each statement that has a line with a problem by a lone `_`, and drops its other lines.
void omit_faulty_statements(Outline& outline, std::vector<Omission>& omissions);

/// A guess at the names that a statement binds, for text that does not parse.
std::vector<Span> names_maybe_bound(std::string_view text, Span statement);

inline bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         static_cast<unsigned char>(c) >= 0x80;
}

bool is_reserved_word(std::string_view word);

}  // namespace tsensor::syntax
