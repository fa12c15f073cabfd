// Tuples, lists, ranges and slices.
#include <algorithm>
#include <numeric>

#include "interpreter/python/builtins/support.hpp"
#include "interpreter/values/joiner.hpp"
#include "interpreter/values/tensor_object.hpp"
#include "runtime/failure.hpp"

namespace tsensor::builtins {
namespace {

/// A tuple or list like `model`, holding `items`.
Value rebuilt(const Value& model, Values items) {
  const auto* tuple = model.as<Tuple>();
  if (tuple == nullptr) return Value::list(std::move(items));
  const Ref<Tuple> result = make<Tuple>(std::move(items));
  result->shape_of = tuple->shape_of;
  return result;
}

/// A tuple or list like `sequence`, with any number of its items.
Value of_unknown_length(const Value& sequence) {
  if (const auto* list = sequence.as<List>()) return open_list(list->any_element());
  lose(sequence);
  return Value::unknown();
}

Value any_in(const List& list) {
  return can_visit(list, list.items.size()) ? any_of(list.items, list.rest) : Value::unknown();
}

/// Keeps what the elements have in common, and gives up their number and order.
void blur(List& list, const Value& added = {}) {
  Value any = list.items.empty() && !list.is_open() ? Value() : any_of(list.items, list.rest);
  list.will_write();
  list.items.clear();
  list.rest = join(any, added);
}

/// Whether `bound` is None or certainly not negative, so that it does not count from the end.
bool counts_from_start(const Value& bound) {
  return bound.is_none() || bound.known_integer().value_or(-1) >= 0;
}

Value slice_open_list(const List& list, const Slice& slice) {
  const auto listed = static_cast<std::int64_t>(list.items.size());
  if (!slice.step.is_none() || !counts_from_start(slice.start) || !counts_from_start(slice.stop) ||
      !work::afford(listed))
    return open_list(list.any_element());
  const std::int64_t stop = slice.stop.known_integer().value_or(INT64_MAX);
  const Ref<List> result = make<List>();
  for (auto i = slice.start.known_integer().value_or(0); i < std::min(stop, listed); ++i)
    result->items.push_back(list.items[i]);
  if (stop > listed) result->rest = list.rest;
  return result;
}

Value slice_sequence(Interpreter& in, const Value& sequence, const Slice& slice) {
  const auto* list = sequence.as<List>();
  if (is_open_list(sequence)) return slice_open_list(*list, slice);
  const Values& items = *items_of(sequence);
  const auto length = std::ssize(items);
  const auto positions = positions_of(in, slice, length);
  // A bound's `__index__` may have changed the list.
  if (!positions || std::ssize(items) != length || !work::afford(positions->count))
    return of_unknown_length(sequence);
  Values selected;
  selected.reserve(positions->count);
  for (std::int64_t i = 0; i < positions->count; ++i) selected.push_back(items[(*positions)[i]]);
  return rebuilt(sequence, std::move(selected));
}

void assign_slice(Interpreter& in, List& list, const Slice& slice, const Value& value) {
  const Ref<List> source = collect(in, value);
  const auto positions = positions_of(in, slice, std::ssize(list.items));
  if (!positions || list.is_open() || source->is_open() || !work::afford(std::ssize(list.items)))
    return blur(list, source->any_element());
  list.will_write();
  if (positions->step == 1) {
    const auto first = list.items.begin() + positions->start;
    list.items.insert(list.items.erase(first, first + positions->count), source->items.begin(),
                      source->items.end());
    return;
  }
  if (std::ssize(source->items) != positions->count)
    raise("ValueError", "an extended slice needs a sequence of its own length");
  for (std::int64_t i = 0; i < positions->count; ++i)
    list.items[(*positions)[i]] = source->items[i];
}

/// The position of `index` among the listed items; empty if it may be any.
std::optional<std::size_t> listed_position(const List& list, Size index) {
  const std::optional<std::int64_t> number = index.known();
  if (!number) return std::nullopt;
  if (!list.is_open()) return checked_position(*number, list.items.size(), "list");
  if (*number < 0 || *number >= std::ssize(list.items)) return std::nullopt;
  return *number;
}

Value remove_at(List& list, Size index) {
  const std::optional<std::size_t> position = listed_position(list, index);
  if (!position || !work::afford(std::ssize(list.items) - static_cast<std::int64_t>(*position))) {
    Value any = any_in(list);
    blur(list);
    return any;
  }
  list.will_write();
  Value item = std::move(list.items[*position]);
  list.items.erase(list.items.begin() + static_cast<std::ptrdiff_t>(*position));
  return item;
}

Value index_of(Interpreter& in, Arguments& arguments) {
  const Ref<List> all = collect(in, arguments[0]);
  const Value* start = given(arguments, 2);
  const Value* stop = given(arguments, 3);
  const Ref<Slice> bounds = make<Slice>(start != nullptr ? *start : Value::none(),
                                        stop != nullptr ? *stop : Value::none(), Value::none());
  const auto positions = positions_of(in, *bounds, std::ssize(all->items));
  if (!positions || (all->is_open() && arguments.size() > 2))
    return Value::integer(Size::unknown());
  for (std::int64_t i = positions->start; i < positions->stop; ++i) {
    const Truth found = decide(matches(in, all->items[i], arguments[1]));
    if (found != Truth::No) return Value::integer(found == Truth::Yes ? i : Size::unknown());
  }
  if (all->is_open()) return Value::integer(Size::unknown());
  raise("ValueError", to_repr(in, arguments[1]).text + " is not in the sequence");
}

Value count_of(Interpreter& in, Arguments& arguments) {
  const Ref<List> all = collect(in, arguments[0]);
  Size count = all->is_open() ? Size::unknown() : 0;
  for (const Value& item : all->items) {
    // Each undecided comparison adds a term.
    constexpr std::size_t kMostTerms = 16;
    const Size found = matches(in, item, arguments[1]);
    if (!found.known() && all->items.size() > kMostTerms) return Value::integer(Size::unknown());
    count = count + found;
  }
  return Value::integer(count);
}

Value new_tuple(Interpreter& in, Arguments& arguments) {
  if (arguments.size() == 0) return Value::tuple({});
  if (arguments[0].as<OpenShape>() != nullptr) return arguments[0];
  const Ref<List> all = collect(in, arguments[0]);
  if (all->is_open()) return lose(all), Value::unknown();
  return Value::tuple(std::move(all->items));
}

Value new_list(Interpreter& in, Arguments& arguments) {
  return arguments.size() == 0 ? make<List>() : collect(in, arguments[0]);
}

Value list_init(Interpreter& in, Arguments& arguments) {
  List& list = receiver<List>(in, arguments);
  const Ref<List> source = arguments.size() > 1 ? collect(in, arguments[1]) : make<List>();
  list.will_write();
  list.swap_state(*source);
  return Value::none();
}

Value list_append(Interpreter& in, Arguments& arguments) {
  receiver<List>(in, arguments).append(arguments[1]);
  return Value::none();
}

Value list_extend(Interpreter& in, Arguments& arguments) {
  extend_within_budget(in, receiver<List>(in, arguments), *collect(in, arguments[1]));
  return Value::none();
}

Value list_insert(Interpreter& in, Arguments& arguments) {
  List& list = receiver<List>(in, arguments);
  const std::optional<std::int64_t> index = to_index(in, arguments[1]).known();
  const std::int64_t listed = std::ssize(list.items);
  if (!index || (list.is_open() && (*index < 0 || *index > listed)) || !work::afford(listed)) {
    blur(list, arguments[2]);
  } else {
    const auto position = std::clamp<std::int64_t>(*index + (*index < 0 ? listed : 0), 0, listed);
    list.will_write();
    list.items.insert(list.items.begin() + position, arguments[2]);
  }
  return Value::none();
}

Value list_pop(Interpreter& in, Arguments& arguments) {
  return remove_at(receiver<List>(in, arguments),
                   arguments.size() > 1 ? to_index(in, arguments[1]) : -1);
}

Value list_remove(Interpreter& in, Arguments& arguments) {
  remove_at(receiver<List>(in, arguments), index_of(in, arguments).size());
  return Value::none();
}

Value list_clear(Interpreter& in, Arguments& arguments) {
  arguments.positional.resize(1);
  return list_init(in, arguments);
}

Value list_reverse(Interpreter& in, Arguments& arguments) {
  List& list = receiver<List>(in, arguments);
  if (list.is_open() || !work::afford(std::ssize(list.items))) blur(list);
  list.will_write();
  std::ranges::reverse(list.items);
  return Value::none();
}

Value list_sort(Interpreter& in, Arguments& arguments) {
  sort_list(in, receiver<List>(in, arguments), arguments);
  return Value::none();
}

/// The order that sorts `keys`. A merge sort stays in bounds even if `<` is no ordering, as with
/// NaN.
std::vector<std::size_t> sorting_order(Interpreter& in, const Values& keys, bool descends) {
  std::vector<std::size_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::size_t> merged(order.size());
  const auto precedes = [&](std::size_t a, std::size_t b) {
    if (!work::afford(1)) throw CannotTell{};
    const Truth truth =
        decide(holds(in, Operator::Less, keys[descends ? b : a], keys[descends ? a : b]));
    if (truth == Truth::Unknown) throw CannotTell{};
    return truth == Truth::Yes;
  };
  for (std::ptrdiff_t width = 1, size = std::ssize(order); width < size; width *= 2) {
    const auto at = [&](std::ptrdiff_t i) { return order.begin() + std::min(i, size); };
    for (std::ptrdiff_t i = 0; i < size; i += 2 * width)
      std::merge(at(i), at(i + width), at(i + width), at(i + 2 * width), merged.begin() + i,
                 precedes);
    order.swap(merged);
  }
  return order;
}

Value new_range(Interpreter& in, Arguments& arguments) {
  const Size first = to_index(in, arguments[0]);
  if (arguments.size() == 1) return make<Range>(0, first, 1);
  const Size step = arguments.size() > 2 ? to_index(in, arguments[2]) : 1;
  if (step.is(0)) raise("ValueError", "range() arg 3 must not be zero");
  return make<Range>(first, to_index(in, arguments[1]), step);
}

Value new_slice(Interpreter& /*in*/, Arguments& arguments) {
  if (arguments.size() == 1) return make<Slice>(Value::none(), arguments[0], Value::none());
  return make<Slice>(arguments[0], arguments[1],
                     arguments.size() > 2 ? arguments[2] : Value::none());
}

Value slice_indices(Interpreter& in, Arguments& arguments) {
  const std::optional<std::int64_t> length = to_index(in, arguments[1]).known();
  if (length.value_or(0) < 0) raise("ValueError", "length should not be negative");
  const auto found =
      length ? positions_of(in, receiver<Slice>(in, arguments), *length) : std::nullopt;
  Values bounds;
  for (const auto member : {&Positions::start, &Positions::stop, &Positions::step})
    bounds.push_back(Value::integer(found ? (*found).*member : Size::unknown_integer()));
  return Value::tuple(std::move(bounds));
}

constexpr NativeFunction kTupleMethods[] = {
    {"__new__", new_tuple},
    {"index", index_of},
    {"count", count_of},
};
constexpr NativeFunction kListMethods[] = {
    {"__new__", new_list},   {"__init__", list_init},   {"append", list_append},
    {"extend", list_extend}, {"insert", list_insert},   {"pop", list_pop},
    {"remove", list_remove}, {"clear", list_clear},     {"copy", new_list},
    {"index", index_of},     {"reverse", list_reverse}, {"count", count_of},
    {"sort", list_sort},
};
constexpr NativeFunction kRangeMethods[] = {
    {"__new__", new_range}, {"index", index_of}, {"count", count_of}};
constexpr NativeFunction kSliceMethods[] = {{"__new__", new_slice}, {"indices", slice_indices}};
const NativeFamily kTuple("tuple", kTupleMethods);
const NativeFamily kList("list", kListMethods);
const NativeFamily kRange("range", kRangeMethods);
const NativeFamily kSlice("slice", kSliceMethods);

}  // namespace

const Values* items_of(const Value& value) {
  if (const auto* tuple = value.as<Tuple>()) return &tuple->items;
  const auto* list = value.as<List>();
  return list != nullptr ? &list->items : nullptr;
}

bool is_open_list(const Value& value) {
  const auto* list = value.as<List>();
  return list != nullptr && list->is_open();
}

Value sequence_item(Interpreter& in, const Value& sequence, const Value& index) {
  if (const auto* slice = index.as<Slice>()) return slice_sequence(in, sequence, *slice);
  // An Unknown index may be a slice, but is taken for the far more common integer.
  const Size position = to_index(in, index);
  if (const auto* list = sequence.as<List>()) {
    const std::optional<std::size_t> listed = listed_position(*list, position);
    return listed ? list->items[*listed] : any_in(*list);
  }
  const Values& items = sequence.as<Tuple>()->items;
  const std::optional<std::int64_t> number = position.known();
  if (number) return items[checked_position(*number, items.size(), "tuple")];
  return can_visit(*sequence.object(), items.size()) ? any_of(items) : Value::unknown();
}

Value range_item(Interpreter& in, const Range& range, const Value& index) {
  const Size length = range.length();
  if (const auto* slice = index.as<Slice>()) {
    const std::optional<std::int64_t> count = length.known();
    const auto found = count ? positions_of(in, *slice, *count) : std::nullopt;
    if (!found) return Value::unknown();
    return make<Range>(range.start + range.step * found->start,
                       range.start + range.step * found->stop, range.step * found->step);
  }
  const Size position = to_index(in, index);
  if (less(position, length) == Truth::No || less(position, -length) == Truth::Yes)
    raise("IndexError", "range object index out of range");
  return Value::integer(range.start + range.step * (position + is_less(position, 0) * length));
}

void set_list_item(Interpreter& in, List& list, const Value& index, const Value& value) {
  if (const auto* slice = index.as<Slice>()) return assign_slice(in, list, *slice, value);
  const std::optional<std::size_t> position = listed_position(list, to_index(in, index));
  list.will_write();
  if (position) {
    list.items[*position] = value;
    return;
  }
  if (!work::afford(std::ssize(list.items))) return blur(list, value);
  for (Value& item : list.items) item = join(item, value);
  if (list.is_open()) list.append_any(value);
}

void delete_list_item(Interpreter& in, List& list, const Value& index) {
  const auto* slice = index.as<Slice>();
  if (slice == nullptr) {
    remove_at(list, to_index(in, index));
    return;
  }
  const auto positions = positions_of(in, *slice, std::ssize(list.items));
  if (!positions || list.is_open() || !work::afford(std::ssize(list.items))) return blur(list);
  list.will_write();
  for (std::int64_t i = 0; i < positions->count; ++i) list.items[(*positions)[i]] = Value();
  std::erase_if(list.items, [](const Value& item) { return !item.is_bound(); });
}

void extend_within_budget(Interpreter& in, List& list, const List& more) {
  constexpr std::int64_t kFreeSize = 256;
  const std::int64_t added = std::ssize(more.items);
  if (added <= kFreeSize || afford(in, added + std::ssize(list.items))) return extend(list, more);
  list.append_any(more.any_element());
}

void extend(List& list, const List& more) {
  for (std::size_t i = 0, count = more.items.size(); i < count; ++i) list.append(more.items[i]);
  if (more.is_open()) list.append_any(more.rest);
}

Value repeat(Interpreter& in, const Value& sequence, Size count) {
  const Values& items = *items_of(sequence);
  if ((items.empty() && !is_open_list(sequence)) || less(0, count) == Truth::No)
    return rebuilt(sequence, {});
  const std::optional<std::int64_t> times = count.known();
  const Size total = count * std::ssize(items);
  if (!times || is_open_list(sequence) || !afford(in, total.known().value_or(INT64_MAX / 64)))
    return of_unknown_length(sequence);
  Values repeated;
  repeated.reserve(items.size() * *times);
  for (std::int64_t i = 0; i < *times; ++i)
    repeated.insert(repeated.end(), items.begin(), items.end());
  return rebuilt(sequence, std::move(repeated));
}

void sort_list(Interpreter& in, List& list, const Arguments& options) {
  if (list.is_open() || !work::afford(std::ssize(list.items) * work::kVisit)) return blur(list);
  const Values items = list.items;
  Values keys = items;
  if (const Value* key = keyword(options, "key"))
    for (Value& item : keys) item = call(in, *key, Values{item});
  Values sorted;
  try {
    for (const std::size_t i : sorting_order(in, keys, flag_of(in, keyword(options, "reverse"))))
      sorted.push_back(items[i]);
  } catch (const CannotTell&) {
    const Value any = any_of(items);
    for (std::size_t i = 0; i < items.size(); ++i) sorted.push_back(one_of(any));
  }
  list.will_write();
  list.items = std::move(sorted);
}

}  // namespace tsensor::builtins
