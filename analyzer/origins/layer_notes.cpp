// Notes on the layer that failed, and on the way to it.
#include <algorithm>

#include "analyzer/origins/note_list.hpp"
#include "interpreter/values/containers.hpp"
#include "interpreter/values/functions.hpp"
#include "runtime/call.hpp"

namespace tsensor {
namespace {

/// The object whose method the failing expression calls, as in `model.fit(x)`; or null.
const Operand* method_owner(const Failure& failure) {
  const Node& node = *failure.place.node;
  if (node.kind != NodeKind::Call || node[0].kind != NodeKind::Attribute ||
      failure.operands.empty() || failure.operands.front().node != &node[0][0])
    return nullptr;
  const auto* owner = failure.operands.front().value.as<Instance>();
  const Value* member = owner != nullptr ? owner->type->lookup(node[0].name) : nullptr;
  return member != nullptr && member->as<Function>() != nullptr ? &failure.operands.front()
                                                                : nullptr;
}

/// The public attribute of `layer` that holds this very size; or empty.
std::string_view attribute_with(const Instance& layer, Size size) {
  for (const Namespace::Entry& entry : layer.attributes.entries()) {
    const Value& value = entry.value;
    if ((value.is(Value::Tag::Int) || value.is_unknown()) &&
        value.size().resolved().identical(size.resolved()) &&
        value.size().origin() == size.origin() && !entry.name.text().starts_with('_'))
      return entry.name.text();
  }
  return {};
}

/// The operands that are tensors, as the source has them: `images (8, 3, 32, 32)`.
std::string operands_text(const NoteList& list) {
  std::string text;
  for (const TensorUse& use : list.tensors) {
    text += fmt::format("{}{} {}", text.empty() ? "" : " and ", quoted_source(list.here(use.node)),
                        use.tensor->shape);
  }
  return text;
}

/// Says which part of an installed network failed, and on which line of its package.
void note_installed_line(NoteList& list) {
  const Failure& failure = list.failure;
  if (failure.inside.empty()) return;
  const Place inner = failure.inside.back();
  const Code* function = function_of(inner);
  std::string text = function != nullptr ? fmt::format("{}() failed", function->name.text())
                                         : std::string("it failed");
  std::string reached;
  if (!failure.layers.empty()) {
    const std::string name = layer_name(failure, failure.layers.size() - 1);
    const std::string type = class_name(failure.layers.back().layer);
    reached = shapes_text(failure.layers.back().inputs);
    text = fmt::format("{}{} failed{}{}", name, name.ends_with(type) ? "" : " (" + type + ")",
                       reached.empty() ? "" : " on ", reached);
  }
  text += ", inside an installed package";
  if (list.tensors.size() == 1 && reached == list.tensors[0].tensor->shape.to_string()) {
    text += "; that is the shape of " + quoted_source(list.here(list.tensors[0].node));
  } else if (!list.tensors.empty()) {
    text += "; the call was given " + operands_text(list);
  }
  list.add(Strand::Package, inner, std::move(text));
}

void note_passage(NoteList& list, const Passage& passage, const std::string& name) {
  std::string text = shapes_text(passage.entry.call.inputs);
  if (passage.steps.empty() || text.empty()) return;
  if (passage.has_more_steps) text += " -> ...";
  for (const auto& [type, shapes] : passage.steps)
    text += fmt::format(" -> {} {}", type, listed(shapes));
  list.add(Strand::Context, {fmt::format("through {}: {}", name, text)});
}

void note_failing_layer(NoteList& list) {
  const Failure& failure = list.failure;
  const Instance* layer = failing_layer(failure);
  if (layer == nullptr) return;
  std::size_t depth = 0;
  while (failure.layers[depth].layer.as<Instance>() != layer) ++depth;
  const Place built = layer->built_at;
  const std::string name = layer_name(failure, depth);
  const std::string given = shapes_text(failure.layers[depth].inputs);
  if (is_within(built, failure.place)) {
    // The failing line shows it, or a package has built it for this call.
  } else if (depth > 0 && !given.empty()) {
    list.add(list.is_noted(built) ? Strand::Context : Strand::Choices, built,
             fmt::format("{} failed on {}; it is {}, built on {}", name, given,
                         quoted_source(built), list.where(built)));
  } else if (built.node->children.size() > 1 && !is_about_dtypes(failure)) {
    // Without a place of its own, one side of the clash is the layer's.
    const bool has_both =
        std::ranges::count(list.entries, Strand::Places, &NoteList::Entry::strand) > 1;
    list.add_news(
        has_both ? Strand::Further : Strand::Places, built,
        fmt::format("{} is {}, built on {}", name, quoted_source(built), list.where(built)));
  }
  if (depth == 0) return;
  if (const Passage* container = list.provenance.abandoned(failure.layers[depth - 1].layer))
    note_passage(list, *container, layer_name(failure, depth - 1));
}

/// Inside a library's container or training loop, no expression shows which layers gave the shape
/// that was refused.
void note_layers_before(NoteList& list) {
  constexpr int kMostLayersNoted = 2;
  const std::deque<Transit>& layers = list.provenance.recent_transits();
  const Shape* wanted = nullptr;
  const auto reached = list.failure.layers.empty()
                           ? tensors_in(Value())
                           : tensors_in(Value::tuple(list.failure.layers.back().inputs));
  int noted = 0;
  for (auto layer = layers.rbegin(); layer != layers.rend() && noted < kMostLayersNoted; ++layer) {
    if (layer->place.node != list.failure.place.node || layer->built_at.node == nullptr) return;
    const bool leads_here =
        wanted != nullptr
            ? is_same_shape(*wanted, layer->output)
            : list.mentions(layer->output.to_string()) ||
                  (!reached.empty() && is_same_shape(reached[0]->shape, layer->output));
    if (!leads_here) return;
    note_transit(list, Strand::Operands, *layer);
    wanted = &layer->input;
    ++noted;
  }
}

/// Inside a class of the user's, the line alone does not say which of its instances failed.
void note_open_layer(NoteList& list) {
  const std::vector<Passage>& open = list.provenance.open_layers();
  if (open.size() < 2) return;
  const LayerStack::Entry& entry = open.back().entry;
  const std::string given = shapes_text(entry.call.inputs);
  const Place built = entry.call.layer.as<Instance>()->built_at;
  if (given.empty() || built.node == nullptr) return;
  list.add(Strand::Context, built,
           fmt::format("this is in {}, which was given {}; it is {}, built on {}", entry.path,
                       given, quoted_source(built), list.where(built)));
  note_passage(list, open[open.size() - 2], open[open.size() - 2].entry.path);
}

}  // namespace

std::string layer_name(const Failure& failure, std::size_t depth) {
  const Node& node = *failure.place.node;
  const Value& first = failure.layers.front().layer;
  std::string name = node.kind == NodeKind::Call && node[0].kind != NodeKind::Call
                         ? quoted_source({failure.place.file, &node[0]})
                         : class_name(first);
  if (const Operand* owner = method_owner(failure)) {
    name = quoted_source({failure.place.file, owner->node});
    if (!owner->value.identical(first))
      name += "." + name_within(owner->value, first).value_or(class_name(first));
  }
  for (std::size_t i = 1; i <= depth; ++i) {
    const Value& layer = failure.layers[i].layer;
    name += "." + name_within(failure.layers[i - 1].layer, layer).value_or(class_name(layer));
  }
  return name;
}

Place note_setting(NoteList& list, Size size) {
  const Failure& failure = list.failure;
  const Instance* own = failing_layer(failure);
  // Without its origin a number may be any setting, but an installed network's have none.
  if (own == nullptr || list.holder_of(size) != nullptr ||
      (size.origin() == 0 && size.is_number() && failure.inside.empty()))
    return {};
  for (std::size_t depth = failure.layers.size(); depth-- > 0;) {
    const auto* layer = failure.layers[depth].layer.as<Instance>();
    if (layer != own && (layer == nullptr || failure.inside.empty())) continue;
    const std::string_view attribute = attribute_with(*layer, size);
    if (attribute.empty()) continue;
    const Place built = own->built_at;
    list.add(
        Strand::Places, built,
        fmt::format("{} is {} of {}, built {}on {}", size, attribute, layer_name(failure, depth),
                    layer == own ? "" : "by " + quoted_source(built) + " ", list.where(built)));
    return built;
  }
  return {};
}

void note_transit(NoteList& list, Strand strand, const Transit& layer) {
  if (layer.built_at.node == nullptr) return;
  list.add_news(strand, layer.built_at,
                fmt::format("{} is the output of {}, built on {}", layer.output,
                            quoted_source(layer.built_at), list.where(layer.built_at)));
}

void note_layers(NoteList& list) {
  note_installed_line(list);
  note_failing_layer(list);
  if (list.is_about_axes() || !list.clash) note_layers_before(list);
  note_open_layer(list);
}

}  // namespace tsensor
