#include "tests/cli/programs.hpp"

namespace tsensor::testing {
namespace {

class Prompt : public Conversation {
 public:
  explicit Prompt(const Sandbox& sandbox)
      : Conversation(sandbox, "exec tsensor", Channel::Terminal) {
    read_until(">>> ");
  }

  /// Types keys, then Enter, and returns what comes before the next prompt.
  std::string enter(const std::string& keys, std::string_view prompt = ">>> ") {
    send(keys + "\r");
    return read_until("\n" + std::string(prompt));
  }
};

TEST_SUITE_BEGIN("cli");

TEST_CASE_FIXTURE(Sandbox, "the prompt shows results, and outlives an error") {
  Prompt prompt(*this);
  CHECK_CONTAINS(prompt.enter("x = arange(3)"), "x: (3,) int64");
  CHECK_CONTAINS(prompt.enter("x + ones(2)"), "Cause: + on tensor operand x w/shape (3,)");
  CHECK_CONTAINS(prompt.enter("x * 2"), "(3,) int64\r\n[0 2 4]");
  CHECK_LACKS(prompt.enter("zeros(50, 50)"), "0.");
  prompt.enter("def double(v):", "... ");
  prompt.enter("\treturn v * 2", "... ");
  prompt.enter("");
  CHECK_CONTAINS(prompt.enter("double(21)"), "42");
  prompt.send("\x04");
  CHECK(prompt.finish().status == 0);
}

TEST_CASE_FIXTURE(Sandbox, "Tab completes names and methods") {
  Prompt prompt(*this);
  prompt.enter("weights = torch.ones(2)");
  prompt.send("weig\t");
  prompt.read_until("hts");
  prompt.send(".unsq\t");
  prompt.read_until("ueeze");
  CHECK_CONTAINS(prompt.enter("(0)"), "(1, 2) float32");
  write("lab/my-setup.tx", "loaded = ones(5)\n");
  prompt.send(":load lab/my-s\t");
  prompt.read_until("etup.tx");
  CHECK_CONTAINS(prompt.enter(""), "loaded: (5,) float64");
}

TEST_CASE_FIXTURE(Sandbox, "a pasted block may have blank lines") {
  Prompt prompt(*this);
  prompt.send("def f(n):\r\ta = ones(n)\r\r\treturn a[None]\rf(7)\r");
  CHECK_LACKS(prompt.read_until("(1, 7) float64"), "error");
}

TEST_CASE_FIXTURE(Sandbox, "Ctrl-C stops a computation or a line, and nothing else") {
  Prompt prompt(*this);
  prompt.enter("kept = 6");
  prompt.send("print(kept * 111); any(False for _ in range(10**15))\r");
  prompt.read_until("666");
  prompt.send("\x03");
  prompt.read_until("Interrupted");
  prompt.read_until(">>> ");
  CHECK_CONTAINS(prompt.enter("kept * 7"), "42");
}

TEST_CASE_FIXTURE(Sandbox, "the history lasts from one session to the next") {
  {
    Prompt first(*this);
    first.enter("6 * 7");
  }
  CHECK_CONTAINS(Prompt(*this).enter("\x1b[A"), "42");
}

TEST_CASE_FIXTURE(Sandbox, "piped input takes code as files have it") {
  const Outcome outcome = run("tsensor repl",
                              "@torch.no_grad()\n"
                              "def f(n):\n"
                              "    m = n + 1\n"
                              "\n"
                              "    return m\n"
                              "if f(1) == 3: print('no')\n"
                              "else: print('yes')\n"
                              "pass\n"
                              "    y = ones((2,\n"
                              "              3))\n"
                              ">>> y.shape");
  CHECK(outcome.out == "yes\ny: (2, 3) float64\n(2, 3)\n");
  CHECK(outcome.status == 0);
  CHECK(run("tsensor repl", "ones(2) + ones(3)\n").status == 1);
}

TEST_CASE_FIXTURE(Sandbox, "a session can be inspected, saved, reset and loaded") {
  const Outcome outcome = run("tsensor repl",
                              "a = ones(2)\nb = a + ones(3)\n:shape zeros(10**6, 10**6)\n"
                              ":save s.tx\n:reset\n:vars\n:load s.tx\n:vars\n:save s.tx\n:var\n");
  CHECK(outcome.out ==
        "a: (2,) float64\n(1000000, 1000000) float64\nSaved 1 line to s.tx.\n"
        "a: (2,) float64\na: (2,) float64\n");
  CHECK(read("s.tx") == "a = ones(2)\n");
  CHECK_CONTAINS(outcome.err, "s.tx exists already");
  CHECK_CONTAINS(outcome.err, "the nearest is ':vars'");
}

TEST_CASE_FIXTURE(Sandbox, "a saved session has what a failed entry did before it failed") {
  write("setup.tx", "def f(v):\n    return v @ ones(3)\nb = ones(2)\nf(b)\nc = 1\n");
  run("tsensor repl setup.tx", "a = ones(2); f(a); d = 1\nprint(a + b)\n:save s.tx\n");
  const Outcome outcome = run("tsensor run s.tx");
  CHECK(outcome.out == "[2. 2.]\n");
  CHECK(outcome.status == 0);
}

TEST_CASE_FIXTURE(Sandbox, "an entry gets the notes, hints and warnings that a file would") {
  const std::string err =
      run("tsensor repl", "ones(3, 1) - ones(3)\nw = ones(2, 3)\nw @ ones(2)\nnp.nothing(w)\n").err;
  CHECK_CONTAINS(err, "warning[outer-broadcast]");
  CHECK_CONTAINS(err, "line 1 of <input 2>");
  CHECK_CONTAINS(err, "help: w.T @ ones(2) fits, and the statement then gives (3,)\n");
  CHECK_CONTAINS(err, "numpy.nothing is not modelled");
}

TEST_CASE_FIXTURE(Sandbox, "a named size is settled by an entry, but not by a question") {
  const std::string out = run("tsensor repl",
                              "x: Float[Tensor, 'B D']\n:explain x @ torch.ones(4, 2)\n:shape x\n"
                              "x @ torch.ones(5, 2)\nx.chunk(1)\n")
                              .out;
  CHECK_CONTAINS(out, "└─ torch.ones(4, 2)");
  CHECK_CONTAINS(out, "\n(B, D)\nx: (B, 5)\n(B, 2)");
  CHECK_CONTAINS(out, "\n[0]: (B, 5)\n");
}

TEST_SUITE_END();

}  // namespace
}  // namespace tsensor::testing
