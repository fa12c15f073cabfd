#include "runtime/symbolic/polynomial.hpp"

#include <algorithm>
#include <iterator>

namespace tsensor {
namespace {

constexpr std::size_t kMaxTerms = 16;
constexpr std::size_t kMaxDegree = 10;

bool comes_before(const Term& left, const Term& right) {
  if (left.factors.size() != right.factors.size())
    return left.factors.size() > right.factors.size();
  return std::lexicographical_compare(left.factors.begin(), left.factors.end(),
                                      right.factors.begin(), right.factors.end());
}

/// False on overflow.
bool accumulate(Polynomial& sum, const Term& term) {
  const auto at = std::lower_bound(sum.begin(), sum.end(), term, comes_before);
  if (at == sum.end() || comes_before(term, *at)) {
    if (term.coefficient != 0) sum.insert(at, term);
    return term.coefficient != INT64_MIN;
  }
  if (__builtin_add_overflow(at->coefficient, term.coefficient, &at->coefficient)) return false;
  if (at->coefficient == INT64_MIN) return false;
  if (at->coefficient == 0) sum.erase(at);
  return true;
}

}  // namespace

std::optional<Polynomial> add(const Polynomial& left, const Polynomial& right, std::int64_t scale) {
  Polynomial sum = left;
  for (Term term : right) {
    if (__builtin_mul_overflow(term.coefficient, scale, &term.coefficient)) return std::nullopt;
    if (!accumulate(sum, term)) return std::nullopt;
  }
  if (sum.size() > kMaxTerms) return std::nullopt;
  return sum;
}

std::optional<Polynomial> multiply(const Polynomial& left, const Polynomial& right) {
  Polynomial product;
  for (const Term& first : left) {
    for (const Term& second : right) {
      Term term;
      std::merge(first.factors.begin(), first.factors.end(), second.factors.begin(),
                 second.factors.end(), std::back_inserter(term.factors));
      if (term.factors.size() > kMaxDegree ||
          __builtin_mul_overflow(first.coefficient, second.coefficient, &term.coefficient) ||
          !accumulate(product, term))
        return std::nullopt;
    }
  }
  if (product.size() > kMaxTerms) return std::nullopt;
  return product;
}

std::optional<Polynomial> divide_exactly(Polynomial dividend, const Polynomial& divisor) {
  if (divisor.empty()) return std::nullopt;
  const Term& lead = divisor.front();
  Polynomial quotient;
  while (!dividend.empty()) {
    const Term& top = dividend.front();
    if (quotient.size() == kMaxTerms || top.coefficient == INT64_MIN ||
        top.coefficient % lead.coefficient != 0 ||
        !std::includes(top.factors.begin(), top.factors.end(), lead.factors.begin(),
                       lead.factors.end()))
      return std::nullopt;
    Term step{top.coefficient / lead.coefficient, {}};
    std::set_difference(top.factors.begin(), top.factors.end(), lead.factors.begin(),
                        lead.factors.end(), std::back_inserter(step.factors));
    const std::optional<Polynomial> part = multiply({step}, divisor);
    std::optional<Polynomial> rest = part ? add(dividend, *part, -1) : std::nullopt;
    if (!rest || !accumulate(quotient, step)) return std::nullopt;
    dividend = std::move(*rest);
  }
  return quotient;
}

std::int64_t constant_of(const Polynomial& polynomial) {
  return !polynomial.empty() && polynomial.back().factors.empty() ? polynomial.back().coefficient
                                                                  : 0;
}

Monomial common_factors(const Polynomial& left, const Polynomial& right) {
  if (left.empty() || right.empty()) return {};
  Monomial common = left.front().factors;
  for (const Polynomial* side : {&left, &right}) {
    for (const Term& term : *side) {
      Monomial kept;
      std::set_intersection(common.begin(), common.end(), term.factors.begin(), term.factors.end(),
                            std::back_inserter(kept));
      common = kept;
    }
  }
  return common;
}

}  // namespace tsensor
