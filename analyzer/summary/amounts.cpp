#include "analyzer/summary/amounts.hpp"

#include <cstdint>
#include <utility>

namespace tsensor {
namespace {

Amount either_amount(const Amount& left, const Amount& right) {
  const Size least = less_equal(left.least, right.least) == Truth::Yes   ? left.least
                     : less_equal(right.least, left.least) == Truth::Yes ? right.least
                                                                         : 0;
  return {least, left.is_exact && right.is_exact && equal(left.least, right.least) == Truth::Yes,
          left.is_estimate || right.is_estimate};
}

}  // namespace

Amount& Amount::operator+=(const Amount& other) {
  least = least + other.least;
  is_exact = is_exact && other.is_exact;
  is_estimate = is_estimate || other.is_estimate;
  return *this;
}

Amount byte_count(const Shape& shape, DType dtype) {
  if (shape.is_open()) return Amount::unknown();
  const bool is_estimate = dtype == DType::Unknown;
  const auto width = static_cast<std::int64_t>(item_size(is_estimate ? DType::Float32 : dtype));
  return {shape.element_count() * width, true, is_estimate};
}

Work& Work::operator+=(const Work& other) {
  multiply_adds += other.multiply_adds;
  output_bytes += other.output_bytes;
  return *this;
}

Work Work::repeated(Size times) const {
  if (times.is(0)) return {};
  return {{multiply_adds.least * times, multiply_adds.is_exact},
          {output_bytes.least * times, output_bytes.is_exact, output_bytes.is_estimate}};
}

void WorkTally::add(const Work& work) {
  will_write();
  work_ += work;
}

void WorkTally::swap_state(Object& other) {
  std::swap(work_, static_cast<WorkTally&>(other).work_);
}

void WorkTally::join_state(const Object& other, Joiner& /*joiner*/) {
  const Work& theirs = static_cast<const WorkTally&>(other).work_;
  work_ = {either_amount(work_.multiply_adds, theirs.multiply_adds),
           either_amount(work_.output_bytes, theirs.output_bytes)};
}

}  // namespace tsensor
