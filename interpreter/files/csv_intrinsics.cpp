// What the model of `pandas.read_csv` learns from a file.
#include <algorithm>

#include "interpreter/files/csv_table.hpp"
#include "interpreter/files/data_files.hpp"
#include "interpreter/files/program_files.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "interpreter/values/losses.hpp"
#include "runtime/failure.hpp"

namespace tsensor::builtins {
namespace {

constexpr std::int64_t kWholeTableBytes = std::int64_t{2} << 20U;
constexpr std::int64_t kTableSampleBytes = std::int64_t{256} << 10U;
constexpr std::size_t kMostListedValues = 256;
/// pandas decides on dtypes in chunks of at least this many cells.
constexpr std::int64_t kCellsInChunk = 1 << 18;

/// How much of a table the program is told.
struct Disclosure {
  bool is_complete, shows_text, is_decoded;
  std::int64_t cells;

  /// Whether some chunks of a column of text may be read as numbers.
  bool may_vary(const CsvColumn& column) const {
    return column.is_mixed && (cells > kCellsInChunk || !is_complete);
  }
  bool shows(const std::string& text) const {
    return shows_text &&
           (is_decoded || std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; }));
  }
};

std::optional<char> character_option(Interpreter& in, const Arguments& arguments,
                                     std::string_view name) {
  const Value* value = keyword(arguments, name);
  if (value == nullptr) return std::nullopt;
  const std::string& text = text_of(in, *value);
  if (text.size() != 1 || text == "\n" || text == "\r") throw CannotTell{};
  return text[0];
}

CsvOptions csv_options_of(Interpreter& in, const Arguments& arguments) {
  const auto count = [&](std::string_view name) -> std::optional<std::int64_t> {
    const Value* value = keyword(arguments, name);
    if (value == nullptr) return std::nullopt;
    const std::int64_t number = integer_of(in, *value);
    if (number < 0 || number > INT32_MAX) throw CannotTell{};
    return number;
  };
  CsvOptions options{.separator = character_option(in, arguments, "separator"),
                     .quote = character_option(in, arguments, "quote"),
                     .comment = character_option(in, arguments, "comment"),
                     .skips_leading_spaces = flag_of(in, keyword(arguments, "trims")),
                     .skipped_lines = count("skipped").value_or(0),
                     .header_row = count("header"),
                     .most_rows = count("most").value_or(INT64_MAX)};
  if (const Value* words = keyword(arguments, "gaps"); words != nullptr && items_of(*words))
    for (const Value& word : *items_of(*words)) options.gap_words.push_back(text_of(in, word));
  return options;
}

/// With options of its own choice, a program could spell out any file from the sizes that it gets.
bool is_ordinary_table(const std::string& path, const CsvOptions& options) {
  return (path.ends_with(".csv") || path.ends_with(".tsv")) && options.separator &&
         std::string_view(",;\t").find(*options.separator) != std::string_view::npos &&
         options.quote == '"' && !options.comment && options.gap_words.empty() &&
         options.skipped_lines == 0 && options.header_row.value_or(0) == 0 &&
         options.most_rows == INT64_MAX;
}

Value kind_of_column(const CsvColumn& column, const Disclosure& told) {
  using Kind = CsvColumn::Kind;
  if (column.kind == Kind::Text) return Value::string(told.may_vary(column) ? "object" : "text");
  if (!told.is_complete || column.kind == Kind::Doubtful) return Value::unknown();
  if (column.kind == Kind::Bool) return Value::string(column.has_gaps ? "object" : "bool");
  return Value::string(column.kind == Kind::Integer && !column.has_gaps ? "int64" : "float64");
}

Value values_of_column(const CsvColumn& column, const Disclosure& told) {
  using Kind = CsvColumn::Kind;
  if (!told.shows_text || column.texts.size() + column.numbers.size() > kMostListedValues)
    return Value::unknown();
  Values values;
  for (const std::string& text : column.texts) {
    if (!told.shows(text)) return Value::unknown();
    values.push_back(Value::string(text));
  }
  const bool is_real = column.kind == Kind::Real || column.has_gaps;
  for (const double number : column.numbers)
    values.push_back(column.kind == Kind::Bool ? Value::boolean(number != 0)
                     : is_real                 ? Value::real(number)
                                               : whole_number(number));
  return Value::tuple(std::move(values));
}

/// Its kind, whether it has gaps, the number of distinct values, those values, and their bounds.
Value facts_of_column(const CsvColumn& column, const Disclosure& told) {
  using Kind = CsvColumn::Kind;
  const Truth has_gaps =
      told.is_complete || column.has_gaps ? truth_of(column.has_gaps) : Truth::Unknown;
  Values facts{kind_of_column(column, told), Value::boolean(has_gaps), Value::unknown(),
               Value::unknown(), Value::none()};
  if (!told.is_complete || column.kind == Kind::Doubtful || told.may_vary(column))
    return Value::tuple(std::move(facts));
  facts[2] = Value::integer(std::ssize(column.texts) + std::ssize(column.numbers));
  facts[3] = values_of_column(column, told);
  if (told.shows_text && column.kind == Kind::Integer)
    facts[4] = Value::tuple({whole_number(std::ranges::min(column.numbers)),
                             whole_number(std::ranges::max(column.numbers))});
  return Value::tuple(std::move(facts));
}

/// The header's cells, the number of rows, the width of the first, and the facts of each column.
Value read_table(Interpreter& in, DataFile& file, const Arguments& arguments) {
  const CsvOptions options = csv_options_of(in, arguments);
  const bool shows_text = program_files(in).may_read_text(file.path);
  if (!shows_text) note_loss(Loss::Kind::PrivateFile, file.path);
  const bool is_whole = file.bytes.left() <= kWholeTableBytes;
  std::optional<CsvTable> table;
  std::string text;
  if (shows_text || is_ordinary_table(file.path, options)) {
    text = file.bytes.peek(is_whole ? kWholeTableBytes : kTableSampleBytes);
    table = scan_csv(text, options, is_whole);
  }
  if (!table) {
    note_unmodelled(in, fmt::format("the table in {}", text_of(in, arguments[0])));
    throw CannotTell{};
  }
  if (!is_whole) text.resize(text.find_last_of("\r\n") + 1);
  const Disclosure told{is_whole || table->rows == options.most_rows, shows_text,
                        flag_of(in, keyword(arguments, "is_utf8")) && is_utf8(text),
                        table->rows * std::ssize(table->columns)};
  Values header;
  for (const std::string& name : table->header)
    header.push_back(told.shows(name) ? Value::string(name) : unknown_text());
  Values columns;
  for (const CsvColumn& column : table->columns) columns.push_back(facts_of_column(column, told));
  return Value::tuple({Value::list(std::move(header)),
                       Value::integer(told.is_complete ? Size(table->rows) : Size::unknown()),
                       Value::integer(static_cast<std::int64_t>(table->first_row_width)),
                       Value::list(std::move(columns))});
}

constexpr NativeFunction kTableIntrinsics[] = {{"read_csv", reading_data_file<read_table>}};
const NativeFamily kTableIntrinsicsFamily("op", kTableIntrinsics);

}  // namespace
}  // namespace tsensor::builtins
