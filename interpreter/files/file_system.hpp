#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "interpreter/files/observation.hpp"
#include "interpreter/syntax/source_file.hpp"

namespace tsensor {

/// The evaluator's only way to the disk. It never writes, and it tells the thread's FileRecorder
/// of each question and its answer. Threads may share one.
class FileSystem {
 public:
  enum class Kind : std::uint8_t { Missing, File, Folder };
  struct Excerpt {
    std::string bytes;
    std::int64_t file_size = 0;
  };
  struct Entry {
    std::string name;
    bool is_folder = false;
  };
  struct Listing {
    /// Sorted by name.
    std::vector<Entry> entries;
    bool is_complete = true;
  };

  FileSystem();
  FileSystem(const FileSystem&) = delete;
  FileSystem& operator=(const FileSystem&) = delete;
  virtual ~FileSystem() = default;

  const std::string& working_folder() const { return working_folder_; }
  /// Devices and pipes count as missing: even opening one can have an effect.
  Kind kind_of(const std::string& path);
  /// With every link followed; empty for a loop of links.
  std::string real_path(const std::string& path);
  /// Up to `size` bytes from `offset` on.
  std::optional<Excerpt> read(const std::string& path, std::int64_t offset, std::int64_t size);
  /// The folders in `folder`, sorted, without links and hidden ones.
  std::vector<std::string> folders_in(const std::string& folder);
  /// At most `limit` of the entries of `folder`; empty if it cannot be listed.
  std::optional<Listing> entries_in(const std::string& folder, std::size_t limit);
  /// A parsed file, or null. Whoever decodes and caches source files overrides this.
  virtual std::shared_ptr<const SourceFile> source(const std::string& /*path*/) { return nullptr; }

  /// Asks a question again. Gives today's observation if the answer is the same, and otherwise
  /// null.
  const Observation* confirm(const Observation& earlier);
  /// Of all threads, found or not.
  std::set<std::string> paths_asked() const;

 private:
  const Observation& observe(Observation observation);

  std::string working_folder_;
  mutable std::mutex observations_mutex_;
  std::unordered_set<Observation, ObservationHash> observations_;
};

/// `path` taken from `folder`, normalised without following links, and with no slash at the end.
std::string path_from(const std::string& folder, const std::string& path);
/// These three take normalised absolute paths. The root is its own parent, and holds itself.
std::string folder_of(const std::string& path);
std::string last_name_of(const std::string& path);
bool folder_holds(const std::string& folder, const std::string& path);

}  // namespace tsensor
