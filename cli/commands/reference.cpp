#include <fmt/core.h>

#include "analyzer/rules.hpp"
#include "cli/catalogue.hpp"
#include "cli/commands/command.hpp"
#include "cli/output/terminal.hpp"
#include "cli/strings.hpp"

namespace tsensor {
namespace {

std::string rule_list() {
  std::string out;
  for (const Rule& rule : rules()) {
    out += fmt::format("{:<26}{:<9}{}{}\n", rule.code, name_of(rule.severity), rule.summary,
                       rule.is_default ? "" : " Off by default.");
  }
  return out;
}

/// Indents the examples in place of their fences.
std::string page_of(const Rule& rule, Palette palette) {
  std::string out = palette.paint(Ink::Bold, rule.code) + "\n\n";
  bool is_example = false;
  for (const std::string_view line : split(trimmed(rule.page), '\n')) {
    if (line.starts_with("```")) {
      is_example = !is_example;
    } else {
      out += fmt::format("{}{}\n", is_example && !line.empty() ? "    " : "", line);
    }
  }
  return out;
}

int show_rule(const Invocation& invocation) {
  if (invocation.operands.empty()) {
    write(stdout, rule_list());
    return kExitClean;
  }
  const std::string& code = invocation.operands.front();
  const Rule* rule = find_rule(code);
  if (rule == nullptr) throw UsageError(unknown_code(code));
  write(stdout, page_of(*rule, Palette::of(stdout)));
  return kExitClean;
}

int show_ops(const Invocation& invocation) {
  write(stdout, invocation.operands.empty()
                    ? describe_modules()
                    : describe_op(invocation.operands.front(), Palette::of(stdout)));
  return kExitClean;
}

}  // namespace

Command ops_command() {
  return {"ops", "[NAME]", "Lists what is modelled, or describes a module or an op", {}, show_ops};
}

Command rule_command() {
  return {"rule", "[CODE]", "Says what a diagnostic means, or lists them all", {}, show_rule};
}

}  // namespace tsensor
