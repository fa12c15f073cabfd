#include "interpreter/tensors/subclasses.hpp"

#include <algorithm>

#include "interpreter/python/builtins/support.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/tensors/gradients.hpp"
#include "interpreter/tensors/look_alikes.hpp"
#include "interpreter/tensors/word_list.hpp"

namespace tsensor {
namespace {

/// These give the plain class whatever they are given.
constexpr std::string_view kPlainMakers =
    "arange array asarray ascontiguousarray empty eye from_numpy full linspace numpy ones rand "
    "randint randn tensor zeros";

void set_presumed(const Value& value, bool is_presumed) {
  auto* object = value.as<TensorObject>();
  if (object == nullptr || object->tensor->is_presumed == is_presumed) return;
  Tensor changed = *object->tensor;
  changed.is_presumed = is_presumed;
  object->will_write();
  object->tensor = std::make_shared<const Tensor>(std::move(changed));
}

/// Whether a function of `library` may leave its work to `operand`, or give a result of its class.
bool may_take_over(const Value& operand, Library library, bool looks_inside = true) {
  if (const Tensor* tensor = tensor_of(operand))
    return !is_plain_tensor(operand) || (tensor->library != library && library == Library::NumPy);
  if (const auto* instance = operand.as<Instance>()) return !instance->type->is_model;
  const Values* items = looks_inside ? builtins::items_of(operand) : nullptr;
  if (items == nullptr) return operand.is_unknown(Value::Sort::Any);
  return !items->empty() && may_take_over(items->front(), library, false);
}

}  // namespace

const Class* own_tensor_class(const Value& value) {
  const auto* object = value.as<TensorObject>();
  return object != nullptr && object->type && !object->type->is_model ? object->type.get()
                                                                      : nullptr;
}

std::optional<Value> call_tensor_override(Interpreter& in, const Value& tensor, Name name,
                                          Values arguments) {
  const Class* type = in.activation->is_model ? nullptr : own_tensor_class(tensor);
  const Value* method = type != nullptr ? type->lookup(name) : nullptr;
  if (method == nullptr || method->as<Native>() != nullptr) return std::nullopt;
  const Value bound = bind_member(in, *method, tensor, tensor.as<TensorObject>()->type);
  Value result = call(in, bound, std::move(arguments));
  return result.is(Value::Tag::NotImplemented) ? std::nullopt : std::optional(std::move(result));
}

bool overrides_torch_functions(const Values& operands) {
  return std::ranges::any_of(operands, [](const Value& operand) {
    const Class* type = own_tensor_class(operand);
    return type != nullptr && (type->lookup(TSENSOR_NAME("__torch_function__")) != nullptr ||
                               type->lookup(TSENSOR_NAME("__torch_dispatch__")) != nullptr);
  });
}

void inherit_tensor_class(const Value& operand, const Value& result) {
  const Class* type = own_tensor_class(operand);
  auto* object = result.as<TensorObject>();
  if (type == nullptr || object == nullptr || object->type ||
      object->tensor->library != Library::Torch)
    return;
  if (type->lookup(TSENSOR_NAME("__registry__")) == nullptr)
    object->type = operand.as<TensorObject>()->type;
}

void presume_arrays(const Value& value, int depth) {
  if (tensor_of(value) != nullptr && tensor_of(value)->library == Library::NumPy)
    set_presumed(value, true);
  if (depth == 0) return;
  if (const Values* items = builtins::items_of(unwrapped(value)))
    for (const Value& item : *items) presume_arrays(item, depth - 1);
  if (const auto* dict = unwrapped(value).as<Dict>())
    for (const Dict::Entry& entry : dict->entries()) presume_arrays(entry.value, depth - 1);
}

void follow_tensor_class(const Function& function, const Arguments& arguments,
                         const Value& result) {
  const Tensor* tensor = tensor_of(result);
  const auto is_result = [&](const Value& each) { return each.identical(result); };
  if (tensor == nullptr || std::ranges::any_of(arguments.positional, is_result)) return;
  const std::string_view name = function.code.name.text();
  const bool keeps_class = tensor->library == Library::Torch && name == "asarray";
  if (has_word(kPlainMakers, name) && !keeps_class) return set_presumed(result, false);
  // A layer or a ufunc comes before the operands.
  const auto operand = std::ranges::find_if(arguments.positional, [](const Value& each) {
    return each.as<Instance>() == nullptr ||
           each.as<Instance>()->type->lookup(TSENSOR_NAME("__call__")) == nullptr;
  });
  if (operand == arguments.positional.end()) return;
  const bool may_be_parameter = tensor_of(*operand) != nullptr &&
                                operand->as<TensorObject>()->type &&
                                may_return_its_argument(function.code.name);
  if (may_be_parameter || may_take_over(*operand, tensor->library)) set_presumed(result, true);
  if (has_word("as_subclass __call__ __new__", name)) return;
  for (const Value& each : arguments.positional) inherit_tensor_class(each, result);
}

}  // namespace tsensor
