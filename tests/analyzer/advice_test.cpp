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

std::string applied(std::string text, const Hint& hint) {
  const Span span = hint.location.span;
  return text.replace(span.begin, span.end - span.begin, hint.replacement);
}

struct Mend {
  const char* script;
  /// What the script holds once the first hint is applied.
  const char* mended;
};

constexpr Mend kMends[] = {
    {"W, X = ones(7, 3), ones(5, 7)\nW @ X.T", "W.T @ X.T"},
    {"a, b = ones(2, 3), ones(3, 4)\na @ b.T", "a @ b"},
    {"a, b = ones(2, 3), ones(3, 4)\na * b", "a @ b"},
    {"a = ones(4, 3)\ns = a.sum(axis=1)\na / s", "a.sum(axis=1, keepdims=True)"},
    {"a, m = ones(4, 5, 3), ones(4, 5)\na * -m", "a * (-m)[..., None]"},
    {"a, v = ones(4, 3), ones(4)\nnp.concatenate([a, v], axis=1)", "v[:, None]"},
    {"np.concatenate([ones(4, 3), ones(4, 2)])", "ones(4, 2)], axis=1)"},
    {"np.split(arange(10), 3)", "np.array_split("},
    {"ones(4, 6).reshape(4, 5)", "reshape(4, -1)"},
    {"n = 8\nzeros(n)[n / 2]", "[n // 2]"},
    {"i = ones(2)\nones(4)[i]", "[i.astype(int)]"},
    {"a = ones(3)\n(a > 0) and (a < 2)", "(a > 0) & (a < 2)"},
    {"U, s, V = np.linalg.svd(ones(6, 3))\nU @ np.diag(s)", "full_matrices=False"},
    {"torch.ones(2, 3).t().view(6)", ".t().reshape(6)"},
    {"x = torch.ones(2, 3).double()\nnn.Linear(3, 1)(x)", "(x.float())"},
    {"F.cross_entropy(torch.ones(4, 3), torch.zeros(4, 1).long())", ".long().squeeze(1)"},
    {"nn.Conv2d(3, 4, 5)(torch.ones(2, 9, 9, 3))", ".permute(0, 3, 1, 2)"},
    {"f = nn.Linear(99, 2)\nf(torch.ones(5, 4, 3, 3).flatten(1))", "nn.Linear(4 * 3 * 3, 2)"},
    {"f = nn.Linear(2, 8)\nf(torch.ones(5, 8))", "nn.Linear(8, 2)"},
    {"h = 6\nr = nn.GRU(3, h, bidirectional=True)\nnn.Linear(h, 2)(r(torch.ones(5, 4, 3))[0])",
     "nn.Linear(2 * h, 2)"},
    {"v = np.array([1, 2])\nv /= 3", "v = v / 3"},
    {"x = jnp.zeros(4)\nx[0] = 1.0", "x = x.at[0].set(1.0)"},
    {"half = 8 / 2\nones(8)[:half]", "half = 8 // 2"},
    {"best = torch.ones(4, 3).max(dim=1)\n0.9 * best", ".max(dim=1).values"},
    {"f = np.fft.fftfreq(8)\nnp.fft.rfft(ones(8)) * f", "np.fft.rfftfreq(8)"},
    {"last = torch.ones(6, 9, 4)[-1]\nlast + torch.ones(6, 4)", "[:, -1]"},

    {"nn.Embedding(3, 4)(torch.tensor([3]))", "nn.Embedding(4, 4)"},
    {"x = torch.ones(3, 9, 4)\ntorch.cat([torch.ones(1, 1, 4), x], 1)",
     ".expand(x.size(0), -1, -1)"},
    {"nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Linear(3, 2))(torch.ones(4, 3, 5, 5))",
     "nn.Flatten(), nn.Linear(3, 2)"},
    {"c = nn.Conv2d(2, 2, 3)\nx = torch.ones(1, 2, 16, 16)\n"
     "y = F.interpolate(c(F.max_pool2d(x, 2)), scale_factor=2)\nx + y",
     "nn.Conv2d(2, 2, 3, padding=1)"},
    {"def f(a, b):\n    bias = zeros(a)\n    return ones(7, a) @ ones(a, b) + bias\nf(5, 3)",
     "bias = zeros(b)"},
    {"f = jax.vmap(jnp.dot)\nf(jnp.ones((3, 5)), jnp.ones((8, 5)))", "in_axes=(None, 0)"},
    {"def f(w):\n    return w.sum(), w\njax.grad(f)(jnp.ones(3))", "has_aux=True"},
    {"def f(w):\n    return w * w\njax.grad(f)(jnp.ones(3))", "(w * w).mean()"},
    {"tf.matmul(tf.ones([3, 2]), tf.ones([3, 4]))", "tf.transpose(tf.ones([3, 2]))"},
    {"tf.ones([2]) + tf.constant([1, 2])", "tf.cast(tf.constant([1, 2]), tf.float32)"},
};

TEST_CASE("the first hint is the usual fix, and every hint mends the script") {
  for (const Mend& mend : kMends) {
    INFO(std::string(mend.script));
    const Diagnostic error = only_error(mend.script);
    CHECK_FALSE(error.hints.empty());
    if (error.hints.empty()) continue;
    CHECK_CONTAINS(applied(mend.script, error.hints.front()), mend.mended);
    for (const Hint& hint : error.hints) {
      CHECK_MESSAGE(checked(applied(mend.script, hint)).diagnostics.empty(), hint.message);
    }
  }
}

TEST_CASE("an edit that mends one call of a function and breaks another is not offered") {
  const Diagnostic error = only_error(
      "def f(a, b):\n    return a @ b\n"
      "f(np.eye(2, 3), np.eye(3, 4))\nf(np.eye(2, 3), np.eye(4, 3))\n");
  for (const Hint& hint : error.hints) CHECK(hint.location.begin.line != 2);
}

TEST_CASE("an edit after which a later line fails says so") {
  const Diagnostic error = only_error("a = np.eye(7, 3)\nc = a @ np.eye(7, 5)\nc.reshape(11)\n");
  REQUIRE(error.hints.size() == 1);
  CHECK_CONTAINS(error.hints[0].message, "but line 3 then fails");
}

TEST_CASE("an edit that only makes a result unknown is not offered") {
  const Diagnostic error = only_error("a = np.stack([ones(9), ones(9)])\na @ ones(4)\n");
  for (const Hint& hint : error.hints) CHECK(hint.replacement != "cat");
}

TEST_CASE("a tensor that fails twice in a statement is mended where it is made") {
  const Report report = checked("a, x = ones(6), ones(6, 2, 3)\na * x + a * x\n");
  REQUIRE_FALSE(report.diagnostics.at(0).hints.empty());
  CHECK(report.diagnostics[0].hints[0].replacement == "ones(6)[:, None, None]");
}

TEST_CASE("a hint gives the shape of the turn that failed") {
  const Diagnostic error = only_error(
      "def f(a, b):\n    return a @ b\n"
      "f(np.eye(2), np.eye(2))\nf(np.eye(5, 3), np.eye(4, 3))\nf(np.eye(6), np.eye(6))\n");
  REQUIRE_FALSE(error.hints.empty());
  CHECK(error.hints[0].message == "a @ b.T fits, and the statement then gives (5, 4)");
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

TEST_CASE("a hint that fits only if an unknown size happens to match gives way to a proved one") {
  const Diagnostic error = only_error("x: Float[Tensor, 'B T 64']\nnn.Linear(32, 10)(x)\n");
  REQUIRE(error.hints.size() == 1);
  CHECK(error.hints[0].message ==
        "nn.Linear(64, 10)(x) fits, and the statement then gives (B, T, 10)");
}

TEST_CASE("a hint that could not be proved says so") {
  const Diagnostic error =
      only_error("x: Float[Tensor, 'B T 64']\nw: Float[Tensor, '32 5']\nx @ w\n");
  REQUIRE(!error.hints.empty());
  for (const Hint& hint : error.hints) CHECK_CONTAINS(hint.message, "could not be proved");
}

TEST_CASE("notes show dtypes when they are the cause") {
  const std::string notes =
      notes_for("raw = np.ones((2, 3))\nx = torch.from_numpy(raw * 2)\nx @ torch.ones(3, 1)\n");
  CHECK_CONTAINS(notes, "x is float64, from torch.from_numpy(raw * 2) on line 2");
  CHECK_CONTAINS(notes, "that float64 goes back to np.ones((2, 3)) on line 1");
}

}  // namespace
}  // namespace tsensor::testing
