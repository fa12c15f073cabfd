#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <ostream>
#include <set>

#include "cli/json.hpp"
#include "cli/project/files.hpp"
#include "cli/strings.hpp"
#include "tests/support/locations.hpp"
#include "tests/support/sandbox.hpp"

namespace tsensor::testing {
namespace {

constexpr std::string_view kProgramsFolder = "tests/programs";

/// A whole program, in a copy of its suite: in the repository, the repository's root would decide
/// what its imports mean.
class WholeProgram {
 public:
  WholeProgram(const Sandbox& copy, const std::string& name) : copy_(copy), name_(name) {
    const bool has_folder = is_folder(copy.path(name));
    folder_ = has_folder ? name : parent_of(name);
    file_ = has_folder ? std::string(trimmed(copy.read(name + "/ENTRY")))
                       : name.substr(folder_.size() + 1);
  }

  /// What tsensor gets wrong about it, or nothing. A crash fails the test at once.
  std::string fault() const {
    if (is_regular_file(copy_.path(name_ + ".out"))) return misprint(copy_.read(name_ + ".out"));
    const Outcome outcome = tsensor("check --format json");
    const Json diagnostics = Json::parse(outcome.out)["diagnostics"];
    const auto is_error = [](const Json& each) { return each["severity"] == "error"; };
    if (outcome.status != (std::ranges::any_of(diagnostics, is_error) ? 1 : 0)) {
      return "the exit status disagrees with the report:\n" + outcome.out;
    }
    if (!is_regular_file(copy_.path(name_ + ".json"))) {
      const auto is_note = [](const Json& each) { return each["severity"] == "note"; };
      return std::ranges::all_of(diagnostics, is_note) ? "" : "a false alarm:\n" + outcome.out;
    }
    const Json record = Json::parse(copy_.read(name_ + ".json"));
    const auto is_at_failure = [&](const Json& place) {
      return place["file"].get<std::string>().ends_with(file_) && place["line"] >= record["line"] &&
             place["line"] <= record["end_line"];
    };
    const bool is_found = std::ranges::any_of(diagnostics, [&](const Json& each) {
      return is_error(each) &&
             (is_at_failure(each) || std::ranges::any_of(each["called_from"], is_at_failure));
    });
    return is_found ? "" : fmt::format("missed {}:\n{}", record.dump(), outcome.out);
  }

 private:
  Outcome tsensor(std::string_view command) const {
    Outcome outcome = copy_.run(fmt::format("cd '{}' && tsensor {} '{}'", folder_, command, file_));
    REQUIRE_MESSAGE(outcome.status <= 2, outcome.err);
    REQUIRE_FALSE_MESSAGE(contains(outcome.err, "Sanitizer"), outcome.err);
    return outcome;
  }

  /// A `?` in what was printed stands for any text.
  static bool covers(std::string_view printed, std::string_view wanted) {
    const std::size_t mark = printed.find('?');
    if (mark == printed.npos) return printed == wanted;
    if (!wanted.starts_with(printed.substr(0, mark))) return false;
    for (std::size_t end = mark; end <= wanted.size(); ++end) {
      if (covers(printed.substr(mark + 1), wanted.substr(end))) return true;
    }
    return false;
  }

  /// A run may stop early, if it says why.
  std::string misprint(std::string_view expected) const {
    const Outcome outcome = tsensor("run");
    std::vector<std::string_view> lines = split(outcome.out, '\n');
    std::vector<std::string_view> wanted = split(expected, '\n');
    for (auto* each : {&lines, &wanted}) {
      if (!each->empty() && each->back().empty()) each->pop_back();
    }
    if (lines.size() < wanted.size() && !outcome.err.empty()) wanted.resize(lines.size());
    if (outcome.status != 1 && std::ranges::equal(lines, wanted, covers)) return "";
    return fmt::format("it printed\n{}{}instead of\n{}", outcome.out, outcome.err, expected);
  }

  const Sandbox& copy_;
  std::string name_;
  std::string folder_;
  std::string file_;
};

std::vector<std::string> program_names() {
  std::vector<std::string> names;
  for (const std::string_view suite : {"missed", "printed", "quiet"}) {
    for (const FolderEntry& entry : list_folder(project_path(join_path(kProgramsFolder, suite)))) {
      if (entry.is_folder || is_source_name(entry.name)) {
        names.push_back(join_path(suite, entry.name));
      }
    }
  }
  return names;
}

std::set<std::string> known_failures() {
  const std::string text =
      read_file(project_path(join_path(kProgramsFolder, "known-failures.txt")));
  std::set<std::string> names;
  for (const std::string_view line : split(text, '\n')) {
    if (!line.empty() && !line.starts_with('#')) names.emplace(line);
  }
  return names;
}

const Sandbox& copy_of_programs() {
  static const Sandbox copy;
  if (!is_folder(copy.path("quiet"))) {
    std::filesystem::copy(project_path(kProgramsFolder), copy.path(),
                          std::filesystem::copy_options::recursive);
  }
  return copy;
}

TEST_SUITE("programs") {
  TEST_CASE("whole programs get their verdicts, except the known failures") {
    static const std::vector<std::string> names = program_names();
    static const std::set<std::string> listed = known_failures();
    for (const std::string& name : names) {
      SUBCASE(name.c_str()) {
        const std::string fault = WholeProgram(copy_of_programs(), name).fault();
        if (listed.contains(name)) {
          CHECK_FALSE_MESSAGE(fault.empty(), name, " passes; remove it from known-failures.txt");
        } else {
          CHECK_MESSAGE(fault.empty(), name, ": ", fault);
        }
      }
    }
  }

  TEST_CASE("each known failure is a program") {
    const std::vector<std::string> names = program_names();
    for (const std::string& name : known_failures()) {
      CHECK_MESSAGE(std::ranges::count(names, name) == 1, name);
    }
  }
}

}  // namespace
}  // namespace tsensor::testing
