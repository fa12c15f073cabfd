#include "analyzer/undecided/network_list.hpp"

namespace tsensor {

std::string network_key(Place place) { return site_key(place.file->path(), place.node->span); }

Unseen list_networks(const NetworkLog& log) {
  Unseen unseen;
  for (const NetworkLog::Network& network : log.unchecked()) {
    const Class& type = *network.type;
    const Span span = NetworkLog::is_users(type) ? type.code->header : network.place.node->span;
    // A family of networks may share one private class.
    const std::string_view name = type.name.text();
    unseen.networks.push_back({network_key(network.place),
                               std::string(type.is_model && name.starts_with('_') ? "Model" : name),
                               Location::around(*network.place.file, span), network.is_built});
  }
  for (const Place place : log.covered()) unseen.covered.insert(network_key(place));
  return unseen;
}

}  // namespace tsensor
