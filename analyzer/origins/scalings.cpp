#include "analyzer/origins/scalings.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analyzer/inspection/operation_view.hpp"
#include "analyzer/origins/provenance.hpp"

namespace tsensor {

std::optional<Size> leading_integer(const Value& attribute) {
  const Values* items = sequence_items(attribute);
  const Value& first = items != nullptr && !items->empty() ? items->front() : attribute;
  return first.is(Value::Tag::Int) ? std::optional(first.size()) : std::nullopt;
}

void Scalings::record(const Instance& layer, const Shape& input, const Shape& output,
                      const IsOuter& is_outer) {
  constexpr std::size_t kMostScalings = 128;
  if (input.listed() < 3 || input.listed() != output.listed()) return;
  const auto setting = [&](std::string_view name) {
    const Value* value = layer.attributes.find(Name(name));
    return value != nullptr ? leading_integer(*value) : std::nullopt;
  };
  const bool keeps_length = input[-1].identical(output[-1]);
  if (keeps_length && setting("kernel_size").value_or(1).is(1)) return;
  for (const std::string_view name : {"stride", "_given_scale", "kernel_size", "padding"}) {
    const std::optional<Size> size = setting(name);
    if (size && is_outer(*size)) {
      entries_.push_back({*size, input, output});
      if (entries_.size() > kMostScalings) entries_.pop_front();
    }
    if ((size && is_outer(*size)) || keeps_length) return;
  }
}

std::vector<Size> Scalings::behind(int axis, Size first, Size second) const {
  std::vector<Size> settings;
  for (const Entry& entry : entries_) {
    if (settings.empty() && axis < entry.input.listed() &&
        Resize{.before = entry.input[axis], .after = entry.output[axis]}.is_uneven())
      settings.push_back(entry.setting);
  }
  bool has_first = false;
  bool has_second = false;
  for (std::size_t i = entries_.size(); i-- > 0 && !(has_first && has_second);) {
    const Entry& entry = entries_[i];
    if (axis >= entry.input.listed()) continue;
    settings.push_back(entry.setting);
    if (entry.input[axis].identical(entry.output[axis])) continue;
    has_first = has_first || entry.output[axis].identical(first);
    has_second = has_second || entry.output[axis].identical(second);
  }
  return settings;
}

std::optional<Size> Scalings::odd_one() const {
  constexpr std::size_t kFewestAlike = 3;
  // A network that runs again repeats its entries, so each value counts its origins.
  std::map<std::int64_t, std::set<OriginId>> places;
  for (const Entry& entry : entries_)
    places[entry.setting.known().value_or(0)].insert(entry.setting.origin());
  const auto is_usual = [](const auto& each) { return each.second.size() >= kFewestAlike; };
  if (std::ranges::none_of(places, is_usual)) return std::nullopt;
  for (std::size_t i = entries_.size(); i-- > 0;) {
    if (places[entries_[i].setting.known().value_or(0)].size() == 1) return entries_[i].setting;
  }
  return std::nullopt;
}

}  // namespace tsensor
