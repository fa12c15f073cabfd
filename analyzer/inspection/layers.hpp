#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "interpreter/observer.hpp"

namespace tsensor {

/// The name of a callable object's class.
std::string class_name(const Value& layer);
/// The dotted name under which `parent` holds `child`, as `named_modules` would give it.
std::optional<std::string> name_within(const Value& parent, const Value& child);
/// What the source calls a layer that no other runs, in the call at `place`.
std::string outermost_name(Place place, const Value& layer);
/// The name that a layer of Keras or Flax was given.
std::optional<std::string> given_name(const Value& layer);
/// An attribute of an instance or a tensor, or of its class; no hook runs. Null if there is none.
const Value* member_of(const Value& object, Name name);
/// Whether a layer is there to run another, as `DataParallel` is.
bool only_wraps(const Value& layer);
/// Whether `value` is a tensor of a class that layers learn.
bool is_parameter(const Value& value);
/// The layer that gives a `Sequential` its result; any other layer is its own last.
Value last_layer_of(const Value& layer);

struct NamedTensor {
  std::string name;
  std::shared_ptr<const Tensor> tensor;
};

/// The parameters that a layer and its sublayers hold, each once.
std::vector<NamedTensor> parameters_of(const Value& layer);
/// `(4, 8)` for a tensor, `[(4, 8), (4,)]` for a tuple or list that holds some; otherwise empty.
std::string shapes_text(const Value& value);
/// The same for each of `values` that has any, between commas.
std::string shapes_text(const Values& values);

/// The calls of layers that are under way, outermost first.
class LayerStack {
 public:
  struct Entry {
    Place place;
    LayerCall call;
    /// `encoder.0.attn`. It starts with what the source calls the outermost layer.
    std::string path;
    /// Where among its attributes the last sublayer that it called is.
    std::size_t last_called = 0;
  };

  const Entry& enter(Place place, const LayerCall& call);
  void leave() { entries_.pop_back(); }
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

}  // namespace tsensor
