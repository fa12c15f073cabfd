#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "analyzer/diagnostic.hpp"
#include "analyzer/undecided/unseen.hpp"

namespace tsensor {

/// The operations and assertions that were reached, counted once for each source expression. One
/// is proved only if every evaluation of it was.
class Tally {
 public:
  void add(const std::string& file, Span span, bool is_proved);
  void merge(const Tally& other);
  /// Adds only the expressions that this tally lacks.
  void fill_in(const Tally& other);
  bool has(const std::string& file, Span span) const;
  int proved() const { return count(true); }
  int undecided() const { return count(false); }

  /// For the cache. A new field has to be named here too.
  static auto fields(auto& tally) {
    auto& [files] = tally;
    return std::tie(files);
  }

 private:
  int count(bool is_proved) const;

  std::map<std::string, std::map<std::uint64_t, bool>> files_;
};

struct Variable {
  std::string name;
  TensorSummary tensor;
};

/// All that came of checking one file, or several.
struct Report {
  std::vector<Diagnostic> diagnostics;
  Tally tally;
  Unseen unseen;
  /// The top-level names that end up holding a dense tensor.
  std::vector<Variable> variables;
  /// Whether computing values might settle something that is undecided.
  bool wants_data = false;
  /// Whether the evaluation was a dynamic one.
  bool has_values = false;
  /// Whether it took some input of unknown rank to have a batch axis, or to lack one.
  bool has_guessed_batch_axis = false;
  /// Whether it gave an option of the script's its default.
  bool has_taken_defaults = false;
  /// The statements that it evaluated, those of the library models included.
  std::int64_t steps = 0;
  int files = 1;

  bool has_errors() const { return count_of(diagnostics, Severity::Error) > 0; }
};

}  // namespace tsensor
