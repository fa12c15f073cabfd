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

TEST_CASE_FIXTURE(Sandbox, "_ is the last result, in hints and in a saved session too") {
  const Outcome outcome =
      run("tsensor repl",
          "ones(9)\nones(2, 3)\nprint('no result')\n(_ * 2)\n_ @ ones(2)\n"
          "def total(): return _.sum()\n\nones(5)\nprint(total())\n:save s.tx\n");
  CHECK_CONTAINS(outcome.err, "3 was chosen on line 1 of <input 2>");
  CHECK_CONTAINS(outcome.err, "help: ");
  CHECK_CONTAINS(outcome.out, "\n5.0\n");
  CHECK(read("s.tx").starts_with("ones(9)\n_ = ones(2, 3)\nprint('no result')\n_ = (_ * 2)\n"));
  CHECK(run("tsensor run s.tx").out == "no result\n5.0\n");
  CHECK_CONTAINS(run("tsensor repl s.tx").out, "no result\n5.0\n");
}

TEST_CASE_FIXTURE(Sandbox, ":summary lists a model, and changes nothing") {
  const std::string start = "net = nn.Sequential(nn.LazyLinear(4), nn.Linear(5, 2))\n";
  CHECK_CONTAINS(run("tsensor repl", start + ":summary\n").out, "not called");
  const Outcome outcome = run("tsensor repl", start +
                                                  ":summary net(torch.ones(2, 3))\n"
                                                  ":summary net[0](torch.ones(2, 7))\n");
  CHECK_CONTAINS(outcome.out, "fails");
  CHECK_CONTAINS(outcome.err, "error[inner-size-mismatch]");
  CHECK_CONTAINS(outcome.out, "(2, 7)  (2, 4)          32             56");
}

TEST_CASE_FIXTURE(Sandbox, "notes follow a variable through the entries that share it") {
  const Outcome outcome =
      run("tsensor repl",
          "sizes = []\nother = ones(8)\nalias = sizes\nnothing = alias.append(7)\n"
          "ones(sizes[0]) @ ones(3)\n");
  CHECK_CONTAINS(outcome.err, "7 was chosen on line 1 of <input 4>");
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

TEST_CASE_FIXTURE(Sandbox, "two prompts at once both add to the history") {
  {
    Prompt first(*this);
    Prompt second(*this);
    first.enter("6 * 7");
    second.enter("8 * 9");
    CHECK_CONTAINS(first.enter("\x1b[A"), "42");
  }
  CHECK_CONTAINS(Prompt(*this).enter("\x1b[A\x1b[A"), "72");
}

TEST_CASE_FIXTURE(Sandbox, "every kind of value is echoed, alone, in a list and by :vars") {
  write("setup.tx",
        "import argparse, collections, dataclasses, enum, functools, pathlib\n"
        "class Plain:\n    def method(self): pass\n    @property\n    def size(self): pass\n"
        "class Shown:\n    def __repr__(self): return f'Shown{ones(2).shape}'\n"
        "class Raising:\n    def __repr__(self): raise ValueError()\n"
        "class Failing:\n    def __repr__(self): return str(ones(2) + ones(3))\n"
        "class Endless:\n    def __repr__(self): return repr(self)\n"
        "@dataclasses.dataclass\nclass Point:\n    x: int = 1\n"
        "class Colour(enum.Enum):\n    RED = 1\n"
        "cycle = [1]\ncycle.append(cycle)\nnamed: Float[Tensor, 'B 4']\n");
  const std::pair<std::string, std::string> echoes[] = {
      {"True", "True"},
      {"1.5", "1.5"},
      {"2j", "2j"},
      {"...", "Ellipsis"},
      {"NotImplemented", "NotImplemented"},
      {"'a'", "'a'"},
      {"b'a'", "b'a'"},
      {"(1,)", "(1,)"},
      {"{1}", "{1}"},
      {"{'a': ones(1)}", "{'a': array([1.])}"},
      {"{1: 2}.keys()", "dict_keys([1])"},
      {"cycle", "[1, [...]]"},
      {"range(3)", "range(0, 3)"},
      {"slice(2)", "slice(None, 2, None)"},
      {"iter([1])", "<"},
      {"(n for n in [1])", "<"},
      {"len", "<"},
      {"lambda: 1", "<function"},
      {"Plain", "Plain"},
      {"Plain()", "Plain object"},
      {"Plain().method", "<"},
      {"Plain.size", "<"},
      {"Shown()", "Shown(2,)"},
      {"Raising()", "repr failed"},
      {"Failing()", "repr failed"},
      {"Endless()", "repr failed"},
      {"Point()", "Point(x=1)"},
      {"Colour.RED", "RED"},
      {"KeyError('k')", "KeyError('k')"},
      {"np", "<module 'numpy'"},
      {"np.ones", "<"},
      {"collections.Counter('aa')", "'a': 2"},
      {"functools.partial(len)", "partial"},
      {"argparse.Namespace(a=1)", "Namespace"},
      {"pathlib.Path('a')", "PosixPath('a')"},
      {"np.nothing", "unknown"},
      {"torch.float32", "torch.float32"},
      {"torch.ones(2).shape", "torch.Size([2])"},
      {"named", "(B, "},
      {"named.shape", "[B, 4]"},
      {"named.shape[0]", "B"},
      {"torch.device('cpu')", "device(type='cpu')"},
      {"nn.Linear(2, 3)", "Linear"},
      {"nn.Sequential(nn.ReLU())", "Sequential"},
      {"nn.Linear(2, 3).weight", "(3, 2) float32"},
      {"nn.Linear(2, 3).state_dict()", "'weight'"},
      {"torch.ones(2).max(0)", "() float32"},
      {"jnp.ones(2)", "(2,) float32"},
      {"tf.ones(2).shape", "2"},
      {"tf.Variable([1.0])", "(1,) float32"},
      {"tf.keras.layers.Dense(2)", "Dense"},
      {"np.random.default_rng(0)", "Generator"},
  };
  for (const auto& echo : echoes) {
    INFO(echo.first);
    const Outcome outcome =
        run("tsensor repl setup.tx", "print('echo:')\n(" + echo.first + ")\n" +
                                         "print('rest:')\nv = " + echo.first +
                                         "\n[v]\n[v, ones(1)]\n:shape v\n:vars\n6 * 7\n");
    const std::size_t begin = outcome.out.find("echo:");
    CHECK_CONTAINS(outcome.out.substr(begin, outcome.out.find("rest:") - begin), echo.second);
    CHECK(outcome.out.ends_with("\n42\n"));
    CHECK(outcome.status == 0);
  }
}

TEST_CASE_FIXTURE(Sandbox, ":save keeps links and modes, and leaves a FIFO alone") {
  run("mkfifo pipe && ln -s real.tx link.tx");
  Prompt prompt(*this);
  CHECK_CONTAINS(prompt.enter(":save pipe"), "exists already");
  prompt.enter(":save link.tx");
  run("chmod 600 real.tx");
  prompt.enter("a = 1");
  prompt.enter(":save link.tx");
  CHECK(read("real.tx") == "a = 1\n");
  CHECK(run("test -p pipe && test -L link.tx && ls -l real.tx").out.starts_with("-rw-------"));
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
