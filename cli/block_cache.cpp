// Keeps each thread's freed blocks for its next allocations. Evaluation makes and drops millions of
// small objects, and glibc keeps only seven of a size at hand. Debian has no archive of mimalloc,
// and loading a shared one would slow every start. All blocks are malloc's, so any thread may free
// them, with or without their size.
#include <array>
#include <cstddef>
#include <cstdlib>
#include <new>
#include <utility>

namespace {

constexpr std::size_t kGrain = 16;
constexpr std::size_t kLargestKept = 1024;
constexpr std::size_t kMostBytesKept = std::size_t{8} << 20U;

struct Block {
  Block* next;
};

/// The sizes are those that glibc hands out anyway: eight bytes over a multiple of the grain.
constexpr std::size_t class_of(std::size_t bytes) { return (bytes + kGrain / 2 - 1) / kGrain; }
constexpr std::size_t bytes_of(std::size_t size_class) { return size_class * kGrain + kGrain / 2; }

thread_local constinit std::array<Block*, class_of(kLargestKept) + 1> kept{};
/// None before the thread's first allocation, nor once it is ending.
thread_local constinit std::size_t room = 0;

struct Keeper {
  Keeper() noexcept { room = kMostBytesKept; }
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  ~Keeper() {
    room = 0;
    for (Block*& first : kept)
      while (first != nullptr) std::free(std::exchange(first, first->next));
  }
};

[[gnu::noinline]] void* fresh_block(std::size_t bytes) {
  thread_local const Keeper keeper;
  void* block = std::malloc(bytes);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

}  // namespace

void* operator new(std::size_t bytes) {
  if (bytes > kLargestKept) return fresh_block(bytes);
  const std::size_t size_class = class_of(bytes);
  Block*& first = kept[size_class];
  if (first == nullptr) return fresh_block(bytes_of(size_class));
  room += bytes_of(size_class);
  __builtin_prefetch(first->next);
  return std::exchange(first, first->next);
}

void operator delete(void* block) noexcept { std::free(block); }

void operator delete(void* block, std::size_t bytes) noexcept {
  const std::size_t size_class = class_of(bytes);
  if (block == nullptr || bytes > kLargestKept || room < bytes_of(size_class))
    return std::free(block);
  room -= bytes_of(size_class);
  kept[size_class] = new (block) Block{kept[size_class]};
}
