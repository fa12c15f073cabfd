#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tsensor {

/// A line without its end, or the spaces there that are not escaped.
std::string_view pattern_in(std::string_view line);

/// Patterns in the syntax of `.gitignore`, which hold for the paths below one folder. Unlike git's,
/// they may start with `./`.
class Patterns {
 public:
  Patterns() = default;
  /// `folder` is absolute, as are the paths asked about.
  explicit Patterns(std::string folder) : folder_(std::move(folder)) {}

  void add(std::string_view line);
  /// What the last pattern that names `path` itself says of it: true, or false after a `!`.
  std::optional<bool> verdict(std::string_view path, bool is_folder) const;
  /// Whether the patterns take in a file or one of the folders that it is in.
  bool covers(std::string_view file, bool is_folder = false) const;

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
