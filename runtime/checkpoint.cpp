#include "runtime/checkpoint.hpp"

#include <utility>

namespace tsensor {
namespace {

thread_local const Checkpoints* innermost = nullptr;

}  // namespace

Checkpoints::Checkpoints(std::function<void()> check)
    : check_(std::move(check)), outer_(std::exchange(innermost, this)) {}

Checkpoints::~Checkpoints() { innermost = outer_; }

void Checkpoints::pass() {
  if (innermost != nullptr) innermost->check_();
}

}  // namespace tsensor
