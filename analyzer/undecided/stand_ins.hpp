#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "interpreter/evaluator.hpp"
#include "interpreter/values/losses.hpp"

/// Source text that stands in for inputs which are not known: entries and annotations.
namespace tsensor {

enum class Framework : std::uint8_t { NumPy, Torch, Keras, Linen, Jax };

/// That of the layer, if there is one, or else the one that the checked file imports.
Framework framework_of(const Interpreter& in, const Class* layer);

/// Texts to try, the likeliest first, and one for the user to fill in if none of them fits.
struct Drafts {
  std::vector<std::string> complete;
  std::string blank;
};

/// Calls of an uncalled function, or of a method on a new layer. Empty if an entry cannot name it.
std::optional<Drafts> entries_for(const Interpreter& in, const Loss& uncalled);
/// Calls of a layer that `name` spells.
Drafts calls_of_layer(const std::string& name, const Shape& required, Framework framework);
/// Annotations such as `Float[torch.Tensor, "B 784"]` that fit what was required of a tensor.
Drafts annotations_for(const Shape& required, Framework framework);

/// The place for a statement that declares the variable at `use` again, just before that use.
struct Declaration {
  Place statement;
  std::string variable;
  std::string indent;
  /// The imports that the annotation needs where Python evaluates it, each followed by `; `.
  std::string imports;

  std::string text(const std::string& annotation) const;
  Replacement edit(const std::string& annotation) const;
};
/// Empty unless `use` is a variable, or one that is only moved or cast.
std::optional<Declaration> declaration_before(Place use, Framework framework);

}  // namespace tsensor
