// The headers of `.npy` and safetensors files.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "cli/project/files.hpp"
#include "cli/project/writing.hpp"
#include "tests/fuzz/targets.hpp"

namespace tsensor::fuzz {

bool headers(std::string_view input) {
  constexpr std::string_view kScript = R"(
from safetensors.torch import load_file
array = np.load({0}) + 1
for tensor in load_file({0}).values():
    flat = tensor.flatten()
)";
  const std::string path =
      std::filesystem::temp_directory_path() / fmt::format("tsensor-fuzz-{}", getpid());
  write_atomically(path, input);
  const Report report = check_script(fmt::format(kScript, string_literal(path)), Mode::Static);
  std::filesystem::remove(path);
  return std::ranges::any_of(report.variables, [](const Variable& variable) {
    return variable.tensor.dtype != DType::Unknown;
  });
}

}  // namespace tsensor::fuzz
