// Passes over a tree of PyTorch's modules. A large model has thousands, and a training loop goes
// over them at every turn, so these are no part of the models' source.
#include <algorithm>

#include "interpreter/paths/control.hpp"
#include "interpreter/paths/limits.hpp"
#include "interpreter/paths/totals.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/python/unknowns.hpp"
#include "interpreter/tensors/module_members.hpp"
#include "interpreter/values/joiner.hpp"

namespace tsensor {
namespace {

Name submodules_registry() { return TSENSOR_NAME("_module_names"); }
Name parameters_registry() { return TSENSOR_NAME("_parameter_names"); }
Name buffers_registry() { return TSENSOR_NAME("_buffer_names"); }

/// For a visit that runs code, which may move the attributes.
std::vector<Namespace::Entry> copied_entries(const Members& members) {
  std::vector<Namespace::Entry> entries;
  entries.reserve(members.entries.size());
  for (const Namespace::Entry* entry : members.entries) entries.push_back(*entry);
  return entries;
}

class ModuleTree {
 protected:
  explicit ModuleTree(Interpreter& in)
      : in_(in), base_(model_member(in, "torch.nn", TSENSOR_NAME("Module"))) {}

  /// Whether `module` has `method` as `Module` defines it.
  bool keeps(const Instance& module, Name method) const {
    return module.type->lookup(method) == base_.as<Class>()->lookup(method) &&
           module.attributes.entry(method) == nullptr;
  }

  /// Runs `visit`, unless `module` is among its own ancestors.
  void enter(const Instance& module, Action<void> visit) {
    check_stack(in_);
    count_step(in_);
    if (!ancestors_.insert(&module).second) return;
    struct Leaver {
      ~Leaver() { ancestors.erase(module); }
      FlatSet<const Instance*>& ancestors;
      const Instance* module;
    };
    const Leaver leaver{ancestors_, &module};
    visit();
  }

  Interpreter& in_;
  const Value base_;

 private:
  FlatSet<const Instance*> ancestors_;
};

/// Does what `method` does to each module. A module that has its own is left to that.
class ModuleChange : protected ModuleTree {
 public:
  ModuleChange(Interpreter& in, Name method, Values arguments)
      : ModuleTree(in), arguments_(std::move(arguments)), method_(method) {}
  virtual ~ModuleChange() = default;

  void run(const Value& root, bool recurses) {
    auto* module = root.as<Instance>();
    if (module == nullptr) return forget(in_, root);
    recurses ? change_tree(*module) : change(*module);
    if (has_met_unknown_) change_unknown();
  }

 protected:
  virtual void change(Instance& module) = 0;
  /// Once for all the members that are Unknown.
  virtual void change_unknown() { call_unknown(in_, Value::unknown(), {arguments_}); }

  /// Calls `visit` on each object that is, or may be, a member of one kind.
  void for_each_member(Instance& module, Name registry,
                       const std::function<void(const Value&)>& visit) {
    const auto visit_known = [&](const Value& each) {
      if (each.is(Value::Tag::Object)) visit(each);
      has_met_unknown_ = has_met_unknown_ || each.is_unknown(Value::Sort::Any);
      return Value::none();
    };
    const auto visit_any = [&](const Value& member) {
      return member.has_alternatives() ? for_each_alternative(in_, member, visit_known)
                                       : visit_known(narrowed(member));
    };
    const Ref<List> members = possible_members_of(module, registry);
    std::ranges::for_each(members->items, visit_any);
    if (members->is_open())
      choose(
          *in_.activation, Size::unknown_flag(), [&] { return visit_any(one_of(members->rest)); },
          [] { return Value::none(); });
  }

  const Values arguments_;

 private:
  Ref<List> possible_members_of(Instance& module, Name registry) {
    const Name method = TSENSOR_NAME("_possible");
    if (!keeps(module, method))
      return collect(in_, call(in_, get_attribute(in_, &module, method), {string_of(registry)}));
    Ref<List> members = make<List>();
    for (const Namespace::Entry* entry : members_in(module, registry).entries)
      members->items.push_back(entry->value);
    return members;
  }

  void change_tree(Instance& module) {
    enter(module, [&] {
      for_each_member(module, submodules_registry(), [&](const Value& child) { pass_on(child); });
      change(module);
    });
  }

  void pass_on(const Value& child) {
    auto* module = child.as<Instance>();
    if (module != nullptr && keeps(*module, method_) && !module->type->has_unknown_base &&
        !is_overdrawn(in_))
      return change_tree(*module);
    choose(
        *in_.activation, Value::boolean(is_instance(in_, child, base_)).size(),
        [&] { return call(in_, get_attribute(in_, child, method_), arguments_), Value::none(); },
        [] { return Value::none(); });
  }

  Name method_;
  bool has_met_unknown_ = false;
};

class ModeChange final : public ModuleChange {
 public:
  ModeChange(Interpreter& in, Value mode)
      : ModuleChange(in, TSENSOR_NAME("train"), {std::move(mode)}) {}

 private:
  void change(Instance& module) override {
    const Name training = TSENSOR_NAME("training");
    const Namespace::Entry* own = module.attributes.entry(training);
    if (own == nullptr || own->is_optional || !own->value.identical(arguments_[0]))
      set_attribute(in_, &module, training, arguments_[0]);
  }
};

/// For a layer that the checker has built: its users choose its mode and its device.
class Unplacing final : public ModuleChange {
 public:
  explicit Unplacing(Interpreter& in) : ModuleChange(in, TSENSOR_NAME("__unplaced__"), {}) {}

 private:
  void change(Instance& module) override {
    module.set(TSENSOR_NAME("training"), Value::boolean(Truth::Unknown));
    for (const Name registry : {parameters_registry(), buffers_registry()})
      for_each_member(module, registry, [](const Value& member) {
        auto* object = member.as<TensorObject>();
        if (object == nullptr || object->tensor->library != Library::Torch) return;
        auto unplaced = std::make_shared<Tensor>(*object->tensor);
        unplaced->device = Device::Unknown;
        object->will_write();
        object->tensor = std::move(unplaced);
      });
  }
  void change_unknown() override {}
};

/// Whether a tensor is no more than its shape and the fields that `traits_of` gives.
bool is_bare(const Tensor& tensor) {
  return !tensor.has_data() && !tensor.aliased && tensor.strides.empty() &&
         !tensor.range.is_known();
}

auto traits_of(const Tensor& tensor) {
  return std::tuple(tensor.dtype, tensor.device, tensor.library, tensor.strength,
                    tensor.exact_strides, tensor.is_tracer, tensor.is_presumed);
}

bool have_one_shape(const Tensor& left, const Tensor& right) {
  return left.shape.run.identical(right.shape.run) &&
         std::ranges::equal(left.shape.sizes, right.shape.sizes, &Size::identical);
}

/// A parameter changes in place, and a buffer is replaced.
class TensorChange final : public ModuleChange {
 public:
  TensorChange(Interpreter& in, Value function)
      : ModuleChange(in, TSENSOR_NAME("_apply"), {std::move(function)}) {}

 private:
  using SharedTensor = std::shared_ptr<const Tensor>;
  struct Conversion {
    SharedTensor from, to;
    /// It holds while what was assumed for it does.
    std::uint64_t assumptions;
  };

  void change(Instance& module) override {
    const auto in_place = [this](const Value& member) { change_in_place(member); };
    for_each_member(module, parameters_registry(), in_place);
    const Members buffers = members_in(module, buffers_registry());
    if (!buffers.is_exact) return for_each_member(module, buffers_registry(), in_place);
    for (const Namespace::Entry& entry : copied_entries(buffers)) {
      if (entry.value.as<TensorObject>() != nullptr && !registry_for(entry.value).empty()) {
        change_in_place(entry.value);
      } else if (!entry.value.is_none()) {
        const Value replacement = for_each_alternative(in_, entry.value, [&](const Value& each) {
          return each.is_none() ? each : call(in_, arguments_[0], {each});
        });
        store_attribute_plainly(in_, &module, entry.name, replacement);
      }
    }
  }

  void change_in_place(const Value& member) {
    auto* object = member.as<TensorObject>();
    if (object == nullptr || object->tensor->library != Library::Torch) return;
    SharedTensor result = converted(SharedTensor(object->tensor));
    if (result == object->tensor) return;
    object->will_write();
    object->tensor = std::move(result);
  }

  /// A library's function gives the same for tensors that look the same, as most of a model's do.
  SharedTensor converted(const SharedTensor& tensor) {
    constexpr std::size_t kMostConversions = 64;
    const auto* function = arguments_[0].as<Function>();
    const bool repeats = function != nullptr && function->module().is_model && is_bare(*tensor);
    const std::uint64_t assumptions = in_.symbols.assumptions.version();
    work::count(work::kVisit);
    for (const Conversion& known : std::span(conversions_).first(repeats ? conversions_.size() : 0))
      if (known.assumptions == assumptions && traits_of(*known.from) == traits_of(*tensor) &&
          have_one_shape(*known.from, *tensor))
        return like(tensor, *known.to);
    const Value value = call(in_, arguments_[0], {make<TensorObject>(tensor)});
    const auto* result = value.as<TensorObject>();
    if (result == nullptr) return std::make_shared<const Tensor>(Tensor::unknown(tensor->library));
    if (!repeats || !is_bare(*result->tensor) || !have_one_shape(*tensor, *result->tensor))
      return result->tensor;
    if (conversions_.size() == kMostConversions) conversions_.clear();
    conversions_.push_back({tensor, result->tensor, assumptions});
    return like(tensor, *result->tensor);
  }

  /// `tensor` with the traits of `other`. Its sizes keep their origins.
  static SharedTensor like(const SharedTensor& tensor, const Tensor& other) {
    if (traits_of(*tensor) == traits_of(other)) return tensor;
    auto changed = std::make_shared<Tensor>(other);
    changed->shape = tensor->shape;
    changed->storage = tensor->storage;
    changed->offset = tensor->offset;
    return changed;
  }

  std::vector<Conversion> conversions_;
};

/// Lists pairs of a dotted name and a member, which is a module itself if `registry` is empty.
class ModuleListing : ModuleTree {
 public:
  ModuleListing(Interpreter& in, Name registry) : ModuleTree(in), registry_(registry) {}

  void add_tree(List& found, const Value& path, const Value& root) {
    auto* module = root.as<Instance>();
    if (root.has_alternatives()) return add_choice(found, path, root);
    if (module == nullptr || is_overdrawn(in_)) return give_up(found, root);
    enter(*module, [&] {
      if (registry_.empty()) {
        found.append(Value::tuple({path, root}));
      } else {
        for_each_named(found, *module, registry_, path, [&](Value name, const Value& member) {
          found.append(Value::tuple({std::move(name), member}));
        });
      }
      for_each_named(found, *module, submodules_registry(), path,
                     [&](const Value& name, const Value& child) { add_tree(found, name, child); });
    });
  }

 private:
  static void give_up(List& found, const Value& member) {
    lose(member);
    found.append_any(Value::unknown());
  }

  static bool may_be_none(const Value& member) {
    return member.is_unknown() &&
           std::ranges::any_of(alternatives_of(member), [](const Alternative& each) {
             return each.value.is_none() || each.value.is_unknown();
           });
  }

  static Value path_below(const Value& path, std::string_view name) {
    const auto* above = path.as<Str>();
    if (above == nullptr) return Value::unknown(Value::Sort::Text);
    std::string text = above->text;
    if (!text.empty()) text += '.';
    return Value::string(std::move(text.append(name)));
  }

  template <typename Visit>
  void for_each_named(List& found, Instance& module, Name registry, const Value& path,
                      const Visit& visit) {
    const auto take = [&](bool is_exact, std::string_view name, const Value& held) {
      const Value member = narrowed(held);
      if (member.is_none()) return;
      if (!is_exact || may_be_none(member)) return give_up(found, member);
      visit(path_below(path, name), member);
    };
    if (const Name method = TSENSOR_NAME("_own"); !keeps(module, method)) {
      const Value own = call(in_, get_attribute(in_, &module, method), {string_of(registry)});
      const auto* dict = own.as<Dict>();
      if (dict == nullptr || dict->is_open()) return give_up(found, own);
      for (const Dict::Entry& entry : dict->entries()) {
        const auto* name = entry.key.as<Str>();
        take(name != nullptr, name != nullptr ? name->text : std::string_view(), entry.value);
      }
      return;
    }
    const Members members = members_in(module, registry);
    if (!members.is_exact) give_up(found, Value());
    for (const Namespace::Entry& entry : copied_entries(members))
      take(members.is_exact, entry.name.text(), entry.value);
  }

  void add_choice(List& found, const Value& path, const Value& choice) {
    const Ref<List> part = collect(in_, for_each_alternative(in_, choice, [&](const Value& each) {
                                     const Ref<List> own = make<List>();
                                     add_tree(*own, path, each);
                                     return Value(own);
                                   }));
    for (const Value& pair : part->items) found.append(pair);
    if (part->is_open()) found.append_any(part->rest);
  }

  Name registry_;
};

Value set_modes(Interpreter& in, Arguments& arguments) {
  ModeChange(in, arguments[1]).run(arguments[0], true);
  return Value::none();
}

Value unplace(Interpreter& in, Arguments& arguments) {
  Unplacing(in).run(arguments[0], true);
  return Value::none();
}

Value convert_tensors(Interpreter& in, Arguments& arguments) {
  const bool recurses = decide(truthiness(in, arguments[2])) != Truth::No;
  TensorChange(in, arguments[1]).run(arguments[0], recurses);
  return Value::none();
}

Value named_members(Interpreter& in, Arguments& arguments) {
  const Ref<List> found = make<List>();
  ModuleListing(in, arguments.size() > 2 ? member_name(arguments[2]) : Name())
      .add_tree(*found, arguments[1], arguments[0]);
  return found;
}

Value distinct_members(Interpreter& /*in*/, Arguments& arguments) {
  const auto* pairs = arguments[0].as<List>();
  if (pairs == nullptr || pairs->is_open()) return arguments[0];
  work::count(std::ssize(pairs->items) * work::kVisit / 2);
  FlatSet<const Object*> seen(pairs->items.size() * 2);
  Values kept;
  for (const Value& item : pairs->items) {
    const auto* pair = item.as<Tuple>();
    if (pair == nullptr || !pair->items.back().is(Value::Tag::Object) ||
        seen.insert(pair->items.back().object()).second)
      kept.push_back(item);
  }
  return Value::list(std::move(kept));
}

constexpr NativeFunction kTreeIntrinsics[] = {{"set_modes", set_modes},
                                              {"unplace", unplace},
                                              {"convert_tensors", convert_tensors},
                                              {"named_members", named_members},
                                              {"distinct_members", distinct_members}};
const NativeFamily kTreesFamily("op", kTreeIntrinsics);

}  // namespace
}  // namespace tsensor
