// The `copy` module.
#include <algorithm>

#include "interpreter/python/builtins/support.hpp"
#include "interpreter/python/object_model.hpp"

namespace tsensor::builtins {
namespace {

Value shallow_copy(const Value& value) {
  // A copy of `vars(x)` is a plain dict.
  if (const auto* view = value.as<Instance>(); view != nullptr && view->refresh != nullptr)
    return shallow_copy(unwrapped(value));
  const bool is_mutable = value.as<List>() != nullptr || value.as<Dict>() != nullptr ||
                          value.as<Instance>() != nullptr || tensor_of(value) != nullptr;
  if (!is_mutable) return value;
  if (const auto* dict = value.as<Dict>()) return copy_of(*dict);
  if (const auto* list = value.as<List>(); list != nullptr && !can_visit(*list, list->items.size()))
    return open_list(Value::unknown());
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

/// A copy made through the program's own pickling methods, if it has any. `memo` is None for a
/// shallow one.
std::optional<Value> rebuild(Interpreter& in, const Value& value, const Value& memo) {
  const auto* instance = value.as<Instance>();
  if (instance == nullptr || instance->type->is_model) return std::nullopt;
  const auto defines = [&](Name name) { return instance->type->lookup(name) != nullptr; };
  const bool reduces =
      defines(TSENSOR_NAME("__reduce__")) || defines(TSENSOR_NAME("__reduce_ex__"));
  if (!reduces && !defines(TSENSOR_NAME("__getstate__")) && !defines(TSENSOR_NAME("__setstate__")))
    return std::nullopt;
  // The state of a library's object is not laid out as the library's is.
  if (instance->payload.is_bound() ||
      std::ranges::any_of(instance->type->ancestors, [](const Ref<Class>& each) {
        const auto* body = each->frame.as<Frame>();
        return body != nullptr && body->module->is_tensor_library;
      }))
    return std::nullopt;
  return call(in, model_member(in, "_objects", TSENSOR_NAME("rebuild")), {value, memo});
}

class DeepCopier {
 public:
  /// `memo` holds each copy under the `id` of its original.
  DeepCopier(Interpreter& in, Ref<Dict> memo) : in_(in), memo_(std::move(memo)) {}

  Value copy(const Value& value) {
    if (value.has_alternatives()) {
      Alternatives copies = alternatives_of(value);
      for (Alternative& each : copies)
        if (is_copied_plainly(each.value))
          each.value = copy(each.value);
        else
          return lose(value), Value::unknown();
      return choice_of(std::move(copies));
    }
    if (!value.is(Value::Tag::Object) || value.as<Str>() != nullptr) return value;
    if (const Value* found = memo_->find(identity_of(value))) return *found;
    const Scoped depth(depth_, depth_ + 1);
    if (depth_ > budget::kCallDepth || !afford(in_, 1)) throw CannotTell{};
    if (value.as<Class>() != nullptr) return value;
    if (auto custom = call_special(in_, value, TSENSOR_NAME("__deepcopy__"), {memo_}))
      return remember(value, *custom);
    if (auto rebuilt = rebuild(in_, value, memo_)) return remember(value, *rebuilt);
    if (const auto* method = value.as<BoundMethod>(); method && method->self.as<Instance>())
      return make<BoundMethod>(copy(method->self), method->function);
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
  static Value identity_of(const Value& object) { return Value::integer(object.size().payload()); }
  /// Whether copying it runs no hook, which might give alternatives of its own.
  static bool is_copied_plainly(const Value& value) {
    const auto* instance = value.as<Instance>();
    return instance == nullptr ||
           (instance->type->lookup(TSENSOR_NAME("__deepcopy__")) == nullptr &&
            instance->type->lookup(TSENSOR_NAME("__reduce__")) == nullptr);
  }

  Value remember(const Value& original, const Value& copy) {
    memo_->set(identity_of(original), copy);
    // The original is kept too, so that its address is not used again.
    memo_->set(Value::integer(-original.size().payload()), original);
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
  const Ref<Dict> memo_;
  int depth_ = 0;
};

Value copy(Interpreter& in, Arguments& arguments) {
  if (auto custom = call_special(in, arguments[0], TSENSOR_NAME("__copy__"))) return *custom;
  if (auto rebuilt = rebuild(in, arguments[0], Value::none())) return *rebuilt;
  Value result = shallow_copy(arguments[0]);
  if (auto* array = result.as<TensorObject>(); array && array->tensor->library == Library::NumPy)
    separate_data(in, *array);
  return result;
}

Value deepcopy(Interpreter& in, Arguments& arguments) {
  const Value* memo = given(arguments, 1, "memo");
  Dict* shared = memo != nullptr ? memo->as<Dict>() : nullptr;
  return DeepCopier(in, shared != nullptr ? Ref(shared) : make<Dict>()).copy(arguments[0]);
}

constexpr NativeFunction kCopyingFunctions[] = {{"copy", copy}, {"deepcopy", deepcopy}};
const NativeFamily kCopyingFamily("copy", kCopyingFunctions);

}  // namespace
}  // namespace tsensor::builtins
