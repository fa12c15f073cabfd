#include <doctest/doctest.h>

#include <ostream>
#include <string>

#include "tests/support/locations.hpp"
#include "tests/support/sandbox.hpp"

namespace tsensor::testing {
namespace {

Outcome explain(const std::string& script, const std::string& options) {
  const Sandbox sandbox;
  sandbox.write("a.tx", script);
  return sandbox.run("tsensor explain a.tx " + options);
}

TEST_SUITE("cli") {
  TEST_CASE("explain lists each different shape that a statement gives") {
    const Outcome outcome = explain("for n in range(1, 9):\n    a = ones(n)\n", "");
    CHECK(outcome.status == 0);
    CHECK_CONTAINS(outcome.out, "a: (1,) float64 | (2,) float64 | (3,) float64 | ...");
  }

  TEST_CASE("explain stops at the failure") {
    const Outcome outcome = explain("a = ones(2)\nb = a + ones(3)\nlater = ones(4)\n", "");
    CHECK(outcome.status == 1);
    CHECK_CONTAINS(outcome.out, "fails on a: (2,) float64, ones(3): (3,) float64");
    CHECK_CONTAINS(outcome.out, "error[broadcast-mismatch]");
    CHECK_LACKS(outcome.out, "later");
  }

  TEST_CASE("explain shows the shapes of the call that failed, not of an earlier one") {
    const Outcome outcome =
        explain("def f(x):\n    return x + ones(2)\nf(ones(2))\nf(ones(5))\n", "--line 2");
    CHECK_CONTAINS(outcome.out, "(5,) float64");
  }

  TEST_CASE("explain refuses what it cannot show") {
    for (const char* options :
         {"--line 0", "--line x", "--line 2", "--line 1 --format json", "--summary --format svg",
          "--summary --line 1", "--summary --depth=-1", "--summary --depth x", "--depth 1"}) {
      const Outcome outcome = explain("a = ones(2)\nn = 1\n", options);
      CHECK_MESSAGE(outcome.status == 2, std::string(options));
      CHECK(outcome.out.empty());
    }
    CHECK(Sandbox().run("tsensor explain missing.tx").status == 2);
    CHECK_CONTAINS(Sandbox().run("tsensor explain -", "a = ones(2)\n").out, "a: (2,) float64");
  }

  TEST_CASE("a failure inside a container is shown at the layer that failed") {
    const std::string script =
        "net = nn.Sequential(nn.Linear(6, 5), nn.ReLU(), nn.Linear(6, 2))\n"
        "x = torch.ones(3, 6)\nnet(x)\n";
    CHECK_CONTAINS(explain(script, "").out,
                   "fails in net.2 (Linear), given input: (3, 5) float32, weight: (2, 6) float32");
    const std::string svg = explain(script, "--format svg").out;
    CHECK_CONTAINS(svg, "<title>input: (3, 5) float32</title>");
    CHECK_CONTAINS(svg, R"(class="label red" text-anchor="middle">5<)");
    // The container's input has a 6 as well, which is not the one that clashes.
    CHECK(svg.find("label red") > svg.find("net.2 (Linear)"));
  }

  TEST_CASE("a failure in another file is shown with its operands") {
    const Sandbox sandbox;
    sandbox.write("model.py", "def project(x, w):\n    return x.T @ w\n");
    sandbox.write("a.tx", "from model import project\nproject(ones(3, 4), ones(5, 2))\n");
    CHECK_CONTAINS(sandbox.run("tsensor explain a.tx").out,
                   "fails in x.T @ w on line 2 of model.py, given x.T: (4, 3) float64, w: (5, 2)");
  }

  TEST_CASE("the picture of a file leaves out what only initialises") {
    const std::string script =
        "class Net(nn.Module):\n"
        "    def __init__(self):\n"
        "        super().__init__()\n"
        "        self.table = torch.ones(7, 1) * torch.ones(2)\n"
        "        self.fc = nn.Linear(3, 2)\n"
        "net = Net()\n"
        "for weight in net.parameters():\n"
        "    nn.init.zeros_(weight)\n"
        "x = torch.randn(4, 3) * 0.1\n"
        "y = net.fc(x)\n";
    const std::string svg = explain(script, "--format svg").out;
    CHECK_CONTAINS(svg, "<title>y: (4, 2) float32</title>");
    CHECK_CONTAINS(svg, "Not drawn: 4 statements");
    CHECK_CONTAINS(explain(script, "--format svg --unfold").out, "<title>self.table: (7, 2)");
    CHECK_CONTAINS(explain(script, "--format svg --line 9").out, "<title>x: (4, 3)");
    CHECK_CONTAINS(explain("a = ones(2)\n", "--format svg").out, "<title>a: (2,)");
  }

  TEST_CASE("the spaces in a picture's code are kept by the places of its words") {
    const std::string svg = explain("for row in ones(2, 3):\n    pass\n", "--format svg").out;
    CHECK_CONTAINS(svg, R"(xml:space="preserve")");
    CHECK_CONTAINS(svg, R"(text-anchor="start">for<)");
  }

  TEST_CASE("pictures mark the op that failed and the two edges that clash") {
    const std::string svg = explain("a, b = ones(4, 3), ones(4, 3)\na @ b\n", "--format svg").out;
    CHECK_CONTAINS(svg, R"(class="code red" text-anchor="start">@<)");
    CHECK_CONTAINS(svg, R"(class="label red" text-anchor="middle">3<)");
    CHECK_CONTAINS(svg, R"(class="label red" text-anchor="end">4<)");
  }

  TEST_CASE("a store that fails is drawn with both of its sides") {
    const std::string svg = explain("v = ones(5)\nv[:2] = ones(3)\n", "--line 2 --format svg").out;
    CHECK_CONTAINS(svg, "<title>ones(3): (3,) float64</title>");
    CHECK_CONTAINS(svg, R"(class="code red" text-anchor="start">=<)");
  }

  TEST_CASE("source text stays text in pictures") {
    const std::string script = "d = {'<script>\"\\\\&': ones(2)}\na = d['<script>\"\\\\&'] + 1\n";
    for (const char* format : {"--format svg", "--format html"}) {
      const std::string out = explain(script, format).out;
      CHECK_CONTAINS(out, "&lt;script&gt;");
      CHECK_LACKS(out, "<script");
    }
    CHECK_CONTAINS(explain(script, "--format dot").out, R"(d['<script>\"\\\\&amp;'])");
  }

  TEST_CASE("the picture in the README is current") {
    const Outcome outcome =
        Sandbox().run("cd '" + project_path(".") +
                      "' && tsensor explain samples/linear.tx --line 7 --format svg");
    check_up_to_date("docs/images/explain.svg", outcome.out);
  }

  TEST_CASE("an explain block shows each statement once, among the program's output") {
    const Outcome outcome =
        Sandbox().run("tsensor run -",
                      "outside = ones(9)\nfor i in range(2):\n    with tsensor.explain():\n"
                      "        a = ones(3) * i\n    print('turn', i)\n");
    CHECK(outcome.out.starts_with("4 |"));
    CHECK(outcome.out.ends_with("(3,) float64\nturn 0\nturn 1\n"));
    CHECK_LACKS(outcome.out, "outside");
  }

  TEST_CASE("a hint may edit an imported file, and changes nothing on disk") {
    const Sandbox sandbox;
    const std::string model = "from torch import nn\ndef head():\n    return nn.Linear(9, 2)\n";
    sandbox.write("model.py", model);
    sandbox.write("train.py", "import torch\nfrom model import head\nhead()(torch.ones(5, 4))\n");
    CHECK_CONTAINS(sandbox.run("tsensor check train.py").out,
                   "help: with nn.Linear(4, 2) on line 3 of model.py, the statement gives (5, 2)");
    CHECK(sandbox.read("model.py") == model);
  }
}

}  // namespace
}  // namespace tsensor::testing
