// The recorded sample of tests/differential/language: generated programs, with CPython's answers.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "cli/json.hpp"
#include "cli/project/files.hpp"
#include "cli/strings.hpp"
#include "tests/support/locations.hpp"
#include "tests/support/sandbox.hpp"

namespace tsensor::testing {
namespace {

/// How many of CPython's integers there were, and how many of them tsensor knew.
struct Precision {
  int total = 0;
  int exact = 0;
};

void compare_output(const Sandbox& folder, const std::string& printed, Precision& precision) {
  const Outcome outcome = folder.run("tsensor run main.py");
  const std::vector<std::string_view> lines = split(trimmed(outcome.out), '\n');
  const std::vector<std::string_view> wanted = split(trimmed(printed), '\n');
  const bool has_stopped = outcome.status == 2 && !outcome.err.empty();
  REQUIRE_MESSAGE((outcome.status == 0 || has_stopped), outcome.err);
  REQUIRE((has_stopped ? lines.size() <= wanted.size() : lines.size() == wanted.size()));
  precision.total += static_cast<int>(wanted.size());
  for (std::size_t i = 0; i < lines.size() && !outcome.out.empty(); ++i) {
    if (contains(lines[i], "?")) continue;
    CHECK(lines[i] == wanted[i]);
    ++precision.exact;
  }
}

void compare_sizes(const Sandbox& folder, const Json& sizes, Precision& precision) {
  const Outcome outcome = folder.run("tsensor explain --format json main.py");
  REQUIRE_MESSAGE(outcome.status == 0, outcome.out, outcome.err);
  const Json variables = Json::parse(outcome.out)["variables"];
  for (const auto& size : sizes.items()) {
    ++precision.total;
    if (!variables.contains(size.key())) {
      // A variable that only some paths bind may be Unknown, which is not listed.
      CHECK_LACKS(folder.read("main.py"), "\n" + size.key() + " =");
      continue;
    }
    const Json& shape = variables[size.key()]["shape"];
    if (shape.empty() || !shape.back().is_number()) continue;
    CHECK_MESSAGE(shape.back().get<int>() == size.value().get<int>(), size.key());
    ++precision.exact;
  }
}

Precision compare_sample(std::string_view name) {
  const std::string text = read_file(project_path(join_path("tests/differential/language", name)));
  Precision precision;
  for (const std::string_view line : split(trimmed(text), '\n')) {
    const Json record = Json::parse(line);
    INFO("seed ", record["seed"].dump(), " of ", name);
    const Sandbox folder;
    for (const auto& file : record["files"].items()) {
      folder.write(file.key(), file.value().get<std::string>());
    }
    if (record.contains("printed")) {
      compare_output(folder, record["printed"].get<std::string>(), precision);
    } else {
      compare_sizes(folder, record["sizes"], precision);
    }
  }
  return precision;
}

TEST_SUITE("programs") {
  TEST_CASE("generated programs compute what they do in CPython") {
    const Precision precision = compare_sample("visible.jsonl");
    CHECK(precision.exact >= precision.total * 95 / 100);
  }

  TEST_CASE("with inputs hidden, what is claimed of generated programs covers CPython's answers") {
    const Precision precision = compare_sample("hidden.jsonl");
    // Knowing nothing would cover them too.
    CHECK(precision.exact >= precision.total / 5);
  }
}

}  // namespace
}  // namespace tsensor::testing
