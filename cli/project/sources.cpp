#include "cli/project/sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cli/cache/serialisation.hpp"
#include "cli/project/encoding.hpp"
#include "cli/project/notebook.hpp"
#include "cli/utf8.hpp"
#include "interpreter/syntax/cells.hpp"

namespace tsensor {
namespace {

/// Of text; the trees take about ten times as much.
constexpr std::size_t kMostBytesKept = std::size_t{14} << 20U;
/// A shorter file is parsed in about the time that its tree would take to save.
constexpr std::size_t kLeastBytesCached = 1024;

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

Sources::~Sources() {
  for (const auto& [name, entry] : entries_) save_tree(entry);
}

SharedSource Sources::open(const std::string& path) {
  const std::string name = display_path(path);
  const std::optional<FileStamp> stamp = stamp_of(name);
  if (SharedSource known = find(name, stamp)) return known;
  if (!stamp) {
    FileRecorder::note_unrepeatable();
    return read_source(name, name);
  }
  Entry entry = load(name, *stamp);
  SharedSource source = entry.source;
  keep(std::move(entry));
  return source;
}

SharedSource Sources::try_open(const std::string& path) {
  if (kind_of(path) != Kind::File) return find(display_path(path), std::nullopt);
  try {
    return open(path);
  } catch (const ReadError&) {
    return nullptr;
  }
}

SharedSource Sources::source(const std::string& path) {
  SharedSource source = try_open(path);
  const std::scoped_lock lock(mutex_);
  const auto found = source ? entries_.find(source->path()) : entries_.end();
  if (found != entries_.end()) found->second.is_imported = true;
  return source;
}

void Sources::pin(SharedSource source) {
  const std::scoped_lock lock(mutex_);
  SharedSource& slot = pinned_[source->path()];
  slot = std::move(source);
}

SharedSource Sources::find(const std::string& name, std::optional<FileStamp> stamp) {
  if (SharedSource supplied = supplier ? supplier(name) : nullptr) return supplied;
  const std::scoped_lock lock(mutex_);
  if (const auto pinned = pinned_.find(name); pinned != pinned_.end()) {
    FileRecorder::note_unrepeatable();
    return pinned->second;
  }
  const auto found = entries_.find(name);
  if (found == entries_.end() || found->second.stamp != stamp) return nullptr;
  uses_.splice(uses_.begin(), uses_, found->second.use);
  FileRecorder::replay(found->second.record);
  return found->second.source;
}

Sources::Entry Sources::load(const std::string& name, FileStamp stamp) {
  FileRecorder recorder;
  const std::size_t limit = size_limit_for(name);
  std::optional<Excerpt> file =
      read(name, 0, stamp.size > limit ? 0 : static_cast<std::int64_t>(limit));
  if (!file || file->file_size != std::ssize(file->bytes)) {
    // This says why, unless the file was being written.
    file = Excerpt{read_file(name, limit)};
    FileRecorder::note_unrepeatable();
  }
  std::string text = decode_source(name, std::move(file->bytes));
  Entry entry{.stamp = stamp, .record = recorder.record()};
  std::optional<std::string> tree;
  if (cache_ && text.size() >= kLeastBytesCached && !syntax::is_notebook_name(name)) {
    entry.key = serialised(std::string_view("tree"), Digest::of(text));
    tree = cache_->load(entry.key);
  }
  entry.source = tree ? std::make_shared<const SourceFile>(name, std::move(text), Packed{*tree})
                      : parse_source(name, std::move(text), Novelty::Stored);
  return entry;
}

void Sources::keep(Entry entry) {
  const std::string name = entry.source->path();
  const std::scoped_lock lock(mutex_);
  drop(name);
  entry.use = uses_.insert(uses_.begin(), name);
  bytes_kept_ += entry.source->text().size();
  entries_[name] = std::move(entry);
  while (bytes_kept_ > kMostBytesKept && uses_.size() > 1) drop(uses_.back());
}

void Sources::drop(const std::string& name) {
  const auto found = entries_.find(name);
  if (found == entries_.end()) return;
  save_tree(found->second);
  bytes_kept_ -= found->second.source->text().size();
  uses_.erase(found->second.use);
  entries_.erase(found);
}

void Sources::save_tree(const Entry& entry) const {
  // A file that nothing imports is needed again mostly when it has changed.
  if (cache_ && !entry.key.empty() && entry.is_imported && entry.source->has_parsed())
    cache_->save(entry.key, entry.source->pack());
}

}  // namespace tsensor
