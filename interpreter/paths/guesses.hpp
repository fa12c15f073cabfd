#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_set>
#include <vector>

#include "interpreter/observer.hpp"

/// What the current path takes for granted. Whether a failure on it is an error is for the
/// observer to judge.
namespace tsensor {

/// An undecided condition, or a loop of unknown length, that a path has come through.
struct Guard {
  const Node* node = nullptr;
  /// Whether it may be there to keep some callers or some turns out. One on a tensor's values, or
  /// a loop, is not.
  bool may_select = false;
  bool is_about_shapes = false;
  /// False once its arms have ended and it lasts only because one of them left early.
  bool is_open = true;
};

struct Guesses {
  /// Those that hold for whatever runs now, outermost first.
  std::vector<Guess> open;
  /// A failure with more other paths than `paths` may be an artefact of this loop's first turn.
  struct UnsettledLoop {
    Place place;
    std::size_t paths = SIZE_MAX;
  } unsettled;
  /// Where failures were held back, by the kind of guess that they rested on.
  struct Held {
    Guess::Kind kind;
    const Node* node;
  };
  std::vector<Held> held;
  /// The conditions that stand for the truth of a tensor's value.
  std::unordered_set<std::int64_t> value_tests;
  /// Whether the running code works on a layer that nothing in the program builds.
  bool is_on_built_layer = false;

  bool is_open(Guess::Kind kind) const;
  /// The failures held for a guess of `kind`, after the first `earlier` of any kind.
  std::vector<const Node*> held_since(std::size_t earlier, Guess::Kind kind) const;
};

/// Holds a guess for the length of a scope.
class Guessing {
 public:
  Guessing(Guesses& guesses, Guess guess) : guesses_(guesses) { guesses.open.push_back(guess); }
  Guessing(const Guessing&) = delete;
  Guessing& operator=(const Guessing&) = delete;
  ~Guessing() { guesses_.open.pop_back(); }

 private:
  Guesses& guesses_;
};

/// The guesses that a failure which has just happened rests on.
std::vector<Guess> guesses_behind(const Interpreter& in, const Failure& failure);
/// Where the current path first became one of several; its file is null if it has not.
Place first_fork(const Interpreter& in);

}  // namespace tsensor
