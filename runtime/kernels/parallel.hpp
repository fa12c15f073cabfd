#pragma once

#include <cstdint>

namespace tsensor::kernels {

/// `TSENSOR_THREADS`, or else the number of processors.
int thread_count();

namespace detail {
using RangeBody = void (*)(const void* closure, std::int64_t begin, std::int64_t end);
void run_in_parallel(std::int64_t count, std::int64_t grain, RangeBody body, const void* closure);
}  // namespace detail

/// Calls `body(begin, end)` on ranges that cover `[0, count)`, each of at least `grain` items.
/// The body may run on other threads, so it must not use symbolic sizes or make tensors. A nested
/// call runs on the thread that makes it.
template <typename Body>
void parallel_for(std::int64_t count, std::int64_t grain, const Body& body) {
  if (count <= 0) return;
  if (count / 2 < grain || count == 1) return body(std::int64_t{0}, count);
  detail::run_in_parallel(
      count, grain,
      [](const void* closure, std::int64_t begin, std::int64_t end) {
        (*static_cast<const Body*>(closure))(begin, end);
      },
      &body);
}

/// The grain at which a thread gets enough work, when an item touches `elements` elements.
inline std::int64_t grain_for(std::int64_t elements) {
  constexpr std::int64_t kElementsPerThread = 1 << 16;
  return kElementsPerThread / (elements + 1) + 1;
}

}  // namespace tsensor::kernels
