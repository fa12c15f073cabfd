#include "interpreter/files/observation.hpp"
#include "interpreter/launch/endings.hpp"
#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/control.hpp"
#include "interpreter/paths/limits.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/paths/totals.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/syntax/cells.hpp"
#include "interpreter/syntax/targets.hpp"
#include "interpreter/tensors/contracts.hpp"
#include "interpreter/tensors/tensors.hpp"
#include "interpreter/values/losses.hpp"

namespace tsensor {
namespace {

template <typename Executor>
Flow execute_each(Activation& act, const Node& block, const Executor& execute_one) {
  const auto count = static_cast<std::int64_t>(block.children.size());
  for (std::int64_t position = act.is_resuming ? resume_point(act).position : 0; position < count;
       ++position) {
    const Flow flow = execute_one(block[position]);
    if (flow != Flow::Next) return flow == Flow::Yield ? suspend_at(act, flow, {position}) : flow;
  }
  return Flow::Next;
}

bool is_refusal(const Node& statement) {
  const auto body = statement[1].children;
  return !body.empty() && body.back()->kind == NodeKind::Raise;
}

/// Whether a model's `if` does nothing but word a complaint and make it.
bool only_complains(const Node& statement) {
  const auto body = statement[1].children;
  if (body.empty() || statement.children[2] != nullptr) return false;
  const Node& last = *body.back();
  const bool fails = last.kind == NodeKind::Expression && last[0].kind == NodeKind::Call &&
                     last[0][0].name == TSENSOR_NAME("fail") &&
                     last[0][0].kind == NodeKind::Attribute &&
                     last[0][0][0].name == TSENSOR_NAME("op");
  return fails && std::all_of(body.begin(), body.end() - 1,
                              [](const Node* each) { return each->kind == NodeKind::Assign; });
}

Flow execute_if(Activation& act, const Node& statement) {
  const auto arm = [&](std::int64_t child) {
    const Node* block = statement.children[child];
    return block != nullptr ? suspend_at(act, execute(act, *block), {child}) : Flow::Next;
  };
  if (act.is_resuming) return arm(resume_point(act).position);
  const std::int64_t shape_tests = act.in.counts.shape_tests;
  const Size condition = test(act, statement[0]);
  // That arm's path would be dropped unseen.
  if (act.is_model && !condition.is_number() && only_complains(statement) &&
      decide(condition) == Truth::Unknown) {
    ++act.in.counts.dropped_paths;
    mark_undecided(act.in);
    assume(condition, false);
    return Flow::Next;
  }
  const Scoped guard(act.guard_is_about_shapes, act.in.counts.shape_tests != shape_tests ||
                                                    (!act.is_model && is_refusal(statement) &&
                                                     tests_divisibility(statement[0])));
  const Scoped ifs(act.open_ifs, act.open_ifs + 1);
  return branch(
      act, condition, [&] { return arm(1); }, [&] { return arm(2); }, &statement[0]);
}

void execute_annotated(Activation& act, const Node& statement) {
  const Node* source = statement.children[2];
  Value value = source != nullptr ? evaluate(act, *source) : Value();
  if (!act.is_library) value = check_variable(act, statement, value);
  if (value.is_bound()) assign(act, statement[0], {source, value}, statement);
}

Flow execute_return(Activation& act, const Node& statement) {
  const Node* operand = statement.children[0];
  Value result = operand != nullptr ? evaluate(act, *operand) : Value::none();
  if (act.size_names && operand != nullptr && !act.frame->code.is_generator)
    result = check_result(act, *operand, result);
  act.result = std::move(result);
  return Flow::Return;
}

/// Runs a `def` or a `class`, whose decorators are its children from `first_decorator` on.
void define(Activation& act, const Node& statement, std::size_t first_decorator,
            Action<Value> make_definition) {
  const auto nodes = statement.children.subspan(first_decorator);
  Values decorators;
  for (const Node* node : nodes) decorators.push_back(evaluate(act, *node));
  Value value = make_definition();
  for (std::size_t i = nodes.size(); i-- > 0;) {
    if (excuses_failure(act.in, decorators[i])) act.in.coverage.excused.insert(statement.code);
    value = at_site(act, *nodes[i], {}, decorators[i],
                    [&] { return call(act.in, decorators[i], Values{value}); });
  }
  store_variable(act, statement[0], std::move(value));
}

Flow dispatch(Activation& act, const Node& statement) {
  switch (statement.kind) {
    case NodeKind::Expression:
      evaluate(act, statement[0]);
      break;
    case NodeKind::Assign: {
      const Operand source{&statement[0], evaluate(act, statement[0])};
      for (const Node* target : statement.children.subspan(1))
        assign(act, *target, source, statement);
      break;
    }
    case NodeKind::AugAssign:
      execute_augmented(act, statement);
      break;
    case NodeKind::AnnAssign:
      execute_annotated(act, statement);
      break;
    case NodeKind::Delete:
      for (const Node* target : statement.children) execute_delete(act, *target);
      break;
    case NodeKind::Return:
      return execute_return(act, statement);
    case NodeKind::Yield:
      return execute_yield(act, statement);
    case NodeKind::YieldFrom:
      return execute_yield_from(act, statement);
    case NodeKind::Raise:
      return execute_raise(act, statement);
    case NodeKind::Assert:
      return execute_assert(act, statement);
    case NodeKind::Break:
      return act.loop != nullptr ? Flow::Break : Flow::Next;
    case NodeKind::Continue:
      return act.loop != nullptr ? Flow::Continue : Flow::Next;
    case NodeKind::If:
      return execute_if(act, statement);
    case NodeKind::While:
      return execute_while(act, statement);
    case NodeKind::For:
      return execute_for(act, statement);
    case NodeKind::With:
      return execute_with(act, statement);
    case NodeKind::Try:
      return execute_try(act, statement);
    case NodeKind::Match:
      return execute_match(act, statement);
    case NodeKind::FunctionDef:
      define(act, statement, 1, [&] { return Value(make_function(act, *statement.code)); });
      break;
    case NodeKind::ClassDef:
      define(act, statement, 2, [&] { return define_class(act, statement); });
      break;
    case NodeKind::Import:
    case NodeKind::ImportFrom:
    case NodeKind::ImportAll:
      execute_import(act, statement);
      break;
    default:
      // Text that did not parse may have changed whatever it names.
      for (const Node* variable : bound_variables(statement)) {
        forget(act.in, peek_variable(*act.frame, *variable));
        store_variable(act, *variable, Value::unknown());
      }
  }
  return Flow::Next;
}

/// A slip in a library makes the call Unknown, unless a handler is waiting for it.
bool is_absorbed(const Activation& act, const Raised& raised) {
  if (!raised.is_model_fault || !act.is_library) return false;
  Interpreter& in = act.in;
  // Python's protocols wait for these without a handler. The user's expression absorbs them.
  const bool passes_misses = !act.is_model || act.frame->code.name == "__getattribute__";
  if (passes_misses && (raised.type->name == "AttributeError" ||
                        raised.type->name == "StopIteration" || raised.type->name == "IndexError"))
    return false;
  const bool has_model_handler =
      !in.exceptions.catchers.empty() && in.exceptions.catchers.back().activation->is_model;
  return !((has_model_handler || !act.frame->module->is_tensor_library) &&
           is_caught(in, raised.type));
}

/// Deals with an exception that has reached a module's top level. False if the module ends here.
bool recover(Activation& act, const Node& statement) {
  Interpreter& in = act.in;
  const Raised raised = std::exchange(in.exceptions.raised, {});
  const LossScope scope(*act.frame, statement);
  const bool is_fatal = ends_launch(in, raised);
  in.launch.may_have_ended = true;
  if (raised.type && raised.type->derives_from(*exception_class(in, "SystemExit"))) {
    if (is_fatal || (in.options.is_running && !may_be_clean_exit(raised)))
      report_uncaught(in, raised, false);
    return false;
  }
  report_uncaught(in, raised, !is_strict(act) && !is_fatal);
  skip_statement(in, *act.frame, statement);
  for (const Node* variable : bound_variables(statement))
    store_variable(act, *variable, Value::failed());
  return true;
}

}  // namespace

Activation::Activation(Interpreter& in, Ref<Frame> frame)
    : in(in),
      frame(std::move(frame)),
      caller(std::exchange(in.activation, this)),
      outer_site(in.site),
      is_model(this->frame->module->is_model),
      is_library(is_model || this->frame->module->is_installed),
      node(this->frame->code.body) {
  if (!is_model) in.site = nullptr;
  if (!is_library && in.options.traces) in.recordings.spoil();
  ++in.call_depth;
}

Activation::~Activation() {
  --in.call_depth;
  in.site = outer_site;
  in.activation = caller;
}

bool is_entry(const Activation& act) {
  return act.frame->module.get() == act.in.loaded.main.get() &&
         act.frame->code.file != act.in.loaded.main_source &&
         !is_executed_text(act.in, *act.frame->code.file);
}

bool is_strict(const Activation& act) {
  const bool is_run =
      act.in.options.is_running && act.frame->module.get() == act.in.loaded.main.get();
  return act.in.options.is_script || is_run || is_entry(act);
}

void stop_if_due(const Interpreter& in) {
  if (in.options.interrupt != nullptr && in.options.interrupt->load(std::memory_order_relaxed)) {
    FileRecorder::note_unrepeatable();
    throw LimitExceeded{"interrupted"};
  }
  if (in.budget.deadline && in.options.time_limit &&
      std::chrono::steady_clock::now() > *in.budget.deadline) {
    FileRecorder::note_unrepeatable();
    throw LimitExceeded{
        fmt::format("the time limit of {} s was passed", in.options.time_limit->count() / 1e3)};
  }
}

Cursor resume_point(Activation& act, Cursor fresh) {
  if (!act.is_resuming) return fresh;
  Cursor cursor = std::move(act.suspension->cursors.back());
  act.suspension->cursors.pop_back();
  return cursor;
}

Flow suspend_at(Activation& act, Flow flow, Cursor cursor) {
  if (flow == Flow::Yield) act.suspension->cursors.push_back(std::move(cursor));
  return flow;
}

Flow execute_block(Activation& act, const Node& block,
                   const std::function<Flow(const Node&)>& execute_one) {
  return execute_each(act, block, execute_one);
}

Flow execute(Activation& act, const Node& statement) {
  if (statement.kind == NodeKind::Block)
    return execute_each(act, statement, [&](const Node& each) { return execute(act, each); });
  act.node = &statement;
  const LossScope scope(*act.frame, statement);
  if (act.in.budget.is_spent() && !act.is_library) refresh_budget(act.in, act.place());
  const Flow flow = guarded(act, [&] {
    count_step(act.in);
    if (act.loop == nullptr && act.frame->code.kind == Code::Kind::Module)
      credit_source(act.in, statement);
    return dispatch(act, statement);
  });
  if (!act.in.finalizable.empty() && !act.is_model && flow != Flow::Yield) finalize_dropped(act);
  return flow;
}

Value run_body(Activation& act) {
  const Flow flow = execute(act, *act.frame->code.body);
  if (flow == Flow::Next) act.result = Value::none();
  if (rejoin(act, act.returned, flow != Flow::Raise, flow))
    return act.has_slipped ? Value::unknown() : std::move(act.result);
  Raised raised = std::exchange(act.in.exceptions.raised, {});
  if (!is_absorbed(act, raised)) throw std::move(raised);
  if (!act.is_model) forget_unfinished(act);
  note_unmodelled(act.in, fmt::format("{} with these arguments ({})", act.frame->code.name.text(),
                                      raised.failure->message));
  mark_undecided(act.in);
  return Value::unknown();
}

Value run_module(Interpreter& in, Module& module, const SourceFile& file) {
  Activation act(in, make<Frame>(file.top(), nullptr, &module));
  Value last;
  std::uint32_t exited_until = 0;
  for (const Node* statement : file.top().body->children) {
    if (statement->span.begin < exited_until) continue;
    last = Value();
    before_main_statement(in, *statement);
    finalize_dropped(act);
    const Flow flow =
        statement->kind != NodeKind::Expression ? execute(act, *statement) : guarded(act, [&] {
          if (in.budget.is_spent()) refresh_budget(in, {&file, statement});
          last = evaluate(act, (*statement)[0]);
          return Flow::Next;
        });
    if (flow != Flow::Raise || recover(act, *statement)) continue;
    if (in.options.is_running) break;
    // A notebook's kernel outlives an exit, and its user goes on with the next cell.
    exited_until = syntax::end_of_cell(file, statement->span.begin);
    if (file.cells.empty() && statement != file.top().body->children.back()) {
      act.node = statement;
      note_abandoned(in, "what follows was not checked, since the program exits here");
    }
  }
  return last;
}

}  // namespace tsensor
