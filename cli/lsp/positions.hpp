#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "analyzer/diagnostic.hpp"
#include "cli/json.hpp"

/// The protocol counts from 0, and in UTF-16 code units.
namespace tsensor::lsp {

struct Point {
  std::int64_t line = 0;
  std::int64_t character = 0;

  static Point from(const Json& position);
  Json json() const { return {{"line", line}, {"character", character}}; }
};

struct Range {
  Point start;
  Point end;

  static Range from(const Json& range);
  /// In a notebook, from the top of the location's cell.
  static Range of(const Location& location);
  Json json() const { return {{"start", start.json()}, {"end", end.json()}}; }
  bool shares_line_with(const Range& other) const {
    return start.line <= other.end.line && other.start.line <= end.line;
  }
};

/// A point past the end of its line, or of the text, is at that end.
std::size_t offset_of(Point point, std::string_view text);

}  // namespace tsensor::lsp
