#include "cli/git/git_index.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>

#include "cli/project/files.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kLargestIndex = std::size_t{1} << 30U;

/// Reads one file, in the format of git's page gitformat-index.
class IndexReader {
 public:
  IndexReader(std::string path, std::size_t hash_size)
      : path_(std::move(path)), bytes_(read_file(path_, kLargestIndex)), hash_size_(hash_size) {}

  /// In the file's order. One that replaces an entry of a shared index is empty.
  std::vector<std::string> entries() {
    require(take(4) == "DIRC");
    const std::uint64_t version = number(4);
    require(version >= 2 && version <= 4);
    std::vector<std::string> paths;
    for (std::uint64_t left = number(4); left > 0; --left)
      paths.push_back(entry(version, paths.empty() ? std::string_view() : paths.back()));
    return paths;
  }

  /// After the entries: those that a split index takes from a shared one.
  std::vector<std::string> shared_entries() {
    while (bytes_.size() - at_ > hash_size_) {
      const bool is_link = take(4) == "link";
      const std::uint64_t size = number(4);
      if (is_link) return linked_entries(size > hash_size_);
      take(size);
    }
    return {};
  }

 private:
  void require(bool is_well_formed) const {
    if (!is_well_formed) throw ReadError(display_path(path_), "the file is not an index of git's");
  }

  std::string_view take(std::uint64_t count) {
    require(count <= bytes_.size() - at_);
    return std::string_view(bytes_).substr(std::exchange(at_, at_ + count), count);
  }

  std::uint64_t number(std::size_t width) {
    std::uint64_t value = 0;
    for (const unsigned char byte : take(width)) value = value << 8U | byte;
    return value;
  }

  std::string entry(std::uint64_t version, std::string_view previous) {
    constexpr std::size_t kStatusBytes = 40, kLongestPath = 1U << 12U;
    constexpr std::uint64_t kHasMoreFlags = 0x4000;
    const std::size_t start = at_;
    take(kStatusBytes + hash_size_);
    if ((number(2) & kHasMoreFlags) != 0) take(2);
    std::string path;
    if (version == 4) {
      // It starts as the previous path does, less this many bytes.
      std::uint64_t byte = number(1), dropped = byte & 0x7FU;
      while (byte >= 0x80U) dropped = (dropped + 1) << 7U | ((byte = number(1)) & 0x7FU);
      require(dropped <= previous.size());
      path = previous.substr(0, previous.size() - dropped);
    }
    path += take(bytes_.find('\0', at_) - at_);
    require(path.size() <= kLongestPath);
    take(version == 4 ? 1 : 8 - (at_ - start) % 8);
    return path;
  }

  std::vector<std::string> linked_entries(bool has_deletions) {
    std::string hash;
    for (const unsigned char byte : take(hash_size_)) hash += fmt::format("{:02x}", byte);
    if (hash.find_first_not_of('0') == std::string::npos) return {};
    const std::string shared = parent_of(path_) + "/sharedindex." + hash;
    require(is_regular_file(shared));
    std::vector<std::string> paths = IndexReader(shared, hash_size_).entries();
    if (has_deletions) clear_marked(paths);
    return paths;
  }

  /// Reads a bitmap of 64-bit words. A header gives a run of words of one bit, then how many words
  /// are spelled out after it.
  void clear_marked(std::vector<std::string>& paths) {
    take(4);
    std::size_t position = 0;
    const auto apply = [&](std::uint64_t word) {
      for (unsigned bit = 0; bit < 64 && position < paths.size(); ++bit, ++position)
        if ((word >> bit & 1U) != 0) paths[position].clear();
    };
    for (auto words = static_cast<std::int64_t>(number(4)); words > 0; --words) {
      const std::uint64_t header = number(8);
      for (std::uint64_t run = header >> 1U & UINT32_MAX; run > 0 && position < paths.size(); --run)
        apply((header & 1U) != 0 ? UINT64_MAX : 0);
      for (std::uint64_t spelled = header >> 33U; spelled > 0; --spelled, --words) apply(number(8));
    }
  }

  std::string path_;
  std::string bytes_;
  std::size_t hash_size_;
  std::size_t at_ = 0;
};

}  // namespace

std::vector<std::string> paths_in_index(const std::string& git_folder, bool has_long_hashes) {
  const std::string path = git_folder + "/index";
  if (!is_regular_file(path)) return {};
  IndexReader reader(path, has_long_hashes ? 32 : 20);
  std::vector<std::string> paths = reader.entries();
  std::ranges::move(reader.shared_entries(), std::back_inserter(paths));
  std::erase(paths, "");
  std::ranges::sort(paths);
  return paths;
}

}  // namespace tsensor
