#include "cli/lsp/server.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/commands/command.hpp"
#include "cli/uri.hpp"

namespace tsensor {
namespace {

constexpr int kParseError = -32700;
constexpr int kInvalidRequest = -32600;
constexpr int kMethodNotFound = -32601;
constexpr int kInvalidParameters = -32602;
constexpr int kInternalError = -32603;
constexpr int kNotInitialised = -32002;
constexpr int kErrorMessage = 1;
constexpr int kWholeTextSync = 1;
/// Copying and printing JSON recurse.
constexpr int kDeepestMessage = 100;

Json capabilities() {
  return {{"positionEncoding", "utf-16"},
          {"textDocumentSync", {{"openClose", true}, {"change", kWholeTextSync}, {"save", true}}},
          {"hoverProvider", true},
          {"inlayHintProvider", true},
          {"codeActionProvider", {{"codeActionKinds", Json::array({"quickfix"})}}}};
}

std::string uri_in(const Json& parameters) { return parameters.at("textDocument").at("uri"); }

}  // namespace

void LanguageServer::handle(std::string_view body) {
  const auto is_shallow = [](int depth, Json::parse_event_t, Json&) {
    return depth < kDeepestMessage;
  };
  Json message = Json::parse(body, is_shallow, false);
  if (message.is_discarded()) return refuse(nullptr, kParseError, "the message is not JSON");
  if (!message.is_object()) return refuse(nullptr, kInvalidRequest, "the message is not an object");
  if (message.contains("result") || message.contains("error")) return;
  const bool is_request = message.contains("id");
  const Json id = message["id"];
  if (!message["method"].is_string()) return refuse(id, kInvalidRequest, "the method is missing");
  const std::string method = message["method"];
  const Json& parameters = message["params"];
  try {
    is_request ? handle_request(id, method, parameters) : handle_notification(method, parameters);
  } catch (const Json::exception& error) {
    if (is_request) refuse(id, kInvalidParameters, error.what());
  } catch (const std::exception& error) {
    if (is_request) refuse(id, kInternalError, error.what());
  }
}

void LanguageServer::refresh_next() { refresh(std::string(stale_.front())); }

void LanguageServer::handle_request(const Json& id, const std::string& method,
                                    const Json& parameters) {
  if (is_shut_down_) return refuse(id, kInvalidRequest, "the server has been shut down");
  if (!is_initialised_ && method != "initialize") {
    return refuse(id, kNotInitialised, "initialize comes first");
  }
  const std::optional<Json> result = answer(method, parameters);
  if (!result) return refuse(id, kMethodNotFound, method + " is not supported");
  send_({{"id", id}, {"result", *result}});
}

std::optional<Json> LanguageServer::answer(const std::string& method, const Json& parameters) {
  if (method == "initialize") {
    is_initialised_ = true;
    return Json{{"capabilities", capabilities()},
                {"serverInfo", {{"name", "tsensor"}, {"version", program_version()}}}};
  }
  if (method == "shutdown") {
    is_shut_down_ = true;
    stale_.clear();
    return Json();
  }
  const auto ask = [&](Json (Document::*question)(const Json&) const, const char* place,
                       Document::Depth depth) {
    const auto found = documents_.find(uri_in(parameters));
    if (found == documents_.end()) return Json();
    refresh(found->first);
    if (found->second.depth() < depth) analyse(found->second, depth);
    return (found->second.*question)(parameters.at(place));
  };
  if (method == "textDocument/hover")
    return ask(&Document::hover, "position", Document::Depth::Shapes);
  if (method == "textDocument/inlayHint")
    return ask(&Document::inlay_hints, "range", Document::Depth::Shapes);
  if (method == "textDocument/codeAction")
    return ask(&Document::quick_fixes, "range", Document::Depth::Fixes);
  return std::nullopt;
}

void LanguageServer::handle_notification(const std::string& method, const Json& parameters) {
  if (method == "exit") exit_status_ = is_shut_down_ ? 0 : 1;
  if (!is_initialised_ || is_shut_down_) return;
  if (method == "textDocument/didOpen") {
    open(parameters.at("textDocument"));
  } else if (method == "textDocument/didChange") {
    const std::string uri = uri_in(parameters);
    for (const Json& change : parameters.at("contentChanges")) {
      documents_.at(uri).replace_text(workspace_, change.at("text"),
                                      parameters["textDocument"].value("version", Json()));
    }
    at_rest_.erase(uri);
    invalidate(uri);
  } else if (method == "textDocument/didSave" && documents_.contains(uri_in(parameters))) {
    at_rest_.insert(uri_in(parameters));
    invalidate(uri_in(parameters));
  } else if (method == "textDocument/didClose") {
    close(uri_in(parameters));
  } else if (method == "workspace/didChangeWatchedFiles") {
    invalidate("");
  }
}

void LanguageServer::refuse(const Json& id, int code, std::string_view message) {
  send_({{"id", id}, {"error", {{"code", code}, {"message", message}}}});
}

void LanguageServer::notify(std::string_view method, Json parameters) {
  send_({{"method", method}, {"params", std::move(parameters)}});
}

void LanguageServer::open(const Json& item) {
  const std::string uri = item.at("uri");
  std::string text = item.at("text");
  const bool is_python = item.value("languageId", "") == "python";
  std::optional<std::string> path = path_of(uri);
  if (!path) path = fmt::format("untitled-{}", ++untitled_count_);
  if (is_python && is_script(*path) && !path->ends_with(".tx")) *path += ".py";
  Document& document = documents_.try_emplace(uri, uri, display_path(*path)).first->second;
  document.replace_text(workspace_, std::move(text), item.value("version", Json()));
  at_rest_.insert(uri);
  std::erase(stale_, uri);
  stale_.push_front(uri);
}

void LanguageServer::close(const std::string& uri) {
  workspace_.sources.unpin(documents_.at(uri).path());
  documents_.erase(uri);
  at_rest_.erase(uri);
  invalidate("");
  notify("textDocument/publishDiagnostics", {{"uri", uri}, {"diagnostics", Json::array()}});
}

void LanguageServer::invalidate(const std::string& uri) {
  stale_.clear();
  for (const auto& entry : documents_) {
    entry.first == uri ? stale_.push_front(uri) : stale_.push_back(entry.first);
  }
}

void LanguageServer::refresh(const std::string& uri) {
  if (std::erase(stale_, uri) == 0) return;
  Document& document = documents_.at(uri);
  analyse(document, at_rest_.contains(uri) ? Document::Depth::Values : Document::Depth::Errors);
  notify("textDocument/publishDiagnostics", document.publication());
}

void LanguageServer::analyse(Document& document, Document::Depth depth) {
  try {
    workspace_.forget_settings();
    document.analyse(workspace_, depth);
  } catch (const UsageError& error) {
    if (std::exchange(last_complaint_, error.what()) != error.what()) {
      notify("window/showMessage", {{"type", kErrorMessage}, {"message", last_complaint_}});
    }
  }
}

}  // namespace tsensor
