// NumPy's way of printing arrays.
#include "runtime/printing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>
#include <vector>

#include "runtime/kernels/elements.hpp"

namespace tsensor {
namespace {

/// Stands for the items left out of an axis.
constexpr std::int64_t kGap = -1;
/// Enough for the smallest double.
constexpr int kMostDecimals = 400;

double rounded_to(DType dtype, double value) {
  double stored = 0;
  kernels::convert(kernels::line_at(&value, DType::Float64), kernels::line_at(&stored, dtype), 1);
  kernels::convert(kernels::line_at(&stored, dtype), kernels::line_at(&value, DType::Float64), 1);
  return value;
}

/// A finite number as `whole.fraction` and perhaps an exponent.
struct Decimal {
  std::string whole;
  std::string fraction;
  int exponent = 0;

  /// Uses the fewest digits that identify `value` in its dtype, and at most `precision` decimals.
  Decimal(double value, DType dtype, bool scientific, int precision) {
    std::string text;
    int digits = 0;
    for (;; ++digits) {
      text = fmt::format("{:.{}e}", value, digits);
      if (digits == 16 || rounded_to(dtype, std::strtod(text.c_str(), nullptr)) == value) break;
    }
    if (!scientific) digits -= std::atoi(text.c_str() + text.find('e') + 1);
    digits = std::clamp(digits, 0, precision);
    text =
        scientific ? fmt::format("{:.{}e}", value, digits) : fmt::format("{:.{}f}", value, digits);
    const std::size_t end = std::min(text.find('e'), text.size());
    const std::size_t point = std::min(text.find('.'), end);
    whole = text.substr(0, point);
    if (point < end) fraction = text.substr(point + 1, end - point - 1);
    fraction.erase(fraction.find_last_not_of('0') + 1);
    if (scientific) exponent = std::atoi(text.c_str() + end + 1);
  }
};

std::string non_finite(double value) {
  return std::isnan(value) ? "nan" : value < 0 ? "-inf" : "inf";
}

/// Where positional notation ends, for a float of this dtype.
double positional_limit(DType dtype, double for_doubles) {
  return dtype == DType::Float64 ? for_doubles : dtype == DType::Float16 ? 1e3 : 1e6;
}

std::string scalar_float(double value, DType dtype, bool with_point) {
  if (!std::isfinite(value)) return non_finite(value);
  const double magnitude = std::abs(value);
  const bool scientific =
      magnitude != 0 && (magnitude < 1e-4 || magnitude >= positional_limit(dtype, 1e16));
  const Decimal decimal(value, dtype, scientific, kMostDecimals);
  const std::string text = decimal.whole + (decimal.fraction.empty() ? "" : "." + decimal.fraction);
  if (scientific) return fmt::format("{}e{:+03}", text, decimal.exponent);
  return with_point && decimal.fraction.empty() ? text + ".0" : text;
}

void pad_left(std::vector<std::string>& texts, std::size_t width) {
  for (const std::string& text : texts) width = std::max(width, text.size());
  for (std::string& text : texts) text.insert(0, width - text.size(), ' ');
}

/// Formats numbers to one width, with their points aligned.
std::vector<std::string> float_column(const std::vector<double>& values, DType dtype,
                                      bool with_plus, const PrintOptions& options) {
  double largest = 0;
  double smallest = HUGE_VAL;
  for (const double value : values) {
    if (!std::isfinite(value) || value == 0) continue;
    largest = std::max(largest, std::abs(value));
    smallest = std::min(smallest, std::abs(value));
  }
  const bool has_small = smallest < rounded_to(dtype, 1e-4) || largest / smallest > 1000;
  const bool scientific =
      largest >= positional_limit(dtype, 1e8) || (has_small && !options.suppresses);
  const auto precision = static_cast<int>(std::min<std::int64_t>(options.precision, kMostDecimals));
  std::vector<Decimal> decimals;
  std::size_t places = 0;
  int exponent_width = 3;
  for (const double value : values) {
    const Decimal& decimal =
        decimals.emplace_back(std::isfinite(value) ? value : 0, dtype, scientific, precision);
    places = std::max(places, decimal.fraction.size());
    if (std::abs(decimal.exponent) >= 100) exponent_width = 4;
  }
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < values.size(); ++i) {
    // Scientific notation fills the places with more digits, and positional with spaces.
    std::string text = scientific ? fmt::format("{:#.{}e}", values[i], places) : "";
    if (!std::isfinite(values[i])) {
      text = non_finite(values[i]);
    } else if (scientific) {
      const std::size_t e = text.find('e');
      text = fmt::format("{}e{:+0{}}", text.substr(0, e), std::atoi(text.c_str() + e + 1),
                         exponent_width);
    } else {
      text = fmt::format("{}.{:<{}}", decimals[i].whole, decimals[i].fraction, places);
    }
    texts.push_back(with_plus && text[0] != '-' ? "+" + text : text);
  }
  pad_left(texts, 0);
  return texts;
}

std::size_t letter_count(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::string quoted(const std::string& text) {
  const char quote =
      text.find('\'') != std::string::npos && text.find('"') == std::string::npos ? '"' : '\'';
  std::string out(1, quote);
  for (const char letter : text) {
    const std::size_t named = std::string_view("\n\r\t").find(letter);
    if (letter == quote || letter == '\\' || named != std::string_view::npos) out += '\\';
    out += named != std::string_view::npos ? "nrt"[named] : letter;
  }
  return out + quote;
}

std::string exact_element(const Tensor& tensor, std::int64_t index) {
  if (tensor.dtype == DType::String) return quoted(tensor.text_at(index));
  const std::int64_t value = tensor.integer_at(index);
  if (tensor.dtype == DType::Bool) return value != 0 ? "True" : "False";
  return tensor.dtype == DType::UInt64 ? std::to_string(static_cast<std::uint64_t>(value))
                                       : std::to_string(value);
}

std::string scalar_text(const Tensor& tensor) {
  const DType part = real_part_of(tensor.dtype);
  if (!is_float(part)) return exact_element(tensor, 0);
  if (part == tensor.dtype) return scalar_float(tensor.real_at(0), part, true);
  const std::complex<double> value = tensor.complex_at(0);
  std::string imaginary = scalar_float(value.imag(), part, false) + "j";
  if (value.real() == 0 && !std::signbit(value.real())) return imaginary;
  return "(" + scalar_float(value.real(), part, false) + (imaginary[0] == '-' ? "" : "+") +
         imaginary + ")";
}

/// Lays a tensor out as nested, wrapped lists.
class Printer {
 public:
  Printer(const Tensor& tensor, std::string_view separator, const PrintOptions& options)
      : tensor_(tensor),
        options_(options),
        separator_(separator),
        summarises_(tensor.shape.element_count().number() > options.threshold) {
    std::vector<std::int64_t> positions;
    collect(0, 0, positions);
    words_ = words_for(positions);
  }

  bool summarises() const { return summarises_; }

  /// `indent` is the column of the first item, and `width` the columns that lines may take.
  std::string block(int axis, std::size_t indent, std::int64_t width) {
    if (axis == tensor_.shape.listed()) return words_[next_word_++];
    const int deeper = tensor_.shape.listed() - axis - 1;
    const std::string_view comma = separator_.substr(0, separator_.size() - 1);
    std::string text = "[";
    std::size_t column = indent;
    bool is_first = true;
    for (const std::int64_t index : shown(axis)) {
      const std::string item = index == kGap ? "..." : block(axis + 1, indent + 1, width - 1);
      if (!std::exchange(is_first, false)) {
        column += separator_.size();
        if (deeper > 0 || std::cmp_greater(column + letter_count(item) + 1, width)) {
          text += comma;
          text.erase(text.find_last_not_of(' ') + 1);
          text.append(std::max(deeper, 1), '\n').append(column = indent, ' ');
        } else {
          text += separator_;
        }
      }
      text += item;
      column += letter_count(item);
    }
    return text + "]";
  }

 private:
  std::vector<std::int64_t> shown(int axis) const {
    const std::int64_t size = tensor_.shape[axis].number();
    std::vector<std::int64_t> indices;
    for (std::int64_t i = 0; i < size; ++i) {
      if (summarises_ && i == options_.edge_items && size > 2 * options_.edge_items) {
        indices.push_back(kGap);
        i = size - options_.edge_items;
      }
      if (i < size) indices.push_back(i);
    }
    return indices;
  }

  void collect(int axis, std::int64_t position, std::vector<std::int64_t>& positions) const {
    constexpr std::size_t kMostElements = 1 << 20;
    if (positions.size() > kMostElements)
      throw LimitExceeded{"the tensor has too many elements to print"};
    if (axis == tensor_.shape.listed()) return positions.push_back(position);
    for (const std::int64_t index : shown(axis))
      if (index != kGap)
        collect(axis + 1, position * tensor_.shape[axis].number() + index, positions);
  }

  std::vector<std::string> words_for(const std::vector<std::int64_t>& positions) const {
    const DType part = real_part_of(tensor_.dtype);
    std::vector<std::string> words;
    if (!is_float(part)) {
      for (const std::int64_t position : positions)
        words.push_back(exact_element(tensor_, position));
      if (part != DType::String)
        pad_left(words, part == DType::Bool && tensor_.shape.listed() > 0 ? 5 : 0);
      return words;
    }
    std::vector<double> reals;
    std::vector<double> imaginaries;
    for (const std::int64_t position : positions) {
      reals.push_back(tensor_.real_at(position));
      if (part != tensor_.dtype) imaginaries.push_back(tensor_.complex_at(position).imag());
    }
    words = float_column(reals, part, false, options_);
    std::size_t i = 0;
    for (std::string& word : float_column(imaginaries, part, true, options_))
      words[i++] += word.insert(word.find_last_not_of(' ') + 1, "j");
    return words;
  }

  const Tensor& tensor_;
  const PrintOptions& options_;
  std::string_view separator_;
  bool summarises_;
  std::vector<std::string> words_;
  std::size_t next_word_ = 0;
};

std::string without_values(const Tensor& tensor) {
  return fmt::format("<tensor of shape {} and dtype {}, values not computed>", tensor.shape,
                     tensor.dtype);
}

std::string dtype_text(const Tensor& tensor) {
  if (tensor.dtype != DType::String) return std::string(name_of(tensor.dtype));
  std::size_t longest = 1;
  for (std::int64_t i = tensor.shape.element_count().number(); i-- > 0;)
    longest = std::max(longest, letter_count(tensor.text_at(i)));
  return fmt::format("'<U{}'", longest);
}

}  // namespace

std::string to_str(const Tensor& tensor, const PrintOptions& options) {
  if (!tensor.has_data()) return without_values(tensor);
  if (tensor.shape.element_count().is(0)) return "[]";
  if (tensor.shape.listed() > 0)
    return Printer(tensor, " ", options).block(0, 1, options.line_width);
  return tensor.dtype == DType::String ? tensor.text_at(0) : scalar_text(tensor);
}

std::string to_repr(const Tensor& tensor, const PrintOptions& options) {
  if (!tensor.has_data()) return without_values(tensor);
  // Most of NumPy's 0-d results are its scalars.
  if (tensor.shape.listed() == 0 && tensor.library == Library::NumPy) {
    std::string text = scalar_text(tensor);
    if (tensor.dtype == DType::Bool) return "np." + text + "_";
    if (text[0] != '(') text = "(" + text + ")";
    return "np." + (tensor.dtype == DType::String ? "str_" : dtype_text(tensor)) + text;
  }
  const std::string prefix = "array(";
  const bool is_empty = tensor.shape.element_count().is(0);
  std::string text = prefix + "[]";
  bool shows_shape = tensor.shape.listed() != 1;
  if (!is_empty) {
    Printer printer(tensor, ", ", options);
    text = prefix + printer.block(0, prefix.size() + 1, options.line_width - 1);
    shows_shape = printer.summarises();
  }
  const bool is_implied = tensor.dtype == DType::Bool || tensor.dtype == DType::Int64 ||
                          tensor.dtype == DType::Float64 || tensor.dtype == DType::Complex128;
  std::string extras = shows_shape ? "shape=" + tensor.shape.to_string() : "";
  if (is_empty || !is_implied)
    extras += (extras.empty() ? "dtype=" : ", dtype=") + dtype_text(tensor);
  if (extras.empty()) return text + ")";
  const std::size_t last_line = text.size() - (text.rfind('\n') + 1);
  const bool fits = std::cmp_less_equal(last_line + extras.size() + 3, options.line_width);
  return text + (fits ? ", " : ",\n" + std::string(prefix.size(), ' ')) + extras + ")";
}

}  // namespace tsensor
