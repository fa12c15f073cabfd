#include <doctest/doctest.h>

#include <memory>
#include <ostream>
#include <string>

#include "analyzer/driver.hpp"
#include "tests/support/sandbox.hpp"

namespace tsensor::testing {
namespace {

Report checked(const std::string& text) {
  return check(std::make_shared<const SourceFile>("case.tx", text), {});
}

Diagnostic only_error(const std::string& text) {
  const Report report = checked(text);
  REQUIRE_MESSAGE(report.diagnostics.size() == 1, text);
  return report.diagnostics.front();
}

std::string notes_for(const std::string& text) {
  std::string notes;
  for (const Note& note : only_error(text).notes) notes += note.message + "\n";
  return notes;
}

TEST_CASE("notes follow an axis through the layers that resized it") {
  CHECK_CONTAINS(
      notes_for("net = nn.Sequential(\n    nn.MaxPool2d(2),\n    nn.Conv2d(1, 1, 3),\n"
                "    nn.Upsample(scale_factor=2),\n)\nx = torch.ones(2, 1, 16, 16)\nnet(x) - x\n"),
      "16 -> 8 (MaxPool2d, line 2) -> 6 (Conv2d, line 3) -> 12 (Upsample, line 4)");
}

TEST_CASE("notes follow a batch back through its loader") {
  CHECK_CONTAINS(
      notes_for("y = torch.zeros(8)\ndata = torch.utils.data.TensorDataset(torch.ones(8, 3), y)\n"
                "for scores, labels in torch.utils.data.DataLoader(data, batch_size=4):\n"
                "    F.cross_entropy(scores, labels)\n"),
      "labels is float32, from torch.zeros(8) on line 1");
}

TEST_CASE("notes follow a size back to the caller that chose it") {
  CHECK_CONTAINS(
      notes_for("def table(d):\n    return np.arange(0, d, 2)\nt = 2 * table(24)\nt * ones(4)\n"),
      "24 was chosen on line 3, in table(24)");
}

TEST_CASE("notes say what traces a function") {
  CHECK_CONTAINS(notes_for("@jax.jit\ndef first(x, n):\n    return x[:n]\nfirst(jnp.ones(9), 3)\n"),
                 "first is traced by @jax.jit on line 1");
}

TEST_CASE("what fails only with values gets no hint") {
  const Diagnostic error = only_error("a = arange(5000)\nb = a[a > 10]\nb + a\n");
  CHECK(error.hints.empty());
  CHECK_FALSE(error.notes.empty());
}

TEST_CASE("a message counts one in the singular") {
  CHECK_CONTAINS(only_error("nn.Conv2d(3, 4, 3)(torch.ones(2, 1, 8, 8))\n").message,
                 "has 1 channel, but");
  CHECK_CONTAINS(only_error("nn.Conv2d(3, 4, 3)(torch.ones(2, 11, 8, 8))\n").message,
                 "has 11 channels, but");
}

TEST_CASE("notes say where each size was chosen") {
  const std::string named = notes_for("n, d = 3, 4\nw = 2 * d\nones(5, n) @ ones(w, 5)\n");
  CHECK_CONTAINS(named, "3 is n, set on line 1");
  CHECK_CONTAINS(named, "8 is w = 2 * d on line 2, where d is 4");

  const std::string passed = notes_for(
      "def make(rows=6):\n    return ones(rows)\nsizes = {'k': 9}\nmake() + ones(sizes['k'])\n");
  CHECK_CONTAINS(passed, "6 is rows, set on line 1");
  CHECK_CONTAINS(passed, "9 is k, set on line 3");

  const std::string computed = notes_for("t = ones(50)\nd = t[1:]\nd + t\n");
  CHECK_CONTAINS(computed, "49 comes from t[1:] on line 2, which was given (50,)");
}

TEST_CASE("a size that changes on each turn of a loop keeps its origin") {
  CHECK_CONTAINS(notes_for("for i in range(40):\n    n = i + 2\n    a = ones(n)\na + ones(7)\n"),
                 "41 is n = i + 2 on line 2");
}

TEST_CASE("notes name the sublayer that failed and what passed through its container") {
  const std::string notes = notes_for(
      "net = nn.Sequential(\n    nn.Conv2d(3, 4, 3),\n    nn.Flatten(),\n    nn.Linear(100, "
      "2),\n)\n"
      "net(torch.ones(1, 3, 8, 8))\n");
  CHECK_CONTAINS(notes, "net.2 failed on (1, 144); it is nn.Linear(100, 2), built on line 4");
  CHECK_CONTAINS(notes, "100 is in_features of net.2");
  CHECK_CONTAINS(notes, "through net: (1, 3, 8, 8) -> Conv2d (1, 4, 6, 6) -> Flatten (1, 144)");
}

TEST_CASE("notes show dtypes when they are the cause") {
  const std::string notes =
      notes_for("raw = np.ones((2, 3))\nx = torch.from_numpy(raw * 2)\nx @ torch.ones(3, 1)\n");
  CHECK_CONTAINS(notes, "x is float64, from torch.from_numpy(raw * 2) on line 2");
  CHECK_CONTAINS(notes, "that float64 goes back to np.ones((2, 3)) on line 1");
}

}  // namespace
}  // namespace tsensor::testing
