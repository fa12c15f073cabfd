// Sizes that a flag or a file chose, rather than an expression of the program.
#include "interpreter/launch/choices.hpp"

#include <algorithm>
#include <charconv>

#include "interpreter/files/program_files.hpp"
#include "interpreter/launch/endings.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "interpreter/values/losses.hpp"

namespace tsensor::builtins {
namespace {

/// Gives the sizes in a value one origin. No program can see that, so it is no write.
class ChoiceMarker {
 public:
  ChoiceMarker(Interpreter& in, OuterPlace source)
      : in_(in), place_(user_place(in)), source_(std::move(source)) {}

  Value marked(const Value& value, int depth = 0) {
    constexpr int kDeepestChoice = 3;
    if (place_.file == nullptr || depth > kDeepestChoice) return value;
    if (value.is(Value::Tag::Int)) {
      Value size = Value::integer(marked(value.size()));
      size.set_measured(value.is_measured());
      return size;
    }
    if (const auto* tuple = value.as<Tuple>()) {
      Values items = tuple->items;
      mark_items(items, depth);
      const Ref<Tuple> copy = make<Tuple>(std::move(items));
      copy->shape_of = tuple->shape_of;
      return copy;
    }
    if (auto* list = value.as<List>()) mark_items(list->items, depth);
    if (auto* object = value.as<TensorObject>()) {
      auto copy = std::make_shared<Tensor>(*object->tensor);
      for (Size& size : copy->shape.sizes) size = marked(size);
      object->tensor = std::move(copy);
    }
    return value;
  }

 private:
  Size marked(Size size) {
    const OriginId origin = in_.observer.origin_outside(place_, size, source_);
    return origin != 0 ? size.with_origin(origin) : size;
  }

  void mark_items(Values& items, int depth) {
    constexpr std::size_t kMostChosenItems = 64;
    for (Value& item : std::span(items).first(std::min(items.size(), kMostChosenItems)))
      item = marked(item, depth + 1);
  }

  Interpreter& in_;
  Place place_;
  OuterPlace source_;
};

int coordinate_of(const Arguments& arguments, std::size_t index, std::string_view name) {
  const Value* value = given(arguments, index, name);
  const std::int64_t number = value != nullptr ? value->known_integer().value_or(0) : 0;
  return static_cast<int>(std::clamp<std::int64_t>(number, 0, INT32_MAX));
}

Value chosen_at(Interpreter& in, Arguments& arguments) {
  const auto* label = unwrapped(arguments[1]).as<Str>();
  if (!in.options.traces || label == nullptr) return arguments[0];
  OuterPlace source{.label = label->text};
  if (const Value* path = given(arguments, 2, "path")) {
    ProgramFiles& files = program_files(in);
    const auto* name = unwrapped(*path).as<Str>();
    const auto found = name != nullptr ? files.locate(name->text) : std::nullopt;
    if (!found) return arguments[0];
    source.path = *found;
    // A note quotes the line, so that must be one which the program has been let read.
    if (files.may_read_text(*found) && !files.was_written(*found)) {
      source.line = coordinate_of(arguments, 3, "line");
      source.column = coordinate_of(arguments, 4, "column");
      source.length = coordinate_of(arguments, 5, "length");
    }
  }
  return ChoiceMarker(in, std::move(source)).marked(arguments[0]);
}

Value default_of(Interpreter& in, Arguments& arguments) {
  const auto* name = unwrapped(arguments[1]).as<Str>();
  in.launch.has_taken_defaults = true;
  if (in.launch.hides_defaults) return Value::unknown();
  if (!in.options.traces || name == nullptr) return arguments[0];
  const auto* text = unwrapped(arguments[0]).as<Str>();
  if (LossTrace* trace = LossTrace::current(); trace != nullptr && text != nullptr)
    trace->note_default(name->text, text->text);
  return ChoiceMarker(in, {.label = std::string(kDefaultLabel) + name->text}).marked(arguments[0]);
}

/// An Unknown for what the user has not provided, given its kind and its name.
Value lacking(Interpreter& /*in*/, Arguments& arguments) {
  constexpr std::pair<std::string_view, Loss::Kind> kKinds[] = {
      {"option", Loss::Kind::Option},
      {"required option", Loss::Kind::RequiredOption},
      {"variable", Loss::Kind::Variable},
      {"package", Loss::Kind::MissingPackage},
      {"checkpoint", Loss::Kind::Checkpoint}};
  const auto* name = unwrapped(arguments[1]).as<Str>();
  for (const auto& [word, kind] : kKinds)
    if (name != nullptr && arguments[0].as<Str>()->text == word) note_loss(kind, name->text);
  return Value::unknown();
}

/// The second number of the environment's Python, as in `lib/python3.12/site-packages`.
Value python_release(Interpreter& in, Arguments& /*arguments*/) {
  constexpr std::string_view kFolder = "/python3.";
  for (const std::string& folder : in.options.installation.folders) {
    const std::size_t at = folder.rfind(kFolder);
    int minor = 0;
    if (at != std::string::npos)
      std::from_chars(folder.data() + at + kFolder.size(), folder.data() + folder.size(), minor);
    if (minor > 0) return Value::integer(minor);
  }
  return Value::none();
}

Value launch_words(Interpreter& in, Arguments& /*arguments*/) {
  const Launch& launch = in.options.launch;
  if (!launch.arguments) return Value::none();
  const std::string& script = program_files(in).main_path();
  const std::string folder =
      (launch.folder.empty() ? program_files(in).system().working_folder() : launch.folder) + "/";
  Values words = {Value::string(script.substr(script.starts_with(folder) ? folder.size() : 0))};
  for (const std::string& word : *launch.arguments) words.push_back(Value::string(word));
  return Value::list(std::move(words));
}

Value launch_variables(Interpreter& in, Arguments& /*arguments*/) {
  const Ref<Dict> variables = make<Dict>();
  for (const auto& [name, text] : in.options.launch.variables)
    variables->set(Value::string(name), Value::string(text));
  return variables;
}

constexpr NativeFunction kLaunchIntrinsics[] = {
    {"chosen_at", chosen_at},
    {"default_of", default_of},
    {"lacking", lacking},
    {"is_launched", [](Interpreter& in, Arguments&) { return Value::boolean(is_launched(in)); }},
    {"python_release", python_release},
    {"launch_words", launch_words},
    {"launch_variables", launch_variables}};
const NativeFamily kLaunchFamily("op", kLaunchIntrinsics);

}  // namespace
}  // namespace tsensor::builtins
