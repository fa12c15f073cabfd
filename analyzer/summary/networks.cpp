#include "analyzer/summary/networks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "analyzer/inspection/layers.hpp"
#include "interpreter/values/classes.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kMostNetworks = 20'000;

/// False if a weight is an object of its own.
bool describe_weights(const LayerUse& use, std::string& text) {
  for (const Weight& weight : use.weights) {
    if (weight.path.empty()) return false;
    text += weight.path + weight.shape.to_string();
  }
  return std::ranges::all_of(use.parts,
                             [&](const LayerUse& part) { return describe_weights(part, text); });
}

/// A layer that no variable holds, and that holds no weights, may be made anew for each call, as
/// linen's are.
std::string identity_of(const LayerUse& use, bool is_held) {
  std::string text = class_name(use.layer);
  if (!is_held && describe_weights(use, text)) return text;
  return fmt::format("{}", static_cast<void*>(use.layer.object()));
}

int knowledge_in(const LayerUse& use) {
  const auto all_inputs = [&](bool (*test)(const Shape&)) {
    return std::ranges::all_of(use.inputs,
                               [&](const PassedTensor& each) { return test(each.shape); });
  };
  if (use.outcome != LayerUse::Outcome::Returned) return 0;
  return 1 + (all_inputs([](const Shape& shape) { return !shape.is_open(); }) ? 4 : 0) +
         (use.work.multiply_adds.is_exact ? 2 : 0) +
         (all_inputs([](const Shape& shape) { return shape.is_concrete(); }) ? 1 : 0);
}

/// Unlike a loss or a transform of images.
bool is_network(const LayerUse& use) {
  const bool may_learn = is_library_layer(use.layer) || !use.weights.empty() || !use.parts.empty();
  return (may_learn && use.has_weights()) || !use.work.multiply_adds.least.is(0);
}

/// Keeps those that are no part of another.
void keep_outermost(std::vector<LayerUse>& uses) {
  std::unordered_set<const Object*> inner;
  for (const LayerUse& use : uses) {
    std::unordered_set<const Object*> own;
    for (const LayerUse& part : use.parts)
      part.list_layers(own, use.outcome != LayerUse::Outcome::NotCalled);
    own.erase(use.layer.object());
    inner.merge(own);
  }
  const auto is_inner = [&](const LayerUse& use) { return inner.contains(use.layer.object()); };
  if (!std::ranges::all_of(uses, is_inner)) std::erase_if(uses, is_inner);
}

/// Whether `use` only holds layers that one of `calls` has run, as a list within a network does.
bool only_groups(const LayerUse& use, const std::unordered_set<const Object*>& called,
                 const std::vector<LayerUse>& calls) {
  const auto is_this = [&](const LayerUse& call) { return call.layer.identical(use.layer); };
  if (called.contains(use.layer.object())) return std::ranges::none_of(calls, is_this);
  return use.weights.empty() && !use.parts.empty() &&
         std::ranges::all_of(
             use.parts, [&](const LayerUse& part) { return only_groups(part, called, calls); });
}

void list_inner_classes(const LayerUse& use, std::unordered_set<const Class*>& classes) {
  for (const LayerUse& part : use.parts) {
    classes.insert(part.layer.as<Instance>()->type.get());
    list_inner_classes(part, classes);
  }
}

/// The checker builds one of each class, and most classes are there to be part of another.
void drop_samples_of_parts(std::vector<LayerUse>& uses) {
  std::unordered_set<const Class*> inner;
  for (const LayerUse& use : uses) list_inner_classes(use, inner);
  const auto is_inner = [&](const LayerUse& use) {
    return use.outcome != LayerUse::Outcome::Raised &&
           inner.contains(use.layer.as<Instance>()->type.get());
  };
  if (!std::ranges::all_of(uses, is_inner)) std::erase_if(uses, is_inner);
}

}  // namespace

void Networks::add_call(LayerUse use, bool prevails) {
  const auto variable = variable_places_.find(use.layer.object());
  const bool is_held = variable != variable_places_.end();
  const bool is_nameless = use.name == "self" || use.name == class_name(use.layer);
  if (is_nameless) use.name = is_held ? variables_[variable->second].name : "";
  std::string identity = identity_of(use, is_held);
  if (const auto known = call_places_.find(identity); known != call_places_.end()) {
    LayerUse& kept = calls_[known->second];
    if (!prevails && knowledge_in(use) <= knowledge_in(kept)) return;
    use.name = std::move(kept.name);
    kept = std::move(use);
  } else if ((is_held || !is_closed_) && calls_.size() < kMostNetworks) {
    call_places_[std::move(identity)] = calls_.size();
    calls_.push_back(std::move(use));
  }
}

void Networks::add_variable(const Value& layer, std::string name, bool is_global) {
  if (is_closed_ || variables_.size() >= kMostNetworks) return;
  const auto [place, is_new] = variable_places_.try_emplace(layer.object(), variables_.size());
  if (is_new) variables_.push_back({layer});
  // The first local variable is often that of a function which visits every layer.
  Variable& variable = variables_[place->second];
  if (!variable.is_global && !name.empty()) variable = {layer, std::move(name), is_global};
}

void Networks::close() {
  is_closed_ = std::ranges::any_of(choose().shown, is_network);
  has_only_samples_ = !is_closed_;
}

std::unordered_set<const Object*> Networks::called_layers() const {
  std::unordered_set<const Object*> called;
  for (const LayerUse& call : calls_) call.list_layers(called, true);
  return called;
}

Values Networks::uncalled() const {
  const std::unordered_set<const Object*> called = called_layers();
  Values layers;
  for (const Variable& variable : variables_) {
    if (!called.contains(variable.layer.object())) layers.push_back(variable.layer);
  }
  return layers;
}

/// The networks that are not called. Each takes the `calls` of its sublayers for its parts, as when
/// the program runs one of its methods.
std::vector<LayerUse> Networks::holders_of_calls(std::vector<LayerUse>& calls) const {
  std::unordered_set<const Object*> covered;
  for (const LayerUse& call : calls) call.list_layers(covered, false);
  const std::unordered_set<const Object*> in_calls = covered;
  std::vector<LayerUse> holders;
  for (const auto& [layer, name, is_global] : variables_) {
    if (covered.contains(layer.object()) || only_wraps(layer)) continue;
    LayerUse holder{.layer = layer, .name = name, .work = {Amount::unknown(), {}}};
    add_members(holder);
    holder.list_layers(covered, false);
    if (holder.has_weights() && !only_groups(holder, in_calls, calls))
      holders.push_back(std::move(holder));
  }
  keep_outermost(holders);
  for (LayerUse& holder : holders) {
    std::unordered_set<const Object*> held;
    holder.list_layers(held, false);
    const auto own = std::stable_partition(calls.begin(), calls.end(), [&](const LayerUse& call) {
      return !held.contains(call.layer.object());
    });
    if (own == calls.end()) continue;
    holder = {.layer = holder.layer, .name = holder.name, .work = holder.work};
    std::move(own, calls.end(), std::back_inserter(holder.parts));
    calls.erase(own, calls.end());
    for (LayerUse& part : holder.parts) {
      part.name.clear();
      holder.work += part.work;
    }
    add_members(holder);
  }
  return holders;
}

Networks::Choice Networks::choose() const {
  Choice choice{.shown = calls_};
  keep_outermost(choice.shown);
  std::vector<LayerUse> idle;
  for (LayerUse& holder : holders_of_calls(choice.shown)) {
    std::unordered_set<const Object*> called;
    holder.list_layers(called, true);
    (called.empty() ? idle : choice.shown).push_back(std::move(holder));
  }
  if (has_only_samples_) {
    drop_samples_of_parts(choice.shown);
    if (!choice.shown.empty()) idle.clear();
    drop_samples_of_parts(idle);
  }
  const auto matters = [](const LayerUse& use) {
    return is_network(use) || use.outcome == LayerUse::Outcome::Raised;
  };
  if (std::ranges::none_of(choice.shown, is_network)) {
    std::ranges::move(idle, std::back_inserter(choice.shown));
  } else {
    for (const LayerUse& use : idle) {
      if (!use.name.empty() && std::ranges::count(choice.left_out, use.name) == 0)
        choice.left_out.push_back(use.name);
    }
  }
  if (std::ranges::any_of(choice.shown, is_network))
    std::erase_if(choice.shown, [&](const LayerUse& use) { return !matters(use); });
  return choice;
}

}  // namespace tsensor
