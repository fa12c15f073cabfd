#pragma once

#include <cstdint>
#include <optional>

#include "interpreter/values/value.hpp"

namespace tsensor {

class Interpreter;

enum class Step : std::uint8_t {
  Item,
  Done,
  /// Any number of items may follow, and the value given describes them all. Asking again gives
  /// the same answer.
  Unknown,
};

class Iterator : public Object {
 public:
  static constexpr ObjectKind kKind = ObjectKind::Iterator;
  Iterator() : Object(kKind) {}

  Step next(Interpreter& in, Value& item) {
    if (!lost_) return advance(in, item);
    item = any_item(in);
    return Step::Unknown;
  }
  /// The undo log does not rewind iterators. So one that the program holds is given up, with this
  /// call, before it advances on a path that may not be taken.
  void lose_if_branched() { lost_ = lost_ || predates_branch(); }
  void lose() { lost_ = true; }
  bool is_lost() const { return lost_; }

  /// A long loop runs its first turns, settles on `any_item`, then skips to its last turn. An
  /// iterator that can count what remains overrides all three.
  virtual std::optional<std::int64_t> remaining() const { return std::nullopt; }
  virtual void skip(std::int64_t /*count*/) {}
  /// Describes every remaining item at once, without advancing.
  virtual Value any_item(Interpreter& /*in*/) { return Value::unknown(); }
  /// Whether it is known never to run out.
  virtual bool is_endless() const { return false; }
  /// The functions that advancing may run, and the values that it works on.
  virtual Values sources() const { return {}; }

 private:
  virtual Step advance(Interpreter& in, Value& item) = 0;

  bool lost_ = false;
};

}  // namespace tsensor
