#include "interpreter/paths/forgetting.hpp"

#include "interpreter/paths/estimators.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/python/unknowns.hpp"

namespace tsensor {

bool is_plain_unknown(const Value& value) {
  return value.is_unknown(Value::Sort::Any) && !value.has_alternatives();
}

void make_unknown(AttributeHolder& holder, Name name) {
  const Namespace::Entry* entry = holder.attributes.entry(name);
  if (entry != nullptr && entry->value.is_shifting()) return;
  const bool is_optional = entry == nullptr || !entry->value.is_bound() || entry->is_optional;
  if (entry != nullptr) lose(entry->value);
  holder.will_write();
  holder.attributes.set(name, Value::shifting(), is_optional);
}

void forget_container(const Value& container) {
  if (auto* list = container.as<List>();
      list != nullptr && !(list->items.empty() && is_plain_unknown(list->rest)))
    list->forget();
  if (auto* dict = container.as<Dict>(); dict != nullptr &&
                                         dict->flavor() != Dict::Flavor::FrozenSet &&
                                         !(dict->is_open() && dict->entries().empty()))
    dict->reset(true);
}

void forget_changes(Interpreter& in, Instance& self, const Code& method, bool keeps_layers) {
  const Summary& summary = summary_of(method);
  const auto is_kept = [&](const Value* held) {
    const auto* instance = held != nullptr ? held->as<Instance>() : nullptr;
    return keeps_layers &&
           ((instance != nullptr && is_layer(*instance->type)) ||
            (held != nullptr && tensor_of(*held) != nullptr && is_reference(*held)));
  };
  for (const Name name : summary.changed.own_attributes) {
    const Value* held = self.attributes.find(name);
    if (held == nullptr || is_kept(held)) continue;
    for (const Alternative& each : alternatives_of(*held)) {
      const auto* instance = each.value.as<Instance>();
      if (instance == nullptr || instance->payload.is_bound())
        forget_container(unwrapped(each.value));
      else if (is_estimator(each.value) ||
               (instance->type->is_model &&
                instance->type->lookup(TSENSOR_NAME("__len__")) != nullptr))
        make_unknown(self, name);
      if (tensor_of(each.value) != nullptr) forget(in, each.value);
    }
  }
  for (const Name name : summary.assigned.own_attributes)
    if (!is_kept(self.attributes.find(name))) make_unknown(self, name);
  if (!summary.assigns_any_own || keeps_layers) return;
  for (const Namespace::Entry& entry : std::vector(self.attributes.entries()))
    if (entry.value.is_bound() && !entry.name.text().starts_with('_'))
      make_unknown(self, entry.name);
}

Value skip_call(Interpreter& in, Function& function, const Arguments& arguments,
                std::string_view reason) {
  const Name name = function.code.name;
  const bool is_model = function.module().is_model;
  note_abandoned(in, is_model ? std::string(reason)
                              : fmt::format("{} was not followed: {}", name.text(), reason));
  // A library's own methods are what builds and changes its layers.
  if (is_model && !arguments.positional.empty() && name != "__call__" && name != "forward")
    forget(in, arguments.positional[0]);
  const Summary* summary = is_model ? nullptr : &summary_of(function.code);
  const bool may_rebuild =
      summary != nullptr && (summary->changed.has_parameter || summary->assigns_any);
  return call_unknown(in, &function, arguments, may_rebuild ? Reach::Rebuilt : Reach::Given);
}

void forget_unfinished(Activation& act) {
  const Frame& frame = *act.frame;
  const Summary& summary = summary_of(frame.code);
  for (std::size_t i = 0; i < frame.code.parameters.size(); ++i) {
    auto* self = i == 0 ? frame.slots[i].as<Instance>() : nullptr;
    if (self != nullptr) forget_changes(act.in, *self, frame.code);
    if (summary.changed.has_parameter || summary.assigns_any) forget(act.in, frame.slots[i]);
  }
}

void skip_statement(Interpreter& in, Frame& frame, const Node& statement) {
  Values mentioned;
  std::vector<const Node*> pending{&statement};
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    if (node == nullptr) continue;
    if (node->kind == NodeKind::Variable) {
      Value value = peek_variable(frame, *node);
      if (value.as<Module>() == nullptr && value.as<Class>() == nullptr)
        mentioned.push_back(std::move(value));
    }
    pending.insert(pending.end(), node->children.begin(), node->children.end());
  }
  run_unknown_code(in, mentioned);
}

}  // namespace tsensor
