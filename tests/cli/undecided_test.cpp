#include <doctest/doctest.h>

#include "tests/support/sandbox.hpp"

namespace tsensor::testing {
namespace {

TEST_SUITE_BEGIN("cli");

TEST_CASE_FIXTURE(Sandbox, "a run stops before an effect that depends on an unknown") {
  const std::string start = "import os, sys\nprint('start')\nflag = os.environ.get('X')\n";
  for (const std::string rest : {
           "if flag:\n    print('converged')\nelse:\n    print('diverged')\n",
           "if flag:\n    sys.exit(3)\nprint('after')\n",
           "if flag:\n    raise ValueError('no')\nprint('after')\n",
           "for each in flag.split():\n    print('turn')\n",
           "while flag:\n    print('turn')\n",
           "try: int(flag); print('a number')\nexcept ValueError:\n    pass\n",
           "try: int(flag)\nexcept ValueError:\n    print('no number')\n",
           "try: int(flag)\nexcept ValueError:\n    pass\nelse:\n    print('a number')\n",
       }) {
    write("job.py", start + rest);
    const Outcome outcome = run("tsensor run job.py");
    INFO(rest);
    CHECK(outcome.status == 2);
    CHECK(outcome.out == "start\n");
    CHECK_CONTAINS(outcome.err, "error[unknown-condition]");
    CHECK_CONTAINS(outcome.err, "job.py:4:");
  }
}

TEST_CASE_FIXTURE(Sandbox, "a run joins arms of which nothing shows") {
  write("job.py",
        "import os\n"
        "if os.environ.get('X'):\n    size, name = 2, 'a'\nelse:\n    size, name = 2, 'b'\n"
        "print(size, name)\n");
  const Outcome outcome = run("tsensor run job.py");
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "2 ?\n");
}

TEST_CASE_FIXTURE(Sandbox, "whatever is not followed is counted, with its reason") {
  const std::pair<std::string, std::string> cases[] = {
      {"def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)\ndef main():\n    "
       "fib(30)\n",
       "fib was not followed: the budget of steps ran out"},
      {"def walk(node):\n    if node.left:\n        walk(node.left)\n",
       "walk was not followed: it calls itself to an unknown depth"},
      {"def main():\n    {}['key']\n    return 1\n", "the program stops here: KeyError"},
      {"import sys\nsys.exit(0)\nx = 1\n", "the program exits here"},
      {"import os, numpy as np\ndef f(x, key):\n    if key in os.environ:\n        x + np.ones(2)\n"
       "f(np.ones(3), 'A')\n",
       "this fails if these operands get past key in os.environ on line 3"},
      {"import os, torch\nm = torch.nn.Linear(2, 2) if os.environ['A'] else torch.nn.ReLU()\n"
       "m(torch.ones(3))\n",
       "this fails for one of the objects that it may use"},
  };
  for (const auto& [program, reason] : cases) {
    write("job.py", program);
    const Outcome outcome = run("tsensor check job.py --show-undecided=all --format concise");
    CHECK(outcome.status == 0);
    CHECK_CONTAINS(outcome.out, reason);
    CHECK_LACKS(outcome.out, " 0 undecided");
  }
}

TEST_SUITE_END;

}  // namespace
}  // namespace tsensor::testing
