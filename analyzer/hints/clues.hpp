#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/inspection/operation_view.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/origins/provenance.hpp"

namespace tsensor::hints {

/// The failure would not happen if `given` were `wanted`.
struct Clash {
  Size given;
  Size wanted;
};

/// An integer that a call was passed, alone or in a tuple.
struct SizeArgument {
  Place call;
  Place place;
  Size value;
};

/// What a failure involves, gathered once for all who propose edits. Valid while it is reported.
struct Clues {
  Clues(const Failure& failure, const Provenance& provenance);

  bool has_code(std::string_view codes) const { return is_among(failure.code, codes); }
  bool mentions(std::string_view text) const {
    return failure.message.find(text) != std::string::npos;
  }
  /// Whether the message states this number.
  bool states(Size size) const;
  bool uses(Library library) const;
  Place here(const Node& node) const { return {failure.place.file, &node}; }
  /// The calls of the whole evaluation to one of these names, the latest first.
  std::vector<Place> calls_named(std::string_view names) const;

  const Failure& failure;
  const Provenance& provenance;
  const OperandList operands;
  /// The operands that are tensors and can be edited.
  std::vector<TensorUse> tensors;
  /// The operations behind the operands, the nearest first.
  std::vector<const Derivation*> steps;
  /// The innermost layer that failed, if the user's source built it.
  const Instance* layer;
  /// The arguments of that layer, of the failing call and of the steps.
  std::vector<SizeArgument> arguments;
  /// The sizes of the operands, the arguments, and what those were worked out from.
  std::vector<Size> sizes;
  /// The numbers in the message.
  std::vector<std::int64_t> numbers;
  /// The sizes that differ, each way round, the likelier mistake first.
  std::vector<Clash> clashes;
};

/// Whether two sizes are one number from one place.
inline bool is_very_same(Size left, Size right) {
  return left.identical(right) && left.origin() == right.origin();
}
/// Whether the program chose `size` as the number of samples in a batch.
bool is_batch_size(Size size, const Provenance& provenance);
/// An argument without its keyword.
const Node& passed_value(const Node& argument);
/// The sizes that a call such as `reshape` is given, one by one or as a tuple.
std::span<const Node* const> sizes_passed(const Node& call);
/// What a variable was assigned, or the data that `train_test_split` took it from. Otherwise
/// `place`.
Place data_behind(Place place);
/// The right sides of the last few assignments that the failing expression depends on.
std::vector<Place> assignments_behind(const Failure& failure);

}  // namespace tsensor::hints
