#include "cli/project/linter.hpp"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <mutex>
#include <new>
#include <numeric>
#include <utility>

#include "cli/cache/result_cache.hpp"
#include "cli/threads.hpp"
#include "runtime/failure.hpp"

namespace tsensor {
namespace {

Report internal_error(const std::string& path, const std::string& reason) {
  return {.diagnostics = {{.code = "internal-error",
                           .location = Location::start_of(path),
                           .message = "the file was not checked: " + reason}}};
}

/// A folder at a time, since its files import the same ones, which are then still parsed. In it the
/// largest go first, so that no thread is left with a big file at the end.
std::vector<std::size_t> work_order(const std::vector<std::string>& files) {
  std::vector<std::uintmax_t> sizes;
  sizes.reserve(files.size());
  for (const std::string& path : files) sizes.push_back(stamp_of(path).value_or(FileStamp{}).size);
  std::vector<std::size_t> order(files.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) {
    const std::string_view path = files[index];
    return std::pair(path.substr(0, path.rfind('/') + 1), sizes[index]);
  });
  return order;
}

Report recall_or_check(Workspace& workspace, const std::string& path,
                       std::optional<ResultCache>& cache) {
  const std::string name = workspace.name_of(path);
  CheckOptions options = workspace.options_for(name);
  if (!cache) return check_file(workspace, path, options);
  const auto drop_unseen = std::exchange(options.drop_unseen, nullptr);
  const std::optional<Digest> key = ResultCache::key_of(name, options);
  if (std::optional<FileResult> known = key ? cache->find(*key) : std::nullopt) {
    workspace.recall(name, std::move(known->suppressions));
    const auto recurs = [&](Sifting& then) {
      return Sifting::of(drop_unseen, then.given).left == then.left;
    };
    if (std::ranges::all_of(known->siftings, recurs)) return std::move(known->report);
  }
  FileResult result;
  options.drop_unseen = [&](std::vector<Diagnostic>& diagnostics) {
    result.siftings.push_back(Sifting::of(drop_unseen, diagnostics));
  };
  FileRecorder recorder;
  result.report = check_file(workspace, path, options);
  result.suppressions = workspace.suppressions_of(name);
  if (key) cache->add(*key, recorder.record(), result);
  return std::move(result.report);
}

}  // namespace

Diagnostic diagnostic_of(const ReadError& error) {
  Diagnostic diagnostic{.code = "unreadable-file",
                        .location = Location::start_of(error.path),
                        .message = error.reason};
  diagnostic.location.begin = diagnostic.location.end = error.position;
  return diagnostic;
}

Report check_file(Workspace& workspace, const std::string& path, const CheckOptions& options,
                  const Inspectors& inspectors) {
  const std::string name = workspace.name_of(path);
  try {
    return check(workspace.open(path), options, inspectors);
  } catch (const ReadError& error) {
    return {.diagnostics = {diagnostic_of(error)}};
  } catch (const std::bad_alloc&) {
    return internal_error(name, "the checker ran out of memory");
  } catch (const LimitExceeded& limit) {
    return internal_error(name, limit.message);
  } catch (const std::exception& error) {
    return internal_error(name, std::string("the checker failed: ") + error.what());
  } catch (...) {
    return internal_error(name, "the checker failed");
  }
}

Findings check_files(Workspace& workspace, const Discovery& found, int threads,
                     const Progress& progress) {
  const std::vector<std::string>& files = found.files;
  const std::vector<std::size_t> order = work_order(files);
  std::vector<std::vector<Diagnostic>> diagnostics(files.size());
  Report total{.files = 0};
  std::optional<ResultCache> cache;
  // Standard input may take the place of a file that the others import.
  if (const auto& folder = workspace.cache();
      folder && !files.empty() && std::ranges::count(files, "-") == 0)
    cache.emplace(*folder, workspace.sources, files);
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  const auto work = [&] {
    for (std::size_t turn = next++; turn < order.size(); turn = next++) {
      const std::size_t index = order[turn];
      Report report = recall_or_check(workspace, files[index], cache);
      diagnostics[index] = std::move(report.diagnostics);
      const std::scoped_lock lock(mutex);
      total.tally.merge(report.tally);
      total.unseen.merge(std::move(report.unseen));
      ++total.files;
      if (progress) progress(total.files);
    }
  };
  threads = std::min(threads, static_cast<int>(files.size()));
  threads > 1 ? run_on_large_stacks(threads, work) : work();
  if (cache) cache->save();

  std::vector<std::string> finished;
  std::vector<EntryPlace> entries;
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (std::ranges::none_of(diagnostics[index], cuts_check_short, &Diagnostic::code)) {
      finished.push_back(workspace.name_of(files[index]));
    }
    std::ranges::move(workspace.entries_for(workspace.name_of(files[index])),
                      std::back_inserter(entries));
    std::ranges::move(diagnostics[index], std::back_inserter(total.diagnostics));
  }
  std::ranges::transform(found.unreadable_folders, std::back_inserter(total.diagnostics),
                         diagnostic_of);
  workspace.finish(total);
  return {std::move(total), std::move(finished), std::move(entries)};
}

}  // namespace tsensor
