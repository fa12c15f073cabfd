#pragma once

#include <cstddef>
#include <cstdint>

/// Counts what is done inside one statement, so that budgets weigh a copy of a long list for what
/// it costs. A unit is about the time that copying one value takes.
namespace tsensor::work {

/// The most memory that a unit keeps.
inline constexpr std::size_t kBytesPerUnit = 16;
/// Comparing, hashing, joining or making one value.
inline constexpr std::int64_t kVisit = 8;
inline constexpr std::int64_t kTextBytesPerUnit = 8;
/// A statement's work up to this is never refused.
inline constexpr std::int64_t kSlight = 1024;

struct Meter {
  std::int64_t done = 0;
  /// The part of that which has been paid for in steps.
  std::int64_t charged = 0;
  /// Held until the evaluation ends, outside its heap.
  std::size_t kept_bytes = 0;
  /// Whether `owner` has the budget for so many more units.
  bool (*affords)(void* owner, std::int64_t units) = nullptr;
  void* owner = nullptr;
};

/// Null outside an evaluation.
inline thread_local constinit Meter* meter = nullptr;

inline void count(std::int64_t units) {
  if (meter != nullptr) meter->done += units;
}

inline void count_kept(std::size_t bytes) {
  count(static_cast<std::int64_t>(bytes / kBytesPerUnit));
  if (meter != nullptr) meter->kept_bytes += bytes;
}

/// Counts work that is about to be done. False if it is not to be: the caller gives a wider answer.
inline bool afford(std::int64_t units) {
  if (meter == nullptr) return true;
  if (meter->done + units - meter->charged > kSlight && !meter->affords(meter->owner, units))
    return false;
  meter->done += units;
  return true;
}

}  // namespace tsensor::work
