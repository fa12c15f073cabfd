#pragma once

#include <span>
#include <string_view>

namespace tsensor {

struct ModelFile {
  /// Relative to this folder: `torch/nn/linear.tx`.
  std::string_view path;
  std::string_view text;
};

/// Every `.tx` file below this folder, sorted by path.
std::span<const ModelFile> model_files();

}  // namespace tsensor
