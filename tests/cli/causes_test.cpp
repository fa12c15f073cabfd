#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "cli/json.hpp"
#include "tests/support/sandbox.hpp"

namespace tsensor::testing {
namespace {

const std::string kClassifier =
    "import torch\n"
    "from torch import nn\n"
    "class Net(nn.Module):\n"
    "    def __init__(self):\n"
    "        super().__init__()\n"
    "        self.conv = nn.Conv2d(3, 4, 5)\n"
    "        self.out = nn.Linear(4 * 28 * 28, 10)\n"
    "    def forward(self, x):\n"
    "        return self.out(self.conv(x).relu().flatten(1))\n";
const std::string kNeverRan = "never ran on known shapes";

struct WithCauses : Sandbox {
  Json report(const std::string& arguments = "train.py") const {
    return Json::parse(run("tsensor check --show-undecided --format json " + arguments).out);
  }

  Json first_cause(const std::string& program) const {
    write("train.py", program);
    const Json found = report();
    INFO(program);
    REQUIRE(found.contains("root_causes"));
    return found["root_causes"][0];
  }

  /// Runs a command, which must check every network and find nothing.
  void expect_checked(const std::string& command) const {
    const Outcome outcome = run(command);
    INFO(command);
    CHECK(outcome.status == 0);
    CHECK_CONTAINS(outcome.out, "No errors");
    CHECK_LACKS(outcome.out, kNeverRan);
  }
};

TEST_SUITE_BEGIN("cli");

TEST_CASE_FIXTURE(WithCauses, "a cause lasts through containers, attributes, joins and models") {
  for (const std::string passage : {
           "x = batch\n",
           "x = [batch, 1][0]\n",
           "x = {'x': batch}['x']\n",
           "x = {**batch}['x']\n",
           "class Box:\n    pass\nbox = Box()\nbox.x = batch\nx = box.x\n",
           "x = batch if torch.rand(1) > 0.5 else torch.ones(3)\n",
           "x = batch.to(os.environ['DEVICE'])\n",
           "rows = [torch.ones(3) for each in batch]\nx = torch.cat(rows)\n",
           "rows = []\nfor each in batch:\n    rows.append(torch.ones(3))\nx = torch.cat(rows)\n",
           "def width():\n    if batch:\n        return 3\n    return 4\nx = torch.ones(width())\n",
           "for i, (x, y) in enumerate(torch.utils.data.DataLoader(batch, 4)):\n    pass\n",
           "x = torch.from_numpy(np.asarray(batch)).float() * 2\n",
           "sizes = {'n': 3}\nstore.update(sizes)\nx = torch.ones(sizes['n'])\n",
           "from store import *\nx = anything\n",
       }) {
    const Json cause =
        first_cause("import os, torch, numpy as np\nimport store\nbatch = store.load()\n" +
                    passage + "x @ torch.ones(3, 2)\n");
    INFO(passage);
    CHECK(cause["message"] == "the package store was not found");
    CHECK(cause["line"] == 2);
    CHECK(report()["diagnostics"].back()["root_cause"]["index"] == 0);
  }
}

TEST_CASE_FIXTURE(WithCauses, "each kind of cause has its remedy") {
  const std::string parser = "import argparse\nparser = argparse.ArgumentParser()\n";
  const struct {
    std::string program, kind, remedy;
  } cases[] = {
      {"import ignite\nx = ignite.load()\n", "package", "pip install pytorch-ignite"},
      {"from torchvision import models\nx = models.resnet18()(torch.ones(1, 3, 8, 8))\n", "package",
       "pip install torchvision"},
      {"import pieces\nx = pieces.load()\n", "package",
       "tsensor check train.py --search-path vendor"},
      {"x = torch.load('data/x.pt')\n", "data", "data/x.pt"},
      {"import glob\nx = torch.load(glob.glob('data/*.pt')[0])\n", "data", "./data/"},
      {parser + "parser.add_argument('--root', default='data')\n"
                "x = torch.load(parser.parse_args().root + '/x.pt')\n",
       "data", "tsensor check train.py -- --root ROOT"},
      {parser + "parser.add_argument('file')\nparser.add_argument('--n-heads', required=True)\n"
                "x = torch.load(parser.parse_args().file)\n",
       "argument", "tsensor check train.py -- FILE --n-heads N_HEADS"},
      {parser + "parser.add_argument('--width', type=int)\n"
                "x = torch.ones(parser.parse_args().width or 3)\n",
       "argument", "tsensor check train.py --"},
      {"import sys\nx = torch.ones(int(sys.argv[1]))\n", "argument",
       "tsensor check train.py -- ARGUMENTS"},
      {"import os\nx = torch.ones(int(os.environ['WIDTH']))\n", "variable",
       "tsensor check train.py --env WIDTH=VALUE"},
      {"x = torch.not_a_function()\n", "unmodelled",
       "from jaxtyping import Float; x: Float[torch.Tensor, \"B D\"] = x"},
  };
  write("vendor/pieces.py", "");
  for (const auto& [program, kind, remedy] : cases) {
    const Json cause = first_cause("import torch\n" + program + "y = x @ torch.ones(3, 2)\n");
    INFO(cause.dump(2));
    CHECK(cause["kind"] == kind);
    const auto is_wanted = [&text = remedy](const Json& each) { return each["text"] == text; };
    CHECK(std::any_of(cause["remedies"].begin(), cause["remedies"].end(), is_wanted));
  }
}

TEST_CASE_FIXTURE(WithCauses, "a file outside the project needs a data path") {
  write("shared/sizes.json", "{\"width\": 3}");
  write("project/train.py",
        "import json, torch\nsizes = json.load(open('../shared/sizes.json'))\n"
        "torch.ones(sizes['width']) @ torch.ones(3)\n");
  const auto found = Json::parse(
      run("cd project; tsensor check train.py --isolated --show-undecided --format json").out);
  const std::string remedy = found["root_causes"][0]["remedies"][0]["text"];
  CHECK_CONTAINS(remedy, "tsensor check --isolated train.py --data-path ");
  CHECK_CONTAINS(run("cd project; " + remedy).out, " 0 undecided");
}

TEST_CASE_FIXTURE(WithCauses, "the annotation that is offered gets the network checked") {
  const std::string start = kClassifier + "net = Net()\nfor images in torch.load('all.pt'):\n";
  const std::string call = "    net(images.to('cpu'))\n";
  const Json cause = first_cause(start + call);
  CHECK(cause["networks"][0]["name"] == "Net");
  const std::string line = cause["remedies"].back()["text"];
  CHECK_CONTAINS(line, "images: Float[torch.Tensor, \"B 3 32 32\"] = images");
  write("train.py", start + "    " + line + "\n" + call);
  expect_checked("tsensor check train.py");
}

TEST_CASE_FIXTURE(WithCauses, "no annotation is offered that would shadow an outer variable") {
  const Json cause =
      first_cause(kClassifier + "x = torch.load('x.pt')\ndef step():\n    Net()(x)\nstep()\n");
  CHECK_LACKS(cause["remedies"].dump(), "before line 12");
}

TEST_CASE_FIXTURE(WithCauses, "each library's network that never ran is named, with an entry") {
  for (const std::string& program : {
           kClassifier,
           kClassifier + "net = Net()\n",
           std::string("from torch import nn\nNet = nn.Sequential(nn.Linear(32, 2))\n"),
           std::string("import keras\nclass Net(keras.Model):\n"
                       "    def __init__(self, units):\n        super().__init__()\n"
                       "        self.out = keras.layers.Dense(units)\n"
                       "    def call(self, x):\n        return self.out(x)\n"),
           std::string("import flax.linen as nn\nclass Net(nn.Module):\n    units: int\n"
                       "    @nn.compact\n    def __call__(self, x):\n"
                       "        return nn.Dense(self.units)(x)\n"),
           std::string("from flax import nnx\nclass Net(nnx.Module):\n"
                       "    def __init__(self, rngs):\n"
                       "        self.out = nnx.Linear(5, 2, rngs=rngs)\n"
                       "    def __call__(self, x):\n        return self.out(x)\n"),
           std::string("import equinox as eqx\nclass Net(eqx.Module):\n    out: eqx.nn.Linear\n"
                       "    def __init__(self, key):\n"
                       "        self.out = eqx.nn.Linear(32, 2, key=key)\n"
                       "    def __call__(self, x):\n        return self.out(x)\n"),
       }) {
    const Json cause = first_cause(program);
    INFO(cause.dump(2));
    CHECK(cause["kind"] == "uncalled");
    CHECK_CONTAINS(run("tsensor check train.py").out,
                   ") never ran on known shapes; --show-undecided says why.\nNo errors");
    expect_checked(cause["remedies"][0]["text"]);
  }
}

TEST_CASE_FIXTURE(WithCauses, "a network that ran, its parts and a loss are not named") {
  const std::string layers = "keras.layers.Dense(2)";
  for (const std::string& program : {
           kClassifier + "Net()(torch.ones(2, 3, 32, 32))\n",
           kClassifier + "Net().conv(torch.ones(2, 3, 32, 32))\n",
           kClassifier + "class Whole(nn.Module):\n    def __init__(self):\n"
                         "        super().__init__()\n        self.spare = Net()\n"
                         "    def forward(self, x):\n        return x\nWhole()(torch.ones(2))\n",
           std::string("from torch import nn\nclass Loss(nn.Module):\n"
                       "    def forward(self, x):\n        return x.mean()\n"),
           "import keras\nkeras.Sequential([keras.Input((4,)), " + layers + "])\n",
           std::string("import torch\nfrom torch import nn\ndef train(net):\n"
                       "    net(torch.ones(2))\n") +
               repeated("train(nn.Sequential(nn.Linear(2, 2)))\n", 6),
           "import keras\nx = keras.Input((4,))\nkeras.Model(x, " + layers + "(x))\n",
       }) {
    write("train.py", program);
    INFO(program);
    expect_checked("tsensor check train.py");
  }
  write("train.py", "import keras, store\nkeras.Sequential([" + layers + "]).predict(store.x)\n");
  CHECK_CONTAINS(run("tsensor check train.py").out, "Sequential (train.py:2) " + kNeverRan);
}

TEST_CASE_FIXTURE(WithCauses, "a network counts as run if any checked file runs it") {
  write("model.py", kClassifier);
  write("train.py", "import torch\nfrom model import Net\nNet()(torch.load('x.pt'))\n");
  CHECK_CONTAINS(run("tsensor check train.py").out, "Net (model.py:3) " + kNeverRan);
  CHECK(report(".")["root_causes"][0]["kind"] == "data");
  write("test.py", "import torch\nfrom model import Net\nNet()(torch.ones(2, 3, 32, 32))\n");
  expect_checked("tsensor check");
}

TEST_CASE_FIXTURE(WithCauses, "code that is not called is traced to what would have called it") {
  CHECK(first_cause(kClassifier + "import harness\nharness.Trainer().fit(Net())\n")["message"] ==
        "the package harness was not found");
  CHECK(first_cause(kClassifier +
                    "def main():\n    {}['key']\n    Net()(torch.ones(1))\nmain()\n")["kind"] ==
        "abandoned");
  const Json cause = first_cause(kClassifier + "def main():\n    Net()(torch.load('x.pt'))\n");
  CHECK_CONTAINS(cause["message"].get<std::string>(), "nothing in this file calls main");
}

TEST_CASE_FIXTURE(WithCauses, "causes are ranked, and every site is listed on request") {
  std::string program = "import torch\nw = torch.ones(3)\n";
  for (int file = 1; file <= 12; ++file) {
    program += "x = torch.load('" + std::to_string(file) + ".pt')\n";
    for (int use = 0; use < file; ++use) program += "x[0] @ w\n";
  }
  write("train.py", program);
  const std::string ranked = run("tsensor check --show-undecided train.py --format concise").out;
  CHECK_CONTAINS(ranked.substr(0, ranked.find('\n')), "no data was found at 12.pt");
  CHECK_CONTAINS(ranked, "2 more causes");
  CHECK(std::ranges::count(ranked, '\n') == 12);
  const std::string all = run("tsensor check --show-undecided=all train.py --format concise").out;
  CHECK_CONTAINS(all, "train.py:4:1: note[undecided]: this was not proved");
  CHECK(run("tsensor check --extend-select undecided,unmodelled --format concise").out == all);
  const Outcome refused = run("tsensor check --show-undecided=some train.py");
  CHECK(refused.status == 2);
  CHECK_CONTAINS(refused.err, "takes no value but all");
}

TEST_CASE_FIXTURE(WithCauses, "the sites of a very long line have their columns") {
  std::string line = "x = ['é'";
  for (int i = 0; i < 2000; ++i) line += ", store.a @ w";
  const std::string start = "import numpy as np, store\nw = np.ones(3)\n";
  write("train.py", start + line + "]\n");
  const Json last = report()["diagnostics"].back();
  CHECK(last["expression"] == "store.a @ w");
  CHECK(last["line"] == 3);
  CHECK(last["end_column"] == line.size());
  write("train.py", start + line + "]  # tsensor: ignore[undecided]\n");
  CHECK_LACKS(run("tsensor check --show-undecided=all train.py").out, "[undecided]");
}

TEST_SUITE_END;

}  // namespace
}  // namespace tsensor::testing
