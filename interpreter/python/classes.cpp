// Making classes: the `class` statement, metaclasses and the method resolution order.
#include <algorithm>

#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/control.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/python/object_model.hpp"

namespace tsensor {
namespace {

using Lineage = std::vector<Class*>;

/// The class body whose metaclass is running. CPython passes it on in `__classcell__`.
thread_local Frame* pending_body = nullptr;

/// The C3 merge of `lines`.
std::vector<Ref<Class>> linearize(std::vector<Lineage> lines) {
  std::vector<Ref<Class>> order;
  const auto is_behind_another = [&](const Lineage& line) {
    return std::ranges::any_of(lines, [&](const Lineage& other) {
      return std::find(other.begin() + 1, other.end(), line.front()) != other.end();
    });
  };
  while (!lines.empty()) {
    auto ready = std::ranges::find_if_not(lines, is_behind_another);
    if (ready == lines.end()) {
      // A model's bases need not be its library's, so the conflict may be ours.
      const auto has_model = [](const Lineage& line) {
        return std::ranges::any_of(line, &Class::is_model);
      };
      if (std::ranges::none_of(lines, has_model))
        throw PythonError{"TypeError", "Cannot create a consistent method resolution order (MRO)"};
      ready = lines.begin();
    }
    Class* next = ready->front();
    order.emplace_back(next);
    work::count(work::kVisit + std::ssize(*ready));
    for (Lineage& line : lines) std::erase(line, next);
    std::erase_if(lines, [](const Lineage& line) { return line.empty(); });
  }
  return order;
}

std::size_t count_certain_ancestors(const Class& type) {
  const auto position_of = [&](const Class* ancestor) -> std::size_t {
    return std::ranges::find(type.ancestors, ancestor, &Ref<Class>::get) - type.ancestors.begin();
  };
  std::size_t count = type.ancestors.size() - 1;
  bool is_after_unknown = false;
  for (const Value& value : type.bases) {
    const auto* base = value.as<Class>();
    if (base != nullptr && is_after_unknown) count = std::min(count, position_of(base));
    if (base != nullptr && base->certain_ancestors < base->ancestors.size())
      count = std::min(count, position_of(base->ancestors[base->certain_ancestors].get()));
    is_after_unknown = is_after_unknown || base == nullptr || base->has_unknown_base;
  }
  return count;
}

/// The most derived of `metaclass` and those of `bases`; null for `type`.
Class* winning_metaclass(Class* metaclass, const Values& bases) {
  if (metaclass != nullptr && metaclass->is_builtin) metaclass = nullptr;
  for (const Value& base : bases) {
    Class* other = base.as<Class>() != nullptr ? base.as<Class>()->metaclass.get() : nullptr;
    if (other == nullptr || (metaclass != nullptr && metaclass->derives_from(*other))) continue;
    const bool wins = metaclass == nullptr || other->derives_from(*metaclass) ||
                      (metaclass->is_model && !other->is_model);
    if (wins) metaclass = other;
  }
  return metaclass;
}

bool is_written_in_source(const Class& type, Name method) {
  const Value* member = type.lookup(method);
  return member != nullptr && member->as<Native>() == nullptr;
}

/// Whether `metaclass` has a say in what a class holds.
bool takes_part(const Class& metaclass) {
  return is_written_in_source(metaclass, TSENSOR_NAME("__new__")) ||
         is_written_in_source(metaclass, TSENSOR_NAME("__init__")) ||
         is_written_in_source(metaclass, TSENSOR_NAME("__prepare__")) ||
         (metaclass.metaclass && !metaclass.metaclass->is_model);
}

void link_body(Class& type, Frame& body) {
  type.is_model = body.module->is_model;
  type.code = &body.code;
  type.frame = &body;
  body.defined_class = &type;
}

void add_member(Class& type, Name name, Value value) {
  const bool is_class_method =
      name == TSENSOR_NAME("__init_subclass__") || name == TSENSOR_NAME("__class_getitem__");
  if (is_class_method && value.as<Function>() != nullptr)
    value = make<Descriptor>(Descriptor::Flavor::ClassMethod, std::move(value));
  type.intercepts_reads = type.intercepts_reads || name == TSENSOR_NAME("__getattribute__");
  type.attributes.set(name, std::move(value));
}

/// Tells a new class's members their names, and its bases that it exists.
void announce(Interpreter& in, const Ref<Class>& type, Arguments options) {
  if (type->metaclass && type->metaclass->has_unknown_base) type->has_unknown_base = true;
  // An order of the metaclass's own is not followed.
  if (type->metaclass && is_written_in_source(*type->metaclass, TSENSOR_NAME("mro"))) {
    type->has_unknown_base = true;
    type->certain_ancestors = 0;
  }
  for (const Namespace::Entry& entry : std::vector(type->attributes.entries()))
    if (entry.value.as<Instance>() != nullptr)
      call_special(in, entry.value, TSENSOR_NAME("__set_name__"), {type, string_of(entry.name)});
  const Member hook = find_member(*type, TSENSOR_NAME("__init_subclass__"), 1);
  if (hook.value->as<Native>() != nullptr) return;
  options.positional.clear();
  call(in, bind_member(in, *hook.value, Value(), type), std::move(options));
}

/// Annotations are not evaluated, so only the names are known. Unbound if there are none.
Value annotated_names(const Code& code) {
  Value names;
  for (const Node* statement : code.body->children) {
    if (statement->kind != NodeKind::AnnAssign || (*statement)[0].kind != NodeKind::Variable)
      continue;
    if (!names.is_bound()) names = make<Dict>();
    names.as<Dict>()->set(string_of((*statement)[0].name), Value::unknown());
  }
  return names;
}

/// The `class` statement, from the evaluation of its bases on.
class Definition {
 public:
  Definition(Activation& act, const Node& statement)
      : in_(act.in),
        code_(*statement.code),
        body_(make<Frame>(code_, act.frame, act.frame->module)) {
    for (const Node* node : statement[1].children) add_argument(act, *node);
    act.node = &statement;
    resolve_bases();
  }

  Value run() {
    const bool is_plain = metaclass_.as<Class>() != nullptr ? !takes_part(*metaclass_.as<Class>())
                                                            : !metaclass_.is_bound();
    if (is_plain) return enter_function(in_, body_), assemble();
    const Value members = run_body_into_mapping();
    Value made;
    {
      const Scoped pending(pending_body, body_.get());
      made = call(in_, metaclass_, with_options({string_of(code_.name), bases(), members}));
    }
    if (!made.is_unknown()) return made;
    // The methods are still worth checking.
    bases_.push_back(Value::unknown());
    metaclass_ = Value();
    return assemble(false);
  }

 private:
  void add_argument(Activation& act, const Node& node) {
    if (node.kind == NodeKind::Keyword) {
      add_option(node.name, evaluate(act, node[0]));
    } else if (node.kind == NodeKind::Starred) {
      const Ref<List> more = collect(in_, evaluate(act, node[0]));
      bases_.insert(bases_.end(), more->items.begin(), more->items.end());
      if (more->is_open()) bases_.push_back(Value::unknown());
    } else if (node.kind == NodeKind::DoubleStarred) {
      const Value mapping = evaluate(act, node[0]);
      const auto* dict = unwrapped(mapping).as<Dict>();
      options_.more_keywords = options_.more_keywords || dict == nullptr || dict->is_open();
      if (options_.more_keywords) return;
      for (const Dict::Entry& entry : dict->entries())
        if (const auto* key = entry.key.as<Str>()) add_option(Name(key->text), entry.value);
    } else {
      bases_.push_back(evaluate(act, node));
    }
  }

  void add_option(Name name, Value value) {
    if (name == TSENSOR_NAME("metaclass"))
      metaclass_ = std::move(value);
    else
      options_.keywords.emplace_back(name, std::move(value));
  }

  void resolve_bases() {
    const Values written = std::exchange(bases_, {});
    for (const Value& base : written) {
      const auto entries =
          base.as<Instance>() != nullptr
              ? call_special(in_, base, TSENSOR_NAME("__mro_entries__"), {Value::tuple(written)})
              : std::nullopt;
      if (const Tuple* tuple = entries ? entries->as<Tuple>() : nullptr)
        bases_.insert(bases_.end(), tuple->items.begin(), tuple->items.end());
      else
        bases_.push_back(base.as<Class>() != nullptr ? base : Value::unknown());
    }
    // Like an unknown base, an unknown metaclass may change anything about the class.
    if (metaclass_.is_unknown()) bases_.push_back(std::exchange(metaclass_, {}));
    if (metaclass_.is_bound() && metaclass_.as<Class>() == nullptr) return;
    Class* winner = winning_metaclass(metaclass_.as<Class>(), bases_);
    metaclass_ = winner != nullptr ? Value(winner) : Value();
  }

  Value bases() const { return Value::tuple(bases_); }

  Arguments with_options(Values positional) const {
    Arguments arguments = options_;
    arguments.positional = std::move(positional);
    return arguments;
  }

  /// What Python puts in the namespace before the body runs.
  template <typename Add>
  void add_implicit_members(const Add& add, bool with_qualified_name) const {
    if (body_->module->is_model) return;
    add(TSENSOR_NAME("__module__"), Value::string(body_->module->name));
    if (with_qualified_name)
      add(TSENSOR_NAME("__qualname__"),
          Value::string(qualified_name(code_.name, body_->parent.get())));
    if (Value names = annotated_names(code_); names.is_bound())
      add(TSENSOR_NAME("__annotations__"), std::move(names));
    if (!code_.docstring.empty()) add(TSENSOR_NAME("__doc__"), Value::unknown(Value::Sort::Text));
  }

  /// Runs the body, and hands the mapping of `__prepare__` each name as it is bound.
  Value run_body_into_mapping() {
    const Value prepare = metaclass_.as<Class>() != nullptr
                              ? get_attribute(in_, metaclass_, TSENSOR_NAME("__prepare__"))
                              : Value();
    Value members = prepare.is_bound()
                        ? call(in_, prepare, with_options({string_of(code_.name), bases()}))
                        : make<Dict>();
    const auto add = [&](Name name, const Value& value) {
      set_item(in_, members, string_of(name), value);
    };
    add_implicit_members(add, true);
    Values seen(code_.slots.size());
    Activation act(in_, body_);
    for (const Node* statement : code_.body->children) {
      if (execute(act, *statement) == Flow::Raise) throw std::exchange(in_.exceptions.raised, {});
      for (std::size_t slot = 0; slot < seen.size(); ++slot) {
        if (body_->slots[slot].identical(seen[slot])) continue;
        seen[slot] = body_->slots[slot];
        if (seen[slot].is_bound())
          add(code_.slots[slot], force(in_, seen[slot]));
        else
          delete_item(in_, members, string_of(code_.slots[slot]));
      }
    }
    return members;
  }

  /// Makes the class straight from the body's variables.
  Ref<Class> assemble(bool announces = true) {
    Ref<Class> type = make_class(in_, code_.name, bases_);
    if (auto* metaclass = metaclass_.as<Class>()) type->metaclass = metaclass;
    link_body(*type, *body_);
    add_implicit_members([&](Name name, Value value) { add_member(*type, name, std::move(value)); },
                         false);
    for (std::size_t slot = 0; slot < code_.slots.size(); ++slot)
      if (body_->slots[slot].is_bound())
        add_member(*type, code_.slots[slot], force(in_, body_->slots[slot]));
    if (announces) announce(in_, type, std::move(options_));
    return type;
  }

  Interpreter& in_;
  const Code& code_;
  const Ref<Frame> body_;
  Values bases_;
  /// Unbound for `type`. It need not be a class.
  Value metaclass_;
  Arguments options_;
};

}  // namespace

std::string qualified_name(Name name, const Frame* scope) {
  std::string text(name.text());
  for (; scope != nullptr && scope->code.kind != Code::Kind::Module; scope = scope->parent.get())
    if (scope->code.kind != Code::Kind::Comprehension)
      text = fmt::format("{}.{}{}", scope->code.name.text(),
                         scope->code.kind == Code::Kind::Class ? "" : "<locals>.", text);
  return text;
}

Ref<Class> make_class(Interpreter& in, Name name, const Values& bases) {
  Ref<Class> type = make<Class>(name);
  type->bases = bases;
  if (bases.empty()) type->bases.emplace_back(builtin_class(in, TSENSOR_NAME("object")));
  std::vector<Lineage> lines;
  Lineage direct;
  for (const Value& value : type->bases) {
    auto* base = value.as<Class>();
    type->has_unknown_base = type->has_unknown_base || base == nullptr || base->has_unknown_base;
    if (base == nullptr) continue;
    direct.push_back(base);
    Lineage& line = lines.emplace_back(1, base);
    for (const Ref<Class>& ancestor : base->ancestors) line.push_back(ancestor.get());
  }
  if (direct.empty()) direct.push_back(builtin_class(in, TSENSOR_NAME("object")).get());
  lines.push_back(std::move(direct));
  type->ancestors = linearize(std::move(lines));
  if (type->has_unknown_base) type->certain_ancestors = count_certain_ancestors(*type);
  type->metaclass = winning_metaclass(nullptr, bases);
  return type;
}

Value new_class_from(Interpreter& in, Class& metaclass, Arguments arguments) {
  const auto* name = unwrapped(arguments[0]).as<Str>();
  const auto* bases = unwrapped(arguments[1]).as<Tuple>();
  const auto* members = unwrapped(arguments[2]).as<Dict>();
  if (bases == nullptr || members == nullptr || members->is_open()) return Value::unknown();
  Class* winner = winning_metaclass(&metaclass, bases->items);
  if (winner != nullptr && winner != &metaclass &&
      is_written_in_source(*winner, TSENSOR_NAME("__new__"))) {
    arguments.positional.insert(arguments.positional.begin(), winner);
    return call(in, Value(*winner->lookup(TSENSOR_NAME("__new__"))), std::move(arguments));
  }
  const Ref<Class> type = make_class(in, Name(name != nullptr ? name->text : "?"), bases->items);
  type->metaclass = winner;
  const bool is_for_pending_body = pending_body != nullptr && !pending_body->defined_class &&
                                   (type->metaclass || type->name == pending_body->code.name);
  if (is_for_pending_body) link_body(*type, *pending_body);
  for (const Dict::Entry& entry : members->entries())
    if (const auto* key = entry.key.as<Str>(); key != nullptr && key->text != "__qualname__")
      add_member(*type, Name(key->text), entry.value);
  announce(in, type, std::move(arguments));
  return type;
}

Value define_class(Activation& act, const Node& statement) {
  Interpreter& in = act.in;
  Value made = Definition(act, statement).run();
  auto* type = made.as<Class>();
  if (type != nullptr && type->code == statement.code &&
      type->code->file == in.loaded.main_source &&
      in.coverage.defined_classes.insert(type->code).second)
    in.coverage.classes.emplace_back(type);
  return made;
}

}  // namespace tsensor
