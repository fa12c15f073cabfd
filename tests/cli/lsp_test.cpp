#include "cli/json.hpp"
#include "cli/uri.hpp"
#include "tests/cli/editor.hpp"
#include "tests/cli/programs.hpp"

namespace tsensor::testing {
namespace {

class Client : public Sandbox {
 public:
  Client() {
    capabilities =
        request("initialize", {{"capabilities", Json::object()}})["result"]["capabilities"];
  }

  void send_body(const std::string& body) {
    server.send("Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body);
  }
  Json receive() {
    server.read_until("Content-Length: ");
    return Json::parse(server.read_bytes(std::stoul(server.read_until("\r\n\r\n"))));
  }
  void notify(const std::string& method, const Json& parameters) {
    send_body(dump({{"jsonrpc", "2.0"}, {"method", method}, {"params", parameters}}));
  }
  Json request(const std::string& method, const Json& parameters) {
    send_body(dump({{"jsonrpc", "2.0"}, {"id", 1}, {"method", method}, {"params", parameters}}));
    Json reply = receive();
    while (!reply.contains("id")) reply = receive();
    return reply;
  }

  Json document(const std::string& name) const { return {{"uri", uri_of(path(name))}}; }
  Json diagnostics_of(const std::string& name) {
    Json message = receive();
    while (message["params"]["uri"] != uri_of(path(name))) message = receive();
    return message["params"]["diagnostics"];
  }
  Json open(const std::string& name, const std::string& text) {
    Json item = document(name);
    item.update({{"languageId", "python"}, {"version", 1}, {"text", text}});
    notify("textDocument/didOpen", {{"textDocument", item}});
    return diagnostics_of(name);
  }
  Json change(const std::string& name, const std::string& text) {
    notify("textDocument/didChange",
           {{"textDocument", document(name)}, {"contentChanges", Json::array({{{"text", text}}})}});
    return diagnostics_of(name);
  }
  Json ask(const std::string& what, const std::string& name, const char* key, const Json& place) {
    return request("textDocument/" + what,
                   {{"textDocument", document(name)}, {key, place}})["result"];
  }

  Conversation server{*this, "exec tsensor lsp", Conversation::Channel::Plain};
  Json capabilities;
};

TEST_SUITE_BEGIN("cli");

TEST_CASE_FIXTURE(Client, "diagnostics follow the text that is being typed") {
  Json found = open("my model.py", kBroken);
  REQUIRE(found.size() == 1);
  CHECK(found[0]["code"] == "inner-size-mismatch");
  CHECK(found[0]["range"] == range(3, 4, 11));
  CHECK_CONTAINS(found[0]["message"].get<std::string>(), kBrokenCause);
  CHECK(change("my model.py", kWorking).empty());
  CHECK(change("my model.py", kBroken + "Z = W +\n").size() == 2);
  notify("textDocument/didClose", {{"textDocument", document("my model.py")}});
  CHECK(diagnostics_of("my model.py").empty());
  CHECK(request("shutdown", nullptr).contains("result"));
  notify("exit", nullptr);
  CHECK(server.finish().status == 0);
}

TEST_CASE_FIXTURE(Client, "positions count UTF-16 code units") {
  Json found = open("a.tx", "v = ones(2)\r\ns = '😀é'; v + ones(3)\r\n");
  CHECK(found[0]["range"] == range(1, 11, 22));
  CHECK(capabilities["hoverProvider"] == true);
  Json hover = ask("hover", "a.tx", "position", position(1, 11));
  CHECK(hover["contents"]["value"] == "v: (2,) float64");
  CHECK(hover["range"] == range(1, 11, 12));
  CHECK(ask("hover", "a.tx", "position", position(99, 0)).is_null());
}

TEST_CASE_FIXTURE(Client, "shapes are inlay hints, and hints are quick fixes") {
  open("a.py", kBroken);
  Json hints = ask("inlayHint", "a.py", "range", range(2, 0, 99));
  REQUIRE(hints.size() == 1);
  CHECK(hints[0]["label"] == ": (3, 5)");
  CHECK(hints[0]["position"] == position(2, 1));
  Json fixes = ask("codeAction", "a.py", "range", range(3, 6, 6));
  Json& edit = fixes[0]["edit"]["changes"][uri_of(path("a.py"))][0];
  CHECK(edit["newText"] == "W.T");
  CHECK(edit["range"] == range(3, 4, 5));
  CHECK(ask("codeAction", "a.py", "range", range(0, 0, 0)).empty());
}

TEST_CASE_FIXTURE(Client, "a long program gets its notes when it is saved, not at each key") {
  const std::string text =
      "W = ones((3, 5))\nfor i in range(900): W = W + 1; W = W * 1; j = i; k = j\nW @ W\n";
  const auto has_notes = [](const Json& found) {
    return found.at(0).at("message").get<std::string>().find("note: ") != std::string::npos;
  };
  open("a.tx", "");
  CHECK_FALSE(has_notes(change("a.tx", text)));
  notify("textDocument/didSave", {{"textDocument", document("a.tx")}});
  CHECK(has_notes(diagnostics_of("a.tx")));
}

TEST_CASE_FIXTURE(Client, "an unsaved import counts, and its failure shows at the call") {
  const std::string layer = "import numpy as np\ndef f(x):\n    return x @ np.ones(";
  write("layer.py", layer + "3)\n");
  CHECK(open("main.py", "import numpy as np, layer\nlayer.f(np.ones(3))\n").empty());
  open("layer.py", layer + "3)\n");
  change("layer.py", layer + "4)\n");
  Json found = diagnostics_of("main.py");
  CHECK(found[0]["range"] == range(1, 0, 19));
  CHECK(found[0]["relatedInformation"][0]["location"]["uri"] == uri_of(path("layer.py")));
}

TEST_CASE_FIXTURE(Client, "the server outlives bad messages and a bad configuration") {
  send_body("{\"id\": ");
  CHECK(receive()["error"]["code"] == -32700);
  CHECK(request("textDocument/rename", nullptr)["error"]["code"] == -32601);
  CHECK(request("textDocument/hover", 7)["error"]["code"] == -32602);
  notify("textDocument/didChange", {{"textDocument", document("never opened.py")}});
  write("tsensor.toml", "nonsense = 1\n");
  CHECK(open("a.py", kBroken).empty());
  write("tsensor.toml", "");
  CHECK(change("a.py", kBroken).size() == 1);
}

TEST_CASE_FIXTURE(Client, "a check that would never end holds up neither a key, a hover nor exit") {
  write("endless/tsensor.toml", "mode = 'dynamic'\ntimeout = 86400\n");
  open("a.py", kWorking);
  for (int number = 0; number < 6; ++number) {
    const std::string uri = uri_of(path("endless/" + std::to_string(number) + ".tx"));
    notify("textDocument/didOpen", {{"textDocument", {{"uri", uri}, {"text", kEndless}}}});
    notify("textDocument/didSave", {{"textDocument", {{"uri", uri}}}});
    CHECK(change("a.py", kBroken).size() == 1);
    CHECK(ask("hover", "a.py", "position", position(1, 0))["contents"]["value"] ==
          "W: (5, 2) float64");
  }
  CHECK(request("shutdown", nullptr).contains("result"));
  notify("exit", nullptr);
  CHECK(server.finish().status == 0);
}

TEST_CASE_FIXTURE(Client, "a client may send a whole session before it reads") {
  for (int number = 0; number < 200; ++number) {
    const Json item = {{"uri", uri_of(path(std::to_string(number) + ".tx"))},
                       {"text", "x = ones(2)\nx + ones(3)\n#" + std::string(4000, '-')}};
    notify("textDocument/didOpen", {{"textDocument", item}});
  }
  const Json place = {{"textDocument", document("0.tx")}, {"position", position(0, 0)}};
  send_body(dump({{"id", 1}, {"method", "textDocument/hover"}, {"params", place}}));
  send_body(dump({{"id", 2}, {"method", "shutdown"}}));
  notify("exit", nullptr);
  const Outcome outcome = server.finish();
  CHECK(outcome.status == 0);
  CHECK_CONTAINS(outcome.out, "x: (2,) float64");
}

TEST_SUITE_END();

}  // namespace
}  // namespace tsensor::testing
