#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <span>
#include <type_traits>

namespace tsensor {

/// A vector of plain values that allocates only past `Inline` elements. Every op builds a few of
/// these, and this header is in every translation unit, so it stays minimal.
template <typename T, std::size_t Inline>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = T;

  SmallVector() = default;
  SmallVector(std::size_t count, T value) { resize(count, value); }
  SmallVector(std::initializer_list<T> items) { append({items.begin(), items.size()}); }
  explicit SmallVector(std::span<const T> items) { append(items); }
  SmallVector(const SmallVector& other) { append(other); }
  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) {
      clear();
      append(other);
    }
    return *this;
  }
  ~SmallVector() { ::operator delete(spilled_); }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return spilled_ != nullptr ? spilled_ : reinterpret_cast<T*>(inline_); }
  const T* data() const {
    return spilled_ != nullptr ? spilled_ : reinterpret_cast<const T*>(inline_);
  }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }
  T& back() { return data()[size_ - 1]; }
  const T& back() const { return data()[size_ - 1]; }

  void clear() { size_ = 0; }
  void pop_back() { --size_; }
  void push_back(T value) {
    reserve(size_ + 1);
    data()[size_++] = value;
  }
  /// `items` must not point into this vector.
  void append(std::span<const T> items) {
    reserve(size_ + items.size());
    for (const T& item : items) data()[size_++] = item;
  }
  void resize(std::size_t count, T value = T()) {
    reserve(count);
    while (size_ < count) data()[size_++] = value;
    size_ = static_cast<std::uint32_t>(count);
  }
  void insert_at(std::size_t index, T value) {
    push_back(value);
    std::rotate(begin() + index, end() - 1, end());
  }
  void erase_at(std::size_t index) {
    std::copy(begin() + index + 1, end(), begin() + index);
    --size_;
  }

 private:
  void reserve(std::size_t count) {
    if (count <= capacity_) return;
    auto* grown = static_cast<T*>(::operator new(2 * count * sizeof(T)));
    std::memcpy(static_cast<void*>(grown), data(), size_ * sizeof(T));
    ::operator delete(spilled_);
    spilled_ = grown;
    capacity_ = static_cast<std::uint32_t>(2 * count);
  }

  T* spilled_ = nullptr;
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = Inline;
  alignas(T) std::byte inline_[Inline * sizeof(T)];
};

}  // namespace tsensor
