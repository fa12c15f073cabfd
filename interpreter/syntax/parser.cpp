#include "interpreter/syntax/parser.hpp"

#include <fmt/core.h>
#include <tree_sitter/api.h>
#include <utf8proc.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <memory>
#include <span>
#include <utility>

#include "interpreter/syntax/parser_input.hpp"

extern "C" const TSLanguage* tree_sitter_python();

namespace tsensor::syntax {
namespace {

// clang-format off
constexpr std::string_view kRuleNames[] = {
  "aliased_import", "argument_list", "as_pattern", "as_pattern_target", "assert_statement",
  "assignment", "attribute", "augmented_assignment", "await", "binary_operator", "block",
  "boolean_operator", "break_statement", "call", "case_clause", "case_pattern",
  "class_definition", "class_pattern", "comparison_operator", "complex_pattern",
  "concatenated_string", "conditional_expression", "constrained_type", "continue_statement",
  "decorated_definition", "decorator", "default_parameter", "delete_statement", "dict_pattern",
  "dictionary", "dictionary_comprehension", "dictionary_splat", "dictionary_splat_pattern",
  "dotted_name", "elif_clause", "ellipsis", "else_clause", "except_clause", "except_group_clause",
  "expression_list", "expression_statement", "false", "finally_clause", "float", "for_in_clause",
  "for_statement", "format_expression", "format_specifier", "function_definition",
  "future_import_statement", "generator_expression", "generic_type", "global_statement",
  "identifier", "if_clause", "if_statement", "import_from_statement", "import_prefix",
  "import_statement", "integer", "interpolation", "keyword_argument", "keyword_pattern",
  "keyword_separator", "lambda", "lambda_parameters", "list", "list_comprehension",
  "list_pattern", "list_splat", "list_splat_pattern", "match_statement", "member_type", "module",
  "named_expression", "none", "nonlocal_statement", "not_operator", "pair", "parameters",
  "parenthesized_expression", "parenthesized_list_splat", "pass_statement", "pattern_list",
  "positional_separator", "raise_statement", "relative_import", "return_statement", "set",
  "set_comprehension", "slice", "splat_pattern", "splat_type", "string", "subscript", "true",
  "try_statement", "tuple", "tuple_pattern", "type", "type_alias_statement", "type_conversion",
  "type_parameter", "typed_default_parameter", "typed_parameter", "unary_operator",
  "union_pattern", "union_type", "while_statement", "wildcard_import", "with_clause", "with_item",
  "with_statement", "yield",
};
// clang-format on
static_assert(std::size(kRuleNames) == static_cast<std::size_t>(Rule::Wildcard));
static_assert(std::ranges::is_sorted(kRuleNames));

struct SymbolMeaning {
  Rule rule = Rule::Other;
  bool starts_line = false;
};

std::vector<SymbolMeaning> read_symbols() {
  const TSLanguage* language = tree_sitter_python();
  std::vector<SymbolMeaning> meanings(ts_language_symbol_count(language));
  for (std::size_t symbol = 0; symbol < meanings.size(); ++symbol) {
    const std::string_view name = ts_language_symbol_name(language, symbol);
    SymbolMeaning& meaning = meanings[symbol];
    if (name == "_") meaning.rule = Rule::Wildcard;
    if (ts_language_symbol_type(language, symbol) != TSSymbolTypeRegular) continue;
    const auto* found = std::ranges::lower_bound(kRuleNames, name);
    if (found == std::end(kRuleNames) || *found != name) continue;
    meaning.rule = static_cast<Rule>(found - std::begin(kRuleNames));
    const bool is_inner_clause = meaning.rule == Rule::IfClause ||
                                 meaning.rule == Rule::ForInClause ||
                                 meaning.rule == Rule::WithClause;
    meaning.starts_line = name.ends_with("_statement") || name.ends_with("_definition") ||
                          name == "decorator" || (name.ends_with("_clause") && !is_inner_clause);
  }
  return meanings;
}

using Tree = std::unique_ptr<TSTree, decltype(&ts_tree_delete)>;

Tree run_parser(std::string_view text, const TSTree* edited = nullptr) {
  thread_local const auto parser = [] {
    std::unique_ptr<TSParser, decltype(&ts_parser_delete)> made(ts_parser_new(), ts_parser_delete);
    ts_parser_set_language(made.get(), tree_sitter_python());
    return made;
  }();
  return {ts_parser_parse_string(parser.get(), edited, text.data(), text.size()), ts_tree_delete};
}

TSPoint point_at(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return {static_cast<std::uint32_t>(std::ranges::count(before, '\n')),
          static_cast<std::uint32_t>(offset - (before.rfind('\n') + 1))};
}

/// The one replacement that turns `from` into `to`.
TSInputEdit edit_between(std::string_view from, std::string_view to) {
  const std::uint32_t start = std::ranges::mismatch(from, to).in1 - from.begin();
  const std::uint32_t same_end =
      std::mismatch(from.rbegin(), from.rend() - start, to.rbegin(), to.rend() - start).first -
      from.rbegin();
  const std::uint32_t old_end = from.size() - same_end;
  const std::uint32_t new_end = to.size() - same_end;
  return {start,
          old_end,
          new_end,
          point_at(from, start),
          point_at(from, old_end),
          point_at(to, new_end)};
}

Tree run_parser_on_edit(std::string_view text) {
  thread_local std::string last_text;
  thread_local Tree last(nullptr, ts_tree_delete);
  if (last) {
    const TSInputEdit edit = edit_between(last_text, text);
    ts_tree_edit(last.get(), &edit);
  }
  last = run_parser(text, last.get());
  last_text = text;
  return {ts_tree_copy(last.get()), ts_tree_delete};
}

class Cursor {
 public:
  explicit Cursor(const Tree& tree) : cursor_(ts_tree_cursor_new(ts_tree_root_node(tree.get()))) {}
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  ~Cursor() { ts_tree_cursor_delete(&cursor_); }

  TSNode node() const { return ts_tree_cursor_current_node(&cursor_); }
  bool down() { return ts_tree_cursor_goto_first_child(&cursor_); }
  bool along() { return ts_tree_cursor_goto_next_sibling(&cursor_); }
  bool up() { return ts_tree_cursor_goto_parent(&cursor_); }

 private:
  TSTreeCursor cursor_;
};

/// Whether a string has no fields. The stand-in has no other braces inside strings.
bool is_one_piece(std::string_view stand_in, Span string) {
  return stand_in.substr(string.begin, string.end - string.begin).find('{') ==
         std::string_view::npos;
}

bool is_display(const Syntax& syntax) {
  return syntax.is(Rule::List) || syntax.is(Rule::Tuple) || syntax.is(Rule::Set) ||
         syntax.is(Rule::Dictionary);
}

/// Makes Syntax of some lines of a stand-in.
class LineParser {
 public:
  LineParser(std::string_view stand_in, std::pmr::memory_resource& memory)
      : stand_in_(stand_in), allocator_(&memory) {}

  /// Null if the tree has an error, or if a statement runs on past the end of its line, which the
  /// grammar allows.
  Syntax* parse(const std::vector<Line>& lines, Novelty novelty) {
    const std::vector<Batch> batches = batches_in(stand_in_, lines);
    Syntax* module = parse_without(lines, batches, novelty);
    if (batches.empty() || (module != nullptr && add_batches(batches))) return module;
    return parse_without(lines, {}, novelty);
  }

 private:
  Syntax* parse_without(std::span<const Line> lines, std::span<const Batch> batches,
                        Novelty novelty) {
    ParserInput input(stand_in_);
    for (const Line& line : lines) {
      // The grammar counts at most 255 columns, so it is given one for each level.
      input.add(std::string(line.depth, ' '), line.span.begin - line.depth);
      Span rest = line.span;
      for (; !batches.empty() && batches[0].span.end < rest.end; batches = batches.subspan(1))
        input.add({std::exchange(rest.begin, batches[0].span.end), batches[0].span.begin});
      line.is_stub ? input.add("_", rest.begin) : input.add(rest);
      input.add("\n", rest.end);
    }
    long_displays_.clear();
    Syntax* module = read_tree(input, lines, novelty);
    if (module == nullptr) return nullptr;
    const auto end = static_cast<std::uint32_t>(stand_in_.size());
    module->span = {lines.empty() ? end : lines.front().span.begin, end};
    return module;
  }

  /// False unless each batch proves to be elements of a display, between two of its others.
  bool add_batches(const std::vector<Batch>& batches) {
    const std::map<std::uint32_t, Syntax*> displays = std::move(long_displays_);
    std::map<std::uint32_t, Syntax*> last_added;
    for (const auto [opener, span] : batches) {
      const char bracket = stand_in_[opener];
      ParserInput input(stand_in_);
      input.add({&bracket, 1}, span.begin - 1);
      input.add(span);
      input.add(bracket == '(' ? ")\n" : bracket == '[' ? "]\n" : "}\n", span.end);
      const Syntax* module = read_tree(input, {}, Novelty::New);
      const auto display = displays.find(opener);
      if (module == nullptr || display == displays.end()) return false;
      const Syntax& batch = *module->first->first;
      Syntax*& before = last_added.try_emplace(opener, display->second->first).first->second;
      if (!batch.is(display->second->rule) || before == nullptr || batch.first == nullptr)
        return false;
      while (before->next != nullptr && before->next->span.begin < span.begin)
        before = before->next;
      if (before->span.end >= span.begin) return false;
      Syntax& last = batch.last();
      last.next = std::exchange(before->next, batch.first);
      before = &last;
    }
    return true;
  }

  Syntax* read_tree(ParserInput& input, std::span<const Line> lines, Novelty novelty) {
    static const std::vector<SymbolMeaning> meanings = read_symbols();
    const Tree tree =
        novelty == Novelty::Edit ? run_parser_on_edit(input.text()) : run_parser(input.text());
    Cursor cursor(tree);
    if (ts_node_has_error(cursor.node())) return nullptr;

    Syntax* root = nullptr;
    std::vector<Syntax**> links{&root};  // Where the next node of each open level goes.
    do {
      const TSNode node = cursor.node();
      const SymbolMeaning meaning = meanings[ts_node_symbol(node)];
      if (meaning.rule != Rule::Other) {
        const Span span = input.original(ts_node_start_byte(node), ts_node_end_byte(node));
        auto* syntax = allocator_.new_object<Syntax>(Syntax{meaning.rule, span});
        *std::exchange(links.back(), &syntax->next) = syntax;
        if (meaning.starts_line && !lines.empty() && lines[0].span.begin == span.begin)
          lines = lines.subspan(1);
        if (span.end - span.begin > kBatchBytes && is_display(*syntax))
          long_displays_[span.begin] = syntax;
        const bool is_plain_string = meaning.rule == Rule::String && is_one_piece(stand_in_, span);
        if (meaning.rule != Rule::Identifier && !is_plain_string && cursor.down()) {
          links.push_back(&syntax->first);
          continue;
        }
      }
      while (links.size() > 1 && !cursor.along()) {
        cursor.up();
        links.pop_back();
      }
    } while (links.size() > 1);
    return lines.empty() ? root : nullptr;
  }

  std::string_view stand_in_;
  std::pmr::polymorphic_allocator<> allocator_;
  /// By where they begin.
  std::map<std::uint32_t, Syntax*> long_displays_;
};

/// What must stand before and after a line to make a whole statement of it.
std::pair<std::string_view, std::string_view> context_of(const Line& line) {
  switch (line.head) {
    case Head::Elif:
    case Head::Else:
      return {"if _: _\n", ""};
    case Head::Except:
    case Head::Finally:
      return {"try: _\n", ""};
    case Head::Try:
      return {"", "\nfinally: _"};
    case Head::Decorator:
      return {"", "\nclass _: _"};
    case Head::Match:
      return {"", "\n case _: _"};
    case Head::Case:
      return {"match _:\n ", ""};
    default:
      return {};
  }
}

/// A no-break space, a curly quote or the like, as code copied from a page or a paper has.
std::optional<SyntaxProblem> stray_character(std::string_view stand_in, Span line) {
  for (std::uint32_t at = line.begin; at < line.end;) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t length = utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t*>(stand_in.data() + at), line.end - at, &code);
    if (length < 1) break;
    const Span span{at, at + static_cast<std::uint32_t>(length)};
    // Names are made of the categories before this one.
    if (length > 1 && utf8proc_category(code) >= UTF8PROC_CATEGORY_PD) {
      return SyntaxProblem{span, fmt::format("invalid character U+{:04X}", code)};
    }
    at = span.end;
  }
  return std::nullopt;
}

/// Parses a line alone. The grammar's own recovery may give up on much more than one statement.
void find_problem(std::string_view stand_in, Line& line) {
  const auto [before, after] = context_of(line);
  const bool needs_body = line.opens_block && line.head != Head::Match && line.head != Head::Simple;
  std::string text(before);
  text += stand_in.substr(line.span.begin, line.span.end - line.span.begin);
  text.append(needs_body ? " del _" : "").append(after).append("\n");
  const Tree tree = run_parser(text);
  Cursor cursor(tree);
  if (!ts_node_has_error(cursor.node())) return;
  line.problem = stray_character(stand_in, line.span);
  if (line.problem) return;

  TSNode innermost = cursor.node();
  for (bool more = cursor.down(); more;) {
    const bool is_inside = ts_node_has_error(cursor.node());
    if (is_inside) innermost = cursor.node();
    more = is_inside ? cursor.down() : cursor.along();
  }
  const std::int64_t shift = line.span.begin - std::ssize(before);
  const auto in_line = [&](std::int64_t offset) {
    return static_cast<std::uint32_t>(
        std::clamp<std::int64_t>(offset + shift, line.span.begin, line.span.end));
  };
  const std::uint32_t begin = std::min(in_line(ts_node_start_byte(innermost)), line.span.end - 1);
  line.problem = {{begin, std::max(in_line(ts_node_end_byte(innermost)), begin + 1)},
                  "invalid syntax"};
}

/// Sets all but the stand-in and the comments.
void parse_outline(Outline& outline, Novelty novelty, std::pmr::memory_resource& memory,
                   Parse& result) {
  const auto try_without_faults = [&] {
    omit_faulty_statements(outline, result.omissions);
    result.module = LineParser(outline.stand_in, memory).parse(outline.lines, novelty);
    return result.module != nullptr;
  };
  if (!try_without_faults()) {
    for (Line& line : outline.lines) find_problem(outline.stand_in, line);
    if (!try_without_faults()) {
      // Each line parses and the whole does not: the file becomes one faulty statement.
      for (Line& line : outline.lines) line.statement = 0;
      outline.lines.front().problem = {outline.lines.front().span, "the file cannot be parsed"};
      try_without_faults();
    }
  }
  std::ranges::stable_sort(result.omissions, {}, [](const Omission& o) { return o.span.begin; });
}

}  // namespace

Parse parse(std::string_view text, Novelty novelty, std::pmr::memory_resource& memory) {
  Outline outline = scan_lines(text);
  arrange_lines(text, outline);
  Parse result;
  const auto is_faulty = [](const Line& line) { return line.problem.has_value(); };
  if (novelty == Novelty::Stored && std::ranges::none_of(outline.lines, is_faulty) &&
      !uses_shell(text)) {
    Skeleton skeleton = skeleton_of(outline);
    result.module = LineParser(outline.stand_in, memory).parse(skeleton.lines, novelty);
    if (result.module != nullptr) result.deferred = std::move(skeleton.bodies);
  }
  if (result.module == nullptr) parse_outline(outline, novelty, memory, result);
  result.stand_in = std::move(outline.stand_in);
  result.comments = std::move(outline.comments);
  return result;
}

Parse parse_body(std::string_view text, Span body, std::pmr::memory_resource& memory) {
  const auto start = static_cast<std::uint32_t>(text.rfind('\n', body.begin) + 1);
  text = text.substr(start, body.end - start);
  Outline outline = scan_lines(text);
  arrange_lines(text, outline, true);
  Parse result;
  parse_outline(outline, Novelty::New, memory, result);
  result.stand_in = std::move(outline.stand_in);
  move_parse(result, start);
  return result;
}

std::vector<Syntax*> move_parse(Parse& part, std::uint32_t start) {
  const auto shift = [start](Span& span) { span = {span.begin + start, span.end + start}; };
  part.start = start;
  for (Span& comment : part.comments) shift(comment);
  for (Omission& omission : part.omissions) {
    shift(omission.span);
    shift(omission.problem.span);
  }
  // A tree may be too deep for recursion.
  std::vector<Syntax*> nodes{part.module};
  for (std::size_t next = 0; next < nodes.size(); ++next) {
    shift(nodes[next]->span);
    for (Syntax& child : Siblings{nodes[next]->first}) nodes.push_back(&child);
  }
  return nodes;
}

}  // namespace tsensor::syntax
