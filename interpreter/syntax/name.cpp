#include "interpreter/syntax/name.hpp"

#include <array>
#include <mutex>
#include <unordered_set>

namespace tsensor {
namespace {

const std::string* intern(std::string_view text) {
  struct Hash : std::hash<std::string_view> {
    using is_transparent [[maybe_unused]] = void;
  };
  struct Table {
    std::mutex mutex;
    std::unordered_set<std::string, Hash, std::equal_to<>> texts;
  };
  // Never destroyed, since other statics hold names.
  static Table& table = *new Table;
  const std::lock_guard lock(table.mutex);
  const auto found = table.texts.find(text);
  return &*(found != table.texts.end() ? found : table.texts.emplace(text).first);
}

}  // namespace

Name::Name(std::string_view text) {
  if (text.empty()) return;
  // Keeps threads off the lock for the names that they meet again and again.
  thread_local std::array<const std::string*, 2048> recent{};
  const std::string*& entry = recent[std::hash<std::string_view>()(text) % recent.size()];
  if (entry == nullptr || *entry != text) entry = intern(text);
  text_ = entry;
}

}  // namespace tsensor
