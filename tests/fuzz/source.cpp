// Parsing, lowering and both kinds of evaluation.
#include "cli/output/text.hpp"
#include "cli/project/files.hpp"
#include "tests/fuzz/targets.hpp"

namespace tsensor::fuzz {

bool source(std::string_view input) {
  try {
    bool is_accepted = true;
    for (const Mode mode : {Mode::Static, Mode::Dynamic}) {
      const Report report = check_script(std::string(input), mode);
      render_diagnostics(report, Palette());
      is_accepted = is_accepted && !report.has_errors();
    }
    return is_accepted;
  } catch (const ReadError&) {
    return false;
  }
}

}  // namespace tsensor::fuzz
