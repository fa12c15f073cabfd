#include "analyzer/collector.hpp"

#include <fmt/core.h>

#include "analyzer/cause.hpp"
#include "interpreter/values/tensor_object.hpp"

namespace tsensor {
namespace {

bool is_fully_spelled(const Shape& shape) {
  const Shape resolved = shape.resolved();
  for (const Size size : resolved.sizes) {
    if (!size.is_spelled()) return false;
  }
  return !resolved.is_open();
}

/// Names the operand that a user could annotate, or else says what kept the answer open.
std::string why_undecided(const Operation& operation) {
  for (const Operand& operand : operation.operands) {
    if (operand.node == nullptr) continue;
    const std::string text = compact_source(operation.place.file->text_of(operand.node->span));
    if (operand.value.is_unknown()) return fmt::format("nothing is known of {}", text);
    const Tensor* tensor = tensor_of(operand.value);
    if (tensor != nullptr && !is_fully_spelled(tensor->shape)) {
      return fmt::format("the shape of {} is only known to be {}", text,
                         TensorSummary::of(*tensor).shape_text());
    }
  }
  return operation.wants_data ? "it depends on values that were not computed"
                              : "it depends on a size or an argument that is not fixed";
}

}  // namespace

void Collector::on_failure(const Failure& failure) {
  for (Inspector* inspector : inspectors_) inspector->on_failure(failure);
  if (!failed_.insert(failure.place.node).second) return;
  if (failure.place.node == nullptr) {
    // A limit can be passed before the first statement runs.
    report_.diagnostics.push_back({.code = failure.code, .message = failure.message});
    return;
  }
  Diagnostic diagnostic = diagnose(failure);
  for (Inspector* inspector : inspectors_) inspector->on_diagnostic(failure, diagnostic);
  report_.diagnostics.push_back(std::move(diagnostic));
}

std::string Collector::exception_message(const Failure& failure) {
  if (!failure.is_operation || failure.place.node == nullptr) return failure.message;
  return failure.message + "\n" +
         cause_line(failure.place, tensor_operands(failure.place, failure.operands));
}

void Collector::on_operation(const Operation& operation) {
  report_.wants_data = report_.wants_data || (operation.wants_data && !operation.is_proved);
  if (count(operation.place, operation.is_proved) && lists_undecided_) {
    add_note("undecided", operation.place, "this was not proved: " + why_undecided(operation));
  }
  for (Inspector* inspector : inspectors_) inspector->on_operation(operation);
}

void Collector::on_assertion(Place place, bool is_proved) {
  report_.wants_data = report_.wants_data || !is_proved;
  if (count(place, is_proved) && lists_undecided_) {
    add_note("undecided", place,
             "this assertion was not proved, and is taken to hold from here on");
  }
  for (Inspector* inspector : inspectors_) inspector->on_assertion(place, is_proved);
}

void Collector::on_unmodelled(Place place, std::string_view what) {
  if (lists_undecided_ && place.node != nullptr && unmodelled_.insert(place.node).second) {
    add_note("unmodelled", place,
             fmt::format("lost track here: {} is not modelled or was not found", what));
  }
  for (Inspector* inspector : inspectors_) inspector->on_unmodelled(place, what);
}

void Collector::on_output(std::string_view text) {
  for (Inspector* inspector : inspectors_) inspector->on_output(text);
}

void Collector::on_value(Place place, const Value& value) {
  for (Inspector* inspector : inspectors_) inspector->on_value(place, value);
}

void Collector::on_primitive(const Primitive& primitive) {
  for (Inspector* inspector : inspectors_) inspector->on_primitive(primitive);
}

void Collector::on_layer_entered(Place place, const LayerCall& call) {
  for (Inspector* inspector : inspectors_) inspector->on_layer_entered(place, call);
}

void Collector::on_layer_left(const Value& result) {
  for (Inspector* inspector : inspectors_) inspector->on_layer_left(result);
}

OriginId Collector::origin_for(Place place, Size size, std::span<const Operand> operands) {
  for (Inspector* inspector : inspectors_) {
    if (const OriginId origin = inspector->origin_for(place, size, operands)) return origin;
  }
  return 0;
}

Report Collector::take_report() {
  for (const auto& [node, site] : sites_) {
    if (!failed_.contains(node)) report_.tally.add(site.file->path(), node->span, site.is_proved);
  }
  sites_.clear();
  failed_.clear();
  unmodelled_.clear();
  return std::exchange(report_, {});
}

bool Collector::count(Place place, bool is_proved) {
  if (place.node == nullptr) return false;
  Site& site = sites_[place.node];
  site.file = place.file;
  return !is_proved && std::exchange(site.is_proved, false);
}

void Collector::add_note(std::string_view code, Place place, std::string message) {
  report_.diagnostics.push_back({.code = std::string(code),
                                 .severity = Severity::Note,
                                 .location = Location::of(place),
                                 .message = std::move(message)});
}

}  // namespace tsensor
