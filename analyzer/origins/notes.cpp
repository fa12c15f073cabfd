#include "analyzer/origins/notes.hpp"

#include <algorithm>

#include "analyzer/inspection/operation_view.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "interpreter/values/containers.hpp"
#include "interpreter/values/functions.hpp"
#include "runtime/call.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kMostOperandsTraced = 3;
constexpr std::size_t kMostNamesValued = 3;

/// The variable, attribute, parameter or key that the expression at the end of `path` is set as.
std::string name_given(const SourceFile& file, const NodePath& path) {
  if (path.size() < 2) return {};
  const Node* node = path.back();
  const Node& parent = *path[path.size() - 2];
  const auto text_of = [&](const Node& target) {
    const bool is_name = target.kind == NodeKind::Variable || target.kind == NodeKind::Attribute;
    return is_name ? quoted_source({&file, &target}) : std::string();
  };
  if (parent.kind == NodeKind::Assign && parent.children[0] == node) return text_of(parent[1]);
  if (parent.kind == NodeKind::AnnAssign && parent.children[2] == node) return text_of(parent[0]);
  if (parent.kind == NodeKind::Keyword) return std::string(parent.name.text());
  if (parent.kind == NodeKind::Pair && parent[0].kind == NodeKind::Text) {
    return std::string(parent[0].text);
  }
  if (parent.code != nullptr) {
    const auto& parameters = parent.code->parameters;
    const auto found = std::ranges::find(parameters, node, &Parameter::default_value);
    return found != parameters.end() ? std::string(found->name.text()) : std::string();
  }
  const Node& outer = *path[path.size() > 2 ? path.size() - 3 : 0];
  if (parent.kind == NodeKind::Tuple && outer.kind == NodeKind::Assign &&
      outer.children[0] == &parent && outer[1].kind == NodeKind::Tuple &&
      outer[1].children.size() == parent.children.size()) {
    return text_of(outer[1][std::ranges::find(parent.children, node) - parent.children.begin()]);
  }
  return {};
}

/// The call that the expression at the end of `path` is written in, or else its statement.
const Node* context_of(const NodePath& path) {
  for (std::size_t i = path.size() - 1; i-- > 0;) {
    if (path[i]->kind == NodeKind::Call) return path[i];
    if (is_statement(*path[i])) return path[i]->kind < NodeKind::If ? path[i] : path[i + 1];
  }
  return path.back();
}

/// The last statement above `variable`, in the same function, that sets it.
Place last_assignment(Place variable) {
  Place found;
  if (variable.node->kind != NodeKind::Variable) return found;
  const Code* function = function_of(variable);
  const Code& scope = function != nullptr ? *function : variable.file->top();
  visit_statements(*scope.body, [&](const Node& statement) {
    const bool is_loop = statement.kind == NodeKind::For;
    if (!is_loop && statement.kind != NodeKind::Assign) return;
    if (value_of_statement(statement)->span.end > variable.node->span.begin) return;
    const Node& target = statement[is_loop ? 0 : 1];
    const auto is_it = [&](const Node* node) {
      return node->kind == NodeKind::Variable && node->name == variable.node->name &&
             node->binding.slot == variable.node->binding.slot;
    };
    const bool unpacks = is_loop && target.kind == NodeKind::Tuple;
    if (is_it(&target) || (unpacks && std::ranges::any_of(target.children, is_it))) {
      found = {variable.file, &statement};
    }
  });
  return found;
}

class Tracer {
 public:
  Tracer(const Failure& failure, const Provenance& provenance)
      : failure_(failure), provenance_(provenance), layer_(failing_layer(failure)) {}

  std::vector<Note> notes() && {
    note_failing_layer();
    if (failure_.clash) {
      note_size(failure_.clash->first);
      note_size(failure_.clash->second);
    }
    note_operands();
    for (const Note& note : later_) notes_.push_back(note);
    note_open_layer();
    return std::move(notes_);
  }

 private:
  std::string where(Place place) const { return line_text(place, failure_.place.file->path()); }
  void add(Place place, std::string message) {
    if (std::ranges::find(notes_, message, &Note::message) != notes_.end()) return;
    notes_.push_back({std::move(message), Location::of(place)});
    noted_.push_back(place.node);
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
    } else if (!sets_a_size && built.node->children.size() > 1) {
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
    if (origin.input) {
      std::string product;
      for (const Size factor : merged_axes(*origin.input, size)) {
        product += (product.empty() ? "" : " x ") + factor.to_string();
      }
      if (!product.empty() && is_among(called_name(node), "flatten view reshape ravel Flatten")) {
        return fmt::format("{} = {}, flattened on {}", size, product, where(place));
      }
      return fmt::format("{} comes from {} on {}, which was given {}", size, source, where(place),
                         *origin.input);
    }
    const NodePath path = path_to(place);
    const std::string name = name_given(*place.file, path);
    if (node.kind == NodeKind::Int) {
      if (!name.empty()) return fmt::format("{} is {}, set on {}", size, name, where(place));
      return fmt::format("{} was chosen on {}, in {}", size, where(place),
                         quoted_source({place.file, context_of(path)}));
    }
    if (node.kind == NodeKind::Binary) {
      return fmt::format("{} is {}{} on {}{}", size, name.empty() ? "" : name + " = ", source,
                         where(place), values_in(place));
    }
    const Node& statement = *statement_of(place).node;
    if (statement.kind == NodeKind::For && contains(statement[0].span, node.span)) {
      return fmt::format("{} comes from an item of {}, in the loop on {}", size,
                         quoted_source({place.file, &statement[1]}), where(place));
    }
    return fmt::format("{} comes from {} on {}", size, source, where(place));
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
    if (is_in_sight && origin->place.node->kind == NodeKind::Int) return;
    std::string message = describe(*origin, size);
    if (!attribute.empty()) {
      later_.push_back({std::move(message), Location::of(origin->place)});
    } else if (!merge_with_last(message, origin->place)) {
      add(origin->place, std::move(message));
    }
    note_layer_behind(*origin, size);
  }

  /// Two numbers from the same call get one note.
  bool merge_with_last(const std::string& message, Place place) {
    constexpr std::string_view kChosen = " was chosen ";
    const std::size_t at = message.find(kChosen);
    if (notes_.empty() || at == message.npos) return false;
    std::string& last = notes_.back().message;
    if (!last.ends_with(message.substr(at))) return false;
    last.replace(last.find(kChosen), kChosen.size(), " and " + message.substr(0, at) + " were chosen ");
    noted_.push_back(place.node);
    return true;
  }

  /// A size that an op computed is mended in the layer that computed it, or that fed the op.
  void note_layer_behind(const Origin& origin, Size size) {
    if (!origin.input) return;
    for (const TensorUse& operand : OperandList(failure_.place, failure_.operands).tensors(true)) {
      if (!holds(operand.tensor->shape, size)) continue;
      const Lineage& lineage = provenance_.lineage_of(operand.tensor);
      auto step = std::ranges::find_if(
          lineage, [&](const auto& each) { return each->place.node == origin.place.node; });
      if (step != lineage.end() && (*step)->built_at.node == nullptr) ++step;
      if (step == lineage.end() || (*step)->built_at.node == nullptr) return;
      const Place built = (*step)->built_at;
      return add(built, fmt::format("{} is the output of {}, built on {}", (*step)->shape,
                                    quoted_source(built), where(built)));
    }
  }

  static bool is_within(Place inner, Place outer) {
    return inner.file == outer.file && contains(outer.node->span, inner.node->span);
  }

  bool is_noted(Place place) const {
    const auto is_inside = [&](const Node* node) { return contains(place.node->span, node->span); };
    return is_within(place, failure_.place) || std::ranges::any_of(noted_, is_inside);
  }

  void note_operand(const TensorUse& operand) {
    const Lineage& lineage = provenance_.lineage_of(operand.tensor);
    const std::string text = quoted_source({failure_.place.file, operand.node});
    // What the failing expression itself does to a tensor is in plain sight.
    const auto made = std::ranges::find_if(
        lineage, [&](const auto& step) { return !is_within(step->place, failure_.place); });
    if (made == lineage.end()) return note_assignment(*operand.node);
    const Derivation& last = **made;
    const std::string source = quoted_source(last.place);
    if (!is_about_dtypes(failure_)) {
      if (operand.tensor->shape.rank().is(0) && made != lineage.begin()) return;
      if (is_noted(last.place)) return note_assignment(*operand.node);
      add(last.place, made == lineage.begin()
                          ? fmt::format("{} comes from {} on {}", text, source, where(last.place))
                          : fmt::format("{} is computed from {} on {}, which gave {}", text, source,
                                        where(last.place), last.shape));
      return;
    }
    if (last.dtype != operand.tensor->dtype || last.dtype == DType::Unknown) return;
    add(last.place,
        fmt::format("{} is {}, from {} on {}", text, last.dtype, source, where(last.place)));
    const auto chosen = std::find_if(made, lineage.end(), [&](const auto& step) {
      return step->dtype == last.dtype && !step->inherits_dtype;
    });
    const bool is_named = failure_.message.find(name_of(last.dtype)) != std::string::npos;
    if (is_named && chosen != lineage.end() && !is_noted((*chosen)->place)) {
      later_.push_back({fmt::format("that {} goes back to {} on {}", last.dtype,
                                    quoted_source((*chosen)->place), where((*chosen)->place)),
                        Location::of((*chosen)->place)});
    }
  }

  /// For a variable that no op is known to have made.
  void note_assignment(const Node& variable) {
    const Place assignment = last_assignment({failure_.place.file, &variable});
    if (assignment.node == nullptr || is_noted(assignment)) return;
    const Node& statement = *assignment.node;
    add(assignment, fmt::format("{} {} {} on {}", variable.name.text(),
                                statement.kind == NodeKind::For ? "comes from the loop over" : "is set to",
                                quoted_source({assignment.file, value_of_statement(statement)}),
                                where(assignment)));
  }

  /// A function that the library calls back, or a container of tensors.
  void note_other_operand(const Operand& operand) {
    const auto* function = operand.value.as<Function>();
    if (function == nullptr || function->module().is_model) {
      const bool is_container = unwrapped(operand.value).as<Dict>() != nullptr ||
                                operand.value.as<List>() != nullptr;
      if (is_container) note_assignment(*operand.node);
      return;
    }
    const std::span<const Node* const> body = function->code.body->children;
    if (body.empty() || body.back()->kind != NodeKind::Return) return;
    const Place result{function->code.file, value_of_statement(*body.back())};
    if (result.node == nullptr || is_within(result, failure_.place)) return;
    add(result, fmt::format("{} returns {} on {}", quoted_source({failure_.place.file, operand.node}),
                            quoted_source(result), where(result)));
  }

  void note_operands() {
    std::vector<TensorUse> operands = OperandList(failure_.place, failure_.operands).tensors(true);
    operands.resize(std::min(operands.size(), kMostOperandsTraced));
    for (const TensorUse& operand : operands) note_operand(operand);
    for (const Operand& operand : failure_.operands) {
      if (operand.node != nullptr) note_other_operand(operand);
    }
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
  std::string layer_name_;
  Values layer_inputs_;
  const Passage* container_ = nullptr;
  std::string container_name_;
  std::vector<Note> notes_;
  /// Notes that go a step further back than the others.
  std::vector<Note> later_;
  std::vector<const Node*> noted_;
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
