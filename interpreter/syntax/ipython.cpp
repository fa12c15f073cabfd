#include "interpreter/syntax/ipython.hpp"

#include <algorithm>
#include <optional>
#include <unordered_set>
#include <utility>

#include "interpreter/syntax/lines.hpp"
#include "interpreter/syntax/statement_scanner.hpp"

namespace tsensor::syntax {
namespace {

std::string_view without_indent(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
}

bool starts_with_any(std::string_view text, std::string_view characters) {
  return !text.empty() && characters.find(text[0]) != std::string_view::npos;
}

/// The line after `prompt`, which may be indented, and the one space that follows it.
std::optional<std::string_view> after_prompt(std::string_view line, std::string_view prompt) {
  line = without_indent(line);
  if (!line.starts_with(prompt)) return std::nullopt;
  line.remove_prefix(prompt.size());
  return line.substr(line.starts_with(' ') ? 1 : 0);
}

/// After `>>>` or `In [1]:`.
std::optional<std::string_view> after_first_prompt(std::string_view line) {
  const std::optional<std::string_view> number = after_prompt(line, "In [");
  if (!number) return after_prompt(line, ">>>");
  const std::size_t digits = std::min(number->find_first_not_of("0123456789"), number->size());
  return after_prompt(number->substr(digits), "]:");
}

/// After `...` or `....:`.
std::optional<std::string_view> after_later_prompt(std::string_view line) {
  line = without_indent(line);
  if (!line.starts_with("...")) return std::nullopt;
  const std::size_t dots = std::min(line.find_first_not_of('.'), line.size());
  return after_prompt(line, line.substr(0, line.substr(dots).starts_with(':') ? dots + 1 : 3));
}

/// Databricks names a whole cell's language with a single `%`.
bool names_a_language(const Magic& magic) {
  constexpr std::string_view kLanguages[] = {"fs", "md", "r", "scala", "sh"};
  return std::ranges::count(kLanguages, magic.name) != 0 ||
         (magic.name == "sql" && magic.arguments.empty());
}

class Translator {
 public:
  explicit Translator(std::string_view text)
      : text_(text), result_{std::string(text), cells_in(text)} {}

  Translation run() && {
    for (const Cell& cell : result_.cells) {
      cell_ = text_.substr(cell.span.begin, cell.span.end - cell.span.begin);
      if (cell_.ends_with('\n')) cell_.remove_suffix(1);
      state_ = {};
      for (std::uint32_t at = cell.span.begin; at < cell.span.end; at = line_end_ + 1) {
        line_end_ = std::min<std::size_t>(text_.find('\n', at), cell.span.end);
        translate_line(text_.substr(at, line_end_ - at));
      }
    }
    return std::move(result_);
  }

 private:
  struct CellState {
    StatementScanner scanner;
    /// The indentation of the first line of code, which IPython takes off every line.
    std::optional<std::string_view> margin;
    bool has_prompts = false;
  };

  /// Every view here is into `text_`.
  std::uint32_t offset_of(std::string_view part) const { return part.data() - text_.data(); }
  std::uint32_t cell_end() const { return offset_of(cell_) + cell_.size(); }
  void fill(std::uint32_t begin, std::uint32_t end, char with) {
    std::fill_n(result_.python.begin() + begin, end - begin, with);
  }

  void translate_line(std::string_view line) {
    const std::uint32_t begin = offset_of(line);
    line = without_prompt(line);
    fill(begin, offset_of(line), '\f');
    if (state_.scanner.is_open()) {
      state_.scanner.feed(line);
      return;
    }
    const std::string_view code = without_indent(line);
    if (code.empty() || code.starts_with('#')) return;
    std::string_view indent = line.substr(0, line.size() - code.size());
    const std::string_view margin = state_.margin.value_or(indent);
    state_.margin = margin;
    if (indent.starts_with(margin)) indent.remove_prefix(margin.size());
    // The body of a cell magic is a cell in its turn.
    if (code.starts_with("%%") && indent.empty()) state_.margin.reset();

    const std::uint32_t start = translate_statement(code);
    fill(begin, start, '\f');
    result_.python.replace(start - indent.size(), indent.size(), indent);
  }

  std::string_view without_prompt(std::string_view line) {
    if (state_.has_prompts) {
      if (const std::optional<std::string_view> rest = after_later_prompt(line)) return *rest;
    }
    if (state_.scanner.is_open()) return line;
    const std::optional<std::string_view> rest = after_first_prompt(line);
    state_.has_prompts = state_.has_prompts || rest.has_value();
    return rest.value_or(line);
  }

  /// Returns where the Python starts, past the magics that only run it.
  std::uint32_t translate_statement(std::string_view code) {
    std::optional<Span> timed;
    while (true) {
      const std::optional<Magic> magic = magic_in(code);
      if (!magic) {
        translate_python(code);
        break;
      }
      const bool has_body = code.starts_with("%%") || names_a_language(*magic);
      const std::string_view statement = statement_of(*magic).value_or("");
      if (has_body && !runs_its_body(*magic)) {
        const std::string_view body = text_.substr(line_end_, cell_end() - line_end_);
        line_end_ = cell_end();
        add_command(code, effect_of({magic->name, magic->arguments, body}));
        break;
      }
      const bool has_statement = !statement.empty() && !starts_with_any(statement, "#\\");
      if (magic->name == "timeit" && !timed && (has_body || has_statement)) {
        timed = {offset_of(code), has_body ? cell_end() : line_end_};
      }
      if (!has_statement) {
        add_magic(code, *magic);
        break;
      }
      code = statement;
    }
    if (timed && (result_.timed.empty() || result_.timed.back().span.end < timed->begin)) {
      result_.timed.push_back({*timed, offset_of(code)});
    }
    return offset_of(code);
  }

  std::optional<Magic> magic_in(std::string_view code) const {
    if (code.starts_with('%')) return read_magic(code.substr(code.starts_with("%%") ? 2 : 1));
    const Magic magic = read_magic(code);
    return is_automagic(magic.name) && !may_be_python(magic, code) ? std::optional(magic)
                                                                   : std::nullopt;
  }

  /// IPython takes `cd data` for `%cd data`, unless `cd` is a variable.
  bool may_be_python(const Magic& magic, std::string_view code) const {
    const std::string_view rest = magic.arguments;
    if (!rest.empty() && rest.size() == code.size() - magic.name.size()) return true;
    if (!rest.empty() && (is_word_character(rest[0]) || starts_with_any(rest, "\"'"))) {
      return is_reserved_word(read_magic(rest).name);
    }
    const bool is_whole_cell =
        cell_.find_first_not_of(" \t\n") == offset_of(code) - offset_of(cell_) &&
        cell_.find_last_not_of(" \t\n") + offset_of(cell_) < line_end_;
    const bool assigns = rest.find('=') <= rest.find_first_not_of("+-*/@%&|^<>") && !rest.empty();
    return !is_whole_cell || assigns || starts_with_any(rest, ",:([") ||
           variables_.contains(magic.name);
  }

  /// For a line that starts a statement, and not with a magic.
  void translate_python(std::string_view code) {
    if (starts_with_any(code, "!?")) return add_command(code, {});
    // `/f a b`, `,f a b` and `;f a b` are calls.
    if (starts_with_any(code, "/,;")) return add_command(code, effect_of({"time", code}));

    StatementScanner scanner;
    const std::string_view bare = scanner.feed(code);
    const Span span{offset_of(code), line_end_};
    for (const Span name : names_maybe_bound(text_, span)) {
      variables_.insert(text_.substr(name.begin, name.end - name.begin));
    }
    if (const std::size_t equals = scanner.first_equals(); equals != std::string_view::npos) {
      const std::string_view value = without_indent(code.substr(equals + 1));
      if (value.starts_with('!')) return add_command(value, {});
      if (value.starts_with('%')) return translate_assigned_magic(value);
    }
    if (!scanner.is_open() && bare.substr(0, bare.find_last_not_of(" \t") + 1).ends_with('?')) {
      return add_command(code, {});
    }
    state_.scanner = std::move(scanner);
  }

  void translate_assigned_magic(std::string_view code) {
    const Magic magic = read_magic(code.substr(1));
    const std::string_view value = statement_of(magic).value_or("");
    if (magic.name != "time" || value.empty() || starts_with_any(value, "%!#")) {
      return add_magic(code, magic);
    }
    fill(offset_of(code), offset_of(value), ' ');
    state_.scanner.feed(value);
  }

  void add_magic(std::string_view code, Magic magic) {
    join_continued_lines();
    magic.arguments =
        text_.substr(offset_of(magic.arguments), line_end_ - offset_of(magic.arguments));
    add_command(code, effect_of(magic));
  }

  void join_continued_lines() {
    while (line_end_ < cell_end() && text_[line_end_ - 1] == '\\') {
      line_end_ = std::min<std::size_t>(text_.find('\n', line_end_ + 1), cell_end());
    }
  }

  /// The command reaches from `code` to the end of the line.
  void add_command(std::string_view code, MagicEffect effect) {
    join_continued_lines();
    const Span span{offset_of(code), line_end_};
    fill(span.begin, span.end, ' ');
    result_.python[span.begin] = '0';
    result_.commands.push_back({span, std::move(effect)});
  }

  std::string_view text_;
  Translation result_;
  /// The names that the lines so far may have bound.
  std::unordered_set<std::string_view> variables_;

  /// Without its last line end.
  std::string_view cell_;
  CellState state_;
  /// The end of the current line, and of what a command has taken with it.
  std::uint32_t line_end_ = 0;
};

}  // namespace

Translation translate_cells(std::string_view text) { return Translator(text).run(); }

}  // namespace tsensor::syntax
