// Programs that would take the machine. None is timed: each either ends, or hangs the test.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/support/sandbox.hpp"

namespace tsensor::testing {
namespace {

TEST_SUITE_BEGIN("limits");

// The sanitizers reserve terabytes of addresses.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr std::string_view kTsensor = "tsensor";
#else
constexpr std::string_view kTsensor = "ulimit -v 2000000; tsensor";
#endif

struct Program {
  std::string source;
  /// Part of the message.
  std::string_view refusal;
};

class Limits : public Sandbox {
 public:
  Outcome attempt(std::string_view command, std::string_view source) const {
    write("program.tx", source);
    return run(fmt::format("{} {} program.tx 2>&1", kTsensor, command));
  }
  void expect_pass(std::string_view command, std::string_view source) const {
    const Outcome outcome = attempt(command, source);
    CHECK_MESSAGE(outcome.status == 0, command, "\n", source.substr(0, 200), outcome.out);
  }
  void expect_refusal(std::string_view command, const Program& program) const {
    INFO(command, "\n", program.source.substr(0, 200));
    const Outcome outcome = attempt(command, program.source);
    CHECK(outcome.status == 1);
    CHECK_CONTAINS(outcome.out, program.refusal);
    CHECK_CONTAINS(outcome.out, "program.tx:");
  }
};

/// Binds `s` to `leaf`, then nests it sixty times over itself.
std::string doubled(std::string_view leaf, std::string_view pair) {
  return fmt::format("s = {}\nfor i in range(60):\n    s = {}\n", leaf, pair);
}

TEST_CASE_FIXTURE(Limits,
                  "what is too large to compute is checked statically and refused dynamically") {
  const Program programs[] = {
      {"x = zeros(10**6, 10**6)", "needs 7.3 TiB"},
      {"x = zeros(10**12, 0).tolist()", "over the memory limit"},
      {"x = torch.zeros([1] * 65)", "at most 64 axes"},
      {"s = 'a' * 10**12", "1000000000000 elements is too large"},
      {"s = [0] * 10**12", "is too large"},
      {"s = list(range(10**12))", "is too large"},
      {"s = 'a'.center(10**12)", "is too large"},
      {"s = 'a' * 10**5\ns.replace('a', s)", "is too large"},
      {"s = f'{1:{10**12}}'", "width or precision"},
      {"class A: pass\nA.__call__ = A()\nA()()", "nest too deeply"},
      {"n = 2 ** 10 ** 10", "bits is too large"},
      {"n = 1 << 10 ** 10", "bits is too large"},
      {"while True:\n    pass", "has no way out"},
      {"def f(n):\n    return f(n + 1)\nf(0)", "calls nest more than 1000 deep"},
      {"class A:\n    def __getattr__(self, name):\n        return self.x\nA().y", "calls nest"},
  };
  for (const Program& program : programs) {
    expect_pass("check --mode static", program.source);
    expect_pass("check", program.source);
    expect_refusal("check --mode dynamic", program);
    expect_refusal("run", program);
  }
}

TEST_CASE_FIXTURE(Limits, "what no library or parser takes is refused in every mode") {
  const Program programs[] = {
      {"x = zeros([1] * 65)", "at most 64 axes"},
      {"x = zeros([1] * 64)[None]", "at most 64 axes"},
      {"x = zeros(2**62, 4)", "more elements than fit in 64 bits"},
      {"x = " + repeated("(", 5000) + "1" + repeated(")", 5000), "nested too deeply"},
      {"x = 1" + repeated(" + 1", 5000), "nested too deeply"},
      {"if 0: pass\n" + repeated("elif 0: pass\n", 2000), "nested too deeply"},
      {"match 1:\n" + repeated(" case 0: pass\n", 2000), "too many cases"},
  };
  for (const Program& program : programs)
    for (const char* command : {"check", "check --mode dynamic", "run"})
      expect_refusal(command, program);
  const Outcome large = attempt("check", std::string(std::size_t{17} << 20U, '\n'));
  CHECK(large.status == 2);
  CHECK_CONTAINS(large.out, "larger than 16 MiB");
}

TEST_CASE_FIXTURE(Limits, "--max-memory counts Python's objects as well as tensors") {
  for (const std::string grows :
       {"kept.append(ones(1000))", "kept.append([0] * 100)", "kept += kept + [0]",
        "kept = {'next': kept}", "kept.append(str(len(kept)))"}) {
    const std::string source = "kept = []\nwhile len(kept) >= 0:\n    " + grows;
    expect_pass("check --mode static", source);
    expect_refusal("run --max-memory 4M", {source, "memory limit of 4"});
  }
}

TEST_CASE_FIXTURE(Limits, "--timeout ends work that runs no statements") {
  for (const std::string& source :
       {std::string("import itertools\nall(itertools.repeat(1))"),
        doubled("[1], [1]", "[s[0], s[0]], [s[1], s[1]]") + "s[0] == s[1]",
        doubled("(int,)", "(s, s)") + "isinstance('a', s)",
        std::string("np.linalg.svd(np.broadcast_to(1.0, (3000, 3000)))")}) {
    expect_pass("check --mode static", source);
    expect_refusal("run --timeout 0.05", {source, "time limit of 0.05 s"});
  }
}

TEST_CASE_FIXTURE(Limits, "work that doubles at every level is given up statically") {
  std::string branches = "import unknown\nx = zeros(2)\n";
  std::string calls = "import unknown\ndef f0(x): return x\n";
  for (int i = 0; i < 40; ++i) {
    branches += fmt::format("{0}if unknown.flag():\n{0} x = x + 1\n", repeated(" ", i));
    calls += fmt::format("def f{0}(x): return f{1}(x) if unknown.flag() else f{1}(-x)\n", i + 1, i);
  }
  expect_pass("check", calls + "f40(zeros(2))");
  expect_pass("check --mode static", doubled("[1]", "[s, s]") + "array(s)");
  for (const char* command : {"check", "check --mode dynamic", "run"})
    expect_refusal(command, {branches + "x @ ones(3)", "inner sizes 2 and 3"});
}

constexpr std::string_view kLastMistake = "ones(2) @ ones(3)\n";

TEST_CASE_FIXTURE(Limits, "work inside one statement is charged, and what follows is checked") {
  const std::string values = R"(
import copy, unknown
xs = list(range(90000))
table = dict.fromkeys(xs, 0)
text = "ab cd " * 16000
ids = arange(65000)
)";
  for (const char* work : {"xs.count(j)", "-1 in xs", "sorted(xs)", "xs[1:]", "xs[unknown.index()]",
                           "array(xs)", "dict(table)", "list(table.items())", "copy.deepcopy(xs)",
                           "text.split()", "set(text)", "argsort(ids)"}) {
    const std::string loops =
        fmt::format("for i in range(1000):\n for j in range(1000):\n  y = {}\n", work);
    expect_pass("check --mode static", values + loops);
  }
  for (const std::string& source :
       {doubled("'ab'", "f'{s}{s}'"), doubled("[1]", "[*s, *s]"),
        values + repeated("kept = [dict(table) for _ in range(1000)]\n", 3)})
    expect_refusal("check --mode static --max-memory 32M",
                   {source + std::string(kLastMistake), "inner sizes"});
}

TEST_CASE_FIXTURE(Limits, "a full heap widens, with a note that names the budget") {
  for (const char* made : {"[0] * 200", "'x' * 50000", "arange(60000)", "{1: [2], 3: [4]}"}) {
    const std::string source = fmt::format(R"(
kept = []
def fill(depth):
    kept.append({})
    if depth:
        fill(depth - 1), fill(depth - 1)
fill(40)
row = [0] * 50000
)",
                                           made);
    const Outcome outcome = attempt("check --mode static --max-memory 4M --show-undecided",
                                    source + std::string(kLastMistake));
    CHECK_CONTAINS(outcome.out, "the budget of memory (4.0 MiB) ran out");
    CHECK_CONTAINS(outcome.out, "Found 1 error");
    CHECK_CONTAINS(outcome.out, "inner sizes");
  }
}

TEST_CASE_FIXTURE(Limits, "what recalled calls make is weighed too") {
  const Outcome outcome = attempt("check --mode static --max-memory 8M --show-undecided", R"(
class Node:
    def __init__(self, depth):
        self.children = [Node(depth - 1) for _ in range(6)] if depth else []
tree = Node(6)
)");
  CHECK_CONTAINS(outcome.out, "the budget of memory (8.0 MiB) ran out");
}

TEST_CASE_FIXTURE(Limits, "the handler of a very long block forgets what that block sets") {
  std::string source = "import unknown\nkept, late = 3, 3\ntry:\n";
  for (int i = 0; i < 3000; ++i) source += fmt::format("  x{} = unknown.load()\n", i);
  source += "  late = 4\n  unknown.load()\n  late = 3\nexcept OSError:\n  pass\n";
  expect_pass("check --mode static", source + "ones(late) + ones(4)");
  expect_refusal("check --mode static", {source + "ones(kept) + ones(4)", "broadcast-mismatch"});
}

TEST_CASE_FIXTURE(Limits, "what nothing calls shares one total, and the last function has a part") {
  std::string source = R"(
x, xs = ones(2, 3), list(range(50000))
def split(x, n):
    xs[1:]
    return split(x, n - 1) + split(x, n - 1) if n else x
)";
  for (int i = 0; i < 20; ++i) source += fmt::format("def test_{}():\n    split(x, 40)\n", i);
  const Outcome outcome =
      attempt("check --mode static --show-undecided", source + "def last():\n    reshape(x, 5)\n");
  CHECK_CONTAINS(outcome.out, "ran out for all that nothing calls");
  CHECK_CONTAINS(outcome.out, "cannot reshape");
}

TEST_CASE_FIXTURE(Limits, "a static pass that passes --timeout says so, and is no error") {
  const Outcome outcome = attempt(
      "check --mode static --timeout 0.001",
      "seen = [0]\ndef f(n):\n    seen[0] += 1\n    return f(n - 1) + f(n - 1) if n else 1\nf(60)");
  CHECK(outcome.status == 0);
  CHECK_CONTAINS(outcome.out, "note[limit-exceeded]: what follows was not checked");
}

TEST_CASE_FIXTURE(Limits, "import cycles and loops of links end") {
  write("first.py", "from second import *\nfrom second import x\n");
  write("second.py", "from first import *\nfrom first import x\n");
  REQUIRE(run("ln -s loop loop && ln -s . here").status == 0);
  const Program program{
      "import first, loop.loop\nfirst.x + first.y + np.load('loop')\nones(2) @ ones(3)",
      "inner sizes"};
  for (const char* command : {"check", "check --mode dynamic", "run"})
    expect_refusal(command, program);
  CHECK_CONTAINS(run("tsensor check .").out, "inner sizes");
}

TEST_CASE_FIXTURE(Limits, "a file whose header is cut short or lies is unknown, and fails a run") {
  const auto npy = [](const std::string& shape) {
    const std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': " + shape + "}";
    return std::string("\x93NUMPY\x01") + '\0' + static_cast<char>(header.size()) + '\0' + header;
  };
  const auto safetensors = [](const std::string& header) {
    return static_cast<char>(header.size()) + std::string(7, '\0') + header;
  };
  const std::string load = "x = np.load('data')\nx @ ones(7)";
  const std::string load_file =
      "from safetensors.numpy import load_file\nload_file('data')['w'] @ ones(7)";
  const std::pair<std::string, std::string> cases[] = {
      {load, ""},
      {load, npy("(2, 3)").substr(0, 30)},
      {load, npy("(1000000, 1000000)")},
      {load, npy("(9223372036854775807, 9223372036854775807)")},
      {load, npy("(-1,)")},
      {load_file, std::string(8, '\xff') + "{}"},
      {load_file, safetensors(R"({"w": {"dtype": "F32", "shape": [1000, 1000]}})")},
      {load_file, safetensors(R"({"w": [[[[]]]]})")}};
  for (const auto& [source, bytes] : cases) {
    write("data", bytes);
    const std::string notes = attempt("check --show-undecided", source).out;
    CHECK_CONTAINS(notes, "the file data is cut short");
    expect_pass("check --mode dynamic", source);
    expect_refusal("run", {source, "data is cut short, or its header does not describe it"});
  }
}

TEST_CASE_FIXTURE(Limits, "a long loop frees what each turn makes") {
  // Were even one object a turn kept, these would pass the limit.
  expect_pass("run --max-memory 1M", "for i in range(1_000_000):\n    row = [i]");
  expect_pass("run --max-memory 1M", R"(
class Node:
    def __init__(self, x):
        self.x, self.owner = x, self

def step(x):
    def inner():
        return x + 1
    return Node(inner()).x

x = ones(4)
for i in range(30_000):
    x = step(x)
assert x[0] == 30_001
)");
}

TEST_SUITE_END();

}  // namespace
}  // namespace tsensor::testing
