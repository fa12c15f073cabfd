// Iterating over the builtin containers, and the builtins that make or drive iterators.
#include <algorithm>

#include "interpreter/python/builtins/support.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/values/joiner.hpp"

namespace tsensor::builtins {
namespace {

/// Over a tuple, or over a list as it is at each step.
class SequenceIterator final : public Iterator {
 public:
  explicit SequenceIterator(Value sequence) : sequence_(std::move(sequence)) {}

  std::optional<std::int64_t> remaining() const override {
    if (is_open_list(sequence_)) return std::nullopt;
    return std::ssize(unvisited());
  }
  void skip(std::int64_t count) override { position_ += count; }
  Value any_item(Interpreter& /*in*/) override {
    const auto* list = sequence_.as<List>();
    if (!can_visit(*sequence_.object(), unvisited().size())) return Value::unknown();
    return any_of(unvisited(), list != nullptr ? list->rest : Value());
  }
  Values sources() const override { return {sequence_}; }

 private:
  static constexpr std::size_t kEnded = SIZE_MAX;

  std::span<const Value> unvisited() const {
    const std::span<const Value> items = *items_of(sequence_);
    return items.subspan(std::min(position_, items.size()));
  }
  Step advance(Interpreter& in, Value& item) override {
    if (!unvisited().empty()) {
      item = (*items_of(sequence_))[position_++];
      return Step::Item;
    }
    // One that has ended stays so, though the list may grow.
    if (position_ == kEnded || !is_open_list(sequence_)) return position_ = kEnded, Step::Done;
    item = any_item(in);
    return Step::Unknown;
  }

  const Value sequence_;
  std::size_t position_ = 0;
};

class RangeIterator final : public Iterator {
 public:
  /// Without a `count` it never ends.
  RangeIterator(Size start, Size step, std::optional<Size> count)
      : next_(start), step_(step), count_(count) {}

  std::optional<std::int64_t> remaining() const override {
    return count_ ? count_->known() : INT64_MAX;
  }
  bool is_endless() const override { return !count_; }
  void skip(std::int64_t count) override {
    next_ = next_ + step_ * count;
    if (count_) count_ = *count_ - count;
  }
  Value any_item(Interpreter& /*in*/) override {
    const Size turn = Size::unknown();
    if (count_ && less(0, *count_) == Truth::Yes) assume(is_less(turn, *count_), true);
    return Value::integer(next_ + step_ * turn);
  }

 private:
  Step advance(Interpreter& in, Value& item) override {
    const Truth has_more = count_ ? less(0, *count_) : Truth::Yes;
    if (has_more == Truth::No) return Step::Done;
    if (has_more == Truth::Unknown) {
      item = any_item(in);
      return Step::Unknown;
    }
    item = Value::integer(next_);
    skip(1);
    return Step::Item;
  }

  Size next_;
  const Size step_;
  std::optional<Size> count_;
};

/// `zip` and `enumerate`; with a function to apply to each row, `map`.
class ZipIterator final : public Iterator {
 public:
  ZipIterator(std::vector<Ref<Iterator>> parts, Value function, bool is_strict)
      : parts_(std::move(parts)), function_(std::move(function)), is_strict_(is_strict) {
    for (const Ref<Iterator>& part : parts_)
      if (const auto* inner = dynamic_cast<const ZipIterator*>(part.get()))
        nested_ += inner->nested_ + 1;
    // Each is a call on the C++ stack, for every item.
    if (nested_ > budget::kCallDepth) throw CannotTell{};
  }

  std::optional<std::int64_t> remaining() const override {
    std::int64_t least = parts_.empty() ? 0 : INT64_MAX;
    for (const Ref<Iterator>& part : parts_) {
      const std::optional<std::int64_t> count = part->remaining();
      if (!count || part->is_lost()) return std::nullopt;
      least = std::min(least, *count);
    }
    // A function may have effects, so its calls are not skipped.
    return function_.is_bound() || !summary_.empty() ? std::nullopt : std::optional(least);
  }
  void skip(std::int64_t count) override {
    for (const Ref<Iterator>& part : parts_) part->skip(count);
  }
  Value any_item(Interpreter& in) override {
    Values row;
    for (std::size_t i = 0; i < parts_.size(); ++i)
      row.push_back(summary_.empty() ? parts_[i]->any_item(in) : one_of(summary_[i]));
    return finish(in, std::move(row));
  }
  bool is_endless() const override {
    return !parts_.empty() &&
           std::ranges::all_of(parts_, [](const auto& part) { return part->is_endless(); });
  }
  Values sources() const override {
    Values all(parts_.begin(), parts_.end());
    all.push_back(function_);
    return all;
  }

 private:
  Value finish(Interpreter& in, Values row) const {
    return function_.is_bound() ? call(in, function_, std::move(row))
                                : Value::tuple(std::move(row));
  }
  void require_all_ended(Interpreter& in, std::size_t ended, bool is_certain) const {
    Value extra;
    const auto goes_on = [&](const Ref<Iterator>& part) {
      return part->next(in, extra) == Step::Item;
    };
    if (is_certain && (ended > 0 || std::any_of(parts_.begin() + 1, parts_.end(), goes_on)))
      raise("ValueError", "zip() arguments differ in length");
  }
  Step advance(Interpreter& in, Value& item) override {
    if (parts_.empty()) return Step::Done;
    work::count((2 + std::ssize(parts_)) * work::kVisit);
    if (summary_.empty()) {
      Values row(parts_.size());
      bool is_certain = true;
      for (std::size_t i = 0; i < parts_.size(); ++i) {
        const Step step = parts_[i]->next(in, row[i]);
        if (step == Step::Done && is_strict_) require_all_ended(in, i, is_certain);
        if (step == Step::Done) return step;
        is_certain = is_certain && step == Step::Item;
      }
      if (is_certain) {
        item = finish(in, std::move(row));
        return Step::Item;
      }
      for (std::size_t i = 0; i < parts_.size(); ++i) {
        if (parts_[i]->remaining() != 0) row[i] = any_of(Values{row[i], parts_[i]->any_item(in)});
        parts_[i]->lose();
      }
      summary_ = std::move(row);
    }
    item = any_item(in);
    return Step::Unknown;
  }

  const std::vector<Ref<Iterator>> parts_;
  const Value function_;
  const bool is_strict_;
  std::int64_t nested_ = 0;
  /// Describes each part's items, once one part's length has turned out to be unknown.
  Values summary_;
};

Ref<Iterator> over(Value sequence) { return make<SequenceIterator>(std::move(sequence)); }

std::vector<Ref<Iterator>> iterate_each(Interpreter& in, std::span<const Value> iterables) {
  std::vector<Ref<Iterator>> parts;
  for (const Value& iterable : iterables) parts.push_back(tsensor::iterate(in, iterable));
  return parts;
}

Value zip(Interpreter& in, Arguments& arguments) {
  const Value* strict = keyword(arguments, "strict");
  return make<ZipIterator>(iterate_each(in, arguments.positional), Value(),
                           strict != nullptr && truthiness(in, *strict).is(1));
}

Value map(Interpreter& in, Arguments& arguments) {
  const Value& function = arguments[0];
  return make<ZipIterator>(iterate_each(in, std::span(arguments.positional).subspan(1)), function,
                           false);
}

Value enumerate(Interpreter& in, Arguments& arguments) {
  const Value* iterable = arguments.find(0, "iterable");
  const Value* start = arguments.find(1, "start");
  std::vector<Ref<Iterator>> parts{
      make<RangeIterator>(start != nullptr ? to_index(in, *start) : 0, 1, std::nullopt),
      tsensor::iterate(in, iterable != nullptr ? *iterable : arguments[0])};
  return make<ZipIterator>(std::move(parts), Value(), false);
}

Value reversed(Interpreter& in, Arguments& arguments) {
  if (auto custom = call_special(in, arguments[0], TSENSOR_NAME("__reversed__"))) return *custom;
  if (const auto* range = arguments[0].as<Range>()) {
    const Size count = range->length();
    return make<RangeIterator>(range->start + range->step * (count - 1), -range->step, count);
  }
  if (arguments[0].as<Iterator>() != nullptr) refuse(in, arguments[0], "a sequence");
  if (arguments[0].as<Instance>() != nullptr && unwrapped(arguments[0]).identical(arguments[0]) &&
      special_method(in, arguments[0], TSENSOR_NAME("__getitem__")).is_bound())
    return call(in, model_member(in, "builtins", TSENSOR_NAME("_reverse_sequence")), arguments);
  const Ref<List> all = collect(in, arguments[0]);
  if (all->is_open()) return over(open_list(any_of(all->items, all->rest)));
  std::ranges::reverse(all->items);
  return over(all);
}

Value iter(Interpreter& in, Arguments& arguments) {
  if (arguments.size() > 1)
    return call(in, model_member(in, "builtins", TSENSOR_NAME("_iterate_until")), arguments);
  if (auto custom = call_special(in, arguments[0], TSENSOR_NAME("__iter__"))) return *custom;
  return tsensor::iterate(in, arguments[0]);
}

Value next(Interpreter& in, Arguments& arguments) {
  const Value& source = arguments[0];
  if (const Value method = special_method(in, source, TSENSOR_NAME("__next__")); method.is_bound())
    return arguments.size() == 1 ? call(in, method, Values())
                                 : call(in, model_member(in, "builtins", TSENSOR_NAME("_next_or")),
                                        {method, arguments[1]});
  if (source.as<Instance>() == nullptr && source.as<Iterator>() == nullptr)
    refuse(in, source, "an iterator");
  const Ref<Iterator> iterator = tsensor::iterate(in, source);
  iterator->lose_if_branched();
  Value item;
  const Step step = iterator->next(in, item);
  if (step == Step::Unknown) in.note_uncertainty();
  if (step == Step::Done && arguments.size() == 1) stop_iteration(in, iterator);
  if (step == Step::Item || arguments.size() == 1) return item;
  return step == Step::Done ? arguments[1] : any_of(Values{item, arguments[1]});
}

constexpr NativeFunction kIteratorsFunctions[] = {
    {"zip", zip},           {"map", map},   {"enumerate", enumerate},
    {"reversed", reversed}, {"iter", iter}, {"next", next},
};
const NativeFamily kIteratorsFamily("builtins", kIteratorsFunctions);

}  // namespace

Ref<Iterator> iterate(Interpreter& /*in*/, const Value& object) {
  if (items_of(object) != nullptr) return over(object);
  if (const auto* dict = object.as<Dict>()) return over(keys_of(*dict));
  if (const auto* range = object.as<Range>())
    return make<RangeIterator>(range->start, range->step, range->length());
  const auto* text = object.as<Str>();
  if (text == nullptr) return {};
  if (!work::afford(length_of(*text)))
    return over(open_list(text->is_bytes ? Value::integer(Size::unknown()) : unknown_text()));
  Values characters;
  for (const std::string_view character : characters_of(*text))
    characters.push_back(text->is_bytes ? Value::integer(static_cast<std::uint8_t>(character[0]))
                                        : Value::string(std::string(character)));
  return over(Value::tuple(std::move(characters)));
}

}  // namespace tsensor::builtins
