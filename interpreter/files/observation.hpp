#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tsensor {

/// A hash that is wide enough to stand for the bytes that it was made from.
struct Digest {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  static Digest of(std::string_view bytes);
  auto operator<=>(const Digest&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// Differs whenever a file has changed, unless it changed twice within one tick of the disk's
/// clock.
struct FileStamp {
  /// In nanoseconds. A program can set the first, but not the second.
  std::int64_t modified = 0;
  std::int64_t changed = 0;
  std::uintmax_t size = 0;
  std::uintmax_t inode = 0;

  /// Whether the file is so old that another change is sure to give it another stamp.
  bool is_settled() const;
  bool operator==(const FileStamp&) const = default;
};
/// Empty for anything but a regular file.
std::optional<FileStamp> stamp_of(const std::string& path);

/// One question that was put to the file system, and its answer.
struct Observation {
  enum class Question : std::uint8_t { Kind, RealPath, Bytes, Folders, Entries };

  Question question = Question::Kind;
  std::string path;
  /// The range of the bytes, or as `size` the limit on the entries.
  std::int64_t offset = 0;
  std::int64_t size = 0;
  Digest answer;
  /// For bytes: while the file has this stamp, they need not be read again.
  std::optional<FileStamp> stamp;

  bool operator==(const Observation&) const = default;
};

struct ObservationHash {
  std::size_t operator()(const Observation& observation) const;
};

/// All that some work learnt from outside. Doing it again gives the same result while these hold.
struct FileRecord {
  /// Each once. They last as long as the FileSystem that made them.
  std::vector<const Observation*> observations;
  /// False if something else had a say too, such as the clock or a pipe.
  bool is_repeatable = true;
};

/// While one lives, it notes what its thread asks of a FileSystem. They nest, and the outer one
/// gets what the inner one has noted.
class FileRecorder {
 public:
  FileRecorder();
  FileRecorder(const FileRecorder&) = delete;
  FileRecorder& operator=(const FileRecorder&) = delete;
  ~FileRecorder();

  /// What it has noted so far.
  const FileRecord& record();

  /// These three tell the thread's innermost recorder, if it has one. Whoever keeps a result that
  /// rests on the file system must keep its record too, and replay that with each use.
  static void replay(const FileRecord& record);
  static void note(const Observation& observation);
  static void note_unrepeatable();

 private:
  void drop_repeats_when_many();

  FileRecorder* outer_;
  FileRecord record_;
  /// How many observations were left when repeats were last dropped.
  std::size_t distinct_ = 0;
};

}  // namespace tsensor
