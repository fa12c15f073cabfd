#include "analyzer/diagnostic.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace tsensor {
namespace {

/// The file that was being checked.
const std::string& starting_file(const Diagnostic& diagnostic) {
  return (diagnostic.called_from.empty() ? diagnostic.location : diagnostic.called_from[0]).file;
}

/// Says on `kept` how else the same place fails.
void note_repeat(Diagnostic& kept, const Diagnostic& repeat) {
  constexpr int kMostRepeatsNoted = 3;
  constexpr std::string_view kLead = "it also fails ";
  const bool has_other_launch = !repeat.launch.empty() && repeat.launch != kept.launch;
  const bool has_other_caller =
      !repeat.called_from.empty() && starting_file(repeat) != starting_file(kept);
  const auto is_repeat = [&](const Note& note) { return note.message.starts_with(kLead); };
  if (kept.severity != Severity::Error || !(has_other_launch || has_other_caller) ||
      std::ranges::count_if(kept.notes, is_repeat) >= kMostRepeatsNoted)
    return;
  Note note{std::string(kLead)};
  if (has_other_launch) {
    note.message += "under the launch " + repeat.launch;
  } else {
    note.location = repeat.called_from[0];
    note.message += "when called from " + note.location->line_name() + " of " + note.location->file;
  }
  if (repeat.message != kept.message) note.message += ": " + repeat.message;
  if (std::ranges::find(kept.notes, note.message, &Note::message) == kept.notes.end())
    kept.notes.push_back(std::move(note));
}

}  // namespace

std::string_view name_of(Severity severity) {
  switch (severity) {
    case Severity::Error:
      return "error";
    case Severity::Warning:
      return "warning";
    case Severity::Note:
      break;
  }
  return "note";
}

std::optional<Severity> parse_severity(std::string_view name) {
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note}) {
    if (name_of(severity) == name) return severity;
  }
  return std::nullopt;
}

Location Location::of(const SourceFile& source, Span span) {
  const std::string& text = source.text();
  span.end = std::min(span.end, static_cast<std::uint32_t>(text.size()));
  span.begin = std::min(span.begin, span.end);
  while (span.end > span.begin && text[span.end - 1] == '\n') --span.end;
  const std::size_t first = span.begin == 0 ? 0 : text.rfind('\n', span.begin - 1) + 1;
  const std::size_t last = std::min(text.find('\n', span.end), text.size());
  Location location{.file = source.path(),
                    .span = span,
                    .begin = source.position_of(span.begin),
                    .end = source.position_of(span.end),
                    .lines = text.substr(first, last - first),
                    .lines_offset = static_cast<std::uint32_t>(first)};
  const auto next =
      std::ranges::upper_bound(source.cells, location.begin.line, {}, &CellStart::line);
  if (next != source.cells.begin()) {
    const CellStart& start = *(next - 1);
    location.cell = start.cell;
    location.begin.line -= start.line - 1;
    location.end.line -= start.line - 1;
  }
  return location;
}

Location Location::around(const SourceFile& source, Span span, const Location* earlier) {
  constexpr std::uint32_t kMostBytesAround = 512;
  const std::string_view text = source.text();
  const std::uint32_t first = span.begin - std::min(span.begin, kMostBytesAround);
  const std::string_view before = source.text_of({first, span.begin});
  const std::string_view after =
      text.substr(std::min<std::size_t>(span.end, text.size()), kMostBytesAround);
  const bool starts_near = first == 0 || before.find('\n') != std::string_view::npos;
  const bool ends_near = after.size() < kMostBytesAround || after.find('\n') != after.npos;
  if ((starts_near && ends_near) || source.text_of(span).find('\n') != std::string_view::npos)
    return of(source, span);

  const bool follows = earlier != nullptr && earlier->file == source.path() &&
                       earlier->span.begin <= span.begin &&
                       source.text_of({earlier->span.begin, span.begin}).find('\n') == text.npos;
  const Location start = follows ? Location() : of(source, {span.begin, span.begin});
  const Location& known = follows ? *earlier : start;
  const auto position_of = [&](std::uint32_t offset) {
    const auto characters = std::ranges::count_if(
        source.text_of({known.span.begin, offset}),
        [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; });
    return Position{known.begin.line, known.begin.column + static_cast<int>(characters)};
  };
  const std::string_view lead = before.substr(before.rfind('\n') + 1);
  const auto offset = static_cast<std::uint32_t>(span.begin - lead.size());
  return {
      .file = source.path(),
      .span = span,
      .begin = position_of(span.begin),
      .end = position_of(span.end),
      .lines =
          std::string(source.text_of({offset, span.end})).append(after.substr(0, after.find('\n'))),
      .lines_offset = offset,
      .cell = known.cell};
}

std::string Location::line_name() const {
  return "line " + std::to_string(begin.line) +
         (cell != 0 ? " of cell " + std::to_string(cell) : "");
}

Location Location::start_of(std::string path) {
  return {.file = std::move(path), .begin = {1, 1}, .end = {1, 1}};
}

TensorSummary TensorSummary::of(const Tensor& tensor) {
  TensorSummary summary{.dtype = tensor.dtype, .device = tensor.device};
  const Shape shape = tensor.shape.resolved();
  if (shape.is_open()) summary.axes.push_back({std::nullopt, "..."});
  for (const Size size : shape.sizes) summary.axes.push_back({size.known(), size.to_string()});
  return summary;
}

std::string TensorSummary::shape_text() const {
  std::string text = "(";
  for (const Axis& axis : axes) text += (text.size() > 1 ? ", " : "") + axis.text;
  return text + (axes.size() == 1 && !is_shape_unknown() ? ",)" : ")");
}

std::string TensorSummary::text() const {
  return dtype == DType::Unknown ? shape_text() : shape_text() + " " + std::string(name_of(dtype));
}

void sort_and_merge(std::vector<Diagnostic>& diagnostics) {
  const auto key = [](const Diagnostic& diagnostic) {
    const Location& at = diagnostic.location;
    return std::tie(at.file, at.span.begin, at.span.end, diagnostic.code);
  };
  // A launch tells the most, then a caller in another file, then any caller.
  std::ranges::stable_sort(diagnostics, {}, [&](const Diagnostic& each) {
    return std::tuple(key(each), each.launch.empty(), starting_file(each) == each.location.file,
                      each.called_from.empty());
  });
  std::vector<Diagnostic> merged;
  for (Diagnostic& each : diagnostics) {
    if (!merged.empty() && key(merged.back()) == key(each)) {
      note_repeat(merged.back(), each);
    } else {
      merged.push_back(std::move(each));
    }
  }
  diagnostics = std::move(merged);
}

int count_of(const std::vector<Diagnostic>& diagnostics, Severity severity) {
  return static_cast<int>(std::ranges::count(diagnostics, severity, &Diagnostic::severity));
}

}  // namespace tsensor
