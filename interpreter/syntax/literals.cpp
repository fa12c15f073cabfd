#include "interpreter/syntax/literals.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <iterator>
#include <memory>

namespace tsensor {
namespace {

// In the order of Operator.
constexpr std::string_view kSpellings[] = {
    "",   "+",  "-", "*",  "/", "//", "%",  "**",     "@",  "&",      "|", "^", "<<", ">>",
    "==", "!=", "<", "<=", ">", ">=", "is", "is not", "in", "not in", "-", "+", "~",  "not",
};
static_assert(std::size(kSpellings) == static_cast<std::size_t>(Operator::Not) + 1);

void append_utf8(std::uint32_t code, std::string& out) {
  if (code < 0x80) return out.push_back(static_cast<char>(code));
  const unsigned tail = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr unsigned kLeads[] = {0, 0xC0, 0xE0, 0xF0};
  out.push_back(static_cast<char>(kLeads[tail] | (code >> (6 * tail))));
  for (unsigned i = tail; i-- > 0;) {
    out.push_back(static_cast<char>(0x80U | ((code >> (6 * i)) & 0x3FU)));
  }
}

/// Reads a numeric escape that starts after the backslash, and returns its length, or 0.
std::size_t read_code(std::string_view escape, std::uint32_t& code) {
  if (escape[0] >= '0' && escape[0] <= '7') {
    const std::string_view digits = escape.substr(0, 3);
    return std::from_chars(digits.begin(), digits.end(), code, 8).ptr - digits.begin();
  }
  const std::size_t count = escape[0] == 'x' ? 2 : escape[0] == 'u' ? 4 : 8;
  const std::string_view digits = escape.substr(1, count);
  const char* end = std::from_chars(digits.begin(), digits.end(), code, 16).ptr;
  return end == digits.begin() + count && code <= 0x10FFFF ? count + 1 : 0;
}

int base_of(std::string_view digits) {
  if (digits.size() < 2 || digits[0] != '0') return 10;
  switch (digits[1] | 0x20) {
    case 'x':
      return 16;
    case 'o':
      return 8;
    case 'b':
      return 2;
    default:
      return 10;
  }
}

}  // namespace

std::string_view spelling_of(Operator op) { return kSpellings[static_cast<std::size_t>(op)]; }

namespace syntax {

Name name_spelled(std::string_view identifier) {
  const auto is_ascii = [](char c) { return static_cast<unsigned char>(c) < 0x80; };
  if (std::ranges::all_of(identifier, is_ascii)) return Name(identifier);
  const std::string text(identifier);
  const std::unique_ptr<void, void (*)(void*)> normal(
      utf8proc_NFKC(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), std::free);
  return Name(normal ? std::string_view(static_cast<const char*>(normal.get())) : identifier);
}

Operator binary_operator_spelled(std::string_view text) {
  // The two words may be any distance apart.
  if (text.starts_with("not")) return Operator::NotIn;
  if (text.starts_with("is") && text.size() > 2) return Operator::IsNot;
  const auto* found = std::ranges::find(kSpellings, text);
  return found == std::end(kSpellings) ? Operator::None
                                       : static_cast<Operator>(found - std::begin(kSpellings));
}

StringOpening opening_of(std::string_view literal) {
  StringOpening opening;
  for (; literal[opening.length] != '"' && literal[opening.length] != '\''; ++opening.length) {
    const int letter = literal[opening.length] | 0x20;
    opening.is_raw = opening.is_raw || letter == 'r';
    opening.is_bytes = opening.is_bytes || letter == 'b';
    opening.is_template = opening.is_template || letter == 't';
    opening.is_format = opening.is_format || letter == 'f' || letter == 't';
  }
  const std::string_view rest = literal.substr(opening.length);
  opening.quote_length = rest.size() >= 6 && rest[1] == rest[0] && rest[2] == rest[0] ? 3 : 1;
  opening.length += opening.quote_length;
  return opening;
}

Unescaped unescape(std::string_view text, const StringOpening& opening, std::string& out) {
  constexpr std::string_view kLetters = "\\'\"abfnrtv";
  constexpr std::string_view kMeanings = "\\'\"\a\b\f\n\r\t\v";
  if (!opening.is_format && (opening.is_raw || text.find('\\') == std::string_view::npos)) {
    out += text;
    return Unescaped::Exactly;
  }
  Unescaped outcome = Unescaped::Exactly;
  for (std::size_t at = 0; at < text.size();) {
    const char c = text[at++];
    if (c != '\\' || opening.is_raw || at == text.size()) {
      out.push_back(c);
      if (opening.is_format && (c == '{' || c == '}')) ++at;
      continue;
    }
    const char next = text[at];
    if (const std::size_t letter = kLetters.find(next); letter != std::string_view::npos) {
      out.push_back(kMeanings[letter]);
      ++at;
    } else if (next == '\n') {
      ++at;
    } else if ((next >= '0' && next <= '7') || next == 'x' ||
               (!opening.is_bytes && (next == 'u' || next == 'U'))) {
      std::uint32_t code = 0;
      const std::size_t length = read_code(text.substr(at), code);
      if (length == 0) return Unescaped::Invalid;
      opening.is_bytes ? out.push_back(static_cast<char>(code)) : append_utf8(code, out);
      at += length;
    } else {
      if (next == 'N' && !opening.is_bytes) outcome = Unescaped::ExceptNamed;
      out.push_back(c);
    }
  }
  return outcome;
}

bool read_number(std::string_view literal, Node& node) {
  const int last = literal.back() | 0x20;
  if (literal.back() == '_' || last == 'l') return false;
  std::string digits(literal);
  std::erase(digits, '_');
  const int base = base_of(digits);
  const char* begin = digits.data() + (base == 10 ? 0 : 2);
  const char* end = digits.data() + digits.size();
  if (base == 10 && digits.find_first_of(".eEjJ") != std::string::npos) {
    node.kind = last == 'j' ? NodeKind::Imaginary : NodeKind::Float;
    // from_chars ignores the locale; strtod only says whether it overflowed or underflowed.
    if (std::from_chars(begin, end, node.real).ec != std::errc()) {
      node.real = std::strtod(begin, nullptr);
    }
    return true;
  }
  const bool fits = std::from_chars(begin, end, node.integer, base).ec == std::errc();
  node.kind = fits ? NodeKind::Int : NodeKind::Opaque;
  return base != 10 || digits[0] != '0' || (fits && node.integer == 0);
}

}  // namespace syntax
}  // namespace tsensor
