// What the models of command-line libraries ask about the program's signatures and imports.
#include <algorithm>

#include "interpreter/libraries/model_index.hpp"
#include "interpreter/modules/loader.hpp"
#include "interpreter/modules/standard_modules.hpp"
#include "interpreter/python/execution.hpp"

namespace tsensor {
namespace {

/// An annotation as `(name, value, arguments)`: the last name and the value of what is subscripted,
/// and the same for each argument. `a | b` is a `Union`.
Value declared_type(Interpreter& in, const Ref<Frame>& frame, const Node& node) {
  const auto triple = [](std::string_view name, Value value, Values arguments) {
    return Value::tuple(
        {Value::string(std::string(name)), std::move(value), Value::list(std::move(arguments))});
  };
  if (node.kind == NodeKind::None) return triple("None", Value::none(), {});
  if (node.kind == NodeKind::Ellipsis) return triple("...", Value::ellipsis(), {});
  const bool is_union = node.kind == NodeKind::Binary && node.op == Operator::BitOr;
  const bool is_generic = node.kind == NodeKind::Subscript;
  std::span<const Node* const> parts;
  if (is_union) parts = node.children;
  if (is_generic)
    parts = node[1].kind == NodeKind::Tuple ? node[1].children : node.children.subspan(1);
  Values arguments;
  for (const Node* part : parts) arguments.push_back(declared_type(in, frame, *part));
  if (is_union) return triple("Union", Value::unknown(), std::move(arguments));
  const Node& head = is_generic ? node[0] : node;
  const bool is_named = head.kind == NodeKind::Variable || head.kind == NodeKind::Attribute;
  const Scoped muted(in.muted, in.muted + 1);
  return triple(is_named ? head.name.text() : "", evaluate_in(in, frame, head),
                std::move(arguments));
}

Value declared_parameters(Interpreter& in, Arguments& arguments) {
  const auto* method = arguments[0].as<BoundMethod>();
  const auto* function = (method != nullptr ? method->function : arguments[0]).as<Function>();
  if (function == nullptr || function->module().is_model) return Value::unknown();
  Values declared;
  for (std::size_t i = method != nullptr ? 1 : 0; i < function->code.parameters.size(); ++i) {
    const Parameter& parameter = function->code.parameters[i];
    const Value& preset = function->defaults[i];
    declared.push_back(
        Value::tuple({Value::string(std::string(parameter.name.text())),
                      Value::integer(static_cast<std::int64_t>(parameter.kind)),
                      Value::tuple(preset.is_bound() ? Values{preset} : Values()),
                      parameter.annotation != nullptr
                          ? declared_type(in, function->parent, *parameter.annotation)
                          : Value::none()}));
  }
  return Value::list(std::move(declared));
}

Value declared_fields(Interpreter& in, Arguments& arguments) {
  const auto* type = arguments[0].as<Class>();
  if (type == nullptr) return Value::unknown();
  const Ref<Dict> types = make<Dict>();
  const Ref<Frame> frame = type->frame.as<Frame>();
  if (type->code == nullptr || !frame) return types;
  for (const Node* statement : type->code->body->children) {
    if (statement->kind == NodeKind::AnnAssign && (*statement)[0].kind == NodeKind::Variable)
      types->set(Value::string(std::string((*statement)[0].name.text())),
                 declared_type(in, frame, (*statement)[1]));
  }
  return types;
}

Value has_unread_imports(Interpreter& in, Arguments& /*arguments*/) {
  const auto is_missing = [](const auto& unknown) {
    const std::string package = unknown.second->substr(0, unknown.second->find_first_of(".("));
    return !is_standard_module(package) && ModelIndex::of(package) == nullptr;
  };
  const auto is_unread = [](const Namespace::Entry& entry) {
    const auto* module = entry.value.as<Module>();
    return module != nullptr && !module->is_model && !module->file.empty() &&
           (module->is_installed || module->stage == Module::Stage::Fresh ||
            module->attributes.is_open);
  };
  return Value::boolean(std::ranges::any_of(in.unknowns.names, is_missing) ||
                        loader(in).has_deferred() ||
                        std::ranges::any_of(loader(in).table().attributes.entries(), is_unread));
}

constexpr NativeFunction kDeclarationIntrinsics[] = {{"declared_parameters", declared_parameters},
                                                     {"declared_fields", declared_fields},
                                                     {"has_unread_imports", has_unread_imports}};
const NativeFamily kDeclarationFamily("op", kDeclarationIntrinsics);

}  // namespace
}  // namespace tsensor
