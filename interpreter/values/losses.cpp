#include "interpreter/values/losses.hpp"

#include <algorithm>
#include <span>

#include "interpreter/values/alternatives.hpp"
#include "interpreter/values/containers.hpp"
#include "interpreter/values/heap.hpp"
#include "interpreter/values/native.hpp"
#include "interpreter/values/tensor_object.hpp"
#include "runtime/symbolic/symbols.hpp"

namespace tsensor {
namespace {

constexpr int kDeepestBlamed = 3;
constexpr std::size_t kMostItemsBlamed = 8;

/// A package or a file is one cause, however many places ask for it.
bool is_same_everywhere(Loss::Kind kind) { return kind <= Loss::Kind::Variable; }

bool is_open_container(const Value& value) {
  return (value.as<List>() != nullptr && value.as<List>()->is_open()) ||
         (value.as<Dict>() != nullptr && value.as<Dict>()->is_open());
}

}  // namespace

LossTrace::LossTrace()
    : outer_(std::exchange(current_, this)),
      scopes_(1),
      stretches_{{Symbols::current().serial(), 0}} {}

void LossTrace::note(Loss::Kind kind, std::string subject, Place place) {
  settle();
  if (place.node == nullptr) place = scopes_.back().place;
  if (place.node == nullptr) return;
  // What gives up on an Unknown, or has been noted more exactly, is no new loss.
  const bool may_follow = kind == Loss::Kind::Unmodelled || kind == Loss::Kind::Abandoned;
  if (const Blame earlier = blamed(); may_follow && earlier.weight >= Weight::VagueWhole) {
    last_noted_ = {place.node, earlier.loss};
    return;
  }
  // A budget runs out once, for the program or for one function that the checker runs.
  const void* site = is_same_everywhere(kind) ? nullptr : place.node;
  if (kind == Loss::Kind::Budget) site = blind_run_ != 0 ? (*this)[blind_run_].code : nullptr;
  const LossId loss = intern(kind, site, std::move(subject), place);
  last_noted_ = {place.node, loss};
  if (scopes_.size() == 1) return;
  Scope& anchor = scopes_[scopes_.back().anchor];
  scopes_.back().given = anchor.recent =
      anchor.noted = {loss, kind == Loss::Kind::Unmodelled ? Weight::VagueWhole : Weight::Noted};
}

void LossTrace::note_used(const Value& value, bool is_callee) {
  settle();
  const Blame blame = blame_of(value);
  Blame& given = scopes_.back().given;
  if (is_callee && blame.loss != 0 && blame.weight == given.weight) given = blame;
  offer(blame);
}

void LossTrace::note_opened(const Object& object) {
  tags_[&object] = {Heap::current().tick(), blamed_or_own()};
}

void LossTrace::note_undecided() { scopes_[scopes_.back().user].undecided.take(blamed()); }

void LossTrace::note_parting() {
  const Blame condition = blamed();
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    scope->parted.take(condition);
    if (scope->is_expression) return;
  }
}

void LossTrace::note_escaped(const void* code_or_node) {
  const Blame blame = blamed();
  if (blind_run_ == 0 && blame.weight >= Weight::VagueWhole)
    escapes_.try_emplace(code_or_node, blame.loss);
}

void LossTrace::note_called(const Code& code) {
  const auto earlier = blind_run_ != 0 ? blind_runs_.find(&code) : blind_runs_.end();
  if (earlier == blind_runs_.end()) return;
  Loss& callee = losses_[earlier->second - 1];
  const bool is_sibling = callee.layer != nullptr && callee.layer == (*this)[blind_run_].layer;
  if (callee.kind == Loss::Kind::Uncalled && callee.follows == 0 && !is_sibling &&
      first_of(blind_run_) != earlier->second)
    callee.follows = blind_run_;
}

void LossTrace::note_default(std::string option, std::string text) {
  constexpr std::size_t kMostDefaults = 1000;
  if (defaults_.size() < kMostDefaults) defaults_.emplace_back(std::move(option), std::move(text));
}

LossId LossTrace::take_undecided(const Value& result) {
  settle();
  Scope& scope = scopes_[scopes_.back().user];
  Blame blame = std::exchange(scope.undecided, {});
  blame.take(scope.given);
  if (blame.weight <= Weight::Own) blame.take(blame_of(result));
  return blame.loss;
}

LossId LossTrace::why_escaped(const void* code_or_node) const {
  const auto found = escapes_.find(code_or_node);
  return found != escapes_.end() ? found->second : 0;
}

LossId LossTrace::first_of(LossId loss) const {
  while (loss != 0 && (*this)[loss].follows != 0) loss = (*this)[loss].follows;
  return loss;
}

void LossTrace::enter(Role role) {
  settle();
  const Scope& outer = scopes_.back();
  const std::size_t own = scopes_.size();
  scopes_.push_back({.role = role,
                     .place = outer.place,
                     .user = role == Role::User ? own : outer.user,
                     .anchor = role <= Role::Installed ? own : outer.anchor});
}

void LossTrace::enter(const Frame& frame, const Node& node) {
  const Module& module = *frame.module;
  const bool is_expression = node.kind < NodeKind::Block;
  // A model defines a name when it is first needed, which owes nothing to whoever needs it.
  const bool is_definition =
      module.is_model && !is_expression && frame.code.kind == Code::Kind::Module;
  enter(module.is_installed || is_definition ? Role::Installed
        : module.is_model                    ? Role::Model
                                             : Role::User);
  Scope& scope = scopes_.back();
  scope.is_expression = is_expression;
  if (scope.role == Role::User) scope.place = {frame.code.file, &node};
  if (scope.role != Role::Model) scope.started = Heap::current().tick();
  if (is_definition) scope.recent = {0, Weight::Own};
}

void LossTrace::leave() {
  settle();
  scopes_.pop_back();
}

void LossTrace::leave_with(const Value& result) {
  const Scope& scope = scopes_.back();
  // An object has no symbol to stand for what it was made from.
  if (scope.role != Role::Model && result.is(Value::Tag::Object) &&
      Heap::made_since(*result.object(), scope.started) &&
      tag_of(*result.object(), Weight::Scalar).loss == 0) {
    Blame source = scope.noted;
    source.take(scope.given);
    const ObjectKind kind = result.object()->kind();
    const bool is_opaque = kind == ObjectKind::Instance || kind == ObjectKind::Iterator;
    if (is_open_container(result) || (is_opaque && source.weight >= Weight::Size))
      tags_[result.object()] = {Heap::current().tick(), is_opaque ? source.loss : blamed_or_own()};
  }
  leave();
  offer(blame_of(result));
}

void LossTrace::offer(Blame blame) {
  if (scopes_.size() == 1) return;
  Scope& scope = scopes_.back();
  scope.given.take(blame);
  Blame& recent = scopes_[scope.anchor].recent;
  if (scope.role == Role::Model && blame.weight >= std::min(recent.weight, Weight::Size) &&
      blame.loss != 0)
    recent = blame;
}

void LossTrace::settle() {
  const std::int64_t serial = Symbols::current().serial();
  if (serial <= stretches_.back().first) return;
  const LossId loss = blamed_or_own();
  if (loss == stretches_.back().second) stretches_.pop_back();
  stretches_.emplace_back(serial, loss);
}

LossTrace::Blame LossTrace::blamed() const {
  auto scope = scopes_.rbegin();
  for (; scope->role == Role::Derivation; ++scope) {
    if (scope->given.weight > Weight::Own) return scope->given;
    if ((scope + 1)->parted.loss != 0) return (scope + 1)->parted;
  }
  if (scope->role == Role::Model && scope->given.weight > Weight::Own) return scope->given;
  const Scope& anchor = scopes_[scope->anchor];
  Blame blame = anchor.given;
  blame.take(anchor.recent);
  return blame;
}

LossId LossTrace::blamed_or_own() {
  const Blame blame = blamed();
  const Place place = scopes_.back().place;
  if (blame.weight != Weight::None || place.node == nullptr) return blame.loss;
  return intern(Loss::Kind::Result, place.node, {}, place);
}

LossId LossTrace::intern(Loss::Kind kind, const void* site, std::string subject, Place place) {
  const auto [entry, is_new] = index_.try_emplace(
      {kind, site, kind == Loss::Kind::Budget ? std::string() : subject}, losses_.size() + 1);
  if (is_new) losses_.push_back({kind, place, std::move(subject)});
  return entry->second;
}

LossTrace::Blame LossTrace::blame_of(const Value& value, int depth) const {
  if (value.is(Value::Tag::Object)) return blame_of_object(value, depth);
  if (value.is_integer())
    return blame_of(value.size(), value.is(Value::Tag::Int) ? Weight::Size : Weight::Scalar);
  if (!value.is_unknown() || value.is_failed()) return {};
  if (!value.has_alternatives()) {
    const Weight weight = value.is_unknown(Value::Sort::Float) ? Weight::Scalar : Weight::Whole;
    const Blame blame = blame_of(value.size(), weight);
    // The variables around a function are forgotten before the checker runs it.
    const bool is_forgotten = blame.loss == 0 && scopes_.back().role == Role::User;
    return is_forgotten ? weighed(blind_run_, weight) : blame;
  }
  Blame blame = blame_of(value.size(), Weight::Scalar);
  for (const Alternative& each : every_alternative(value))
    if (depth < kDeepestBlamed) blame.take(blame_of(each.value, depth + 1));
  return blame;
}

LossTrace::Blame LossTrace::blame_of_object(const Value& value, int depth) const {
  if (const Tensor* tensor = tensor_of(value)) return blame_of(tensor->shape);
  if (const auto* open = value.as<OpenShape>()) return blame_of(open->shape);
  if (depth >= kDeepestBlamed) return {};
  Blame blame;
  const auto add = [&](const Value& part) { blame.take(blame_of(part, depth + 1)); };
  const auto add_first = [&](const Values& items) {
    std::for_each_n(items.begin(), std::min(items.size(), kMostItemsBlamed), add);
  };
  if (const auto* tuple = value.as<Tuple>()) {
    add_first(tuple->items);
  } else if (const auto* list = value.as<List>()) {
    add_first(list->items);
    add(list->rest);
  } else if (const auto* dict = value.as<Dict>()) {
    std::for_each_n(dict->entries().begin(), std::min(dict->entries().size(), kMostItemsBlamed),
                    [&](const Dict::Entry& entry) { add(entry.value); });
  } else if (const auto* slice = value.as<Slice>()) {
    add(slice->start);
    add(slice->stop);
  } else if (const auto* range = value.as<Range>()) {
    add(Value::integer(range->stop));
    add(Value::integer(range->start));
  } else if (const auto* method = value.as<BoundMethod>()) {
    add(method->self);
  } else if (const auto* proxy = value.as<Super>()) {
    add(proxy->self);
  } else if (const auto* instance = value.as<Instance>()) {
    add(instance->payload);
    add(instance->type);
    blame.take(tag_of(*instance, Weight::Scalar));
  } else if (const auto* type = value.as<Class>()) {
    if (type->has_unknown_base) add_first(type->bases);
    blame = weighed(blame.loss, Weight::Scalar);
  } else if (value.object()->kind() != ObjectKind::Str) {
    blame = tag_of(*value.object(), Weight::Scalar);
  }
  if (is_open_container(value)) blame.take(tag_of(*value.object(), Weight::Size));
  return blame;
}

LossTrace::Blame LossTrace::blame_of(const Shape& shape) const {
  const Fact* rank = shape.is_open() ? Symbols::current().fact_about(shape.run) : nullptr;
  // Learning how many axes a run has tells nothing of their sizes.
  Blame blame = blame_of(shape.run, rank != nullptr && rank->value ? Weight::Size : Weight::Whole);
  // The batch comes first, and matters least.
  for (int axis = shape.listed() - 1; axis >= 0; --axis) {
    const Fact* fact =
        shape[axis].is_number() ? nullptr : Symbols::current().fact_about(shape[axis]);
    blame.take(
        blame_of(fact != nullptr ? fact->value.value_or(shape[axis]) : shape[axis], Weight::Size));
  }
  return blame;
}

LossTrace::Blame LossTrace::blame_of(Size size, Weight weight, int depth) const {
  constexpr int kDeepestSize = 6;
  if (size.is_number() || depth > kDeepestSize) return {};
  const Symbols& symbols = Symbols::current();
  Blame blame;
  if (size.kind() == Size::Kind::Polynomial) {
    for (const Term& term : symbols.terms_of(size))
      for (const SymbolId factor : term.factors)
        if (blame.weight < weight) blame.take(blame_of(size_of(factor), weight, depth + 1));
  } else if (const Atom* atom = symbols.atom_of(size)) {
    blame = blame_of(atom->first, weight, depth + 1);
    if (blame.weight < weight) blame.take(blame_of(atom->second, weight, depth + 1));
  } else if (Symbols::is_fresh_since(size, 0)) {
    const auto stretch = std::ranges::partition_point(
        stretches_, [&](const auto& each) { return Symbols::is_fresh_since(size, each.first); });
    blame = stretch != stretches_.end() ? weighed(stretch->second, weight) : blamed();
  }
  return blame;
}

LossTrace::Blame LossTrace::tag_of(const Object& object, Weight weight) const {
  const auto found = tags_.find(&object);
  if (found == tags_.end() || Heap::made_since(object, found->second.time)) return {};
  return weighed(found->second.loss, weight);
}

LossTrace::Blame LossTrace::weighed(LossId loss, Weight weight) const {
  if (loss == 0) return {};
  const Loss::Kind kind = (*this)[loss].kind;
  if (kind == Loss::Kind::Result && (*this)[loss].place.node == scopes_.back().place.node)
    return {loss, Weight::Own};
  const bool is_setting = kind == Loss::Kind::Option || kind == Loss::Kind::Variable;
  const bool is_vague = kind == Loss::Kind::Result ||
                        (weight == Weight::Whole && (is_setting || kind == Loss::Kind::Unmodelled));
  return {loss, is_vague ? static_cast<Weight>(static_cast<int>(weight) - 1) : weight};
}

void LossScope::derive(const Value& first, const Value& second) {
  trace_->enter(LossTrace::Role::Derivation);
  trace_->offer(trace_->blame_of(second));
  trace_->offer(trace_->blame_of(first));
}

BlindRun::BlindRun(const Code& code, const Class* layer, bool was_called) {
  if (trace_ == nullptr) return;
  const Place place{code.file, code.body};
  const auto [entry, is_new] = trace_->blind_runs_.try_emplace(&code, trace_->losses_.size() + 1);
  if (is_new)
    trace_->losses_.push_back({.kind = was_called ? Loss::Kind::Rerun : Loss::Kind::Uncalled,
                               .place = place,
                               .code = &code,
                               .layer = layer,
                               .follows = trace_->why_escaped(&code)});
  trace_->enter(LossTrace::Role::User);
  trace_->scopes_.back().place = place;
  trace_->scopes_.back().given = {entry->second, LossTrace::Weight::Noted};
  outer_ = std::exchange(trace_->blind_run_, entry->second);
}

BlindRun::~BlindRun() {
  if (trace_ == nullptr) return;
  trace_->leave();
  trace_->blind_run_ = outer_;
}

void BlindRun::note_required(std::vector<Shape> shapes) {
  trace_->losses_[trace_->blind_run_ - 1].required = std::move(shapes);
}

}  // namespace tsensor
