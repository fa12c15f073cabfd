#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "cli/cache/cache_folder.hpp"
#include "cli/project/files.hpp"
#include "interpreter/evaluator.hpp"
#include "interpreter/files/file_system.hpp"

namespace tsensor {

/// Parses UTF-8 as a script, Python or a notebook, by its name. Throws ReadError.
SharedSource parse_source(const std::string& path, std::string bytes,
                          Novelty novelty = Novelty::New);
/// Reads, decodes and parses the file at `path`, which goes by `name`. Throws ReadError.
SharedSource read_source(const std::string& path, const std::string& name);

/// The parsed files that threads share. It keeps the ones last used, and rereads what has changed.
class Sources : public FileSystem {
 public:
  /// The trees of imported files are kept in `cache` for later runs.
  explicit Sources(std::optional<CacheFolder> cache = {}) : cache_(std::move(cache)) {}
  Sources(const Sources&) = delete;
  Sources& operator=(const Sources&) = delete;
  ~Sources() override;

  /// Throws ReadError.
  SharedSource open(const std::string& path);
  /// Null for anything but a regular file that can be read.
  SharedSource try_open(const std::string& path);
  SharedSource source(const std::string& path) override;

  /// Makes `source` stand for its path, whatever is on disk.
  void pin(SharedSource source);

  /// If set, it is asked first for each file, by name. Null leaves the file to the disk.
  using Supplier = std::function<SharedSource(const std::string& name)>;
  Supplier supplier;

 private:
  struct Entry {
    SharedSource source;
    FileStamp stamp;
    FileRecord record;
    /// That of its tree in the cache; empty if it does not belong there.
    std::string key;
    bool is_imported = false;
    std::list<std::string>::iterator use;
  };

  SharedSource find(const std::string& name, std::optional<FileStamp> stamp);
  /// Throws ReadError.
  Entry load(const std::string& name, FileStamp stamp);
  void keep(Entry entry);
  void drop(const std::string& name);
  void save_tree(const Entry& entry) const;

  std::optional<CacheFolder> cache_;
  mutable std::mutex mutex_;
  std::map<std::string, SharedSource> pinned_;
  std::map<std::string, Entry> entries_;
  /// The keys of `entries_`, last used first.
  std::list<std::string> uses_;
  std::size_t bytes_kept_ = 0;
};

}  // namespace tsensor
