#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cli/explain/views.hpp"
#include "cli/output/dot.hpp"
#include "cli/strings.hpp"

namespace tsensor {
namespace {

/// A few long lines should not push every shape off the screen.
constexpr int kWidestAlignedLine = 72;

std::string padding(int width) { return std::string(std::max(width, 0), ' '); }

/// The outermost tensors in a tree, which are the tree itself if it gave one.
void gather_tensors(const ShapeTree& tree, std::vector<std::string>& found) {
  if (!tree.observed.empty()) {
    const std::string text = tree.text + ": " + tree.observed.text();
    if (std::ranges::count(found, text) == 0) found.push_back(text);
    return;
  }
  for (const ShapeTree& child : tree.children) gather_tensors(child, found);
}

/// The inner failure as one more expression, which the statement leads to.
ShapeTree tree_for(const InnerFailure& inner) {
  return {.text = inner.title, .has_failed = true, .children = inner.operands};
}

std::string annotation_of(const ExplainedStatement& statement) {
  std::vector<std::string> parts;
  if (const auto& inner = statement.inner_failure) {
    gather_tensors(tree_for(*inner), parts);
    return "fails in " + inner->title + (parts.empty() ? "" : ", given " + joined(parts, ", "));
  }
  const auto is_like_first = [&](const ShapeTree& target) {
    return target.observed.text() == statement.targets.front().observed.text();
  };
  if (statement.targets.size() > 1 && std::ranges::all_of(statement.targets, is_like_first)) {
    std::vector<std::string> names;
    for (const ShapeTree& target : statement.targets) names.push_back(target.text);
    parts.push_back(joined(names, ", ") + ": " + statement.targets.front().observed.text());
  } else {
    for (const ShapeTree& target : statement.targets) gather_tensors(target, parts);
  }
  if (statement.value && (parts.empty() || statement.has_failed)) {
    if (!statement.has_failed && !statement.value->observed.empty()) {
      return statement.value->observed.text();
    }
    gather_tensors(*statement.value, parts);
  }
  if (!statement.has_failed) return joined(parts, ", ");
  return parts.empty() ? "fails" : "fails on " + joined(parts, ", ");
}

std::string numbered(const SourceFile& file, int line, int margin, Palette palette) {
  const std::string text = printable(file.line(line));
  return palette.paint(Ink::Dim, fmt::format("{:>{}} |", line, margin)) +
         (text.empty() ? "" : " " + text);
}

struct TreeRow {
  std::string branch;
  const ShapeTree* tree;
};

void flatten(const ShapeTree& tree, const std::string& branch, const std::string& trunk,
             std::vector<TreeRow>& rows) {
  rows.push_back({branch, &tree});
  for (const ShapeTree& child : tree.children) {
    const bool is_last = &child == &tree.children.back();
    flatten(child, trunk + (is_last ? "└─ " : "├─ "), trunk + (is_last ? "   " : "│  "), rows);
  }
}

std::string dot_node(const ShapeTree& tree, int& count) {
  const int id = count++;
  const std::string title = tree.op.empty() || tree.children.empty() ? tree.text : tree.op;
  const bool is_red = tree.has_failed || !tree.clashing_axes.empty();
  std::string text =
      fmt::format("    n{} [label={}{}];\n", id,
                  dot_label({title, tree.has_failed ? "fails" : tree.observed.text()}),
                  is_red ? R"(, color="#c62828", fontcolor="#c62828")" : "");
  for (const ShapeTree& child : tree.children) {
    text += fmt::format("    n{} -> n{};\n", id, count);
    text += dot_node(child, count);
  }
  return text;
}

}  // namespace

int last_line_shown(const SourceFile& file, Statements statements) {
  if (std::ranges::any_of(statements, &ExplainedStatement::has_failed)) {
    return std::ranges::max(statements, {}, &ExplainedStatement::last_line).last_line;
  }
  int last = file.line_count();
  while (last > 0 && trimmed(file.line(last)).empty()) --last;
  return last;
}

std::string render_listing(const SourceFile& file, Statements statements, Palette palette) {
  std::map<int, std::string> annotations;
  int column = 0;
  for (const ExplainedStatement& statement : statements) {
    const std::string text = printable(annotation_of(statement));
    if (text.empty()) continue;
    std::string& annotation = annotations[statement.first_line];
    annotation += (annotation.empty() ? "" : "; ") +
                  palette.paint(statement.has_failed ? Ink::Red : Ink::Cyan, text);
    const int width = display_width(file.line(statement.first_line));
    if (width <= kWidestAlignedLine) column = std::max(column, width);
  }
  const int last = last_line_shown(file, statements);
  const auto margin = static_cast<int>(std::to_string(last).size());
  std::string out;
  for (int line = 1; line <= last; ++line) {
    out += numbered(file, line, margin, palette);
    if (const auto annotation = annotations.find(line); annotation != annotations.end()) {
      out += padding(column - display_width(file.line(line))) + "  " + annotation->second;
    }
    out += '\n';
  }
  return out;
}

std::string render_trees(const SourceFile& file, Statements statements, Palette palette) {
  std::string out;
  for (const ExplainedStatement& statement : statements) {
    const auto margin = static_cast<int>(std::to_string(statement.last_line).size());
    for (int line = statement.first_line; line <= statement.last_line; ++line) {
      out += numbered(file, line, margin, palette) + '\n';
    }
    std::vector<TreeRow> rows;
    for (const ShapeTree& target : statement.targets) {
      const bool is_repeat =
          statement.value && target.observed.text() == statement.value->observed.text();
      if (!is_repeat) rows.push_back({"", &target});
    }
    if (statement.value) flatten(*statement.value, "", "", rows);
    const std::optional<ShapeTree> inner =
        statement.inner_failure ? std::optional(tree_for(*statement.inner_failure)) : std::nullopt;
    if (inner) flatten(*inner, "in ", "   ", rows);
    const auto width_of = [](const TreeRow& row) {
      return display_width(row.branch + row.tree->text);
    };
    int column = 0;
    for (const TreeRow& row : rows) column = std::max(column, width_of(row));
    for (const TreeRow& row : rows) {
      const ShapeTree& tree = *row.tree;
      out += padding(margin + 3) + palette.paint(Ink::Dim, row.branch) + printable(tree.text);
      if (tree.has_failed || !tree.observed.empty()) {
        out += padding(column - width_of(row) + 2) +
               (tree.has_failed ? palette.paint(Ink::Red, "fails")
                                : palette.paint(Ink::Cyan, printable(tree.observed.text())));
      }
      out += '\n';
    }
  }
  return out;
}

std::string render_trees_as_dot(Statements statements) {
  std::string out = "digraph expressions {\n  node [shape=box, fontname=\"monospace\"];\n";
  int count = 0;
  for (const ExplainedStatement& statement : statements) {
    if (!statement.value) continue;
    std::vector<std::string> names;
    for (const ShapeTree& target : statement.targets) names.push_back(target.text);
    const std::string title = fmt::format("line {}{}{}", statement.first_line,
                                          names.empty() ? "" : ": ", joined(names, ", "));
    out += fmt::format("  subgraph cluster_{} {{\n    label={};\n", count, dot_label({title}));
    ShapeTree tree = *statement.value;
    if (statement.inner_failure) tree.children.push_back(tree_for(*statement.inner_failure));
    out += dot_node(tree, count) + "  }\n";
  }
  return out + "}\n";
}

}  // namespace tsensor
