// Builds the evaluator's values from a description of Python's. What depends on how a library is
// modelled is in `stdlib/_live.tx`.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "analyzer/live/compiled_functions.hpp"
#include "analyzer/live/live_state.hpp"
#include "interpreter/modules/loader.hpp"
#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/control.hpp"
#include "interpreter/paths/totals.hpp"
#include "interpreter/python/object_model.hpp"

namespace tsensor {
namespace {

using Described = nlohmann::ordered_json;

/// Restoring recurses, and a linked list may be of any length.
constexpr int kDeepestRestored = 400;

/// The member `key` of `object`, or an empty one.
const Described& optional_part(const Described& object, const char* key) {
  static const Described kNothing;
  const auto found = object.find(key);
  return found != object.end() ? *found : kNothing;
}

class Restorer {
 public:
  Restorer(Interpreter& in, const LiveState& state)
      : in_(in),
        state_(state),
        objects_(state.description.at("objects")),
        restored_(objects_.size()),
        act_(in, make<Frame>(in.loaded.main_source->top(), nullptr, in.loaded.main)) {
    for (const SharedSource& source : state.sources) sources_.push_back(&adopt(in, source));
  }

  void run() {
    const Described& description = state_.description;
    for (const auto& [name, module] : optional_part(description, "modules").items())
      loader(in_).table().set(Name(name), value_of(module));
    value_of(description.at("scope"));
    fill_modules();
    for (const Described& setting : optional_part(description, "settings")) value_of(setting);
    for (const Value& hidden : hidden_) escape(in_, hidden);
  }

 private:
  /// A literal, `[n]` for object number n, or `[]` for what was not described.
  Value value_of(const Described& value) {
    if (value.is_null()) return Value::none();
    if (value.is_boolean()) return Value::boolean(value.get<bool>());
    if (value.is_number_integer()) return Value::integer(value.get<std::int64_t>());
    if (value.is_number()) return Value::real(value.get<double>());
    if (value.is_string()) return Value::string(value.get<std::string>());
    if (value.empty()) return Value::unknown();
    const auto number = value.at(0).get<std::size_t>();
    const Described& object = objects_.at(number);
    Value& slot = restored_[number];
    if (slot.is_bound()) return slot;
    // An object that can be part of a cycle replaces this before it restores its parts.
    slot = Value::unknown();
    const Scoped depth(depth_, depth_ + 1);
    if (depth_ < kDeepestRestored) slot = object_of(object, slot, value);
    return slot;
  }

  Values values_of(const Described& list) {
    Values values;
    for (const Described& each : list) values.push_back(value_of(each));
    return values;
  }

  Value object_of(const Described& object, Value& slot, const Described& reference) {
    const auto kind = object.at("kind").get<std::string>();
    if (kind == "tensor") return tensor(object);
    if (kind == "tuple") return Value::tuple(values_of(object.at("items")));
    if (kind == "list") return list(object, slot);
    if (kind == "dict") return dict(object, slot, Dict::Flavor::Dict);
    if (kind == "set") return dict(object, slot, Dict::Flavor::Set);
    if (kind == "named") return named(object);
    if (kind == "made") return made(object.at("maker").get<std::string>(), arguments_of(object));
    if (kind == "module") return module(object, slot, reference == state_.description.at("scope"));
    if (kind == "function") return function(object, slot);
    if (kind == "class") return type(object, slot);
    if (kind == "instance") return instance(object, slot);
    if (kind == "opaque") return opaque(object);
    throw BadDescription(fmt::format("there is no kind of object called '{}'", kind));
  }

  Values arguments_of(const Described& object) { return values_of(object.at("arguments")); }

  /// Unknown if `action` fails, since the real object exists all the same.
  Value attempt(const std::function<Value()>& action) {
    const Scoped counts(in_.counts, {});
    const Scoped raised(in_.exceptions.raised, {});
    const Speculation budget(in_, budget::kProgramSteps);
    Value result;
    const Flow flow = guarded(act_, [&] { return result = action(), Flow::Next; });
    const bool has_worked = flow == Flow::Next && in_.counts.failures == 0 && !result.is_failed();
    return has_worked ? result : Value::unknown();
  }

  Value made(const std::string& maker, const Values& arguments) {
    return attempt([&] { return call(in_, model_member(in_, "_live", Name(maker)), arguments); });
  }

  Value tensor(const Described& object) {
    if (object.value("is_subclass", false) && !state_.is_for_display) return Value::unknown();
    Value value = tensor_value(described_tensor(object));
    if (object.contains("values")) value = made("filled", {value, value_of(object.at("values"))});
    if (object.contains("class")) value = made("classed", {value, value_of(object.at("class"))});
    if (auto* holder = value.as<TensorObject>()) set_attributes(*holder, object);
    return value;
  }

  Value list(const Described& object, Value& slot) {
    const Ref<List> list = make<List>();
    slot = list;
    list->items = values_of(object.at("items"));
    return list;
  }

  Value dict(const Described& object, Value& slot, Dict::Flavor flavor) {
    const Ref<Dict> dict = make<Dict>(flavor);
    slot = dict;
    for (const Described& entry : object.at("entries")) {
      const Value key = value_of(entry.at(0));
      dict->set(key, value_of(entry.at(1)));
    }
    if (object.value("is_partial", false)) dict->open();
    return dict;
  }

  /// A part of a library, by the first of its names that means something here.
  Value named(const Described& object) {
    Value first;
    for (const Described& name : object.at("names")) {
      Value found = attempt([&] {
        Value value = import_module(in_, name.at(0).get<std::string>());
        if (name.size() == 1) return value;
        return get_attribute(in_, value, Name(name.at(1).get<std::string>()));
      });
      if (!found.is_unknown()) return found;
      if (!first.is_bound()) first = std::move(found);
    }
    return first.is_bound() ? first : Value::unknown();
  }

  /// Code that is not followed, which may call the user's functions that it holds.
  Value opaque(const Described& object) {
    for (Value& held : values_of(optional_part(object, "holds")))
      hidden_.push_back(std::move(held));
    return Value::unknown();
  }

  void set_attributes(AttributeHolder& holder, const Described& object) {
    for (const auto& [name, value] : optional_part(object, "attributes").items())
      holder.set(Name(name), value_of(value));
  }

  Value module(const Described& object, Value& slot, bool is_scope) {
    const Ref<Module> module =
        is_scope ? in_.loaded.main : make<Module>(object.at("name").get<std::string>());
    slot = module;
    if (!is_scope) module->stage = Module::Stage::Done;
    // Only the variables that some code names are described.
    module->attributes.is_open = true;
    unfilled_.emplace_back(module, &object);
    return module;
  }

  /// Modules are filled one after another, so that a function does not lead through its globals to
  /// an instance of its class while that is half made.
  void fill_modules() {
    while (!unfilled_.empty()) {
      const auto [module, object] = unfilled_.back();
      unfilled_.pop_back();
      set_attributes(*module, *object);
      for (const Namespace::Entry& entry : module->attributes.entries()) {
        const auto* imported = entry.value.as<Module>();
        if (const auto library = imported ? library_of_module(imported->name) : std::nullopt)
          module->imported_libraries |= 1U << static_cast<unsigned>(*library);
      }
    }
  }

  Value function(const Described& object, Value& slot) {
    const auto source = object.at("source").get<std::size_t>();
    if (source >= sources_.size()) throw BadDescription("a function's source is not listed");
    const Value globals = value_of(object.at("globals"));
    if (globals.as<Module>() == nullptr) return Value::unknown();
    const Ref<Function> function =
        compiled_function(*sources_[source], object.at("name").get<std::string>(),
                          object.at("line").get<int>(), globals.as<Module>());
    if (!function) return Value::unknown();
    slot = function;
    const Described& defaults = optional_part(object, "defaults");
    for (const Parameter& parameter : function->code.parameters) {
      const auto given = defaults.find(std::string(parameter.name.text()));
      function->defaults.push_back(given != defaults.end() ? value_of(*given) : Value());
    }
    for (const auto& [name, value] : optional_part(object, "closure").items())
      set_free_variable(*function, Name(name), value_of(value));
    set_attributes(*function, object);
    return function;
  }

  Value type(const Described& object, Value& slot) {
    const Name name(object.at("name").get<std::string>());
    Values bases = values_of(object.at("bases"));
    // A model's hook would have prepared the class in ways of its own.
    const bool lacks_preparation = std::ranges::any_of(bases, [](const Value& base) {
      return base.as<Class>() != nullptr &&
             find_member(*base.as<Class>(), TSENSOR_NAME("__init_subclass__")).is_models;
    });
    if (lacks_preparation) bases.push_back(Value::unknown());
    slot = attempt([&] { return Value(make_class(in_, name, bases)); });
    if (auto* type = slot.as<Class>()) {
      type->intercepts_reads = optional_part(object, "attributes").contains("__getattribute__");
      set_attributes(*type, object);
    }
    return slot;
  }

  Value instance(const Described& object, Value& slot) {
    const Value type = value_of(object.at("class"));
    if (type.as<Class>() == nullptr) return approximation(object, slot);
    const Ref<Instance> instance = make<Instance>(type.as<Class>());
    slot = instance;
    if (object.contains("payload")) instance->payload = value_of(object.at("payload"));
    instance->attributes.is_open = instance->type->has_unknown_base;
    const Values models = models_among(instance->type);
    if (models.empty()) return set_attributes(*instance, object), instance;

    const Ref<Dict> state = make<Dict>();
    for (const auto& [name, value] : optional_part(object, "attributes").items())
      state->set(Value::string(name), value_of(value));
    Value revived = made("revived", {instance, Value::tuple(models), state});
    if (!revived.is_unknown()) return revived;
    // A cycle may have led to it already.
    instance->type = unknown_type();
    instance->attributes = {};
    instance->attributes.is_open = true;
    return approximation(object, slot);
  }

  /// The classes in the order of resolution whose instances may hold state of a model's own.
  static Values models_among(const Ref<Class>& type) {
    Values models;
    const auto add = [&](const Ref<Class>& each) {
      if (each->is_model && !each->is_builtin) models.emplace_back(each);
    };
    add(type);
    std::ranges::for_each(type->ancestors, add);
    return models;
  }

  Ref<Class> unknown_type() { return make_class(in_, TSENSOR_NAME("object"), {Value::unknown()}); }

  Value approximation(const Described& object, Value& slot) {
    if (!state_.is_for_display) return Value::unknown();
    const Ref<Instance> instance = make<Instance>(unknown_type());
    slot = instance;
    set_attributes(*instance, object);
    return instance;
  }

  Interpreter& in_;
  const LiveState& state_;
  const Described& objects_;
  std::vector<const SourceFile*> sources_;
  Values restored_;
  std::vector<std::pair<Ref<Module>, const Described*>> unfilled_;
  Values hidden_;
  Activation act_;
  int depth_ = 0;
};

Device described_device(std::string_view name) {
  return name == "cpu"    ? Device::Cpu
         : name == "cuda" ? Device::Cuda
         : name == "meta" ? Device::Meta
                          : Device::Unknown;
}

/// `null` stands for a size that is not fixed.
Sizes described_sizes(const Described& list) {
  if (!list.is_array() || list.size() > kMaxRank)
    throw BadDescription(fmt::format("a shape is a list of at most {} sizes", kMaxRank));
  Sizes sizes;
  for (const Described& size : list) {
    if (!size.is_null() && size.get<std::int64_t>() < 0)
      throw BadDescription(fmt::format("a size cannot be {}", size.dump()));
    sizes.push_back(size.is_null() ? Shape::of_rank(1)[0] : Size(size.get<std::int64_t>()));
  }
  return sizes;
}

}  // namespace

Tensor described_tensor(const nlohmann::ordered_json& description) {
  const auto name = description.at("library").get<std::string>();
  const std::optional<Library> library = library_of_module(name);
  if (!library) throw BadDescription(fmt::format("there is no tensor library called '{}'", name));
  const Described& shape = description.at("shape");
  Tensor tensor{.shape = shape.is_null() ? Shape::unknown() : Shape(described_sizes(shape)),
                .dtype = parse_dtype(description.value("dtype", "")).value_or(DType::Unknown),
                .library = *library,
                .device = described_device(description.value("device", "cpu")),
                .strength = description.value("is_weak", false) ? Strength::Weak : Strength::Strong,
                .exact_strides = description.value("is_contiguous", true)};
  if (description.contains("strides")) {
    tensor.strides = described_sizes(description.at("strides"));
    tensor.exact_strides = true;
    if (tensor.shape.is_open() || tensor.strides.size() != tensor.shape.sizes.size())
      throw BadDescription("a tensor has one stride for each axis");
  }
  return tensor;
}

SharedSource restore_variables(Evaluator& evaluator, const SharedSource& file,
                               const LiveState& state) {
  Interpreter& in = evaluator.interpreter();
  adopt(in, file);
  SharedSource adopted = in.sources.back();
  start_main_module(in, *adopted);
  evaluator.explore([&](Interpreter&) {
    const Scoped muted(in.muted, in.muted + 1);
    Restorer(in, state).run();
  });
  // The file has had its edit, and running it must not make that again.
  if (adopted != file) in.options.replacement.reset();
  return adopted;
}

}  // namespace tsensor
