#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "interpreter/syntax/source_file.hpp"
#include "runtime/tensor.hpp"

/// Reading jaxtyping's annotations. They are read as text, never evaluated.
namespace tsensor {

/// One word of a shape string.
struct AxisSpec {
  /// A name, a number or arithmetic on them; empty for `_` and `...`.
  std::string_view text;
  /// `*batch` or `...`.
  bool is_run = false;
  /// `#n`.
  bool may_be_one = false;

  bool is_name() const;
};

struct Contract {
  std::string_view shape;
  std::vector<AxisSpec> axes;
  /// `Float`, `Int32`, `Shaped`.
  std::string_view family;
  /// A bit for each DTypeKind that is allowed.
  unsigned kinds = ~0U;
  DType dtype = DType::Unknown;
  std::optional<Library> library;
  bool may_be_none = false;
  /// For `tuple[...]`, which has nothing else.
  std::vector<std::optional<Contract>> parts;
};

std::optional<Contract> read_contract(Place annotation);
/// Empty if the string is malformed.
std::optional<std::vector<AxisSpec>> read_axes(std::string_view shape);
/// The library whose tensor type an annotation such as `torch.Tensor` names.
std::optional<Library> read_tensor_type(Place annotation);
/// The value of `H*D + 1`; empty if it is malformed or `size_of` does not know a name.
std::optional<Size> evaluate_size(
    std::string_view text, const std::function<std::optional<Size>(std::string_view)>& size_of);

}  // namespace tsensor
