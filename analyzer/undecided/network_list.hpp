#pragma once

#include <string>

#include "analyzer/undecided/unseen.hpp"
#include "interpreter/tensors/networks.hpp"

namespace tsensor {

std::string network_key(Place place);
/// The networks of one evaluation, as data.
Unseen list_networks(const NetworkLog& log);

}  // namespace tsensor
