#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <unordered_map>
#include <utility>

#include "interpreter/values/tensor_object.hpp"

namespace tsensor {

/// Attaches a `T` to tensors without keeping them alive, so that it stays small in a long loop.
template <typename T>
class TensorMap {
 public:
  using Key = std::shared_ptr<const Tensor>;

  const T* find(const Tensor* tensor) const {
    const auto found = entries_.find(tensor);
    return found == entries_.end() || found->second.first.expired() ? nullptr
                                                                    : &found->second.second;
  }
  void set(const Key& tensor, T item) {
    if (entries_.size() >= sweep_at_) {
      std::erase_if(entries_, [](const auto& entry) { return entry.second.first.expired(); });
      sweep_at_ = std::max(kFirstSweep, 2 * entries_.size());
    }
    entries_[tensor.get()] = {tensor, std::move(item)};
  }
  void clear() { entries_.clear(); }

 private:
  static constexpr std::size_t kFirstSweep = 256;

  std::unordered_map<const Tensor*, std::pair<std::weak_ptr<const Tensor>, T>> entries_;
  std::size_t sweep_at_ = kFirstSweep;
};

}  // namespace tsensor
