// The members of `op` that work on Python's values, and the builtins that need the evaluator.
#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/builtin_types.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/python/unknowns.hpp"
#include "interpreter/tensors/tensors.hpp"
#include "runtime/symbolic/spelling.hpp"

namespace tsensor {
namespace {

std::string_view text_of(const Value& value) {
  const auto* text = value.as<Str>();
  if (text == nullptr) throw PythonError{"TypeError", "an intrinsic was given no string"};
  return text->text;
}

OpFailure failure_of(Interpreter& in, const Value& code, const Value& message) {
  const std::optional<Fault> fault = parse_fault(text_of(code));
  if (!fault) throw PythonError{"ValueError", fmt::format("there is no code {}", text_of(code))};
  const Value text = message.as<Function>() != nullptr ? call(in, message, Values()) : message;
  return {*fault, builtins::to_str(in, text).text};
}

/// Empty for the dialect's own class.
std::string_view exception_named(const Value* exception) {
  if (exception == nullptr || exception->is_none()) return {};
  const auto* type = exception->as<Class>();
  return type != nullptr ? type->name.text() : text_of(*exception);
}

Value fail(Interpreter& in, Arguments& arguments) {
  OpFailure failure = failure_of(in, arguments[0], arguments[1]);
  failure.exception = exception_named(arguments.find(2, "exception"));
  throw_failure(in, failure, calling_library(in, in.activation->frame->slots));
}

Value require_equal(Interpreter& in, Arguments& arguments) {
  const Size left = to_index(in, arguments[0]);
  const Size right = to_index(in, arguments[1]);
  const Truth agree = fits(left, right);
  if (in.site != nullptr) in.site->is_operation = true;
  if (agree == Truth::No) {
    OpFailure failure = failure_of(in, arguments[2], arguments[3]);
    failure.clash = {left, right};
    failure.exception = exception_named(arguments.find(4, "exception"));
    throw_failure(in, failure, calling_library(in, in.activation->frame->slots));
  }
  if (agree == Truth::Unknown) {
    mark_undecided(in);
    assume_equal(left, right);
  }
  return Value::integer(left.is_number() || !right.is_spelled() ? left.resolved() : right);
}

Value is_known(Interpreter& /*in*/, Arguments& arguments) {
  const Value& value = unwrapped(arguments[0]);
  if (value.is(Value::Tag::Bool)) return Value::boolean(decide(value.size()) != Truth::Unknown);
  if (value.is_integer()) return Value::boolean(value.known_integer().has_value());
  if (const auto* list = value.as<List>()) return Value::boolean(!list->is_open());
  if (const auto* dict = value.as<Dict>()) return Value::boolean(!dict->is_open());
  return Value::boolean(!value.is_unknown() && value.as<OpenShape>() == nullptr);
}

Value library_of(Interpreter& /*in*/, Arguments& arguments) {
  constexpr std::string_view kNames[] = {"numpy", "torch", "jax", "tensorflow", "mil"};
  if (const Tensor* tensor = tensor_of(arguments[0]))
    return Value::string(std::string(kNames[static_cast<std::size_t>(tensor->library)]));
  const auto* instance = arguments[0].as<Instance>();
  const bool may_be_tensor = arguments[0].is_unknown(Value::Sort::Any) ||
                             arguments[0].is_failed() ||
                             (instance != nullptr && instance->type->has_unknown_base);
  return may_be_tensor ? Value::unknown() : Value::none();
}

Value knows_history(Interpreter& in, Arguments& /*arguments*/) {
  return Value::boolean(in.loaded.main->stage != Module::Stage::Done && in.counts.failures == 0);
}

Value is_shape(Interpreter& /*in*/, Arguments& arguments) {
  if (arguments[0].is_unknown(Value::Sort::Any)) return Value::boolean(Truth::Unknown);
  const auto* tuple = arguments[0].as<Tuple>();
  return Value::boolean(arguments[0].as<OpenShape>() != nullptr ||
                        (tuple != nullptr && tuple->shape_of));
}

Value as_shape(Interpreter& in, Arguments& arguments) {
  if (arguments[0].as<OpenShape>() != nullptr) return arguments[0];
  const Ref<List> sizes = collect(in, arguments[0]);
  Shape shape = sizes->is_open() ? Shape::unknown() : Shape();
  if (!sizes->is_open())
    for (const Value& size : sizes->items) shape.sizes.push_back(to_index(in, size));
  return shape_value(shape, calling_library(in));
}

Value dtype_named(Interpreter& in, Arguments& arguments) {
  const auto* name = arguments[0].as<Str>();
  const std::optional<DType> dtype = name != nullptr ? parse_dtype(name->text) : std::nullopt;
  return dtype ? Value::dtype(*dtype, calling_library(in)) : Value::unknown();
}

Value with_class(Interpreter& /*in*/, Arguments& arguments) {
  const auto* tensor = arguments[0].as<TensorObject>();
  if (tensor == nullptr) return Value::unknown();
  const Ref<TensorObject> view = make<TensorObject>(tensor->tensor);
  view->type = arguments[1].as<Class>();
  return view;
}

Value become(Interpreter& /*in*/, Arguments& arguments) {
  if (auto* target = arguments[0].as<TensorObject>()) {
    const auto* other = arguments[1].as<TensorObject>();
    target->will_write();
    target->tensor = other != nullptr
                         ? other->tensor
                         : std::make_shared<const Tensor>(Tensor::unknown(target->tensor->library));
  }
  return arguments[0];
}

Value attributes_of(Interpreter& /*in*/, Arguments& arguments) {
  const auto* holder = arguments[0].is(Value::Tag::Object)
                           ? dynamic_cast<const AttributeHolder*>(arguments[0].object())
                           : nullptr;
  if (holder == nullptr) return Value::unknown();
  const Ref<Dict> dict = make<Dict>();
  bool is_open = holder->attributes.is_open;
  const Str* only = arguments.size() > 1 ? arguments[1].as<Str>() : nullptr;
  for (const Namespace::Entry& entry : holder->attributes.entries()) {
    if (!entry.value.is_bound() || entry.value.as<LazyImport>() != nullptr) continue;
    if (only == nullptr || entry.name == only->text)
      dict->set(Value::string(std::string(entry.name.text())), entry.value);
    is_open = is_open || (entry.is_optional && holder->inherited(entry.name) == nullptr);
  }
  if (is_open) dict->open();
  return dict;
}

/// An annotation's text, with `CV` spelled out after `import ClassVar as CV` or `CV = ClassVar`.
std::string annotation_text(const SourceFile& file, const Node& annotation) {
  const Node& head = annotation.kind == NodeKind::Subscript ? annotation[0] : annotation;
  std::string text(file.text_of(annotation.span));
  if (head.kind != NodeKind::Variable) return text;
  for (const Node* statement : file.top().body->children) {
    const bool is_import = statement->kind == NodeKind::ImportFrom;
    if (!is_import && statement->kind != NodeKind::Assign) continue;
    const Node& target = *statement->children.back();
    if (target.kind != NodeKind::Variable || target.name != head.name) continue;
    return text.replace(0, head.span.end - head.span.begin,
                        is_import ? statement->name.text() : file.text_of((*statement)[0].span));
  }
  return text;
}

Value annotations(Interpreter& /*in*/, Arguments& arguments) {
  const auto* type = arguments[0].as<Class>();
  if (type == nullptr) return Value::unknown();
  const Ref<Dict> texts = make<Dict>();
  for (const Node* statement :
       type->code != nullptr ? type->code->body->children : std::span<const Node* const>()) {
    if (statement->kind != NodeKind::AnnAssign || (*statement)[0].kind != NodeKind::Variable)
      continue;
    const std::string text = annotation_text(*type->code->file, (*statement)[1]);
    texts->set(Value::string(std::string((*statement)[0].name.text())), Value::string(text));
  }
  return texts;
}

Value labelled(Interpreter& in, Arguments& arguments) {
  try {
    return call(in, arguments[1], Values());
  } catch (Raised& raised) {
    if (raised.failure && raised.failure->is_operation)
      raised.failure->message.insert(0, builtins::to_str(in, arguments[0]).text + ": ");
    throw;
  }
}

Value labelled_size(Interpreter& in, Arguments& arguments) {
  const Size size = Size::unknown();
  if (arguments.size() > 0) in.symbols.label(size, std::string(text_of(arguments[0])));
  return Value::integer(size);
}

Value size_called(Interpreter& /*in*/, Arguments& arguments) {
  const Size size = Size::unknown();
  if (SymbolNamer* namer = SymbolNamer::current())
    namer->suggest(size.payload(), text_of(arguments[0]));
  return Value::integer(size);
}

Value parameter_names(Interpreter& /*in*/, Arguments& arguments) {
  const auto* method = arguments[0].as<BoundMethod>();
  const auto* function = (method != nullptr ? method->function : arguments[0]).as<Function>();
  if (function == nullptr) return Value::unknown();
  Values names;
  for (const Parameter& parameter : function->code.parameters) {
    if (parameter.kind == Parameter::Kind::Rest) return Value::unknown();
    if (parameter.kind != Parameter::Kind::RestKeywords)
      names.push_back(Value::string(std::string(parameter.name.text())));
  }
  if (method != nullptr && !names.empty()) names.erase(names.begin());
  return Value::list(std::move(names));
}

Value parameter_kinds(Interpreter& /*in*/, Arguments& arguments) {
  const auto* method = arguments[0].as<BoundMethod>();
  const auto* function = (method != nullptr ? method->function : arguments[0]).as<Function>();
  // A model may lack some of the real function's parameters.
  if (function == nullptr || function->module().is_model) return Value::unknown();
  const Ref<Dict> kinds = make<Dict>();
  const std::span parameters(function->code.parameters);
  const bool has_self =
      method != nullptr && !parameters.empty() && parameters[0].kind <= Parameter::Kind::Either;
  for (const Parameter& parameter : parameters.subspan(has_self ? 1 : 0))
    kinds->set(Value::string(std::string(parameter.name.text())),
               Value::integer(static_cast<std::int64_t>(parameter.kind)));
  return kinds;
}

Value parameter_defaults(Interpreter& /*in*/, Arguments& arguments) {
  const auto* function = arguments[0].as<Function>();
  if (function == nullptr) return Value::unknown();
  const Ref<Dict> defaults = make<Dict>();
  for (std::size_t i = 0; i < function->defaults.size(); ++i)
    if (function->defaults[i].is_bound())
      defaults->set(Value::string(std::string(function->code.parameters[i].name.text())),
                    function->defaults[i]);
  return defaults;
}

Value new_class(Interpreter& in, Arguments& arguments) {
  const auto* name = arguments[0].as<Str>();
  const auto* members = arguments[2].as<Dict>();
  const Ref<List> bases = collect(in, arguments[1]);
  if (members == nullptr || members->is_open() || bases->is_open()) return Value::unknown();
  const Ref<Class> type = make_class(in, Name(name != nullptr ? name->text : "?"), bases->items);
  type->is_model = in.activation->frame->module->is_tensor_library;
  for (const Dict::Entry& entry : members->entries())
    type->attributes.set(Name(text_of(entry.key)), entry.value);
  return type;
}

Value is_modelled(Interpreter& /*in*/, Arguments& arguments) {
  const auto* instance = arguments[0].as<Instance>();
  return Value::boolean(instance != nullptr && instance->type->is_model);
}

constexpr std::string_view kDeviceNames[] = {"", "cpu", "cuda", "meta"};

Truth* flag_named(LibrarySettings& settings, std::string_view name) {
  if (name == "jax_x64") return &settings.jax_x64;
  if (name == "jax_tracing") return &settings.jax_tracing;
  if (name == "torch_grad") return &settings.torch_grad;
  return name == "autocast" ? &settings.autocast : nullptr;
}

Value setting(Interpreter& in, Arguments& arguments) {
  LibrarySettings& settings = in.environment.settings;
  const std::string_view name = text_of(arguments[0]);
  if (const Truth* flag = flag_named(settings, name)) return Value::boolean(*flag);
  if (name == "torch_default_device") {
    const std::string device(kDeviceNames[static_cast<std::size_t>(settings.torch_default_device)]);
    return device.empty() ? Value::unknown() : Value::string(device);
  }
  return from_datum(
      name == "autocast_dtype" ? settings.autocast_dtype : settings.torch_default_float,
      Library::Torch);
}

Value set_setting(Interpreter& in, Arguments& arguments) {
  LibrarySettings& settings = in.environment.settings;
  const std::string_view name = text_of(arguments[0]);
  const Value& value = arguments[1];
  if (Truth* flag = flag_named(settings, name)) {
    *flag = decide(truthiness(in, value));
  } else if (name == "torch_default_device") {
    const auto* found = std::find(std::begin(kDeviceNames), std::end(kDeviceNames),
                                  value.as<Str>() != nullptr ? text_of(value) : "");
    settings.torch_default_device = found != std::end(kDeviceNames)
                                        ? static_cast<Device>(found - kDeviceNames)
                                        : Device::Unknown;
  } else {
    (name == "autocast_dtype" ? settings.autocast_dtype : settings.torch_default_float) =
        value.is(Value::Tag::DType) ? value.dtype() : DType::Unknown;
  }
  return Value::none();
}

Value vars(Interpreter& in, Arguments& arguments) {
  return arguments.size() == 0 ? locals_view(in)
                               : get_attribute(in, arguments[0], TSENSOR_NAME("__dict__"));
}

Value unknown(Interpreter& /*in*/, Arguments& /*arguments*/) { return Value::unknown(); }

Value unknown_sizes(Interpreter& /*in*/, Arguments& arguments) {
  const std::optional<std::int64_t> count = arguments[0].known_integer();
  if (!count || *count > budget::kContainerSize) return Value::unknown();
  Values sizes;
  for (std::int64_t i = 0; i < *count; ++i) sizes.push_back(Value::integer(Size::unknown()));
  return Value::list(std::move(sizes));
}

using In = Interpreter;
constexpr NativeFunction kIntrinsics[] = {
    {"fail", fail},
    {"require_equal", require_equal},
    {"unknown", unknown},
    {"unknown_size", labelled_size},
    {"unknown_size_called", size_called},
    {"unknown_sizes", unknown_sizes},
    {"unknown_bool", [](In&, Arguments&) { return Value::boolean(Truth::Unknown); }},
    {"unknown_float", [](In&, Arguments&) { return Value::unknown(Value::Sort::Float); }},
    {"unknown_text", [](In&, Arguments&) { return Value::unknown(Value::Sort::Text); }},
    {"unknown_named",
     [](In& in, Arguments& given) { return named_unknown(in, std::string(text_of(given[0]))); }},
    {"is_known", is_known},
    {"certainly",
     [](In& in, Arguments& given) {
       return Value::boolean(decide(truthiness(in, given[0])) == Truth::Yes);
     }},
    {"assume",
     [](In& in, Arguments& given) {
       return assume(truthiness(in, given[0]), true), Value::none();
     }},
    {"undecided", [](In& in, Arguments&) { return mark_undecided(in), Value::none(); }},
    {"join", [](In&, Arguments& given) { return join(given[0], given[1]); }},
    {"forget", [](In& in, Arguments& given) { return forget(in, given[0]), Value::none(); }},
    {"is_dynamic", [](In& in, Arguments&) { return Value::boolean(in.is_dynamic()); }},
    {"knows_history", knows_history},
    {"draws_samples",
     [](In& in, Arguments&) { return Value::boolean(in.environment.draws_samples); }},
    {"library_of", library_of},
    {"is_shape", is_shape},
    {"as_shape", as_shape},
    {"dtype", dtype_named},
    {"with_class", with_class},
    {"become", become},
    {"sequence",
     [](In& in, Arguments& given) {
       return Value(make_sequence(to_index(in, given[0]), given[1]));
     }},
    {"attributes", attributes_of},
    {"parameter_names", parameter_names},
    {"parameter_kinds", parameter_kinds},
    {"parameter_defaults", parameter_defaults},
    {"annotations", annotations},
    {"labelled", labelled},
    {"make_class", new_class},
    {"is_modelled", is_modelled},
    {"setting", setting},
    {"set_setting", set_setting},
    {"same", [](In&, Arguments& given) { return Value::boolean(given[0].identical(given[1])); }},
};
constexpr NativeFunction kBuiltins[] = {{"vars", vars}};
const NativeFamily kIntrinsicsFamilies[] = {{"op", kIntrinsics}, {"builtins", kBuiltins}};

}  // namespace

bool wants_output(Interpreter& in) { return in.options.is_running && in.muted == 0; }
void write_output(Interpreter& in, std::string_view text) {
  stop_if_undecided(in, "what is printed");
  in.observer.on_output(text);
}

}  // namespace tsensor
