#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/usage_error.hpp"
#include "interpreter/files/observation.hpp"
#include "interpreter/syntax/source_file.hpp"

namespace tsensor {

class ReadError : public UsageError {
 public:
  ReadError(std::string path, std::string reason, Position position = {1, 1})
      : UsageError(path + ": " + reason),
        path(std::move(path)),
        reason(std::move(reason)),
        position(position) {}

  std::string path;
  std::string reason;
  Position position;
};

/// Normalised without following links, and with no slash at the end.
std::string absolute_path(std::string_view path);
/// The one name that a file goes by in output: relative if it is below the current folder.
std::string display_path(std::string_view path);
/// `path` as seen from `folder`, which may take `..`.
std::string relative_path(std::string_view path, std::string_view folder);
/// With every link followed; as it is if it leads nowhere.
std::string followed(const std::string& path);
/// `path` as seen from `folder` if it is in there, with the links to folders followed or else as
/// they are. Both are absolute.
std::optional<std::string> path_below(const std::string& path, const std::string& folder);
/// `path`, taken from `folder` unless it is absolute.
std::string join_path(std::string_view folder, std::string_view path);
/// Takes an absolute path. The root is its own parent.
std::string parent_of(std::string_view path);

/// macOS leaves a `._name` beside each file that it copies to another file system.
bool is_metadata_name(std::string_view name);
bool is_source_name(std::string_view name);
/// Whether text that is in no file goes by this name, as with `<entry>`.
bool is_made_up_name(std::string_view name);
bool is_folder(const std::string& path);
bool is_regular_file(const std::string& path);
/// False for a path that cannot be looked at, as well as for one that exists.
bool is_missing(const std::string& path);

struct FolderEntry {
  std::string name;
  bool is_folder = false;
};
/// The regular files and folders, sorted. Links to folders are left out. Throws ReadError.
std::vector<FolderEntry> list_folder(const std::string& path);

inline constexpr std::size_t kLargestSource = std::size_t{16} << 20U;

/// Throws ReadError.
void require_size(const std::string& path, std::uintmax_t bytes, std::size_t most_bytes);
/// Throws ReadError if `bytes` only stand for a file that Git LFS has not fetched.
void refuse_lfs_pointer(const std::string& path, std::string_view bytes);
/// `-` is standard input. Throws ReadError.
std::string read_file(const std::string& path, std::size_t most_bytes = kLargestSource);
/// For a small file of another tool's. That it cannot be read is no reason to stop.
std::string text_or_nothing(const std::string& path);

}  // namespace tsensor
