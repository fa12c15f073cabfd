#pragma once

#include <optional>

#include "interpreter/interpreter.hpp"

/// Which of PyTorch's tensors need a gradient, and what cannot be done with those that do.
///
/// A tensor keeps what is known in its attributes `requires_grad`, `is_leaf` and `_base`. An op's
/// result has none of them, which means unknown. Only a program's own steps and whole layers are
/// followed, since the steps inside a model are not the library's.
namespace tsensor {

bool records_gradients(const Interpreter& in);
/// Fails if a program's call writes into a leaf or an expanded tensor, or hands NumPy a tensor that
/// needs a gradient.
void check_gradient_call(Interpreter& in, const Function& function, const Arguments& arguments);
/// The same for `target += ...` and, with `is_whole` false, for `target[...] = ...`.
void check_overwrite(Interpreter& in, const Value& target, bool is_whole);
/// Fails if `tensor.requires_grad` cannot be assigned.
void check_gradient_switch(Interpreter& in, TensorObject& tensor);

/// These note whether `result` needs a gradient: after a program's call, after a layer's
/// `forward`, after an operator, and after a subscript.
void follow_call_gradient(Interpreter& in, const Function& function, const Arguments& arguments,
                          const Value& result);
void follow_layer_gradient(Interpreter& in, const Arguments& arguments, const Value& result);
void follow_gradient(Interpreter& in, const Value& left, const Value& right, const Value& result);
void follow_item_gradient(Interpreter& in, const Value& source, const Value& index,
                          const Value& result);

/// Notes that `member` of an Unknown is called or assigned.
void note_unknown_receiver(Interpreter& in, Name member);
/// Code that is not followed may freeze a leaf that it is given.
void forget_gradient(const Value& tensor);

/// Whether PyTorch's function of this name gives back its very argument when it has nothing to do.
bool may_return_its_argument(Name function);

/// Makes it unknown whether gradients are recorded, while a context manager that is not known is
/// in force.
class UnknownManagerScope {
 public:
  UnknownManagerScope(Interpreter& in, const Value& manager);
  UnknownManagerScope(const UnknownManagerScope&) = delete;
  UnknownManagerScope& operator=(const UnknownManagerScope&) = delete;
  ~UnknownManagerScope();

 private:
  Truth& mode_;
  std::optional<Truth> outer_;
};

}  // namespace tsensor
