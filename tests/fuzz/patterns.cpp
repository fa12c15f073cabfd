// The equations of einsum and the patterns of einops.
#include <fmt/core.h>

#include "tests/fuzz/targets.hpp"

namespace tsensor::fuzz {

bool patterns(std::string_view input) {
  constexpr std::string_view kScript = R"(
import einops
p, x, y = {}, ones(2, 3, 4), torch.ones(2, 3, 4)
calls = [
    lambda: np.einsum(p, x),
    lambda: np.einsum(p, x, x[0].T),
    lambda: torch.einsum(p, y, y[:1]),
    lambda: einops.rearrange(x, p),
    lambda: einops.rearrange(y, p, h=2),
    lambda: einops.reduce(x, p, "sum"),
    lambda: einops.repeat(y, p, n=2),
    lambda: einops.einsum(x, x, p),
    lambda: einops.unpack(*einops.pack([x, x], p), p),
    lambda: einops.parse_shape(x, p),
]
accepted = 0
for call in calls:
    try:
        call()
        accepted += 1
    except Exception:
        pass
assert accepted
)";
  return !check_script(fmt::format(kScript, string_literal(input)), Mode::Dynamic).has_errors();
}

}  // namespace tsensor::fuzz
