#include "interpreter/files/observation.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <utility>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tsensor {
namespace {

thread_local FileRecorder* innermost_recorder = nullptr;

std::int64_t nanoseconds_of(timespec time) {
  // Unsigned, since a time past the year 2262 may wrap round.
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * std::nano::den +
                                   time.tv_nsec);
}

}  // namespace

Digest Digest::of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

bool FileStamp::is_settled() const {
  // FAT's clock ticks every two seconds.
  constexpr std::chrono::seconds kLongestTick{3};
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::nanoseconds(std::max(modified, changed)) < now - kLongestTick;
}

std::optional<FileStamp> stamp_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
#ifdef __APPLE__
  const timespec modified = status.st_mtimespec, changed = status.st_ctimespec;
#else
  const timespec modified = status.st_mtim, changed = status.st_ctim;
#endif
  return FileStamp{nanoseconds_of(modified), nanoseconds_of(changed),
                   static_cast<std::uintmax_t>(status.st_size), status.st_ino};
}

std::size_t ObservationHash::operator()(const Observation& observation) const {
  return XXH3_64bits_withSeed(observation.path.data(), observation.path.size(),
                              observation.answer.low + observation.offset);
}

FileRecorder::FileRecorder() : outer_(std::exchange(innermost_recorder, this)) {}

FileRecorder::~FileRecorder() {
  innermost_recorder = outer_;
  replay(record_);
}

const FileRecord& FileRecorder::record() {
  auto& observations = record_.observations;
  std::sort(observations.begin(), observations.end(), std::less());
  observations.erase(std::unique(observations.begin(), observations.end()), observations.end());
  distinct_ = observations.size();
  return record_;
}

void FileRecorder::replay(const FileRecord& record) {
  if (innermost_recorder == nullptr) return;
  FileRecord& own = innermost_recorder->record_;
  own.observations.insert(own.observations.end(), record.observations.begin(),
                          record.observations.end());
  own.is_repeatable = own.is_repeatable && record.is_repeatable;
  innermost_recorder->drop_repeats_when_many();
}

void FileRecorder::note(const Observation& observation) {
  if (innermost_recorder == nullptr) return;
  innermost_recorder->record_.observations.push_back(&observation);
  innermost_recorder->drop_repeats_when_many();
}

void FileRecorder::note_unrepeatable() { replay({.is_repeatable = false}); }

void FileRecorder::drop_repeats_when_many() {
  constexpr std::size_t kSlack = 4096;
  if (record_.observations.size() > 2 * distinct_ + kSlack) record();
}

}  // namespace tsensor
