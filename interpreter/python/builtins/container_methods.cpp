// The containers' operators as methods, for `super().__setitem__(...)` and
// `__getattr__ = dict.__getitem__`.
#include "interpreter/python/builtins/support.hpp"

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

constexpr NativeFunction kQueries[] = {{"__getitem__", container_item},
                                       {"__len__", container_length},
                                       {"__iter__", walk},
                                       {"__contains__", container_contains}};
constexpr NativeFunction kChanges[] = {{"__setitem__", write}, {"__delitem__", erase}};
const NativeFamily kContainerMethodsFamilies[] = {{"tuple", kQueries},
                                                  {"list", kQueries},
                                                  {"dict", kQueries},
                                                  {"list", kChanges},
                                                  {"dict", kChanges}};

}  // namespace
}  // namespace tsensor::builtins
