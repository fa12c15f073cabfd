// Notes that follow a size back to where it was chosen.
#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "analyzer/origins/definitions.hpp"
#include "analyzer/origins/note_list.hpp"
#include "runtime/call.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kMostResizesShown = 8;
constexpr std::size_t kMostOriginsNoted = 24;

/// The length that each of `count` equal axes has, if they hold `area` elements.
std::optional<std::int64_t> side_of(std::int64_t area, int count) {
  const auto side = std::llround(std::pow(static_cast<double>(area), 1.0 / count));
  return std::pow(side, count) == static_cast<double>(area) ? std::optional<std::int64_t>(side)
                                                            : std::nullopt;
}

bool are_far_apart(Size left, Size right) {
  return less_equal(min(left, right) * 3, max(left, right) * 2) == Truth::Yes;
}

/// Whether a step did more than scale a length and round it.
bool crops(const Resize& step) {
  const Size scale = step.setting.value_or(1);
  return step.is_uneven() && !(are_far_apart(step.before, step.after) &&
                               (step.after.identical(floor_div(step.before, scale)) ||
                                step.after.identical(ceil_div(step.before, scale))));
}

/// The step to look at first, when a length should have been `wanted`. A length that is a little
/// off was cropped. One that is far off has a stride too many, and pooling is meant to have one.
const Resize& likeliest_of(std::span<const Resize> steps, std::optional<Size> wanted) {
  if (std::ranges::count_if(steps, crops) == 1 ||
      (wanted && !are_far_apart(steps.back().after, *wanted))) {
    const auto cropping = std::ranges::find_if(steps, crops);
    if (cropping != steps.end()) return *cropping;
    const auto uneven = std::ranges::find_if(steps, &Resize::is_uneven);
    return uneven != steps.end() ? *uneven : steps.back();
  }
  const auto suspicion = [](const Resize& step) {
    const bool pools = step.name.empty() || step.name.find("Pool") != std::string::npos;
    const bool is_unusual = step.setting && !step.setting->is(2);
    return std::tuple(are_far_apart(step.before, step.after), !pools, is_unusual);
  };
  return *std::max_element(steps.rbegin(), steps.rend(), [&](const auto& a, const auto& b) {
    return suspicion(a) < suspicion(b);
  });
}

/// Writes the notes for one size: first the place that chose it, then what that place was given.
class SizeTracer {
 public:
  SizeTracer(NoteList& list, Strand first, Strand rest)
      : list_(list), provenance_(list.provenance), strand_(first), rest_(rest) {}

  /// `wanted` is what the size would have to be.
  void trace(Size size, std::optional<Size> wanted) {
    const Place built = note_setting(list_, size);
    if (built.node != nullptr) strand_ = rest_;
    const Shape* holder = list_.holder_of(size);
    const std::vector<Transit>& layers = provenance_.transits();
    const bool is_inner = size.origin() == 0 && !layers.empty() &&
                          layers.back().place.node == list_.failure.place.node;
    if (!is_inner) {
      if (!follow_own_weight(size)) follow(size, holder, wanted);
      follow_single_pixel(size, wanted);
    } else if (!follow_flattening(layers, size, wanted) && holder != nullptr &&
               !follow_length(*holder, axis_holding(*holder, size), layers, wanted)) {
      note_making_layer(layers, size);
    }
    if (built.node != nullptr) note_argument_behind(built, size);
  }

  void follow(Size size, const Shape* holder = nullptr, std::optional<Size> wanted = {}) {
    const Origin* origin = provenance_.origin_of(size);
    if (origin == nullptr || seen_.size() >= kMostOriginsNoted || !seen_.insert(origin).second)
      return;
    if (origin->outer) {
      // Those further back are ranked with the other choices.
      if (strand_ == Strand::Places)
        note_choice(list_, std::exchange(strand_, rest_), *origin, size);
      return;
    }
    if (origin->inputs.empty() && origin->layers.empty()) return follow_number(*origin, size);
    if (follow_flattening(origin->layers, size, wanted)) return;
    if (holder != nullptr && follow_length(*holder, axis_holding(*holder, size), {}, wanted))
      return;
    if (!origin->layers.empty()) return note_making_layer(origin->layers, size);
    follow_op(*origin, size, holder, wanted);
  }

  /// Follows the height or width of a map through the steps that scaled and cropped it.
  bool follow_length(const Shape& shape, int axis, std::span<const Transit> layers,
                     std::optional<Size> wanted) {
    if (shape.listed() < 3 || axis < 1) return false;
    std::vector<Resize> all = provenance_.resizes_of(shape, axis, layers);
    // The two branches of a residual block take the same step.
    const auto is_repeat = [](const Resize& first, const Resize& second) {
      return first.before.identical(second.before) && first.after.identical(second.after);
    };
    all.erase(std::unique(all.begin(), all.end(), is_repeat), all.end());
    // The width of a layer's output does not depend on that of its input.
    if (all.empty() || (all.size() < 2 && !all.back().setting) ||
        is_among(name_of(all.back()), "Linear Dense LSTM GRU RNN view reshape cat concat")) {
      return false;
    }
    const auto steps = std::span(all).last(std::min(all.size(), kMostResizesShown));
    std::string text = steps.front().before.to_string();
    for (const Resize& step : steps) {
      text += fmt::format(" -> {}", step.after);
      if (&step == &steps.back() || site_of((&step)[1]).node != site_of(step).node ||
          name_of((&step)[1]) != name_of(step))
        text += fmt::format(" ({}, {})", name_of(step), list_.where(site_of(step)));
    }
    const Resize& likeliest = likeliest_of(steps, wanted);
    list_.add(std::exchange(strand_, rest_), site_of(likeliest),
              fmt::format("{} came about as {}", shape[axis], text));
    if (likeliest.setting) follow(*likeliest.setting);
    follow(all.front().before);
    return true;
  }

 private:
  void add(Place place, std::string message) {
    if (strand_ == Strand::Places)
      return list_.add(std::exchange(strand_, rest_), place, std::move(message));
    list_.add_news(strand_, place, std::move(message));
  }

  static Place site_of(const Resize& step) {
    return step.built_at.node != nullptr ? step.built_at : step.place;
  }

  static std::string name_of(const Resize& step) {
    if (!step.name.empty()) return step.name;
    const std::string_view called = called_name(*step.place.node);
    return called.empty() ? quoted_source(step.place) : std::string(called);
  }

  /// A weight's unknown size is first seen where a layer of the user's reads it, which all the
  /// instances of that layer do.
  bool follow_own_weight(Size size) {
    const Origin* origin = provenance_.origin_of(size);
    const std::vector<Passage>& open = provenance_.open_layers();
    const Node* node = origin != nullptr && !origin->outer ? origin->place.node : nullptr;
    if (node == nullptr || node->kind != NodeKind::Attribute || (*node)[0].name != "self" ||
        open.empty() || provenance_.tensor_at(node) == nullptr)
      return false;
    const auto inputs = tensors_in(Value::tuple(open.back().entry.call.inputs));
    if (std::ranges::any_of(inputs, [&](const auto& input) { return holds(input->shape, size); })) {
      const std::deque<Transit>& recent = provenance_.recent_transits();
      if (!recent.empty()) note_making_layer(std::vector(recent.begin(), recent.end()), size);
      return !recent.empty();
    }
    const Place built = open.back().entry.call.layer.as<Instance>()->built_at;
    if (built.node == nullptr) return false;
    add(built, fmt::format("{} comes from the {} of {}, built on {}", size, node->name.text(),
                           quoted_source(built), list_.where(built)));
    return true;
  }

  /// Maps that have shrunk to one pixel flatten to their channels, with no origin of their own.
  void follow_single_pixel(Size size, std::optional<Size> wanted) {
    if (!wanted || !floor_mod(*wanted, size).is(0) || list_.tensors.empty()) return;
    for (const auto& step : provenance_.lineage_of(list_.tensors[0].tensor)) {
      if (step->inputs.empty() || !holds(step->shape, size)) return;
      const Shape& maps = step->inputs.front();
      if (step->shape.listed() != 2 || maps.listed() != 4 || !maps[-1].is(1)) continue;
      const std::int64_t area = floor_div(*wanted, size).known().value_or(0);
      if (const auto side = area > 0 ? side_of(area, 2) : std::nullopt)
        follow_length(maps, maps.listed() - 1, {}, *side);
      return;
    }
  }

  /// A size that is written out, or that no tensor went into.
  void follow_number(const Origin& origin, Size size) {
    const Place place = origin.place;
    const Node& node = *place.node;
    const bool is_in_sight = is_within(place, list_.failure.place) &&
                             (node.kind == NodeKind::Int || node.kind == NodeKind::Variable);
    const Node* transform = keyword_argument(node, "transform");
    if (is_in_sight) {
      strand_ = rest_;
    } else if (transform != nullptr) {
      // What a dataset's samples are is given, so the place to mend them is its transform.
      const Place steps = definition_of({place.file, transform});
      add(steps, fmt::format("{} comes from the samples of {} on {}, after {}", size,
                             quoted_source({place.file, &node[0]}), list_.where(place),
                             list_.cited(steps)));
    } else if (std::string message = describe_origin(list_, origin, size);
               !merge_with_last(message)) {
      add(place, std::move(message));
    }
    if (const Node* items = loop_source(place))
      note_definition(list_, strand_, {place.file, items});
    if (called_name(node) == "len" && node.children.size() == 2)
      note_definition(list_, strand_, {place.file, &node[1]});
    for (const Size part : origin.parts) follow(part);
    note_argument_behind(place, std::nullopt);
  }

  void follow_op(const Origin& origin, Size size, const Shape* holder, std::optional<Size> wanted) {
    const Shape& input = origin.inputs.front();
    if (std::string message = describe_origin(list_, origin, size); !merge_with_last(message))
      add(origin.place, std::move(message));
    const Sizes merged = merged_axes(input, size);
    if (!merged.empty() && merged.back().identical(input[-1]) && input.listed() > 2)
      return follow_maps(input, std::ssize(merged), {}, wanted);
    // Maps that are larger than a reshape expects spill into its `-1`.
    const Origin* length = input.listed() > 3 ? provenance_.origin_of(input[-1]) : nullptr;
    if (length != nullptr && !length->layers.empty() &&
        is_among(called_name(*origin.place.node), "view reshape"))
      note_transit(list_, strand_, length->layers.back());
    for (const Size part : origin.parts)
      if (!size.is(1)) follow(part);
    for (const Size factor : merged) follow(factor, &input);
    const int axis = holder != nullptr && merged.empty() ? axis_holding(*holder, size) : -1;
    for (const Shape& each : origin.inputs)
      if (axis >= 0 && each.listed() == holder->listed()) follow(each[axis], &each);
  }

  bool follow_flattening(std::span<const Transit> layers, Size size, std::optional<Size> wanted) {
    const auto flattens = [&](const Transit& layer) { return flattens_to(layer, size); };
    const auto layer = std::ranges::find_if(layers, flattens);
    if (layer == layers.end() || layer->built_at.node == nullptr) return false;
    add(layer->built_at, describe_product(list_, layer->input, size, layer->built_at));
    follow_maps(layer->input, std::ssize(merged_axes(layer->input, size)), {layers.begin(), layer},
                wanted);
    return true;
  }

  /// For the last `count` axes of `maps`, which were flattened. If the count that is wanted has the
  /// same channels, the lengths are at fault, and the other way round.
  void follow_maps(const Shape& maps, std::ptrdiff_t count, std::span<const Transit> layers,
                   std::optional<Size> wanted) {
    const int first = maps.listed() - static_cast<int>(count);
    const bool has_channels_last =
        count > 2 && maps[first].identical(maps[first + 1]) && !maps[-1].identical(maps[-2]);
    const int channel_axis = has_channels_last ? maps.listed() - 1 : first;
    const int length_axis = has_channels_last ? maps.listed() - 2 : maps.listed() - 1;
    const std::int64_t total = wanted ? wanted->known().value_or(0) : 0;
    const std::int64_t channels = maps[channel_axis].known().value_or(0);
    const std::optional<std::int64_t> side =
        total > 0 && channels > 0 && total % channels == 0
            ? side_of(total / channels, static_cast<int>(count) - 1)
            : std::nullopt;
    const auto follow_lengths = [&] {
      const std::optional<Size> length = side ? std::optional<Size>(*side) : std::nullopt;
      if (!follow_length(maps, length_axis, layers, length)) follow(maps[length_axis]);
    };
    if (side) follow_lengths();
    follow(maps[channel_axis], &maps);
    if (!side) follow_lengths();
  }

  /// A size that a layer computed is mended where the layer is built.
  void note_making_layer(std::span<const Transit> layers, Size size) {
    const auto is_it = [&](Size own) { return own.resolved().identical(size.resolved()); };
    const auto maker = std::find_if(layers.rbegin(), layers.rend(), [&](const Transit& layer) {
      return std::ranges::any_of(layer.output.sizes, is_it) &&
             std::ranges::none_of(layer.input.sizes, is_it);
    });
    const Transit& layer = maker != layers.rend() ? *maker : layers.back();
    const Place built = layer.built_at.node != nullptr ? layer.built_at : layer.place;
    add(built, fmt::format("{} comes from {}, built on {}", size, quoted_source(built),
                           list_.where(built)));
    // A network's configuration may keep a number and lose its origin, or double it.
    for (const Size argument : provenance_.latest_integers_in(*built.node))
      if (less(1, argument) == Truth::Yes && (is_it(argument) || is_it(argument * 2)))
        follow(argument);
  }

  /// What a function works out from a parameter is its caller's choice. Of the parameters, only one
  /// with the value `size` counts, if that is given.
  void note_argument_behind(Place expression, std::optional<Size> size) {
    const Place call = only_call_of(expression, provenance_);
    if (call.node == nullptr ||
        std::ranges::count(list_.failure.called_from, call.node, &Place::node) > 0)
      return;
    visit_nodes(*expression.node, [&](const Node& node) {
      const Place parameter{expression.file, &node};
      const std::span<const Size> values = provenance_.integers_at(&node);
      if (node.kind != NodeKind::Variable ||
          (size && (values.empty() || !values[0].identical(*size))) ||
          argument_for(parameter, call).node == nullptr ||
          last_assignment(parameter).node != nullptr)
        return;
      list_.add_news(strand_, call,
                     fmt::format("{} is passed in by {}", node.name.text(), list_.cited(call)));
    });
  }

  /// Two numbers from the same call get one note.
  bool merge_with_last(const std::string& message) {
    using Forms = std::pair<std::string_view, std::string_view>;
    const auto other = std::ranges::find(list_.entries, Strand::Places, &NoteList::Entry::strand);
    if (strand_ != Strand::Places || other == list_.entries.end()) return false;
    for (const auto& [one, both] :
         {Forms(" was chosen ", " were chosen "), Forms(" comes from ", " come from ")}) {
      const std::size_t at = message.find(one);
      std::string& last = other->note.message;
      if (at == message.npos || !last.ends_with(message.substr(at))) continue;
      last.replace(last.find(one), one.size(),
                   fmt::format(" and {}{}", message.substr(0, at), both));
      strand_ = rest_;
      return true;
    }
    return false;
  }

  NoteList& list_;
  const Provenance& provenance_;
  Strand strand_;
  const Strand rest_;
  std::set<const Origin*> seen_;
};

/// A map that is too small for a kernel has been through too many strides, or came in too small.
void trace_short_map(NoteList& list) {
  const Failure& failure = list.failure;
  auto maps = failure.layers.empty() ? tensors_in(Value())
                                     : tensors_in(Value::tuple(failure.layers.back().inputs));
  const Tensor* operand = list.tensors.empty() ? nullptr : list.tensors[0].tensor;
  const Tensor* map = maps.empty() ? operand : maps[0].get();
  if (map == nullptr || map->shape.listed() < 3) return;
  const int axis = std::max(map->shape.listed() - 2, map->shape.listed() == 3 ? 2 : 1);
  SizeTracer tracer(list, Strand::FirstSize, Strand::FirstSize);
  if (!failure.inside.empty() && operand != nullptr && operand->shape.listed() > axis)
    return tracer.follow(operand->shape[axis], &operand->shape);
  if (!tracer.follow_length(map->shape, axis, list.provenance.transits(), std::nullopt))
    tracer.follow(map->shape[axis]);
}

}  // namespace

void note_sizes(NoteList& list) {
  const Failure& failure = list.failure;
  if (const auto& clash = list.clash) {
    // Where a step is missing, what the sizes were computed from is beside the point.
    const bool is_about_axes = list.is_about_axes();
    SizeTracer(list, Strand::Places, is_about_axes ? Strand::Further : Strand::FirstSize)
        .trace(clash->first, clash->second);
    SizeTracer(list, Strand::Places, Strand::SecondSize).trace(clash->second, clash->first);
  } else if (failure.code == "invalid-size" && !list.mentions("negative")) {
    trace_short_map(list);
  }
  const Node* test = refusing_test(failure);
  if (list.clash && test == nullptr && failure.code != "reshape-mismatch") return;
  SizeTracer others(list, Strand::SecondSize, Strand::SecondSize);
  for (const Size size :
       list.provenance.latest_integers_in(test != nullptr ? *test : *failure.place.node)) {
    // The name of an unknown size says enough, unless it is one of those that clash.
    if (size.is_number()) others.follow(size);
  }
}

}  // namespace tsensor
