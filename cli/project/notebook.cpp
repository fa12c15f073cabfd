#include "cli/project/notebook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <nlohmann/json.hpp>
#include <span>

#include "cli/project/files.hpp"
#include "cli/strings.hpp"
#include "interpreter/syntax/cells.hpp"

namespace tsensor {
namespace {

struct StoredCell {
  std::string type;
  std::string source;
  /// As nbclient and nbval take its tags.
  bool is_skipped = false;
  bool may_raise = false;
};

bool names_python(std::string language) {
  for (char& letter : language) letter = static_cast<char>(std::tolower(letter & 0x7F));
  return language.empty() || language.find("ython") != std::string::npos ||
         language.find("pyspark") != std::string::npos;
}

/// 0 for a high surrogate's escape at the start of `text`, 1 for a low one's, and otherwise -1.
int surrogate_half(std::string_view text) {
  if (!text.starts_with("\\u")) return -1;
  const std::string_view digits = text.substr(2, 4);
  unsigned code = 0;
  std::from_chars(digits.begin(), digits.end(), code, 16);
  return code >= 0xD800 && code < 0xE000 ? static_cast<int>((code - 0xD800) / 0x400) : -1;
}

/// Python's `json` writes NaN, Infinity and lone surrogates, which JSON lacks. They become zeros
/// and U+FFFD, in place, so that a parse error keeps its position.
void make_strict(std::string& json) {
  bool in_string = false;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const std::string_view rest = std::string_view(json).substr(at);
    if (rest[0] == '"') {
      in_string = !in_string;
    } else if (in_string && rest[0] == '\\') {
      const int half = surrogate_half(rest);
      const bool is_pair = half == 0 && surrogate_half(rest.substr(6)) == 1;
      if (half >= 0 && !is_pair) json.replace(at, 6, "\\ufffd");
      at += is_pair ? 7 : 1;
    } else if (!in_string && (rest.starts_with("NaN") || rest.starts_with("Infinity"))) {
      const std::size_t length = rest[0] == 'N' ? 3 : 8;
      json.replace(at, length, length, ' ')[at] = '0';
    }
  }
}

/// Reads only what matters, since outputs can take hundreds of megabytes.
class CellReader final : public nlohmann::json_sax<nlohmann::json> {
 public:
  std::vector<StoredCell> cells;
  bool has_cells = false;
  bool is_python = true;
  std::string problem;

  bool start_object(std::size_t /*size*/) override {
    if (is_in_cell({})) cells.emplace_back();
    return enter("");
  }
  bool start_array(std::size_t /*size*/) override {
    has_cells = has_cells || is_at({"cells"}) || is_at({"worksheets"});
    return enter(kElement);
  }
  bool key(std::string& name) override {
    keys_.back() = name == kElement ? "" : name;
    return true;
  }
  bool string(std::string& text) override {
    if (is_in_cell({"cell_type"})) {
      cells.back().type = text;
    } else if (is_in_cell({"source"}) || is_in_cell({"source", kElement})) {
      cells.back().source += text;
    } else if (is_in_cell({"input"}) || is_in_cell({"input", kElement})) {
      // Format 3's lines may come without their ends.
      cells.back().source += text.ends_with('\n') ? text : text + '\n';
    } else if (is_in_cell({"metadata", "tags", kElement})) {
      cells.back().is_skipped |= text == "skip-execution" || text == "nbval-skip";
      cells.back().may_raise |= text == "raises-exception" || text == "nbval-raises-exception";
    } else if (is_at({"metadata", "kernelspec", "language"}) || is_at({"metadata", "language"}) ||
               is_at({"metadata", "language_info", "name"})) {
      is_python = is_python && names_python(text);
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
  /// Format 3 keeps its cells in worksheets.
  bool is_in_cell(std::initializer_list<std::string_view> path) const {
    const bool in_worksheet = keys_.size() > 2 && keys_[0] == "worksheets";
    const std::span<const std::string> keys = std::span(keys_).subspan(in_worksheet ? 2 : 0);
    return keys.size() >= 2 && keys[0] == "cells" && keys[1] == kElement &&
           std::ranges::equal(keys.subspan(2), path);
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

}  // namespace

std::string read_notebook(const std::string& path, std::string json) {
  if (trimmed(json).empty()) throw ReadError(path, "this is not a notebook: the file is empty");
  make_strict(json);
  CellReader reader;
  nlohmann::json::sax_parse(json, &reader);
  if (reader.problem.empty() && !reader.has_cells) reader.problem = "it has no list of cells";
  if (!reader.problem.empty()) throw ReadError(path, "this is not a notebook: " + reader.problem);

  std::string text;
  int number = 0;
  for (const StoredCell& cell : reader.cells) {
    ++number;
    if (!reader.is_python || cell.type != "code" || cell.is_skipped) continue;
    syntax::append_cell(text, number, cell.may_raise, cell.source);
  }
  if (text.size() > kLargestSource) {
    throw ReadError(path, fmt::format("its code is larger than {} MiB", kLargestSource >> 20U));
  }
  return text;
}

}  // namespace tsensor
