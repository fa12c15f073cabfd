#pragma once

#include <cstdint>
#include <string>
#include <unordered_set>
#include <vector>

#include "analyzer/summary/amounts.hpp"
#include "interpreter/values/value.hpp"

namespace tsensor {

/// A tensor that a layer takes or gives, with its key if it is in a mapping or a record.
struct PassedTensor {
  std::string key;
  Shape shape;
  DType dtype = DType::Unknown;
};

/// The tensors in `value`, be it one, a sequence, a mapping or a record. A part that is Unknown has
/// an unknown shape.
std::vector<PassedTensor> passed_tensors(const Value& value);

struct Weight {
  /// Tells a shared weight by the object that it is, or else by its path among the variables.
  Value object;
  std::string path;
  Shape shape;
  DType dtype = DType::Unknown;
  Truth is_frozen = Truth::No;
};

/// One call of a layer, or a layer that is only held. It is valid while its evaluator lives.
struct LayerUse {
  enum class Outcome : std::uint8_t { NotCalled, Returned, Raised };

  Value layer;
  /// Within the layer above; empty if that holds it under no name.
  std::string name;
  Outcome outcome = Outcome::NotCalled;
  /// How often the program makes the call for each time that it was evaluated.
  Size calls = 1;
  std::vector<PassedTensor> inputs;
  std::vector<PassedTensor> outputs;
  Work work;
  /// Those that none of its parts has.
  std::vector<Weight> weights;
  bool lists_all_weights = true;
  std::vector<LayerUse> parts;

  /// Whether it or a part has weights, or may have.
  bool has_weights() const;
  /// Adds it and its parts to `layers`: those that were called, or all.
  void list_layers(std::unordered_set<const Object*>& layers, bool only_called) const;
};

/// Whether `value` is a layer of one of the libraries.
bool is_library_layer(const Value& value);
/// Completes `use`, whose parts are the calls that its layer made, from what the layer holds: its
/// weights, the names of those parts, and a part for each sublayer that it did not call.
void add_members(LayerUse& use);

}  // namespace tsensor
