#include <algorithm>

#include "interpreter/paths/control.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/syntax/targets.hpp"
#include "interpreter/values/joiner.hpp"

namespace tsensor {
namespace {

/// Whether `node` is a `with` whose manager is made by `raises` or `assertRaises`.
bool is_given_exception(const Node& node) {
  if (node.kind != NodeKind::With || node[0].kind != NodeKind::Call) return false;
  const Name maker = node[0][0].name;
  return maker == "raises" || maker == "suppress" || maker.text().starts_with("assertRaises");
}

bool may_catch(const Node& node) {
  return node.kind == NodeKind::Handler || is_given_exception(node);
}

bool has_cleanup(const Node* node) {
  return node != nullptr && node->kind >= NodeKind::Block &&
         (node->kind == NodeKind::Try || node->kind == NodeKind::With ||
          node->kind == NodeKind::YieldFrom || std::ranges::any_of(node->children, has_cleanup));
}

[[noreturn]] void throw_exception(Interpreter& in, const Value& exception) {
  raise_value(*in.activation, exception);
  throw std::exchange(in.exceptions.raised, {});
}

class Generator final : public Iterator {
 public:
  explicit Generator(Ref<Frame> frame) : frame_(std::move(frame)) {}

  const Code& code() const { return frame_->code; }
  Suspension& suspension() { return suspension_; }
  /// Whether it waits at a yield, rather than at its start or its end.
  bool is_suspended() const { return !suspension_.cursors.empty(); }
  void finish() {
    if (!std::exchange(is_finished_, true)) returned_ = Value::none();
  }
  /// What it returned, which only the first StopIteration carries.
  Value take_returned() { return std::exchange(returned_, Value::none()); }

  Value any_item(Interpreter& in) override {
    if (has_run_ahead()) {
      // What it did past an uncertain yield happens only as its consumer asks for more.
      if (has_effects()) run_unknown_code(in, {this}, Reach::Through);
      return one_of(suspension_.summary);
    }
    // The rest of the body is not going to be followed.
    if (!is_finished_) run_unknown_code(in, {this}, Reach::Through);
    if (!is_finished_ && summary_of(code()).changed.has_parameter)
      run_unknown_code(in, frame_->slots, Reach::Aliased);
    return Value::unknown();
  }
  bool is_endless() const override {
    const auto body = code().body->children;
    const auto leaves = [](const Node& node) {
      return node.kind == NodeKind::Break || node.kind == NodeKind::Return ||
             node.kind == NodeKind::Raise;
    };
    return !is_finished_ && !body.empty() && body.back()->kind == NodeKind::While &&
           never_ends(*body.back()) && !has_node(code().body, leaves);
  }
  Values sources() const override {
    if (is_finished_ && !has_run_ahead()) return {};
    if (!body_) body_ = make<Function>(code(), frame_->parent);
    Values all = frame_->slots;
    all.emplace_back(body_);
    for (const Cursor& cursor : suspension_.cursors) all.push_back(cursor.held);
    return all;
  }

 private:
  bool has_run_ahead() const { return is_finished_ && suspension_.summary.is_bound(); }
  bool has_effects() const {
    if (frame_->module->is_model || code().kind != Code::Kind::Function) return false;
    const auto is_any = [](const Summary::Holders& holders) {
      return !holders.variables.empty() || !holders.attributes.empty() ||
             !holders.own_attributes.empty();
    };
    const Summary& summary = summary_of(code());
    return is_any(summary.assigned) || is_any(summary.changed);
  }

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
    act.is_resuming = is_suspended();
    if (!act.is_resuming && code().kind == Code::Kind::Function && has_cleanup(code().body))
      finalize_when_dropped(in, this);
    is_finished_ = true;
    const Flow flow = execute(act, *frame_->code.body);
    if (flow == Flow::Yield) {
      is_finished_ = false;
      item = std::move(act.result);
      return true;
    }
    cancel_finalization(in, *this);
    if (flow == Flow::Next) act.result = Value::none();
    if (rejoin(act, act.returned, flow != Flow::Raise, flow)) {
      returned_ = std::move(act.result);
      return false;
    }
    Raised raised = std::exchange(in.exceptions.raised, {});
    returned_ = Value::none();
    if (raised.type && raised.type->name == "StopIteration" && !act.is_model &&
        !raised.is_conditional && !suspension_.summary.is_bound())
      throw PythonError{"RuntimeError", "generator raised StopIteration"};
    // A consumer may stop before an exception that comes after uncertain items.
    if (!raised.is_model_fault && !suspension_.summary.is_bound()) throw std::move(raised);
    if (raised.is_model_fault) {
      note_unmodelled(in, fmt::format("{} ({})", code().name.text(), raised.failure->message));
      suspension_.summary = returned_ = Value::unknown();
    }
    return false;
  }

  Ref<Frame> frame_;
  /// The body as a function, by which unknown code is known to reach it.
  mutable Ref<Function> body_;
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
  const Ref<Iterator> iterator = iterate(in, arguments[0]);
  iterator->lose_if_branched();
  Value item;
  const Step step = iterator->next(in, item);
  if (step == Step::Done) stop_iteration(in, iterator);
  if (step == Step::Unknown) in.note_uncertainty();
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
  const bool has_instance = arguments.size() > 2 && arguments[2].as<Instance>() != nullptr;
  const Value& exception = arguments[has_instance ? 2 : 1];
  generator->lose_if_branched();
  if (!generator->is_suspended() && !generator->is_lost() &&
      !generator->suspension().summary.is_bound()) {
    generator->finish();
    throw_exception(in, exception);
  }
  generator->suspension().thrown = exception;
  return next_item(in, arguments);
}

Value close(Interpreter& in, Arguments& arguments) {
  Generator* generator = generator_of(arguments[0]);
  if (generator != nullptr) generator->lose_if_branched();
  if (generator == nullptr || generator->is_lost())
    iterate(in, arguments[0])->lose();
  else if (generator->is_suspended())
    call(in, model_member(in, "builtins", TSENSOR_NAME("_close_generator")), Values{arguments[0]});
  else
    generator->finish();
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

void stop_iteration(Interpreter& in, const Value& iterator) {
  Generator* generator = generator_of(iterator);
  const Value returned = generator != nullptr ? generator->take_returned() : Value::none();
  throw_exception(in, call(in, exception_class(in, "StopIteration"),
                           returned.is_none() ? Values() : Values{returned}));
}

bool is_waiting_in_try(const Value& value) {
  const Generator* generator = generator_of(value);
  if (generator == nullptr) return false;
  return has_node(generator->code().body, may_catch);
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
    if (!act.is_resuming) return give(act, std::move(item));
    Generator* inner = generator_of(source);
    if (inner == nullptr || !inner->is_suspended()) return wake(act, item);
    // What was sent or thrown is for the generator that yielded.
    act.is_resuming = false;
    inner->suspension().sent = std::exchange(act.suspension->sent, {});
    inner->suspension().thrown = std::exchange(act.suspension->thrown, {});
    return Flow::Next;
  });
  if (flow == Flow::Next && statement.children[1] != nullptr) {
    Generator* generator = generator_of(source);
    const bool is_plain = !source.is_unknown() && source.as<Instance>() == nullptr;
    assign(act, statement[1],
           {nullptr, generator != nullptr ? generator->take_returned()
                     : is_plain           ? Value::none()
                                          : Value::unknown()},
           statement);
  }
  return suspend_at(act, flow, {0, source});
}

}  // namespace tsensor
