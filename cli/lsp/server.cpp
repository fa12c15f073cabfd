#include "cli/lsp/server.hpp"

#include <algorithm>

#include "cli/commands/command.hpp"
#include "cli/lsp/fields.hpp"
#include "cli/lsp/presentation.hpp"
#include "cli/project/configuration.hpp"
#include "cli/uri.hpp"

namespace tsensor::lsp {
namespace {

constexpr int kParseError = -32700;
constexpr int kInvalidRequest = -32600;
constexpr int kMethodNotFound = -32601;
constexpr int kInvalidParameters = -32602;
constexpr int kInternalError = -32603;
constexpr int kNotInitialised = -32002;
constexpr int kRequestCancelled = -32800;
constexpr int kContentModified = -32801;
constexpr int kErrorMessage = 1;
constexpr int kWholeTextSync = 1;
constexpr int kFileChanged = 2;
/// Copying and printing JSON recurse.
constexpr int kDeepestMessage = 100;

Json capabilities() {
  // Cells of every kind are wanted, so that they have the numbers that `check` gives them.
  const Json notebooks = Json::array({{{"notebook", "jupyter-notebook"}}});
  return {{"positionEncoding", "utf-16"},
          {"textDocumentSync", {{"openClose", true}, {"change", kWholeTextSync}, {"save", true}}},
          {"notebookDocumentSync", {{"notebookSelector", notebooks}, {"save", true}}},
          {"hoverProvider", true},
          {"inlayHintProvider", true},
          {"codeActionProvider", {{"codeActionKinds", Json::array({"quickfix"})}}}};
}

/// A kind stands for all that are below it, and the empty one is above all.
bool wants_quick_fixes(const Json& parameters) {
  const Json& only = field(parameters, "context", "only");
  return only.is_null() || std::any_of(only.begin(), only.end(), [](const Json& kind) {
           return kind == "quickfix" || kind.get<std::string>().empty();
         });
}

}  // namespace

void Server::handle(std::string_view body) {
  const auto is_shallow = [](int depth, Json::parse_event_t, Json&) {
    return depth < kDeepestMessage;
  };
  const Json message = Json::parse(body, is_shallow, false);
  if (message.is_discarded()) return refuse(nullptr, kParseError, "the message is not JSON");
  if (!message.is_object()) return refuse(nullptr, kInvalidRequest, "the message is not an object");
  if (message.contains("result") || message.contains("error")) return;
  const bool is_request = message.contains("id");
  const Json& id = field(message, "id");
  if (!field(message, "method").is_string())
    return refuse(id, kInvalidRequest, "the method is missing");
  const std::string method = message["method"];
  const Json& parameters = field(message, "params");
  try {
    is_request ? handle_request(id, method, parameters) : handle_notification(method, parameters);
  } catch (const Json::exception& error) {
    if (is_request) refuse(id, kInvalidParameters, error.what());
  } catch (const std::exception& error) {
    if (is_request) refuse(id, kInternalError, error.what());
  }
  answer_questions();
}

std::optional<Job> Server::next_job() {
  if (is_shut_down_ && !owes_answers()) return std::nullopt;
  std::shared_ptr<const Attempt> attempt = scheduler_.start_next();
  if (!attempt) return std::nullopt;
  const Effort effort = knowledge_.at(attempt->task.name).effort;
  return Job{std::move(attempt), effort, files_.buffers()};
}

void Server::finish(const Job& job, Result result) {
  if (auto more = watchers_.watch_more(result.dependencies))
    ask_client("client/registerCapability", std::move(more));
  if (!scheduler_.finish(*job.attempt, std::move(result.dependencies))) return;
  if (!result.complaint.empty() && result.complaint != last_complaint_) {
    last_complaint_ = result.complaint;
    notify("window/showMessage", {{"type", kErrorMessage}, {"message", last_complaint_}});
  }
  const Task& task = job.attempt->task;
  Knowledge& known = knowledge_.at(task.name);
  if (task.purpose == Purpose::Shapes) {
    known.shapes = std::move(result.shapes);
  } else {
    known.lacks_advice = result.lacks_advice;
    publish(task.name, std::move(result.diagnostics));
  }
  answer_questions();
}

void Server::abandon_work() {
  for (const Task& task : scheduler_.tasks()) scheduler_.remove(task);
}

void Server::handle_request(const Json& id, const std::string& method, const Json& parameters) {
  if (is_shut_down_) return refuse(id, kInvalidRequest, "the server has been shut down");
  if (method == "initialize") {
    is_initialised_ = true;
    watchers_ = Watchers(parameters);
    can_refresh_hints_ =
        field(parameters, "capabilities", "workspace", "inlayHint", "refreshSupport") == true;
    reply(id, {{"capabilities", capabilities()},
               {"serverInfo", {{"name", "tsensor"}, {"version", program_version()}}}});
  } else if (!is_initialised_) {
    refuse(id, kNotInitialised, "initialize comes first");
  } else if (method == "shutdown") {
    is_shut_down_ = true;
    reply(id, nullptr);
  } else if (method == "textDocument/hover") {
    take_question(id, Question::Kind::Hover, parameters);
  } else if (method == "textDocument/inlayHint") {
    take_question(id, Question::Kind::InlayHints, parameters);
  } else if (method == "textDocument/codeAction") {
    if (!wants_quick_fixes(parameters)) return reply(id, Json::array());
    take_question(id, Question::Kind::QuickFixes, parameters);
  } else {
    refuse(id, kMethodNotFound, method + " is not supported");
  }
}

void Server::handle_notification(const std::string& method, const Json& parameters) {
  if (method == "exit") exit_status_ = is_shut_down_ ? 0 : 1;
  if (!is_initialised_ || is_shut_down_) return;
  if (method == "initialized") {
    if (auto all = watchers_.watch_workspace())
      ask_client("client/registerCapability", std::move(all));
  } else if (method == "$/cancelRequest") {
    const Json& id = parameters.at("id");
    refuse_questions([&](const Question& question) { return question.id == id; }, kRequestCancelled,
                     "the request was cancelled");
  } else if (method == "workspace/didChangeWatchedFiles") {
    for (const Json& change : parameters.at("changes")) {
      if (const auto path = path_of(change.at("uri").get<std::string>()))
        follow_disk(absolute_path(*path), change.at("type") != kFileChanged);
    }
  } else if (const auto event = files_.apply(method, parameters)) {
    follow(*event);
  }
}

void Server::reply(const Json& id, Json result) {
  send_({{"id", id}, {"result", std::move(result)}});
}

void Server::refuse(const Json& id, int code, std::string_view message) {
  send_({{"id", id}, {"error", {{"code", code}, {"message", message}}}});
}

void Server::notify(std::string_view method, Json parameters) {
  if (!is_shut_down_) send_({{"method", method}, {"params", std::move(parameters)}});
}

void Server::ask_client(std::string_view method, std::optional<Json> parameters) {
  Json request = {{"id", "tsensor-" + std::to_string(++requests_sent_)}, {"method", method}};
  if (parameters) request["params"] = std::move(*parameters);
  if (!is_shut_down_) send_(std::move(request));
}

void Server::take_question(const Json& id, Question::Kind kind, const Json& parameters) {
  const std::string uri = parameters.at("textDocument").at("uri");
  const Range range = kind == Question::Kind::Hover
                          ? Range{.start = Point::from(parameters.at("position"))}
                          : Range::from(parameters.at("range"));
  const std::optional<OpenFiles::Spot> spot = files_.find(uri);
  if (!spot) return reply(id, nullptr);
  // The user is looking at this document.
  scheduler_.hurry({spot->buffer->name(), Purpose::Diagnostics});
  questions_.push_back({id, kind, uri, spot->buffer->name(), range});
}

void Server::answer_questions() {
  questions_.remove_if([&](const Question& question) {
    std::optional<Json> answer = answer_to(question);
    if (answer) reply(question.id, std::move(*answer));
    return answer.has_value();
  });
}

std::optional<Json> Server::answer_to(const Question& question) {
  const std::optional<OpenFiles::Spot> spot = files_.find(question.uri);
  if (!spot) return Json();
  if (question.kind == Question::Kind::QuickFixes) {
    if (!has_fixes_ready(*spot, question.range)) return std::nullopt;
    return publisher_.quick_fixes_at(*spot, question.range);
  }
  const Task task{spot->buffer->name(), Purpose::Shapes};
  scheduler_.hurry(task);
  if (!scheduler_.is_current(task)) return std::nullopt;
  const ShapeIndex* shapes = knowledge_.at(task.name).shapes.get();
  if (shapes == nullptr) return Json();
  return question.kind == Question::Kind::Hover ? hover_at(*spot, question.range.start, *shapes)
                                                : inlay_hints_in(*spot, question.range, *shapes);
}

bool Server::has_fixes_ready(const OpenFiles::Spot& spot, const Range& range) {
  std::set<std::string> needed = publisher_.finders_at(spot, range);
  for (const std::string& name : needed) {
    Knowledge& known = knowledge_.at(name);
    if (!known.lacks_advice || known.effort >= Effort::Fixes) continue;
    known.effort = Effort::Fixes;
    scheduler_.invalidate({name, Purpose::Diagnostics});
  }
  needed.insert(spot.buffer->name());
  for (const std::string& name : needed) scheduler_.hurry({name, Purpose::Diagnostics});
  return std::ranges::all_of(needed, [&](const std::string& name) {
    return scheduler_.is_current({name, Purpose::Diagnostics});
  });
}

void Server::refuse_questions(const std::function<bool(const Question&)>& is_refused, int code,
                              std::string_view message) {
  for (const Question& question : questions_) {
    if (is_refused(question)) refuse(question.id, code, message);
  }
  questions_.remove_if(is_refused);
}

void Server::follow(const OpenFiles::Event& event) {
  using Kind = OpenFiles::Event::Kind;
  const std::string& name = event.buffer->name();
  const Task diagnostics{name, Purpose::Diagnostics};
  const Task shapes{name, Purpose::Shapes};
  if (event.kind == Kind::Saved) {
    // A client that reports no changes on the disk leaves this as the time to look for them.
    invalidate(watchers_.are_supported() ? std::vector{diagnostics} : scheduler_.tasks());
    if (std::exchange(knowledge_.at(name).effort, Effort::Values) != Effort::Values &&
        is_script(name))
      invalidate({shapes});
    return scheduler_.hurry(diagnostics);
  }

  refuse_questions([&](const Question& question) { return question.name == name; },
                   kContentModified, "the document has changed");
  // The client asks again for the cell that was edited, but not for those below it.
  if (event.kind == Kind::Edited && event.buffer->is_notebook()) invalidate({shapes});
  scheduler_.remove(shapes);
  scheduler_.invalidate(diagnostics);
  knowledge_[name] = {.effort = event.kind == Kind::Edited ? Effort::Errors : Effort::Values};
  if (event.kind == Kind::Edited || !event.buffer->matches_disk()) {
    publisher_.drop_from(name);
    invalidate(scheduler_.note({absolute_path(name), Aspect::Source}));
  }
  if (event.kind == Kind::Edited) scheduler_.hurry(diagnostics);
  if (event.kind == Kind::Closed) {
    scheduler_.remove(diagnostics);
    knowledge_.erase(name);
    publish(name, {});
  }
}

void Server::follow_disk(const std::string& path, bool has_come_or_gone) {
  const std::string file = last_name_of(path);
  if (file == kConfigurationFile || file == kPythonProjectFile) {
    last_complaint_.clear();
    return invalidate(scheduler_.tasks());
  }
  invalidate(scheduler_.note({path, has_come_or_gone ? Aspect::Presence : Aspect::Bytes}));
  if (files_.named(display_path(path)) == nullptr)
    invalidate(scheduler_.note({path, Aspect::Source}));
}

void Server::invalidate(const std::vector<Task>& tasks) {
  bool has_stale_hints = false;
  for (const Task& task : tasks) {
    if (task.purpose == Purpose::Shapes && scheduler_.is_current(task)) has_stale_hints = true;
    scheduler_.invalidate(task);
  }
  if (has_stale_hints && can_refresh_hints_) ask_client("workspace/inlayHint/refresh");
}

void Server::publish(const std::string& finder, std::vector<Diagnostic> diagnostics) {
  for (const std::string& name : publisher_.replace(finder, std::move(diagnostics))) {
    // Its own check is on the way, and will tell of this too.
    if (knowledge_.contains(name) && !scheduler_.is_current({name, Purpose::Diagnostics})) continue;
    for (Json& news : publisher_.news_of(name))
      notify("textDocument/publishDiagnostics", std::move(news));
  }
}

}  // namespace tsensor::lsp
