#pragma once

#include <climits>
#include <string>

#include "analyzer/summary/model_summary.hpp"
#include "cli/output/terminal.hpp"

namespace tsensor {

struct SummaryOptions {
  /// How many levels of sublayers get rows. The counts take in all of them.
  int depth = INT_MAX;
  bool folds = true;
};

std::string render_summary_table(ModelSummary summary, SummaryOptions options, Palette palette);
std::string render_summary_json(ModelSummary summary, SummaryOptions options);

}  // namespace tsensor
