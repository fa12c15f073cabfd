#pragma once

#include <vector>

#include "interpreter/interpreter.hpp"
#include "interpreter/values/joiner.hpp"

namespace tsensor {

/// The variables that each turn of a loop sets before anything can read them. What one turn leaves
/// there cannot change the next, so a change in them is no reason for another turn.
class TurnValues {
 public:
  /// Before the turn.
  TurnValues(Activation& act, const Node& loop);
  /// These two go around the join of the states before and after it.
  void take_out();
  void put_back(Joiner& joiner);

 private:
  struct Held {
    const Node* variable;
    Value before;
    Value after;
    bool is_optional = false;
  };
  bool is_optional(const Node& variable) const;
  void store(const Held& held, Value value);

  Frame& frame_;
  std::vector<Held> held_;
};

}  // namespace tsensor
