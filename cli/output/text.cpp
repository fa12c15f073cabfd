#include "cli/output/text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/output/causes.hpp"
#include "cli/output/excerpt.hpp"

namespace tsensor {
namespace {

/// A longer chain of calls loses its middle.
constexpr std::size_t kMostCalls = 8;
constexpr std::size_t kLongestCall = 80;

Ink ink_of(Severity severity) {
  if (severity == Severity::Error) return Ink::Red;
  return severity == Severity::Warning ? Ink::Yellow : Ink::Cyan;
}

/// Keeps a message's line breaks, but indents what follows so that it cannot pass for our own.
std::string printable_lines(std::string_view text) {
  std::string out;
  for (std::size_t end = 0; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1)) {
    out += printable(text.substr(0, end)) + "\n  | ";
  }
  return out + printable(text);
}

std::string calls_of(const Diagnostic& diagnostic, Palette palette) {
  const std::vector<Location>& calls = diagnostic.called_from;
  std::string out;
  for (std::size_t depth = 0; depth < calls.size(); ++depth) {
    if (depth >= kMostCalls / 2 && calls.size() - depth > kMostCalls / 2) {
      if (depth == kMostCalls / 2) {
        out += fmt::format("... {}\n", counted(calls.size() - kMostCalls, "more call"));
      }
      continue;
    }
    const Location& call = calls[calls.size() - 1 - depth];
    std::string text(call.text().substr(0, call.text().find('\n')));
    if (text.size() > kLongestCall) text.resize(text.rfind(' ', kLongestCall) + 1);
    if (text.size() < call.text().size()) text += "...";
    out += fmt::format("{} {}: {}\n", palette.paint(Ink::Blue, "called from"),
                       printable(position_text(call)), printable(text));
  }
  return out;
}

int margin_for(const Location& location) {
  return static_cast<int>(std::to_string(location.end.line).size());
}

std::string details_of(const Diagnostic& diagnostic, Palette palette) {
  const auto elsewhere = [&](const Location& location) {
    // A name such as `<entry>` leads nowhere.
    return location.file == diagnostic.location.file || location.file.starts_with('<')
               ? std::string()
               : fmt::format(" ({})", printable(position_text(location)));
  };
  std::string out;
  if (!diagnostic.cause.empty()) out += printable(diagnostic.cause) + "\n";
  for (const Note& note : diagnostic.notes) {
    out +=
        fmt::format("{}: {}{}\n", palette.paint(Ink::Cyan, "note"), printable_lines(note.message),
                    note.location ? elsewhere(*note.location) : "");
    if (note.has_excerpt && note.location)
      out += render_excerpt({.location = *note.location}, margin_for(*note.location), Ink::Cyan,
                            palette);
  }
  for (const Hint& hint : diagnostic.hints) {
    out += fmt::format("{}: {}{}\n", palette.paint(Ink::Green, "help"),
                       printable_lines(hint.message), elsewhere(hint.location));
  }
  out += calls_of(diagnostic, palette);
  if (diagnostic.launch.empty()) return out;
  return out + fmt::format("{} {}\n", palette.paint(Ink::Blue, "launched as"),
                           printable(diagnostic.launch));
}

}  // namespace

std::string heading_of(const Diagnostic& diagnostic, Palette palette) {
  return palette.paint(ink_of(diagnostic.severity),
                       fmt::format("{}[{}]", name_of(diagnostic.severity), diagnostic.code));
}

std::string position_text(const Location& location) {
  return fmt::format("{}:{}{}:{}", location.file,
                     location.cell != 0 ? fmt::format("cell {}:", location.cell) : "",
                     location.begin.line, location.begin.column);
}

std::string plain_details(const Diagnostic& diagnostic) {
  std::string text = printable_lines(diagnostic.message) + "\n" + details_of(diagnostic, {});
  text.pop_back();
  return text;
}

std::string render_diagnostic(const Diagnostic& diagnostic, Palette palette) {
  const Location& location = diagnostic.location;
  const int margin = margin_for(location);
  std::string out =
      fmt::format("{}: {}\n{:{}}{} {}\n", heading_of(diagnostic, palette),
                  palette.paint(Ink::Bold, printable_lines(diagnostic.message)), "", margin,
                  palette.paint(Ink::Blue, "-->"), printable(position_text(location)));
  if (!location.lines.empty()) {
    out += render_excerpt(diagnostic, margin, ink_of(diagnostic.severity), palette);
  }
  return out + details_of(diagnostic, palette);
}

std::string render_diagnostics(const Report& report, Palette palette) {
  std::string out;
  for (const Diagnostic& diagnostic : report.diagnostics) {
    out += render_diagnostic(diagnostic, palette) + "\n";
  }
  return out;
}

std::string render_summary(const Report& report, Palette palette) {
  const int errors = count_of(report.diagnostics, Severity::Error);
  const int warnings = count_of(report.diagnostics, Severity::Warning);
  std::string found = errors == 0 ? palette.paint(Ink::Green, "No errors")
                                  : "Found " + palette.paint(Ink::Red, counted(errors, "error"));
  if (warnings != 0) {
    found += (errors == 0 ? " but " : " and ") +
             palette.paint(Ink::Yellow, counted(warnings, "warning"));
  }
  return unchecked_networks_line(report) +
         fmt::format("{} in {}; {} proved, {} undecided.\n", found, counted(report.files, "file"),
                     counted(report.tally.proved(), "operation"), report.tally.undecided());
}

std::string render_text(const Report& report, Palette palette) {
  return render_diagnostics(report, palette) + render_summary(report, palette);
}

std::string render_concise(const Report& report, Palette palette) {
  std::string out;
  for (const Diagnostic& diagnostic : report.diagnostics) {
    std::string message = diagnostic.message;
    if (!diagnostic.launch.empty()) message += fmt::format(" (launched as {})", diagnostic.launch);
    std::ranges::replace(message, '\n', ' ');
    // In a CI log, a line that starts with `::` is a command.
    if (diagnostic.location.file.starts_with("::")) out += "./";
    out += fmt::format("{}: {}: {}\n",
                       palette.paint(Ink::Bold, printable(position_text(diagnostic.location))),
                       heading_of(diagnostic, palette), printable(message));
  }
  return out + render_summary(report, palette);
}

}  // namespace tsensor
