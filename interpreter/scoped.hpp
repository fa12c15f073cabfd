#pragma once

#include <utility>

namespace tsensor {

/// Sets a variable for the length of a scope.
template <typename T>
class Scoped {
 public:
  Scoped(T& variable, T value)
      : variable_(variable), old_(std::exchange(variable, std::move(value))) {}
  Scoped(const Scoped&) = delete;
  Scoped& operator=(const Scoped&) = delete;
  ~Scoped() { variable_ = std::move(old_); }

 private:
  T& variable_;
  T old_;
};

/// A reference to a callable, which costs no allocation and no template instance.
template <typename Result>
class Action {
 public:
  template <typename Callable>
  Action(const Callable& callable)
      : callable_(&callable), invoke_([](const void* erased) -> Result {
          return (*static_cast<const Callable*>(erased))();
        }) {}
  Result operator()() const { return invoke_(callable_); }

 private:
  const void* callable_;
  Result (*invoke_)(const void*);
};

}  // namespace tsensor
