// Which lines the notes of an error lead to, and in what order.
#include <doctest/doctest.h>

#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "analyzer/driver.hpp"
#include "tests/support/sandbox.hpp"

namespace tsensor::testing {
namespace {

struct Lead {
  const char* script;
  /// The lines of the first notes.
  std::vector<int> lines;
};

const std::vector<Lead>& leads() {
  static const std::vector<Lead> all = {
      // Both places, then the stride that shrank the maps.
      {"net = nn.Sequential(\n  nn.Conv2d(1, 4, 3, stride=2, padding=1),\n  nn.MaxPool2d(2),\n"
       "  nn.Flatten(),\n  nn.Linear(4 * 8 * 8, 2))\nnet(torch.ones(2, 1, 16, 16))\n",
       {4, 5, 2}},
      // The lengths cannot explain the count, so the channels come first.
      {"conv = nn.Conv2d(1, 6, 1)\npool = nn.MaxPool2d(2)\nhead = nn.Linear(4 * 8 * 8, 2)\n"
       "x = pool(conv(torch.ones(2, 1, 16, 16))).flatten(1)\nhead(x)\n",
       {4, 3, 1}},
      // Maps of one pixel.
      {"conv = nn.Conv2d(1, 6, 1)\npool = nn.MaxPool2d(4)\nhead = nn.Linear(6 * 2 * 2, 2)\n"
       "x = pool(conv(torch.ones(2, 1, 4, 4))).flatten(1)\nhead(x)\n",
       {1, 3, 2}},
      // A stride that a helper is given.
      {"def conv(stride):\n  return nn.Conv2d(1, 1, 1, stride)\nbody = conv(4)\n"
       "x = body(torch.ones(2, 1, 16, 16))\nF.avg_pool2d(x, 8)\n",
       {2, 3}},
      // What a `-1` depends on.
      {"width = 8\nx = torch.ones(6, 4).reshape(-1, width)\ny = torch.ones(6)\nx[:, 0] + y\n",
       {2, 3, 1}},
      {"pool = nn.AvgPool2d(2)\nx = pool(torch.ones(3, 5, 4, 4)).view(-1, 10)\ny = torch.ones(3)\n"
       "x[:, 0] + y\n",
       {2, 3, 1}},
      // A reshape compares the axes that it does not keep.
      {"project = nn.Linear(8, 8)\nheads = 2\nx = torch.ones(1, 8, 8)\nn, t, _ = x.shape\n"
       "project(x).view(n, t, heads, 2)\n",
       {1, 2}},
      // A step is missing, so the operand's way counts.
      {"head = nn.Linear(12, 2)\ndef encode(x):\n  return head(x)\nx = torch.ones(5, 3, 4)\n"
       "encode(x)\n",
       {4, 1, 5}},
      {"import jax\nx = jnp.ones((3, 4))\ny = x[0]\n@jax.jit\ndef f(a):\n  return a.sum(1)\nf(y)\n",
       {3}},
      // A dataset's samples are mended in its transform.
      {"import torchvision as tv\nsteps = tv.transforms.ToTensor()\n"
       "data = tv.datasets.MNIST('.', download=True, transform=steps)\nconv = nn.Conv2d(3, 4, 3)\n"
       "for x, y in torch.utils.data.DataLoader(data, 8):\n  conv(x)\n",
       {2, 4}},
      {"import pandas as pd\nfrom sklearn.linear_model import Ridge\n"
       "from sklearn.model_selection import train_test_split\n"
       "table = pd.DataFrame(np.ones((8, 2)), columns=['a', 'b'])\nX = table['a']\n"
       "X1, X2, y1, y2 = train_test_split(X, table['b'])\nRidge().fit(X1, y1)\n",
       {6, 5}},
      {"import keras\nimage = keras.Input((8, 8, 3))\nmaps = keras.layers.Conv2D(4, 3)(image)\n"
       "model = keras.Model(image, keras.layers.Dense(5)(maps))\n"
       "model.compile('adam', 'categorical_crossentropy')\n"
       "model.fit(np.ones((4, 8, 8, 3)), np.ones((4, 5)))\n",
       {4, 3}},
  };
  return all;
}

TEST_CASE("notes show both places of a clash, and then the likeliest cause") {
  for (const Lead& lead : leads()) {
    const Report report = check(std::make_shared<const SourceFile>("case.tx", lead.script), {});
    REQUIRE_MESSAGE(report.diagnostics.size() == 1, std::string(lead.script));
    std::vector<int> lines;
    std::string notes;
    for (const Note& note : report.diagnostics[0].notes) {
      if (note.location && lines.size() < lead.lines.size())
        lines.push_back(note.location->begin.line);
      notes += note.message + "\n";
    }
    CHECK_MESSAGE(lines == lead.lines, (lead.script + notes));
  }
}

TEST_SUITE("cli") {
  TEST_CASE_FIXTURE(Sandbox, "in a table of layers, the stride that stands out is noted first") {
    write("net.yaml", "- 2\n- 1\n- 2\n- 2\n");
    write("main.py",
          "import torch, torch.nn as nn, yaml\nx = y = torch.ones(1, 1, 32, 32)\n"
          "for stride in yaml.safe_load(open('net.yaml')):\n"
          "    y = nn.Conv2d(1, 1, 3, stride, 1)(y)\n"
          "torch.cat([y, x[:, :, ::16, ::16]], 1)\n");
    const std::string out = run("tsensor check main.py").out;
    CHECK_CONTAINS(out, "on line 2 of net.yaml");
    CHECK(out.find("on line 2 of net.yaml") == out.find(" of net.yaml") - 9);
  }
}

}  // namespace
}  // namespace tsensor::testing
