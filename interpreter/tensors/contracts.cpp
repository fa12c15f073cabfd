#include "interpreter/tensors/contracts.hpp"

#include <algorithm>

#include "interpreter/paths/sites.hpp"
#include "interpreter/tensors/annotations.hpp"
#include "interpreter/tensors/tensors.hpp"

namespace tsensor {

struct ContractCache {
  std::unordered_map<const Node*, std::optional<Contract>> contracts;
  std::unordered_map<const Code*, bool> functions;
  /// Annotations that were written as strings.
  std::vector<std::unique_ptr<SourceFile>> quoted;
};

namespace {

ContractCache& cache_of(Interpreter& in) {
  if (!in.syntax_facts.contracts) in.syntax_facts.contracts = std::make_shared<ContractCache>();
  return *in.syntax_facts.contracts;
}

const Node* unquoted(Interpreter& in, const Node* annotation) {
  if (annotation->kind != NodeKind::Text ||
      annotation->text.find_first_of("'\"") == std::string_view::npos)
    return annotation;
  const SourceFile& parsed = *cache_of(in).quoted.emplace_back(
      std::make_unique<SourceFile>("", std::string(annotation->text)));
  const auto statements = parsed.top().body->children;
  const bool is_expression = statements.size() == 1 && statements[0]->kind == NodeKind::Expression;
  return is_expression ? statements[0]->children[0] : annotation;
}

const Contract* contract_at(Interpreter& in, const SourceFile* file, const Node* annotation) {
  if (annotation == nullptr) return nullptr;
  const auto [entry, is_new] = cache_of(in).contracts.try_emplace(annotation);
  if (is_new) entry->second = read_contract({file, unquoted(in, annotation)});
  return entry->second ? &*entry->second : nullptr;
}

/// Checks values against contracts, and binds the names that it meets.
class Checker {
 public:
  /// With `declares`, a name that an Unknown brings in stands for every size.
  Checker(Interpreter& in, SizeNames& names, std::string subject, bool declares)
      : in_(in), names_(names), subject_(std::move(subject)), declares_(declares) {}

  /// The value, with what the contract adds to it.
  Value check(const Contract& contract, const Value& value) {
    if (!contract.parts.empty()) return check_parts(contract, value);
    if (value.is_unknown(Value::Sort::Any) && !contract.may_be_none && contract.library)
      return declare(contract);
    if (const Tensor* tensor = tensor_of(value)) check_tensor(contract, *tensor);
    return value;
  }

 private:
  Value check_parts(const Contract& contract, const Value& value) {
    const auto* tuple = value.as<Tuple>();
    const bool is_unknown = value.is_unknown(Value::Sort::Any) && !contract.may_be_none;
    if (!is_unknown && (tuple == nullptr || tuple->items.size() != contract.parts.size()))
      return value;
    Values items;
    for (const std::optional<Contract>& part : contract.parts) {
      const Value item = is_unknown ? Value::unknown() : tuple->items[items.size()];
      items.push_back(part ? check(*part, item) : item);
    }
    return Value::tuple(std::move(items));
  }

  Size named_size(std::string_view name) {
    const auto found = names_.sizes.find(name);
    if (found != names_.sizes.end()) return found->second;
    return names_.sizes[std::string(name)] = declares_ ? Size::declared(name) : Size::unknown();
  }

  Value declare(const Contract& contract) {
    const Library library = contract.library.value_or(Library::NumPy);
    Tensor tensor{.dtype = contract.dtype,
                  .library = library,
                  .device = library == Library::Torch ? Device::Unknown : Device::Cpu};
    if (contract.family == "Int") tensor.dtype = dialect_of(library).default_int;
    // A value that was made elsewhere may have any strides.
    tensor.exact_strides = declares_;
    for (const AxisSpec& axis : contract.axes) {
      const bool is_exact = !axis.text.empty() && !axis.may_be_one;
      if (!axis.is_run) {
        const auto size =
            is_exact ? evaluate_size(axis.text,
                                     [this](std::string_view name) { return named_size(name); })
                     : std::nullopt;
        tensor.shape.sizes.push_back(size ? *size : Size::unknown());
        continue;
      }
      const Shape run = is_exact ? names_.runs.try_emplace(std::string(axis.text), Shape::unknown())
                                       .first->second.resolved()
                                 : Shape::unknown();
      if (run.is_open())
        tensor.shape = Shape(Sizes(), tensor.shape.listed() == 0 ? run.run : Size::unknown());
      tensor.shape.sizes.append(run.sizes);
    }
    return tensor_value(std::move(tensor));
  }

  [[noreturn]] void violate(const Contract& contract, const std::string& found,
                            const std::string& detail,
                            std::optional<std::pair<Size, Size>> clash = std::nullopt) const {
    throw_failure(in_,
                  {Fault::ContractViolation,
                   fmt::format("{} has {}, but is declared {}[\"{}\"]{}", subject_, found,
                               contract.family, contract.shape, detail),
                   clash, "TypeError"},
                  Library::NumPy);
  }

  void check_tensor(const Contract& contract, const Tensor& tensor) {
    if (in_.site != nullptr) in_.site->is_operation = true;
    const bool fits_dtype =
        (contract.kinds >> static_cast<unsigned>(kind_of(tensor.dtype)) & 1U) != 0 &&
        (contract.dtype == DType::Unknown || contract.dtype == tensor.dtype);
    if (tensor.dtype != DType::Unknown && !fits_dtype)
      violate(contract, fmt::format("dtype {}", tensor.dtype), "");

    Shape shape = tensor.shape.resolved();
    const std::vector<AxisSpec>& axes = contract.axes;
    const int before = static_cast<int>(
        std::find_if(axes.begin(), axes.end(), [](const AxisSpec& axis) { return axis.is_run; }) -
        axes.begin());
    const bool has_run = before < std::ssize(axes);
    const int fixed = static_cast<int>(axes.size()) - (has_run ? 1 : 0);
    const int after = fixed - before;
    if (has_run ? less(shape.rank(), fixed) == Truth::Yes : equal(shape.rank(), fixed) == Truth::No)
      violate(contract, "shape " + shape.to_string(),
              fmt::format(", which has {}{} axes", has_run ? "at least " : "", fixed));
    if (shape.is_open()) {
      mark_undecided(in_);
      shape = has_run ? assume_min_rank(shape, after) : assume_rank(shape, fixed);
    }
    // Names come first, since arithmetic may use one that a later axis binds.
    for (const bool takes_names : {true, false}) {
      for (int i = 0; i < std::ssize(axes); ++i) {
        if (axes[i].is_run || axes[i].is_name() != takes_names || (i < before && shape.is_open()))
          continue;
        check_axis(contract, shape, axes[i],
                   shape[i < before ? i : i - static_cast<int>(axes.size())]);
      }
    }
    if (!has_run || (shape.is_open() && before > 0)) return;
    const auto middle = std::span<const Size>(shape.sizes).subspan(before, shape.listed() - fixed);
    check_run(contract, shape, axes[before], Shape(Sizes(middle), shape.run));
  }

  void check_axis(const Contract& contract, const Shape& shape, const AxisSpec& axis, Size size) {
    if (axis.text.empty() || (axis.may_be_one && equal(size, 1) != Truth::No &&
                              !(size.is_spelled() && !size.is_number())))
      return;
    if (axis.is_name() && names_.sizes.try_emplace(std::string(axis.text), size).second) return;
    const std::optional<Size> wanted = evaluate_size(axis.text, [this](std::string_view name) {
      const auto found = names_.sizes.find(name);
      return found != names_.sizes.end() ? std::optional(found->second) : std::nullopt;
    });
    const Truth agrees = wanted ? fits(size, *wanted) : Truth::Unknown;
    if (agrees == Truth::Unknown) mark_undecided(in_);
    if (!wanted || agrees == Truth::Yes) return;
    if (agrees == Truth::Unknown) return axis.may_be_one ? void() : assume_equal(size, *wanted);
    const std::string value = wanted->resolved().to_string();
    violate(contract, "shape " + shape.to_string(),
            value == axis.text ? fmt::format(": {} is not {}", size, value)
                               : fmt::format(": {} is {} here, not {}", axis.text, value, size),
            std::pair(size, *wanted));
  }

  void check_run(const Contract& contract, const Shape& shape, const AxisSpec& axis,
                 const Shape& run) {
    if (axis.text.empty() || axis.may_be_one) return;
    const auto [entry, is_new] = names_.runs.try_emplace(std::string(axis.text), run);
    if (is_new) return;
    const Shape wanted = entry->second.resolved();
    bool agrees = equal(wanted.rank(), run.rank()) != Truth::No;
    for (int back = 1; agrees && back <= std::min(wanted.listed(), run.listed()); ++back)
      agrees = fits(wanted[-back], run[-back]) != Truth::No;
    if (!agrees)
      violate(contract, "shape " + shape.to_string(),
              fmt::format(": *{} is {} here, not {}", axis.text, wanted, run));
    if (!is_equal(wanted, run).is(1)) mark_undecided(in_);
  }

  Interpreter& in_;
  SizeNames& names_;
  std::string subject_;
  bool declares_;
};

}  // namespace

Place field_annotation(const Class& type, Name name) {
  const auto search = [name](const Class& owner) -> Place {
    if (owner.code == nullptr || owner.is_model) return {};
    for (const Node* statement : owner.code->body->children)
      if (statement->kind == NodeKind::AnnAssign && (*statement)[0].name == name)
        return {owner.code->file, &(*statement)[1]};
    return {};
  };
  Place found = search(type);
  for (const Ref<Class>& ancestor : type.ancestors)
    if (found.node == nullptr) found = search(*ancestor);
  return found;
}

bool has_contracts(Interpreter& in, const Code& code) {
  const auto [entry, is_new] = cache_of(in).functions.try_emplace(&code);
  if (is_new)
    entry->second =
        contract_at(in, code.file, code.result_annotation) != nullptr ||
        std::any_of(code.parameters.begin(), code.parameters.end(), [&](const Parameter& each) {
          return contract_at(in, code.file, each.annotation) != nullptr;
        });
  return entry->second;
}

std::unique_ptr<SizeNames> check_arguments(Interpreter& in, Frame& frame) {
  const Code& code = frame.code;
  if (!has_contracts(in, code)) return nullptr;
  auto names = std::make_unique<SizeNames>();
  // Tensors bind the names before Unknowns take them.
  for (const bool takes_unknowns : {false, true}) {
    for (std::size_t i = 0; i < code.parameters.size(); ++i) {
      const Parameter& parameter = code.parameters[i];
      const Contract* contract = contract_at(in, code.file, parameter.annotation);
      const bool is_variadic = parameter.kind == Parameter::Kind::Rest ||
                               parameter.kind == Parameter::Kind::RestKeywords;
      if (contract == nullptr || is_variadic || frame.slots[i].is_unknown() != takes_unknowns)
        continue;
      Checker checker(in, *names,
                      fmt::format("the argument {} of {}", parameter.name.text(), code.name.text()),
                      false);
      frame.slots[i] = checker.check(*contract, frame.slots[i]);
    }
  }
  return names;
}

Value check_result(Activation& act, const Node& expression, const Value& result) {
  const Code& code = act.frame->code;
  const Contract* contract = contract_at(act.in, code.file, code.result_annotation);
  if (contract == nullptr) return result;
  const Operand operand{&expression, result};
  return at_site(act, expression, {&operand, 1}, Value(), [&] {
    SizeNames names = *act.size_names;
    return Checker(act.in, names, fmt::format("the result of {}", code.name.text()), false)
        .check(*contract, result);
  });
}

Value check_variable(Activation& act, const Node& statement, const Value& value) {
  Interpreter& in = act.in;
  const Code& code = act.frame->code;
  const Node& target = statement[0];
  const Contract* contract =
      code.kind != Code::Kind::Class ? contract_at(in, code.file, &statement[1]) : nullptr;
  if (contract == nullptr) return value;
  if (!value.is_bound() && (target.kind != NodeKind::Variable || act.loop != nullptr)) return value;
  if (code.kind != Code::Kind::Module && !act.size_names)
    act.size_names = std::make_unique<SizeNames>();
  SizeNames& shared = code.kind == Code::Kind::Module
                          ? in.module_size_names[act.frame->module.get()]
                          : *act.size_names;
  // A name that is bound in a loop or on one path may be something else the next time.
  SizeNames own = shared;
  SizeNames& names = act.loop != nullptr || act.is_branched() ? own : shared;
  Checker checker(in, names, std::string(code.file->text_of(target.span)), true);
  if (!value.is_bound()) return checker.check(*contract, Value::unknown());
  const Operand operand{statement.children[2], value};
  return at_site(act, statement[2], {&operand, 1}, Value(),
                 [&] { return checker.check(*contract, value); });
}

Value check_field(Interpreter& in, const Instance& instance, Name name, const Value& value) {
  if (tensor_of(value) == nullptr && !value.is_unknown()) return value;
  const auto contract_of = [&](Name field) {
    const Place annotation = field_annotation(*instance.type, field);
    return contract_at(in, annotation.file, annotation.node);
  };
  const Contract* contract = contract_of(name);
  if (contract == nullptr) return value;
  SizeNames names;
  const auto check = [&](const Contract& declared, Name field, const Value& held) {
    return Checker(in, names,
                   fmt::format("the field {} of {}", field.text(), instance.type->name.text()),
                   false)
        .check(declared, held);
  };
  // The fields share their names when a dataclass is made; later they may change one at a time.
  if (in.activation->is_model && instance.attributes.find(name) == nullptr)
    for (const Namespace::Entry& entry : instance.attributes.entries())
      if (const Contract* other =
              tensor_of(entry.value) != nullptr ? contract_of(entry.name) : nullptr)
        check(*other, entry.name, entry.value);
  return check(*contract, name, value);
}

Value declared_value(Interpreter& in, Place annotation, SizeNames& names) {
  const Contract* contract = contract_at(in, annotation.file, annotation.node);
  if (contract == nullptr) return {};
  return Checker(in, names, "", true).check(*contract, Value::unknown());
}

Value declared_record(Interpreter& in, const Value& type) {
  auto* owner = type.as<Class>();
  if (owner == nullptr || owner->code == nullptr || owner->is_model) return {};
  const Ref<Instance> record = make<Instance>(owner);
  SizeNames names;
  for (const Node* statement : owner->code->body->children) {
    if (statement->kind != NodeKind::AnnAssign) continue;
    const Value field = declared_value(in, {owner->code->file, &(*statement)[1]}, names);
    if (field.is_bound()) record->set((*statement)[0].name, field);
  }
  if (record->attributes.entries().empty()) return {};
  record->attributes.is_open = true;
  // A named tuple's items are not followed.
  if (owner->lookup(TSENSOR_NAME("_fields")) != nullptr) return {};
  return record;
}

}  // namespace tsensor
