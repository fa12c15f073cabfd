#include "cli/model_browser.hpp"

#include <algorithm>
#include <map>

#include "analyzer/cause.hpp"
#include "cli/strings.hpp"
#include "interpreter/libraries/model_index.hpp"
#include "interpreter/python/protocol.hpp"
#include "interpreter/values/functions.hpp"

namespace tsensor {
namespace {

std::string parameters_of(const Code& code, bool is_bound) {
  using enum Parameter::Kind;
  std::vector<std::string> parts;
  bool is_past_star = false;
  for (const Parameter& parameter : code.parameters) {
    const bool is_receiver = is_bound && &parameter == code.parameters.data();
    if ((is_receiver && parameter.kind != Rest) || parameter.name.text().starts_with('_')) continue;
    if (parameter.kind == KeywordOnly && !is_past_star) parts.emplace_back("*");
    is_past_star = is_past_star || parameter.kind == KeywordOnly || parameter.kind == Rest;
    parts.emplace_back(parameter.kind == Rest ? "*" : parameter.kind == RestKeywords ? "**" : "");
    parts.back() += parameter.name.text();
    if (parameter.default_value != nullptr) {
      parts.back() += "=" + compact_source(code.file->text_of(parameter.default_value->span));
    }
  }
  return "(" + joined(parts, ", ") + ")";
}

/// The decorator does nothing at run time, so it is read from the source.
bool is_marked_shape_only(const Code* code) {
  if (code == nullptr) return false;
  for (int line = code->file->position_of(code->header.begin).line - 1; line > 0; --line) {
    const std::string_view decorator = trimmed(code->file->line(line));
    if (!decorator.starts_with('@')) break;
    if (decorator == "@shape_only") return true;
  }
  return false;
}

/// The class, then its ancestors.
std::vector<const Class*> lineage_of(const Class& type) {
  std::vector<const Class*> lineage = {&type};
  for (const Ref<Class>& ancestor : type.ancestors) lineage.push_back(ancestor.get());
  return lineage;
}

ModelledName describe(const Value& value, bool is_bound);

ModelledName describe_method(const Class& type, std::string_view name) {
  const Value* method = type.lookup(Name(name));
  return method != nullptr ? describe(*method, true) : ModelledName();
}

ModelledName describe_class(const Class& type) {
  ModelledName found{.parameters = describe_method(type, "__init__").parameters,
                     .is_shape_only = describe_method(type, "forward").is_shape_only};
  for (const Class* each : lineage_of(type)) {
    if (found.doc.empty() && each->code != nullptr) found.doc = trimmed(each->code->docstring);
    found.is_shape_only = found.is_shape_only || is_marked_shape_only(each->code);
  }
  return found;
}

/// `is_bound` if the value is looked up on an object, which takes a function's first parameter.
ModelledName describe(const Value& value, bool is_bound) {
  if (const auto* function = value.as<Function>()) {
    return {.parameters = parameters_of(function->code, is_bound),
            .doc = std::string(trimmed(function->code.docstring)) +
                   (function->works_in_place ? "\nWrites its result in place." : ""),
            .is_shape_only = is_marked_shape_only(&function->code)};
  }
  if (const auto* method = value.as<BoundMethod>()) return describe(method->function, true);
  if (const auto* type = value.as<Class>()) return describe_class(*type);
  if (const auto* descriptor = value.as<Descriptor>()) {
    using enum Descriptor::Flavor;
    ModelledName found = describe(descriptor->function, descriptor->flavor != Static);
    if (descriptor->flavor == Property) found.parameters.clear();
    return found;
  }
  const auto* instance = value.as<Instance>();
  if (instance == nullptr || instance->type->lookup(Name("__call__")) == nullptr) return {};
  ModelledName found = describe_class(*instance->type);
  found.parameters = describe_method(*instance->type, "__call__").parameters;
  return found;
}

}  // namespace

ModelBrowser::ModelBrowser() : evaluator_({}, collector_) {
  evaluator_.run(std::make_shared<SourceFile>("<models>", ""));
}

std::optional<ModelledName> ModelBrowser::find(std::string_view module, std::string_view name) {
  const ModelIndex* index = ModelIndex::of(module);
  if (index == nullptr || name.starts_with('_') || index->hides(name)) {
    return std::nullopt;
  }
  const Value value = model_member(evaluator_.interpreter(), module, Name(name));
  if (value.is_unknown() || value.as<Module>() != nullptr) return std::nullopt;
  ModelledName found = describe(value, module.find("._") != std::string_view::npos);
  found.name = name;
  return found;
}

std::vector<ModelledName> ModelBrowser::names_in(std::string_view module) {
  std::vector<ModelledName> names;
  const ModelIndex* index = ModelIndex::of(module);
  if (index == nullptr) return names;
  for (const std::string_view name : index->names()) {
    if (std::optional<ModelledName> found = find(module, name)) names.push_back(std::move(*found));
  }
  return names;
}

std::vector<ModelledName> ModelBrowser::methods_of(std::string_view module, std::string_view name,
                                                   bool inherited) {
  const Value value = model_member(evaluator_.interpreter(), module, Name(name));
  const auto* type = value.as<Class>();
  if (type == nullptr) return {};
  std::map<std::string_view, ModelledName> by_name;
  for (const Class* owner : lineage_of(*type)) {
    if (owner != type && !inherited) break;
    for (const Namespace::Entry& entry : owner->attributes.entries()) {
      const bool is_method =
          entry.value.as<Function>() != nullptr || entry.value.as<Descriptor>() != nullptr;
      if (!is_method || entry.name.text().starts_with('_')) continue;
      by_name.try_emplace(entry.name.text(), describe(entry.value, true));
    }
  }
  std::vector<ModelledName> methods;
  for (auto& [method, found] : by_name) {
    found.name = method;
    methods.push_back(std::move(found));
  }
  return methods;
}

}  // namespace tsensor
