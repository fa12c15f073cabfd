#include "interpreter/libraries/embedder/statements.hpp"

#include "interpreter/syntax/lines.hpp"

namespace tsensor::embedder {

using syntax::is_word_character;

std::vector<std::string_view> statements_of(std::string_view text) {
  const auto next_statement = [text](std::size_t at) {
    while ((at = text.find('\n', at)) != std::string_view::npos && ++at < text.size())
      if (is_word_character(text[at]) || text[at] == '@') return at;
    return text.size();
  };
  std::vector<std::string_view> statements;
  const bool starts_at_once = !text.empty() && (is_word_character(text[0]) || text[0] == '@');
  for (std::size_t begin = starts_at_once ? 0 : next_statement(0); begin < text.size();) {
    std::size_t head = begin;
    while (head < text.size() && text[head] == '@') head = next_statement(head);
    const std::size_t end = next_statement(head);
    statements.push_back(text.substr(begin, end - begin));
    begin = end;
  }
  return statements;
}

}  // namespace tsensor::embedder
