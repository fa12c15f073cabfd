#include <doctest/doctest.h>

#include <algorithm>
#include <ostream>
#include <string>

#include "analyzer/driver.hpp"
#include "cli/project/sources.hpp"
#include "tests/support/locations.hpp"

// The samples carry no expectations in comments, since users read them in the tool's own output.
namespace tsensor::testing {
namespace {

struct Sample {
  std::string path;
  /// Its one diagnostic as `CODE:LINE`, or else a variable and its shape.
  std::string outcome;
};

const std::vector<Sample> kSamples = {
    {"samples/attention.tx", "logits (8, 24, 1000)"},
    {"samples/convnet.tx", "inner-size-mismatch:18"},
    {"samples/kmeans.tx", "centres (5, 2)"},
    {"samples/linear.tx", "inner-size-mismatch:7"},
    {"samples/mlp.tx", "P (32, 10)"},
    {"samples/regression.tx", "outer-broadcast:9"},
    {"samples/scopes.tx", "out (8, 2)"},
};

std::string verdict_on(const Sample& sample, Mode mode) {
  const Report report = check(Sources().open(project_path(sample.path)), {.mode = mode});
  std::string outcome;
  for (const Diagnostic& found : report.diagnostics) {
    outcome += found.code + ":" + std::to_string(found.location.begin.line);
  }
  for (const Variable& variable : report.variables) {
    if (sample.outcome.starts_with(variable.name + " ")) {
      outcome += variable.name + " " + variable.tensor.shape_text();
    }
  }
  return outcome;
}

TEST_CASE("each sample gives what it is there to show, in both modes") {
  for (const std::string& path : project_files("samples", {".tx"})) {
    if (path.starts_with("samples/models/")) continue;
    INFO(path);
    const auto sample = std::ranges::find(kSamples, path, &Sample::path);
    REQUIRE(sample != kSamples.end());
    CHECK(verdict_on(*sample, Mode::Static) == sample->outcome);
    CHECK(verdict_on(*sample, Mode::Dynamic) == sample->outcome);
  }
}

}  // namespace
}  // namespace tsensor::testing
