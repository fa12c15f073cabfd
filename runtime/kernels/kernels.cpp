#include "runtime/kernels/kernels.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "runtime/kernels/parallel.hpp"

namespace tsensor::kernels {

namespace baseline {
extern const Build kBuild;
}
namespace avx2 {
extern const Build kBuild;
}
namespace avx512 {
extern const Build kBuild;
}

namespace {

template <typename T>
void threaded_gemm(const Product<T>& whole) {
  if (whole.rows == 0 || whole.columns == 0) return;
  // A multiply-add costs far less than an element of any other kernel.
  constexpr std::int64_t kMultiplyAddsPerElement = 32;
  constexpr std::int64_t kLeastLines = 16;
  const bool by_rows = whole.rows >= whole.columns;
  const std::int64_t line_cost = std::min(whole.rows, whole.columns) * whole.depth;
  const std::int64_t grain =
      std::max(kLeastLines, grain_for(std::max(whole.depth, line_cost / kMultiplyAddsPerElement)));
  parallel_for(std::max(whole.rows, whole.columns), grain,
               [&](std::int64_t begin, std::int64_t end) {
                 Product<T> part = whole;
                 if (by_rows) {
                   part.rows = end - begin;
                   part.left.data += begin * whole.left.row_stride;
                   part.out += begin * whole.out_row_stride;
                 } else {
                   part.columns = end - begin;
                   part.right.data += begin * whole.right.column_stride;
                   part.out += begin;
                 }
                 loops<T>().multiply(part);
               });
}

}  // namespace

std::span<const Build* const> available_builds() {
  static const std::vector<const Build*> builds = [] {
    std::vector<const Build*> found{&baseline::kBuild};
#ifdef TSENSOR_HAS_X86_KERNELS
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
      found.push_back(&avx2::kBuild);
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
      found.push_back(&avx512::kBuild);
#endif
    return found;
  }();
  return builds;
}

const Build& active_build() {
  static const Build* const chosen = [] {
    if (const char* wanted = std::getenv("TSENSOR_KERNELS"))
      for (const Build* build : available_builds())
        if (std::string_view(wanted) == build->name) return build;
    return available_builds().back();
  }();
  return *chosen;
}

void gemm(const Product<float>& product) { threaded_gemm(product); }
void gemm(const Product<double>& product) { threaded_gemm(product); }

}  // namespace tsensor::kernels
