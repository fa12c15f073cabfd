// libFuzzer's entry point. The build names the target in TSENSOR_FUZZ_TARGET.
#include <cstddef>
#include <cstdint>

#include "cli/threads.hpp"
#include "tests/fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string input(data, data + size);
  tsensor::run_on_large_stacks(1, [&] { tsensor::fuzz::TSENSOR_FUZZ_TARGET(input); });
  return 0;
}
