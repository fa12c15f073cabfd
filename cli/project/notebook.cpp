#include "cli/project/notebook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "analyzer/inspection/source_tree.hpp"
#include "cli/project/files.hpp"
#include "cli/strings.hpp"

namespace tsensor {
namespace {

struct Cell {
  std::string type;
  std::string source;
};

/// Reads only what matters, since outputs can take hundreds of megabytes.
class CellReader final : public nlohmann::json_sax<nlohmann::json> {
 public:
  std::vector<Cell> cells;
  bool has_cells = false;
  bool is_python = true;
  std::string problem;

  bool start_object(std::size_t /*size*/) override {
    if (is_at({"cells", kElement})) cells.emplace_back();
    return enter("");
  }
  bool start_array(std::size_t /*size*/) override {
    has_cells = has_cells || is_at({"cells"});
    return enter(kElement);
  }
  bool key(std::string& name) override {
    keys_.back() = name == kElement ? "" : name;
    return true;
  }
  bool string(std::string& text) override {
    if (is_at({"cells", kElement, "cell_type"})) cells.back().type = text;
    if (is_at({"cells", kElement, "source"}) || is_at({"cells", kElement, "source", kElement})) {
      cells.back().source += text;
    }
    if (is_at({"metadata", "kernelspec", "language"}) ||
        is_at({"metadata", "language_info", "name"})) {
      is_python = is_python && (text.empty() || text.find("ython") != std::string::npos);
    }
    return true;
  }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }
  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string_view what = error.what();
    problem = what.substr(0, what.find("; last read")).substr(what.find("] ") + 2);
    return false;
  }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const std::string& /*text*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }

 private:
  static constexpr std::string_view kElement = "[]";
  static constexpr std::size_t kDeepest = 1000;

  bool is_at(std::initializer_list<std::string_view> path) const {
    return std::ranges::equal(keys_, path);
  }
  bool enter(std::string_view key) {
    keys_.emplace_back(key);
    if (keys_.size() > kDeepest) problem = "it nests too deeply";
    return problem.empty();
  }
  bool leave() {
    keys_.pop_back();
    return true;
  }

  std::vector<std::string> keys_;
};

bool holds_python(std::string_view source) {
  // `%%timeit` is not among them, since what it assigns does not last.
  constexpr std::array<std::string_view, 4> kRunTheirBody = {"%%time", "%%capture", "%%prun",
                                                             "%%debug"};
  source = trimmed(source);
  const std::string_view magic = source.substr(0, source.find_first_of(" \r\n"));
  return !magic.starts_with("%%") || std::ranges::count(kRunTheirBody, magic) != 0;
}

/// IPython takes `cd data` for `%cd data`.
bool is_bare_magic(std::string_view code) {
  constexpr std::string_view kMagics = "cat cd conda cp ls matplotlib mkdir mv pip rm run";
  const std::string_view word = code.substr(0, code.find(' '));
  const std::string_view rest = trimmed(code.substr(word.size()));
  if (rest.empty() || !is_among(word, kMagics)) return false;
  // `cat = x` and `cat + x` use a variable of that name.
  const std::string_view next = rest.substr(0, rest.find(' '));
  const bool is_operator = next != rest && next.find_first_not_of("+-*/@%&|^<>=!") == next.npos;
  return !is_operator && rest.find_first_of("=,:([") != 0;
}

/// IPython drops the indentation of a cell's first line from all of its lines.
bool is_indented(std::string_view source) {
  for (const std::string_view line : split(source, '\n')) {
    if (!trimmed(line).empty() && !trimmed(line).starts_with('#')) {
      return line.find_first_of(" \t") == 0;
    }
  }
  return false;
}

/// The Python that stands for a line that starts a statement. Columns are kept.
std::string without_magic(std::string_view line) {
  const std::string_view code = trimmed(StatementScanner().feed(line));
  if (code.empty()) return std::string(line);
  const std::string indent(line.substr(0, line.find(code)));
  // What `%time` assigns stays assigned.
  if (code.starts_with("%time "))
    return indent + "pass; " + std::string(line.substr(indent.size() + 6));
  if (code.find_first_of("%!?") == 0 || code.ends_with('?')) return indent + "pass";
  if (is_bare_magic(code)) return indent + "pass";
  const std::size_t equals = code.find_first_of("=\"'(");
  if (equals != code.npos && code[equals] == '=' &&
      trimmed(code.substr(equals + 1)).find_first_of("%!") == 0) {
    return indent + std::string(code.substr(0, equals)) + "= get_ipython().output";
  }
  return std::string(line);
}

}  // namespace

Notebook parse_notebook(const std::string& path, std::string_view json) {
  CellReader reader;
  nlohmann::json::sax_parse(json, &reader);
  if (reader.problem.empty() && !reader.has_cells) reader.problem = "it has no list of cells";
  if (!reader.problem.empty()) throw ReadError(path, "this is not a notebook: " + reader.problem);

  Notebook notebook;
  int lines = 0;
  int number = 0;
  for (const Cell& cell : reader.cells) {
    ++number;
    if (!reader.is_python || cell.type != "code" || !holds_python(cell.source)) continue;
    if (is_indented(cell.source)) {
      notebook.text += "if True:\n";
      ++lines;
    }
    notebook.cells.push_back({number, lines + 1});
    StatementScanner scanner;
    const std::string source = replaced(replaced(cell.source, "\r\n", "\n"), "\r", "\n");
    bool continues_magic = false;
    for (const std::string_view line : split(source, '\n')) {
      std::string python = scanner.is_open() ? std::string(line) : without_magic(line);
      if (continues_magic) python.clear();
      continues_magic = python != line && line.ends_with('\\') && !python.ends_with('\\');
      scanner.feed(python);
      notebook.text += python + "\n";
      ++lines;
    }
  }
  if (notebook.text.size() > kLargestSource) {
    throw ReadError(path, fmt::format("its code is larger than {} MiB", kLargestSource >> 20U));
  }
  return notebook;
}

}  // namespace tsensor
