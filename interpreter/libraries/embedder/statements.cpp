#include "interpreter/libraries/embedder/statements.hpp"

#include <algorithm>

#include "interpreter/syntax/lines.hpp"

namespace tsensor::embedder {
namespace {

using syntax::is_word_character;

/// Takes the next word off `text`, dots included, with whatever comes before it.
std::string_view take_word(std::string_view& text) {
  while (!text.empty() && !is_word_character(text.front()))
    text.remove_prefix(text.front() == '#' ? std::min(text.find('\n'), text.size()) : 1);
  std::size_t length = 0;
  while (length < text.size() && (is_word_character(text[length]) || text[length] == '.')) ++length;
  const std::string_view word = text.substr(0, length);
  text.remove_prefix(length);
  return word;
}

/// The names that the statement at the start of `text` binds.
std::vector<std::string_view> bound_names(std::string_view text) {
  std::string_view word = take_word(text);
  if (word == "def" || word == "class") return {take_word(text)};
  std::vector<std::string_view> names;
  if (word == "from" || word == "import") {
    while (word != "import" && !word.empty()) word = take_word(text);
    while (!(word = take_word(text)).empty()) {
      if (word == "as") {
        names.back() = take_word(text);
      } else {
        names.push_back(word.substr(0, word.find('.')));
      }
    }
    return names;
  }
  // `a = b = value` and `a, b = value`.
  while (text.starts_with(" = ") || text.starts_with(", ") || text.starts_with(": ")) {
    names.push_back(word);
    const bool is_chained = text.starts_with(" = ");
    if (text.starts_with(": ") || !is_word_character(text[is_chained ? 3 : 2])) break;
    word = take_word(text);
    if (is_chained && !text.starts_with(" = ")) break;
  }
  return names;
}

}  // namespace

std::vector<Statement> statements_of(std::string_view text) {
  const auto next_statement = [text](std::size_t at) {
    while ((at = text.find('\n', at)) != std::string_view::npos && ++at < text.size())
      if (is_word_character(text[at]) || text[at] == '@') return at;
    return text.size();
  };
  std::vector<Statement> statements;
  const bool starts_at_once = !text.empty() && (is_word_character(text[0]) || text[0] == '@');
  for (std::size_t begin = starts_at_once ? 0 : next_statement(0); begin < text.size();) {
    std::size_t head = begin;
    while (head < text.size() && text[head] == '@') head = next_statement(head);
    const std::size_t end = next_statement(head);
    statements.push_back(
        {text.substr(begin, end - begin), bound_names(text.substr(head, end - head))});
    begin = end;
  }
  return statements;
}

}  // namespace tsensor::embedder
