#include "analyzer/summary/layer_recorder.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "analyzer/inspection/layers.hpp"
#include "analyzer/inspection/operation_view.hpp"
#include "analyzer/summary/multiply_adds.hpp"
#include "analyzer/summary/tabulate.hpp"
#include "interpreter/interpreter.hpp"
#include "interpreter/paths/control.hpp"
#include "interpreter/tensors/work_notes.hpp"

namespace tsensor {
namespace {

Weight noted_weight(std::span<const Datum> note) {
  Weight weight{.shape = Shape::unknown()};
  for (const Datum& step : note[0].items) weight.path += step.text + "/";
  weight.path += note[1].text + ";";
  if (note[2].is(Datum::Kind::Tensor)) {
    weight.shape = note[2].tensor->shape.resolved();
    weight.dtype = note[2].tensor->dtype;
  }
  return weight;
}

/// An argument of which nothing is known need not be a tensor, unless it is all there is.
std::vector<PassedTensor> input_tensors(const Values& inputs) {
  std::vector<PassedTensor> tensors;
  for (const Value& input : inputs) {
    for (PassedTensor& each : passed_tensors(input)) {
      if (tensors.empty() || each.shape.listed() > 0 || !each.shape.is_open())
        tensors.push_back(std::move(each));
    }
  }
  return tensors;
}

void rehearse_layers(Interpreter& in, const Values& layers) {
  Activation act(in, make<Frame>(in.loaded.main_source->top(), nullptr, in.loaded.main));
  for (const Value& layer : layers) {
    const Scoped raised(in.exceptions.raised, {});
    World before;
    guarded(act, [&] { return call_special(in, layer, TSENSOR_NAME("__rehearse__")), Flow::Next; });
    before.swap();
  }
}

}  // namespace

void LayerRecorder::on_start(const SharedSource& /*file*/) {
  start_expression();
  lists_variables_ = true;
}

void LayerRecorder::start_expression() {
  *this = {};
  open_.emplace_back();
}

void LayerRecorder::on_failure(const Failure& /*failure*/) {
  if (open_.empty() || std::exchange(has_stopped_, true)) return;
  open_.back().tally->add({Amount::unknown(), Amount::unknown()});
  if (raised_ && is_outside_layers()) networks_.add_call(std::move(*raised_), true);
  for (Open& open : open_) open.use.outcome = LayerUse::Outcome::Raised;
}

void LayerRecorder::on_value(Place place, const Value& value) {
  if (open_.empty() || has_stopped_) return;
  raised_.reset();
  const Node& node = *place.node;
  if (lists_variables_ && node.kind == NodeKind::Variable && is_library_layer(value) &&
      is_outside_layers())
    networks_.add_variable(value, std::string(node.name == "self" ? "" : node.name.text()),
                           node.binding.slot == Binding::kGlobal);
}

void LayerRecorder::add_layer(const Value& layer, std::string name) {
  if (is_library_layer(layer)) networks_.add_variable(layer, std::move(name), true);
}

void LayerRecorder::on_operation(const Operation& operation) {
  // A library's function that gives up may have had products to sum.
  if (!open_.empty() && operation.result.is_unknown(Value::Sort::Any) &&
      !operation.result.has_alternatives() && operation.callee.is_bound())
    open_.back().tally->add({Amount::unknown(), {}});
}

void LayerRecorder::on_primitive(const Primitive& primitive) {
  if (open_.empty()) return;
  if (primitive.name == work_note::kEnterRepetition) {
    open_.emplace_back().use.calls = primitive.arguments[0].integer;
  } else if (primitive.name == work_note::kLeaveRepetition) {
    leave_repetition();
  } else if (has_stopped_) {
    return;
  } else if (primitive.name == work_note::kUncalled) {
    networks_.close();
  } else if (primitive.name == work_note::kParameter) {
    open_.back().use.weights.push_back(noted_weight(primitive.arguments));
  } else if (const std::optional<Amount> cost = multiply_adds_of(primitive)) {
    open_.back().tally->add({*cost, {}});
  }
}

void LayerRecorder::leave_repetition() {
  Open open = std::move(open_.back());
  open_.pop_back();
  open_.back().tally->add(open.tally->work().repeated(open.use.calls));
  std::ranges::move(open.use.weights, std::back_inserter(open_.back().use.weights));
  const bool has_raised =
      std::ranges::count(open.use.parts, LayerUse::Outcome::Raised, &LayerUse::outcome) > 0;
  if (open.use.calls.is(0) && !has_raised) return;
  for (LayerUse& part : open.use.parts) {
    if (!has_raised) part.calls = part.calls * open.use.calls;
    add_part(std::move(part));
  }
}

bool LayerRecorder::is_outside_layers() const {
  return std::ranges::none_of(open_, [](const Open& open) { return open.use.layer.is_bound(); });
}

void LayerRecorder::on_layer_entered(Place place, const LayerCall& call) {
  if (open_.empty()) return;
  const std::string name = is_outside_layers() ? outermost_name(place, call.layer) : "";
  // What is called after the failure keeps the outcome that it starts with, and gets no row.
  const auto outcome = has_stopped_ ? LayerUse::Outcome::NotCalled : LayerUse::Outcome::Returned;
  open_.push_back({{.layer = call.layer, .name = name, .outcome = outcome}, call.inputs});
}

void LayerRecorder::on_layer_left(const Value& result) {
  if (open_.empty()) return;
  Open open = std::move(open_.back());
  open_.pop_back();
  LayerUse& use = open.use;
  if (use.outcome == LayerUse::Outcome::NotCalled) return;
  if (!result.is_bound()) use.outcome = LayerUse::Outcome::Raised;
  // Only now, since a call may settle the rank of its input, and make the layer's weights.
  use.inputs = input_tensors(open.inputs);
  use.work = open.tally->work();
  const bool has_returned = use.outcome == LayerUse::Outcome::Returned;
  if (has_returned) use.outputs = passed_tensors(result);
  if (!has_returned || (result.is_unknown() && !result.has_alternatives()) ||
      member_of(use.layer, TSENSOR_NAME("__sketched__")) != nullptr)
    use.work += {Amount::unknown(), Amount::unknown()};
  if (use.parts.empty()) {
    for (const PassedTensor& output : use.outputs)
      use.work.output_bytes += byte_count(output.shape, output.dtype);
  }
  open_.back().tally->add(use.work);
  if (only_wraps(use.layer) && !use.parts.empty()) {
    // On several paths it has called its layer once on each.
    use.parts.front().name = std::move(use.name);
    return add_part(std::move(use.parts.front()));
  }
  add_members(use);
  // Any object may be callable, and most that are have nothing to do with a network.
  if (is_library_layer(use.layer) || !use.parts.empty() || !use.weights.empty() ||
      !use.work.multiply_adds.least.is(0))
    add_part(std::move(use));
}

void LayerRecorder::add_part(LayerUse use) {
  if (open_.size() > 1) return open_.back().use.parts.push_back(std::move(use));
  if (use.outcome != LayerUse::Outcome::Raised || has_stopped_)
    return networks_.add_call(std::move(use), has_stopped_);
  raised_ = std::move(use);
}

void LayerRecorder::on_finish(Evaluator& evaluator, Report& /*report*/) {
  if (open_.empty()) return;
  const Work program = open_.front().tally->work();
  if (!has_stopped_) {
    evaluator.explore([&](Interpreter& in) { rehearse_layers(in, networks_.uncalled()); });
  }
  Networks::Choice choice = networks_.choose();
  ModelSummary summary = tabulate(choice.shown, program);
  summary.left_out = std::move(choice.left_out);
  // The values must go before their heap does.
  *this = {};
  summary_ = std::move(summary);
}

}  // namespace tsensor
