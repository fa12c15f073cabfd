#include <doctest/doctest.h>

#include <ostream>

#include "cli/project/launches.hpp"
#include "cli/usage_error.hpp"
#include "tests/support/sandbox.hpp"

namespace tsensor::testing {
namespace {

constexpr std::string_view kSizedScript = R"(import argparse
import numpy as np
parser = argparse.ArgumentParser(fromfile_prefix_chars="@")
parser.add_argument("--width", type=int, default=4)
parser.add_argument("--model", default="small", choices=["small", "large"])
args = parser.parse_args()
np.ones(2 * args.width) + np.ones(8)
)";

/// What is found in a script that starts with the usual imports, under a launch with no words.
std::string ending_of(const std::string& body) {
  const Sandbox sandbox;
  sandbox.write("job.py", "import os, sys, torch\nimport elsewhere\nn = 3\n" + body);
  return sandbox.run("tsensor check job.py --format concise --").out;
}

TEST_SUITE("cli") {
  TEST_CASE_FIXTURE(Sandbox, "the words after -- are the script's command line") {
    write("train.py", kSizedScript);
    CHECK(run("tsensor check train.py").status == 0);
    CHECK(run("tsensor check train.py -- --width 4").status == 0);
    for (const std::string command : {"check", "explain", "graph", "run"}) {
      const Outcome outcome = run("tsensor " + command + " train.py -- --wid=5 2>&1");
      CHECK(outcome.status == 1);
      CHECK_CONTAINS(outcome.out, "5 comes from --width 5 on the command line");
    }
    write("words.txt", "--width\n6\n");
    CHECK_CONTAINS(run("tsensor check train.py -- @words.txt").out, "(12,)");
    write("echo.py", "import os, sys\nprint(sys.argv, os.environ['A'], os.getenv('B'))\n");
    CHECK(run("B=2 tsensor run echo.py --env A=x=1 -- a -- --help").out ==
          "['echo.py', 'a', '--', '--help'] x=1 ?\n");
    CHECK_CONTAINS(run("tsensor run echo.py --env A").err, "'A' is not NAME=VALUE");
  }

  TEST_CASE_FIXTURE(Sandbox, "-- still ends the options where no one script stands before it") {
    write("-odd.py", "print(1)\n");
    write("src/a.py", "");
    CHECK_CONTAINS(run("tsensor check -- -odd.py src/a.py").out, "in 2 files");
    CHECK_CONTAINS(run("tsensor check src -- -odd.py").out, "in 2 files");
    CHECK(run("tsensor run -- -odd.py").out == "1\n");
    CHECK_CONTAINS(run("tsensor check src -- --width 3").err, "exactly one script");
    CHECK(run("tsensor run --").status == 2);
  }

  TEST_CASE_FIXTURE(Sandbox, "a command line that the parser refuses is an error") {
    write("train.py", kSizedScript);
    const auto found = [&](const std::string& words) {
      return run("tsensor check train.py --format concise -- " + words).out;
    };
    CHECK_CONTAINS(found("--widht 3"), "train.py:6:8: error[invalid-command-line]");
    CHECK_CONTAINS(found("--widht 3"), "the nearest option is --width");
    CHECK_CONTAINS(found("--width x"), "'x' is no valid value");
    CHECK_CONTAINS(found("--model huge"), "not among its choices, small, large");
    CHECK_CONTAINS(found("--help"), "No errors");
    CHECK_CONTAINS(found("@absent.txt"), "No errors");

    const std::string flags =
        "from absl import app, flags\nflags.DEFINE_integer('n', 1, '')\napp.run(lambda _: None)\n";
    write("train.py", flags);
    CHECK_CONTAINS(found("--m=2"), "there is no flag --m");
    write("train.py", "import elsewhere\n" + flags);
    CHECK_CONTAINS(found("--m=2"), "No errors");
  }

  TEST_CASE("what is certain to end a launch is an error") {
    for (const std::string body :
         {"assert n == 4\n", "if n == 3:\n    raise ValueError('no')\n", "sys.exit('no')\n",
          "sys.exit(n)\n", "{'a': 1}['b']\n",
          "if not os.path.exists('data'):\n    sys.exit(1)\nassert n == 4\n",
          "try:\n    elsewhere.go()\n    assert n == 4\nexcept KeyboardInterrupt:\n    pass\n",
          "try:\n    elsewhere.go()\n    assert n == 4\nexcept Exception:\n    raise\n"}) {
      CHECK_MESSAGE(contains(ending_of(body), "Found 1 error"), body);
    }
  }

  TEST_CASE("what may not end a launch is none") {
    for (const std::string body :
         {"sys.exit()\n", "sys.exit(elsewhere.go())\n", "assert torch.cuda.is_available()\n",
          "assert os.path.exists('data')\n", "assert 'RANK' in os.environ\n",
          "assert sys.version_info >= (3, 13)\n", "assert sys.version_info < (3, 11)\n",
          "open('absent.txt').read()\n", "if not torch.cuda.is_available():\n    sys.exit(1)\n",
          "if torch.cuda.is_available():\n    sys.exit(0)\nraise RuntimeError('no GPU')\n",
          "if elsewhere.ready:\n    raise SystemExit\nsys.exit(1)\n",
          "try:\n    import apex\nexcept ImportError:\n    raise RuntimeError('no apex')\n",
          "try:\n    os.stat('out')\n    raise RuntimeError('exists')\nexcept OSError:\n    pass\n",
          "for item in elsewhere.items:\n    break\nelse:\n    raise ValueError('empty')\n",
          "with elsewhere.guard():\n    raise ValueError('swallowed')\n",
          "def unused():\n    raise ValueError('never')\n"}) {
      CHECK_MESSAGE(contains(ending_of(body), "No errors"), body);
    }
  }

  TEST_CASE_FIXTURE(Sandbox, "a launch fails in the files that it imports and executes, too") {
    write("settings.py", "import sys\nif sys.argv[1:] == ['bad']:\n    raise ValueError('no')\n");
    write("train.py", "import settings\n");
    CHECK_CONTAINS(run("tsensor check train.py -- bad").out, "--> settings.py:3:5");
    CHECK(run("tsensor check train.py -- good").status == 0);

    write("small.py", "# Sizes.\nheads = 5\n");
    write("train.py",
          "import sys\nheads, width = 4, 64\nexec(open(sys.argv[1]).read())\n"
          "for word in sys.argv[2:]:\n    name, text = word.split('=')\n"
          "    globals()[name] = int(text)\nassert width % heads == 0\n");
    const std::string out = run("tsensor check train.py -- small.py width=32").out;
    CHECK_CONTAINS(out, "32 comes from width=32 on the command line");
    CHECK_CONTAINS(out, "5 is heads, set on line 2 of small.py");
  }

  TEST_CASE_FIXTURE(Sandbox, "a diagnostic says when it rests on a default") {
    write("train.py", std::string(kSizedScript) + "np.ones(args.width) + np.ones(3)\n");
    CHECK_CONTAINS(run("tsensor check train.py").out, "4 is the default of --width, set on line 4");
    write("train.py",
          std::string(kSizedScript) + "np.ones(2 if args.model == 'small' else 3) + np.ones(3)\n");
    CHECK_CONTAINS(run("tsensor check train.py").out, "rests on the defaults");
    write("train.py", std::string(kSizedScript) + "np.ones(2) + np.ones(3)\n");
    CHECK_LACKS(run("tsensor check train.py").out, "default");
  }

  TEST_CASE_FIXTURE(Sandbox, "each configured launch is checked, from the configuration's folder") {
    write("jobs/train.py", kSizedScript);
    write("big.txt", "--width=7\n");
    write("tsensor.toml", "[launches]\n\"jobs/train.py\" = ['', '--width \"5\"', '@big.txt']\n");
    const std::string out = run("cd jobs && tsensor check").out;
    CHECK_CONTAINS(out, "launched as jobs/train.py --width 5");
    CHECK_CONTAINS(out, "it also fails under the launch jobs/train.py @big.txt: cannot");
    CHECK_CONTAINS(out, "Found 1 error");
    CHECK_CONTAINS(run("tsensor check --format json").out,
                   R"("launch": "jobs/train.py --width 5")");
    CHECK(run("tsensor check jobs/train.py -- --width 4").status == 0);
    write("tsensor.toml", "[launches]\n\"jobs/train.py\" = ['--name \"a']\n");
    CHECK_CONTAINS(run("tsensor check").err, "tsensor.toml:2:20: the command line lacks a closing");
  }

  TEST_CASE("a command line is split as a shell splits it") {
    using Words = std::vector<std::string>;
    CHECK(shell_words("  a 'b c'd \"e \\\" \\n\" f\\ g '' \\\n $h") ==
          Words{"a", "b cd", "e \" \\n", "f g", "", "$h"});
    CHECK(shell_words(" ").empty());
    CHECK_THROWS_AS(shell_words("'a"), UsageError);
  }

  TEST_CASE_FIXTURE(Sandbox, "a launch and data-paths let text outside the project be read") {
    write("outside/width.txt", "12345");
    write("project/tsensor.toml", "");
    write("project/show.py", "import sys\nprint(open(sys.argv[-1].split('=')[-1]).read())\n");
    write("project/fixed.py", "print(open('../outside/width.txt').read())\n");
    REQUIRE(run("ln -s ../outside/width.txt project/link.txt").status == 0);
    const auto printed = [&](const std::string& words) {
      return run("cd project && tsensor run " + words).out;
    };
    CHECK(printed("show.py -- ../outside/width.txt") == "12345\n");
    CHECK(printed("show.py -- --from=../outside/width.txt") == "12345\n");
    CHECK(printed("show.py -- link.txt") == "?\n");
    CHECK(printed("fixed.py -- .. /") == "?\n");
    CHECK(printed("fixed.py --data-path ../outside") == "12345\n");
    write("project/tsensor.toml", "data-paths = ['../outside']\n");
    CHECK(printed("fixed.py") == "12345\n");
  }

  TEST_CASE_FIXTURE(Sandbox, "a configuration that the script searches for is found, and traced") {
    write("nets/tiny.yaml", "# Größe\nstrides:\n  - 2\n  - 1\n");
    write("build.py", R"(import glob, os, sys, torch, yaml
from torch import nn
os.system("pip install more")
name = sys.argv[1]
if not os.path.isfile(name):
    (name,) = [path for top in ("nets", ".") for path in glob.glob(f"{top}/**/{name}", recursive=True)][:1]
strides = yaml.safe_load(open(name, encoding="ascii", errors="ignore"))["strides"]
maps = [torch.zeros(1, 4, 32, 32)]
for layer in [nn.Conv2d(4, 4, 3, stride, 1) for stride in strides + [1]]:
    maps.append(layer(maps[-1]))
torch.cat([maps[1], nn.Upsample(scale_factor=2)(maps[2])], 1)
)");
    CHECK_CONTAINS(run("tsensor check build.py -- tiny.yaml").out, "set on line 4 of tiny.yaml");
    CHECK_CONTAINS(run("tsensor explain --summary build.py -- tiny.yaml").out, " 444  ");
  }

  TEST_CASE_FIXTURE(Sandbox, "a note shows the line of the configuration file, in every format") {
    write("small.json", "{\n  \"name\": \"é\", \"width\": 5\n}\n");
    write("train.py",
          "import json, numpy as np\nwidth = json.load(open('small.json'))['width']\n"
          "np.ones(width + 1) + np.ones(4)\n");
    for (const std::string format : {"text", "json", "github", "gitlab", "junit", "sarif"}) {
      const std::string out = run("tsensor check train.py --format " + format).out;
      CHECK_CONTAINS(out, "5 is width, set on line 2 of small.json");
      CHECK_CONTAINS(out, "é");
    }
    CHECK_CONTAINS(run("tsensor check train.py").out, "(small.json:2:25)");
  }

  TEST_CASE_FIXTURE(Sandbox,
                    "an error that several files lead to is reported once, with a caller") {
    write("model.py",
          "import numpy as np\ndef project(x):\n    return x @ np.ones((4, 2))\n"
          "if __name__ == '__main__':\n    project(np.ones(7))\n");
    for (const std::string name : {"test", "train"})
      write(name + ".py", "import numpy as np, model\nmodel.project(np.ones(3))\n");
    const std::string out = run("tsensor check --threads 1").out;
    CHECK_CONTAINS(out, "Found 1 error in 3 files");
    CHECK_CONTAINS(out, "called from test.py:2:1");
    CHECK_CONTAINS(out, "it also fails when called from line 2 of train.py");
    CHECK(run("tsensor check --threads 3").out == out);
    write("test.py", "import numpy as np, model\nmodel.project(np.ones(3))  # tsensor: ignore\n");
    CHECK_CONTAINS(run("tsensor check").out, "called from train.py:2:1");
    CHECK(run("tsensor check --baseline known.json --update-baseline").status == 0);
    CHECK(run("tsensor check --baseline known.json train.py").status == 0);
  }
}

}  // namespace
}  // namespace tsensor::testing
