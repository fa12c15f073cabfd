#include "interpreter/python/magic_effects.hpp"

#include "interpreter/modules/modules.hpp"
#include "interpreter/modules/standard_modules.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/python/unknowns.hpp"
#include "interpreter/syntax/magics.hpp"

namespace tsensor {
namespace {

/// Whether `name` is a variable that unseen code may give another meaning. Whoever binds `np` or
/// `torch` again binds it to the same module.
bool may_be_rebound(Interpreter& in, Name name) {
  const Value* own = in.loaded.main->attributes.find(name);
  if (own == nullptr || name.text().starts_with("__")) return false;
  const Value value = force(in, Value(*own));
  return value.as<Module>() == nullptr || !value.identical(prelude_value(in, name));
}

void rebind_everything(Interpreter& in) {
  Module& main = *in.loaded.main;
  const std::vector<Namespace::Entry> entries = main.attributes.entries();
  for (const Namespace::Entry& entry : entries) {
    if (may_be_rebound(in, entry.name)) main.set(entry.name, Value::unknown());
  }
  main.star_imports.clear();
  for (const std::string_view name : kShadowedBuiltins) main.set(Name(name), Value::unknown());
  note_unmodelled(in, "what this IPython command binds");
}

}  // namespace

Value ipython_builtin(Activation& act, Name name) {
  if (act.frame->code.file->cells.empty()) return {};
  if (name == "display") return named_unknown(act.in, "IPython.display.display");
  return name == "get_ipython" || name == "In" || name == "Out" ? Value::unknown() : Value();
}

Value evaluate_magic(Activation& act, const Node& magic) {
  Interpreter& in = act.in;
  if (magic.children[2] != nullptr) evaluate(act, magic[2]);
  act.node = &magic;
  const auto reaches = [&](unsigned reach) {
    return (static_cast<unsigned>(magic.integer) & reach) != 0;
  };
  Module& main = *in.loaded.main;
  for (const Node* variable : magic[1].children) {
    if (!may_be_rebound(in, variable->name)) continue;
    forget(in, force(in, Value(*main.attributes.find(variable->name))));
    if (reaches(syntax::kRebindsMentioned)) main.set(variable->name, Value::unknown());
  }
  for (const Node* variable : magic[0].children) {
    if (main.attributes.find(variable->name) == nullptr || may_be_rebound(in, variable->name)) {
      main.set(variable->name, Value::unknown());
    }
  }
  if (reaches(syntax::kRebindsAnything)) rebind_everything(in);
  if (reaches(syntax::kRebindsAnything | syntax::kRebindsMentioned)) {
    main.will_write();
    main.attributes.is_open = true;
  }
  if (reaches(syntax::kChangesFolder)) {
    call(in, model_member(in, "os", TSENSOR_NAME("chdir")), Values{Value::unknown()});
  }
  in.note_uncertainty();
  return Value::unknown();
}

}  // namespace tsensor
