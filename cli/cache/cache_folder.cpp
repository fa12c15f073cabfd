#include "cli/cache/cache_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>
#include <vector>

#include "cli/project/files.hpp"
#include "cli/project/writing.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kDigestDigits = 32;
constexpr std::string_view kEntrySuffix = ".tsensor";
constexpr std::string_view kDraftSuffix = ".XXXXXX";
/// Grows by a byte for each block that is saved, so that few saves have to list the folder.
constexpr std::string_view kGaugeName = "written.tsensor";
/// Each entry counts as whole blocks, which bounds their number too.
constexpr std::uint64_t kCacheBlock = 16U << 10U;

/// They keep a folder that the cache has made out of backups and commits.
constexpr std::pair<std::string_view, std::string_view> kCacheMarks[] = {
    {"CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n# Made by tsensor.\n"},
    {".gitignore", "# Made by tsensor.\n*\n"}};

std::string digits_of(Digest digest) {
  return fmt::format("{:016x}{:016x}", digest.high, digest.low);
}

/// Ends an entry. It takes in the name, so that no entry passes for another.
std::string seal_of(const std::string& name, std::string_view bytes) {
  return digits_of(Digest::of(name + digits_of(Digest::of(bytes))));
}

std::uint64_t blocks_for(std::uint64_t bytes) { return bytes / kCacheBlock + 1; }

/// The draft of a run that was killed is one too.
bool is_entry_name(std::string_view name) {
  if (name.find_first_not_of("0123456789abcdef") != kDigestDigits) return false;
  name.remove_prefix(kDigestDigits);
  if (!name.starts_with(kEntrySuffix)) return false;
  name.remove_prefix(kEntrySuffix.size());
  return name.empty() || (name.size() == kDraftSuffix.size() && name.starts_with('.'));
}

struct StoredEntry {
  std::string path;
  FileStamp stamp;
};

/// Throws ReadError.
std::vector<StoredEntry> entries_stored_in(const std::string& folder) {
  std::vector<StoredEntry> entries;
  for (const FolderEntry& entry : list_folder(folder)) {
    if (!is_entry_name(entry.name)) continue;
    std::string path = join_path(folder, entry.name);
    if (const auto stamp = stamp_of(path)) entries.push_back({std::move(path), *stamp});
  }
  return entries;
}

std::optional<std::string> stored_bytes(const std::string& path, std::uint64_t most_bytes) {
  try {
    return is_regular_file(path) ? std::optional(read_file(path, most_bytes)) : std::nullopt;
  } catch (const ReadError&) {
    return std::nullopt;
  }
}

/// There is no need to wait for the disk, since a torn entry fails its seal.
void replace_file(const std::string& path, std::string_view bytes) {
  std::string draft = path + std::string(kDraftSuffix);
  const int file = mkstemp(draft.data());
  if (file < 0) return;
  const bool is_written = write_whole(file, bytes);
  close(file);
  // Some file systems flush a file at once if it is renamed over another.
  unlink(path.c_str());
  if (!is_written || std::rename(draft.c_str(), path.c_str()) != 0) unlink(draft.c_str());
}

void note_use_of(const std::string& entry) {
  constexpr std::chrono::hours kPrecision{1};
  const std::chrono::nanoseconds used(stamp_of(entry).value_or(FileStamp{}).modified);
  if (used < std::chrono::system_clock::now().time_since_epoch() - kPrecision)
    utimensat(AT_FDCWD, entry.c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
}

}  // namespace

CacheFolder::CacheFolder(std::string path, std::string build, std::uint64_t most_bytes)
    : path_(std::move(path)), build_(std::move(build)), most_bytes_(most_bytes) {}

std::optional<CacheFolder> CacheFolder::of_user() {
  for (const auto& [variable, below] :
       {std::pair("XDG_CACHE_HOME", "tsensor"), {"HOME", ".cache/tsensor"}}) {
    // A relative one would put the cache in the project.
    const char* folder = std::getenv(variable);
    if (folder != nullptr && folder[0] == '/') return CacheFolder(join_path(folder, below));
  }
  return std::nullopt;
}

std::optional<std::string> CacheFolder::load(std::string_view key) const {
  const std::string name = name_for(key);
  const std::string entry = path_ + "/" + name;
  std::optional<std::string> bytes = stored_bytes(entry, most_bytes_);
  if (!bytes || bytes->size() < kDigestDigits) return std::nullopt;
  const std::size_t size = bytes->size() - kDigestDigits;
  if (!bytes->ends_with(seal_of(name, std::string_view(*bytes).substr(0, size))))
    return std::nullopt;
  bytes->resize(size);
  note_use_of(entry);
  return bytes;
}

void CacheFolder::save(std::string_view key, std::string bytes) const {
  if (build_.empty() || bytes.size() > most_bytes_ / 2) return;
  const std::string name = name_for(key);
  bytes += seal_of(name, bytes);
  if (make_room(bytes.size())) replace_file(path_ + "/" + name, bytes);
}

CacheFolder::Removed CacheFolder::clean() const {
  Removed removed;
  if (is_missing(path_)) return removed;
  const auto remove = [](const std::string& file) {
    if (unlink(file.c_str()) == 0 || errno == ENOENT) return;
    throw UsageError(fmt::format("cannot remove {}: {}", display_path(file),
                                 std::generic_category().message(errno)));
  };
  for (const auto& [entry, stamp] : entries_stored_in(path_)) {
    remove(entry);
    ++removed.files;
    removed.bytes += stamp.size;
  }
  remove(join_path(path_, kGaugeName));
  bool was_made = false;
  for (const auto& [name, text] : kCacheMarks) {
    if (stored_bytes(join_path(path_, name), kCacheBlock) != text) continue;
    remove(join_path(path_, name));
    was_made = true;
  }
  // This fails, as it should, if anything else is in it.
  if (was_made) rmdir(path_.c_str());
  return removed;
}

std::string CacheFolder::name_for(std::string_view key) const {
  return digits_of(Digest::of(build_ + std::string(key))).append(kEntrySuffix);
}

void CacheFolder::make() const {
  std::error_code ignored;
  std::filesystem::create_directories(parent_of(path_), ignored);
  // Entries quote the user's source.
  if (mkdir(path_.c_str(), S_IRWXU) != 0) return;
  for (const auto& [name, text] : kCacheMarks) replace_file(join_path(path_, name), text);
}

bool CacheFolder::make_room(std::uint64_t bytes) const {
  const auto open_gauge = [gauge = join_path(path_, kGaugeName)] {
    return open(gauge.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
                DEFFILEMODE);
  };
  int gauge = open_gauge();
  if (gauge < 0 && errno == ENOENT) {
    make();
    gauge = open_gauge();
  }
  if (gauge < 0) return false;
  const std::uint64_t blocks = blocks_for(bytes);
  const std::uint64_t slack = most_bytes_ / 8;
  bool is_writable = write_whole(gauge, std::string(blocks, '.'));
  if (!is_writable || lseek(gauge, 0, SEEK_END) * kCacheBlock > slack) {
    is_writable = ftruncate(gauge, 0) == 0 && is_writable;
    shrink_to(most_bytes_ - slack - blocks * kCacheBlock);
  }
  close(gauge);
  return is_writable;
}

void CacheFolder::shrink_to(std::uint64_t bytes) const {
  std::vector<StoredEntry> entries;
  try {
    entries = entries_stored_in(path_);
  } catch (const ReadError&) {
    return;
  }
  std::ranges::sort(entries, std::greater(),
                    [](const StoredEntry& entry) { return entry.stamp.modified; });
  std::uint64_t total = 0;
  for (const auto& [entry, stamp] : entries) {
    total += blocks_for(stamp.size) * kCacheBlock;
    if (total > bytes) unlink(entry.c_str());
  }
}

}  // namespace tsensor
