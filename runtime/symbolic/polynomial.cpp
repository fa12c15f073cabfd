#include "runtime/symbolic/polynomial.hpp"

#include <algorithm>
#include <iterator>

#include "runtime/work.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kMaxTerms = 16;

bool comes_before(const Term& left, const Term& right) {
  if (left.factors.size() != right.factors.size())
    return left.factors.size() > right.factors.size();
  return std::lexicographical_compare(left.factors.begin(), left.factors.end(),
                                      right.factors.begin(), right.factors.end());
}

/// False on overflow.
bool add_term(Polynomial& sum, const Term& term) {
  work::count(2);
  auto* const at = std::lower_bound(sum.begin(), sum.end(), term, comes_before);
  if (at == sum.end() || comes_before(term, *at)) {
    if (term.coefficient != 0) sum.insert_at(at - sum.begin(), term);
    return term.coefficient != INT64_MIN;
  }
  if (__builtin_add_overflow(at->coefficient, term.coefficient, &at->coefficient)) return false;
  if (at->coefficient == INT64_MIN) return false;
  if (at->coefficient == 0) sum.erase_at(at - sum.begin());
  return true;
}

}  // namespace

std::optional<Polynomial> add(Terms left, Terms right, std::int64_t scale) {
  Polynomial sum(left);
  for (Term term : right) {
    if (__builtin_mul_overflow(term.coefficient, scale, &term.coefficient)) return std::nullopt;
    if (!add_term(sum, term)) return std::nullopt;
  }
  if (sum.size() > kMaxTerms) return std::nullopt;
  return sum;
}

std::optional<Polynomial> multiply(Terms left, Terms right) {
  Polynomial product;
  for (const Term& first : left) {
    for (const Term& second : right) {
      if (first.factors.size() + second.factors.size() > Monomial::kMaxDegree) return std::nullopt;
      Term term;
      std::merge(first.factors.begin(), first.factors.end(), second.factors.begin(),
                 second.factors.end(), std::back_inserter(term.factors));
      if (__builtin_mul_overflow(first.coefficient, second.coefficient, &term.coefficient) ||
          !add_term(product, term))
        return std::nullopt;
    }
  }
  if (product.size() > kMaxTerms) return std::nullopt;
  return product;
}

std::optional<Polynomial> divide_exactly(Terms whole, Terms divisor) {
  Polynomial dividend(whole);
  if (divisor.empty()) return std::nullopt;
  const Term& lead = divisor.front();
  Polynomial quotient;
  while (!dividend.empty()) {
    const Term& top = dividend[0];
    if (quotient.size() == kMaxTerms || top.coefficient == INT64_MIN ||
        top.coefficient % lead.coefficient != 0 ||
        !std::includes(top.factors.begin(), top.factors.end(), lead.factors.begin(),
                       lead.factors.end()))
      return std::nullopt;
    Term step{top.coefficient / lead.coefficient, {}};
    std::set_difference(top.factors.begin(), top.factors.end(), lead.factors.begin(),
                        lead.factors.end(), std::back_inserter(step.factors));
    const std::optional<Polynomial> part = multiply({&step, 1}, divisor);
    const std::optional<Polynomial> rest = part ? add(dividend, *part, -1) : std::nullopt;
    if (!rest || !add_term(quotient, step)) return std::nullopt;
    dividend = *rest;
  }
  return quotient;
}

std::int64_t constant_of(Terms polynomial) {
  return !polynomial.empty() && polynomial.back().factors.empty() ? polynomial.back().coefficient
                                                                  : 0;
}

Monomial common_factors(Terms left, Terms right) {
  if (left.empty() || right.empty()) return {};
  Monomial common = left.front().factors;
  for (const Terms side : {left, right}) {
    for (const Term& term : side) {
      Monomial kept;
      std::set_intersection(common.begin(), common.end(), term.factors.begin(), term.factors.end(),
                            std::back_inserter(kept));
      common = kept;
    }
  }
  return common;
}

}  // namespace tsensor
