#include "cli/lsp/positions.hpp"

#include <algorithm>

#include "cli/utf8.hpp"

namespace tsensor::lsp {
namespace {

int take_code_units(std::string_view& text) { return take_character(text) > U'\uFFFF' ? 2 : 1; }

/// Of a very long line, `text_before` may be only the last part.
Point point_after(Position position, std::string_view text_before) {
  text_before.remove_prefix(text_before.rfind('\n') + 1);
  Point point{.line = position.line - 1, .character = position.column - 1};
  while (!text_before.empty()) point.character += take_code_units(text_before) - 1;
  return point;
}

}  // namespace

Point Point::from(const Json& position) {
  return {position.at("line").get<std::uint32_t>(), position.at("character").get<std::uint32_t>()};
}

Range Range::from(const Json& range) {
  return {Point::from(range.at("start")), Point::from(range.at("end"))};
}

Range Range::of(const Location& location) {
  const std::string_view lines = location.lines;
  const std::uint32_t start = location.lines_offset;
  return {point_after(location.begin, lines.substr(0, location.span.begin - start)),
          point_after(location.end, lines.substr(0, location.span.end - start))};
}

std::size_t offset_of(Point point, std::string_view text) {
  std::string_view rest = text;
  for (; point.line > 0 && !rest.empty(); --point.line) {
    rest.remove_prefix(std::min(rest.find_first_of("\r\n"), rest.size() - 1));
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : 1);
  }
  while (point.character > 0 && !rest.empty() && rest[0] != '\n' && rest[0] != '\r') {
    point.character -= take_code_units(rest);
  }
  return text.size() - rest.size();
}

}  // namespace tsensor::lsp
