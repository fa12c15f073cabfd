#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "runtime/call.hpp"

namespace tsensor {

/// A primitive that the library models call as `op.NAME(...)`, with positional arguments.
struct Op {
  std::string_view name;
  std::string_view doc;
  Datum (*run)(Call& call, std::span<const Datum> arguments);
};

const Op* find_op(std::string_view name);

/// Reads an argument as a parameter's type. A value of the wrong type fails the call; an unknown
/// one becomes an unknown Tensor, Size, Shape or DType, and otherwise throws CannotTell.
void read(Call& call, const Datum& datum, Tensor& out);
void read(Call& call, const Datum& datum, Size& out);
void read(Call& call, const Datum& datum, std::int64_t& out);
void read(Call& call, const Datum& datum, double& out);
void read(Call& call, const Datum& datum, bool& out);
void read(Call& call, const Datum& datum, std::string& out);
void read(Call& call, const Datum& datum, DType& out);
/// These three take one integer, a sequence of them, or an integer vector. Signs are not checked.
void read(Call& call, const Datum& datum, Shape& out);
void read(Call& call, const Datum& datum, Sizes& out);
void read(Call& call, const Datum& datum, Integers& out);
/// Takes a sequence of array-likes.
void read(Call& call, const Datum& datum, Tensors& out);
inline void read(Call& /*call*/, const Datum& datum, Datum& out) { out = datum; }
/// None, or a missing trailing argument, gives an empty optional.
template <typename T>
void read(Call& call, const Datum& datum, std::optional<T>& out) {
  if (!datum.is(Datum::Kind::None)) read(call, datum, out.emplace());
}

namespace detail {

/// `arguments[index]`, or None past the end.
const Datum& argument_at(std::span<const Datum> arguments, std::size_t index);

template <typename Result, typename... Parameters>
Datum invoke(Result (*function)(Call&, Parameters...), Call& call,
             std::span<const Datum> arguments) {
  std::tuple<std::remove_cvref_t<Parameters>...> values;
  return std::apply(
      [&](auto&... value) -> Datum {
        [[maybe_unused]] std::size_t index = 0;
        (read(call, argument_at(arguments, index++), value), ...);
        if constexpr (std::is_void_v<Result>) {
          function(call, value...);
          return {};
        } else {
          return function(call, value...);
        }
      },
      values);
}

}  // namespace detail

/// Declares a typed function, `Tensor concat(Call&, const Tensors& parts, std::int64_t axis)`, as
/// an op. It returns void or anything that converts to a Datum.
template <auto Function>
constexpr Op declare(std::string_view name, std::string_view doc) {
  return {name, doc, [](Call& call, std::span<const Datum> arguments) {
            return detail::invoke(Function, call, arguments);
          }};
}

/// Adds a family's ops to the registry. Each file under `ops/` ends with one of these.
class OpFamily {
 public:
  explicit OpFamily(std::span<const Op> ops) noexcept;

 private:
  friend const Op* find_op(std::string_view name);
  std::span<const Op> ops_;
  const OpFamily* next_;
};

}  // namespace tsensor
