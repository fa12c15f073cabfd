// Notes on the flags and the lines of configuration files that a failure goes back to.
#include <algorithm>
#include <set>

#include "analyzer/origins/definitions.hpp"
#include "analyzer/origins/note_list.hpp"
#include "interpreter/files/file_system.hpp"
#include "interpreter/launch/choices.hpp"
#include "runtime/call.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kMostOuterNotes = 4;
constexpr std::size_t kMostOriginsFollowed = 256;
constexpr std::int64_t kLongestQuotedFile = std::int64_t{16} << 20U;

std::string shown_path(const std::string& path, const FileSystem* files) {
  const std::string folder = files != nullptr ? files->working_folder() + "/" : "";
  return path.substr(path.starts_with(folder) ? folder.size() : 0);
}

int characters_in(std::string_view text) {
  return static_cast<int>(std::ranges::count_if(
      text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }));
}

bool is_default(const OuterPlace& source) {
  return source.path.empty() && source.label.starts_with(kDefaultLabel);
}

/// Follows sizes back through arithmetic and ops, to those that were chosen outside the source.
class ChoiceSearch {
 public:
  explicit ChoiceSearch(const Provenance& provenance) : provenance_(provenance) {}

  /// `holder` is a shape that has the size, if one is known.
  void follow(Size size, const Shape* holder = nullptr) {
    const Origin* origin = provenance_.origin_of(size);
    if (origin == nullptr || seen_.size() >= kMostOriginsFollowed || !seen_.insert(origin).second)
      return;
    if (origin->outer) return found.emplace_back(origin, size), void();
    if (origin->inputs.empty()) {
      for (const Size part : origin->parts) follow(part);
      return;
    }
    // The `-1` of a reshape is what its other sizes leave.
    if (merged_axes(origin->inputs.front(), size).empty() &&
        std::ranges::any_of(origin->parts, [](Size part) { return part.is(-1); }))
      for (const Size part : origin->parts) follow(part);
    follow_through(origin->layers, size);
    const int axis = holder != nullptr ? axis_holding(*holder, size) : -1;
    for (const Shape& input : origin->inputs) {
      const Sizes merged = merged_axes(input, size);
      for (const Size factor : merged) follow(factor, &input);
      if (merged.empty() && axis >= 0 && input.listed() == holder->listed())
        follow(input[axis], &input);
    }
  }

  /// Sizes get no origins between the layers of one call, so those that went in stand for them.
  void follow_through(const std::vector<Transit>& layers, Size size) {
    const auto flattens = [&](const Transit& layer) { return flattens_to(layer, size); };
    const auto flattening = std::ranges::find_if(layers, flattens);
    if (flattening == layers.end()) return;
    const Shape& maps = flattening->input;
    const Shape& first = layers.front().input;
    for (int axis = 1; axis < maps.listed(); ++axis) {
      const bool is_inner = maps[axis].origin() == 0 && first.listed() == maps.listed();
      is_inner ? follow(first[axis], &first) : follow(maps[axis], &maps);
    }
  }

  void follow_integers_in(const Node& node) {
    for (const Size size : provenance_.latest_integers_in(node)) follow(size);
  }

  std::vector<std::pair<const Origin*, Size>> found;

 private:
  const Provenance& provenance_;
  std::set<const Origin*> seen_;
};

/// A table of layers may have joined the wrong ones, so the row of the layer that failed counts.
void note_joining_layer(NoteList& list) {
  const std::vector<Passage>& open = list.provenance.open_layers();
  if (open.empty()) return;
  const Value& layer = open.back().entry.call.layer;
  for (const auto& entry : layer.as<Instance>()->attributes.entries()) {
    const std::optional<Size> size = leading_integer(entry.value);
    const Origin* origin = size ? list.provenance.origin_of(*size) : nullptr;
    const auto location = origin != nullptr && origin->outer
                              ? location_in_file(*origin->outer, list.files)
                              : std::nullopt;
    if (!location) continue;
    return list.add(
        Strand::Choices,
        {fmt::format("the {} that joins them is set up on line {} of {}", class_name(layer),
                     origin->outer->line, last_name_of(origin->outer->path)),
         location, true});
  }
}

/// For two maps whose heights or widths differ: the settings of the layers that scaled them, and of
/// the one that joins them.
void follow_scalings(NoteList& list, std::pair<Size, Size> clash, ChoiceSearch& search) {
  constexpr int kFirstSpatialAxis = 2;
  const Shape* holder = list.holder_of(clash.first);
  const int axis = holder != nullptr ? axis_holding(*holder, clash.first) : -1;
  if (axis < kFirstSpatialAxis) return;
  const Scalings& scalings = list.provenance.scalings();
  const std::vector<Size> settings = scalings.behind(axis, clash.first, clash.second);
  if (settings.empty()) return;
  const std::optional<Size> odd = scalings.odd_one();
  if (const Origin* origin = odd ? list.provenance.origin_of(*odd) : nullptr)
    note_choice(list, Strand::Choices, *origin, *odd);
  note_joining_layer(list);
  for (const Size setting : settings) search.follow(setting);
}

/// Without two sizes that clash, any that an operand has may be the cause.
void follow_all_operands(const NoteList& list, ChoiceSearch& search) {
  for (const TensorUse& use : list.tensors) {
    const Shape& shape = use.tensor->shape;
    for (int axis = shape.listed(); axis-- > 0;) search.follow(shape[axis], &shape);
  }
}

}  // namespace

std::optional<Location> location_in_file(const OuterPlace& source, FileSystem* files) {
  if (source.line == 0 || files == nullptr) return std::nullopt;
  const auto file = files->read(source.path, 0, kLongestQuotedFile);
  if (!file) return std::nullopt;
  const std::string& text = file->bytes;
  // The readers count columns from after a byte-order mark.
  std::size_t start = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  for (int line = 1; line < source.line; ++line) {
    start = text.find('\n', start);
    if (start++ == std::string::npos) return std::nullopt;
  }
  const std::string line = text.substr(start, text.find_first_of("\r\n", start) - start);
  const std::size_t begin = source.column > 0
                                ? std::min<std::size_t>(source.column - 1, line.size())
                                : std::min(line.find_first_not_of(" \t"), line.size());
  const std::size_t end =
      source.length > 0 ? std::min<std::size_t>(begin + source.length, line.size()) : line.size();
  const auto position = [&](std::size_t offset) {
    return Position{source.line, characters_in(std::string_view(line).substr(0, offset)) + 1};
  };
  return Location{
      .file = shown_path(source.path, files),
      .span = {static_cast<std::uint32_t>(start + begin), static_cast<std::uint32_t>(start + end)},
      .begin = position(begin),
      .end = position(end),
      .lines = line,
      .lines_offset = static_cast<std::uint32_t>(start)};
}

void note_choice(NoteList& list, Strand strand, const Origin& origin, Size size) {
  if (!origin.outer || !list.choices.insert(origin.outer.get()).second) return;
  const OuterPlace& source = *origin.outer;
  if (is_default(source)) {
    return list.add(
        strand, origin.place,
        fmt::format("{} is {}, set on {}", size, source.label, list.where(origin.place)));
  }
  Note note{.location = location_in_file(source, list.files)};
  note.has_excerpt = note.location.has_value();
  if (source.path.empty()) {
    note.message = fmt::format("{} comes from {} on the command line", size, source.label);
  } else if (note.location) {
    note.message = fmt::format("{} is {}, set on line {} of {}", size, source.label, source.line,
                               last_name_of(source.path));
  } else {
    // A data file has no line to show, so the note stands where it is read.
    note.message = fmt::format("{} comes from {}, in {}, read on {}", size, source.label,
                               shown_path(source.path, list.files), list.where(origin.place));
    note.location = Location::of(origin.place);
  }
  list.add(strand, std::move(note));
}

void note_choices(NoteList& list) {
  if (is_about_dtypes(list.failure)) return;
  ChoiceSearch search(list.provenance);
  if (const auto& clash = list.clash) {
    follow_scalings(list, *clash, search);
    for (const Size size : {clash->first, clash->second}) {
      if (size.origin() == 0 && !list.failure.layers.empty())
        search.follow_through(list.provenance.transits(), size);
      search.follow(size, list.holder_of(size));
    }
  }
  if (!list.clash || !list.failure.is_operation || list.failure.code == "reshape-mismatch") {
    search.follow_integers_in(*list.failure.place.node);
    if (const Node* test = refusing_test(list.failure)) search.follow_integers_in(*test);
  }
  if (!list.clash && !list.is_about_axes()) follow_all_operands(list, search);
  // What someone has changed is the likelier mistake.
  std::stable_partition(search.found.begin(), search.found.end(),
                        [](const auto& each) { return !is_default(*each.first->outer); });
  for (const auto& [origin, size] : search.found) {
    if (list.choices.size() < kMostOuterNotes) note_choice(list, Strand::Choices, *origin, size);
  }
}

}  // namespace tsensor
