#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "interpreter/syntax/tree.hpp"

namespace tsensor::syntax {

/// The prefix and quotes that open a string literal.
struct StringOpening {
  std::uint32_t length = 0;
  std::uint32_t quote_length = 0;
  bool is_raw = false;
  bool is_bytes = false;
  /// Also for a t-string.
  bool is_format = false;
  bool is_template = false;
};

StringOpening opening_of(std::string_view literal);

/// A `\N{...}` escape needs Unicode's table of names, which is not built in.
enum class Unescaped : std::uint8_t { Exactly, ExceptNamed, Invalid };

/// Appends the characters that the text between a literal's quotes stands for.
Unescaped unescape(std::string_view text, const StringOpening& opening, std::string& out);

/// Sets the node's kind and value, or returns false if Python 3 has no such literal.
bool read_number(std::string_view literal, Node& node);

/// Python compares names in their NFKC form, so the micro sign and the Greek mu are one name.
Name name_spelled(std::string_view identifier);

/// None if there is no such binary operator or comparison.
Operator binary_operator_spelled(std::string_view text);

}  // namespace tsensor::syntax
