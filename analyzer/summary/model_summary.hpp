#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// What `tsensor explain --summary` shows, as plain data.
namespace tsensor {

struct Count {
  /// Empty if it depends on sizes that are not numbers.
  std::optional<std::int64_t> number = 0;
  /// `1,024` or `768*T + 64`.
  std::string text = "0";
  /// If not, it is a lower bound.
  bool is_exact = true;
  /// Whether it takes a dtype that is not known for float32.
  bool is_estimate = false;
};

struct LayerCounts {
  /// Those of the sublayers included, and a shared one once.
  Count parameters;
  Count parameter_bytes;
  Count multiply_adds;
  Count output_bytes;
};

/// One call of a layer, or a layer that is not called.
struct LayerRow {
  /// Within the layer above.
  std::string name;
  std::string type;
  std::string inputs;
  std::string outputs;
  bool is_called = true;
  bool has_failed = false;
  /// Whether rows above it have all of its parameters.
  bool is_shared = false;
  /// How many calls the program makes for this one; empty for one.
  std::string calls;
  /// How many rows that are alike it stands for, and the name of the last.
  std::size_t copies = 1;
  std::string last_name;
  LayerCounts counts;
  std::vector<LayerRow> parts;
};

struct ModelSummary {
  std::vector<LayerRow> rows;
  /// Where there are no rows, its multiply-adds are those of the whole program.
  LayerCounts total;
  Count frozen_parameters;
  /// The letters that stand for sizes which are not known.
  std::vector<std::string> letters;
  /// The networks that the program holds and that have no row.
  std::vector<std::string> left_out;
};

/// Replaces each series of neighbours that are alike with its first, at every depth.
void fold_repeats(std::vector<LayerRow>& rows);

}  // namespace tsensor
