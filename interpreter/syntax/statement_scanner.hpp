#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tsensor {

/// Follows Python source a line at a time, to tell whether a statement is still open.
class StatementScanner {
 public:
  /// Returns the line without its comment.
  std::string_view feed(std::string_view line);
  /// Inside brackets or a string, or after a backslash.
  bool is_open() const { return depth_ > 0 || !quote_.empty() || is_continued_; }
  /// Where the last line has its first `=` outside brackets and strings, or npos.
  std::size_t first_equals() const { return first_equals_; }

 private:
  int depth_ = 0;
  std::string quote_;
  bool is_continued_ = false;
  std::size_t first_equals_ = std::string_view::npos;
};

}  // namespace tsensor
