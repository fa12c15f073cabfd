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
#include "analyzer/lints/facts.hpp"

/// What the checks behind the warnings share. Each check looks at one operation that succeeded.
namespace tsensor::lints {

inline constexpr std::string_view kMisalignedReduction = "misaligned-reduction";
/// Only this many elements of a tensor are read, so that a lint never costs more than the op.
inline constexpr std::int64_t kMostElementsRead = 4096;

/// An operation, with what every check asks of it worked out once.
struct Step {
  const Operation& operation;
  OperandList operands;
  std::vector<TensorUse> tensors;
  /// The library's name for what was called; empty for an operator or a subscript.
  std::string_view name;
  /// Null unless the result is one tensor.
  const Tensor* result = nullptr;
  /// Set by a check that doubts the way its operands line up, so that nothing is learnt from that.
  mutable bool is_suspect = false;

  Place place() const { return operation.place; }
  const Node& node() const { return *operation.place.node; }
  bool is_layer() const { return tsensor::is_layer(operation.callee); }
  std::string text_of(const Node* operand) const;
  /// `line 3`, as seen from here.
  std::string line_of(Place other) const;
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
  TensorMap<Facts> facts;
  /// For each bare `squeeze()`, the first shape that it was given.
  std::unordered_map<const Node*, Shape> squeezed;
  /// For each harmless reshape, the sizes that it last replaced, and what with.
  std::unordered_map<const Node*, std::pair<Shape, Shape>> regrouped;

  /// The operands of the current step have an entry for each axis; other tensors may have none.
  const Facts& facts_of(const Tensor* tensor) const;
};

bool has_rank(const Tensor& tensor, int rank);
/// Whether `size` is a number above 1 or a declared name, as opposed to 1 or unknown.
bool is_plural(Size size);

Shape without_unit_axes(const Shape& shape);
std::int64_t readable_elements(const Tensor& tensor);
/// Adds a note that says where an operand was made, unless that is in plain sight.
void note_maker(Diagnostic& warning, const Step& step, const TensorUse& operand,
                const State& state);

// facts.cpp
bool combines_elements(const Step& step);
bool may_have_fraction(const Value& value, const State& state);
/// Before the checks.
void meet_operands(const Step& step, State& state);
/// After the checks.
void record_facts(const Step& step, State& state);
/// Equal for facts that the checks treat alike.
std::uint64_t digest_of(const Facts& facts);
/// Gives `copy` the facts of `original`, with the axes of each first input changed for the
/// second's.
void copy_facts(const Tensor& original, const std::shared_ptr<const Tensor>& copy,
                const TensorPairs& inputs, State& state);

// broadcasts.cpp
void check_outer_broadcast(const Step& step, State& state);
void check_loss_target(const Step& step, State& state);
void check_reduction_alignment(const Step& step, State& state);

// reshapes.cpp
void check_reshape(const Step& step, State& state);

// unit_axes.cpp
void check_squeeze(const Step& step, State& state);
void check_softmax(const Step& step, State& state);

// indexing.cpp
void check_truncating_store(const Step& step, State& state);
void check_clamped_index(const Step& step, State& state);

}  // namespace tsensor::lints
