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
/// The folders and sources that `path` may go on to, each from where its trailing name starts.
std::set<std::string> file_names(std::string_view path);

}  // namespace tsensor
