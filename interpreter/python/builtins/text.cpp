// Strings and bytes. Letter case and character classes are known for ASCII only.
#include <algorithm>
#include <cctype>

#include "interpreter/python/builtins/support.hpp"
#include "runtime/failure.hpp"

namespace tsensor::builtins {
namespace {

constexpr std::string_view kSpaces = " \t\n\r\f\v";
constexpr std::size_t kNowhere = std::string_view::npos;

bool starts_character(char byte) { return (static_cast<std::uint8_t>(byte) & 0xC0U) != 0x80U; }
bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return static_cast<std::uint8_t>(c) < 0x80; });
}

/// A method's receiver, and what builds results of its type.
struct Self {
  Self(Interpreter& in, const Arguments& arguments)
      : object(receiver<Str>(in, arguments)), text(object.text) {
    const Str* part = arguments.size() > 1 ? arguments[1].as<Str>() : nullptr;
    if (!can_search(text, part != nullptr ? std::string_view(part->text) : "")) throw CannotTell{};
  }

  Value like(std::string_view result) const {
    return make<Str>(std::string(result), object.is_bytes);
  }
  std::int64_t width_of(std::string_view part) const {
    return object.is_bytes ? std::ssize(part) : count_characters(part);
  }
  void require_ascii() const {
    if (!is_ascii(text)) throw CannotTell{};
  }

  const Str& object;
  std::string_view text;
};

/// The part of the receiver that the optional `start` and `end` arguments select.
std::string_view window(Interpreter& in, const Self& self, const Arguments& arguments) {
  if (arguments.size() <= 2) return self.text;
  self.require_ascii();
  const Ref<Slice> slice =
      make<Slice>(arguments[2], arguments.size() > 3 ? arguments[3] : Value::none(), Value::none());
  const auto positions = positions_of(in, *slice, std::ssize(self.text));
  if (!positions) throw CannotTell{};
  return self.text.substr(positions->start, positions->count);
}

enum class Side : std::uint8_t { Left, Right, Both };

std::size_t position_in(std::string_view text, std::string_view part, Side side) {
  return side == Side::Left ? text.find(part) : text.rfind(part);
}

template <Side kSide, bool kRaises>
Value find(Interpreter& in, Arguments& arguments) {
  const Self self(in, arguments);
  const std::string_view text = window(in, self, arguments);
  const std::size_t at = position_in(text, text_of(in, arguments[1]), kSide);
  if (at != kNowhere) return Value::integer(self.width_of({self.text.data(), text.data() + at}));
  if (kRaises) raise("ValueError", "substring not found");
  return Value::integer(-1);
}

Value count(Interpreter& in, Arguments& arguments) {
  const Self self(in, arguments);
  const std::string_view text = window(in, self, arguments);
  const std::string& part = text_of(in, arguments[1]);
  if (part.empty()) return Value::integer(self.width_of(text) + 1);
  std::int64_t found = 0;
  for (auto at = text.find(part); at != kNowhere; at = text.find(part, at + part.size())) ++found;
  return Value::integer(found);
}

bool has_affix(std::string_view text, std::string_view affix, Side side) {
  return side == Side::Left ? text.starts_with(affix) : text.ends_with(affix);
}

template <Side kSide>
Value test_affix(Interpreter& in, Arguments& arguments) {
  const std::string_view text = window(in, Self(in, arguments), arguments);
  const auto* several = arguments[1].as<Tuple>();
  return Value::boolean(std::ranges::any_of(
      several != nullptr ? several->items : Values{arguments[1]},
      [&](const Value& it) { return has_affix(text, text_of(in, it), kSide); }));
}

template <Side kSide>
Value remove_affix(Interpreter& in, Arguments& arguments) {
  const Self self(in, arguments);
  const std::string& affix = text_of(in, arguments[1]);
  const std::size_t size = has_affix(self.text, affix, kSide) ? affix.size() : 0;
  return self.like(self.text.substr(kSide == Side::Left ? size : 0, self.text.size() - size));
}

std::string_view stripped(std::string_view text, std::string_view unwanted, Side side) {
  if (side != Side::Right)
    text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return side != Side::Left ? text.substr(0, text.find_last_not_of(unwanted) + 1) : text;
}

template <Side kSide>
Value strip(Interpreter& in, Arguments& arguments) {
  const Self self(in, arguments);
  const Value* characters = given(arguments, 1);
  const std::string_view unwanted = characters != nullptr ? text_of(in, *characters) : kSpaces;
  return is_ascii(unwanted) ? self.like(stripped(self.text, unwanted, kSide)) : unknown_text();
}

Value split_from(Side side, Interpreter& in, const Arguments& arguments) {
  const Self self(in, arguments);
  const Value* given_separator = given(arguments, 1, "sep");
  const Value* given_limit = given(arguments, 2, "maxsplit");
  const bool on_spaces = given_separator == nullptr;
  const std::string_view separator = on_spaces ? kSpaces : text_of(in, *given_separator);
  if (separator.empty()) raise("ValueError", "empty separator");
  const std::size_t width = on_spaces ? 1 : separator.size();
  std::string_view rest = self.text;
  Values parts;
  for (auto limit = given_limit != nullptr ? integer_of(in, *given_limit) : -1;; --limit) {
    if (on_spaces) rest = stripped(rest, kSpaces, side);
    const std::size_t space = !on_spaces           ? 0
                              : side == Side::Left ? rest.find_first_of(kSpaces)
                                                   : rest.find_last_of(kSpaces);
    const std::size_t at = on_spaces ? space : position_in(rest, separator, side);
    if (limit == 0 || at == kNowhere) break;
    parts.push_back(self.like(side == Side::Left ? rest.substr(0, at) : rest.substr(at + width)));
    rest = side == Side::Left ? rest.substr(at + width) : rest.substr(0, at);
    if (parts.size() % 1024 == 0) pay_for(in, std::ssize(parts));
  }
  if (!on_spaces || !rest.empty()) parts.push_back(self.like(rest));
  if (side == Side::Right) std::ranges::reverse(parts);
  return Value::list(std::move(parts));
}

template <Side kSide>
Value split(Interpreter& in, Arguments& arguments) {
  return split_from(kSide, in, arguments);
}

Value splitlines(Interpreter& in, Arguments& arguments) {
  const Self self(in, arguments);
  const bool keeps_ends = flag_of(in, arguments.find(1, "keepends"));
  Values lines;
  for (std::string_view rest = self.text; !rest.empty();) {
    const std::size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
    const std::size_t next =
        std::min(end + (rest.substr(end).starts_with("\r\n") ? 2 : 1), rest.size());
    lines.push_back(self.like(rest.substr(0, keeps_ends ? next : end)));
    rest.remove_prefix(next);
  }
  return Value::list(std::move(lines));
}

template <Side kSide>
Value partition(Interpreter& in, Arguments& arguments) {
  const Self self(in, arguments);
  std::string_view separator = text_of(in, arguments[1]);
  std::size_t at = position_in(self.text, separator, kSide);
  if (at == kNowhere) {
    separator = "";
    at = kSide == Side::Left ? self.text.size() : 0;
  }
  return Value::tuple({self.like(self.text.substr(0, at)), self.like(separator),
                       self.like(self.text.substr(at + separator.size()))});
}

Value join_texts(Interpreter& in, Arguments& arguments) {
  const Self self(in, arguments);
  const Ref<List> parts = collect(in, arguments[1]);
  if (parts->is_open() || std::ranges::any_of(parts->items, is_opaque)) return unknown_text();
  std::int64_t size = 0;
  for (const Value& part : parts->items) size += std::ssize(text_of(in, part)) + self.text.size();
  pay_for(in, size);
  std::string joined;
  for (const Value& part : parts->items)
    joined.append(&part != parts->items.data() ? self.text : "").append(text_of(in, part));
  return self.like(joined);
}

Value replace(Interpreter& in, Arguments& arguments) {
  const Self self(in, arguments);
  if (text_of(in, arguments[1]).empty()) return unknown_text();
  Arguments splitting{{arguments[0], arguments[1]}};
  if (const Value* limit = arguments.find(3, "count")) splitting.positional.push_back(*limit);
  Arguments joining{{arguments[2], split_from(Side::Left, in, splitting)}};
  return join_texts(in, joining);
}

Value padded(Interpreter& in, const Self& self, std::int64_t width, std::string_view fill,
             Side side) {
  const std::int64_t missing = std::max(width, self.width_of(self.text)) - self.width_of(self.text);
  pay_for(in, Size(missing) * std::ssize(fill));
  const std::int64_t centred = missing / 2 + (missing % 2 != 0 && width % 2 != 0 ? 1 : 0);
  const std::int64_t before = side == Side::Both ? centred : side == Side::Right ? missing : 0;
  std::string result;
  for (std::int64_t i = 0; i <= missing; ++i)
    result.append(i == before ? self.text : "").append(i < missing ? fill : "");
  return self.like(result);
}

template <Side kSide>
Value justify(Interpreter& in, Arguments& arguments) {
  const std::string fill = arguments.size() > 2 ? text_of(in, arguments[2]) : " ";
  return padded(in, Self(in, arguments), integer_of(in, arguments[1]), fill, kSide);
}

Value zfill(Interpreter& in, Arguments& arguments) {
  const Self self(in, arguments);
  std::string text =
      padded(in, self, integer_of(in, arguments[1]), "0", Side::Right).as<Str>()->text;
  if (self.text.starts_with('-') || self.text.starts_with('+'))
    std::swap(text[0], text[text.size() - self.text.size()]);
  return self.like(text);
}

enum class Case : std::uint8_t { Lower, Upper, Swapped, Title, Sentence };

std::string in_case(std::string_view text, Case style) {
  std::string result(text);
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool starts_word = i == 0 || std::isalpha(text[i - 1]) == 0;
    const bool is_upper = style == Case::Upper || (style == Case::Title && starts_word) ||
                          (style == Case::Sentence && i == 0) ||
                          (style == Case::Swapped && std::islower(text[i]) != 0);
    result[i] = static_cast<char>(is_upper ? std::toupper(text[i]) : std::tolower(text[i]));
  }
  return result;
}

template <Case kStyle>
Value recase(Interpreter& in, Arguments& arguments) {
  const Self self(in, arguments);
  return is_ascii(self.text) ? self.like(in_case(self.text, kStyle)) : unknown_text();
}

template <Case kStyle>
Value has_case(Interpreter& in, Arguments& arguments) {
  const Self self(in, arguments);
  self.require_ascii();
  return Value::boolean(self.text == in_case(self.text, kStyle) &&
                        self.text != in_case(self.text, Case::Swapped));
}

template <int (*kTest)(int)>
Value all_are(Interpreter& in, Arguments& arguments) {
  const Self self(in, arguments);
  self.require_ascii();
  return Value::boolean(!self.text.empty() && std::ranges::all_of(self.text, kTest));
}

Value isidentifier(Interpreter& in, Arguments& arguments) {
  const Self self(in, arguments);
  self.require_ascii();
  return Value::boolean(
      !self.text.empty() && std::isdigit(self.text[0]) == 0 &&
      std::ranges::all_of(self.text, [](char c) { return c == '_' || std::isalnum(c) != 0; }));
}

Value isascii_text(Interpreter& in, Arguments& arguments) {
  return Value::boolean(is_ascii(Self(in, arguments).text));
}

/// `encode` and `decode`. Strings are kept as UTF-8, so the bytes stay as they are.
Value recode(Interpreter& in, Arguments& arguments) {
  const Self self(in, arguments);
  const Value* given_encoding = given(arguments, 1, "encoding");
  const std::string encoding = given_encoding != nullptr ? text_of(in, *given_encoding) : "utf-8";
  const bool is_utf8 = encoding == "utf-8" || encoding == "utf8" || encoding == "UTF-8";
  if (!is_utf8 && !(encoding == "ascii" && is_ascii(self.text))) return Value::unknown();
  return make<Str>(std::string(self.text), !self.object.is_bytes);
}

Value new_str(Interpreter& in, Arguments& arguments) {
  if (arguments.size() + arguments.keywords.size() > 1) return recode(in, arguments);
  return arguments.size() == 0 ? Value::string("") : text_value(in, to_str(in, arguments[0]));
}

Value new_bytes(Interpreter& in, Arguments& arguments) {
  if (arguments.size() == 0) return bytes_value("");
  if (const auto* text = arguments[0].as<Str>())
    return text->is_bytes ? arguments[0] : recode(in, arguments);
  if (arguments[0].is_integer()) {
    const std::int64_t size = integer_of(in, arguments[0]);
    if (size < 0) raise("ValueError", "negative count");
    pay_for(in, size);
    return bytes_value(std::string(size, '\0'));
  }
  if (items_of(arguments[0]) == nullptr || is_open_list(arguments[0])) return Value::unknown();
  std::string bytes;
  for (const Value& item : Values(*items_of(arguments[0])))
    bytes += static_cast<char>(integer_of(in, item));
  return bytes_value(std::move(bytes));
}

Value ord(Interpreter& in, Arguments& arguments) {
  if (is_opaque(arguments[0])) return Value::integer(Size::unknown());
  const Self self(in, arguments);
  if (self.width_of(self.text) != 1) raise("TypeError", "ord() expected a character");
  std::uint32_t code = static_cast<std::uint8_t>(self.text[0]);
  if (self.text.size() > 1) code &= 0x7FU >> std::min<std::size_t>(self.text.size(), 7);
  for (const char byte : self.text.substr(1))
    code = code << 6U | (static_cast<std::uint8_t>(byte) & 0x3FU);
  return Value::integer(code);
}

Value chr(Interpreter& in, Arguments& arguments) {
  const std::int64_t number = integer_of(in, arguments[0]);
  if (number < 0 || number > 0x10FFFF) raise("ValueError", "chr() arg not in range(0x110000)");
  auto code = static_cast<std::uint32_t>(number);
  const std::size_t size = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
  std::string text(size, '\0');
  for (std::size_t i = size - 1; i > 0; --i, code >>= 6U)
    text[i] = static_cast<char>(0x80U | (code & 0x3FU));
  text[0] = static_cast<char>(size == 1 ? code : code | (0xFF00U >> size));
  return Value::string(std::move(text));
}

constexpr NativeFunction kSharedMethods[] = {
    {"find", find<Side::Left, false>},
    {"rfind", find<Side::Right, false>},
    {"index", find<Side::Left, true>},
    {"rindex", find<Side::Right, true>},
    {"count", count},
    {"startswith", test_affix<Side::Left>},
    {"endswith", test_affix<Side::Right>},
    {"removeprefix", remove_affix<Side::Left>},
    {"removesuffix", remove_affix<Side::Right>},
    {"strip", strip<Side::Both>},
    {"lstrip", strip<Side::Left>},
    {"rstrip", strip<Side::Right>},
    {"split", split<Side::Left>},
    {"rsplit", split<Side::Right>},
    {"splitlines", splitlines},
    {"partition", partition<Side::Left>},
    {"rpartition", partition<Side::Right>},
    {"join", join_texts},
    {"replace", replace},
    {"ljust", justify<Side::Left>},
    {"rjust", justify<Side::Right>},
    {"center", justify<Side::Both>},
    {"zfill", zfill},
    {"lower", recase<Case::Lower>},
    {"casefold", recase<Case::Lower>},
    {"upper", recase<Case::Upper>},
    {"swapcase", recase<Case::Swapped>},
    {"title", recase<Case::Title>},
    {"capitalize", recase<Case::Sentence>},
    {"islower", has_case<Case::Lower>},
    {"isupper", has_case<Case::Upper>},
    {"istitle", has_case<Case::Title>},
    {"isdigit", all_are<::isdigit>},
    {"isdecimal", all_are<::isdigit>},
    {"isnumeric", all_are<::isdigit>},
    {"isalpha", all_are<::isalpha>},
    {"isalnum", all_are<::isalnum>},
    {"isspace", all_are<::isspace>},
    {"isascii", isascii_text},
    {"isidentifier", isidentifier},
};

constexpr NativeFunction kStrMethods[] = {{"__new__", new_str},
                                          {"encode", recode},
                                          {"expandtabs", unmodelled},
                                          {"isprintable", unmodelled}};
constexpr NativeFunction kBytesMethods[] = {
    {"__new__", new_bytes}, {"decode", recode}, {"hex", unmodelled}, {"fromhex", unmodelled}};
constexpr NativeFunction kTextFunctions[] = {{"ord", ord}, {"chr", chr}};
const NativeFamily kTextFamilies[] = {{"str", kSharedMethods},
                                      {"str", kStrMethods},
                                      {"bytes", kSharedMethods},
                                      {"bytes", kBytesMethods},
                                      {"builtins", kTextFunctions}};

}  // namespace

std::int64_t count_characters(std::string_view utf8) {
  return utf8.empty() ? 0 : 1 + std::ranges::count_if(utf8.substr(1), starts_character);
}

std::int64_t length_of(const Str& text) {
  if (!text.length)
    text.length = text.is_bytes ? std::ssize(text.text) : count_characters(text.text);
  return *text.length;
}

bool can_search(std::string_view text, std::string_view part) {
  constexpr std::int64_t kComparedAtOnce = 64;
  return work::afford(std::ssize(text) * (1 + std::ssize(part) / kComparedAtOnce) /
                      work::kTextBytesPerUnit);
}

std::vector<std::string_view> characters_of(const Str& text) {
  work::count(std::ssize(text.text));
  std::vector<std::string_view> characters;
  for (const char& byte : text.text) {
    if (text.is_bytes || characters.empty() || starts_character(byte))
      characters.emplace_back(&byte, 1);
    else
      characters.back() = {characters.back().data(), characters.back().size() + 1};
  }
  return characters;
}

Value text_item(Interpreter& in, const Str& text, const Value& index) {
  const bool is_narrow = length_of(text) == std::ssize(text.text);
  if (!is_narrow && !can_search(text.text, "")) return unknown_text();
  const auto characters = is_narrow ? std::vector<std::string_view>() : characters_of(text);
  const std::size_t length = is_narrow ? text.text.size() : characters.size();
  const auto at = [&](std::size_t i) {
    return is_narrow ? std::string_view(&text.text[i], 1) : characters[i];
  };
  if (const auto* slice = index.as<Slice>()) {
    const auto positions = positions_of(in, *slice, static_cast<std::int64_t>(length));
    if (positions && work::afford(positions->count / 2)) {
      std::string selected;
      for (std::int64_t i = 0; i < positions->count; ++i) selected += at((*positions)[i]);
      return make<Str>(std::move(selected), text.is_bytes);
    }
  } else if (const std::optional<std::int64_t> number = to_index(in, index).known()) {
    const std::string_view character = at(checked_position(*number, length, "string"));
    return text.is_bytes ? Value::integer(static_cast<std::uint8_t>(character[0]))
                         : Value::string(std::string(character));
  }
  return text.is_bytes ? Value::unknown() : unknown_text();
}

}  // namespace tsensor::builtins
