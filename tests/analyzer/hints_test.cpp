#include <doctest/doctest.h>

#include <memory>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "analyzer/driver.hpp"
#include "tests/support/sandbox.hpp"

namespace tsensor::testing {
namespace {

std::vector<Diagnostic> findings_in(const std::string& text, const CheckOptions& options = {}) {
  return check(std::make_shared<const SourceFile>("case.tx", text), options).diagnostics;
}

std::vector<Hint> first_hints(const std::string& text) {
  const std::vector<Diagnostic> found = findings_in(text);
  REQUIRE_MESSAGE(!found.empty(), text);
  return found.front().hints;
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

constexpr Mend kSizeMends[] = {
    {"class Net(nn.Module):\n    def __init__(self, c):\n        super().__init__()\n"
     "        self.up = nn.Linear(c.width, 8 * c.width)\n"
     "        self.down = nn.Linear(4 * c.width, c.width)\n"
     "    def forward(self, x):\n        return self.down(self.up(x))\n"
     "class Config:\n    width = 6\nNet(Config)(torch.ones(2, 6))",
     "nn.Linear(8 * c.width, c.width)"},
    {"size, hidden = 5, 7\na, b = nn.Linear(size, hidden), nn.Linear(size, 2)\n"
     "b(a(torch.ones(3, 5)))",
     "nn.Linear(hidden, 2)"},
    {"def head(n):\n    return nn.Linear(n, 2)\nwidth = 9\nhead(width)(torch.rand(3, 6))",
     "width = 6"},
    {"f = nn.Linear(16 * 4 * 4, 2)\nx = torch.rand(3, 16, 5, 5)\nf(x.view(-1, 16 * 4 * 4))",
     "f = nn.Linear(16 * 5 * 5, 2)\nx = torch.rand(3, 16, 5, 5)\nf(x.view(-1, 16 * 5 * 5))"},
    {"a, b = 4, 6\nf = nn.Linear(a, 2)\nf(torch.cat([torch.rand(3, a), torch.rand(3, b)], 1))",
     "nn.Linear(a + b, 2)"},
    {"torch.ones(4, 6).view(-2, 6)", "view(-1, 6)"},
    {"F.softmax(torch.ones(4, 6), dim=2)", "dim=1"},
    {"x = torch.rand(5, 7, 3)\nh = torch.zeros(1, x.size(1), 4)\n"
     "nn.GRU(3, 4, batch_first=True)(x, h)",
     "x.size(0)"},
    {"heads = 5\nnn.MultiheadAttention(12, heads)", "heads = 4"},
    {"width, heads = 12, 5\nassert width % heads == 0", "12, 4"},
    {"f = nn.Linear(4, 3)\nF.cross_entropy(f(torch.rand(2, 4)), torch.tensor([0, 4]))",
     "nn.Linear(4, 5)"},
    {"x = torch.flatten(torch.rand(2, 3, 4, 4), 2)\nnn.Linear(48, 2)(x)", "4, 4), 1)"},
};

constexpr Mend kLibraryMends[] = {
    {"out = nn.LSTM(3, 4)(torch.rand(5, 2, 3))\nnn.Linear(4, 2)(out)", "out, _ = "},
    {"nn.BCELoss()(torch.rand(4, 1), torch.ones(4).long())", ".float().unsqueeze(1)"},
    {"y = torch.zeros(8).long()\ntorch.rand(8, 3) == y", ".argmax(-1) == y"},
    {"nn.Linear(3, 1)(torch.rand(2, 3)).numpy()", ".detach().numpy()"},
    {"device = 'cuda'\nf = nn.Linear(3, 1).to(device)\nf(torch.rand(2, 3))", "3).to(device))"},
    {"def head(x, n):\n    return jnp.zeros(n) + x\njax.jit(head)(1.0, 3)",
     "static_argnames=\"n\""},
    {"import keras\nm = keras.Sequential([keras.Input((4,)), keras.layers.Dense(3)])\n"
     "m.compile('sgd', loss='categorical_crossentropy')\nm.fit(ones(8, 4), arange(8) % 3)",
     "'sparse_categorical_crossentropy'"},
    {"import keras\nfrom keras import layers\n"
     "m = keras.Sequential([keras.Input((6, 6, 1)), layers.Conv2D(2, 3), layers.Dense(3)])\n"
     "m.compile('sgd', 'categorical_crossentropy')\nm.fit(ones(8, 6, 6, 1), ones(8, 3))",
     "layers.Flatten(), layers.Dense(3)"},
    {"import keras\nfrom keras import layers\nm = keras.Sequential([keras.Input((5, 2))])\n"
     "m.add(layers.LSTM(4))\nm.add(layers.LSTM(3))",
     "LSTM(4, return_sequences=True)"},
    {"import keras\nm = keras.Sequential([keras.Input((4, 4, 1)), keras.layers.Conv2D(2, 3)])\n"
     "m.predict(ones(8, 16))",
     ".reshape(-1, 4, 4, 1)"},
    {"from flax import linen\nf = linen.Dense(3)\nw = f.init(jax.random.key(0), jnp.zeros((1, "
     "5)))\n"
     "f.apply(w, jax.random.normal(jax.random.key(0), (8, 6)))",
     "jnp.zeros((1, 6))"},
    {"from sklearn.linear_model import Ridge\nRidge().fit(arange(6.0), ones(6))",
     ".reshape(-1, 1)"},
    {"from sklearn.linear_model import Ridge\nRidge().fit(ones(6, 2), ones(6)).predict([1.0, 2.0])",
     "[[1.0, 2.0]]"},
    {"import pandas as pd\nfrom sklearn.linear_model import Ridge\n"
     "t = pd.DataFrame({'a': [1.0, 2.0], 'b': [3.0, 4.0]})\nX = t['a']\nRidge().fit(X, t['b'])",
     "t[['a']]"},
    {"from sklearn.linear_model import Ridge\nfrom sklearn.model_selection import "
     "train_test_split\n"
     "a, ya, b, yb = train_test_split(ones(8, 2), ones(8))\nRidge().fit(a, ya)",
     "a, b, ya, yb"},
    {"import pandas as pd\npd.DataFrame(ones(2, 5), columns=['a', 'b'])", "ones(2, 5).T"},
};

void check_mends(std::span<const Mend> mends) {
  for (const Mend& mend : mends) {
    INFO(std::string(mend.script));
    const std::vector<Hint> hints = first_hints(mend.script);
    CHECK_FALSE(hints.empty());
    if (hints.empty()) continue;
    CHECK_CONTAINS(applied(mend.script, hints.front()), mend.mended);
    for (const Hint& hint : hints)
      CHECK_MESSAGE(findings_in(applied(mend.script, hint)).empty(), hint.message);
  }
}

TEST_CASE("the first hint is the usual fix, and every hint mends the script") {
  check_mends(kMends);
}

TEST_CASE("a hint mends a size where it was chosen, in the code's own terms") {
  check_mends(kSizeMends);
}

TEST_CASE("hints know the usual mistakes of each library") { check_mends(kLibraryMends); }

TEST_CASE("no hint edits a function to suit one of its callers") {
  const std::vector<Hint> hints = first_hints(
      "def f(a, b):\n    return a @ b\n"
      "f(np.eye(2), np.eye(2))\nf(np.eye(5, 3), np.eye(4, 3))\nf(np.eye(6), np.eye(6))\n");
  REQUIRE(hints.size() == 1);
  CHECK(hints[0].message ==
        "with f(np.eye(5, 3), np.eye(4, 3).T) on line 4, the statement gives (5, 4)");
}

TEST_CASE("no hint moves a failure to a later line") {
  CHECK(first_hints("a = np.eye(7, 3)\nc = a @ np.eye(7, 5)\nc.reshape(11)\n").empty());
}

TEST_CASE("a hint may leave an error that has nothing to do with it") {
  const std::vector<Diagnostic> found =
      findings_in("ones(7, 3) @ ones(7, 5)\nnp.linalg.inv(ones(3))\n");
  REQUIRE(found.size() == 2);
  REQUIRE_FALSE(found[0].hints.empty());
  CHECK(found[0].hints[0].replacement == "ones(7, 3).T");
}

TEST_CASE("no hint only makes a result unknown") {
  for (const Hint& hint : first_hints("a = np.stack([ones(9), ones(9)])\na @ ones(4)\n"))
    CHECK(hint.replacement != "cat");
}

TEST_CASE("no hint fits only if an unknown size happens to match") {
  CHECK(first_hints("x: Float[Tensor, 'B T 64']\nw: Float[Tensor, '32 5']\nx @ w\n").empty());
  const std::vector<Hint> hints = first_hints("x: Float[Tensor, 'B T 64']\nnn.Linear(32, 10)(x)\n");
  REQUIRE(hints.size() == 1);
  CHECK(hints[0].message == "nn.Linear(64, 10)(x) fits, and the statement then gives (B, T, 10)");
}

TEST_CASE("no hint moves a batch axis") {
  for (const char* script :
       {"nn.Conv2d(4, 8, 3)(torch.rand(4, 3, 9, 9))", "nn.Linear(4, 2)(torch.rand(4, 3))",
        "batch_size = 8\nx = torch.rand(batch_size, 6).view(-1, 6)\nnn.Linear(12, 2)(x)"}) {
    const std::vector<Hint> hints = first_hints(script);
    REQUIRE(hints.size() == 1);
    CHECK(hints[0].replacement.size() == 1);
    CHECK(hints[0].location.text() != "6");
  }
}

TEST_CASE("a hint mends a tensor where it is made if it fails twice") {
  for (const char* uses : {"a * x + a * x", "a * x\na * x"}) {
    const std::vector<Hint> hints =
        first_hints(std::string("a, x = ones(6), ones(6, 2, 3)\n") + uses);
    REQUIRE_FALSE(hints.empty());
    CHECK(hints[0].replacement == "ones(6)[:, None, None]");
  }
}

TEST_CASE("errors share their trials, so that each of many gets a hint") {
  const std::vector<Diagnostic> found = findings_in(repeated("ones(7, 3) @ ones(7, 5)\n", 90));
  REQUIRE(found.size() == 90);
  for (const Diagnostic& error : found) CHECK_FALSE(error.hints.empty());
}

TEST_CASE("a shared trial blames only the edit that does harm") {
  const std::vector<Diagnostic> found =
      findings_in("a = ones(7, 3) @ ones(7, 5)\nb = np.eye(7, 3) @ np.eye(7, 5)\nb.reshape(11)\n");
  REQUIRE(found.size() == 2);
  CHECK_FALSE(found[0].hints.empty());
  CHECK(found[1].hints.empty());
}

TEST_CASE("an error that nobody will see gets no notes or hints") {
  CheckOptions options;
  options.drop_unseen = [](std::vector<Diagnostic>& all) { all.erase(all.begin()); };
  const std::vector<Diagnostic> found =
      findings_in(repeated("ones(7, 3) @ ones(7, 5)\n", 2), options);
  REQUIRE(found.size() == 2);
  CHECK(found[0].hints.empty());
  CHECK_FALSE(found[1].hints.empty());
}

}  // namespace
}  // namespace tsensor::testing
