#pragma once

#include "interpreter/values/object.hpp"
#include "runtime/tensor.hpp"

namespace tsensor {

/// A count that is exact, or else is known not to be lower.
struct Amount {
  Size least = 0;
  bool is_exact = true;
  /// Whether it takes a dtype that is not known for float32.
  bool is_estimate = false;

  static Amount unknown() { return {0, false}; }
  Amount& operator+=(const Amount& other);
};

/// The bytes of a tensor's elements.
Amount byte_count(const Shape& shape, DType dtype);

struct Work {
  Amount multiply_adds;
  /// Of the layers that call no others.
  Amount output_bytes;

  Work& operator+=(const Work& other);
  Work repeated(Size times) const;
};

/// The work that the current path has done. As it is on the heap, the undo log gives each path its
/// own. So two arms that do the same count once, and a loop that is cut short gives a lower bound.
class WorkTally final : public Object {
 public:
  /// No value holds one, so its kind only tells the heap that it refers to no other object.
  WorkTally() : Object(ObjectKind::Native) {}

  const Work& work() const { return work_; }
  void add(const Work& work);

  Ref<Object> snapshot() const override { return make<WorkTally>(*this); }
  void swap_state(Object& other) override;
  void join_state(const Object& other, Joiner& joiner) override;

 private:
  Work work_;
};

}  // namespace tsensor
