#include "analyzer/origins/notes.hpp"

#include <algorithm>

#include "analyzer/origins/note_list.hpp"

namespace tsensor {

std::vector<Note> trace_failure(const Failure& failure, const Provenance& provenance,
                                FileSystem* files) {
  NoteList list(failure, provenance, files);
  note_sizes(list);
  note_choices(list);
  note_layers(list);
  note_operands(list);
  return list.finish();
}

const Instance* failing_layer(const Failure& failure) {
  const Instance* found = nullptr;
  for (const LayerCall& call : failure.layers) {
    const auto* layer = call.layer.as<Instance>();
    if (layer == nullptr || layer->built_at.node == nullptr) continue;
    // The parts that a library layer builds for itself share its place.
    if (found == nullptr || found->built_at.node != layer->built_at.node) found = layer;
  }
  return found;
}

bool is_about_dtypes(const Failure& failure) {
  if (failure.code == "dtype-mismatch") return true;
  if (failure.clash || !is_among(failure.code, "invalid-index invalid-type")) return false;
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"float", "int", "bool"},
      [&](std::string_view word) { return failure.message.find(word) != std::string::npos; });
}

}  // namespace tsensor
