#include "analyzer/summary/model_summary.hpp"

#include <fmt/core.h>

#include <utility>

#include "analyzer/inspection/repeats.hpp"

namespace tsensor {
namespace {

/// Folds `rows`, and gives a number that is the same for lists that are alike.
std::size_t fold_rows(std::vector<LayerRow>& rows, Kinds& kinds) {
  std::vector<std::size_t> row_kinds;
  std::string list;
  for (LayerRow& row : rows) {
    const LayerCounts& counts = row.counts;
    row_kinds.push_back(kinds.of(fmt::format(
        "{}|{}|{}|{}|{}|{}|{} {}|{} {}|{}|{}|{}", without_numbers(row.name), row.type, row.inputs,
        row.outputs, row.has_failed, row.calls, counts.parameters.text, counts.parameters.is_exact,
        counts.multiply_adds.text, counts.multiply_adds.is_exact, counts.parameter_bytes.text,
        counts.output_bytes.text, fold_rows(row.parts, kinds))));
    list += fmt::format("{} ", row_kinds.back());
  }
  std::vector<Repeat> repeats = find_repeats(row_kinds, 1);
  // Two small layers read better than a series of two.
  std::erase_if(repeats, [&](const Repeat& repeat) {
    const LayerRow& row = rows[repeat.begin];
    return repeat.length == 1 && row.parts.empty() && row.name != rows[repeat.source].name;
  });
  const std::vector<std::size_t> originals = originals_of(repeats, rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    LayerRow& original = rows[originals[i]];
    original.copies += originals[i] != i ? 1 : 0;
    original.last_name = rows[i].name;
  }
  std::vector<LayerRow> kept;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (originals[i] == i) kept.push_back(std::move(rows[i]));
  }
  rows = std::move(kept);
  return kinds.of(std::move(list));
}

}  // namespace

void fold_repeats(std::vector<LayerRow>& rows) {
  Kinds kinds;
  fold_rows(rows, kinds);
}

}  // namespace tsensor
