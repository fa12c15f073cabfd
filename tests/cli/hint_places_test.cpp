// Hints that change something other than the checked file.
#include <doctest/doctest.h>

#include <ostream>
#include <string>

#include "tests/support/sandbox.hpp"

namespace tsensor::testing {
namespace {

constexpr std::string_view kTakesSixFeatures =
    "import torch\nx = torch.rand(2, 6)\ntorch.nn.Linear(width, 3)(x)\n";

TEST_CASE_FIXTURE(Sandbox, "a hint changes a flag of the launch") {
  write("a.py",
        "import argparse\nparser = argparse.ArgumentParser()\n"
        "parser.add_argument('--width', type=int, default=4)\nwidth = parser.parse_args().width\n" +
            std::string(kTakesSixFeatures));
  CHECK_CONTAINS(run("tsensor check a.py -- --width 5").out,
                 "help: with --width 6 on the command line, the statement gives (2, 3)\n");
  const std::string json = run("tsensor check --format json a.py -- --width=5").out;
  CHECK_CONTAINS(json, R"("replacement": "--width=6")");
  CHECK_CONTAINS(json, R"("replaces": "--width=5")");
  CHECK_LACKS(run("tsensor check --format sarif a.py -- --width 5").out, "artifactChanges");
  CHECK_CONTAINS(run("tsensor check a.py").out, "type=int, default=6) on line 3");
}

TEST_CASE_FIXTURE(Sandbox, "a hint changes a variable of the launch") {
  write("a.py", "import os\nwidth = int(os.environ['WIDTH'])\n" + std::string(kTakesSixFeatures));
  CHECK_CONTAINS(run("tsensor check --env WIDTH=5 a.py").out, "help: with --env WIDTH=6 on");
}

TEST_CASE_FIXTURE(Sandbox, "a hint changes a line of a configuration file") {
  write("c.yaml", "depth: 2\r\nwidth: 5\r\n");
  write("c.json", "{\"depth\": 2,\n \"width\": 5}");
  write("c.toml", "depth = 2\nwidth = 5\n");
  for (const auto& [name, reader] : {std::pair("c.yaml", "yaml.safe_load(open('c.yaml'))"),
                                     {"c.json", "json.load(open('c.json'))"},
                                     {"c.toml", "tomllib.load(open('c.toml', 'rb'))"}}) {
    write("a.py", "import json, tomllib, yaml\nwidth = " + std::string(reader) + "['width']\n" +
                      std::string(kTakesSixFeatures));
    CHECK_CONTAINS(run("tsensor check a.py").out,
                   "help: with width set to 6 on line 2 of " + std::string(name));
  }
}

TEST_CASE_FIXTURE(Sandbox, "a hint changes a file of the project, and never an installed one") {
  const std::string script = "from sizes import width\n" + std::string(kTakesSixFeatures);
  write("own/a.py", script);
  write("own/sizes.py", "width = 5\n");
  CHECK_CONTAINS(run("tsensor check own/a.py").out, "help: with width = 6 on line 1 of sizes.py");
  write("other/a.py", script);
  write("site-packages/sizes.py", "width = 5\n");
  const std::string out = run("tsensor check --search-path site-packages other/a.py").out;
  CHECK_CONTAINS(out, "inner-size-mismatch");
  CHECK_LACKS(out, "help: with width");
}

}  // namespace
}  // namespace tsensor::testing
