// What must hold between the ways of evaluating one call, whatever the real library would do. The
// calls are the fuzzer's recorded ones, with new sizes; --rand-seed=N draws others.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ostream>
#include <random>

#include "analyzer/driver.hpp"
#include "cli/json.hpp"
#include "cli/project/workspace.hpp"
#include "cli/strings.hpp"
#include "tests/support/locations.hpp"

namespace tsensor::testing {
namespace {

constexpr int kDraws = 3;
/// The fuzzer calls a size of 2 `A`, one of 3 `B`, and so on.
constexpr std::string_view kSizeNames = "ABCDEGH";

using Numbers = std::map<std::string, int, std::less<>>;

/// Most names keep their recorded size, so that the call still fits its other arguments.
Numbers draw_numbers(std::mt19937& random) {
  Numbers numbers;
  int recorded = 2;
  for (const char name : kSizeNames) {
    numbers[{name}] = random() % 2 == 0 ? recorded : static_cast<int>(1 + random() % 6);
    ++recorded;
  }
  return numbers;
}

/// A line such as `a: Float32[np.ndarray, "A 1 B"]`, with numbers put in.
struct Declaration {
  std::string_view head;
  std::vector<std::string> sizes;

  Declaration(std::string_view line, const Numbers& numbers) : head(split(line, '"')[0]) {
    for (const std::string_view size : split(split(line, '"')[1], ' ')) {
      const auto number = numbers.find(size);
      if (number != numbers.end()) sizes.push_back(std::to_string(number->second));
      if (number == numbers.end() && !size.empty()) sizes.emplace_back(size);
    }
  }

  std::string without_data() const { return fmt::format("{}\"{}\"]", head, joined(sizes, " ")); }

  std::string with_data() const {
    const std::string_view type = split(head, '[')[1];
    const std::string_view module = type.starts_with("jax") ? "jnp" : split(type, '.')[0];
    std::string dtype(split(head, '[')[0].substr(3));
    std::ranges::transform(dtype, dtype.begin(), [](char letter) { return std::tolower(letter); });
    return fmt::format("{0} = {1}.ones([{2}], dtype={1}.{3})", head[0], module, joined(sizes, ", "),
                       dtype);
  }
};

std::string with_numbers(const std::string& script, const Numbers& numbers,
                         std::string (Declaration::*form)() const) {
  std::string text;
  for (const std::string_view line : split(trimmed(script), '\n')) {
    text += line.find(": ") == 1 ? (Declaration(line, numbers).*form)() : std::string(line);
    text += '\n';
  }
  return text;
}

struct Evaluation {
  std::optional<Diagnostic> error;
  std::optional<TensorSummary> result;
  bool is_proved;
};

Evaluation outcome_of(const std::string& script, bool is_dynamic) {
  Workspace workspace({.is_isolated = true});
  const Report report = evaluate(parse_source("case.py", script), workspace.options_for("case.py"),
                                 {.is_dynamic = is_dynamic});
  Evaluation outcome{.is_proved = report.tally.undecided() == 0};
  const auto error = std::ranges::find(report.diagnostics, Severity::Error, &Diagnostic::severity);
  if (error != report.diagnostics.end()) outcome.error = *error;
  for (const Variable& variable : report.variables) {
    if (variable.name == "y" && !outcome.error) outcome.result = variable.tensor;
  }
  return outcome;
}

/// Assertions that hold if `y` is what an evaluation without data said. Sizes are spelled in
/// Python.
std::string claims_of(const Evaluation& outcome) {
  if (!outcome.result) return "";
  std::string text;
  auto from_end = std::ssize(outcome.result->axes);
  if (from_end == 0 || outcome.result->axes[0].text != "...") {
    text += fmt::format("assert len(y.shape) == {}\n", from_end);
  }
  for (const TensorSummary::Axis& axis : outcome.result->axes) {
    if (axis.text != "?" && axis.text != "...") {
      text += fmt::format("assert y.shape[-{}] == {}\n", from_end, axis.text);
    }
    --from_end;
  }
  return text;
}

bool dtypes_agree(const Evaluation& left, const Evaluation& right) {
  return !left.result || !right.result || left.result->dtype == right.result->dtype ||
         left.result->dtype == DType::Unknown || right.result->dtype == DType::Unknown;
}

void check_call(const std::string& script, const Evaluation& symbolic, const Numbers& numbers) {
  const Evaluation concrete =
      outcome_of(with_numbers(script, numbers, &Declaration::without_data), false);
  std::string computed = with_numbers(script, numbers, &Declaration::with_data);
  for (const auto& [name, number] : numbers) computed += fmt::format("{} = {}; ", name, number);
  computed += "pass\n" + claims_of(concrete) + claims_of(symbolic);
  const Evaluation dynamic = outcome_of(computed, true);
  const std::optional<Diagnostic>& error = dynamic.error ? dynamic.error : concrete.error;
  const std::string context =
      fmt::format("{}\n{}{}: {}", script, computed, error ? error->location.text() : "no error",
                  error ? error->message : "");
  INFO(context);
  const bool breaks_claim = dynamic.error && dynamic.error->code == "assertion-failed";
  CHECK_MESSAGE(!breaks_claim, "the computed shape differs from the static or the symbolic one");
  CHECK(dtypes_agree(concrete, dynamic));
  CHECK(dtypes_agree(symbolic, dynamic));
  if (concrete.error) {
    CHECK_MESSAGE(dynamic.error.has_value(), "only static mode finds an error");
  } else if (concrete.is_proved && !breaks_claim) {
    CHECK_MESSAGE(!dynamic.error, "static mode proved a call that fails");
  }
}

TEST_SUITE("properties") {
  TEST_CASE("symbolic, static and dynamic evaluation agree") {
    static const auto paths = project_files("tests/conformance/fuzzed", {".jsonl"});
    REQUIRE(!paths.empty());
    for (const std::string& path : paths) {
      SUBCASE(path.c_str()) {
        std::mt19937 random(doctest::getContextOptions()->rand_seed);
        const std::string records = read_file(project_path(path));
        for (const std::string_view line : split(trimmed(records), '\n')) {
          const std::string script = Json::parse(line)["symbolic"];
          const Evaluation symbolic = outcome_of(script, false);
          for (int i = 0; i < kDraws; ++i) check_call(script, symbolic, draw_numbers(random));
        }
      }
    }
  }
}

}  // namespace
}  // namespace tsensor::testing
