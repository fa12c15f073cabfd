// The containers' operators as methods, for `super().__setitem__(...)` and
// `__getattr__ = dict.__getitem__`.
#include "interpreter/python/builtins/support.hpp"
#include "runtime/failure.hpp"

namespace tsensor::builtins {
namespace {

Value container_item(Interpreter& in, Arguments& arguments) {
  return tsensor::get_item(in, arguments[0], arguments[1]);
}

Value write(Interpreter& in, Arguments& arguments) {
  tsensor::set_item(in, arguments[0], arguments[1], arguments[2]);
  return Value::none();
}

Value erase(Interpreter& in, Arguments& arguments) {
  tsensor::delete_item(in, arguments[0], arguments[1]);
  return Value::none();
}

Value container_length(Interpreter& in, Arguments& arguments) {
  return tsensor::length(in, arguments[0]);
}
Value walk(Interpreter& in, Arguments& arguments) { return tsensor::iterate(in, arguments[0]); }

Value container_contains(Interpreter& in, Arguments& arguments) {
  return tsensor::binary(in, Operator::In, arguments[1], arguments[0]);
}

Value container_equals(Interpreter& in, Arguments& arguments) {
  return tsensor::binary(in, Operator::Equal, arguments[0], unwrapped(arguments[1]));
}

/// Gives the object itself, so that `x += y` on a subclass stays one.
template <Operator kOp>
Value update_container(Interpreter& in, Arguments& arguments) {
  if (!update_in_place(in, kOp, unwrapped(arguments[0]), arguments[1])) throw CannotTell{};
  return arguments[0];
}

constexpr NativeFunction kListUpdates[] = {{"__iadd__", update_container<Operator::Add>},
                                           {"__imul__", update_container<Operator::Multiply>}};
constexpr NativeFunction kDictUpdates[] = {{"__ior__", update_container<Operator::BitOr>}};
constexpr NativeFunction kQueries[] = {{"__getitem__", container_item},
                                       {"__len__", container_length},
                                       {"__iter__", walk},
                                       {"__contains__", container_contains},
                                       {"__eq__", container_equals}};
constexpr NativeFunction kChanges[] = {{"__setitem__", write}, {"__delitem__", erase}};
const NativeFamily kContainerMethodsFamilies[] = {
    {"tuple", kQueries}, {"list", kQueries},     {"dict", kQueries},    {"list", kChanges},
    {"dict", kChanges},  {"list", kListUpdates}, {"dict", kDictUpdates}};

}  // namespace
}  // namespace tsensor::builtins
