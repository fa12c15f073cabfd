// `exec` and `eval`.
#include <algorithm>

#include "interpreter/files/program_files.hpp"
#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/syntax/targets.hpp"

namespace tsensor {
namespace {

constexpr std::string_view kExecutedPath = "<string>";

/// An attribute of one of the objects in `_namespaces.tx`; Unbound for any other value.
Value held_by(const Value& value, Name attribute) {
  const auto* instance = value.as<Instance>();
  const Value* held = instance != nullptr && instance->type->is_model
                          ? instance->attributes.find(attribute)
                          : nullptr;
  return held != nullptr ? *held : Value();
}

/// The module or the dict that a namespace argument stands for, or whatever else it is.
Value namespace_of(const Value& argument) {
  const Value module = held_by(argument, TSENSOR_NAME("_module"));
  return module.is_bound() ? module : unwrapped(argument);
}

/// Text that was read from a Python file keeps that file's name, so that notes can point into it.
SharedSource file_read_as(Interpreter& in, const std::string& text) {
  ProgramFiles& files = program_files(in);
  const std::string path = files.source_of(text);
  if (!path.ends_with(".py") || path == files.main_path()) return nullptr;
  SharedSource source = files.system().source(path);
  return source != nullptr && source->text() == text ? source : nullptr;
}

/// Null if the text does not parse.
const Code* parsed(Interpreter& in, const std::string& text) {
  const SourceFile*& file = in.loaded.executed[text];
  if (SharedSource named = file == nullptr ? file_read_as(in, text) : nullptr)
    file = &adopt(in, std::move(named));
  if (file == nullptr)
    file = in.sources.emplace_back(std::make_shared<SourceFile>(std::string(kExecutedPath), text))
               .get();
  return file->problems().empty() ? &file->top() : nullptr;
}

/// A Code of one statement, whose first child is the expression.
const Code* parsed_expression(Interpreter& in, std::string text) {
  text.erase(0, text.find_first_not_of(" \t\n"));
  const Code* code = parsed(in, text);
  // A lone string is lowered as a docstring, which leaves no node.
  const bool is_string = code != nullptr && code->body->children.empty();
  if (is_string) code = parsed(in, "_ = " + text);
  if (code == nullptr || code->body->children.size() != 1) return nullptr;
  return is_string || (*code->body)[0].kind == NodeKind::Expression ? code : nullptr;
}

Value run_in(Interpreter& in, const Code& code, Module& module, bool is_expression) {
  const Ref<Frame> frame = make<Frame>(code, nullptr, &module);
  if (is_expression) return evaluate_in(in, frame, (*code.body)[0][0]);
  Activation act(in, frame);
  run_body(act);
  return Value::none();
}

void copy_variables(const Dict* from, Module& to) {
  if (from == nullptr) return;
  to.attributes.is_open = to.attributes.is_open || from->is_open();
  for (const Dict::Entry& entry : from->entries())
    if (const auto* key = entry.key.as<Str>()) to.set(Name(key->text), entry.value);
}

/// Runs `code` in a module that stands for dicts, and then writes what it bound into the last.
Value run_in_copy(Interpreter& in, const Code& code, const Value& globals, Dict* locals,
                  bool is_expression) {
  const Ref<Module> copy = make<Module>(std::string(kExecutedPath));
  copy->stage = Module::Stage::Done;
  copy->enclosing = globals.as<Module>();
  copy->imported_libraries = in.activation->frame->module->imported_libraries;
  copy_variables(globals.as<Dict>(), *copy);
  copy_variables(locals, *copy);
  const Namespace before = copy->attributes;
  // The tree does not keep `global` statements.
  const bool may_bind_globals =
      locals != nullptr && code.file->text().find("global ") != std::string::npos;
  const auto write_back = [&] {
    Dict& target = locals != nullptr ? *locals : *globals.as<Dict>();
    if (copy->attributes.is_open && !before.is_open) target.open();
    for (const Namespace::Entry& entry : copy->attributes.entries()) {
      const Value* old = before.find(entry.name);
      if (old != nullptr && old->identical(entry.value)) continue;
      const Value key = Value::string(std::string(entry.name.text()));
      if (entry.is_optional) target.open();
      if (entry.value.is_bound()) {
        target.set(key, force(in, entry.value));
      } else {
        target.erase(key);
      }
      if (!may_bind_globals) continue;
      if (copy->enclosing) copy->enclosing->set(entry.name, Value::unknown());
      if (auto* dict = globals.as<Dict>()) dict->set(key, Value::unknown());
    }
  };
  try {
    Value result = run_in(in, code, *copy, is_expression);
    write_back();
    return result;
  } catch (const Raised&) {
    write_back();
    throw;
  }
}

void forget_namespace(Interpreter& in, const Value& names) {
  auto* module = names.as<Module>();
  if (module == nullptr) return forget(in, names);
  if (!module->is_model) forget_globals(in, *module, Rebinding::AnyCode);
}

void note_bound(std::vector<Name>& names, const Code* code) {
  const auto add = [&](Name name) {
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  };
  if (code == nullptr) return add(Name());
  for (const Node* variable : bound_variables(*code->body)) add(variable->name);
}

Value is_in_executed_text(Interpreter& in, Arguments& /*arguments*/) {
  const SourceFile* file = user_place(in).file;
  return Value::boolean(file != nullptr && is_executed_text(in, *file));
}

template <bool kIsEval>
Value run_text(Interpreter& in, Arguments& arguments) {
  in.recordings.spoil();
  const Frame& frame = *in.activation->frame;
  const Value* given_globals = builtins::given(arguments, 1, "globals");
  const Value* given_locals = builtins::given(arguments, 2, "locals");
  const Value globals = given_globals != nullptr ? namespace_of(*given_globals) : frame.module;
  Value locals = given_locals != nullptr ? namespace_of(*given_locals) : globals;
  const bool has_own_locals =
      given_globals == nullptr && given_locals == nullptr && frame.code.kind != Code::Kind::Module;
  if (has_own_locals) locals = local_variables(in, frame);

  const Value compiled = held_by(arguments[0], TSENSOR_NAME("_source"));
  const Value mode = held_by(arguments[0], TSENSOR_NAME("_is_expression"));
  const bool is_expression = mode.is_bound() ? mode.known_integer() == 1 : kIsEval;
  const auto* text = unwrapped(compiled.is_bound() ? compiled : arguments[0]).as<Str>();
  const Code* code = nullptr;
  if (text != nullptr && in.call_depth < budget::kCallDepth && afford(in, std::ssize(text->text)) &&
      work::afford(std::ssize(text->text) * 4 * work::kVisit))
    code = is_expression ? parsed_expression(in, text->text) : parsed(in, text->text);
  if (has_own_locals && !is_expression) note_bound(in.loaded.bound_by_exec[&frame.code], code);

  auto* module = globals.as<Module>();
  const bool is_one = locals.identical(globals);
  if (code != nullptr && (module != nullptr ? !module->is_model : globals.as<Dict>() != nullptr)) {
    if (is_one && module != nullptr) return run_in(in, *code, *module, is_expression);
    if (auto* dict = locals.as<Dict>())
      return run_in_copy(in, *code, globals, is_one ? nullptr : dict, is_expression);
  }
  mark_undecided(in);
  note_unmodelled(in, fmt::format("the text that {} runs", kIsEval ? "eval" : "exec"));
  // An expression binds nothing.
  if (is_expression) return Value::unknown();
  forget_namespace(in, globals);
  if (!is_one) forget_namespace(in, locals);
  return Value::none();
}

constexpr NativeFunction kExecutingBuiltins[] = {{"exec", run_text<false>},
                                                 {"eval", run_text<true>}};
constexpr NativeFunction kExecutingIntrinsics[] = {{"is_in_executed_text", is_in_executed_text}};
const NativeFamily kExecutingFamilies[] = {{"builtins", kExecutingBuiltins},
                                           {"op", kExecutingIntrinsics}};

}  // namespace

bool is_executed_text(const Interpreter& in, const SourceFile& file) {
  return std::ranges::any_of(in.loaded.executed,
                             [&](const auto& each) { return each.second == &file; });
}

}  // namespace tsensor
