#include "interpreter/paths/escape.hpp"

#include <algorithm>

#include "interpreter/paths/control.hpp"
#include "interpreter/paths/estimators.hpp"
#include "interpreter/paths/forgetting.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/python/unknowns.hpp"
#include "interpreter/tensors/gradients.hpp"
#include "interpreter/tensors/torch_rules.hpp"
#include "interpreter/values/losses.hpp"
#include "runtime/integer_ranges.hpp"

namespace tsensor {
namespace {

bool is_container(const Value& value) {
  return value.as<List>() != nullptr || value.as<Dict>() != nullptr;
}

/// The members of a layer are its structure, which code that is handed one leaves alone.
bool keeps_structure(const Instance& instance) {
  const Class& type = *instance.type;
  return is_layer(type) ||
         (type.has_unknown_base && (type.lookup(TSENSOR_NAME("forward")) != nullptr ||
                                    type.lookup(TSENSOR_NAME("__call__")) != nullptr));
}

/// The function of the user's that a class's member runs, or null.
Function* function_behind(const Value& member) {
  const auto* descriptor = member.as<Descriptor>();
  auto* function = (descriptor != nullptr ? descriptor->function : member).as<Function>();
  return function != nullptr && !function->module().is_model ? function : nullptr;
}

bool is_definition(const Value& value) {
  return value.as<Function>() != nullptr || value.as<Descriptor>() != nullptr ||
         value.as<Class>() != nullptr || value.as<Module>() != nullptr ||
         value.as<Native>() != nullptr;
}

/// Follows what unknown code can reach, and forgets what it can write.
class Reacher {
 public:
  /// With `code`, functions are put there and not followed.
  Reacher(Interpreter& in, Escapes& escapes, Values* code = nullptr)
      : in_(in), escapes_(escapes), code_(code) {}

  void add(const Value& value, Reach reach) {
    work::count(1);
    if (value.as<Str>() != nullptr) return;
    if (value.is(Value::Tag::Object)) return pending_.push_back({value, reach});
    if (value.is(Value::Tag::Int)) note_tested_integer(value.size());
    if (!value.has_alternatives()) return;
    for (const Alternative& each : every_alternative(value)) add(each.value, reach);
  }

  void add_lost(std::uint64_t since = 0) {
    std::erase_if(in_.heap.lost, [&](const Value& value) {
      const bool is_due = !value.is(Value::Tag::Object) || Heap::made_since(*value.object(), since);
      if (is_due) add(value, Reach::Aliased);
      return is_due;
    });
  }

  /// Adds the objects of which something has been learned since they were last visited.
  void add_rewritten() {
    for (const Value& value : std::exchange(in_.heap.rewritten, {})) {
      const Escapes::Record* record = value.object()->is_settled() ? nullptr : find(value);
      if (record != nullptr && record->owner.is_bound()) {
        value.object()->settle();
        record = find(record->owner);
      }
      if (record != nullptr) pending_.push_back({record->object, record->reach, true});
    }
  }

  /// False if there was nothing to do.
  bool run() {
    if (pending_.empty()) return false;
    in_.recordings.spoil();
    while (!pending_.empty()) {
      const Step step = std::move(pending_.back());
      pending_.pop_back();
      take(step);
    }
    return true;
  }

  /// Makes the escapes last.
  void watch() {
    for (const Value& value : watched_) value.object()->settle();
  }

  /// Forgets `name` in every object that has escaped.
  void assign_everywhere(Name name) {
    for_each_holder([name](AttributeHolder& holder) {
      const Value* held = holder.attributes.find(name);
      if (held == nullptr && holder.kind() == ObjectKind::Instance) held = holder.inherited(name);
      if (held != nullptr && !is_definition(*held)) make_unknown(holder, name);
    });
  }

 private:
  struct Step {
    Value value;
    Reach reach;
    bool is_again = false;
  };

  const Escapes::Record* find(const Value& value) const {
    for (const Escapes* level = &escapes_; level != nullptr; level = level->outer)
      if (const auto found = level->records.find(value.object()); found != level->records.end())
        return &found->second;
    return nullptr;
  }
  void for_each_holder(const std::function<void(AttributeHolder&)>& visit) const {
    for (const Escapes* level = &escapes_; level != nullptr; level = level->outer)
      for (AttributeHolder* holder : level->holders) visit(*holder);
  }
  bool is_listed(FlatSet<Name> Escapes::*names, Name name) const {
    for (const Escapes* level = &escapes_; level != nullptr; level = level->outer)
      if ((level->*names).contains(name)) return true;
    return false;
  }

  void take(const Step& step) {
    const Value& value = step.value;
    work::count(work::kVisit / 2);
    if (const Tensor* tensor = tensor_of(value)) {
      if (step.reach >= Reach::Aliased && dialect_of(tensor->library).is_mutable) {
        if (tensor->storage) tensor->storage->forget();
        if (tensor->aliased) tensor->aliased->forget();
      }
      if (step.reach >= Reach::Aliased) forget_gradient(value);
      return;
    }
    if (auto* iterator = value.as<Iterator>(); iterator != nullptr && step.reach >= Reach::Aliased)
      iterator->lose();
    if (code_ != nullptr && (is_definition(value) || value.as<BoundMethod>() != nullptr) &&
        step.reach < Reach::Given)
      return;
    if (code_ != nullptr && (value.as<Function>() != nullptr || value.as<BoundMethod>() != nullptr))
      return code_->push_back(value);
    if (!is_reference(value) && value.as<Tuple>() == nullptr && value.as<Iterator>() == nullptr)
      return;
    const bool is_recorded = is_the_programs(value);
    if (const Escapes::Record* known = is_recorded && !step.is_again ? find(value) : nullptr;
        known != nullptr && known->reach >= step.reach)
      return;
    auto [visit, is_first] = visited_.try_emplace(value.object(), step);
    if (!is_first && visit->second.reach >= step.reach) return;
    visit.value().reach = step.reach;
    if (const auto* tuple = value.as<Tuple>()) {
      for (const Value& item : tuple->items) add(item, step.reach);
    } else if (const auto* method = value.as<BoundMethod>()) {
      visit_method(*method);
    } else if (const auto* descriptor = value.as<Descriptor>()) {
      add(descriptor->function, Reach::Through);
      add(descriptor->setter, Reach::Through);
      add(descriptor->deleter, Reach::Through);
    } else if (const auto* iterator = value.as<Iterator>()) {
      for (const Value& source : iterator->sources())
        add(source, std::min(step.reach, Reach::Aliased));
    } else if (const auto* function = value.as<Function>(); function != nullptr && !is_recorded) {
      // A library's wrapper, such as a compiled function, holds the program's in its closure.
      for (const Frame* frame = function->parent.get(); frame != nullptr;
           frame = frame->parent.get())
        if (frame->code.kind == Code::Kind::Function)
          for (const Value& slot : frame->slots) add(slot, Reach::Through);
    } else if (is_recorded) {
      Escapes::Record& record = enter(value);
      record.reach = std::max(record.reach, std::min(step.reach, Reach::Aliased));
      visit_object(value, std::max(step.reach, record.reach));
    }
  }

  static bool is_the_programs(const Value& value) {
    if (const auto* function = value.as<Function>()) return !function->module().is_model;
    if (const auto* type = value.as<Class>()) return !type->is_model && !type->is_builtin;
    if (const auto* module = value.as<Module>()) return !module->is_model;
    return is_container(value) || value.as<Instance>() != nullptr || value.as<Frame>() != nullptr;
  }

  Escapes::Record& enter(const Value& value) {
    watched_.push_back(value);
    if (const auto own = escapes_.records.find(value.object()); own != escapes_.records.end())
      return own->second;
    const Escapes::Record* known = find(value);
    const ObjectKind kind = value.object()->kind();
    if (known == nullptr &&
        (kind == ObjectKind::Instance || kind == ObjectKind::Class || kind == ObjectKind::Module))
      escapes_.holders.push_back(static_cast<AttributeHolder*>(value.object()));
    return escapes_.records[value.object()] = known != nullptr ? *known : Escapes::Record{value};
  }

  void visit_object(const Value& value, Reach reach) {
    if (is_container(value)) return visit_container(value, reach);
    if (auto* instance = value.as<Instance>()) return visit_instance(*instance, reach);
    if (auto* type = value.as<Class>()) return visit_class(*type, reach);
    if (const auto* function = value.as<Function>()) return visit_function(*function);
    for (const Escapes::Variable& variable : std::vector(find(value)->variables))
      visit_variable(value, variable);
    if (auto* module = value.as<Module>()) visit_attributes(*module, reach, false);
  }

  void visit_container(const Value& container, Reach reach) {
    if (const auto* list = container.as<List>()) {
      for (const Value& item : list->items) add(item, reach);
      add(list->rest, reach);
    } else {
      for (const Dict::Entry& entry : container.as<Dict>()->entries()) add(entry.value, reach);
    }
    if (reach >= Reach::Aliased) forget_container(container);
  }

  void visit_attributes(AttributeHolder& holder, Reach reach, bool reaches_all = true) {
    for (const Namespace::Entry& entry : holder.attributes.entries()) {
      if (!entry.value.is_bound()) continue;
      const bool is_data = holder.kind() == ObjectKind::Instance || !is_definition(entry.value);
      const bool is_assigned = reach >= Reach::Given || is_listed(&Escapes::assigned, entry.name);
      if (is_listed(&Escapes::changed, entry.name)) change(entry.value);
      if (reaches_all || (is_data && reach >= Reach::Given)) add(entry.value, reach);
      if (is_data && is_assigned) make_unknown(holder, entry.name);
    }
  }

  /// Whoever holds a layer may switch its mode, train it, move it and change its precision.
  void unsettle_layer(Instance& layer) {
    const Name training = TSENSOR_NAME("training");
    const Value* mode = layer.attributes.find(training);
    if (mode == nullptr) mode = layer.inherited(training);
    if (mode != nullptr && mode->known_integer())
      layer.set(training, Value::boolean(Truth::Unknown));
    for (const Namespace::Entry& entry : layer.attributes.entries()) {
      for (const Alternative& each : entry.value.has_alternatives()
                                         ? every_alternative(entry.value)
                                         : Alternatives{{1, entry.value}}) {
        auto* tensor = each.value.as<TensorObject>();
        if (tensor == nullptr || tensor->tensor->library != Library::Torch) continue;
        keep_only_shape(*tensor);
        enter(each.value).owner = &layer;
      }
    }
  }

  void visit_instance(Instance& instance, Reach reach) {
    if (is_constant(instance)) return;
    if (LossTrace* trace = LossTrace::current()) trace->note_escaped(instance.built_at.node);
    add(instance.type, Reach::Through);
    add(instance.payload.is_bound() ? unwrapped(&instance) : Value(), reach);
    if (reach != Reach::Rebuilt && keeps_structure(instance)) {
      reach = Reach::Through;
      unsettle_layer(instance);
    } else if (is_estimator(&instance)) {
      // Whoever can reach it may fit it, which no summary shows.
      reach = std::max(reach, Reach::Given);
    }
    visit_attributes(instance, reach);
    if (reach >= Reach::Given) {
      instance.will_write();
      instance.attributes.is_open = true;
    } else {
      forget_methods_changes(instance);
    }
  }

  /// An enum's members and the like never change.
  static bool is_constant(const Instance& instance) {
    return instance.type->lookup(TSENSOR_NAME("__constant__")) != nullptr;
  }

  void forget_methods_changes(Instance& instance) {
    std::vector<const Class*> classes{instance.type.get()};
    for (const Ref<Class>& ancestor : instance.type->ancestors) classes.push_back(ancestor.get());
    std::erase_if(classes, [](const Class* each) { return each->is_model || each->is_builtin; });
    FlatSet<Name> builders;
    for (const Class* type : classes)
      for (const Namespace::Entry& entry : type->attributes.entries())
        if (const Function* method =
                is_constructor(entry.name) ? function_behind(entry.value) : nullptr)
          for (const Name name : summary_of(method->code).mentioned) builders.insert(name);
    for (const Class* type : classes) {
      for (const Namespace::Entry& entry : type->attributes.entries()) {
        const Function* method = function_behind(entry.value);
        if (method == nullptr || is_constructor(entry.name)) continue;
        for_own_arguments(*method, instance);
        forget_changes(in_, instance, method->code, builders.contains(entry.name));
      }
    }
  }

  static bool is_constructor(Name name) { return name == "__init__" || name == "__post_init__"; }

  void visit_class(Class& type, Reach reach) {
    for (const Ref<Class>& ancestor : type.ancestors) add(ancestor, Reach::Through);
    if (type.metaclass) add(type.metaclass, Reach::Through);
    for (const Namespace::Entry& entry : std::vector(type.attributes.entries())) {
      const auto* descriptor = entry.value.as<Descriptor>();
      const Function* method = function_behind(entry.value);
      if (method == nullptr) continue;
      const Summary& summary = summary_of(method->code);
      // What a method does to `self.rows` it does to the class's, where the instance has none.
      for (const Name name : summary.changed.own_attributes)
        if (const Value* shared = type.attributes.find(name)) change(*shared);
      if (descriptor != nullptr && descriptor->flavor == Descriptor::Flavor::ClassMethod)
        for (const Name name : summary.assigned.own_attributes) make_unknown(type, name);
    }
    visit_attributes(type, reach);
  }

  void visit_method(const BoundMethod& method) {
    const auto* function = method.function.as<Function>();
    const auto* self = method.self.as<Instance>();
    // What a library's method does to its object is not summarised.
    const bool is_summarised = function != nullptr && !function->module().is_model;
    add(method.self, is_summarised || (self != nullptr && keeps_structure(*self)) ? Reach::Through
                                                                                  : Reach::Aliased);
    add(method.function, Reach::Through);
  }

  static Value scope_of(const Function& function, const Summary::Variable& variable) {
    if (variable.binding.slot == Binding::kGlobal) return function.parent->module;
    Frame* frame = function.parent.get();
    for (int depth = 1; depth < variable.binding.depth && frame != nullptr; ++depth)
      frame = frame->parent.get();
    const bool has_slot = frame != nullptr && variable.binding.slot < std::ssize(frame->slots);
    return has_slot ? Value(frame) : Value();
  }

  static Value value_in(const Value& scope, const Summary::Variable& variable) {
    if (const auto* frame = scope.as<Frame>()) return frame->slots[variable.binding.slot];
    const auto* module = scope.as<Module>();
    const Value* value = module != nullptr ? module->attributes.find(variable.name) : nullptr;
    return value != nullptr ? *value : Value();
  }

  /// Whether the function that `call` calls may change the containers that it is given.
  bool changes_arguments(const Function& caller, const Summary::Call& call) {
    const Value callee = value_in(scope_of(caller, call.callee), call.callee);
    if (const Function* function = function_behind(callee))
      return summary_of(function->code).changed.has_parameter;
    return callee.is_unknown() && !is_harmless(in_, callee);
  }

  void for_own_arguments(const Function& method, const Instance& self) {
    for (const Summary::Call& call : summary_of(method.code).calls)
      if (!call.arguments.own_attributes.empty() && changes_arguments(method, call))
        for (const Name name : call.arguments.own_attributes)
          if (const Value* held = self.attributes.find(name)) change(*held);
  }

  void visit_function(const Function& function) {
    if (LossTrace* trace = LossTrace::current()) trace->note_escaped(&function.code);
    const Summary& summary = summary_of(function.code);
    for (const Namespace::Entry& entry : function.attributes.entries())
      add(entry.value, Reach::Through);
    for (const Value& value : function.defaults)
      add(value, summary.changed.has_parameter ? Reach::Aliased : Reach::Through);
    for (const Summary::Variable& each : summary.assigned.variables)
      note_variable(scope_of(function, each), {each, true, false});
    for (const Summary::Variable& each : summary.used) {
      const Value scope = scope_of(function, each);
      note_variable(scope, {each});
      const Value module = value_in(scope, each);
      if (module.as<Module>() == nullptr || module.as<Module>()->is_model) continue;
      for (const Name name : summary.mentioned)
        if (module.as<Module>()->attributes.find(name) != nullptr) note_variable(module, {{name}});
    }
    for (const Name name : summary.assigned.attributes)
      if (!is_listed(&Escapes::assigned, name)) {
        escapes_.assigned.insert(name);
        assign_everywhere(name);
      }
    note_changes(function, summary.changed);
    for (const Summary::Call& call : summary.calls)
      if (changes_arguments(function, call)) note_changes(function, call.arguments);
    // The first parameter of a plain function is any object.
    if (function.parent->code.kind == Code::Kind::Class) return;
    for (const Name name : summary.assigned.own_attributes)
      if (escapes_.assigned.insert(name).second) assign_everywhere(name);
    note_changes(function, {.attributes = summary.changed.own_attributes});
  }

  void note_changes(const Function& function, const Summary::Holders& holders_changed) {
    for (const Summary::Variable& each : holders_changed.variables)
      note_variable(scope_of(function, each), {each, false, true});
    for (const Name name : holders_changed.attributes) {
      if (is_listed(&Escapes::changed, name)) continue;
      escapes_.changed.insert(name);
      for_each_holder([&](const AttributeHolder& holder) {
        if (const Value* held = holder.attributes.find(name)) change(*held);
      });
    }
  }

  void note_variable(const Value& scope, const Escapes::Variable& use) {
    if (!scope.is_bound()) return;
    std::vector<Escapes::Variable>& variables = enter(scope).variables;
    auto known = std::ranges::find(variables, use.place.name,
                                   [](const Escapes::Variable& each) { return each.place.name; });
    if (known == variables.end()) {
      variables.push_back(use);
    } else if (use.is_assigned <= known->is_assigned && use.is_changed <= known->is_changed) {
      return;
    } else {
      known->is_assigned |= use.is_assigned;
      known->is_changed |= use.is_changed;
    }
    visit_variable(scope, use);
  }

  void visit_variable(const Value& scope, const Escapes::Variable& variable) {
    const Value value = value_in(scope, variable.place);
    variable.is_changed ? change(value) : add(value, Reach::Through);
    if (!variable.is_assigned) return;
    if (auto* module = scope.as<Module>()) return make_unknown(*module, variable.place.name);
    if (value.is_shifting()) return;
    lose(value);
    scope.object()->will_write();
    scope.as<Frame>()->slots[variable.place.binding.slot] = Value::shifting();
  }

  /// For what a function changes in place.
  void change(const Value& value) {
    for (const Alternative& each : alternatives_of(value)) {
      const auto* instance = each.value.as<Instance>();
      const bool is_library_container = instance != nullptr && instance->type->is_model &&
                                        instance->type->lookup(TSENSOR_NAME("__len__")) != nullptr;
      add(each.value, is_library_container ? Reach::Rebuilt : Reach::Aliased);
    }
  }

  Interpreter& in_;
  Escapes& escapes_;
  Values* code_;
  std::vector<Step> pending_;
  FlatMap<const Object*, Step> visited_;
  Values watched_;
};

}  // namespace

TentativeEscapes::TentativeEscapes(Interpreter& in)
    : escapes_(in.escapes),
      earlier_(std::exchange(in.escapes, {})),
      lost_(in.heap.lost, in.heap.lost) {
  escapes_.outer = &earlier_;
}

void run_unknown_code(Interpreter& in, const Values& values, Reach reach) {
  in.recordings.spoil();
  Reacher reacher(in, in.escapes);
  reacher.add_rewritten();
  for (const Value& value : values) reacher.add(value, reach);
  // Forgetting loses what was held there.
  do {
    reacher.add_lost();
  } while (reacher.run());
  reacher.watch();
}

void escape_lost(Interpreter& in, std::uint64_t since) {
  Reacher reacher(in, in.escapes);
  do {
    reacher.add_lost(since);
  } while (reacher.run());
  reacher.watch();
}

void escape_callbacks(Interpreter& in, const Values& arguments) {
  Values callbacks;
  std::ranges::copy_if(arguments, std::back_inserter(callbacks), [](const Value& value) {
    return value.as<Function>() != nullptr || value.as<BoundMethod>() != nullptr;
  });
  if (!callbacks.empty()) run_unknown_code(in, callbacks);
}

void escape(Interpreter& in, const Value& value) { run_unknown_code(in, {value}); }

void forget(Interpreter& in, const Value& value) {
  if (!value.is(Value::Tag::Object) && !value.has_alternatives()) return;
  Escapes once;
  Values callbacks;
  Reacher reacher(in, once, &callbacks);
  reacher.add(value, Reach::Rebuilt);
  reacher.run();
  escape_callbacks(in, callbacks);
}

void store_through_unknown(Interpreter& in, Name name, const Value& value) {
  in.recordings.spoil();
  Reacher reacher(in, in.escapes);
  reacher.add_lost();
  // Whoever holds the object may change a container that is stored in it.
  reacher.add(value, is_container(value) ? Reach::Aliased : Reach::Through);
  reacher.run();
  reacher.watch();
  reacher.assign_everywhere(name);
}

}  // namespace tsensor
