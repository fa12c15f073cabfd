#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "interpreter/memo/fingerprint.hpp"
#include "runtime/symbolic/renaming.hpp"

namespace tsensor {

/// Copies what a call made, down to the things that it was given.
class Copier {
 public:
  struct Rules {
    /// What takes the place of something that was given, by its address; null for anything else.
    std::function<const Fingerprint::Given*(const void*)> given;
    Renaming renaming;
    /// Whether an object is the call's own, rather than one that everybody shares.
    std::function<bool(const Object&)> is_own;
    /// Instances that were built at the first are taken to be built at the second.
    std::pair<Place, Place> built_at;
    /// Functions and classes cannot be copied, so they have to be older than this.
    std::uint64_t definitions_until = UINT64_MAX;
    std::size_t most_objects = SIZE_MAX;
  };

  Copier(Interpreter& in, Rules rules) : in_(in), rules_(std::move(rules)) {}

  Value copy(const Value& value);
  /// Whether something could not be copied, which makes the results worthless.
  bool has_failed() const { return has_failed_; }
  std::size_t objects() const { return objects_; }
  /// Each tensor that was copied, and its copy.
  const TensorPairs& tensors() const { return tensors_; }

 private:
  Value copy_choice(const Value& choice);
  Value copy_object(Object& object);
  Values copy_all(const Values& values);
  void copy_names(const Namespace& from, Namespace& to);
  std::shared_ptr<const Tensor> copy_tensor(const std::shared_ptr<const Tensor>& tensor);
  std::shared_ptr<Storage> copy_storage(const std::shared_ptr<Storage>& storage);
  Size copy_size(Size size) const { return renamed(size, rules_.renaming); }
  Shape copy_shape(Shape shape) const;
  /// Notes the copy before its parts are made, since they may lead back to it.
  template <typename T>
  T& start(const Object& original, const Ref<T>& copy);

  Interpreter& in_;
  Rules rules_;
  bool has_failed_ = false;
  int depth_ = 0;
  std::size_t objects_ = 0;
  FlatMap<const void*, Fingerprint::Given> copies_;
  Values kept_;
  TensorPairs tensors_;
};

}  // namespace tsensor
