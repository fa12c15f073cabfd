#include "cli/lsp/presentation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "analyzer/cause.hpp"
#include "cli/output/text.hpp"
#include "cli/project/files.hpp"
#include "cli/uri.hpp"

namespace tsensor::lsp {
namespace {

constexpr int kTypeHint = 1;
constexpr std::size_t kLongestHoveredText = 60;

const Location* location_in(const Diagnostic& diagnostic, const std::string& name) {
  if (diagnostic.location.file == name) return &diagnostic.location;
  const auto& calls = diagnostic.called_from;
  const auto call = std::ranges::find(calls.rbegin(), calls.rend(), name, &Location::file);
  return call != calls.rend() ? &*call : nullptr;
}

std::string full_message_of(const Diagnostic& diagnostic, const std::string& name) {
  std::string message = diagnostic.message;
  if (!diagnostic.cause.empty()) message += "\n" + diagnostic.cause;
  if (diagnostic.location.file != name) {
    message = fmt::format("{}: {}", position_text(diagnostic.location), message);
  } else if (!diagnostic.called_from.empty() && diagnostic.called_from[0].file != name) {
    const Location& call = diagnostic.called_from[0];
    message += fmt::format("\ncalled from {} of {}", call.line_name(), call.file);
  }
  for (const Note& note : diagnostic.notes) message += "\nnote: " + note.message;
  if (!diagnostic.launch.empty()) message += "\nlaunched as " + diagnostic.launch;
  return message;
}

}  // namespace

std::optional<Region> region_of(const Location& location, const OpenFiles& files) {
  if (const Buffer* buffer = files.named(display_path(location.file))) {
    const Part* part = buffer->part_at(location);
    if (part == nullptr) return std::nullopt;
    return Region{part->uri, buffer->range_of(location)};
  }
  if (location.cell != 0 || location.file.starts_with('<')) return std::nullopt;
  return Region{uri_of(absolute_path(location.file)), Range::of(location)};
}

std::optional<Region> anchor_of(const Diagnostic& diagnostic, const std::string& name,
                                const OpenFiles& files) {
  if (const Location* own = location_in(diagnostic, name)) return region_of(*own, files);
  if (region_of(diagnostic.location, files)) return std::nullopt;
  return region_of(Location::start_of(name), files);
}

Json json_of(const Diagnostic& diagnostic, const std::string& name, const OpenFiles& files) {
  const Location* own = location_in(diagnostic, name);
  Json related = Json::array();
  const auto relate = [&](const Location& at, std::string_view text) {
    const std::optional<Region> region = region_of(at, files);
    if (!region) return;
    related.push_back(
        {{"location", {{"uri", region->uri}, {"range", region->range.json()}}}, {"message", text}});
  };
  if (own != &diagnostic.location) relate(diagnostic.location, "the failing expression");
  for (const Note& note : diagnostic.notes) {
    if (note.location) relate(*note.location, note.message);
  }
  for (const Location& call : diagnostic.called_from) {
    if (&call != own) relate(call, "called from here");
  }
  return {{"range", anchor_of(diagnostic, name, files).value_or(Region()).range.json()},
          {"severity", static_cast<int>(diagnostic.severity) + 1},
          {"code", diagnostic.code},
          {"source", "tsensor"},
          {"message", full_message_of(diagnostic, name)},
          {"relatedInformation", related}};
}

Json quick_fixes_for(const Diagnostic& diagnostic, const std::string& name,
                     const OpenFiles& files) {
  Json actions = Json::array();
  for (const Hint& hint : diagnostic.hints) {
    const std::optional<Region> region = region_of(hint.location, files);
    if (!region) continue;
    const Json edit = {{"range", region->range.json()}, {"newText", hint.replacement}};
    Json action = {{"title", hint.message},
                   {"kind", "quickfix"},
                   {"diagnostics", Json::array({json_of(diagnostic, name, files)})}};
    action["edit"]["changes"][region->uri].push_back(edit);
    actions.push_back(std::move(action));
  }
  return actions;
}

Json hover_at(const OpenFiles::Spot& spot, Point point, const ShapeIndex& shapes) {
  const SourceFile& source = shapes.file();
  const std::optional<std::uint32_t> offset = spot.buffer->offset_in(source, *spot.part, point);
  const auto entry = offset ? shapes.at(*offset) : std::nullopt;
  if (!entry) return nullptr;
  const std::string code = compact_source(source.text_of(entry->span));
  const std::string lead = code.size() <= kLongestHoveredText ? code + ": " : "";
  return {{"contents", {{"kind", "plaintext"}, {"value", lead + entry->text}}},
          {"range", spot.buffer->range_of(Location::of(source, entry->span)).json()}};
}

Json inlay_hints_in(const OpenFiles::Spot& spot, const Range& range, const ShapeIndex& shapes) {
  const SourceFile& source = shapes.file();
  const auto begin = spot.buffer->offset_in(source, *spot.part, range.start);
  const auto end = spot.buffer->offset_in(source, *spot.part, range.end);
  Json hints = Json::array();
  if (!begin || !end) return hints;
  for (const ShapeIndex::Entry& entry : shapes.targets()) {
    if (entry.span.end < *begin || entry.span.begin > *end) continue;
    const Range target = spot.buffer->range_of(Location::of(source, entry.span));
    hints.push_back(
        {{"position", target.end.json()}, {"label", ": " + entry.text}, {"kind", kTypeHint}});
  }
  return hints;
}

}  // namespace tsensor::lsp
