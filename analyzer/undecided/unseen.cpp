#include "analyzer/undecided/unseen.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <tuple>
#include <utility>

namespace tsensor {
namespace {

/// A file that is checked alone may have functions that only another file calls, so a site's other
/// cause tells more.
auto precedence_of(const RootCause& cause) {
  return std::tuple(cause.kind == "uncalled", cause.location.file, cause.location.span.begin,
                    cause.key, cause.remedies.empty() ? "" : cause.remedies.front().text);
}

}  // namespace

void Unseen::merge(Unseen other) {
  std::ranges::move(other.causes, std::back_inserter(causes));
  std::ranges::move(other.networks, std::back_inserter(networks));
  covered.merge(other.covered);
}

std::vector<UncheckedNetwork> Unseen::unchecked() const {
  std::vector<UncheckedNetwork> found = networks;
  // What comes last in a file is made of what comes before.
  std::ranges::sort(found, [](const UncheckedNetwork& left, const UncheckedNetwork& right) {
    return std::tie(right.is_built, left.location.file, right.location.span.begin, left.name) <
           std::tie(left.is_built, right.location.file, left.location.span.begin, right.name);
  });
  std::set<std::string> met;
  std::erase_if(found, [&](const UncheckedNetwork& each) {
    return covered.contains(each.key) || !met.insert(each.key).second;
  });
  return found;
}

std::string site_key(const std::string& file, Span span) {
  return fmt::format("{}:{}:{}", file, span.begin, span.end);
}

std::vector<RankedCause> rank_causes(const Unseen& unseen,
                                     const std::vector<Diagnostic>& diagnostics) {
  std::vector<const RootCause*> causes;
  causes.reserve(unseen.causes.size());
  for (const RootCause& cause : unseen.causes) causes.push_back(&cause);
  std::ranges::sort(causes, {}, [](const RootCause* cause) { return precedence_of(*cause); });

  std::vector<RankedCause> ranked;
  std::map<std::string_view, std::size_t> by_key, by_site, by_network;
  for (const RootCause* cause : causes) {
    const auto [entry, is_new] = by_key.try_emplace(cause->key, ranked.size());
    if (is_new)
      ranked.push_back(
          {{cause->kind, cause->key, cause->location, cause->message, cause->remedies}});
    for (const std::string& site : cause->sites) by_site.try_emplace(site, entry->second);
    for (const std::string& network : cause->networks)
      by_network.try_emplace(network, entry->second);
  }
  for (std::size_t i = 0; i < diagnostics.size(); ++i) {
    const Diagnostic& note = diagnostics[i];
    if (note.code != "undecided") continue;
    const std::string key = site_key(note.location.file, note.location.span);
    if (const auto found = by_site.find(key); found != by_site.end()) {
      ranked[found->second].notes.push_back(i);
    } else {
      ranked.push_back({{"unsettled", key, note.location, note.message}, {i}});
    }
  }
  for (UncheckedNetwork& network : unseen.unchecked())
    if (const auto found = by_network.find(network.key); found != by_network.end())
      ranked[found->second].networks.push_back(std::move(network));

  std::erase_if(
      ranked, [](const RankedCause& each) { return each.notes.empty() && each.networks.empty(); });
  std::ranges::stable_sort(ranked, std::greater(), [](const RankedCause& each) {
    return std::tuple(std::ranges::any_of(each.networks, &UncheckedNetwork::is_built),
                      !each.networks.empty(), each.notes.size());
  });
  return ranked;
}

}  // namespace tsensor
