#include "interpreter/tensors/work_notes.hpp"

#include <algorithm>
#include <array>

#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "interpreter/tensors/tensors.hpp"

namespace tsensor {
namespace {

/// A number, or the count of elements in a tensor or a shape.
Size factor_of_cost(const Value& value) {
  if (value.is_integer()) return value.size();
  if (const Tensor* tensor = tensor_of(value)) return tensor->shape.element_count();
  const Values* sizes = builtins::items_of(unwrapped(value));
  if (sizes == nullptr) return Size::unknown();
  Size product = 1;
  for (const Value& size : *sizes)
    product = product * (size.is_integer() ? size.size() : Size::unknown());
  return product;
}

Value note_cost(Interpreter& in, Arguments& arguments) {
  if (!in.options.traces) return Value::none();
  Size product = 1;
  for (const Value& factor : arguments.positional) product = product * factor_of_cost(factor);
  note_work(in, work_note::kCost, std::array{Datum(product)});
  return Value::none();
}

Value call_repeated(Interpreter& in, Arguments& arguments) {
  if (!in.options.traces) return call(in, arguments[1], Values());
  note_work(in, work_note::kEnterRepetition, std::array{Datum(factor_of_cost(arguments[0]))});
  Value result;
  try {
    result = call(in, arguments[1], Values());
  } catch (...) {
    note_work(in, work_note::kLeaveRepetition);
    throw;
  }
  note_work(in, work_note::kLeaveRepetition);
  return result;
}

Value note_parameter(Interpreter& in, Arguments& arguments) {
  if (in.options.traces)
    note_work(in, work_note::kParameter,
              std::array{to_datum(in, arguments[0]), to_datum(in, arguments[1]),
                         to_datum(in, arguments[2])});
  return Value::none();
}

constexpr NativeFunction kWorkIntrinsics[] = {
    {"costs", note_cost}, {"repeated", call_repeated}, {"parameter", note_parameter}};
const NativeFamily kWorkIntrinsicsFamily("op", kWorkIntrinsics);

}  // namespace

void note_work(Interpreter& in, std::string_view note, std::span<const Datum> arguments) {
  if (!in.options.traces || in.muted > 0) return;
  const Place place = user_place(in);
  if (place.node != nullptr) in.observer.on_primitive({place, note, arguments, Datum()});
}

void note_unseen_work(Interpreter& in, const Value& function, std::span<const Value> given) {
  const auto holds_tensor = [](const Value& value) {
    const Values* items = builtins::items_of(value);
    return tensor_of(items != nullptr && !items->empty() ? items->front() : value) != nullptr;
  };
  if (in.options.traces &&
      (function.as<Function>() != nullptr || std::ranges::any_of(given, holds_tensor)))
    note_work(in, work_note::kUnseen);
}

}  // namespace tsensor
