#pragma once

#include <set>
#include <string>
#include <string_view>

#include "interpreter/evaluator.hpp"

namespace tsensor {

/// The letters, digits and underscores that `line` ends with.
std::string_view trailing_name(std::string_view line);
/// The expression that `text` ends with, as far back as names, dots and matched brackets go.
std::string_view trailing_expression(std::string_view text);

/// The variables, the prelude and Python's keywords.
std::set<std::string> global_names(const Evaluator& evaluator);
std::set<std::string> attribute_names(const Value& value);

}  // namespace tsensor
