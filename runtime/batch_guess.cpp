#include "runtime/batch_guess.hpp"

#include <utility>

namespace tsensor {
namespace {

thread_local BatchGuess* current = nullptr;

}  // namespace

BatchGuess::BatchGuess(bool has_batch)
    : outer_(std::exchange(current, this)), has_batch_(has_batch) {}
BatchGuess::~BatchGuess() { current = outer_; }

Shape BatchGuess::apply(const Shape& shape, int rank) {
  if (current == nullptr || !shape.is_open() || shape.listed() > rank) return shape;
  const int guess = rank + (current->has_batch_ ? 1 : 0);
  if (equal(shape.rank(), guess) == Truth::No) return shape;
  current->was_needed_ = true;
  return assume_rank(shape, guess);
}

}  // namespace tsensor
