// Format specifications, `str.format` and `%`.
#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdio>

#include "interpreter/interpreter.hpp"
#include "interpreter/python/builtins/support.hpp"

namespace tsensor::builtins {
namespace {

constexpr int kMaxWidth = 100'000;

struct Spec {
  std::string_view fill = " ";
  char align = 0;
  char sign = '-';
  bool is_alternate = false;
  bool pads_with_zeros = false;
  int width = 0;
  char grouping = 0;
  int precision = -1;
  char type = 0;
};

/// Takes the first character if it is one of `options`; otherwise 0.
char take(std::string_view& text, std::string_view options) {
  if (text.empty() || options.find(text.front()) == std::string_view::npos) return 0;
  const char taken = text.front();
  text.remove_prefix(1);
  return taken;
}

int take_number(const Interpreter& in, std::string_view& text) {
  int number = 0;
  while (const char digit = take(text, "0123456789")) {
    number = number * 10 + (digit - '0');
    if (number > kMaxWidth && !in.is_dynamic()) throw CannotTell{};
    if (number > kMaxWidth) throw LimitExceeded{"a format's width or precision is over 100000"};
  }
  return number;
}

Spec parse_spec(const Interpreter& in, std::string_view text) {
  Spec spec;
  const std::size_t align = text.find_first_of("<>^=", 1);
  if (align != std::string_view::npos && count_characters(text.substr(0, align)) == 1) {
    spec.fill = text.substr(0, align);
    text.remove_prefix(align);
  }
  spec.align = take(text, "<>^=");
  if (const char sign = take(text, "+- ")) spec.sign = sign;
  spec.is_alternate = take(text, "#") != 0;
  spec.pads_with_zeros = take(text, "0") != 0;
  spec.width = take_number(in, text);
  spec.grouping = take(text, ",_");
  if (take(text, ".") != 0) spec.precision = take_number(in, text);
  spec.type = take(text, "bcdeEfFgGnosxX%");
  if (!text.empty()) raise("ValueError", "invalid format specifier");
  return spec;
}

std::string pad(const Spec& spec, std::string_view prefix, std::string_view body, bool is_number) {
  const char usual = !is_number ? '<' : spec.pads_with_zeros ? '=' : '>';
  const char align = spec.align != 0 ? spec.align : usual;
  const std::string_view fill = spec.pads_with_zeros && spec.fill == " " ? "0" : spec.fill;
  const auto run = [&](std::int64_t count) {
    std::string text;
    for (std::int64_t i = 0; i < count; ++i) text += fill;
    return text;
  };
  const std::int64_t missing = spec.width - count_characters(body) - std::ssize(prefix);
  if (align == '=') return std::string(prefix) + run(missing).append(body);
  const std::int64_t before = align == '<' ? 0 : align == '^' ? missing / 2 : missing;
  return run(before).append(prefix).append(body) + run(missing - before);
}

std::string finish_number(const Spec& spec, bool is_negative, std::string digits,
                          std::string_view base_prefix = "") {
  if (spec.grouping != 0) {
    const bool is_decimal = std::string_view("boxX").find(spec.type) == std::string_view::npos;
    const std::size_t group = is_decimal ? 3 : 4;
    std::size_t at = is_decimal ? digits.find_first_not_of("0123456789") : digits.size();
    for (at = std::min(at, digits.size()); at > group; at -= group)
      digits.insert(at - group, 1, spec.grouping);
  }
  std::string prefix = is_negative ? "-" : spec.sign != '-' ? std::string(1, spec.sign) : "";
  prefix += base_prefix;
  if (std::isupper(spec.type) != 0)
    for (std::string* part : {&prefix, &digits})
      for (char& c : *part) c = static_cast<char>(std::toupper(c));
  return pad(spec, prefix, digits, true);
}

std::string print_real(char style, int precision, double number) {
  std::string text(precision + 400, '\0');
  const char* pattern = style == 'e' ? "%.*e" : style == 'f' ? "%.*f" : "%.*g";
  text.resize(std::snprintf(text.data(), text.size(), pattern, precision, number));
  return text;
}

std::string format_real(const Spec& spec, double number) {
  const double size = std::abs(number);
  const int precision = spec.precision < 0 ? 6 : spec.precision;
  const auto style = static_cast<char>(std::tolower(spec.type));
  std::string digits;
  if (style == '%') {
    digits = print_real('f', precision, size * 100) + "%";
  } else if (style != 0) {
    if (std::string_view("efgn").find(style) == std::string_view::npos)
      raise("ValueError", std::string("unknown format code '") + spec.type + "' for a float");
    digits = print_real(style, precision, size);
  } else {
    digits = spec.precision < 0 ? real_repr(size) : print_real('g', precision, size);
    if (digits.find_first_of(".en") == std::string::npos) digits += ".0";
  }
  return finish_number(spec, std::signbit(number) && !std::isnan(number), std::move(digits));
}

std::string format_integer(const Spec& spec, std::int64_t number) {
  const auto style = static_cast<char>(std::tolower(spec.type));
  if (std::string_view("efg%s").find(style) != std::string_view::npos)
    return format_real(spec, static_cast<double>(number));
  if (style == 'c') return pad(spec, "", std::string(1, static_cast<char>(number)), false);
  const int base = style == 'b' ? 2 : style == 'o' ? 8 : style == 'x' ? 16 : 10;
  const auto bits = static_cast<std::uint64_t>(number);
  std::array<char, 64> buffer{};
  char* end = std::to_chars(buffer.begin(), buffer.end(), number < 0 ? 0 - bits : bits, base).ptr;
  return finish_number(spec, number < 0, std::string(buffer.begin(), end),
                       spec.is_alternate && base != 10 ? std::string{'0', style} : "");
}

Rendered format_text(const Spec& spec, Rendered rendered) {
  if (spec.precision >= 0) {
    const Ref<Str> text = make<Str>(std::move(rendered.text));
    const std::vector<std::string_view> characters = characters_of(*text);
    rendered.text.clear();
    for (int i = 0; i < std::min<std::int64_t>(spec.precision, std::ssize(characters)); ++i)
      rendered.text += characters[i];
  }
  return {pad(spec, "", rendered.text, false), rendered.is_exact};
}

Rendered format_with(Interpreter& in, const Value& given_value, const Spec& spec) {
  const Value value = to_scalar(in, given_value);
  if (const auto number = value.known_integer()) return {format_integer(spec, *number)};
  if (value.is(Value::Tag::Float)) return {format_real(spec, value.real())};
  Rendered rendered = to_str(in, value);
  if (value.as<Str>() != nullptr) {
    if (spec.type != 0 && spec.type != 's')
      raise("ValueError", std::string("unknown format code '") + spec.type + "' for a str");
    return format_text(spec, std::move(rendered));
  }
  return {pad({.width = spec.width}, "", rendered.text, true), false};
}

void append(Interpreter& in, Rendered& whole, const Rendered& part) {
  constexpr std::size_t kFreeSize = 4096;
  const std::size_t size = whole.text.size() + part.text.size();
  if (size > kFreeSize) pay_for(in, static_cast<std::int64_t>(size));
  whole.text += part.text;
  whole.is_exact = whole.is_exact && part.is_exact;
}

/// Fills the fields of `str.format`.
class FieldFiller {
 public:
  FieldFiller(Interpreter& in, Values positional, Value named)
      : in_(in), positional_(std::move(positional)), named_(std::move(named)) {}

  Rendered fill(std::string_view text, int depth = 0) {
    if (depth > 1) raise("ValueError", "max string recursion exceeded");
    Rendered out;
    while (!text.empty()) {
      const char c = text.front();
      const bool is_doubled = (c == '{' || c == '}') && text.size() > 1 && text[1] == c;
      const std::size_t used = c == '{' && !is_doubled ? field_length(text) : is_doubled ? 2 : 1;
      if (c == '{' && !is_doubled)
        append(in_, out, field(text.substr(1, used - 2), depth));
      else
        out.text += c;
      text.remove_prefix(used);
    }
    return out;
  }

 private:
  static std::size_t field_length(std::string_view text) {
    int depth = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
      depth += text[i] == '{' ? 1 : text[i] == '}' ? -1 : 0;
      if (depth == 0) return i + 1;
    }
    raise("ValueError", "expected '}' before end of string");
  }

  Value key_of(std::string_view text) {
    std::string_view rest = text;
    const int number = take_number(in_, rest);
    return rest.empty() ? Value::integer(number) : Value::string(std::string(text));
  }

  Value resolve(std::string_view path) {
    const auto take_part = [&](std::string_view ends) {
      const std::string_view part = path.substr(0, path.find_first_of(ends));
      path.remove_prefix(part.size());
      return part;
    };
    const std::string_view head = take_part(".[");
    const Value key = head.empty() ? Value::integer(next_++) : key_of(head);
    Value value =
        tsensor::get_item(in_, key.is_integer() ? Value::tuple(positional_) : named_, key);
    while (const char access = take(path, ".[")) {
      value = access == '.' ? get_attribute(in_, value, Name(take_part(".[")))
                            : tsensor::get_item(in_, value, key_of(take_part("]")));
      take(path, "]");
    }
    return value;
  }

  Rendered field(std::string_view text, int depth) {
    const std::string_view path = text.substr(0, text.find_first_of("!:"));
    text.remove_prefix(path.size());
    const Value value = resolve(path);
    const char conversion = take(text, "!") != 0 ? take(text, "rsa") : '\0';
    take(text, ":");
    const Rendered spec = fill(text, text.find('{') != std::string_view::npos ? depth + 1 : depth);
    if (!spec.is_exact) return {"?", false};
    if (conversion == 0) return format_value(in_, value, spec.text);
    return format_text(parse_spec(in_, spec.text),
                       conversion == 's' ? to_str(in_, value) : to_repr(in_, value));
  }

  Interpreter& in_;
  const Values positional_;
  const Value named_;
  int next_ = 0;
};

Value str_format(Interpreter& in, Arguments& arguments) {
  const std::string& pattern = text_of(in, arguments[0]);
  const Ref<Dict> named = make<Dict>();
  for (const auto& [name, value] : arguments.keywords)
    named->set(Value::string(std::string(name.text())), value);
  const Values positional(arguments.positional.begin() + 1, arguments.positional.end());
  return text_value(in, FieldFiller(in, positional, named).fill(pattern));
}

Value str_format_map(Interpreter& in, Arguments& arguments) {
  return text_value(in, FieldFiller(in, {}, arguments[1]).fill(text_of(in, arguments[0])));
}

Value format(Interpreter& in, Arguments& arguments) {
  const std::string spec = arguments.size() > 1 ? text_of(in, arguments[1]) : "";
  return text_value(in, format_value(in, arguments[0], spec));
}

template <char kBase>
Value in_base(Interpreter& in, Arguments& arguments) {
  return Value::string(
      format_integer({.is_alternate = true, .type = kBase}, integer_of(in, arguments[0])));
}

/// Reads what follows `%` and the optional `(key)`.
Spec parse_percent(const Interpreter& in, std::string_view& text) {
  Spec spec{.align = '>'};
  while (const char flag = take(text, "-+ #0")) {
    if (flag == '-') spec.align = '<';
    if (flag == '+' || (flag == ' ' && spec.sign != '+')) spec.sign = flag;
    if (flag == '0' && spec.align != '<') spec.align = '=';
    spec.is_alternate = spec.is_alternate || flag == '#';
  }
  spec.pads_with_zeros = spec.align == '=';
  spec.width = take_number(in, text);
  if (take(text, ".") != 0) spec.precision = take_number(in, text);
  take(text, "hlL");
  spec.type = take(text, "diuoxXeEfFgGsra%");
  return spec;
}

Rendered percent_field(Interpreter& in, Spec spec, const Value& value) {
  if (spec.type == 's' || spec.type == 'r' || spec.type == 'a')
    return format_text(spec, spec.type == 's' ? to_str(in, value) : to_repr(in, value));
  Value number = to_scalar(in, value);
  if (std::string_view("diu").find(spec.type) != std::string_view::npos) {
    spec.type = 'd';
    if (number.is(Value::Tag::Float)) number = whole_number(std::trunc(number.real()));
  }
  return format_with(in, number, spec);
}

constexpr NativeFunction kFormattingMethods[] = {{"format", str_format},
                                                 {"format_map", str_format_map}};
constexpr NativeFunction kFormattingFunctions[] = {
    {"format", format}, {"bin", in_base<'b'>}, {"oct", in_base<'o'>}, {"hex", in_base<'x'>}};
const NativeFamily kFormattingFamilies[] = {{"str", kFormattingMethods},
                                            {"builtins", kFormattingFunctions}};

}  // namespace

Rendered format_value(Interpreter& in, const Value& value, std::string_view spec) {
  if (value.as<Instance>() != nullptr) {
    const Values arguments{Value::string(std::string(spec))};
    if (const auto custom = call_special(in, value, TSENSOR_NAME("__format__"), arguments))
      return to_str(in, *custom);
  }
  if (!spec.empty()) return format_with(in, value, parse_spec(in, spec));
  const Tensor* tensor = tensor_of(value);
  const bool is_torch_scalar = tensor != nullptr && tensor->library == Library::Torch &&
                               tensor->has_data() && tensor->shape.listed() == 0;
  return to_str(in, is_torch_scalar ? to_scalar(in, value) : value);
}

Value percent_format(Interpreter& in, const Str& pattern, const Value& values) {
  if (pattern.is_bytes) return Value::unknown();
  const auto* tuple = unwrapped(values).as<Tuple>();
  const bool may_be_tuple = values.is_unknown() || values.as<OpenShape>() != nullptr;
  const Values operands = tuple != nullptr ? tuple->items : Values{values};
  std::size_t used = 0;
  Rendered out;
  for (std::string_view text = pattern.text; !text.empty();) {
    if (take(text, "%") == 0) {
      out.text += text.front();
      text.remove_prefix(1);
      continue;
    }
    Value operand;
    if (take(text, "(") != 0) {
      const std::string_view key = text.substr(0, text.find(')'));
      text.remove_prefix(std::min(key.size() + 1, text.size()));
      operand = tsensor::get_item(in, values, Value::string(std::string(key)));
    }
    const Spec spec = parse_percent(in, text);
    if (spec.type == 0) return unknown_text();
    if (spec.type == '%') {
      out.text += '%';
      continue;
    }
    if (!operand.is_bound() && used == operands.size() && !may_be_tuple)
      raise("TypeError", "not enough arguments for format string");
    if (!operand.is_bound()) operand = may_be_tuple ? Value::unknown() : operands[used++];
    append(in, out, percent_field(in, spec, operand));
  }
  if (tuple != nullptr && used < operands.size())
    raise("TypeError", "not all arguments converted during string formatting");
  return text_value(in, std::move(out));
}

}  // namespace tsensor::builtins
