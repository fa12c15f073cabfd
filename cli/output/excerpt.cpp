#include "cli/output/excerpt.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <vector>

namespace tsensor {
namespace {

/// A longer expression shows only its first and last lines and those that are labelled.
constexpr std::size_t kMostLines = 8;
/// A longer line shows only this many bytes, around its first underline.
constexpr std::uint32_t kLongestLine = 240;
constexpr std::uint32_t kContextBytes = 40;
constexpr std::string_view kCut = "...";

struct Underline {
  Span span;
  /// Empty for the op itself.
  std::string label;
};

struct Line {
  int number = 0;
  Span span;
  std::vector<Underline> underlines;
};

std::string label_of(const Diagnostic& diagnostic, const TensorSummary& tensor) {
  std::string label = diagnostic.code == "dtype-mismatch" ? tensor.text() : tensor.shape_text();
  if (diagnostic.code == "device-mismatch" && tensor.device != Device::Unknown) {
    label += tensor.device == Device::Cpu    ? " on cpu"
             : tensor.device == Device::Cuda ? " on cuda"
                                             : " on meta";
  }
  return label;
}

/// The op first, so that operands are drawn over it.
std::vector<Underline> underlines_of(const Diagnostic& diagnostic) {
  const bool has_mark = diagnostic.mark.end > diagnostic.mark.begin && !diagnostic.operands.empty();
  std::vector<Underline> underlines = {{has_mark ? diagnostic.mark : diagnostic.location.span}};
  for (const TensorOperand& operand : diagnostic.operands) {
    Underline& last = underlines.back();
    const std::string label = label_of(diagnostic, operand.tensor);
    if (!last.label.empty() && last.span.begin == operand.span.begin) {
      last.label += ", " + label;
    } else {
      underlines.push_back({operand.span, label});
    }
  }
  return underlines;
}

class Excerpt {
 public:
  Excerpt(const Diagnostic& diagnostic, int margin, Ink ink, Palette palette)
      : location_(diagnostic.location), margin_(margin), ink_(ink), palette_(palette) {
    split_lines();
    for (const Underline& underline : underlines_of(diagnostic)) place(underline);
  }

  std::string render() {
    add_row("", "");
    bool is_eliding = false;
    for (const Line& line : lines_) {
      const bool is_shown = lines_.size() <= kMostLines || !line.underlines.empty() ||
                            &line == &lines_.front() || &line == &lines_.back();
      if (is_shown) add_line(line);
      if (!is_shown && !is_eliding) out_ += palette_.paint(Ink::Blue, kCut) + "\n";
      is_eliding = !is_shown;
    }
    add_row("", "");
    return out_;
  }

 private:
  struct Label {
    int column = 0;
    std::string text;
  };

  std::string_view text_of(std::uint32_t begin, std::uint32_t end) const {
    return std::string_view(location_.lines).substr(begin - location_.lines_offset, end - begin);
  }

  void split_lines() {
    const std::string& text = location_.lines;
    int number = location_.begin.line;
    for (std::size_t start = 0; start <= text.size();) {
      const std::size_t end = std::min(text.find('\n', start), text.size());
      lines_.push_back({number++,
                        {static_cast<std::uint32_t>(location_.lines_offset + start),
                         static_cast<std::uint32_t>(location_.lines_offset + end)}});
      start = end + 1;
    }
  }

  /// What spans several lines is underlined on the first.
  void place(Underline underline) {
    for (Line& line : lines_) {
      if (underline.span.begin < line.span.begin || underline.span.begin > line.span.end) continue;
      underline.span.end = std::min(underline.span.end, line.span.end);
      line.underlines.push_back(std::move(underline));
      return;
    }
  }

  Span visible_part(const Line& line) const {
    Span part = line.span;
    if (part.end - part.begin <= kLongestLine) return part;
    std::uint32_t first = line.underlines.empty() ? part.begin : part.end;
    for (const Underline& underline : line.underlines)
      first = std::min(first, underline.span.begin);
    if (first - part.begin > kContextBytes) part.begin = first - kContextBytes;
    part.end = std::min(part.end, part.begin + kLongestLine);
    const auto is_mid_character = [&](std::uint32_t at) {
      return at < line.span.end && (text_of(at, at + 1).front() & 0xC0) == 0x80;
    };
    while (is_mid_character(part.begin)) ++part.begin;
    while (is_mid_character(part.end)) ++part.end;
    return part;
  }

  void add_line(const Line& line) {
    const Span part = visible_part(line);
    const std::string lead(part.begin > line.span.begin ? kCut : "");
    add_row(std::to_string(line.number), lead + printable(text_of(part.begin, part.end)) +
                                             std::string(part.end < line.span.end ? kCut : ""));
    const auto column_of = [&](std::uint32_t offset) {
      return display_width(lead) + display_width(text_of(part.begin, std::min(offset, part.end)));
    };
    std::string marks;
    std::vector<Label> labels;
    for (const Underline& underline : line.underlines) {
      if (underline.span.begin > part.end) continue;
      const int begin = column_of(underline.span.begin);
      const int end = std::max(column_of(underline.span.end), begin + 1);
      marks.resize(std::max<std::size_t>(marks.size(), end), ' ');
      std::fill(marks.begin() + begin, marks.begin() + end, underline.label.empty() ? '^' : '-');
      if (!underline.label.empty()) labels.push_back({begin, printable(underline.label)});
    }
    std::ranges::stable_sort(labels, {}, &Label::column);
    if (!marks.empty()) add_labels(marks, labels);
  }

  /// The last label follows the marks if nothing stands between; the others hang below.
  void add_labels(const std::string& marks, std::span<const Label> labels) {
    std::string row;
    for (std::size_t at = 0; at < marks.size();) {
      const std::size_t end = std::min(marks.find_first_not_of(marks[at], at), marks.size());
      const std::string run = marks.substr(at, end - at);
      row += marks[at] == ' ' ? run : palette_.paint(marks[at] == '^' ? ink_ : Ink::Blue, run);
      at = end;
    }
    if (!labels.empty() && marks.find_first_not_of('-', labels.back().column) == marks.npos) {
      row += " " + palette_.paint(Ink::Blue, labels.back().text);
      labels = labels.first(labels.size() - 1);
    }
    add_row("", row);
    if (!labels.empty()) add_row("", palette_.paint(Ink::Blue, stems(labels)));
    for (; !labels.empty(); labels = labels.first(labels.size() - 1)) {
      std::string hanging = stems(labels);
      hanging.pop_back();
      add_row("", palette_.paint(Ink::Blue, hanging + labels.back().text));
    }
  }

  static std::string stems(std::span<const Label> labels) {
    std::string row(labels.back().column + 1, ' ');
    for (const Label& label : labels) row[label.column] = '|';
    return row;
  }

  void add_row(std::string_view number, const std::string& text) {
    out_ += palette_.paint(Ink::Blue, fmt::format("{:>{}} |", number, margin_));
    out_ += (text.empty() ? "" : " ") + text + "\n";
  }

  const Location& location_;
  int margin_;
  Ink ink_;
  Palette palette_;
  std::vector<Line> lines_;
  std::string out_;
};

}  // namespace

std::string render_excerpt(const Diagnostic& diagnostic, int margin, Ink ink, Palette palette) {
  return Excerpt(diagnostic, margin, ink, palette).render();
}

}  // namespace tsensor
