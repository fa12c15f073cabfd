#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "interpreter/values/alternatives.hpp"
#include "interpreter/values/value.hpp"
#include "runtime/call.hpp"
#include "runtime/flat_map.hpp"
#include "runtime/symbolic/symbols.hpp"

namespace tsensor {

class World;

/// The objects of one evaluation. It is the thread's current heap while it lives.
class Heap {
 public:
  explicit Heap(Environment& environment);
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  static Heap& current();

  /// Whether any path but the current one is being kept.
  bool has_other_paths() const { return other_paths_ > 0; }
  std::size_t other_paths() const { return other_paths_; }
  /// Objects made from now on are `made_since` the result.
  std::uint64_t tick() { return ++clock_; }
  static bool made_since(const Object& object, std::uint64_t time) {
    return object.created_ >= time;
  }

  /// Grows with each change to a function or a class that is older than the last
  /// `watch_definitions`.
  std::uint64_t definition_changes() const { return definition_changes_; }
  void watch_definitions() { definitions_watched_until_ = tick(); }
  /// For a change to what a model's name means.
  void note_definition_change() { ++definition_changes_; }
  /// When the oldest object was made that has been written since this was last set.
  std::uint64_t oldest_written = UINT64_MAX;
  /// The same for lists, and for dicts that have gained a key.
  std::uint64_t oldest_filled = UINT64_MAX;
  void note_filled(const Object& container) {
    oldest_filled = std::min(oldest_filled, container.created_);
  }

  struct Weight {
    std::int64_t objects = 0;
    /// An estimate, without tensors' data.
    std::size_t bytes = 0;
  };
  Weight weigh() const;
  /// Frees the objects that only keep each other alive.
  void free_cycles();

  /// While this lives, work is done as if before every branch: all paths see what it makes.
  class OutsideBranches {
   public:
    explicit OutsideBranches(Heap& heap);
    OutsideBranches(const OutsideBranches&) = delete;
    OutsideBranches& operator=(const OutsideBranches&) = delete;
    ~OutsideBranches();

   private:
    Heap& heap_;
    /// Everything newer than this was made here.
    Ref<Object> marker_;
    std::vector<World*> worlds_;
    Assumptions assumptions_;
  };

  /// By the symbol of the Unknown that has them.
  std::unordered_map<std::int64_t, Alternatives> alternatives;
  /// What has been passed to `lose`, and the watched objects that were written. The next unknown
  /// call empties both.
  Values lost;
  Values rewritten;

 private:
  friend class Object;
  friend class World;

  void worlds_changed();
  /// Destroys objects that may refer to each other, in any order.
  static void free_together(const std::vector<Object*>& objects);

  Environment& environment_;
  Heap* outer_;
  Object* newest_ = nullptr;
  std::uint64_t clock_ = 0;
  std::uint64_t definitions_watched_until_ = 0;
  std::uint64_t definition_changes_ = 0;
  /// When the latest of `worlds_` was saved.
  std::uint64_t latest_save_ = 0;
  /// The same, and the count, for those that are paths; the count leaves out raised ones.
  std::uint64_t latest_branch_ = 0;
  std::size_t other_paths_ = 0;
  std::vector<World*> worlds_;
  /// Frees are queued past a depth, so that a long chain of objects cannot overflow the stack.
  std::vector<const Object*> dying_;
  int destroy_depth_ = 0;
};

/// The state of another path, kept as its difference from the current one: the first write to an
/// object leaves its old state here. A branch thus costs what its arms write.
class World {
 public:
  /// Unlike a path, the others do not keep the current one from writing tensors' data or printing.
  /// A record may never be needed, so it does not keep it from advancing iterators either.
  enum class Use : std::uint8_t { Path, RaisedPath, Record };

  /// Saves the current state.
  explicit World(Use use = Use::Path);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  /// Makes the saved state current, and saves the current one instead.
  void swap();
  /// Makes the current state cover the saved one too. This world is spent afterwards.
  void merge(Joiner& joiner);
  /// When the paths parted.
  std::uint64_t start() const { return start_; }
  /// The objects in which they differ.
  std::size_t size() const { return differences_.size(); }

 private:
  friend class Heap;
  friend class Object;

  struct Difference {
    Ref<Object> object;
    Ref<Object> state;
    bool is_settled = false;
  };
  void enter();
  void leave();

  Heap& heap_;
  Use use_;
  std::uint64_t start_;
  std::uint64_t saved_at_ = 0;
  std::vector<Difference> differences_;
  FlatSet<const Object*> listed_;
  Assumptions assumptions_;
  LibrarySettings settings_;
};

}  // namespace tsensor
