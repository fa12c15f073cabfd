#include <algorithm>
#include <span>

#include "interpreter/syntax/lines.hpp"

namespace tsensor::syntax {
namespace {

std::string_view stand_in_of(const Outline& outline, Span span) {
  return std::string_view(outline.stand_in).substr(span.begin, span.end - span.begin);
}

/// Whether a line could be a docstring, which is needed before the body is.
bool may_be_string(std::string_view line) {
  return line.starts_with('(') || line.substr(0, 3).find_first_of("'\"") != std::string_view::npos;
}

}  // namespace

Skeleton skeleton_of(const Outline& outline) {
  const std::vector<Line>& lines = outline.lines;
  Skeleton skeleton;
  for (auto next = lines.begin(); next != lines.end();) {
    const Line& header = *next++;
    skeleton.lines.push_back(header);
    if (header.head != Head::Definition) continue;
    const std::string_view text = stand_in_of(outline, header.span);
    // The code under type parameters has to know their names.
    const bool is_generic = text.find('[') < text.find_first_of("(:");
    if (text.starts_with("class") && !is_generic) continue;
    const auto is_outside = [&](const Line& line) { return line.depth <= header.depth; };
    const std::span<const Line> body(next, std::find_if(next, lines.end(), is_outside));
    next += std::ssize(body);
    const Span span = body.empty() ? Span() : Span{body.front().span.begin, body.back().span.end};
    // A yield decides what a call does before the body runs.
    if (is_generic || body.size() < 2 ||
        stand_in_of(outline, span).find("yield") != std::string_view::npos) {
      skeleton.lines.insert(skeleton.lines.end(), body.begin(), body.end());
      continue;
    }
    if (body.front().head == Head::Simple && may_be_string(stand_in_of(outline, body.front().span)))
      skeleton.lines.push_back(body.front());
    skeleton.lines.push_back(
        {.span = {span.end - 1, span.end}, .depth = header.depth + 1, .is_stub = true});
    skeleton.bodies.push_back(span);
  }
  return skeleton;
}

}  // namespace tsensor::syntax
