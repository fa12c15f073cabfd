#include "interpreter/values/joiner.hpp"

#include <algorithm>

#include "interpreter/values/containers.hpp"
#include "interpreter/values/functions.hpp"
#include "interpreter/values/heap.hpp"
#include "interpreter/values/losses.hpp"
#include "interpreter/values/native.hpp"
#include "interpreter/values/tensor_object.hpp"

namespace tsensor {
namespace {

bool is_numpy_integer(const Value& value) {
  const Tensor* scalar = tensor_of(value);
  return scalar != nullptr && scalar->library == Library::NumPy && scalar->dtype == DType::Int64 &&
         scalar->shape.rank().is(0) && !is_reference(value);
}

constexpr int kMaxJoinDepth = 8;
/// Conditions are multiplied at each join, so only this many alternatives keep theirs.
constexpr std::size_t kMostRelatedAlternatives = 4;
/// Joins gather no more than this many, since each use of the value follows them all.
constexpr std::size_t kMostGatheredAlternatives = 12;

Value::Sort sort_of(const Value& value) {
  if (value.is_unknown()) return value.sort();
  if (value.is(Value::Tag::Float)) return Value::Sort::Float;
  const auto* text = value.as<Str>();
  return text != nullptr && !text->is_bytes ? Value::Sort::Text : Value::Sort::Any;
}

Size anonymous_like(Size size) {
  if (size.is_spelled()) return size;
  return range_of(size).low >= 0 ? Size::unknown() : Size::unknown_integer();
}

bool are_identical(const Values& left, const Values& right) {
  return std::ranges::equal(left, right, &Value::identical);
}

/// Whether two objects of one kind are copies that behave alike, as two reads of a method are.
bool are_same_callable(const Value& mine, const Value& theirs) {
  if (const auto* method = mine.as<BoundMethod>())
    return method->self.identical(theirs.as<BoundMethod>()->self) &&
           method->function.identical(theirs.as<BoundMethod>()->function);
  const Function& first = *mine.as<Function>();
  const Function& second = *theirs.as<Function>();
  return &first.code == &second.code && first.parent.get() == second.parent.get() &&
         first.works_in_place == second.works_in_place &&
         are_identical(first.defaults, second.defaults) && first.attributes.entries().empty() &&
         second.attributes.entries().empty();
}

/// Whether a condition is a number, a flag or a flag's opposite.
bool is_simple(const Alternative& alternative) {
  const Size condition = alternative.condition;
  if (condition.kind() != Size::Kind::Polynomial) return true;
  const Terms terms = Symbols::current().terms_of(condition);
  return terms.size() == 2 && terms[0].factors.size() + terms[1].factors.size() == 1;
}

/// The conditions of many alternatives are about to be dropped, and are not worth deciding.
Alternatives candidates_of(const Value& value) {
  const bool has_many =
      value.has_alternatives() && every_alternative(value).size() > kMostRelatedAlternatives;
  return has_many ? every_alternative(value) : alternatives_of(value);
}

bool is_optional_value(const Value& none, const Value& value) {
  return none.is_none() && !value.is_unknown();
}

}  // namespace

bool Joiner::covers(Size theirs, Size mine) const {
  return theirs.identical(mine) || (Symbols::is_fresh_since(theirs, since.serial) &&
                                    range_of(theirs).low <= range_of(mine).low);
}

Size Joiner::join_size(Size mine, Size theirs) {
  const Size joined = tsensor::join(mine, theirs);
  widened = widened || !covers(theirs, joined);
  return joined;
}

void Joiner::compare(const Tensor& joined, const Tensor& theirs) {
  const Shape before = theirs.shape.resolved();
  bool is_same = joined.dtype == theirs.dtype && joined.device == theirs.device &&
                 joined.has_data() == theirs.has_data() &&
                 joined.exact_strides == theirs.exact_strides &&
                 joined.shape.listed() == before.listed() && covers(before.run, joined.shape.run);
  for (int axis = 0; is_same && axis < before.listed(); ++axis)
    is_same = covers(before[axis], joined.shape[axis]);
  widened = widened || !is_same;
}

Size Joiner::is_mine() {
  if (!is_mine_) is_mine_ = is_theirs ? Size(1) - *is_theirs : Size::unknown_flag();
  return *is_mine_;
}

Value Joiner::join(const Value& mine, const Value& theirs) {
  if (mine.identical(theirs) || !mine.is_bound()) return theirs;
  // A name that only one path binds can only be read on that path.
  if (!theirs.is_bound()) {
    widened = true;
    return mine;
  }
  const LossScope scope(mine, theirs);
  if (gives_up || depth_ >= kMaxJoinDepth || mine.is_failed() || theirs.is_failed() ||
      mine.is_shifting() || theirs.is_shifting())
    return give_up(mine, theirs);
  work::count(work::kVisit);
  ++depth_;
  Value joined = unite(mine, theirs);
  if (!joined.is_bound()) joined = offer_both(mine, theirs);
  --depth_;
  return joined;
}

Value Joiner::join_elements(const Value& mine, const Value& theirs) {
  const bool outer = std::exchange(is_within_many_, true);
  Value joined = join(mine, theirs);
  is_within_many_ = outer;
  return joined;
}

Value Joiner::give_up(const Value& mine, const Value& theirs) {
  lose(mine);
  lose(theirs);
  Value::Sort sort = sort_of(mine) == sort_of(theirs) ? sort_of(mine) : Value::Sort::Any;
  if (mine.is_failed() || theirs.is_failed()) sort = Value::Sort::Failed;
  widened = widened || !theirs.is_unknown(sort) || theirs.has_alternatives();
  has_replaced_unknown = true;
  const bool shifts = sort == Value::Sort::Any && (mine.is_shifting() || theirs.is_shifting());
  return shifts ? Value::shifting() : Value::unknown(sort);
}

Value Joiner::offer_both(const Value& mine, const Value& theirs) {
  Alternatives offered = candidates_of(theirs);
  const Alternatives added = candidates_of(mine);
  const std::size_t most = std::max({offered.size(), added.size(), kMostGatheredAlternatives});
  const bool stays_related = !is_widening() && !is_within_many_ &&
                             offered.size() + added.size() <= kMostRelatedAlternatives &&
                             std::ranges::all_of(offered, is_simple) &&
                             std::ranges::all_of(added, is_simple);
  const Size here = stays_related ? is_mine() : 0;
  if (stays_related)
    for (Alternative& each : offered) each.condition = each.condition * (Size(1) - here);
  const auto known = std::ssize(offered);
  for (const Alternative& each : added) {
    const auto is_same = [&](const Alternative& other) {
      return other.value.identical(each.value);
    };
    const auto takes_in = [&](Alternative& other) {
      Value united = unite(each.value, other.value);
      return united.is_bound() && (other.value = std::move(united), true);
    };
    const auto old = std::span(offered).first(known);
    auto home = std::ranges::find_if(old, is_same);
    if (home == old.end()) home = std::ranges::find_if(old, takes_in);
    if (home != old.end()) {
      home->condition = home->condition + each.condition * here;
      continue;
    }
    // An object that another has taken in is that other one from now on.
    const auto merged =
        each.value.is(Value::Tag::Object) ? unions_.find(each.value.object()) : unions_.end();
    offered.push_back(
        {each.condition * here, merged != unions_.end() ? merged->second.whole : each.value});
    widened = true;
  }
  if (offered.size() == 1) return offered[0].value;
  const bool is_worth_keeping =
      std::ranges::any_of(offered, is_reference, &Alternative::value) ||
      (offered.size() == 2 && (is_optional_value(offered[0].value, offered[1].value) ||
                               is_optional_value(offered[1].value, offered[0].value)));
  if (!is_worth_keeping || offered.size() > most) return give_up(mine, theirs);
  if (!stays_related) free_conditions(offered);
  widened = widened || !Symbols::is_fresh_since(theirs.size(), since.serial);
  return choice_of(std::move(offered));
}

Value Joiner::unite(const Value& mine, const Value& theirs) {
  if (mine.has_alternatives() || theirs.has_alternatives()) return {};
  const bool are_objects = mine.is(Value::Tag::Object) && theirs.is(Value::Tag::Object);
  if (are_objects && mine.object()->kind() == theirs.object()->kind())
    if (Value united = unite_objects(mine, theirs); united.is_bound()) return united;
  if (mine.is(Value::Tag::Int) && theirs.is(Value::Tag::Int)) {
    Value joined = Value::integer(join_size(mine.size(), theirs.size()));
    joined.set_measured(mine.is_measured() && theirs.is_measured());
    return joined;
  }
  // What works on both an int and a NumPy integer, as on an action that may be random, works on the
  // int.
  if ((mine.is(Value::Tag::Int) && is_numpy_integer(theirs)) ||
      (is_numpy_integer(mine) && theirs.is(Value::Tag::Int))) {
    widened = widened || !theirs.is(Value::Tag::Int);
    const Size other = theirs.is(Value::Tag::Int) ? theirs.size() : Size::unknown_integer();
    return Value::integer(join_size(Size::unknown_integer(), other));
  }
  if (mine.is(Value::Tag::Bool) && theirs.is(Value::Tag::Bool)) {
    widened = widened || !Symbols::is_fresh_since(theirs.size(), since.serial);
    const bool is_flag = mine.size().is_number() && theirs.size().is_number() && !is_widening() &&
                         !is_within_many_ && !mine.identical(theirs);
    if (!is_flag) return Value::boolean(Truth::Unknown);
    return Value::condition(mine.size().is(1) ? is_mine() : Size(1) - is_mine());
  }
  if (mine.is(Value::Tag::DType) && theirs.is(Value::Tag::DType) && mine.dtype() == theirs.dtype())
    return mine;
  if (is_reference(mine) || is_reference(theirs) || is_optional_value(mine, theirs) ||
      is_optional_value(theirs, mine))
    return {};
  return give_up(mine, theirs);
}

Value Joiner::unite_objects(const Value& mine, const Value& theirs) {
  switch (mine.object()->kind()) {
    case ObjectKind::Str:
      return mine.as<Str>()->text == theirs.as<Str>()->text ? mine : Value();
    case ObjectKind::Tuple: {
      const Tuple& first = *mine.as<Tuple>();
      const Tuple& second = *theirs.as<Tuple>();
      if (first.items.size() != second.items.size() || !work::afford(std::ssize(first.items) * 2))
        return {};
      Values items;
      items.reserve(first.items.size());
      // The copies keep an item of a shared tuple from passing for one that nothing else holds.
      const Values held = mine.object()->is_shared() ? first.items : Values();
      const Values also_held = theirs.object()->is_shared() ? second.items : Values();
      for (std::size_t i = 0; i < first.items.size(); ++i)
        items.push_back(join(first.items[i], second.items[i]));
      const Ref<Tuple> joined = make<Tuple>(std::move(items));
      if (first.shape_of == second.shape_of) joined->shape_of = first.shape_of;
      return joined;
    }
    case ObjectKind::Tensor: {
      if (tensor_of(mine)->library != tensor_of(theirs)->library) return {};
      if (is_reference(mine) && is_reference(theirs)) return unite_mutable(mine, theirs);
      // The runtime keeps track of the data that a copy shares.
      Value copy = mine.object()->snapshot();
      copy.object()->join_state(*theirs.object(), *this);
      return copy;
    }
    case ObjectKind::Function:
    case ObjectKind::BoundMethod:
      return are_same_callable(mine, theirs) ? theirs : Value();
    case ObjectKind::Dict:
      if (mine.as<Dict>()->flavor() != theirs.as<Dict>()->flavor()) return {};
      return unite_mutable(mine, theirs);
    case ObjectKind::Instance:
      if (mine.as<Instance>()->type.get() != theirs.as<Instance>()->type.get()) return {};
      return unite_mutable(mine, theirs);
    case ObjectKind::List:
      return unite_mutable(mine, theirs);
    default:
      return {};
  }
}

Value Joiner::unite_mutable(const Value& mine, const Value& theirs) {
  const Object& first = *mine.object();
  const Object& second = *theirs.object();
  const auto my_union = unions_.find(&first);
  const auto their_union = unions_.find(&second);
  if (my_union != unions_.end()) {
    const Value& whole = my_union->second.whole;
    return their_union != unions_.end() && their_union->second.whole.identical(whole) ? whole
                                                                                      : Value();
  }
  if (!Heap::made_since(first, parted_at_)) return {};
  const bool is_free = their_union == unions_.end();
  // Mine exists on this path alone, and nothing else leads to theirs.
  if (is_free && !second.is_shared()) return absorb(mine, mine, theirs, is_within_many_);
  if (is_free && !first.is_shared() && Heap::made_since(second, parted_at_))
    return absorb(theirs, mine, theirs, is_within_many_);
  const bool survives = is_free || their_union->second.whole.identical(theirs);
  return survives && Heap::made_since(second, since.time) ? absorb(theirs, mine, theirs, true)
                                                          : Value();
}

/// Makes `survivor`, which is one of the two, stand for both.
Value Joiner::absorb(const Value& survivor, const Value& mine, const Value& theirs, bool is_many) {
  Value whole = survivor;
  unions_[mine.object()] = {mine, whole};
  unions_[theirs.object()] = {theirs, whole};
  is_many = is_many || mine.object()->stands_for_many() || theirs.object()->stands_for_many();
  const bool outer = std::exchange(is_within_many_, is_many);
  if (auto* instance = whole.as<Instance>())
    instance->payload = join(mine.as<Instance>()->payload, theirs.as<Instance>()->payload);
  mine.object()->will_write();
  mine.object()->join_state(*theirs.object(), *this);
  if (!whole.identical(mine)) {
    whole.object()->will_write();
    whole.object()->swap_state(*mine.object()->snapshot());
  }
  is_within_many_ = outer;
  if (is_many) whole.object()->stand_for_many();
  return whole;
}

Value join(const Value& left, const Value& right) {
  // Without a branch to date them by, no two objects are made one.
  return Joiner(UINT64_MAX).join(left, right);
}

Value join_all(std::span<const Value> values) {
  // References are set apart, since joining them one by one would take quadratic time.
  work::count(std::ssize(values) * work::kVisit / 2);
  Value plain;
  Alternatives offered;
  for (const Value& value : values) {
    for (const Alternative& each : alternatives_of(value)) {
      if (each.value.is_failed()) return each.value;
      const auto is_same = [&](const Alternative& other) {
        return other.value.identical(each.value);
      };
      if (!each.value.is_none() && (!is_reference(each.value) || each.value.as<Tuple>() != nullptr))
        plain = join(plain, each.value);
      else if (offered.size() > kMostAlternatives || std::ranges::none_of(offered, is_same))
        offered.push_back(each);
    }
  }
  if (offered.empty()) return plain;
  free_conditions(offered);
  return join(choice_of(std::move(offered)), plain);
}

Value join_all(const Alternatives& cases) {
  const auto is_flag = [](const Value& value) { return value.is(Value::Tag::Bool); };
  const auto is_first = [&](const Value& value) { return value.identical(cases[0].value); };
  if (std::ranges::all_of(cases, is_first, &Alternative::value)) return cases[0].value;
  if (cases.size() > kMostRelatedAlternatives) {
    Values values;
    for (const Alternative& each : cases) values.push_back(each.value);
    return join_all(values);
  }
  if (std::ranges::all_of(cases, is_flag, &Alternative::value)) {
    Size holds = 0;
    for (const Alternative& each : cases) holds = holds + each.condition * each.value.size();
    if (range_of(holds).high <= 1) return Value::condition(holds);
  }
  Value joined = cases[0].value;
  for (const Alternative& each : std::span(cases).subspan(1))
    joined = Joiner(UINT64_MAX, each.condition).join(each.value, joined);
  return joined;
}

Value one_of(const Value& summary) {
  const LossScope scope(summary);
  if (summary.has_alternatives()) {
    Alternatives offered = every_alternative(summary);
    for (Alternative& each : offered) each.value = one_of(each.value);
    free_conditions(offered);
    return choice_of(std::move(offered));
  }
  if (summary.is_unknown()) return Value::unknown(summary.sort());
  if (summary.is(Value::Tag::Int)) return Value::integer(anonymous_like(summary.size()));
  if (summary.is(Value::Tag::Bool)) return Value::boolean(decide(summary.size()));
  if (const auto* tuple = summary.as<Tuple>()) {
    if (!can_visit(*tuple, tuple->items.size())) return Value::unknown();
    Values items = tuple->items;
    for (Value& item : items) item = one_of(item);
    const Ref<Tuple> element = make<Tuple>(std::move(items));
    element->shape_of = tuple->shape_of;
    return element;
  }
  const Tensor* tensor = tensor_of(summary);
  if (tensor == nullptr || tensor->shape.is_concrete() || is_reference(summary)) return summary;
  Tensor element = *tensor;
  for (Size& size : element.shape.sizes) size = anonymous_like(size);
  if (element.shape.is_open()) element.shape.run = Size::unknown();
  element.exact_strides = element.exact_strides && element.strides.empty();
  element.strides.clear();
  Value result = summary.object()->snapshot();
  result.as<TensorObject>()->tensor = std::make_shared<const Tensor>(std::move(element));
  return result;
}

}  // namespace tsensor
