#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

/// What IPython's magics do to a notebook's variables.
namespace tsensor::syntax {

/// `%name arguments`, or `%%name arguments` above a body.
struct Magic {
  std::string_view name;
  std::string_view arguments;
  std::string_view body;
};

/// What a magic may do besides binding the names that it is known to bind.
enum MagicReach : std::uint8_t {
  kRebindsMentioned = 1,
  kRebindsAnything = 2,
  kChangesFolder = 4,
};

struct MagicEffect {
  /// Names that it binds or deletes.
  std::vector<std::string_view> bound;
  /// Words that may name objects which it changes.
  std::vector<std::string_view> mentioned;
  unsigned reach = 0;
};

/// For `text` from a magic's name on.
Magic read_magic(std::string_view text);
/// Whether IPython takes this word for a magic even without its `%`.
bool is_automagic(std::string_view name);
/// Whether the magic leaves the variables alone, whatever it is given.
bool is_always_inert(std::string_view name);

/// For a magic that runs Python, such as `%timeit -n 10 f()`: the arguments that follow its
/// options.
std::optional<std::string_view> statement_of(const Magic& magic);
/// Whether the body under `%%name` is Python that the notebook runs.
bool runs_its_body(const Magic& magic);

/// For a magic whose arguments and body are not evaluated. The views are into them.
MagicEffect effect_of(const Magic& magic);

}  // namespace tsensor::syntax
