#pragma once

#include <vector>

#include "interpreter/syntax/tree.hpp"

namespace tsensor {

/// What running a Code may touch outside its own variables, the code nested in it included.
struct Summary {
  /// A name, and where it lives as seen from the Code's own frame.
  struct Variable {
    Name name;
    Binding binding;
  };
  /// Where an object is kept.
  struct Holders {
    std::vector<Variable> variables;
    /// Attributes of the first parameter, and of anything else.
    std::vector<Name> own_attributes;
    std::vector<Name> attributes;
    bool has_parameter = false;
  };
  /// The arguments of the calls of a function that is named outside the Code.
  struct Call {
    Variable callee;
    Holders arguments;
  };

  std::vector<Variable> used;
  /// Every attribute that it names.
  std::vector<Name> mentioned;
  Holders assigned;
  /// Those whose list, dict, set or tensor it changes in place.
  Holders changed;
  std::vector<Call> calls;
  /// Whether it sets attributes by computed names: of any object, and of its first parameter.
  bool assigns_any = false;
  bool assigns_any_own = false;
};

/// Worked out once, for all threads.
const Summary& summary_of(const Code& code);

}  // namespace tsensor
