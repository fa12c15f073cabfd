#include <algorithm>

#include "interpreter/paths/control.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/values/joiner.hpp"

namespace tsensor {
namespace {

/// Whether `node` is a `with` whose manager is made by `raises` or `assertRaises`.
bool is_given_exception(const Node& node) {
  if (node.kind != NodeKind::With || node[0].kind != NodeKind::Call) return false;
  const Name maker = node[0][0].name;
  return maker == "raises" || maker == "suppress" || maker.text().starts_with("assertRaises");
}

bool has_handler(const Node* node) {
  return node != nullptr &&
         (node->kind == NodeKind::Handler || is_given_exception(*node) ||
          std::any_of(node->children.begin(), node->children.end(), has_handler));
}

class Generator final : public Iterator {
 public:
  explicit Generator(Ref<Frame> frame) : frame_(std::move(frame)) {}

  const Code& code() const { return frame_->code; }
  const Value& returned() const { return returned_; }
  Suspension& suspension() { return suspension_; }

  Value any_item(Interpreter& /*in*/) override {
    return is_finished_ && suspension_.summary.is_bound() ? one_of(suspension_.summary)
                                                          : Value::unknown();
  }

 private:
  Step advance(Interpreter& in, Value& item) override {
    if (is_running_) throw PythonError{"ValueError", "generator already executing"};
    if (!is_finished_ && in.call_depth < 2 * budget::kCallDepth && run(in, item)) return Step::Item;
    if (is_finished_ && !suspension_.summary.is_bound()) return Step::Done;
    item = any_item(in);
    return Step::Unknown;
  }

  /// True if it stopped at a yield.
  bool run(Interpreter& in, Value& item) {
    const Scoped running(is_running_, true);
    Activation act(in, frame_);
    act.suspension = &suspension_;
    act.is_resuming = !suspension_.cursors.empty();
    is_finished_ = true;
    const Flow flow = execute(act, *frame_->code.body);
    if (flow == Flow::Yield) {
      is_finished_ = false;
      item = std::move(act.result);
      return true;
    }
    if (flow == Flow::Next) act.result = Value::none();
    if (rejoin(act, act.returned, flow != Flow::Raise, flow)) {
      returned_ = std::move(act.result);
      return false;
    }
    Raised raised = std::exchange(in.raised, {});
    // A consumer may stop before an exception that comes after uncertain items.
    if (!raised.is_model_fault && !suspension_.summary.is_bound()) throw std::move(raised);
    if (raised.is_model_fault) {
      note_unmodelled(in, fmt::format("{} ({})", code().name.text(), raised.failure->message));
      suspension_.summary = Value::unknown();
    }
    return false;
  }

  Ref<Frame> frame_;
  Suspension suspension_;
  Value returned_ = Value::unknown();
  bool is_running_ = false;
  bool is_finished_ = false;
};

/// Hands `item` to the consumer, or joins it into the summary once the path is uncertain.
Flow give(Activation& act, Value item) {
  Suspension& suspension = *act.suspension;
  suspension.is_draining = suspension.is_draining || act.is_branched();
  if (!suspension.is_draining) {
    act.result = std::move(item);
    return Flow::Yield;
  }
  suspension.summary = join(suspension.summary, item);
  return Flow::Next;
}

/// Goes on from a yield, and leaves what was sent to it in `sent`.
Flow wake(Activation& act, Value& sent) {
  act.is_resuming = false;
  sent = std::exchange(act.suspension->sent, {});
  if (!sent.is_bound()) sent = Value::none();
  const Value thrown = std::exchange(act.suspension->thrown, {});
  return thrown.is_bound() ? raise_value(act, thrown) : Flow::Next;
}

Generator* generator_of(const Value& value) {
  return dynamic_cast<Generator*>(value.as<Iterator>());
}

Value next_item(Interpreter& in, Arguments& arguments) {
  Iterator& iterator = *iterate(in, arguments[0]);
  iterator.lose_if_branched();
  Value item;
  if (iterator.next(in, item) == Step::Done) throw PythonError{"StopIteration", ""};
  return item;
}

Value send(Interpreter& in, Arguments& arguments) {
  if (Generator* generator = generator_of(arguments[0]))
    generator->suspension().sent = arguments[1];
  return next_item(in, arguments);
}

Value throw_into(Interpreter& in, Arguments& arguments) {
  Generator* generator = generator_of(arguments[0]);
  if (generator == nullptr) return Value::unknown();
  generator->suspension().thrown = arguments[arguments.size() > 2 ? 2 : 1];
  return next_item(in, arguments);
}

Value close(Interpreter& in, Arguments& arguments) {
  Generator* generator = generator_of(arguments[0]);
  if (generator != nullptr && !generator->suspension().cursors.empty())
    call(in, model_member(in, "builtins", TSENSOR_NAME("_close_generator")), Values{arguments[0]});
  else
    iterate(in, arguments[0])->lose();
  return Value::none();
}

constexpr NativeFunction kGeneratorsMethods[] = {
    {"__next__", next_item},
    {"__iter__", [](Interpreter& /*in*/, Arguments& arguments) { return arguments[0]; }},
    {"send", send},
    {"throw", throw_into},
    {"close", close},
};
const NativeFamily kGeneratorsFamily("generator", kGeneratorsMethods);

}  // namespace

Value make_generator(const Ref<Frame>& frame) { return make<Generator>(frame); }

bool is_waiting_in_try(const Value& value) {
  const Generator* generator = generator_of(value);
  if (generator == nullptr) return false;
  return has_handler(generator->code().body);
}

Ref<List> run_comprehension(Interpreter& in, Iterator& generator) {
  Ref<List> list = make<List>();
  Value item;
  Step step = Step::Item;
  while ((step = generator.next(in, item)) == Step::Item) {
    const bool is_affordable =
        afford(in, 1) && (in.is_dynamic() || std::ssize(list->items) < budget::kContainerSize);
    is_affordable ? list->append(std::move(item)) : list->append_any(item);
  }
  if (step == Step::Unknown) list->append_any(item);
  return list;
}

Flow execute_yield(Activation& act, const Node& statement) {
  Value sent = Value::unknown();
  const Flow flow = act.is_resuming
                        ? wake(act, sent)
                        : give(act, statement.children[0] != nullptr ? evaluate(act, statement[0])
                                                                     : Value::none());
  if (flow == Flow::Next && statement.children[1] != nullptr)
    assign(act, statement[1], {nullptr, sent}, statement);
  return flow;
}

Flow execute_yield_from(Activation& act, const Node& statement) {
  Value source = resume_point(act).held;
  const auto iterable = [&] {
    source = evaluate(act, statement[0]);
    return Value(iterate(act.in, source));
  };
  const Flow flow = for_each(act, iterable, [&](Value item) {
    return act.is_resuming ? wake(act, item) : give(act, std::move(item));
  });
  if (flow == Flow::Next && statement.children[1] != nullptr) {
    const Generator* generator = generator_of(source);
    assign(act, statement[1],
           {nullptr, generator != nullptr ? generator->returned() : Value::unknown()}, statement);
  }
  return suspend_at(act, flow, {0, statement.children[1] != nullptr ? source : Value()});
}

}  // namespace tsensor
