#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace tsensor {

enum class Ink : std::uint8_t { Bold, Dim, Red, Yellow, Green, Blue, Cyan };

struct Palette {
  bool is_coloured = false;

  /// Coloured on a terminal, unless NO_COLOR is set; FORCE_COLOR colours anything.
  static Palette of(std::FILE* stream);
  /// `text` in `ink`, as it is; pass users' text through `printable` first.
  std::string paint(Ink ink, std::string_view text) const;
};

bool is_terminal(std::FILE* stream);
/// Whether standard input has more to give at once, as it does in the middle of a paste.
bool has_waiting_input();
void write(std::FILE* stream, std::string_view text);
/// `error: message` on standard error.
void write_error(std::string_view message);

/// One line that cannot steer a terminal: a tab becomes four spaces, and control characters,
/// direction overrides and bytes that are not UTF-8 become U+FFFD.
std::string printable(std::string_view text);
/// The columns that `printable(text)` takes; wide characters take two.
int display_width(std::string_view text);
/// `1 error`, `2 errors`.
std::string counted(long count, std::string_view noun);

}  // namespace tsensor
