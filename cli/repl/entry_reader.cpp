#include "cli/repl/entry_reader.hpp"

#include <algorithm>
#include <utility>

namespace tsensor {
namespace {

std::string_view first_word(std::string_view line) {
  return line.substr(0, line.find_first_of(" \t:(*"));
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) != 0;
}

}  // namespace

std::vector<std::string> EntryReader::feed(std::string_view line, bool is_typed) {
  std::vector<std::string> entries;
  const auto complete = [&] {
    if (std::optional<std::string> entry = flush()) entries.push_back(std::move(*entry));
  };
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (line.starts_with(">>> ") || (is_midway() && line.starts_with("... "))) line.remove_prefix(4);
  if (!scanner_.is_open()) {
    const bool is_blank = trimmed(line).empty();
    if (is_midway() && (is_blank ? is_typed : !continues_block(line))) complete();
    if (!is_midway() && is_blank) return entries;
    if (!is_midway()) margin_ = line.substr(0, line.find_first_not_of(" \t"));
  }
  if (line.starts_with(margin_)) line.remove_prefix(margin_.size());
  const bool is_command = !is_midway() && line.starts_with(':');
  if (!scanner_.is_open() && !trimmed(line).empty()) is_decorated_ = line.starts_with('@');
  text_.append(line).append("\n");
  const std::string_view code = trimmed(scanner_.feed(line));
  const bool is_header = !scanner_.is_open() && code.ends_with(':');
  // `if x: y` on one line may still get an `else`.
  is_block_ = is_block_ || is_header || is_decorated_ || is_one_of(first_word(line), {"if", "try"});
  if (is_command || (!is_block_ && !scanner_.is_open())) complete();
  return entries;
}

std::optional<std::string> EntryReader::flush() {
  std::string entry = std::exchange(*this, {}).text_;
  return entry.empty() ? std::nullopt : std::optional(std::move(entry));
}

bool EntryReader::continues_block(std::string_view line) const {
  if (line.starts_with(margin_)) line.remove_prefix(margin_.size());
  return is_decorated_ || line.find_first_of(" \t#") == 0 ||
         is_one_of(first_word(line), {"else", "elif", "except", "finally"});
}

}  // namespace tsensor
