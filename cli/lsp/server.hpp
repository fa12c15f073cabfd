#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/lsp/checker.hpp"
#include "cli/lsp/open_files.hpp"
#include "cli/lsp/publisher.hpp"
#include "cli/lsp/scheduler.hpp"
#include "cli/lsp/watchers.hpp"

namespace tsensor::lsp {

/// The language server, apart from its transport and its threads. It neither parses nor checks: it
/// hands out jobs and takes their results. One thread at a time may call it.
class Server {
 public:
  explicit Server(std::function<void(Json)> send) : send_(std::move(send)) {}

  void handle(std::string_view body);
  /// Empty until the next message or result.
  std::optional<Job> next_job();
  void finish(const Job& job, Result result);

  bool owes_answers() const { return !questions_.empty(); }
  /// Set once the client has said `exit`.
  std::optional<int> exit_status() const { return exit_status_; }
  /// Cancels every job, and hands out no more for the documents that are open.
  void abandon_work();

 private:
  /// What is known of an open buffer besides its diagnostics.
  struct Knowledge {
    Effort effort = Effort::Values;
    bool lacks_advice = false;
    std::unique_ptr<ShapeIndex> shapes;
  };
  /// A request that waits for a check.
  struct Question {
    enum class Kind : std::uint8_t { Hover, InlayHints, QuickFixes };
    Json id;
    Kind kind = Kind::Hover;
    std::string uri;
    /// Of the buffer.
    std::string name;
    Range range;
  };

  void handle_request(const Json& id, const std::string& method, const Json& parameters);
  void handle_notification(const std::string& method, const Json& parameters);
  void reply(const Json& id, Json result);
  void refuse(const Json& id, int code, std::string_view message);
  void notify(std::string_view method, Json parameters);
  void ask_client(std::string_view method, std::optional<Json> parameters = std::nullopt);

  void take_question(const Json& id, Question::Kind kind, const Json& parameters);
  void answer_questions();
  /// Empty if it needs a check, which is then hurried.
  std::optional<Json> answer_to(const Question& question);
  bool has_fixes_ready(const OpenFiles::Spot& spot, const Range& range);
  void refuse_questions(const std::function<bool(const Question&)>& is_refused, int code,
                        std::string_view message);

  void follow(const OpenFiles::Event& event);
  void follow_disk(const std::string& path, bool has_come_or_gone);
  void invalidate(const std::vector<Task>& tasks);
  void publish(const std::string& finder, std::vector<Diagnostic> diagnostics);

  std::function<void(Json)> send_;
  OpenFiles files_;
  Scheduler scheduler_;
  Publisher publisher_{files_};
  Watchers watchers_;
  std::map<std::string, Knowledge> knowledge_;
  std::list<Question> questions_;
  std::string last_complaint_;
  int requests_sent_ = 0;
  bool can_refresh_hints_ = false;
  bool is_initialised_ = false;
  bool is_shut_down_ = false;
  std::optional<int> exit_status_;
};

}  // namespace tsensor::lsp
