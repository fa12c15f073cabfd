#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace tsensor {

enum class ObjectKind : std::uint8_t {
  Str,
  Complex,
  Tuple,
  List,
  Dict,
  Range,
  Slice,
  Iterator,
  Tensor,
  OpenShape,
  Function,
  Native,
  BoundMethod,
  Descriptor,
  Class,
  Instance,
  Super,
  Module,
  LazyImport,
  Frame,
};

template <typename T>
class Ref;
class Joiner;

/// Anything on the heap. Objects are counted, and the heap frees the cycles when it goes.
class Object {
 public:
  explicit Object(ObjectKind kind);
  Object(const Object& other) : Object(other.kind_) {}
  Object& operator=(const Object&) = delete;
  virtual ~Object();

  ObjectKind kind() const { return kind_; }
  void retain() const { ++references_; }
  [[gnu::always_inline]] void release() const {
    if (--references_ == 0) destroy();
  }
  bool is_shared() const { return references_ > 1; }

  /// Must come before every change to a mutable object, so that other paths keep their view of it.
  void will_write();
  /// Whether a path other than the current one can see this object.
  bool predates_branch() const;

  /// Says that unknown code can change nothing more that is known of this object. Whenever that
  /// ends, through a write or a change of path, the object is put among the heap's `rewritten`.
  void settle() { is_watched_ = is_settled_ = true; }
  bool is_settled() const { return is_settled_; }
  /// Whether this is all the objects that a loop's turns make. A write then adds to the old state.
  bool stands_for_many() const { return stands_for_many_; }
  void stand_for_many() { stands_for_many_ = true; }

  /// Mutable objects override these three for the undo log; `other` is always a snapshot of `this`.
  virtual Ref<Object> snapshot() const;
  virtual void swap_state(Object& other);
  virtual void join_state(const Object& other, Joiner& joiner);

 private:
  friend class Heap;
  friend class World;
  void destroy() const;
  /// Leaves the current state with each saved path that lacks it.
  void save();
  void set_settled(bool is_settled);

  mutable std::uint32_t references_ = 0;
  ObjectKind kind_;
  bool is_watched_ = false;
  bool is_settled_ = false;
  bool stands_for_many_ = false;
  std::uint64_t created_ = 0;
  std::uint64_t saved_ = 0;
  Object* newer_ = nullptr;
  Object* older_ = nullptr;
};

template <typename T>
class Ref {
 public:
  Ref() = default;
  Ref(T* object) : object_(object) {
    if (object_ != nullptr) object_->retain();
  }
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  template <typename Derived>
  Ref(const Ref<Derived>& other) : Ref(other.get()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ != nullptr) object_->release();
  }

  T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  T* object_ = nullptr;
};

/// Makes an object on the thread's current heap.
template <typename T, typename... Args>
Ref<T> make(Args&&... args) {
  return Ref<T>(new T(std::forward<Args>(args)...));
}

}  // namespace tsensor
