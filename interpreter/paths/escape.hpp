#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "interpreter/syntax/summary.hpp"
#include "interpreter/values/functions.hpp"
#include "interpreter/values/native.hpp"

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
    std::uint64_t order = 0;
  };

  std::unordered_map<const Object*, Record> records;
  /// The attributes that those functions assign or change on objects other than their own.
  std::unordered_set<Name> assigned;
  std::unordered_set<Name> changed;
  /// For work that will be undone: what had escaped before it.
  const Escapes* outer = nullptr;
};

const Summary& summary_of(Interpreter& in, const Code& code);

/// Code that is not followed runs, and is given `values`.
void run_unknown_code(Interpreter& in, const Values& values, Reach reach = Reach::Given);
/// An attribute of an Unknown is set, and so perhaps that of any object that has escaped.
void store_through_unknown(Interpreter& in, Name name, const Value& value);
/// Stands in for a call that is not followed, and counts it as undecided.
Value skip_call(Interpreter& in, Function& function, const Arguments& arguments,
                std::string_view reason);
/// Gives up what `statement` may have done in `frame` without our seeing it.
void skip_statement(Interpreter& in, Frame& frame, const Node& statement);
/// Gives up what running `method` on `self` may change. With `keeps_layers` it is one that builds
/// the object, and that would build the same layers again.
void forget_changes(Interpreter& in, Instance& self, const Code& method, bool keeps_layers = false);
/// Opens a list or a dict, and leaves the objects in it as they are.
void forget_container(const Value& container);

}  // namespace tsensor
