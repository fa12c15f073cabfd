#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/hints/candidates.hpp"

namespace tsensor::hints {

/// One operand, and how its library spells each change to it. A change is proposed in the failing
/// expression, and also where the tensor was passed in or made, which mends its other uses too.
class Rewriter {
 public:
  /// Gives the new text for a tensor, from its text and the same as an atom.
  using Spelling = std::function<std::string(const std::string& text, const std::string& atom)>;

  Rewriter(Proposals& proposals, const TensorUse& operand);

  void offer(const Spelling& spelling, std::string_view idea) const;
  void offer_suffix(std::string_view suffix, std::string_view idea) const;
  /// For a suffix that names things which only the failing expression can see.
  void offer_in_place(std::string_view suffix, std::string_view idea) const;

  /// These three do nothing if the axes in their new order could not fit either.
  void transpose() const;
  void swap_axes(int first, int second) const;
  void move_axis(int from, int to) const;

  /// Adds `count` axes of size 1 before axis `at`.
  void add_axes(int at, int count) const;
  /// Adds a last axis for the length of the failing call, and takes it off the result.
  void lend_axis() const;
  void squeeze(int axis) const;
  void flatten_samples() const;
  void take_classes() const;
  void cast(DType dtype) const;

 private:
  bool is_tensorflow() const { return library_ == Library::TensorFlow; }
  /// `tf.function(tensor, arguments)` in TensorFlow, and elsewhere the tensor with `suffix`.
  void offer_either(std::string_view function, const std::string& arguments,
                    const std::string& suffix, std::string_view idea) const;
  void permute(const Integers& axes) const;
  bool may_fit(const Integers& axes) const;

  Proposals& proposals_;
  const Node& node_;
  const Shape& shape_;
  Library library_;
  /// The earlier expressions that gave this tensor.
  std::vector<Place> sources_;
};

}  // namespace tsensor::hints
