// Edits to what was chosen outside the source: the flags of a launch, and configuration files.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "analyzer/hints/candidates.hpp"
#include "analyzer/origins/notes.hpp"
#include "interpreter/files/file_system.hpp"
#include "interpreter/launch/choices.hpp"
#include "interpreter/scoped.hpp"

namespace tsensor::hints {
namespace {

constexpr std::size_t kMostFlagsVaried = 4;

/// A whole number on the command line: `--size 30`, `--size=30`, `model.size=30` or `--env N=30`.
struct Flag {
  /// Among the arguments, or the variables.
  std::size_t index = 0;
  bool is_variable = false;
  /// What comes before the number as it is typed, and how much of that is in the number's own word.
  std::string lead;
  std::size_t lead_in_word = 0;
  std::int64_t value = 0;
};

std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

/// The last comes first, as what was added last is the likeliest mistake.
std::vector<Flag> flags_of(const Launch& launch) {
  std::vector<Flag> flags;
  const std::vector<std::string> words = launch.arguments.value_or(std::vector<std::string>());
  for (std::size_t i = words.size(); i-- > 0;) {
    const std::size_t start = words[i].find('=') + 1;
    const bool follows_name = start == 0 && i > 0 && words[i - 1].starts_with('-') &&
                              words[i - 1].find('=') == std::string::npos;
    if (const auto value = whole_number(std::string_view(words[i]).substr(start)))
      flags.push_back(
          {i, false, follows_name ? words[i - 1] + " " : words[i].substr(0, start), start, *value});
  }
  for (std::size_t i = 0; i < launch.variables.size(); ++i) {
    const auto& [name, text] = launch.variables[i];
    if (const auto value = whole_number(text))
      flags.push_back({i, true, fmt::format("--env {}=", name), 0, *value});
  }
  return flags;
}

/// Proposes `launch`, which has the words `now` where the user's has `before`.
void propose_launch(Proposals& proposals, Launch launch, const std::string& before,
                    const std::string& now, Rank rank) {
  const std::string path(kCommandLine);
  const Location location{.file = path,
                          .span = {0, static_cast<std::uint32_t>(before.size())},
                          .begin = {1, 1},
                          .end = {1, static_cast<int>(before.size()) + 1},
                          .lines = before};
  const std::string message = now.empty() ? fmt::format("without {} on the command line", before)
                                          : fmt::format("with {} on the command line", now);
  const std::string& words = before.empty() ? now : before;
  proposals.add_candidate({.edit = {.file = path, .launch = std::move(launch)},
                           .hint = {message, now, location},
                           .rank = rank,
                           .idea = words.substr(0, words.find_last_of(" ="))});
}

/// Without a value, the flag is left out.
void propose_flag(Proposals& proposals, const Flag& flag, std::optional<std::int64_t> value,
                  Rank rank) {
  Launch launch = proposals.options.launch;
  const std::string number = value ? std::to_string(*value) : "";
  if (flag.is_variable) {
    launch.variables[flag.index].second = number;
  } else if (std::vector<std::string>& words = *launch.arguments; value) {
    words[flag.index] = words[flag.index].substr(0, flag.lead_in_word) + number;
  } else {
    const auto word = words.begin() + static_cast<std::ptrdiff_t>(flag.index);
    words.erase(flag.lead_in_word == 0 ? word - 1 : word, word + 1);
  }
  propose_launch(proposals, std::move(launch), flag.lead + std::to_string(flag.value),
                 value ? flag.lead + number : "", rank);
}

void propose_default(Proposals& proposals, const Origin& origin, Size wanted) {
  const std::string option = origin.outer->label.substr(kDefaultLabel.size());
  if (Launch launch = proposals.options.launch; launch.arguments && option.starts_with('-')) {
    launch.arguments->insert(launch.arguments->end(), {option, wanted.to_string()});
    propose_launch(proposals, std::move(launch), "", option + " " + wanted.to_string(),
                   std::max(proposals.rank, Rank::Size));
  } else if (origin.place.node->kind == NodeKind::Int) {
    const Scoped rank(proposals.rank, Rank::Size);
    proposals.add({Rewrite::of(origin.place, wanted.to_string())}, option);
  }
}

void propose_setting(Proposals& proposals, const OuterPlace& source, Size given, Size wanted) {
  const std::optional<Location> location = location_in_file(source, proposals.options.files);
  // What is counted in a file, such as its columns, is not written in it.
  if (!location || source.length == 0 || location->text() != given.to_string()) return;
  const std::string number = wanted.to_string();
  proposals.add_candidate({.edit = {location->file, {{location->span, number}}},
                           .hint = {fmt::format("with {} set to {} on line {} of {}", source.label,
                                                number, source.line, last_name_of(source.path)),
                                    number, *location},
                           .rank = Rank::Size,
                           .idea = source.label});
}

}  // namespace

void propose_choice(Proposals& proposals, const Origin& origin, Size given, Size wanted) {
  const OuterPlace& source = *origin.outer;
  if (is_batch_size(wanted, proposals.clues.provenance)) return;
  if (!source.path.empty()) return propose_setting(proposals, source, given, wanted);
  if (source.label.starts_with(kDefaultLabel)) return propose_default(proposals, origin, wanted);
  std::vector<Flag> flags = flags_of(proposals.options.launch);
  std::erase_if(flags, [&](const Flag& flag) { return !given.is(flag.value); });
  // A parser may spell the flag otherwise than it was typed.
  const auto named = std::ranges::find_if(flags, [&](const Flag& flag) {
    return !flag.lead.empty() &&
           source.label.starts_with(flag.lead.substr(0, flag.lead.size() - 1));
  });
  if (!flags.empty())
    propose_flag(proposals, named != flags.end() ? *named : flags.front(), wanted.number(),
                 Rank::Launch);
}

void propose_other_flags(Proposals& proposals) {
  const Clues& clues = proposals.clues;
  std::vector<Flag> flags = flags_of(proposals.options.launch);
  const auto is_involved = [&](const Flag& flag) {
    const auto is_it = [&](Size size) {
      const Origin* origin = clues.provenance.origin_of(size);
      return size.is(flag.value) && origin != nullptr && origin->outer;
    };
    return std::ranges::any_of(clues.sizes, is_it) ||
           std::ranges::any_of(clues.steps, [&](const Derivation* step) {
             return std::ranges::any_of(step->shape.sizes, is_it);
           });
  };
  std::stable_partition(flags.begin(), flags.end(), is_involved);
  flags.resize(std::min(flags.size(), kMostFlagsVaried));
  for (const Flag& flag : flags) {
    // The script's author will have run it with its defaults.
    if (!flag.is_variable && !flag.lead.empty())
      propose_flag(proposals, flag, std::nullopt,
                   &flag == flags.data() || is_involved(flag) ? Rank::Launch : Rank::Guess);
  }
  for (const Flag& flag : flags) {
    if (!is_involved(flag) || flag.value < 1 || flag.value > INT32_MAX) continue;
    for (const std::int64_t value : {2 * flag.value, flag.value / 2, flag.value + 1})
      if (value > 0)
        propose_flag(proposals, flag, value, value > flag.value + 1 ? Rank::Size : Rank::Guess);
  }
}

}  // namespace tsensor::hints
