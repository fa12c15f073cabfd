#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tsensor {

std::string_view trimmed(std::string_view text);
/// The pieces between separators; always at least one.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string joined(const std::vector<std::string>& pieces, std::string_view separator);
std::string replaced(std::string_view text, std::string_view from, std::string_view to);

/// Follows Python source a line at a time, to tell whether a statement is still open.
class StatementScanner {
 public:
  /// Returns the line without its comment.
  std::string_view feed(std::string_view line);
  /// Inside brackets or a string, or after a backslash.
  bool is_open() const { return depth_ > 0 || !quote_.empty() || is_continued_; }

 private:
  int depth_ = 0;
  std::string quote_;
  bool is_continued_ = false;
};

}  // namespace tsensor
