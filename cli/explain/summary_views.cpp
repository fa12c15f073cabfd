#include "cli/explain/summary_views.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "cli/json.hpp"
#include "cli/strings.hpp"

namespace tsensor {
namespace {

using SummaryCells = std::array<std::string, 8>;
/// The columns before it are text, and are aligned to the left.
constexpr std::size_t kFirstCountColumn = 4;

void cut_at_depth(std::vector<LayerRow>& rows, int depth) {
  for (LayerRow& row : rows) depth == 0 ? row.parts.clear() : cut_at_depth(row.parts, depth - 1);
}

void arrange_rows(ModelSummary& summary, SummaryOptions options) {
  // Folding comes first, so that blocks which differ only below the depth stay apart.
  if (options.folds) fold_repeats(summary.rows);
  cut_at_depth(summary.rows, options.depth);
}

std::string bounded_text(const Count& count, const std::string& text) {
  if (!count.is_exact && count.number == 0) return "?";
  return fmt::format("{}{}{}", count.is_exact ? "" : "≥ ", count.is_estimate ? "~" : "", text);
}

std::string count_cell(const Count& count) { return bounded_text(count, count.text); }

std::string bytes_cell(const Count& count) {
  constexpr double kStep = 1000;
  if (!count.number || *count.number < 1000) return bounded_text(count, count.text + " B");
  auto scaled = static_cast<double>(*count.number) / kStep;
  std::string_view prefixes = "kMGTPE";
  for (; scaled >= kStep; scaled /= kStep) prefixes.remove_prefix(1);
  return bounded_text(count, fmt::format("{:.1f} {}B", scaled, prefixes.front()));
}

std::string name_cell(const LayerRow& row) {
  std::string text = row.name;
  if (row.copies > 1)
    text +=
        fmt::format("{} ×{}", row.last_name == row.name ? "" : " … " + row.last_name, row.copies);
  if (!row.calls.empty()) text += fmt::format(" ({} calls)", row.calls);
  return row.is_shared ? text + " (shared)" : text;
}

class SummaryTable {
 public:
  SummaryTable(const ModelSummary& summary, Palette palette)
      : summary_(summary), palette_(palette) {
    add_rows(summary.rows, 0, false);
    const LayerCounts& total = summary.total;
    const bool is_called = std::ranges::any_of(summary.rows, has_call);
    table_.push_back({"Total", "", "", "", count_cell(total.parameters),
                      is_called ? count_cell(total.multiply_adds) : "",
                      bytes_cell(total.parameter_bytes),
                      is_called ? bytes_cell(total.output_bytes) : ""});
  }

  std::string text() const {
    std::array<int, std::tuple_size_v<SummaryCells>> widths{};
    for (const SummaryCells& cells : table_) {
      for (std::size_t i = 0; i < cells.size(); ++i)
        widths[i] = std::max(widths[i], display_width(cells[i]));
    }
    std::string out;
    for (const SummaryCells& cells : table_) {
      std::string line;
      for (std::size_t i = 0; i < cells.size(); ++i) {
        const std::string gap(widths[i] - display_width(cells[i]), ' ');
        line +=
            (i < kFirstCountColumn ? printable(cells[i]) + gap : gap + printable(cells[i])) + "  ";
      }
      line.erase(line.find_last_not_of(' ') + 1);
      const bool is_frame = &cells == &table_.front() || &cells == &table_.back();
      out += (is_frame ? palette_.paint(Ink::Bold, line) : line) + '\n';
    }
    for (const std::string& note : notes()) out += printable(note) + '\n';
    return out;
  }

 private:
  static bool has_call(const LayerRow& row) {
    return row.is_called || std::ranges::any_of(row.parts, has_call);
  }

  void add_rows(const std::vector<LayerRow>& rows, std::size_t depth, bool is_under_idle) {
    for (const LayerRow& row : rows) {
      const LayerCounts& counts = row.counts;
      const bool has_work = row.is_called || counts.multiply_adds.number != 0;
      table_.push_back({std::string(2 * depth, ' ') + name_cell(row), row.type,
                        has_call(row) || is_under_idle ? row.inputs : "not called",
                        row.has_failed ? "fails" : row.outputs, count_cell(counts.parameters),
                        has_work ? count_cell(counts.multiply_adds) : "",
                        bytes_cell(counts.parameter_bytes),
                        row.is_called && !row.has_failed ? bytes_cell(counts.output_bytes) : ""});
      has_copies_ = has_copies_ || row.copies > 1 || !row.calls.empty();
      add_rows(row.parts, depth + 1, !has_call(row));
    }
  }

  std::vector<std::string> notes() const {
    std::vector<std::string> notes;
    if (summary_.frozen_parameters.number != 0)
      notes.push_back(count_cell(summary_.frozen_parameters) +
                      " of the parameters are not trained.");
    if (has_copies_)
      notes.emplace_back("A row for several layers or calls gives the counts of one.");
    if (!summary_.letters.empty())
      notes.push_back(joined(summary_.letters, ", ") +
                      (summary_.letters.size() == 1 ? " stands for a size that is not known."
                                                    : " stand for sizes that are not known."));
    const auto is_bound = [](const std::string& cell) {
      return cell == "?" || cell.starts_with("≥");
    };
    if (std::ranges::any_of(table_.back(), is_bound))
      notes.emplace_back("A count with ≥ or ? leaves out what was not followed, or is not known.");
    if (summary_.total.parameter_bytes.is_estimate || summary_.total.output_bytes.is_estimate)
      notes.emplace_back("Bytes with ~ take a dtype that is not known for float32.");
    if (!summary_.left_out.empty())
      notes.push_back("Never called, and left out: " + joined(summary_.left_out, ", ") + ".");
    return notes;
  }

  const ModelSummary& summary_;
  Palette palette_;
  std::vector<SummaryCells> table_{
      {"Layer", "Type", "Input", "Output", "Parameters", "Multiply-adds", "Weights", "Outputs"}};
  bool has_copies_ = false;
};

Json count_json(const Count& count) {
  return {{"value", count.number ? Json(*count.number) : Json(replaced(count.text, ",", ""))},
          {"exact", count.is_exact && !count.is_estimate}};
}

Json counts_json(const LayerCounts& counts) {
  return {{"parameters", count_json(counts.parameters)},
          {"multiply_adds", count_json(counts.multiply_adds)},
          {"parameter_bytes", count_json(counts.parameter_bytes)},
          {"output_bytes", count_json(counts.output_bytes)}};
}

Json layers_json(const std::vector<LayerRow>& rows) {
  Json layers = Json::array();
  for (const LayerRow& row : rows) {
    Json layer = {{"name", row.name},        {"type", row.type},        {"input", row.inputs},
                  {"output", row.outputs},   {"called", row.is_called}, {"failed", row.has_failed},
                  {"shared", row.is_shared}, {"copies", row.copies}};
    if (!row.calls.empty()) layer["calls"] = row.calls;
    layer.update(counts_json(row.counts));
    layer["layers"] = layers_json(row.parts);
    layers.push_back(std::move(layer));
  }
  return layers;
}

}  // namespace

std::string render_summary_table(ModelSummary summary, SummaryOptions options, Palette palette) {
  arrange_rows(summary, options);
  if (!summary.rows.empty()) return SummaryTable(summary, palette).text();
  const Count& cost = summary.total.multiply_adds;
  if (cost.number == 0) return "No layer is built or called.\n";
  return printable(fmt::format("No layer is built or called. Multiply-adds in all: {}",
                               count_cell(cost))) +
         '\n';
}

std::string render_summary_json(ModelSummary summary, SummaryOptions options) {
  arrange_rows(summary, options);
  Json total = counts_json(summary.total);
  total["frozen_parameters"] = count_json(summary.frozen_parameters);
  return dump({{"layers", layers_json(summary.rows)},
               {"total", total},
               {"left_out", summary.left_out}},
              2) +
         '\n';
}

}  // namespace tsensor
