// The `match` statement.
#include <algorithm>

#include "interpreter/paths/control.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/syntax/targets.hpp"

namespace tsensor {
namespace {

Size matches(Activation& act, const Node& pattern, const Value& subject);

/// For a subject that is not known well enough: it may match, and the captures are Unknown.
Size may_match(Activation& act, const Node& pattern) {
  for (const Node* variable : bound_variables(pattern))
    store_variable(act, *variable, Value::unknown());
  return Size::unknown_flag();
}

/// Whether `subject` is an object that may be registered as a sequence or a mapping.
bool may_be_container(const Value& subject) {
  const auto* instance = subject.as<Instance>();
  return instance != nullptr &&
         (instance->type->has_unknown_base || instance->payload.is_unknown() ||
          instance->type->lookup(TSENSOR_NAME("__getitem__")) != nullptr);
}

Size matches_sequence(Activation& act, const Node& pattern, const Value& subject) {
  const auto* tuple = unwrapped(subject).as<Tuple>();
  const auto* list = unwrapped(subject).as<List>();
  if (tuple == nullptr && (list == nullptr || list->is_open())) {
    const bool may_be_sequence = list != nullptr || subject.is_unknown() ||
                                 may_be_container(subject) || subject.as<OpenShape>() != nullptr ||
                                 subject.as<Range>() != nullptr;
    return may_be_sequence ? may_match(act, pattern) : 0;
  }
  const Values items = tuple != nullptr ? tuple->items : list->items;
  const auto parts = pattern.children;
  const bool has_star = std::any_of(parts.begin(), parts.end(), [](const Node* part) {
    return part->kind == NodeKind::StarPattern;
  });
  if (has_star ? items.size() + 1 < parts.size() : items.size() != parts.size()) return 0;
  Size all = 1;
  auto next = items.begin();
  for (const Node* part : parts) {
    if (part->kind != NodeKind::StarPattern) {
      all = all * matches(act, *part, *next++);
      continue;
    }
    const auto first = std::exchange(next, next + (std::ssize(items) + 1 - std::ssize(parts)));
    if (part->children[0] != nullptr)
      store_variable(act, (*part)[0], Value::list(Values(first, next)));
  }
  return all;
}

Size matches_mapping(Activation& act, const Node& pattern, const Value& subject) {
  const auto* dict = unwrapped(subject).as<Dict>();
  if (dict == nullptr && !subject.is_unknown() && !may_be_container(subject)) return 0;
  if (dict == nullptr || dict->is_open()) return may_match(act, pattern);
  const Ref<Dict> rest = make<Dict>(*dict);
  Size all = 1;
  for (const Node* pair : pattern.children.subspan(1)) {
    const Node& key_node = (*pair)[0];
    const Value key =
        evaluate(act, key_node.kind == NodeKind::ValuePattern ? key_node[0] : key_node);
    if (!Dict::is_definite(key)) return may_match(act, pattern);
    const Value* value = dict->find(key);
    if (value == nullptr) return 0;
    all = all * matches(act, (*pair)[1], *value);
    rest->erase(key);
  }
  if (pattern.children[0] != nullptr) store_variable(act, pattern[0], rest);
  return all;
}

Size matches_class(Activation& act, const Node& pattern, const Value& subject) {
  Interpreter& in = act.in;
  const Value type = evaluate(act, pattern[0]);
  const Truth is_member = is_instance(in, subject, type);
  if (is_member != Truth::Yes) return is_member == Truth::No ? Size(0) : may_match(act, pattern);
  Size all = 1;
  std::int64_t position = 0;
  for (const Node* part : pattern.children.subspan(1)) {
    if (part->kind == NodeKind::Keyword) {
      const std::optional<Value> value = find_attribute(in, subject, part->name);
      all = value ? all * matches(act, (*part)[0], *value) : 0;
    } else if (subject.as<Instance>() == nullptr) {
      all = all * matches(act, *part, subject);
    } else {
      const Value names =
          find_attribute(in, type, TSENSOR_NAME("__match_args__")).value_or(Value::unknown());
      const Value name = get_item(in, names, Value::integer(position++));
      const auto* text = name.as<Str>();
      all = all * matches(act, *part,
                          text != nullptr ? get_attribute(in, subject, Name(text->text))
                                          : Value::unknown());
    }
  }
  return all;
}

Size matches(Activation& act, const Node& pattern, const Value& subject) {
  switch (pattern.kind) {
    case NodeKind::ValuePattern: {
      const bool is_singleton =
          pattern[0].kind == NodeKind::None || pattern[0].kind == NodeKind::Bool;
      return truthiness(act.in, binary(act.in, is_singleton ? Operator::Is : Operator::Equal,
                                       subject, evaluate(act, pattern[0])));
    }
    case NodeKind::CapturePattern: {
      const Size inner = pattern.children[0] != nullptr ? matches(act, pattern[0], subject) : 1;
      if (pattern.children[1] != nullptr && !inner.is(0)) store_variable(act, pattern[1], subject);
      return inner;
    }
    case NodeKind::OrPattern: {
      Size none = 1;
      for (const Node* option : pattern.children)
        if (!none.is(0)) none = none * (Size(1) - matches(act, *option, subject));
      if (decide(none) == Truth::Unknown) may_match(act, pattern);
      return Size(1) - none;
    }
    case NodeKind::SequencePattern:
      return matches_sequence(act, pattern, subject);
    case NodeKind::MappingPattern:
      return matches_mapping(act, pattern, subject);
    case NodeKind::ClassPattern:
      return matches_class(act, pattern, subject);
    default:
      return may_match(act, pattern);
  }
}

Flow try_cases(Activation& act, const Node& statement, std::int64_t index, const Value& subject) {
  if (index == std::ssize(statement.children)) return Flow::Next;
  const Node& option = statement[index];
  Size condition = matches(act, option[0], subject);
  if (option.children[1] != nullptr) {
    const Value guarded = choose(
        act, condition, [&] { return Value::condition(test(act, option[1])); },
        [] { return Value::boolean(false); });
    condition = condition * guarded.size();
  }
  return branch(
      act, condition, [&] { return suspend_at(act, execute(act, option[2]), {index}); },
      [&] { return try_cases(act, statement, index + 1, subject); });
}

}  // namespace

Flow execute_match(Activation& act, const Node& statement) {
  if (!act.is_resuming) return try_cases(act, statement, 1, evaluate(act, statement[0]));
  const Cursor cursor = resume_point(act);
  return suspend_at(act, execute(act, statement[cursor.position][2]), cursor);
}

}  // namespace tsensor
