#include "analyzer/names/size_namer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/inspection/source_tree.hpp"
#include "interpreter/interpreter.hpp"
#include "interpreter/python/unknowns.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kLongestName = 32;
constexpr std::size_t kMostVariablesNamed = 256;
constexpr int kMostPrimes = 2;

/// `size` as a symbol plus a number, if it has that form.
std::optional<std::pair<SymbolId, std::int64_t>> symbol_and_offset(Size size) {
  const Affine form = affine_form(size.resolved());
  if (form.sign != 1 || form.body.kind() != Size::Kind::Symbol) return std::nullopt;
  return std::pair(form.body.payload(), form.constant);
}

/// An expression in a few characters, fit to stand before a dot or in a product; or empty.
std::string brief_source(Place place) {
  const Node& node = *place.node;
  if (place.text().size() > kLongestName) {
    const std::string callee =
        node.kind == NodeKind::Call ? brief_source({place.file, &node[0]}) : "";
    return callee.empty() ? "" : callee + "(...)";
  }
  const std::string text = on_one_line(place.text());
  const bool is_tight = node.kind == NodeKind::Variable || node.kind == NodeKind::Attribute ||
                        node.kind == NodeKind::Subscript || node.kind == NodeKind::Call;
  return is_tight ? text : "(" + text + ")";
}

std::string axis_name(const std::string& holder, const Shape& shape, int axis) {
  return fmt::format("{}.shape[{}]", holder, shape.is_open() ? axis - shape.listed() : axis);
}

/// The shape of the Unknown with this symbol, if it has been taken for a tensor.
std::optional<Shape> shape_asked_of(const Interpreter& in, Size unknown) {
  for (const UnknownFacts::Facet& facet : facets_of(in, unknown))
    if (facet.question == "shape") return Shape(Sizes(), facet.answer);
  return std::nullopt;
}

/// The name of the `count`th size to want `name`, from 0.
std::string primed(const std::string& name, int count) {
  return count <= kMostPrimes ? name + std::string(count, '\'')
                              : fmt::format("{}#{}", name, count + 1);
}

}  // namespace

void SizeNamer::enter_running_scope() {
  const Activation* act = in_->activation;
  while (act != nullptr && (act->is_library || act->frame->code.kind == Code::Kind::Comprehension))
    act = act->caller;
  if (act == nullptr) return;
  const auto is_of = [](const Scope& scope, const Activation& running) {
    return scope.frame == running.frame.get() && scope.code == &running.frame->code;
  };
  if (is_of(scopes_.back(), *act)) return;
  for (; scopes_.size() > 1; scopes_.pop_back()) {
    const Activation* owner = act;
    while (owner != nullptr && !is_of(scopes_.back(), *owner)) owner = owner->caller;
    if (owner == act) return;
    if (owner != nullptr) break;
  }
  const Frame& frame = *act->frame;
  scopes_.push_back({.frame = &frame, .code = &frame.code, .serial = ++last_serial_});
  for (std::size_t i = 0; i < frame.code.parameters.size(); ++i) {
    const std::string name(frame.code.parameters[i].name.text());
    see_variable(name, frame.slots[i]);
    if (const Tensor* tensor = tensor_of(frame.slots[i]))
      see_axes(tensor->shape, name, nullptr, Merit::Axis);
  }
}

void SizeNamer::on_value(Place place, const Value& value) {
  enter_running_scope();
  const Node& node = *place.node;
  const bool is_variable = node.kind == NodeKind::Variable && node.name != "_";
  if (is_variable) see_variable(node.name.text(), value);
  if (value.is(Value::Tag::Int) || value.is_unknown()) return see_integer(place, value.size());
  const Tensor* tensor = tensor_of(value);
  if (tensor == nullptr || tensor->shape.is_concrete()) return;
  if (const std::string holder = brief_source(place); !holder.empty())
    see_axes(tensor->shape, holder, &node, is_variable ? Merit::Axis : Merit::Expression);
}

void SizeNamer::on_layer_entered(Place /*place*/, const LayerCall& /*call*/) {
  enter_running_scope();
}

void SizeNamer::on_layer_left(const Value& result) {
  if (result.is_bound()) enter_running_scope();
}

void SizeNamer::see_variable(std::string_view name, const Value& value) {
  Scope& scope = scopes_.back();
  const Tensor* tensor = tensor_of(value);
  const bool is_unranked = tensor != nullptr ? tensor->shape.is_open() : value.is_unknown();
  if (is_unranked && scope.unranked.size() < kMostVariablesNamed &&
      std::ranges::count(scope.unranked, name, &Unranked::name) == 0) {
    scope.unranked.push_back(tensor != nullptr
                                 ? Unranked{std::string(name), tensor->shape}
                                 : Unranked{std::string(name), std::nullopt, value.size()});
  }
  const auto old = std::ranges::find(scope.variables, name, &Variable::name);
  if (!value.is(Value::Tag::Int) && !value.is_unknown()) {
    if (old != scope.variables.end()) scope.variables.erase(old);
    return;
  }
  if (old != scope.variables.end()) {
    old->size = value.size();
  } else if (scope.variables.size() < kMostVariablesNamed) {
    scope.variables.push_back({std::string(name), value.size()});
  }
  // A layer keeps the sizes that its constructor has named.
  if (scope.code != nullptr && scope.code->name == "__init__" &&
      value.size().kind() == Size::Kind::Symbol) {
    const Sighting* seen = sighting_of(value.size().payload());
    if (seen == nullptr || seen->merit < Merit::Setting)
      record(value.size().payload(), {std::string(name)}, Merit::Variable, nullptr);
  }
}

void SizeNamer::see_integer(Place place, Size size) {
  const NodeKind kind = place.node->kind;
  if (size.kind() != Size::Kind::Symbol || is_formula(size.payload()) ||
      (kind != NodeKind::Attribute && kind != NodeKind::Subscript && kind != NodeKind::Call))
    return;
  const Sighting* seen = sighting_of(size.payload());
  if (seen != nullptr && seen->merit != Merit::Invented) return;
  const bool is_setting = kind == NodeKind::Attribute ||
                          (kind == NodeKind::Subscript && (*place.node)[1].kind == NodeKind::Text);
  if (std::string text = brief_source(place); !text.empty())
    record(size.payload(), {std::move(text)}, is_setting ? Merit::Setting : Merit::Axis,
           place.node);
}

void SizeNamer::see_axes(const Shape& given, const std::string& holder, const Node* node,
                         Merit merit) {
  const Shape shape = given.resolved();
  for (int axis = 0; axis < shape.listed(); ++axis) {
    const auto form = shape[axis].is_spelled() ? std::nullopt : symbol_and_offset(shape[axis]);
    if (!form) continue;
    const auto [symbol, offset] = *form;
    const Sighting* seen = sighting_of(symbol);
    if (seen != nullptr ? seen->merit >= merit : is_formula(symbol) && reads_well(symbol)) continue;
    if (std::optional<SymbolName> earlier =
            seen == nullptr ? unranked_axis(symbol) : std::nullopt) {
      record(symbol, std::move(*earlier), Merit::Axis, nullptr);
      continue;
    }
    std::string name = axis_name(holder, shape, axis);
    // After `x = x[mask]` that is a better name than `x`, which an earlier size has.
    const auto& givers = scopes_.back().givers;
    const auto giver = givers.find(name);
    if (seen != nullptr && seen->merit != Merit::Invented && giver != givers.end() &&
        giver->second != node)
      continue;
    record(symbol, {std::move(name), offset}, merit, node);
  }
}

void SizeNamer::record(SymbolId symbol, SymbolName name, Merit merit, const Node* giver) {
  Scope& scope = scopes_.back();
  // Each turn of a loop takes the name from the last.
  const auto [first, is_new] = scope.givers.try_emplace(name.text, giver);
  if (!is_new && giver != nullptr && first->second == giver) {
    for (int count = 0; scope.lent.erase(primed(name.text, count)) > 0;) ++count;
  }
  const bool is_lasting =
      merit >= Merit::Setting && (scope.code == nullptr || scope.code->name == "__init__");
  sightings_[symbol] = {std::move(name), merit, is_lasting ? 0 : scope.serial};
}

void SizeNamer::suggest(SymbolId symbol, std::string_view name) {
  sightings_[symbol] = {{std::string(name)}, Merit::Setting};
}

const SizeNamer::Sighting* SizeNamer::sighting_of(SymbolId symbol) const {
  const auto found = sightings_.find(symbol);
  const bool is_current = found != sightings_.end() &&
                          std::ranges::count(scopes_, found->second.scope, &Scope::serial) > 0;
  return is_current ? &found->second : nullptr;
}

std::optional<SymbolName> SizeNamer::variable_in(const Scope& scope, SymbolId symbol) const {
  const Sighting* seen = sighting_of(symbol);
  for (const Variable& variable : scope.variables) {
    const auto form = variable.size.is_number() ? std::nullopt : symbol_and_offset(variable.size);
    if (!form || form->first != symbol) continue;
    // `last = n - 1` is no reason to call `n` anything else.
    const bool is_whole = seen != nullptr ? form->second == seen->name.offset
                                          : is_formula(symbol) || form->second == 0;
    if (is_whole) return SymbolName{variable.name, form->second};
  }
  return std::nullopt;
}

std::optional<SymbolName> SizeNamer::unranked_axis(SymbolId symbol) const {
  if (Symbols::class_of(symbol) != SymbolClass::Atom || is_formula(symbol)) return std::nullopt;
  for (const Scope& scope : scopes_) {
    for (const Unranked& each : scope.unranked) {
      const std::optional<Shape> asked =
          each.shape ? each.shape : shape_asked_of(*in_, each.identity);
      const Shape shape = asked ? asked->resolved() : Shape();
      for (int axis = 0; axis < shape.listed(); ++axis) {
        if (shape[axis].identical(size_of(symbol)))
          return SymbolName{axis_name(each.name, shape, axis)};
      }
    }
  }
  return std::nullopt;
}

std::optional<SymbolName> SizeNamer::wanted_name(SymbolId symbol) const {
  if (const std::string* label = in_->symbols.name_of(symbol)) return SymbolName{*label};
  for (std::size_t i = scopes_.size(); i-- > 0;) {
    if (std::optional<SymbolName> name = variable_in(scopes_[i], symbol)) return name;
  }
  if (const Sighting* seen = sighting_of(symbol)) return seen->name;
  return unranked_axis(symbol);
}

bool SizeNamer::reads_well(SymbolId formula) const {
  const Atom& atom = *in_->symbols.atom_of(size_of(formula));
  for (const Size operand : {atom.first, atom.second}) {
    for (const Term& term : in_->symbols.expand(operand)) {
      const auto has_name = [&](SymbolId factor) { return wanted_name(factor).has_value(); };
      if (!std::ranges::all_of(term.factors, has_name)) return false;
    }
  }
  return true;
}

std::optional<SymbolName> SizeNamer::name_of(SymbolId symbol) {
  // What an annotation has named keeps that name.
  const bool is_declared = size_of(symbol).is_spelled();
  if (is_declared && is_formula(symbol)) return std::nullopt;
  std::optional<SymbolName> name = is_declared ? std::nullopt : variable_in(scopes_.back(), symbol);
  if (name) return name;
  name = wanted_name(symbol);
  if (!name && is_formula(symbol)) return std::nullopt;
  if (!name) {
    const Atom* atom = in_->symbols.atom_of(size_of(symbol));
    name = {atom != nullptr && atom->kind == Atom::Kind::RunCount
                ? "prod(...)"
                : fmt::format("n{}", ++scopes_.back().invented)};
    record(symbol, *name, Merit::Invented, nullptr);
  }
  name->text = lend(name->text, symbol);
  return name;
}

std::string SizeNamer::lend(const std::string& name, SymbolId symbol) {
  Scope& scope = scopes_.back();
  const Size size = size_of(symbol).resolved();
  for (int count = 0;; ++count) {
    std::string text = primed(name, count);
    const auto variable = std::ranges::find(scope.variables, text, &Variable::name);
    if (variable != scope.variables.end() && !variable->size.resolved().identical(size)) continue;
    SymbolId& holder = scope.lent.try_emplace(text, symbol).first->second;
    // A symbol that is known to be a number, or to be this one, needs the name no longer.
    const Size held = size_of(holder).resolved();
    if (held.is_number() || held.identical(size)) holder = symbol;
    if (holder == symbol) return text;
  }
}

}  // namespace tsensor
