#include "runtime/symbolic/assumptions.hpp"

#include <array>
#include <iterator>
#include <span>
#include <utility>

#include "runtime/symbolic/symbols.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kMaxFacts = 400;
constexpr std::size_t kMostRecentFacts = 12;

thread_local std::uint64_t last_assumptions_version = 0;

constexpr auto is_earlier_subject = [](Size left, Size right) {
  return left.kind() != right.kind() ? left.kind() < right.kind()
                                     : left.payload() < right.payload();
};

std::span<const Fact> span_of(const FactTable* table) {
  return table != nullptr ? std::span(table->facts()) : std::span<const Fact>();
}

const Fact* find_among(const FactTable* table, Size subject) {
  return table != nullptr ? table->find(subject) : nullptr;
}

bool has_same_value(const Fact& left, const Fact& right) {
  return left.value && right.value && left.value->identical(*right.value);
}

bool says_the_same(const Fact& left, const Fact& right) {
  return left.range.low == right.range.low && left.range.high == right.range.high &&
         left.is_exact == right.is_exact &&
         (has_same_value(left, right) || (!left.value && !right.value));
}

Fact common_part(const Fact& left, const Fact& right) {
  return {left.subject,
          has_same_value(left, right) ? left.value : std::nullopt,
          {std::min(left.range.low, right.range.low), std::max(left.range.high, right.range.high)},
          left.is_exact && right.is_exact};
}

/// Whether `fact` says no more than what holds of its subject anyway, as after the two arms of a
/// branch have met.
bool is_vacuous(const Fact& fact) {
  if (fact.value || fact.is_exact) return false;
  Interval natural;
  if (fact.subject.kind() == Size::Kind::Symbol) {
    const SymbolClass kind = Symbols::class_of(fact.subject.payload());
    const Atom* atom = Symbols::current().atom_of(fact.subject);
    const auto is = [atom](Atom::Kind each) { return atom != nullptr && atom->kind == each; };
    if (kind == SymbolClass::Flag || is(Atom::Kind::IsZero) || is(Atom::Kind::IsNegative))
      natural = {0, 1};
    if (kind == SymbolClass::NonNegative || is(Atom::Kind::RunAxis) || is(Atom::Kind::RunCount))
      natural.low = 0;
  }
  return fact.range.low <= natural.low && fact.range.high >= natural.high;
}

std::vector<Fact> united(std::span<const Fact> first, std::span<const Fact> second) {
  std::vector<Fact> facts;
  facts.reserve(first.size() + second.size());
  std::ranges::set_union(first, second, std::back_inserter(facts), is_earlier_subject,
                         &Fact::subject, &Fact::subject);
  return facts;
}

/// Drops the middle half of each numerous kind, which is mostly about values that are long gone.
/// The oldest are about the program's settings.
void drop_stale_facts(std::vector<Fact>& facts) {
  const auto kind_of = [](const Fact& fact) {
    return fact.subject.kind() == Size::Kind::Polynomial
               ? std::size_t{0}
               : 1 + static_cast<std::size_t>(Symbols::class_of(fact.subject.payload()));
  };
  std::array<std::size_t, 2 + static_cast<std::size_t>(SymbolClass::Atom)> counts{};
  for (const Fact& fact : facts) ++counts[kind_of(fact)];
  decltype(counts) seen{};
  std::vector<Fact> kept;
  for (const Fact& fact : facts) {
    const std::size_t count = counts[kind_of(fact)];
    const std::size_t position = seen[kind_of(fact)]++;
    if (count <= kMaxFacts / counts.size() || position < count / 4 || position >= count - count / 4)
      kept.push_back(fact);
  }
  facts = std::move(kept);
}

std::shared_ptr<FactTable> shared_facts(std::vector<Fact> facts) {
  return facts.empty() ? nullptr : std::make_shared<FactTable>(std::move(facts));
}

}  // namespace

FactTable::FactTable(std::vector<Fact> sorted) : facts_(std::move(sorted)) {
  for (const Fact& fact : facts_) filter_[bit_of(fact.subject)] = true;
}

const Fact* FactTable::search(Size subject) const {
  const auto at = std::ranges::lower_bound(facts_, subject, is_earlier_subject, &Fact::subject);
  return at != facts_.end() && at->subject.identical(subject) ? &*at : nullptr;
}

void FactTable::set(const Fact& fact) {
  filter_[bit_of(fact.subject)] = true;
  const auto at =
      std::ranges::lower_bound(facts_, fact.subject, is_earlier_subject, &Fact::subject);
  if (at != facts_.end() && at->subject.identical(fact.subject))
    *at = fact;
  else
    facts_.insert(at, fact);
}

std::vector<Fact> Assumptions::all() const {
  return united(span_of(recent_.get()), span_of(settled_.get()));
}

void Assumptions::record(const Fact& fact) {
  version_ = ++last_assumptions_version;
  if (span_of(recent_.get()).size() >= kMostRecentFacts) {
    std::vector<Fact> facts = all();
    if (facts.size() > kMaxFacts) drop_stale_facts(facts);
    settled_ = shared_facts(std::move(facts));
    recent_ = nullptr;
  }
  if (recent_.use_count() != 1) {
    std::vector<Fact> copy;
    copy.reserve(kMostRecentFacts);
    if (recent_) copy.assign(recent_->facts().begin(), recent_->facts().end());
    recent_ = std::make_shared<FactTable>(std::move(copy));
  }
  recent_->set(fact);
}

std::vector<const Fact*> Assumptions::compound_facts() const {
  std::vector<const Fact*> found;
  const auto is_compound = [](const Fact& fact) {
    return fact.subject.kind() == Size::Kind::Polynomial ||
           Symbols::class_of(fact.subject.payload()) == SymbolClass::Atom;
  };
  for (const Fact& fact : span_of(settled_.get()))
    if (is_compound(fact) && find_among(recent_.get(), fact.subject) == nullptr)
      found.push_back(&fact);
  const auto settled = std::ssize(found);
  for (const Fact& fact : span_of(recent_.get()))
    if (is_compound(fact)) found.push_back(&fact);
  std::ranges::inplace_merge(found, found.begin() + settled, is_earlier_subject, &Fact::subject);
  return found;
}

std::vector<Fact> Assumptions::learnt_since(const Assumptions& earlier) const {
  if (*this == earlier) return {};
  std::vector<Fact> facts =
      settled_ != earlier.settled_ ? all() : united(span_of(recent_.get()), {});
  std::erase_if(facts, [&](const Fact& fact) {
    const Fact* known = earlier.find(fact.subject);
    return known != nullptr && says_the_same(*known, fact);
  });
  return facts;
}

Assumptions join(const Assumptions& left, const Assumptions& right) {
  if (left == right) return left;
  const bool share_most = left.settled_ == right.settled_;
  const std::vector<Fact> candidates =
      share_most ? united(span_of(left.recent_.get()), span_of(right.recent_.get())) : left.all();
  std::vector<Fact> common;
  common.reserve(candidates.size());
  for (const Fact& fact : candidates) {
    const Fact* mine = share_most ? left.find(fact.subject) : &fact;
    const Fact* theirs = right.find(fact.subject);
    if (mine == nullptr || theirs == nullptr) continue;
    const Fact joined = common_part(*mine, *theirs);
    const Fact* settled = share_most ? find_among(left.settled_.get(), fact.subject) : nullptr;
    if (settled != nullptr ? !says_the_same(*settled, joined) : !is_vacuous(joined))
      common.push_back(joined);
  }
  Assumptions joined;
  joined.settled_ = share_most ? left.settled_ : shared_facts(std::exchange(common, {}));
  joined.recent_ = shared_facts(std::move(common));
  joined.version_ = joined ? ++last_assumptions_version : 0;
  return joined;
}

}  // namespace tsensor
