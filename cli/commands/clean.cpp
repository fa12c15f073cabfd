#include <fmt/core.h>

#include "cli/commands/shared.hpp"
#include "cli/output/terminal.hpp"

namespace tsensor {
namespace {

int clean_cache(const Invocation& invocation) {
  const std::optional<CacheFolder> cache = cache_of(invocation);
  if (!cache) throw UsageError("there is no cache, since neither XDG_CACHE_HOME nor HOME is set");
  const auto [files, bytes] = cache->clean();
  const std::string folder = printable(display_path(cache->path()));
  write(stdout, files == 0
                    ? fmt::format("Nothing is cached in {}.\n", folder)
                    : fmt::format("Removed {} ({:.1f} MB) from {}.\n", counted(files, "file"),
                                  static_cast<double>(bytes) / 1e6, folder));
  return kExitClean;
}

}  // namespace

Command clean_command() {
  return {"clean", "", "Empties the cache", {cache_folder_option()}, clean_cache};
}

}  // namespace tsensor
