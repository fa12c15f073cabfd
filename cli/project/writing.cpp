#include "cli/project/writing.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <tuple>

#include "cli/project/files.hpp"

namespace tsensor {
namespace {

/// Where a chain of links ends, whether or not a file is there.
std::filesystem::path behind_links(const std::string& path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  std::filesystem::path target = std::filesystem::absolute(path, error);
  for (int links = 0; links < kMostLinks && std::filesystem::is_symlink(target, error); ++links) {
    target = target.parent_path() / std::filesystem::read_symlink(target, error);
  }
  return target;
}

bool take_over_permissions(int file, const struct stat& old) {
  // Only root may give a file away, but a member of its group may keep the group.
  if (fchown(file, old.st_uid, old.st_gid) != 0) std::ignore = fchown(file, geteuid(), old.st_gid);
  return fchmod(file, old.st_mode & ALLPERMS) == 0;
}

}  // namespace

bool write_whole(int file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = ::write(file, text.data(), text.size());
    if (count < 0) return false;
    text.remove_prefix(count);
  }
  return true;
}

void write_atomically(const std::string& path, std::string_view text) {
  const auto failure = [&](std::string_view reason) {
    return UsageError(fmt::format("cannot write {}: {}", display_path(path), reason));
  };
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) throw failure("it is not a regular file");
  if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT) {
    throw failure(std::generic_category().message(errno));
  }
  const std::string target = behind_links(path).string();
  const std::string draft = fmt::format("{}.{}.tmp", target, getpid());
  const int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
  if (file < 0) throw failure(std::generic_category().message(errno));
  const bool is_written = (!exists || take_over_permissions(file, old)) &&
                          write_whole(file, text) && fsync(file) == 0 &&
                          std::rename(draft.c_str(), target.c_str()) == 0;
  const int error = errno;
  close(file);
  if (is_written) return;
  std::remove(draft.c_str());
  throw failure(std::generic_category().message(error));
}

UpdateLock::UpdateLock(const std::string& path)
    : folder_(open(behind_links(path).parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (folder_ >= 0) flock(folder_, LOCK_EX);
}

UpdateLock::~UpdateLock() {
  if (folder_ >= 0) close(folder_);
}

}  // namespace tsensor
