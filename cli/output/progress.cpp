#include "cli/output/progress.hpp"

#include <fmt/core.h>

#include "cli/output/terminal.hpp"

namespace tsensor {
namespace {

constexpr std::chrono::milliseconds kRefreshPeriod{100};
constexpr std::string_view kEraseLine = "\r\x1b[K";

}  // namespace

ProgressLine::~ProgressLine() {
  if (is_shown_) write(stderr, kEraseLine);
}

void ProgressLine::advance(std::size_t done) {
  if (Clock::now() < due_ || !is_terminal(stderr)) return;
  due_ = Clock::now() + kRefreshPeriod;
  is_shown_ = true;
  write(stderr, fmt::format("{}Checked {} of {} files", kEraseLine, done, total_));
}

}  // namespace tsensor
