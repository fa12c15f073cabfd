#include "interpreter/files/file_system.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <span>

namespace tsensor {
namespace {

namespace fs = std::filesystem;
using Question = Observation::Question;

std::optional<FileSystem::Excerpt> excerpt_of(const std::string& path, const FileStamp& stamp,
                                              std::int64_t offset, std::int64_t size) {
  const int file = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  FileSystem::Excerpt excerpt{.file_size = static_cast<std::int64_t>(stamp.size)};
  excerpt.bytes.resize(std::clamp<std::int64_t>(excerpt.file_size - offset, 0, size));
  std::span<char> unread(excerpt.bytes);
  for (ssize_t count = 0;
       !unread.empty() && (count = pread(file, unread.data(), unread.size(), offset)) > 0;
       offset += count)
    unread = unread.subspan(count);
  close(file);
  return unread.empty() ? std::optional(std::move(excerpt)) : std::nullopt;
}

std::optional<FileSystem::Listing> listing_of(const std::string& folder, std::size_t limit) {
  // Up to this many, which entries are kept does not depend on the order on the disk.
  constexpr std::size_t kMostScanned = 20'000;
  std::error_code error, ignored;
  FileSystem::Listing listing;
  for (fs::directory_iterator entry(folder, error);
       entry != fs::directory_iterator() && listing.entries.size() <= std::max(limit, kMostScanned);
       entry.increment(error))
    listing.entries.push_back({entry->path().filename().string(), entry->is_directory(ignored)});
  if (error) return std::nullopt;
  std::ranges::sort(listing.entries, {}, &FileSystem::Entry::name);
  listing.is_complete = listing.entries.size() <= limit;
  if (!listing.is_complete) listing.entries.resize(limit);
  return listing;
}

}  // namespace

FileSystem::FileSystem() {
  std::error_code error;
  working_folder_ = fs::current_path(error).string();
  if (error) working_folder_ = "/";
}

FileSystem::Kind FileSystem::kind_of(const std::string& path) {
  struct stat status {};
  const Kind kind = stat(path.c_str(), &status) != 0 ? Kind::Missing
                    : S_ISREG(status.st_mode)        ? Kind::File
                    : S_ISDIR(status.st_mode)        ? Kind::Folder
                                                     : Kind::Missing;
  observe({Question::Kind, path, 0, 0, {.low = static_cast<std::uint64_t>(kind)}});
  return kind;
}

std::string FileSystem::real_path(const std::string& path) {
  std::error_code error;
  std::string real = fs::weakly_canonical(path, error).string();
  if (error) real.clear();
  observe({Question::RealPath, path, 0, 0, Digest::of(real)});
  return real;
}

std::optional<FileSystem::Excerpt> FileSystem::read(const std::string& path, std::int64_t offset,
                                                    std::int64_t size) {
  Observation observation{Question::Bytes, path, offset, size};
  // Taken first, so that a change during the read shows as another stamp.
  const std::optional<FileStamp> stamp = stamp_of(path);
  const bool is_settled = stamp && stamp->is_settled();
  std::optional<Excerpt> excerpt = stamp ? excerpt_of(path, *stamp, offset, size) : std::nullopt;
  if (excerpt) {
    observation.answer = Digest::of(excerpt->bytes);
    observation.answer.high += excerpt->file_size;
    if (is_settled) observation.stamp = stamp;
  }
  observe(std::move(observation));
  return excerpt;
}

std::vector<std::string> FileSystem::folders_in(const std::string& folder) {
  std::vector<std::string> folders;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator();
       entry.increment(error)) {
    const bool is_hidden = entry->path().filename().string().starts_with('.');
    if (!is_hidden && !entry->is_symlink(error) && entry->is_directory(error))
      folders.push_back(entry->path().string());
  }
  std::ranges::sort(folders);
  std::string answer;
  for (const std::string& each : folders) answer.append(each).push_back('\0');
  observe({Question::Folders, folder, 0, 0, Digest::of(answer)});
  return folders;
}

std::optional<FileSystem::Listing> FileSystem::entries_in(const std::string& folder,
                                                          std::size_t limit) {
  std::optional<Listing> listing = listing_of(folder, limit);
  std::string answer;
  if (listing) {
    answer = listing->is_complete ? "all" : "few";
    for (const auto& [name, is_folder] : listing->entries)
      answer.append(name).push_back(is_folder ? '/' : '\0');
  }
  observe({Question::Entries, folder, 0, static_cast<std::int64_t>(limit), Digest::of(answer)});
  return listing;
}

const Observation* FileSystem::confirm(const Observation& earlier) {
  const std::string& path = earlier.path;
  if (earlier.stamp && earlier.stamp == stamp_of(path)) return &observe(earlier);
  FileRecorder recorder;
  if (earlier.question == Question::Kind) kind_of(path);
  if (earlier.question == Question::RealPath) real_path(path);
  if (earlier.question == Question::Bytes) read(path, earlier.offset, earlier.size);
  if (earlier.question == Question::Folders) folders_in(path);
  if (earlier.question == Question::Entries) entries_in(path, earlier.size);
  const auto& asked = recorder.record().observations;
  return asked.size() == 1 && asked[0]->answer == earlier.answer ? asked[0] : nullptr;
}

std::set<std::string> FileSystem::paths_asked() const {
  const std::scoped_lock lock(observations_mutex_);
  std::set<std::string> paths;
  for (const Observation& observation : observations_) paths.insert(observation.path);
  return paths;
}

const Observation& FileSystem::observe(Observation observation) {
  const std::scoped_lock lock(observations_mutex_);
  const Observation& kept = *observations_.insert(std::move(observation)).first;
  FileRecorder::note(kept);
  return kept;
}

std::string path_from(const std::string& folder, const std::string& path) {
  std::string joined = (fs::path(folder) / path).lexically_normal().string();
  if (joined.size() > 1 && joined.ends_with('/')) joined.pop_back();
  return joined;
}

std::string folder_of(const std::string& path) {
  return path.substr(0, std::max<std::size_t>(path.rfind('/'), 1));
}

std::string last_name_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }

bool folder_holds(const std::string& folder, const std::string& path) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || folder == "/" || path[folder.size()] == '/');
}

}  // namespace tsensor
