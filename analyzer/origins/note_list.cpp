#include "analyzer/origins/note_list.hpp"

#include <algorithm>

namespace tsensor {
namespace {

/// People read no further, so the notes that go back from the first ones stop here.
constexpr std::size_t kEnoughNotes = 5;
constexpr std::size_t kEnoughForFurtherNotes = 4;

/// The tensor operands, and the tensor behind a shape that is unpacked.
std::vector<TensorUse> tensors_involved(const Failure& failure, const Provenance& provenance) {
  std::vector<TensorUse> tensors = OperandList(failure.place, failure.operands).tensors(true);
  if (failure.code != "unpack-mismatch" || !tensors.empty()) return tensors;
  visit_nodes(*failure.place.node, [&](const Node& node) {
    if (node.kind != NodeKind::Attribute || !is_among(node.name.text(), "shape size")) return;
    if (const auto tensor = provenance.tensor_at(&node[0]))
      tensors.push_back({&node[0], tensor.get()});
  });
  return tensors;
}

/// An axis that a reshape does not keep, and a size that it asks for instead.
std::optional<std::pair<Size, Size>> unkept_sizes(const Failure& failure,
                                                  const std::vector<TensorUse>& tensors) {
  std::vector<Size> wanted;
  for (const Operand& operand : failure.operands) {
    const Values* items = sequence_items(operand.value);
    for (const Value& item : items != nullptr ? *items : Values{operand.value})
      if (item.is(Value::Tag::Int) && !item.size().is(-1)) wanted.push_back(item.size());
  }
  if (tensors.empty() || wanted.empty()) return failure.clash;
  std::vector<Size> given(tensors[0].tensor->shape.sizes.begin(),
                          tensors[0].tensor->shape.sizes.end());
  for (const bool needs_same_origin : {true, false}) {
    std::erase_if(given, [&](Size size) {
      const auto kept = std::ranges::find_if(wanted, [&](Size other) {
        return other.resolved().identical(size.resolved()) &&
               (!needs_same_origin || other.origin() == size.origin());
      });
      return kept != wanted.end() && (wanted.erase(kept), true);
    });
  }
  std::erase_if(given, [](Size size) { return size.is(1); });
  if (given.empty() || wanted.empty()) return failure.clash;
  return std::pair(given.back(), wanted.front());
}

bool share_a_line(const Location& left, const Location& right) {
  return left.file == right.file && left.cell == right.cell && left.begin.line == right.begin.line;
}

}  // namespace

NoteList::NoteList(const Failure& failure, const Provenance& provenance, FileSystem* files)
    : failure(failure),
      provenance(provenance),
      files(files),
      tensors(tensors_involved(failure, provenance)),
      clash(failure.code == "reshape-mismatch" && failure.layers.empty()
                ? unkept_sizes(failure, tensors)
                : failure.clash) {}

void NoteList::add(Strand strand, Place place, std::string message) {
  add(strand, {std::move(message), Location::of(place)}, place);
}

void NoteList::add(Strand strand, Note note, Place place) {
  const auto is_same = [&](const Entry& entry) { return entry.note.message == note.message; };
  if (std::ranges::none_of(entries, is_same)) entries.push_back({std::move(note), strand, place});
}

void NoteList::add_news(Strand strand, Place place, std::string message) {
  if (!is_noted(place)) add(strand, place, std::move(message));
}

bool NoteList::is_noted(Place place) const {
  const auto overlaps = [&](const Entry& entry) {
    return entry.place.node != nullptr && entry.strand < Strand::Further &&
           (is_within(entry.place, place) || is_within(place, entry.place));
  };
  return is_within(place, failure.place) || std::ranges::any_of(entries, overlaps);
}

const Shape* NoteList::holder_of(Size size) const {
  // What reached the layer that failed is nearer than what its container was given.
  for (std::size_t i = failure.layers.size(); i-- > 0;) {
    for (const auto& input : tensors_in(Value::tuple(failure.layers[i].inputs)))
      if (holds(input->shape, size)) return &input->shape;
  }
  for (const Operand& operand : failure.operands) {
    for (const auto& tensor : tensors_in(operand.value))
      if (holds(tensor->shape, size)) return &tensor->shape;
  }
  return nullptr;
}

bool NoteList::is_about_axes() const {
  if (is_among(failure.code, "rank-mismatch axis-out-of-range unpack-mismatch")) return true;
  if (!clash || failure.code == "reshape-mismatch") return false;
  for (const auto& [own, other] : {*clash, std::pair(clash->second, clash->first)}) {
    const Shape* holder = holder_of(own);
    if (holder == nullptr || other.is(1)) continue;
    const auto is_other = [&other = other](Size size) { return size.identical(other); };
    // A layer's batch has that size by chance.
    const bool has_batch = !failure.layers.empty() && holder->listed() > 1;
    if (std::any_of(holder->sizes.begin() + (has_batch ? 1 : 0), holder->sizes.end(), is_other) ||
        !merged_axes(*holder, other).empty())
      return true;
  }
  return false;
}

std::vector<Note> NoteList::finish() {
  const Location failing = Location::of(failure.place);
  const bool operands_lead = is_about_axes();
  std::vector<Note> notes;
  const auto is_news = [&](const Entry& entry) {
    const auto repeats = [&](const Note& note) {
      return note.location && share_a_line(*note.location, *entry.note.location);
    };
    return !entry.note.location ||
           (!share_a_line(failing, *entry.note.location) && std::ranges::none_of(notes, repeats));
  };
  const auto take_next = [&](Strand strand, bool must_be_news) {
    const auto next = std::ranges::find_if(entries, [&](const Entry& entry) {
      return entry.strand == strand && (!must_be_news || is_news(entry));
    });
    if (next == entries.end()) return false;
    notes.push_back(std::move(next->note));
    entries.erase(next);
    return true;
  };
  const auto take_all = [&](Strand strand, bool must_be_news, std::size_t most = SIZE_MAX) {
    while (notes.size() < most && take_next(strand, must_be_news)) continue;
  };
  take_all(Strand::Places, false);
  take_all(Strand::Package, false);
  if (operands_lead) take_all(Strand::Operands, true, kEnoughNotes - 1);
  // What a file or a command line sets is a likelier mistake than what the source does.
  const auto choice = std::ranges::find(entries, Strand::Choices, &Entry::strand);
  if (choice != entries.end() && choice->place.node == nullptr) take_next(Strand::Choices, false);
  for (const bool must_be_news : {true, false}) {
    for (bool has_more = true; has_more;) {
      has_more = false;
      for (const Strand strand :
           {Strand::FirstSize, Strand::SecondSize, Strand::Choices, Strand::Operands}) {
        // A line of a configuration may hold several settings.
        has_more |= notes.size() < kEnoughNotes &&
                    take_next(strand, must_be_news && strand != Strand::Choices);
      }
    }
  }
  take_all(Strand::Further, true, kEnoughForFurtherNotes);
  take_all(Strand::Context, false);
  return notes;
}

std::string listed(const std::vector<Shape>& shapes) {
  std::string text;
  for (const Shape& shape : shapes) {
    if (!text.ends_with(shape.to_string()))
      text += (text.empty() ? "" : " and ") + shape.to_string();
  }
  return text;
}

}  // namespace tsensor
