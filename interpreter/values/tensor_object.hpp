#pragma once

#include <memory>
#include <utility>

#include "interpreter/values/classes.hpp"
#include "runtime/tensor.hpp"

namespace tsensor {

struct TensorObject final : AttributeHolder {
  static constexpr ObjectKind kKind = ObjectKind::Tensor;
  explicit TensorObject(std::shared_ptr<const Tensor> tensor)
      : AttributeHolder(kKind), tensor(std::move(tensor)) {}

  Ref<Object> snapshot() const override;
  void swap_state(Object& other) override;
  void join_state(const Object& other, Joiner& joiner) override;
  const Value* inherited(Name name) const override { return type ? type->lookup(name) : nullptr; }

  /// Replaced only by ops that change a tensor's shape or type in place, such as `unsqueeze_`.
  std::shared_ptr<const Tensor> tensor;
  /// For a subclass such as `nn.Parameter`; otherwise null.
  Ref<Class> type;
};

/// The shape of a tensor whose rank is unknown. Unpacking or comparing it teaches the rank.
struct OpenShape final : Object {
  static constexpr ObjectKind kKind = ObjectKind::OpenShape;
  OpenShape(const Shape& shape, Library library) : Object(kKind), shape(shape), library(library) {}

  const Shape shape;
  const Library library;
};

Value tensor_value(Tensor tensor);
/// A tuple of sizes, or an OpenShape.
Value shape_value(const Shape& shape, Library library);
/// The tensor that `value` holds, or null.
inline const Tensor* tensor_of(const Value& value) {
  const auto* object = value.as<TensorObject>();
  return object != nullptr ? object->tensor.get() : nullptr;
}

}  // namespace tsensor
