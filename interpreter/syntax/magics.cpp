#include "interpreter/syntax/magics.hpp"

#include <algorithm>
#include <span>

#include "interpreter/syntax/lines.hpp"

namespace tsensor::syntax {
namespace {

// clang-format off
/// IPython's line magics and aliases that leave the variables alone.
constexpr std::string_view kInertLineMagics[] = {
    "alias", "alias_magic", "autoawait", "autocall", "automagic", "autoreload", "bookmark", "cat",
    "clear", "colors", "conda", "config", "cp", "dhist", "dirs", "doctest_mode", "env", "gui", "hist",
    "history", "killbgscripts", "ldir", "less", "lf", "lk", "ll", "load_ext", "logoff", "logon",
    "logstart", "logstate", "logstop", "ls", "lsmagic", "lx", "magic", "mamba", "man", "matplotlib",
    "micromamba", "mkdir", "more", "mv", "notebook", "page", "pastebin", "pdb", "pdef", "pdoc",
    "pfile", "pinfo", "pinfo2", "pip", "pprint", "precision", "psearch", "psource", "pwd", "pycat",
    "quickref", "recall", "rehashx", "reload_ext", "rep", "rm", "rmdir", "save", "set_env", "tb",
    "unalias", "unload_ext", "uv", "who", "who_ls", "whos", "xmode",
};
/// Cell magics, and those of common extensions, that do too.
constexpr std::string_view kOtherInertMagics[] = {
    "HTML", "SVG", "configure", "file", "fs", "html", "javascript", "js", "latex", "markdown", "md",
    "svg", "tensorboard", "tensorflow_version", "watermark", "writefile",
};
/// Those that run code which is not in the notebook, or delete names that they do not list.
constexpr std::string_view kSweepingMagics[] = {
    "cpaste", "ed", "edit", "load", "loadpy", "paste", "pylab", "rerun", "reset", "reset_selective",
    "run",
};
constexpr std::string_view kFolderMagics[] = {"cd", "popd", "pushd"};
/// Those that run another language, and bind only what an option names.
constexpr std::string_view kForeignMagics[] = {
    "!", "R", "bash", "cmd", "octave", "perl", "pypy", "python", "python2", "python3", "ruby",
    "script", "sh", "shell", "sx", "system",
};
constexpr std::string_view kOutputOptions[] = {"-o", "--output", "--out", "--err", "--proc"};
/// Those that bind or delete the names that they are given.
constexpr std::string_view kNamingMagics[] = {"Rpull", "aimport", "capture", "macro", "store", "xdel"};
// clang-format on

/// A magic that runs the statement after its options.
struct Runner {
  std::string_view name;
  std::string_view flags;
  std::string_view options_with_values;
};
constexpr Runner kRunners[] = {
    {"time", "", ""}, {"timeit", "tcqo", "nrp"}, {"prun", "rq", "DlsT"}, {"debug", "", "b"}};

constexpr std::string_view kMagicBlanks = " \t";

bool is_listed(std::span<const std::string_view> list, std::string_view word) {
  return std::ranges::find(list, word) != list.end();
}

const Runner* runner_named(std::string_view name) {
  const auto* found = std::ranges::find(kRunners, name, &Runner::name);
  return found != std::end(kRunners) ? found : nullptr;
}

void drop_blanks(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kMagicBlanks), text.size()));
}

/// Removes what comes before the first of `ends`, and the blanks after it.
std::string_view take_until(std::string_view& text, std::string_view ends) {
  const std::string_view taken = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  drop_blanks(text);
  return taken;
}

void add_words(std::string_view text, std::vector<std::string_view>& words) {
  while (!text.empty()) {
    const std::size_t length = std::ranges::find_if_not(text, is_word_character) - text.begin();
    if (length > 0) words.push_back(text.substr(0, length));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
}

void add_operands(std::string_view arguments, MagicEffect& effect) {
  while (!arguments.empty() && !arguments.starts_with('#')) {
    const std::string_view argument = take_until(arguments, kMagicBlanks);
    // IPython puts a variable's value in place of `$name` and `{name}`.
    if (argument.find_first_of("${") != std::string_view::npos) effect.reach |= kRebindsAnything;
    if (!argument.starts_with('-')) add_words(argument, effect.bound);
  }
}

void add_outputs(std::string_view arguments, MagicEffect& effect) {
  while (!arguments.empty()) {
    const std::string_view argument = take_until(arguments, " \t=");
    if (is_listed(kOutputOptions, argument)) {
      add_operands(take_until(arguments, kMagicBlanks), effect);
    } else if (argument.starts_with("-o")) {
      add_operands(argument.substr(2), effect);
    }
  }
}

/// For Python that is run but not evaluated, which may hold magics of its own.
void add_code(std::string_view code, MagicEffect& effect) {
  add_words(code, effect.mentioned);
  for (drop_blanks(code); !code.empty();) {
    const std::string_view line = take_until(code, "\n");
    if (line.starts_with('%')) {
      const std::string_view name = read_magic(line.substr(line.starts_with("%%") ? 2 : 1)).name;
      if (is_listed(kSweepingMagics, name) || name == "store") effect.reach |= kRebindsAnything;
      if (is_listed(kFolderMagics, name)) effect.reach |= kChangesFolder;
      if (!is_always_inert(name)) effect.reach |= kRebindsMentioned;
    }
    if (line.find("import *") != std::string_view::npos) effect.reach |= kRebindsAnything;
    if (line.starts_with("del ")) add_words(line, effect.bound);
    for (const Span name : names_maybe_bound(line, {0, static_cast<std::uint32_t>(line.size())})) {
      effect.bound.push_back(line.substr(name.begin, name.end - name.begin));
    }
  }
}

bool has_argument(std::string_view arguments, std::string_view wanted) {
  while (!arguments.empty()) {
    if (take_until(arguments, kMagicBlanks) == wanted) return true;
  }
  return false;
}

bool is_inert(const Magic& magic) {
  const auto has = [&](std::string_view word) { return has_argument(magic.arguments, word); };
  if (magic.arguments == "?" || magic.arguments == "??") return true;
  // `%store x` only saves, and `%reset out` only clears a history.
  if (magic.name == "store") return !has("-r");
  if (magic.name == "reset") return (has("in") || has("out") || has("dhist")) && !has("array");
  return is_always_inert(magic.name);
}

}  // namespace

Magic read_magic(std::string_view text) {
  drop_blanks(text);
  const std::size_t length =
      text.starts_with('!') ? 1 : std::ranges::find_if_not(text, is_word_character) - text.begin();
  Magic magic{text.substr(0, length), text.substr(length)};
  drop_blanks(magic.arguments);
  return magic;
}

bool is_automagic(std::string_view name) {
  return is_listed(kInertLineMagics, name) || is_listed(kSweepingMagics, name) ||
         is_listed(kFolderMagics, name) || runner_named(name) != nullptr || name == "store" ||
         name == "xdel";
}

bool is_always_inert(std::string_view name) {
  return is_listed(kInertLineMagics, name) || is_listed(kOtherInertMagics, name);
}

std::optional<std::string_view> statement_of(const Magic& magic) {
  const Runner* runner = runner_named(magic.name);
  if (runner == nullptr) return std::nullopt;
  std::string_view rest = magic.arguments;
  while (rest.starts_with('-')) {
    std::string_view after = rest;
    const std::string_view option = take_until(after, kMagicBlanks);
    if (option == "--no-raise-error" || (magic.name == "timeit" && option.starts_with("-v"))) {
      return std::nullopt;
    }
    const std::size_t letter = option.find_first_not_of(runner->flags, 1);
    if (letter != std::string_view::npos) {
      if (runner->options_with_values.find(option[letter]) == std::string_view::npos) break;
      if (letter + 1 == option.size()) take_until(after, kMagicBlanks);
    }
    rest = after;
  }
  return rest;
}

bool runs_its_body(const Magic& magic) {
  return magic.name == "capture" || magic.name == "pyspark" || statement_of(magic).has_value();
}

MagicEffect effect_of(const Magic& magic) {
  MagicEffect effect;
  if (is_inert(magic)) return effect;
  if (is_listed(kSweepingMagics, magic.name)) {
    effect.reach = kRebindsAnything;
  } else if (is_listed(kFolderMagics, magic.name)) {
    effect.reach = kChangesFolder;
  } else if (is_listed(kForeignMagics, magic.name)) {
    add_outputs(magic.arguments, effect);
  } else if (is_listed(kNamingMagics, magic.name)) {
    add_operands(magic.arguments, effect);
    add_code(magic.body, effect);
    if (magic.name == "store" && effect.bound.empty()) effect.reach |= kRebindsAnything;
  } else if (const std::optional<std::string_view> statement = statement_of(magic)) {
    add_code(*statement, effect);
    add_code(magic.body, effect);
  } else {
    add_code(magic.arguments, effect);
    add_words(magic.body, effect.mentioned);
    effect.reach |= kRebindsMentioned;
  }
  return effect;
}

}  // namespace tsensor::syntax
