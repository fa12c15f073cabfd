#include "interpreter/libraries/model_index.hpp"
#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/tensors/tensors.hpp"

namespace tsensor {
namespace {

/// Runs the statement that defines a name, as if at start-up.
void run_definition(Interpreter& in, Module& module, const ModelDefinition& definition) {
  const SourceFile& source = definition.source();
  const AtStartUp start_up(in);
  Activation act(in, make<Frame>(source.top(), nullptr, &module));
  if (execute(act, *source.top().body) == Flow::Raise && in.exceptions.raised.failure)
    note_unmodelled(in,
                    fmt::format("{} ({})", source.path(), in.exceptions.raised.failure->message));
}

Value native_member(const Module& module, Name name) {
  if (const NativeFunction* function = NativeFamily::find(module.name, name.text()))
    return make<Native>(function, false);
  const Op* op = module.name == "op" ? find_op(name.text()) : nullptr;
  return op != nullptr ? make<Native>(op) : Value();
}

Value first_argument(Interpreter& /*in*/, Arguments& arguments) { return arguments[0]; }
constexpr NativeFunction kShapeOnly{"shape_only", first_argument};

/// The names that every model has.
Value implicit_name(Interpreter& in, const Module& module, Name name) {
  if (name == "op") return model_module(in, "op");
  if (name == "xp") return &array_module(in, module.library.value_or(Library::NumPy));
  if (name == "shape_only") return make<Native>(&kShapeOnly, false);
  if (name == "unmodelled") return Value::unknown();
  if (name == "__name__") return Value::string(module.name);
  return builtin_value(in, name);
}

}  // namespace

AtStartUp::AtStartUp(Interpreter& in)
    : outside_(in.heap),
      site_(in.site, nullptr),
      catchers_(in.exceptions.catchers, {}),
      raised_(in.exceptions.raised, {}),
      settings_(in.environment.settings, {}),
      speculation_(in, budget::kImportSteps),
      guesses_(in.guesses, {}),
      counts_(in.counts, {}) {}

std::optional<Library> library_of_module(std::string_view name) {
  static constexpr std::pair<std::string_view, Library> kPackages[] = {
      {"numpy", Library::NumPy},
      {"prelude", Library::NumPy},
      {"torch", Library::Torch},
      {"jax", Library::Jax},
      {"tensorflow", Library::TensorFlow},
      {"keras", Library::TensorFlow},
      {"tf_keras", Library::TensorFlow},
      {"coremltools", Library::Mil},
      {"scipy", Library::NumPy},
      {"sklearn", Library::NumPy},
      {"flax", Library::Jax},
      {"equinox", Library::Jax},
      {"optax", Library::Jax},
      {"xgboost", Library::NumPy},
      {"lightgbm", Library::NumPy}};
  const std::string_view top = name.substr(0, name.find('.'));
  for (const auto& [package, library] : kPackages)
    if (top == package) return library;
  return std::nullopt;
}

Ref<Module> model_module(Interpreter& in, std::string_view name) {
  const auto [entry, is_new] = in.loaded.modules.try_emplace(std::string(name));
  if (!is_new) return entry->second;
  const ModelIndex* index = ModelIndex::of(name);
  if (index == nullptr && (is_builtin_type(name) || NativeFamily::owned_by(name).empty()))
    return nullptr;
  const Heap::OutsideBranches outside(in.heap);
  const Ref<Module> module = make<Module>(std::string(name));
  module->is_model = true;
  module->index = index;
  module->library = library_of_module(name);
  module->is_tensor_library = index != nullptr && !index->is_stdlib();
  return entry->second = module;
}

Value model_definition(Interpreter& in, Module& module, Name name) {
  if (const Namespace::Entry* known = module.attributes.entry(name)) return known->value;
  // An unbound entry stands for a miss, and for a definition that is still running.
  module.attributes.set(name, Value());
  if (const ModelDefinition* definition =
          module.index != nullptr ? module.index->find(name.text()) : nullptr) {
    run_definition(in, module, *definition);
    if (module.attributes.find(name) == nullptr) module.attributes.set(name, Value::unknown());
  } else {
    module.attributes.set(name, native_member(module, name));
  }
  return module.attributes.entry(name)->value;
}

Value model_attribute(Interpreter& in, Module& module, Name name) {
  Value member = model_definition(in, module, name);
  if (member.is_unknown()) return Value::unknown(member.sort());
  if (member.is_bound()) return member;
  if (const Ref<Module> child = model_module(in, fmt::format("{}.{}", module.name, name.text())))
    return child;
  if (module.name == "builtins" && is_builtin_type(name.text())) return builtin_class(in, name);
  if (module.library && dialect_of(*module.library).functions_are_methods)
    return in_place_form(in, module, name);
  return {};
}

Ref<Module> exported_module(Interpreter& in, std::string_view name) {
  const bool is_private = name.starts_with('_') || name.find("._") != std::string_view::npos;
  if (name == "op" || name == "prelude" || (is_private && name != "torch._C")) return nullptr;
  return model_module(in, name);
}

Value exported_attribute(Interpreter& in, Module& module, Name name) {
  auto [shown, is_new] = module.shows.try_emplace(name);
  if (is_new) shown.value() = module.index == nullptr || !module.index->hides(name.text());
  if (shown->second) {
    Value member = model_attribute(in, module, name);
    if (member.as<Module>() == nullptr || !name.text().starts_with('_')) return member;
  }
  const Ref<Module> child = exported_module(in, fmt::format("{}.{}", module.name, name.text()));
  return child ? Value(child) : Value();
}

Value exported_builtin(Interpreter& in, Name name) {
  const bool is_helper = name.text().starts_with('_') && !name.text().ends_with("__");
  return is_helper ? Value() : builtin_value(in, name);
}

Value model_global(Interpreter& in, Module& module, Name name) {
  if (const Value* own = module.attributes.find(name)) return *own;
  if (const Value* outer = module.outer_names.find(name)) return *outer;
  Value value = model_definition(in, module, name);
  if (value.is_bound()) return value;
  value = implicit_name(in, module, name);
  if (!value.is_bound()) value = model_attribute(in, module, name);
  module.outer_names.set(name, value);
  return value;
}

Value builtin_value(Interpreter& in, Name name) {
  if (const Value* known = in.loaded.builtins.find(name)) return *known;
  Value value = name == "NotImplemented" ? Value::not_implemented()
                : name == "Ellipsis"     ? Value::ellipsis()
                : name == "__debug__"    ? Value::boolean(true)
                                         : model_attribute(in, *model_module(in, "builtins"), name);
  if (name == "function" || name == "module" || name == "generator" || name == "NoneType")
    return {};
  if (value.is_bound() && !value.is_unknown()) in.loaded.builtins.set(name, value);
  return value;
}

Value prelude_value(Interpreter& in, Name name) {
  if (name.text().starts_with('_')) return exported_builtin(in, name);
  Value value = model_definition(in, *model_module(in, "prelude"), name);
  if (!value.is_bound()) value = builtin_value(in, name);
  if (!value.is_bound()) value = exported_attribute(in, array_module(in, Library::NumPy), name);
  return value;
}

Module& array_module(Interpreter& in, Library library) {
  Ref<Module>& module = in.loaded.array_modules[static_cast<std::size_t>(library)];
  if (!module) module = model_module(in, dialect_of(library).array_module);
  return *module;
}

Value model_member(Interpreter& in, std::string_view module, Name name) {
  const Ref<Module> owner = model_module(in, module);
  const Value member = owner ? model_attribute(in, *owner, name) : Value();
  return member.is_bound() ? member : Value::unknown();
}

}  // namespace tsensor
