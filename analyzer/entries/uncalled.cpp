#include "analyzer/entries/uncalled.hpp"

#include <algorithm>

#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/control.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/syntax/targets.hpp"
#include "interpreter/tensors/annotations.hpp"
#include "interpreter/tensors/contracts.hpp"
#include "interpreter/tensors/tensors.hpp"

namespace tsensor {
namespace {

/// Calls `visit` for each `def` and `class` in `node` that is in no other.
void each_definition(const Node* node, const std::function<void(const Node&)>& visit) {
  if (node == nullptr) return;
  if (node->kind == NodeKind::FunctionDef || node->kind == NodeKind::ClassDef) return visit(*node);
  if (node->kind < NodeKind::Block) return;
  for (const Node* child : node->children) each_definition(child, visit);
}

bool is_decorated_to_fail(const SourceFile& file, const Node& definition) {
  const auto decorators =
      definition.children.subspan(definition.kind == NodeKind::ClassDef ? 2 : 1);
  return std::any_of(decorators.begin(), decorators.end(), [&](const Node* decorator) {
    return expects_failure(file.text_of(decorator->span));
  });
}

/// Whether the functions defined in `code` may be there in order to fail.
bool mentions_failure(const SourceFile& file, const Code& code) {
  const std::string_view text = file.text_of(code.body->span);
  return text.find("aises") != std::string_view::npos ||
         text.find("except") != std::string_view::npos;
}

class Explorer {
 public:
  explicit Explorer(Interpreter& in)
      : in_(in),
        file_(*in.loaded.main_source),
        top_(make<Frame>(file_.top(), nullptr, in.loaded.main)),
        act_(in, top_) {}

  void run() {
    forget_changing_globals(file_.top(), top_);
    for (std::size_t i = 0; i < in_.classes.size(); ++i) {
      const Ref<Class> type = in_.classes[i];
      if (!is_unexplored_layer(*type)) continue;
      const std::int64_t withheld = in_.doubts.withheld;
      explore_layer(type, true);
      if (in_.doubts.withheld != withheld) explore_layer(type, false);
    }
    explore_functions(file_.top(), top_);
  }

 private:
  /// Runs `action` with a budget of its own, and undoes what it changed.
  void explore(const std::function<void()>& action) {
    World before;
    const Speculation speculation(in_, budget::kUncalledSteps);
    const Scoped failures(in_.failures, std::min<std::int64_t>(in_.failures, 1));
    if (guarded(act_, [&] { return action(), Flow::Next; }) == Flow::Raise)
      report_uncaught(in_, std::exchange(in_.raised, {}), true);
    before.swap();
  }

  /// Any function may have run before the one that is being checked.
  void forget_changing_globals(const Code& code, const Ref<Frame>& frame) {
    each_definition(code.body, [&](const Node& definition) {
      forget_changing_globals(*definition.code, frame);
    });
    if (code.kind != Code::Kind::Function) return;
    for (const Node* variable : bound_variables(*code.body))
      if (variable->binding.slot == Binding::kGlobal)
        in_.loaded.main->set(variable->name, Value::unknown());
    for (const Node* holder : changed_objects(code))
      if (holder->kind == NodeKind::Variable && holder->binding.slot == Binding::kGlobal)
        forget_container(peek_variable(*frame, *holder));
  }

  Value unknown_argument(const Code& code, const Parameter& parameter, SizeNames& names) const {
    const Node* annotation = parameter.annotation;
    const bool may_be_none =
        parameter.default_value != nullptr && parameter.default_value->kind == NodeKind::None;
    if (annotation == nullptr || may_be_none) return Value::unknown();
    if (Value declared = declared_value(in_, {code.file, annotation}, names); declared.is_bound())
      return declared;
    if (const auto library = read_tensor_type({code.file, annotation}))
      return tensor_value(Tensor::unknown(*library));
    if (const Value* named = annotation->kind == NodeKind::Variable
                                 ? in_.loaded.main->attributes.find(annotation->name)
                                 : nullptr)
      if (Value record = declared_record(in_, *named); record.is_bound()) return record;
    return Value::unknown();
  }

  /// Runs a function on unknown arguments, whatever its defaults: some caller may pass others.
  void run_blind(const Code& code, const Ref<Frame>& parent, const Value& self) {
    if (code.is_opaque) return;
    const Ref<Frame> frame = make<Frame>(code, parent, parent->module);
    auto names = std::make_unique<SizeNames>();
    for (std::size_t i = 0; i < code.parameters.size(); ++i) {
      const Parameter& parameter = code.parameters[i];
      const bool is_variadic = parameter.kind == Parameter::Kind::Rest ||
                               parameter.kind == Parameter::Kind::RestKeywords;
      frame->slots[i] = i == 0 && self.is_bound() && !is_variadic ? self
                        : is_variadic                             ? Value::unknown()
                                      : unknown_argument(code, parameter, *names);
    }
    in_.called.insert(&code);
    const Value result = enter_function(in_, frame, std::move(names));
    if (code.is_generator) collect(in_, result);
  }

  bool needs_run(const Code& code) {
    return !in_.called.contains(&code) || has_contracts(in_, code);
  }

  bool is_unexplored_layer(const Class& type) {
    const Value* forward = type.lookup(TSENSOR_NAME("forward"));
    const auto* function = forward != nullptr ? forward->as<Function>() : nullptr;
    if (function == nullptr || function->module().is_model) return false;
    const Value* initialise = type.attributes.find(TSENSOR_NAME("__init__"));
    const bool is_built = initialise == nullptr || initialise->as<Function>() == nullptr ||
                          in_.called.contains(&initialise->as<Function>()->code);
    return (needs_run(function->code) || !is_built) &&
           (type.has_unknown_base || type.lookup(TSENSOR_NAME("__call__")) != nullptr);
  }

  /// Unknown for each parameter, less those with defaults while these are being tried.
  Arguments constructor_arguments(const Class& type) {
    Arguments arguments;
    const auto* initialise = type.lookup(TSENSOR_NAME("__init__"))->as<Function>();
    if (initialise == nullptr) return arguments;
    const std::vector<Parameter>& parameters = initialise->code.parameters;
    arguments.more_positional = arguments.more_keywords = !in_.doubts.is_trying_defaults;
    SizeNames names;
    for (std::size_t i = 1; i < parameters.size(); ++i) {
      if (initialise->defaults[i].is_bound()) continue;
      const Value value = unknown_argument(initialise->code, parameters[i], names);
      if (value.is_unknown())
        in_.symbols.label(value.size(), std::string(parameters[i].name.text()));
      if (parameters[i].kind <= Parameter::Kind::Either) {
        arguments.positional.push_back(value);
      } else if (parameters[i].kind == Parameter::Kind::KeywordOnly) {
        arguments.keywords.emplace_back(parameters[i].name, value);
      } else if (!initialise->module().is_model && parameters.size() <= 3 && i == 1) {
        // A constructor that only passes its arguments on has no defaults to speak of.
        arguments.more_positional = arguments.more_keywords = true;
      }
    }
    return arguments;
  }

  /// The methods that `type` has from the user's source, its own first.
  static std::vector<const Function*> methods_of(const Class& type) {
    std::vector<const Function*> methods;
    const auto add = [&](const Class& owner) {
      for (const Namespace::Entry& entry : owner.attributes.entries())
        if (const auto* method = entry.value.as<Function>();
            method != nullptr && !method->module().is_model &&
            type.lookup(entry.name) == &entry.value)
          methods.push_back(method);
    };
    add(type);
    for (const Ref<Class>& ancestor : type.ancestors) add(*ancestor);
    return methods;
  }

  void explore_layer(const Ref<Class>& type, bool with_defaults) {
    const Scoped trying(in_.doubts.is_trying_defaults, with_defaults);
    explore([&] { build_and_run(type); });
  }

  void build_and_run(const Ref<Class>& type) {
    std::unordered_set<const Code*> while_building;
    Value layer;
    {
      const Scoped called(in_.called, {});
      layer = instantiate(in_, type, constructor_arguments(*type));
      while_building = in_.called;
    }
    in_.called.insert(while_building.begin(), while_building.end());
    auto* instance = layer.as<Instance>();
    if (instance == nullptr) return;
    const Function& forward = *type->lookup(TSENSOR_NAME("forward"))->as<Function>();
    const std::vector<const Function*> methods = methods_of(*type);
    for (const Function* method : methods)
      if (method != &forward && method->code.name != "__init__" &&
          !while_building.contains(&method->code))
        forget_changes(*instance, method->code);
    explore([&] {
      // However deep the layer is, its own forward pass is worth following.
      in_.budget.step_limit = in_.budget.promising_limit;
      run_blind(forward.code, forward.parent, layer);
    });
    forget_changes(*instance, forward.code);
    for (const Function* method : methods)
      if (method != &forward && method->code.file == &file_ && method->code.name != "__init__" &&
          needs_run(method->code))
        explore([&] { run_blind(method->code, method->parent, layer); });
  }

  /// Runs each function below `code` in frames whose variables are all Unknown.
  void explore_functions(const Code& code, const Ref<Frame>& frame) {
    each_definition(code.body, [&](const Node& definition) {
      const Code& inner = *definition.code;
      if (is_decorated_to_fail(file_, definition)) return;
      if (inner.kind == Code::Kind::Function && needs_run(inner))
        explore([&] { run_blind(inner, frame, Value()); });
      if (inner.kind == Code::Kind::Function && mentions_failure(file_, inner)) return;
      const Ref<Frame> blank = make<Frame>(inner, frame, frame->module);
      for (Value& slot : blank->slots) slot = Value::unknown();
      explore_functions(inner, blank);
    });
  }

  Interpreter& in_;
  const SourceFile& file_;
  Ref<Frame> top_;
  Activation act_;
};

}  // namespace

void run_uncalled(Interpreter& in) {
  World before;
  Explorer(in).run();
  before.swap();
}

}  // namespace tsensor
