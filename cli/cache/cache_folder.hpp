#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cli/cache/build_identity.hpp"

namespace tsensor {

/// Bytes by key, kept on disk for later runs of the same build. What goes wrong there only costs
/// time: an entry is whole or absent. Threads and processes may share a folder.
class CacheFolder {
 public:
  static constexpr std::uint64_t kMostBytes = std::uint64_t{256} << 20U;

  /// `path` is absolute, and is made when first needed.
  explicit CacheFolder(std::string path, std::string build = build_identity(),
                       std::uint64_t most_bytes = kMostBytes);
  /// Under `XDG_CACHE_HOME` or `HOME`; empty without either.
  static std::optional<CacheFolder> of_user();

  const std::string& path() const { return path_; }
  std::optional<std::string> load(std::string_view key) const;
  /// Makes room by removing the entries that have gone unused for longest.
  void save(std::string_view key, std::string bytes) const;

  struct Removed {
    long files = 0;
    std::uint64_t bytes = 0;
  };
  /// Removes the entries of all builds, and nothing that is not the cache's. Throws UsageError.
  Removed clean() const;

 private:
  std::string name_for(std::string_view key) const;
  void make() const;
  /// False if the folder cannot be written.
  bool make_room(std::uint64_t bytes) const;
  void shrink_to(std::uint64_t bytes) const;

  std::string path_;
  std::string build_;
  std::uint64_t most_bytes_;
};

}  // namespace tsensor
