#pragma once

#include <set>

#include "cli/commands/command.hpp"
#include "cli/project/workspace.hpp"

/// What the commands that evaluate files have in common.
namespace tsensor {

/// These two throw UsageError.
std::optional<CacheFolder> cache_of(const Invocation& invocation);
Workspace::Options workspace_options(const Invocation& invocation);

/// Checks the command's one operand, with the user's settings applied to the report.
Report check_operand(Workspace& workspace, const Invocation& invocation,
                     const Inspectors& inspectors = {});

Option show_undecided_option();
/// Makes the remedies that are commands repeat where this one looks for things, and under a bare
/// `--show-undecided` in a text format puts the causes in the place of the sites.
void present_undecided(Report& report, const Invocation& invocation);
int exit_status(const Report& report);

/// Sends what a program prints to standard output, and notes its writes on standard error.
class OutputPrinter final : public Inspector {
 public:
  void on_output(std::string_view text) override;
  void on_skipped_write(Place place) override;

 private:
  std::set<const Node*> noted_;
};

}  // namespace tsensor
