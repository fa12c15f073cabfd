// Fresh pages cost more than most kernels do, so large blocks ask for huge pages, and the last few
// that were released are kept for the next op.
#include "runtime/kernels/memory.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "runtime/failure.hpp"

namespace tsensor::kernels {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kLargeBlock = std::size_t{64} << 10;
constexpr std::size_t kHugePage = std::size_t{2} << 20;
constexpr std::size_t kLargestSpare = std::size_t{32} << 20;

struct Spare {
  std::byte* block;
  std::size_t bytes;
};

/// Newest first. Plain data, because storages may be released while the thread's other variables
/// are being destroyed.
thread_local std::array<Spare, 4> spares{};
thread_local bool keeps_spares = true;

void free_spares() {
  for (Spare& spare : spares) std::free(std::exchange(spare, {}).block);
}

struct FreeSparesAtExit {
  ~FreeSparesAtExit() {
    keeps_spares = false;
    free_spares();
  }
};

void* allocate(std::size_t bytes) {
  if (bytes < kLargeBlock) return std::malloc(std::max<std::size_t>(bytes, 1));
  const std::size_t alignment = bytes < kHugePage ? kCacheLine : kHugePage;
  void* block = nullptr;
  if (posix_memalign(&block, alignment, bytes) != 0) return nullptr;
#ifdef MADV_HUGEPAGE
  if (alignment == kHugePage) madvise(block, bytes, MADV_HUGEPAGE);
#endif
  return block;
}

}  // namespace

std::byte* acquire_block(std::size_t bytes) {
  if (bytes >= kLargeBlock)
    for (Spare& spare : spares)
      if (spare.bytes == bytes) return std::exchange(spare, {}).block;
  void* block = allocate(bytes);
  if (block == nullptr) {
    free_spares();
    block = allocate(bytes);
  }
  if (block == nullptr)
    throw LimitExceeded{fmt::format("out of memory for a tensor of {}", describe_bytes(bytes))};
  return static_cast<std::byte*>(block);
}

void release_block(std::byte* block, std::size_t bytes) {
  if (bytes < kLargeBlock || bytes > kLargestSpare || !keeps_spares) return std::free(block);
  thread_local const FreeSparesAtExit at_exit;
  Spare pushed{block, bytes};
  for (Spare& spare : spares)
    if (pushed.block != nullptr) std::swap(spare, pushed);
  std::free(pushed.block);
}

std::string describe_bytes(double bytes) {
  constexpr const char* kUnits[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < std::size(kUnits); ++unit) bytes /= 1024;
  return fmt::format("{:.{}f} {}", bytes, unit == 0 || bytes >= 100 ? 0 : 1, kUnits[unit]);
}

}  // namespace tsensor::kernels
