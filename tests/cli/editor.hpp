#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/lsp/server.hpp"
#include "tests/support/sandbox.hpp"

namespace tsensor::testing {

/// With values, it runs until it is stopped.
inline const std::string kEndless = "n = 0\nwhile n >= 0: n = (n + 1) % 7\n";

Json position(int line, int character);
Json range(int line, int start, int end);

/// A client of a language server in this process, in which no job runs until the test says so. A
/// name with a colon in it is a URI; any other is that of a file in the sandbox.
class Editor : public Sandbox {
 public:
  using Names = std::vector<std::string>;

  /// By default the client can watch files and refresh hints.
  explicit Editor(bool is_able = true);

  std::string uri(const std::string& name) const;
  void notify(const std::string& method, const Json& parameters);
  void open(const std::string& name, const std::string& text);
  void change(const std::string& name, const std::string& text);
  /// `action` is `didSave` or `didClose`.
  void tell(const std::string& action, const std::string& name);
  /// Writes the file, and reports that as a watcher would.
  void put(const std::string& name, const std::string& text);
  void report(const std::string& name, int type);

  /// Sends a request about a position or a range, and gives its id.
  int send(const std::string& what, const std::string& name, const Json& place, Json more = {});
  /// The same, but gives the result once all jobs are done.
  Json ask(const std::string& what, const std::string& name, const Json& place, Json more = {});

  lsp::Job take();
  void run(const lsp::Job& job);
  /// Does all the jobs that can start, and gives the names of their files, sorted.
  Names settle();

  /// The diagnostics that were last published; null if none ever were.
  Json shown(const std::string& name) { return published_[uri(name)]; }
  /// The whole responses, by id.
  std::map<int, Json> replies;
  /// The parameters of the server's other messages, by method.
  std::map<std::string, std::vector<Json>> heard;
  lsp::Server server{[this](Json message) { receive(std::move(message)); }};

 private:
  void receive(Json message);

  Sources disk_;
  lsp::Checker checker_{{.overrides = {.has_no_site_packages = true}}, disk_};
  std::map<std::string, Json> published_;
  int last_id_ = 0;
};

}  // namespace tsensor::testing
