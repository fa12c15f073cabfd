#pragma once

#include <string>
#include <vector>

#include "analyzer/origins/provenance.hpp"

namespace tsensor {

/// What an evaluation with traces has to say of an error, with names for the unknown sizes.
struct Wording {
  std::string message;
  std::string cause;
  std::vector<TensorOperand> operands;
  std::vector<Note> notes;
};

/// The diagnostic's message, with the installed layer that failed, and with the reason why two
/// unknown sizes differ where that is not plain.
std::string headline_of(const Failure& failure, const Diagnostic& diagnostic);
/// Call it while the failure is being reported, with the diagnostic that was made of it.
Wording word_failure(const Failure& failure, const Diagnostic& diagnostic,
                     const Provenance& provenance, FileSystem* files);
/// Moves `wording` into `error`. One that was found with values may know more than a static pass,
/// and keeps its headline.
void reword(Diagnostic& error, Wording& wording, bool keeps_headline);

}  // namespace tsensor
