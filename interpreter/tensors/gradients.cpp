#include "interpreter/tensors/gradients.hpp"

#include <algorithm>

#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "interpreter/tensors/word_list.hpp"

namespace tsensor {
namespace {

// PyTorch's functions, by what their result's gradient follows from. Any other's is unknown.
constexpr std::string_view kFromAnyOperand =
    "add addmm baddbmm bmm cat concat conv1d conv2d conv3d cosine_similarity div dot einsum "
    "embedding hstack l1_loss linear matmul maximum minimum mm mse_loss mul mv outer pow "
    "scaled_dot_product_attention stack sub vstack where";
constexpr std::string_view kFromFirstOperand =
    "abs adaptive_avg_pool2d amax amin avg_pool2d binary_cross_entropy "
    "binary_cross_entropy_with_logits clamp clip clone cos cross_entropy cumsum elu exp expand "
    "flip gather gelu layer_norm leaky_relu log log_softmax logsumexp masked_fill max max_pool2d "
    "mean min neg nll_loss norm normalize pad prod relu repeat reshape round rsqrt sigmoid silu "
    "sin softmax softplus sqrt square std sum tanh var";
constexpr std::string_view kSeveralFromFirstOperand = "chunk max min sort split topk unbind";
constexpr std::string_view kViewsOfOperand = "T permute squeeze t transpose unsqueeze view view_as";
constexpr std::string_view kConversions =
    "as_tensor bfloat16 contiguous cpu cuda double dropout flatten float half to type type_as";
constexpr std::string_view kOtherIdentities =
    "_itself alpha_dropout asarray atleast_1d atleast_2d atleast_3d broadcast_tensors cdouble "
    "cfloat conj dropout1d dropout2d dropout3d forward positive ravel real resolve_conj "
    "resolve_neg sum_to_size";
constexpr std::string_view kLeafMakers =
    "arange detach empty eye from_numpy full full_like linspace ones ones_like rand rand_like "
    "randn randn_like tensor zeros zeros_like";

/// Methods that end in an underscore and write no element.
constexpr std::string_view kFlagSetters = "detach_ requires_grad_";
/// The writers that refuse a tensor whose elements share memory.
constexpr std::string_view kElementWriters =
    "abs add addcdiv addcmul clamp clamp_max clamp_min clip copy_ div exp lerp log mul neg normal_ "
    "pow relu scatter sigmoid sqrt sub tanh uniform_";
/// NumPy's functions that convert a tensor rather than call its methods.
constexpr std::string_view kArrayMakers =
    "array asarray ascontiguousarray concatenate hstack stack vstack";

const TensorObject* torch_object(const Value& value) {
  const auto* object = value.as<TensorObject>();
  return object != nullptr && object->tensor->library == Library::Torch ? object : nullptr;
}

Truth flag_of(const Value& value, Name flag) {
  const TensorObject* object = torch_object(value);
  if (object == nullptr) return Truth::Unknown;
  const Namespace::Entry* own = object->attributes.entry(flag);
  const Value* known = object->inherited(flag);
  if (own != nullptr && own->value.is_bound() && (!own->is_optional || known != nullptr))
    known = &own->value;
  return known != nullptr && known->is(Value::Tag::Bool) ? decide(known->size()) : Truth::Unknown;
}

bool needs_gradient(const Value& value) {
  const TensorObject* object = torch_object(value);
  if (object == nullptr) return false;
  // A conversion of a leaf may be the leaf itself, which can still be frozen.
  const Namespace::Entry* source = object->attributes.entry(TSENSOR_NAME("_converted_from"));
  if (source != nullptr && object->attributes.entry(TSENSOR_NAME("requires_grad")) == nullptr)
    return !source->is_optional && needs_gradient(source->value);
  return flag_of(value, TSENSOR_NAME("requires_grad")) == Truth::Yes;
}

Truth is_leaf(const Value& value) { return flag_of(value, TSENSOR_NAME("is_leaf")); }

bool holds_gradient(const Value& value) {
  const Values* items = builtins::items_of(value);
  return items != nullptr ? std::ranges::any_of(*items, needs_gradient) : needs_gradient(value);
}

/// The leaf that needs a gradient which `value` is, or is a view of; otherwise Unbound.
Value leaf_behind(const Value& value) {
  if (!needs_gradient(value)) return {};
  const Namespace::Entry* base = torch_object(value)->attributes.entry(TSENSOR_NAME("_base"));
  const Value& leaf = base != nullptr && !base->is_optional ? base->value : value;
  return needs_gradient(leaf) && is_leaf(leaf) == Truth::Yes ? leaf : Value();
}

/// False if `result` cannot have a gradient, or is a tensor that was there before.
bool mark_computed(const Interpreter& in, const Value& result) {
  auto* object = result.as<TensorObject>();
  if (torch_object(result) == nullptr || object->inherited(TSENSOR_NAME("is_leaf")) != nullptr)
    return false;
  const DTypeKind kind = kind_of(object->tensor->dtype);
  if ((kind != DTypeKind::Float && kind != DTypeKind::Unknown) || !records_gradients(in))
    return false;
  object->set(TSENSOR_NAME("requires_grad"), Value::boolean(true));
  object->set(TSENSOR_NAME("is_leaf"), Value::boolean(false));
  return true;
}

void mark_view(const Interpreter& in, const Value& source, const Value& view) {
  const Value leaf = leaf_behind(source);
  if (mark_computed(in, view) && leaf.is_bound())
    view.as<TensorObject>()->set(TSENSOR_NAME("_base"), leaf);
}

bool is_among_arguments(const Value& result, const Arguments& arguments) {
  return std::ranges::any_of(arguments.positional,
                             [&](const Value& each) { return each.identical(result); });
}

bool is_tensor_function(const Function& function) {
  return has_word("torch torch._methods torch.nn.functional", function.module().name);
}

bool is_expanded(const Tensor& tensor) {
  if (!tensor.exact_strides || tensor.strides.size() != tensor.shape.sizes.size() ||
      less(0, tensor.shape.element_count()) != Truth::Yes)
    return false;
  for (int axis = 0; axis < tensor.shape.listed(); ++axis)
    if (tensor.strides[axis].is(0) && less(1, tensor.shape[axis]) == Truth::Yes) return true;
  return false;
}

[[noreturn]] void refuse_gradient_use(Interpreter& in, std::string message) {
  throw_failure(in, {Fault::InvalidArgument, std::move(message), std::nullopt, "RuntimeError"},
                Library::Torch);
}

/// A decorator such as `no_grad` leaves a function as it is, so that it is checked like any other.
Value give_own_grad_mode(Interpreter& in, Arguments& arguments) {
  const auto* function = arguments[0].as<Function>();
  const bool is_users = function != nullptr && !function->module().is_model;
  if (is_users) in.gradient_doubts.with_own_mode.insert(&function->code);
  return Value::boolean(is_users);
}

/// A generator that is run on past an uncertain `yield` leaves its blocks too early.
Value restore_grad_mode(Interpreter& in, Arguments& arguments) {
  Truth mode = decide(truthiness(in, arguments[0]));
  for (const Activation* act = in.activation; act != nullptr; act = act->caller)
    if (act->suspension != nullptr && act->suspension->is_draining) mode = Truth::Unknown;
  in.environment.settings.torch_grad = mode;
  return Value::none();
}

constexpr NativeFunction kGradientIntrinsics[] = {{"give_own_grad_mode", give_own_grad_mode},
                                                  {"restore_grad_mode", restore_grad_mode}};
const NativeFamily kGradientsFamily("op", kGradientIntrinsics);

}  // namespace

bool records_gradients(const Interpreter& in) {
  if (in.environment.settings.torch_grad != Truth::Yes || in.gradient_doubts.has_unseen_switch)
    return false;
  if (in.gradient_doubts.with_own_mode.empty()) return true;
  for (const Activation* act = in.activation; act != nullptr; act = act->caller)
    if (in.gradient_doubts.with_own_mode.contains(&act->frame->code)) return false;
  return true;
}

void check_overwrite(Interpreter& in, const Value& target, bool is_whole) {
  if (torch_object(target) == nullptr) return;
  const Tensor& tensor = *tensor_of(target);
  if (is_whole && is_expanded(tensor))
    refuse_gradient_use(in, fmt::format("cannot write in place into this {} tensor, which was "
                                        "expanded, so that its elements share memory; clone() it "
                                        "first",
                                        tensor.shape));
  if (leaf_behind(target).is_bound() && records_gradients(in))
    refuse_gradient_use(in, fmt::format("cannot write in place into {} that needs a gradient; do "
                                        "it under torch.no_grad()",
                                        is_leaf(target) == Truth::Yes ? "a leaf tensor"
                                                                      : "a view of a leaf tensor"));
  // What is written may have a gradient.
  if (is_leaf(target) == Truth::Yes && !needs_gradient(target))
    target.as<TensorObject>()->set(TSENSOR_NAME("is_leaf"), Value::boolean(Truth::Unknown));
}

void check_gradient_switch(Interpreter& in, TensorObject& tensor) {
  if (is_leaf(&tensor) == Truth::No)
    refuse_gradient_use(in,
                        "requires_grad can be set only on a leaf, and this tensor is computed from "
                        "one that needs a gradient; detach() it first");
  tensor.set(TSENSOR_NAME("is_leaf"), Value::boolean(true));
}

void check_gradient_call(Interpreter& in, const Function& function, const Arguments& arguments) {
  if (arguments.positional.empty()) return;
  const Value& first = arguments.positional[0];
  const std::string_view name = function.code.name.text();
  const bool is_writer = function.works_in_place || (name.ends_with('_') && !name.starts_with('_'));
  if (is_writer && is_tensor_function(function) && !has_word(kFlagSetters, name))
    return check_overwrite(in, first, has_word(kElementWriters, name));
  // A ufunc comes before its operands.
  const bool is_ufunc = name == "__call__" && arguments.size() > 1 &&
                        first.as<Instance>() != nullptr &&
                        first.as<Instance>()->inherited(TSENSOR_NAME("nout")) != nullptr;
  if (!holds_gradient(is_ufunc ? arguments[1] : first)) return;
  const bool converts = function.module().name == "numpy"
                            ? is_ufunc || has_word(kArrayMakers, name)
                            : name == "numpy" && arguments.keywords.empty();
  if (converts && records_gradients(in))
    refuse_gradient_use(in,
                        "a tensor that needs a gradient cannot become a NumPy array; write "
                        "x.detach().numpy(), or compute it under torch.no_grad()");
}

void follow_call_gradient(Interpreter& in, const Function& function, const Arguments& arguments,
                          const Value& result) {
  const std::string_view name = function.code.name.text();
  const Values* parts = builtins::items_of(unwrapped(result));
  if (parts != nullptr && arguments.size() > 0 && needs_gradient(arguments[0]) &&
      is_tensor_function(function) && has_word(kSeveralFromFirstOperand, name))
    for (const Value& part : *parts)
      if (tensor_of(part) != nullptr && is_float(tensor_of(part)->dtype)) mark_computed(in, part);
  if (torch_object(result) == nullptr || is_among_arguments(result, arguments) ||
      !is_tensor_function(function))
    return;
  if (has_word(kLeafMakers, name))
    return result.as<TensorObject>()->set(TSENSOR_NAME("is_leaf"), Value::boolean(true));
  if (std::ranges::none_of(arguments.positional, holds_gradient)) return;
  const Value& first = arguments.positional[0];
  if (has_word(kFromAnyOperand, name)) mark_computed(in, result);
  if (!needs_gradient(first)) return;
  if (has_word(kFromFirstOperand, name)) mark_computed(in, result);
  // A dtype that is not known may be one of integers.
  const bool may_convert = tensor_of(result)->dtype != tensor_of(first)->dtype ||
                           tensor_of(result)->dtype == DType::Unknown;
  if (may_convert && !is_float(tensor_of(result)->dtype) &&
      has_word("as_tensor to type type_as view", name))
    return;
  if (has_word(kViewsOfOperand, name) && !(may_convert && name == "view"))
    mark_view(in, first, result);
  if (!has_word(kConversions, name)) return;
  if (is_leaf(first) == Truth::No) {
    mark_computed(in, result);
  } else if (records_gradients(in) && is_leaf(first) == Truth::Yes) {
    result.as<TensorObject>()->set(TSENSOR_NAME("_converted_from"), first);
  }
}

void follow_layer_gradient(Interpreter& in, const Arguments& arguments, const Value& result) {
  const auto* layer = arguments.size() > 1 ? arguments.positional[0].as<Instance>() : nullptr;
  if (layer == nullptr || layer->inherited(TSENSOR_NAME("_runs_other_modules")) != nullptr) return;
  const Value& input = arguments.positional[1];
  bool has_gradient = needs_gradient(input) && is_leaf(input) == Truth::No;
  for (const Name name : {TSENSOR_NAME("weight"), TSENSOR_NAME("weight_ih_l0")})
    if (const Value* weight = layer->attributes.find(name))
      has_gradient = has_gradient || needs_gradient(*weight);
  const Values* parts = builtins::items_of(result);
  const Value& output = parts != nullptr && !parts->empty() ? parts->front() : result;
  if (has_gradient && !is_among_arguments(output, arguments)) mark_computed(in, output);
}

void follow_gradient(Interpreter& in, const Value& left, const Value& right, const Value& result) {
  if (needs_gradient(left) || needs_gradient(right)) mark_computed(in, result);
}

void follow_item_gradient(Interpreter& in, const Value& source, const Value& index,
                          const Value& result) {
  if (!needs_gradient(source)) return;
  const auto is_basic = [](const Value& item) {
    return item.is(Value::Tag::Int) || item.as<Slice>() != nullptr;
  };
  const auto* items = index.as<Tuple>();
  if (items != nullptr ? std::ranges::all_of(items->items, is_basic) : is_basic(index))
    return mark_view(in, source, result);
  mark_computed(in, result);
}

void note_unknown_receiver(Interpreter& in, Name member) {
  if (member.text().starts_with("requires_grad")) in.gradient_doubts.has_unseen_switch = true;
}

void forget_gradient(const Value& tensor) {
  if (needs_gradient(tensor) && is_leaf(tensor) != Truth::No)
    tensor.as<TensorObject>()->set(TSENSOR_NAME("requires_grad"), Value::boolean(Truth::Unknown));
}

bool may_return_its_argument(Name function) {
  return has_word(kConversions, function.text()) || has_word(kOtherIdentities, function.text());
}

UnknownManagerScope::UnknownManagerScope(Interpreter& in, const Value& manager)
    : mode_(in.environment.settings.torch_grad) {
  const auto* instance = manager.as<Instance>();
  if (instance == nullptr || instance->type->has_unknown_base)
    outer_ = std::exchange(mode_, Truth::Unknown);
}

UnknownManagerScope::~UnknownManagerScope() {
  if (outer_ && mode_ == Truth::Unknown) mode_ = *outer_;
}

}  // namespace tsensor
