#include "analyzer/origins/notes.hpp"

#include <algorithm>
#include <ranges>

#include "analyzer/inspection/operation_view.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/origins/definitions.hpp"
#include "interpreter/values/containers.hpp"
#include "runtime/call.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kMostOperandsTraced = 3;
constexpr std::size_t kMostNamesValued = 3;
constexpr std::size_t kMostResizesShown = 5;
/// People read no further, so the notes that go a step further back are left out beyond this.
constexpr std::size_t kEnoughNotes = 4;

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

/// Whether a step left `size` on the axis where one of its inputs had it.
bool keeps_in_place(const Derivation& step, Size size) {
  const int axis = axis_holding(step.shape, size);
  return std::ranges::any_of(step.inputs, [&](const Shape& input) {
    return input.listed() == step.shape.listed() && input[axis].identical(size);
  });
}

bool keeps_shape(const Derivation& step) {
  return std::ranges::any_of(step.inputs,
                             [&](const Shape& input) { return is_same_shape(input, step.shape); });
}

std::string listed(const std::vector<Shape>& shapes) {
  std::string text;
  for (const Shape& shape : shapes) {
    if (!text.ends_with(shape.to_string()))
      text += (text.empty() ? "" : " and ") + shape.to_string();
  }
  return text;
}

class Tracer {
 public:
  Tracer(const Failure& failure, const Provenance& provenance)
      : failure_(failure),
        provenance_(provenance),
        layer_(failing_layer(failure)),
        tensors_(tensors_involved(failure, provenance)) {}

  std::vector<Note> notes() && {
    note_failing_layer();
    if (failure_.clash) {
      note_size(failure_.clash->first);
      note_size(failure_.clash->second);
    }
    note_functions();
    note_operands();
    for (auto& [place, message] : later_) {
      if (notes_.size() < kEnoughNotes && !is_noted(place)) add(place, std::move(message));
    }
    note_open_layer();
    return std::move(notes_);
  }

 private:
  bool mentions(std::string_view word) const {
    return failure_.message.find(word) != std::string::npos;
  }
  Place here(const Node* node) const { return {failure_.place.file, node}; }
  std::string where(Place place) const { return line_text(place, failure_.place.file->path()); }
  /// `x.sum(1) on line 3`.
  std::string cited(Place place) const { return quoted_source(place) + " on " + where(place); }
  void add(Place place, std::string message) {
    if (std::ranges::find(notes_, message, &Note::message) != notes_.end()) return;
    notes_.push_back({std::move(message), Location::of(place)});
    noted_.push_back(place);
  }

  /// What the source calls the layer at `depth` of the failure: `self.body.3`.
  std::string layer_name(std::size_t depth) const {
    const Node& node = *failure_.place.node;
    std::string name = node.kind == NodeKind::Call && node[0].kind != NodeKind::Call
                           ? quoted_source({failure_.place.file, &node[0]})
                           : class_name(failure_.layers.front().layer);
    for (std::size_t i = 1; i <= depth; ++i) {
      const Value& layer = failure_.layers[i].layer;
      name += "." + name_within(failure_.layers[i - 1].layer, layer).value_or(class_name(layer));
    }
    return name;
  }

  void note_failing_layer() {
    if (layer_ == nullptr) return;
    std::size_t depth = 0;
    while (failure_.layers[depth].layer.as<Instance>() != layer_) ++depth;
    layer_name_ = layer_name(depth);
    layer_inputs_ = failure_.layers[depth].inputs;
    const Place built = layer_->built_at;
    const std::string given = shapes_text(failure_.layers[depth].inputs);
    const bool sets_a_size = failure_.clash && (!attribute_with(failure_.clash->first).empty() ||
                                                !attribute_with(failure_.clash->second).empty());
    if (depth > 0 && !given.empty()) {
      add(built, fmt::format("{} failed on {}; it is {}, built on {}", layer_name_, given,
                             quoted_source(built), where(built)));
    } else if (!sets_a_size && built.node->children.size() > 1 && !is_about_dtypes(failure_) &&
               !is_within(built, failure_.place)) {
      add(built,
          fmt::format("{} is {}, built on {}", layer_name_, quoted_source(built), where(built)));
    }
    if (depth > 0) container_ = provenance_.abandoned(failure_.layers[depth - 1].layer);
    if (depth > 0) container_name_ = layer_name(depth - 1);
  }

  /// The failing layer's setting that holds this very size.
  std::string attribute_with(Size size) const {
    if (layer_ == nullptr || size.origin() == 0) return {};
    for (const auto& input : tensors_in(Value::tuple(layer_inputs_))) {
      if (holds(input->shape, size)) return {};
    }
    for (const Namespace::Entry& entry : layer_->attributes.entries()) {
      const Value& value = entry.value;
      if (value.is(Value::Tag::Int) && value.size().identical(size) &&
          value.size().origin() == size.origin() && !entry.name.text().starts_with('_')) {
        return std::string(entry.name.text());
      }
    }
    return {};
  }

  /// `, where d is 8 and heads is 4`.
  std::string values_in(Place arithmetic) const {
    std::vector<std::string> names;
    const Node* outer = nullptr;
    visit_nodes(*arithmetic.node, [&](const Node& node) {
      const std::span<const Size> values = provenance_.integers_at(&node);
      if (values.size() != 1 || node.op != Operator::None || node.kind == NodeKind::Int) return;
      if (outer != nullptr && contains(outer->span, node.span)) return;
      outer = &node;
      std::string text =
          fmt::format("{} is {}", quoted_source({arithmetic.file, &node}), values[0]);
      if (std::ranges::find(names, text) == names.end()) names.push_back(std::move(text));
    });
    if (names.size() > kMostNamesValued) return {};
    std::string text;
    for (const std::string& name : names) text += (text.empty() ? ", where " : " and ") + name;
    return text;
  }

  std::string describe(const Origin& origin, Size size) const {
    const Place place = origin.place;
    const Node& node = *place.node;
    const std::string source = quoted_source(place);
    if (!origin.inputs.empty() && origin.inputs.front().listed() > 0) {
      std::string product;
      for (const Size factor : merged_axes(origin.inputs.front(), size)) {
        product += (product.empty() ? "" : " x ") + factor.to_string();
      }
      const bool flattens = is_among(called_name(node), "flatten view reshape ravel") ||
                            (origin.layers.size() == 1 &&
                             origin.layers[0].output.listed() < origin.layers[0].input.listed());
      if (!product.empty() && flattens) {
        return fmt::format("{} = {}, flattened on {}", size, product, where(place));
      }
      return fmt::format("{} comes from {}, which was given {}", size, cited(place),
                         listed(origin.inputs));
    }
    const NodePath path = path_to(place);
    const std::string name = name_given(*place.file, path);
    if (node.kind == NodeKind::Int) {
      if (!name.empty() && !is_among(name, "size shape")) {
        return fmt::format("{} is {}, set on {}", size, name, where(place));
      }
      return fmt::format("{} was chosen on {}, in {}", size, where(place),
                         quoted_source({place.file, context_of(path)}));
    }
    if (node.kind == NodeKind::Binary) {
      return fmt::format("{} is {}{} on {}{}", size, name.empty() ? "" : name + " = ", source,
                         where(place), values_in(place));
    }
    if (const Node* items = loop_source(place)) {
      return fmt::format("{} comes from an item of {}, in the loop on {}", size,
                         quoted_source({place.file, items}), where(place));
    }
    return fmt::format("{} comes from {}", size, cited(place));
  }

  /// What a loop runs over, if `place` is its target.
  static const Node* loop_source(Place place) {
    const Node& statement = *statement_of(place).node;
    const bool is_target =
        statement.kind == NodeKind::For && contains(statement[0].span, place.node->span);
    return is_target ? &statement[1] : nullptr;
  }

  void note_size(Size size) {
    const Origin* origin = provenance_.origin_of(size);
    const std::string attribute = attribute_with(size);
    if (!attribute.empty()) {
      const Place built = layer_->built_at;
      add(built,
          fmt::format("{} is {} of {}, built on {}", size, attribute, layer_name_, where(built)));
      if (origin != nullptr && is_within(origin->place, built)) return;
    }
    if (origin == nullptr) return;
    const bool is_in_sight = is_within(origin->place, failure_.place);
    const NodeKind kind = origin->place.node->kind;
    if (is_in_sight && (kind == NodeKind::Int || kind == NodeKind::Variable)) return;
    if (attribute.empty() && note_resizes(size)) return;
    std::string message = describe(*origin, size);
    if (!attribute.empty()) {
      later_.emplace_back(origin->place, std::move(message));
    } else if (!merge_with_last(message, origin->place)) {
      add(origin->place, std::move(message));
    }
    if (const Node* items = loop_source(origin->place))
      note_assignment({origin->place.file, items});
    origin->inputs.empty() ? note_argument_behind(origin->place) : note_step_behind(*origin, size);
  }

  /// A size that a function works out from a parameter is its caller's choice.
  void note_argument_behind(Place expression) {
    const Place call = only_call_of(expression, provenance_);
    if (call.node == nullptr ||
        std::ranges::count(failure_.called_from, call.node, &Place::node) > 0)
      return;
    visit_nodes(*expression.node, [&](const Node& node) {
      const Place argument = argument_for({expression.file, &node}, call);
      if (argument.node == nullptr || last_assignment({expression.file, &node}).node != nullptr)
        return;
      later_.emplace(later_.begin(), call,
                     fmt::format("{} is passed in by {}", node.name.text(), cited(call)));
    });
  }

  /// Two numbers from the same call get one note.
  bool merge_with_last(const std::string& message, Place place) {
    using Forms = std::pair<std::string_view, std::string_view>;
    for (const auto& [one, both] :
         {Forms(" was chosen ", " were chosen "), Forms(" comes from ", " come from ")}) {
      const std::size_t at = message.find(one);
      if (notes_.empty() || at == message.npos) continue;
      std::string& last = notes_.back().message;
      if (!last.ends_with(message.substr(at))) continue;
      last.replace(last.find(one), one.size(),
                   fmt::format(" and {}{}", message.substr(0, at), both));
      noted_.push_back(place);
      return true;
    }
    return false;
  }

  /// For an axis that several steps have scaled and cropped. The note stands at the likeliest.
  bool note_resizes(Size size) {
    const auto operand = std::ranges::find_if(
        tensors_, [&](const TensorUse& use) { return holds(use.tensor->shape, size); });
    if (operand == tensors_.end()) return false;
    const Shape& shape = operand->tensor->shape;
    const std::vector<Resize> all = provenance_.resizes_of(shape, axis_holding(shape, size));
    // The width of a layer's output does not depend on that of its input.
    if (all.size() < 2 || shape.listed() < 3 || axis_holding(shape, size) < 2 ||
        is_among(called_name(*site_of(all.back()).node),
                 "Linear Dense LSTM GRU RNN view reshape")) {
      return false;
    }
    const auto steps = std::span(all).last(std::min(all.size(), kMostResizesShown));
    std::string text = steps.front().before.to_string();
    for (const Resize& step : steps) {
      const Place site = site_of(step);
      const std::string_view name = called_name(*site.node);
      text += fmt::format(" -> {} ({}, {})", step.after,
                          name.empty() ? quoted_source(site) : std::string(name), where(site));
    }
    const auto uneven = std::ranges::find_if(steps, &Resize::is_uneven);
    add(site_of(uneven != steps.end() ? *uneven : steps.back()),
        fmt::format("{} came about as {}", size, text));
    return true;
  }

  static Place site_of(const Resize& step) {
    return step.built_at.node != nullptr ? step.built_at : step.place;
  }

  /// A size that an op computed is mended in the layer that computed it, or in what fed the op.
  void note_step_behind(const Origin& origin, Size size) {
    const auto note_layer = [&](const Shape& shape, Place built) {
      if (built.node == nullptr) return;
      add(built, fmt::format("{} is the output of {}, built on {}", shape, quoted_source(built),
                             where(built)));
    };
    if (!origin.layers.empty())
      return note_layer(origin.layers.back().output, origin.layers.back().built_at);
    // Batches and sequences that are merged keep their sizes through the layers before.
    const Shape& input = origin.inputs.front();
    const Sizes merged = merged_axes(input, size);
    if (!merged.empty() && !merged.back().identical(input[-1])) return;
    for (const TensorUse& operand : tensors_) {
      const Lineage& lineage = provenance_.lineage_of(operand.tensor);
      const auto step = std::ranges::find_if(
          lineage, [&](const auto& each) { return each->place.node == origin.place.node; });
      const auto fed = step != lineage.end() ? (*step)->source.lock() : nullptr;
      if (fed == nullptr || !is_same_shape(fed->shape, input) ||
          !holds(operand.tensor->shape, size))
        continue;
      if (fed->name == "Sequential") return;
      if (fed->built_at.node != nullptr && !keeps_shape(*fed))
        return note_layer(fed->shape, fed->built_at);
      if (!keeps_shape(*fed) && !fed->inputs.empty())
        later_.emplace_back(fed->place,
                            fmt::format("that {} comes from {}", input, cited(fed->place)));
      return;
    }
  }

  static bool is_within(Place inner, Place outer) {
    return inner.file == outer.file && contains(outer.node->span, inner.node->span);
  }

  bool is_noted(Place place) const {
    return is_within(place, failure_.place) || std::ranges::any_of(noted_, [&](Place noted) {
             return is_within(noted, place) || is_within(place, noted);
           });
  }

  /// The size of the clash that an operand has, if any.
  std::optional<Size> clashing_size(const TensorUse& operand) const {
    if (!failure_.clash) return std::nullopt;
    for (const Size size : {failure_.clash->first, failure_.clash->second}) {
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
        failure_.code == "invalid-index" || mentions("mask") || mentions("target");
    if (blames_others && tensors_.size() > 1 && operand.node == tensors_.front().node) return;
    if (past.empty() || past.front()->dtype != dtype || !mentions(name_of(dtype))) {
      return;
    }
    if (!is_noted(past.front()->place)) {
      const bool is_direct = past.size() == provenance_.lineage_of(operand.tensor).size();
      add(past.front()->place,
          fmt::format("{} is {}, {} {}", quoted_source(here(operand.node)), dtype,
                      is_direct ? "from" : "like", cited(past.front()->place)));
    }
    const auto chosen = std::ranges::find_if(
        past, [&](const auto& step) { return step->dtype == dtype && !step->inherits_dtype; });
    if (chosen == past.end()) return;
    later_.emplace_back((*chosen)->place,
                        fmt::format("that {} goes back to {}", dtype, cited((*chosen)->place)));
  }

  void note_shape(const TensorUse& operand) {
    const std::optional<Size> size = clashing_size(operand);
    const auto past = past_of(operand);
    const auto is_relevant = [&](const auto& step) { return !size || holds(step->shape, *size); };
    const auto made = std::ranges::find_if(past, is_relevant);
    if (made == past.end() || is_noted((*made)->place)) note_assignment(here(operand.node));
    if (made == past.end()) return;
    const Derivation& last = **made;
    const std::string text = quoted_source(here(operand.node));
    const bool is_direct = *made == provenance_.lineage_of(operand.tensor).front() &&
                           is_same_shape(last.shape, operand.tensor->shape);
    // Of data that goes through a layer or a formula, the size notes have said all there is.
    const bool is_raw_data = last.inputs.empty() && operand.node->kind == NodeKind::Call;
    if (!is_direct && (is_raw_data || operand.tensor->shape.rank().is(0))) return;
    if (!is_noted(last.place)) {
      add(last.place, is_direct ? fmt::format("{} comes from {}", text, cited(last.place))
                                : fmt::format("{} is computed from {}, which gave {}", text,
                                              cited(last.place), last.shape));
    }
    // The steps in between only carry the shape along.
    const auto shaped = std::find_if(made, past.end(), [&](const auto& step) {
      return size ? is_relevant(step) && !keeps_in_place(*step, *size)
                  : is_same_shape(step->shape, last.shape) && !keeps_shape(*step);
    });
    const auto returned = std::find_if(made, shaped, [&](const auto& step) {
      return is_same_shape(step->shape, last.shape) &&
             value_of_statement(*statement_of(step->place).node) == step->place.node &&
             statement_of(step->place).node->kind == NodeKind::Return;
    });
    if (returned != shaped) {
      later_.emplace_back((*returned)->place, fmt::format("{} goes back to the result {}", text,
                                                          cited((*returned)->place)));
    }
    if (shaped == past.end()) return;
    const Derivation& step = **shaped;
    if (step.inputs.empty() && !is_same_shape(step.shape, last.shape)) return;
    later_.emplace_back(step.place, step.inputs.empty()
                                        ? fmt::format("{} goes back to {}, which gave {}", text,
                                                      cited(step.place), step.shape)
                                        : fmt::format("{} made {} out of {}", cited(step.place),
                                                      step.shape, listed(step.inputs)));
  }

  /// For a variable that no op is known to have made.
  void note_assignment(Place variable) {
    Place assignment = last_assignment(variable);
    if (assignment.node == nullptr && !failure_.called_from.empty() &&
        is_within(variable, failure_.place)) {
      const Place argument = argument_for(variable, failure_.called_from.back());
      if (argument.node != nullptr) assignment = last_assignment(argument);
      if (assignment.node != nullptr && assignment.node->kind != NodeKind::For) return;
    }
    if (assignment.node == nullptr) return;
    if (assignment.node->kind == NodeKind::For)
      note_later_definition({assignment.file, assignment.node->children[1]});
    if (is_noted(assignment.node->kind == NodeKind::For
                     ? Place{assignment.file, assignment.node->children[0]}
                     : assignment))
      return;
    const Node& statement = *assignment.node;
    const Place value{assignment.file, value_of_statement(statement)};
    const bool is_loop = statement.kind == NodeKind::For;
    if (!is_loop && statement[1].kind != NodeKind::Variable) return;
    if (value.node->kind == NodeKind::List && value.node->children.empty())
      return note_appends(variable);
    add(is_loop ? value : assignment,
        fmt::format("{} {} {}", variable.node->name.text(),
                    is_loop ? "comes from the loop over" : "is set to", cited(value)));
  }

  void note_later_definition(Place variable) {
    const Place value = definition_of(variable);
    if (value.node == variable.node) return;
    later_.emplace_back(value,
                        fmt::format("{} is set to {}", variable.node->name.text(), cited(value)));
  }

  /// A list that starts empty gets its items where it is appended to, usually in a loop.
  void note_appends(Place list) {
    for (const Place& call : provenance_.calls()) {
      const Node& callee = (*call.node)[0];
      if (called_name(*call.node) != "append" || callee.kind != NodeKind::Attribute ||
          call.file != list.file || callee[0].name != list.node->name ||
          function_of(call) != function_of(list)) {
        continue;
      }
      Place site = call;
      for (const Node* outer : path_to(call)) {
        if (outer->kind == NodeKind::For) site.node = outer->children[1];
      }
      return add(site,
                 fmt::format("{} is filled {} {}", list.node->name.text(),
                             site.node == call.node ? "by" : "in the loop over", cited(site)));
    }
  }

  /// The functions that the library calls back, and what wrapped them.
  void note_functions() {
    const Node& call = *failure_.place.node;
    const std::vector<FunctionUse> functions = functions_behind(failure_, provenance_);
    if (!functions.empty() && provenance_.function_at(&call[0]) == nullptr)
      note_assignment(here(&call[0]));
    for (const auto& [name, result] : functions) {
      if (is_noted(result) || !(mentions("return") || mentions("branch"))) continue;
      add(result, fmt::format("{} returns {}", quoted_source(name), cited(result)));
      visit_nodes(*result.node, [&, file = result.file](const Node& node) {
        note_later_definition({file, &node});
      });
    }
    if (failure_.code != "traced-value") return;
    std::vector<Place> places = failure_.called_from;
    places.push_back(failure_.place);
    for (const Place& place : places | std::views::reverse) {
      for (const Node* outer : path_to(place)) {
        if (outer->kind != NodeKind::FunctionDef || outer->children.size() < 2) continue;
        return add({place.file, outer->children[1]},
                   fmt::format("{} is traced by @{}", outer->code->name.text(),
                               cited({place.file, outer->children[1]})));
      }
      if (place.node == failure_.place.node || place.node->kind != NodeKind::Call) continue;
      const Place wrapper = definition_of({place.file, place.node->children[0]});
      if (is_among(called_name(*wrapper.node), "jit vmap"))
        return add(wrapper, "this is traced by " + cited(wrapper));
    }
  }

  /// A size, a container or an object among the operands.
  void note_other_operand(const Node& node, const Value& value) {
    const Values* items = sequence_items(value);
    if (items != nullptr && (node.kind == NodeKind::Tuple || node.kind == NodeKind::List)) {
      for (std::size_t i = 0; items->size() == node.children.size() && i < items->size(); ++i) {
        note_other_operand(node[i], (*items)[i]);
      }
    } else if (value.is(Value::Tag::Int)) {
      const Origin* origin = provenance_.origin_of(value.size());
      const auto has_it = [&](const TensorUse& use) {
        return holds(use.tensor->shape, value.size());
      };
      if (origin == nullptr || is_noted(origin->place) || std::ranges::any_of(tensors_, has_it))
        return;
      if (!failure_.clash || is_among(failure_.code, "reshape-mismatch"))
        add(origin->place, describe(*origin, value.size()));
    } else if (tensor_of(value) == nullptr && provenance_.function_at(&node) == nullptr) {
      const auto* object = value.as<Instance>();
      // `self.head(x)` has `self` for an operand, which is not to blame.
      const bool is_owner =
          object != nullptr && !failure_.layers.empty() && &node == failure_.operands.front().node;
      if (!is_owner) note_assignment(here(&node));
    }
  }

  void note_operands() {
    const auto clashes = [&](const TensorUse& use) { return clashing_size(use).has_value(); };
    const bool has_culprit = std::ranges::any_of(tensors_, clashes);
    std::size_t count = 0;
    for (const TensorUse& operand : tensors_) {
      // What is indexed has other sizes than the part of it that clashes.
      const bool is_indexed =
          failure_.place.node->kind != NodeKind::Call && &operand == &tensors_.front();
      if ((has_culprit && !clashes(operand) && !is_indexed) || ++count > kMostOperandsTraced)
        continue;
      is_about_dtypes(failure_) ? note_dtype(operand) : note_shape(operand);
    }
    for (const Operand& operand : failure_.operands) {
      if (operand.node != nullptr) note_other_operand(*operand.node, operand.value);
    }
    // A loader that cannot put a batch together fails at its bare name.
    if (tensors_.empty()) note_assignment(failure_.place);
  }

  void note_passage(const Passage& passage, const std::string& name) {
    std::string text = shapes_text(passage.entry.call.inputs);
    if (passage.steps.empty() || text.empty()) return;
    if (passage.has_more_steps) text += " -> ...";
    for (const std::string& step : passage.steps) text += " -> " + step;
    notes_.push_back({fmt::format("through {}: {}", name, text)});
  }

  /// Inside a class of the user's, the line alone does not say which of its instances failed.
  void note_open_layer() {
    if (container_ != nullptr) note_passage(*container_, container_name_);
    const std::vector<Passage>& open = provenance_.open_layers();
    if (open.size() < 2) return;
    const LayerStack::Entry& entry = open.back().entry;
    const std::string given = shapes_text(entry.call.inputs);
    const Place built = entry.call.layer.as<Instance>()->built_at;
    if (given.empty() || built.node == nullptr) return;
    add(built, fmt::format("this is in {}, which was given {}; it is {}, built on {}", entry.path,
                           given, quoted_source(built), where(built)));
    note_passage(open[open.size() - 2], open[open.size() - 2].entry.path);
  }

  const Failure& failure_;
  const Provenance& provenance_;
  const Instance* layer_;
  const std::vector<TensorUse> tensors_;
  std::string layer_name_;
  Values layer_inputs_;
  const Passage* container_ = nullptr;
  std::string container_name_;
  std::vector<Note> notes_;
  /// Notes that go a step further back than the others.
  std::vector<std::pair<Place, std::string>> later_;
  std::vector<Place> noted_;
};

}  // namespace

std::vector<Note> trace_failure(const Failure& failure, const Provenance& provenance) {
  return Tracer(failure, provenance).notes();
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
