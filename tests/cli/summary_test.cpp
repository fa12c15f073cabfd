#include <doctest/doctest.h>

#include <fstream>
#include <iterator>
#include <ostream>
#include <string>

#include "cli/json.hpp"
#include "cli/strings.hpp"
#include "tests/support/locations.hpp"
#include "tests/support/sandbox.hpp"

namespace tsensor::testing {
namespace {

Outcome summarise(const std::string& script, const std::string& options = "") {
  const Sandbox sandbox;
  // With PyTorch imported too, Keras's backend is in doubt.
  const bool is_keras = contains(script, "import keras");
  sandbox.write("a.py", (is_keras ? "" : "import torch\nfrom torch import nn\n") + script);
  return sandbox.run("tsensor explain a.py --summary " + options);
}

/// The table with single spaces between its cells.
std::string summary_cells(const std::string& script, const std::string& options = "") {
  std::string text = summarise(script, options).out;
  while (contains(text, "  ")) text = replaced(text, "  ", " ");
  return text;
}

/// A network of one layer `fc`, with `body` for its forward pass over four rows.
std::string network_with(const std::string& body) {
  return "import os, hidden\nclass Net(nn.Module):\n    def __init__(self):\n"
         "        super().__init__()\n        self.fc = nn.Linear(5, 5)\n"
         "    def forward(self, x):\n        " +
         replaced(body, "\n", "\n        ") + "\nnet = Net()\nnet(torch.ones(4, 5))\n";
}

TEST_SUITE_BEGIN("cli");

TEST_CASE("the totals of a summary are those that the libraries count") {
  for (const std::string& table : project_files("tests/summaries", {".txt"})) {
    std::ifstream file(project_path(table));
    const std::string text =
        replaced(std::string(std::istreambuf_iterator<char>(file), {}), "\n== ", "\f");
    const auto sections = split(text, '\f');
    REQUIRE(sections.size() > 1);
    for (std::size_t i = 1; i < sections.size(); ++i) {
      const std::string heading(sections[i].substr(0, sections[i].find('\n')));
      const std::string program = replaced(sections[0], "CASE", sections[i].substr(heading.size()));
      const Json total = Json::parse(summarise(program + "\n", "--format json").out)["total"];
      INFO(table, ": ", heading, ": ", total.dump());
      CHECK(heading.ends_with(": " + total["parameters"]["value"].dump() + " parameters, " +
                              total["multiply_adds"]["value"].dump() + " multiply-adds"));
      CHECK(total["parameters"]["exact"] == true);
      CHECK(total["multiply_adds"]["exact"] == true);
    }
  }
}

TEST_CASE("a summary folds what repeats, and stops at the depth") {
  const std::string script =
      "blocks = [nn.Sequential(nn.Linear(4, 4), nn.ReLU()) for _ in range(6)]\n"
      "net = nn.Sequential(*blocks, nn.Linear(4, 2))\nnet(torch.ones(3, 4))\n";
  const std::string total = "\nTotal 130 312 520 B 600 B\n";
  CHECK_CONTAINS(summary_cells(script), "\n 0 … 5 ×6 Sequential (3, 4) (3, 4) 20 48 80 B 48 B\n");
  CHECK_CONTAINS(summary_cells(script), total);
  CHECK_CONTAINS(summary_cells(script, "--unfold"), "\n 3 Sequential");
  CHECK_LACKS(summary_cells(script, "--depth 1"), "ReLU");
  CHECK_LACKS(summary_cells(script, "--depth 0"), "Linear");
  CHECK_CONTAINS(summary_cells(script, "--depth 0"), total);
}

TEST_CASE("a summary marks shared, frozen and unused weights") {
  const std::string out = summary_cells(
      "class Net(nn.Module):\n"
      "    def __init__(self):\n"
      "        super().__init__()\n"
      "        self.parts = nn.ModuleList([nn.Embedding(9, 4), nn.Linear(4, 9, bias=False)])\n"
      "        self.parts[1].weight = self.parts[0].weight\n"
      "        self.spare = nn.Linear(2, 2).requires_grad_(False)\n"
      "    def forward(self, x):\n"
      "        return {'logits': self.parts[1](self.parts[0](x)), 'count': 3}\n"
      "net, twin = Net(), Net()\nparts = net.parts\nnet(torch.zeros(3, dtype=torch.long))\n");
  CHECK_CONTAINS(out, "\nnet Net (3,) logits=(3, 9) 42 108 168 B 108 B\n");
  CHECK_CONTAINS(out, "\n parts.1 (shared) Linear");
  CHECK_CONTAINS(out, "\n spare Linear not called 6 24 B\n");
  CHECK_CONTAINS(out, "\n6 of the parameters are not trained.\n");
  CHECK_CONTAINS(out, "left out: twin.");
}

TEST_CASE("a count that is not fully known is a lower bound, and says so") {
  const auto total = [](const std::string& body) {
    const std::string out = summary_cells(network_with(body));
    return out.substr(out.find("Total"));
  };
  CHECK_CONTAINS(total("hidden.project(x)\nreturn self.fc(x)"), "Total 30 ≥ 100 ");
  CHECK_CONTAINS(
      total("for _ in range(int(os.environ['N'])):\n    x = self.fc(x)\nreturn self.fc(x)"),
      "Total 30 ≥ 100 ");
  CHECK_CONTAINS(total("if os.environ['A']:\n    return self.fc(x)\nreturn self.fc(self.fc(x))"),
                 "Total 30 ≥ 100 ");
  // Only one arm runs.
  CHECK_CONTAINS(total("return self.fc(x) if os.environ['A'] else self.fc(-x)"), "Total 30 100 ");
  CHECK_CONTAINS(
      summary_cells("import hidden\nclass Net(nn.Linear):\n"
                    "    def forward(self, x):\n        return self.more(super().forward(x))\n"
                    "net = Net(5, 5)\nnet.more = hidden.Block()\nnet(torch.ones(4, 5))\n"),
      "Total ≥ 30 ≥ 100 ");
}

TEST_CASE("a summary sees through wrappers, and counts with sizes that are not known") {
  const std::string out = summary_cells(
      "import hidden\nmodel = nn.Sequential(nn.Embedding(int(hidden.words()), 8), nn.Linear(8, "
      "2))\n"
      "model = nn.parallel.DistributedDataParallel(torch.compile(model))\n"
      "for rows in (3, 3, 2):\n    model(torch.zeros(rows, dtype=torch.long))\n");
  CHECK_CONTAINS(out, "\nmodel Sequential (3,) (3, 2) 8*");
  CHECK_CONTAINS(out, " + 18 48 ");
  CHECK_LACKS(out, "Distributed");
}

TEST_CASE("bytes of a dtype that is not known are marked as an estimate") {
  CHECK_CONTAINS(
      summary_cells(
          "import hidden\nnet = nn.Linear(5, 5).to(hidden.place())\nnet(torch.ones(4, 5))\n"),
      "\nTotal 30 100 ~120 B ");
}

TEST_CASE("a Keras model that is only built is run on its declared input") {
  const std::string out = summary_cells(
      "import keras\nfrom keras import layers\nimage = keras.Input((8, 8, 1))\n"
      "x = layers.MaxPooling2D()(layers.Conv2D(4, 3)(image))\n"
      "x = layers.Dense(6)(layers.Dense(5, name='hidden')(layers.Flatten()(x)))\n"
      "model = keras.Model(image, layers.Dense(2)(x))\n");
  CHECK_CONTAINS(out, "\nmodel Model (N, 8, 8, 1) (N, 2) 275 1,518*N ");
  for (const char* row :
       {"\n conv2d Conv2D", "\n max_pooling2d ", "\n hidden Dense", "\n dense_1 Dense"})
    CHECK_CONTAINS(out, row);
}

TEST_CASE("a summary gathers the layers that a method runs, and counts plain functions") {
  CHECK_CONTAINS(
      summary_cells(replaced(network_with("return self.fc(x)"), "\nnet(", "\nnet.forward(")),
      "\nnet Net 30 ≥ 100 120 B\n fc Linear (4, 5) (4, 5) 30 100 ");
  CHECK_CONTAINS(summarise("torch.ones(20, 30) @ torch.ones(30, 5)\n").out, "in all: 3,000\n");
}

TEST_SUITE_END();

}  // namespace
}  // namespace tsensor::testing
