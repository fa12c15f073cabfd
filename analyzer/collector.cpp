#include "analyzer/collector.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "analyzer/cause.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/verdict.hpp"
#include "interpreter/values/tensor_object.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kLongestOperand = 200;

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
    const auto text = [&] {
      const Place place{operation.place.file, operand.node};
      return place.text().size() > kLongestOperand ? quoted_source(place)
                                                   : compact_source(place.text());
    };
    if (operand.value.is_unknown()) return fmt::format("nothing is known of {}", text());
    const Tensor* tensor = tensor_of(operand.value);
    if (tensor != nullptr && !is_fully_spelled(tensor->shape)) {
      return fmt::format("the shape of {} is only known to be {}", text(),
                         TensorSummary::of(*tensor).shape_text());
    }
  }
  return operation.wants_data ? "it depends on values that were not computed"
                              : "it depends on a size or an argument that is not fixed";
}

}  // namespace

std::optional<Guess> Collector::judge(const Failure& failure) {
  const std::optional<Guess> guess = decisive_guess(failure);
  if (const std::string reason = guess ? why_held_back(failure, *guess) : ""; !reason.empty())
    on_abandoned(failure.place, reason);
  return guess;
}

void Collector::on_abandoned(Place place, std::string_view reason) {
  count(place, false);
  if (lists_undecided_) reasons_[place.node] = reason;
  for (Inspector* inspector : inspectors_) inspector->on_abandoned(place, reason);
}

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
  if (count(operation.place, operation.is_proved) && lists_undecided_)
    reasons_[operation.place.node] = "this was not proved: " + why_undecided(operation);
  for (Inspector* inspector : inspectors_) inspector->on_operation(operation);
}

void Collector::on_assertion(Place place, bool is_proved) {
  report_.wants_data = report_.wants_data || !is_proved;
  if (count(place, is_proved) && lists_undecided_)
    reasons_[place.node] = "this assertion was not proved, and is taken to hold from here on";
  for (Inspector* inspector : inspectors_) inspector->on_assertion(place, is_proved);
}

void Collector::on_unmodelled(Place place, std::string_view what) {
  if (lists_undecided_ && place.node != nullptr && unmodelled_.insert(place.node).second) {
    notes_.push_back({"unmodelled", place,
                      fmt::format("lost track here: {} is not modelled or was not found", what)});
  }
  for (Inspector* inspector : inspectors_) inspector->on_unmodelled(place, what);
}

void Collector::on_output(std::string_view text) {
  for (Inspector* inspector : inspectors_) inspector->on_output(text);
}

void Collector::on_skipped_write(Place place) {
  for (Inspector* inspector : inspectors_) inspector->on_skipped_write(place);
}

std::uint64_t Collector::digest_of(const Tensor& input) {
  std::uint64_t digest = 0;
  for (Inspector* inspector : inspectors_) digest += inspector->digest_of(input);
  return digest;
}

void Collector::on_copied(const TensorPairs& copies, const TensorPairs& inputs) {
  for (Inspector* inspector : inspectors_) inspector->on_copied(copies, inputs);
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

OriginId Collector::origin_outside(Place place, Size size, const OuterPlace& source) {
  for (Inspector* inspector : inspectors_) {
    if (const OriginId origin = inspector->origin_outside(place, size, source)) return origin;
  }
  return 0;
}

Report Collector::take_report() {
  for (const auto& [node, site] : sites_) {
    if (failed_.contains(node)) continue;
    report_.tally.add(site.file->path(), node->span, site.is_proved);
    if (const auto reason = reasons_.find(node); reason != reasons_.end())
      notes_.push_back({"undecided", {site.file, node}, std::move(reason->second)});
  }
  // The order of addresses must not show.
  std::ranges::sort(notes_, {}, [](const PendingNote& note) {
    const Span& span = note.place.node->span;
    return std::tie(note.place.file->path(), span.begin, span.end, note.code, note.message);
  });
  std::vector<Diagnostic>& diagnostics = report_.diagnostics;
  for (PendingNote& note : notes_) {
    const Location* earlier = &note != notes_.data() ? &diagnostics.back().location : nullptr;
    diagnostics.push_back(
        {.code = std::string(note.code),
         .severity = Severity::Note,
         .location = Location::around(*note.place.file, note.place.node->span, earlier),
         .message = std::move(note.message)});
  }
  notes_.clear();
  reasons_.clear();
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

}  // namespace tsensor
