#include "analyzer/report.hpp"

namespace tsensor {
namespace {

std::uint64_t key_of(Span span) { return std::uint64_t{span.begin} << 32U | span.end; }

}  // namespace

void Tally::add(const std::string& file, Span span, bool is_proved) {
  files_[file].try_emplace(key_of(span), true).first->second &= is_proved;
}

void Tally::merge(const Tally& other) {
  for (const auto& [file, sites] : other.files_) {
    auto& ours = files_[file];
    for (const auto& [key, is_proved] : sites)
      ours.try_emplace(key, true).first->second &= is_proved;
  }
}

void Tally::fill_in(const Tally& other) {
  for (const auto& [file, sites] : other.files_) files_[file].insert(sites.begin(), sites.end());
}

bool Tally::has(const std::string& file, Span span) const {
  const auto found = files_.find(file);
  return found != files_.end() && found->second.contains(key_of(span));
}

int Tally::count(bool is_proved) const {
  int total = 0;
  for (const auto& [file, sites] : files_) {
    for (const auto& site : sites) total += site.second == is_proved ? 1 : 0;
  }
  return total;
}

}  // namespace tsensor
