#include <algorithm>
#include <utility>

#include "interpreter/syntax/lines.hpp"

namespace tsensor::syntax {
namespace {

constexpr std::size_t kMaxBlockDepth = 100;  // CPython's limit.
constexpr std::uint32_t kTabStop = 8;

bool is_later_clause(Head head) {
  return head == Head::Elif || head == Head::Else || head == Head::Except || head == Head::Finally;
}

/// Whether a line continues the statement whose last clause so far is `last`.
bool continues(Head last, Head head) {
  if (last == Head::Decorator) return head == Head::Decorator || head == Head::Definition;
  switch (head) {
    case Head::Elif:
      return last == Head::If || last == Head::Elif;
    case Head::Else:
      return last == Head::If || last == Head::Elif || last == Head::Loop || last == Head::Except;
    case Head::Except:
      return last == Head::Try || last == Head::Except;
    case Head::Finally:
      return last == Head::Try || last == Head::Except || last == Head::Else;
    default:
      return false;
  }
}

void complain(Line& line, const char* message) {
  if (!line.problem) line.problem = SyntaxProblem{line.span, message};
}

class Arranger {
 public:
  Arranger(std::string_view text, Outline& outline) : text_(text), outline_(outline) {}

  void run(bool is_body) {
    if (is_body) blocks_ = {{outline_.lines[0].indent, column_of(outline_.lines[0])}};
    Line* previous = nullptr;
    for (Line& line : outline_.lines) {
      if (previous != nullptr) open_block(*previous, line);
      while (line.indent < blocks_.back().indent) close_block();
      place(line);
      previous = &line;
    }
    if (previous != nullptr && previous->opens_block) lacks_block(*previous);
    while (!blocks_.empty()) close_block();
  }

 private:
  struct Block {
    std::uint32_t indent = 0;
    std::uint32_t column = 0;
    const Line* header = nullptr;
    Line* last = nullptr;
  };

  std::uint32_t column_of(const Line& line) const {
    std::uint32_t column = 0;
    for (const char c : text_.substr(line.span.begin - line.indent, line.indent)) {
      column += c == '\t' ? kTabStop - column % kTabStop : 1;
    }
    return column;
  }

  static void lacks_block(Line& header) {
    complain(header, "expected an indented block after this line");
  }

  void open_block(Line& header, const Line& line) {
    if (header.indent != blocks_.back().indent) return;
    if (line.indent <= header.indent) {
      if (header.opens_block) lacks_block(header);
    } else if (blocks_.size() > kMaxBlockDepth) {
      complain(header, "blocks are nested too deeply");
    } else if (header.opens_block || header.problem) {
      blocks_.push_back({line.indent, column_of(line), &header});
    }
  }

  void close_block() {
    end_statement(blocks_.back());
    blocks_.pop_back();
  }

  static void end_statement(const Block& block) {
    if (block.last == nullptr) return;
    if (block.last->head == Head::Try) complain(*block.last, "expected 'except' or 'finally'");
    if (block.last->head == Head::Decorator) {
      complain(*block.last, "expected 'def' or 'class' after the decorator");
    }
  }

  void place(Line& line) {
    Block& block = blocks_.back();
    const auto index = static_cast<std::uint32_t>(&line - outline_.lines.data());
    const Line* last = block.last;
    const bool in_match = block.header != nullptr && block.header->head == Head::Match;
    if (line.head == Head::Case && !in_match) line.head = Head::Simple;
    line.depth = blocks_.size() - 1;
    line.statement = index;

    if (line.indent != block.indent) {
      const bool went_out = index > 0 && outline_.lines[index - 1].indent > line.indent;
      complain(line, went_out ? "the indentation matches no outer block" : "unexpected indent");
      // A run of such lines is one mistake.
      if (last != nullptr && (last->problem || continues(last->head, line.head))) {
        line.statement = last->statement;
      }
    } else if (last != nullptr && (continues(last->head, line.head) ||
                                   (last->problem && is_later_clause(line.head)))) {
      line.statement = last->statement;
    } else if (is_later_clause(line.head)) {
      complain(line, "this clause does not follow a statement that takes it");
    }
    if (line.statement == index) end_statement(block);
    if (column_of(line) != block.column) complain(line, "tabs and spaces are mixed in the indent");
    if (in_match) {
      if (line.head != Head::Case) complain(line, "expected 'case'");
      line.statement = block.header->statement;
    }
    block.last = &line;
  }

  std::string_view text_;
  Outline& outline_;
  std::vector<Block> blocks_{Block{}};
};

/// Words and single characters, less blanks, comments and the text of strings.
std::vector<Span> tokens_of(std::string_view text, Span span) {
  std::vector<Span> tokens;
  for (std::uint32_t at = span.begin; at < span.end;) {
    const std::uint32_t begin = at;
    const char c = text[at++];
    if (c == '#' || c == '"' || c == '\'') {
      while (at < span.end && text[at] != '\n' && (text[at++] != c || c == '#')) {
      }
    } else if (c != ' ' && c != '\t') {
      while (is_word_character(c) && at < span.end && is_word_character(text[at])) ++at;
      tokens.push_back({begin, at});
    }
  }
  return tokens;
}

}  // namespace

void arrange_lines(std::string_view text, Outline& outline, bool is_body) {
  Arranger(text, outline).run(is_body);
}

void omit_faulty_statements(Outline& outline, std::vector<Omission>& omissions) {
  std::vector<Line>& lines = outline.lines;
  if (std::ranges::none_of(lines, [](const Line& line) { return line.problem.has_value(); }))
    return;
  for (const Line& line : lines) {
    if (!lines[line.statement].problem) lines[line.statement].problem = line.problem;
  }
  std::vector<Line> kept;
  std::vector<std::uint32_t> new_index(lines.size());
  for (std::size_t next = 0; next < lines.size();) {
    const std::size_t first = next++;
    Line line = lines[first];
    new_index[first] = kept.size();
    if (line.problem) {
      while (next < lines.size() &&
             (lines[next].depth > line.depth || lines[next].statement == first)) {
        ++next;
      }
      const Span span{line.span.begin, lines[next - 1].span.end};
      omissions.push_back({span, std::move(*line.problem)});
      std::fill_n(outline.stand_in.begin() + span.begin, span.end - span.begin, ' ');
      outline.stand_in[span.begin] = '_';
      line = {
          .span = {span.begin, span.begin + 1}, .depth = line.depth, .statement = line.statement};
    }
    line.statement = new_index[line.statement];
    kept.push_back(std::move(line));
  }
  lines = std::move(kept);
}

std::vector<Span> names_maybe_bound(std::string_view text, Span statement) {
  const std::vector<Span> tokens = tokens_of(text, statement);
  const auto token = [&](std::size_t i) {
    return i < tokens.size() ? text.substr(tokens[i].begin, tokens[i].end - tokens[i].begin) : "";
  };
  const auto is_name = [&](std::size_t i) {
    const std::string_view word = token(i);
    return !word.empty() && is_word_character(word[0]) && (word[0] < '0' || word[0] > '9') &&
           !is_reserved_word(word);
  };
  const bool is_definition =
      token(0) == "@" || token(0) == "def" || token(0) == "class" || token(1) == "def";

  std::vector<Span> bound;
  std::vector<Span> targets;  // Bound if an `=` follows.
  int brackets = 0;
  bool in_binding_list = false;  // After `for` or `import`.
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view word = token(i);
    const std::string_view before = token(i - 1);
    const std::string_view after = token(i + 1);
    if (is_name(i) && before != ".") {
      if (is_definition && (before == "def" || before == "class")) return {tokens[i]};
      if (in_binding_list || before == "def" || before == "class" || before == "as" ||
          (after == ":" && token(i + 2) == "=")) {
        bound.push_back(tokens[i]);
      } else if (after != "." && after != "(" && after != "[" && before != "[") {
        targets.push_back(tokens[i]);
      }
    } else if (word == "(" || word == "[" || word == "{") {
      ++brackets;
    } else if (word == ")" || word == "]" || word == "}") {
      brackets = std::max(brackets - 1, 0);
    } else if (word == "import" || (word == "for" && brackets == 0)) {
      in_binding_list = true;
    } else if (word == "in" || (word == "\n" && brackets == 0)) {
      in_binding_list = false;
      targets.clear();
    } else if (word == "=" && brackets == 0 && after != "=" && before.find_first_of("=!<>") != 0) {
      bound.insert(bound.end(), targets.begin(), targets.end());
      targets.clear();
    }
  }
  return bound;
}

}  // namespace tsensor::syntax
