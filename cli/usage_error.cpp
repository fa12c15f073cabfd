#include "cli/usage_error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>
#include <vector>

#include "analyzer/rules.hpp"

namespace tsensor {
namespace {

bool is_same_letter(unsigned char left, unsigned char right) {
  return std::tolower(left) == std::tolower(right);
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (is_same_letter(letter, to[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates) {
  const auto distance = [&](std::string_view candidate) {
    return std::pair(!candidate.starts_with(word), edit_distance(word, candidate));
  };
  return candidates.empty() ? std::string_view() : std::ranges::min(candidates, {}, distance);
}

}  // namespace

std::string unknown_word(std::string_view kind, std::string_view word,
                         std::span<const std::string_view> candidates) {
  return fmt::format("unknown {} '{}'; the nearest is '{}'", kind, word, nearest(word, candidates));
}

std::string unknown_code(std::string_view code) {
  std::vector<std::string_view> known;
  for (const Rule& rule : rules()) known.push_back(rule.code);
  return unknown_word("code", code, known);
}

}  // namespace tsensor
