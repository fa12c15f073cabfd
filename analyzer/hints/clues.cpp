#include "analyzer/hints/clues.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <set>

#include "analyzer/origins/definitions.hpp"
#include "analyzer/origins/notes.hpp"

namespace tsensor::hints {
namespace {

constexpr std::size_t kMostOperandsEdited = 4;
constexpr std::size_t kMostSizeArguments = 96;
constexpr std::size_t kMostSizesInvolved = 256;
constexpr std::size_t kMostAssignmentsFollowed = 10;

bool is_display(const Node& node) {
  return node.kind == NodeKind::Tuple || node.kind == NodeKind::List;
}

std::vector<std::int64_t> numbers_in(std::string_view text) {
  std::vector<std::int64_t> numbers;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (at > 0 && std::isalnum(static_cast<unsigned char>(text[at - 1])) != 0) continue;
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(text.data() + at, text.data() + text.size(), number);
    if (error != std::errc()) continue;
    numbers.push_back(number);
    at = end - text.data();
  }
  return numbers;
}

/// The sizes of the first two shapes that a message states, where they differ.
std::vector<Clash> differing_sizes(std::string_view message) {
  std::vector<std::vector<std::int64_t>> shapes;
  for (std::size_t at = message.find('('); at != message.npos; at = message.find('(', at + 1)) {
    std::vector<std::int64_t> shape = numbers_in(message.substr(at, message.find(')', at) - at));
    if (!shape.empty()) shapes.push_back(std::move(shape));
  }
  std::vector<Clash> found;
  if (shapes.size() < 2 || shapes[0].size() != shapes[1].size()) return found;
  for (std::size_t axis = shapes[0].size(); axis-- > 0;)
    if (shapes[0][axis] != shapes[1][axis]) found.push_back({shapes[0][axis], shapes[1][axis]});
  return found;
}

void add_arguments(Clues& clues, Place call, Place argument, bool follows_names) {
  const Node& node = passed_value(*argument.node);
  const Place place{argument.file, &node};
  const std::span<const Size> values = clues.provenance.integers_at(&node);
  if (clues.arguments.size() >= kMostSizeArguments) return;
  for (const Size value : values) clues.arguments.push_back({call, place, value});
  if (is_display(node)) {
    for (const Node* item : node.children) add_arguments(clues, call, {place.file, item}, false);
  } else if (follows_names && values.empty() && node.kind == NodeKind::Variable &&
             clues.provenance.tensor_at(&node) == nullptr) {
    if (const Place value = definition_of(place); is_display(*value.node))
      add_arguments(clues, call, value, false);
  }
}

void gather_arguments(Clues& clues) {
  std::set<const Node*> seen;
  const auto add_call = [&](Place call) {
    if (call.node == nullptr || call.node->kind != NodeKind::Call || !seen.insert(call.node).second)
      return;
    for (const Node* argument : call.node->children.subspan(1))
      if (clues.arguments.size() < kMostSizeArguments)
        add_arguments(clues, call, {call.file, argument}, true);
  };
  if (clues.layer != nullptr) add_call(clues.layer->built_at);
  add_call(clues.failure.place);
  for (const Derivation* step : clues.steps) {
    add_call(step->built_at);
    add_call(step->place);
  }
  // A tensor that unknown code may have written to has lost its steps, but its sizes keep theirs.
  for (const TensorUse& use : clues.tensors)
    for (const Size size : use.tensor->shape.sizes)
      if (const Origin* origin = clues.provenance.origin_of(size)) add_call(origin->place);
  for (const Place call : clues.calls_named("Input")) add_call(call);
  const std::vector<Transit>& transits = clues.provenance.transits();
  for (std::size_t i = transits.size(); i-- > 0;) add_call(transits[i].built_at);
}

void gather_sizes(Clues& clues, const std::vector<std::shared_ptr<const Tensor>>& tensors) {
  std::vector<Size>& sizes = clues.sizes;
  const auto add = [&](Size size) {
    const auto is_it = [&](Size other) { return is_very_same(size, other); };
    if (size.is_number() && sizes.size() < kMostSizesInvolved && std::ranges::none_of(sizes, is_it))
      sizes.push_back(size);
  };
  for (const auto& tensor : tensors)
    for (int axis = tensor->shape.listed(); axis-- > 0;) add(tensor->shape[axis]);
  for (const SizeArgument& argument : clues.arguments) add(argument.value);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const Origin* origin = clues.provenance.origin_of(sizes[i]);
    if (origin != nullptr && origin->inputs.empty()) std::ranges::for_each(origin->parts, add);
  }
}

/// The two integers that a failed assertion, or the test before a `raise`, compares.
std::optional<Clash> compared_sizes(const Clues& clues) {
  std::optional<Clash> found;
  if (const Node* test = refusing_test(clues.failure)) {
    visit_nodes(*test, [&](const Node& node) {
      if (found || node.kind != NodeKind::Compare || node[0].op == Operator::Modulo) return;
      const std::vector<Size> sides = clues.provenance.latest_integers_in(node);
      if (sides.size() == 2 && !sides[0].identical(sides[1])) found = {sides[0], sides[1]};
    });
  }
  return found;
}

void gather_clashes(Clues& clues, const std::vector<std::shared_ptr<const Tensor>>& tensors) {
  const auto with_origin = [&](Size size) {
    const auto same = std::ranges::find_if(
        clues.sizes, [&](Size other) { return other.identical(size) && other.origin() != 0; });
    return size.origin() == 0 && same != clues.sizes.end() ? *same : size;
  };
  std::vector<Clash> pairs;
  if (const auto& clash = clues.failure.clash) {
    pairs = {{clash->first, clash->second}};
  } else if (const std::optional<Clash> compared = compared_sizes(clues)) {
    pairs = {*compared};
  } else if (clues.has_code("size-mismatch store-mismatch contract-violation")) {
    pairs = differing_sizes(clues.failure.message);
  }
  for (const auto& [first, second] : pairs) {
    if (!first.known() || !second.known()) continue;
    clues.clashes.push_back({with_origin(first), with_origin(second)});
    clues.clashes.push_back({with_origin(second), with_origin(first)});
  }
  // Of two operands, the one that less has been done to is the easier to make anew.
  std::ranges::stable_sort(clues.clashes, {}, [&](const Clash& clash) {
    const auto holder = std::ranges::find_if(
        clues.tensors, [&](const TensorUse& use) { return holds(use.tensor->shape, clash.given); });
    return holder != clues.tensors.end() ? clues.provenance.lineage_of(holder->tensor).size() : 0;
  });
  // A layer is fitted to its input, unless that has lost its batch axis on the way.
  const auto has_batch = [&](const Shape& shape) {
    return shape.listed() > 0 && is_batch_size(shape[0], clues.provenance);
  };
  const bool is_scrambled = std::ranges::any_of(clues.steps, [&](const Derivation* step) {
    return is_among(step->name, "view reshape") && !step->inputs.empty() &&
           has_batch(step->inputs.front()) && step->shape.listed() > 0 &&
           !step->shape[0].identical(step->inputs.front()[0]);
  });
  std::stable_partition(clues.clashes.begin(), clues.clashes.end(), [&](const Clash& clash) {
    const bool is_of_operand = std::ranges::any_of(
        tensors, [&](const auto& tensor) { return holds(tensor->shape, clash.given); });
    return is_of_operand == is_scrambled;
  });
}

bool names_a_batch(std::string name) {
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  return name.find("batch") != std::string::npos || is_among(name, "bs bsz");
}

}  // namespace

Clues::Clues(const Failure& failure, const Provenance& provenance)
    : failure(failure),
      provenance(provenance),
      operands(failure.place, failure.operands),
      tensors(operands.tensors(true)),
      layer(failing_layer(failure)),
      numbers(numbers_in(failure.message)) {
  std::erase_if(tensors, [&](const TensorUse& use) {
    return use.node->kind == NodeKind::Starred || use.tensor->library == Library::Mil ||
           !contains(failure.place.node->span, use.node->span);
  });
  tensors.resize(std::min(tensors.size(), kMostOperandsEdited));
  Values given;
  for (const Operand& operand : failure.operands) given.push_back(operand.value);
  std::vector<std::shared_ptr<const Tensor>> all = tensors_in(Value::tuple(std::move(given)));
  all.resize(std::min(all.size(), kMostOperandsEdited));
  for (const auto& tensor : all)
    for (const auto& step : provenance.lineage_of(tensor.get()))
      if (std::ranges::count(steps, step.get()) == 0) steps.push_back(step.get());
  if (!failure.layers.empty())
    for (auto& input : tensors_in(Value::tuple(failure.layers.back().inputs)))
      all.push_back(std::move(input));
  gather_arguments(*this);
  gather_sizes(*this, all);
  gather_clashes(*this, all);
}

bool Clues::states(Size size) const {
  return size.is_number() && std::ranges::count(numbers, size.number()) > 0;
}

bool Clues::uses(Library library) const {
  return std::ranges::any_of(tensors,
                             [&](const TensorUse& use) { return use.tensor->library == library; });
}

std::vector<Place> Clues::calls_named(std::string_view names) const {
  std::vector<Place> found;
  const std::vector<Place>& calls = provenance.calls();
  std::copy_if(calls.rbegin(), calls.rend(), std::back_inserter(found),
               [&](Place call) { return is_among(called_name(*call.node), names); });
  return found;
}

bool is_batch_size(Size size, const Provenance& provenance) {
  const Origin* origin = provenance.origin_of(size);
  if (origin == nullptr) return false;
  if (origin->outer) return names_a_batch(origin->outer->label);
  if (origin->place.node->kind != NodeKind::Int) return false;
  const NodePath path = path_to(origin->place);
  return names_a_batch(name_given(*origin->place.file, path)) ||
         is_among(called_name(*context_of(path)), "DataLoader batch");
}

const Node& passed_value(const Node& argument) {
  return argument.kind == NodeKind::Keyword ? argument[0] : argument;
}

std::span<const Node* const> sizes_passed(const Node& call) {
  for (const Node* argument : call.children.subspan(1))
    if (is_display(passed_value(*argument))) return passed_value(*argument).children;
  return call.children.subspan(1);
}

Place data_behind(Place place) {
  const Node* statement = last_assignment(place).node;
  if (statement == nullptr || statement->kind != NodeKind::Assign ||
      called_name((*statement)[0]) != "train_test_split")
    return definition_of(place);
  const auto parts = (*statement)[1].children;
  const auto arguments = (*statement)[0].children;
  const std::size_t at =
      1 + (std::ranges::find(parts, place.node->name, &Node::name) - parts.begin()) / 2;
  return at < arguments.size() && !parts.empty()
             ? definition_of({place.file, &passed_value(*arguments[at])})
             : place;
}

std::vector<Place> assignments_behind(const Failure& failure) {
  std::vector<Place> found{failure.place};
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Place expression = found[i];
    visit_nodes(*expression.node, [&](const Node& node) {
      if (node.kind != NodeKind::Variable || found.size() > kMostAssignmentsFollowed) return;
      Place source = last_assignment({expression.file, &node});
      if (source.node != nullptr) source.node = value_of_statement(*source.node);
      if (source.node == nullptr && !failure.called_from.empty())
        source = argument_for({expression.file, &node}, failure.called_from.back());
      if (source.node != nullptr && std::ranges::count(found, source.node, &Place::node) == 0)
        found.push_back(source);
    });
  }
  return found;
}

}  // namespace tsensor::hints
