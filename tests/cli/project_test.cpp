#include "cli/project/patterns.hpp"
#include "cli/strings.hpp"
#include "tests/cli/programs.hpp"
#include "tests/support/locations.hpp"

namespace tsensor::testing {
namespace {

class Project : public Sandbox {
 public:
  /// The files that have a diagnostic, separated by spaces.
  std::string flagged(const std::string& arguments = "") const {
    const std::string out = run("tsensor check --format concise " + arguments).out;
    std::vector<std::string> files;
    for (const std::string_view line : split(out, '\n')) {
      if (contains(line, "]: ")) files.emplace_back(line.substr(0, line.find(':')));
    }
    return joined(files, " ");
  }
};

bool covers(std::string_view pattern, const std::string& file) {
  Patterns patterns("/top");
  patterns.add(pattern);
  return patterns.covers("/top/" + file);
}

TEST_SUITE_BEGIN("cli");

TEST_CASE("patterns mean what they do to git") {
  CHECK(covers("*.py", "a/b.py"));
  CHECK(covers("build/", "a/build/b.py"));
  CHECK_FALSE(covers("build/", "a/build"));
  CHECK_FALSE(covers("/build", "a/build/b.py"));
  CHECK_FALSE(covers("a/*.py", "a/b/c.py"));
  CHECK(covers("a/**/c.py", "a/c.py"));
  CHECK(covers("a/**/c.py", "a/b/b/c.py"));
  CHECK(covers("a/**", "a/b/c.py"));
  CHECK_FALSE(covers("a/**", "a"));
  CHECK(covers("\\#[a-c].py  ", "#b.py"));
  CHECK_FALSE(covers("#b.py", "#b.py"));
}

TEST_CASE_FIXTURE(Project, "a walk skips what git ignores, environments and links to folders") {
  for (const char* name : {"a.py", "gen_b.py", "src/gen_c.py", "src/gen_kept.py", "out/d.py",
                           "env/lib/e.py", ".venv/f.py", "src/g.txt", "local.py"}) {
    write(name, kBroken);
  }
  write(".git/info/exclude", "local.py\n");
  write(".gitignore", "gen_*.py\r\nout/\r\n");
  write("src/.gitignore", "!gen_kept.py\n");
  write("env/pyvenv.cfg", "");
  run("ln -s .. src/loop && mkfifo pipe.py");
  CHECK(flagged() == "a.py src/gen_kept.py");
  CHECK(flagged("src") == "src/gen_kept.py");
  CHECK(flagged("gen_b.py ./gen_b.py out") == "gen_b.py out/d.py");
  CHECK(flagged("--exclude src") == "a.py");
}

TEST_CASE_FIXTURE(Project, "forced exclusion takes in what a walk always skips") {
  for (const char* name : {"a.py", "._a.py", "lib/node_modules/b.py", "env/lib/c.py", "old/d.py"})
    write(name, kBroken);
  write("env/pyvenv.cfg", "");
  CHECK(flagged("--force-exclude --exclude old/ a.py ._a.py lib/*/b.py env/lib/c.py env old") ==
        "a.py");
  CHECK(flagged("env/lib/c.py") == "env/lib/c.py");
  CHECK(run("cd env/lib; tsensor check --force-exclude c.py").status == 1);
  CHECK(flagged("--exclude ./old") == "a.py");
}

TEST_CASE_FIXTURE(Project, "a file that ends in .pyw or .PY is Python") {
  write("a.pyw", kBroken);
  write("B.PY", kBroken);
  CHECK(flagged() == "B.PY a.pyw");
  // A script would have the prelude's `ones`.
  for (const char* name : {"a.pyw", "B.PY"}) write(name, "ones(2) + ones(3)\n");
  CHECK_LACKS(run("tsensor check a.pyw B.PY").out, "broadcast-mismatch");
}

TEST_CASE_FIXTURE(Project, "each file has the nearest configuration") {
  for (const char* name : {"a.py", "old/b.py", "lab/c.py", "test_d.py"}) write(name, kBroken);
  write("pyproject.toml",
        "[tool.tsensor]\nexclude = ['old']\nper-file-ignores = {'test_*.py' = ['ALL']}\n");
  write("lab/tsensor.toml", "[severity]\ninner-size-mismatch = 'warning'\n");
  CHECK(flagged() == "a.py lab/c.py");
  CHECK(run("tsensor check lab").status == 0);
  CHECK(flagged("old/b.py") == "old/b.py");
  CHECK(flagged("old/b.py --force-exclude").empty());
  CHECK(flagged("--isolated") == "a.py lab/c.py old/b.py test_d.py");
  CHECK(flagged("--ignore inner-size-mismatch").empty());
  CHECK(flagged("--select rank-mismatch,size-mismatch").empty());
  CHECK(run("tsensor check a.py --config lab/tsensor.toml").status == 0);
  CHECK(run("tsensor check --stdin-filename lab/new.py", kBroken).status == 0);
  CHECK(run("tsensor check --stdin-filename new.py", kBroken).status == 1);
  write("lab/tsensor.toml", read("pyproject.toml") + "ignore = ['inner-size-mismatch']\n");
  CHECK(run("tsensor check lab").status == 0);
}

TEST_CASE_FIXTURE(Project, "a configuration gives search paths and entry points") {
  write("vendor/width.py", "n = 3\n");
  write("app/m.py", "import numpy as np, width\ndef f(x):\n    return x @ np.ones(width.n)\n");
  CHECK(flagged().empty());
  write("tsensor.toml", "search-paths = ['vendor']\n[entries]\n'app/m.py' = ['f(np.ones(4))']\n");
  CHECK(flagged() == "app/m.py");
  CHECK(run("cd app && tsensor check").status == 1);
}

TEST_CASE_FIXTURE(Project, "a mistake in the configuration is located") {
  write("a.py", kWorking);
  const auto complaint = [&](std::string_view text) {
    write("tsensor.toml", text);
    const Outcome outcome = run("tsensor check");
    CHECK(outcome.status == 2);
    return outcome.err;
  };
  CHECK_CONTAINS(complaint("\nexlude = []"),
                 "toml:2:1: unknown key 'exlude'; the nearest is 'exclude'");
  CHECK_CONTAINS(complaint("ignore = ['rank-mismach']"), "toml:1:11: unknown code");
  CHECK_CONTAINS(complaint("exclude = 'old'"), "toml:1:11: expected a list");
  CHECK_CONTAINS(complaint("timeout = -1"), "toml:1:11: '-1' is not a number of seconds");
  CHECK_CONTAINS(complaint("mode = \n"), "tsensor.toml:1:");
}

TEST_CASE_FIXTURE(Project, "a comment suppresses what it names, and warns if that is nothing") {
  const auto result_with = [&](const std::string& comment) {
    write("a.py", replaced(kBroken, "X.T", "X.T  " + comment));
    return run("tsensor check --format concise").out;
  };
  CHECK(result_with("# tsensor: ignore[inner-size-mismatch]").starts_with("No errors in"));
  CHECK(result_with("# noqa  # tsensor: ignore").starts_with("No errors in"));
  CHECK_CONTAINS(result_with("# tsensor: ignore[rank-mismatch]"), "1 error and 1 warning");
  CHECK_CONTAINS(result_with("# tsensor: ignore[inner-size]"), "nearest is 'inner-size-mismatch'");
  CHECK_CONTAINS(result_with("; s = '# tsensor: ignore'"), "Found 1 error in");
  write("a.py",
        "import numpy as np\nf = lambda x: x @ np.ones(3)\nf(np.ones(2))  # tsensor: ignore\n");
  CHECK(flagged().empty());
}

TEST_CASE_FIXTURE(Project, "a baseline hides old errors wherever they move, and no new ones") {
  write("a.py", kBroken);
  write("b.py", kBroken);
  CHECK_CONTAINS(run("tsensor check --baseline base.json").err, "--update-baseline");
  CHECK(run("tsensor check --baseline base.json --update-baseline").status == 0);
  write("a.py", "\n\n# Moved.\n" + replaced(kBroken, " @ ", "@"));
  CHECK(flagged("--baseline base.json").empty());
  CHECK(run("mkdir sub && cd sub && tsensor check .. --baseline ../base.json").status == 0);
  write("a.py", kBroken + "Z = W @ X.T\n");
  CHECK(flagged("--baseline base.json") == "a.py");
  run("tsensor check a.py --baseline base.json --update-baseline");
  CHECK(flagged("--baseline base.json").empty());
  CHECK(run("ls").out == "a.py\nb.py\nbase.json\nsub\n");
  write("base.json", "[1, 2");
  CHECK(run("tsensor check --baseline base.json").status == 2);
  write("base.json", R"({"version": 2})");
  CHECK_CONTAINS(run("tsensor check --baseline base.json").err, "it has version 2");
}

TEST_CASE_FIXTURE(Sandbox, "an installed copy works outside the checkout") {
  write("bad.py", kBroken);
  REQUIRE(run("cmake --install '" + build_folder() + "' --prefix \"$PWD/usr\"").status == 0);
  CHECK_CONTAINS(run("usr/bin/tsensor check bad.py").out, kBrokenCause);
  CHECK_CONTAINS(read("usr/share/man/man1/tsensor.1"), "\\-\\-show\\-undecided");
  const std::string complete =
      "source usr/share/bash-completion/completions/tsensor; COMP_WORDS=(tsensor check --format s);"
      "COMP_CWORD=3; _tsensor tsensor s --format; echo ${COMPREPLY[@]}";
  CHECK(run("bash", complete).out == "sarif\n");
}

TEST_CASE_FIXTURE(Sandbox, "the page of ops is current") {
  check_up_to_date("docs/ops.md", run("tsensor generate ops").out);
}

TEST_CASE_FIXTURE(Sandbox, "the reference comes from the models") {
  const std::string exp = run("tsensor ops np.exp").out;
  CHECK(exp.starts_with("numpy.exp(x"));
  CHECK_LACKS(exp, "jax");
  CHECK_CONTAINS(run("tsensor ops nn.Conv2d").out, "Conv2d(in_channels, out_channels");
  CHECK_CONTAINS(run("tsensor ops torch.Tensor.add_").out, "in place");
  CHECK_CONTAINS(run("tsensor ops mb.clip").out, "alpha");
  CHECK_CONTAINS(run("tsensor ops jax.grad").out, "Gives shapes but no values");
  CHECK_CONTAINS(run("tsensor ops F.linear").out, "torch.nn.functional.linear(input, weight");
  CHECK_CONTAINS(run("tsensor ops np.linalg").out, " solve ");
  CHECK_CONTAINS(run("tsensor ops torch.matmull").err, "the nearest is 'torch.matmul'");
  CHECK_CONTAINS(run("tsensor rule").out, "inner-size-mismatch");
}

TEST_SUITE_END();

}  // namespace
}  // namespace tsensor::testing
