#include "tests/cli/programs.hpp"

namespace tsensor::testing {
namespace {

constexpr std::string_view kBrokenEntry = "inner-size-mismatch: W @ X.T";

class BaselineProject : public Sandbox {
 public:
  BaselineProject() { write("a.py", kBroken); }

  Outcome update(const std::string& arguments = "") const {
    return run("tsensor check --baseline base.json --update-baseline " + arguments);
  }
  std::string baseline() const { return read("base.json"); }
};

TEST_SUITE_BEGIN("cli");

TEST_CASE_FIXTURE(BaselineProject, "an update keeps the entries of codes that were left out") {
  write("a.py", kBroken + "W + X\n");
  update();
  const std::string whole = baseline();
  CHECK_CONTAINS(update("--select broadcast-mismatch").err, "now lists 2 diagnostics");
  update("--ignore broadcast-mismatch");
  CHECK(baseline() == whole);
  write("a.py", kWorking);
  update("--select broadcast-mismatch");
  CHECK_CONTAINS(baseline(), kBrokenEntry);
  CHECK_LACKS(baseline(), "W + X");
}

TEST_CASE_FIXTURE(BaselineProject, "an update keeps the entries of a file that it cannot read") {
  update();
  write("a.py", "\xFF" + kBroken);
  CHECK(update().status == 2);
  CHECK_CONTAINS(baseline(), kBrokenEntry);
  run("mv a.py a.txt");
  update();
  CHECK_LACKS(baseline(), "a.py");
}

TEST_CASE_FIXTURE(BaselineProject,
                  "an update adds to the entries of a file that is only imported") {
  write("lib.py", kBroken + "def f(v):\n    return v @ W\n");
  update();
  write("a.py", "import lib\nlib.f(lib.W)\n");
  update("a.py");
  update("a.py");
  CHECK_CONTAINS(update("a.py").err, "now lists 2 diagnostics");
  CHECK(run("tsensor check --baseline base.json").status == 0);
}

TEST_CASE_FIXTURE(BaselineProject, "a baseline neither records nor hides a time-out") {
  update();
  write("a.py", "for _ in range(10**15): pass\n" + kBroken);
  const std::string limits = "--mode dynamic --timeout 0.05";
  CHECK(update(limits).status == 1);
  update(limits + " --select inner-size-mismatch");
  CHECK_LACKS(baseline(), "limit-exceeded");
  CHECK_CONTAINS(baseline(), kBrokenEntry);
  write("a.py", "import numpy as np\nnp.ones((10**6, 10**6))\n");
  write(
      "base.json",
      R"json({"version": 1, "files": {"a.py": ["limit-exceeded: np.ones((10**6, 10**6))"]}})json");
  CHECK_CONTAINS(run("tsensor check --baseline base.json --mode dynamic").out, "limit-exceeded");
}

TEST_CASE_FIXTURE(BaselineProject, "updates at the same time keep each other's entries") {
  run("for n in $(seq 16); do cp a.py $n.py; done\n"
      "for n in $(seq 16); do tsensor check $n.py --baseline base.json --update-baseline & done\n"
      "wait");
  CHECK(run("grep -c inner-size base.json").out == "16\n");
}

TEST_CASE_FIXTURE(BaselineProject, "an update keeps a link and the mode, and refuses a FIFO") {
  run("mkdir lists && ln -s lists/real.json base.json");
  update();
  run("chmod 640 lists/real.json && : > lists/real.json");
  CHECK_CONTAINS(run("tsensor check --baseline base.json").err, "base.json is empty");
  update();
  CHECK_CONTAINS(read("lists/real.json"), kBrokenEntry);
  CHECK(run("test -L base.json && ls -l lists/real.json").out.starts_with("-rw-r-----"));
  run("mkfifo pipe && ln -sf pipe base.json");
  const Outcome outcome = update();
  CHECK_CONTAINS(outcome.err, "not a regular file");
  CHECK(outcome.status == 2);
  CHECK(run("test -L base.json && test -p pipe").status == 0);
}

TEST_CASE_FIXTURE(BaselineProject, "the entries that no longer match are mentioned") {
  write("b.py", kBroken);
  update();
  const std::string check = "tsensor check --baseline base.json ";
  CHECK_LACKS(run(check).err, "no longer");
  write("a.py", kWorking);
  const Outcome outcome = run(check);
  CHECK(outcome.err ==
        "base.json hides 1 diagnostic.\n"
        "base.json has 1 entry that no longer matches; --update-baseline drops it:\n"
        "- a.py: inner-size-mismatch: W @ X.T\n");
  CHECK(outcome.status == 0);
  CHECK_LACKS(run(check + "b.py").err, "no longer");
  CHECK_LACKS(run(check + "--ignore inner-size-mismatch").err, "no longer");
  CHECK_CONTAINS(run("rm b.py; " + check).err, "has 2 entries that no longer match");
  CHECK_LACKS(update().err, "no longer");
}

TEST_CASE_FIXTURE(BaselineProject, "a baseline holds from any folder, and through links") {
  write("src/b.py", kWorking);
  write("tsensor.toml", "baseline = 'base.json'\n[entries]\n'src/b.py' = ['y @ y']\n");
  update();
  run("ln -s work ../door");
  for (const char* command :
       {"cd src; tsensor check ..", "tsensor check ../door --baseline base.json"})
    CHECK(run(command).err.ends_with("base.json hides 2 diagnostics.\n"));
  CHECK_CONTAINS(update("a.py").err, "now lists 2 diagnostics");
}

TEST_SUITE_END();

}  // namespace
}  // namespace tsensor::testing
