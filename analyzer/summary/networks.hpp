#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "analyzer/summary/layer_use.hpp"

namespace tsensor {

/// The outermost layers of a program, with the one call of each that tells the most.
class Networks {
 public:
  struct Choice {
    std::vector<LayerUse> shown;
    /// The names of those that have weights and are never called, where others are.
    std::vector<std::string> left_out;
  };

  /// A call that no layer made. With `prevails` it replaces whichever was kept.
  void add_call(LayerUse use, bool prevails);
  /// A layer that a variable has held.
  void add_variable(const Value& layer, std::string name, bool is_global);
  /// From here on only the layers that are known are taken, if any of them may be a network.
  void close();

  /// Those that variables have held, and that no call has run.
  Values uncalled() const;
  Choice choose() const;

 private:
  struct Variable {
    Value layer;
    std::string name;
    bool is_global = false;
  };

  std::unordered_set<const Object*> called_layers() const;
  std::vector<LayerUse> holders_of_calls(std::vector<LayerUse>& calls) const;

  std::vector<LayerUse> calls_;
  std::unordered_map<std::string, std::size_t> call_places_;
  std::vector<Variable> variables_;
  std::unordered_map<const Object*, std::size_t> variable_places_;
  bool is_closed_ = false;
  /// Whether the program builds no network, so that any there are were built by the checker.
  bool has_only_samples_ = false;
};

}  // namespace tsensor
