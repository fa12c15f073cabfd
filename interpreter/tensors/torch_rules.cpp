#include "interpreter/tensors/torch_rules.hpp"

#include "interpreter/interpreter.hpp"
#include "interpreter/tensors/tensors.hpp"

namespace tsensor {

Ref<Dict> keywords_of(const Arguments& arguments) {
  Ref<Dict> keywords = make<Dict>();
  for (const auto& [name, value] : arguments.keywords)
    keywords->set(Value::string(std::string(name.text())), value);
  return keywords;
}

Value call_under_autocast(Interpreter& in, Function& function, const Arguments& arguments) {
  return call(in, model_member(in, "torch", TSENSOR_NAME("_under_autocast")),
              Values{&function, Value::string(std::string(function.code.name.text())),
                     Value::tuple(arguments.positional), keywords_of(arguments)});
}

void keep_only_shape(TensorObject& object) {
  const Tensor& tensor = *object.tensor;
  const Name flag = TSENSOR_NAME("requires_grad");
  const Value* needs_gradient = object.attributes.find(flag);
  if (tensor.storage) tensor.storage->forget();
  const bool is_floating = is_float(tensor.dtype) || is_complex(tensor.dtype);
  if (!is_floating && tensor.device == Device::Unknown && needs_gradient != nullptr &&
      !needs_gradient->known_integer())
    return;
  object.set(flag, Value::boolean(Truth::Unknown));
  object.tensor =
      std::make_shared<const Tensor>(Tensor{.shape = tensor.shape,
                                            .dtype = is_floating ? DType::Unknown : tensor.dtype,
                                            .library = Library::Torch,
                                            .device = Device::Unknown,
                                            .exact_strides = false});
}

bool is_permuted(const Value& value) {
  const Tensor* tensor = tensor_of(value);
  return tensor != nullptr && tensor->library == Library::Torch && tensor->exact_strides &&
         !tensor->strides.empty() && tensor->shape.listed() > 1;
}

Value follow_layout(Interpreter& in, std::string_view name, const Value& operand, Value result) {
  const Tensor* tensor = tensor_of(result);
  if (tensor == nullptr || tensor->exact_strides) return result;
  return call(in, model_member(in, "torch", TSENSOR_NAME("_follow_layout")),
              Values{Value::string(std::string(name)), operand, std::move(result)});
}

}  // namespace tsensor
