#include "interpreter/memo/outcome.hpp"

#include <algorithm>

#include "interpreter/memo/copier.hpp"
#include "interpreter/paths/control.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/unknowns.hpp"
#include "runtime/integer_ranges.hpp"

namespace tsensor {
namespace {

/// A copy is made within one step, where memory is not weighed.
constexpr std::int64_t kMostCopiedObjects = 100'000;

SymbolId twin_of(Interpreter& in, SymbolId symbol) {
  const Size twin = in.symbols.fresh(Symbols::class_of(symbol));
  if (const std::string* label = in.symbols.name_of(symbol)) in.symbols.label(twin, *label);
  if (const auto named = in.unknowns.names.find(symbol); named != in.unknowns.names.end())
    in.unknowns.names.emplace(twin.payload(), std::shared_ptr(named->second));
  if (in.guesses.value_tests.contains(symbol)) in.guesses.value_tests.insert(twin.payload());
  return twin.payload();
}

}  // namespace

Tallies Tallies::of(const Interpreter& in) {
  const Budget& budget = in.budget;
  return {budget.steps, budget.step_limit, budget.telling_operations, budget.shape_digest,
          in.counts};
}

Tallies Tallies::since(const Tallies& start) const {
  return {steps - start.steps,
          granted_steps - start.granted_steps,
          telling_operations - start.telling_operations,
          shape_digest - start.shape_digest,
          {.uncertainties = counts.uncertainties - start.counts.uncertainties,
           .dropped_paths = counts.dropped_paths - start.counts.dropped_paths,
           .failures = counts.failures - start.counts.failures,
           .shape_tests = counts.shape_tests - start.counts.shape_tests,
           .paths_for_handlers = counts.paths_for_handlers - start.counts.paths_for_handlers}};
}

void Tallies::add_to(Interpreter& in) const {
  Budget& budget = in.budget;
  budget.steps += steps;
  if (budget.step_limit < budget.promising_limit)
    budget.step_limit = std::min(budget.step_limit + granted_steps, budget.promising_limit);
  budget.telling_operations += telling_operations;
  budget.shape_digest += shape_digest;
  in.counts.uncertainties += counts.uncertainties;
  in.counts.dropped_paths += counts.dropped_paths;
  in.counts.shape_tests += counts.shape_tests;
  // The call writes nothing, so wherever it raised, the state was this one.
  if (counts.paths_for_handlers > 0) keep_for_handlers(in);
}

bool Outcome::keep_facts(const Interpreter& in, const Fingerprint& seen, const Start& start) {
  std::vector<Fact> learnt = in.symbols.assumptions.learnt_since(start.assumptions);
  FlatSet<SymbolId> own(own_symbols_.begin(), own_symbols_.end());
  const auto lasts = [&](SymbolId symbol) {
    return seen.has_symbol(symbol) || own.contains(symbol);
  };
  const auto make_last = [&](SymbolId symbol) {
    if (!seen.has_symbol(symbol) && own.insert(symbol).second) own_symbols_.push_back(symbol);
    return true;
  };
  const auto keep_facets = [&](SymbolId symbol, std::size_t first) {
    for (const UnknownFacts::Facet& facet : facets_of(in, size_of(symbol)).subspan(first)) {
      all_symbols(facet.answer, make_last);
      facets_.emplace_back(symbol, facet);
    }
  };
  for (std::size_t i = 0; i < seen.symbols().size(); ++i)
    keep_facets(seen.symbols()[i], seen.facet_counts()[i]);
  // The facets and the value of a symbol that lasts make others last.
  std::size_t done = 0;
  do {
    for (; done < own_symbols_.size(); ++done) keep_facets(own_symbols_[done], 0);
    std::erase_if(learnt, [&](const Fact& fact) {
      if (!all_symbols(fact.subject, lasts)) return false;
      if (fact.value) all_symbols(*fact.value, make_last);
      facts_.push_back(fact);
      return true;
    });
  } while (done < own_symbols_.size());
  return std::ranges::all_of(own_symbols_, [&](SymbolId symbol) {
    return Symbols::is_fresh_since(size_of(symbol), start.serial) && !has_range(symbol);
  });
}

std::unique_ptr<Outcome> Outcome::keep(Interpreter& in, Fingerprint& seen, const Start& start,
                                       const Value& result, const Tallies& tallies) {
  auto outcome = std::make_unique<Outcome>();
  outcome->tallies = tallies;
  outcome->place_ = user_place(in);
  std::vector<SymbolId>& own = outcome->own_symbols_;
  const auto given = [&](const void* address) -> const Fingerprint::Given* {
    const std::optional<std::uint32_t> position = seen.position_of(address);
    if (!position) return nullptr;
    outcome->given_[address] = *position;
    return &seen.given(*position);
  };
  const auto note_symbol = [&](SymbolId symbol) {
    if (!seen.has_symbol(symbol) && std::ranges::count(own, symbol) == 0) own.push_back(symbol);
    return symbol;
  };
  Copier copier(
      in, {.given = given,
           .renaming = note_symbol,
           .is_own = [&](const Object& each) { return Heap::made_since(each, start.time); },
           .definitions_until = start.time,
           .most_objects = static_cast<std::size_t>(std::min(tallies.steps, kMostCopiedObjects))});
  outcome->result_ = copier.copy(result);
  if (copier.has_failed() || !outcome->keep_facts(in, seen, start)) return nullptr;
  std::ranges::sort(own);
  outcome->objects_ = copier.objects() + seen.symbols().size();
  outcome->given_symbols_ = seen.symbols();
  outcome->inputs_ = seen.inputs();
  outcome->named_ = seen.take_named();
  in.observer.on_copied(copier.tensors(), {});
  in.symbols.assumptions = start.assumptions;
  for (const Fact& fact : outcome->facts_) in.symbols.record(fact);
  return outcome;
}

Value Outcome::recall(Interpreter& in, const Fingerprint& seen) const {
  FlatMap<SymbolId, SymbolId> names;
  for (std::size_t i = 0; i < given_symbols_.size(); ++i)
    if (given_symbols_[i] != seen.symbols()[i]) names[given_symbols_[i]] = seen.symbols()[i];
  for (const SymbolId symbol : own_symbols_) names[symbol] = twin_of(in, symbol);
  const Renaming renaming = [&](SymbolId symbol) {
    const auto found = names.find(symbol);
    return found != names.end() ? found->second : symbol;
  };
  const auto given = [&](const void* address) {
    const auto found = given_.find(address);
    return found != given_.end() ? &seen.given(found->second) : nullptr;
  };
  Copier copier(in, {.given = given,
                     .renaming = renaming,
                     .is_own = [&](const Object& each) { return !given_.contains(&each); },
                     .built_at = {place_, user_place(in)}});
  Value result = copier.copy(result_);
  for (const Fact& fact : facts_) in.symbols.record(renamed(fact, renaming));
  for (const auto& [symbol, facet] : facets_)
    add_facet(in, size_of(renaming(symbol)), {facet.question, renamed(facet.answer, renaming)});
  TensorPairs inputs;
  for (std::size_t i = 0; i < inputs_.size(); ++i)
    inputs.emplace_back(inputs_[i], seen.inputs()[i]);
  in.observer.on_copied(copier.tensors(), inputs);
  tallies.add_to(in);
  return result;
}

}  // namespace tsensor
