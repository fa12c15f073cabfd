// The builtins that inspect objects, reduce iterables and print.
#include <algorithm>
#include <cmath>

#include "interpreter/python/builtins/support.hpp"
#include "interpreter/python/object_model.hpp"

namespace tsensor::builtins {
namespace {

Value len(Interpreter& in, Arguments& arguments) { return tsensor::length(in, arguments[0]); }

Value isinstance(Interpreter& in, Arguments& arguments) {
  return Value::boolean(is_instance(in, arguments[0], arguments[1]));
}

Value issubclass(Interpreter& in, Arguments& arguments) {
  return Value::boolean(is_subclass(in, arguments[0], arguments[1]));
}

/// Empty if the name is not known.
std::optional<Name> attribute_name(Interpreter& in, const Arguments& arguments) {
  if (is_opaque(arguments[1])) return std::nullopt;
  return Name(text_of(in, arguments[1]));
}

Value hasattr(Interpreter& in, Arguments& arguments) {
  const std::optional<Name> name = attribute_name(in, arguments);
  return Value::boolean(name ? has_attribute(in, arguments[0], *name) : Truth::Unknown);
}

Value getattr(Interpreter& in, Arguments& arguments) {
  const std::optional<Name> name = attribute_name(in, arguments);
  if (!name) {
    if (arguments.size() > 2) lose(arguments[2]);
    return get_any_attribute(in, arguments[0]);
  }
  if (arguments.size() <= 2) return get_attribute(in, arguments[0], *name);
  const Found found = probe_attribute(in, arguments[0], *name);
  if (!found.value.is_bound()) return arguments[2];
  return found.is_certain ? found.value : any_of(Values{found.value, arguments[2]});
}

Value setattr(Interpreter& in, Arguments& arguments) {
  if (const std::optional<Name> name = attribute_name(in, arguments))
    set_attribute(in, arguments[0], *name, arguments[2]);
  else
    store_any_attribute(in, arguments[0], arguments[2]);
  return Value::none();
}

Value delattr(Interpreter& in, Arguments& arguments) {
  if (const std::optional<Name> name = attribute_name(in, arguments))
    delete_attribute(in, arguments[0], *name);
  else
    store_any_attribute(in, arguments[0], Value());
  return Value::none();
}

Value callable(Interpreter& /*in*/, Arguments& arguments) {
  const Value& value = arguments[0];
  // `np.float32` can be called, but `x.dtype` cannot.
  if (value.is_unknown(Value::Sort::Any) || value.is_failed() || value.is(Value::Tag::DType))
    return Value::boolean(Truth::Unknown);
  if (const auto* instance = value.as<Instance>()) {
    const Member member = find_member(*instance->type, TSENSOR_NAME("__call__"));
    const bool may_differ = member.value != nullptr
                                ? member.is_optional
                                : instance->type->has_unknown_base || member.may_be_hidden;
    return Value::boolean(may_differ ? Truth::Unknown : truth_of(member.value != nullptr));
  }
  if (const auto* descriptor = value.as<Descriptor>())
    return Value::boolean(descriptor->flavor == Descriptor::Flavor::Static);
  return Value::boolean(value.as<Function>() != nullptr || value.as<Native>() != nullptr ||
                        value.as<BoundMethod>() != nullptr || value.as<Class>() != nullptr);
}

Value identity(Interpreter& in, Arguments& arguments) {
  const Value& value = arguments[0];
  // A joined list or tensor stands for either of two, so its address says nothing in static mode.
  const bool is_parameter = value.as<TensorObject>() != nullptr && value.as<TensorObject>()->type;
  const bool is_distinct = value.as<Instance>() != nullptr || value.as<Function>() != nullptr ||
                           is_parameter || (value.is(Value::Tag::Object) && in.is_dynamic());
  if (is_distinct) in.recordings.spoil();
  return Value::integer(is_distinct ? value.size().payload() : Size::unknown());
}

Value hash(Interpreter& in, Arguments& arguments) {
  require_hashable(in, arguments[0]);
  if (auto custom = call_special(in, arguments[0], TSENSOR_NAME("__hash__"))) return *custom;
  return Value::integer(Size::unknown_integer());
}

Value repr(Interpreter& in, Arguments& arguments) {
  return text_value(in, to_repr(in, arguments[0]));
}

Value print(Interpreter& in, Arguments& arguments) {
  finalize_dropped(*in.activation);
  if (!wants_output(in)) return Value::none();
  const Value* separator = keyword(arguments, "sep");
  const Value* end = keyword(arguments, "end");
  std::string line;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (i > 0) line += separator != nullptr ? to_str(in, *separator).text : " ";
    line += to_str(in, arguments[i]).text;
  }
  line += end != nullptr ? to_str(in, *end).text : "\n";
  if (const Value* file = keyword(arguments, "file"))
    call(in, get_attribute(in, *file, TSENSOR_NAME("write")), Values{Value::string(line)});
  else
    write_output(in, line);
  return Value::none();
}

/// `any` looks for a true item, and `all` for a false one.
template <bool kWanted>
Value search(Interpreter& in, Arguments& arguments) {
  const Ref<Iterator> items = tsensor::iterate(in, arguments[0]);
  constexpr int kMaxUndecided = 8;
  int undecided = 0;
  Size none_found = 1;
  Value item;
  for (Step step = items->next(in, item); step != Step::Done; step = items->next(in, item)) {
    const Size truth = truthiness(in, item);
    const Size differs = kWanted ? Size(1) - truth : truth;
    const Truth goes_on = decide(differs);
    if (step == Step::Unknown && goes_on == Truth::Yes) break;
    if (goes_on == Truth::Unknown) ++undecided;
    if (step == Step::Unknown || undecided > kMaxUndecided || !afford(in, 1)) {
      items->lose();
      return Value::boolean(Truth::Unknown);
    }
    none_found = none_found * differs;
    if (goes_on == Truth::No) break;
  }
  return Value::condition(kWanted ? Size(1) - none_found : none_found);
}

/// Neumaier's sum, which Python uses for floats.
double compensated_sum(const Values& terms) {
  double total = 0;
  double lost = 0;
  for (const Value& term : terms) {
    const double x = term.real();
    const double next = total + x;
    lost += std::abs(total) >= std::abs(x) ? (total - next) + x : (x - next) + total;
    total = next;
  }
  return std::isfinite(lost) ? total + lost : total;
}

Value sum(Interpreter& in, Arguments& arguments) {
  const Value* start = arguments.find(1, "start");
  Value total = start != nullptr ? *start : Value::integer(0);
  const Ref<List> terms = collect(in, arguments[0]);
  const auto is_float = [](const Value& term) { return term.is(Value::Tag::Float); };
  if (start == nullptr && !terms->is_open() && !terms->items.empty() &&
      std::ranges::all_of(terms->items, is_float))
    return Value::real(compensated_sum(terms->items));
  for (const Value& term : terms->items) total = tsensor::binary(in, Operator::Add, total, term);
  if (!terms->is_open()) return total;
  const Value more = tsensor::binary(in, Operator::Add, total, any_of({}, terms->rest));
  if (more.is_integer()) return Value::integer(Size::unknown_integer());
  // Adding an empty list changes no length, so only numbers and tensors can be joined.
  return items_of(more) != nullptr ? Value::unknown() : join(total, more);
}

Value extreme(Operator better, Interpreter& in, Arguments& arguments) {
  const Ref<List> all =
      arguments.size() > 1 ? make<List>(arguments.positional) : collect(in, arguments[0]);
  const Value* fallback = arguments.find(SIZE_MAX, "default");
  if (all->is_open()) {
    if (fallback != nullptr) all->items.push_back(*fallback);
    return any_of(all->items, all->rest);
  }
  if (all->items.empty() && fallback != nullptr) return *fallback;
  if (all->items.empty()) raise("ValueError", "the iterable is empty");
  const Value* key = keyword(arguments, "key");
  Value best;
  Value best_key;
  for (const Value& item : all->items) {
    const Value its_key = key != nullptr ? call(in, *key, Values{item}) : item;
    const Truth wins = best.is_bound() ? decide(holds(in, better, its_key, best_key)) : Truth::Yes;
    if (wins == Truth::Yes) {
      best = item;
      best_key = its_key;
    } else if (wins == Truth::Unknown && key == nullptr && item.is_integer() && best.is_integer()) {
      best_key = best = Value::integer(better == Operator::Less ? min(best.size(), item.size())
                                                                : max(best.size(), item.size()));
    } else if (wins == Truth::Unknown) {
      best = any_of(Values{best, item});
      best_key = join(best_key, its_key);
    }
  }
  return best;
}

Value least(Interpreter& in, Arguments& arguments) {
  return extreme(Operator::Less, in, arguments);
}
Value greatest(Interpreter& in, Arguments& arguments) {
  return extreme(Operator::Greater, in, arguments);
}

Value sorted(Interpreter& in, Arguments& arguments) {
  const Ref<List> list = collect(in, arguments[0]);
  sort_list(in, *list, arguments);
  return list;
}

constexpr NativeFunction kGeneralFunctions[] = {
    {"len", len},          {"isinstance", isinstance},
    {"hasattr", hasattr},  {"issubclass", issubclass},
    {"getattr", getattr},  {"setattr", setattr},
    {"delattr", delattr},  {"callable", callable},
    {"id", identity},      {"hash", hash},
    {"repr", repr},        {"print", print},
    {"any", search<true>}, {"all", search<false>},
    {"sum", sum},          {"min", least},
    {"max", greatest},     {"sorted", sorted},
};
const NativeFamily kGeneralFamily("builtins", kGeneralFunctions);

}  // namespace
}  // namespace tsensor::builtins
