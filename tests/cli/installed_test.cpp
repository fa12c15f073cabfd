// Reading installed packages. Those in tests/installed are miniatures, laid out as the real ones.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <ostream>

#include "tests/support/locations.hpp"
#include "tests/support/sandbox.hpp"

namespace tsensor::testing {
namespace {

struct WithPackages : Sandbox {
  /// `program` follows one line of imports.
  std::string check(const std::string& program, std::string_view options = "") const {
    write("main.py", "import torch, blocks, timm, torchvision, transformers as hf\n" + program);
    return run(fmt::format("HF_HUB_CACHE={} tsensor check --python {} {} main.py", path("hub"),
                           project_path("tests/installed"), options))
        .out;
  }
  /// The message in which the shape of `expression` shows.
  std::string shape_of(const std::string& expression, std::string_view options = "") const {
    return check("(" + expression + ") @ torch.ones(99, 1)\n", options);
  }
};

TEST_SUITE("cli") {
  TEST_CASE_FIXTURE(WithPackages, "a failure in a package is placed at the user's call") {
    const std::string out = check("head = blocks.Head(4)\nhead(torch.ones(3, 5))\n");
    CHECK_CONTAINS(out, "main.py:3:1");
    CHECK_CONTAINS(out, "head.body.1 (Linear) failed on (3, 5), inside an installed package");
    CHECK_CONTAINS(out, "]: in head.body.1, the input (3, 5) has 5 features");
    CHECK_CONTAINS(out, "blocks/heads.py:15");
    CHECK_CONTAINS(check("head = blocks.Head(4)\nhead.forward(torch.ones(3, 5))\n"),
                   "head.body.1 (Linear)");
    CHECK_CONTAINS(out, "Found 1 error");
  }

  TEST_CASE_FIXTURE(WithPackages, "a package's own refusal of a size is an error") {
    CHECK_CONTAINS(check("blocks.Head(4, groups=3)\n"), "3 groups do not divide 4");
    CHECK_CONTAINS(check("blocks.Head(4)(torch.ones(4))\n"), "a matrix is wanted");
    CHECK_CONTAINS(check("try:\n  blocks.Head(4, 3)\nexcept ValueError:\n  pass\n"), "No errors");
  }

  TEST_CASE_FIXTURE(WithPackages, "what may fail in a package, or is not followed, is undecided") {
    CHECK_CONTAINS(check("blocks.on_values(torch.randn(2, 3))\n"), "1 undecided");
    const std::string out =
        check("head = blocks.Head(4)\nhead.widen_by_luck()\nhead(torch.ones(3, 9))\n",
              "--show-undecided");
    CHECK_CONTAINS(out, "widen_by_luck");
    CHECK_CONTAINS(out, "No errors");
  }

  TEST_CASE_FIXTURE(WithPackages, "a package sees only the variables that are given") {
    const std::string call = "blocks.Head(4)(torch.ones(3, 4))";
    CHECK_CONTAINS(shape_of(call), "(3, 2)");
    CHECK_CONTAINS(shape_of(call, "--env HEAD_OUT=6"), "(3, 6)");
    CHECK_CONTAINS(shape_of(call, "--no-site-packages"), "No errors");
  }

  TEST_CASE_FIXTURE(WithPackages, "the project's package beats an installed copy of it") {
    write("pyproject.toml", "");
    write("src/blocks/__init__.py", "WIDTH = 7\n");
    CHECK_CONTAINS(shape_of("torch.ones(blocks.WIDTH)"), "(7,)");
  }

  TEST_CASE_FIXTURE(WithPackages, "a rule that changed follows the installed release") {
    CHECK_CONTAINS(check("import numpy\nnumpy.zeros(3)[0] = numpy.ones(1)\n"), "since NumPy 2.4");
    CHECK_CONTAINS(check("import numpy\nnumpy.cross([1, 2], [3, 4])\n"), "No errors");
  }

  TEST_CASE_FIXTURE(WithPackages, "timm and torchvision build a network by its name") {
    CHECK_CONTAINS(shape_of("timm.create_model('ladder')(torch.ones(3, 4))"), "(3, 10)");
    CHECK_CONTAINS(shape_of("timm.create_model('ladder.large')(torch.ones(3, 4))"), "(3, 20)");
    CHECK_CONTAINS(shape_of("torchvision.models.get_model('Rungs')(torch.ones(2, 3, 3, 3))"),
                   "(2, 10)");
    CHECK_CONTAINS(shape_of("torchvision.models.feature_extraction.create_feature_extractor("
                            "torchvision.models.rungs(), ['0'])(torch.ones(2, 3, 7, 7))['0']"),
                   "(2, 8, 5, 5)");
  }

  TEST_CASE_FIXTURE(WithPackages, "from_pretrained reads a folder, the cache or the table") {
    const auto width_of = [&](std::string_view name) {
      return shape_of(
          fmt::format("hf.AutoModelForSequenceClassification.from_pretrained('{}', num_labels=3)"
                      ".classifier.weight",
                      name));
    };
    write("local/config.json", R"({"model_type": "bert", "hidden_size": 11})");
    write("hub/models--someone--small/refs/main", "abc\n");
    write("hub/models--someone--small/snapshots/abc/config.json",
          R"({"model_type": "bert", "hidden_size": 12})");
    CHECK_CONTAINS(width_of("local"), "(3, 11)");
    CHECK_CONTAINS(width_of("someone/small"), "(3, 12)");
    CHECK_CONTAINS(width_of("bert-large-uncased"), "(3, 1024)");
    CHECK_CONTAINS(width_of("someone/else"), "No errors");
    CHECK_CONTAINS(shape_of("hf.BertForSequenceClassification.from_pretrained("
                            "'someone/else', num_labels=5)(torch.ones(2, 9).long()).logits"),
                   "(2, 5)");
  }

  TEST_CASE_FIXTURE(WithPackages, "a trained head is not replaced unasked") {
    write("local/config.json", R"({"model_type": "bert", "hidden_size": 4, "num_labels": 2,
                                   "architectures": ["BertForSequenceClassification"]})");
    const std::string load =
        "hf.BertForSequenceClassification.from_pretrained('local', num_labels=3";
    CHECK_CONTAINS(check(load + ")\n"), "head has 2 labels, not 3");
    CHECK_CONTAINS(check(load + ", ignore_mismatched_sizes=True)\n"), "No errors");
  }

  TEST_CASE_FIXTURE(Sandbox, "a checkout's own environment shows nothing that lies outside it") {
    write("secret", "key = 'hunter2'\n");
    write("project/pyproject.toml", "");
    write("project/.venv/pyvenv.cfg", "");
    write("project/.venv/lib/python3.12/site-packages/plain.py", "key = 'welcome'\n");
    REQUIRE(run(fmt::format("ln -s {} project/.venv/lib/python3.12/site-packages/linked.py",
                            path("secret")))
                .status == 0);
    write("project/main.tx", "import plain, linked\nassert False, f'{plain.key} {linked.key}'\n");
    write("project/other.tx", "import plain\nassert False, plain.key\n");
    const std::string out = run("cd project && tsensor check main.tx other.tx").out;
    CHECK_CONTAINS(out, "welcome");
    CHECK_LACKS(out, "hunter2");
  }
}

}  // namespace
}  // namespace tsensor::testing
