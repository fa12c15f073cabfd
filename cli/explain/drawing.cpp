#include "cli/explain/drawing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "analyzer/inspection/source_tree.hpp"
#include "cli/output/formats.hpp"
#include "cli/strings.hpp"

namespace tsensor {
namespace {

// In pixels.
constexpr int kLabelAdvance = 7;
constexpr int kLabelHeight = 14;
constexpr int kCodeBaseline = 15;
constexpr int kBoxTop = 28;
constexpr int kGap = 6;
constexpr int kLongestEdge = 96;
constexpr int kShortestEdge = 12;
constexpr int kUnitEdge = 6;
constexpr int kUnknownEdge = 40;
/// Keeps a 2 x 2 matrix small.
constexpr int kLongestElement = 12;

constexpr std::string_view kStyle = R"(
svg text { font-family: "DejaVu Sans Mono", Menlo, Consolas, monospace; fill: #1f2328; white-space: pre }
svg .code { font-size: 15px }
svg .label { font-size: 11px; fill: #444c56 }
svg .faint { fill: #6e7781 }
svg .box { stroke: #57606a; stroke-width: 1; stroke-linejoin: round }
svg .shade { fill: #000; opacity: 0.1 }
svg .red { fill: #c62828; font-weight: bold }
svg .clash { stroke: #c62828; stroke-width: 3; stroke-linecap: round }
svg .rule { stroke: #afb8c1 }
)";

/// A hue for each kind of dtype, darker for more bits.
std::string colour_of(DType dtype) {
  if (dtype == DType::Unknown) return "#eaeef2";
  const DTypeKind kind = kind_of(dtype);
  const int hue = kind == DTypeKind::Float     ? 140
                  : kind == DTypeKind::Complex ? 280
                  : kind == DTypeKind::Bool    ? 50
                  : kind == DTypeKind::String  ? 25
                                               : 210;
  const auto bytes = static_cast<int>(std::min<std::size_t>(item_size(dtype), 8));
  return fmt::format("hsl({}, 55%, {}%)", hue, 90 - 3 * bytes);
}

std::string text_element(int x, int y, std::string_view style, std::string_view anchor,
                         std::string_view text) {
  return fmt::format(R"(<text x="{}" y="{}" class="{}" text-anchor="{}">{}</text>)", x, y, style,
                     anchor, xml_escaped(text));
}

int label_width(std::string_view text) { return kLabelAdvance * display_width(text); }

/// The last two axes are a box's face and the one before is its depth. Others are written below.
class Box {
 public:
  Box(const ShapeTree& tree, const TensorSummary& tensor, double scale)
      : tree_(tree), tensor_(tensor), rank_(static_cast<int>(tensor.axes.size())) {
    const auto edge = [&](int back) {
      if (back > rank_) return kUnitEdge;
      const std::optional<std::int64_t> size = tensor.axes[rank_ - back].number;
      if (!size) return kUnknownEdge;
      const auto length = static_cast<int>(static_cast<double>(*size) * scale);
      return *size <= 1 ? kUnitEdge : std::max(length, kShortestEdge);
    };
    width_ = edge(1);
    height_ = edge(2);
    depth_ = rank_ > 2 ? std::max(edge(3) / 2, kUnitEdge) : 0;
    left_ = std::max(label_width(label(2)), label_width(label(3)) - depth_ / 2) + kGap;
  }

  Drawing draw() const {
    const int top = kLabelHeight + depth_;
    const int right = left_ + width_;
    const int bottom = top + height_;
    const std::string fill = colour_of(tensor_.dtype);
    std::string out =
        fmt::format(R"(<rect class="box" x="{}" y="{}" width="{}" height="{}" fill="{}"/>)", left_,
                    top, width_, height_, fill);
    if (depth_ > 0) {
      const std::string sides =
          fmt::format("M{0} {1}l{2} -{2}h{3}v{4}l-{2} {2}V{1}zM{5} {1}l{2} -{2}", left_, top,
                      depth_, width_, height_, right);
      out += fmt::format(R"(<path class="box" d="{0}" fill="{1}"/><path class="shade" d="{0}"/>)",
                         sides, fill);
    }
    const auto add_edge = [&](int back, int x, int y, std::string_view anchor,
                              const std::string& path) {
      if (back > rank_) return;
      out += text_element(x, y, clashes(back) ? "label red" : "label", anchor, label(back));
      if (clashes(back)) out += fmt::format(R"(<path class="clash" d="{}"/>)", path);
    };
    const int middle = left_ + depth_ + width_ / 2;
    add_edge(1, middle, kLabelHeight - 4, "middle",
             fmt::format("M{} {}h{}", left_ + depth_, kLabelHeight, width_));
    add_edge(2, left_ - 4, top + std::max(height_ / 2 + 4, depth_ > 0 ? 11 : 0), "end",
             fmt::format("M{} {}v{}", left_, top, height_));
    add_edge(3, left_ + depth_ / 2 - 5, top - depth_ / 2, "end",
             fmt::format("M{0} {1}l{2} -{2}", left_, top, depth_));

    std::string leading;
    bool leading_clashes = false;
    for (int back = rank_; back > 3; --back) {
      leading += (leading.empty() ? "" : " × ") + label(back);
      leading_clashes = leading_clashes || clashes(back);
    }
    if (!leading.empty()) leading += " of these";
    const std::string dtype(tensor_.dtype == DType::Unknown ? "" : name_of(tensor_.dtype));
    const int centre = left_ + (width_ + depth_) / 2;
    int baseline = bottom;
    const int reach = std::max({centre, middle - centre + label_width(label(1)) / 2,
                                label_width(dtype) / 2, label_width(leading) / 2});
    if (!leading.empty()) {
      out += text_element(centre, baseline += kLabelHeight, leading_clashes ? "label red" : "label",
                          "middle", leading);
    }
    out += text_element(centre, baseline += kLabelHeight, "label faint", "middle", dtype);
    return {
        fmt::format(R"svg(<g transform="translate({} 0)"><title>{}</title>{}</g>)svg",
                    reach - centre, xml_escaped(tree_.text + ": " + tree_.observed.text()), out),
        2 * reach, baseline + kGap};
  }

 private:
  std::string label(int back) const { return back <= rank_ ? tensor_.axes[rank_ - back].text : ""; }
  bool clashes(int back) const { return std::ranges::count(tree_.clashing_axes, rank_ - back) > 0; }

  const ShapeTree& tree_;
  const TensorSummary& tensor_;
  int rank_;
  int width_ = 0;
  int height_ = 0;
  int depth_ = 0;
  int left_ = 0;
};

/// Lays a statement's text out from left to right, leaving room for the boxes.
class Layout {
 public:
  Layout(const SourceFile& file, const ExplainedStatement& statement)
      : file_(file), statement_(statement) {}

  Drawing draw() && {
    for (const ShapeTree& target : statement_.targets) choose(target, true);
    const bool shows_result = !drawn_.empty();
    if (statement_.value) choose_in_value(*statement_.value, shows_result);
    std::ranges::sort(drawn_, {}, [](const ShapeTree* tree) { return tree->span.begin; });
    if (drawn_.empty() && result_ == nullptr && !statement_.has_failed) return {};
    std::uint32_t at = statement_.span.begin;
    for (const ShapeTree* tree : drawn_) {
      if (tree->span.begin < at) continue;
      add_code({at, tree->span.begin});
      add_box(*tree, tree->text);
      at = tree->span.end;
    }
    add_code({at, statement_.span.end});
    if (result_ != nullptr) {
      add_text(" → ", "code faint");
      add_box(*result_, "result");
    }
    return std::move(drawing_);
  }

  Drawing draw(const InnerFailure& inner) && {
    for (const ShapeTree& operand : inner.operands) drawn_.push_back(&operand);
    add_text("  in ", "code faint");
    add_text(inner.title, "code red");
    for (const ShapeTree* operand : drawn_) {
      add_text(operand == drawn_.front() ? ": " : ", ", "code faint");
      add_box(*operand, operand->text);
    }
    return std::move(drawing_);
  }

 private:
  /// Picks the operands of the failing op, and elsewhere the innermost tensors.
  void choose(const ShapeTree& tree, bool is_whole) {
    if (tree.has_failed) red_ = tree.mark.end > tree.mark.begin ? tree.mark : tree.span;
    const std::size_t before = drawn_.size();
    if (!tree.observed.tensor || !(is_whole || tree.is_reference)) {
      for (const ShapeTree& child : tree.children) choose(child, tree.has_failed);
    }
    if (tree.observed.tensor && drawn_.size() == before) drawn_.push_back(&tree);
  }

  void choose_in_value(const ShapeTree& value, bool shows_result) {
    if (shows_result && value.children.empty() && !value.is_reference && !statement_.has_failed)
      return;
    const bool is_failed_store = statement_.has_failed && value.observed.tensor.has_value();
    choose(value, is_failed_store);
    // The op that failed is the `=` or the `+=` itself.
    if (is_failed_store && red_.end == 0 && !statement_.targets.empty()) {
      const std::string_view head = file_.text_of({statement_.span.begin, value.span.begin});
      const std::size_t sign = head.rfind('=');
      if (sign != head.npos)
        red_ = {statement_.span.begin + static_cast<std::uint32_t>(sign), value.span.begin};
    }
    if (!shows_result && value.observed.tensor && drawn_.back() != &value) result_ = &value;
  }

  double scale() const {
    std::int64_t largest = 1;
    const auto take_in = [&](const ShapeTree* tree) {
      if (tree == nullptr || !tree->observed.tensor) return;
      const auto& axes = tree->observed.tensor->axes;
      for (const auto& axis : std::span(axes).last(std::min<std::size_t>(axes.size(), 3))) {
        largest = std::max(largest, axis.number.value_or(1));
      }
    };
    std::ranges::for_each(drawn_, take_in);
    take_in(result_);
    return std::min<double>(kLongestElement, kLongestEdge / static_cast<double>(largest));
  }

  void add_text(const std::string& text, std::string_view style) {
    // Some viewers drop the spaces at the ends of a text, whatever the style says.
    const std::string_view words = trimmed(text);
    if (!words.empty()) {
      const int x = cursor_ + kCodeAdvance * display_width(text.substr(0, text.find(words)));
      drawing_.elements += text_element(x, kCodeBaseline, style, "start", words);
      drawing_.height = std::max(drawing_.height, kBoxTop);
    }
    cursor_ += kCodeAdvance * display_width(text);
    drawing_.width = std::max(drawing_.width, cursor_);
  }

  void add_code(Span span) {
    const std::uint32_t red_begin = std::clamp(red_.begin, span.begin, span.end);
    const std::uint32_t red_end = std::clamp(red_.end, red_begin, span.end);
    add_text(on_one_line(file_.text_of({span.begin, red_begin})), "code");
    add_text(on_one_line(file_.text_of({red_begin, red_end})), "code red");
    add_text(on_one_line(file_.text_of({red_end, span.end})), "code");
  }

  void add_box(const ShapeTree& tree, const std::string& text) {
    if (!tree.observed.tensor) return;
    const Drawing box = Box(tree, *tree.observed.tensor, scale()).draw();
    const int text_width = kCodeAdvance * display_width(text);
    // The code runs on unbroken, unless this box would run into the last.
    const int centre = std::max(cursor_ + text_width / 2, boxes_end_ + box.width / 2);
    drawing_.elements += text_element(centre, kCodeBaseline,
                                      &tree == result_ ? "code faint" : "code", "middle", text);
    drawing_.elements += fmt::format(R"(<path class="rule" d="M{} {}h{}"/>)",
                                     centre - text_width / 2, kCodeBaseline + kGap, text_width);
    drawing_.elements += fmt::format(R"svg(<g transform="translate({} {})">{}</g>)svg",
                                     centre - box.width / 2, kBoxTop, box.elements);
    cursor_ = centre + text_width / 2;
    boxes_end_ = centre + box.width / 2 + kGap;
    drawing_.width = std::max(cursor_, boxes_end_);
    drawing_.height = std::max(drawing_.height, kBoxTop + box.height);
  }

  const SourceFile& file_;
  const ExplainedStatement& statement_;
  std::vector<const ShapeTree*> drawn_;
  /// What a statement without a target gives.
  const ShapeTree* result_ = nullptr;
  Span red_;
  /// Where the next text goes, and where the next box may start.
  int cursor_ = 0;
  int boxes_end_ = 0;
  Drawing drawing_;
};

}  // namespace

std::string_view drawing_style() { return kStyle; }

Drawing draw_statement(const SourceFile& file, const ExplainedStatement& statement) {
  Drawing drawing = Layout(file, statement).draw();
  if (!statement.inner_failure) return drawing;
  const Drawing inner = Layout(file, statement).draw(*statement.inner_failure);
  drawing.elements +=
      fmt::format(R"svg(<g transform="translate(0 {})">{}</g>)svg", drawing.height, inner.elements);
  return {std::move(drawing.elements), std::max(drawing.width, inner.width),
          drawing.height + inner.height};
}

}  // namespace tsensor
