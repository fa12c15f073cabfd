#pragma once

#include <doctest/doctest.h>

#include <ostream>
#include <string_view>

#include "analyzer/driver.hpp"

namespace tsensor::testing {

/// Fails the current test when a model raises a Python error of its own, which a user would only
/// see as an unknown result.
class SlipDetector final : public Inspector {
 public:
  void on_unmodelled(Place place, std::string_view what) override {
    if (what.find(" with these arguments (") == std::string_view::npos) return;
    FAIL_CHECK(place.file->path(), ":", place.line(), ": a model slipped in ", what);
  }
};

}  // namespace tsensor::testing
