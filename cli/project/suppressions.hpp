#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "analyzer/diagnostic.hpp"

namespace tsensor {

/// One code of a comment.
struct Suppression {
  /// Empty for all.
  std::string code;
  Location location;
  bool is_used = false;
};

/// The `# tsensor: ignore[code]` comments of some files.
class Suppressions {
 public:
  bool has_read(const std::string& path) const { return files_.contains(path); }
  void read(const SourceFile& file);
  void set(const std::string& path, std::vector<Suppression> found) {
    files_[path] = std::move(found);
  }
  /// As they were when read. None for a file that it has not read.
  std::vector<Suppression> of(const std::string& path) const;

  /// Whether a comment on one of the diagnostic's lines, or on a call that led to it, names it.
  bool silence(const Diagnostic& diagnostic);

  struct Unused {
    /// Empty for a comment that names no code.
    std::string code;
    Diagnostic warning;
  };
  /// What has silenced nothing so far.
  std::vector<Unused> unused(const std::string& path) const;

 private:
  bool silence_at(const Location& location, const std::string& code);

  std::map<std::string, std::vector<Suppression>> files_;
};

}  // namespace tsensor
