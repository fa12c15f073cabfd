#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/diagnostic.hpp"

/// What a check did not see, and why. It is plain data, as diagnostics are.
namespace tsensor {

/// How each remedy that is a command of ours starts.
inline constexpr std::string_view kCheckCommand = "tsensor check ";

struct Remedy {
  std::string advice;
  /// What to paste: a command, a line of code or a path.
  std::string text;
};

/// A place where knowledge was first lost.
struct RootCause {
  /// One of those that `docs/commands.md` lists.
  std::string kind;
  /// The same for every file whose check meets this cause.
  std::string key;
  Location location;
  std::string message;
  std::vector<Remedy> remedies;
  /// By `site_key`: the undecided sites that follow from it, and the networks that it kept from
  /// running on known shapes.
  std::vector<std::string> sites;
  std::vector<std::string> networks;
};

struct UncheckedNetwork {
  std::string key;
  std::string name;
  /// The head of its class, or the call that builds a library's.
  Location location;
  /// Whether the program builds it.
  bool is_built = false;
};

struct Unseen {
  /// Only where undecided sites are listed.
  std::vector<RootCause> causes;
  std::vector<UncheckedNetwork> networks;
  /// The keys of the networks that did run on known shapes, or that are parts of others.
  std::set<std::string> covered;

  /// Nothing that is read from the result depends on the order of merging.
  void merge(Unseen other);
  /// The networks that no check has covered, each once, those that are built first.
  std::vector<UncheckedNetwork> unchecked() const;
};

std::string site_key(const std::string& file, Span span);

struct RankedCause {
  /// Without its sites and networks.
  RootCause cause;
  /// Positions among the diagnostics.
  std::vector<std::size_t> notes;
  std::vector<UncheckedNetwork> networks;
};

/// Gives each `undecided` diagnostic to one cause. Those that keep a network from running come
/// first, and then those with the most sites. A site that follows from nothing is its own cause.
std::vector<RankedCause> rank_causes(const Unseen& unseen,
                                     const std::vector<Diagnostic>& diagnostics);

}  // namespace tsensor
