#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "interpreter/evaluator.hpp"

namespace tsensor {

inline constexpr std::string_view kLastResult = "_";

/// Only the prompt binds `_` to a result. Its entries are also evaluated again and saved as a
/// script, so one whose result is read is rewritten there as an assignment.
class LastResult {
 public:
  /// The last of `entries` has given a result.
  void note_result(std::vector<SharedSource>& entries);
  /// `source` is about to be evaluated after `entries`.
  void note_reads(const SourceFile& source, std::vector<SharedSource>& entries);

 private:
  void spell_out(std::vector<SharedSource>& entries);

  /// The entry that gave `_` its value, until it is rewritten.
  std::optional<std::size_t> giver_;
  /// Whether a function names `_`, so that any later entry may read it.
  bool is_read_by_function_ = false;
};

}  // namespace tsensor
