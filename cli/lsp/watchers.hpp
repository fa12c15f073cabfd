#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/json.hpp"
#include "cli/lsp/dependencies.hpp"

namespace tsensor::lsp {

/// What the client is asked to watch on the disk. Each answer is the parameters of a
/// `client/registerCapability`, or empty if there is nothing that this client can be asked.
class Watchers {
 public:
  Watchers() = default;
  /// Takes the parameters of `initialize`.
  explicit Watchers(const Json& client);

  bool are_supported() const { return are_supported_; }
  /// Every file, since a program may read data of any name.
  std::optional<Json> watch_workspace();
  /// The folders outside the workspace that are not watched yet, such as `site-packages`.
  std::optional<Json> watch_more(const Dependencies& dependencies);

 private:
  Json registration_of(const Json& watchers);

  bool are_supported_ = false;
  bool takes_folders_ = false;
  std::vector<std::string> roots_;
  std::set<std::string> folders_;
  int registrations_ = 0;
};

}  // namespace tsensor::lsp
