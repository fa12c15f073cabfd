#include "interpreter/python/unknowns.hpp"

#include <algorithm>
#include <unordered_set>

#include "interpreter/files/program_files.hpp"
#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/control.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/tensors/gradients.hpp"
#include "interpreter/tensors/tensors.hpp"
#include "interpreter/tensors/work_notes.hpp"

namespace tsensor {
namespace {

constexpr std::string_view kShapeFacet = "shape";

/// Methods that only PyTorch's tensors have, and those that it shares with other arrays.
constexpr std::string_view kTorchMethods[] = {
    "view",     "view_as",     "permute",   "unsqueeze", "contiguous", "size",
    "dim",      "expand",      "expand_as", "unbind",    "unflatten",  "new_zeros",
    "new_ones", "masked_fill", "new_empty", "narrow",    "numel",      "chunk"};
constexpr std::string_view kCommonTensorMethods[] = {"reshape", "transpose", "flatten", "squeeze",
                                                     "repeat"};

template <std::size_t kCount>
bool is_listed(const std::string_view (&names)[kCount], Name name) {
  return std::find(names, names + kCount, name.text()) != names + kCount;
}

std::int64_t identity_of(Size unknown) {
  return unknown.payload() * 4 + static_cast<std::int64_t>(unknown.kind());
}

using Facet = UnknownFacts::Facet;

const Size* known_facet(Interpreter& in, const Value& unknown, std::string_view question) {
  // A call's fingerprint has only the facets of plain symbols.
  if (unknown.size().kind() != Size::Kind::Symbol || in.symbols.atom_of(unknown.size()) != nullptr)
    in.recordings.spoil();
  for (const Facet& each : facets_of(in, unknown.size()))
    if (each.question == question) return &each.answer;
  return nullptr;
}

constexpr unsigned bit_of(Library library) { return 1U << static_cast<unsigned>(library); }

void find_imports_and_uses(const Node* node, std::vector<const Node*>& imports,
                           std::unordered_set<Name>& used) {
  if (node == nullptr) return;
  if (node->kind == NodeKind::Import || node->kind == NodeKind::ImportFrom ||
      node->kind == NodeKind::ImportAll)
    return imports.push_back(node);
  if (node->kind == NodeKind::Variable) used.insert(node->name);
  if (node->code != nullptr) find_imports_and_uses(node->code->body, imports, used);
  for (const Node* child : node->children) find_imports_and_uses(child, imports, used);
}

/// The libraries other than PyTorch whose names `file` both imports and uses.
unsigned rivals_in(Interpreter& in, const SourceFile& file) {
  const auto [entry, is_new] = in.syntax_facts.used_libraries.try_emplace(&file);
  if (!is_new) return entry->second;
  std::vector<const Node*> imports;
  std::unordered_set<Name> used;
  find_imports_and_uses(file.top().body, imports, used);
  for (const Node* import : imports)
    if (const auto library = library_of_module(import->text);
        library && (import->children.empty() || used.contains((*import)[0].name)))
      entry->second |= bit_of(*library);
  return entry->second &= ~bit_of(Library::Torch);
}

bool imports_torch(const Activation& act) {
  return (act.frame->module->imported_libraries & bit_of(Library::Torch)) != 0;
}

/// Whether an array of unknown origin is best taken for PyTorch's in the running code.
bool suggests_torch(const Activation& act) {
  if (!imports_torch(act)) return false;
  const bool has_prelude =
      act.in.options.is_script && act.frame->module.get() == act.in.loaded.main.get();
  return act.frame->code.name == "forward" ||
         (!has_prelude && rivals_in(act.in, *act.frame->code.file) == 0);
}

/// The exception classes among the arguments, as `raises(ValueError)` has; otherwise Unbound.
Value expected_exceptions(Interpreter& in, const Arguments& arguments) {
  const auto names_exception = [&](const Value& argument) {
    const auto* tuple = argument.as<Tuple>();
    const auto* type =
        (tuple != nullptr && !tuple->items.empty() ? tuple->items[0] : argument).as<Class>();
    return type != nullptr && type->derives_from(*exception_class(in, "BaseException")) &&
           !type->derives_from(*exception_class(in, "Warning"));
  };
  for (const Value& argument : arguments.positional)
    if (names_exception(argument)) return argument;
  for (const auto& keyword : arguments.keywords)
    if (names_exception(keyword.second)) return keyword.second;
  return {};
}

/// The attributes of a layer's argument are its settings, which stay what they are.
Value setting_of(Interpreter& in, const Value& owner, Name name) {
  const Size identity = owner.size();
  const std::string* label =
      identity.kind() == Size::Kind::Symbol ? in.symbols.name_of(identity.payload()) : nullptr;
  const std::string path = std::string(".").append(name.text());
  if (label == nullptr) return derived_unknown(in, owner, path);
  const Size setting = facet(in, owner, path, Size::unknown_integer);
  in.symbols.label(setting, *label + path);
  return Value::unknown_as(setting);
}

bool has_tensor(const Arguments& arguments) {
  return std::any_of(arguments.positional.begin(), arguments.positional.end(),
                     [](const Value& value) { return tensor_of(value) != nullptr; });
}

}  // namespace

Size facet(Interpreter& in, const Value& unknown, std::string question, Size (*fresh)()) {
  if (unknown.has_alternatives() && question == "is None") {
    Size is_none = 0;
    for (const auto& [condition, value] : alternatives_of(unknown))
      if (value.is_none() || value.is_unknown(Value::Sort::Any))
        is_none = is_none + condition * (value.is_none() ? 1 : facet(in, value, question));
    return range_of(is_none).high <= 1 ? is_none : is_less(0, is_none);
  }
  if (const Size* known = known_facet(in, unknown, question)) return *known;
  const Size answer = fresh();
  add_facet(in, unknown.size(), {std::move(question), answer});
  return answer;
}

std::span<const Facet> facets_of(const Interpreter& in, Size unknown) {
  const auto found = in.unknowns.facets.find(identity_of(unknown));
  return found != in.unknowns.facets.end() ? std::span(found->second) : std::span<const Facet>();
}

void add_facet(Interpreter& in, Size unknown, Facet facet) {
  // Forgetting the answers only loses precision, and keeps a long run's memory flat.
  constexpr std::size_t kMaxFacets = 20'000;
  if (++in.unknowns.facet_count > kMaxFacets) {
    in.recordings.spoil();
    in.unknowns.facets.clear();
    in.unknowns.facet_count = 1;
  }
  in.unknowns.facets[identity_of(unknown)].push_back(std::move(facet));
}

Value with_truth(Interpreter& in, Size condition) {
  Value unknown = Value::unknown();
  add_facet(in, unknown.size(), {"bool", condition});
  return unknown;
}

Value as_tensor(Interpreter& in, const Value& unknown, Library library) {
  Tensor tensor = Tensor::unknown(library);
  // Where lists are accepted too, the same Unknown may have grown since its last use.
  if (!dialect_of(library).converts_lists || known_facet(in, unknown, kShapeFacet) != nullptr)
    tensor.shape =
        Shape(Sizes(), facet(in, unknown, std::string(kShapeFacet), Size::unknown)).resolved();
  return tensor_value(std::move(tensor));
}

Value unknown_attribute(Interpreter& in, const Value& unknown, Name name) {
  if (unknown.is_failed()) return unknown;
  if (unknown.has_alternatives())
    return for_each_alternative(in, unknown,
                                [&](const Value& each) { return get_attribute(in, each, name); });
  if (name != TSENSOR_NAME("shape") && name != TSENSOR_NAME("ndim"))
    return setting_of(in, unknown, name);
  const Value shape = shape_value(
      Shape(Sizes(), facet(in, unknown, std::string(kShapeFacet), Size::unknown)), Library::NumPy);
  return name == TSENSOR_NAME("shape") ? shape : length(in, shape);
}

void store_unknown_attribute(Interpreter& in, const Value& unknown, Name name, const Value& value) {
  if (!unknown.has_alternatives()) {
    forget_receiver(in, unknown, name);
    return store_through_unknown(in, name, value);
  }
  for_each_alternative(in, unknown, [&](const Value& each) {
    value.is_bound() ? set_attribute(in, each, name, value) : delete_attribute(in, each, name);
    return Value::none();
  });
}

Value unknown_item(Interpreter& in, const Value& unknown, const Value& index) {
  const Size* run = known_facet(in, unknown, kShapeFacet);
  const bool has_known_rank = run != nullptr && run->known();
  // A data frame has a shape too, but is not indexed by several slices.
  if (!has_known_rank || index.as<Tuple>() == nullptr || !suggests_torch(*in.activation))
    return unknown.is_unknown(Value::Sort::Any) || unknown.is_unknown(Value::Sort::Float)
               ? derived_unknown(in, unknown, "")
               : Value::unknown(unknown.sort());
  return tensor_item(in, as_tensor(in, unknown, Library::Torch), index);
}

Value unknown_method(Activation& act, const Value& unknown, Name name) {
  Interpreter& in = act.in;
  if (!unknown.is_unknown(Value::Sort::Any))
    return unknown.is_failed() ? unknown : Value::unknown();
  // What `from unittest import TestCase` would have given, where `self` or its base is unknown.
  if (name.text().starts_with("assertRaises"))
    return model_member(in, "unittest", TSENSOR_NAME("_assert_raises"));
  const bool is_common = is_listed(kCommonTensorMethods, name) && suggests_torch(act);
  if (is_common && act.guessed_tensor == nullptr) act.guessed_tensor = act.node;
  if (is_common || (imports_torch(act) && is_listed(kTorchMethods, name)))
    if (Value method = tensor_attribute(in, as_tensor(in, unknown, Library::Torch), name);
        method.is_bound())
      return method;
  return derived_unknown(in, unknown, std::string(".").append(name.text()));
}

void forget_receiver(Interpreter& in, const Value& receiver, Name method) {
  const bool may_reshape = (method.text().ends_with('_') && !method.text().starts_with('_')) ||
                           method == "resize" || method == "shape";
  if (receiver.is_unknown()) {
    note_unknown_receiver(in, method);
    in.recordings.spoil();
    const auto is_outdated = [&](const Facet& each) {
      return each.question == "bool" || each.question.starts_with('.') ||
             (may_reshape && each.question == kShapeFacet);
    };
    if (auto known = in.unknowns.facets.find(identity_of(receiver.size()));
        known != in.unknowns.facets.end())
      in.unknowns.facet_count -= std::erase_if(known.value(), is_outdated);
  } else if (auto* tensor = receiver.as<TensorObject>()) {
    forget(in, receiver);
    if (!may_reshape) return;
    tensor->will_write();
    tensor->tensor = std::make_shared<const Tensor>(Tensor::unknown(tensor->tensor->library));
  } else if (const auto* instance = receiver.as<Instance>()) {
    // An attribute that holds an Unknown is no method of the object.
    const bool is_missing =
        instance->attributes.find(method) == nullptr && instance->type->lookup(method) == nullptr;
    if (!is_missing) return;
    forget_container(instance->payload);
    instance->type->is_model ? forget(in, receiver)
                             : run_unknown_code(in, {receiver}, Reach::Through);
  } else if (const auto* proxy = receiver.as<Super>()) {
    run_unknown_code(in, {proxy->self}, Reach::Through);
  } else {
    forget_container(receiver);
  }
}

Value call_unknown(Interpreter& in, const Value& function, const Arguments& arguments,
                   Reach reach) {
  mark_undecided(in);
  Values given = arguments.positional;
  for (const auto& keyword : arguments.keywords) given.push_back(keyword.second);
  program_files(in).note_handed(name_of_unknown(in, function), given);
  if (is_harmless(in, function)) {
    escape_callbacks(in, given);
  } else {
    note_unseen_work(in, function, given);
    run_unknown_code(in, given, reach);
    if (in.site != nullptr && has_tensor(arguments)) in.site->is_operation = true;
  }
  if (function.as<Function>() != nullptr) escape(in, function);
  if (function.is_failed()) return function;
  Value result = derived_unknown(in, function, "()");
  if (Value expected = expected_exceptions(in, arguments); expected.is_bound()) {
    in.unknowns.expected.emplace(result.size().payload(), std::move(expected));
    note_expected_failure(in);
  }
  return result;
}

}  // namespace tsensor
