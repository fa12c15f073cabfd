// The `copy` module.
#include <unordered_map>

#include "interpreter/interpreter.hpp"
#include "interpreter/python/builtins/support.hpp"

namespace tsensor::builtins {
namespace {

Value shallow_copy(const Value& value) {
  // A copy of `vars(x)` is a plain dict.
  if (const auto* view = value.as<Instance>(); view != nullptr && view->refresh != nullptr)
    return shallow_copy(unwrapped(value));
  const bool is_mutable = value.as<List>() != nullptr || value.as<Dict>() != nullptr ||
                          value.as<Instance>() != nullptr || tensor_of(value) != nullptr;
  if (!is_mutable) return value;
  Value copy = value.object()->snapshot();
  if (auto* instance = copy.as<Instance>()) instance->payload = shallow_copy(instance->payload);
  return copy;
}

/// Gives a tensor data of its own. PyTorch's shallow copies share theirs.
void separate_data(Interpreter& in, TensorObject& copy) {
  const Library library = copy.tensor->library;
  if (!copy.tensor->has_data() || (library != Library::NumPy && library != Library::Torch)) return;
  const Name method = library == Library::Torch ? TSENSOR_NAME("clone") : TSENSOR_NAME("copy");
  const Value cloned = call(in, get_attribute(in, &copy, method), Values());
  copy.tensor = tensor_of(cloned) != nullptr
                    ? cloned.as<TensorObject>()->tensor
                    : std::make_shared<const Tensor>(Tensor::unknown(library));
}

class DeepCopier {
 public:
  explicit DeepCopier(Interpreter& in) : in_(in) {}

  Value copy(const Value& value) {
    if (!value.is(Value::Tag::Object)) return value;
    if (const auto found = copies_.find(value.object()); found != copies_.end())
      return found->second.copy;
    const Scoped depth(depth_, depth_ + 1);
    if (depth_ > budget::kCallDepth || !afford(in_, 1)) throw CannotTell{};
    if (auto custom = call_special(in_, value, TSENSOR_NAME("__deepcopy__"), {make<Dict>()}))
      return remember(value, *custom);
    if (const auto* tuple = value.as<Tuple>(); tuple != nullptr && !tuple->shape_of) {
      Values items = tuple->items;
      for (Value& item : items) item = copy(item);
      return remember(value, Value::tuple(std::move(items)));
    }
    Value result = shallow_copy(value);
    if (!result.identical(value)) copy_parts(remember(value, result));
    return result;
  }

 private:
  struct Pair {
    /// Kept so that its address is not used again.
    Value original;
    Value copy;
  };

  Value remember(const Value& original, const Value& copy) {
    copies_[original.object()] = {original, copy};
    return copy;
  }

  void copy_attributes(AttributeHolder& holder) {
    for (const Namespace::Entry& entry : std::vector(holder.attributes.entries()))
      holder.attributes.set(entry.name, copy(entry.value), entry.is_optional);
  }

  void copy_parts(const Value& fresh) {
    if (auto* list = fresh.as<List>()) {
      for (Value& item : list->items) item = copy(item);
      list->rest = copy(list->rest);
    } else if (auto* dict = fresh.as<Dict>()) {
      for (const Dict::Entry& entry : std::vector(dict->entries()))
        dict->set(entry.key, copy(entry.value));
    } else if (auto* instance = fresh.as<Instance>()) {
      instance->payload = copy(instance->payload);
      copy_attributes(*instance);
    } else if (auto* tensor = fresh.as<TensorObject>()) {
      separate_data(in_, *tensor);
      copy_attributes(*tensor);
    }
  }

  Interpreter& in_;
  std::unordered_map<const Object*, Pair> copies_;
  int depth_ = 0;
};

Value copy(Interpreter& in, Arguments& arguments) {
  if (auto custom = call_special(in, arguments[0], TSENSOR_NAME("__copy__"))) return *custom;
  Value result = shallow_copy(arguments[0]);
  if (auto* array = result.as<TensorObject>(); array && array->tensor->library == Library::NumPy)
    separate_data(in, *array);
  return result;
}

Value deepcopy(Interpreter& in, Arguments& arguments) { return DeepCopier(in).copy(arguments[0]); }

constexpr NativeFunction kCopyingFunctions[] = {{"copy", copy}, {"deepcopy", deepcopy}};
const NativeFamily kCopyingFamily("copy", kCopyingFunctions);

}  // namespace
}  // namespace tsensor::builtins
