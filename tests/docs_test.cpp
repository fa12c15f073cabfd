#include <doctest/doctest.h>

#include <algorithm>
#include <ostream>

#include "analyzer/rules.hpp"
#include "cli/project/settings.hpp"
#include "cli/project/sources.hpp"
#include "cli/strings.hpp"
#include "runtime/failure.hpp"
#include "tests/support/locations.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/support/script.hpp"

namespace tsensor::testing {
namespace {

/// A fenced block, or the prose between two.
struct Block {
  /// The opening fence's line; empty for prose.
  std::string fence;
  std::string body;
  int line = 0;

  bool is(std::string_view info) const { return fence == "```" + std::string(info); }
  std::string title() const {
    return contains(fence, " title=\"") ? std::string(split(fence, '"')[1]) : "";
  }
};

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines = split(text, '\n');
  if (lines.back().empty()) lines.pop_back();
  return lines;
}

std::vector<Block> blocks_of(std::string_view markdown) {
  std::vector<Block> blocks(1);
  int number = 0;
  for (const std::string_view line : lines_of(markdown)) {
    ++number;
    if (line.starts_with("```")) {
      blocks.push_back({blocks.back().fence.empty() ? std::string(line) : "", "", number});
    } else {
      blocks.back().body.append(line).append("\n");
    }
  }
  return blocks;
}

/// Whether `actual` is `shown`, in which a line of `...` stands for any lines.
bool agrees(std::span<const std::string_view> shown, std::span<const std::string_view> actual) {
  if (shown.empty()) return actual.empty();
  if (shown.front() == "...") {
    for (std::size_t skipped = 0; skipped <= actual.size(); ++skipped) {
      if (agrees(shown.subspan(1), actual.subspan(skipped))) return true;
    }
    return false;
  }
  return !actual.empty() && shown.front() == actual.front() &&
         agrees(shown.subspan(1), actual.subspan(1));
}

/// The block as it should read, after running each of its `$ ` lines.
std::string replay_commands(const Sandbox& sandbox, const std::string& body) {
  const std::vector<std::string_view> lines = lines_of(body);
  const auto is_command = [](std::string_view line) { return line.starts_with("$ "); };
  std::string replayed;
  for (auto command = std::ranges::find_if(lines, is_command); command != lines.end();) {
    const auto next = std::find_if(command + 1, lines.end(), is_command);
    const std::string output =
        sandbox.run("exec 2>&1; " + replaced(command->substr(2), "./dev run", "tsensor")).out;
    const bool is_right = agrees({command + 1, next}, lines_of(output));
    for (auto line = command; line != (is_right ? next : command + 1); ++line) {
      replayed.append(*line).append("\n");
    }
    if (!is_right) replayed += output;
    command = next;
  }
  return replayed;
}

/// The block as it should read, after typing its prompted lines into the REPL.
std::string replay_session(const Sandbox& sandbox, const std::string& body) {
  std::string typed;
  for (const std::string_view line : lines_of(body)) {
    if (!line.starts_with(">>>") && !line.starts_with("...")) continue;
    typed.append(line.substr(std::min<std::size_t>(4, line.size()))).append("\n");
  }
  return sandbox.run("tsensor repl --echo 2>&1", typed).out;
}

SharedSource example_in(const std::string& page, const Block& block) {
  // The padding gives the example the line numbers that it has in the page.
  return parse_source(display_path(project_path(page)), std::string(block.line, '\n') + block.body);
}

void check_page(const std::string& page) {
  const Sandbox sandbox;
  sandbox.run("cp -r '" + project_path("samples") + "' .");
  std::string replayed;
  for (Block& block : blocks_of(read_file(project_path(page)))) {
    if (!block.title().empty()) sandbox.write(block.title(), block.body);
    if (block.is("python")) check_script(example_in(page, block), {"auto"});
    if (block.is("python fragment")) {
      CHECK_MESSAGE(example_in(page, block)->problems().empty(), page, ":", block.line);
    }
    if (block.is("console")) block.body = replay_commands(sandbox, block.body);
    if (block.is("pycon")) block.body = replay_session(sandbox, block.body);
    replayed += block.fence.empty() ? block.body : block.fence + "\n" + block.body + "```\n";
  }
  check_up_to_date(page, replayed);
}

std::string wording_for(const Rule& rule) {
  std::string wording;
  for (const Block& block : blocks_of(rule.page)) {
    if (block.is("python")) wording += wording_of(parse_source("example.tx", block.body));
  }
  return wording;
}

TEST_SUITE("docs") {
  TEST_CASE("examples do what the pages say") {
    std::vector<std::string> pages = project_files("docs", {".md"});
    pages.emplace_back("README.md");
    for (const std::string& page : pages) {
      SUBCASE(page.c_str()) { check_page(page); }
    }
  }

  TEST_CASE("each code keeps its wording") {
    for (const Rule& rule : rules()) {
      // These have no script that shows them; the command-line tests hold their wording.
      if (is_tool_failure(rule.code)) continue;
      const std::string code(rule.code);
      const std::string wording = wording_for(rule);
      CHECK_CONTAINS(wording, "[" + code + "]");
      check_up_to_date("tests/snapshots/" + code + ".txt", wording);
    }
  }

  TEST_CASE("each fault has a page") {
    for (int fault = 0; fault <= static_cast<int>(Fault::ContractViolation); ++fault) {
      CHECK_MESSAGE(find_rule(code_of(static_cast<Fault>(fault))) != nullptr, fault);
    }
  }
}

}  // namespace
}  // namespace tsensor::testing
