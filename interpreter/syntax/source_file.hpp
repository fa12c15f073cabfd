#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "interpreter/syntax/tree.hpp"

namespace tsensor {

struct TopNames;

/// Both start at 1, and columns count characters.
struct Position {
  int line = 0;
  int column = 0;
};

struct SyntaxProblem {
  Span span;
  std::string message;
};

/// An `Edit` is expected to be much like the last one on its thread, whose parse it then reuses.
/// Much of a `Stored` file may never run, so a function's body is parsed when it is first needed.
enum class Novelty : std::uint8_t { New, Edit, Stored };

/// What `SourceFile::pack` gave.
struct Packed {
  std::string_view bytes;
};

/// Where a notebook's cell begins in the text made of all its cells. Both start at 1.
struct CellStart {
  int cell = 0;
  int line = 0;
};

/// A file's text and its lowered tree. Threads may share it.
class SourceFile {
 public:
  /// `text` is UTF-8. A byte-order mark is dropped and line ends become `\n`. A statement that does
  /// not parse, or nests too deeply, is lowered to Skipped and listed in `problems`.
  SourceFile(std::string path, std::string text, Novelty novelty = Novelty::New);
  /// For the text that `packed` was made from.
  SourceFile(std::string path, std::string text, Packed packed);
  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;
  ~SourceFile();

  const std::string& path() const { return path_; }
  const std::string& text() const { return text_; }
  std::string_view text_of(Span span) const {
    return std::string_view(text_).substr(span.begin, span.end - span.begin);
  }
  Position position_of(std::uint32_t offset) const;
  int line_count() const { return static_cast<int>(line_starts_.size()); }
  /// Without its line end.
  std::string_view line(int number) const;

  const Code& top() const { return *top_; }
  /// Has every body lowered, to find them.
  std::vector<SyntaxProblem> problems() const;
  /// In order, each from its `#`.
  const std::vector<Span>& comments() const { return comments_; }

  const TopNames& top_names() const;

  /// The tree as bytes, with the bodies that have been lowered so far.
  std::string pack() const;
  /// Whether some of the tree was parsed, rather than unpacked.
  bool has_parsed() const;

  /// For a notebook, in order. Its text is laid out as `cells.hpp` says.
  std::vector<CellStart> cells;

  struct Arena;

 private:
  /// Sets all but the tree and the comments.
  void index_text();

  std::string path_;
  std::string text_;
  std::vector<std::uint32_t> line_starts_;
  std::unique_ptr<Arena> arena_;
  const Code* top_ = nullptr;
  std::vector<Span> comments_;
};

/// A node and the file that it is in.
struct Place {
  const SourceFile* file = nullptr;
  const Node* node = nullptr;

  std::string_view text() const { return file->text_of(node->span); }
  int line() const { return file->position_of(node->span.begin).line; }
};

}  // namespace tsensor
