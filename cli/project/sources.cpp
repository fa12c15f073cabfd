#include "cli/project/sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cli/project/encoding.hpp"
#include "cli/project/notebook.hpp"
#include "cli/utf8.hpp"
#include "interpreter/syntax/cells.hpp"

namespace tsensor {
namespace {

/// Of text; the trees take about ten times as much.
constexpr std::size_t kMostBytesKept = std::size_t{14} << 20U;

void require_utf8(const std::string& path, std::string_view bytes) {
  const std::size_t offset =
      std::min(first_invalid_byte(bytes).value_or(bytes.npos), bytes.find('\0'));
  if (offset == bytes.npos) return;
  std::string_view before = bytes.substr(0, offset);
  Position position{static_cast<int>(std::ranges::count(before, '\n')) + 1, 1};
  before.remove_prefix(before.rfind('\n') + 1);
  for (; !before.empty(); take_character(before)) ++position.column;
  throw ReadError(
      path,
      fmt::format("the file is not UTF-8 text (it has the byte 0x{:02X} on line {}); save "
                  "it as UTF-8, or name its encoding in a coding line",
                  static_cast<unsigned char>(bytes[offset]), position.line),
      position);
}

std::size_t size_limit_for(const std::string& path) {
  return syntax::is_notebook_name(path) ? kLargestNotebook : kLargestSource;
}

}  // namespace

SharedSource parse_source(const std::string& path, std::string bytes, Novelty novelty) {
  require_size(path, bytes.size(), size_limit_for(path));
  require_utf8(path, bytes);
  refuse_lfs_pointer(path, bytes);
  if (syntax::is_notebook_name(path)) bytes = read_notebook(path, std::move(bytes));
  return std::make_shared<const SourceFile>(path, std::move(bytes), novelty);
}

SharedSource read_source(const std::string& path, const std::string& name) {
  return parse_source(name, decode_source(name, read_file(path, size_limit_for(name))));
}

SharedSource Sources::open(const std::string& path) {
  const std::string name = display_path(path);
  const std::optional<FileStamp> stamp = stamp_of(name);
  if (SharedSource known = find(name, stamp)) return known;
  SharedSource source = read_source(name, name);
  if (stamp) keep(source, *stamp);
  return source;
}

SharedSource Sources::try_open(const std::string& path) {
  if (!is_regular_file(path)) return find(display_path(path), std::nullopt);
  try {
    return open(path);
  } catch (const ReadError&) {
    return nullptr;
  }
}

void Sources::pin(SharedSource source) {
  const std::scoped_lock lock(mutex_);
  SharedSource& slot = pinned_[source->path()];
  slot = std::move(source);
}

void Sources::unpin(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  pinned_.erase(display_path(path));
}

SharedSource Sources::find(const std::string& name, std::optional<FileStamp> stamp) {
  const std::scoped_lock lock(mutex_);
  if (stamp) record(name);
  if (const auto pinned = pinned_.find(name); pinned != pinned_.end()) return pinned->second;
  const auto found = entries_.find(name);
  if (found == entries_.end() || found->second.stamp != stamp) return nullptr;
  uses_.splice(uses_.begin(), uses_, found->second.use);
  return found->second.source;
}

void Sources::keep(const SharedSource& source, FileStamp stamp) {
  const std::scoped_lock lock(mutex_);
  drop(source->path());
  uses_.push_front(source->path());
  entries_[source->path()] = {source, stamp, uses_.begin()};
  bytes_kept_ += source->text().size();
  while (bytes_kept_ > kMostBytesKept && uses_.size() > 1) drop(uses_.back());
}

void Sources::drop(const std::string& name) {
  const auto found = entries_.find(name);
  if (found == entries_.end()) return;
  bytes_kept_ -= found->second.source->text().size();
  uses_.erase(found->second.use);
  entries_.erase(found);
}

}  // namespace tsensor
