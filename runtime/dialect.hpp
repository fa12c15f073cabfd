#pragma once

#include <span>
#include <string_view>

#include "runtime/failure.hpp"
#include "runtime/tensor.hpp"

namespace tsensor {

struct KeywordAlias {
  std::string_view alias;
  std::string_view keyword;
};

/// What holds for a whole library. Rules ask these questions rather than test which library called.
struct Dialect {
  enum class Promotion : std::uint8_t { NumPy, Torch, Jax, ExactMatch };

  Library library;
  /// The module with its array functions: `numpy`, `torch`, `jax.numpy`, `tensorflow`.
  std::string_view array_module;
  /// The module that models its tensors' methods.
  std::string_view method_module;
  Promotion promotion;
  DType default_float;
  DType default_int;
  /// Whether a list is accepted where a tensor is expected.
  bool converts_lists;
  /// Whether `x[i] = v` and `x += v` write into `x`; otherwise the first fails and the second
  /// rebinds.
  bool is_mutable;
  /// Whether an index past the end is clamped (or its store dropped) rather than an error.
  bool clamps_indices;
  /// Whether matrix products and convolutions refuse operands of different dtypes.
  bool products_need_same_dtype;
  /// Whether a 0-d tensor accepts axes 0 and -1.
  bool scalars_have_an_axis;
  /// Whether `x.name(...)` falls back on the function `name`, and `x.name_(...)` does so in place.
  bool functions_are_methods;
  /// Accepted besides the names in a signature.
  std::span<const KeywordAlias> aliases;

  /// The name of the exception class that the library raises for `fault`.
  std::string_view exception_for(Fault fault) const;
};

const Dialect& dialect_of(Library library);

}  // namespace tsensor
