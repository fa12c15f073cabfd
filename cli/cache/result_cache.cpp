#include "cli/cache/result_cache.hpp"

#include <algorithm>
#include <atomic>
#include <functional>
#include <numeric>
#include <utility>

#include "cli/cache/serialisation.hpp"
#include "cli/project/settings.hpp"
#include "runtime/kernels/kernels.hpp"

namespace tsensor {

template <>
struct Written<SharedSource> {
  static auto as(const SharedSource& entry) { return std::tie(entry->path(), entry->text()); }
};
/// What it tells a check is in the check's record.
template <>
struct Written<FileSystem*> {
  static bool as(const FileSystem* files) { return files != nullptr; }
};
/// A check that is interrupted is not repeatable.
template <>
struct Written<const std::atomic<bool>*> {
  static bool as(const std::atomic<bool>* interrupt) { return interrupt != nullptr; }
};
/// No key can stand for what a function does.
template <typename Signature>
struct Written<std::function<Signature>> {
  static bool as(const std::function<Signature>& function) {
    if (function) FileRecorder::note_unrepeatable();
    return function != nullptr;
  }
};

namespace {

/// The one file, or the folder that holds them all.
std::string extent_of_run(const std::vector<std::string>& paths) {
  const std::string& first = paths.front();
  if (paths.size() == 1) return first;
  const std::string common(first.begin(), std::ranges::mismatch(first, paths.back()).in1);
  return common.substr(0, common.rfind('/') + 1);
}

}  // namespace

Sifting Sifting::of(const decltype(CheckOptions::drop_unseen)& drop,
                    std::vector<Diagnostic>& diagnostics) {
  Sifting sifting{diagnostics};
  if (drop) drop(diagnostics);
  sifting.left = Digest::of(serialised(diagnostics));
  return sifting;
}

ResultCache::ResultCache(const CacheFolder& folder, FileSystem& files,
                         const std::vector<std::string>& paths)
    : folder_(folder),
      files_(files),
      // Computed values differ in their last bits from one set of kernels to another.
      name_(serialised(std::string_view("results"), files.working_folder(), extent_of_run(paths),
                       std::string_view(kernels::active_build().name))) {
  if (const std::optional<std::string> bytes = folder.load(name_)) {
    Unpacker in{*bytes};
    pack_ = deserialise<Pack>(in);
  }
  constexpr std::size_t kResultsForEachFile = 3;
  pack_.capacity = std::max(pack_.capacity, kResultsForEachFile * paths.size());
  verdicts_.resize(pack_.observations.size());
  for (std::size_t place = 0; place < pack_.results.size(); ++place)
    places_[pack_.results[place].key] = place;
}

std::optional<Digest> ResultCache::key_of(const std::string& path, const CheckOptions& options) {
  FileRecorder recorder;
  const Digest key = Digest::of(serialised(path, options));
  return recorder.record().is_repeatable ? std::optional(key) : std::nullopt;
}

std::optional<FileResult> ResultCache::find(Digest key) {
  std::unique_lock lock(mutex_);
  const auto found = places_.find(key);
  if (found == places_.end()) return std::nullopt;
  const Stored& stored = pack_.results[found->second];
  if (!std::ranges::all_of(stored.record, [&](std::uint32_t index) { return holds(index); }))
    return std::nullopt;
  used_.push_back(found->second);
  const std::string bytes = stored.result;
  lock.unlock();
  Unpacker in{bytes};
  return deserialise<FileResult>(in);
}

bool ResultCache::holds(std::uint32_t observation) {
  std::optional<bool>& verdict = verdicts_.at(observation);
  if (verdict) return *verdict;
  Observation& earlier = pack_.observations[observation];
  const Observation* now = files_.confirm(earlier);
  if (now != nullptr) {
    numbers_.emplace(now, observation);
    if (now->stamp && now->stamp != earlier.stamp) {
      earlier.stamp = now->stamp;
      bytes_reread_ += std::min<std::uintmax_t>(now->stamp->size, now->size);
    }
  }
  verdict = now != nullptr;
  return now != nullptr;
}

void ResultCache::add(Digest key, const FileRecord& record, const FileResult& result) {
  if (!record.is_repeatable ||
      std::ranges::any_of(result.report.diagnostics, is_tool_failure, &Diagnostic::code))
    return;
  Stored stored{.key = key, .result = serialised(result)};
  const std::scoped_lock lock(mutex_);
  for (const Observation* observation : record.observations) {
    const auto [entry, is_new] = numbers_.try_emplace(observation, pack_.observations.size());
    if (is_new) pack_.observations.push_back(*observation);
    stored.record.push_back(entry->second);
  }
  const auto [entry, is_new] = places_.try_emplace(key, pack_.results.size());
  if (is_new) pack_.results.emplace_back();
  verdicts_.resize(pack_.observations.size());
  pack_.results[entry->second] = std::move(stored);
  used_.push_back(entry->second);
  has_changed_ = true;
}

void ResultCache::save() {
  constexpr std::uintmax_t kMostBytesReread = std::uintmax_t{256} << 10U;
  if (!has_changed_ && bytes_reread_ <= kMostBytesReread) return;
  std::vector<bool> is_used(pack_.results.size());
  for (const std::size_t place : used_) is_used[place] = true;
  std::vector<std::size_t> order(pack_.results.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::stable_partition(order.begin(), order.end(),
                        [&](std::size_t place) { return is_used[place]; });
  order.resize(std::min(order.size(), pack_.capacity));

  Pack kept{.capacity = pack_.capacity};
  std::unordered_map<Observation, std::uint32_t, ObservationHash> indexes;
  std::vector<std::optional<std::uint32_t>> renumbered(pack_.observations.size());
  for (const std::size_t place : order) {
    for (std::uint32_t& index : kept.results.emplace_back(pack_.results[place]).record) {
      std::optional<std::uint32_t>& number = renumbered[index];
      if (!number) {
        const auto [entry, is_new] = indexes.try_emplace(pack_.observations[index], indexes.size());
        if (is_new) kept.observations.push_back(entry->first);
        number = entry->second;
      }
      index = *number;
    }
  }
  folder_.save(name_, serialised(kept));
}

}  // namespace tsensor
