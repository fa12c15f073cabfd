#include <doctest/doctest.h>
#include <fmt/core.h>

#include <ostream>
#include <string>

#include "cli/project/files.hpp"
#include "cli/threads.hpp"
#include "interpreter/syntax/source_file.hpp"
#include "tests/support/locations.hpp"
#include "tests/support/sandbox.hpp"

namespace tsensor::testing {
namespace {

void describe_node(const Node* node, std::string& out);

void describe_code(const Code& code, std::string& out) {
  out += fmt::format("<{} {} {}:{} {} {} {}", static_cast<int>(code.kind), code.name.text(),
                     code.header.begin, code.header.end, code.docstring, code.is_generator,
                     code.is_opaque);
  for (const Parameter& parameter : code.parameters) {
    out += fmt::format(" {} {} {}", parameter.name.text(), static_cast<int>(parameter.kind),
                       parameter.span.begin);
    describe_node(parameter.default_value, out);
    describe_node(parameter.annotation, out);
  }
  describe_node(code.result_annotation, out);
  describe_node(code.body, out);
  for (const Name slot : code.slots) out.append(" ").append(slot.text());
  out += ">\n";
}

void describe_node(const Node* node, std::string& out) {
  out += "(";
  if (node != nullptr) {
    out += fmt::format("{} {} {}:{} {}:{} {}/{} {} {} {} {}", static_cast<int>(node->kind),
                       static_cast<int>(node->op), node->span.begin, node->span.end,
                       node->mark.begin, node->mark.end, node->binding.slot, node->binding.depth,
                       node->name.text(), node->integer, node->real, node->text);
    if (node->code != nullptr) describe_code(*node->code, out);
    for (const Node* child : node->children) describe_node(child, out);
  }
  out += ")";
}

/// Every field of the tree.
std::string description_of(const SourceFile& file) {
  std::string out;
  describe_code(file.top(), out);
  for (const Span comment : file.comments()) out += file.text_of(comment);
  for (const SyntaxProblem& problem : file.problems())
    out += fmt::format("{} {}", problem.span.begin, problem.message);
  return out;
}

/// Whether the tree is the same with its bodies deferred, and packed before or after they are
/// needed.
bool is_stored_alike(const std::string& text) {
  const std::string fresh = description_of(SourceFile("test.py", text));
  const SourceFile stored("test.py", text, Novelty::Stored);
  const SourceFile bare("test.py", text, Packed{stored.pack()});
  const bool is_alike = description_of(stored) == fresh && description_of(bare) == fresh;
  const SourceFile unread("test.py", text, Packed{stored.pack()});
  const SourceFile whole("test.py", text, Packed{unread.pack()});
  return is_alike && description_of(whole) == fresh && !whole.has_parsed();
}

TEST_CASE("deferred and packed trees are the same as fresh ones") {
  for (const std::string& path : project_files("tests/scripts/language", {".py", ".tx"}))
    CHECK_MESSAGE(is_stored_alike(read_file(project_path(path))), path);
  for (
      const char* text : {
          "class _A:\n\tdef f(self, __x):\n\t\t('doc')\n\t\treturn self.__y, lambda: __x;  # end\n",
          "def f(a):\r\n    r'''doc\\n'''; b = 1\r\n    global c\r\n    c = a < b < '\xC3\xA9'\r\n",
          "class A[T]:\n    def f(self):\n        x = T\n        return x\n",
          "def f():\n    x = 1\n    yield x\nasync def g():\n    x = 1\n    await x\n",
          "def f():\n    x = 1\n    1 = x\n    y = = 2\n    return x\nbreak\n",
          "if a:\n  def f():\n    1 = x\n    y\nelif *b:\n  pass\ndef g():\n  x\n  y\n",
          "def f(a b):\n    x = 1\n    return x\ndef g():\n    x = 1\n    return x\n",
          "ip = get_ipython()\ndef f():\n    x = 1\n    ip.run_line_magic('reset', '')\n",
      })
    CHECK_MESSAGE(is_stored_alike(text), std::string(text));
}

TEST_CASE("a body is parsed only when it is needed") {
  const std::string text = "def f(a):\n    'doc'\n    b = a\ndef g():\n    c = 1\n    return c\n";
  const SourceFile first("test.py", text, Novelty::Stored);
  CHECK((*first.top().body)[0].code->slot_count() == 2);
  const SourceFile second("test.py", text, Packed{first.pack()});
  CHECK((*second.top().body)[0].code->docstring == "doc");
  CHECK((*second.top().body)[0].code->slot_count() == 2);
  CHECK_FALSE(second.has_parsed());
  CHECK((*second.top().body)[1].code->slot_count() == 1);
  CHECK(second.has_parsed());
}

TEST_CASE("threads may ask for the same deferred bodies") {
  const std::string text = read_file(project_path("samples/models/gpt.tx"));
  const SourceFile shared("test.py", text, Novelty::Stored);
  run_on_large_stacks(4, [&] { description_of(shared); });
  CHECK(description_of(shared) == description_of(SourceFile("test.py", text)));
}

TEST_CASE("the links of a packed chain of comparisons share their operands") {
  const std::string text = "a < b() < c";
  const SourceFile file("test.py", text, Packed{SourceFile("test.py", text).pack()});
  const Node& chain = (*file.top().body)[0][0];
  CHECK(&chain[0][1] == &chain[1][0]);
}

TEST_CASE("a long display keeps each of its elements, in order") {
  constexpr std::size_t kRows = 3000;
  const auto rows = [](std::string_view after) {
    std::string text;
    for (std::size_t row = 0; row < kRows; ++row) text += fmt::format("n{}{},\n", row, after);
    return text;
  };
  const auto lists_rows = [](const SourceFile& file, const Node& display) {
    std::size_t row = 0;
    for (const Node* element : display.children)
      if (!file.text_of(element->span).starts_with(fmt::format("n{}", row++))) return false;
    return row == kRows && file.problems().empty();
  };
  for (const std::string& text : {"[" + rows("(1, 2)") + "]", "(" + rows("") + ")",
                                  "{" + rows("") + "}", "{" + rows(": [1, 'a,b']") + "}"}) {
    const SourceFile file("test.py", text);
    CHECK(lists_rows(file, (*file.top().body)[0][0]));
  }
  const SourceFile nested("test.py", "[" + repeated("[" + rows("") + "],", 3) + "]");
  for (const Node* inner : (*nested.top().body)[0][0].children) CHECK(lists_rows(nested, *inner));

  const SourceFile lambda("test.py", "[0, lambda " + rows("") + "last: 0]");
  CHECK((*lambda.top().body)[0][0][1].code->parameters.size() == kRows + 1);
  const SourceFile target("test.py", "[" + rows("") + "] = x");
  CHECK(lists_rows(target, (*target.top().body)[0][1]));
  CHECK(SourceFile("test.py", "[" + rows("") + "1 2," + rows("") + "]").problems().size() == 1);
  CHECK(SourceFile("test.py", "{0: 0," + rows("") + "}").problems().size() == 1);
}

}  // namespace
}  // namespace tsensor::testing
