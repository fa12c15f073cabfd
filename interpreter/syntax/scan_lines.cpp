#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "interpreter/syntax/lines.hpp"

namespace tsensor::syntax {
namespace {

// Both are CPython's limits.
constexpr std::size_t kMaxBrackets = 200;
constexpr int kMaxStringNesting = 150;

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f'; }
bool is_quote(char c) { return c == '"' || c == '\''; }
bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

Head head_of(std::string_view word) {
  static constexpr std::pair<std::string_view, Head> kHeads[] = {
      {"if", Head::If},          {"elif", Head::Elif},        {"else", Head::Else},
      {"for", Head::Loop},       {"while", Head::Loop},       {"try", Head::Try},
      {"except", Head::Except},  {"finally", Head::Finally},  {"with", Head::With},
      {"def", Head::Definition}, {"class", Head::Definition},
  };
  for (const auto& [keyword, head] : kHeads) {
    if (word == keyword) return head;
  }
  return Head::Simple;
}

struct Quoting {
  std::string_view quotes;
  bool is_raw = false;
  bool is_format = false;
};

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) { outline_.stand_in = text; }

  Outline run() && {
    while (skip_to_token()) {
      const std::uint32_t begin = at_;
      const std::size_t comment_count = outline_.comments.size();
      scan_line();
      if (!brackets_balanced_ && !distrust_brackets_) {
        distrust_brackets_ = true;
        outline_.stand_in.replace(begin, at_ - begin, text_.substr(begin, at_ - begin));
        outline_.comments.resize(comment_count);
        at_ = begin;
        scan_line();
      }
      outline_.lines.push_back(std::move(line_));
    }
    return std::move(outline_);
  }

 private:
  bool done() const { return at_ >= text_.size(); }
  char peek(std::uint32_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\n';
  }
  void cover(std::size_t count, char with) {
    count = std::min(count, text_.size() - std::min<std::size_t>(at_, text_.size()));
    std::fill_n(outline_.stand_in.data() + at_, count, with);
    at_ += count;
  }
  void complain(std::uint32_t where, std::string message) {
    if (!line_.problem) line_.problem = SyntaxProblem{{where, where + 1}, std::move(message)};
  }
  std::string_view word_at(std::uint32_t begin) const {
    std::size_t end = begin;
    while (end < text_.size() && is_word_character(text_[end])) ++end;
    return text_.substr(begin, end - begin);
  }
  std::uint32_t after_blanks(std::uint32_t from) const {
    while (from < text_.size() && is_blank(text_[from])) ++from;
    return from;
  }

  void skip_comment() {
    const std::uint32_t begin = at_;
    cover(std::min(text_.find('\n', at_), text_.size()) - at_, ' ');
    outline_.comments.push_back({begin, at_});
  }

  bool skip_to_token() {
    while (!done()) {
      if (peek() == '#') {
        skip_comment();
      } else if (peek() == '\\' && peek(1) == '\n') {
        cover(1, ' ');
      } else if (is_blank(peek()) || peek() == '\n') {
        ++at_;
      } else {
        return true;
      }
    }
    return false;
  }

  void scan_line() {
    line_ = Line{.span = {at_, at_}};
    while (line_.indent < at_ && is_one_of(text_[at_ - line_.indent - 1], " \t")) ++line_.indent;
    brackets_.clear();
    brackets_balanced_ = true;
    has_colon_ = false;
    in_type_parameters_ = false;
    type_default_.reset();
    last_token_ = token_before_ = {};
    while (!done() && (peek() != '\n' || brackets_continue())) scan_token(0);
    if (!brackets_.empty()) {
      brackets_balanced_ = false;
      complain(brackets_.back(), fmt::format("'{}' was never closed", text_[brackets_.back()]));
    }
    line_.opens_block = last_token_ == ":";
    classify_line();
  }

  /// Once a bracket has been left open, indentation says where the later lines end, so that one
  /// slip does not swallow the rest of the file.
  bool brackets_continue() const {
    if (brackets_.empty()) return false;
    if (!distrust_brackets_) return true;
    const std::uint32_t next = after_blanks(at_ + 1);
    if (next >= text_.size()) return false;
    return next - at_ - 1 > line_.indent || is_one_of(text_[next], ")]}#\n");
  }

  void classify_line() {
    const std::uint32_t begin = line_.span.begin;
    const std::string_view word = word_at(begin);
    line_.head = head_of(word == "async" ? word_at(after_blanks(begin + word.size())) : word);
    if (line_.head != Head::Simple && !has_colon_) complain(line_.span.end - 1, "expected ':'");
    if (text_[begin] == '@') line_.head = Head::Decorator;
    if (word == "case") line_.head = Head::Case;
    if (word == "match" && line_.opens_block) {
      line_.head = Head::Match;
      outline_.stand_in[begin] = 'm';
    }
  }

  void scan_token(int string_nesting) {
    const char c = peek();
    if (c == '#') return skip_comment();
    if (is_blank(c) || c == '\n') return cover(1, ' ');
    if (c == '\\' && peek(1) == '\n') return cover(2, ' ');
    const std::uint32_t begin = at_;
    if (is_word_character(c)) {
      scan_word(string_nesting);
    } else if (is_quote(c)) {
      scan_string({}, string_nesting);
    } else {
      scan_punctuation(c);
    }
    token_before_ = std::exchange(last_token_, text_.substr(begin, at_ - begin));
    line_.span.end = at_;
  }

  void scan_word(int string_nesting) {
    const std::uint32_t begin = at_;
    const std::string_view word = word_at(begin);
    at_ += word.size();
    if (is_quote(peek()) && word.size() <= 2 &&
        word.find_first_not_of("rRbBfFtTuU") == std::string_view::npos) {
      if (const std::size_t letter = word.find_first_of("tT"); letter != std::string_view::npos) {
        outline_.stand_in[begin + letter] = 'f';
      }
      return scan_string(word, string_nesting);
    }
    if (word == "print" || word == "exec" || word == "match" ||
        (word == "type" && !starts_type_alias())) {
      outline_.stand_in[begin] = '_';
    }
  }

  bool starts_type_alias() const {
    const std::string_view next = word_at(after_blanks(at_));
    return !next.empty() && !is_reserved_word(next);
  }

  /// The default of a type parameter is evaluated only on request, so nothing is lost with it.
  void blank_type_defaults(char c) {
    if (c == '[' && brackets_.empty()) {
      in_type_parameters_ =
          (token_before_ == "def" || token_before_ == "class" || token_before_ == "type") &&
          is_word_character(last_token_[0]) && !is_reserved_word(last_token_);
    }
    if (!in_type_parameters_ || brackets_.size() != 1) return;
    if (c == '=' && !type_default_) type_default_ = at_;
    if (c != ',' && c != ']') return;
    if (type_default_) {
      if (last_token_ == "=") complain(at_, "expected a default");
      std::fill_n(outline_.stand_in.begin() + *type_default_, at_ - *type_default_, ' ');
    }
    type_default_.reset();
    in_type_parameters_ = c == ',';
  }

  void scan_punctuation(char c) {
    blank_type_defaults(c);
    switch (c) {
      case '(':
      case '[':
      case '{':
        brackets_.push_back(at_);
        if (brackets_.size() > kMaxBrackets) complain(at_, "brackets are nested too deeply");
        break;
      case ')':
        close_bracket('(');
        break;
      case ']':
        close_bracket('[');
        break;
      case '}':
        close_bracket('{');
        break;
      case ':':
        has_colon_ = has_colon_ || brackets_.empty();
        break;
      case ',':
        if (brackets_.empty() && !has_colon_ && word_at(line_.span.begin) == "except") {
          return cover(1, peek(after_blanks(at_ + 1) - at_) == ':' ? ' ' : '|');
        }
        break;
      case '&':
        return cover(1, '^');
      case '^':
        return cover(1, '&');
      case '*':
        if (is_star_before_display()) return cover(1, '+');
        break;
      default:
        if (c < ' ' || is_one_of(c, "$?`\\\x7f")) complain(at_, "invalid character");
    }
    ++at_;
  }

  bool is_star_before_display() const {
    if (!is_one_of(peek(after_blanks(at_ + 1) - at_), "([{\"'")) return false;
    return last_token_.empty() || last_token_ == "," || last_token_ == "[" || last_token_ == "=" ||
           last_token_ == "in" || last_token_ == "return" || last_token_ == "yield";
  }

  void close_bracket(char opener) {
    if (brackets_.empty()) return complain(at_, fmt::format("unmatched '{}'", peek()));
    if (const char found = text_[brackets_.back()]; found != opener) {
      complain(at_, fmt::format("'{}' does not close '{}'", peek(), found));
      brackets_balanced_ = false;
    }
    brackets_.pop_back();
  }

  void scan_string(std::string_view prefix, int nesting) {
    const std::uint32_t begin = at_;
    const bool is_triple = peek(1) == peek() && peek(2) == peek();
    const Quoting quoting{.quotes = text_.substr(at_, is_triple ? 3 : 1),
                          .is_raw = prefix.find_first_of("rR") != std::string_view::npos,
                          .is_format = prefix.find_first_of("fFtT") != std::string_view::npos};
    at_ += quoting.quotes.size();
    scan_string_text(quoting, nesting, false);
    if (at_closing(quoting)) {
      at_ += quoting.quotes.size();
    } else {
      complain(begin, "the string is never closed");
    }
  }

  bool at_closing(const Quoting& quoting) const {
    return peek() == quoting.quotes[0] && text_.substr(at_).starts_with(quoting.quotes);
  }
  bool at_broken_end(const Quoting& quoting) const {
    return done() || (peek() == '\n' && quoting.quotes.size() == 1);
  }

  /// Up to the closing quotes, or in a format specification up to the field's closing brace.
  void scan_string_text(const Quoting& quoting, int nesting, bool in_specification) {
    while (!at_broken_end(quoting) && !at_closing(quoting)) {
      const char c = peek();
      if (c == '\\') {
        cover(escape_length(quoting), 'x');
      } else if (!quoting.is_format || (c != '{' && c != '}')) {
        cover(plain_length(), 'x');
      } else if (!in_specification && peek(1) == c) {
        cover(2, 'x');
      } else if (c == '{') {
        scan_field(quoting, nesting + 1);
      } else if (in_specification) {
        return;
      } else {
        complain(at_++, "a single '}' is not allowed in an f-string");
      }
    }
  }

  /// Of this character of a string, and the letters, digits and spaces after it.
  std::uint32_t plain_length() const {
    std::uint32_t length = 1;
    while (is_word_character(peek(length)) || peek(length) == ' ') ++length;
    return length;
  }

  std::uint32_t escape_length(const Quoting& quoting) const {
    if (!quoting.is_format) return 2;
    if (peek(1) == '{' || peek(1) == '}') return 1;
    if (quoting.is_raw || peek(1) != 'N' || peek(2) != '{') return 2;
    std::uint32_t length = 3;
    while (is_word_character(peek(length)) || is_one_of(peek(length), " -")) ++length;
    return peek(length) == '}' ? length + 1 : length;
  }

  void scan_field(const Quoting& quoting, int nesting) {
    const std::uint32_t begin = at_++;
    if (nesting > kMaxStringNesting) return complain(begin, "f-strings are nested too deeply");
    const std::size_t outside = brackets_.size();
    last_token_ = "{";
    while (!done() && (brackets_.size() > outside || !is_one_of(peek(), ":}"))) {
      if (peek() == '\n' && (distrust_brackets_ || line_.problem) && at_broken_end(quoting)) break;
      scan_token(nesting);
    }
    if (peek() == ':') {
      ++at_;
      scan_string_text(quoting, nesting, true);
    }
    if (peek() == '}') {
      ++at_;
    } else {
      complain(begin, "'{' was never closed");
    }
  }

  std::string_view text_;
  std::uint32_t at_ = 0;
  Outline outline_;
  bool distrust_brackets_ = false;

  Line line_;
  std::vector<std::uint32_t> brackets_;
  bool brackets_balanced_ = true;
  bool has_colon_ = false;
  std::string_view last_token_;
  std::string_view token_before_;
  bool in_type_parameters_ = false;
  /// Where the `=` of the current type parameter is.
  std::optional<std::uint32_t> type_default_;
};

}  // namespace

Outline scan_lines(std::string_view text) { return Scanner(text).run(); }

bool is_reserved_word(std::string_view word) {
  static constexpr std::string_view kWords[] = {
      "False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
      "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
      "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
      "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield",
  };
  if (word.size() < 2 || word.size() > 8) return false;
  return std::ranges::any_of(
      kWords, [&](std::string_view each) { return each[0] == word[0] && each == word; });
}

}  // namespace tsensor::syntax
