#include "cli/output/terminal.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cstdlib>
#include <cwchar>

#include "cli/utf8.hpp"

namespace tsensor {
namespace {

constexpr std::string_view kTab = "    ";
constexpr std::string_view kReplacement = "\uFFFD";

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_control(char32_t character) {
  return character < 0x20 || (character >= 0x7F && character < 0xA0) ||
         (character >= 0x2028 && character <= 0x202E) ||
         (character >= 0x2066 && character <= 0x2069) || character == 0xFFFE || character == 0xFFFF;
}

/// Source is UTF-8 whatever the user's locale is.
int width_of(char32_t character) {
  if (character < 0x80) return 1;
  static auto* const utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto* const previous = uselocale(utf8);
  const int width = wcwidth(static_cast<wchar_t>(character));
  uselocale(previous);
  return width < 0 ? 1 : width;
}

}  // namespace

Palette Palette::of(std::FILE* stream) {
  if (!environment("NO_COLOR").empty()) return {};
  if (const std::string_view force = environment("FORCE_COLOR"); !force.empty())
    return {force != "0" && force != "false"};
  return {is_terminal(stream) && environment("TERM") != "dumb"};
}

std::string Palette::paint(Ink ink, std::string_view text) const {
  constexpr std::array kCodes = {"1", "2", "1;31", "1;33", "1;32", "1;34", "1;36"};
  if (!is_coloured || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<std::size_t>(ink)], text);
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

bool has_waiting_input() {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return poll(&input, 1, 0) > 0 && (input.revents & POLLIN) != 0;
}

void write(std::FILE* stream, std::string_view text) {
  if (stream != stdout) std::fflush(stdout);
  if (!text.empty()) std::fwrite(text.data(), 1, text.size(), stream);
}

void write_error(std::string_view message) {
  write(stderr,
        fmt::format("{}: {}\n", Palette::of(stderr).paint(Ink::Red, "error"), printable(message)));
}

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::string_view before = text;
    const std::optional<char32_t> character = take_character(text);
    if (character == U'\t') {
      out += kTab;
    } else if (!character || is_control(*character)) {
      out += kReplacement;
    } else {
      out += before.substr(0, before.size() - text.size());
    }
  }
  return out;
}

int display_width(std::string_view text) {
  const std::string shown = printable(text);
  int width = 0;
  for (std::string_view rest = shown; !rest.empty();) {
    width += width_of(take_character(rest).value_or(U'?'));
  }
  return width;
}

std::string counted(long count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace tsensor
