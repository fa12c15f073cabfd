#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "interpreter/syntax/cells.hpp"
#include "interpreter/syntax/magics.hpp"

namespace tsensor::syntax {

/// A magic, a shell line or a request for help that is not evaluated.
struct Command {
  Span span;
  MagicEffect effect;
};

/// What `%timeit` runs: many times, and in a scope of its own.
struct TimedCode {
  /// From the magic on.
  Span span;
  std::uint32_t first_statement = 0;
};

/// A notebook's text with IPython's syntax taken out, and no token moved. A command has become a
/// `0`. Prompts, margins and prefixes such as `%time` have become form feeds, which do not indent.
struct Translation {
  std::string python;
  /// All three are in order.
  std::vector<Cell> cells;
  std::vector<Command> commands;
  std::vector<TimedCode> timed;
};

/// The result has views into `text`.
Translation translate_cells(std::string_view text);

}  // namespace tsensor::syntax
