#pragma once

#include <optional>
#include <string>

#include "analyzer/report.hpp"
#include "interpreter/observer.hpp"

/// The only place that decides between an error and undecided: a failure is an error if it rests on
/// no guess, or if it recurs under the alternatives.
namespace tsensor {

/// The guess without which `failure` might not happen, if there is one.
std::optional<Guess> decisive_guess(const Failure& failure);
/// Why `failure` is undecided; empty if it will be tried again without the guess.
std::string why_held_back(const Failure& failure, const Guess& guess);
/// `report` took each input of unknown rank to have a batch axis, and `unbatched` took it to have
/// none. Makes undecided of the errors that need the first.
void hold_back_batch_errors(Report& report, const Report& unbatched, bool lists_undecided);

}  // namespace tsensor
