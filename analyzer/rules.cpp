#include "analyzer/rules.hpp"

#include <algorithm>
#include <vector>

namespace tsensor {
namespace {

constexpr std::string_view kManual =
#include "rules.md.inc"
    ;

Rule parse_rule(std::string_view section) {
  Rule rule{.code = section.substr(0, section.find('\n'))};
  rule.page = section.substr(section.find_first_not_of('\n', rule.code.size()));
  const std::string_view opening = rule.page.substr(0, rule.page.find('\n'));
  const std::string_view status = opening.substr(0, opening.find(": "));
  if (status.starts_with("Warning")) rule.severity = Severity::Warning;
  if (status.starts_with("Note")) rule.severity = Severity::Note;
  rule.is_default = !status.ends_with("off by default");
  rule.summary = opening.substr(std::min(status.size() + 2, opening.size()));
  return rule;
}

std::vector<Rule> parse_rules() {
  constexpr std::string_view kHeading = "\n## ";
  std::vector<Rule> found;
  for (std::size_t at = kManual.find(kHeading); at != std::string_view::npos;) {
    const std::size_t start = at + kHeading.size();
    at = kManual.find(kHeading, start);
    found.push_back(parse_rule(kManual.substr(start, at - start)));
  }
  return found;
}

}  // namespace

std::span<const Rule> rules() {
  static const std::vector<Rule> table = parse_rules();
  return table;
}

const Rule* find_rule(std::string_view code) {
  const auto found = std::ranges::find(rules(), code, &Rule::code);
  return found != rules().end() ? &*found : nullptr;
}

}  // namespace tsensor
