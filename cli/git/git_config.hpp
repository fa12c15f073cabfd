#pragma once

#include <map>
#include <string>
#include <string_view>

namespace tsensor {

/// Git's configuration for one working tree: the system's, the user's and its own.
class GitConfig {
 public:
  /// See Repository.
  GitConfig(std::string own_folder, const std::string& common_folder);

  /// The user's ignore file, which may be missing. A relative one starts from the working tree.
  std::string excludes_file() const;
  bool has_long_hashes() const;

 private:
  void read(const std::string& path);
  /// Whether the condition of an `includeIf` in the file at `path` holds.
  bool holds(std::string_view condition, const std::string& path) const;

  std::string own_folder_;
  int includes_ = 0;
  /// By keys such as `core.excludesfile`.
  std::map<std::string, std::string> values_;
};

}  // namespace tsensor
