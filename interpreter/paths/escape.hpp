#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "interpreter/scoped.hpp"
#include "interpreter/syntax/summary.hpp"
#include "interpreter/values/functions.hpp"
#include "interpreter/values/native.hpp"
#include "runtime/flat_map.hpp"

/// What reaches code that is not followed stays within its reach, and each later run of such code
/// makes Unknown of whatever it may have written.
namespace tsensor {

/// What such code may do with an object, from least to most.
enum class Reach : std::uint8_t {
  /// Whatever the functions within its reach are written to do.
  Through,
  /// Change its lists, dicts and tensors too.
  Aliased,
  /// Set any attribute too, unless it is a layer. This does not last.
  Given,
  /// Set even a layer's. Nor does this.
  Rebuilt,
};

struct Escapes {
  /// A variable of a module or a frame, and what the functions within reach do with it.
  struct Variable {
    Summary::Variable place;
    bool is_assigned = false;
    bool is_changed = false;
  };
  struct Record {
    Value object;
    Reach reach = Reach::Through;
    /// For a module or a frame.
    std::vector<Variable> variables;
    /// For a parameter, its layer.
    Value owner;
  };

  std::unordered_map<const Object*, Record> records;
  /// The instances, classes and modules among them, in the order that they escaped.
  std::vector<AttributeHolder*> holders;
  /// The attributes that those functions assign or change on objects other than their own.
  FlatSet<Name> assigned;
  FlatSet<Name> changed;
  /// For work that will be undone: what had escaped before it.
  const Escapes* outer = nullptr;
};

/// While this lives, what escapes does so only until it goes, for work that will be undone.
class TentativeEscapes {
 public:
  explicit TentativeEscapes(Interpreter& in);
  TentativeEscapes(const TentativeEscapes&) = delete;
  TentativeEscapes& operator=(const TentativeEscapes&) = delete;
  ~TentativeEscapes() { escapes_ = std::move(earlier_); }

 private:
  Escapes& escapes_;
  Escapes earlier_;
  Scoped<Values> lost_;
};

/// Code that is not followed runs, and is given `values`.
void run_unknown_code(Interpreter& in, const Values& values, Reach reach = Reach::Given);
/// Does now what the next such run would do to the lost objects that were made `since` then.
void escape_lost(Interpreter& in, std::uint64_t since);
/// For a call of a library that gave Unknown, and so may have kept or called any function that it
/// got.
void escape_callbacks(Interpreter& in, const Values& arguments);
/// An attribute of an Unknown is set, and so perhaps that of any object that has escaped.
void store_through_unknown(Interpreter& in, Name name, const Value& value);

}  // namespace tsensor
