#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "cli/json.hpp"

namespace tsensor {

/// The protocol's framing, over standard input and output.
class Transport {
 public:
  /// A message's body; empty at the end of input. Throws UsageError if the framing is broken.
  std::optional<std::string> receive();
  static void send(Json message);

 private:
  bool read_more();

  std::string unread_;
};

}  // namespace tsensor
