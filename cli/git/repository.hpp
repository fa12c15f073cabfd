#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tsensor {

/// A working tree of git's. It is read from git's files, since checking starts no program.
class Repository {
 public:
  /// The one whose top is `folder`, an absolute path.
  static std::optional<Repository> at(const std::string& folder);
  /// The nearest that holds `folder`.
  static std::optional<Repository> around(std::string folder);

  const std::string& top() const { return top_; }
  bool is_submodule() const;
  /// The ignore files that hold besides each `.gitignore`, weakest first.
  std::vector<std::string> exclude_files() const;
  /// Whether the index has this absolute path, or one below it. Throws ReadError.
  bool tracks(const std::string& path);

 private:
  std::string top_;
  /// The folder of git's files for this working tree, and of those that it shares with others.
  std::string own_folder_, common_folder_;
  /// Sorted, and read when first needed.
  std::optional<std::vector<std::string>> tracked_;
};

}  // namespace tsensor
