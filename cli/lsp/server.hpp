#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "cli/lsp/document.hpp"

namespace tsensor {

/// The language server, apart from its transport.
class LanguageServer {
 public:
  LanguageServer(Workspace& workspace, std::function<void(Json)> send)
      : workspace_(workspace), send_(std::move(send)) {}

  void handle(std::string_view body);
  /// Edits only mark documents as stale, so that a burst of keys costs one check.
  bool has_stale_document() const { return !stale_.empty(); }
  void refresh_next();
  /// Set once the client has said `exit`.
  std::optional<int> exit_status() const { return exit_status_; }

 private:
  void handle_request(const Json& id, const std::string& method, const Json& parameters);
  void handle_notification(const std::string& method, const Json& parameters);
  std::optional<Json> answer(const std::string& method, const Json& parameters);
  void refuse(const Json& id, int code, std::string_view message);
  void notify(std::string_view method, Json parameters);

  void open(const Json& item);
  void close(const std::string& uri);
  /// Any document may import the one that changed, so all become stale, with `uri` first.
  void invalidate(const std::string& uri);
  void refresh(const std::string& uri);
  void analyse(Document& document, Document::Depth depth);

  Workspace& workspace_;
  std::function<void(Json)> send_;
  std::map<std::string, Document> documents_;
  std::deque<std::string> stale_;
  /// The documents that have not been edited since they were opened or saved.
  std::set<std::string> at_rest_;
  std::string last_complaint_;
  int untitled_count_ = 0;
  bool is_initialised_ = false;
  bool is_shut_down_ = false;
  std::optional<int> exit_status_;
};

}  // namespace tsensor
