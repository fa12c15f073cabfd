#include "interpreter/tensors/look_alikes.hpp"

#include <algorithm>

#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/builtin_types.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "interpreter/tensors/tensors.hpp"
#include "interpreter/tensors/word_list.hpp"

namespace tsensor {
namespace {

/// What `dir()` shows of a library's tensors, in any release that is in use.
struct TensorMembers {
  std::string_view library;
  std::string_view noun;
  /// What programs call its module.
  std::string_view alias;
  /// All the public names; empty for PyTorch, whose model has its many hundreds.
  std::string_view names;
  /// Those that are no methods.
  std::string_view attributes;
};

/// In the order of `Library`.
constexpr TensorMembers kTensorMembers[] = {
    {"NumPy", "a NumPy array", "np",
     "T all any argmax argmin argpartition argsort astype base byteswap choose clip compress conj "
     "conjugate copy ctypes cumprod cumsum data device diagonal dot dtype dump dumps fill flags "
     "flat flatten getfield imag item itemset itemsize mT max mean min nbytes ndim newbyteorder "
     "nonzero partition prod ptp put ravel real repeat reshape resize round searchsorted setfield "
     "setflags shape size sort squeeze std strides sum swapaxes take to_device tobytes tofile "
     "tolist tostring trace transpose var view",
     "T dtype imag itemsize mT nbytes ndim real shape size strides"},
    {"PyTorch", "a PyTorch tensor", "torch", "",
     "T data device dtype imag is_cuda itemsize mT nbytes ndim real requires_grad shape"},
    {"JAX", "a JAX array", "jnp",
     "T addressable_data addressable_shards all any argmax argmin argpartition argsort astype at "
     "aval block_until_ready broadcast byteswap choose clip clone committed compress conj "
     "conjugate copy copy_to_host_async cumprod cumsum delete device devices diagonal dot dtype "
     "flat flatten format imag is_deleted is_ready item itemsize layout mT max mean min nbytes "
     "ndim nonzero platform prod ptp ravel real repeat reshape round searchsorted shape sharding "
     "size sort split squeeze std sum swapaxes take to_device tobytes tolist trace transpose var "
     "view weak_type",
     "T dtype imag itemsize mT nbytes ndim real shape size"},
    // With those of variables, and of Keras's symbolic tensors.
    {"TensorFlow", "a TensorFlow tensor", "tf",
     "assign assign_add assign_sub backing_device consumers cpu device dtype eval get_shape gpu "
     "graph name ndim numpy op ref set_shape shape squeeze value",
     "device dtype ndim shape"},
};

/// What TensorFlow's tensors gain when its NumPy behaviour is switched on.
constexpr std::string_view kNumPyBehaviour =
    "T astype clip data flatten max mean min ravel reshape size tolist transpose";

bool acts_as_numpy(Interpreter& in) {
  const Value modes = model_member(in, "tensorflow", TSENSOR_NAME("_modes"));
  return decide(truthiness(in, get_item(in, modes, Value::string("acts_as_numpy")))) != Truth::No;
}

/// The other libraries' names that PyTorch lacks, less those that programs often set themselves.
constexpr std::string_view kNotInTorch =
    "argpartition assign assign_add assign_sub astype at block_until_ready byteswap choose "
    "compress conjugate copy ctypes dump dumps expand_dims fill flat get_shape partition ptp "
    "searchsorted set_shape strides tobytes tofile";

/// How each library, in the order of `Library`, spells what these names do.
struct Respelling {
  std::string_view names;
  std::string_view spellings[4];
};

constexpr Respelling kRespellings[] = {
    {"astype bool byte double float half int long short to type type_as",
     {"x.astype(dtype)", "x.to(dtype)", "x.astype(dtype)", "tf.cast(x, dtype)"}},
    {"expand_dims unsqueeze",
     {"np.expand_dims(x, axis)", "x.unsqueeze(dim)", "jnp.expand_dims(x, axis)",
      "tf.expand_dims(x, axis)"}},
    {"permute", {"x.transpose(axes)", "", "x.transpose(axes)", "tf.transpose(x, axes)"}},
    {"T t", {"x.T", "", "x.T", "tf.transpose(x)"}},
    {"view view_as reshape_as",
     {"x.reshape(shape)", "", "x.reshape(shape)", "tf.reshape(x, shape)"}},
    {"expand expand_as",
     {"np.broadcast_to(x, shape)", "", "jnp.broadcast_to(x, shape)", "tf.broadcast_to(x, shape)"}},
    {"clone copy", {"x.copy()", "x.clone()", "x.copy()", "tf.identity(x)"}},
    {"contiguous", {"np.ascontiguousarray(x)", "", "x alone", "x alone"}},
    {"detach", {"x alone", "", "jax.lax.stop_gradient(x)", "tf.stop_gradient(x)"}},
    {"block_until_ready cpu", {"x alone", "x alone", "jax.device_get(x)", "x alone"}},
    {"numpy", {"x alone", "", "np.asarray(x)", ""}},
    {"item", {"", "", "", "x.numpy().item()"}},
    {"tolist", {"", "", "", "x.numpy().tolist()"}},
    {"dim ndimension", {"x.ndim", "", "x.ndim", "x.shape.rank"}},
    {"nelement numel", {"x.size", "", "x.size", "tf.size(x)"}},
    {"get_shape", {"x.shape", "x.shape", "x.shape", ""}},
    {"strides stride", {"x.strides", "x.stride()", "", ""}},
    {"flat flatten ravel", {"", "x.flatten()", "", "tf.reshape(x, [-1])"}},
    {"clamp clip",
     {"x.clip(low, high)", "", "x.clip(low, high)", "tf.clip_by_value(x, low, high)"}},
    {"pow", {"x ** power", "", "x ** power", "x ** power"}},
    {"mm bmm", {"x @ y", "", "x @ y", "x @ y"}},
    {"chunk", {"np.array_split(x, count, axis)", "", "jnp.array_split(x, count, axis)", ""}},
    {"masked_fill",
     {"np.where(mask, value, x)", "", "jnp.where(mask, value, x)", "tf.where(mask, value, x)"}},
    {"fill fill_ zero_",
     {"x.fill(value)", "x.fill_(value)", "jnp.full_like(x, value)", "tf.fill(x.shape, value)"}},
    {"assign at copy_", {"x[index] = value", "x[index] = value", "x.at[index].set(value)", ""}},
    {"conjugate", {"", "x.conj()", "", "tf.math.conj(x)"}},
    {"tobytes tofile", {"", "x.numpy() first", "", "x.numpy() first"}},
};

const TensorMembers& members_of(Library library) {
  return kTensorMembers[static_cast<std::size_t>(library)];
}

/// A condition that is not known may be a test of the very type that is being misused, as
/// `isinstance(x, Image)` is before `x.size[0]`.
bool may_be_guarded(Interpreter& in) {
  in.recordings.spoil();
  for (const Activation* act = in.activation; act != nullptr; act = act->caller)
    for (const Guard& guard : act->guards)
      if (!act->is_model && guard.may_select && (guard.is_open || act->parked_exits > 0))
        return true;
  return false;
}

void refuse_misuse(Interpreter& in, std::string message, std::string_view exception,
                   Library library) {
  if (may_be_guarded(in)) return mark_undecided(in);
  throw_failure(in, {Fault::InvalidType, std::move(message), std::nullopt, exception}, library);
}

/// What to write in `library` for another's `x.name`; empty if it has nothing like it.
std::string respelled(Interpreter& in, Library library, Name name) {
  const auto column = static_cast<std::size_t>(library);
  for (const Respelling& row : kRespellings)
    if (has_word(row.names, name.text()) && !row.spellings[column].empty())
      return std::string(row.spellings[column]);
  for (const std::string_view prefix : {"", "reduce_"}) {
    const Name function(fmt::format("{}{}", prefix, name.text()));
    if (model_definition(in, array_module(in, library), function).is_bound())
      return fmt::format("{}.{}(x, ...)", members_of(library).alias, function.text());
  }
  return {};
}

/// The dtype among the arguments of a function that has one, or null.
const Value* dtype_argument(const Function& function, const Arguments& arguments) {
  const std::vector<Parameter>& parameters = function.code.parameters;
  const auto declared = std::ranges::find(parameters, TSENSOR_NAME("dtype"), &Parameter::name);
  // A layer's other keywords are for its `forward`.
  if (declared != parameters.end() || has_word("torch torch._methods", function.module().name))
    for (const auto& [name, value] : arguments.keywords)
      if (name == TSENSOR_NAME("dtype")) return &value;
  if (has_word("to view", function.code.name.text())) {
    const auto found = std::ranges::find(arguments.positional, Value::Tag::DType, &Value::tag);
    return found != arguments.positional.end() ? &*found : nullptr;
  }
  const auto place = static_cast<std::size_t>(declared - parameters.begin());
  const bool is_given = declared != parameters.end() && place < arguments.size() &&
                        declared->kind == Parameter::Kind::Either;
  return is_given ? &arguments.positional[place] : nullptr;
}

Value require_torch_tensor(Interpreter& in, Arguments& arguments) {
  // A failure keeps only a view of its exception's name.
  const Name exception(arguments.size() > 2 ? builtins::to_str(in, arguments[2]).text
                                            : "TypeError");
  refuse_other_than_torch(in, arguments[0], builtins::to_str(in, arguments[1]).text,
                          exception.text());
  return Value::none();
}

constexpr NativeFunction kLookAlikeIntrinsics[] = {
    {"require_torch_tensor", require_torch_tensor},
    {"described",
     [](Interpreter& in, Arguments& given) { return Value::string(with_article(in, given[0])); }}};
const NativeFamily kLookAlikesFamily("op", kLookAlikeIntrinsics);

}  // namespace

bool is_tensor_name(Name name) {
  constexpr std::string_view kNames[] = {
      "T",      "argmax", "astype",  "backward", "contiguous", "cpu",       "cuda",
      "detach", "device", "dim",     "dtype",    "flatten",    "float",     "item",
      "long",   "mean",   "ndim",    "numpy",    "permute",    "reshape",   "shape",
      "size",   "sum",    "squeeze", "to",       "transpose",  "unsqueeze", "view"};
  return std::ranges::find(kNames, name.text()) != std::end(kNames);
}

bool is_plain_tensor(const Value& value) {
  const auto* object = value.as<TensorObject>();
  if (object == nullptr) return false;
  const Tensor& tensor = *object->tensor;
  if (tensor.is_presumed || tensor.library == Library::Mil) return false;
  if (object->type) return object->type->is_model && tensor.library == Library::Torch;
  // An element of one of NumPy's arrays may be any object.
  return tensor.library != Library::NumPy || equal(tensor.shape.rank(), 0) == Truth::No ||
         (tensor.dtype != DType::Unknown && tensor.dtype != DType::String);
}

std::string with_article(Interpreter& in, const Value& value) {
  const auto* object = value.as<TensorObject>();
  if (object != nullptr && !object->type && object->tensor->library != Library::Mil)
    return std::string(members_of(object->tensor->library).noun);
  const std::string name = type_name(in, value);
  return (name.find_first_of("AEIOUaeiou") == 0 ? "an " : "a ") + name;
}

void refuse_container_of_tensors(Interpreter& in, const Value& object, std::string_view use,
                                 std::string_view exception) {
  const Values* items = builtins::items_of(unwrapped(object));
  const Tensor* first = items != nullptr && !items->empty() ? tensor_of(items->front()) : nullptr;
  if (first == nullptr || in.activation->is_model) return;
  std::string message =
      fmt::format("this is a {} and not a tensor, so it {}; its first item is a tensor of shape {}",
                  unwrapped(object).as<List>() != nullptr ? "list" : "tuple", use, first->shape);
  throw_failure(in, {Fault::InvalidType, std::move(message), std::nullopt, exception},
                first->library);
}

bool lacks_foreign_attribute(Interpreter& in, const Value& object, Name name) {
  if (!is_plain_tensor(object) || name.text().starts_with('_') || in.activation->is_model)
    return false;
  const Library library = tensor_of(object)->library;
  // Only NumPy's class cannot be given more members.
  const Value type = library != Library::NumPy ? type_of(in, object) : Value();
  if (type.as<Class>() != nullptr && type.as<Class>()->attributes.is_open) return false;
  if (library == Library::Torch) return has_word(kNotInTorch, name.text());
  if (has_word(members_of(library).names, name.text())) return false;
  if (library == Library::TensorFlow && has_word(kNumPyBehaviour, name.text()))
    return !acts_as_numpy(in);
  const auto has_it = [name](const TensorMembers& other) {
    return has_word(other.names, name.text());
  };
  return std::ranges::any_of(kTensorMembers, has_it) || has_word(kNotInTorch, name.text()) ||
         tensor_method(in, Library::Torch, name).is_bound();
}

void refuse_foreign_attribute(Interpreter& in, const Value& object, Name name) {
  if (!lacks_foreign_attribute(in, object, name)) return;
  const Library library = tensor_of(object)->library;
  std::string message = fmt::format("{} has no .{}", members_of(library).noun, name.text());
  const std::string spelling = respelled(in, library, name);
  if (!spelling.empty())
    message += fmt::format("; in {} write {}", members_of(library).library, spelling);
  const bool is_for_torch = spelling.empty() || name == "to";
  if (is_for_torch && library == Library::NumPy &&
      tensor_method(in, Library::Torch, name).is_bound())
    message += "; torch.from_numpy(x) gives a tensor, which has it";
  refuse_misuse(in, std::move(message), "AttributeError", library);
}

void refuse_called_attribute(Interpreter& in, const Value& object, Name name) {
  if (in.activation->is_model || !is_plain_tensor(object)) return;
  const Library library = tensor_of(object)->library;
  if (!has_word(members_of(library).attributes, name.text())) return;
  const std::string spelling = name == "size" ? "x.shape or x.shape[axis], or x.size for the count"
                               : name == "shape" ? "x.shape or x.shape[axis]"
                                                 : fmt::format("x.{}", name.text());
  refuse_misuse(in,
                fmt::format("the .{} of {} is no method; write {}", name.text(),
                            members_of(library).noun, spelling),
                "TypeError", library);
}

void refuse_uncalled_method(Interpreter& in, const Value& object) {
  const auto* method = object.as<BoundMethod>();
  const auto* function = method != nullptr ? method->function.as<Function>() : nullptr;
  if (in.activation->is_model) return;
  if (function == nullptr || !function->module().is_model || !is_plain_tensor(method->self)) return;
  const Library library = tensor_of(method->self)->library;
  const std::string_view name = function->code.name.text();
  refuse_misuse(in,
                fmt::format("the .{} of {} is a method; write {}", name, members_of(library).noun,
                            name == "size" ? "x.size(axis) or x.shape[axis]"
                                           : fmt::format("x.{}(...)", name)),
                "TypeError", library);
}

void refuse_foreign_dtype(Interpreter& in, const Function& function, const Arguments& arguments) {
  const std::optional<Library> library = function.module().library;
  if (library != Library::Torch && library != Library::NumPy && library != Library::Jax) return;
  const Value* dtype = dtype_argument(function, arguments);
  if (dtype == nullptr) return;
  const bool wants_torch = library == Library::Torch;
  const std::string_view alias = members_of(*library).alias;
  // `x.type("torch.FloatTensor")` takes the name of a class.
  if (const auto* text = dtype->as<Str>(); text != nullptr && wants_torch) {
    if (const std::optional<DType> named = parse_dtype(text->text))
      refuse_misuse(in, fmt::format("PyTorch takes no name for a dtype; write torch.{}", *named),
                    "TypeError", *library);
  }
  if (!dtype->is(Value::Tag::DType) || dtype->dtype_library() == Library::Mil ||
      (dtype->dtype_library() == Library::Torch) == wants_torch)
    return;
  refuse_misuse(
      in,
      fmt::format("{} does not take {}'s dtypes; write {}.{}", members_of(*library).library,
                  members_of(dtype->dtype_library()).library, alias, dtype->dtype()),
      function.code.name == "type" ? "ValueError" : "TypeError", *library);
}

void refuse_foreign_keyword(Interpreter& in, const Function& function, const Arguments& arguments) {
  const std::optional<Library> library = function.module().library;
  if ((library != Library::NumPy && library != Library::Jax) || arguments.keywords.empty() ||
      arguments.size() == 0 || !is_plain_tensor(arguments[0]))
    return;
  const auto declares = [&function](std::string_view name) {
    return std::ranges::any_of(function.code.parameters, [name](const Parameter& each) {
      return each.name == name || each.kind == Parameter::Kind::RestKeywords;
    });
  };
  for (const auto& keyword : arguments.keywords)
    for (const KeywordAlias& names : dialect_of(Library::Torch).aliases)
      if (keyword.first == names.keyword && has_word("axis keepdims", names.alias) &&
          !declares(names.keyword) && declares(names.alias))
        refuse_misuse(in,
                      fmt::format("{}= is PyTorch's spelling; in {} write {}=", names.keyword,
                                  members_of(*library).library, names.alias),
                      "TypeError", *library);
}

void refuse_other_than_torch(Interpreter& in, const Value& value, std::string_view use,
                             std::string_view exception) {
  const Tensor* tensor = tensor_of(value);
  const bool is_other =
      tensor != nullptr
          ? tensor->library != Library::Torch && is_plain_tensor(value)
          : value.as<List>() != nullptr || value.is(Value::Tag::Float) || value.is_integer();
  if (!is_other) return;
  refuse_misuse(in,
                fmt::format("{} takes a tensor, not {}; torch.as_tensor converts it", use,
                            with_article(in, value)),
                exception, Library::Torch);
}

}  // namespace tsensor
