#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analyzer/explain/explanation.hpp"
#include "interpreter/observer.hpp"

namespace tsensor {

/// What `value` is, as an explanation shows it; empty if it holds no tensor.
Observed observe(const Value& value);
/// For each of `tensors`, its axes that hold one of the two sizes which clash in `failure`.
std::vector<std::vector<int>> clashing_axes_in(const Failure& failure,
                                               std::span<const Tensor* const> tensors);
/// The step that failed, if no expression of `file` stands for it.
std::optional<InnerFailure> inner_failure_of(const Failure& failure, const SourceFile& file);

}  // namespace tsensor
