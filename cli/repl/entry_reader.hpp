#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/strings.hpp"
#include "interpreter/syntax/statement_scanner.hpp"

namespace tsensor {

/// Groups lines into whole statements. Unlike Python's prompt it takes code as files have it:
/// indented as a whole, with blank lines inside a block or none after it, or with `>>>` in front.
class EntryReader {
 public:
  /// Returns the entries that this line completes. A blank line ends a block only if `is_typed`,
  /// rather than pasted or piped.
  std::vector<std::string> feed(std::string_view line, bool is_typed);
  /// The entry so far, if there is one.
  std::optional<std::string> flush();
  bool is_midway() const { return !text_.empty(); }

 private:
  bool continues_block(std::string_view line) const;

  std::string text_;
  std::string margin_;
  StatementScanner scanner_;
  bool is_block_ = false;
  bool is_decorated_ = false;
};

}  // namespace tsensor
