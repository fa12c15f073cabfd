// What unknown sizes are called, and what a failed assertion shows.
#include <doctest/doctest.h>

#include <memory>
#include <ostream>
#include <string>

#include "analyzer/driver.hpp"
#include "analyzer/explain/shape_recorder.hpp"
#include "tests/support/sandbox.hpp"

namespace tsensor::testing {
namespace {

SharedSource module_with(const std::string& text) {
  return std::make_shared<const SourceFile>(
      "case.py", "import keras, numpy as np, torch, torch.nn as nn\n" + text);
}

/// The headline and the notes of the one diagnostic, a line each.
std::string message_lines(const std::string& text) {
  const Report report = check(module_with(text), {});
  if (report.diagnostics.size() != 1) return "not one diagnostic for:\n" + text;
  std::string lines = report.diagnostics[0].message + "\n";
  for (const Note& note : report.diagnostics[0].notes) lines += note.message + "\n";
  return lines;
}

/// What `explain` shows for the last statement that gives a tensor.
std::string last_explained(const std::string& text) {
  ShapeRecorder recorder;
  check(module_with(text), {}, {&recorder});
  if (recorder.statements().empty()) return "nothing is explained";
  return recorder.statements().back().value->observed.text();
}

TEST_CASE("a size has the name of the variable that holds it") {
  CHECK_CONTAINS(message_lines("def f(x: torch.Tensor):\n    B, T, C = x.size()\n"
                               "    return x.view(B, T, 12, 64).reshape(B, T * 1536)\n"),
                 "cannot reshape (B, T, 12, 64) to (B, 1536*T): it has 768*B*T elements, not "
                 "1536*B*T\n");
  CHECK_CONTAINS(message_lines("def f(x):\n    rows = len(x)\n"
                               "    return np.zeros(rows) @ np.zeros(rows + 1)\n"),
                 "inner sizes rows and rows + 1 differ");
}

TEST_CASE("a size with no name says where it is from") {
  CHECK_CONTAINS(message_lines("def f(x):\n    return nn.Conv2d(4, 1, 1)(nn.Conv2d(3, 8, 1)(x))\n"),
                 "(x.shape[0], 8, x.shape[2], x.shape[3])");
  CHECK_CONTAINS(message_lines("def f(x):\n    return np.zeros((len(x), 3)) @ np.zeros(4)\n"),
                 "(len(x), 3)");
  CHECK_CONTAINS(last_explained("x = keras.layers.Dense(2)(keras.Input((4,)))\n"), "(batch, 2)");
}

TEST_CASE("a layer's setting keeps its name, and its place") {
  const std::string wording = message_lines(
      "class Net(nn.Module):\n    def __init__(self, config):\n        super().__init__()\n"
      "        self.a = nn.Linear(4, config.width + 1)\n"
      "        self.b = nn.Linear(config.width, 2)\n"
      "    def forward(self, x):\n        return self.b(self.a(x))\n");
  CHECK_CONTAINS(wording, "config.width + 1 comes from nn.Linear(4, config.width + 1), built on");
  CHECK_CONTAINS(wording, "config.width is in_features of self.b, built on line 6");
}

TEST_CASE("a variable names a formula, so that products stay short") {
  CHECK(last_explained("def f(x):\n    y = nn.Conv2d(3, 8, 3, 2)(x)\n    n, c, h, w = y.shape\n"
                       "    return y.flatten(2)\n")
            .starts_with("(n, 8, h*w)"));
}

TEST_CASE("two sizes never share a name") {
  CHECK_CONTAINS(message_lines("def f(x, y):\n    n = len(x)\n    a = np.zeros((n, 3))\n"
                               "    n = len(y)\n    return np.vstack([a, np.zeros((n, 2))])\n"),
                 "(len(x), 3) and (n, 2)");
  CHECK_CONTAINS(message_lines("def f(x):\n    n = len(x)\n    return g(np.zeros((n, 3)))\n"
                               "def g(a):\n    n = len(open('absent').read())\n"
                               "    return np.vstack([a, np.zeros((n, 2))])\n"),
                 "(n', 3) and (n, 2)");
  CHECK_CONTAINS(message_lines("def load():\n    n = len(open('absent').read())\n"
                               "    return np.zeros((n, 3))\n"
                               "a = load()\nb = load()\nnp.vstack([a, b[:, :2]])\n"),
                 "(a.shape[0], 3) and (b.shape[0], 2)");
}

TEST_CASE("a headline gives the bound that keeps two sizes apart") {
  CHECK_CONTAINS(message_lines("def f(x: torch.Tensor):\n    n, t = x.shape\n    assert t <= 512\n"
                               "    return x @ torch.zeros(1024, 3)\n"),
                 "inner sizes t and 1024 differ (here t is at most 512)");
}

TEST_CASE("a warning has names too") {
  CHECK_CONTAINS(message_lines("def f(x):\n    n = len(x)\n    y = torch.zeros(n, 8)\n"
                               "    return nn.functional.mse_loss(torch.zeros(n, 8, 1), y)\n"),
                 "the shapes (n, 8, 1) and (n, 8) differ");
}

TEST_CASE("a failed assertion shows its operands, and where they were chosen") {
  CHECK(message_lines("class Config:\n    width = 250\n    heads = 8\nc = Config()\n"
                      "assert c.width % c.heads == 0, 'uneven'\n") ==
        "the assertion c.width % c.heads == 0 fails: c.width % c.heads is 2, where c.width is 250 "
        "and c.heads is 8 (uneven)\n250 is width, set on line 3\n8 is heads, set on line 4\n");
  CHECK_CONTAINS(
      message_lines("x = torch.ones(4, 9)\nassert x.dim() == 2 and x.size(-1) < len(x)\n"),
      "fails: x.dim() is 2, x.size(-1) is 9 and len(x) is 4\n9 was chosen on line 2");
  CHECK_CONTAINS(message_lines("x = torch.ones(4, 9)\ny = torch.ones(4, 5)\n"
                               "assert x.shape == y.shape\n"),
                 "x.shape is (4, 9) and y.shape is (4, 5)\n9 was chosen on line 2");
}

TEST_CASE("wording an assertion runs none of the program's code") {
  const Report report =
      check(module_with("class Meter:\n    reads = 0\n    @property\n    def size(self):\n"
                        "        self.reads += 1\n        return 3\nm = Meter()\n"
                        "try:\n    assert m.size % 2 == 0\nexcept AssertionError:\n    pass\n"
                        "x = np.zeros(m.reads)\n"),
            {});
  CHECK(report.variables.at(0).tensor.shape_text() == "(1,)");
}

}  // namespace
}  // namespace tsensor::testing
