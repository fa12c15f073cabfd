#pragma once

#include <string>
#include <vector>

#include "analyzer/hints/clues.hpp"

namespace tsensor::hints {

/// How the code at one place would write a size.
class SizeTerms {
 public:
  SizeTerms(const Clues& clues, Place place);

  /// A name in reach that holds this very size; empty if there is none.
  std::string name_of(Size size) const;
  /// The names in reach that hold the same number, and have a part in the failure.
  std::vector<std::string> namesakes_of(Size size) const;
  /// By its name, or as the arithmetic that gave it, or as a number.
  std::string spell(Size size, int depth = 0) const;

 private:
  struct Term {
    std::string text;
    Size value;
  };

  void gather(const Node& node, bool is_own_scope);

  const Clues& clues_;
  Place place_;
  /// Null at the top of a file.
  const Code* function_;
  std::vector<Term> terms_;
};

/// The axes that were flattened to give `size`, or that would be; none if it is no such product.
Sizes flattened_axes(const Clues& clues, Size size);
/// The lengths that were joined to give `size`; none if it did not come about that way.
Sizes joined_lengths(const Clues& clues, Size size);

}  // namespace tsensor::hints
