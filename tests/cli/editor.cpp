#include "tests/cli/editor.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "cli/uri.hpp"

namespace tsensor::testing {

Json position(int line, int character) { return {{"line", line}, {"character", character}}; }

Json range(int line, int start, int end) {
  return {{"start", position(line, start)}, {"end", position(line, end)}};
}

Editor::Editor(bool is_able) {
  Json parameters = {{"rootUri", uri(".")}};
  Json& abilities = parameters["capabilities"]["workspace"];
  abilities["didChangeWatchedFiles"] = {{"dynamicRegistration", is_able},
                                        {"relativePatternSupport", is_able}};
  abilities["inlayHint"]["refreshSupport"] = is_able;
  server.handle(dump({{"id", 0}, {"method", "initialize"}, {"params", parameters}}));
  notify("initialized", Json::object());
}

std::string Editor::uri(const std::string& name) const {
  return contains(name, ":") ? name : uri_of(absolute_path(path(name)));
}

void Editor::notify(const std::string& method, const Json& parameters) {
  server.handle(dump({{"method", method}, {"params", parameters}}));
}

void Editor::open(const std::string& name, const std::string& text) {
  const Json item = {{"uri", uri(name)}, {"languageId", "python"}, {"version", 1}, {"text", text}};
  notify("textDocument/didOpen", {{"textDocument", item}});
}

void Editor::change(const std::string& name, const std::string& text) {
  notify("textDocument/didChange", {{"textDocument", {{"uri", uri(name)}, {"version", 2}}},
                                    {"contentChanges", Json::array({{{"text", text}}})}});
}

void Editor::tell(const std::string& action, const std::string& name) {
  notify("textDocument/" + action, {{"textDocument", {{"uri", uri(name)}}}});
}

void Editor::put(const std::string& name, const std::string& text) {
  const bool is_new = is_missing(path(name));
  write(name, text);
  report(name, is_new ? 1 : 2);
}

void Editor::report(const std::string& name, int type) {
  notify("workspace/didChangeWatchedFiles",
         {{"changes", Json::array({{{"uri", uri(name)}, {"type", type}}})}});
}

int Editor::send(const std::string& what, const std::string& name, const Json& place, Json more) {
  more["textDocument"]["uri"] = uri(name);
  more[place.contains("line") ? "position" : "range"] = place;
  server.handle(dump({{"id", ++last_id_}, {"method", "textDocument/" + what}, {"params", more}}));
  return last_id_;
}

Json Editor::ask(const std::string& what, const std::string& name, const Json& place, Json more) {
  const int id = send(what, name, place, std::move(more));
  settle();
  return replies.at(id).at("result");
}

lsp::Job Editor::take() {
  std::optional<lsp::Job> job = server.next_job();
  REQUIRE(job.has_value());
  return std::move(job).value_or(lsp::Job());
}

void Editor::run(const lsp::Job& job) { server.finish(job, checker_.run(job)); }

Editor::Names Editor::settle() {
  Names names;
  while (const std::optional<lsp::Job> job = server.next_job()) {
    names.push_back(last_name_of(job->attempt->task.name));
    run(*job);
  }
  std::ranges::sort(names);
  return names;
}

void Editor::receive(Json message) {
  if (!message.contains("method")) {
    replies[message["id"]] = message;
    return;
  }
  Json& parameters = message["params"];
  heard[message["method"]].push_back(parameters);
  if (parameters.contains("diagnostics")) published_[parameters["uri"]] = parameters["diagnostics"];
}

}  // namespace tsensor::testing
