#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cli/explain/drawing.hpp"
#include "cli/explain/views.hpp"
#include "cli/output/formats.hpp"
#include "cli/output/text.hpp"
#include "cli/strings.hpp"

namespace tsensor {
namespace {

// In pixels.
constexpr int kMargin = 16;
constexpr int kGutter = 56;
constexpr int kRowGap = 10;
constexpr int kMessageAdvance = 8;
constexpr int kMessageHeight = 20;

constexpr std::string_view kPageStyle = R"(
body { margin: 2rem; color: #1f2328; background: #fff; font-family: system-ui, sans-serif }
h1 { font-size: 1.2rem }
table { border-collapse: collapse }
th, td, pre { font: 15px/20px "DejaVu Sans Mono", Menlo, Consolas, monospace; white-space: pre }
th { color: #6e7781; padding: 0 1rem 0 0.5rem; text-align: right; vertical-align: top }
td { padding: 0 1rem 0 0 }
td svg { vertical-align: top }
tr.plain td { color: #6e7781 }
tr.failed { background: #fff5f5 }
pre { font-size: 13px; padding: 1rem; background: #f6f8fa; overflow-x: auto }
)";

/// What a picture says under the statement that failed.
std::vector<std::string> captions_of(const Report& report) {
  const auto error = std::ranges::find(report.diagnostics, Severity::Error, &Diagnostic::severity);
  if (error == report.diagnostics.end()) return {};
  std::vector<std::string> captions{error->message};
  if (!error->hints.empty()) captions.push_back("help: " + error->hints.front().message);
  return captions;
}

std::string table_row(std::string_view style, int line, const std::string& content) {
  return fmt::format("<tr class=\"{}\"><th scope=\"row\">{}</th><td>{}</td></tr>\n", style, line,
                     content);
}

}  // namespace

std::string render_svg(const SourceFile& file, Statements statements, const Report& report,
                       std::size_t left_out) {
  std::string body;
  int width = 0;
  int y = kMargin;
  const auto add_caption = [&](const std::string& caption, std::string_view style) {
    body += fmt::format("<text x=\"{}\" y=\"{}\" class=\"{}\" font-size=\"13\">{}</text>\n",
                        kGutter, y + kRowGap, style, xml_escaped(caption));
    width = std::max(width, kMessageAdvance * display_width(caption));
    y += kMessageHeight;
  };
  for (const ExplainedStatement& statement : statements) {
    const Drawing drawing = draw_statement(file, statement);
    if (drawing.width == 0) continue;
    body += fmt::format(
        R"svg(<g transform="translate({} {})"><text x="-{}" y="15" class="code faint" text-anchor="end">{}</text>{}</g>)svg"
        "\n",
        kGutter, y, kMargin, statement.first_line, drawing.elements);
    width = std::max(width, drawing.width);
    y += drawing.height + kRowGap;
    if (!statement.has_failed) continue;
    std::string_view style = "red";
    for (const std::string& caption : captions_of(report))
      add_caption(caption, std::exchange(style, "faint"));
    y += kRowGap;
  }
  if (left_out > 0) {
    add_caption(fmt::format("Not drawn: {} that only {} tensors. --unfold draws all.",
                            counted(static_cast<long>(left_out), "statement"),
                            left_out == 1 ? "initialises" : "initialise"),
                "faint");
    y += kRowGap;
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img" xml:space="preserve">
<title>The shapes in {2}</title>
<style>{3}</style>
<rect width="100%" height="100%" fill="#fff"/>
{4}</svg>
)",
      kGutter + width + kMargin, y, xml_escaped(file.path()), drawing_style(), body);
}

std::string render_html(const SourceFile& file, Statements statements, const Report& report) {
  std::string rows;
  int next_line = 1;
  const auto add_plain_lines = [&](int end) {
    for (; next_line < end; ++next_line) {
      rows += table_row("plain", next_line, xml_escaped(file.line(next_line)));
    }
  };
  for (const ExplainedStatement& statement : statements) {
    const Drawing drawing = draw_statement(file, statement);
    if (drawing.width == 0) continue;
    add_plain_lines(statement.first_line);
    const std::string_view line = file.line(statement.first_line);
    const std::string_view indent = line.substr(0, line.find_first_not_of(" \t"));
    rows += table_row(
        statement.has_failed ? "failed" : "drawn", statement.first_line,
        fmt::format(R"({}<svg width="{}" height="{}" role="img" aria-label="{}">{}</svg>)",
                    xml_escaped(indent), drawing.width + kCodeAdvance, drawing.height,
                    xml_escaped(trimmed(line)), drawing.elements));
    next_line = std::max(next_line, statement.last_line + 1);
  }
  add_plain_lines(last_line_shown(file, statements) + 1);
  const std::string diagnostics(trimmed(render_diagnostics(report, Palette())));
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}{2}</style>
</head>
<body>
<h1>{0}</h1>
<table>
{3}</table>
{4}</body>
</html>
)",
                     xml_escaped(file.path()), kPageStyle, drawing_style(), rows,
                     diagnostics.empty() ? "" : "<pre>" + xml_escaped(diagnostics) + "</pre>\n");
}

}  // namespace tsensor
