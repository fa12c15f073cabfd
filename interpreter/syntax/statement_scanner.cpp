#include "interpreter/syntax/statement_scanner.hpp"

#include <algorithm>

namespace tsensor {

std::string_view StatementScanner::feed(std::string_view line) {
  is_continued_ = false;
  first_equals_ = line.npos;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char next = line[i];
    if (next == '\\') {
      is_continued_ = ++i == line.size();
    } else if (!quote_.empty()) {
      if (!line.substr(i).starts_with(quote_)) continue;
      i += quote_.size() - 1;
      quote_.clear();
    } else if (next == '"' || next == '\'') {
      quote_.assign(line.substr(i).starts_with(std::string(3, next)) ? 3 : 1, next);
      i += quote_.size() - 1;
    } else if (next == '#') {
      return line.substr(0, i);
    } else if (next == '=' && depth_ == 0) {
      first_equals_ = std::min(first_equals_, i);
    } else if (next == '(' || next == '[' || next == '{') {
      ++depth_;
    } else if (next == ')' || next == ']' || next == '}') {
      depth_ = std::max(depth_ - 1, 0);
    }
  }
  if (quote_.size() == 1 && !is_continued_) quote_.clear();
  return line;
}

}  // namespace tsensor
