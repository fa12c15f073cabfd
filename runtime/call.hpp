#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/datum.hpp"
#include "runtime/dialect.hpp"
#include "runtime/failure.hpp"
#include "runtime/tensor.hpp"

namespace tsensor {

/// The libraries' global switches, which programs may change.
struct LibrarySettings {
  /// Unknown after a change on a path that may not be taken, and likewise below.
  DType torch_default_float = DType::Float32;
  Device torch_default_device = Device::Cpu;
  Truth jax_x64 = Truth::No;
  /// Whether a function is running under `jit` or another transformation that hides values.
  Truth jax_tracing = Truth::No;
  /// Whether PyTorch's autocast is on, and the dtype that it computes products in.
  Truth autocast = Truth::No;
  DType autocast_dtype = DType::Unknown;
  /// Whether PyTorch records gradients.
  Truth torch_grad = Truth::Yes;
};

/// How much gets computed, and the state that ops share during one evaluation.
struct Environment {
  /// Static mode keeps data only for tensors this small: shape vectors, literal indices.
  static constexpr std::int64_t kStaticElements = 1024;

  bool computes_all = false;
  /// Whether random ops draw values. Ours are not the library's, so a check never relies on them.
  bool draws_samples = false;
  /// False on a path that may not be taken, where a write must forget the data instead.
  bool writes_data = true;
  /// PyTorch's layers take their input with or without a batch axis. Where the rank is unknown,
  /// keeping both would hide which axis holds the channels, so it is guessed unless this is
  /// Unknown.
  Truth has_batch_axis = Truth::Unknown;
  bool has_guessed_batch_axis = false;
  std::size_t memory_limit = SIZE_MAX;
  std::uint64_t random_state = 0;
  LibrarySettings settings;
};

/// The tensors that a result is computed from.
class Inputs {
 public:
  Inputs() = default;
  Inputs(std::initializer_list<const Tensor*> tensors) : tensors_(tensors) {}
  Inputs(const Tensors& tensors) {
    for (const Tensor& tensor : tensors) tensors_.push_back(&tensor);
  }
  void add(const Tensor& tensor) { tensors_.push_back(&tensor); }
  const Tensor* const* begin() const { return tensors_.begin(); }
  const Tensor* const* end() const { return tensors_.end(); }

 private:
  SmallVector<const Tensor*, 4> tensors_;
};

/// One running op: its dialect, and helpers that already handle unknown sizes.
///
/// Each `require` fails if its condition provably does not hold. If that cannot be told, it marks
/// the call undecided and assumes the condition, since later code only runs if it held.
class Call {
 public:
  Call(const Dialect& dialect, Environment& environment)
      : dialect_(dialect), environment_(environment) {}

  const Dialect& dialect() const { return dialect_; }
  Environment& environment() const { return environment_; }

  /// Notes that the op may fail for reasons that could not be checked.
  void leave_undecided() { undecided_ = true; }
  bool is_undecided() const { return undecided_; }
  /// Notes that the values would settle something (an index, a data-dependent shape) but are
  /// absent.
  void wants_data() { undecided_ = wants_data_ = true; }
  bool wanted_data() const { return wants_data_; }

  template <typename... Args>
  [[noreturn]] void fail(Fault fault, fmt::format_string<Args...> format, Args&&... args) const {
    throw_failure(fault, format, fmt::make_format_args(args...), nullptr);
  }
  /// `condition` is a bool, or a condition on sizes such as `is_less(a, b)`.
  template <typename... Args>
  void require(Size condition, Fault fault, fmt::format_string<Args...> format, Args&&... args) {
    if (!admits(condition)) throw_failure(fault, format, fmt::make_format_args(args...), nullptr);
  }
  /// Returns the better known of the two sizes.
  template <typename... Args>
  Size require_equal(Size left, Size right, Fault fault, fmt::format_string<Args...> format,
                     Args&&... args) {
    const std::pair clash(left, right);
    if (!admits_equal(left, right))
      throw_failure(fault, format, fmt::make_format_args(args...), &clash);
    return left.is_number() || !right.is_spelled() ? left.resolved() : right;
  }
  /// Returns the shape, closed. `what` names the operand in the message.
  Shape require_rank(const Shape& shape, int rank, std::string_view what);
  /// Returns the shape with at least `rank` axes listed.
  Shape require_min_rank(const Shape& shape, int rank, std::string_view what);
  /// The position of `axis` in `shape.sizes`. An open shape gets more axes listed as needed; a
  /// non-negative axis of an open shape has no position.
  std::optional<int> axis(Shape& shape, std::int64_t axis);

  Shape broadcast(const Shape& left, const Shape& right);
  /// The dtype that the dialect gives to arithmetic on `inputs`; Unknown if any is unknown.
  DType promote(const Inputs& inputs);
  /// The dialect's defaults under the current settings.
  DType default_float() const;
  DType default_int() const;
  /// `dtype` as the dialect would really make it: JAX narrows 64-bit types unless x64 is on.
  DType canonical(DType dtype) const;

  /// Converts an array-like (tensor, scalar, nested list, Unknown) as the dialect would, with the
  /// assumptions put into its shape. A Python number gives a PythonScalar.
  Tensor tensor(const Datum& datum);

  /// A row-major result without data, on the device that `inputs` agree on.
  Tensor shaped(const Shape& shape, DType dtype, const Inputs& inputs);
  /// Gives `out` uninitialised storage if the mode wants it and all `inputs` have data.
  bool allocate(Tensor& out, const Inputs& inputs);
  /// A result that `kernel(out)` fills when values are wanted and available.
  template <typename Kernel>
  Tensor result(const Shape& shape, DType dtype, const Inputs& inputs, Kernel&& kernel) {
    Tensor out = shaped(shape, dtype, inputs);
    if (allocate(out, inputs)) kernel(out);
    return out;
  }

 private:
  bool admits(Size condition);
  bool admits_equal(Size left, Size right);
  [[noreturn]] static void throw_failure(Fault fault, fmt::string_view format,
                                         fmt::format_args args, const std::pair<Size, Size>* clash);

  const Dialect& dialect_;
  Environment& environment_;
  bool undecided_ = false;
  bool wants_data_ = false;
};

}  // namespace tsensor

/// Sizes, shapes and dtypes are formatted only when a message is really built.
template <typename T>
requires std::is_same_v<T, tsensor::Size> || std::is_same_v<T, tsensor::Shape> ||
    std::is_same_v<T, tsensor::DType>
struct fmt::formatter<T> {
  constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }
  auto format(const T& value, fmt::format_context& context) const {
    // `fmt::format_to` would compile all of fmt into each file, at several seconds apiece.
    if constexpr (std::is_same_v<T, tsensor::DType>) {
      return std::copy_n(name_of(value).data(), name_of(value).size(), context.out());
    } else {
      const std::string text = value.to_string();
      return std::copy(text.begin(), text.end(), context.out());
    }
  }
};
