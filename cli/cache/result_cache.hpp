#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "analyzer/driver.hpp"
#include "cli/cache/cache_folder.hpp"
#include "cli/project/suppressions.hpp"
#include "interpreter/files/file_system.hpp"

namespace tsensor {

/// One call of `CheckOptions::drop_unseen`, which decided what got notes and hints.
struct Sifting {
  std::vector<Diagnostic> given;
  Digest left;

  /// Calls `drop` on `diagnostics`.
  static Sifting of(const decltype(CheckOptions::drop_unseen)& drop,
                    std::vector<Diagnostic>& diagnostics);
};

/// All that a run needs of one checked file.
struct FileResult {
  Report report;
  std::vector<Suppression> suppressions;
  /// The report holds only if these turn out the same.
  std::vector<Sifting> siftings;
};

/// The results for the files of one run, from earlier runs and for later ones. One holds while the
/// file system gives the answers that it gave then. Threads may share it.
///
/// They are kept as one entry, since the files of a project ask mostly the same questions.
class ResultCache {
 public:
  /// `paths` are the files of the run, sorted. There is at least one.
  ResultCache(const CacheFolder& folder, FileSystem& files, const std::vector<std::string>& paths);

  /// Stands for all that a result depends on, but for the disk; empty if nothing can.
  static std::optional<Digest> key_of(const std::string& path, const CheckOptions& options);

  std::optional<FileResult> find(Digest key);
  /// Does nothing for a result that may not come again.
  void add(Digest key, const FileRecord& record, const FileResult& result);
  void save();

 private:
  struct Stored {
    Digest key;
    /// Indexes into `Pack::observations`.
    std::vector<std::uint32_t> record;
    std::string result;
  };
  struct Pack {
    /// How many results to keep. Those of other options and files stay while there is room.
    std::size_t capacity = 0;
    std::vector<Observation> observations;
    /// The last used first.
    std::vector<Stored> results;
  };

  bool holds(std::uint32_t observation);

  const CacheFolder& folder_;
  FileSystem& files_;
  std::string name_;
  std::mutex mutex_;
  Pack pack_;
  /// For each of the pack's observations, if it has been looked into.
  std::vector<std::optional<bool>> verdicts_;
  std::map<Digest, std::size_t> places_;
  /// The places of the results that this run has used or added.
  std::vector<std::size_t> used_;
  /// Where the pack has the observations of this run.
  std::unordered_map<const Observation*, std::uint32_t> numbers_;
  /// What a save would spare the next run from reading.
  std::uintmax_t bytes_reread_ = 0;
  bool has_changed_ = false;
};

}  // namespace tsensor
