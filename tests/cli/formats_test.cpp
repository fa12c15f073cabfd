#include "cli/json.hpp"
#include "tests/cli/programs.hpp"

namespace tsensor::testing {
namespace {

TEST_SUITE_BEGIN("cli");

TEST_CASE_FIXTURE(Sandbox, "JSON has the documented fields") {
  write("bad.py", kBroken);
  Json report = Json::parse(run("tsensor check --format json").out);
  Json& found = report["diagnostics"][0];
  CHECK(found["hints"][0]["replacement"] == "W.T");
  CHECK(found["notes"][0]["line"] == 2);
  for (const char* wording : {"hints", "notes", "message"}) found.erase(wording);
  CHECK(report.dump() == Json::parse(R"({"version": 1, "diagnostics": [{
    "code": "inner-size-mismatch", "severity": "error", "file": "bad.py",
    "line": 4, "column": 5, "end_line": 4, "end_column": 12, "expression": "W @ X.T",
    "cause": ")" + kBrokenCause + R"(",
    "operands": [{"text": "W", "shape": [5, 2], "dtype": "float64"},
                 {"text": "X.T", "shape": [5, 3], "dtype": "float64"}],
    "called_from": []}],
    "summary": {"files": 1, "errors": 1, "warnings": 0, "proved": 3, "undecided": 0}})")
                             .dump());
}

TEST_CASE_FIXTURE(Sandbox, "explain's JSON spells partly known shapes") {
  const std::string script =
      "import store\nfrom jaxtyping import Float\nx: Float[torch.Tensor, 'T B 4']\n"
      "flat = x.flatten(0, 1)\nkept = x[x > 0]\ny = nn.Linear(2, 3)(store.load())\nn = 3\n";
  Json variables = Json::parse(run("tsensor explain --format json -", script).out)["variables"];
  CHECK(variables["flat"]["shape"].dump() == R"(["B*T",4])");
  CHECK(variables["kept"]["shape"].dump() == "[null]");
  CHECK(variables["y"]["shape"].dump() == R"(["...",3])");
  CHECK_FALSE(variables.contains("n"));
}

TEST_CASE_FIXTURE(Sandbox, "a GitHub annotation is one line whatever the file holds") {
  write("a,b:c.tx", "raise ValueError('100%\\n::error::forged')\n");
  const std::string out = run("tsensor check --format github").out;
  CHECK(out.starts_with("::error title=tsensor (uncaught-exception),file=a%2Cb%3Ac.tx,line=1,"));
  CHECK_CONTAINS(out, "100%25%0A");
  CHECK(out.find('\n') == out.size() - 1);
}

TEST_CASE_FIXTURE(Sandbox, "GitLab's fingerprints are distinct, and survive moved lines") {
  const std::string twice = kBroken + "Z = W @ X.T\n";
  Json issues = Json::parse(run("tsensor check --format gitlab -", twice).out);
  Json moved = Json::parse(run("tsensor check --format gitlab -", "\n" + twice).out);
  CHECK(issues[0]["check_name"] == "inner-size-mismatch");
  CHECK(issues[0]["severity"] == "major");
  CHECK(moved[0]["location"]["lines"]["begin"] == 5);
  CHECK(issues[0]["fingerprint"] != issues[1]["fingerprint"]);
  CHECK(issues[1]["fingerprint"] == moved[1]["fingerprint"]);
}

TEST_CASE_FIXTURE(Sandbox, "JUnit escapes the source, and always has a test") {
  const std::string out =
      run("tsensor check --format junit -", "ones(2) < ones(3)  # & \x01\n").out;
  CHECK_CONTAINS(out, R"(<testsuite name="&lt;stdin&gt;" tests="1" failures="1")");
  CHECK_CONTAINS(out, "ones(2) &lt; ones(3)  # &amp; \uFFFD");
  CHECK_CONTAINS(run("tsensor check --format junit -", kWorking).out, R"(tests="1" failures="0")");
}

TEST_CASE_FIXTURE(Sandbox, "SARIF gives regions, and hints as fixes") {
  write("my model.py", kBroken);
  Json result = Json::parse(run("tsensor check --format sarif").out)["runs"][0]["results"][0];
  Json& place = result["locations"][0]["physicalLocation"];
  CHECK(result["ruleId"] == "inner-size-mismatch");
  CHECK(place["artifactLocation"]["uri"] == "my%20model.py");
  CHECK(place["region"].dump() == R"({"startLine":4,"startColumn":5,"endLine":4,"endColumn":12})");
  CHECK(result["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"]["text"] ==
        "W.T");
}

TEST_CASE_FIXTURE(Sandbox, "source in a SARIF message is neither a link nor a placeholder") {
  Json report =
      Json::parse(run("tsensor check --format sarif -", "{0: ones}[0](2) + ones(3)\n").out);
  const std::string message = report["runs"][0]["results"][0]["message"]["text"];
  CHECK_CONTAINS(message, R"(ones}}\[0\](2))");
}

TEST_CASE_FIXTURE(Sandbox, "CI services get paths from the top of the checkout") {
  write("src/bad.py", kBroken);
  const std::string check = "=$PWD; cd src; tsensor check --format ";
  CHECK_CONTAINS(run("export GITHUB_WORKSPACE" + check + "github").out, "file=src/bad.py,");
  CHECK_CONTAINS(run("export GITHUB_WORKSPACE" + check + "sarif").out, R"("uri": "src/bad.py")");
  CHECK_CONTAINS(run("export CI_PROJECT_DIR" + check + "gitlab").out, R"("path": "src/bad.py")");
}

TEST_CASE_FIXTURE(Sandbox, "a CI report depends neither on the job's folder nor on links") {
  write("top/src/bad.py", kBroken);
  write("top/z.py", kBroken);
  run("ln -s top door; ln -s src top/alias");
  for (const std::string mark :
       {"touch top/pyproject.toml", "mv top/pyproject.toml top/src; mkdir top/.git"}) {
    run(mark);
    for (const std::string format : {"sarif", "gitlab", "github"}) {
      const std::string check = "tsensor check --format " + format;
      const std::string from_top = run("cd top; " + check).out;
      CHECK_CONTAINS(from_top, "src/bad.py");
      CHECK_LACKS(from_top, "top/");
      CHECK(run("cd top/src; " + check + " ..").out == from_top);
      CHECK(run("cd top; " + check + " ../door").out == from_top);
      CHECK(run("cd top; " + check + " alias . ").out == from_top);
      CHECK(run("export GITHUB_WORKSPACE=$PWD/door CI_PROJECT_DIR=$PWD/door; " + check + " top")
                .out == from_top);
    }
  }
}

TEST_CASE_FIXTURE(Sandbox, "in a CI report, an error in an entry points at a real file") {
  write("src/model.py", kWorking);
  write("tsensor.toml", "[entries]\n'src/model.py' = ['y', 'y + np.ones(3)']\n");
  Json result =
      Json::parse(run("cd src; tsensor check --format sarif").out)["runs"][0]["results"][0];
  Json& place = result["locations"][0]["physicalLocation"];
  CHECK(place["artifactLocation"]["uri"] == "tsensor.toml");
  CHECK(place["region"].dump() == R"({"startLine":2,"startColumn":24,"endLine":2,"endColumn":40})");
  CHECK_CONTAINS(result["message"].dump(), "in the entry y + np.ones(3)");
  CHECK_LACKS(result.dump(), "%3Centry");
  CHECK_LACKS(result["fixes"].dump(), "tsensor.toml");
  CHECK_CONTAINS(run("tsensor check src/model.py --entry 'y @ y' --format github").out,
                 "file=src/model.py,line=1,");
}

TEST_CASE_FIXTURE(Sandbox, "each SARIF rule has the descriptions that GitHub asks for") {
  Json report = Json::parse(run("tsensor check --format sarif -", kWorking).out);
  for (Json& rule : report["runs"][0]["tool"]["driver"]["rules"]) {
    const std::string brief = rule["shortDescription"]["text"],
                      full = rule["fullDescription"]["text"];
    CHECK_MESSAGE((full.starts_with(brief) && full.size() <= 1024), full);
    CHECK_LACKS(full, "```");
  }
}

TEST_CASE_FIXTURE(Sandbox, "statistics count the diagnostics of each code") {
  write("bad.py", kBroken + "W + X\nX + W\nW  # tsensor: ignore\n");
  const Outcome outcome = run("tsensor check --statistics");
  CHECK(
      outcome.out.starts_with("2  error[broadcast-mismatch]\n1  error[inner-size-mismatch]\n1  "
                              "warning[unused-suppression]\nFound 3 errors"));
  CHECK(outcome.status == 1);
  CHECK(Json::parse(run("tsensor check --statistics --format json").out)[0].dump() ==
        R"({"code":"broadcast-mismatch","severity":"error","count":2})");
  CHECK_CONTAINS(run("tsensor check --statistics --format sarif").err, "--statistics goes with");
}

TEST_CASE_FIXTURE(Sandbox, "FORCE_COLOR=0 turns colour off, on a terminal too") {
  write("bad.py", kBroken);
  CHECK_CONTAINS(run("FORCE_COLOR=1 tsensor check").out, "\x1b[1;31m");
  CHECK_LACKS(run("FORCE_COLOR=0 tsensor check").out, "\x1b[");
  const std::string shown =
      Conversation(*this, "FORCE_COLOR=0 tsensor check", Conversation::Channel::Terminal)
          .finish()
          .out;
  CHECK_LACKS(shown, "\x1b[1;31m");
}

TEST_SUITE_END();

}  // namespace
}  // namespace tsensor::testing
