// Layers that the checker builds itself, so that their methods see their sublayers.
#include <algorithm>

#include "analyzer/entries/explorer.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/tensors/networks.hpp"

namespace tsensor {
namespace {

/// The methods that `type` has from the user's source, less its constructor, its own first.
std::vector<const Function*> users_methods(const Class& type) {
  std::vector<const Function*> methods;
  const auto add = [&](const Class& owner) {
    for (const Namespace::Entry& entry : owner.attributes.entries())
      if (const auto* method = entry.value.as<Function>();
          method != nullptr && !method->module().is_model && entry.name != "__init__" &&
          type.lookup(entry.name) == &entry.value)
        methods.push_back(method);
  };
  add(type);
  for (const Ref<Class>& ancestor : type.ancestors) add(*ancestor);
  return methods;
}

class LayerBuilder {
 public:
  LayerBuilder(Explorer& explorer, Ref<Class> type)
      : explorer_(explorer),
        in_(explorer.interpreter()),
        type_(std::move(type)),
        methods_(users_methods(*type_)) {
    const Name name = entry_name(*type_);
    const Value* member = name.empty() ? nullptr : type_->lookup(name);
    const auto* entry = member != nullptr ? member->as<Function>() : nullptr;
    if (entry != nullptr && !entry->module().is_model) entry_ = entry;
    const auto is_due = [&](const Function* method) {
      return (method == entry_ || method->code.file == in_.loaded.main_source) &&
             explorer.needs_run(method->code);
    };
    const Value* own = type_->attributes.find(TSENSOR_NAME("__init__"));
    const bool is_built = own == nullptr || own->as<Function>() == nullptr ||
                          in_.coverage.called.contains(&own->as<Function>()->code);
    runs_entry_ = entry_ != nullptr && (!is_built || is_due(entry_));
    is_due_ = !name.empty() && (!is_built || std::ranges::any_of(methods_, is_due));
    std::ranges::copy_if(methods_, std::back_inserter(others_due_), [&](const Function* method) {
      return method != entry_ && is_due(method);
    });
  }

  void run() {
    if (!is_due_ || in_.coverage.excused.contains(type_->code)) return;
    const Scoped built(in_.guesses.is_on_built_layer, true);
    const std::size_t held = in_.guesses.held.size();
    {
      const Guessing guessing(in_.guesses, {Guess::Kind::Defaults, {}});
      explorer_.explore([&] { build_and_run(true); });
    }
    if (!in_.guesses.held_since(held, Guess::Kind::Defaults).empty())
      explorer_.explore([&] { build_and_run(false); });
  }

 private:
  /// Unknown for each parameter, less those with defaults while these are being tried.
  Arguments constructor_arguments(bool with_defaults) {
    Arguments arguments;
    const auto* initialise = type_->lookup(TSENSOR_NAME("__init__"))->as<Function>();
    if (initialise == nullptr) return arguments;
    const std::vector<Parameter>& parameters = initialise->code.parameters;
    arguments.more_positional = arguments.more_keywords = !with_defaults;
    SizeNames names;
    for (std::size_t i = 1; i < parameters.size(); ++i) {
      if (initialise->defaults[i].is_bound()) continue;
      const Value value = explorer_.unknown_argument(initialise->code, parameters[i], names);
      if (value.is_unknown())
        in_.symbols.label(value.size(), std::string(parameters[i].name.text()));
      if (parameters[i].kind <= Parameter::Kind::Either) {
        arguments.positional.push_back(value);
      } else if (parameters[i].kind == Parameter::Kind::KeywordOnly) {
        arguments.keywords.emplace_back(parameters[i].name, value);
      } else if (!initialise->module().is_model && parameters.size() <= 3 && i == 1) {
        // A constructor that only passes its arguments on has no defaults to speak of.
        arguments.more_positional = arguments.more_keywords = true;
      }
    }
    return arguments;
  }

  /// A setting that a subclass replaces may be a placeholder in the base.
  void forget_overridden_settings() {
    for (const Ref<Class>& other : in_.coverage.classes) {
      if (other.get() == type_.get() || !other->derives_from(*type_)) continue;
      for (const Namespace::Entry& entry : other->attributes.entries()) {
        const Value* own =
            entry.name.text().starts_with("__") ? nullptr : type_->lookup(entry.name);
        if (own != nullptr && own->as<Function>() == nullptr && own->as<Descriptor>() == nullptr)
          type_->set(entry.name, Value::unknown());
      }
    }
  }

  /// Its users choose its device, fill what it leaves empty, and may set what it leaves None.
  void leave_to_users(const Value& layer, bool with_defaults) {
    Instance& instance = *layer.as<Instance>();
    for (const Namespace::Entry& entry : std::vector(instance.attributes.entries())) {
      if (entry.name.text().starts_with('_')) continue;
      const auto* list = entry.value.as<List>();
      const auto* dict = entry.value.as<Dict>();
      if ((list != nullptr && list->items.empty() && !list->is_open()) ||
          (dict != nullptr && dict->entries().empty()))
        forget_container(entry.value);
      if (entry.value.is_none() && !with_defaults) instance.set(entry.name, Value::unknown());
    }
    const Speculation own_steps(in_, budget::kPromisingSteps);
    const Name hook = TSENSOR_NAME("__unplaced__");
    if (call_special(in_, layer, hook)) return;
    // Under a base that is not known, its members may still be a library's layers.
    for (const Namespace::Entry& entry : std::vector(instance.attributes.entries()))
      for (const Alternative& each : alternatives_of(entry.value))
        call_special(in_, each.value, hook);
  }

  void build_and_run(bool with_defaults) {
    const Code& purpose = runs_entry_           ? entry_->code
                          : others_due_.empty() ? *type_->code
                                                : others_due_.front()->code;
    const BlindRun building(purpose, type_.get(), in_.coverage.called.contains(&purpose));
    forget_overridden_settings();
    std::unordered_set<const Code*> while_building;
    Value layer;
    {
      const Scoped called(in_.coverage.called, {});
      layer = instantiate(in_, type_, constructor_arguments(with_defaults));
      while_building = in_.coverage.called;
    }
    in_.coverage.called.insert(while_building.begin(), while_building.end());
    auto* instance = layer.as<Instance>();
    if (instance == nullptr) return;
    leave_to_users(layer, with_defaults);
    // Any of its methods may have run before another.
    for (const Function* method : methods_)
      if (method != entry_ && !while_building.contains(&method->code))
        forget_changes(in_, *instance, method->code);
    if (runs_entry_)
      explorer_.explore([&] {
        // However deep the layer is, its own forward pass is worth following.
        in_.budget.step_limit = in_.budget.promising_limit;
        explorer_.run_blind(entry_->code, entry_->parent, layer);
      });
    if (entry_ != nullptr) forget_changes(in_, *instance, entry_->code);
    if (with_defaults)
      std::erase_if(others_due_,
                    [&](const Function* method) { return !explorer_.needs_run(method->code); });
    for (const Function* method : others_due_)
      if (!with_defaults || explorer_.needs_run(method->code))
        explorer_.explore([&] { explorer_.run_blind(method->code, method->parent, layer); });
  }

  Explorer& explorer_;
  Interpreter& in_;
  Ref<Class> type_;
  std::vector<const Function*> methods_;
  std::vector<const Function*> others_due_;
  const Function* entry_ = nullptr;
  bool runs_entry_ = false;
  bool is_due_ = false;
};

}  // namespace

void explore_layers(Explorer& explorer) {
  // Exploring may define more classes.
  const std::vector<Ref<Class>>& classes = explorer.interpreter().coverage.classes;
  for (std::size_t i = 0; i < classes.size();) LayerBuilder(explorer, classes[i++]).run();
}

}  // namespace tsensor
