#include <doctest/doctest.h>
#include <fmt/core.h>

#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "cli/project/files.hpp"
#include "interpreter/syntax/source_file.hpp"
#include "tests/support/locations.hpp"
#include "tests/support/sandbox.hpp"

namespace tsensor::testing {
namespace {

/// Brackets every node that has children, so that the text shows how it was grouped.
std::string grouping(const SourceFile& file, const Node* node) {
  if (node == nullptr) return "-";
  if (node->children.empty()) return std::string(file.text_of(node->span));
  std::string text(node->kind == NodeKind::Starred ? "*" : spelling_of(node->op));
  for (const Node* child : node->children)
    text.append(text.empty() ? "" : " ").append(grouping(file, child));
  return fmt::format("({})", text);
}

std::string grouping(const char* statement) {
  const SourceFile file("test.py", statement);
  REQUIRE(file.problems().empty());
  const Node& first = (*file.top().body)[0];
  return grouping(file, first.kind == NodeKind::Expression ? &first[0] : &first);
}

/// `line: message` for each problem, then the number of statements that were kept.
std::string outcome(std::string text) {
  const SourceFile file("test.py", std::move(text));
  std::string out;
  for (const SyntaxProblem& problem : file.problems())
    out += fmt::format("{}: {}; ", file.position_of(problem.span.begin).line, problem.message);
  int kept = 0;
  for (const Node* node : file.top().body->children)
    kept += node->kind == NodeKind::Skipped ? 0 : 1;
  return fmt::format("{}{} kept", out, kept);
}

/// The kind and the span of every node.
std::string outline_of(const Node* node) {
  if (node == nullptr) return "-";
  std::string text =
      fmt::format("({} {}:{}", static_cast<int>(node->kind), node->span.begin, node->span.end);
  for (const Node* child : node->children) text += outline_of(child);
  return text + (node->code != nullptr ? outline_of(node->code->body) : "") + ")";
}

void collect_bindings(const Node* node, std::string_view name, std::string& out) {
  if (node == nullptr) return;
  if (node->kind == NodeKind::Variable && node->name == name) {
    const auto [slot, depth] = node->binding;
    out += slot == Binding::kGlobal ? "global " : fmt::format("{}:{} ", depth, slot);
  }
  for (const Node* child : node->children) collect_bindings(child, name, out);
  if (node->code != nullptr) collect_bindings(node->code->body, name, out);
}

/// `depth:slot` for each use of a name.
std::string bindings(const char* text, std::string_view name) {
  const SourceFile file("test.py", text);
  std::string out;
  collect_bindings(file.top().body, name, out);
  return out;
}

TEST_CASE("expressions group as in CPython where the grammar does not") {
  CHECK(grouping("a & b ^ c") == "(^ (& a b) c)");
  CHECK(grouping("(x := a if c else b)") == "(x (c a b))");
  CHECK(grouping("[*a + b]") == "((* (+ a b)))");
  CHECK(grouping("f(*g(x))") == "(f (* (g x)))");
  CHECK(grouping("y = a, *[b] * 3") == "((a (* (* (b) 3))) y)");
  CHECK(grouping("x[*(a)]") == "(x ((* a)))");
  CHECK(grouping("type(x).a = 1") == "(1 ((type x)))");
  CHECK(grouping("with a if c else b as d: e") == "((c a b) d ((e)))");
  CHECK(grouping("x[::2, 1:]") == "(x ((- - 2) (1 - -)))");
  CHECK(grouping("a < b is  not c") == "((< a b) (is not b c))");
  CHECK(outcome("def f():\n    return (a +\n b)\n") == "1 kept");
}

TEST_CASE("the syntax of Python 3.13 and 3.14 parses") {
  CHECK(grouping("try: a\nexcept A, b.B, C,: d") == "(((a)) - - ((A (b) C) - ((d))))");
  CHECK(outcome("try: a\nexcept* A, B: pass") == "1 kept");
  CHECK(outcome("try: a\nexcept A, B as e: pass") ==
        "2: several exception classes need parentheses before 'as'; 0 kept");
  CHECK(outcome("def f[T: (int, str) = int, *Ts = *tuple[int, ...], **P = [\n int]](a=1): pass\n"
                "class C[T = dict[str, 'a,]']](B, k=1): pass\ntype A[T = int] = list[T]") ==
        "3 kept");
  CHECK(outcome("def f[T =](): pass") == "1: expected a default; 0 kept");
  CHECK(grouping("t'{a!r:{b}} {{' Rt'\\{c}'") == "(a ((b -)) c)");
  CHECK(outcome("t'a' 'b'") == "1: a t-string can be joined only to another; 0 kept");
}

TEST_CASE("names are compared in their normal form") {
  CHECK(bindings("def f(\u00B5):\n  \u03BC; \u00B5", "\u03BC") == "0:0 0:0 ");
  CHECK(bindings("\uFB01t", "fit") == "global ");
}

TEST_CASE("literals have Python's values") {
  const SourceFile file("test.py",
                        R"(x = [0x_ff, 1_0.5e1, 'a\n\u00e9' r"\n", b'\xff\101', f"{{{x = }",
                                          99999999999999999999, "\N{BULLET}"])");
  const Node& values = (*file.top().body)[0][0];
  CHECK(values[0].integer == 255);
  CHECK(values[1].real == 105.0);
  CHECK(values[2].text == "a\n\xC3\xA9\\n");
  CHECK(values[3].text == "\377A");
  CHECK(values[4][0].text == "{x = ");
  CHECK(values[4][1].integer == 'r');
  CHECK(values[5].kind == NodeKind::Opaque);
  CHECK(values[6].kind == NodeKind::Opaque);
}

TEST_CASE("names resolve to the scope that binds them") {
  CHECK(bindings("def f(a):\n  x = 1\n  return lambda: x", "x") == "0:1 1:1 ");
  CHECK(bindings("def f():\n  global x\n  x = 1", "x") == "global ");
  CHECK(bindings("def f(x):\n  def g():\n    nonlocal x\n    x = 1", "x") == "1:0 ");
  CHECK(bindings("def f(x):\n  class C:\n    x = 1\n    def g(): x", "x") == "0:0 2:0 ");
  CHECK(bindings("def f(a):\n  [x := b for b in a]\n  x", "x") == "1:1 0:1 ");
  CHECK(bindings("[x for x in x]", "x") == "global 0:1 0:1 ");
  CHECK(bindings("class _C:\n  def f(__x): __x", "_C__x") == "0:0 ");
}

TEST_CASE("a statement that does not parse is skipped alone") {
  CHECK(outcome("a = 1\nb = 2 +\nc = 3") == "2: invalid syntax; 2 kept");
  CHECK(outcome("\u00E9 = '\u2212' +\u00A01\nb") == "1: invalid character U+00A0; 1 kept");
  CHECK(outcome("a = f(1,\nb = 2\n") == "1: '(' was never closed; 1 kept");
  CHECK(outcome("a = 'x\nb = 2\n") == "1: the string is never closed; 1 kept");
  CHECK(outcome("if a\n  b\nelse:\n  c\nd") == "1: expected ':'; 1 kept");
  CHECK(outcome("def f():\n  print 1\n  return 2") == "2: invalid syntax; 1 kept");
  CHECK(outcome("try:\n  a\nb") == "1: expected 'except' or 'finally'; 1 kept");
  CHECK(
      outcome("break\nf(a=1, b)") ==
      "1: 'break' is outside a loop; 2: a positional argument follows a keyword argument; 0 kept");
  CHECK(bindings("def f():\n  x, y = z $\n", "y") == "0:1 ");
  CHECK(bindings("def f():\n  x, y = z $\n", "z").empty());
}

TEST_CASE("bad indentation is caught") {
  CHECK(outcome("a\n  b\n  c\nd") == "2: unexpected indent; 2 kept");
  CHECK(outcome("if a:\nb") == "1: expected an indented block after this line; 1 kept");
  CHECK(outcome("if a:\n    b\n  c") == "3: the indentation matches no outer block; 1 kept");
  CHECK(outcome("if a:\n\tb\n c") == "3: tabs and spaces are mixed in the indent; 1 kept");
}

TEST_CASE("deep nesting is refused") {
  CHECK(outcome(repeated("(", 5000) + repeated(")", 5000) + "\na") ==
        "1: brackets are nested too deeply; 1 kept");
  CHECK(outcome(repeated("-", 5000) + "1\na") == "1: the code is nested too deeply; 1 kept");
  CHECK(outcome("a" + repeated(".b", 5000) + "\na") == "1: the code is nested too deeply; 1 kept");
  std::string blocks;
  for (int depth = 0; depth < 90; ++depth) blocks += repeated("\t", depth) + "if a:\n";
  CHECK(outcome(blocks + repeated("\t", 90) + "b") == "1 kept");
}

TEST_CASE("an edited file is lowered as if it were new") {
  const std::vector<std::string> typed = {"",  "\n", "    ", "(",       ")",   "x",
                                          ":", "'",  "#",    "if a:\n", "else"};
  const std::string original = read_file(project_path("samples/models/gpt.tx"));
  std::mt19937 random(1);
  std::string text;
  for (int turn = 0; turn < 300; ++turn) {
    if (turn % 4 == 0) text = original;
    text.replace(random() % text.size(), random() % 6, typed[random() % typed.size()]);
    const SourceFile edited("test.py", text, Novelty::Edit);
    const SourceFile fresh("test.py", text);
    REQUIRE(outline_of(edited.top().body) == outline_of(fresh.top().body));
    REQUIRE(edited.problems().size() == fresh.problems().size());
  }
}

TEST_CASE("positions count characters, whatever the line ends") {
  const SourceFile file("test.py", "\xEF\xBB\xBF'doc'\r\n\xC3\xA9 = '#'  # note\rb");
  CHECK(file.top().docstring == "doc");
  CHECK(file.line_count() == 3);
  CHECK(file.line(3) == "b");
  REQUIRE(file.comments().size() == 1);
  CHECK(file.text_of(file.comments()[0]) == "# note");
  CHECK(file.position_of(file.comments()[0].begin).column == 10);
}

}  // namespace
}  // namespace tsensor::testing
