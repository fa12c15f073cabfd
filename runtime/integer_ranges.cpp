#include "runtime/integer_ranges.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <unordered_map>

#include "runtime/symbolic/symbols.hpp"

namespace tsensor {
namespace {

/// Shared by all that is derived from one set of labels or one draw.
struct RangeSource {
  Spread spread;
  /// What is to be added to the upper bounds, where those are not numbers. Such a range only
  /// tells that a window fits.
  Size excess = 0;
  /// Whether a mask or an order has been computed from it, by which an unknown index may select.
  bool is_masked = false;
  bool is_tested = false;
};

/// A tensor with a range has this as its `aliased` storage, so a write through any view forgets it.
struct RangeWitness : Storage {
  RangeWitness(std::shared_ptr<RangeSource> source, double draws, bool is_epoch)
      : Storage(1), source(std::move(source)), draws(draws), is_epoch(is_epoch) {
    *bytes() = {};
  }

  const std::shared_ptr<RangeSource> source;
  /// How many independent values there are at most.
  const double draws;
  /// Whether the run meets all of those, however few the tensor holds at a time.
  const bool is_epoch;
  /// For one element that is another plus a constant: that other, and the constant.
  std::shared_ptr<const Tensor> base;
  std::int64_t offset = 0;
};

/// The range of a tensor, an integer or a list, where there is one.
struct HeldRange {
  IntegerRange bounds;
  std::shared_ptr<RangeWitness> witness;
  /// The least number of elements.
  double count = 1;

  explicit operator bool() const { return witness != nullptr; }
  RangeSource& source() const { return *witness->source; }
  bool is_numeric() const { return witness != nullptr && source().excess.identical(0); }
  double draws() const { return std::min(count, witness->draws); }
  HeldRange copied() const {
    return {bounds, std::make_shared<RangeWitness>(witness->source, draws(), witness->is_epoch)};
  }
  HeldRange shifted(std::int64_t by) const {
    if (by < INT32_MIN - std::int64_t{bounds.least} || by > INT32_MAX - std::int64_t{bounds.most})
      return {};
    return {
        {static_cast<std::int32_t>(bounds.least + by), static_cast<std::int32_t>(bounds.most + by)},
        witness,
        count};
  }
};

thread_local std::unordered_map<SymbolId, HeldRange> ranged_symbols;

double least_count(const Shape& shape) {
  double count = 1;
  for (const Size size : shape.sizes)
    count *= size.known() ? static_cast<double>(*size.known()) : std::max(range_of(size).low, 1.0);
  return count;
}

HeldRange if_still_valid(HeldRange held) {
  const bool is_valid = held && held.witness->bytes() != nullptr && !held.source().is_tested;
  return is_valid ? std::move(held) : HeldRange();
}

HeldRange held_by(const Tensor& x) {
  if (!x.range.is_known()) return {};
  return if_still_valid(
      {x.range, std::static_pointer_cast<RangeWitness>(x.aliased), least_count(x.shape)});
}

HeldRange held_by(Size integer) {
  if (integer.is_number() || ranged_symbols.empty()) return {};
  const Affine form = affine_form(integer);
  if (form.sign != 1 || form.body.kind() != Size::Kind::Symbol) return {};
  const auto found = ranged_symbols.find(form.body.payload());
  return found != ranged_symbols.end() ? if_still_valid(found->second.shifted(form.constant))
                                       : HeldRange();
}

HeldRange held_by(const Datum& value) {
  if (value.is(Datum::Kind::Tensor)) return held_by(*value.tensor);
  if (value.is(Datum::Kind::Int)) return held_by(value.integer);
  const HeldRange first =
      value.is_sequence() && !value.items.empty() ? held_by(value.items[0]) : HeldRange();
  if (!first) return {};
  double count = 0, draws = 0;
  for (const Datum& item : value.items) {
    const HeldRange part = &item == value.items.data() ? first : held_by(item);
    if (!part.is_numeric() || part.bounds.least != first.bounds.least ||
        part.bounds.most != first.bounds.most || part.source().spread != first.source().spread)
      return {};
    count += part.count;
    // Views of one tensor may overlap.
    draws = part.witness == first.witness ? std::min(draws + part.draws(), part.witness->draws)
                                          : draws + part.draws();
  }
  return {first.bounds, std::make_shared<RangeWitness>(first.witness->source, draws, false), count};
}

bool holds_exactly(DType dtype, IntegerRange bounds) {
  constexpr int kExactBitsOfFloat32 = 24;
  const bool is_wide_float = dtype == DType::Float32 || dtype == DType::Float64;
  if (!is_integer(dtype) && !is_wide_float) return false;
  const bool is_signed = kind_of(dtype) != DTypeKind::Unsigned;
  const double end = std::ldexp(
      1.0, is_wide_float ? kExactBitsOfFloat32
                         : 8 * static_cast<int>(item_size(dtype)) - static_cast<int>(is_signed));
  return bounds.most < end && bounds.least >= (is_signed ? -end : 0);
}

/// Replaces the range of each tensor and fresh integer in `value`.
void set_range(Datum& value, const HeldRange& held) {
  constexpr std::size_t kMostRangedSymbols = 100'000;
  for (Datum& item : value.items) set_range(item, held);
  if (held && value.is(Datum::Kind::Int) && value.integer.kind() == Size::Kind::Symbol &&
      ranged_symbols.size() < kMostRangedSymbols)
    ranged_symbols[value.integer.payload()] = held.copied();
  if (!value.is(Datum::Kind::Tensor)) return;
  const bool keeps = held && !value.tensor->storage &&
                     holds_exactly(value.tensor->dtype, held.bounds) &&
                     (held.is_numeric() || value.tensor->dtype == DType::Int64);
  if (!keeps && !value.tensor->range.is_known()) return;
  Tensor changed = *value.tensor;
  changed.range = keeps ? held.bounds : IntegerRange();
  if (keeps) changed.aliased = held.witness;
  value = std::move(changed);
}

bool has_any_range(const Datum& value) {
  if (value.is(Datum::Kind::Tensor)) return value.tensor->range.is_known();
  if (value.is(Datum::Kind::Int)) return !value.integer.is_number() && !ranged_symbols.empty();
  return std::ranges::any_of(value.items, has_any_range);
}

enum class RangeRule : std::uint8_t {
  /// The op does not look at the values, or nothing can be selected by its result.
  Drops,
  Shares,
  Copies,
  /// These three may repeat elements, take a run of them, or take those that an index names.
  Repeats,
  Cuts,
  Selects,
  Combines,
  Masks,
  Tests,
};

RangeRule range_rule_of(std::string_view op) {
  static const auto rules = [] {
    std::unordered_map<std::string_view, RangeRule> table;
    const auto add = [&](RangeRule rule, std::initializer_list<std::string_view> names) {
      for (const std::string_view name : names) table.emplace(name, rule);
    };
    add(RangeRule::Shares,
        {"asarray",      "cast",      "contiguous",     "expand_dims",  "flatten",
         "flip",         "item",      "loosen_strides", "move_axes",    "number",
         "ordered_like", "permute",   "reshape",        "reverse_axes", "squeeze",
         "swap_axes",    "to_device", "unbind",         "unflatten",    "view"});
    add(RangeRule::Copies, {"concat", "copy", "literal", "stack", "tolist"});
    add(RangeRule::Repeats, {"broadcast_to", "expand", "repeat", "tile"});
    add(RangeRule::Cuts, {"narrow", "split"});
    add(RangeRule::Selects, {"index", "index_along", "take"});
    add(RangeRule::Combines, {"binary"});
    add(RangeRule::Masks, {"argsort", "argwhere", "bincount", "cumulative", "isclose",
                           "searchsorted", "sort", "topk", "unary", "unique"});
    add(RangeRule::Tests, {"reduce", "truth"});
    return table;
  }();
  const auto found = rules.find(op);
  return found != rules.end() ? found->second : RangeRule::Drops;
}

void note_masked(const HeldRange& held) {
  // A mask of one element decides a branch.
  if (held) (held.count > 1 ? held.source().is_masked : held.source().is_tested) = true;
}

std::optional<std::int64_t> constant_in(const Datum& value) {
  if (value.is(Datum::Kind::Int)) return value.integer.known();
  const Tensor* scalar = value.is(Datum::Kind::Tensor) ? value.tensor.get() : nullptr;
  const bool is_constant = scalar != nullptr && scalar->has_data() && is_integer(scalar->dtype) &&
                           scalar->shape.listed() == 0;
  return is_constant ? std::optional(scalar->integer_at(0)) : std::nullopt;
}

/// The element from which a scalar with a range is counted, and how far from it this one is.
std::pair<std::shared_ptr<const Tensor>, std::int64_t> position_of(const Datum& scalar,
                                                                   const HeldRange& held) {
  return held.witness->base ? std::pair(held.witness->base, held.witness->offset)
                            : std::pair(scalar.tensor, std::int64_t{0});
}

HeldRange after_adding(const Datum& value, const HeldRange& held, std::int64_t constant) {
  HeldRange sum = held.copied().shifted(constant);
  if (sum && value.is(Datum::Kind::Tensor) && value.tensor->shape.rank().is(0)) {
    std::tie(sum.witness->base, sum.witness->offset) = position_of(value, held);
    sum.witness->offset += constant;
  }
  return sum;
}

HeldRange after_binary(std::string_view name, const Datum& left, const Datum& right) {
  for (const auto& [own, other] : {std::pair(&left, &right), std::pair(&right, &left)}) {
    const HeldRange held = held_by(*own);
    if (!held) continue;
    const std::optional<std::int64_t> constant = constant_in(*other);
    if (constant > INT32_MIN && (name == "add" || (name == "subtract" && own == &left)))
      return after_adding(*own, held, name == "add" ? *constant : -*constant);
    // To compare labels with predictions tells nothing about either.
    const bool is_prediction = other->is(Datum::Kind::Tensor) && !other->tensor->has_data() &&
                               other->tensor->shape.rank().known() != 0;
    if (name != "equal" && name != "not_equal") {
      held.source().is_tested = true;
    } else if (!is_prediction) {
      note_masked(held);
    }
  }
  return {};
}

/// Whether what `index` picks is as likely as the whole to reach the bounds.
bool picks_fairly(const RangeSource& source, const Datum& index, bool is_first_axis) {
  switch (index.kind) {
    case Datum::Kind::Tuple:
    case Datum::Kind::List:
      return std::ranges::all_of(index.items, [&](const Datum& item) {
        return picks_fairly(source, item, is_first_axis && &item == index.items.data());
      });
    case Datum::Kind::Slice: {
      const auto is_fixed = [](const Datum& bound) { return constant_in(bound).has_value(); };
      const auto is_absent = [](const Datum& bound) { return bound.is(Datum::Kind::None); };
      // A dataset is often sorted by class.
      if (is_first_axis && source.spread == Spread::Reached &&
          (is_fixed(index.items[0]) || is_fixed(index.items[1])))
        return false;
      return !source.is_masked || std::ranges::all_of(index.items, [&](const Datum& bound) {
        return is_fixed(bound) || is_absent(bound);
      });
    }
    case Datum::Kind::Int:
      return !source.is_masked || index.integer.known();
    case Datum::Kind::Tensor:
      return is_integer(index.tensor->dtype) && index.tensor->dtype != DType::UInt8 &&
             (!source.is_masked || index.tensor->has_data());
    default:
      return index.is(Datum::Kind::None) || index.is(Datum::Kind::Ellipsis);
  }
}

HeldRange after_selection(std::string_view op, std::span<const Datum> arguments,
                          const Datum& result) {
  const Datum& index = arguments[op == "index_along" ? 2 : 1];
  // A table of flags, looked up by label, is a mask.
  if (arguments[0].is(Datum::Kind::Tensor) && arguments[0].tensor->dtype == DType::Bool)
    note_masked(held_by(index));
  const HeldRange held = held_by(arguments[0]);
  if (!held || !result.is(Datum::Kind::Tensor) || !picks_fairly(held.source(), index, true))
    return {};
  return result.tensor->aliased == held.witness ? held : held.copied();
}

HeldRange range_after(std::string_view op, std::span<const Datum> arguments, const Datum& result) {
  const RangeRule rule = range_rule_of(op);
  if (rule == RangeRule::Drops) return {};
  if (rule == RangeRule::Combines)
    return after_binary(arguments[0].text, arguments[1], arguments[2]);
  if (rule == RangeRule::Selects) return after_selection(op, arguments, result);
  if (rule == RangeRule::Masks || rule == RangeRule::Tests) {
    for (const Datum& argument : arguments)
      rule == RangeRule::Masks ? note_masked(held_by(argument)) : forget_source_of_range(argument);
    return {};
  }
  HeldRange held = held_by(arguments[0]);
  if (!held) return {};
  if (result.is(Datum::Kind::Tensor) && result.tensor->dtype == DType::Bool) note_masked(held);
  const bool is_drawn = held.source().spread == Spread::Drawn;
  if (rule == RangeRule::Cuts && (!is_drawn || held.source().is_masked)) return {};
  if (rule == RangeRule::Repeats && is_drawn && held.count < held.witness->draws) return {};
  return rule == RangeRule::Copies || !arguments[0].is(Datum::Kind::Tensor) ? held.copied() : held;
}

}  // namespace

Datum with_range(const Datum& value, Size least, Size most, Spread spread) {
  const std::optional<std::int64_t> low = least.known(), high = most.known() ? most.known() : low;
  if (!low || !high || *low > *high || *low < INT32_MIN || *high > INT32_MAX) return value;
  const double count = value.is(Datum::Kind::Tensor) ? least_count(value.tensor->shape) : 1;
  auto source = std::make_shared<RangeSource>(RangeSource{spread, most.resolved() - *high});
  Datum ranged = value;
  set_range(ranged, {{static_cast<std::int32_t>(*low), static_cast<std::int32_t>(*high)},
                     std::make_shared<RangeWitness>(std::move(source), count, false),
                     count});
  return ranged;
}

Datum with_range_of_epoch(const Datum& batch, const Datum& item) {
  const HeldRange held = held_by(item);
  if (!held || !batch.is(Datum::Kind::Tensor)) return batch;
  const double draws = std::max(held.witness->draws, least_count(batch.tensor->shape));
  Datum ranged = batch;
  set_range(ranged,
            {held.bounds, std::make_shared<RangeWitness>(held.witness->source, draws, true)});
  return ranged;
}

IntegerRange range_in(const Datum& value) {
  const HeldRange held = held_by(value);
  return held.is_numeric() ? held.bounds : IntegerRange();
}

void forget_source_of_range(const Datum& value) {
  for (const Datum& item : value.items) forget_source_of_range(item);
  if (const HeldRange held = held_by(value)) held.source().is_tested = true;
}

std::optional<Size> stray_value(const Tensor& x, Size least, Size most,
                                std::optional<std::int64_t> ignored) {
  /// A program that draws no stray value in fewer runs than this does not work by design.
  constexpr double kNegligibleChance = 0.01;
  const HeldRange held = held_by(x);
  const std::optional<std::int64_t> low = least.known(), high = most.known();
  if (!held.is_numeric() || !low || !high || held.count < 1) return std::nullopt;
  std::int64_t first = held.bounds.least, last = held.bounds.most;
  const auto all = static_cast<double>(last - first + 1);
  if (held.source().spread == Spread::Drawn) {
    const bool ignores_one =
        ignored >= first && ignored <= last && (ignored < low || ignored > high);
    const std::int64_t allowed =
        std::max<std::int64_t>(std::min(last, *high) - std::max(first, *low) + 1, 0) +
        (ignores_one ? 1 : 0);
    const double draws = held.witness->is_epoch ? held.witness->draws : held.draws();
    if (std::pow(static_cast<double>(allowed) / all, draws) > kNegligibleChance)
      return std::nullopt;
    first += first == ignored ? 1 : 0;
    last -= last == ignored ? 1 : 0;
  }
  if (last > *high && last != ignored) return last;
  return first < *low && first != ignored ? std::optional(first) : std::nullopt;
}

void require_range_within(Call& call, const Tensor& indices, const Shape& shape, int axis,
                          bool wraps) {
  const Size size = shape[axis], least = wraps ? -size : Size(0);
  const HeldRange held = held_by(indices);
  if (const std::optional<Size> stray = held ? stray_value(indices, least, size - 1) : std::nullopt)
    throw OpFailure{Fault::IndexOutOfRange,
                    fmt::format("the indices run from {} to {}, but axis {} of {} has size {}",
                                held.bounds.least, held.bounds.most, axis, shape, size),
                    std::pair(*stray + 1, size)};
  if (!held.is_numeric() || less_equal(least, held.bounds.least) != Truth::Yes ||
      less(held.bounds.most, size) != Truth::Yes)
    call.wants_data();
}

std::optional<Size> length_of_window(const Datum& start, const Datum& stop, Size size) {
  if (start.kind != stop.kind || !has_any_range(start)) return std::nullopt;
  const HeldRange first = held_by(start), last = held_by(stop);
  if (!first || !last || first.bounds.least < 0 ||
      less_equal(last.source().excess + last.bounds.most, size) != Truth::Yes)
    return std::nullopt;
  std::optional<std::int64_t> length;
  if (start.is(Datum::Kind::Int)) {
    length = (stop.integer - start.integer).known();
  } else if (start.is(Datum::Kind::Tensor) && start.tensor->shape.rank().is(0)) {
    const auto from = position_of(start, first), to = position_of(stop, last);
    if (from.first == to.first) length = to.second - from.second;
  }
  return length >= 0 ? std::optional<Size>(length) : std::nullopt;
}

void follow_ranges(std::string_view op, std::span<const Datum> arguments, Datum& result) {
  if (std::ranges::any_of(arguments, has_any_range))
    set_range(result, range_after(op, arguments, result));
}

void join_ranges(Tensor& joined, const Tensor& left, const Tensor& right) {
  if (left.aliased == right.aliased && joined.aliased == left.aliased &&
      left.range.most == right.range.most && left.range.least == right.range.least)
    return;
  joined.range = {};
  // A write to the joined tensor could not reach both.
  for (const Tensor* each : {&left, &right})
    if (each->range.is_known() && each->aliased != joined.aliased) each->aliased->forget();
}

void note_tested_integer(Size integer) {
  if (const HeldRange held = held_by(integer)) held.source().is_tested = true;
}

bool has_range(std::int64_t symbol) { return ranged_symbols.contains(symbol); }

std::array<double, 7> state_of_range(const Tensor& x) {
  const HeldRange held = held_by(x);
  if (!held) return {};
  const RangeSource& source = held.source();
  const auto number = [](auto value) { return static_cast<double>(value); };
  return {held.witness->draws,
          number(held.witness->is_epoch),
          number(std::bit_cast<std::uintptr_t>(held.witness->base.get())),
          number(held.witness->offset),
          number(source.spread),
          number(source.is_masked),
          number(source.excess.payload())};
}

void note_tested_symbol(std::int64_t symbol) {
  if (ranged_symbols.empty()) return;
  if (const auto found = ranged_symbols.find(symbol); found != ranged_symbols.end())
    found->second.source().is_tested = true;
}

void forget_ranged_symbols() { ranged_symbols.clear(); }

}  // namespace tsensor
