#include <algorithm>

#include "analyzer/origins/definitions.hpp"
#include "analyzer/origins/note_list.hpp"
#include "analyzer/origins/notes.hpp"
#include "runtime/call.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kMostOperandsTraced = 3;

/// Whether a step left `size` on the axis where one of its inputs had it.
bool keeps_in_place(const Derivation& step, Size size) {
  const int axis = axis_holding(step.shape, size);
  return std::ranges::any_of(step.inputs, [&](const Shape& input) {
    return input.listed() == step.shape.listed() && input[axis].identical(size);
  });
}

class OperandTracer {
 public:
  explicit OperandTracer(NoteList& list)
      : list_(list), failure_(list.failure), provenance_(list.provenance) {}

  /// The size of the clash that an operand has, if any.
  std::optional<Size> clashing_size(const TensorUse& operand) const {
    if (!list_.clash) return std::nullopt;
    for (const Size size : {list_.clash->first, list_.clash->second}) {
      if (holds(operand.tensor->shape, size)) return size;
    }
    return std::nullopt;
  }

  /// The steps behind an operand, less what the failing expression does to it in plain sight.
  std::span<const Lineage::value_type> past_of(const TensorUse& operand) const {
    const Lineage& lineage = provenance_.lineage_of(operand.tensor);
    const auto is_outside = [&](const auto& step) {
      return !is_within(step->place, failure_.place);
    };
    return {std::ranges::find_if(lineage, is_outside), lineage.end()};
  }

  void note_dtype(const TensorUse& operand) {
    const DType dtype = operand.tensor->dtype;
    const auto past = past_of(operand);

    const bool blames_others =
        failure_.code == "invalid-index" || list_.mentions("mask") || list_.mentions("target");
    if (blames_others && list_.tensors.size() > 1 && operand.node == list_.tensors.front().node)
      return;
    if (past.empty() || past.front()->dtype != dtype || !list_.mentions(name_of(dtype))) {
      return;
    }
    if (!list_.is_noted(past.front()->place)) {
      const bool is_direct = past.size() == provenance_.lineage_of(operand.tensor).size();
      list_.add(Strand::Operands, past.front()->place,
                fmt::format("{} is {}, {} {}", quoted_source(list_.here(operand.node)), dtype,
                            is_direct ? "from" : "like", list_.cited(past.front()->place)));
    }
    const auto chosen = std::ranges::find_if(
        past, [&](const auto& step) { return step->dtype == dtype && !step->inherits_dtype; });
    if (chosen == past.end()) return;
    list_.add_news(Strand::Operands, (*chosen)->place,
                   fmt::format("that {} goes back to {}", dtype, list_.cited((*chosen)->place)));
  }

  /// The size that an operand's steps must have to be of interest.
  std::optional<Size> size_followed(const TensorUse& operand) const {
    return list_.is_about_axes() ? std::nullopt : clashing_size(operand);
  }

  const Lineage::value_type* last_step_of(const TensorUse& operand) const {
    const std::optional<Size> size = size_followed(operand);
    const auto past = past_of(operand);
    const auto made = std::ranges::find_if(
        past, [&](const auto& step) { return !size || holds(step->shape, *size); });
    return made != past.end() ? &*made : nullptr;
  }

  /// Says what made an operand last.
  void note_last_step(const TensorUse& operand) {
    const Lineage::value_type* made = last_step_of(operand);
    if (made == nullptr) return;
    const Derivation& last = **made;
    const std::string text = quoted_source(list_.here(operand.node));
    const bool is_direct = *made == provenance_.lineage_of(operand.tensor).front() &&
                           is_same_shape(last.shape, operand.tensor->shape);
    // Of data that goes through a layer or a formula, the size notes have said all there is.
    const bool is_raw_data = last.inputs.empty() && operand.node->kind == NodeKind::Call;
    const bool is_remote = size_followed(operand) && operand.node->kind == NodeKind::Binary &&
                           last.shape.listed() > operand.tensor->shape.listed();
    const bool is_scalar = operand.tensor->shape.rank().is(0) || last.shape.rank().is(0);
    if (!is_direct && (is_raw_data || is_remote || is_scalar)) return;
    list_.add_news(Strand::Operands, last.place,
                   is_direct ? fmt::format("{} comes from {}", text, list_.cited(last.place))
                             : fmt::format("{} is computed from {}, which gave {}", text,
                                           list_.cited(last.place), last.shape));
  }

  /// Says which statement set the variable that an operand is, or which call passed it.
  void note_variable(const TensorUse& operand) {
    const Node* node = operand.node;
    while (node->kind == NodeKind::Subscript || node->kind == NodeKind::Attribute ||
           (node->kind == NodeKind::Call && (*node)[0].kind == NodeKind::Attribute))
      node = node->children[0];
    if (node != operand.node && provenance_.tensor_at(node) == nullptr) return;
    const Place variable = list_.here(node);
    const bool is_needed = list_.is_about_axes() || (last_step_of(operand) == nullptr &&
                                                     (node == operand.node || !list_.clash));
    const Node* assignment = last_assignment(variable).node;
    if (assignment == nullptr) {
      note_passing(list_, is_needed || !list_.clash ? Strand::Operands : Strand::Further, variable);
    } else if (is_needed || assignment->kind == NodeKind::For ||
               (*assignment)[0].kind == NodeKind::Variable) {
      note_assignment(list_, Strand::Operands, variable);
    }
  }

  /// Says which steps gave an operand its number of axes.
  void note_axes(const TensorUse& operand) {
    constexpr int kMostStepsNoted = 2;
    const Lineage& lineage = provenance_.lineage_of(operand.tensor);
    int noted = 0;
    bool has_maps = operand.tensor->shape.listed() > 3;
    for (auto step = lineage.empty() ? nullptr : lineage.front();
         step != nullptr && noted < kMostStepsNoted; step = step->source.lock()) {
      const Shape* input = step->inputs.empty() ? nullptr : &step->inputs.front();
      if (input == nullptr || input->listed() != step->shape.listed()) {
        note_making(*step, operand);
        ++noted;
      } else if (has_maps && !step->shape[-2].identical((*input)[-2])) {
        note_layer_in(*step);
      } else {
        continue;
      }
      has_maps = false;
    }
  }

  void note_making(const Derivation& step, const TensorUse& operand,
                   Strand strand = Strand::Operands) {
    list_.add_news(strand, step.place,
                   step.inputs.empty()
                       ? fmt::format("{} goes back to {}, which gave {}",
                                     quoted_source(list_.here(operand.node)),
                                     list_.cited(step.place), step.shape)
                       : fmt::format("{} made {} out of {}", list_.cited(step.place), step.shape,
                                     listed(step.inputs)));
  }

  /// Maps that are left unpooled are mended in the last layer that made them.
  void note_layer_in(const Derivation& step) {
    const auto& layers = provenance_.recent_transits();
    const auto last = std::find_if(layers.rbegin(), layers.rend(), [&](const Transit& layer) {
      return layer.place.node == step.place.node && layer.built_at.node != nullptr;
    });
    if (last != layers.rend()) note_transit(list_, Strand::Operands, *last);
  }

  /// The steps inside a network seldom explain an axis that its input lacks.
  void note_network_input() {
    const std::vector<Passage>& open = provenance_.open_layers();
    if (open.empty()) return;
    const auto inputs = tensors_in(Value::tuple(open.front().entry.call.inputs));
    if (inputs.empty() || provenance_.lineage_of(inputs[0].get()).empty()) return;
    const Place made = provenance_.lineage_of(inputs[0].get()).front()->place;
    list_.add_news(Strand::Operands, made,
                   fmt::format("{} was given {}, from {}", open.front().entry.path,
                               inputs[0]->shape, list_.cited(made)));
  }

  /// Says which step put a size where it is, or gave an operand its shape.
  void note_shaping(const TensorUse& operand) {
    const Lineage::value_type* last_step = last_step_of(operand);
    if (last_step == nullptr) return;
    const std::optional<Size> size = size_followed(operand);
    const auto past = past_of(operand);
    const auto made = past.begin() + (last_step - past.data());
    const Derivation& last = **made;
    const std::string text = quoted_source(list_.here(operand.node));
    // The steps in between only carry the shape along.
    const auto shaped = std::find_if(made, past.end(), [&](const auto& step) {
      return size ? holds(step->shape, *size) && !keeps_in_place(*step, *size)
                  : is_same_shape(step->shape, last.shape) && !step->keeps_shape();
    });
    const auto returned = std::find_if(made, shaped, [&](const auto& step) {
      return is_same_shape(step->shape, last.shape) &&
             value_of_statement(*statement_of(step->place).node) == step->place.node &&
             statement_of(step->place).node->kind == NodeKind::Return;
    });
    if (returned != shaped) {
      list_.add_news(
          Strand::Operands, (*returned)->place,
          fmt::format("{} goes back to the result {}", text, list_.cited((*returned)->place)));
    }
    if (shaped == past.end()) return;
    const Derivation& step = **shaped;
    if (!step.inputs.empty() || is_same_shape(step.shape, last.shape)) note_making(step, operand);
    const auto first = std::find_if(shaped, past.end(), [&](const auto& each) {
      const auto has_it = [&](const Shape& shape) { return holds(shape, *size); };
      return size && has_it(each->shape) && std::ranges::none_of(each->inputs, has_it);
    });
    if (first != past.end())
      note_making(**first, operand, (*first)->inputs.empty() ? Strand::Further : Strand::Operands);
  }

  /// The functions that the library calls back, and what wrapped them.
  void note_functions() {
    const Node& call = *failure_.place.node;
    const std::vector<FunctionUse> functions = functions_behind(failure_, provenance_);
    if (!functions.empty() && provenance_.function_at(&call[0]) == nullptr)
      note_assignment(list_, Strand::Operands, list_.here(&call[0]));
    for (const auto& [name, result] : functions) {
      if (list_.is_noted(result) || !(list_.mentions("return") || list_.mentions("branch")))
        continue;
      list_.add(Strand::Operands, result,
                fmt::format("{} returns {}", quoted_source(name), list_.cited(result)));
      visit_nodes(*result.node, [&, file = result.file](const Node& node) {
        note_definition(list_, Strand::Operands, {file, &node});
      });
    }
    if (failure_.code != "traced-value") return;
    std::vector<Place> places = failure_.called_from;
    places.push_back(failure_.place);
    std::ranges::reverse(places);
    for (const Place& place : places) {
      for (const Node* outer : path_to(place)) {
        if (outer->kind != NodeKind::FunctionDef || outer->children.size() < 2) continue;
        return list_.add(Strand::Operands, {place.file, outer->children[1]},
                         fmt::format("{} is traced by @{}", outer->code->name.text(),
                                     list_.cited({place.file, outer->children[1]})));
      }
      if (place.node == failure_.place.node || place.node->kind != NodeKind::Call) continue;
      const Place wrapper = definition_of({place.file, place.node->children[0]});
      if (is_among(called_name(*wrapper.node), "jit vmap"))
        return list_.add(Strand::Operands, wrapper, "this is traced by " + list_.cited(wrapper));
    }
  }

  /// A container or an object among the operands.
  void note_other_operand(const Node& node, const Value& value) {
    const Values* items = sequence_items(value);
    if (items != nullptr && (node.kind == NodeKind::Tuple || node.kind == NodeKind::List)) {
      for (std::size_t i = 0; items->size() == node.children.size() && i < items->size(); ++i) {
        note_other_operand(node[i], (*items)[i]);
      }
    } else if (!value.is(Value::Tag::Int) && tensor_of(value) == nullptr &&
               provenance_.function_at(&node) == nullptr) {
      // `self.head(x)` and `model.fit(x)` have their owners for operands, which are not the data.
      const Node& call = *failure_.place.node;
      const bool is_owner = value.as<Instance>() != nullptr && call.kind == NodeKind::Call &&
                            call[0].kind == NodeKind::Attribute && &node == &call[0][0] &&
                            call.children.size() > 1;
      if (is_owner && !failure_.layers.empty()) return;
      const Strand strand = is_owner ? Strand::Further : Strand::Operands;
      note_assignment(list_, strand, list_.here(&node));
      if (!is_owner) note_passing(list_, strand, list_.here(&node));
    }
  }

  bool has_places() const {
    return std::ranges::count(list_.entries, Strand::Places, &NoteList::Entry::strand) > 0;
  }

  /// The operands that may be at fault, the likeliest first.
  std::vector<TensorUse> suspects() const {
    std::vector<TensorUse> found = list_.tensors;
    const auto clashes = [&](const TensorUse& use) { return clashing_size(use).has_value(); };
    // What is indexed has other sizes than the part of it that clashes.
    const auto is_indexed = [&](const TensorUse& use) {
      return failure_.place.node->kind != NodeKind::Call && use.node == list_.tensors[0].node;
    };
    if (std::ranges::any_of(found, clashes))
      std::erase_if(found, [&](const TensorUse& use) { return !clashes(use) && !is_indexed(use); });
    // A headline ends with the shape that it has refused.
    const auto is_refused = [&](const TensorUse& use) {
      return failure_.message.ends_with(use.tensor->shape.to_string());
    };
    std::stable_partition(found.begin(), found.end(), [&](const TensorUse& use) {
      return list_.mentions(use.tensor->shape.to_string());
    });
    std::stable_partition(found.begin(), found.end(), is_refused);
    found.resize(std::min(found.size(), kMostOperandsTraced));
    return found;
  }

  /// The variables behind a shape or a list that the failing expression works out for itself.
  void note_tensors_read() {
    std::size_t count = 0;
    visit_nodes(*failure_.place.node, [&](const Node& node) {
      const auto tensor = node.kind == NodeKind::Variable ? provenance_.tensor_at(&node) : nullptr;
      if (tensor == nullptr || ++count > kMostOperandsTraced) return;
      note_last_step({&node, tensor.get()});
      note_variable({&node, tensor.get()});
    });
  }

  void note_all() {
    const std::vector<TensorUse> operands = suspects();
    const auto for_each = [&](void (OperandTracer::*note)(const TensorUse&)) {
      for (const TensorUse& operand : operands) (this->*note)(operand);
    };
    if (is_about_dtypes(failure_)) {
      for_each(&OperandTracer::note_dtype);
    } else {
      for_each(&OperandTracer::note_last_step);
      for_each(&OperandTracer::note_variable);
    }
    for (const Operand& operand : failure_.operands) {
      if (operand.node != nullptr) note_other_operand(*operand.node, operand.value);
    }
    // A loader that cannot put a batch together fails at its bare name.
    if (operands.empty()) note_assignment(list_, Strand::Operands, failure_.place);
    if (is_about_dtypes(failure_)) return;
    if (operands.empty()) note_tensors_read();
    // A layer that is built where it is called has its settings in the failing expression.
    if (const Instance* layer = failing_layer(failure_);
        layer != nullptr && !has_places() && layer->built_at.node->kind == NodeKind::Call &&
        is_within(layer->built_at, failure_.place)) {
      for (const Node* setting : layer->built_at.node->children.subspan(1))
        if (provenance_.integers_at(setting).empty() && provenance_.tensor_at(setting) == nullptr)
          note_definition(list_, Strand::SecondSize, list_.here(setting));
    }
    if (list_.is_about_axes() || (!has_places() && failure_.code == "reshape-mismatch")) {
      for_each(&OperandTracer::note_axes);
      note_network_input();
    }
    for_each(&OperandTracer::note_shaping);
  }

 private:
  NoteList& list_;
  const Failure& failure_;
  const Provenance& provenance_;
};

}  // namespace

void note_operands(NoteList& list) {
  OperandTracer tracer(list);
  tracer.note_functions();
  tracer.note_all();
}

}  // namespace tsensor
