#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analyzer/inspection/operation_view.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/origins/notes.hpp"

namespace tsensor {

/// What a note is about. The order of the notes follows from it.
enum class Strand : std::uint8_t {
  /// Where each of two sizes that clash was chosen.
  Places,
  /// The part of an installed network that failed.
  Package,
  /// These lead further back, the likeliest cause first, and take turns.
  Choices,
  FirstSize,
  SecondSize,
  Operands,
  /// Shown if there is room.
  Further,
  /// Where in a network the failure is. These are always shown, last.
  Context,
};

/// The notes for one failure as they are gathered, so that none repeats what another has said.
struct NoteList {
  struct Entry {
    Note note;
    Strand strand;
    /// Empty for a note that is not about the source.
    Place place;
  };

  NoteList(const Failure& failure, const Provenance& provenance, FileSystem* files);

  void add(Strand strand, Place place, std::string message);
  void add(Strand strand, Note note, Place place = {});
  /// As `add`, unless `place` is shown already.
  void add_news(Strand strand, Place place, std::string message);
  /// Whether a note, or the failing expression itself, shows `place` already.
  bool is_noted(Place place) const;
  /// Whether the sizes are right and the axes are not, so that a step is missing or wrong.
  bool is_about_axes() const;
  /// The operand with this very size, or null.
  const Shape* holder_of(Size size) const;
  /// The notes that are worth showing, in order.
  std::vector<Note> finish();

  bool mentions(std::string_view word) const {
    return failure.message.find(word) != std::string::npos;
  }
  Place here(const Node* node) const { return {failure.place.file, node}; }
  std::string where(Place place) const { return line_text(place, failure.place.file->path()); }
  /// `x.sum(1) on line 3`.
  std::string cited(Place place) const { return quoted_source(place) + " on " + where(place); }

  const Failure& failure;
  const Provenance& provenance;
  FileSystem* const files;
  const std::vector<TensorUse> tensors;
  /// The two sizes that clash. For a reshape these are axes, rather than counts of elements.
  const std::optional<std::pair<Size, Size>> clash;
  std::vector<Entry> entries;
  /// The flags and the places in files that have a note.
  std::set<const OuterPlace*> choices;
};

inline bool is_within(Place inner, Place outer) {
  return inner.file == outer.file && contains(outer.node->span, inner.node->span);
}
/// `(2, 3) and (3,)`.
std::string listed(const std::vector<Shape>& shapes);

// origin_wording.cpp
/// `8 is w = 2 * d on line 2, where d is 4`.
std::string describe_origin(const NoteList& list, const Origin& origin, Size size);
/// `72 = 8 x 3 x 3, flattened on line 2`; empty if no axes of `maps` have that product.
std::string describe_product(const NoteList& list, const Shape& maps, Size size, Place place);

// layer_notes.cpp
/// If `size` is a setting of the layer that failed, says so, and returns where that was built.
Place note_setting(NoteList& list, Size size);
/// `(8, 16) is the output of nn.Linear(4, 16), built on line 2`.
void note_transit(NoteList& list, Strand strand, const Transit& layer);
/// Says which layer failed, what reached it, and how.
void note_layers(NoteList& list);

// size_notes.cpp
/// Says where the sizes that clash, or that a failing test has read, were chosen.
void note_sizes(NoteList& list);

// outer_notes.cpp
/// For a size that a flag or a file chose.
void note_choice(NoteList& list, Strand strand, const Origin& origin, Size size);
/// The same for those that the failure's sizes were computed from.
void note_choices(NoteList& list);

// operand_notes.cpp
/// Says where the operands were made, and what the functions among them return.
void note_operands(NoteList& list);

// variable_notes.cpp
/// Says what set a variable, and what set those that this read.
void note_assignment(NoteList& list, Strand strand, Place variable);
/// For a parameter of the function that failed, names the call that passed it.
void note_passing(NoteList& list, Strand strand, Place parameter);
/// For a variable with a plain assignment.
void note_definition(NoteList& list, Strand strand, Place variable);

}  // namespace tsensor
