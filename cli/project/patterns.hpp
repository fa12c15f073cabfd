#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tsensor {

/// Patterns in the syntax of `.gitignore`, which hold for the paths below one folder.
class Patterns {
 public:
  Patterns() = default;
  /// `folder` is absolute, as are the paths asked about.
  explicit Patterns(std::string folder) : folder_(std::move(folder)) {}

  void add(std::string_view line);
  /// What the last pattern that names `path` itself says of it: true, or false after a `!`.
  std::optional<bool> verdict(std::string_view path, bool is_folder) const;
  /// Whether the patterns take in a file or one of the folders that it is in.
  bool covers(std::string_view file) const;

 private:
  struct Pattern {
    std::vector<std::string> parts;
    bool is_negated = false;
    bool is_for_folders = false;
  };

  std::string folder_;
  std::vector<Pattern> patterns_;
};

}  // namespace tsensor
