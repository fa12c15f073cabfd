#include "cli/utf8.hpp"

#include <array>
#include <bit>

namespace tsensor {

std::optional<char32_t> take_character(std::string_view& text) {
  constexpr std::array<char32_t, 5> kLeastOfLength = {0, 0, 0x80, 0x800, 0x10000};
  const std::string_view bytes = text;
  text.remove_prefix(1);
  const auto lead = static_cast<unsigned char>(bytes.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return lead;
  if (length == 1 || length > 4 || length > bytes.size()) return std::nullopt;
  char32_t character = lead & (0x7FU >> length);
  for (const char next : bytes.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(next);
    if ((byte & 0xC0U) != 0x80U) return std::nullopt;
    character = character << 6U | (byte & 0x3FU);
  }
  const bool is_surrogate = character >= 0xD800 && character <= 0xDFFF;
  if (character < kLeastOfLength[length] || character > 0x10FFFF || is_surrogate) {
    return std::nullopt;
  }
  text.remove_prefix(length - 1);
  return character;
}

std::optional<std::size_t> first_invalid_byte(std::string_view text) {
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t offset = text.size() - rest.size();
    if (static_cast<unsigned char>(rest.front()) < 0x80U) {
      rest.remove_prefix(1);
    } else if (!take_character(rest)) {
      return offset;
    }
  }
  return std::nullopt;
}

}  // namespace tsensor
