#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "analyzer/driver.hpp"
#include "runtime/symbolic/spelling.hpp"

namespace tsensor {

struct Frame;

/// Follows an evaluation to learn what the program calls its unknown sizes. A size takes the name
/// of a variable that holds it, in the running function or one of its callers, or else says where
/// it was first seen. At any moment no two sizes have the same name: the second gets a prime.
class SizeNamer final : public Inspector, public SymbolNamer {
 public:
  /// Comes before any event.
  void follow(const Interpreter& in) { in_ = &in; }

  void on_value(Place place, const Value& value) override;
  void on_layer_entered(Place place, const LayerCall& call) override;
  void on_layer_left(const Value& result) override;

  std::optional<SymbolName> name_of(SymbolId symbol) override;
  void suggest(SymbolId symbol, std::string_view name) override;

 private:
  /// A better name replaces a worse one.
  enum class Merit : std::uint8_t { Invented, Expression, Axis, Setting, Variable };

  struct Sighting {
    SymbolName name;
    Merit merit = Merit::Invented;
    /// The serial number of the scope in which the name means something; 0 for all.
    std::int64_t scope = 0;
  };
  struct Variable {
    std::string name;
    Size size;
  };
  /// A variable whose number of axes was not known when it was first seen.
  struct Unranked {
    std::string name;
    /// Its shape, or else the symbol of the Unknown that it is.
    std::optional<Shape> shape;
    Size identity;
  };
  /// One run of a function or a module.
  struct Scope {
    const Frame* frame = nullptr;
    const Code* code = nullptr;
    std::int64_t serial = 0;
    /// The variables that hold an integer or may do so, in the order of their first values.
    std::vector<Variable> variables;
    std::vector<Unranked> unranked;
    /// The other names that have been printed here.
    std::map<std::string, SymbolId> lent;
    /// The expression that first gave a size each name.
    std::map<std::string, const Node*> givers;
    int invented = 0;
  };

  void enter_running_scope();
  void see_variable(std::string_view name, const Value& value);
  void see_integer(Place place, Size size);
  void see_axes(const Shape& shape, const std::string& holder, const Node* node, Merit merit);
  void record(SymbolId symbol, SymbolName name, Merit merit, const Node* giver);

  /// Null if it has none, or one whose scope has ended.
  const Sighting* sighting_of(SymbolId symbol) const;
  std::optional<SymbolName> variable_in(const Scope& scope, SymbolId symbol) const;
  /// The name that a symbol has, if no other has taken it.
  std::optional<SymbolName> wanted_name(SymbolId symbol) const;
  std::optional<SymbolName> unranked_axis(SymbolId symbol) const;
  /// Whether a formula is short, and is made of sizes with names.
  bool reads_well(SymbolId formula) const;
  std::string lend(const std::string& name, SymbolId symbol);

  const Interpreter* in_ = nullptr;
  /// Outermost first. It outlasts a failure's way up, so that its notes use the same names.
  std::vector<Scope> scopes_{1};
  std::int64_t last_serial_ = 0;
  std::unordered_map<SymbolId, Sighting> sightings_;
};

}  // namespace tsensor
