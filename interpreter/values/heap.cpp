#include "interpreter/values/heap.hpp"

#include <algorithm>
#include <utility>

#include "interpreter/values/containers.hpp"
#include "interpreter/values/joiner.hpp"

namespace tsensor {
namespace {

thread_local Heap* current_heap = nullptr;

template <typename T>
void keep_if_same(T& mine, T theirs) {
  if (mine != theirs) mine = T::Unknown;
}

}  // namespace

Object::Object(ObjectKind kind) : kind_(kind) {
  Heap& heap = *current_heap;
  created_ = saved_ = heap.clock_;
  older_ = std::exchange(heap.newest_, this);
  if (older_ != nullptr) older_->newer_ = this;
}

Object::~Object() {
  if (older_ != nullptr) older_->newer_ = newer_;
  (newer_ != nullptr ? newer_->older_ : current_heap->newest_) = older_;
}

void Object::destroy() const {
  constexpr int kMaxDepth = 200;
  Heap& heap = *current_heap;
  if (heap.destroy_depth_ >= kMaxDepth) return heap.dying_.push_back(this);
  ++heap.destroy_depth_;
  delete this;
  while (heap.destroy_depth_ == 1 && !heap.dying_.empty()) {
    const Object* next = heap.dying_.back();
    heap.dying_.pop_back();
    delete next;
  }
  --heap.destroy_depth_;
}

void Object::will_write() {
  Heap& heap = *current_heap;
  heap.oldest_written = std::min(heap.oldest_written, created_);
  if (kind_ == ObjectKind::List) heap.note_filled(*this);
  save();
  if (is_settled_) set_settled(false);
}

void Object::set_settled(bool is_settled) {
  is_settled_ = is_settled;
  if (is_watched_ && !is_settled) current_heap->rewritten.emplace_back(this);
}

void Object::save() {
  Heap& heap = *current_heap;
  if ((kind_ == ObjectKind::Class || kind_ == ObjectKind::Function) &&
      created_ < heap.definitions_watched_until_)
    ++heap.definition_changes_;
  if (saved_ >= heap.latest_save_) return;
  for (World* world : heap.worlds_)
    if (world->saved_at_ > saved_ && world->listed_.insert(this).second)
      world->differences_.push_back({this, snapshot(), is_settled_});
  saved_ = heap.clock_;
}

bool Object::predates_branch() const { return created_ < current_heap->latest_branch_; }

Ref<Object> Object::snapshot() const { return {}; }
void Object::swap_state(Object& /*other*/) {}
void Object::join_state(const Object& /*other*/, Joiner& /*joiner*/) {}

Heap::Heap(Environment& environment)
    : environment_(environment), outer_(std::exchange(current_heap, this)) {}

Heap::~Heap() {
  alternatives.clear();
  lost.clear();
  rewritten.clear();
  // What is left are cycles.
  std::vector<Object*> objects;
  for (Object* object = newest_; object != nullptr; object = object->older_)
    objects.push_back(object);
  free_together(objects);
  current_heap = outer_;
}

Heap& Heap::current() { return *current_heap; }

void Heap::worlds_changed() {
  latest_save_ = latest_branch_ = other_paths_ = 0;
  for (const World* world : worlds_) {
    latest_save_ = std::max(latest_save_, world->saved_at_);
    if (world->use_ == World::Use::Record) continue;
    latest_branch_ = std::max(latest_branch_, world->saved_at_);
    other_paths_ += world->use_ == World::Use::Path ? 1 : 0;
  }
  environment_.writes_data = other_paths_ == 0;
}

Heap::OutsideBranches::OutsideBranches(Heap& heap)
    : heap_(heap),
      marker_(make<List>()),
      worlds_(std::exchange(heap.worlds_, {})),
      assumptions_(std::exchange(Symbols::current().assumptions, {})) {
  heap_.worlds_changed();
}

Heap::OutsideBranches::~OutsideBranches() {
  for (Object* object = heap_.newest_; object != marker_.get(); object = object->older_)
    object->created_ = object->saved_ = 0;
  heap_.worlds_ = std::move(worlds_);
  heap_.worlds_changed();
  Symbols::current().assumptions = std::move(assumptions_);
}

World::World(Use use)
    : heap_(*current_heap),
      use_(use),
      start_(heap_.tick()),
      assumptions_(Symbols::current().assumptions),
      settings_(heap_.environment_.settings) {
  enter();
}

World::~World() { leave(); }

void World::enter() {
  saved_at_ = heap_.tick();
  heap_.worlds_.push_back(this);
  heap_.worlds_changed();
}

void World::leave() {
  std::erase(heap_.worlds_, this);
  heap_.worlds_changed();
}

void World::swap() {
  leave();
  for (Difference& difference : differences_) {
    Object& object = *difference.object;
    object.save();
    object.swap_state(*difference.state);
    object.set_settled(std::exchange(difference.is_settled, object.is_settled_));
  }
  std::swap(assumptions_, Symbols::current().assumptions);
  std::swap(settings_, heap_.environment_.settings);
  enter();
}

void World::merge(Joiner& joiner) {
  leave();
  Symbols& symbols = Symbols::current();
  symbols.assumptions = join(symbols.assumptions, assumptions_);
  for (const Difference& difference : differences_) {
    Object& object = *difference.object;
    object.save();
    object.join_state(*difference.state, joiner);
    // What either path has forgotten, their join has.
    object.set_settled(difference.is_settled || object.is_settled_);
  }
  differences_.clear();
  LibrarySettings& settings = heap_.environment_.settings;
  keep_if_same(settings.torch_default_float, settings_.torch_default_float);
  keep_if_same(settings.torch_default_device, settings_.torch_default_device);
  keep_if_same(settings.jax_x64, settings_.jax_x64);
  keep_if_same(settings.jax_tracing, settings_.jax_tracing);
  keep_if_same(settings.torch_grad, settings_.torch_grad);
  keep_if_same(settings.autocast, settings_.autocast);
  keep_if_same(settings.autocast_dtype, settings_.autocast_dtype);
}

}  // namespace tsensor
