#include "cli/lsp/buffer.hpp"

#include <algorithm>

#include "cli/project/sources.hpp"
#include "interpreter/syntax/cells.hpp"

namespace tsensor::lsp {
namespace {

/// The cells as a notebook's file would have them, so that one reader decides what is checked.
std::string stored_form_of(const std::vector<Part>& cells) {
  Json stored = Json::array();
  for (const Part& cell : cells) {
    stored.push_back({{"cell_type", cell.is_python ? "code" : "raw"},
                      {"source", cell.is_python ? cell.text : ""},
                      {"metadata", {{"tags", cell.tags}}}});
  }
  return dump({{"cells", stored}});
}

}  // namespace

bool Buffer::is_notebook() const { return syntax::is_notebook_name(name()); }

bool Buffer::matches_disk() const {
  try {
    return !is_notebook() && is_regular_file(name()) &&
           read_file(absolute_path(name())) == parts_[0].text;
  } catch (const ReadError&) {
    return false;
  }
}

SharedSource Buffer::source() const {
  const std::scoped_lock lock(mutex_);
  if (!source_) {
    source_ = parse_source(name(), is_notebook() ? stored_form_of(parts_) : parts_[0].text,
                           Novelty::Edit);
  }
  return source_;
}

const Part* Buffer::part_at(const Location& location) const {
  const std::size_t index = std::max(location.cell, 1) - 1;
  return index < parts_.size() ? &parts_[index] : nullptr;
}

Range Buffer::range_of(const Location& location) const {
  Range range = Range::of(location);
  for (Point* point : {&range.start, &range.end}) point->character += dropped_from(point->line);
  return range;
}

std::optional<std::uint32_t> Buffer::offset_in(const SourceFile& parsed, const Part& part,
                                               Point point) const {
  point.character -= dropped_from(point.line);
  if (!is_notebook()) return offset_of(point, parsed.text());
  for (const syntax::Cell& cell : syntax::cells_in(parsed.text())) {
    if (&parts_[cell.number - 1] == &part)
      return cell.span.begin + offset_of(point, parsed.text_of(cell.span));
  }
  return std::nullopt;
}

int Buffer::dropped_from(std::int64_t line) const {
  return line == 0 && !is_notebook() && parts_[0].text.starts_with("\xEF\xBB\xBF") ? 1 : 0;
}

}  // namespace tsensor::lsp
