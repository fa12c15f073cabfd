#include <doctest/doctest.h>

#include <ostream>
#include <string>

#include "tests/support/sandbox.hpp"

namespace tsensor::testing {
namespace {

Outcome graph(const std::string& script, const std::string& options = "") {
  const Sandbox sandbox;
  sandbox.write("a.tx", script);
  return sandbox.run("tsensor graph a.tx " + options);
}

TEST_SUITE("cli") {
  TEST_CASE("--of keeps what a variable or a node depends on") {
    const std::string script = "a = ones(2, 3)\nb = exp(a)\nc = tanh(a)\n";
    for (const char* name : {"--of b", "--of exp"}) {
      const Outcome outcome = graph(script, name);
      CHECK_CONTAINS(outcome.out, "exp = exp(ones) : (2, 3) float64 on cpu  # a.tx:2 b");
      CHECK_LACKS(outcome.out, "tanh");
    }
    CHECK(graph(script, "--of missing").status == 2);
  }

  TEST_CASE("a write gives a tensor a new node") {
    const std::string out = graph("a = ones(3)\na[0] = 2\na *= 3\nb = exp(a)\n", "--of b").out;
    CHECK_CONTAINS(out, "store(ones");
    CHECK_CONTAINS(out, "multiply(store, constant)");
    CHECK_CONTAINS(out, "exp(multiply)");
  }

  TEST_CASE("nodes are named by the layers that they run in") {
    const std::string out =
        graph("net = nn.Sequential(nn.Sequential(nn.Linear(3, 2)))\ny = net(torch.ones(4, 3))\n",
              "--of y")
            .out;
    CHECK_CONTAINS(out, "net.0.0/linear = linear(ones, net.0.0.weight, net.0.0.bias)");
    CHECK_CONTAINS(out, "net.0.0.weight = parameter() : (2, 3) float32");
  }

  TEST_CASE("a library call is one node, however it is modelled") {
    const std::string out = graph("a = torch.ones(3, 3)\nb = a.triu(diagonal=1)\n").out;
    CHECK(out ==
          "ones = ones(3, 3) : (3, 3) float32 on cpu  # a.tx:1 a\n"
          "triu = triu(ones, diagonal=1) : (3, 3) float32 on cpu  # a.tx:2 b\n");
  }

  TEST_CASE("a layer depends on all of its parameters") {
    CHECK_CONTAINS(
        graph("rnn = nn.GRU(3, 4, bias=False)\ny, h = rnn(torch.ones(5, 2, 3))\n", "--of y").out,
        "GRU(ones, rnn.weight_ih_l0, rnn.weight_hh_l0, output=0)");
  }

  TEST_CASE("loops and repeated blocks are printed once") {
    const std::string script =
        "net = nn.Sequential(*[nn.Sequential(nn.Linear(8, 8), nn.Tanh()) for _ in range(6)])\n"
        "h = torch.ones(2, 8)\n"
        "for turn in range(10):\n"
        "    h = net(h) * turn\n"
        "total = h.sum()\n";
    const std::string text = graph(script).out;
    CHECK_CONTAINS(text,
                   "\n... the 2 ops from net.0.0/linear on again, 5 times, giving net.5.1/tanh\n");
    CHECK_CONTAINS(text,
                   "\n... the 14 ops from net.0.0/linear on again, 9 times, giving multiply_9\n");
    CHECK_LACKS(text, "net.3.0");
    CHECK_CONTAINS(graph(script, "--unfold").out, "\nnet.3.0/linear_9 = ");
    CHECK_CONTAINS(graph(script, "--format hlo").out, "net.3.0/linear_9");
    const std::string dot = graph(script, "--format dot").out;
    CHECK_CONTAINS(dot, "net.0.0/linear ×60");
    CHECK_CONTAINS(dot, "[style=dotted");
    CHECK_LACKS(dot, "net.3.0");
  }

  TEST_CASE("turns whose shapes differ are not folded") {
    const std::string out = graph("for n in range(1, 9):\n    a = exp(ones(n))\n").out;
    CHECK_CONTAINS(out, "exp_7 = exp(ones_7) : (8,)");
  }

  TEST_CASE("a colocated op takes the device of its group") {
    const std::string out =
        graph(
            "with tf.device('/gpu:1'):\n    w = tf.ones([2])\n"
            "with tf.compat.v1.colocate_with(w):\n    a = tf.exp(w)\nb = tf.sin(w)\n")
            .out;
    CHECK_CONTAINS(out, "exp(ones) : (2,) float32 on /gpu:1 with ones  #");
    CHECK_CONTAINS(out, "sin(ones) : (2,) float32 on cpu  #");
  }

  TEST_CASE("scopes nest, and None sets control dependencies aside") {
    const std::string out = graph(
                                "a = tf.ones([2])\n"
                                "with tf.name_scope('x'), tf.name_scope('y'):\n"
                                "    with tf.control_dependencies([a]):\n"
                                "        b = tf.exp(a)\n"
                                "        with tf.control_dependencies(None):\n"
                                "            c = tf.sin(a)\n"
                                "d = tf.cos(a)\n")
                                .out;
    CHECK_CONTAINS(out, "\nx/y/exp = exp(ones) : (2,) float32 on cpu after ones  #");
    CHECK_CONTAINS(out, "\nx/y/sin = sin(ones) : (2,) float32 on cpu  #");
    CHECK_CONTAINS(out, "\ncos = ");
  }

  TEST_CASE("HLO spells out broadcasts and conversions, and calls what it has no op for") {
    const std::string out =
        graph("a = ones(4, 3)\nb = (a.T @ a + arange(3)).sum(axis=0)\nc = np.sort(b)\n",
              "--format hlo")
            .out;
    CHECK_CONTAINS(out, "f64[3,4] transpose(%ones.0), dimensions={1,0}");
    CHECK_CONTAINS(out, "lhs_contracting_dims={1}, rhs_contracting_dims={0}");
    CHECK_CONTAINS(out, "f64[3] convert(");
    CHECK_CONTAINS(out, "f64[3,3] broadcast(%step-1), dimensions={1}");
    CHECK_CONTAINS(out, "dimensions={0}, to_apply=%add-f64");
    CHECK_CONTAINS(out, R"(custom_call_target="sort")");
  }

  TEST_CASE("a graph that ends in a failure is printed as far as it goes") {
    const Outcome outcome = graph("a = ones(2)\na + ones(3)\n", "--format dot");
    CHECK(outcome.status == 1);
    CHECK(outcome.out.starts_with("digraph"));
    CHECK_CONTAINS(outcome.err, "error[broadcast-mismatch]");
  }

  TEST_CASE("--print-graph shows both operands of an assertion, even one that fails") {
    const std::string script = "a = ones(2)\nassert_equal(exp(a), a * 2)\n";
    const Outcome text = Sandbox().run("tsensor run --print-graph text -", script);
    CHECK(text.status == 1);
    CHECK(text.out.empty());
    CHECK_CONTAINS(text.err, "# line 2: exp(a)\n");
    CHECK_CONTAINS(text.err, "multiply(ones, constant)");
    CHECK_CONTAINS(Sandbox().run("tsensor run --print-graph hlo -", script).err, "exponential(");
  }
}

}  // namespace
}  // namespace tsensor::testing
