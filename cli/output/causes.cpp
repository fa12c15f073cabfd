#include "cli/output/causes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <span>
#include <vector>

#include "cli/output/terminal.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kMostCausesShown = 10;

/// `first`, and how many more there are.
std::string networks_text(const std::string& first, std::size_t count) {
  if (count == 1) return first;
  return fmt::format("{} and {}", first, counted(static_cast<long>(count) - 1, "other network"));
}

std::string what_it_blocks(const RankedCause& ranked) {
  std::string sites =
      fmt::format("leaves {} undecided", counted(std::ssize(ranked.notes), "operation"));
  if (ranked.networks.empty()) return sites;
  return fmt::format("keeps {} from running on known shapes{}",
                     networks_text(ranked.networks.front().name, ranked.networks.size()),
                     ranked.notes.empty() ? "" : ", and " + sites);
}

Diagnostic note_on_cause(const RankedCause& ranked, bool is_concise) {
  const RootCause& cause = ranked.cause;
  Diagnostic note{.code = "undecided",
                  .severity = Severity::Note,
                  .location = cause.location,
                  .message = cause.message};
  if (cause.kind != "unsettled") note.message += "; this " + what_it_blocks(ranked);
  for (const Remedy& remedy : cause.remedies)
    note.hints.push_back({remedy.advice + ": " + remedy.text, "", cause.location});
  if (is_concise && !note.hints.empty()) note.message += "; " + note.hints.front().message;
  return note;
}

Diagnostic note_on_other_causes(std::span<const RankedCause> others) {
  long sites = 0;
  for (const RankedCause& each : others) sites += std::ssize(each.notes);
  return {.code = "undecided",
          .severity = Severity::Note,
          .location = others.front().cause.location,
          .message =
              fmt::format("{}, from this one on, leave {} undecided; "
                          "--show-undecided=all lists every site",
                          counted(std::ssize(others), "more cause"), counted(sites, "operation"))};
}

}  // namespace

void show_causes(Report& report, bool is_concise) {
  const std::vector<RankedCause> ranked = rank_causes(report.unseen, report.diagnostics);
  // The configuration may have made errors of them, and those stay.
  std::erase_if(report.diagnostics, [](const Diagnostic& each) {
    return each.severity == Severity::Note &&
           (each.code == "undecided" || each.code == "unmodelled");
  });
  // To stand for only one more would save nothing.
  const std::size_t shown = ranked.size() > kMostCausesShown + 1 ? kMostCausesShown : ranked.size();
  for (const RankedCause& cause : std::span(ranked).first(shown))
    report.diagnostics.push_back(note_on_cause(cause, is_concise));
  if (shown < ranked.size())
    report.diagnostics.push_back(note_on_other_causes(std::span(ranked).subspan(shown)));
}

std::string unchecked_networks_line(const Report& report) {
  const std::vector<UncheckedNetwork> networks = report.unseen.unchecked();
  if (networks.empty()) return {};
  const Location& at = networks.front().location;
  const std::string first =
      fmt::format("{} ({}:{}{})", networks.front().name, at.file,
                  at.cell != 0 ? fmt::format("cell {}:", at.cell) : "", at.begin.line);
  return printable(networks_text(first, networks.size())) + " never ran on known shapes" +
         (report.unseen.causes.empty() ? "; --show-undecided says why.\n" : ".\n");
}

}  // namespace tsensor
