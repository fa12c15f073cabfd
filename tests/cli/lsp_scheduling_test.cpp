// Which checks the language server makes, and in what order. A job that a test holds is a slow one.
#include <filesystem>

#include "tests/cli/editor.hpp"
#include "tests/cli/programs.hpp"

namespace tsensor::testing {
namespace {

const std::string kUsesWidth =
    "import numpy as np\nfrom sizes import WIDTH\nx = np.ones(WIDTH)\nx + np.ones(3)\n";

struct PlainEditor : Editor {
  PlainEditor() : Editor(false) {}
};

TEST_SUITE_BEGIN("cli");

TEST_CASE_FIXTURE(Editor, "an edit has only the documents that read the file checked again") {
  write("sizes.py", "WIDTH = 3\n");
  write("middle.py", "from sizes import WIDTH\n");
  open("direct.py", kUsesWidth);
  open("indirect.py", "import middle\nprint(middle.WIDTH + 1)\n");
  open("other.py", kWorking);
  CHECK(settle().size() == 3);
  open("sizes.py", "WIDTH = 3\n");
  CHECK(settle() == Names{"sizes.py"});
  change("other.py", kBroken);
  CHECK(settle() == Names{"other.py"});
  tell("didSave", "other.py");
  CHECK(settle() == Names{"other.py"});

  change("sizes.py", "WIDTH = 5\n");
  change("sizes.py", "WIDTH = 4\n");
  const lsp::Job typed = take();
  CHECK(settle().empty());
  run(typed);
  CHECK(settle() == Names{"direct.py", "indirect.py"});
  CHECK(shown("direct.py").size() == 1);
  tell("didClose", "sizes.py");
  CHECK(settle() == Names{"direct.py", "indirect.py"});
  CHECK(shown("direct.py") == Json::array());
}

TEST_CASE_FIXTURE(Editor, "a key and a hover are served before 200 files that wait") {
  open("typed.py", kWorking);
  for (int number = 0; number < 200; ++number) open(std::to_string(number) + ".py", kWorking);
  const std::vector<lsp::Job> slow{take(), take()};
  CHECK(settle().empty());
  change("typed.py", kBroken);
  CHECK(settle() == Names{"typed.py"});
  CHECK(shown("typed.py").size() == 1);
  CHECK(ask("hover", "7.py", position(1, 0))["contents"]["value"] == "y: (2, 4) float64");
  for (const lsp::Job& job : slow) CHECK_FALSE(job.attempt->is_cancelled.load());
}

TEST_CASE_FIXTURE(Editor,
                  "when all threads are busy, the oldest check makes way and starts again") {
  open("a.py", kWorking);
  settle();
  std::vector<lsp::Job> slow;
  for (std::size_t number = 0; number < lsp::Scheduler::kMostRunning; ++number) {
    open(std::to_string(number) + ".py", "");
    change(std::to_string(number) + ".py", kBroken);
    slow.push_back(take());
  }
  const int hover = send("hover", "a.py", position(1, 0));
  CHECK(slow[0].attempt->is_cancelled.load());
  CHECK_FALSE(slow[1].attempt->is_cancelled.load());
  run(take());
  CHECK(replies.contains(hover));
  CHECK(settle() == Names{"0.py"});
  CHECK(shown("0.py").size() == 1);
}

TEST_CASE_FIXTURE(Editor, "work that an edit outdates is cancelled, and never shown") {
  write("tsensor.toml", "mode = 'dynamic'\ntimeout = 86400\n");
  open("a.tx", kEndless);
  const lsp::Job endless = take();
  const int hover = send("hover", "a.tx", position(0, 0));
  change("a.tx", "ones(2) + ones(3)\n");
  CHECK(replies[hover]["error"]["code"] == -32801);
  run(endless);
  CHECK(shown("a.tx").is_null());
  CHECK(settle() == Names{"a.tx"});
  CHECK(shown("a.tx")[0]["code"] == "broadcast-mismatch");
  CHECK(heard["textDocument/publishDiagnostics"].back()["version"] == 2);

  const int hints = send("inlayHint", "a.tx", range(0, 0, 9));
  notify("$/cancelRequest", {{"id", hints}});
  CHECK(replies[hints]["error"]["code"] == -32800);
  const lsp::Job shapes = take();
  tell("didClose", "a.tx");
  CHECK(shapes.attempt->is_cancelled.load());
}

TEST_CASE_FIXTURE(Editor, "a first check that turns out to have read an old import is made again") {
  write("sizes.py", "WIDTH = 3\n");
  open("sizes.py", "WIDTH = 4\n");
  settle();
  open("a.py", kUsesWidth);
  const lsp::Job first = take();
  change("sizes.py", "WIDTH = 3\n");
  run(first);
  CHECK(shown("a.py").is_null());
  settle();
  CHECK(shown("a.py") == Json::array());
}

TEST_CASE_FIXTURE(Editor, "a spent budget is no error in the editor") {
  write("tsensor.toml", "mode = 'dynamic'\nmax-memory = '1M'\n");
  open("a.tx", "x = ones((4000, 4000)) + 1\n");
  settle();
  REQUIRE(shown("a.tx").size() == 1);
  CHECK(shown("a.tx")[0]["code"] == "limit-exceeded");
  CHECK(shown("a.tx")[0]["severity"] == 3);
}

TEST_CASE_FIXTURE(Editor, "diagnostics and hints follow an import on the disk") {
  Json everything = heard["client/registerCapability"].at(0)["registrations"][0];
  CHECK(everything["method"] == "workspace/didChangeWatchedFiles");
  CHECK(everything["registerOptions"]["watchers"][0]["globPattern"] == "**/*");
  open("a.py", kUsesWidth);
  open("other.py", kWorking);
  settle();
  put("notes.txt", "");
  CHECK(settle().empty());
  put("sizes.py", "WIDTH = 4\n");
  CHECK(settle() == Names{"a.py"});
  CHECK(shown("a.py").size() == 1);
  CHECK(ask("inlayHint", "a.py", range(2, 0, 1))[0]["label"] == ": (4,)");

  put("sizes.py", "WIDTH = 1 + 2\n");
  CHECK(heard["workspace/inlayHint/refresh"].size() == 1);
  CHECK(ask("inlayHint", "a.py", range(2, 0, 1))[0]["label"] == ": (3,)");
  CHECK(shown("a.py") == Json::array());

  write("sizes/__init__.py", "WIDTH = 5\n");
  report("sizes", 1);
  settle();
  CHECK(shown("a.py").size() == 1);
  std::filesystem::remove_all(path("sizes"));
  report("sizes", 3);
  settle();
  CHECK(shown("a.py") == Json::array());
}

TEST_CASE_FIXTURE(Editor, "diagnostics follow a data file and the configuration on the disk") {
  write("sizes.json", "{\"width\": 4}");
  open("a.py",
       "import json, numpy as np\nnp.ones(json.load(open('sizes.json'))['width']) + np.ones(3)\n");
  open("other.py", kBroken);
  settle();
  CHECK(shown("a.py").size() == 1);
  put("sizes.json", "{\"width\": 3}");
  CHECK(settle() == Names{"a.py"});
  CHECK(shown("a.py") == Json::array());

  put("tsensor.toml", "nonsense = 1\n");
  settle();
  CHECK(heard["window/showMessage"].size() == 1);
  put("tsensor.toml", "");
  settle();
  CHECK(shown("other.py").size() == 1);
  put("tsensor.toml", "ignore = ['inner-size-mismatch']\n");
  settle();
  CHECK(shown("other.py") == Json::array());
}

TEST_CASE_FIXTURE(Editor, "a folder outside the workspace is watched once it is read") {
  const Sandbox elsewhere;
  elsewhere.write("sizes.py", "WIDTH = 3\n");
  const std::string folder = absolute_path(elsewhere.path());
  write("tsensor.toml", "search-paths = ['" + folder + "']\n");
  open("a.py", kUsesWidth);
  settle();
  const std::vector<Json> registered = heard["client/registerCapability"];
  CHECK_CONTAINS(dump(registered.back()), "\"baseUri\":\"file://" + folder + "\"");
  change("a.py", kUsesWidth + "\n");
  settle();
  CHECK(heard["client/registerCapability"].size() == registered.size());
}

TEST_CASE_FIXTURE(PlainEditor, "a client that cannot watch files has the disk read at each save") {
  write("sizes.py", "WIDTH = 4\n");
  open("a.py", kUsesWidth);
  open("other.py", kWorking);
  settle();
  write("sizes.py", "WIDTH = 1 + 2\n");
  tell("didSave", "other.py");
  settle();
  CHECK(shown("a.py") == Json::array());
  CHECK(heard["client/registerCapability"].empty());
}

TEST_SUITE_END();

}  // namespace
}  // namespace tsensor::testing
