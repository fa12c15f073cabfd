#include "interpreter/tensors/look_alikes.hpp"

#include <algorithm>

#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "interpreter/tensors/tensors.hpp"

namespace tsensor {

bool is_tensor_name(Name name) {
  constexpr std::string_view kNames[] = {
      "T",      "argmax", "astype",  "backward", "contiguous", "cpu",       "cuda",
      "detach", "device", "dim",     "dtype",    "flatten",    "float",     "item",
      "long",   "mean",   "ndim",    "numpy",    "permute",    "reshape",   "shape",
      "size",   "sum",    "squeeze", "to",       "transpose",  "unsqueeze", "view"};
  return std::ranges::find(kNames, name.text()) != std::end(kNames);
}

void refuse_container_of_tensors(Interpreter& in, const Value& object, std::string_view use,
                                 std::string_view exception) {
  const Values* items = builtins::items_of(unwrapped(object));
  const Tensor* first = items != nullptr && !items->empty() ? tensor_of(items->front()) : nullptr;
  if (first == nullptr || in.activation->is_model) return;
  std::string message =
      fmt::format("this is a {} and not a tensor, so it {}; its first item is a tensor of shape {}",
                  unwrapped(object).as<List>() != nullptr ? "list" : "tuple", use, first->shape);
  throw_failure(in, {Fault::InvalidType, std::move(message), std::nullopt, exception},
                first->library);
}

}  // namespace tsensor
