#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tsensor::lsp {

/// What of a file a check can depend on.
enum class Aspect : std::uint8_t {
  /// Its text as a module, which is the editor's while it is open.
  Source,
  /// What the disk has in it.
  Bytes,
  Presence,
  /// Of a folder.
  Entries,
};

struct FileChange {
  /// Absolute.
  std::string path;
  Aspect aspect = Aspect::Source;
};

/// The paths that one check asked about, found or not.
class Dependencies {
 public:
  void add(const std::string& path, Aspect aspect);
  bool are_touched_by(const FileChange& change) const;
  bool are_touched_by(const std::vector<FileChange>& changes) const;
  /// The folders in which a change could touch them.
  std::set<std::string_view> folders() const;

 private:
  /// The paths are interned, since most documents ask about the same ones.
  std::set<std::pair<std::string_view, Aspect>> uses_;
};

}  // namespace tsensor::lsp
