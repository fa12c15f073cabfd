#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/git/repository.hpp"
#include "cli/project/patterns.hpp"

namespace tsensor {

/// What git ignores in one folder of a walk. Paths are absolute, and each call may throw ReadError.
class GitIgnores {
 public:
  /// What holds above `folder`, from the top of its repository down.
  static GitIgnores above(const std::string& folder);

  /// Comes before the questions about a folder's entries.
  void enter(const std::string& folder);
  /// Whether a pattern takes in an entry, or a folder that the walk has passed through.
  bool matches(const std::string& path, bool is_folder) const;
  /// For a folder that matches, and is entered for the tracked files in it.
  void match_all() { matches_all_ = true; }
  bool tracks(const std::string& path) const { return repository_ && repository_->tracks(path); }

 private:
  void read(const std::string& folder, const std::string& path);

  std::shared_ptr<Repository> repository_;
  /// Weakest first.
  std::vector<std::shared_ptr<const Patterns>> lists_;
  bool matches_all_ = false;
};

}  // namespace tsensor
