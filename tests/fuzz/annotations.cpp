// The shape strings of contracts: read alone, declared, and checked against a tensor.
#include "interpreter/tensors/annotations.hpp"

#include <fmt/core.h>

#include "tests/fuzz/targets.hpp"

namespace tsensor::fuzz {

bool annotations(std::string_view input) {
  constexpr std::string_view kScript = R"(
from jaxtyping import Float
def same(x: Float[torch.Tensor, {0}]) -> Float[torch.Tensor, {0}]:
    return x
declared: Float[torch.Tensor, {0}]
same(declared + 1)
same(torch.zeros(2, 3, 4))
)";
  const Report report = check_script(fmt::format(kScript, string_literal(input)), Mode::Static);
  return read_axes(input).has_value() && !report.has_errors();
}

}  // namespace tsensor::fuzz
