#include "cli/project/files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "interpreter/files/file_system.hpp"
#include "interpreter/syntax/cells.hpp"
#include "interpreter/syntax/file_names.hpp"

namespace tsensor {
namespace {

namespace fs = std::filesystem;

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using OpenFile = std::unique_ptr<std::FILE, FileCloser>;

const std::string& current_folder() {
  static const std::string folder = fs::current_path().string();
  return folder;
}

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

std::string absolute_path(std::string_view path) { return join_path(current_folder(), path); }

std::string display_path(std::string_view path) {
  std::string absolute = absolute_path(path);
  if (absolute == current_folder()) return ".";
  const std::string prefix = current_folder() == "/" ? "/" : current_folder() + "/";
  if (absolute.starts_with(prefix)) absolute.erase(0, prefix.size());
  return absolute;
}

std::string relative_path(std::string_view path, std::string_view folder) {
  return fs::path(absolute_path(path)).lexically_relative(absolute_path(folder)).string();
}

std::string followed(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  return error ? path : real.string();
}

std::optional<std::string> path_below(const std::string& path, const std::string& folder) {
  for (const std::string& inner :
       {join_path(followed(parent_of(path)), last_name_of(path)), path}) {
    for (const std::string& outer : {followed(folder), folder})
      if (folder_holds(outer, inner)) return relative_path(inner, outer);
  }
  return std::nullopt;
}

std::string join_path(std::string_view folder, std::string_view path) {
  std::string joined = (fs::path(folder) / path).lexically_normal().string();
  if (joined.size() > 1 && joined.ends_with('/')) joined.pop_back();
  return joined;
}

std::string parent_of(std::string_view path) {
  return std::string(path.substr(0, std::max<std::size_t>(path.rfind('/'), 1)));
}

bool is_metadata_name(std::string_view name) { return name.starts_with("._"); }

bool is_source_name(std::string_view name) {
  return !is_metadata_name(name) &&
         (name.ends_with(".tx") || syntax::is_python_name(name) || syntax::is_notebook_name(name));
}

bool is_made_up_name(std::string_view name) { return name.starts_with('<') && name.ends_with('>'); }

bool is_folder(const std::string& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

bool is_regular_file(const std::string& path) {
  std::error_code error;
  return fs::is_regular_file(path, error);
}

bool is_missing(const std::string& path) {
  std::error_code error;
  return fs::status(path, error).type() == fs::file_type::not_found;
}

std::vector<FolderEntry> list_folder(const std::string& path) {
  std::vector<FolderEntry> entries;
  std::error_code error;
  for (fs::directory_iterator it(path, error), end; !error && it != end; it.increment(error)) {
    std::error_code ignored;
    const bool is_real_folder = it->is_directory(ignored) && !it->is_symlink(ignored);
    if (is_real_folder || it->is_regular_file(ignored)) {
      entries.push_back({it->path().filename().string(), is_real_folder});
    }
  }
  if (error) throw ReadError(display_path(path), "cannot list the folder: " + error.message());
  std::ranges::sort(entries, {}, &FolderEntry::name);
  return entries;
}

void require_size(const std::string& path, std::uintmax_t bytes, std::size_t most_bytes) {
  if (bytes <= most_bytes) return;
  throw ReadError(path, fmt::format("the file is larger than {} MiB", most_bytes >> 20U));
}

void refuse_lfs_pointer(const std::string& path, std::string_view bytes) {
  if (!bytes.starts_with("version https://git-lfs.github.com/spec/")) return;
  throw ReadError(path, "the file is a Git LFS pointer; fetch its content with `git lfs pull`");
}

std::string read_file(const std::string& path, std::size_t most_bytes) {
  const OpenFile opened(path == "-" ? nullptr : std::fopen(path.c_str(), "rb"));
  std::FILE* file = path == "-" ? stdin : opened.get();
  if (file == nullptr) throw ReadError(path, "cannot read the file: " + last_error());
  const std::uintmax_t size = opened ? stamp_of(path).value_or(FileStamp{}).size : 0;
  std::string text;
  std::array<char, 1U << 14U> block{};
  while (std::feof(file) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file));
    if (std::ferror(file) != 0) throw ReadError(path, "cannot read the file: " + last_error());
    require_size(path, std::max<std::uintmax_t>(size, text.size()), most_bytes);
    text.reserve(size);
  }
  return text;
}

std::string text_or_nothing(const std::string& path) {
  constexpr std::size_t kLargestSmallFile = std::size_t{1} << 20U;
  try {
    return is_regular_file(path) ? read_file(path, kLargestSmallFile) : "";
  } catch (const ReadError&) {
    return "";
  }
}

}  // namespace tsensor
