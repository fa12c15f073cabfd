#pragma once

#include <cstdint>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "interpreter/observer.hpp"

namespace tsensor {

class Interpreter;

/// Failures that may come from a path or an argument that the real program never has.
class Doubts {
 public:
  /// Notes that an expression in the user's source was evaluated without a failure.
  void note_success(const Node& node) { succeeded_.insert(&node); }
  /// Notes a failure that is about to be reported. False if it should not be.
  bool admit(const Interpreter& in, const Failure& failure);
  /// The failures in the arm of an unknown condition that did well at another time. The condition
  /// may be just what keeps the wrong shapes out of that arm.
  std::vector<Place> unfounded() const;

  /// Set while a layer is tried with its defaults, which need not be a valid choice together.
  bool is_trying_defaults = false;
  /// Counts the complaints about arguments that were held back for that reason.
  std::int64_t withheld = 0;

 private:
  struct Guarded {
    Place place;
    /// What the arm was evaluating; null once the failure has been seen under no condition.
    const Node* guarded = nullptr;
  };

  std::unordered_set<const Node*> succeeded_;
  std::unordered_map<const Node*, Guarded> failures_;
};

}  // namespace tsensor
