#include "interpreter/syntax/cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "interpreter/syntax/file_names.hpp"
#include "interpreter/syntax/ipython.hpp"

namespace tsensor::syntax {
namespace {

constexpr std::string_view kCellTitle = "# cell ";
constexpr std::string_view kRaisesMark = ", which may raise";

}  // namespace

void append_cell(std::string& text, int number, bool may_raise, std::string_view source) {
  text += fmt::format("{}{}{}{}\n", kCellMark, kCellTitle, number, may_raise ? kRaisesMark : "");
  for (const char c : source) text += c == kCellMark ? ' ' : c;
  text += '\n';
}

bool is_notebook_name(std::string_view path) { return has_ending(path, ".ipynb"); }

bool is_notebook(std::string_view path, std::string_view text) {
  return is_notebook_name(path) && text.starts_with(kCellMark);
}

std::vector<Cell> cells_in(std::string_view text) {
  std::vector<Cell> cells;
  for (std::size_t mark = 0; mark < text.size();) {
    const std::string_view header = text.substr(mark, text.find('\n', mark) - mark);
    const std::size_t begin = std::min(mark + header.size() + 1, text.size());
    mark = std::min(text.find(kCellMark, begin), text.size());
    Cell cell{.may_raise = header.ends_with(kRaisesMark),
              .span = {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(mark)}};
    const std::string_view number = header.substr(std::min(1 + kCellTitle.size(), header.size()));
    std::from_chars(number.begin(), number.end(), cell.number);
    cells.push_back(cell);
  }
  return cells;
}

std::uint32_t end_of_cell(const SourceFile& file, std::uint32_t offset) {
  const std::string& text = file.text();
  return file.cells.empty() ? text.size() : std::min(text.find(kCellMark, offset), text.size());
}

std::string plain_python(std::string_view text) {
  const Translation translation = translate_cells(text);
  std::vector<Span> replaced;
  for (const Command& command : translation.commands) replaced.push_back(command.span);
  for (const TimedCode& timed : translation.timed) {
    replaced.push_back({timed.first_statement, timed.span.end});
  }
  std::ranges::sort(replaced, {}, [](Span span) { return std::pair(span.begin, ~span.end); });
  std::string script;
  auto next = replaced.begin();
  for (const Cell& cell : translation.cells) {
    if (cell.may_raise) continue;
    std::uint32_t at = cell.span.begin;
    for (; next != replaced.end() && next->begin < cell.span.end; ++next) {
      if (next->begin < at) continue;
      script.append(translation.python, at, next->begin - at).append("None");
      at = next->end;
    }
    script.append(translation.python, at, cell.span.end - at);
  }
  std::erase(script, '\f');
  return script;
}

}  // namespace tsensor::syntax
