// Dicts and sets.
#include <algorithm>

#include "interpreter/interpreter.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "runtime/integer_ranges.hpp"

namespace tsensor::builtins {
namespace {

/// What `key` gives if it is present, or else `fallback`, which may be Unbound.
Value lookup(const Dict& dict, const Value& key, const Value& fallback) {
  if (const Value* found = dict.find(key))
    return dict.is_open() && fallback.is_bound() ? any_of(Values{*found, fallback}) : *found;
  if (has_key(dict, key) == Truth::No) return fallback;
  if (!Dict::is_definite(key) && !can_visit(dict, dict.entries().size()))
    return lose(fallback), Value::unknown();
  Values candidates;
  if (!Dict::is_definite(key))
    for (const Dict::Entry& entry : dict.entries()) candidates.push_back(entry.value);
  if (fallback.is_bound()) candidates.push_back(fallback);
  return any_of(candidates, dict.is_open() ? Value::unknown() : Value());
}

[[noreturn]] void raise_missing(Interpreter& in, const Value& key) {
  raise("KeyError", to_repr(in, key).text);
}

Value dict_update(Interpreter& in, Arguments& arguments) {
  Dict& dict = receiver<Dict>(in, arguments);
  if (arguments.size() > 1) update_dict(in, dict, arguments[1]);
  for (const auto& [name, value] : arguments.keywords)
    dict.set(Value::string(std::string(name.text())), value);
  return Value::none();
}

Value new_dict(Interpreter& in, Arguments& arguments) {
  arguments.positional.insert(arguments.positional.begin(), make<Dict>());
  dict_update(in, arguments);
  return arguments[0];
}

Value dict_get(Interpreter& in, Arguments& arguments) {
  return lookup(receiver<Dict>(in, arguments), arguments[1],
                arguments.size() > 2 ? arguments[2] : Value::none());
}

Value dict_pop(Interpreter& in, Arguments& arguments) {
  Dict& dict = receiver<Dict>(in, arguments);
  const Value* fallback = arguments.find(2, "default");
  Value found = lookup(dict, arguments[1], fallback != nullptr ? *fallback : Value());
  if (!found.is_bound()) raise_missing(in, arguments[1]);
  if (has_key(dict, arguments[1]) != Truth::No) dict.erase(arguments[1]);
  return found;
}

Value dict_setdefault(Interpreter& in, Arguments& arguments) {
  Dict& dict = receiver<Dict>(in, arguments);
  require_hashable(in, arguments[1]);
  Value found = dict_get(in, arguments);
  dict.set(arguments[1], found);
  return found;
}

Value dict_popitem(Interpreter& in, Arguments& arguments) {
  Dict& dict = receiver<Dict>(in, arguments);
  if (dict.is_open()) {
    // Any key may be gone now.
    dict.open();
    return Value::tuple({Value::unknown(), Value::unknown()});
  }
  if (dict.entries().empty()) raise("KeyError", "'popitem(): dictionary is empty'");
  const Dict::Entry last = dict.entries().back();
  dict.erase(last.key);
  return Value::tuple({last.key, last.value});
}

Value clear(Interpreter& in, Arguments& arguments) {
  receiver<Dict>(in, arguments).reset(false);
  return Value::none();
}

Value copy_mapping(Interpreter& in, Arguments& arguments) {
  return copy_of(receiver<Dict>(in, arguments));
}

Ref<Dict> from_keys(Interpreter& in, Dict::Flavor flavor, const Value* iterable,
                    const Value& value = Value::none()) {
  Ref<Dict> dict = make<Dict>(flavor);
  if (iterable == nullptr) return dict;
  const Ref<List> keys = collect(in, *iterable);
  for (const Value& key : keys->items) {
    require_hashable(in, key);
    dict->set(key, value);
  }
  if (keys->is_open()) dict->open();
  return dict;
}

Value dict_fromkeys(Interpreter& in, Arguments& arguments) {
  return from_keys(in, Dict::Flavor::Dict, &arguments[0],
                   arguments.size() > 1 ? arguments[1] : Value::none());
}

template <Dict::Flavor kFlavor>
Value new_set(Interpreter& in, Arguments& arguments) {
  return from_keys(in, kFlavor, arguments.find(0));
}

Value set_add(Interpreter& in, Arguments& arguments) {
  require_hashable(in, arguments[1]);
  receiver<Dict>(in, arguments).set(arguments[1], Value::none());
  return Value::none();
}

Value set_discard(Interpreter& in, Arguments& arguments) {
  receiver<Dict>(in, arguments).erase(arguments[1]);
  return Value::none();
}

Value set_remove(Interpreter& in, Arguments& arguments) {
  delete_key(in, receiver<Dict>(in, arguments), arguments[1]);
  return Value::none();
}

Value set_pop(Interpreter& in, Arguments& arguments) {
  Dict& set = receiver<Dict>(in, arguments);
  if (set.is_open()) return Value::unknown();
  if (set.entries().empty()) raise("KeyError", "'pop from an empty set'");
  const Ref<List> keys = keys_of(set);
  if (keys->is_open()) return set.open(), Value::unknown();
  Value first = keys->items.front();
  set.erase(first);
  return first;
}

Ref<Dict> set_argument(Interpreter& in, const Arguments& arguments, std::size_t index) {
  return from_keys(in, Dict::Flavor::Set, &arguments[index]);
}

template <Operator kOp>
Value set_update(Interpreter& in, Arguments& arguments) {
  for (std::size_t i = 1; i < arguments.size(); ++i)
    update_set(kOp, receiver<Dict>(in, arguments), *set_argument(in, arguments, i));
  return Value::none();
}

template <Operator kOp>
Value set_combine(Interpreter& in, Arguments& arguments) {
  Value result = copy_mapping(in, arguments);
  arguments.positional[0] = result;
  set_update<kOp>(in, arguments);
  return result;
}

Value set_issubset(Interpreter& in, Arguments& arguments) {
  return Value::boolean(is_subset(receiver<Dict>(in, arguments), *set_argument(in, arguments, 1)));
}

Value set_issuperset(Interpreter& in, Arguments& arguments) {
  return Value::boolean(is_subset(*set_argument(in, arguments, 1), receiver<Dict>(in, arguments)));
}

Value set_isdisjoint(Interpreter& in, Arguments& arguments) {
  return unary(in, Operator::Not, set_combine<Operator::BitAnd>(in, arguments));
}

constexpr NativeFunction kDictMethods[] = {
    {"__new__", new_dict},
    {"__init__", dict_update},
    {"get", dict_get},
    {"pop", dict_pop},
    {"setdefault", dict_setdefault},
    {"update", dict_update},
    {"popitem", dict_popitem},
    {"clear", clear},
    {"copy", copy_mapping},
    {"fromkeys", dict_fromkeys},
};
constexpr NativeFunction kSetQueries[] = {
    {"copy", copy_mapping},
    {"union", set_combine<Operator::BitOr>},
    {"intersection", set_combine<Operator::BitAnd>},
    {"difference", set_combine<Operator::Subtract>},
    {"symmetric_difference", set_combine<Operator::BitXor>},
    {"issubset", set_issubset},
    {"issuperset", set_issuperset},
    {"isdisjoint", set_isdisjoint},
};
constexpr NativeFunction kSetMethods[] = {
    {"__new__", new_set<Dict::Flavor::Set>},
    {"__init__", set_update<Operator::BitOr>},
    {"add", set_add},
    {"discard", set_discard},
    {"remove", set_remove},
    {"pop", set_pop},
    {"clear", clear},
    {"update", set_update<Operator::BitOr>},
    {"intersection_update", set_update<Operator::BitAnd>},
    {"difference_update", set_update<Operator::Subtract>},
    {"symmetric_difference_update", set_update<Operator::BitXor>},
};
constexpr NativeFunction kFrozenSetMethods[] = {{"__new__", new_set<Dict::Flavor::FrozenSet>}};
const NativeFamily kMappingsFamilies[] = {{"dict", kDictMethods},
                                          {"set", kSetQueries},
                                          {"set", kSetMethods},
                                          {"frozenset", kSetQueries},
                                          {"frozenset", kFrozenSetMethods}};

void update_from_dict(Dict& dict, const Dict& source) {
  if (&dict == &source) return;
  if (!can_visit(source, source.entries().size())) return dict.reset(true);
  if (source.is_open()) dict.set(Value::unknown(), Value::unknown());
  for (const Dict::Entry& entry : source.entries()) {
    const bool may_keep_old = source.is_open() && dict.find(entry.key) != nullptr;
    dict.set(entry.key, may_keep_old ? Value::unknown() : entry.value);
  }
}

}  // namespace

void require_hashable(Interpreter& in, const Value& key) {
  if (key.is(Value::Tag::Int)) note_tested_integer(key.size());
  const auto* dict = key.as<Dict>();
  if (key.as<List>() != nullptr || (dict != nullptr && dict->flavor() != Dict::Flavor::FrozenSet))
    raise("TypeError", "unhashable type: '" + type_name(in, key) + "'");
}

Truth has_key(const Dict& dict, const Value& key) {
  if (key.is(Value::Tag::Int)) note_tested_integer(key.size());
  if (dict.is_open()) return Truth::Unknown;
  if (dict.find(key) != nullptr) return Truth::Yes;
  return dict.entries().empty() || Dict::is_definite(key) ? Truth::No : Truth::Unknown;
}

Value dict_item(Interpreter& in, const Dict& dict, const Value& key) {
  require_hashable(in, key);
  Value found = lookup(dict, key, Value());
  if (!found.is_bound()) raise_missing(in, key);
  return found;
}

void delete_key(Interpreter& in, Dict& dict, const Value& key) {
  if (has_key(dict, key) == Truth::No) raise_missing(in, key);
  dict.erase(key);
}

void update_dict(Interpreter& in, Dict& dict, const Value& source) {
  if (const auto* other = unwrapped(source).as<Dict>(); other && other->flavor() == dict.flavor())
    return update_from_dict(dict, *other);
  if (is_opaque(source)) return dict.set(Value::unknown(), Value::unknown());
  const std::optional<Value> keys = call_special(in, source, TSENSOR_NAME("keys"));
  const Ref<List> all = collect(in, keys.value_or(source));
  if (all->is_open()) dict.set(Value::unknown(), Value::unknown());
  for (const Value& item : all->items) {
    const Ref<List> pair =
        keys ? make<List>(Values{item, tsensor::get_item(in, source, item)}) : collect(in, item);
    if (pair->is_open()) {
      dict.set(Value::unknown(), Value::unknown());
      continue;
    }
    if (pair->items.size() != 2) raise("ValueError", "a dict is updated from pairs");
    require_hashable(in, pair->items[0]);
    dict.set(pair->items[0], pair->items[1]);
  }
}

void update_set(Operator op, Dict& target, const Dict& other) {
  const bool adds = op == Operator::BitOr || op == Operator::BitXor;
  const bool stays_empty = !adds && !target.is_open() && target.entries().empty();
  if (stays_empty) return;
  if (target.is_open() || other.is_open() ||
      !can_visit(other, target.entries().size() + other.entries().size()))
    return target.reset(true);
  Values keys;
  for (const Dict::Entry& entry : target.entries()) {
    const bool is_shared = other.find(entry.key) != nullptr;
    if (op == Operator::BitOr || is_shared == (op == Operator::BitAnd)) keys.push_back(entry.key);
  }
  for (const Dict::Entry& entry : other.entries())
    if (adds && target.find(entry.key) == nullptr) keys.push_back(entry.key);
  target.reset(false);
  for (const Value& key : keys) target.set(key, Value::none());
}

Truth is_subset(const Dict& left, const Dict& right) {
  if (!left.is_open() && left.entries().empty()) return Truth::Yes;
  if (left.is_open() || right.is_open() || !work::afford(std::ssize(left.entries())))
    return Truth::Unknown;
  return truth_of(std::ranges::all_of(
      left.entries(), [&](const Dict::Entry& entry) { return right.find(entry.key) != nullptr; }));
}

Value copy_of(const Dict& dict) {
  if (can_visit(dict, dict.entries().size())) return dict.snapshot();
  const Ref<Dict> copy = make<Dict>(dict.flavor());
  copy->open();
  return copy;
}

Ref<List> keys_of(const Dict& dict) {
  Ref<List> keys = make<List>();
  if (!can_visit(dict, dict.entries().size())) return open_list(Value::unknown()).as<List>();
  if (dict.is_open()) {
    keys->rest = Value::unknown();
    for (const Dict::Entry& entry : dict.entries()) lose(entry.key);
    return keys;
  }
  for (const Dict::Entry& entry : dict.entries()) keys->items.push_back(entry.key);
  // CPython's sets give small integers in order, and code that picks axes relies on it.
  const auto is_integer = [](const Value& key) { return key.is_integer(); };
  if (dict.flavor() != Dict::Flavor::Dict && std::ranges::all_of(keys->items, is_integer))
    std::ranges::sort(keys->items, {}, [](const Value& key) {
      return static_cast<std::uint64_t>(key.size().number());
    });
  return keys;
}

}  // namespace tsensor::builtins
