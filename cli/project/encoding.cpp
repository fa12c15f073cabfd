#include "cli/project/encoding.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <utility>

#include "cli/project/files.hpp"
#include "cli/strings.hpp"

namespace tsensor {
namespace {

/// Where iconv does not know Python's name, by how that starts. Its own Shift JIS has a yen sign
/// for the backslash.
constexpr std::pair<std::string_view, std::string_view> kIconvNames[] = {
    {"latin-1-", "latin1"},     {"iso-latin-1", "latin1"}, {"iso-8859-1-", "latin1"},
    {"mac-roman", "macintosh"}, {"macroman", "macintosh"}, {"shift-jis", "cp932"},
    {"sjis", "cp932"}};

std::string spelled_plainly(std::string_view name) {
  std::string plain(name);
  for (char& letter : plain) letter = letter == '_' ? '-' : static_cast<char>(std::tolower(letter));
  return plain;
}

std::string iconv_name(std::string_view declared) {
  const std::string name = spelled_plainly(declared);
  for (const auto& [start, known] : kIconvNames) {
    if (name.starts_with(start)) return std::string(known);
  }
  return replaced(replaced(name, "latin-", "latin"), "cp-", "cp");
}

std::string_view encoding_in(std::string_view comment) {
  constexpr std::string_view kWord = "coding";
  for (std::size_t at = 0; (at = comment.find(kWord)) != std::string_view::npos;) {
    comment.remove_prefix(at + kWord.size());
    if (comment.find_first_of(":=") != 0) continue;
    const std::string_view rest = trimmed(comment.substr(1));
    const auto* const end = std::ranges::find_if_not(rest, [](unsigned char c) {
      return c < 0x80 && (std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.');
    });
    if (end != rest.begin()) return {rest.begin(), end};
  }
  return {};
}

}  // namespace

std::string_view declared_encoding(std::string_view bytes) {
  for (int number = 1; number <= 2; ++number) {
    const std::size_t end = std::min(bytes.find_first_of("\r\n"), bytes.size());
    const std::string_view line = trimmed(bytes.substr(0, end));
    if (!line.empty() && !line.starts_with('#')) break;
    if (const std::string_view name = encoding_in(line); !name.empty()) {
      const std::string plain = spelled_plainly(name);
      return plain.starts_with("utf-8") || plain == "utf8" ? "" : name;
    }
    bytes.remove_prefix(end);
    bytes.remove_prefix(bytes.starts_with("\r\n") ? 2 : std::min<std::size_t>(bytes.size(), 1));
  }
  return {};
}

std::string decode_source(const std::string& path, std::string bytes) {
  const std::string_view encoding = declared_encoding(bytes);
  const auto is_ascii = [](unsigned char c) { return c < 0x80; };
  if (encoding.empty() || std::ranges::all_of(bytes, is_ascii)) return bytes;
  iconv_t converter = iconv_open("UTF-8", iconv_name(encoding).c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw ReadError(path, fmt::format("the coding line names {}, which this system cannot decode; "
                                      "save the file as UTF-8",
                                      encoding));
  }
  constexpr std::size_t kMostBytesEach = 4;
  std::string text(bytes.size() * kMostBytesEach, '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  // Some decoders hold back their last letter, in case an accent follows.
  iconv(converter, nullptr, nullptr, &to, &room);
  iconv_close(converter);
  if (unread != 0) {
    const int line = static_cast<int>(std::count(bytes.data(), from, '\n')) + 1;
    throw ReadError(path,
                    fmt::format("the file is not {} text, as its coding line says (it has the byte "
                                "0x{:02X} on line {})",
                                encoding, static_cast<unsigned char>(*from), line),
                    {line, 1});
  }
  text.resize(text.size() - room);
  return text;
}

}  // namespace tsensor
