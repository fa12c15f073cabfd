// Which documents the language server takes, and where in them it shows what it finds.
#include "tests/cli/editor.hpp"
#include "tests/cli/programs.hpp"

namespace tsensor::testing {
namespace {

const std::string kProjection =
    "import numpy as np\nW = np.ones((5, 2))\ndef f(x):\n    return W @ x\n";
const std::string kCallsProjection = "import numpy as np, layer\nlayer.f(np.ones((5, 3)))\n";

/// Has a notebook open: an import, a heading, a variable, and a product that fails.
struct NotebookEditor : Editor {
  NotebookEditor() {
    const Json texts = {item("cell:import", "%matplotlib inline\r\nimport numpy as np"),
                        item("cell:heading", "# W @ W", "markdown"),
                        item("cell:weights", "W = np.ones((5, 2))"),
                        item("cell:product", "X = np.ones((3, 5))\nY = W @ X.T")};
    Json notebook = {{"uri", uri("a.ipynb")}, {"notebookType", "jupyter-notebook"}};
    for (const Json& text : texts) notebook["cells"].push_back(cell(text["uri"]));
    notify("notebookDocument/didOpen",
           {{"notebookDocument", notebook}, {"cellTextDocuments", texts}});
    settle();
  }

  static Json item(const std::string& uri, const std::string& text,
                   const std::string& language = "python") {
    return {{"uri", uri}, {"languageId", language}, {"version", 1}, {"text", text}};
  }
  static Json cell(const std::string& uri) { return {{"kind", 2}, {"document", uri}}; }

  Names change_cells(const std::string& key, const Json& change) {
    Json parameters = {{"notebookDocument", {{"uri", uri("a.ipynb")}, {"version", 2}}}};
    parameters["change"]["cells"][key] = change;
    notify("notebookDocument/didChange", parameters);
    return settle();
  }
  void type(const std::string& uri, const Json& place, const std::string& text) {
    const Json edits = Json::array({{{"range", place}, {"text", text}}});
    change_cells("textContent", Json::array({{{"document", {{"uri", uri}}}, {"changes", edits}}}));
  }
  void splice(int start, int count, const std::vector<Json>& cells,
              const std::vector<Json>& opened = {}) {
    change_cells("structure",
                 {{"array", {{"start", start}, {"deleteCount", count}, {"cells", cells}}},
                  {"didOpen", opened}});
  }
};

TEST_SUITE_BEGIN("cli");

TEST_CASE_FIXTURE(Editor, "an error shows in the file where it lies, open or not") {
  write("layer.py", kProjection);
  open("main.py", kCallsProjection);
  settle();
  CHECK(shown("main.py")[0]["range"] == range(1, 0, 24));
  Json found = shown("layer.py");
  REQUIRE(found.size() == 1);
  CHECK(found[0]["range"] == range(3, 11, 16));
  CHECK_CONTAINS(found[0]["message"].get<std::string>(), "called from line 2 of");
  CHECK(found[0]["relatedInformation"].back()["location"]["uri"] == uri("main.py"));

  open("layer.py", kProjection);
  open("second.py", kCallsProjection);
  settle();
  CHECK(shown("layer.py").size() == 1);
  change("layer.py", "\n" + kProjection);
  run(take());
  CHECK(shown("layer.py") == Json::array());
  settle();
  CHECK(shown("layer.py")[0]["range"] == range(4, 11, 16));

  change("main.py", "");
  settle();
  CHECK(shown("layer.py").size() == 1);
  tell("didClose", "second.py");
  CHECK(shown("layer.py") == Json::array());
}

TEST_CASE_FIXTURE(Editor, "a quick fix for another file's call is offered at both ends") {
  write("layer.py", kProjection);
  open("layer.py", kProjection);
  open("main.py", "");
  change("main.py", kCallsProjection + "for i in range(900): j = i; k = j; l = k; m = l\n");
  settle();
  Json inside = ask("codeAction", "layer.py", range(3, 0, 0));
  CHECK(inside[0]["edit"]["changes"][uri("layer.py")][0]["newText"] == "W.T");
  CHECK(ask("codeAction", "main.py", range(1, 0, 0))[0]["edit"] == inside[0]["edit"]);
}

TEST_CASE_FIXTURE(Editor, "code actions are only of the kinds that were asked for") {
  open("a.py", kBroken);
  const auto actions_of = [&](const std::vector<std::string>& kinds) {
    return ask("codeAction", "a.py", range(3, 0, 0), {{"context", {{"only", kinds}}}});
  };
  CHECK(actions_of({"source.fixAll", "quickfix.other"}) == Json::array());
  CHECK_FALSE(actions_of({"refactor", "quickfix"}).empty());
  CHECK_FALSE(actions_of({""}).empty());
}

TEST_CASE_FIXTURE(Editor, "an old version of a file is ignored, and an untitled one is checked") {
  const std::string old = "git:" + path("a.py") + "?HEAD";
  open(old, kBroken);
  change(old, kBroken);
  CHECK(ask("hover", old, position(1, 0)).is_null());
  tell("didClose", old);
  open("a.ipynb", "{");
  CHECK(settle().empty());
  CHECK(heard["textDocument/publishDiagnostics"].empty());
  open("untitled:Untitled-1", kBroken);
  settle();
  CHECK(shown("untitled:Untitled-1").size() == 1);
}

TEST_CASE_FIXTURE(Editor, "an open file without an ending does not stand for a module") {
  write("cfg.py", "WIDTH = 3\n");
  const std::string sum = "import cfg, numpy as np\nnp.ones(cfg.WIDTH) + np.ones(";
  open("cfg", "WIDTH = 4\n" + sum + "4)\n");
  open("a.py", sum + "3)\n");
  settle();
  CHECK(shown("a.py") == Json::array());
  CHECK(shown("cfg").size() == 1);
  CHECK(shown("cfg.py").is_null());
}

TEST_CASE_FIXTURE(Editor, "a byte-order mark that the editor sends takes a column") {
  const std::string line = "v = ones((2, 3)); v @ v\n";
  open("a.tx", "\xEF\xBB\xBF" + line + "w = v\n");
  CHECK(ask("hover", "a.tx", position(0, 1))["range"] == range(0, 1, 2));
  CHECK(shown("a.tx")[0]["range"] == range(0, 19, 24));
  CHECK(ask("inlayHint", "a.tx", range(0, 0, 99))[0]["position"] == position(0, 2));
  CHECK(ask("hover", "a.tx", position(1, 0))["range"] == range(1, 0, 1));
  Json edit = ask("codeAction", "a.tx", range(0, 0, 0))[0]["edit"]["changes"][uri("a.tx")][0];
  CHECK((edit["range"] == range(0, 19, 20) || edit["range"] == range(0, 23, 24)));
  change("a.tx", line);
  settle();
  CHECK(shown("a.tx")[0]["range"] == range(0, 18, 23));
}

TEST_CASE_FIXTURE(NotebookEditor, "each cell of a notebook has its own errors, shapes and fixes") {
  CHECK(replies[0]["result"]["capabilities"].contains("notebookDocumentSync"));
  CHECK(shown("cell:import") == Json::array());
  Json found = shown("cell:product");
  REQUIRE(found.size() == 1);
  CHECK(found[0]["range"] == range(1, 4, 11));
  CHECK_CONTAINS(dump(found[0]["relatedInformation"]), "cell:weights");
  CHECK_CONTAINS(found[0]["message"].get<std::string>(), "cell 3");

  CHECK(ask("hover", "cell:product", position(1, 4))["contents"]["value"] == "W: (5, 2) float64");
  CHECK(ask("hover", "cell:heading", position(0, 2)).is_null());
  const Json whole = {{"start", position(0, 0)}, {"end", position(99, 0)}};
  Json hints = ask("inlayHint", "cell:weights", whole);
  REQUIRE(hints.size() == 1);
  CHECK(hints[0]["position"] == position(0, 1));
  CHECK(ask("codeAction", "cell:import", whole) == Json::array());
  Json edit = ask("codeAction", "cell:product", whole)[0]["edit"]["changes"]["cell:product"][0];
  type("cell:product", edit["range"], edit["newText"]);
  CHECK(shown("cell:product") == Json::array());
  CHECK(heard["workspace/inlayHint/refresh"].size() == 1);
}

TEST_CASE_FIXTURE(NotebookEditor, "cells may be edited, added, moved, deleted and closed") {
  type("cell:import", range(1, 18, 18), "; '😀'; np.ones(2) + np.ones(3)");
  CHECK(shown("cell:import").size() == 1);
  type("cell:import", range(1, 46, 49), "(2)");
  CHECK(shown("cell:import") == Json::array());

  splice(3, 0, {cell("cell:turn")}, {item("cell:turn", "W = W.T")});
  CHECK(shown("cell:product") == Json::array());
  splice(3, 2, {cell("cell:product"), cell("cell:turn")});
  CHECK(shown("cell:product").size() == 1);
  splice(3, 1, {});
  CHECK(shown("cell:product") == Json::array());

  type("cell:turn", range(0, 0, 7), "W @ W");
  CHECK(shown("cell:turn").size() == 1);
  notify("notebookDocument/didClose", {{"notebookDocument", {{"uri", uri("a.ipynb")}}}});
  CHECK(shown("cell:turn") == Json::array());
}

TEST_CASE_FIXTURE(NotebookEditor, "a cell's tags count, and running it costs no check") {
  Json data = cell("cell:product");
  data["executionSummary"]["executionOrder"] = 1;
  CHECK(change_cells("data", Json::array({data})).empty());
  data["metadata"]["metadata"]["tags"].push_back("raises-exception");
  change_cells("data", Json::array({data}));
  CHECK(shown("cell:product") == Json::array());
}

TEST_CASE_FIXTURE(NotebookEditor, "a script may be open as text and as a notebook at once") {
  open("b.py", kWorking);
  const Json notebook = {{"uri", uri("b.py")}, {"cells", Json::array({cell("cell:b")})}};
  notify("notebookDocument/didOpen",
         {{"notebookDocument", notebook},
          {"cellTextDocuments", Json::array({item("cell:b", kBroken)})}});
  settle();
  CHECK(shown("b.py") == Json::array());
  CHECK(shown("cell:b").size() == 1);
  notify("notebookDocument/didClose", {{"notebookDocument", notebook}});
  CHECK(shown("cell:b") == Json::array());
}

TEST_SUITE_END();

}  // namespace
}  // namespace tsensor::testing
