#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "analyzer/diagnostic.hpp"
#include "analyzer/inspection/operation_view.hpp"
#include "analyzer/inspection/tensor_map.hpp"

/// What the checks behind the warnings share. Each check looks at one operation that succeeded.
namespace tsensor::lints {

/// An operation, with what every check asks of it worked out once.
struct Step {
  const Operation& operation;
  OperandList operands;
  std::vector<TensorUse> tensors;
  /// The library's name for what was called; empty for an operator or a subscript.
  std::string_view name;
  /// Null unless the result is one tensor.
  const Tensor* result = nullptr;

  Place place() const { return operation.place; }
  const Node& node() const { return *operation.place.node; }
  std::string text_of(const Node* operand) const;
};

/// How a tensor's axes came about. It passes through the ops that keep the shape.
struct History {
  enum class Kind : std::uint8_t {
    /// `x[:, None]`, `unsqueeze`, `expand_dims`.
    AddedAxis,
    Reshaped,
    KeptAxis,
    /// A reduction that dropped its axes.
    Reduced,
  };
  Kind kind;
  Place place;
  /// What the op was applied to.
  std::weak_ptr<const Tensor> source;
  Shape source_shape;
  /// For Reduced: the axes of the source that remain.
  Integers remaining;
};

/// The warnings so far, at most one for each expression and code.
class Findings {
 public:
  /// Returns the new warning, for notes to be added, or null if it was given before.
  Diagnostic* warn(std::string_view code, const Step& step, std::string message);
  /// Withholds the warnings of this code at `node`, past and future.
  void excuse(std::string_view code, const Node* node);
  /// Withholds `warning` if the warnings of its code at `node` are excused.
  void tie(const Diagnostic& warning, const Node* node);
  bool is_settled(std::string_view code, const Node* node) const;
  std::vector<Diagnostic> take();

 private:
  using Key = std::pair<const Node*, std::string_view>;
  struct Finding {
    std::unique_ptr<Diagnostic> warning;
    const Node* tied_to = nullptr;
    bool is_excused = false;
  };
  std::map<Key, Finding> findings_;
};

struct State {
  Findings findings;
  TensorMap<std::shared_ptr<const History>> histories;
  /// For each bare `squeeze()`, a shape that it was given with a batch of one, and with a larger.
  struct Squeezes {
    std::optional<Shape> single;
    std::optional<Shape> larger;
  };
  std::unordered_map<const Node*, Squeezes> squeezes;

  const History* history_of(const Tensor* tensor) const;
};

bool has_rank(const Tensor& tensor, int rank);
/// Whether `size` is a number above 1 or a declared name, as opposed to 1 or unknown.
bool is_plural(Size size);

// broadcasts.cpp
void record_history(const Step& step, State& state);
void check_outer_broadcast(const Step& step, State& state);
void check_loss_target(const Step& step, State& state);
void check_reduction_alignment(const Step& step, State& state);

// axes.cpp
void check_reshape(const Step& step, State& state);
void check_squeeze(const Step& step, State& state);
void check_softmax(const Step& step, State& state);

// indexing.cpp
void check_truncating_store(const Step& step, State& state);
void check_clamped_index(const Step& step, State& state);

}  // namespace tsensor::lints
